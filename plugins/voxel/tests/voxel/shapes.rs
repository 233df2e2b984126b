//! Shapes and states in a spec, and what bodies and rays meet of them.

use bevy::prelude::*;
use playfield_core::Rng;
use playfield_voxel::{mesh::Face, prelude::*};

use crate::common::*;

const HATCH: &str = r#"(built_in: true, blocks: [
    (
        key: "hatch", name: "Hatch", turns: true, flips: true, used: "hatch.open",
        shape: Boxes([(from: (0, 0, 0), to: (16, 2, 16))]),
        states: [(key: "open", shape: Boxes([(from: (0, 0, 0), to: (16, 16, 2))]), used: "hatch")],
    ),
    (
        key: "bed", turns: true, parts: [(at: (0, 0, -1), state: "bed.head")],
        shape: Boxes([(from: (0, 0, 0), to: (16, 9, 16))]), states: [(key: "head")],
    ),
    (key: "oven", turns: true, tiles: (all: "stone", front: "brick")),
])"#;

/// Walks for a second, under gravity.
fn walk(world: &VoxelWorld, mut feet: Vec3, speed: Vec3, step: f32) -> Vec3 {
    for _ in 0..60 {
        feet = (world.move_body_stepping(BODY, feet, speed.with_y(-5.0) / 60.0, step)).feet;
        assert!(!world.is_obstructed(BODY, feet), "{feet}");
    }
    feet
}

#[test]
fn every_state_belongs_to_its_block_and_has_a_key_that_commands_take() {
    let (blocks, mut app) = (Blocks::default(), app_with(plain_plugin()));
    let counts = [
        "stone",
        "water",
        "stone_slab",
        "plank_stairs",
        "door",
        "torch",
    ]
    .map(|key| blocks.states(id(key)).len());
    assert_eq!(counts, [1, 9, 2, 8, 16, 5]);
    for &state in blocks.states(id("door")) {
        let key = &blocks[state].key;
        assert_eq!(blocks.base(state), id("door"));
        assert_eq!(blocks[state].name, "Door");
        assert_eq!(blocks.is_whole(state), !key.contains("upper"));
        command(&mut app, &format!("setblock 0 9 0 {key}")).unwrap();
        assert_eq!(command(&mut app, "getblock 0 9 0").as_ref(), Ok(key));
    }
}

