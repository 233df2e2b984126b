//! Gives each grid a collider, and each piece that breaks off one a body.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;

use super::{
    shape,
    solids::{Filling, Solid, solids_of},
};
use crate::{BrokenOff, Voxel, VoxelGrid, grid::PerChunk};

pub(super) fn plugin(app: &mut App) {
    app.add_observer(set_loose).add_observer(drop_collider);
}

/// Kept so that an edit works out only the chunks that it touches.
#[derive(Component, Default)]
pub(super) struct GridSolids(PerChunk<Vec<Solid>>);

pub(super) fn fit_colliders(
    mut grids: Query<(Entity, &VoxelGrid, Option<&mut GridSolids>), Changed<VoxelGrid>>,
    mut commands: Commands,
) {
    for (entity, grid, known) in &mut grids {
        let mut solids = known
            .map(|mut it| std::mem::take(&mut it.0))
            .unwrap_or_default();
        let mut is_reshaped = false;
        for (corner, solids) in solids.stale(grid) {
            *solids = solids_of(|cell| match grid.get(corner + cell) {
                None => Filling::Empty,
                Some(Voxel::Colour(_)) => Filling::Cube,
                Some(Voxel::Block(block)) => Filling::of(grid.blocks(), block),
            });
            is_reshaped = true;
        }
        let mut entity = commands.entity(entity);
        if is_reshaped {
            let placed = solids.iter(grid).flat_map(|(corner, solids)| {
                solids.iter().map(move |&it| (grid.corner_of(corner), it))
            });
            match shape::collider(placed, grid.voxel_size()) {
                Some(collider) => entity.try_insert(collider),
                None => entity.try_remove::<Collider>(),
            };
        }
        entity.try_insert(GridSolids(solids));
    }
}

fn drop_collider(removed: On<Remove, VoxelGrid>, mut commands: Commands) {
    commands
        .entity(removed.entity)
        .try_remove::<(Collider, GridSolids)>();
}

/// A piece is made of the same stuff as its grid, and moves on as it did while part of it.
fn set_loose(
    added: On<Add, BrokenOff>,
    pieces: Query<(&BrokenOff, &Transform)>,
    context: Single<(&RapierRigidBodySet, &RapierContextColliders), With<DefaultRapierContext>>,
    mut commands: Commands,
) {
    let Ok((&BrokenOff { from }, place)) = pieces.get(added.entity) else {
        return;
    };
    let (set, colliders) = *context;
    let whole = colliders.entity2collider().get(&from);
    let whole = whole.and_then(|&it| colliders.colliders.get(it));
    let body = whole.and_then(|it| set.bodies.get(it.parent()?));
    let velocity = body.map_or(Velocity::zero(), |body| Velocity {
        linear: body.velocity_at_point(place.translation),
        angular: body.angvel(),
    });
    let density = ColliderMassProperties::Density(whole.map_or(1.0, |it| it.density()));
    commands
        .entity(added.entity)
        .insert((RigidBody::Dynamic, velocity, density));
    commands.entity(from).clone_with_opt_in(added.entity, |it| {
        it.allow::<(
            Friction,
            Restitution,
            CollisionGroups,
            Damping,
            GravityScale,
        )>();
    });
}
