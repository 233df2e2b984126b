//! The voxel plugin on one thread. `docs/performance.md` describes each case.

mod voxel_fill;
mod voxel_plain;

use std::{hint::black_box, time::Instant};

use bevy::prelude::*;
use playfield_benches::report::{Against, Report, median_ms};
use playfield_core::Rng;
use playfield_voxel::{
    ColumnLight, RecipeTerrain, Shape,
    mesh::{Mesher, Neighbourhood, Quad},
    prelude::*,
    render::gpu_bytes,
    wire,
};

const SEEDS: std::ops::RangeInclusive<u32> = 1..=8;
/// Patches of 3×3 measured columns for each seed, scattered widely so as to meet every biome.
const PATCHES: usize = 6;

/// Craftvale (commit 0adb673, Bun 1.5) on a two-core AMD EPYC.
fn craftvale(figure: f64) -> Against {
    Against::Record("Craftvale", figure)
}

/// A piece of default terrain, loaded and lit far enough round that its middle can be meshed.
struct Patch {
    terrain: RecipeTerrain,
    centre: ColumnPos,
    world: VoxelWorld,
}

impl Patch {
    fn new(seed: u32, centre: ColumnPos) -> Self {
        let terrain = RecipeTerrain::new(&Recipe::default(), seed);
        let mut world = VoxelWorld::new(default(), default());
        for at in centre.square(3) {
            world.insert_column(at, terrain.column(at, default()));
        }
        world.light_now();
        for at in centre.square(1) {
            world.take_stale_sections(at).for_each(drop);
        }
        Self {
            terrain,
            centre,
            world,
        }
    }
}

fn main() {
    let report = Report::from_args();
    let mut rng = Rng::new(0);
    let mut scatter = || ColumnPos::new(rng.range(-999..=999), rng.range(-999..=999));
    let seeds = SEEDS.flat_map(|seed| [seed; PATCHES]);
    let mut patches: Vec<_> = seeds.map(|seed| Patch::new(seed, scatter())).collect();

    let columns = patches
        .iter()
        .flat_map(|patch| patch.centre.square(1).map(move |at| (patch, at)));
    let columns: Vec<_> = columns.collect();
    if report.wants("generate") {
        generate(&report, &columns);
    }
    if report.wants("light bytes_memory") {
        light(&report, &columns);
    }
    if report.wants("mesh bytes_mesh") {
        mesh(&report, &columns);
    }
    if report.wants("bytes_wire wire_encode wire_decode") {
        send(&report, &columns);
    }
    if report.wants("mesh_plain") {
        voxel_plain::run(&report);
    }
    if report.wants("edit") {
        edit(&report, &mut patches, "edit", "stone");
        edit(&report, &mut patches, "edit_lamp", "glowstone");
    }
    voxel_fill::run(&report);
    if report.wants("stream") {
        stream(&report, "stream_4", 4);
        stream(&report, "stream_32", 32);
    }
}

type Columns<'a> = [(&'a Patch, ColumnPos)];

fn mean<T>(items: &[T], measure: impl FnMut(&T) -> usize) -> f64 {
    items.iter().map(measure).sum::<usize>() as f64 / items.len() as f64
}

/// The mean time of `work` over `items`, and its results.
fn time_each<T, R>(items: &[T], mut work: impl FnMut(&T) -> R) -> (f64, Vec<R>) {
    let time = median_ms(|| items.iter().for_each(|item| drop(black_box(work(item)))));
    (time / items.len() as f64, items.iter().map(work).collect())
}

fn generate(report: &Report, columns: &Columns) {
    let (time, made) = time_each(columns, |(patch, at)| patch.terrain.column(*at, default()));
    for ((patch, at), made) in columns.iter().zip(&made) {
        assert!(made.palette().len() > 5 && Some(made) == patch.world.column(*at));
    }
    report.add("generate", time, "ms", craftvale(4.25));
}

fn light(report: &Report, columns: &Columns) {
    let (time, lit) = time_each(columns, |(patch, at)| {
        let nine = at
            .with_neighbours()
            .map(|at| patch.world.column(at).unwrap());
        ColumnLight::compute(patch.world.blocks(), nine)
    });
    for ((patch, at), lit) in columns.iter().zip(&lit) {
        let (top, _) = patch.world.top_block(at.origin().xz()).unwrap();
        assert_eq!(
            (lit.get(top + IVec3::Y).sky, lit.get(at.origin()).sky),
            (15, 0)
        );
    }
    report.add("light", time, "ms", craftvale(0.49));
    let bytes = mean(columns, |(patch, at)| {
        patch.world.column(*at).unwrap().bytes()
    });
    let bytes = bytes + mean(&lit, ColumnLight::bytes);
    report.add("bytes_memory", bytes / 1e3, "kB", craftvale(263.0));
}

