//! A furnished house on a street, and someone who walks round it.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::prelude::*;

use crate::Stage;

const ROOM: Vec2 = vec2(4.8, 5.0);
const WALL_HEIGHT: f32 = 2.8;
/// The X of the middle of each room.
pub(super) const ROOMS: [f32; 3] = [-5.0, 0.0, 5.0];

/// It has walked for so many seconds.
#[derive(Component)]
pub(super) struct Walker(f32);

pub(super) fn block(stage: &mut Stage, name: &str, substance: Substance, from: Vec3, to: Vec3) {
    let surface = ProceduralSurface::new(substance).in_world();
    stage
        .solid(
            name,
            Cuboid::from_corners(from, to),
            Srgba::WHITE,
            from.midpoint(to),
        )
        .insert((surface, LightBlocker::Box));
}

/// Three rooms in a row with no roof, each with a door to the street in the south.
pub(super) fn build(stage: &mut Stage) {
    use {RoomKind::*, Substance::*};
    block(
        stage,
        "Road",
        Asphalt,
        vec3(-300.0, -1.0, 5.5),
        vec3(300.0, -0.12, 300.0),
    );
    block(
        stage,
        "Pavement",
        Concrete,
        vec3(-300.0, -1.0, -300.0),
        vec3(300.0, -0.01, 5.5),
    );
    block(
        stage,
        "Floor",
        Planks,
        vec3(-7.5, -0.5, -2.6),
        vec3(7.5, 0.0, 2.6),
    );
    let mut wall = |from: Vec2, to: Vec2| {
        block(
            stage,
            "Wall",
            Brick,
            vec3(from.x, 0.0, from.y),
            vec3(to.x, WALL_HEIGHT, to.y),
        )
    };
    wall(vec2(-7.6, -2.7), vec2(7.6, -2.5));
    for x in [-7.5, -2.5, 2.5, 7.5] {
        wall(vec2(x - 0.1, -2.5), vec2(x + 0.1, 2.5));
    }
    for (west, east) in [(-7.6, -5.6), (-4.4, -0.6), (0.6, 4.4), (5.6, 7.6)] {
        wall(vec2(west, 2.5), vec2(east, 2.7));
    }
    for (x, kind) in ROOMS.into_iter().zip([Storeroom, LivingRoom, Kitchen]) {
        let plan = RoomPlan::new(kind, ROOM, 3).with_door(RoomSide::South, 0.0);
        stage.part(
            format!("{kind:?}"),
            (plan, LightBlocker::Box, Transform::from_xyz(x, 0.0, 0.0)),
        );
    }
}

/// Someone who has walked for `seconds`, starting in the middle room.
pub(super) fn walker<'a>(stage: &'a mut Stage, seconds: f32) -> EntityCommands<'a> {
    let body = Capsule3d::new(0.26, 1.2);
    let mut walker = stage.solid("Walker", body, SKY_600, Vec3::ZERO);
    walker.insert((Walker(seconds), CapsuleShadow::from(body), NeverCut));
    walker
}

pub(super) fn walk(mut walkers: Query<(&mut Walker, &mut Transform)>, time: Res<Time>) {
    const PATH: [Vec2; 4] = [
        vec2(0.0, 1.6),
        vec2(0.0, 4.2),
        vec2(5.0, 4.2),
        vec2(5.0, 1.6),
    ];
    for (mut walker, mut place) in &mut walkers {
        walker.0 += time.delta_secs();
        // There and back, three seconds a leg.
        let along = 3.0 - ((walker.0 / 3.0) % 6.0 - 3.0).abs();
        let leg = (along as usize).min(2);
        let spot = PATH[leg].lerp(PATH[leg + 1], along - leg as f32);
        let (from, to) = (place.translation, vec3(spot.x, 0.86, spot.y));
        if let Ok(heading) = Dir3::new((to - from).with_y(0.0)) {
            let facing = Transform::default().looking_to(heading, Dir3::Y).rotation;
            place.rotation = place
                .rotation
                .rotate_towards(facing, 4.0 * time.delta_secs());
        }
        place.translation = to;
    }
}
