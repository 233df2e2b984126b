//! Procedural surfaces, finished meshes and the albedo check, on a wall of one-metre panels.

use bevy::{
    camera::ScalingMode,
    core_pipeline::prepass::{DeferredPrepass, DepthPrepass, MotionVectorPrepass},
    pbr::DefaultOpaqueRendererMethod,
    prelude::*,
};
use image::RgbImage;
use playfield::{look::materials::BakedShade, prelude::*, surface::SurfaceMaterial};

use crate::{draw, plain_camera};

/// Pixels to the metre.
const PANEL: u32 = 80;
const COLUMNS: u32 = 6;
const SIZE: UVec2 = uvec2(PANEL * COLUMNS, PANEL * 3);

fn middle_of(panel: u32) -> Vec3 {
    vec3(
        (panel % COLUMNS) as f32 + 0.5,
        2.5 - (panel / COLUMNS) as f32,
        0.0,
    )
}

fn stage(app: &mut App, camera: impl Bundle) {
    let lens = Projection::Orthographic(OrthographicProjection {
        scaling_mode: ScalingMode::FixedVertical {
            viewport_height: 3.0,
        },
        ..OrthographicProjection::default_3d()
    });
    app.add_plugins(MaterialsPlugin)
        .insert_resource(GlobalAmbientLight {
            brightness: 1800.0,
            ..default()
        });
    let place = Transform::from_xyz(3.0, 1.5, 5.0);
    app.world_mut()
        .spawn((plain_camera(1), lens, place))
        .insert(camera);
}

/// A white square with no UVs, changed by `extra`.
fn panel(app: &mut App, index: u32, extra: impl Bundle) -> Entity {
    let world = app.world_mut();
    let square = Mesh::from(Rectangle::new(1.0, 1.0)).with_removed_attribute(Mesh::ATTRIBUTE_UV_0);
    let look = (
        Mesh3d(world.add_asset(square)),
        paint(world, Color::WHITE, 0.0),
    );
    world
        .spawn((look, Transform::from_translation(middle_of(index))))
        .insert(extra)
        .id()
}

fn paint(world: &mut World, colour: Color, metallic: f32) -> MeshMaterial3d<StandardMaterial> {
    MeshMaterial3d(world.add_asset(StandardMaterial {
        metallic,
        ..colour.into()
    }))
}

struct Panel(Vec<Vec3>);

impl Panel {
    fn of(picture: &RgbImage, index: u32) -> Self {
        let corner = uvec2(index % COLUMNS, index / COLUMNS) * PANEL;
        let pixel = |it: u32| {
            picture[(corner.x + it % PANEL, corner.y + it / PANEL)]
                .0
                .map(f32::from)
                .into()
        };
        Self((0..PANEL * PANEL).map(pixel).collect())
    }

    fn rows(&self, rows: std::ops::Range<usize>) -> Self {
        Self(self.0[rows.start * PANEL as usize..rows.end * PANEL as usize].to_vec())
    }

    fn mean(&self) -> Vec3 {
        self.0.iter().sum::<Vec3>() / self.0.len() as f32
    }

    fn difference(&self, other: &Self) -> f32 {
        let pairs = self.0.iter().zip(&other.0);
        pairs.map(|(a, b)| (a - b).abs().max_element()).sum::<f32>() / self.0.len() as f32
    }

    fn contrast(&self) -> f32 {
        self.difference(&Self(vec![self.mean(); self.0.len()]))
    }

    /// How many separate bands of rows are greener than the rest by `margin`.
    fn bands(&self, margin: f32) -> usize {
        let least = self.mean().y + margin;
        let rows: Vec<_> = (0..PANEL as usize)
            .map(|it| self.rows(it..it + 1).mean().y > least)
            .collect();
        rows.windows(2).filter(|it| it[1] && !it[0]).count()
    }
}

fn fresh(substance: Substance) -> ProceduralSurface {
    ProceduralSurface::new(substance).worn(0.0)
}

/// The first row of panels.
const SIX: [Substance; 6] = {
    use Substance::*;
    [Asphalt, Concrete, Brick, Planks, Tile, Metal]
};

