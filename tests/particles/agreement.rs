//! Every force, on both runtimes and in both dimensions, against the reference.

use bevy::{math::DVec3, prelude::*};
use playfield::{
    core::ObstacleTile,
    particles::{Force, Step},
    prelude::*,
};

use crate::{
    reference::{self, Stage},
    rig::*,
};

const SPACES: [Dimensions; 2] = [Dimensions::Two, Dimensions::Three];

#[derive(Clone)]
struct Case {
    dimensions: Dimensions,
    particles: Vec<Particle>,
    boundary: Boundary,
    stage: Stage,
    /// How far the force's constraints search, or `None` if it has none.
    contact: Option<f32>,
}

impl Case {
    /// A crowd whose every tenth particle is pinned, in an open box that some of it lies outside.
    fn new(dimensions: Dimensions) -> Self {
        let side = if dimensions == Dimensions::Two {
            3.0
        } else {
            1.0
        };
        let mut particles = cloud(dimensions, 700, side);
        particles
            .iter_mut()
            .step_by(10)
            .for_each(|it| it.pinned = true);
        let boundary =
            Boundary::new(Vec3::splat(0.1), Vec3::splat(side * 0.7)).with_mode(BoundaryMode::Open);
        Self {
            dimensions,
            particles,
            boundary,
            stage: default(),
            contact: None,
        }
    }

    fn wrapping(mut self) -> Self {
        self.boundary =
            Boundary::new(Vec3::ZERO, self.boundary.size / 0.7).with_mode(BoundaryMode::Wrap);
        self
    }

    fn constrained(self, contact: f32) -> Self {
        Self {
            contact: Some(contact),
            ..self
        }
    }

    fn largest_size(&self) -> f32 {
        self.particles.iter().map(|it| it.size).fold(0.0, f32::max)
    }

    #[track_caller]
    fn check<F: Force>(&self, rig: &mut Rig, force: F) {
        for runtime in BOTH {
            let settings = ParticleSystem {
                iterations: 3,
                ..system(runtime, self.dimensions)
            };
            let entity = rig.spawn(
                settings,
                self.particles.clone(),
                (force.clone(), self.boundary.clone()),
            );
            let ids: Vec<_> = rig.particles(entity).ids().collect();
            for &(a, b, joint) in &self.stage.joints {
                rig.particles(entity).join(ids[a], ids[b], joint).unwrap();
            }
            rig.step(1);
            let (found, substeps) = (rig.read(entity), rig.get::<ParticleStatus>(entity).substeps);
            let iterations = if self.contact.is_some() { 3 } else { 0 };
            let step = Step {
                dt: DT / substeps as f32,
                iterations,
                largest_size: self.largest_size(),
                domain: self.boundary.domain(),
            };
            let (force, plan) = (
                rig.get::<F>(entity).clone(),
                (step, substeps, self.contact.unwrap_or(0.0)),
            );
            let expected = match self.dimensions {
                Dimensions::Two => reference::run::<false>(
                    &force,
                    &self.boundary,
                    &self.stage,
                    &self.particles,
                    plan,
                ),
                Dimensions::Three => reference::run::<true>(
                    &force,
                    &self.boundary,
                    &self.stage,
                    &self.particles,
                    plan,
                ),
            };
            self.compare(
                &found,
                &expected,
                &format!("{runtime:?} in {:?}", self.dimensions),
            );
            rig.despawn(entity);
        }
    }

    #[track_caller]
    fn compare(&self, found: &[Particle], expected: &[[DVec3; 2]], case: &str) {
        assert_eq!(found.len(), expected.len(), "{case}");
        for (found, [position, velocity]) in found.iter().zip(expected) {
            let close = found.position.as_dvec3().distance(*position) < 1e-4
                && found.velocity.as_dvec3().distance(*velocity)
                    < 2e-3 * velocity.length().max(1.0);

            assert!(
                close,
                "{case}: {found:?} is not at {position} with {velocity}"
            );
        }
        let free = self
            .particles
            .iter()
            .zip(found)
            .filter(|(before, _)| !before.pinned);
        let changed = free.filter(|(before, after)| {
            (before.position + before.velocity * DT).distance(after.position) > 1e-4
        });
        assert!(changed.count() > 0, "{case}: the force did nothing");
    }
}

#[test]
fn gravity_drag_and_walls() {
    let mut rig = Rig::with_gpu();
    for mut case in SPACES.map(Case::new) {
        case.check(
            &mut rig,
            Environment {
                drag: 2.0,
                wind: Vec3::X,
                ..default()
            },
        );
        (case.boundary.repel_distance, case.boundary.repel_strength) = (0.2, 30.0);
        for mode in [BoundaryMode::Bounce, BoundaryMode::Wrap, BoundaryMode::Kill] {
            case.boundary.mode = mode;
            case.check(
                &mut rig,
                Environment {
                    pull: Gravity::Inwards,
                    centre: Vec3::Y,
                    ..default()
                },
            );
        }
    }
}

