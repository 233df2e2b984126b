//! What both ends of the sandbox declare and run.

use bevy::prelude::*;
use playfield::{net::ChatPlugin, prelude::*, voxel::net::edit_by};

use crate::{
    Aim, Content, Dropped, Grip, Mode, Pig, Pulse, Walker,
    deeds::{BelongingsNews, Deed},
    walker::Stride,
};

/// In blocks.
const POSITION_STEP: f32 = 1.0 / 64.0;

pub(crate) fn plugin(app: &mut App) {
    let walker = Replicate::fields("sandbox.walker/2", |walker: &mut Walker, fields| {
        fields.vec3(&mut walker.feet, POSITION_STEP);
        fields.float(&mut walker.rise, POSITION_STEP);
        fields.flag(&mut walker.on_ground);
        fields.flag(&mut walker.flying);
        fields.flag(&mut walker.is_swimming);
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
    let pig = Replicate::fields("sandbox.pig/1", |pig: &mut Pig, fields| {
        fields.angle(&mut pig.yaw, 8)
    });
    let content = app
        .init_resource::<Content>()
        .world()
        .resource::<Content>()
        .summary
        .clone();
    app.require_same("sandbox content", content.as_bytes())
        .require_plugin(ChatPlugin)
        .add_plugins(edit_by::<Deed>)
        .add_server_message::<BelongingsNews>()
        .add_server_message::<Pulse>()
        .add_input::<Stride>()
        .replicate(pig)
        .replicate(Replicate::<Dropped>::whole("sandbox.dropped/1"))
        .replicate(Replicate::<Grip>::whole("sandbox.grip/1").others_only())
        .replicate(walker.predicted().owner_only())
        .replicate(place.others_only())
        .replicate(aim.others_only())
        .add_systems(Simulation, walk);
}

fn walk(
    mut players: Query<(&Inputs<Stride>, &mut Walker, &mut Transform, Option<&Mode>)>,
    world: Res<VoxelWorld>,
    time: Res<Time>,
) {
    for (strides, mut walker, transform, mode) in &mut players {
        // A client may hear of its body before its mode, and must not fall meanwhile.
        let mode = mode.copied().unwrap_or(Mode::Creative);
        let mut moved = *walker;
        for stride in strides {
            if moved.can_step(&world) {
                moved.step(**stride, mode, &world, time.delta_secs());
            }
        }
        walker.set_if_neq(moved);
        transform
            .map_unchanged(|it| &mut it.translation)
            .set_if_neq(moved.feet);
    }
}
