//! Joints that are solid, and word of what strikes what.

use bevy::prelude::*;
use playfield::prelude::*;

use crate::rig::*;

fn moving(position: Vec3, velocity: Vec3) -> Particle {
    Particle {
        velocity,
        ..Particle::at(position)
    }
}

/// A system whose first particles are joined in pairs, a unit apart.
fn rods(rig: &mut Rig, runtime: Runtime, particles: &[Particle], force: JointCollisions) -> Entity {
    let entity = rig.spawn(
        system(runtime, Dimensions::Three),
        particles.to_vec(),
        (Joints::default(), force),
    );
    let ids: Vec<_> = rig.particles(entity).ids().collect();
    for &[a, b] in ids.as_chunks().0 {
        rig.particles(entity).join(a, b, Joint::rigid(1.0)).unwrap();
    }
    entity
}

#[test]
fn a_ball_that_strikes_the_middle_of_a_rod_bounces_as_off_one_body() {
    let mut rig = Rig::with_gpu();
    for runtime in BOTH {
        let particles = [
            Particle::at(Vec3::X * -0.5),
            Particle::at(Vec3::X * 0.5),
            moving(Vec3::Y * 0.2, Vec3::NEG_Y * 1.5),
        ];
        let entity = rods(
            &mut rig,
            runtime,
            &particles,
            JointCollisions {
                restitution: 1.0,
                ..default()
            },
        );
        rig.step(12);
        // A mass of 1 meets one of 2.
        for (particle, speed) in rig.read(entity).iter().zip([-1.0, -1.0, 0.5]) {
            assert!(
                particle.velocity.distance(Vec3::Y * speed) < 0.02,
                "{runtime:?}: {particle:?}"
            );
        }
    }
}

#[test]
fn crossed_rods_bounce_and_conserve_momentum_unless_that_is_off() {
    let mut rig = Rig::with_gpu();
    for (runtime, joints) in [
        (Runtime::Cpu, true),
        (Runtime::Gpu, true),
        (Runtime::Cpu, false),
    ] {
        let falling = [-0.4, 0.6].map(|z| moving(Vec3::new(0.1, 0.2, z), Vec3::NEG_Y));
        let particles = [[-0.5, 0.5].map(|x| Particle::at(Vec3::X * x)), falling].concat();
        let entity = rods(
            &mut rig,
            runtime,
            &particles,
            JointCollisions {
                joints,
                ..default()
            },
        );
        rig.step(25);
        let after = rig.read(entity);
        let height = |rod: &[Particle]| rod[0].position.y + rod[1].position.y;
        assert_eq!(height(&after[2..]) > height(&after), joints, "{runtime:?}");
        assert!(
            momentum(&after).distance(momentum(&particles)) < 1e-3,
            "{runtime:?}"
        );
    }
}

#[test]
fn a_rope_catches_beads_that_are_smaller_than_its_gaps() {
    let mut rig = Rig::headless();
    let shape = Shape::Grid {
        columns: 11,
        rows: 1,
        spacing: 0.4,
    };
    let rope = Spawner {
        count: 11,
        shape,
        joined: true,
        pinned: Pinning::Sides,
        ..default()
    };
    let beads = Spawner {
        mass: 0.2,
        ..Spawner::block(Vec3::Y * 0.5, Vec3::new(1.5, 0.3, 0.0), 0.1)
    };
    let forces = (
        Environment::default(),
        Collisions {
            restitution: 0.0,
            friction: 0.5,
            ..default()
        },
        Joints::default(),
        JointCollisions {
            friction: 1.0,
            ..default()
        },
    );
    let entity = rig.spawn(
        ParticleSystem {
            substeps: 4,
            ..ParticleSystem::flat()
        },
        [],
        forces,
    );
    for spawner in [rope, beads] {
        rig.particles(entity)
            .spawn(&spawner, Dimensions::Two, 0)
            .unwrap();
    }
    rig.step(90);
    let particles = rig.read(entity);
    assert_eq!(particles.len(), 56);
    assert!(
        particles.iter().all(|it| it.position.y > -0.4),
        "{particles:?}"
    );
}

#[test]
fn hard_blows_are_reported_with_what_was_struck() {
    let mut rig = Rig::with_gpu();
    let post = (
        ParticleCollider::from(Cylinder::new(0.3, 1.0)),
        Transform::from_xyz(0.0, 3.0, 0.0),
    );
    let post = rig.app.world_mut().spawn(post).id();
    let slant = Vec3::new(0.6, 0.0, 0.8);
    for runtime in BOTH {
        let particles = [
            moving(Vec3::new(1.0, 0.07, 0.0), Vec3::NEG_Y * 3.0),
            moving(Vec3::Y * 3.0 + slant * 0.37, slant * -3.0),
            moving(Vec3::new(-0.07, 1.0, 0.0), Vec3::X * 2.0),
            moving(Vec3::new(0.07, 1.0, 0.0), Vec3::X * -2.0),
            // Too gentle.
            moving(Vec3::new(-1.0, 0.051, 0.0), Vec3::NEG_Y * 0.5),
        ];
        let forces = (
            Boundary::default(),
            Colliders::default(),
            Collisions::default(),
            HitReports::default(),
        );
        let entity = rig.spawn(system(runtime, Dimensions::Three), particles, forces);
        let mut cursor = rig
            .app
            .world()
            .resource::<Messages<ParticleHit>>()
            .get_cursor_current();
        rig.step(3);
        rig.read(entity);
        rig.app.update();
        let mut hits: Vec<_> = cursor.read(rig.app.world().resource()).copied().collect();
        hits.sort_by_key(|it| it.particle);

        let expected = [
            (Struck::Boundary, Vec3::Y * 3.9),
            (Struck::Body(post), slant * 3.3),
            (Struck::Particle, Vec3::X * -3.6),
            (Struck::Particle, Vec3::X * 3.6),
        ];
        assert_eq!(hits.len(), expected.len(), "{runtime:?}: {hits:?}");
        for (hit, (struck, kick)) in hits.iter().zip(expected) {
            assert!(
                hit.system == entity && hit.struck == struck && hit.kick.distance(kick) < 0.01,
                "{runtime:?}: {hit:?}"
            );
        }
        assert!(hits[1].position.distance(Vec3::Y * 3.0 + slant * 0.35) < 1e-3);
        rig.despawn(entity);
    }
}

#[test]
fn a_storm_of_blows_is_cut_off_at_the_limit() {
    let mut rig = Rig::with_gpu();
    for runtime in BOTH {
        let hail =
            (0..900).map(|at| moving(Vec3::new(at as f32 / 500.0, 0.06, 0.0), Vec3::NEG_Y * 5.0));
        let entity = rig.spawn(
            system(runtime, Dimensions::Three),
            hail,
            (
                Boundary::default(),
                HitReports {
                    most: 40,
                    ..default()
                },
            ),
        );
        let mut cursor = rig
            .app
            .world()
            .resource::<Messages<ParticleHit>>()
            .get_cursor_current();
        rig.step(1);
        rig.read(entity);
        rig.app.update();
        assert_eq!(
            cursor.read(rig.app.world().resource()).count(),
            40,
            "{runtime:?}"
        );
    }
}
