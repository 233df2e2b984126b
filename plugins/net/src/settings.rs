//! What can be tuned while a game runs.

use std::time::Duration;

use bevy::prelude::*;
use playfield_core::prelude::*;

/// The settings `net.server`.
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
pub struct NetServerSettings {
    /// Seats, counting those kept for players who are away.
    #[reflect(@Limits(1.0, 960.0))]
    pub max_players: u32,
    /// Spectators, who take no seat.
    #[reflect(@Limits(0.0, 64.0))]
    pub max_spectators: u32,
    /// Connections from one address, other than loopback.
    #[reflect(@Limits(1.0, 1024.0))]
    pub max_per_address: u32,
    /// Snapshots to each client, rounded to a whole number of ticks apart.
    #[reflect(@Limits(2.0, 240.0), @Unit("Hz"))]
    pub snapshot_rate: f32,
    /// The most that snapshots to one client may use, headers above UDP included.
    #[reflect(@Limits(2.0, 10_000.0), @Unit("kB/s"))]
    pub bandwidth: f32,
    /// How long the seat of a player whose connection broke is kept.
    #[reflect(@Limits(0.0, 3600.0), @Unit("s"))]
    pub grace: f32,
    /// How long a player may do nothing before being removed; 0 is for ever.
    #[reflect(@Limits(0.0, 86_400.0), @Unit("s"))]
    pub idle_limit: f32,
    /// The furthest back that a shot is judged.
    #[reflect(@Limits(0.0, 2000.0), @Unit("ms"))]
    pub rewind_limit: f32,
    /// Messages that one client may send. Five seconds' worth may come at once.
    #[reflect(@Limits(1.0, 100_000.0), @Unit("/s"))]
    pub message_rate: f32,
}

impl Default for NetServerSettings {
    fn default() -> Self {
        Self {
            max_players: 512,
            max_spectators: 16,
            max_per_address: 32,
            snapshot_rate: 20.0,
            bandwidth: 64.0,
            grace: 30.0,
            idle_limit: 900.0,
            rewind_limit: 750.0,
            message_rate: 600.0,
        }
    }
}

/// The settings `net.client`.
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
pub struct NetClientSettings {
    /// How far behind the newest snapshot others are shown. Measured jitter is added.
    #[reflect(@Limits(0.0, 10.0), @Unit("snapshots"))]
    pub interpolation_delay: f32,
    /// How long an entity keeps its course without news. One whose news is further apart than this
    /// keeps it for up to three times as long.
    #[reflect(@Limits(0.0, 1000.0), @Unit("ms"))]
    pub max_extrapolation: f32,
    /// The time in which half of a correction fades from the picture.
    #[reflect(@Limits(0.0, 1000.0), @Unit("ms"))]
    pub smoothing: f32,
    /// A longer correction is shown at once.
    #[reflect(@Limits(0.0, 1000.0), @Unit("m"))]
    pub snap_distance: f32,
}

impl Default for NetClientSettings {
    fn default() -> Self {
        Self {
            interpolation_delay: 2.0,
            max_extrapolation: 300.0,
            smoothing: 60.0,
            snap_distance: 4.0,
        }
    }
}

/// A setting in seconds. Code may write any float there, past the registry's limits.
pub(crate) fn seconds(value: f32) -> Duration {
    Duration::try_from_secs_f32(value.min(1e9)).unwrap_or_default()
}
