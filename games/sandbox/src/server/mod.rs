//! The rules. Clients send only what they ask for; the server moves their bodies.

mod arrival;
mod options;
mod weather;

use bevy::prelude::*;
use playfield::{net::Spectator, prelude::*};

pub use arrival::SandboxSettings;
pub use options::WorldOptions;

use crate::{Aim, Walker, protocol, walker::BORDER};

/// The furthest that other players are seen, in blocks.
const SIGHT: f32 = 192.0;

/// Hosts the sandbox in the world of a `VoxelPlugin`, such as [`WorldOptions::open`] gives.
pub struct SandboxServerPlugin;

impl Plugin for SandboxServerPlugin {
    fn build(&self, app: &mut App) {
        let spec = CommandSpec::new("teleport X Y Z [NAME]", "Moves a player, or yourself");
        app.require_plugin(VoxelServerPlugin)
            .add_plugins((protocol::plugin, arrival::plugin, weather::plugin))
            // Until they have a place, nobody sees anybody.
            .register_required_components_with::<Connection, Bubble>(|| Bubble::new(0.0))
            .add_command(spec, teleport)
            .add_systems(
                FixedUpdate,
                (show_aims, carry_spectators, fit_bubbles).after(NetSystems::Simulate),
            );
    }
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

fn teleport(
    In(call): In<Call<(f32, f32, f32, Option<String>)>>,
    mut players: Query<(Entity, &Player, &mut Walker)>,
    world: Res<VoxelWorld>,
) -> CommandResult {
    let (x, y, z, name) = call.arguments;
    let feet = Vec3::new(x, y, z);
    if feet.abs().max_element() > BORDER {
        return Err(format!("players stay within {BORDER} blocks of the origin").into());
    }
    world.check_bounds(feet.floor().as_ivec3())?;
    let name = name.map(|name| name.parse::<PlayerName>()).transpose()?;
    let meant = |entity: Entity, player: &Player| match (&name, call.caller) {
        (Some(name), _) => name.key() == player.name.key(),
        (None, caller) => matches!(caller, Caller::Player(own, _) if own == entity),
    };
    let found = players
        .iter_mut()
        .find(|(entity, player, _)| meant(*entity, player));
    let (_, player, mut walker) = found.ok_or("name a player who is online")?;
    (walker.feet, walker.rise, walker.on_ground) = (feet, 0.0, false);
    Ok(Reply::Done(format!("moved {} to {x} {y} {z}", player.name)))
}
