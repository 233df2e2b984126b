use std::collections::HashMap;

use bevy::prelude::*;
use playfield_core::Rng;
use playfield_voxel::{
    Occlusion, Pass, RecipeTerrain, Shape,
    mesh::{Corner, Face, Mesher, Quad},
    prelude::*,
};

use crate::common::*;

type Faces = HashMap<(IVec3, Face), (BlockId, [Corner; 4])>;

fn mesh(world: &VoxelWorld, at: ColumnPos, y: usize) -> Vec<Quad> {
    let mut quads = Vec::new();
    Mesher::new(world.blocks()).mesh(&world.neighbourhood(at).unwrap(), y, &mut quads);
    quads
}

/// Cuts the quads of the cubes in the column at the origin back into single faces.
fn meshed_faces(world: &VoxelWorld) -> Faces {
    let mut faces = Faces::new();
    for y in 0..world.height().sections() {
        for quad in mesh(world, default(), y)
            .into_iter()
            .filter(|it| !it.is_patch())
        {
            let ([u, v], corners, size) = (quad.face().tangents(), quad.corners(), quad.size());
            assert!(size.x == 1 || (corners[0], corners[2]) == (corners[1], corners[3]));
            assert!(size.y == 1 || (corners[0], corners[1]) == (corners[2], corners[3]));
            let first = quad.first_cell() + IVec3::Y * 16 * y as i32;
            for cell in cells(first, first + u * (size.x - 1) + v * (size.y - 1)) {
                assert!(
                    faces
                        .insert((cell, quad.face()), (quad.block(), corners))
                        .is_none()
                );
            }
        }
    }
    faces
}

/// Each face of the column at the origin, worked out alone.
fn expected_faces(world: &VoxelWorld) -> Faces {
    let block = |cell| &world.blocks()[world.block(cell).unwrap()];
    let opaque = |cell| block(cell).occlusion() == Occlusion::Full;
    let is_cube = |cell| block(cell).shape == Shape::Cube;
    let corner = |front: IVec3, u: IVec3, v: IVec3| {
        let sealed = opaque(front + u) && opaque(front + v);
        let beside = [
            front + u,
            front + v,
            if sealed { front + u } else { front + u + v },
        ];
        let open = beside.into_iter().filter(|&it| !opaque(it)).chain([front]);
        let lights: Vec<_> = open.map(|it| world.light(it).unwrap()).collect();
        let mean = |sum: u8| f32::from(sum) / lights.len() as f32;
        Corner {
            sky: mean(lights.iter().map(|it| it.sky).sum()),
            block: mean(lights.iter().map(|it| it.block).sum()),
            occluders: beside
                .iter()
                .filter(|&&it| opaque(it) || block(it).pass == Pass::Cutout && is_cube(it))
                .count() as u8,
        }
    };
    let mut faces = Faces::new();
    for cell in cells(IVec3::ZERO, IVec3::new(15, world.height().blocks() - 1, 15)) {
        let own = world.block(cell).unwrap();
        for face in Face::ALL {
            let (front, [u, v]) = (cell + face.normal(), face.tangents());
            let like = block(cell).occlusion() == Occlusion::Own
                && world.blocks().base(world.block(front).unwrap()) == own;
            if own != BlockId::AIR && is_cube(cell) && !opaque(front) && !like {
                let corners =
                    [(-u, -v), (u, -v), (-u, v), (u, v)].map(|(u, v)| corner(front, u, v));
                faces.insert((cell, face), (own, corners));
            }
        }
    }
    faces
}

/// Boxes of every cube, running water, slabs and stairs, thrown over each other round the origin's column.
fn jumble(seed: u64) -> VoxelWorld {
    let (mut world, mut rng) = (plain_world(), Rng::new(seed));
    for _ in 0..400 {
        let corner = random_cell(&mut rng, IVec3::new(-4, 0, -4), IVec3::new(18, 31, 18));
        let size = random_cell(&mut rng, IVec3::ZERO, IVec3::splat(seed as i32 % 6));
        let block = BlockId(rng.range(-9..=34).max(0) as u16);
        world
            .fill(corner, (corner + size).min(IVec3::splat(31)), block)
            .unwrap();
    }
    world.light_now();
    world
}

