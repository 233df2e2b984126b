use bevy::prelude::*;
use playfield_core::Rng;
use playfield_voxel::{Placing, Plan, prelude::*};

use crate::common::*;

const EYES: Vec3 = Vec3::new(0.5, 9.6, 0.5);

/// The keys that placing `key` would set, aiming at `point`.
fn placed(world: &VoxelWorld, key: &str, point: [f32; 3]) -> Vec<([i32; 3], String)> {
    let plan = world.plan_placing(id(key), aim(world, EYES, point.into()));
    let keys = plan.into_iter().flatten();
    keys.map(|(cell, it)| (cell.into(), world.blocks()[it].key.clone()))
        .collect()
}

fn positions(plan: Plan) -> Vec<[i32; 3]> {
    plan.into_iter().map(|(cell, _)| cell.into()).collect()
}

#[test]
fn the_aim_picks_the_state() {
    let mut world = plain_world();
    put(&mut world, [3, 9, 0], "brick");
    put(&mut world, [0, 12, 0], "brick");
    put(&mut world, [-2, 8, 2], "tall_grass");
    put(&mut world, [2, 8, -2], "water");
    put(&mut world, [2, 8, 2], "stone_slab");
    for (key, point, cell, state) in [
        ("plank_stairs", [0.5, 8.0, -2.5], [0, 8, -3], "plank_stairs"),
        (
            "plank_stairs",
            [0.5, 8.0, 3.5],
            [0, 8, 3],
            "plank_stairs.south",
        ),
        (
            "plank_stairs",
            [3.0, 9.8, 0.5],
            [2, 9, 0],
            "plank_stairs.top.east",
        ),
        ("chest.south", [-2.5, 8.0, 0.5], [-3, 8, 0], "chest.west"),
        ("stone_slab", [3.0, 9.2, 0.5], [2, 9, 0], "stone_slab"),
        ("stone_slab", [3.0, 9.8, 0.5], [2, 9, 0], "stone_slab.top"),
        ("stone_slab", [0.5, 12.0, 0.5], [0, 11, 0], "stone_slab.top"),
        ("stone_slab", [2.5, 8.5, 2.5], [2, 8, 2], "stone"),
        ("plank_slab", [2.5, 8.5, 2.5], [2, 9, 2], "plank_slab"),
        ("torch", [3.0, 9.5, 0.5], [2, 9, 0], "torch.wall.east"),
        ("torch", [1.5, 8.0, 0.5], [1, 8, 0], "torch"),
        ("brick", [-1.5, 8.4, 2.5], [-2, 8, 2], "brick"),
        ("brick", [2.5, 8.0, -1.5], [2, 8, -2], "brick"),
    ] {
        assert_eq!(placed(&world, key, point), [(cell, state.into())]);
    }
    let door = [([-3, 8, 0], "door.west"), ([-3, 9, 0], "door.upper.west")];
    assert_eq!(
        placed(&world, "door", [-2.5, 8.0, 0.5]),
        door.map(|(cell, key)| (cell, key.into()))
    );
}

#[test]
fn nothing_is_placed_without_room_or_support() {
    let mut world = plain_world();
    put(&mut world, [3, 9, 0], "brick");
    put(&mut world, [0, 12, 0], "brick");
    put(&mut world, [2, 8, 2], "stone_slab");
    put(&mut world, [0, 8, 2], "torch");
    for (key, point) in [
        ("door", [3.1, 8.0, 0.5]),
        ("door", [3.0, 9.5, 0.5]),
        ("torch", [0.5, 12.0, 0.5]),
        ("red_flower", [2.5, 8.5, 2.5]),
        ("brick", [0.1, 8.0, 2.1]),
        ("air", [1.5, 8.0, 0.5]),
    ] {
        assert_eq!(placed(&world, key, point), [], "{key} at {point:?}");
    }
    put(&mut world, [0, 30, 0], "brick");
    let at_the_top = aim(&world, EYES.with_y(33.0), EYES);
    assert_eq!(world.plan_placing(id("door"), at_the_top), None);
}

