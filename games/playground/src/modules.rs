//! The parts that a scene can have, each with a start that fits the size of its particles.

use bevy::prelude::*;
use playfield_core::settings;
use playfield_particles::prelude::*;

use crate::{Playground, scene};

pub(crate) struct Module {
    pub title: &'static str,
    /// Its settings, under `particles`.
    pub group: &'static str,
    add: fn(&mut EntityWorldMut, &Fit),
}

struct Fit {
    /// How many times larger the particles are than those that the defaults suit.
    scale: f32,
    model: Spawner,
    dimensions: Dimensions,
    boundary: Boundary,
}

const fn module(
    title: &'static str,
    group: &'static str,
    add: fn(&mut EntityWorldMut, &Fit),
) -> Module {
    Module { title, group, add }
}

pub(crate) const MODULES: [Module; 14] = [
    module("Environment", "environment", |it, fit| {
        it.insert(Environment {
            gravity: (9.81 * fit.scale).min(1e5),
            centre: fit.boundary.centre,
            ..default()
        });
    }),
    module("Boundary", "boundary", |it, fit| {
        it.insert(fit.boundary.clone());
    }),
    module("Collisions", "collisions", |it, _| {
        it.insert(Collisions::default());
    }),
    module("Flock", "flock", |it, fit| {
        let Flock {
            speed,
            view_radius,
            separation,
            ..
        } = default();
        let [speed, view_radius, separation] =
            [speed, view_radius, separation].map(|it| it * fit.scale);
        it.insert(Flock {
            speed,
            view_radius,
            separation,
            ..default()
        });
    }),
    module("Fluid", "fluid", |it, fit| {
        let (water, usual) = (
            Fluid::water(fit.dimensions, fit.model.size * 2.0, fit.model.mass),
            Fluid::default(),
        );
        it.insert(Fluid {
            stiffness: usual.stiffness * fit.scale.powi(2),
            viscosity: usual.viscosity,
            ..water
        });
    }),
    module("Sensors", "sensors", |it, fit| {
        let Sensors {
            distance,
            radius,
            speed,
            ..
        } = default();
        let [distance, radius, speed] = [distance, radius, speed].map(|it| it * fit.scale * 2.0);
        it.insert(Sensors {
            distance,
            radius,
            speed,
            ..default()
        })
        .insert_if_new(fit.boundary.clone());
    }),
    module("Attractors", "attractors", |it, _| {
        it.insert(Attractors::default());
    }),
    module("Joints", "joints", |it, _| {
        it.insert(Joints::default());
    }),
    module("Joint collisions", "joint_collisions", |it, _| {
        it.insert(JointCollisions::default());
    }),
    module("Emitter", "emitter", |it, fit| {
        let (
            usual,
            Spawner {
                size,
                mass,
                colours,
                ..
            },
        ) = (Emitter::default(), fit.model.clone());
        let shape = Shape::Shell {
            inner: 0.0,
            outer: size * 4.0,
        };
        let spawner = Spawner {
            shape,
            centre: fit.boundary.centre,
            speed: 6.0 * fit.scale,
            size,
            mass,
            colours,
            ..usual.spawner
        };
        it.insert(Emitter { spawner, ..usual });
    }),
    module("Trails", "trails", |it, fit| {
        it.insert(Trails::default())
            .insert_if_new(fit.boundary.clone());
    }),
    module("Lines", "lines", |it, _| {
        it.insert(JointLines::default());
    }),
    module("Fluid surface", "surface", |it, fit| {
        it.insert(FluidSurface::default())
            .insert_if_new(fit.boundary.clone());
    }),
    module("Look", "look", |it, _| {
        it.insert(ParticleLook::default());
    }),
];

impl Module {
    /// Whether the scene has it, and if so, whether it has a switch and how that stands.
    fn state(&self, world: &mut World) -> Option<Option<bool>> {
        let group = scene::path(self.group);
        settings::Holder::find(world, &group).ok()?;
        let switch =
            settings::Slot::find(world, &format!("{group}.enabled")).and_then(|it| it.read(world));
        Some(switch.ok().and_then(|it| it.try_downcast_ref().copied()))
    }

    pub fn is_on(&self, world: &mut World) -> bool {
        self.state(world).is_some_and(|it| it != Some(false))
    }

    pub fn turn(&self, world: &mut World, is_on: bool) -> Result<(), settings::SettingError> {
        if self.state(world).is_some() {
            return settings::set_value(
                world,
                &format!("{}.enabled", scene::path(self.group)),
                &is_on,
            );
        }
        if is_on {
            let model = world.resource::<Playground>().model();
            let mut system = world.entity_mut(scene::system(world));
            let fit = Fit {
                scale: (model.size / Particle::default().size).min(1e4),
                model,
                dimensions: system
                    .get::<ParticleSystem>()
                    .map_or(default(), |it| it.dimensions),
                boundary: system.get().cloned().unwrap_or_default(),
            };
            (self.add)(&mut system, &fit);
        }
        Ok(())
    }
}
