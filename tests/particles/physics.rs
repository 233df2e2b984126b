//! What the forces must come to over many steps.

use bevy::prelude::*;
use playfield::{core::ObstacleTile, particles::ParticleThreads, prelude::*};

use crate::rig::*;

const FLAT: Dimensions = Dimensions::Two;
const SOLID: Dimensions = Dimensions::Three;

fn mean(particles: &[Particle], of: impl Fn(&Particle) -> f32) -> f32 {
    particles.iter().map(of).sum::<f32>() / particles.len() as f32
}

#[test]
fn collisions_and_both_fluids_conserve_momentum() {
    let mut rig = Rig::with_gpu();
    let ring = Boundary::new(Vec3::ZERO, Vec3::splat(1.0)).with_mode(BoundaryMode::Wrap);
    for (runtime, kind) in BOTH.into_iter().flat_map(|it| [(it, 0), (it, 1), (it, 2)]) {
        let before = cloud(SOLID, 1100, 1.0);
        let method = if kind == 1 {
            FluidMethod::Sph
        } else {
            FluidMethod::PicFlip
        };
        let collisions = Collisions {
            enabled: kind == 0,
            friction: 0.3,
            ..default()
        };
        let forces = (
            ring.clone(),
            collisions,
            Fluid {
                enabled: kind > 0,
                method,
                ..default()
            },
        );
        let entity = rig.spawn(system(runtime, SOLID), before.clone(), forces);
        rig.step(20);
        let after = rig.read(entity);
        let exchanged: f32 = before
            .iter()
            .zip(&after)
            .map(|(a, b)| a.velocity.distance(b.velocity) * a.mass)
            .sum();
        let lost = momentum(&before).distance(momentum(&after));
        assert!(
            exchanged > 500.0 && lost < exchanged * 1e-4,
            "{runtime:?} {kind}: {lost} of {exchanged}"
        );
        rig.despawn(entity);
    }
}

#[test]
fn two_balls_part_at_their_restitution_even_across_the_seam() {
    let mut rig = Rig::with_gpu();
    for runtime in BOTH {
        let ball = |x: f32, speed: f32, mass| Particle {
            velocity: Vec3::X * speed,
            mass,
            ..Particle::at(Vec3::X * x)
        };
        let forces = (
            Boundary::new(Vec3::ZERO, Vec3::splat(2.0)).with_mode(BoundaryMode::Wrap),
            Collisions::default(),
        );
        let entity = rig.spawn(
            system(runtime, SOLID),
            [ball(0.85, 1.0, 1.0), ball(-0.85, -1.0, 3.0)],
            forces,
        );
        rig.step(10);
        let speeds: Vec<_> = rig.read(entity).iter().map(|it| it.velocity.x).collect();
        assert!(
            (speeds[0] + 1.7).abs() < 1e-4 && (speeds[1] + 0.1).abs() < 1e-4,
            "{speeds:?}"
        );
    }
}

#[test]
fn a_symmetric_flock_does_not_drift() {
    let mut rig = Rig::with_gpu();
    for runtime in BOTH {
        // Some 300 neighbours each.
        let mirrored = |it: Particle| {
            [
                it,
                Particle {
                    position: -it.position,
                    velocity: -it.velocity,
                    ..it
                },
            ]
        };
        let birds = cloud(FLAT, 750, 4.0).into_iter().flat_map(mirrored);
        let entity = rig.spawn(
            system(runtime, FLAT),
            birds,
            Flock {
                wander: 0.0,
                ..default()
            },
        );
        rig.step(30);
        let birds = rig.read(entity);
        let (drift, speed) = (
            momentum(&birds).length() / 1500.0,
            mean(&birds, |it| it.velocity.length()),
        );
        assert!(
            speed > 0.3 && drift < speed * 0.005,
            "{runtime:?}: {drift} at {speed}"
        );
    }
}

