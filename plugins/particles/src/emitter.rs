//! Steady sources of particles.

use bevy::prelude::*;
use playfield_core::{prelude::*, settings};

use crate::{
    Heading, ParticleError, ParticleSystem, ParticleSystems, Particles, Shape, Spawner,
    engine::Engine,
};

pub(crate) fn plugin(app: &mut App) {
    app.add_component_settings::<Emitter>("particles.emitter")
        .add_systems(FixedUpdate, emit.in_set(ParticleSystems::Prepare));
}

/// Adds particles at this entity's place and rotation. While the system is full it adds none.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform, Flow)]
pub struct Emitter {
    /// Whether it adds any.
    pub enabled: bool,
    /// The system to add to. With none, the entity's own.
    #[reflect(ignore)]
    pub system: Option<Entity>,
    /// Particles for each second.
    #[reflect(@Limits(0.0, 1e9), @Unit("/s"))]
    pub rate: f32,
    /// Particles for each unit that the entity moves, spread along its path.
    #[reflect(@Limits(0.0, 1e9))]
    pub per_distance: f32,
    /// Particles to add all at once in the next step, which sets this back to zero.
    pub burst: u32,
    /// How much of the entity's own velocity they start with.
    #[reflect(@Limits(-10.0, 10.0))]
    pub inherit_velocity: f32,
    /// What they are like, in the entity's space. Its count is not used.
    pub spawner: Spawner,
}

impl Default for Emitter {
    /// A small fountain.
    fn default() -> Self {
        Self {
            enabled: true,
            system: None,
            rate: 500.0,
            per_distance: 0.0,
            burst: 0,
            inherit_velocity: 0.0,
            spawner: Spawner {
                shape: Shape::Shell {
                    inner: 0.0,
                    outer: 0.1,
                },
                heading: Heading::Along {
                    direction: Vec3::Y,
                    spread: 0.25,
                },
                speed: 6.0,
                lifetime: 2.0,
                variation: 0.3,
                ..default()
            },
        }
    }
}

#[derive(Component, Default)]
struct Flow {
    /// The part of a particle that is still owed.
    owed: f32,
    last_place: Option<Vec3>,
    /// The spawner, with its text laid out.
    spawner: Spawner,
}

fn emit(
    mut emitters: Query<(
        NameOrEntity,
        &mut Emitter,
        &mut Flow,
        &Transform,
        &GlobalTransform,
        Has<ChildOf>,
    )>,
    mut systems: Query<(&ParticleSystem, &mut Particles, &Engine)>,
    time: Res<Time<Fixed>>,
) {
    let seconds = time.timestep().as_secs_f32();
    for (name, mut emitter, mut flow, own, global, is_child) in &mut emitters {
        let Ok((system, mut particles, engine)) =
            systems.get_mut(emitter.system.unwrap_or(name.entity))
        else {
            continue;
        };
        // A child's global transform is at the origin until it has been propagated once.
        let place = if is_child {
            global.compute_transform()
        } else {
            *own
        };
        if is_child && flow.is_added() {
            continue;
        }
        if emitter.is_changed() || flow.last_place.is_none() {
            flow.spawner = Spawner {
                shape: emitter.spawner.shape.laid_out().into_owned(),
                ..emitter.spawner.clone()
            };
        }
        let path = place.translation
            - flow
                .last_place
                .replace(place.translation)
                .unwrap_or(place.translation);
        if !emitter.enabled || system.paused || engine.is_stalled() {
            continue;
        }
        // Those that this step would end make way now, so that one edit both ends and reuses a slot.
        particles.expire_within(seconds);
        if let Err(error) = settings::check(&*emitter) {
            warn_once!("the emitter {name} adds nothing: {error}");
            continue;
        }
        let owed = flow.owed + emitter.rate * seconds + emitter.per_distance * path.length();
        let (steady, burst) = (
            owed as u32,
            std::mem::take(&mut emitter.bypass_change_detection().burst),
        );
        flow.owed = if owed.is_finite() { owed.fract() } else { 0.0 };

        let room = particles.capacity().saturating_sub(particles.len());
        let spawner = &mut flow.spawner;
        spawner.count = steady.saturating_add(burst).min(room);
        spawner.centre = place.transform_point(emitter.spawner.centre);
        spawner.rotation = place.rotation * emitter.spawner.rotation;
        let seed = Rng::new(system.seed.into())
            .fork(particles.millis())
            .fork(particles.len())
            .next_u64();
        for (mut particle, number) in spawner.particles(system.dimensions, seed).zip(0..) {
            // As if each had left at its own moment in the step, or they would come in sheets.
            let early = if number < steady {
                number as f32 / steady as f32
            } else {
                0.0
            };
            particle.velocity += path * (emitter.inherit_velocity / seconds);
            particle.position += (particle.velocity * seconds - path) * early;
            if let Err(error @ ParticleError::Invalid(_)) = particles.add(particle) {
                warn_once!("the emitter {name} adds nothing: {error}");
            }
        }
    }
}
