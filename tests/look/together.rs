//! The features at once, and none of them.

use std::sync::{Arc, Mutex};

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    camera::Viewport,
    prelude::*,
    render::{
        Render, RenderApp,
        render_resource::{PipelineCache, PipelineDescriptor},
    },
};
use playfield::prelude::*;

use crate::{draw, yard::*};

/// The labels of all pipelines that an app has asked for by its end.
fn pipelines(setup: impl FnOnce(&mut App)) -> Vec<String> {
    let labels = Arc::new(Mutex::new(Vec::new()));
    let shared = labels.clone();
    draw(SIZE, 2, |app| {
        setup(app);
        app.sub_app_mut(RenderApp)
            .add_systems(Render, move |cache: Res<PipelineCache>| {
                let all = cache.pipelines().map(|it| match &it.descriptor {
                    PipelineDescriptor::RenderPipelineDescriptor(it) => format!("{:?}", it.label),
                    PipelineDescriptor::ComputePipelineDescriptor(it) => format!("{:?}", it.label),
                });
                *shared.lock().unwrap() = all.collect();
            });
    });
    let mut labels = labels.lock().unwrap().clone();
    labels.sort();
    labels
}

#[test]
fn the_plugin_alone_compiles_no_pipeline() {
    let scene = |app: &mut App| {
        block(app, Vec3::NEG_ONE, Vec3::ONE, Color::WHITE);
        app.world_mut()
            .spawn((Camera3d::default(), Transform::from_xyz(0.0, 0.0, 5.0)));
    };
    let without = pipelines(scene);
    assert!(without.iter().any(|it| it.contains("opaque")));
    assert_eq!(pipelines(|app| scene(app.add_plugins(LookPlugin))), without);
}

#[test]
fn it_runs_without_a_renderer() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, LookPlugin));
    let player = app
        .world_mut()
        .spawn((Fixture::Torch, Lookout::default(), Silhouette::default()))
        .id();
    app.world_mut().spawn((
        Cutaway::round(player),
        RoomPlan::new(RoomKind::Office, Vec2::splat(5.0), 1),
    ));
    app.finish();
    (0..3).for_each(|_| app.update());
    assert!(app.world_mut().query::<&Prop>().iter(app.world()).count() > 3);
}

#[test]
fn a_lit_voxel_house_is_opened_in_rain_under_a_look_through_a_resize() {
    let picture = draw(SIZE, 14, |app| {
        let blocks = Blocks::from_ron(r#"(blocks: [(key: "chalk")])"#).unwrap();
        let chalk = blocks.id("chalk").unwrap();
        // Two rooms under one roof, with a wall between them.
        let house = move |canvas: &mut Canvas| {
            for spot in canvas.spots() {
                let is_inside = spot.x.abs() <= 8 && spot.y.abs() <= 5;
                let is_wall = is_inside && (spot.x % 8 == 0 || spot.y.abs() == 5);
                canvas.fill_spot(spot, 0..if is_wall { 11 } else { 8 }, chalk);
                if is_inside {
                    canvas.fill_spot(spot, 11..12, chalk);
                }
            }
        };
        app.add_plugins((
            VoxelPlugin::new(blocks, house),
            VoxelRenderPlugin,
            WeatherPlugin::default(),
        ))
        .insert_resource(LookSettings {
            cave_light: 0.0,
            ..default()
        });
        let player = (
            Lookout::default(),
            LampBounce::default(),
            Transform::from_xyz(-4.0, 8.1, 0.0),
        );
        let player = app.world_mut().spawn(player).id();
        app.insert_resource(SightSettings {
            unexplored: 1.0,
            explored: 1.0,
            ..default()
        });
        let small = Viewport {
            physical_size: SIZE / 2,
            ..default()
        };
        let camera = yard(
            app,
            (
                (
                    SkyCamera,
                    Msaa::Off,
                    TemporalAntiAliasing::default(),
                    VoxelAnchor { radius: Some(1) },
                ),
                (
                    Look::NOIR,
                    LightShafts::default(),
                    Cutaway {
                        fade: 0.0,
                        ..Cutaway::round(player)
                    },
                ),
                Camera {
                    viewport: Some(small),
                    ..default()
                },
            ),
        );
        let world = app.world_mut();
        world.spawn((
            Lamp {
                colour: Srgba::rgb(0.3, 1.0, 0.3),
                lumens: 600_000.0,
                haze: 1.0,
                ..default()
            },
            Transform::from_xyz(-4.0, 10.0, 0.0),
        ));
        world.spawn((
            CapsuleShadow::default(),
            Transform::from_xyz(-6.0, 8.9, 3.0),
        ));
        for line in ["weather rain now", "timeset midnight"] {
            world
                .resource_mut::<CommandQueue>()
                .push(Caller::Console, line);
        }
        later(app, move |world| {
            world.get_mut::<Camera>(camera).unwrap().viewport = None
        });
    });
    let ([red, lit, _], dark) = (colour(&picture, -3.0, 1.0), green(&picture, 4.0, 1.0));
    assert!(lit > 110 && dark < 30, "{lit}, {dark}");
    assert!(red.abs_diff(lit) < 12, "Noir left {red} and {lit}");
}

#[test]
fn a_lamp_lights_shrubs_and_a_furnished_floor_at_a_high_tier_through_a_filter() {
    let picture = draw(SIZE, 4, |app| {
        app.insert_resource(QualitySettings::fixed(QualityTier::High));
        let player = app
            .world_mut()
            .spawn(Transform::from_xyz(-8.0, 0.0, 8.0))
            .id();
        yard(
            app,
            (
                QualityCamera,
                CameraFilter::new(FilterKind::Phone),
                Cutaway::round(player),
            ),
        );
        block(
            app,
            vec3(-0.1, 0.0, -16.0),
            vec3(0.1, 3.0, 16.0),
            Color::WHITE,
        )
        .insert(LightBlocker::Box);
        block(
            app,
            vec3(-12.0, 0.0, 1.0),
            vec3(12.0, 0.1, 9.0),
            Color::WHITE,
        )
        .insert(ProceduralSurface::new(Substance::Brick));
        let world = app.world_mut();
        let beside_the_wall = [-4.0, 5.0].map(|x| Transform::from_xyz(x, 0.0, -3.0));
        world.spawn(Forest::default().place(Species::Shrub.variant(1), beside_the_wall));
        world.spawn((
            Prop::new(PropKind::Sofa, 1),
            Transform::from_xyz(-9.0, 0.1, 5.0),
        ));
        world.spawn((
            Lamp {
                lumens: 3e6,
                range: 20.0,
                ..default()
            },
            Transform::from_xyz(-4.0, 2.8, 0.0),
        ));
    });
    let mean = |x: f32, z: f32| {
        let spots = (0..64u8).map(|it| {
            colour(
                &picture,
                x + f32::from(it % 8) / 4.0,
                z + f32::from(it / 8) / 4.0,
            )
        });
        spots.map(|it| Vec3::from(it.map(f32::from))).sum::<Vec3>() / 64.0
    };
    let (shrub, bricks) = (mean(-5.0, -4.0), mean(-5.0, 2.0));
    assert!(
        shrub.y > shrub.z + 10.0 && bricks.x > bricks.z + 20.0,
        "{shrub}, {bricks}"
    );
    assert!(mean(4.0, -4.0).y < shrub.y / 3.0 && mean(4.0, 2.0).x < bricks.x / 3.0);
}