#[track_caller]
fn assert_substances(picture: &RgbImage) {
    let [asphalt, concrete, brick, planks, tile, metal] =
        [0, 1, 2, 3, 4, 5].map(|it| Panel::of(picture, it));
    assert!(
        asphalt.mean().y < 80.0 && asphalt.contrast() > 2.0,
        "{}",
        asphalt.mean()
    );
    assert!(concrete.mean().y > asphalt.mean().y + 40.0 && concrete.contrast() > 2.0);
    assert!(brick.mean().x > brick.mean().y + 25.0, "{}", brick.mean());
    assert!(
        (13..=14).contains(&brick.bands(10.0)),
        "{} courses",
        brick.bands(10.0)
    );
    assert!(
        planks.mean().x > planks.mean().z + 30.0,
        "{}",
        planks.mean()
    );
    assert_eq!(tile.bands(-6.0), 5, "rows of tiles");
    assert!(metal.mean().min_element() > 120.0, "{}", metal.mean());
}

#[test]
fn substances_keep_their_size_move_with_their_mesh_fade_evenly_and_wear() {
    let picture = draw(SIZE, 2, |app| {
        stage(app, ());
        for (substance, index) in SIX.into_iter().zip(0..) {
            panel(app, index, fresh(substance));
        }
        let brick = fresh(Substance::Brick);
        let small = Mesh3d(app.world_mut().add_asset(Rectangle::new(0.5, 0.25)));
        let stretched = Transform::from_translation(middle_of(6)).with_scale(vec3(2.0, 4.0, 1.0));
        panel(app, 6, (brick, small, stretched));
        panel(app, 7, brick.in_world());
        panel(
            app,
            8,
            ProceduralSurface {
                scale: 0.1,
                ..brick
            },
        );
        panel(app, 9, ProceduralSurface { seed: 1, ..brick });
        let blue = paint(app.world_mut(), Color::srgb(0.1, 0.2, 0.8), 0.0);
        panel(app, 10, (brick.tinted(), blue));
        panel(
            app,
            11,
            ProceduralSurface {
                scale: f32::NAN,
                bump: f32::INFINITY,
                ..brick.worn(f32::NAN)
            },
        );

        let wears = [
            (Substance::Plaster, Wear::NONE),
            (
                Substance::Plaster,
                Wear {
                    grime: 0.7,
                    ..Wear::NONE
                },
            ),
            (
                Substance::Plaster,
                Wear {
                    stains: 1.0,
                    ..Wear::NONE
                },
            ),
            (
                Substance::Metal,
                Wear {
                    rust: 1.0,
                    ..Wear::NONE
                },
            ),
            (
                Substance::Plaster,
                Wear {
                    cracks: 1.0,
                    ..Wear::NONE
                },
            ),
        ];
        for ((substance, wear), index) in wears.into_iter().zip(12..) {
            // Shrunk, so that one panel holds several stains.
            let scale = if wear.stains > 0.0 { 0.2 } else { 1.0 };
            panel(
                app,
                index,
                ProceduralSurface {
                    wear,
                    scale,
                    ..fresh(substance)
                },
            );
        }
    });
    assert_substances(&picture);
    let at = |index| Panel::of(&picture, index);
    let brick = at(2);
    assert!(at(6).difference(&brick) < 1.0, "moved and stretched");
    assert!(at(7).difference(&brick) > 5.0 && at(9).difference(&brick) > 5.0);
    // Its courses are narrower than a pixel, where sampling them would give moiré.
    assert!(
        at(8).contrast() < brick.contrast() / 2.0 && at(8).bands(6.0) == 0,
        "{}",
        at(8).contrast()
    );
    assert!(
        at(8).mean().distance(brick.mean()) < 12.0,
        "{} {}",
        at(8).mean(),
        brick.mean()
    );
    assert!(at(10).mean().z > at(10).mean().x + 60.0);
    assert!(
        at(11).difference(&at(8)) < 10.0,
        "nonsense is held to the limits"
    );

    let (clean, grimy) = (at(12), at(13));
    assert!(clean.contrast() < 3.0);
    assert!(
        grimy.rows(70..80).mean().y < grimy.rows(0..10).mean().y - 25.0,
        "grime climbs from the ground"
    );
    assert!(at(14).mean().y < clean.mean().y - 8.0, "stains");
    assert!(at(15).mean().x > at(15).mean().z + 20.0, "rust");
    let cracked = at(16)
        .0
        .iter()
        .filter(|it| it.y < clean.mean().y - 25.0)
        .count();
    assert!((20..900).contains(&cracked), "{cracked} pixels of crack");
}

