//! Bodies wait for columns that are not loaded.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use playfield_voxel::prelude::*;

use crate::{common::*, rapier::*};

const EAST: ColumnPos = ColumnPos::new(1, 0);

fn is_held(app: &App, entity: Entity) -> bool {
    app.world().entity(entity).contains::<AwaitingTerrain>()
}

#[test]
fn a_body_over_a_missing_column_waits_and_then_goes_on_as_if_it_had_not() {
    let [waited, direct] = [90, 0].map(|wait| {
        let mut app = plain_app(0);
        let thrown = body(
            &mut app,
            cube(),
            [22.0, 14.0, 8.0],
            Vec3::new(2.0, 1.0, 0.0),
        );
        steps(&mut app, wait);
        assert_eq!(is_held(&app, thrown), wait > 0);
        assert_eq!(place(&app, thrown), Vec3::new(22.0, 14.0, 8.0));
        load(&mut app, EAST);
        steps(&mut app, 30);
        assert!(!is_held(&app, thrown));
        let in_flight = place(&app, thrown);
        steps(&mut app, 120);
        assert_near(place(&app, thrown).y, 8.5, 0.02);
        in_flight
    });
    assert!(waited.distance(direct) < 1e-3 && direct.x > 22.9);
}

#[test]
fn a_fast_body_stops_short_of_a_missing_column() {
    let mut app = plain_app(0);
    let shot = body(
        &mut app,
        Collider::ball(0.3),
        [2.0, 14.0, 8.0],
        Vec3::X * 200.0,
    );
    steps(&mut app, 60);
    assert!(is_held(&app, shot) && (10.0..15.7).contains(&place(&app, shot).x));
    load(&mut app, EAST);
    steps(&mut app, 2);
    assert!(place(&app, shot).x > 16.0);
    assert_near(velocity(&app, shot).x, 200.0, 0.01);
}

#[test]
fn a_stack_outlasts_the_unloading_of_its_column() {
    let mut app = plain_app(1);
    // Only the plank reaches into the column that goes.
    let plank = body(
        &mut app,
        Collider::cuboid(3.0, 0.5, 0.5),
        [14.0, 8.5, 8.0],
        Vec3::ZERO,
    );
    let top = body(&mut app, cube(), [12.0, 9.5, 8.0], Vec3::ZERO);
    let apart = body(&mut app, cube(), [4.0, 8.5, 8.0], Vec3::ZERO);
    steps(&mut app, 150);
    voxels(&mut app).remove_column(EAST);
    steps(&mut app, 100);
    assert_eq!(
        [plank, top, apart].map(|it| is_held(&app, it)),
        [true, true, false]
    );
    load(&mut app, EAST);
    steps(&mut app, 60);
    assert!(all::<AwaitingTerrain>(&mut app).is_empty());
    assert_near(place(&app, plank).y, 8.5, 0.02);
    assert_near(place(&app, top).y, 9.5, 0.02);
}

#[test]
fn a_ragdoll_is_held_whole() {
    for is_multibody in [false, true] {
        let mut app = plain_app(0);
        let mut limbs: Vec<Entity> = Vec::new();
        for x in [6.0, 8.0, 10.0, 12.0] {
            let limb = body(&mut app, Collider::ball(0.3), [x, 16.0, 8.0], Vec3::X * 6.0);
            let joint = SphericalJointBuilder::new()
                .local_anchor1(Vec3::X)
                .local_anchor2(Vec3::NEG_X);
            let mut entity = app.world_mut().entity_mut(limb);
            match limbs.last() {
                Some(&last) if is_multibody => {
                    _ = entity.insert(MultibodyJoint::new(last, joint.into()))
                }
                Some(&last) => _ = entity.insert(ImpulseJoint::new(last, joint)),
                None => {}
            }
            limbs.push(limb);
        }
        load(&mut app, EAST);
        steps(&mut app, 40);
        voxels(&mut app).remove_column(if is_multibody { default() } else { EAST });
        let poses = |app: &App| {
            limbs
                .iter()
                .map(|&it| (place(app, it), velocity(app, it)))
                .collect::<Vec<_>>()
        };
        let before = poses(&app);
        steps(&mut app, 60);
        assert!(limbs.iter().all(|&it| is_held(&app, it)));
        for (then, now) in before.iter().zip(poses(&app)) {
            assert!(then.0.distance(now.0) < 1e-3 && then.1.distance(now.1) < 1e-3);
        }
        ColumnPos::default()
            .square(3)
            .for_each(|it| load(&mut app, it));
        app.update();
        assert!(velocity(&app, limbs[0]).distance(before[0].1) < 0.2);
        steps(&mut app, 120);
        for pair in limbs.windows(2) {
            assert_near(place(&app, pair[0]).y, 8.3, 0.05);
            assert!(place(&app, pair[0]).distance(place(&app, pair[1])) < 2.05);
        }
    }
}

#[test]
fn a_body_that_its_game_disabled_stays_so() {
    let mut app = plain_app(0);
    let parked = body(&mut app, cube(), [24.0, 14.0, 8.0], Vec3::ZERO);
    steps(&mut app, 2);
    app.world_mut().entity_mut(parked).insert(RigidBodyDisabled);
    load(&mut app, EAST);
    steps(&mut app, 60);
    app.world_mut()
        .entity_mut(parked)
        .remove::<RigidBodyDisabled>();
    app.update();
    assert_near(place(&app, parked).y, 14.0, 0.01);
    steps(&mut app, 100);
    assert_near(place(&app, parked).y, 8.5, 0.02);
}

#[test]
fn a_character_waits_for_the_ground_however_far_it_would_fall() {
    let mut app = plain_app(0);
    let controller = KinematicCharacterController {
        translation: Some(Vec3::NEG_Y * 25.0),
        ..default()
    };
    let parts = (
        controller,
        RigidBody::KinematicPositionBased,
        Collider::capsule_y(0.5, 0.4),
    );
    let walker = app
        .world_mut()
        .spawn((parts, Transform::from_xyz(24.0, 28.0, 8.0)))
        .id();
    steps(&mut app, 30);
    assert!(is_held(&app, walker) && place(&app, walker).y == 28.0);
    load(&mut app, EAST);
    steps(&mut app, 4);
    assert!(!is_held(&app, walker));
    assert_near(place(&app, walker).y, 8.9, 0.06);
}

#[test]
fn a_crate_lands_on_a_world_that_is_still_streaming_in() {
    let mut app = app_of(plain_plugin(), default());
    let falling = body(&mut app, cube(), [500.0, 9.0, 500.0], Vec3::NEG_Y * 50.0);
    steps(&mut app, 10);
    app.world_mut()
        .entity_mut(falling)
        .insert(VoxelAnchor { radius: Some(1) });
    run_until(&mut app, |app| !is_held(app, falling));
    steps(&mut app, 60);
    assert_near(place(&app, falling).y, 8.5, 0.02);
}
