//! What the sandbox sounds like: feet, blocks, caves and water.

use bevy::prelude::*;
use playfield::{
    audio::{Cues, SendsTo},
    prelude::*,
};

use super::Eyes;
use crate::{
    Breaking, Inventory, Walker,
    client::{InSight, REPEAT},
};

/// For a block that has no sound of its own.
const PLAIN: &str = "stone";
/// More edits than this in a frame are no player's work.
const MAX_EDITS: usize = 8;
/// The depth of rock at which a cave echoes most.
const CAVERN: f32 = 12.0;

pub(super) fn plugin(app: &mut App) {
    app.register_required_components::<Walker, Footsteps>()
        .register_required_components::<InSight, Footsteps>()
        .add_systems(
            Update,
            (
                feel_ground,
                sound_edits,
                sound_work,
                sound_pickups,
                shape_space,
            ),
        );
}

fn feel_ground(
    bodies: Query<(&Transform, Option<&Walker>, Has<InSight>, &mut Footsteps)>,
    mut bob: Single<&mut StrideBob, With<Eyes>>,
    (world, ambience): (Res<VoxelWorld>, Res<Ambience>),
) {
    for (place, own, is_in_sight, mut feet) in bodies {
        let at = |up: f32| {
            world
                .block((place.translation + Vec3::Y * up).floor().as_ivec3())
                .map(|it| &world.blocks()[it])
        };
        let is_in_the_open = || {
            world
                .top_block(place.translation.xz().floor().as_ivec2())
                .is_some_and(|it| (it.0.y as f32) < place.translation.y)
        };
        let ground =
            at(-0.1).filter(|it| it.collides && own.map_or(is_in_sight, |it| it.on_ground));
        let surface = ground.map(|ground| match at(0.2).and_then(|it| it.sound.as_deref()) {
            Some(waded) => waded,
            None if ambience.snow > 0.4 && is_in_the_open() => "snow",
            None => ground.sound.as_deref().unwrap_or(PLAIN),
        });
        if feet.surface.as_deref() != surface {
            feet.surface = surface.map(String::from);
        }
        own.inspect(|it| bob.is_walking = it.on_ground);
    }
}

fn sound_edits(
    mut changes: MessageReader<BlockChanged>,
    (blocks, cues): (Res<Blocks>, Res<Cues>),
    mut sounds: MessageWriter<PlaySound>,
) {
    let is_fluid = |it: BlockId| it == BlockId::AIR || blocks[it].ripples > 0.0;
    let is_handmade = |it: &&BlockChanged| !(is_fluid(it.before) && is_fluid(it.after));
    for &BlockChanged {
        position,
        before,
        after,
    } in changes.read().filter(is_handmade).take(MAX_EDITS)
    {
        let sound = |block: BlockId| blocks[block].sound.as_deref().unwrap_or(PLAIN);
        let cue = match sound(after) {
            _ if is_fluid(after) => format!("break.{}", sound(before)),
            "grass" | "dirt" | "sand" => "place.soft".into(),
            _ => "place.hard".into(),
        };
        if cues.has(&cue) {
            sounds.write(PlaySound::new(cue).at(position.as_vec3() + 0.5));
        }
    }
    changes.clear();
}

/// A knock for each swing at a block.
fn sound_work(
    breaking: Single<&Breaking>,
    (world, cues, time): (Res<VoxelWorld>, Res<Cues>, Res<Time>),
    mut sounds: MessageWriter<PlaySound>,
    mut wait: Local<f32>,
) {
    *wait -= time.delta_secs();
    if let Some((cell, _)) = breaking.progress().filter(|_| *wait <= 0.0) {
        *wait = REPEAT;
        let block = &world.blocks()[world.block(cell).unwrap_or_default()];
        let cue = format!("step.{}", block.sound.as_deref().unwrap_or(PLAIN));
        if cues.has(&cue) {
            sounds.write(PlaySound::new(cue).at(cell.as_vec3() + 0.5));
        }
    }
}

fn sound_pickups(
    inventory: Single<Ref<Inventory>>,
    mut sounds: MessageWriter<PlaySound>,
    mut before: Local<u32>,
) {
    let held = inventory
        .pockets
        .all()
        .into_iter()
        .filter_map(|it| inventory.ledger().slots(it));
    let total = held
        .flatten()
        .flatten()
        .map(|it| u32::from(it.count.get()))
        .sum();
    if total > std::mem::replace(&mut *before, total)
        && !inventory.is_shown
        && !inventory.is_added()
    {
        sounds.write(PlaySound::new("ui.pickup"));
    }
}

fn shape_space(
    eyes: Single<&Transform, With<Eyes>>,
    world: Res<VoxelWorld>,
    buses: Query<(&Name, &mut Bus, Option<&mut SendsTo>)>,
    mut last: Local<(bool, f32)>,
) {
    let cell = eyes.translation.floor().as_ivec3();
    let is_under_water = world.liquid_at(eyes.translation).is_some();
    let cover = world.top_block(cell.xz()).map_or(0, |it| it.0.y - cell.y);
    // A tree is no cave.
    let echo = 0.5 * ((cover - 6) as f32 / CAVERN).clamp(0.0, 1.0);
    if std::mem::replace(&mut *last, (is_under_water, echo)) == (is_under_water, echo) {
        return;
    }
    for (_, mut bus, send) in buses
        .into_iter()
        .filter(|it| matches!(it.0.as_str(), "effects" | "ambience"))
    {
        bus.muffle = if is_under_water { 0.85 } else { 0.0 };
        send.into_iter().for_each(|mut it| it.level = echo);
    }
}