#[test]
fn a_dam_break_settles_at_its_rest_density() {
    let mut rig = Rig::with_gpu();
    let cases = [
        (Runtime::Cpu, FluidMethod::Sph),
        (Runtime::Gpu, FluidMethod::Sph),
        (Runtime::Cpu, FluidMethod::PicFlip),
    ];
    for (runtime, method) in cases {
        let dam = Spawner::block(Vec3::new(-0.5, 0.6, 0.0), Vec3::new(1.0, 1.2, 1.0), 0.1);
        let tank = Boundary::new(Vec3::Y * 2.0, Vec3::new(2.0, 4.0, 1.0));
        let entity = rig.spawn(
            system(runtime, SOLID),
            dam.particles(SOLID, 0),
            (
                Environment::default(),
                tank,
                Fluid {
                    method,
                    ..default()
                },
            ),
        );
        rig.step(420);
        let water = rig.read(entity);
        assert!(
            water.len() == 1200
                && water
                    .iter()
                    .all(|it| it.position.x.abs() < 1.0 && it.position.y > 0.0)
        );
        // 1.2 cubic metres on a floor of two square metres, and a thousand particles in each.
        let (height, speed) = (
            mean(&water, |it| it.position.y) * 2.0,
            mean(&water, |it| it.velocity.length()),
        );
        let density = 1200.0 / (2.0 * height);
        let report =
            format!("{runtime:?} {method:?}: {height} m deep, {density} kg/m³, {speed} m/s");
        println!("{report}");
        assert!((density - 1000.0).abs() < 50.0 && speed < 0.1, "{report}");
        rig.despawn(entity);
    }
}

#[test]
fn a_pile_of_balls_comes_to_rest_without_sinking() {
    let mut rig = Rig::headless();
    let balls = Spawner {
        speed: 0.5,
        ..Spawner::block(Vec3::Y * 1.5, Vec3::new(1.8, 2.2, 0.0), 0.1)
    };
    let forces = (
        Environment::default(),
        Boundary::new(Vec3::Y * 2.0, Vec3::new(2.0, 4.0, 1.0)),
        Collisions::default(),
    );
    let entity = rig.spawn(
        ParticleSystem {
            substeps: 4,
            ..ParticleSystem::flat()
        },
        balls.particles(FLAT, 0),
        forces,
    );
    rig.step(500);
    let pile = rig.read(entity);
    // Packed tight, 396 of them stand 1.71 high.
    let (height, speed) = (
        mean(&pile, |it| it.position.y) * 2.0,
        mean(&pile, |it| it.velocity.length()),
    );
    assert!(
        (1.6..1.95).contains(&height) && speed < 0.1,
        "{height} high at {speed} m/s"
    );
}

#[test]
fn the_cpu_repeats_itself_on_any_number_of_threads() {
    let run = |threads, seed| {
        let mut rig = Rig::headless();
        rig.app.insert_resource(ParticleThreads::new(threads));
        let forces = (
            Boundary::default(),
            Flock::default(),
            Collisions::default(),
            Sensors::default(),
            Emitter::default(),
        );
        let entity = rig.spawn(
            ParticleSystem { seed, ..default() },
            cloud(SOLID, 3000, 4.0),
            forces,
        );
        rig.step(15);
        rig.read(entity)
    };
    let first = run(1, 7);
    assert!(first == run(2, 7) && first == run(5, 7) && first != run(1, 8));
}

