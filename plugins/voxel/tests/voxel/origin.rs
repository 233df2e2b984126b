use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_voxel::{OriginShifted, StaysPut, prelude::*};

use crate::common::*;

#[test]
fn a_million_blocks_out_a_creeping_body_loses_no_step() {
    let mut app = app_with(plain_plugin());
    let start = Transform::from_xyz(1e6, 8.0, -1e6);
    let world = app.world_mut();
    let walker = world
        .spawn((
            FloatingOrigin,
            VoxelAnchor { radius: Some(1) },
            ObstacleAnchor::default(),
            start,
        ))
        .id();
    let [other, menu] = [world.spawn(start).id(), world.spawn((start, StaysPut)).id()];
    app.update();
    assert_eq!(drain::<OriginShifted>(&mut app).len(), 1);
    settle(&mut app);
    let place = |app: &App, entity| app.world().get::<Transform>(entity).unwrap().translation;
    let mut feet = place(&app, walker);
    assert!(
        feet.length() < 2048.0
            && place(&app, other) == feet
            && place(&app, menu) == start.translation
    );

    let (first, mut world) = (feet, voxels(&mut app));
    let cell = IVec3::new(1_000_000, 8, -1_000_000);
    assert_eq!(world.cell_at(feet), cell);
    put(&mut world, (cell + IVec3::X * 2).into(), "brick");
    put(&mut world, (cell + IVec3::Z * 3).into(), "water");
    for _ in 0..100 {
        feet = world
            .move_body(BODY, feet, Vec3::new(0.004, -0.1, 0.0))
            .feet;
    }
    assert!(
        feet.distance(first + Vec3::X * 0.4) < 0.005,
        "{feet} from {first}"
    );
    let stopped = world.move_body(BODY, feet, Vec3::X * 9.0).feet;
    assert!((stopped.x - first.x - 1.68).abs() < 0.001);
    assert!(world.is_obstructed(BODY, first + Vec3::X * 2.0) && !world.is_obstructed(BODY, first));
    let hit = world
        .raycast(Ray3d::new(first + 0.5, Dir3::X), 9.0)
        .unwrap();
    assert_eq!((hit.position, hit.distance), (cell + IVec3::X * 2, 1.5));
    assert_eq!(
        world.liquid_at(first + Vec3::new(0.5, 0.5, 3.5)),
        Some(id("water"))
    );
    run_until(&mut app, |app| {
        app.world()
            .resource::<Obstacles>()
            .is_solid(first + Vec3::new(2.5, 0.5, 0.5))
    });
}