#[test]
fn substances_are_the_same_when_deferred() {
    assert_substances(&draw(SIZE, 2, |app| {
        app.insert_resource(DefaultOpaqueRendererMethod::deferred());
        stage(app, (DepthPrepass, MotionVectorPrepass, DeferredPrepass));
        for (substance, index) in SIX.into_iter().zip(0..) {
            panel(app, index, fresh(substance));
        }
    }));
}

/// A square with a deep ledge across its lower third.
fn ledge() -> Mesh {
    let mut mesh = Mesh::from(Rectangle::new(1.0, 1.0));
    mesh.merge(&Mesh::from(Cuboid::new(1.0, 0.3, 1.0)).translated_by(vec3(0.0, -0.35, 0.5)))
        .unwrap();
    mesh
}

#[test]
fn a_finish_shades_crevices_and_lets_edges_chip_and_both_come_off_again() {
    let picture = draw(SIZE, 20, |app| {
        stage(app, Msaa::Sample4);
        let world = app.world_mut();
        let (ledge, cube) = (
            Mesh3d(world.add_asset(ledge())),
            Mesh3d(world.add_asset(Cuboid::default())),
        );
        let black = paint(world, Color::BLACK, 0.0);
        let chips = ProceduralSurface {
            wear: Wear {
                chips: 1.0,
                ..Wear::NONE
            },
            ..fresh(Substance::Plain)
        };
        panel(app, 0, ledge.clone());
        panel(app, 1, (ledge.clone(), MeshFinish::default()));
        let undone = panel(
            app,
            2,
            (ledge, MeshFinish::default(), fresh(Substance::Brick)),
        );
        panel(app, 3, (cube.clone(), black.clone(), chips));
        panel(app, 4, (cube, black, chips, MeshFinish::default()));
        let mut frames = 0;
        app.add_systems(Update, move |world: &mut World| {
            let shown = world.get::<Mesh3d>(undone).unwrap();
            let meshes = world.resource::<Assets<Mesh>>();
            frames += u32::from(BakedShade::of(meshes.get(shown).unwrap()).is_some());
            if frames == 8 {
                world
                    .entity_mut(undone)
                    .remove::<(MeshFinish, ProceduralSurface)>();
            }
        });
    });
    let at = |index| Panel::of(&picture, index);
    let open = at(0).rows(2..10).mean().y;
    assert!((at(1).rows(2..10).mean().y - open).abs() < 4.0);
    assert!(
        at(1).rows(48..54).mean().y < open - 25.0,
        "{} of {open}",
        at(1).rows(48..54).mean()
    );
    assert!(at(2).difference(&at(0)) < 0.5, "put back");
    assert!(
        at(4).rows(0..2).mean().y > at(3).rows(0..2).mean().y + 30.0,
        "a chipped edge"
    );
    assert!(
        at(4).rows(20..60).difference(&at(3).rows(20..60)) < 8.0,
        "and a whole face"
    );
}

