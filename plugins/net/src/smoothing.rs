//! Draws a predicted entity between ticks, and lets a correction fade in.

use bevy::prelude::*;

use crate::{NetClientSettings, NetSystems};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(RunFixedMainLoop, smooth.in_set(NetSystems::Interpolate))
        .add_systems(
            PostUpdate,
            (
                show.before(TransformSystems::Propagate),
                restore.after(TransformSystems::Propagate),
            ),
        );
}

/// Where a [`Predicted`](crate::Predicted) entity is drawn. Its `GlobalTransform` follows this,
/// and so do its children; its `Transform` stays what the simulation made it.
#[derive(Component, Debug, Default, Clone, Copy)]
pub struct Smoothed {
    shown: Transform,
    /// The `Transform` a tick ago.
    before: Option<Transform>,
    /// What is left of past corrections.
    offset: Vec3,
    turn: Quat,
    /// The `Transform` itself, while the one to show stands in for it.
    simulated: Option<Transform>,
}

impl Smoothed {
    /// As of [`NetSystems::Interpolate`] in this frame, for a camera to follow.
    pub fn transform(&self) -> Transform {
        self.shown
    }

    fn of(world: &mut World, entity: Entity) -> Option<(Transform, Mut<'_, Self>)> {
        Some((
            *world.get::<Transform>(entity)?,
            world.get_mut::<Self>(entity)?,
        ))
    }

    pub(crate) fn before_tick(world: &mut World, entity: Entity) {
        if let Some((transform, mut smoothed)) = Self::of(world, entity) {
            smoothed.before = Some(transform);
        }
    }

    /// Hides the correction that moved `entity` from `was`, and returns its length.
    pub(crate) fn absorb(world: &mut World, entity: Entity, was: Transform) -> Option<f32> {
        let limit = world.resource::<NetClientSettings>().snap_distance;
        let (now, mut smoothed) = Self::of(world, entity)?;
        let offset = smoothed.offset + was.translation - now.translation;
        let turn = (smoothed.turn * was.rotation * now.rotation.conjugate()).normalize();
        (smoothed.offset, smoothed.turn) = match offset.length() <= limit && turn.is_finite() {
            true => (offset, turn),
            false => default(),
        };
        Some(was.translation.distance(now.translation))
    }
}

fn smooth(
    mut entities: Query<(&Transform, &mut Smoothed)>,
    settings: Res<NetClientSettings>,
    time: Res<Time>,
    fixed: Res<Time<Fixed>>,
) {
    let kept = ops::exp2(-1000.0 * time.delta_secs() / settings.smoothing.max(1e-3));
    let blend = fixed.overstep_fraction();
    for (now, mut smoothed) in &mut entities {
        let is_near =
            |it: &Transform| it.translation.distance(now.translation) <= settings.snap_distance;
        let before = smoothed.before.filter(is_near).unwrap_or(*now);
        smoothed.offset *= kept;
        smoothed.turn = Quat::IDENTITY.slerp(smoothed.turn, kept);
        smoothed.shown = Transform {
            translation: before.translation.lerp(now.translation, blend) + smoothed.offset,
            rotation: smoothed.turn * before.rotation.slerp(now.rotation, blend),
            scale: before.scale.lerp(now.scale, blend),
        };
    }
}

fn show(mut entities: Query<(&mut Transform, &mut Smoothed)>) {
    for (mut transform, mut smoothed) in &mut entities {
        // One that has not been through a tick has nothing to show.
        if smoothed.before.is_some() {
            smoothed.simulated = Some(std::mem::replace(&mut *transform, smoothed.shown));
        }
    }
}

fn restore(mut entities: Query<(&mut Transform, &mut Smoothed)>) {
    for (mut transform, mut smoothed) in &mut entities {
        if let Some(simulated) = smoothed.simulated.take() {
            *transform = simulated;
        }
    }
}
