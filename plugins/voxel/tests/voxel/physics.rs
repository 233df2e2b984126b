//! Rapier's bodies on the terrain.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_rapier3d::prelude::*;
use playfield_core::Rng;
use playfield_voxel::{physics::TerrainGroups, prelude::*};

use crate::{common::*, rapier::*};

/// What Rapier's ray meets below `from`, and at which height.
fn ground_under(app: &mut App, from: Vec3) -> Option<(Entity, f32)> {
    let cast = move |context: ReadRapierContext| {
        (context.single().unwrap()).cast_ray(
            from,
            Vec3::NEG_Y,
            40.0,
            true,
            QueryFilter::only_fixed(),
        )
    };
    let hit = app.world_mut().run_system_once(cast).unwrap();
    hit.map(|(entity, distance)| (entity, from.y - distance))
}

#[test]
fn a_crate_lands_whichever_schedule_rapier_runs_in() {
    let rapier = RapierPhysicsPlugin::default;
    for rapier in [
        rapier(),
        rapier().in_fixed_schedule(),
        rapier().in_schedule(Update),
    ] {
        let mut app = app_of(plain_plugin(), rapier);
        load(&mut app, default());
        let falling = body(&mut app, cube(), [8.0, 12.0, 8.0], Vec3::ZERO);
        steps(&mut app, 100);
        assert_near(place(&app, falling).y, GROUND + 0.5, 0.02);
    }
}

#[test]
fn colliders_exist_only_near_bodies() {
    let mut app = plain_app(4);
    steps(&mut app, 2);
    assert!(all::<TerrainCollider>(&mut app).is_empty());
    let near = body(&mut app, cube(), [24.0, 8.5, 8.0], Vec3::ZERO);
    app.update();
    let [ground] = all::<TerrainCollider>(&mut app)[..] else {
        panic!("one section is near the crate");
    };
    assert_eq!(
        app.world().get::<TerrainCollider>(ground).unwrap().corner,
        IVec3::X * 16
    );
    assert_eq!(
        ground_under(&mut app, Vec3::new(20.0, 12.0, 4.0)),
        Some((ground, GROUND))
    );
    app.world_mut().despawn(near);
    steps(&mut app, 70);
    assert!(all::<TerrainCollider>(&mut app).is_empty());
    assert_eq!(ground_under(&mut app, Vec3::new(20.0, 12.0, 4.0)), None);
}

#[test]
fn colliders_have_the_shapes_of_the_blocks() {
    let (mut app, mut rng) = (plain_app(1), Rng::new(4));
    for _ in 0..1500 {
        let cell = random_cell(&mut rng, IVec3::new(-6, 8, -6), IVec3::new(5, 19, 5));
        voxels(&mut app)
            .set_block(cell, random_block(&mut rng))
            .unwrap();
    }
    app.world_mut()
        .spawn((TerrainReach(12.0), Transform::from_xyz(0.0, 12.0, 0.0)));
    app.update();
    let (blocks, mut shaped) = (Blocks::default(), 0);
    for _ in 0..400 {
        let from = Vec3::new(rng.unit() * 12.0 - 6.0, 22.0, rng.unit() * 12.0 - 6.0);
        let ray = Ray3d::new(from, Dir3::NEG_Y);
        let hit = voxels(&mut app)
            .raycast_with(ray, 40.0, |it| blocks[it].collides)
            .unwrap();
        assert_near(
            ground_under(&mut app, from).unwrap().1,
            from.y - hit.distance,
            1e-3,
        );
        shaped += usize::from(hit.distance.fract() != 0.0);
    }
    assert!(shaped > 20);
}

#[test]
fn bodies_rest_on_slabs_and_stairs_and_sink_through_water_and_plants() {
    let mut app = plain_app(0);
    let cases = [
        ("stone_slab", 0.5),
        ("stone_stairs", 0.5),
        ("stone_stairs.south", 1.0),
        ("water", 0.0),
        ("tall_grass", 0.0),
    ];
    let boxes = cases.iter().zip((2..).step_by(2)).map(|(&(key, top), x)| {
        put(&mut voxels(&mut app), [x, 8, 8], key);
        let small = Collider::cuboid(0.2, 0.2, 0.2);
        (
            body(&mut app, small, [x as f32 + 0.5, 10.0, 8.75], Vec3::ZERO),
            top,
        )
    });
    let boxes: Vec<_> = boxes.collect();
    steps(&mut app, 90);
    for (small, top) in boxes {
        assert_near(place(&app, small).y, GROUND + top + 0.2, 0.02);
    }
}