#[test]
fn each_mistake_in_a_shape_or_state_names_its_block_and_line() {
    for (fields, cause) in [
        ("shape: Boxes([])", "`a` must have 1 to 32 boxes"),
        (
            "shape: Boxes([(from: (0, 0, 0), to: (17, 1, 1))])",
            "`a` has a box",
        ),
        (
            "shape: Boxes([(from: (0, 2, 0), to: (1, 2, 1))])",
            "`a` has a box",
        ),
        (
            "shape: Boxes([(from: (0, 0, 0), to: (1, 1, 1), lean: -1)])",
            "`a` has a box",
        ),
        ("shape: Cross, occlusion: Full", "`a` can be seen through"),
        ("flows: 3", "`a` flows, so"),
        ("flows: 15", "15 is outside 0 to 14"),
        (r#"used: "tin""#, "`a` names `tin`, which is not a state"),
        (
            r#"stacks_into: "b""#,
            "`a` stacks into the unknown block `b`",
        ),
        (
            r#"states: [(key: "b"), (key: "b")]"#,
            "`a.b` is defined twice",
        ),
        (
            r#"turns: true, states: [(key: "east")]"#,
            "`a.east` is defined twice",
        ),
        (r#"states: [(key: "b", used: "a.c")]"#, "`a.b` names `a.c`"),
        (
            r#"parts: [(at: (0, 1, 0), state: "a")]"#,
            "`a` has the part `a`",
        ),
        (
            r#"parts: [(at: (0, 0, 0), state: "a.b")], states: [(key: "b")]"#,
            "`a` fills the cell [0, 0, 0] twice",
        ),
        (
            r#"parts: [(at: (0, 1, 0), state: "a.b")], used: "a.c", states: [(key: "b"), (key: "c")]"#,
            "does not fill the same cells",
        ),
    ] {
        let spec =
            format!("(blocks: [\n(key: \"tin\"),\n(key: \"a\", {fields}),\n(key: \"z\"),\n])");
        let error = Blocks::from_ron(&spec).unwrap_err();
        assert!(
            error.line == Some(3) && error.cause.contains(cause),
            "{fields}: {error}"
        );
    }
}

#[test]
fn states_are_pinned_after_an_old_lock_and_follow_a_migration() {
    let old = r#"["air", "tin", "vane", "clay"]"#;
    let spec = r#"(blocks: [(key: "vane", turns: true), (key: "tin"), (key: "clay")])"#;
    let blocks = Blocks::from_ron_locked(spec, old).unwrap();
    let ids = ["tin", "vane", "clay", "vane.east", "vane.west"].map(|it| blocks.id(it).unwrap().0);
    assert_eq!(ids, [1, 2, 3, 4, 6]);

    let lock = r#"["air", "vane", "vane.east", "fan", "fan.east"]"#;
    let spec =
        r#"(blocks: [(key: "cock", turns: true)], migrations: {"vane": "cock", "fan": "air"})"#;
    let blocks = Blocks::from_ron_locked(spec, lock).unwrap();
    assert_eq!(blocks.id("vane.east"), blocks.id("cock.east"));
    assert_eq!(blocks.id("fan.east"), Ok(BlockId::AIR));
    assert_eq!(blocks.base(BlockId(2)), blocks.id("cock").unwrap());
}

#[test]
fn a_strangers_own_blocks_are_placed_used_and_broken() {
    let blocks = Blocks::from_ron(HATCH).unwrap();
    let id = |key| blocks.id(key).unwrap();
    let floor = id("stone");
    let ground = move |canvas: &mut Canvas| canvas.layers(0..8).as_flattened_mut().fill(floor);
    let mut world = world_of(blocks.clone(), &ground, height(32), default(), 1);
    let cell = IVec3::new(3, 8, 3);
    let eastwards = aim(&world, Vec3::new(2.5, 9.0, 3.5), Vec3::new(3.5, 8.0, 3.5));

    let bed = world.plan_placing(id("bed"), eastwards).unwrap();
    assert_eq!(
        bed,
        [
            (cell, id("bed.east")),
            (cell + IVec3::X, id("bed.head.east"))
        ]
    );
    world.apply_plan(&bed).unwrap();
    world
        .apply_plan(&world.plan_breaking(cell + IVec3::X))
        .unwrap();
    assert_eq!(world.block(cell), Some(BlockId::AIR));

    let hatch = world.plan_placing(id("hatch"), eastwards).unwrap();
    world.apply_plan(&hatch).unwrap();
    let land =
        |world: &VoxelWorld| world.move_body(BODY, Vec3::new(3.5, 12.0, 3.5), Vec3::Y * -9.0);
    assert_eq!(land(&world).feet.y, 8.125);
    world.apply_plan(&world.plan_using(cell).unwrap()).unwrap();
    assert_eq!(land(&world).feet.y, 8.0);
    assert_eq!(blocks.boxes(id("hatch.open.east"))[0].min.x, 0.875);

    world.set_block(cell, BlockId::AIR).unwrap();
    let oven = &blocks[world.plan_placing(id("oven"), eastwards).unwrap()[0].1];
    assert_eq!(oven.tile(Face::West), Some("brick"));
    assert_eq!(oven.tile(Face::South), Some("stone"));
    let thicker = Blocks::from_ron(&HATCH.replace("16, 2, 16", "16, 3, 16")).unwrap();
    assert_ne!(blocks.fingerprint(), thicker.fingerprint());
}

#[test]
fn a_ray_meets_shapes_and_plants_and_passes_water() {
    let mut world = plain_world();
    for (x, key) in [
        (2, "water.5"),
        (3, "stone_slab"),
        (4, "stone_stairs.east"),
        (6, "red_flower"),
    ] {
        put(&mut world, [x, 8, 0], key);
    }
    let cast = |from: [f32; 3], way| {
        let hit = world.raycast(Ray3d::new(from.into(), way), 9.0).unwrap();
        (hit.position.x, hit.normal, hit.distance)
    };
    assert_eq!(cast([0.0, 8.25, 0.5], Dir3::X), (3, IVec3::NEG_X, 3.0));
    assert_eq!(cast([0.0, 8.75, 0.5], Dir3::X), (4, IVec3::NEG_X, 4.5));
    assert_eq!(cast([3.5, 10.0, 0.5], Dir3::NEG_Y), (3, IVec3::Y, 1.5));
    assert_eq!(cast([3.5, 8.25, 0.5], Dir3::Y), (3, IVec3::ZERO, 0.0));
    assert_eq!(cast([8.0, 8.5, 0.5], Dir3::NEG_X), (6, IVec3::X, 1.125));
    assert_eq!(
        world.raycast(Ray3d::new(Vec3::new(0.0, 8.75, 0.5), Dir3::X), 4.4),
        None
    );
}

#[test]
fn a_body_climbs_stairs_but_not_a_wall_and_passes_an_open_door() {
    let mut world = plain_world();
    put(&mut world, [1, 8, 0], "plank_stairs.east");
    put(&mut world, [2, 8, 0], "planks");
    put(&mut world, [3, 9, 0], "planks");
    let (start, east) = (Vec3::new(0.5, 8.0, 0.5), Vec3::X * 3.0);
    let stops_at =
        |step, x, y| walk(&world, start, east, step).abs_diff_eq(Vec3::new(x, y, 0.5), 1e-3);
    assert!(stops_at(0.0, 0.68, 8.0) && stops_at(0.55, 2.68, 9.0) && stops_at(1.05, 3.5, 10.0));
    let in_the_air = world.move_body_stepping(BODY, start.with_y(8.2), east / 9.0, 0.55);
    assert!(in_the_air.blocked.x && in_the_air.feet.y == 8.2);

    put(&mut world, [1, 8, 5], "door.east");
    put(&mut world, [1, 9, 5], "door.upper.east");
    put(&mut world, [2, 8, 5], "tall_grass");
    let start = start.with_z(5.5);
    assert!(walk(&world, start, east, 0.55).x < 0.7);
    world
        .apply_plan(&world.plan_using(IVec3::new(1, 8, 5)).unwrap())
        .unwrap();
    assert!(walk(&world, start, east, 0.55).x > 3.4);

    let obstructs =
        |key, y| world.would_obstruct(IVec3::ZERO, id(key), BODY, Vec3::new(0.5, y, 0.5));
    assert!(obstructs("stone_slab", 0.49) && obstructs("stone_slab.top", 0.5));
    assert!(!obstructs("stone_slab", 0.5) && !obstructs("torch", 0.0));
}

#[test]
fn no_move_ends_inside_a_shape() {
    let (mut world, mut rng) = (plain_world(), Rng::new(4));
    for _ in 0..5000 {
        let cell = random_cell(&mut rng, IVec3::new(-32, 8, -32), IVec3::new(47, 10, 47));
        world.fill(cell, cell, random_block(&mut rng)).unwrap();
    }
    let (mut feet, mut climbs) = (Vec3::new(8.5, 12.0, 8.5), 0);
    for _ in 0..20_000 {
        let way = Vec3::new(rng.unit() - 0.5, -rng.unit(), rng.unit() - 0.5);
        let motion = way * rng.pick(&[0.2, 2.0, 9.0]);
        let moved = world.move_body_stepping(BODY, feet, motion, rng.pick(&[0.55, 1.05]));
        assert!(!world.is_obstructed(BODY, moved.feet), "{feet} by {motion}");
        assert!(moved.feet.y >= 8.0 && moved.feet.y < feet.y + 1.06);
        (feet, climbs) = (moved.feet, climbs + u32::from(moved.feet.y > feet.y));
    }
    assert!(climbs > 200, "{climbs}");
}