fn mesh(report: &Report, columns: &Columns) {
    let blocks = Blocks::default();
    let around = |(patch, at): &(&Patch, ColumnPos)| patch.world.neighbourhood(*at).unwrap();
    let (time, meshed) = time_each(columns, |column| {
        let (mut mesher, around) = (Mesher::new(&blocks), around(column));
        std::array::from_fn::<_, 16, _>(|y| mesh_section(&mut mesher, &around, y))
    });
    for ((patch, at), sections) in columns.iter().zip(&meshed) {
        let area = sections
            .iter()
            .flatten()
            .filter(|quad| !quad.is_patch())
            .map(|quad| quad.size().element_product());
        let cells =
            (0..16 * 16 * 256).map(|it| at.origin() + IVec3::new(it % 16, it / 256, it / 16 % 16));
        let is_cube = |&it: &IVec3| blocks[patch.world.block(it).unwrap()].shape == Shape::Cube;
        let cells = cells.filter(is_cube);
        let faces = voxel_plain::count_faces(&blocks, cells, |it| patch.world.block(it).unwrap());
        assert_eq!(area.sum::<i32>(), faces);
    }
    report.add("mesh", time, "ms", craftvale(14.0));
    let quads = mean(&meshed, |sections| sections.iter().map(Vec::len).sum());
    report.add("mesh_quads", quads, "quads", craftvale(2501.0));
    let bytes = mean(&meshed, |sections| {
        sections.iter().map(|it| gpu_bytes(&blocks, it)).sum()
    });
    report.add("bytes_mesh", bytes / 1e3, "kB", craftvale(380.0));
}

fn mesh_section(mesher: &mut Mesher, around: &Neighbourhood, y: usize) -> Vec<Quad> {
    let mut quads = Vec::new();
    mesher.mesh(around, y, &mut quads);
    quads
}

fn send(report: &Report, columns: &Columns) {
    let columns: Vec<_> = columns
        .iter()
        .map(|(patch, at)| patch.world.column(*at).unwrap())
        .collect();
    let (encoding, packed) = time_each(&columns, |column| wire::encode(column));
    let blocks = Blocks::default();
    let (decoding, unpacked) =
        time_each(&packed, |it| wire::decode(it, &blocks, default()).unwrap());
    assert!(unpacked.iter().eq(columns));
    report.add(
        "bytes_wire",
        mean(&packed, Vec::len) / 1e3,
        "kB",
        craftvale(262.0),
    );
    report.add("wire_encode", encoding, "ms", Against::Nothing);
    report.add("wire_decode", decoding, "ms", Against::Nothing);
}

/// Places a block on the ground and breaks it again, remeshing all that each edit made stale.
fn edit(report: &Report, patches: &mut [Patch], case: &str, key: &str) {
    let block = Blocks::default().id(key).unwrap();
    let (mut rng, edits) = (Rng::new(1), patches.len() * 2);
    let time = median_ms(|| {
        for Patch { world, centre, .. } in &mut *patches {
            let spot = centre.origin().xz() + IVec2::new(rng.range(0..=15), rng.range(0..=15));
            let position = world.top_block(spot).unwrap().0 + IVec3::Y;
            for block in [block, BlockId::AIR] {
                world.set_block(position, block).unwrap();
                world.light_now();
                let mut quads = 0;
                for at in world.columns_to_mesh() {
                    let (mut mesher, around) = (
                        Mesher::new(world.blocks()),
                        world.neighbourhood(at).unwrap(),
                    );
                    let stale = world.take_stale_sections(at);
                    quads += stale
                        .map(|y| mesh_section(&mut mesher, &around, y).len())
                        .sum::<usize>();
                }
                let light = world.light(position).unwrap();
                assert!(quads > 0 && light.block == world.blocks()[block].light);
            }
        }
    });
    report.add(
        case,
        time / edits as f64,
        "ms",
        if case == "edit" {
            craftvale(1.65)
        } else {
            Against::Nothing
        },
    );
}

/// Loads and lights a view through the plugin, at 60 frames a second, on Bevy's default task pools.
fn stream(report: &Report, case: &str, radius: u32) {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        VoxelPlugin::from_recipe(&Recipe::default(), 99),
    ));
    app.update();
    app.world_mut().spawn(VoxelAnchor {
        radius: Some(radius),
    });
    let (start, mut worst) = (Instant::now(), 0.0_f64);
    loop {
        let frame = Instant::now();
        app.update();
        worst = worst.max(frame.elapsed().as_secs_f64());
        let mut notices = app
            .world_mut()
            .resource_mut::<Messages<playfield_core::StillLoading>>();
        if notices.drain().count() == 0 {
            break;
        }
        std::thread::sleep(
            std::time::Duration::from_micros(16_667).saturating_sub(frame.elapsed()),
        );
    }
    let edge = IVec3::X * radius as i32 * 16;
    assert!(app.world().resource::<VoxelWorld>().light(edge).is_some());
    report.add(
        case,
        start.elapsed().as_secs_f64() * 1e3,
        "ms",
        Against::Nothing,
    );
    report.add(
        &format!("{case}_worst_frame"),
        worst * 1e3,
        "ms",
        Against::Nothing,
    );
}
