//! Meshing without light, beside `binary-greedy-meshing`.
//!
//! Both mesh the same 62³ volumes, which is the peer's best size, from ids in their own padded
//! layouts. The peer is timed by whichever of its two ways from raw ids is faster.

use std::{collections::BTreeSet, hint::black_box};

use bevy::prelude::*;
use binary_greedy_meshing as peer;
use playfield_core::Rng;
use playfield_voxel::{
    Occlusion, RecipeTerrain,
    mesh::{BlockCube, Face, Mesher},
    prelude::*,
};

use playfield_benches::report::{Against, Report, race};

const PEER: &str = "binary-greedy-meshing";
const SIZE: usize = 62;
/// Enough different volumes that the CPU cannot learn their branches.
const VOLUMES: u32 = 8;

pub fn run(report: &Report) {
    // The peer's see-through blocks all hide their own kind, so leaves must here too.
    let spec = include_str!("../plugins/voxel/content/blocks.ron");
    let spec = spec.replace("pass: Cutout", "pass: Cutout, occlusion: Self");
    let lock = include_str!("../plugins/voxel/content/blocks.lock.ron");
    let blocks = Blocks::from_ron_locked(&spec, lock).unwrap();
    let kinds = ["air", "air", "stone", "dirt"].map(|key| blocks.id(key).unwrap());
    let noise = |seed: u32, at: IVec3| {
        Rng::new(seed.into())
            .fork(at.x)
            .fork(at.y)
            .fork(at.z)
            .pick(&kinds)
    };

    let totals = [
        compare(report, "mesh_plain_terrain", &blocks, |seed| {
            terrain(seed, 48)
        }),
        compare(report, "mesh_plain_caves", &blocks, |seed| terrain(seed, 0)),
        compare(report, "mesh_plain_noise", &blocks, |seed| {
            Box::new(move |at| noise(seed, at))
        }),
    ];
    let closest = totals
        .into_iter()
        .min_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
    let (ours, theirs) = closest.unwrap();
    report.add("mesh_plain", ours, "ms", Against::Peer(PEER, theirs));
}

type Volume<'a> = Box<dyn Fn(IVec3) -> BlockId + 'a>;

/// Default terrain upwards from `bottom`.
fn terrain(seed: u32, bottom: i32) -> Volume<'static> {
    let terrain = RecipeTerrain::new(&Recipe::default(), seed);
    let mut world = VoxelWorld::new(default(), default());
    for at in ColumnPos::new(2, 2).square(2) {
        world.insert_column(at, terrain.column(at, default()));
    }
    Box::new(move |at| world.block(at + IVec3::Y * bottom).unwrap())
}

fn cells(side: i32) -> impl Iterator<Item = IVec3> {
    (0..side.pow(3)).map(move |at| IVec3::new(at % side, at / side / side, at / side % side))
}

/// The visible faces of `cells`, found one at a time.
pub fn count_faces(
    blocks: &Blocks,
    cells: impl Iterator<Item = IVec3>,
    block_at: impl Fn(IVec3) -> BlockId,
) -> i32 {
    let faces = cells
        .filter(|&at| block_at(at) != BlockId::AIR)
        .flat_map(|at| Face::ALL.map(|face| (at, face)));
    let visible =
        faces.filter(
            |&(at, face)| match blocks[block_at(at + face.normal())].occlusion() {
                Occlusion::None => true,
                Occlusion::Own => block_at(at) != block_at(at + face.normal()),
                Occlusion::Full => false,
            },
        );
    visible.count() as i32
}

fn compare<'a>(
    report: &Report,
    case: &str,
    blocks: &Blocks,
    volume: impl Fn(u32) -> Volume<'a>,
) -> (f64, f64) {
    let see_through = blocks
        .iter()
        .skip(1)
        .filter(|(_, it)| it.occlusion() != Occlusion::Full);
    let see_through: BTreeSet<u16> = see_through.map(|(id, _)| id.0).collect();
    let (mesher, mut quads) = (Mesher::new(blocks), Vec::new());
    let (mut direct, mut masked) = (peer::Mesher::<SIZE>::new(), peer::Mesher::<SIZE>::new());
    let mut ours = |cubes: &[BlockCube]| {
        quads.clear();
        cubes
            .iter()
            .for_each(|cube| mesher.mesh_plain(cube, &mut quads));
        black_box(&quads).len()
    };

    let (mut our_inputs, mut their_inputs) = (Vec::new(), Vec::new());
    for volume in (1..=VOLUMES).map(volume) {
        let inside = |at: IVec3| at.min_element() >= 0 && at.max_element() < SIZE as i32;
        let block_at = |at| if inside(at) { volume(at) } else { BlockId::AIR };
        let cubes = cells(4).map(|section| BlockCube::from_fn(|at| block_at(section * 16 + at)));
        let cubes: Vec<_> = cubes.collect();
        let mut ids = vec![0; (SIZE + 2).pow(3)];
        for at in cells(SIZE as i32) {
            let [x, y, z] = at.to_array().map(|it| it as usize);
            ids[peer::pad_linearize::<SIZE>(x, y, z)] = block_at(at).0;
        }

        let mut our_quads = Vec::new();
        cubes
            .iter()
            .for_each(|cube| mesher.mesh_plain(cube, &mut our_quads));
        direct.clear();
        direct.mesh(&ids, &see_through);
        let our_area: i32 = our_quads.iter().map(|it| it.size().element_product()).sum();
        let their_area: u64 = direct
            .quads
            .iter()
            .flatten()
            .map(|it| it.width() * it.height())
            .sum();
        let faces = count_faces(blocks, cells(SIZE as i32), block_at);
        assert_eq!((our_area, their_area), (faces, faces as u64));
        our_inputs.push(cubes);
        their_inputs.push(ids);
    }

    let our_count: usize = our_inputs.iter().map(|cubes| ours(cubes)).sum();
    let mut their_count = 0;
    let times = race([
        &mut || our_inputs.iter().for_each(|cubes| _ = ours(cubes)),
        &mut || {
            their_count = 0;
            for ids in &their_inputs {
                direct.clear();
                direct.mesh(ids, &see_through);
                their_count += black_box(&direct.quads).iter().map(Vec::len).sum::<usize>();
            }
        },
        &mut || {
            for ids in &their_inputs {
                masked.clear();
                let opaque = peer::compute_opaque_mask::<SIZE>(ids, &see_through);
                let clear = peer::compute_transparent_mask::<SIZE>(ids, &see_through);
                masked.fast_mesh(ids, &opaque, &clear);
                black_box(&masked.quads);
            }
        },
    ]);
    let [ours, direct, masked] = times.map(|time| time / f64::from(VOLUMES));
    report.add(case, ours, "ms", Against::Peer(PEER, direct.min(masked)));
    let [our_count, their_count] =
        [our_count, their_count].map(|it| it as f64 / f64::from(VOLUMES));
    report.add(
        &format!("{case}_quads"),
        our_count,
        "quads",
        Against::Peer(PEER, their_count),
    );
    (ours, direct.min(masked))
}