#[test]
fn a_rope_holds_a_light_weight_and_breaks_under_a_heavy_one() {
    let mut rig = Rig::with_gpu();
    for (runtime, mass) in BOTH.into_iter().flat_map(|it| [(it, 1.0), (it, 300.0)]) {
        let links = (0..5).map(|at| Particle {
            pinned: at == 0,
            mass: if at == 4 { mass } else { 1.0 },
            ..Particle::at(Vec3::NEG_Y * 0.1 * at as f32)
        });
        let entity = rig.spawn(
            ParticleSystem {
                substeps: 4,
                ..system(runtime, SOLID)
            },
            links,
            (Environment::default(), Joints::default()),
        );
        let ids: Vec<_> = rig.particles(entity).ids().collect();
        for pair in ids.windows(2) {
            let breaks_at = if pair[1] == ids[4] {
                1.1
            } else {
                f32::INFINITY
            };
            rig.particles(entity)
                .join(
                    pair[0],
                    pair[1],
                    Joint {
                        breaks_at,
                        ..Joint::rigid(0.1)
                    },
                )
                .unwrap();
        }
        rig.step(60);
        let end = rig.read(entity)[4].position.y;
        let broken: Vec<_> = rig
            .app
            .world_mut()
            .resource_mut::<Messages<JointBroke>>()
            .drain()
            .map(|it| it.ends)
            .collect();
        let left = rig.particles(entity).joints().count();
        match mass == 1.0 {
            true => assert!((end + 0.4).abs() < 0.01 && left == 4, "{runtime:?}: {end}"),
            false => assert!(
                end < -2.0 && left == 3 && broken == [[ids[3], ids[4]]],
                "{runtime:?}: {end}, {broken:?}"
            ),
        }
        rig.despawn(entity);
    }
}

#[test]
fn a_collider_gains_the_momentum_that_particles_lose() {
    let mut rig = Rig::with_gpu();
    for runtime in BOTH {
        let ball = rig
            .app
            .world_mut()
            .spawn(ParticleCollider::from(Sphere::new(0.5)))
            .id();
        let hail = Spawner {
            heading: Heading::Along {
                direction: Vec3::X,
                spread: 0.0,
            },
            speed: 4.0,
            ..Spawner::block(Vec3::new(-1.0, 0.3, 0.0), Vec3::splat(0.6), 0.1)
        };
        let before: Vec<_> = hail.particles(SOLID, 0).collect();
        let entity = rig.spawn(system(runtime, SOLID), before.clone(), Colliders::default());
        rig.step(30);
        let lost = momentum(&before) - momentum(&rig.read(entity));
        let impulse = *rig.get::<ParticleImpulse>(ball);
        assert!(
            lost.x > 200.0 && impulse.linear.distance(lost) < 0.1 && impulse.angular.z < -1.0,
            "{impulse:?}, {lost}"
        );
        rig.despawn(entity);
        rig.despawn(ball);
    }
}

#[test]
fn water_pours_through_a_hole_in_a_floor_and_nowhere_else() {
    let mut rig = Rig::with_gpu();
    // A floor at Y 0, and another at Y 3 with a hole at X 2, Z 1.
    let (whole, open) = ([u16::MAX; 16], [0; 16]);
    let mut holed = whole;
    holed[1] &= !(1 << 2);
    rig.app.world_mut().resource_mut::<Obstacles>().insert(
        IVec2::ZERO,
        ObstacleTile::new(0, vec![whole, open, open, holed]),
    );
    for runtime in BOTH {
        let water = Spawner::block(Vec3::new(0.5, 4.8, 1.5), Vec3::new(1.0, 1.4, 1.0), 0.2);
        let shaft = Boundary::new(Vec3::new(1.5, 2.0, 1.5), Vec3::new(3.0, 12.0, 1.0));
        let forces = (
            Environment::default(),
            shaft,
            Fluid::water(SOLID, 0.2, 1.0),
            Terrain::default(),
        );
        let entity = rig.spawn(system(runtime, SOLID), water.particles(SOLID, 0), forces);
        rig.step(240);
        let water = rig.read(entity);
        assert!(water.iter().all(|it| {
            it.position.y > 1.0
                && !rig
                    .app
                    .world()
                    .resource::<Obstacles>()
                    .is_solid(it.position)
        }));
        assert!(water.iter().filter(|it| it.position.y < 3.0).count() > water.len() / 2);
        rig.despawn(entity);
    }
}