#[test]
fn any_aim_from_the_network_is_safe() {
    let (world, mut rng, mut plans) = (plain_world(), Rng::new(1), 0);
    for _ in 0..50_000 {
        let mut whole =
            |usual: i32| rng.pick(&[usual, usual, usual, usual, -1, 2, i32::MIN, i32::MAX]);
        let [against, normal] = [[0, 7, 0], [0, 1, 0]].map(|it| IVec3::from(it.map(&mut whole)));
        let mut real = |_| rng.pick(&[0.0, -1.0, 8.5, f32::NAN, f32::INFINITY, f32::MIN]);
        let [point, look] = [(); 2].map(|()| Vec3::from([(); 3].map(&mut real)));
        let placing = Placing {
            against,
            normal,
            point,
            look,
        };
        if let Some(plan) = world.plan_placing(BlockId(rng.range(0..=90) as u16), placing) {
            assert!(against.y == 7 && normal == IVec3::Y && plan[0].0 == against + normal);
            plans += 1;
        }
        assert!(world.plan_breaking(against).len() <= 1 && world.plan_using(against).is_none());
        assert_eq!(
            (world.liquid_at(point), world.current_at(point)),
            (None, Vec3::ZERO)
        );
    }
    assert!(plans > 500, "{plans}");
}

#[test]
fn breaking_takes_the_rest_of_a_block_and_all_that_rested_on_it() {
    let mut world = plain_world();
    put(&mut world, [0, 9, 0], "brick");
    put(&mut world, [0, 10, 0], "door.open");
    put(&mut world, [0, 11, 0], "door.open.upper");
    put(&mut world, [1, 9, 0], "torch.wall.west");
    put(&mut world, [-1, 9, 0], "torch.wall.west");
    let broken = |world: &VoxelWorld, y| positions(world.plan_breaking(IVec3::Y * y));
    assert_eq!(
        broken(&world, 9),
        [[0, 9, 0], [1, 9, 0], [0, 10, 0], [0, 11, 0]]
    );
    assert_eq!(broken(&world, 11), [[0, 11, 0], [0, 10, 0]]);
    put(&mut world, [0, 10, 0], "brick");
    assert_eq!(broken(&world, 11), [[0, 11, 0]]);
    assert_eq!(world.plan_using(IVec3::Y * 11), None);
}

#[test]
fn a_chain_of_support_is_followed_only_so_far() {
    let blocks = Blocks::from_ron(r#"(blocks: [(key: "reed", support: Floor)])"#).unwrap();
    let reeds = |canvas: &mut Canvas| canvas.fill_spot(IVec2::ZERO, 0..1000, BlockId(1));
    let world = world_of(blocks, &reeds, height(1024), default(), 0);
    assert_eq!(world.plan_breaking(IVec3::ZERO).len(), 256);
}

#[test]
fn a_plant_is_not_placed_over_its_like() {
    let mut world = plain_world();
    put(&mut world, [0, 7, 0], "grass");
    put(&mut world, [0, 8, 0], "tall_grass");
    let placing = Placing {
        against: IVec3::new(0, 8, 0),
        normal: IVec3::Y,
        point: Vec3::new(0.5, 8.5, 0.5),
        look: Vec3::NEG_Y,
    };
    assert_eq!(
        ["tall_grass", "brick"].map(|it| world.plan_placing(id(it), placing).is_some()),
        [false, true]
    );
}

#[test]
fn a_door_opens_and_shuts_from_either_half() {
    let mut world = plain_world();
    put(&mut world, [0, 8, 0], "door.south");
    put(&mut world, [0, 9, 0], "door.upper.south");
    let (lower, upper) = (IVec3::Y * 8, IVec3::Y * 9);
    let opened = world.plan_using(upper).unwrap();
    assert_eq!(
        opened,
        [
            (upper, id("door.open.upper.south")),
            (lower, id("door.open.south"))
        ]
    );
    world.apply_plan(&opened).unwrap();
    assert_eq!(
        world.plan_using(lower).unwrap(),
        [(lower, id("door.south")), (upper, id("door.upper.south"))]
    );
    assert!(
        world
            .apply_plan(&[(lower, BlockId::AIR), (IVec3::NEG_Y, BlockId::AIR)])
            .is_err()
    );
    assert_eq!(world.block(lower), Some(id("door.open.south")));
}