#[test]
fn quads_cover_exactly_the_visible_faces_with_their_own_light() {
    let terrains = (1..=3).map(|seed| {
        world_of(
            default(),
            &RecipeTerrain::new(&Recipe::default(), seed),
            default(),
            default(),
            2,
        )
    });
    for world in (0..12).map(jumble).chain(terrains) {
        let (meshed, expected) = (meshed_faces(&world), expected_faces(&world));
        for (face, expected) in &expected {
            assert_eq!(meshed.get(face), Some(expected), "{face:?}");
        }
        assert!(meshed.len() == expected.len() && meshed.len() > 500);
    }
}

#[test]
fn a_plain_is_one_quad_on_top_and_one_below() {
    let quads = mesh(&plain_world(), default(), 0);
    let found: Vec<_> = quads.iter().map(|it| (it.face(), it.size())).collect();
    assert_eq!(
        found,
        [(Face::Up, IVec2::splat(16)), (Face::Down, IVec2::splat(16))]
    );
}

/// The patches of the block at `cell`, in the column at the origin.
fn patches(world: &mut VoxelWorld, cell: [i32; 3]) -> Vec<Quad> {
    world.light_now();
    let quads = mesh(world, default(), 0).into_iter();
    quads
        .filter(|it| it.is_patch() && it.first_cell() == cell.into())
        .collect()
}

#[test]
fn a_shape_is_drawn_without_its_hidden_sides_and_in_the_light_round_it() {
    let mut world = plain_world();
    let counts = [
        "stone_slab",
        "stone_slab.top",
        "stone_stairs.west",
        "tall_grass",
    ]
    .map(|key| {
        put(&mut world, [15, 8, 3], key);
        patches(&mut world, [15, 8, 3]).len()
    });
    assert_eq!(counts, [5, 6, 10, 4]);

    put(&mut world, [15, 8, 3], "stone_slab");
    put(&mut world, [16, 8, 3], "glowstone");
    let slab = patches(&mut world, [15, 8, 3]);
    let faces: Vec<_> = slab.iter().map(|it| it.face()).collect();
    assert_eq!(faces, [Face::West, Face::Up, Face::South, Face::North]);
    let [west, east, ..] = slab[1].corners();
    assert!(east.block > west.block && (east.occluders, west.occluders) == (1, 0));
}

#[test]
fn running_water_slopes_without_gaps_or_inner_walls() {
    let mut world = plain_world();
    for (x, key) in [(3, "water"), (4, "water.6"), (5, "water.2")] {
        put(&mut world, [x, 8, 3], key);
    }
    let [upper, lower] = [4, 5].map(|x| patches(&mut world, [x, 8, 3]));
    assert_eq!((upper.len(), upper[0].heights()), (3, [1.0, 0.5, 1.0, 0.5]));
    assert_eq!(
        (lower.len(), lower[0].heights()),
        (4, [0.5, 0.25, 0.5, 0.25])
    );
    assert!(!meshed_faces(&world).contains_key(&(IVec3::new(3, 8, 3), Face::East)));
}

#[test]
fn an_edit_marks_every_mesh_that_it_changes_and_few_others() {
    let mut world = world_of(default(), &plain, height(48), default(), 3);
    world
        .fill(
            IVec3::new(-16, 34, -16),
            IVec3::new(31, 34, 31),
            id("stone"),
        )
        .unwrap();
    world.light_now();
    let sections = || {
        ColumnPos::default()
            .square(1)
            .flat_map(|at| (0..3).map(move |y| (at, y)))
    };
    let mut shown: HashMap<_, _> = sections()
        .map(|(at, y)| ((at, y), mesh(&world, at, y)))
        .collect();
    let (mut rng, mut remeshed) = (Rng::new(3), 0);
    for round in 0..=200 {
        for at in world.columns_to_mesh() {
            for y in world.take_stale_sections(at) {
                shown.insert((at, y), mesh(&world, at, y));
                remeshed += 1;
            }
        }
        assert!(
            sections().all(|(at, y)| shown[&(at, y)] == mesh(&world, at, y)),
            "round {round}"
        );
        let [x, z] = [(); 2].map(|()| rng.pick(&[-1, 0, 1, 7, 14, 15, 16]));
        let cell = IVec3::new(x, rng.pick(&[7, 8, 15, 16, 31, 32, 34]), z);
        let block = id(rng.pick(&[
            "air",
            "air",
            "stone",
            "stone",
            "glass",
            "leaves",
            "glowstone",
            "water",
            "water.3",
            "torch",
        ]));
        match round % 10 {
            0 => drop(world.fill(cell, cell + 1, block).unwrap()),
            _ => drop(world.set_block(cell, block).unwrap()),
        }
        world.light_now();
    }
    assert!(remeshed < 200 * 9, "{remeshed}");
}
