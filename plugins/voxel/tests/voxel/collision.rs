use bevy::prelude::*;
use playfield_core::Rng;
use playfield_voxel::{EditError, prelude::*};

use crate::common::*;

fn random_vector(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.unit(), rng.unit(), rng.unit()) * 2.0 - 1.0
}

fn rubble(centre: ColumnPos) -> VoxelWorld {
    let (mut world, mut rng) = (
        world_of(default(), &plain, height(32), centre, 2),
        Rng::new(1),
    );
    for _ in 0..2500 {
        let cell = centre.origin()
            + random_cell(&mut rng, IVec3::new(-20, 8, -20), IVec3::new(35, 24, 35));
        world.fill(cell, cell, id("brick")).unwrap();
    }
    world
}

#[test]
fn a_ray_stops_at_the_first_block_that_small_steps_would_meet() {
    let (world, mut rng, mut hits) = (rubble(default()), Rng::new(2), 0);
    for _ in 0..1000 {
        let origin =
            Vec3::new(8.0, 20.0, 8.0) + random_vector(&mut rng) * Vec3::new(10.0, 19.0, 10.0);
        let ray = Ray3d::new(origin, Dir3::new(random_vector(&mut rng)).unwrap());
        let hit = world.raycast(ray, 20.0);
        let clear = hit.map_or(20.0, |hit| hit.distance - 1e-3);
        for distance in (0..2000)
            .map(|step| step as f32 / 100.0)
            .take_while(|&it| it < clear)
        {
            assert_eq!(
                world.block(ray.get_point(distance).floor().as_ivec3()),
                Some(BlockId::AIR)
            );
        }
        if let Some(hit) = hit.filter(|hit| hit.distance > 0.0) {
            let from_middle = ray.get_point(hit.distance) - (hit.position.as_vec3() + 0.5);
            assert!((from_middle.dot(hit.normal.as_vec3()) - 0.5).abs() < 1e-4);
            assert!(from_middle.abs().max_element() < 0.5001 && hit.block != BlockId::AIR);
            hits += 1;
        }
    }
    assert!(hits > 300);
}

#[test]
fn odd_rays_end() {
    let mut world = plain_world();
    world.set_block(IVec3::new(0, 8, 0), id("water")).unwrap();
    let cast = |origin: Vec3, way| {
        world
            .raycast(Ray3d::new(origin, way), f32::INFINITY)
            .map(|it| it.position)
    };
    assert_eq!(
        cast(Vec3::new(0.0, 1e9, 0.0), Dir3::NEG_Y),
        Some(IVec3::new(0, 7, 0))
    );
    assert_eq!(cast(Vec3::new(0.5, -50.0, 0.5), Dir3::Y), Some(IVec3::ZERO));
    for way in [Dir3::Y, Dir3::X, Dir3::NEG_Z] {
        assert_eq!(cast(Vec3::Y * 9.0, way), None);
        assert_eq!(cast(Vec3::Y * 99.0, way), None);
        assert_eq!(cast(Vec3::NAN, way), None);
        assert_eq!(cast(Vec3::splat(f32::MAX), -way), None);
    }
}

#[test]
fn no_move_ends_inside_a_block_near_or_far_from_the_origin() {
    for centre in [ColumnPos::default(), ColumnPos::new(-60_000, 6_000)] {
        let (world, mut rng, mut stops) = (rubble(centre), Rng::new(3), 0);
        let mut feet = centre.origin().as_vec3() + Vec3::new(8.5, 26.0, 8.5);
        for _ in 0..5000 {
            let motion = (random_vector(&mut rng) - Vec3::Y * 0.2) * rng.pick(&[0.1, 1.0, 30.0]);
            let moved = world.move_body(BODY, feet, motion);
            assert!(!world.is_obstructed(BODY, moved.feet), "{feet} by {motion}");
            assert!(moved.feet.y >= 8.0 && (moved.blocked.any() || moved.feet == feet + motion));
            (feet, stops) = (moved.feet, stops + u32::from(moved.blocked.x));
        }
        assert!(stops > 100);
    }
}

#[test]
fn a_body_slides_along_a_thin_wall_at_any_speed() {
    let mut world = plain_world();
    world
        .fill(IVec3::new(5, 8, -20), IVec3::new(5, 12, 20), id("glass"))
        .unwrap();
    let start = Vec3::new(0.5, 9.0, 0.5);
    let moved = world.move_body(BODY, start, Vec3::new(1e30, -1e30, 3.0));
    assert!(moved.feet.abs_diff_eq(Vec3::new(4.68, 8.0, 3.5), 1e-5));
    assert_eq!(moved.blocked, BVec3::new(true, true, false));

    let at_the_edge = world.move_body(BODY, start, Vec3::NEG_X * 1e30).feet;
    assert!(at_the_edge.abs_diff_eq(Vec3::new(-31.68, 9.0, 0.5), 1e-5));
    assert_eq!(world.move_body(BODY, start, Vec3::NAN).feet, start);
}

#[test]
fn a_refused_edit_changes_nothing() {
    let mut world = plain_world();
    let brick = id("brick");
    let missing = EditError::NotLoaded(ColumnPos::new(3, 0));
    assert_eq!(
        world.fill(IVec3::ZERO, IVec3::new(60, 9, 0), brick),
        Err(missing)
    );
    assert_eq!(
        world.set_block(IVec3::Y * 32, brick),
        Err(EditError::OutsideHeight { y: 32, top: 31 })
    );
    assert_eq!(
        world.fill(IVec3::ZERO, IVec3::X * i32::MAX, brick),
        Err(EditError::OutsideRadius)
    );
    assert_eq!(
        world.set_block(IVec3::ZERO, BlockId(99)),
        Err(EditError::UnknownId(BlockId(99)))
    );
    assert_eq!(world.block(IVec3::ZERO), Some(id("stone")));
    assert_eq!(
        world.fill(IVec3::new(17, 8, 1), IVec3::new(-2, 7, -1), id("stone")),
        Ok(20 * 3)
    );
}
