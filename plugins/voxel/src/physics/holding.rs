//! Keeps bodies and characters still while the terrain under them is unknown.

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use bevy_rapier3d::{
    parry::bounding_volume::{Aabb, BoundingVolume},
    prelude::*,
    rapier::prelude::RigidBodyHandle,
};
use playfield_core::AnchorPosition;

use super::{
    PhysicsSettings, TerrainGroups,
    reach::{Span, Wanted, bounds_of, solid_parts, step_time, swept},
    terrain::Prepared,
};
use crate::VoxelWorld;

/// Room round a body for turning, and for what gravity adds in a step.
const CLEARANCE: f32 = 0.25;

/// On a dynamic body or a character controller while it is held for a column that is not loaded.
///
/// A held body keeps its velocity, and is out of Rapier's contacts and queries until it goes on.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq)]
#[component(storage = "SparseSet")]
pub struct AwaitingTerrain;

/// The moves that were kept from Rapier's character controller in this step.
#[derive(Resource, Default)]
pub(super) struct HeldMoves(Vec<(Entity, Vec3)>);

/// Where a body may be during the coming step.
struct Path {
    body: RigidBodyHandle,
    bounds: Aabb,
    span: Span,
}

pub(super) fn hold_bodies(
    context: Single<
        (
            &mut RapierRigidBodySet,
            &RapierContextColliders,
            &RapierContextJoints,
            &RapierContextSimulation,
        ),
        With<DefaultRapierContext>,
    >,
    disabled: Query<(), With<RigidBodyDisabled>>,
    (world, settings, groups): (Res<VoxelWorld>, Res<PhysicsSettings>, Res<TerrainGroups>),
    (mode, time): (Res<TimestepMode>, Res<Time>),
    mut wanted: ResMut<Wanted>,
    mut held_before: Local<HashSet<RigidBodyHandle>>,
    mut commands: Commands,
) {
    let (mut set, colliders, joints, simulation) = context.into_inner();
    let parameters = &simulation.integration_parameters;
    let top_speed = parameters.normalized_max_linear_velocity * parameters.length_unit;
    let lookahead = step_time(*mode, &time);
    let is_disabled = |set: &RapierRigidBodySet, body| {
        (set.rigid_body_entity(body)).is_none_or(|it| disabled.contains(it))
    };

    let (mut paths, mut blocked) = (Vec::new(), Vec::new());
    for (handle, body) in set.bodies.iter() {
        if body.is_fixed() || !body.is_enabled() && is_disabled(&set, handle) {
            continue;
        }
        let Some(bounds) = bounds_of(body, solid_parts(body, &colliders.colliders, *groups)) else {
            continue;
        };
        let step = body.linvel().clamp_length_max(top_speed) * lookahead;
        let bounds = swept(bounds, step).loosened(CLEARANCE);
        match Span::of(bounds, &world) {
            Some(span) if body.is_dynamic() => {
                let list = if span.is_loaded(&world) {
                    &mut paths
                } else {
                    &mut blocked
                };
                list.push(Path {
                    body: handle,
                    bounds,
                    span,
                });
            }
            _ => wanted.add(bounds, settings.margin, &world),
        }
    }

    let mut held = with_all_they_bear(blocked, &paths, |body| {
        let ends = joints.impulse_joints.attached_joints(body);
        let ends = ends.flat_map(|(one, other, ..)| [one, other]);
        (ends.chain(joints.multibody_joints.attached_bodies(body)))
            .filter(|&it| set.bodies.get(it).is_some_and(|it| it.is_dynamic()))
            .collect()
    });
    held.retain(|&it| !is_disabled(&set, it));
    for path in paths.iter().filter(|it| !held.contains(&it.body)) {
        wanted.add(path.bounds, settings.margin, &world);
    }

    for &body in held.union(&held_before) {
        let Some(entity) = set.rigid_body_entity(body) else {
            continue;
        };
        let is_held = held.contains(&body);
        if is_held != held_before.contains(&body) {
            mark(&mut commands, entity, is_held);
        }
        let is_enabled = !is_held && !disabled.contains(entity);
        if set.bodies[body].is_enabled() != is_enabled {
            let body = &mut set.bodies[body];
            body.set_enabled(is_enabled);
            if is_enabled {
                body.wake_up(true);
            }
        }
    }
    *held_before = held;
}

