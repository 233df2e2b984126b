//! A world of your own blocks and generator: a canyon with glowing crystals, late in the day.
//! Click to look round, and again to put a crystal where you aim. Try editing the blocks' file.

use bevy::{math::ops::sin, prelude::*};
use playfield::prelude::*;

const BLOCKS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/canyon/blocks.ron");
const RIVER: i32 = 8;

fn main() -> Result<AppExit> {
    let blocks = Blocks::load(BLOCKS)?;
    let voxels = VoxelPlugin::new(blocks.clone(), canyon(&blocks)?).with_height(64.try_into()?);
    Ok(playfield::launch("Custom blocks")
        .add_plugins((voxels, VoxelRenderPlugin))
        .insert_resource(Ambience {
            sun_elevation: 17.0,
            sun_azimuth: 205.0,
            ..default()
        })
        .insert_resource(LookSettings {
            lamp_light: Vec3::new(0.8, 3.0, 4.0),
            ..default()
        })
        .add_systems(Startup, spawn_camera)
        .add_systems(Update, place_crystal)
        .run())
}

fn canyon(blocks: &Blocks) -> Result<impl Generator + use<>> {
    let [ochre, rust, chalk] = [blocks.id("ochre")?, blocks.id("rust")?, blocks.id("chalk")?];
    let [moss, river, crystal] = [
        blocks.id("moss")?,
        blocks.id("river")?,
        blocks.id("crystal")?,
    ];
    let strata = [rust, ochre, ochre, chalk, rust, rust, ochre];
    Ok(move |canvas: &mut Canvas| {
        for spot in canvas.spots() {
            let Vec2 { x, y: z } = spot.as_vec2();
            let ragged = 4.0 * sin(x / 7.0 + 2.0 * sin(z / 9.0)) * sin(z / 6.0 + sin(x / 5.0));
            let from_river = (x - 22.0 * sin(z / 47.0)).abs() + ragged;
            let terraces = from_river * 0.55 + 2.6 * sin(from_river / 4.0 - 3.6);
            let top = (3.0 + terraces).min(46.0) as i32;

            canvas.fill_spot(spot, 0..RIVER, river);
            for y in 0..top {
                canvas.set(spot.extend(y).xzy(), strata[y as usize / 2 % strata.len()]);
            }
            let mut rng = Rng::new(1).fork(spot.x).fork(spot.y);
            if (RIVER..RIVER + 4).contains(&top) {
                canvas.set(spot.extend(top - 1).xzy(), moss);
                if rng.unit() < 0.012 {
                    canvas.fill_spot(spot, top..top + rng.range(1..=4), crystal);
                }
            }
        }
    })
}

fn spawn_camera(mut commands: Commands) {
    let place =
        Transform::from_xyz(2.0, 30.0, 20.0).looking_at(Vec3::new(-12.0, 16.0, -50.0), Dir3::Y);
    commands.spawn((
        OutdoorCamera,
        FreeFlight::default(),
        VoxelAnchor::default(),
        place,
    ));
}

fn place_crystal(
    camera: Single<(&Transform, &Actions)>,
    captured: Res<PointerCaptured>,
    mut world: ResMut<VoxelWorld>,
) -> Result {
    let (eyes, actions) = *camera;
    if captured.0
        && actions.just_pressed(&Action::Primary)
        && let Some(hit) = world.raycast(Ray3d::new(eyes.translation, eyes.forward()), 200.0)
    {
        let crystal = world.blocks().id("crystal")?;
        if let Err(error) = world.set_block(hit.position + hit.normal, crystal) {
            warn!("{error}");
        }
    }
    Ok(())
}
