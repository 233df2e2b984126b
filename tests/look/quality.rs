//! Quality tiers and the frame pacer.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    app::PluginGroupBuilder,
    camera::RenderTarget,
    core_pipeline::prepass::{DeferredPrepass, DepthPrepass, MotionVectorPrepass},
    ecs::component::ComponentId,
    light::{CascadeShadowConfig, DirectionalLightShadowMap},
    log::LogPlugin,
    pbr::{DefaultOpaqueRendererMethod, ScreenSpaceReflections},
    post_process::bloom::Bloom,
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::TextureFormat,
        renderer::{RenderAdapterInfo, RenderQueue},
    },
    time::TimeUpdateStrategy,
};
use image::RgbImage;
use playfield::{
    prelude::*,
    shell::{Quality, ShellSettings},
};

use crate::{
    draw,
    looks::{GREY, RED, at, tile_camera, tiles},
    plain_camera, turn_at_the_gpu,
};

/// A grey block on a grey floor, in even light, under a sun too weak to show.
fn yard(app: &mut App, camera: impl Bundle) {
    let light = GlobalAmbientLight {
        brightness: 2500.0,
        ..default()
    };
    let world = app
        .insert_resource(light)
        .insert_resource(ClearColor(Color::BLACK))
        .world_mut();
    let grey = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::srgb(0.5, 0.5, 0.5)));
    for mesh in [Cuboid::new(4.0, 0.01, 4.0), Cuboid::new(1.0, 2.0, 1.0)] {
        let mesh = Mesh3d(world.add_asset(mesh));
        world.spawn((mesh, grey.clone()));
    }
    world.spawn((
        DirectionalLight {
            illuminance: 1.0,
            shadow_maps_enabled: true,
            ..default()
        },
        Transform::from_xyz(1.0, 2.0, 1.0).looking_at(Vec3::ZERO, Dir3::Y),
    ));
    let view = Transform::from_xyz(0.0, 1.5, 4.0).looking_at(Vec3::Z * 0.5, Dir3::Y);
    world.spawn((plain_camera(0), QualityCamera, view, camera));
}

/// Pixels between the black sky and the floor, which only anti-aliasing makes.
fn soft_pixels(picture: &RgbImage) -> usize {
    picture
        .pixels()
        .filter(|it| (25..100).contains(&it.0[1]))
        .count()
}

/// How much darker the foot of the block is than the open floor.
fn crease(picture: &RgbImage) -> i32 {
    let foot = (45..51).map(|y| at(picture, (48, y))[1]).min().unwrap();
    at(picture, (48, 70))[1] - foot
}

#[test]
fn the_lowest_tier_draws_a_bare_picture_and_the_highest_a_full_one() {
    let bare = draw(UVec2::splat(96), 1, |app| {
        yard(
            app.insert_resource(QualitySettings::fixed(QualityTier::Software)),
            (),
        )
    });
    let climb =
        |time: Res<Time>, mut settings: ResMut<QualitySettings>, mut frame: Local<usize>| {
            use QualityTier::*;
            *frame += usize::from(time.delta_secs() > 0.0);
            let tiers = [Software, Software, Ultra, Low, High, Medium, Software];
            *settings = QualitySettings::fixed(*tiers.get(*frame / 2).unwrap_or(&Ultra));
        };
    let full = draw(UVec2::splat(96), 22, |app| {
        yard(app.add_systems(Update, climb), ())
    });
    let ([jagged, smooth], [flat, shaded]) =
        ([&bare, &full].map(soft_pixels), [&bare, &full].map(crease));
    assert!(jagged == 0 && smooth > 20, "{jagged} {smooth}");
    assert!(shaded > flat + 8, "{flat} {shaded}");
}

#[test]
fn a_camera_with_a_viewport_goes_without_what_would_spoil_it() {
    let [plain, tiered] = tiles(1, |app| {
        app.insert_resource(QualitySettings::fixed(QualityTier::Ultra));
        tile_camera(app, 0, ());
        tile_camera(app, 1, QualityCamera);
    });
    for place in [RED, GREY] {
        assert!((at(&plain, place)[0] - at(&tiered, place)[0]).abs() < 25);
        assert!((at(&plain, place)[2] - at(&tiered, place)[2]).abs() < 60);
    }
}

#[test]
fn a_deferred_camera_gets_reflections() {
    let picture = draw(UVec2::splat(96), 2, |app| {
        let check = |camera: Single<Has<ScreenSpaceReflections>, With<Camera>>| assert!(*camera);
        app.insert_resource(QualitySettings::fixed(QualityTier::Ultra))
            .insert_resource(DefaultOpaqueRendererMethod::deferred())
            .add_systems(Last, check);
        yard(app, (DeferredPrepass, DepthPrepass));
    });
    assert!(at(&picture, (48, 70))[1] > 100 && crease(&picture) > 15);
}