#[test]
fn collisions() {
    let mut rig = Rig::with_gpu();
    for case in SPACES.map(Case::new) {
        let case = case.clone().constrained(2.04 * case.largest_size());
        case.check(&mut rig, Collisions::default());
        case.check(
            &mut rig,
            Collisions {
                friction: 0.5,
                ..default()
            },
        );
    }
}

#[test]
fn a_few_giants_collide_without_widening_the_search() {
    let mut rig = Rig::with_gpu();
    for mut case in SPACES.map(Case::new) {
        let reach = 2.04 * case.largest_size();
        for (at, size) in [(1, 0.22), (2, 0.15), (3, 0.2), (10, 0.18), (11, 0.21)] {
            case.particles[at].size = size;
        }
        // Two that touch, and one on the seam.
        case.particles[2].position = case.particles[1].position + Vec3::Y * 0.3;
        case.particles[3].position = (case.boundary.size / 0.7 * 0.48).with_z(0.0);
        let case = case.constrained(reach);
        case.check(&mut rig, Collisions::default());
        case.clone()
            .wrapping()
            .check(&mut rig, Collisions::default());

        let entity = rig.spawn(
            system(Runtime::Cpu, case.dimensions),
            case.particles,
            Collisions::default(),
        );
        rig.step(1);
        assert!((rig.get::<ParticleStatus>(entity).reach / reach - 1.1).abs() < 1e-3);
    }
}

#[test]
fn joint_collisions() {
    let mut rig = Rig::with_gpu();
    for mut case in SPACES.map(Case::new) {
        // Chains of three, among loose particles.
        let mut rng = Rng::new(9);
        case.particles.truncate(180);
        case.particles.iter_mut().take(120).for_each(|it| {
            it.position *= 0.4 + 0.35 * f32::from(case.dimensions == Dimensions::Two)
        });
        for at in (0..120).filter(|it| it % 3 != 0) {
            let way = Vec3::new(
                rng.unit() - 0.5,
                rng.unit() - 0.5,
                if case.dimensions == Dimensions::Two {
                    0.0
                } else {
                    rng.unit() - 0.5
                },
            );
            case.particles[at].position = case.particles[at - 1].position + way.normalize() * 0.15;
            case.stage.joints.push((at - 1, at, Joint::rigid(0.2)));
        }
        let case = case.constrained(1.0);
        case.check(&mut rig, JointCollisions::default());
        case.wrapping().check(
            &mut rig,
            JointCollisions {
                joints: false,
                ..default()
            },
        );
    }
}

#[test]
fn flocks() {
    let mut rig = Rig::with_gpu();
    for case in SPACES.map(Case::new) {
        let flock = Flock {
            wander: 0.0,
            view_radius: 0.3,
            separation: 0.1,
            ..default()
        };
        case.check(
            &mut rig,
            Flock {
                chase: 1.0,
                avoid: 3.0,
                ..flock
            },
        );
        case.wrapping().check(&mut rig, flock);
    }
}

#[test]
fn fluids() {
    let mut rig = Rig::with_gpu();
    for case in SPACES.map(Case::new) {
        let water = Fluid {
            stiffness: 20.0,
            tension: 0.1,
            ..Fluid::water(case.dimensions, 0.1, 1.0)
        };
        case.check(&mut rig, water.clone());
        Case {
            boundary: Boundary::new(Vec3::ZERO, case.boundary.size * 1.6),
            ..case.clone()
        }
        .check(&mut rig, water.clone());
        let party = Fluid {
            near_radius: 0.05,
            near_stiffness: 30.0,
            max_acceleration: 50.0,
            ..water
        };
        case.clone().wrapping().check(&mut rig, party);
        case.constrained(water.radius).check(
            &mut rig,
            Fluid {
                method: FluidMethod::PicFlip,
                ..water
            },
        );
    }
}

#[test]
fn joints_and_grab() {
    let mut rig = Rig::with_gpu();
    for mut case in SPACES.map(Case::new) {
        let some = rig.spawn(default(), case.particles.clone(), ());
        let particle = rig.particles(some).ids().nth(3);
        case.check(
            &mut rig,
            Grab {
                particle,
                position: Vec3::X * 0.2,
            },
        );
        let joint = |at: usize| Joint {
            stiffness: 1.0 / (1 + at % 3) as f32,
            ..Joint::rigid(0.4)
        };
        case.stage.joints = (0..600)
            .flat_map(|at| [(at, at + 1, joint(at)), (at, at + 7, joint(at + 1))])
            .collect();
        case.constrained(0.0).check(
            &mut rig,
            Joints {
                momentum: 0.7,
                ..default()
            },
        );
    }
}

