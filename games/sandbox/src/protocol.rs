//! What both ends of the sandbox declare and run.

use bevy::prelude::*;
use playfield::prelude::*;

use crate::{Aim, Walker, walker::Stride};

/// In blocks.
const POSITION_STEP: f32 = 1.0 / 64.0;

pub(crate) fn plugin(app: &mut App) {
    let walker = Replicate::fields("sandbox.walker/1", |walker: &mut Walker, fields| {
        fields.vec3(&mut walker.feet, POSITION_STEP);
        fields.float(&mut walker.rise, POSITION_STEP);
        fields.flag(&mut walker.on_ground);
        fields.flag(&mut walker.flying);
        fields.angle(&mut walker.aim.yaw, 16);
        fields.angle(&mut walker.aim.pitch, 16);
    });
    let place = Replicate::fields("sandbox.place/1", |place: &mut Transform, fields| {
        fields.vec3(&mut place.translation, POSITION_STEP);
    });
    let aim = Replicate::fields("sandbox.aim/1", |aim: &mut Aim, fields| {
        fields.angle(&mut aim.yaw, 9);
        fields.angle(&mut aim.pitch, 8);
    });
    app.add_input::<Stride>()
        .replicate(walker.predicted().owner_only())
        .replicate(place.others_only())
        .replicate(aim.others_only())
        .add_systems(Simulation, walk);
}

fn walk(
    mut players: Query<(&Inputs<Stride>, &mut Walker, &mut Transform)>,
    world: Res<VoxelWorld>,
    time: Res<Time>,
) {
    for (strides, mut walker, transform) in &mut players {
        let mut moved = *walker;
        for stride in strides {
            if moved.can_step(&world) {
                moved.step(**stride, &world, time.delta_secs());
            }
        }
        walker.set_if_neq(moved);
        transform
            .map_unchanged(|it| &mut it.translation)
            .set_if_neq(moved.feet);
    }
}
