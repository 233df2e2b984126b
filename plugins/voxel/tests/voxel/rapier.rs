//! What the tests of physics, grids and explosions share.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_rapier3d::prelude::*;
use playfield_voxel::{Voxel, VoxelModel, prelude::*};

use crate::common::*;

pub const DT: f32 = 1.0 / 60.0;
/// The top of the plain.
pub const GROUND: f32 = 8.0;

/// An app in which each update is one step of Rapier.
pub fn app_of(voxels: VoxelPlugin, rapier: RapierPhysicsPlugin) -> App {
    let (mut app, step) = (
        app_with(voxels.without_light()),
        Duration::from_secs_f32(DT),
    );
    app.insert_resource(TimeUpdateStrategy::ManualDuration(step))
        .insert_resource(Time::<Fixed>::from_duration(step))
        .insert_resource(TimestepMode::Fixed {
            dt: DT,
            substeps: 1,
        })
        .add_plugins((TransformPlugin, VoxelPhysicsPlugin, rapier));
    app.update();
    app
}

/// The plain's columns up to `reach` from the origin. Nothing else ever loads by itself.
pub fn plain_app(reach: i32) -> App {
    let mut app = app_of(
        plain_plugin(),
        RapierPhysicsPlugin::default().in_fixed_schedule(),
    );
    ColumnPos::default()
        .square(reach)
        .for_each(|it| load(&mut app, it));
    app
}

pub fn load(app: &mut App, at: ColumnPos) {
    voxels(app).insert_column(at, plain.column(at, height(32)));
}

pub fn fill(app: &mut App, first: [i32; 3], last: [i32; 3], key: &str) {
    voxels(app)
        .fill(first.into(), last.into(), id(key))
        .unwrap();
}

pub fn steps(app: &mut App, count: usize) {
    (0..count).for_each(|_| app.update());
}

pub fn cube() -> Collider {
    Collider::cuboid(0.5, 0.5, 0.5)
}

pub fn body(app: &mut App, shape: impl Bundle, place: [f32; 3], velocity: Vec3) -> Entity {
    let motion = (
        RigidBody::Dynamic,
        Velocity::linear(velocity),
        Sleeping::default(),
    );
    (app.world_mut()
        .spawn((shape, motion, Transform::from_translation(place.into()))))
    .id()
}

pub fn place(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<Transform>(entity).unwrap().translation
}

pub fn velocity(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<Velocity>(entity).unwrap().linear
}

pub fn all<C: Component>(app: &mut App) -> Vec<Entity> {
    let mut query = app.world_mut().query_filtered::<Entity, With<C>>();
    query.iter(app.world()).collect()
}

pub const RED: Voxel = Voxel::Colour([200, 30, 30]);

pub fn model_of(size: [u32; 3], voxel_at: impl Fn(IVec3) -> Option<Voxel>) -> VoxelModel {
    let mut model = VoxelModel::new(size.into()).unwrap();
    for cell in cells(IVec3::ZERO, model.size().as_ivec3() - 1) {
        model.set(cell, voxel_at(cell)).unwrap();
    }
    model
}

pub fn solid_grid(size: [u32; 3], voxel_size: f32) -> VoxelGrid {
    VoxelGrid::new(model_of(size, |_| Some(RED)), voxel_size, &default()).unwrap()
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not {expected} ± {tolerance}"
    );
}
