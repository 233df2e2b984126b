//! The land behind the menus. It is put straight into the client's world, with no server.

use std::sync::Arc;

use bevy::{
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};
use playfield::{
    prelude::*,
    shell::Phase,
    voxel::{Column, RecipeTerrain, net::GrantedView},
};

use crate::view::Eyes;

const SEED: u32 = 1;
/// The least and the furthest that it is drawn, in columns. Two more are needed for light.
const REACH: (u32, u32) = (4, 8);
const HOUR: f32 = 16.2;
const SEA_LEVEL: f32 = 65.0;
/// Of the eye above the middle of the land, in blocks.
const HEIGHT: f32 = 16.0;
/// In radians: the first bearing, its change each second, and the tilt.
const YAW: f32 = 2.2;
const TURN: f32 = 0.015;
const PITCH: f32 = -0.14;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (follow_phase, (grow, turn_camera)).chain());
}

#[derive(Resource)]
struct Backdrop {
    coming: Vec<Task<(ColumnPos, Column)>>,
    eye: Vec3,
    yaw: f32,
}

fn follow_phase(world: &mut World) {
    let is_wanted = world.resource::<Shell>().phase() == Phase::Menus
        && !world.contains_resource::<ServerConnection>();
    if is_wanted == world.contains_resource::<Backdrop>() {
        return;
    }
    let mut voxels = world.resource_mut::<VoxelWorld>();
    voxels.reset(default());
    let recipe = is_wanted.then(|| Recipe::from_ron(Recipe::BUILT_IN, voxels.blocks()));
    match recipe {
        Some(Ok(recipe)) => start(world, &recipe),
        Some(Err(error)) => error_once!("the menus have no backdrop: {error}"),
        None => {
            world.remove_resource::<Backdrop>();
            world.remove_resource::<GrantedView>();
        }
    }
}

fn start(world: &mut World, recipe: &Recipe) {
    let reach = world
        .resource::<StreamingSettings>()
        .view_distance
        .clamp(REACH.0, REACH.1);
    let terrain = Arc::new(RecipeTerrain::new(recipe, SEED));
    let mut places: Vec<_> = ColumnPos::of(IVec3::ZERO)
        .square(reach as i32 + 2)
        .collect();
    places.sort_by_key(|it| it.origin().length_squared());
    let coming = places.into_iter().map(|place| {
        let terrain = terrain.clone();
        AsyncComputeTaskPool::get().spawn(async move { (place, terrain.column(place, default())) })
    });
    world.insert_resource(Backdrop {
        coming: coming.collect(),
        eye: vec3(8.0, SEA_LEVEL + HEIGHT, 8.0),
        yaw: YAW,
    });
    world.insert_resource(GrantedView(reach));
    // Not the night or the storm of the game that has just ended.
    let weather = WeatherSettings {
        ground_level: SEA_LEVEL,
        ..default()
    };
    let sky = SkySettings {
        hour: HOUR,
        ..default()
    };
    world.insert_resource(Weather::new(weather, sky));
}

fn grow(
    mut backdrop: If<ResMut<Backdrop>>,
    mut world: ResMut<VoxelWorld>,
    mut loading: MessageWriter<StillLoading>,
) {
    if backdrop.coming.is_empty() {
        return;
    }
    loading.write(StillLoading("backdrop"));
    backdrop.coming.retain_mut(|task| {
        let done = check_ready(task);
        done.map(|(place, column)| world.insert_column(place, column))
            .is_none()
    });
    if let Some((ground, _)) = world.top_block(backdrop.eye.xz().as_ivec2()) {
        backdrop.eye.y = ground.y as f32 + HEIGHT;
    }
}

fn turn_camera(
    mut backdrop: If<ResMut<Backdrop>>,
    mut camera: Single<&mut Transform, With<Eyes>>,
    (settings, time): (Res<ControlSettings>, Res<Time>),
) {
    backdrop.yaw += TURN * time.delta_secs() * f32::from(!settings.reduced_motion);
    camera.translation = backdrop.eye;
    camera.rotation = Quat::from_euler(EulerRot::YXZ, backdrop.yaw, PITCH, 0.0);
}
