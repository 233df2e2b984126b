use bevy::prelude::*;
use playfield_core::Rng;
use playfield_voxel::{ColumnLight, Light, Occlusion, RecipeTerrain, mesh::Face, prelude::*};

use crate::common::*;

const KINDS: [&str; 8] = ["air", "air", "air", "rock", "rock", "pane", "sun", "ember"];

fn blocks() -> Blocks {
    let spec = r#"(blocks: [
        (key: "rock"), (key: "pane", pass: Blended),
        (key: "sun", light: 15), (key: "ember", light: 6, pass: Cutout),
    ])"#;
    Blocks::from_ron(spec).unwrap()
}

/// Floors with holes in them, and pillars between, so that light has to wind its way.
fn warren(seed: u64) -> impl Generator {
    let rock = blocks().id("rock").unwrap();
    move |canvas: &mut Canvas| {
        for cell in cells(canvas.origin(), canvas.origin() + IVec3::new(15, 31, 15)) {
            let density = if cell.y % 7 == 3 { 0.992 } else { 0.25 };
            if Rng::new(seed)
                .fork(cell.x)
                .fork(cell.y)
                .fork(cell.z)
                .chance(density)
            {
                canvas.set(cell, rock);
            }
        }
    }
}

/// The rules applied cell by cell until nothing changes, over the nine columns round the origin.
fn by_the_rules(world: &VoxelWorld) -> impl Fn(IVec3) -> Light {
    let (first, last) = (
        IVec3::new(-16, 0, -16),
        IVec3::new(31, world.height().blocks() - 1, 31),
    );
    let index = |cell: IVec3| ((cell.y * 48 + cell.z + 16) * 48 + cell.x + 16) as usize;
    let mut levels = vec![[0_u8; 2]; index(last) + 1];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for cell in cells(first, last).map(|it| it.with_y(last.y - it.y)) {
            let block = &world.blocks()[world.block(cell).unwrap()];
            let mut best = [0, block.light];
            for face in Face::ALL
                .into_iter()
                .filter(|_| block.occlusion() != Occlusion::Full)
            {
                let from = cell + face.normal();
                let [sky, lamp] = match from.clamp(first, last) == from {
                    true => levels[index(from)],
                    false => [if from.y > last.y { 15 } else { 0 }, 0],
                };
                let sky = sky.saturating_sub((face != Face::Up).into());
                best = [best[0].max(sky), best[1].max(lamp.saturating_sub(1))];
            }
            changed |= std::mem::replace(&mut levels[index(cell)], best) != best;
        }
    }
    move |cell| Light {
        sky: levels[index(cell)][0],
        block: levels[index(cell)][1],
    }
}

#[track_caller]
fn assert_equals_recomputation(world: &VoxelWorld, centre: ColumnPos) {
    for at in centre.square(1) {
        let nine = at.with_neighbours().map(|at| world.column(at).unwrap());
        assert!(
            world.column_light(at) == Some(&ColumnLight::compute(world.blocks(), nine)),
            "{at:?}"
        );
    }
}

#[test]
fn mended_light_equals_a_full_recomputation_after_random_edits() {
    for seed in 0..4 {
        let mut world = world_of(blocks(), &warren(seed), height(32), default(), 3);
        let (mut rng, mut placed) = (Rng::new(seed), vec![IVec3::ZERO]);
        for _ in 0..250 {
            // Half of the edits undo or crowd an earlier one.
            let cell = match rng.range(0..=3) {
                0 => rng.pick(&placed),
                1 => (rng.pick(&placed) + rng.pick(&Face::ALL).normal())
                    .clamp(IVec3::new(-8, 0, -8), IVec3::splat(31)),
                _ => random_cell(&mut rng, IVec3::new(-8, 0, -8), IVec3::new(23, 31, 23)),
            };
            placed.push(cell);
            world
                .set_block(cell, blocks().id(rng.pick(&KINDS)).unwrap())
                .unwrap();
            // Before `light_now`, which would hide a failure to mend.
            assert_equals_recomputation(&world, default());
            world.light_now();
        }
        let expected = by_the_rules(&world);
        for cell in cells(IVec3::ZERO, IVec3::new(15, 31, 15)) {
            assert_eq!(
                world.light(cell),
                Some(expected(cell)),
                "seed {seed}, {cell}"
            );
        }
    }
}

