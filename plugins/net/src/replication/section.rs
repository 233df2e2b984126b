//! A plugin's own packet in each snapshot.

use bevy::{ecs::component::Mutable, prelude::*};

use crate::{BitReader, BitWriter, Malformed};

/// A resource that writes dense data, such as a crowd, into snapshots by itself.
///
/// Each snapshot has one packet for it, which may be lost. Packets arrive in order or not at all.
pub trait Section: Resource<Mutability = Mutable> + Default {
    /// Unique in the app. Change it with the format, so that older peers are refused.
    const NAME: &'static str;

    /// On the server: writes what `viewer` should hear now, or nothing.
    fn write(&mut self, viewer: &Viewer, out: &mut BitWriter);

    /// On the server: `viewer` has read what was written at `tick`, so it can be a baseline.
    fn acknowledged(&mut self, _viewer: Entity, _tick: u64) {}

    /// On a client: reads what was written at `tick`. An error ends the connection.
    fn read(&mut self, tick: u64, bits: &mut BitReader) -> Result<(), Malformed>;
}

/// Whom a [`Section`] writes to.
#[derive(Debug, Clone, Copy)]
pub struct Viewer {
    /// The player or the spectator.
    pub entity: Entity,
    /// Whether this is the first snapshot of a connection, so that no baseline holds.
    pub is_new: bool,
    /// The server's tick.
    pub tick: u64,
    /// The centre and the radius of their [`Bubble`](crate::Bubble).
    pub bubble: Option<(Vec3, f32)>,
    /// This section's share of the bandwidth, in bytes; all sections together get half. More is
    /// taken from the entities, and more than [`Self::MAX_BYTES`] is not sent.
    pub room: usize,
}

impl Viewer {
    /// The most that a section can write in one snapshot.
    pub const MAX_BYTES: usize = 1100;
}

#[derive(Clone, Copy)]
pub(crate) struct SectionKind {
    pub name: &'static str,
    pub write: fn(&mut World, &Viewer, &mut BitWriter),
    pub acknowledged: fn(&mut World, Entity, u64),
    pub read: fn(&mut World, u64, &mut BitReader) -> Result<(), Malformed>,
}

impl SectionKind {
    pub fn of<S: Section>() -> Self {
        Self {
            name: S::NAME,
            write: |world, viewer, out| world.get_resource_or_init::<S>().write(viewer, out),
            acknowledged: |world, viewer, tick| {
                world.get_resource_or_init::<S>().acknowledged(viewer, tick)
            },
            read: |world, tick, bits| world.get_resource_or_init::<S>().read(tick, bits),
        }
    }
}
