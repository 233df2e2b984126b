//! Looks, as one pass. Each camera sees the same chart, in a tile of its own.

use std::sync::{Arc, Mutex};

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    camera::{Hdr, RenderTarget, ScalingMode, Viewport},
    core_pipeline::{
        prepass::{DeferredPrepass, DepthPrepass},
        tonemapping::Tonemapping,
    },
    prelude::*,
    render::{
        Render, RenderApp,
        render_resource::{Extent3d, PipelineCache, PipelineDescriptor},
    },
};
use image::{RgbImage, imageops::crop_imm};
use playfield::prelude::*;

use crate::{draw, plain_camera};

pub const TILE: u32 = 128;
pub const RED: (u32, u32) = (44, 32);
const BLUE: (u32, u32) = (84, 32);
const WHITE: (u32, u32) = (44, 96);
const DARK: (u32, u32) = (84, 96);
pub const GREY: (u32, u32) = (64, 64);
/// The left edge of a slab that is as grey as what is behind it.
const HIDDEN_EDGE: (u32, u32) = (104, 64);
const SPECKS: (u32, u32) = (16, 64);

/// Unlit patches on grey, a unit to a pixel.
pub fn chart(app: &mut App) {
    let world = app.world_mut();
    let mut patch = |(x, y): (u32, u32), side: f32, depth: f32, colour: Color| {
        let mesh = Mesh3d(world.add_asset(Rectangle::from_length(side)));
        let material = MeshMaterial3d::<StandardMaterial>(world.add_asset(StandardMaterial {
            unlit: true,
            ..colour.into()
        }));
        let odd = side % 2.0 / 2.0;
        let place = Transform::from_xyz(x as f32 - 64.0 + odd, 64.0 - y as f32 + odd, depth);
        world.spawn((mesh, material, place));
    };
    let grey = |level| Color::srgb(level, level, level);
    patch(GREY, 400.0, 0.0, grey(0.5));
    patch(RED, 24.0, 0.1, Color::srgb(0.8, 0.1, 0.1));
    patch(BLUE, 24.0, 0.1, Color::srgb(0.1, 0.2, 0.8));
    patch(WHITE, 24.0, 0.1, grey(1.0));
    patch(DARK, 24.0, 0.1, grey(0.25));
    patch((HIDDEN_EDGE.0 + 8, HIDDEN_EDGE.1), 16.0, 20.0, grey(0.5));
    for at in 0..9 {
        patch(
            (SPECKS.0 - 4 + at % 3 * 4, SPECKS.1 - 4 + at / 3 * 4),
            1.0,
            0.1,
            grey(0.7),
        );
    }
}

/// Spawns the camera of the tile `index`, in a row.
pub fn tile_camera(app: &mut App, index: u32, extra: impl Bundle) -> Entity {
    let camera = Camera {
        order: index as isize,
        viewport: Some(Viewport {
            physical_position: uvec2(index * TILE, 0),
            physical_size: UVec2::splat(TILE),
            ..default()
        }),
        ..default()
    };
    let lens = Projection::from(OrthographicProjection {
        scaling_mode: ScalingMode::FixedVertical {
            viewport_height: TILE as f32,
        },
        ..OrthographicProjection::default_3d()
    });
    let parts = (
        plain_camera(0),
        camera,
        lens,
        Transform::from_xyz(0.0, 0.0, 30.0),
    );
    app.world_mut().spawn(parts).insert(extra).id()
}

pub fn tiles<const N: usize>(frames: u32, setup: impl FnOnce(&mut App)) -> [RgbImage; N] {
    let picture = draw(uvec2(TILE * N as u32, TILE), frames, |app| {
        chart(app);
        setup(app);
    });
    std::array::from_fn(|at| crop_imm(&picture, at as u32 * TILE, 0, TILE, TILE).to_image())
}

pub fn at(picture: &RgbImage, (x, y): (u32, u32)) -> [i32; 3] {
    picture.get_pixel(x, y).0.map(i32::from)
}

/// How far apart the greens lie within `reach` of a point.
pub fn unevenness(picture: &RgbImage, (x, y): (u32, u32), reach: u32) -> u8 {
    let patch = crop_imm(picture, x - reach, y - reach, 2 * reach + 1, 2 * reach + 1).to_image();
    let greens = || patch.pixels().map(|it| it.0[1]);
    greens().max().unwrap() - greens().min().unwrap()
}

/// The labels of every pipeline that the app asks for.
pub fn watch_pipelines(app: &mut App, labels: &Arc<Mutex<Vec<String>>>) {
    let labels = labels.clone();
    app.sub_app_mut(RenderApp)
        .add_systems(Render, move |cache: Res<PipelineCache>| {
            let all = cache.pipelines().filter_map(|it| match &it.descriptor {
                PipelineDescriptor::RenderPipelineDescriptor(it) => it.label.as_deref(),
                PipelineDescriptor::ComputePipelineDescriptor(it) => it.label.as_deref(),
            });
            *labels.lock().unwrap() = all.map(String::from).collect();
        });
}

