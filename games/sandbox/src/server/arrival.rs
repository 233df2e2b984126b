//! Where a joining player appears: where they left, or on dry ground near the origin.

use bevy::prelude::*;
use playfield::{
    prelude::*,
    voxel::{LoadError, Occlusion, VoxelLoader},
};
use serde::{Deserialize, Serialize};

use super::{Belongings, SandboxSettings, records};
use crate::{Aim, Walker};

pub(super) const SPAWN_CENTRE: IVec2 = IVec2::splat(8);
const SPAWN_REACH: i32 = 32;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (place_newcomers, remember_players));
}

/// The name of a player's record.
#[derive(Component)]
pub(super) struct Record(String);

/// A player in the world's save. A new shape needs a new record name.
#[derive(Serialize, Deserialize)]
struct Remembered {
    feet: [f32; 3],
    yaw: f32,
    pitch: f32,
    flying: bool,
}

fn record_name(player: &Player) -> String {
    format!("sandbox.player/1/{}", player.name.key())
}

pub(super) fn has_been_here(save: &WorldSave, player: &Player) -> bool {
    save.record(&record_name(player)).is_some()
}

fn remember_players(
    players: Query<(&Record, &Walker), Changed<Walker>>,
    mut save: ResMut<WorldSave>,
) {
    for (Record(name), walker) in &players {
        let Aim { yaw, pitch } = walker.aim;
        let remembered = Remembered {
            feet: walker.feet.into(),
            yaw,
            pitch,
            flying: walker.flying,
        };
        records::write(&mut save, name, &remembered);
    }
}

pub(super) fn place_newcomers(
    newcomers: Query<(Entity, &Player), (With<Belongings>, Without<Record>)>,
    save: Res<WorldSave>,
    settings: Res<SandboxSettings>,
    mut loader: VoxelLoader,
    mut commands: Commands,
) {
    for (entity, player) in &newcomers {
        // A place that cannot be read is no great loss.
        let remembered = records::try_read(&save, &record_name(player))
            .ok()
            .flatten();
        let (feet, aim, flying) = match remembered {
            Some(Remembered {
                feet,
                yaw,
                pitch,
                flying,
            }) => (feet.into(), Aim { yaw, pitch }, flying),
            None => match spawn_point(&mut loader, player, settings.spawn_spread) {
                Ok(Some(feet)) => (feet, Aim::default(), false),
                Ok(None) => continue,
                Err(error) => return error_once!("cannot find where players start: {error}"),
            },
        };
        let walker = Walker {
            feet,
            flying,
            aim,
            ..default()
        };
        let place = (Transform::from_translation(feet), VoxelAnchor::default());
        commands
            .entity(entity)
            .insert((walker, aim, place, Record(record_name(player))));
    }
}

/// `None` while the columns to search are still loading.
fn spawn_point(
    loader: &mut VoxelLoader,
    player: &Player,
    spread: u32,
) -> Result<Option<Vec3>, LoadError> {
    let mut rng = player
        .name
        .key()
        .bytes()
        .fold(Rng::new(0), |rng, byte| rng.fork(byte));
    let mut offset = || ((rng.unit() - 0.5) * spread as f32) as i32;
    let centre = SPAWN_CENTRE + IVec2::new(offset(), offset());
    // Scattered players take what ground they find.
    let reach = if spread == 0 { SPAWN_REACH } else { 4 };
    for column in ColumnPos::of(centre.extend(0).xzy()).square(reach / 16) {
        if !loader.load_soon(column)? {
            return Ok(None);
        }
    }
    let world = &loader.world;
    let reach = || -reach..=reach;
    let spots = reach().flat_map(|z| reach().map(move |x| centre + IVec2::new(x, z)));
    // Water and leaves let light through; ground does not.
    let best = spots
        .filter_map(|spot| ground_at(world, spot))
        .min_by_key(|&(top, block)| {
            let is_ground = world.blocks()[block].occlusion() == Occlusion::Full;
            (!is_ground, top.xz().distance_squared(centre))
        });
    let ground = best.map_or(IVec3::ZERO, |(top, _)| top);
    Ok(Some(ground.as_vec3() + Vec3::new(0.5, 1.0, 0.5)))
}

/// The highest block at an X and Z, not counting plants.
pub(super) fn ground_at(world: &VoxelWorld, spot: IVec2) -> Option<(IVec3, BlockId)> {
    let (top, _) = world.top_block(spot)?;
    let mut downwards = (0..=top.y)
        .rev()
        .filter_map(|y| Some((top.with_y(y), world.block(top.with_y(y))?)));
    downwards.find(|&(cell, block)| {
        world.blocks()[block].collides || world.liquid_at(cell.as_vec3() + 0.01).is_some()
    })
}