/// Runs `test` on an app with a renderer, which is stepped by hand.
fn with_app(
    plugins: PluginGroupBuilder,
    setup: impl FnOnce(&mut App),
    test: impl FnOnce(&mut App),
) {
    let _turn = turn_at_the_gpu();
    let mut app = App::new();
    setup(app.add_plugins(plugins.disable::<LogPlugin>()));
    app.finish();
    app.cleanup();
    test(&mut app);
}

fn run(app: &mut App, frames: u32) -> QualityTier {
    (0..frames).for_each(|_| app.update());
    app.world().resource::<ActiveQuality>().tier
}

fn components(app: &App, entity: Entity) -> Vec<ComponentId> {
    app.world().entity(entity).archetype().components().into()
}

#[test]
fn the_players_choice_lowers_the_tier_and_high_puts_everything_back() {
    with_app(
        ClientPlugins.windowless(),
        |_| {},
        |app| {
            let bloom = Bloom {
                intensity: 0.4,
                ..default()
            };
            let camera = app.world_mut().spawn((OutdoorCamera, bloom)).id();
            let sun = app.world_mut().spawn(DirectionalLight::default()).id();
            let choose = |app: &mut App, quality| {
                app.insert_resource(ShellSettings {
                    quality,
                    ..default()
                });
                let (tier, world) = (run(app, 4), app.world());
                let cascades = world.get::<CascadeShadowConfig>(sun).unwrap().bounds.len();
                let bloom = world.get::<Bloom>(camera).map(|it| it.intensity);
                let side = world.resource::<DirectionalLightShadowMap>().size;
                (
                    tier,
                    side,
                    cascades,
                    bloom,
                    world.resource::<WeatherLook>().drops,
                )
            };
            let (high, own) = (choose(app, Quality::High), components(app, camera));
            assert_eq!(
                choose(app, Quality::Low),
                (QualityTier::Low, 1024, 2, None, high.4 / 8)
            );
            let low = app.world().entity(camera);
            assert!(
                !low.contains::<TemporalAntiAliasing>() && !low.contains::<MotionVectorPrepass>()
            );
            assert_eq!(
                choose(app, Quality::Medium),
                (QualityTier::Medium, 1024, 3, Some(0.4), high.4 / 2)
            );
            assert_eq!(
                (choose(app, Quality::High), components(app, camera)),
                (high, own)
            );
        },
    );
}

#[test]
fn the_tier_starts_from_the_adapter_and_follows_the_clock() {
    with_app(
        ClientPlugins.windowless(),
        |_| {},
        |app| {
            let pretend = |app: &mut App, device| {
                app.world_mut()
                    .resource_mut::<RenderAdapterInfo>()
                    .device_type = device
            };
            let camera = app.world_mut().spawn(Camera3d::default()).id();
            run(app, 2);
            let own = components(app, camera);
            app.world_mut().entity_mut(camera).insert(QualityCamera);
            pretend(app, wgpu::DeviceType::Cpu);
            assert_eq!(run(app, 2), QualityTier::Software);

            pretend(app, wgpu::DeviceType::DiscreteGpu);
            app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
                200,
            )));
            assert_eq!(
                [run(app, 2), run(app, 18)],
                [QualityTier::High, QualityTier::Medium]
            );

            app.world_mut().entity_mut(camera).remove::<QualityCamera>();
            assert_eq!(
                (run(app, 2), components(app, camera)),
                (QualityTier::High, own)
            );
            assert_eq!(app.world().get(camera), Some(&Msaa::Sample4));
        },
    );
}

#[test]
fn a_paced_frame_starts_only_when_the_gpu_has_caught_up() {
    let finished = Arc::new(AtomicU32::new(0));
    let counter = finished.clone();
    let count = move |queue: Res<RenderQueue>| {
        let counter = counter.clone();
        queue.on_submitted_work_done(move || _ = counter.fetch_add(1, Ordering::SeqCst));
    };
    let setup = |app: &mut App| {
        app.sub_app_mut(RenderApp)
            .add_systems(Render, count.in_set(RenderSystems::Cleanup));
        let target = Image::new_target_texture(256, 256, TextureFormat::Rgba8UnormSrgb, None);
        let target = RenderTarget::from(app.world_mut().add_asset(target));
        app.world_mut().spawn((plain_camera(0), target));
    };
    with_app(
        ClientPlugins
            .windowless()
            .enable::<PipelinedRenderingPlugin>(),
        setup,
        |app| {
            let mut started = 0;
            let mut most_unfinished = |enabled, frames_in_flight| {
                app.insert_resource(FramePacer {
                    enabled,
                    frames_in_flight,
                    rate: f32::NAN,
                });
                let unfinished = (0..12).map(|_| {
                    app.update();
                    started += 1;
                    started - finished.load(Ordering::SeqCst)
                });
                // The first frames make up for those before them.
                unfinished
                    .collect::<Vec<_>>()
                    .into_iter()
                    .skip(4)
                    .max()
                    .unwrap()
            };
            assert!(most_unfinished(false, 1) >= 1);
            assert!(most_unfinished(true, 2) <= 1);
            assert_eq!(most_unfinished(true, 1), 0);
        },
    );
}