#[test]
fn generated_terrain_is_lit_by_the_rules() {
    let terrain = RecipeTerrain::new(&Recipe::default(), 4);
    let mut world = world_of(default(), &terrain, height(128), default(), 2);
    world
        .fill(IVec3::new(-3, 20, 2), IVec3::new(-1, 127, 4), BlockId::AIR)
        .unwrap();
    world
        .fill(IVec3::new(-3, 30, 3), IVec3::new(20, 32, 3), BlockId::AIR)
        .unwrap();
    world
        .set_block(IVec3::new(21, 31, 3), id("glowstone"))
        .unwrap();
    world.light_now();
    let expected = by_the_rules(&world);
    for cell in cells(IVec3::ZERO, IVec3::new(15, 127, 15)) {
        assert_eq!(world.light(cell), Some(expected(cell)), "{cell}");
    }
    assert_eq!(
        world.light(IVec3::new(10, 31, 3)),
        Some(Light { sky: 4, block: 4 })
    );
}

#[test]
fn light_on_the_task_pool_catches_up_with_a_storm_of_edits() {
    let mut app = app_with(VoxelPlugin::new(blocks(), warren(9)).with_height(height(32)));
    app.world_mut().spawn(VoxelAnchor { radius: Some(1) });
    settle(&mut app);
    let mut rng = Rng::new(9);
    for frame in 0..60 {
        let mut world = voxels(&mut app);
        let mut cell = || random_cell(&mut rng, IVec3::new(-30, 0, -30), IVec3::new(40, 28, 40));
        let (corner, others) = (cell(), [(); 30].map(|()| cell()));
        if frame % 7 == 0 {
            world.fill(corner, corner + 3, BlockId::AIR).unwrap();
        }
        for cell in others {
            world
                .set_block(cell, blocks().id(rng.pick(&KINDS)).unwrap())
                .unwrap();
        }
        app.update();
    }
    settle(&mut app);
    assert_equals_recomputation(&voxels(&mut app), default());
}

#[test]
fn a_job_on_the_task_pool_does_not_undo_light_made_since() {
    let mut app = app_with(VoxelPlugin::new(blocks(), warren(3)).with_height(height(32)));
    app.world_mut().spawn(VoxelAnchor { radius: Some(1) });
    settle(&mut app);
    let (sun, spot) = (blocks().id("sun").unwrap(), IVec3::new(8, 8, 8));
    voxels(&mut app)
        .fill(spot - 2, spot + 2, BlockId::AIR)
        .unwrap();
    app.update();
    voxels(&mut app).set_block(spot, sun).unwrap();
    voxels(&mut app).light_now();
    settle(&mut app);
    assert_eq!(voxels(&mut app).light(spot + IVec3::X).unwrap().block, 14);
}

#[test]
fn light_among_shapes_and_torches_equals_a_full_recomputation() {
    let (mut world, mut rng) = (
        world_of(default(), &plain, height(32), default(), 3),
        Rng::new(6),
    );
    put(&mut world, [8, 3, 8], "torch");
    put(&mut world, [9, 3, 8], "door");
    assert_eq!(
        world.light(IVec3::new(9, 3, 8)),
        Some(Light { sky: 0, block: 13 })
    );
    for _ in 0..600 {
        let cell = random_cell(&mut rng, IVec3::new(11, 4, 11), IVec3::new(19, 9, 19));
        world.set_block(cell, random_block(&mut rng)).unwrap();
        assert_equals_recomputation(&world, default());
        world.light_now();
    }
    let expected = by_the_rules(&world);
    assert!(cells(IVec3::ZERO, IVec3::splat(15)).all(|it| world.light(it) == Some(expected(it))));
}
