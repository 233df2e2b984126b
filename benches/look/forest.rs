//! A forest in one component, against the same trees as entities.

use bevy::{
    camera::visibility::{NoCpuCulling, VisibilityRange},
    core_pipeline::prepass::DepthPrepass,
    prelude::*,
    render::occlusion_culling::OcclusionCulling,
};
use image::RgbImage;
use playfield::{look::foliage::FoliageDrawn, prelude::*};
use playfield_benches::report::{Against, Report};

use crate::stage::Stage;

const CASE: &str = "forest_51k";
const TREES: usize = 51_000;
const SIDE: f32 = 1600.0;
const EYE: Vec3 = vec3(0.0, 24.0, 600.0);
/// Pictures are compared in squares of this many pixels, as the two dithers differ.
const CELL: usize = 8;
const COMPUTE_SPANS: [&str; 4] = [
    "foliage_culling",
    "bin_unpacking",
    "early_mesh_preprocessing",
    "late_mesh_preprocessing",
];

/// A way to draw the trees. Each side is judged by its fastest.
#[derive(Clone, Copy)]
struct Way {
    name: &'static str,
    is_ours: bool,
    has_prepass: bool,
    culls_on_cpu: bool,
    /// One entity a tree, with its band chosen beforehand, which only a still camera allows.
    is_frozen: bool,
}

#[rustfmt::skip]
const WAYS: [Way; 6] = [
    Way { name: "forest", is_ours: true, has_prepass: false, culls_on_cpu: false, is_frozen: false },
    Way { name: "forest_prepass", is_ours: true, has_prepass: true, culls_on_cpu: false, is_frozen: false },
    Way { name: "entities", is_ours: false, has_prepass: false, culls_on_cpu: true, is_frozen: false },
    Way { name: "entities_frozen", is_ours: false, has_prepass: false, culls_on_cpu: true, is_frozen: true },
    Way { name: "entities_gpu_only", is_ours: false, has_prepass: false, culls_on_cpu: false, is_frozen: false },
    Way { name: "entities_occlusion", is_ours: false, has_prepass: true, culls_on_cpu: false, is_frozen: false },
];

struct Outcome {
    way: Way,
    frame: f64,
    cpu: f64,
    compute: f64,
    raster: f64,
    cells: Vec<Vec3>,
}

fn forest() -> Forest {
    let species = [Species::Oak, Species::Maple, Species::Birch, Species::Pine];
    let kinds = species.into_iter().flat_map(|it| it.variants(3));
    let area = Rect::from_center_size(Vec2::ZERO, Vec2::splat(SIDE));
    Forest::default().scatter(kinds, TREES, area, 1, |_| Some(0.0))
}

/// An entity for each band of each tree, as Bevy's own levels of detail are made.
fn spawn_entities(world: &mut World, way: Way) {
    let (forest, fade) = (forest(), ForestLook::default().fade);
    let material = MeshMaterial3d::<StandardMaterial>(world.add_asset(Species::material()));
    for (number, kind) in forest.kinds.iter().enumerate() {
        let PlantKind::Grown { species, seed } = kind else {
            unreachable!("all are generated");
        };
        let (mut start_margin, mut nearest) = (0.0..0.0, 0.0);
        for (mesh, reach) in species.meshes(*seed) {
            // Without wind they need no UVs.
            let mesh = mesh
                .with_removed_attribute(Mesh::ATTRIBUTE_UV_0)
                .with_removed_attribute(Mesh::ATTRIBUTE_UV_1);
            let end_margin = reach * (1.0 - fade / 2.0)..reach * (1.0 + fade / 2.0);
            let range = VisibilityRange {
                start_margin: std::mem::replace(&mut start_margin, end_margin.clone()),
                end_margin,
                use_aabb: false,
            };
            let band = (Mesh3d(world.add_asset(mesh)), material.clone(), range);
            let trees = forest.plants.iter().filter(|it| it.kind == number);
            let trees = trees.map(|it| (band.clone(), it.transform));
            let distances = std::mem::replace(&mut nearest, reach)..reach;
            // After `spawn_batch` of a filtered iterator, Bevy can panic, so these are collected.
            if way.is_frozen {
                let trees = trees.filter(|it| distances.contains(&it.1.translation.distance(EYE)));
                world.spawn_batch(Vec::from_iter(
                    trees.map(|((mesh, material, _), place)| (mesh, material, place)),
                ));
            } else if way.culls_on_cpu {
                world.spawn_batch(Vec::from_iter(trees));
            } else {
                world.spawn_batch(Vec::from_iter(trees.map(|it| (it, NoCpuCulling))));
            }
        }
    }
}

