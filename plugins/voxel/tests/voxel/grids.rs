//! Movable grids: editing, rays, lifting and collision.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_rapier3d::prelude::*;
use playfield_core::Rng;
use playfield_voxel::{EditError, GridError, ModelError, Voxel, prelude::*};

use crate::{common::*, rapier::*};

#[test]
fn bad_sizes_cells_and_blocks_are_refused() {
    let unknown = Some(Voxel::Block(BlockId(60_000)));
    for size in [0.0, -1.0, f32::NAN, 1e9] {
        let made = VoxelGrid::new(model_of([1; 3], |_| None), size, &default());
        assert!(matches!(made, Err(GridError::VoxelSize(_))));
    }
    let refusal = GridError::Edit(EditError::UnknownId(BlockId(60_000)));
    assert_eq!(
        VoxelGrid::new(model_of([1; 3], |_| unknown), 1.0, &default()).unwrap_err(),
        refusal
    );
    let mut grid = solid_grid([2; 3], 1.0);
    assert_eq!(grid.set(IVec3::ZERO, unknown), Err(refusal));
    assert_eq!(
        grid.set(IVec3::MIN, None),
        Err(ModelError::Outside(IVec3::MIN).into())
    );
    assert_eq!(
        grid.set(IVec3::ONE, Some(Voxel::Block(BlockId::AIR))),
        Ok(Some(RED))
    );
    assert_eq!((grid.get(IVec3::ONE), grid.filled()), (None, 7));
}

#[test]
fn a_lifted_box_leaves_the_world_and_meets_rays_as_it_did_there_however_it_is_turned() {
    let (mut world, mut rng) = (plain_world(), Rng::new(2));
    let (first, last) = (IVec3::new(-4, 12, -5), IVec3::new(4, 18, 4));
    for _ in 0..150 {
        let block = Some(random_block(&mut rng)).filter(|&it| world.blocks()[it].breakable);
        world
            .set_block(
                random_cell(&mut rng, first, last),
                block.unwrap_or_default(),
            )
            .unwrap();
    }
    let rays = (0..300).map(|_| {
        let mut point =
            || Vec3::new(rng.unit(), rng.unit(), rng.unit()) * 12.0 + Vec3::new(-6.0, 9.0, -6.0);
        let from = point();
        let ray = Ray3d::new(from, Dir3::new(point() - from).unwrap());
        (
            ray,
            world.raycast(ray, 20.0).filter(|it| it.position.y >= 8),
        )
    });
    let rays: Vec<_> = rays.collect();
    assert!(rays.iter().filter(|it| it.1.is_some()).count() > 100);

    let (grid, home) = world.lift(last, first).unwrap();
    assert!(cells(first, last).all(|it| world.block(it) == Some(BlockId::AIR)));
    let turn = Quat::from_euler(EulerRot::XYZ, 0.4, 2.0, -1.1);
    let moved = Transform::from_xyz(30.0, 5.0, -9.0)
        .with_rotation(turn)
        .with_scale(Vec3::splat(0.5));
    for (ray, expected) in rays {
        let ray = Ray3d::new(moved * ray.origin, turn * ray.direction);
        let hit = grid.raycast(&(moved * home).into(), ray, 10.0);
        assert_eq!(
            hit.map(|it| (it.cell + first, it.normal, it.voxel)),
            expected.map(|it| (it.position, it.normal, Voxel::Block(it.block))),
        );
        assert_near(
            hit.map_or(0.0, |it| it.distance * 2.0),
            expected.map_or(0.0, |it| it.distance),
            0.01,
        );
    }
}

#[test]
fn lifting_leaves_bedrock_and_refuses_what_is_not_loaded() {
    let mut world = plain_world();
    put(&mut world, [0, 7, 0], "bedrock");
    let beyond = world.lift(IVec3::new(0, 7, 0), IVec3::new(60, 7, 0));
    assert_eq!(
        beyond.unwrap_err(),
        EditError::NotLoaded(ColumnPos::new(3, 0)).into()
    );
    assert!(world.lift(IVec3::MIN, IVec3::MAX).is_err());
    let (grid, _) = world
        .lift(IVec3::new(0, 7, 0), IVec3::new(2, 7, 0))
        .unwrap();
    assert_eq!(
        (grid.filled(), world.block(IVec3::Y * 7)),
        (2, Some(id("bedrock")))
    );
}

