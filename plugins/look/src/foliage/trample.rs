//! The trails that actors leave. `wind.wgsl` reads them.

use std::collections::VecDeque;

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use playfield_core::prelude::*;
use playfield_surface::{BufferWrites, HookMemory, prelude::*};

use super::within;

/// Those nearest to a camera are kept.
const MAX_TRAILS: usize = 32;
/// A trail's bounds, its facts, its head as it was and is, and then its steps.
const TRAIL_VECTORS: usize = 32;
const MAX_STEPS: usize = TRAIL_VECTORS - 4;
/// An actor that goes further in one frame was teleported, in metres.
const LONGEST_STRIDE: f32 = 5.0;

pub(super) fn plugin(app: &mut App) {
    let memory = app.reserve_hook_memory("foliage", MAX_TRAILS * TRAIL_VECTORS, 1);
    app.insert_resource(Trails {
        memory,
        all: Vec::new(),
    })
    .add_systems(PostUpdate, follow_actors.after(TransformSystems::Propagate));
}

/// Presses down the grass and shrubs that this entity passes. Its origin is at most a metre and
/// its radius above the ground.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform)]
pub struct Tramples {
    /// Half the width of its trail.
    #[reflect(@Limits(0.05, 20.0), @Unit("m"))]
    pub radius: f32,
    /// How long plants take to stand up again.
    #[reflect(@Limits(0.1, 60.0), @Unit("s"))]
    pub recovery: f32,
}

impl Default for Tramples {
    fn default() -> Self {
        Self {
            radius: 0.6,
            recovery: 5.0,
        }
    }
}

#[derive(Resource)]
struct Trails {
    memory: HookMemory,
    all: Vec<Trail>,
}

/// Each of its points is a position, and the seconds since the actor was there.
struct Trail {
    /// None once the actor has gone.
    actor: Option<Entity>,
    tramples: Tramples,
    head: Vec4,
    head_before: Vec4,
    /// From new to old.
    steps: VecDeque<Vec4>,
}

impl Trail {
    fn new(actor: Entity, position: Vec3, tramples: Tramples) -> Self {
        let head = position.extend(0.0);
        Self {
            actor: Some(actor),
            tramples,
            head,
            head_before: head,
            steps: [head].into(),
        }
    }

    fn advance(&mut self, seconds: f32, position: Option<Vec3>) {
        for point in self.steps.iter_mut().chain([&mut self.head]) {
            point.w += seconds;
        }
        self.head_before = self.head;
        let Some(position) = position else {
            self.actor = None;
            return;
        };
        // The last step is older than the recovery, so that dropping it shows nothing.
        if self.steps[0].w - seconds >= self.tramples.recovery / (MAX_STEPS - 2) as f32 {
            self.steps.truncate(MAX_STEPS - 1);
            self.steps.push_front(self.head);
        }
        self.head = position.extend(0.0);
    }

    fn has_recovered(&self) -> bool {
        self.head.w > self.tramples.recovery
    }

    fn vectors(&self) -> [Vec4; TRAIL_VECTORS] {
        let heads = [self.head_before, self.head];
        let points = || heads.iter().chain(&self.steps);
        let Tramples { radius, recovery } = self.tramples;
        let bounds = points().fold(Rect::EMPTY, |all, it| all.union_point(it.xz()));
        let Rect { min, max } = bounds.inflate(radius * 2.0);
        let mut vectors = [Vec4::ZERO; TRAIL_VECTORS];
        vectors[0] = Vec4::from((min, max));
        vectors[1] = Vec4::new(radius, recovery, self.steps.len() as f32, 0.0);
        for (vector, point) in vectors[2..].iter_mut().zip(points()) {
            *vector = *point;
        }
        vectors
    }
}

fn follow_actors(
    actors: Query<(Entity, &GlobalTransform, &Tramples)>,
    cameras: Query<&GlobalTransform, With<Camera3d>>,
    time: Res<Time>,
    mut trails: ResMut<Trails>,
    mut writes: ResMut<BufferWrites>,
) {
    let Trails { memory, all } = &mut *trails;
    if actors.is_empty() && all.is_empty() {
        return;
    }
    let mut present: EntityHashMap<_> = (actors.iter())
        .filter(|it| it.1.translation().is_finite())
        .map(|(actor, place, it)| {
            let tramples = Tramples {
                radius: within(it.radius, 0.05, 20.0),
                recovery: within(it.recovery, 0.1, 60.0),
            };
            (actor, (place.translation(), tramples))
        })
        .collect();
    for trail in all.iter_mut() {
        let is_near = |it: &(Vec3, _)| it.0.distance(trail.head.xyz()) < LONGEST_STRIDE;
        let actor = trail
            .actor
            .filter(|it| present.get(it).is_some_and(is_near));
        let now = actor.and_then(|it| present.remove(&it));
        trail.tramples = now.map_or(trail.tramples, |it| it.1);
        trail.advance(time.delta_secs(), now.map(|it| it.0));
    }
    all.retain(|it| !it.has_recovered());
    all.extend((present.into_iter()).map(|(actor, it)| Trail::new(actor, it.0, it.1)));
    if all.len() > MAX_TRAILS {
        // The bits of distances sort as the distances do.
        all.sort_by_cached_key(|trail| {
            let gap = |eye: &GlobalTransform| eye.translation().distance(trail.head.xyz());
            cameras.iter().map(|it| gap(it).to_bits()).min()
        });
        all.truncate(MAX_TRAILS);
    }
    memory.write_words(&mut writes, 0, &[all.len() as u32]);
    if !all.is_empty() {
        let vectors: Vec<_> = all.iter().flat_map(Trail::vectors).collect();
        memory.write_vectors(&mut writes, 0, &vectors);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trail_spans_its_recovery_at_any_frame_rate_and_outlives_its_actor() {
        for rate in [10, 60, 500] {
            let seconds = 1.0 / rate as f32;
            let mut trail = Trail::new(Entity::PLACEHOLDER, Vec3::ZERO, default());
            for frame in 0..20 * rate {
                trail.advance(seconds, Some(Vec3::X * frame as f32 * seconds));
            }
            let oldest = trail.steps[MAX_STEPS - 1];
            assert!((5.0..8.0).contains(&oldest.w), "{rate}: {oldest}");
            assert!(trail.vectors()[0].x < oldest.x);

            trail.advance(4.9, None);
            assert!(!trail.has_recovered());
            trail.advance(0.2, None);
            assert!(trail.has_recovered());
        }
    }
}
