//! The simulation as a value: saved, restored, forked, recorded and replayed.

mod file;
mod replay;
mod rollout;
mod state;

use bevy::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

pub use replay::{Divergence, Recorder, Recording};
pub(crate) use replay::{note_message, note_tick, plugin};
pub(crate) use rollout::Offline;
pub use rollout::Rollout;
pub use state::{SimState, StateError};

use crate::{Malformed, message::encode};

/// A resource that is part of the state.
#[derive(Clone, Copy)]
pub(crate) struct KeptResource {
    save: fn(&World) -> Option<Vec<u8>>,
    /// Removes it if given nothing.
    restore: fn(&mut World, Option<&[u8]>) -> Result<(), Malformed>,
}

impl KeptResource {
    pub fn of<R: Resource + Serialize + DeserializeOwned>() -> Self {
        Self {
            save: |world| world.get_resource::<R>().map(encode),
            restore: |world, bytes| {
                match bytes {
                    Some(bytes) => world.insert_resource(postcard::from_bytes::<R>(bytes)?),
                    None => drop(world.remove_resource::<R>()),
                }
                Ok(())
            },
        }
    }
}