fn stage(way: Way) -> Stage {
    let lens = Projection::from(PerspectiveProjection {
        far: SIDE * 2.0,
        ..default()
    });
    let view = Transform::from_translation(EYE).looking_to(Vec3::new(0.0, -0.2, -1.0), Dir3::Y);
    let mut stage = Stage::new((lens, view, Msaa::Off), |app| {
        app.insert_resource(ClearColor(Color::srgb(0.55, 0.7, 0.9)))
            .insert_resource(GlobalAmbientLight {
                brightness: 900.0,
                ..default()
            });
        if way.is_ours {
            // Entities that share a material have neither; the shaders do the same work regardless.
            let look = ForestLook {
                variety: 0.0,
                translucency: 0.0,
                // Their shadows come from the bands that the camera sees.
                shadow_detail: 1.0,
                ..default()
            };
            app.add_plugins(FoliagePlugin)
                .init_resource::<FoliageDrawn>()
                .world_mut()
                .spawn((forest(), look));
        } else {
            spawn_entities(app.world_mut(), way);
        }
        let world = app.world_mut();
        let ground = Mesh3d(world.add_asset(Plane3d::new(Vec3::Y, Vec2::splat(SIDE))));
        let soil = StandardMaterial {
            base_color: Color::srgb(0.2, 0.33, 0.13),
            ..Species::material()
        };
        let soil = MeshMaterial3d::<StandardMaterial>(world.add_asset(soil));
        world.spawn((ground, soil));
        world.spawn((
            DirectionalLight {
                shadow_maps_enabled: true,
                ..default()
            },
            Transform::default().looking_to(Vec3::new(0.7, -0.7, -0.35), Dir3::Y),
        ));
    });
    if way.has_prepass {
        stage.camera().insert(DepthPrepass);
    }
    if way.has_prepass && !way.is_ours {
        stage.camera().insert(OcclusionCulling);
    }
    stage
}

/// The mean colour of each cell, from 0 to 255.
fn cells_of(picture: &RgbImage) -> Vec<Vec3> {
    let columns = picture.width() as usize / CELL;
    let mut cells = vec![Vec3::ZERO; columns * picture.height() as usize / CELL];
    for (x, y, pixel) in picture.enumerate_pixels() {
        cells[y as usize / CELL * columns + x as usize / CELL] +=
            Vec3::from(pixel.0.map(f32::from)) / (CELL * CELL) as f32;
    }
    cells
}

fn measure(report: &Report, way: Way) -> Option<Outcome> {
    let mut stage = stage(way);
    // Software has time only for the plainest way of each side.
    if stage.is_software() && (way.has_prepass || !(way.is_ours || way.culls_on_cpu)) {
        return None;
    }
    let frames = if stage.is_software() { 1 } else { 60 };
    stage.settle();
    let (frame, cpu, gpu) = (
        stage.frame_ms(frames),
        stage.cpu_ms(frames),
        stage.gpu_ms(frames),
    );
    // A software adapter draws inside the CPU's share.
    let gpu = if stage.is_software() { frame } else { gpu };
    let compute = COMPUTE_SPANS
        .iter()
        .filter_map(|it| stage.span_ms(it))
        .sum();
    let name = format!("{CASE}_{}", way.name);
    let picture = stage.picture(&name);
    report.add(&name, frame, "ms", Against::Nothing);
    if let Some(drawn) = stage.app.world().get_resource::<FoliageDrawn>() {
        assert!(drawn.plants as usize > TREES / 4, "{drawn:?}");
        report.add(
            &format!("{name}_triangles"),
            drawn.triangles.into(),
            "",
            Against::Nothing,
        );
    }
    Some(Outcome {
        way,
        frame,
        cpu,
        compute,
        raster: gpu - compute,
        cells: cells_of(&picture),
    })
}

pub fn run(report: &Report) {
    if !report.wants(CASE) {
        return;
    }
    let outcomes: Vec<_> = WAYS
        .into_iter()
        .filter_map(|way| measure(report, way))
        .collect();
    let fastest = |is_ours: bool| {
        let side = outcomes.iter().filter(|it| it.way.is_ours == is_ours);
        side.min_by(|a, b| a.frame.total_cmp(&b.frame)).unwrap()
    };
    let (ours, theirs) = (fastest(true), fastest(false));
    let gaps = ours
        .cells
        .iter()
        .zip(&theirs.cells)
        .map(|(a, b)| (*a - *b).abs().element_sum() / 3.0);
    let difference = gaps.map(f64::from).sum::<f64>() / ours.cells.len() as f64;
    report.add(
        &format!("{CASE}_difference"),
        difference,
        "/255",
        Against::Nothing,
    );
    for (part, ours, time) in [
        ("_cpu", ours.cpu, theirs.cpu),
        ("_compute", ours.compute, theirs.compute),
        ("_raster", ours.raster, theirs.raster),
        ("", ours.frame, theirs.frame),
    ] {
        report.add(
            &format!("{CASE}{part}"),
            ours,
            "ms",
            Against::Peer(theirs.way.name, time),
        );
    }
    assert!(difference < 4.0, "the two pictures do not agree");
}