#[test]
fn an_edit_wakes_the_body_on_it_in_the_very_next_step() {
    // A part of a section, and then all of it.
    for (first, last) in [([7, 5, 7], [9, 7, 9]), ([0, 0, 0], [15, 7, 15])] {
        let mut app = plain_app(0);
        let sleeper = body(&mut app, cube(), [8.5, 8.5, 8.5], Vec3::ZERO);
        steps(&mut app, 150);
        let is_asleep = |app: &App| app.world().get::<Sleeping>(sleeper).unwrap().sleeping;
        fill(&mut app, [1, 8, 1], [1, 8, 1], "water");
        app.update();
        assert!(is_asleep(&app), "water changes no collider");
        fill(&mut app, first, last, "air");
        app.update();
        assert!(velocity(&app, sleeper).y < -0.1);
        steps(&mut app, 60);
        assert!(place(&app, sleeper).y < 5.6);
    }
}

#[test]
fn a_column_that_is_replaced_whole_is_rebuilt() {
    let mut app = plain_app(0);
    fill(&mut app, [4, 8, 4], [12, 10, 12], "stone");
    let high = body(&mut app, cube(), [8.0, 11.5, 8.0], Vec3::ZERO);
    steps(&mut app, 150);
    assert_near(place(&app, high).y, 11.5, 0.02);
    load(&mut app, default());
    steps(&mut app, 90);
    assert_near(place(&app, high).y, 8.5, 0.02);
}

#[test]
fn fast_bodies_stop_at_a_door_and_at_the_ground() {
    let mut app = plain_app(2);
    fill(&mut app, [-16, 8, 16], [31, 24, 16], "door");
    let mut shots = Vec::new();
    for (x, speed) in [(-8.0, 30.0), (4.0, 120.0), (16.0, 390.0)] {
        shots.push(body(
            &mut app,
            Collider::ball(0.1),
            [x, 14.0, -9.0],
            Vec3::Z * speed,
        ));
        shots.push(body(
            &mut app,
            cube(),
            [x + 3.0, 14.0, -9.0],
            Vec3::Z * speed,
        ));
        shots.push(body(
            &mut app,
            solid_grid([4; 3], 0.25),
            [x + 6.0, 14.0, -9.0],
            Vec3::Z * speed,
        ));
        shots.push(body(&mut app, cube(), [x, 30.0, 0.0], Vec3::NEG_Y * speed));
    }
    for _ in 0..90 {
        app.update();
        for place in shots.iter().map(|&it| place(&app, it)) {
            assert!(place.z < 17.0 && place.y > GROUND, "{place}");
        }
    }
}

#[test]
fn a_tumbling_heap_on_rough_ground_comes_to_rest_above_it() {
    let (mut app, mut rng) = (plain_app(2), Rng::new(9));
    for cell in cells(IVec3::new(-8, 8, -8), IVec3::new(7, 8, 7)) {
        let key = rng.pick(&[
            "air",
            "air",
            "stone",
            "stone_slab",
            "stone_stairs",
            "stone_stairs.east",
        ]);
        put(&mut voxels(&mut app), cell.into(), key);
    }
    let heap: Vec<_> = (0..48)
        .map(|index| {
            let start = [
                (index % 7) as f32 * 2.0 - 6.0,
                12.0 + rng.unit() * 10.0,
                (index / 7) as f32 * 2.0 - 6.0,
            ];
            let entity = match index % 3 {
                0 => body(&mut app, cube(), start, Vec3::ZERO),
                1 => body(
                    &mut app,
                    Collider::cuboid(0.15, 0.15, 0.15),
                    start,
                    Vec3::ZERO,
                ),
                _ => body(&mut app, solid_grid([5, 3, 4], 0.25), start, Vec3::ZERO),
            };
            let spin = Vec3::new(rng.unit(), rng.unit(), rng.unit()) * 6.0;
            app.world_mut().get_mut::<Velocity>(entity).unwrap().angular = spin;
            entity
        })
        .collect();
    steps(&mut app, 420);
    for entity in heap {
        let place = place(&app, entity);
        assert!(velocity(&app, entity).length() < 0.05, "at {place}");
        assert!(
            place.y > ground_under(&mut app, place.with_y(12.0)).unwrap().1 + 0.1,
            "{place}"
        );
    }
}

