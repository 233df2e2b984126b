//! The rated queues: tickets go in, and rooms with teams come out.

use playfield_core::Rng;
use serde::{Deserialize, Serialize};

use super::{Directory, Guest, Identity, RoomSpec, SkillWindow, Ticket, form_matches};
use crate::{Cause, Mode, Refusal};

#[derive(Serialize, Deserialize, Clone, PartialEq)]
pub(super) struct Waiting {
    pub members: Vec<Guest>,
    /// Their mean.
    skill: i32,
    window: SkillWindow,
    since: u64,
}

impl Directory {
    pub(super) fn enqueue(
        &mut self,
        guest: Guest,
        mode: String,
        skills: &[(Identity, i32)],
        window: SkillWindow,
    ) -> Result<(), Refusal> {
        let &Mode {
            seats,
            teams: Some(teams @ 1..),
            ..
        } = self.mode(&mode)?
        else {
            return Err(
                Cause::NotAllowed.because(format!("{mode} is not rated, so it has no queue"))
            );
        };
        let player = guest.identity;
        let members = self.party_of(player).map_or(vec![guest], Vec::from);
        if members[0].identity != player {
            let leader = &members[0].name;
            return Err(
                Cause::NotAllowed.because(format!("{leader} leads your party and queues for it"))
            );
        }
        if members.len() > usize::from(seats / teams) {
            let size = seats / teams;
            return Err(Cause::Full.because(format!("a team of {mode} has only {size} seats")));
        }
        if !members
            .iter()
            .map(|it| it.identity)
            .eq(skills.iter().map(|it| it.0))
        {
            return Err(Cause::Unavailable.because("the party has just changed; try again"));
        }
        self.hear_from(player);
        if let Some(silent) = members.iter().find(|it| self.is_silent(it.identity)) {
            return Err(Cause::NotAllowed.because(format!("{} is out of touch", silent.name)));
        }
        // Asking again does not cost them their place.
        let ticket = self.visitors.get(&player).and_then(|it| it.ticket.as_ref());
        if ticket.is_some_and(|it| it.0 == mode) {
            return Ok(());
        }
        self.leave_queue(player);
        let ticket = (mode, self.sequence);
        for member in &members {
            self.edit_visitor(member.identity, |it| it.ticket = Some(ticket.clone()));
        }
        let total: i64 = skills.iter().map(|it| i64::from(it.1)).sum();
        let waiting = Waiting {
            skill: (total / members.len() as i64) as i32,
            members,
            window,
            since: self.now,
        };
        self.queues
            .entry(ticket.0)
            .or_default()
            .insert(ticket.1, waiting);
        Ok(())
    }

    pub(super) fn leave_queue(&mut self, player: Identity) {
        let ticket = self.visitors.get(&player).and_then(|it| it.ticket.as_ref());
        let waiting = ticket.and_then(|(mode, number)| self.queues.get_mut(mode)?.remove(number));
        for member in waiting.into_iter().flat_map(|it| it.members) {
            self.edit_visitor(member.identity, |it| it.ticket = None);
        }
    }

    pub(super) fn start_matches(&mut self, rng: &mut Rng) {
        self.queues.retain(|_, it| !it.is_empty());
        let modes = self.queues.keys().filter_map(|it| self.mode(it).ok());
        for mode in modes.cloned().collect::<Vec<_>>() {
            let Some(teams @ 1..) = mode
                .teams
                .filter(|_| self.host_for(&mode.name, |it| *it == mode).is_ok())
            else {
                continue;
            };
            let ticket = |it: &Waiting| Ticket {
                skill: it.skill,
                size: it.members.len() as u16,
                reach: it.window.after(self.now - it.since),
            };
            let queue = self.queues[&mode.name].iter();
            let (numbers, tickets): (Vec<u64>, Vec<_>) =
                queue.map(|(n, it)| (n, ticket(it))).unzip();
            for sides in form_matches(&tickets, teams, mode.seats / teams) {
                let queue = &self.queues[&mode.name];
                let team = |side: &Vec<usize>| {
                    let members = side.iter().flat_map(|&it| &queue[&numbers[it]].members);
                    members.cloned().collect()
                };
                let spec = RoomSpec {
                    private: true,
                    teams: sides.iter().map(team).collect(),
                    ..RoomSpec::new(mode.clone(), rng)
                };
                let players: Vec<_> = spec.teams.iter().flatten().map(|it| it.identity).collect();
                // With every host full, the rest go on waiting.
                let Ok(id) = self.open_room(spec, rng) else {
                    break;
                };
                self.seat_all(&players, id, false);
            }
        }
    }
}
