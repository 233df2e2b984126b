//! Rapier's bodies among particles.

use bevy::{
    prelude::*,
    render::{render_resource::PollType, renderer::RenderDevice},
};
use bevy_rapier3d::prelude::*;
use playfield::prelude::*;

use crate::rig::*;

fn with_rapier(app: &mut App) {
    app.require_plugin(TransformPlugin)
        .insert_resource(TimestepMode::Fixed {
            dt: DT,
            substeps: 1,
        })
        .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_schedule(FixedPostUpdate));
}

/// A frame of `steps` fixed steps, so that the GPU's word comes late and all at once.
fn frame(rig: &mut Rig, steps: u32) {
    for _ in 0..steps {
        rig.app.world_mut().run_schedule(FixedUpdate);
        rig.app.world_mut().run_schedule(FixedPostUpdate);
    }
    rig.finish_frame();
    // Then it is as late on a busy machine as on any.
    rig.app
        .world()
        .resource::<RenderDevice>()
        .poll(PollType::wait_indefinitely())
        .unwrap();
}

#[test]
fn crates_float_at_the_depth_of_their_density_and_a_stone_sinks() {
    const SIDE: f32 = 0.6;
    let mut rig = Rig::with_gpu_and(with_rapier);
    for runtime in BOTH {
        let pool = Spawner::block(Vec3::Y * 0.5, Vec3::new(3.6, 1.0, 1.2), 0.1);
        let forces = (
            Environment::default(),
            Boundary::new(Vec3::Y * 1.5, Vec3::new(3.6, 3.0, 1.2)),
            Fluid::default(),
            Colliders::default(),
        );
        let water = rig.spawn(
            system(runtime, Dimensions::Three),
            pool.particles(Dimensions::Three, 0),
            forces,
        );
        let world = rig.app.world_mut();
        let floor = world
            .spawn((
                Collider::cuboid(9.0, 0.5, 9.0),
                Transform::from_xyz(0.0, -0.6, 0.0),
            ))
            .id();
        let bodies = [(-1.2, 250.0), (0.0, 700.0), (1.2, 3000.0)].map(|(x, density)| {
            let shape = Collider::cuboid(SIDE / 2.0, SIDE / 2.0, SIDE / 2.0);
            let upright = LockedAxes::ROTATION_LOCKED
                | LockedAxes::TRANSLATION_LOCKED_X
                | LockedAxes::TRANSLATION_LOCKED_Z;
            world
                .spawn((
                    RigidBody::Dynamic,
                    shape,
                    ColliderMassProperties::Density(density),
                    upright,
                    Transform::from_xyz(x, 1.4, 0.0),
                ))
                .id()
        });

        (0..170).for_each(|_| frame(&mut rig, 3));
        let heights: Vec<_> = (0..50)
            .map(|_| {
                frame(&mut rig, 1);
                bodies.map(|it| rig.get::<Transform>(it).translation.y)
            })
            .collect();
        let mut levels: Vec<_> = rig.read(water).iter().map(|it| it.position.y).collect();
        levels.sort_by(f32::total_cmp);
        let level = levels[levels.len() * 97 / 100] + 0.05;
        let draught = |at: usize| {
            heights
                .iter()
                .map(|it| (level - it[at]) / SIDE + 0.5)
                .collect::<Vec<_>>()
        };

        for (at, expected) in [(0, 0.25), (1, 0.7)] {
            assert!(
                draught(at).iter().all(|it| (it - expected).abs() < 0.08),
                "{runtime:?}: {:?}",
                draught(at)
            );
        }
        assert!(heights[49][2] < 0.5, "{runtime:?}: {:?}", heights[49]);
        bodies
            .into_iter()
            .chain([water, floor])
            .for_each(|it| rig.despawn(it));
    }
}

#[test]
fn a_light_ball_falls_freely_once_it_is_clear_of_the_particles() {
    let mut rig = Rig::with_gpu_and(with_rapier);
    let ball = (
        RigidBody::Dynamic,
        Collider::ball(0.3),
        ColliderMassProperties::Mass(0.1),
        Velocity::zero(),
        Transform::default(),
    );
    let ball = rig.app.world_mut().spawn(ball).id();
    let crowd = Spawner::block(Vec3::ZERO, Vec3::splat(0.5), 0.1);
    let crowd = rig.spawn(
        system(Runtime::Cpu, Dimensions::Three),
        crowd.particles(Dimensions::Three, 0),
        Colliders::default(),
    );
    (0..6).for_each(|_| frame(&mut rig, 1));
    rig.particles(crowd).clear();
    let [before, after] = [3, 12].map(|steps| {
        frame(&mut rig, steps);
        rig.get::<Velocity>(ball).linear.y
    });
    assert!(
        (before - after - 9.81 * 0.2).abs() < 0.01,
        "{before} {after}"
    );
}

#[test]
fn a_heavy_body_gains_the_momentum_and_the_spin_that_a_jet_loses() {
    let mut rig = Rig::with_gpu_and(with_rapier);
    for runtime in BOTH {
        let parts =
            [-1.0, 1.0].map(|y| (Vec3::Y * y, Quat::IDENTITY, Collider::capsule_z(1.0, 0.5)));
        let body = (
            RigidBody::Dynamic,
            Collider::compound(parts.into()),
            ColliderMassProperties::Mass(4000.0),
            GravityScale(0.0),
            Velocity::zero(),
            Sleeping::disabled(),
        );
        let body = rig.app.world_mut().spawn((body, Transform::default())).id();
        let jet = Spawner {
            heading: Heading::Along {
                direction: Vec3::X,
                spread: 0.0,
            },
            speed: 3.0,
            ..Spawner::block(Vec3::new(-1.2, 1.0, 0.0), Vec3::splat(0.5), 0.1)
        };
        let before: Vec<_> = jet.particles(Dimensions::Three, 0).collect();
        let entity = rig.spawn(
            system(runtime, Dimensions::Three),
            before.clone(),
            Colliders::default(),
        );
        (0..50).for_each(|_| frame(&mut rig, 1));
        let (lost, velocity) = (
            momentum(&before) - momentum(&rig.read(entity)),
            *rig.get::<Velocity>(body),
        );
        assert!(
            lost.x > 200.0 && (velocity.linear * 4000.0).distance(lost) < lost.x * 0.02,
            "{runtime:?}: {lost} {velocity:?}"
        );
        assert!(velocity.angular.z < -0.03, "{runtime:?}: {velocity:?}");
        [body, entity].into_iter().for_each(|it| rig.despawn(it));
    }
}