#[test]
fn a_body_that_is_built_over_comes_out_on_top() {
    let mut app = plain_app(0);
    let small = body(&mut app, Collider::ball(0.2), [3.5, 8.2, 3.5], Vec3::ZERO);
    let deep = body(&mut app, cube(), [10.5, 8.5, 10.5], Vec3::ZERO);
    let grid = body(
        &mut app,
        solid_grid([3; 3], 0.3),
        [3.5, 8.45, 10.5],
        Vec3::ZERO,
    );
    steps(&mut app, 150);
    fill(&mut app, [2, 8, 2], [4, 8, 4], "stone");
    fill(&mut app, [7, 8, 7], [14, 18, 14], "stone");
    fill(&mut app, [3, 8, 10], [3, 8, 10], "stone");
    steps(&mut app, 60);
    for (entity, height) in [(small, 9.2), (deep, 19.5), (grid, 9.45)] {
        assert_near(place(&app, entity).y, height, 0.03);
    }
}

#[test]
fn a_character_walks_over_seams_and_up_a_slab() {
    let mut app = plain_app(1);
    fill(&mut app, [18, 8, 0], [24, 8, 15], "stone_slab");
    fill(&mut app, [24, 8, 0], [24, 12, 15], "stone");
    let controller = KinematicCharacterController {
        autostep: Some(CharacterAutostep {
            max_height: CharacterLength::Absolute(0.6),
            ..default()
        }),
        ..default()
    };
    let start = Transform::from_xyz(8.0, 9.0, 8.0);
    let walker = app
        .world_mut()
        .spawn((controller, Collider::cuboid(0.3, 0.9, 0.3), start))
        .id();
    for _ in 0..220 {
        let mut controller = app
            .world_mut()
            .get_mut::<KinematicCharacterController>(walker)
            .unwrap();
        controller.translation = Some(Vec3::new(0.1, -0.05, 0.0));
        app.update();
    }
    assert_near(place(&app, walker).x, 23.7, 0.06);
    assert_near(place(&app, walker).y, 9.4, 0.06);
}

#[test]
fn a_car_on_four_rays_drives_across_sections() {
    fn suspend(
        context: ReadRapierContext,
        car: Single<(&Transform, &Velocity, &mut ExternalImpulse)>,
    ) {
        let (place, velocity, mut impulse) = car.into_inner();
        for wheel in [(-1.0, -0.5), (-1.0, 0.5), (1.0, -0.5), (1.0, 0.5)] {
            let from = place.transform_point(Vec3::new(wheel.0, 0.0, wheel.1));
            let context = context.single().unwrap();
            let hit = context.cast_ray(from, Vec3::NEG_Y, 1.5, true, QueryFilter::only_fixed());
            let sinking = velocity.linear_velocity_at_point(from, place.translation).y;
            let force = hit.map_or(0.0, |(_, gap)| (1.5 - gap) * 10.0 - sinking * 2.0);
            *impulse += ExternalImpulse::at_point(Vec3::Y * force * DT, from, place.translation);
        }
    }
    let mut app = plain_app(3);
    fill(&mut app, [-32, 15, 0], [63, 15, 15], "stone");
    app.add_systems(FixedUpdate, suspend.before(PhysicsSet::SyncBackend));
    let chassis = (Collider::cuboid(1.0, 0.25, 0.5), ExternalImpulse::default());
    let car = body(&mut app, chassis, [-20.0, 17.25, 8.0], Vec3::X * 30.0);
    for _ in 0..120 {
        app.update();
        assert_near(place(&app, car).y, 17.25, 0.05);
    }
    assert!(place(&app, car).x > 39.0);
}