fn plain_but(change: impl FnOnce(&mut Look)) -> Look {
    let mut look = Look::PLAIN;
    change(&mut look);
    look
}

#[test]
fn each_built_in_look_is_what_its_name_says() {
    let [plain, noir, kept, painterly, dusk, sodium, golden] = tiles(1, |app| {
        app.add_plugins(LooksPlugin);
        let mut painterly = Look::PAINTERLY;
        (painterly.paint.brush, painterly.paint.strokes) = (30.0, 0.0);
        let looks = [
            Look::PLAIN,
            Look::NOIR,
            Look::NOIR.keeping(Srgba::RED),
            painterly,
            Look::DUSK,
            Look::SODIUM,
            Look::GOLDEN_HOUR,
        ];
        let cameras: Vec<_> = (0..)
            .zip(looks)
            .map(|(at, look)| tile_camera(app, at, look))
            .collect();
        let badge = Node {
            width: px(8),
            height: px(8),
            ..default()
        };
        let green = BackgroundColor(Srgba::GREEN.into());
        app.world_mut()
            .spawn((badge, green, UiTargetCamera(cameras[2])));
    });
    assert!(at(&plain, RED)[0] == 204 && at(&plain, RED)[1] < 30);
    assert!(
        noir.pixels()
            .all(|it| it.0[0].abs_diff(it.0[1]) <= 1 && it.0[1].abs_diff(it.0[2]) <= 1)
    );
    assert!(at(&noir, WHITE)[0] > 200 && at(&noir, DARK)[0] < 50);

    let (red, blue) = (at(&kept, RED), at(&kept, BLUE));
    assert!(
        red[0] > red[1] + 100 && (blue[2] - blue[0]).abs() <= 1,
        "{red:?} {blue:?}"
    );
    assert_eq!(
        at(&kept, (4, 4)),
        [0, 255, 0],
        "the interface is not graded"
    );

    // Unlike a blur, the paint loses specks and keeps edges.
    assert!(unevenness(&painterly, SPECKS, 5) < unevenness(&plain, SPECKS, 5) / 3);
    assert!(at(&painterly, (33, 96))[1] > at(&painterly, (30, 96))[1] + 90);

    let shade = at(&dusk, DARK);
    assert!(
        shade[2] > shade[0] + 15 && at(&dusk, GREY)[1] < 110,
        "{shade:?}"
    );
    assert!(at(&dusk, WHITE)[0] > at(&dusk, WHITE)[2]);
    for [red, green, blue] in [RED, BLUE, WHITE, GREY].map(|it| at(&sodium, it)) {
        assert!(red >= green && green >= blue, "{red} {green} {blue}");
    }
    let [red, green, blue] = at(&golden, GREY);
    assert!(
        red > 150 && red > green + 15 && green > blue + 15,
        "{red} {green} {blue}"
    );
}

#[test]
fn each_part_of_a_look_works_alone() {
    let [plain, halation, grain, dither, burst, mapped, wild] = tiles(1, |app| {
        app.add_plugins(LooksPlugin);
        tile_camera(app, 0, ());
        tile_camera(
            app,
            1,
            plain_but(|it| (it.halation.strength, it.halation.radius) = (3.0, 60.0)),
        );
        tile_camera(app, 2, plain_but(|it| it.grain.strength = 0.5));
        tile_camera(
            app,
            3,
            plain_but(|it| (it.dither.strength, it.dither.levels) = (1.0, 2)),
        );
        tile_camera(
            app,
            4,
            SpeedBurst {
                lines: 0.0,
                ..SpeedBurst::new(1.0)
            },
        );
        tile_camera(
            app,
            5,
            plain_but(|it| it.tone_mapper = ToneMapper::Reinhard),
        );
        let mut wild = Look::NOIR;
        (wild.contrast, wild.exposure, wild.vignette) = (f32::NAN, f32::NAN, -9.0);
        (wild.grain.size, wild.halation.radius) = (0.0, f32::INFINITY);
        tile_camera(app, 6, (wild, SpeedBurst::new(f32::NAN)));
    });
    let beside_white = at(&halation, (30, 96));
    assert!(beside_white[0] > beside_white[2] + 30, "{beside_white:?}");
    assert_eq!(at(&halation, GREY), at(&plain, GREY));
    assert!(unevenness(&grain, GREY, 5) > 20 && unevenness(&plain, GREY, 5) == 0);
    assert!(dither.iter().all(|it| matches!(it, 0 | 255)) && unevenness(&dither, GREY, 1) == 255);
    assert!(
        at(&burst, (40, 109))[1] > 160 && at(&plain, (40, 109))[1] < 130,
        "white is drawn outwards"
    );
    assert_eq!(at(&burst, GREY), at(&plain, GREY));
    // Reinhard's curve takes 1 to a half, which is 188 in sRGB.
    assert!((at(&mapped, WHITE)[0] - 188).abs() <= 2);
    assert!(at(&wild, WHITE)[0] > 150 && at(&wild, DARK)[0] > 40);
}

