//! When each client gets a snapshot, and how its bandwidth is shared out.

use std::time::Duration;

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_renet::renet::{ClientId, RenetServer};
use playfield_core::prelude::*;

use super::{Link, Links};
use crate::{
    BitWriter, NetServerSettings, Viewer,
    link::{Lane, Pipe},
    protocol::Protocol,
    replication::{Header, Ledger, Lookout, capture},
};

/// With more clients than this, they take turns over the ticks between snapshots. With fewer, all
/// are served in the same tick, where they share the work of encoding.
const CROWD: usize = 64;
/// With more than this, reading a datagram a tick from each would be the largest cost.
const BUSY: usize = 256;

#[derive(Clone, Copy)]
struct Schedule {
    tick: u64,
    interval: u64,
    takes_turns: bool,
    is_busy: bool,
    /// For each snapshot.
    bytes: f32,
}

impl Schedule {
    fn new(world: &World, clients: usize) -> Self {
        let settings = world.resource::<NetServerSettings>();
        let step = world.resource::<Time<Fixed>>().timestep().as_secs_f32();
        let interval = (step * settings.snapshot_rate.max(2.0))
            .recip()
            .round()
            .max(1.0);
        Self {
            tick: world.resource::<Tick>().0,
            interval: interval as u64,
            takes_turns: clients > CROWD,
            is_busy: clients > BUSY,
            bytes: settings.bandwidth * 1000.0 * step * interval,
        }
    }

    fn is_due(self, id: ClientId, link: &Link) -> bool {
        let phase = if self.takes_turns {
            id % self.interval
        } else {
            0
        };
        let round = |tick: u64| (tick + phase) / self.interval;
        link.ending.is_none()
            && link
                .snapshot_tick
                .is_none_or(|last| round(last) != round(self.tick))
    }
}

pub(super) fn capture_if_due(world: &mut World) {
    let links = &world.resource::<Links>().by_id;
    let schedule = Schedule::new(world, links.len());
    let due = links
        .iter()
        .filter(|(id, link)| schedule.is_due(**id, link))
        .count();
    // With nobody to send to, the list of what to look at must not grow for ever.
    if due > 0 || world.resource::<Ledger>().is_backed_up() {
        capture(world, due);
    }
}

pub(super) fn write(
    world: &mut World,
    links: &mut HashMap<ClientId, Link>,
    renet: &mut RenetServer,
    now: Duration,
) {
    let schedule = Schedule::new(world, links.len());
    let mut due = links
        .iter_mut()
        .filter(|(id, link)| schedule.is_due(**id, link))
        .peekable();
    if due.peek().is_none() {
        return;
    }
    let protocol = world.resource::<Protocol>();
    let (sections, rules) = (protocol.sections.clone(), protocol.sight_rules.clone());
    let tick = schedule.tick;
    world.resource_scope(|world, mut ledger: Mut<Ledger>| {
        for (&id, link) in due {
            let Some(holder) = link.holder else {
                continue;
            };
            let is_new = link.snapshot_tick.is_none();
            (link.snapshot_tick, link.has_snapshot) = (Some(tick), true);
            let header = Header {
                number: 0,
                is_busy: schedule.is_busy,
                tick: tick as u32,
                interval: schedule.interval as u32,
                inputs_taken: link.inputs.taken as u16,
                inputs_waiting: link.inputs.depth() as u32,
                round_trip: link.view.pacer.round_trip.get(),
            };
            let mut budget = link.view.pacer.budget(schedule.bytes, now, !link.is_host());
            if !sections.is_empty() {
                let viewer = Viewer {
                    entity: holder,
                    is_new,
                    tick,
                    bubble: Lookout::new(world, &rules, holder).bubble,
                    room: (budget / 2 / sections.len()).min(Viewer::MAX_BYTES),
                };
                let mut spent = 0;
                for (index, section) in sections.iter().enumerate() {
                    let mut out = BitWriter::default();
                    (section.write)(world, &viewer, &mut out);
                    if out.bit_count() > 0 {
                        spent += link.view.add_section(header, index, &out.to_bytes());
                    }
                }
                budget = budget.saturating_sub(spent).max(budget / 8);
            }
            let lookout = Lookout::new(world, &rules, holder);
            for packet in link
                .view
                .finish(&mut ledger, &lookout, header, (tick, now), budget)
            {
                Pipe::Server(renet, id).send(Lane::State, packet);
            }
        }
    });
}