#[test]
fn attractors_colliders_and_terrain() {
    let mut rig = Rig::with_gpu();
    let world = rig.app.world_mut();
    world.spawn((
        Attractor {
            swirl: Vec3::new(3.0, 0.0, 9.0),
            ..default()
        },
        Transform::from_xyz(0.3, 0.0, 0.1),
    ));
    world.spawn((
        Attractor {
            strength: -50.0,
            radius: 0.5,
            ..default()
        },
        Transform::from_xyz(-0.2, 0.2, 0.0),
    ));
    let crate_ = ParticleCollider {
        velocity: Vec3::X,
        spin: Vec3::Z,
        ..Cuboid::new(0.5, 0.3, 0.4).into()
    };
    world.spawn((crate_, Transform::from_rotation(Quat::from_rotation_z(0.5))));
    world.spawn((
        ParticleCollider::from(Capsule3d::new(0.1, 0.3)),
        Transform::from_xyz(0.4, 0.3, 0.0),
    ));
    world.spawn((
        ParticleCollider::from(Cylinder::new(0.15, 0.3)),
        Transform::from_xyz(-0.3, 0.35, 0.1),
    ));
    // Solid below Y 0 where X is negative.
    for z in [-1, 0] {
        world.resource_mut::<Obstacles>().insert(
            IVec2::new(-1, z),
            ObstacleTile::new(-4, vec![[u16::MAX; 16]; 4]),
        );
    }
    for mut case in SPACES.map(Case::new) {
        case.stage.is_solid = Some(|at| at.x < 0.0 && at.y < 0.0);
        case.check(&mut rig, Attractors::default());
        case.check(&mut rig, Colliders::default());
        case.check(&mut rig, Terrain::default());
    }
}

#[test]
fn sensors() {
    let mut rig = Rig::with_gpu();
    let mut case = Case::new(Dimensions::Two);
    case.stage.trail = Some(|at| DVec3::splat(f64::from(at.y > 0.0)));
    case.boundary = Boundary::new(Vec3::ZERO, Vec3::splat(4.0));
    let sensors = Sensors {
        flee: Scent::Different,
        ..default()
    };
    let step = Step {
        dt: DT,
        iterations: 0,
        largest_size: 0.0,
        domain: case.boundary.domain(),
    };
    let expected = reference::run::<false>(
        &sensors,
        &case.boundary,
        &case.stage,
        &case.particles,
        (step, 1, 0.0),
    );
    for runtime in BOTH {
        // A carpet of particles paints the upper half white, and then makes way.
        let carpet = Spawner::block(Vec3::Y, Vec3::new(4.0, 2.0, 0.0), 0.25);
        let forces = (
            sensors.clone(),
            case.boundary.clone(),
            Trails {
                resolution: 16,
                decay: 0.0,
                ..default()
            },
        );
        let entity = rig.spawn(
            system(runtime, Dimensions::Two),
            carpet.particles(Dimensions::Two, 0),
            forces,
        );
        rig.step(1);
        let mut particles = rig.particles(entity);
        particles.clear();
        particles.set_capacity(228);
        particles.add_all(case.particles[..228].to_vec()).unwrap();
        rig.step(1);
        case.compare(&rig.read(entity), &expected[..228], &format!("{runtime:?}"));
    }
}

#[test]
fn chance_and_trails_come_out_alike_on_both_runtimes() {
    let mut rig = Rig::with_gpu();
    for case in SPACES.map(|it| Case::new(it).wrapping()) {
        let [cpu, gpu] = BOTH.map(|runtime| {
            let trails = Trails {
                resolution: 128,
                diffusion: 0.2,
                ..default()
            };
            let forces = (
                Flock {
                    view_radius: 0.2,
                    ..default()
                },
                Sensors::default(),
                trails,
                case.boundary.clone(),
            );
            let entity = rig.spawn(
                system(runtime, case.dimensions),
                case.particles.clone(),
                forces,
            );
            rig.step(3);
            rig.read(entity)
        });
        // A probe on the edge of a cell may fall either way, and its neighbours feel that.
        let apart = cpu
            .iter()
            .zip(&gpu)
            .filter(|(a, b)| a.velocity.distance(b.velocity) > 0.05)
            .count();
        assert!(
            apart < cpu.len() / 50,
            "{apart} differ in {:?}",
            case.dimensions
        );
    }
}