/// The `blocked` bodies, all that are jointed to them, and all that would run into them.
fn with_all_they_bear(
    blocked: Vec<Path>,
    free: &[Path],
    jointed_to: impl Fn(RigidBodyHandle) -> Vec<RigidBodyHandle>,
) -> HashSet<RigidBodyHandle> {
    let mut held: HashSet<_> = blocked.iter().map(|it| it.body).collect();
    if held.is_empty() {
        return held;
    }
    let by_body: HashMap<_, _> = free.iter().map(|it| (it.body, it)).collect();
    let mut by_section = HashMap::<_, Vec<_>>::new();
    for path in free {
        for section in path.span.sections() {
            by_section.entry(section).or_default().push(path);
        }
    }
    let mut open: Vec<_> = blocked.iter().map(|it| (it.body, Some(it))).collect();
    while let Some((body, path)) = open.pop() {
        let mut linked = jointed_to(body);
        if let Some(path) = path {
            let near = path.span.sections().filter_map(|it| by_section.get(&it));
            let met = near
                .flatten()
                .filter(|it| it.bounds.intersects(&path.bounds));
            linked.extend(met.map(|it| it.body));
        }
        let new = linked.into_iter().filter(|&it| held.insert(it));
        open.extend(new.map(|it| (it, by_body.get(&it).copied())));
    }
    held
}

/// A controller moves before this step's colliders are built, so it waits until those on its way
/// exist.
pub(super) fn hold_characters(
    mut characters: Query<(
        Entity,
        &mut KinematicCharacterController,
        Option<&Collider>,
        AnchorPosition,
        Has<AwaitingTerrain>,
    )>,
    (world, settings, prepared): (Res<VoxelWorld>, Res<PhysicsSettings>, Res<Prepared>),
    mut wanted: ResMut<Wanted>,
    mut moves: ResMut<HeldMoves>,
    mut commands: Commands,
) {
    for (entity, mut controller, collider, position, was_held) in &mut characters {
        let custom = controller.custom_shape.as_ref();
        let custom = custom.map(|(shape, offset, _)| (shape, offset.length()));
        let Some((shape, offset)) = custom.or(collider.map(|it| (it, 0.0))) else {
            continue;
        };
        let sphere = shape.raw.compute_local_bounding_sphere();
        let radius = sphere.center.length() + sphere.radius + offset + CLEARANCE;
        let bounds = Aabb::from_half_extents(position.get(), Vec3::splat(radius));
        let bounds = swept(bounds, controller.translation.unwrap_or_default());
        wanted.add(bounds, settings.margin, &world);

        let span = Span::of(bounds, &world);
        let is_held = span.is_some_and(|it| !it.is_loaded(&world) || !prepared.covers(it, &world));
        if is_held {
            (moves.0).extend(controller.translation.take().map(|step| (entity, step)));
        }
        if is_held != was_held {
            mark(&mut commands, entity, is_held);
        }
    }
}

/// A held move stays asked for, so that one made only once is not lost.
pub(super) fn return_moves(
    mut characters: Query<&mut KinematicCharacterController>,
    mut moves: ResMut<HeldMoves>,
) {
    for (entity, step) in moves.0.drain(..) {
        if let Ok(mut controller) = characters.get_mut(entity) {
            controller.translation.get_or_insert(step);
        }
    }
}

fn mark(commands: &mut Commands, entity: Entity, is_held: bool) {
    match (commands.get_entity(entity), is_held) {
        (Ok(mut entity), true) => _ = entity.try_insert(AwaitingTerrain),
        (Ok(mut entity), false) => _ = entity.try_remove::<AwaitingTerrain>(),
        (Err(_), _) => {}
    }
}
