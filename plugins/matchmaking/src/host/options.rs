use std::{sync::Arc, time::Duration};

use bevy::prelude::*;

use crate::Mode;

pub(super) type Setup = Arc<dyn Fn(&mut App) -> Result + Send + Sync>;

/// The games that a node runs rooms of, and how.
#[derive(Clone)]
pub struct HostOptions {
    pub(super) modes: Vec<(Mode, Setup)>,
    /// Fixed steps a second, which clients must share. Default 60; a game may set its own.
    pub tick_rate: f64,
    /// Default 256.
    pub max_rooms: u32,
    /// How long a room lasts without a player. Default 30 s.
    pub empty_time: Duration,
    /// How long a rated room waits for its players. Default 25 s.
    pub arrival_time: Duration,
    /// Between checkpoints, which are also written when someone comes or goes. Default 5 s.
    pub checkpoint_interval: Duration,
    /// Where players reach a host of a fleet, as `HOST:PORT`. Default: the address that is bound.
    pub public_address: Option<String>,
    /// The HTTP port of an Agones SDK server on this machine, which then gives the public address.
    pub agones_port: Option<u16>,
}

impl Default for HostOptions {
    fn default() -> Self {
        Self {
            modes: Vec::new(),
            tick_rate: 60.0,
            max_rooms: 256,
            empty_time: Duration::from_secs(30),
            arrival_time: Duration::from_secs(25),
            checkpoint_interval: Duration::from_secs(5),
            public_address: None,
            agones_port: None,
        }
    }
}

impl HostOptions {
    /// Offers `mode`. Each of its rooms is an app with `MinimalPlugins`, `NetServerPlugin` and a
    /// [`Room`](crate::Room), to which `setup` adds the game.
    #[must_use]
    pub fn with_mode(
        mut self,
        mode: Mode,
        setup: impl Fn(&mut App) -> Result + Send + Sync + 'static,
    ) -> Self {
        self.modes.retain(|it| it.0.name != mode.name);
        self.modes.push((mode, Arc::new(setup)));
        self
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        if !(1.0..=1000.0).contains(&self.tick_rate) {
            return Err("the tick rate is from 1 to 1000".into());
        }
        for (
            Mode {
                name,
                seats,
                watchers,
                teams,
            },
            _,
        ) in &self.modes
        {
            let fault = match *teams {
                _ if !Mode::is_name(name) => {
                    "a name of 1 to 32 of `a` to `z`, digits, `-`, `_` and `.`"
                }
                _ if !(1..=960).contains(seats) || *watchers > 64 => {
                    "1 to 960 seats, and at most 64 observers"
                }
                Some(teams) if teams < 2 || seats % teams != 0 || *seats > 128 => {
                    "two or more teams of one size, and at most 128 seats"
                }
                _ => continue,
            };
            return Err(format!("the mode `{name}` needs {fault}"));
        }
        Ok(())
    }
}