#[test]
fn the_nearest_grid_is_found_with_no_plugin_at_all() {
    let mut world = World::new();
    let [_, near, _] = [9.0, 4.0, -3.0].map(|x| {
        world
            .spawn((solid_grid([2; 3], 0.5), Transform::from_xyz(x, 0.0, 0.0)))
            .id()
    });
    let aim = |grids: VoxelGrids| grids.raycast(Ray3d::new(Vec3::splat(0.1), Dir3::X), 20.0);
    let (entity, hit) = world.run_system_once(aim).unwrap().unwrap();
    assert_eq!(
        (entity, hit.cell, hit.normal),
        (near, IVec3::new(0, 1, 1), IVec3::NEG_X)
    );
    assert_near(hit.distance, 3.4, 1e-4);
}

#[test]
fn mass_and_its_centre_follow_the_voxels() {
    let mut app = plain_app(1);
    let parts = (
        solid_grid([40, 2, 2], 0.5),
        ColliderMassProperties::Density(8.0),
        ReadMassProperties::default(),
    );
    let beam = body(&mut app, parts, [8.0, 8.5, 8.0], Vec3::ZERO);
    steps(&mut app, 2);
    let mass = |app: &App| *app.world().get::<ReadMassProperties>(beam).unwrap().get();
    assert_near(mass(&app).mass, 160.0, 0.01);

    let mut grid = app.world_mut().get_mut::<VoxelGrid>(beam).unwrap();
    for cell in cells(IVec3::new(10, 0, 0), IVec3::new(39, 1, 1)) {
        grid.set(cell, None).unwrap();
    }
    steps(&mut app, 2);
    assert_near(mass(&app).mass, 40.0, 0.01);
    assert_near(mass(&app).local_center_of_mass.x, -7.5, 0.01);

    let slab = model_of([1; 3], |_| Some(Voxel::Block(id("stone_slab"))));
    *app.world_mut().get_mut::<VoxelGrid>(beam).unwrap() =
        VoxelGrid::new(slab, 1.0, &default()).unwrap();
    steps(&mut app, 2);
    assert_near(mass(&app).mass, 4.0, 0.01);
    app.world_mut().entity_mut(beam).remove::<VoxelGrid>();
    assert!(!app.world().entity(beam).contains::<Collider>());
}

#[test]
fn a_grid_lands_in_another_and_falls_through_a_hole_made_in_it() {
    let mut app = plain_app(1);
    // A tray on four legs.
    let tray = model_of([8, 6, 8], |it| {
        let [x, z] = [it.x, it.z].map(|it| it % 7 == 0);
        (it.y == 4 || it.y == 5 && (x || z) || x && z).then_some(RED)
    });
    let tray = VoxelGrid::new(tray, 0.5, &default()).unwrap();
    let tray = body(&mut app, tray, [0.0, 10.0, 0.0], Vec3::ZERO);
    let cargo = body(
        &mut app,
        solid_grid([4; 3], 0.2),
        [0.0, 14.0, 0.0],
        Vec3::ZERO,
    );
    steps(&mut app, 240);
    assert_near(place(&app, tray).y, 9.5, 0.02);
    assert_near(place(&app, cargo).y, 10.9, 0.03);
    let mut grid = app.world_mut().get_mut::<VoxelGrid>(tray).unwrap();
    for cell in cells(IVec3::new(2, 4, 2), IVec3::new(5, 4, 5)) {
        grid.set(cell, None).unwrap();
    }
    steps(&mut app, 90);
    assert_near(place(&app, cargo).y, 8.4, 0.03);
}

#[test]
fn a_grid_slides_along_another_without_tripping() {
    let mut app = plain_app(1);
    let slick = Friction::coefficient(0.0);
    app.world_mut().spawn((
        solid_grid([80, 2, 9], 0.25),
        slick,
        Transform::from_xyz(8.0, 12.0, 8.0),
    ));
    let sled = body(
        &mut app,
        (solid_grid([20, 3, 5], 0.1), slick),
        [0.0, 12.4, 8.0],
        Vec3::X * 5.0,
    );
    for _ in 0..180 {
        app.update();
        assert_near(velocity(&app, sled).distance(Vec3::X * 5.0), 0.0, 0.1);
    }
}
