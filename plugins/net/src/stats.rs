//! How a connection is doing.

use std::{fmt, time::Duration};

use bevy::prelude::*;
use bevy_renet::renet::NetworkInfo;

/// One end's figures for a connection. Rates and loss cover the last six seconds.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct LinkStats {
    /// There and back.
    pub round_trip: Duration,
    /// The share of this end's packets that were lost.
    pub loss: f32,
    /// Bytes a second.
    pub sent: f32,
    /// Bytes a second.
    pub received: f32,
    /// Inputs that wait in the server's jitter buffer.
    pub buffer_depth: u32,
    /// Entities in the client's view.
    pub entities: usize,
}

impl LinkStats {
    pub(crate) fn new(
        info: NetworkInfo,
        round_trip: Duration,
        buffer_depth: u32,
        entities: usize,
    ) -> Self {
        Self {
            round_trip,
            loss: info.packet_loss.clamp(0.0, 1.0) as f32,
            sent: info.bytes_sent_per_second as f32,
            received: info.bytes_received_per_second as f32,
            buffer_depth,
            entities,
        }
    }
}

impl fmt::Display for LinkStats {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "round trip {} ms, loss {:.0}%, out {:.1} kB/s, in {:.1} kB/s, buffer {}, entities {}",
            self.round_trip.as_millis(),
            self.loss * 100.0,
            self.sent / 1000.0,
            self.received / 1000.0,
            self.buffer_depth,
            self.entities,
        )
    }
}

/// On a client: its connection's figures. Totals count from the last time that it joined.
#[derive(Resource, Debug, Default, Clone, PartialEq)]
pub struct NetStats {
    /// Round trip, loss, rates and buffer depth.
    pub link: LinkStats,
    /// All that has arrived, before netcode's own 25 bytes or less on each datagram.
    pub bytes_received: u64,
    /// How many datagrams that was.
    pub datagrams_received: u64,
    /// What snapshots have spent on each component and section, by name.
    pub bytes_by_component: Vec<(&'static str, u64)>,
    /// How often the server disagreed with a prediction.
    pub rollbacks: u64,
    /// Ticks simulated again.
    pub replayed_ticks: u64,
    /// The furthest that the last rollback moved a `Transform`.
    pub last_correction: f32,
    /// How far behind the arriving snapshots others are shown.
    pub interpolation_delay: Duration,
}

impl fmt::Display for NetStats {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let delay = self.interpolation_delay.as_millis();
        write!(
            formatter,
            "{}, rollbacks {}, delay {delay} ms",
            self.link, self.rollbacks
        )?;
        for (name, bytes) in &self.bytes_by_component {
            write!(formatter, ", {name} {bytes} B")?;
        }
        Ok(())
    }
}
