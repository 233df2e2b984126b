//! One fixed collider for each section that something is near.

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_rapier3d::{plugin::systems::init_colliders, prelude::*};

use super::{
    PhysicsSettings, TerrainGroups,
    reach::{Span, Wanted},
    shape,
    solids::{Filling, Solid, solids_of},
};
use crate::{ColumnPos, Section, VoxelWorld, coords::cell_of, mesh::Face};

/// The steps for which a collider outlasts its last visitor, so that pacing builds nothing.
const LINGER: u32 = 60;

/// On each collider of the terrain. The plugin spawns, changes and despawns these entities.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq)]
pub struct TerrainCollider {
    /// The lowest block of its section.
    pub corner: IVec3,
}

/// The sections whose colliders are up to date, by their place in sections.
#[derive(Resource, Default)]
pub(super) struct Prepared(HashMap<IVec3, Ground>);

impl Prepared {
    /// Whether it has every loaded section of `span`.
    pub fn covers(&self, span: Span, world: &VoxelWorld) -> bool {
        (span.sections()).all(|it| self.0.contains_key(&it) || section_at(world, it).is_none())
    }
}

#[derive(Default)]
struct Ground {
    /// The section and its six neighbours, as they were when it was built. Any edit to a section
    /// parts it from its clones, so edits are seen at once, without waiting for their messages.
    sources: [Option<Section>; 7],
    solids: Vec<Solid>,
    entity: Option<Entity>,
    idle_steps: u32,
}

impl Ground {
    fn is_built_from(&self, sources: &[Option<&Section>; 7]) -> bool {
        self.sources.iter().zip(sources).all(|pair| match pair {
            (Some(then), Some(now)) => then.shares_cells_with(now),
            (then, now) => then.is_none() && now.is_none(),
        })
    }
}

fn section_at(world: &VoxelWorld, place: IVec3) -> Option<&Section> {
    let column = world.column(ColumnPos::new(place.x, place.z))?;
    column.sections().get(usize::try_from(place.y).ok()?)
}

/// The neighbours in the order of [`Face::ALL`], and then the section itself.
fn sources_at(world: &VoxelWorld, place: IVec3) -> [Option<&Section>; 7] {
    let step = |index: usize| Face::ALL.get(index).map_or(IVec3::ZERO, |it| it.normal());
    std::array::from_fn(|index| section_at(world, place + step(index)))
}

fn solids_from(world: &VoxelWorld, sources: &[Option<&Section>; 7]) -> Vec<Solid> {
    let [beside @ .., Some(own)] = sources else {
        return Vec::new();
    };
    if own.is_air() {
        return Vec::new();
    }
    let solids = solids_of(|cell| {
        let section = match cell >> 4_i32 {
            IVec3::ZERO => Some(*own),
            step => Face::towards(step).and_then(|face| beside[face as usize]),
        };
        section.map_or(Filling::Empty, |it| {
            Filling::of(world.blocks(), it.get(cell_of(cell & 15)))
        })
    });
    let lips = solids.iter().flat_map(|it| it.lips());
    lips.chain(solids.iter().copied()).collect()
}

/// Rapier has already read its components for this step, so each change is also made in its set.
pub(super) fn follow_bodies(
    mut context: Single<&mut RapierContextColliders, With<DefaultRapierContext>>,
    mut entities: Query<
        (
            &mut Collider,
            &mut Transform,
            &mut GlobalTransform,
            &RapierColliderHandle,
        ),
        With<TerrainCollider>,
    >,
    (world, settings, groups): (Res<VoxelWorld>, Res<PhysicsSettings>, Res<TerrainGroups>),
    mut wanted: ResMut<Wanted>,
    mut prepared: ResMut<Prepared>,
    mut commands: Commands,
) {
    prepared.0.values_mut().for_each(|it| it.idle_steps += 1);
    for place in wanted
        .0
        .drain()
        .filter(|&it| section_at(&world, it).is_some())
    {
        prepared.0.entry(place).or_default().idle_steps = 0;
    }
    let surface = (
        Friction::coefficient(settings.friction),
        Restitution::coefficient(settings.restitution),
        groups.0,
    );
    let (colliders, mut has_spawned) = (&mut context.colliders, false);
    prepared.0.retain(|&place, ground| {
        let sources = sources_at(&world, place);
        let is_fresh = ground.is_built_from(&sources);
        let is_kept = ground.idle_steps == 0 || is_fresh && ground.idle_steps <= LINGER;
        let mut is_reshaped = false;
        if !is_fresh && is_kept {
            // Flowing water edits sections all the time, and must not wake the bodies in them.
            let solids = solids_from(&world, &sources);
            is_reshaped = solids != ground.solids;
            (ground.solids, ground.sources) = (solids, sources.map(Option::<&Section>::cloned));
        }
        let solids = if is_kept { &ground.solids[..] } else { &[] };
        let build = || shape::collider(solids.iter().map(|&it| (Vec3::ZERO, it)), 1.0);
        let corner = place << 4_i32;
        let pose = Transform::from_translation(world.corner_of(corner));

        let existing = ground
            .entity
            .and_then(|it| Some((it, entities.get_mut(it).ok()?)));
        let Some((entity, (mut collider, mut local, mut global, handle))) = existing else {
            ground.entity = build().map(|collider| {
                has_spawned = true;
                let parts = (collider, surface, pose, GlobalTransform::from(pose));
                commands.spawn((TerrainCollider { corner }, parts)).id()
            });
            return is_kept;
        };
        if solids.is_empty() {
            colliders[handle.0].set_enabled(false);
            commands.entity(entity).despawn();
            ground.entity = None;
            return is_kept;
        }
        if let Some(shape) = is_reshaped.then(build).flatten() {
            colliders[handle.0].set_shape(shape.raw.clone());
            *collider.bypass_change_detection() = shape;
        }
        if colliders[handle.0].translation() != pose.translation {
            colliders[handle.0].set_translation(pose.translation);
            (*local, *global) = (pose, pose.into());
        }
        if settings.is_changed() || groups.is_changed() {
            commands.entity(entity).insert(surface);
        }
        true
    });
    if has_spawned {
        commands.run_system_cached(init_colliders);
    }
}
