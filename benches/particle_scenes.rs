//! A scene for each built-in force, spread evenly or in clumps, for either runtime.

use bevy::prelude::*;
use playfield::{core::ObstacleTile, prelude::*};

pub const FORCES: [&str; 12] = [
    "environment",
    "collisions",
    "giants",
    "flock",
    "sph",
    "picflip",
    "sensors",
    "joints",
    "joint_collisions",
    "attractors",
    "colliders",
    "terrain",
];
const SPACING: f32 = 0.1;

#[derive(Clone, Copy)]
pub struct Scene {
    pub force: &'static str,
    pub dimensions: Dimensions,
    /// The same number in the same box, but in 16 balls that are four times as dense.
    pub is_clumped: bool,
}

impl Scene {
    pub fn all() -> impl Iterator<Item = Self> {
        let kinds = [Dimensions::Two, Dimensions::Three].map(|it| [(it, false), (it, true)]);
        FORCES.into_iter().flat_map(move |force| {
            kinds
                .into_iter()
                .flatten()
                .map(move |(dimensions, is_clumped)| Self {
                    force,
                    dimensions,
                    is_clumped,
                })
        })
    }

    pub fn name(self) -> String {
        let spread = if self.is_clumped { "clumped" } else { "even" };
        format!("force_{}_{}d_{spread}", self.force, self.axes())
    }

    fn axes(self) -> f32 {
        if self.dimensions == Dimensions::Two {
            2.0
        } else {
            3.0
        }
    }

    /// Spawns the system, and as its children whatever else it needs.
    pub fn spawn(self, world: &mut World, runtime: Runtime, count: u32) -> Entity {
        let Self {
            force,
            dimensions,
            is_clumped,
        } = self;
        let side = (count as f32).powf(self.axes().recip()) * SPACING;
        let spread = |count, shape, centre| Spawner {
            count,
            shape,
            centre,
            speed: 0.5,
            size: SPACING * 0.4,
            ..default()
        };
        let places = |count| {
            spread(
                count,
                Shape::Box {
                    size: Vec3::splat(side * 0.8),
                },
                Vec3::ZERO,
            )
            .particles(dimensions, 1)
            .map(|it| it.position)
            .collect::<Vec<_>>()
        };
        let unit_ball = if dimensions == Dimensions::Two {
            1.0
        } else {
            4.0 / 3.0
        } * std::f32::consts::PI;
        let ball = Shape::Shell {
            inner: 0.0,
            outer: side * (64.0 * unit_ball).powf(-self.axes().recip()),
        };
        let spawners = match is_clumped {
            true => places(16)
                .into_iter()
                .map(|it| spread(count / 16, ball.clone(), it))
                .collect(),
            false => vec![spread(
                count,
                Shape::Box {
                    size: Vec3::splat(side),
                },
                Vec3::ZERO,
            )],
        };
        let mut particles = Particles::with_capacity(count);
        let mut all: Vec<_> = (spawners.iter().zip(0..))
            .flat_map(|(it, seed)| it.particles(dimensions, seed))
            .collect();
        // Half of them are in chains of eight.
        let links = (0..all.len() / 2).filter(|at| at % 8 != 0 && force.starts_with("joint"));
        for at in links.clone() {
            all[at].position = all[at - 1].position
                + (all[at - 1].velocity + all[at].velocity).normalize_or(Vec3::X) * SPACING;
        }
        if force == "giants" {
            all.iter_mut()
                .step_by(count as usize / 16)
                .for_each(|it| (it.size, it.mass) = (SPACING * 4.0, 100.0));
        }
        let ids = particles.add_all(all).unwrap();
        for at in links {
            particles
                .join(ids[at - 1], ids[at], Joint::rigid(SPACING))
                .unwrap();
        }
        let system = ParticleSystem {
            runtime,
            dimensions,
            ..default()
        };
        let mut system = world.spawn((
            system,
            particles,
            Boundary::new(Vec3::ZERO, Vec3::splat(side)),
        ));
        // Soft, so that it takes one substep and clumps last.
        let water = Fluid {
            stiffness: 4.0,
            ..Fluid::water(dimensions, SPACING, 1.0)
        };
        let placed = places(32).into_iter().map(Transform::from_translation);
        match force {
            "environment" => system.insert(Environment::default()),
            "collisions" | "giants" => system.insert(Collisions::default()),
            "flock" => system.insert(Flock {
                view_radius: 0.25,
                separation: 0.1,
                speed: 0.5,
                ..default()
            }),
            "sph" => system.insert(water),
            "picflip" => system.insert(Fluid {
                method: FluidMethod::PicFlip,
                ..water
            }),
            "sensors" => system.insert(Sensors::default()),
            "joints" => system.insert(Joints::default()),
            "joint_collisions" => system.insert((Joints::default(), JointCollisions::default())),
            "attractors" => system.insert((
                Attractors::default(),
                Children::spawn(SpawnIter(placed.map(|it| (Attractor::default(), it)))),
            )),
            "colliders" => {
                let balls = placed.map(|it| {
                    (
                        ParticleCollider::from(Sphere::new(0.3)),
                        it,
                        GlobalTransform::from(it),
                    )
                });
                system.insert((Colliders::default(), Children::spawn(SpawnIter(balls))))
            }
            _ => system.insert(Terrain::default()),
        };
        let system = system.id();
        world
            .resource_mut::<Obstacles>()
            .insert(IVec2::ZERO, ObstacleTile::new(0, vec![[0x5555; 16]; 1]));
        system
    }
}

/// Checks that `count` particles are there, finite and in motion.
pub fn assert_alive(particles: &[Particle], count: usize) {
    assert_eq!(particles.len(), count);
    assert!(
        particles
            .iter()
            .all(|it| it.position.is_finite() && it.velocity.is_finite())
    );
    assert!(
        particles
            .iter()
            .filter(|it| it.velocity != Vec3::ZERO)
            .count()
            > count / 2
    );
}
