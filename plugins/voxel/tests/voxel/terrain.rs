use std::collections::BTreeSet;

use bevy::prelude::*;
use playfield_core::Rng;
use playfield_voxel::{Column, RecipeTerrain, mesh::Face, prelude::*};

use crate::common::*;

fn terrain(seed: u32) -> RecipeTerrain {
    RecipeTerrain::new(&Recipe::default(), seed)
}

fn scattered(count: usize) -> Vec<ColumnPos> {
    let mut rng = Rng::new(5);
    let mut coordinate = || rng.range(-499_000..=499_000) >> rng.range(0..=16);
    (0..count)
        .map(|_| ColumnPos::new(coordinate(), coordinate()))
        .collect()
}

fn hash(columns: &[Column]) -> u64 {
    let cells = columns
        .iter()
        .flat_map(Column::sections)
        .flat_map(|it| it.to_cells());
    let bytes: Vec<u8> = cells.flat_map(|id| id.0.to_le_bytes()).collect();
    xxhash_rust::xxh3::xxh3_64(&bytes)
}

/// Saves hold only edits, so if these change, saved worlds change under their players.
#[test]
fn stored_hashes_pin_the_terrain() {
    let old = Recipe::from_ron(&recipe_without_plants(), &default()).unwrap();
    let worlds = [(&old, 0), (&old, 1), (&old, u32::MAX), (&default(), 1)];
    let found = worlds.map(|(recipe, seed)| {
        let terrain = RecipeTerrain::new(recipe, seed);
        let places = scattered(60)
            .into_iter()
            .chain(ColumnPos::default().square(6));
        format!(
            "{:016x}",
            hash(
                &places
                    .map(|at| terrain.column(at, default()))
                    .collect::<Vec<_>>()
            )
        )
    });
    assert_eq!(
        found,
        [
            "119ff7ccaebb5def",
            "2e74b52cfc14d7a6",
            "7cb2198abfa00c00",
            "73828b5c86d91163"
        ]
    );
}

#[test]
fn order_and_threads_change_nothing() {
    let (terrain, places) = (terrain(7), scattered(24));
    let in_order: Vec<_> = places
        .iter()
        .map(|&at| terrain.column(at, default()))
        .collect();
    let on_threads: Vec<_> = std::thread::scope(|scope| {
        let terrain = &terrain;
        let threads = places
            .iter()
            .rev()
            .map(|&at| scope.spawn(move || terrain.column(at, default())));
        threads
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
            .map(|it| it.join().unwrap())
            .collect()
    });
    assert!(in_order == on_threads);
}

#[test]
fn the_land_has_its_biomes_caves_and_ores() {
    let terrain = terrain(2);
    let ores = [
        ("coal_ore", 24..=192),
        ("iron_ore", 16..=128),
        ("gold_ore", 8..=64),
        ("diamond_ore", 4..=24),
    ];
    let ores = ores.map(|(key, heights)| (id(key), heights));
    let (mut biomes, mut found, mut air, mut all) = (BTreeSet::new(), BTreeSet::new(), 0, 0);
    let (bedrock, water) = (id("bedrock"), id("water"));
    for at in scattered(300) {
        biomes.insert(terrain.biome_at(at.origin().xz()));
        let column = terrain.column(at, default());
        found.extend(column.palette());
        for cell in cells(IVec3::ZERO, IVec3::new(15, 135, 15)) {
            let block = column.get(cell);
            assert_eq!(block == bedrock, cell.y == 0);
            assert!(block != water || cell.y <= 64);
            assert!(
                ores.iter()
                    .all(|(ore, heights)| block != *ore || heights.contains(&cell.y))
            );
            assert!(block != BlockId::AIR || cell.y > 3);
            all += u32::from(cell.y < 50);
            air += u32::from(cell.y < 50 && block == BlockId::AIR);
        }
    }
    assert_eq!(
        Vec::from_iter(biomes),
        ["Forest", "Highlands", "Plains", "Scrub"]
    );
    assert_eq!(found.len(), 16, "air and the recipe's fifteen blocks");
    let hollow = f64::from(air) / f64::from(all);
    assert!(
        (0.13..0.17).contains(&hollow),
        "{hollow} of the rock below Y 50 is cave"
    );
}

