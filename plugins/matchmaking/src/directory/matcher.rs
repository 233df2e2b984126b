//! Which tickets play together, and on which sides.

use serde::{Deserialize, Serialize};

/// Tickets that one search looks at, for each seat of the match.
const CANDIDATES_A_SEAT: usize = 8;
/// Choices that one search may try.
const MAX_STEPS: u32 = 400;

/// How far from a ticket's skill the others in its match may be, in thousandths of `mu`.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq)]
pub struct SkillWindow {
    /// At first. Default 2,000, at which the better of two wins about 63% of games.
    pub start: u32,
    /// More for each second of waiting. Default 500.
    pub growth: u32,
}

impl Default for SkillWindow {
    fn default() -> Self {
        Self {
            start: 2000,
            growth: 500,
        }
    }
}

impl SkillWindow {
    /// Its reach once a ticket has waited for `millis`.
    pub fn after(self, millis: u64) -> u32 {
        let growth = u64::from(self.growth).saturating_mul(millis) / 1000;
        (self.start).saturating_add(growth.try_into().unwrap_or(u32::MAX))
    }
}

/// A player or a party that waits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ticket {
    /// The mean of its players.
    pub skill: i32,
    /// How many they are.
    pub size: u16,
    /// How far from its skill it takes others now.
    pub reach: u32,
}

/// The matches that `tickets`, oldest first, make: for each its teams, as indices of tickets.
///
/// The oldest ticket takes the nearest in skill, within its reach, that fill the teams exactly.
pub fn form_matches(tickets: &[Ticket], teams: u16, team_size: u16) -> Vec<Vec<Vec<usize>>> {
    let mut line = Line::new(tickets);
    let mut search = Search {
        tickets,
        free: vec![team_size; teams.into()],
        chosen: Vec::new(),
        steps: 0,
    };
    let seats = usize::from(teams) * usize::from(team_size);
    let (mut matches, mut near) = (Vec::new(), Vec::new());
    for (oldest, ticket) in tickets.iter().enumerate() {
        if line.is_taken[oldest] || ticket.size > team_size || teams == 0 {
            continue;
        }
        // Most matches are made of the very nearest.
        for limit in [seats + 1, CANDIDATES_A_SEAT * seats] {
            near.clear();
            near.extend(line.around(oldest).take(limit));
            if search.fill(oldest, &near, team_size) {
                search.balance();
                let mut sides = vec![Vec::new(); teams.into()];
                for &(index, team) in &search.chosen {
                    line.take(index);
                    sides[team].push(index);
                }
                matches.push(sides);
                break;
            } else if near.len() < limit {
                break;
            }
        }
    }
    matches
}

/// The unmatched tickets, linked in the order of their skill.
struct Line<'a> {
    tickets: &'a [Ticket],
    /// The next one down and the next one up.
    links: Vec<[Option<u32>; 2]>,
    is_taken: Vec<bool>,
}

impl<'a> Line<'a> {
    fn new(tickets: &'a [Ticket]) -> Self {
        let mut order: Vec<(i32, u32)> = tickets.iter().map(|it| it.skill).zip(0..).collect();
        order.sort_unstable();
        let mut links = vec![[None; 2]; tickets.len()];
        for &[(_, lower), (_, higher)] in order.array_windows() {
            links[lower as usize][1] = Some(higher);
            links[higher as usize][0] = Some(lower);
        }
        let is_taken = vec![false; tickets.len()];
        Self {
            tickets,
            links,
            is_taken,
        }
    }

    fn take(&mut self, index: usize) {
        self.is_taken[index] = true;
        let ends = self.links[index];
        for (side, end) in ends.into_iter().enumerate() {
            end.inspect(|&it| self.links[it as usize][1 - side] = ends[1 - side]);
        }
    }

    /// Those within the reach of `centre`, nearest first.
    fn around(&self, centre: usize) -> impl Iterator<Item = usize> {
        let (Ticket { skill, reach, .. }, mut ends) = (self.tickets[centre], self.links[centre]);
        std::iter::from_fn(move || {
            let offer = |side: usize| {
                let index = ends[side]? as usize;
                Some((self.tickets[index].skill.abs_diff(skill), index, side))
            };
            let (distance, index, side) = offer(0).into_iter().chain(offer(1)).min()?;
            ends[side] = self.links[index][side];
            (distance <= reach).then_some(index)
        })
    }
}

struct Search<'a> {
    tickets: &'a [Ticket],
    /// Seats left in each team.
    free: Vec<u16>,
    /// Tickets, each with its team.
    chosen: Vec<(usize, usize)>,
    steps: u32,
}

impl Search<'_> {
    fn fill(&mut self, first: usize, near: &[usize], team_size: u16) -> bool {
        self.free.fill(team_size);
        self.free[0] -= self.tickets[first].size;
        self.chosen.clear();
        self.chosen.push((first, 0));
        self.steps = 0;
        self.extend(near, 0)
    }

    /// `spurned` has a bit for each size that was passed over: one further off would fit no better.
    fn extend(&mut self, near: &[usize], mut spurned: u64) -> bool {
        if self.free.iter().all(|&it| it == 0) {
            return true;
        }
        for (at, &index) in near.iter().enumerate() {
            let size = self.tickets[index].size;
            let bit = 1 << size.min(63);
            if spurned & bit != 0 {
                continue;
            }
            for team in 0..self.free.len() {
                let free = self.free[team];
                // Teams with as many seats left are alike.
                if free < size || self.free[..team].contains(&free) || self.steps == MAX_STEPS {
                    continue;
                }
                self.steps += 1;
                self.free[team] -= size;
                self.chosen.push((index, team));
                if self.extend(&near[at + 1..], spurned) {
                    return true;
                }
                self.chosen.pop();
                self.free[team] = free;
            }
            spurned |= bit;
        }
        false
    }

    /// Swaps tickets of one size between teams, for as long as that brings their sums closer.
    fn balance(&mut self) {
        let Self {
            tickets, chosen, ..
        } = self;
        let weight =
            |index: usize| i64::from(tickets[index].skill) * i64::from(tickets[index].size);
        let mut sums = vec![0; self.free.len()];
        chosen
            .iter()
            .for_each(|&(it, team)| sums[team] += weight(it));
        let mut has_swapped = true;
        while std::mem::take(&mut has_swapped) {
            for a in 0..chosen.len() {
                let (one, home) = chosen[a];
                let swaps = chosen[..a]
                    .iter()
                    .enumerate()
                    .filter_map(|(b, &(other, away))| {
                        let moved = weight(one) - weight(other);
                        // Half of the fall in the sum of the squares of the teams' sums.
                        let gain = moved.saturating_mul(sums[home] - sums[away] - moved);
                        (gain > 0 && tickets[one].size == tickets[other].size)
                            .then_some((gain, b, moved))
                    });
                if let Some((_, b, moved)) = swaps.max() {
                    sums[home] -= moved;
                    sums[chosen[b].1] += moved;
                    (chosen[a].1, chosen[b].1, has_swapped) = (chosen[b].1, home, true);
                }
            }
        }
    }
}
