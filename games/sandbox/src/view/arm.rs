//! The player's own arm, and what it holds.

use std::f32::consts::PI;

use bevy::{light::NotShadowCaster, prelude::*};
use playfield::{controls::ControlSettings, prelude::*};

use super::{
    Eyes,
    figure::{self, Tailor},
    items::ItemModel,
};
use crate::{
    Breaking, Inventory, Walker,
    client::{REPEAT, Swung},
};

/// It is drawn this much smaller and nearer than it seems: within the body, so never within a wall.
const SHRINK: f32 = 0.2;
/// The field of view for which it is posed, in degrees.
const POSED_FOR: f32 = 70.0;
/// Seconds for a newly chosen item to come up.
const RAISE: f32 = 0.18;

pub(super) fn plugin(app: &mut App) {
    app.add_observer(grow)
        .add_systems(Update, pose.in_set(super::ViewSystems::Pose));
}

#[derive(Component, Default)]
#[require(Transform, Visibility)]
struct Arm {
    /// These two run from 1 down to 0.
    swing: f32,
    lowered: f32,
    /// Blocks walked, and how far the arm sways with them.
    walked: f32,
    sway: f32,
    last_feet: Vec3,
}

#[derive(Component)]
struct Held;

fn grow(
    placed: On<Add, Inventory>,
    players: Query<&Player>,
    eyes: Single<Entity, With<Eyes>>,
    mut tailor: Tailor,
) {
    let shirt = players
        .get(placed.entity)
        .map_or(Color::WHITE, |it| figure::shirt_of(&it.name));
    let arm = (
        Arm::default(),
        ChildOf(*eyes),
        figure::PartOf(placed.entity),
    );
    let arm = tailor.commands.spawn(arm).id();
    let limb = Transform::from_xyz(0.62, -0.5, -0.82)
        .looking_to(Vec3::new(-0.35, 0.5, -0.8), Vec3::new(0.4, 1.0, 0.0));
    let limb = tailor
        .commands
        .spawn((limb, Visibility::default(), ChildOf(arm)))
        .id();
    tailor.attach(
        limb,
        ([0.0, 0.0, 0.1], [0.17, 0.17, 0.4], figure::SKIN),
        NotShadowCaster,
    );
    tailor.attach(
        limb,
        ([0.0, 0.0, 0.4], [0.19, 0.19, 0.5], shirt),
        NotShadowCaster,
    );
    let held = Transform {
        translation: Vec3::new(0.6, -0.37, -0.97),
        rotation: Quat::from_euler(EulerRot::YXZ, 0.35, 0.08, 0.0),
        scale: Vec3::splat(0.3),
    };
    tailor
        .commands
        .spawn((Held, ItemModel(None), held, NotShadowCaster, ChildOf(arm)));
}

fn pose(
    arm: Single<(&mut Arm, &mut Transform)>,
    mut held: Single<&mut ItemModel, With<Held>>,
    player: Single<(&Walker, &Smoothed, &Inventory, &Breaking)>,
    lens: Single<&Projection, With<Eyes>>,
    mut swings: MessageReader<Swung>,
    (settings, time): (Res<ControlSettings>, Res<Time>),
) {
    let ((mut arm, mut place), (walker, body, inventory, breaking)) = (arm.into_inner(), *player);
    let seconds = time.delta_secs();
    arm.swing = (arm.swing - seconds / REPEAT).max(0.0);
    arm.lowered = (arm.lowered - seconds / RAISE).max(0.0);
    if (swings.read().count() > 0 && arm.swing < 0.5)
        || (breaking.progress().is_some() && arm.swing == 0.0)
    {
        arm.swing = 1.0;
    }
    if held.set_if_neq(ItemModel(inventory.held().map(|it| it.item))) {
        arm.lowered = 1.0;
    }

    let feet = body.transform().translation;
    let step = (feet - std::mem::replace(&mut arm.last_feet, feet))
        .xz()
        .length()
        .min(1.0);
    let sways = step > 0.0 && walker.on_ground && !settings.reduced_motion;
    arm.sway.smooth_nudge(&f32::from(sways), 8.0, seconds);
    arm.walked = (arm.walked + step * 1.9) % (2.0 * PI);
    let bob = Vec3::new(
        0.025 * arm.walked.sin(),
        -0.025 * arm.walked.cos().abs(),
        0.0,
    ) * arm.sway;

    // Quickly out, and slowly back.
    let thrust = ((1.0 - arm.swing).sqrt() * PI).sin().max(0.0);
    let shift = bob + Vec3::new(-0.1, 0.1, -0.12) * thrust - Vec3::Y * 0.35 * arm.lowered;
    let spread = match *lens {
        Projection::Perspective(lens) => {
            (lens.fov / 2.0).tan() / (POSED_FOR.to_radians() / 2.0).tan()
        }
        _ => 1.0,
    };
    let scale = Vec3::new(spread, spread, 1.0) * SHRINK;
    let rotation = Quat::from_euler(EulerRot::YXZ, 0.22 * thrust, -0.12 * thrust, 0.0);
    *place = Transform {
        translation: shift * scale,
        rotation,
        scale,
    };
}