#[test]
fn trees_cross_borders_whole_water_is_held_and_shafts_open() {
    let (log, leaves, water, grass) = (id("log"), id("leaves"), id("water"), id("grass"));
    let (mut trunks_at_borders, mut wet, mut shaft_floors) = (0, 0, 0);
    for seed in 1..=4 {
        let terrain = terrain(seed);
        let world = world_of(default(), &terrain, default(), default(), 6);
        let at = |cell| world.block(cell).unwrap();
        for cell in cells(IVec3::new(-80, 40, -80), IVec3::new(95, 110, 95)) {
            if at(cell) == water {
                wet += 1;
                let sides = Face::ALL.into_iter().filter(|&it| it != Face::Up);
                assert!(
                    sides
                        .map(|it| at(cell + it.normal()))
                        .all(|it| it != BlockId::AIR),
                    "{cell}"
                );
            }
            if at(cell) == log && at(cell - IVec3::Y) != log {
                assert_eq!(at(cell - IVec3::Y), grass, "{cell}");
                let logs = (0..)
                    .take_while(|&up| at(cell + IVec3::Y * up) == log)
                    .count() as i32;
                assert!((5..=7).contains(&logs));
                let crown = cell + IVec3::Y * (logs - 2);
                let ring = cells(crown - IVec3::new(2, 0, 2), crown + IVec3::new(2, 0, 2));
                assert!(ring.map(at).all(|it| it != BlockId::AIR), "{cell}");
                assert_eq!(at(crown + IVec3::Y * 3), leaves);
                trunks_at_borders += u32::from(cell.x & 15 == 0 || cell.z & 15 == 15);
            }
        }
        let top = |cell: IVec3| world.top_block(cell.xz()).unwrap();
        shaft_floors += cells(IVec3::new(-80, 0, -80), IVec3::new(94, 0, 95))
            .filter(|&cell| {
                top(cell + IVec3::X).1 == grass && top(cell + IVec3::X).0.y - top(cell).0.y >= 8
            })
            .count();
    }
    assert!(
        trunks_at_borders > 20 && wet > 1000 && shaft_floors > 0,
        "{trunks_at_borders} {wet} {shaft_floors}"
    );
}

#[test]
fn plants_grow_in_patches_on_grass_and_change_nothing_else() {
    let old = Recipe::from_ron(&recipe_without_plants(), &default()).unwrap();
    let (bare, sown, mut counts) = (RecipeTerrain::new(&old, 1), terrain(1), Vec::new());
    let plants = ["tall_grass", "red_flower", "yellow_flower"].map(id);
    for at in ColumnPos::default().square(4) {
        let [bare, sown] = [&bare, &sown].map(|it| it.column(at, default()));
        let mut count = [0; 3];
        for cell in cells(IVec3::ZERO, IVec3::new(15, 135, 15)) {
            if bare.get(cell) != sown.get(cell) {
                assert_eq!(
                    [cell, cell - IVec3::Y].map(|it| bare.get(it)),
                    [BlockId::AIR, id("grass")]
                );
                count[plants.iter().position(|&it| it == sown.get(cell)).unwrap()] += 1;
            }
        }
        counts.push(count);
    }
    let meadows = || counts.iter().filter(|it| it[0] > 10);
    assert!(meadows().count() > 20, "{counts:?}");
    for flower in [1, 2] {
        let beds = meadows().filter(|it| it[flower] >= 4).count();
        assert!(
            beds > 0 && meadows().any(|it| it[flower] == 0),
            "{counts:?}"
        );
    }
}

#[test]
fn a_low_world_is_the_bottom_of_a_high_one() {
    let terrain = terrain(3);
    for at in scattered(20) {
        let [low, high] = [16, 1024].map(|blocks| terrain.column(at, height(blocks)));
        let kinds = |column: &Column| column.sections()[0].to_cells().map(|it| it == BlockId::AIR);
        assert!(kinds(&low) == kinds(&high) && high.sections().len() == 64);
    }
    assert!(
        [0, 24, 1040]
            .iter()
            .all(|&it| WorldHeight::try_from(it).is_err())
    );
}

#[test]
fn each_mistake_in_a_recipe_names_its_line_and_cause() {
    for (right, wrong, cause) in [
        (r#""gold_ore""#, r#""gild_ore""#, "unknown block `gild_ore`"),
        (
            "coarse_scale: 16",
            "coarse_scale: 0",
            "0 is outside 1 to 100000",
        ),
        (
            "trunk: (5, 7)",
            "trunk: (7, 5)",
            "(7, 5) is not a rising pair",
        ),
        ("tries: 24", "tries: 2400000", "outside 0 to 1024"),
        ("sea_level: 64", "sea_levle: 64", "`sea_levle`"),
    ] {
        let line = Recipe::BUILT_IN
            .lines()
            .position(|it| it.contains(right))
            .unwrap()
            + 1;
        let error =
            Recipe::from_ron(&Recipe::BUILT_IN.replace(right, wrong), &default()).unwrap_err();
        assert!(
            error.line == Some(line) && error.cause.contains(cause),
            "{wrong}: {error}"
        );
    }
}