#[test]
fn the_albedo_check_flags_meshes_and_voxels_and_costs_nothing_until_it_is_on() {
    let picture = draw(SIZE, 25, |app| {
        let blocks = Blocks::from_ron(r##"(blocks: [(key: "soot", colour: "#020202")])"##).unwrap();
        let soot = blocks.id("soot").unwrap();
        let wall = move |canvas: &mut Canvas| {
            for spot in canvas.spots().filter(|it| it.y == -2) {
                canvas.fill_spot(spot, 0..8, soot);
            }
        };
        app.add_plugins((VoxelPlugin::new(blocks, wall), VoxelRenderPlugin));
        stage(app, ());
        let paints = [(0.0, 0.0), (1.0, 0.0), (0.3, 1.0), (0.9, 1.0), (0.6, 0.0)];
        for ((red, metallic), index) in paints.into_iter().zip(0..) {
            let paint = paint(app.world_mut(), Color::srgb(red, red / 2.0, 0.0), metallic);
            panel(app, index, paint);
        }
        for (substance, index) in Substance::ALL
            .into_iter()
            .zip(6..)
            .filter(|it| it.0 != Substance::Plain)
        {
            let entity = panel(app, index, ());
            app.add_systems(
                FixedUpdate,
                move |tick: Res<Tick>, mut commands: Commands| {
                    if *tick == Tick(12) {
                        commands
                            .entity(entity)
                            .insert(ProceduralSurface::new(substance));
                    }
                },
            );
        }
        app.add_systems(
            FixedUpdate,
            |tick: Res<Tick>,
             hooked: Res<Assets<SurfaceMaterial>>,
             mut check: ResMut<AlbedoCheck>| {
                if *tick == Tick(11) {
                    assert!(hooked.is_empty(), "nothing is drawn through a hook yet");
                    check.enabled = true;
                }
            },
        );
    });
    let flag = |index| {
        let colour = Panel::of(&picture, index).mean();
        match colour.to_array().map(|it| it > colour.max_element() * 0.7) {
            _ if colour.max_element() - colour.min_element() < 4.0 => "grey",
            [false, false, true] => "blue",
            [true, false, false] => "red",
            [true, true, false] => "yellow",
            _ => "mixed",
        }
    };
    assert_eq!(
        [0, 1, 2, 3, 4, 5].map(flag),
        ["blue", "red", "yellow", "grey", "grey", "blue"]
    );
    assert_eq!(
        (6..16).map(flag).collect::<Vec<_>>(),
        ["grey"; 10],
        "our own substances"
    );
}

/// Runs until nothing is loading.
pub fn settle(app: &mut App) {
    let mut quiet = 0;
    while quiet < 3 {
        app.update();
        let mut loading = app.world_mut().resource_mut::<Messages<StillLoading>>();
        quiet = if loading.drain().count() == 0 {
            quiet + 1
        } else {
            0
        };
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}

/// An app that has assets, but no renderer.
pub fn app_with_assets(plugin: impl Plugin) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), plugin))
        .init_asset::<Mesh>()
        .init_asset::<StandardMaterial>();
    app
}

#[test]
fn finished_meshes_are_shared_and_follow_the_games_changes() {
    let mut app = app_with_assets(MaterialsPlugin);
    let world = app.world_mut();
    let (cube, line) = (
        world.add_asset(Cuboid::default()),
        world.add_asset(Segment3d::default()),
    );
    let parent = world.spawn(MeshFinish::default()).id();
    let [a, b, unfit] = [&cube, &cube, &line].map(|it| {
        world
            .spawn((
                Mesh3d(it.clone()),
                MeshMaterial3d::<StandardMaterial>::default(),
                ChildOf(parent),
            ))
            .id()
    });
    let shown = |app: &mut App, entity| {
        settle(app);
        app.world().get::<Mesh3d>(entity).unwrap().id()
    };
    let first = shown(&mut app, a);
    assert!(first != cube.id() && first == shown(&mut app, b));
    assert_eq!(shown(&mut app, unfit), line.id());

    let mut meshes = app.world_mut().resource_mut::<Assets<Mesh>>();
    meshes.get_mut(&cube).unwrap().scale_by(Vec3::splat(2.0));
    let second = shown(&mut app, a);
    assert!(second != first && second != cube.id());
    assert!(
        !app.world().resource::<Assets<Mesh>>().contains(first),
        "the old copy is freed"
    );

    let cone = app.world_mut().add_asset(Cone::default());
    app.world_mut().entity_mut(b).insert(Mesh3d(cone.clone()));
    assert!(![cone.id(), second].contains(&shown(&mut app, b)));
    for value in [f32::NAN, -1.0, f32::INFINITY] {
        let finish = MeshFinish {
            chamfer: value,
            angle: value,
            reach: value,
            rays: 0,
            grounded: true,
        };
        app.world_mut().entity_mut(parent).insert(finish);
        let id = shown(&mut app, a);
        let baked =
            BakedShade::of(app.world().resource::<Assets<Mesh>>().get(id).unwrap()).unwrap();
        assert!(
            baked
                .iter()
                .all(|it| (0.0..=1.0).contains(&it.occlusion) && it.curvature.abs() <= 1.0)
        );
    }
    app.world_mut().entity_mut(parent).remove::<MeshFinish>();
    assert_eq!(
        [shown(&mut app, a), shown(&mut app, b)],
        [cube.id(), cone.id()]
    );
}
