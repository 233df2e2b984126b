//! The rules. Clients send only what they ask for; the server moves their bodies.

mod arrival;
mod belongings;
mod block_entities;
mod commands;
mod drops;
mod judge;
mod options;
mod pigs;
mod records;
mod reports;
mod shelves;
mod store;
mod toil;
mod weather;

use bevy::prelude::*;
use playfield::{net::Spectator, prelude::*};

pub use belongings::Belongings;
pub use block_entities::{BlockEntity, BlockUsed};
pub use options::WorldOptions;
pub use store::Store;

use crate::{Aim, Mode, Walker, protocol};

/// The furthest that other players are seen, in blocks.
const SIGHT: f32 = 192.0;

/// Hosts the sandbox in the world of a `VoxelPlugin`, such as [`WorldOptions::open`] gives.
pub struct SandboxServerPlugin;

impl Plugin for SandboxServerPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(VoxelServerPlugin)
            .add_settings::<SandboxSettings>("sandbox")
            .add_plugins((
                protocol::plugin,
                arrival::plugin,
                weather::plugin,
                reports::plugin,
                commands::plugin,
            ))
            .add_plugins((
                store::plugin,
                shelves::plugin,
                belongings::plugin,
                block_entities::plugin,
            ))
            .add_plugins((judge::plugin, drops::plugin, pigs::plugin))
            // Until they have a place, nobody sees anybody.
            .register_required_components_with::<Connection, Bubble>(|| Bubble::new(0.0))
            .add_systems(
                FixedUpdate,
                (show_aims, carry_spectators, fit_bubbles).after(NetSystems::Simulate),
            );
    }
}

/// The settings `sandbox`.
#[derive(Resource, Reflect, Debug, Default, Clone, PartialEq)]
pub struct SandboxSettings {
    /// The mode in which new players start.
    pub mode: Mode,
    /// Whether every player may use `gamemode`, `give`, `teleport` and the item browser on themselves.
    pub cheats: bool,
    /// Whether the chat says every ten seconds that the world was saved. A failure is always told.
    pub announce_saves: bool,
    /// The side of the square over which new players are scattered; at 0 they start together.
    #[reflect(@Limits(0.0, 100_000.0), @Unit("blocks"))]
    pub spawn_spread: u32,
}

/// Makes a room's app the sandbox, in a new world that lasts as long as the room.
#[cfg(feature = "rooms")]
pub fn sandbox_room(app: &mut App) -> Result {
    let room = app.world().resource::<Room>();
    let world = WorldOptions {
        folder: room.folder(),
        seed: Some(room.seed() as u32),
    };
    let world = world.open()?;
    app.add_plugins((playfield::RoomPlugins, world, SandboxServerPlugin));
    Ok(())
}

fn show_aims(mut players: Query<(&Walker, &mut Aim), Changed<Walker>>) {
    for (walker, mut aim) in &mut players {
        aim.set_if_neq(walker.aim);
    }
}

/// Spectators go with the player whose name comes first, as their cameras do.
fn carry_spectators(
    spectators: Populated<(Entity, Option<&mut Transform>), With<Spectator>>,
    players: Query<(&Player, &Walker)>,
    mut commands: Commands,
) {
    let Some((_, star)) = players.iter().min_by_key(|it| it.0.name.key()) else {
        return;
    };
    let there = Transform::from_translation(star.feet);
    for (entity, place) in spectators {
        match place {
            Some(mut place) => _ = place.set_if_neq(there),
            None => {
                _ = commands
                    .entity(entity)
                    .insert((there, VoxelAnchor::default()))
            }
        }
    }
}

/// A player sees others as far as they see terrain.
fn fit_bubbles(mut players: Query<(&VoxelAnchor, &mut Bubble), Changed<VoxelAnchor>>) {
    for (anchor, mut bubble) in &mut players {
        bubble.radius = ((anchor.radius.unwrap_or(1) + 1) as f32 * 16.0).min(SIGHT);
    }
}
