//! The figures of `docs/voxel_physics.md`.

use std::time::Instant;

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use playfield_voxel::{RecipeTerrain, prelude::*};

use crate::{common::*, rapier::*};

fn update_ms(app: &mut App) -> f64 {
    let start = Instant::now();
    app.update();
    start.elapsed().as_secs_f64() * 1e3
}

fn median(times: impl Iterator<Item = f64>) -> f64 {
    let mut times: Vec<_> = times.collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn built_in_terrain() -> App {
    let mut app = app_of(VoxelPlugin::default(), default());
    let terrain = RecipeTerrain::new(&Recipe::default(), 1);
    for at in ColumnPos::default().square(4) {
        voxels(&mut app).insert_column(at, terrain.column(at, default()));
    }
    steps(&mut app, 3);
    app
}

fn surface(app: &mut App, x: i32, z: i32) -> Vec3 {
    let ray = Ray3d::new(
        Vec3::new(x as f32 + 0.5, 255.0, z as f32 + 0.5),
        Dir3::NEG_Y,
    );
    let blocks = Blocks::default();
    let hit = voxels(app).raycast_with(ray, 256.0, |it| blocks[it].collides);
    ray.get_point(hit.unwrap().distance)
}

#[test]
#[ignore = "it measures time: run it alone"]
fn building_sections_and_stepping_crates() {
    let mut app = built_in_terrain();
    let idle = median((0..50).map(|_| update_ms(&mut app)));
    let middle = Transform::from_translation(surface(&mut app, 8, 8));
    let section = median((0..9).map(|_| {
        let marker = app.world_mut().spawn((TerrainReach(32.0), middle)).id();
        let (time, count) = (update_ms(&mut app), all::<TerrainCollider>(&mut app).len());
        assert!(count > 40);
        app.world_mut().despawn(marker);
        steps(&mut app, 70);
        (time - idle) / count as f64
    }));
    println!("an idle update: {idle:.2} ms\na section: {section:.3} ms");

    let crates = (0..200).map(|number| {
        let start = surface(&mut app, number % 20 * 2 - 20, number / 20 * 3 - 15) + Vec3::Y * 2.0;
        let entity = body(&mut app, cube(), start.into(), Vec3::X);
        (app.world_mut()
            .entity_mut(entity)
            .insert(Sleeping::disabled()))
        .id()
    });
    let crates: Vec<_> = crates.collect();
    let step = median((0..240).map(|_| update_ms(&mut app)));
    assert!(crates.iter().all(|&it| place(&app, it).y > 30.0));
    let colliders = all::<TerrainCollider>(&mut app).len();
    println!("an update with 200 crates awake: {step:.2} ms, on {colliders} colliders");

    let start = Instant::now();
    let largest = Explosion::new(middle.translation, Explosion::MAX_RADIUS).unwrap();
    let carved = voxels(&mut app).carve(largest).unwrap().len();
    println!(
        "the largest crater: {:.1?} for {carved} blocks",
        start.elapsed()
    );
}
