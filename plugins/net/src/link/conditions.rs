//! A bad network on demand.

use std::{collections::VecDeque, time::Duration};

use bevy::prelude::*;
use playfield_core::prelude::*;

use crate::settings::seconds;

/// The settings `net.link`: what a client adds to its connection's own faults, in both directions.
#[derive(Resource, Reflect, Debug, Default, Clone, Copy, PartialEq)]
pub struct LinkConditions {
    /// Added to the round trip, half each way.
    #[reflect(@Limits(0.0, 3000.0), @Unit("ms"))]
    pub latency: f32,
    /// Each packet is delayed by up to this much more.
    #[reflect(@Limits(0.0, 1000.0), @Unit("ms"))]
    pub jitter: f32,
    /// The share of packets that are lost.
    #[reflect(@Limits(0.0, 1.0))]
    pub loss: f32,
    /// The share of packets that arrive twice.
    #[reflect(@Limits(0.0, 1.0))]
    pub duplication: f32,
    /// The share of packets that later ones overtake.
    #[reflect(@Limits(0.0, 1.0))]
    pub reordering: f32,
    /// What the link carries, with a second's queue in front of it; 0 is no limit.
    #[reflect(@Limits(0.0, 100_000.0), @Unit("kB/s"))]
    pub bandwidth: f32,
    /// Chooses which packets suffer.
    pub seed: u32,
}

impl LinkConditions {
    /// A connection that a game should still be good on: 150 ms, 30 ms of jitter, 10% loss, and a
    /// few packets doubled or overtaken.
    pub const POOR: Self = Self {
        latency: 150.0,
        jitter: 30.0,
        loss: 0.1,
        duplication: 0.02,
        reordering: 0.02,
        bandwidth: 0.0,
        seed: 0,
    };
}

/// How long an overtaken packet is held back at most, in milliseconds.
const OVERTAKING: f32 = 100.0;
const QUEUE: Duration = Duration::from_secs(1);

/// Holds one direction's datagrams until they are due.
pub(crate) struct Conditioner {
    direction: u8,
    count: u32,
    /// By the time at which each is due.
    held: VecDeque<(Duration, Vec<u8>)>,
    /// When the last datagram that kept its place is due.
    last_due: Duration,
    /// When a link of limited bandwidth has sent all that it was given.
    free_at: Duration,
}

impl Conditioner {
    /// One for each direction.
    pub fn pair() -> [Self; 2] {
        [0, 1].map(|direction| Self {
            direction,
            count: 0,
            held: VecDeque::new(),
            last_due: Duration::ZERO,
            free_at: Duration::ZERO,
        })
    }

    pub fn push(&mut self, datagram: Vec<u8>, now: Duration, conditions: &LinkConditions) {
        self.count = self.count.wrapping_add(1);
        let mut rng = Rng::new(conditions.seed.into())
            .fork(self.direction)
            .fork(self.count);
        let millis = |value: f32| seconds(value / 1000.0);

        self.free_at = self.free_at.max(now);
        if rng.chance(conditions.loss) || self.free_at > now + QUEUE {
            return;
        }
        if conditions.bandwidth > 0.0 {
            self.free_at += millis(datagram.len() as f32 / conditions.bandwidth);
        }
        let due = self.free_at + millis(conditions.latency / 2.0 + conditions.jitter * rng.unit());
        let mut due = due.max(self.last_due);
        match rng.chance(conditions.reordering) {
            true => due += millis(OVERTAKING * rng.unit()),
            false => self.last_due = due,
        }
        if rng.chance(conditions.duplication) {
            self.hold(due + millis(OVERTAKING * rng.unit()), datagram.clone());
        }
        self.hold(due, datagram);
    }

    fn hold(&mut self, due: Duration, datagram: Vec<u8>) {
        let place = self.held.partition_point(|(other, _)| *other <= due);
        self.held.insert(place, (due, datagram));
    }

    pub fn pop(&mut self, now: Duration) -> Option<Vec<u8>> {
        Some(self.held.pop_front_if(|(due, _)| *due <= now)?.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends a numbered packet every 10 ms, and returns each arrival's number and delay.
    fn arrivals(conditions: LinkConditions) -> Vec<(u32, u32)> {
        let [mut link, _] = Conditioner::pair();
        let mut arrived = Vec::new();
        for now in 0..101_000_u32 {
            let time = Duration::from_millis(now.into());
            if now % 10 == 0 && now < 100_000 {
                link.push(now.to_le_bytes().into(), time, &conditions);
            }
            while let Some(packet) = link.pop(time) {
                let sent = u32::from_le_bytes(packet.try_into().unwrap());
                arrived.push((sent / 10, now - sent));
            }
        }
        arrived
    }

    #[test]
    fn each_fault_comes_at_its_rate_and_the_seed_repeats_it() {
        let poor = LinkConditions::POOR;
        let arrived = arrivals(poor);
        let mut numbers: Vec<_> = arrived.iter().map(|it| it.0).collect();
        let overtaken = numbers.windows(2).filter(|it| it[0] > it[1]).count();
        numbers.sort();
        numbers.dedup();
        assert!((8850..9150).contains(&numbers.len()));
        assert!((120..240).contains(&(arrived.len() - numbers.len())));
        assert!((200..400).contains(&overtaken), "{overtaken}");
        assert_eq!(arrived, arrivals(poor));
        assert_ne!(arrived, arrivals(LinkConditions { seed: 1, ..poor }));

        let delays = arrivals(LinkConditions {
            duplication: 0.0,
            reordering: 0.0,
            ..poor
        });
        let delays = || delays.iter().map(|it| it.1);
        assert!(delays().min().unwrap().abs_diff(75) <= 1 && delays().max() == Some(105));
        assert!(
            arrivals(default())
                .iter()
                .zip(0..)
                .all(|(&it, n)| it == (n, 0))
        );
    }
}
