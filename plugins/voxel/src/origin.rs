//! Keeps `Transform`s small however far the game goes, so that nothing jitters.

use bevy::prelude::*;
use playfield_core::AnchorPosition;

use crate::{ColumnPos, VoxelSystems, VoxelWorld, WORLD_RADIUS};

/// The origin moves in steps of so many blocks, once it is a step behind.
const STEP: f32 = 2048.0;

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<OriginShifted>().add_systems(
        PostUpdate,
        follow
            .in_set(VoxelSystems::FloatOrigin)
            .before(VoxelSystems::Publish)
            .before(TransformSystems::Propagate),
    );
}

/// Moves [`VoxelWorld::origin`] to stay within 2,048 blocks of this entity, and every entity
/// without a parent with it. Put it on one camera or player, in a game without a network.
#[derive(Component, Debug, Default, Clone, Copy)]
#[require(Transform)]
pub struct FloatingOrigin;

/// Keeps an entity's `Transform` as it is when the origin moves, as for a menu's scene.
#[derive(Component, Debug, Default, Clone, Copy)]
pub struct StaysPut;

/// The origin has moved by this much, and as much was taken from every `Transform`. Take it from any
/// point that you keep elsewhere.
#[derive(Message, Debug, Clone, Copy, PartialEq)]
pub struct OriginShifted(pub Vec3);

fn follow(
    mut entities: ParamSet<(
        Query<AnchorPosition, With<FloatingOrigin>>,
        Query<&mut Transform, (Without<ChildOf>, Without<StaysPut>)>,
    )>,
    mut world: ResMut<VoxelWorld>,
    mut shifts: MessageWriter<OriginShifted>,
) {
    let Some(point) = entities.p0().iter().next().map(|it| it.get().with_y(0.0)) else {
        return;
    };
    if !point.is_finite() || point.abs().max_element() < STEP {
        return;
    }
    let limit = IVec3::splat(WORLD_RADIUS);
    let origin = ColumnPos::of(
        world
            .cell_at((point / STEP).round() * STEP)
            .clamp(-limit, limit),
    );
    let shift = world.corner_of(origin.origin());
    if shift != Vec3::ZERO {
        world.set_origin(origin);
        entities
            .p1()
            .iter_mut()
            .for_each(|mut it| it.translation -= shift);
        shifts.write(OriginShifted(shift));
    }
}