#[test]
fn friction_is_a_setting_and_groups_are_a_resource() {
    let mut app = plain_app(1);
    app.insert_resource(TerrainGroups(CollisionGroups::new(
        Group::GROUP_2,
        Group::ALL,
    )));
    let shy = (cube(), CollisionGroups::new(Group::ALL, Group::GROUP_1));
    let ghost = body(&mut app, shy, [4.0, 8.5, 4.0], Vec3::ZERO);
    let sled = body(&mut app, cube(), [2.0, 8.5, 8.0], Vec3::ZERO);
    let [rough, smooth] = ["1.5", "0"].map(|friction| {
        command(&mut app, &format!("set voxel.physics.friction {friction}")).unwrap();
        steps(&mut app, 2);
        let start = place(&app, sled).x;
        app.world_mut().get_mut::<Velocity>(sled).unwrap().linear = Vec3::X * 3.0;
        steps(&mut app, 100);
        place(&app, sled).x - start
    });
    assert!(smooth > rough * 3.0, "{smooth} and {rough}");
    assert!(place(&app, ghost).y < 0.0);
}

#[test]
fn absurd_bodies_do_no_harm() {
    let mut app = plain_app(1);
    let usual = body(&mut app, cube(), [8.0, 9.0, 8.0], Vec3::ZERO);
    body(&mut app, cube(), [1e12, 9.0, -1e12], Vec3::ZERO);
    body(&mut app, cube(), [4.0, 20.0, 4.0], Vec3::Y * 1e9);
    body(&mut app, Collider::ball(1e4), [0.0, -1e5, 0.0], Vec3::ZERO);
    app.world_mut().spawn(TerrainReach(f32::NAN));
    app.world_mut().spawn(TerrainReach(1e9));
    steps(&mut app, 60);
    assert_near(place(&app, usual).y, 8.5, 0.02);
}

#[test]
fn bodies_and_explosions_keep_their_places_when_the_origin_moves() {
    let rapier = RapierPhysicsPlugin::default;
    for rapier in [rapier(), rapier().in_fixed_schedule()] {
        let mut app = app_of(plain_plugin(), rapier);
        (ColumnPos::new(128, 0).square(1)).for_each(|it| load(&mut app, it));
        fill(&mut app, [2056, 8, 8], [2056, 11, 8], "stone");
        let perched = body(&mut app, cube(), [2056.5, 12.5, 8.5], Vec3::ZERO);
        steps(&mut app, 10);
        app.world_mut().entity_mut(perched).insert(FloatingOrigin);
        steps(&mut app, 60);
        assert_eq!(voxels(&mut app).origin().x, 2048);
        assert!(place(&app, perched).distance(Vec3::new(8.5, 12.5, 8.5)) < 0.02);
        command(&mut app, "explode 2056.5 10.5 8.5 2").unwrap();
        steps(&mut app, 2);
        assert_eq!(
            voxels(&mut app).block(IVec3::new(2056, 11, 8)),
            Some(BlockId::AIR)
        );
        assert!(velocity(&app, perched).y > 3.0);
    }
}

#[test]
fn the_frame_of_a_shift_moves_no_crater_and_swings_no_hanging_crate() {
    let mut app = app_of(plain_plugin(), RapierPhysicsPlugin::default());
    (ColumnPos::new(128, 0).square(1)).for_each(|it| load(&mut app, it));
    let hook = (
        RigidBody::KinematicPositionBased,
        Transform::from_xyz(2070.0, 20.0, 8.0),
    );
    let hook = app.world_mut().spawn(hook).id();
    let hanging = body(&mut app, cube(), [2070.0, 18.0, 8.0], Vec3::ZERO);
    let rope = SphericalJointBuilder::new().local_anchor2(Vec3::Y * 2.0);
    app.world_mut()
        .entity_mut(hanging)
        .insert(ImpulseJoint::new(hook, rope));
    steps(&mut app, 10);

    app.world_mut().entity_mut(hook).insert(FloatingOrigin);
    app.add_systems(
        Update,
        (|mut blasts: MessageWriter<Explosion>| {
            blasts.write(Explosion::new(Vec3::new(2052.5, 7.5, 8.5), 2.0).unwrap());
        })
        .run_if(run_once),
    );
    for _ in 0..10 {
        app.update();
        assert!(place(&app, hanging).distance(Vec3::new(22.0, 18.0, 8.0)) < 0.05);
    }
    assert_eq!(
        voxels(&mut app).block(IVec3::new(2052, 7, 8)),
        Some(BlockId::AIR)
    );
}