#[test]
fn outlines_find_hidden_edges_with_any_anti_aliasing_and_after_a_resize() {
    let inked = plain_but(|it| (it.outlines.strength, it.outlines.width) = (1.0, 16.0));
    let grow = |targets: Query<&RenderTarget>,
                mut images: ResMut<Assets<Image>>,
                mut frame: Local<u32>,
                time: Res<Time>,
                mut cameras: Query<&mut Camera>| {
        *frame += u32::from(time.delta_secs() > 0.0);
        let Some(target) = targets.iter().find_map(RenderTarget::as_image) else {
            return;
        };
        // Larger for two frames, and then as before.
        let height = if (2..4).contains(&*frame) {
            2 * TILE + 1
        } else {
            TILE
        };
        if images.get(target).unwrap().height() != height {
            let size = Extent3d {
                width: 4 * TILE,
                height,
                ..default()
            };
            images.get_mut(target).unwrap().resize(size);
            for mut camera in &mut cameras {
                camera.viewport.as_mut().unwrap().physical_size.y = height;
            }
        }
    };
    let [plain, rest @ ..] = tiles::<4>(6, |app| {
        app.add_plugins(LooksPlugin).add_systems(Update, grow);
        tile_camera(app, 0, ());
        tile_camera(app, 1, inked);
        tile_camera(app, 2, (inked, Msaa::Sample4));

        tile_camera(app, 3, (inked, Hdr, DeferredPrepass, DepthPrepass));
    });
    assert_eq!(unevenness(&plain, HIDDEN_EDGE, 2), 0);
    // Bevy's TAA needs a whole target.
    let temporal = tiles::<1>(4, |app| {
        tile_camera(
            app.add_plugins(LooksPlugin),
            0,
            (inked, Hdr, TemporalAntiAliasing::default()),
        );
    });
    for (index, picture) in rest.iter().chain(&temporal).enumerate() {
        assert!(
            unevenness(picture, (2, 2), 2) <= 2,
            "the border of tile {index}"
        );
        assert!(unevenness(picture, HIDDEN_EDGE, 2) > 50, "tile {index}");
        assert!((at(picture, GREY)[1] - 128).abs() <= 2, "tile {index}");
    }
}

#[test]
fn a_look_that_is_removed_or_faded_out_leaves_no_trace() {
    #[derive(Component)]
    struct Removed;
    let leave = |time: Res<Time>,
                 cameras: Query<(Entity, Has<Removed>), (With<Look>, Without<LookFade>)>,
                 mut commands: Commands| {
        for (camera, is_removed) in cameras.iter().filter(|_| time.elapsed_secs() > 0.04) {
            match is_removed {
                true => commands.entity(camera).remove::<Look>(),
                false => commands
                    .entity(camera)
                    .insert(LookFade::new(Look::PLAIN, 0.03)),
            };
        }
    };
    let [plain, removed, faded] = tiles(10, |app| {
        app.add_plugins(LooksPlugin).add_systems(Update, leave);
        let look = Look {
            tone_mapper: ToneMapper::Reinhard,
            ..Look::NOIR
        };
        tile_camera(app, 0, ());
        tile_camera(app, 1, (look, Removed));
        tile_camera(app, 2, look);
    });
    assert!(removed == plain && faded == plain);
}

#[test]
fn what_is_off_compiles_nothing() {
    let labels = Arc::default();
    tiles::<1>(1, |app| {
        watch_pipelines(app.add_plugins((LooksPlugin, FiltersPlugin)), &labels);
        tile_camera(
            app,
            0,
            (Look::PLAIN, SpeedBurst::default(), CameraFilter::default()),
        );
    });
    let labels = labels.lock().unwrap();
    let is_ours = |it: &String| {
        ["look", "camera_filter", "screen_glow"]
            .iter()
            .any(|name| it.starts_with(name))
    };
    assert!(
        !labels.is_empty() && !labels.iter().any(is_ours),
        "{labels:?}"
    );
}

#[test]
fn without_a_renderer_settings_and_commands_still_work() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, QualityPlugin, LooksPlugin, FiltersPlugin));
    let parts = (
        Name::new("Eye"),
        Look::PLAIN,
        CameraFilter::default(),
        Tonemapping::None,
        QualityCamera,
    );
    let camera = app.world_mut().spawn(parts).id();
    app.world_mut()
        .spawn(WorldScreen::crt(default(), Vec2::ONE));
    app.finish();
    for line in [
        "look nonsense",
        "look noir",
        "set look.Eye.grain.size 3",
        "set frame_pacer.enabled true",
    ] {
        app.world_mut()
            .resource_mut::<CommandQueue>()
            .push(Caller::Console, line);
    }
    app.update();
    let look = app.world().get::<Look>(camera).unwrap();
    assert_eq!((look.saturation, look.grain.size), (0.0, 3.0));
}
