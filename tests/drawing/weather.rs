//! Plain meshes and a plain camera under `WeatherPlugin`.

mod set;

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    asset::uuid_handle,
    camera::{Exposure, RenderTarget, Viewport, visibility::RenderLayers},
    core_pipeline::tonemapping::Tonemapping,
    diagnostic::DiagnosticsStore,
    ecs::system::RunSystemOnce,
    prelude::*,
    render::{
        RenderApp, diagnostic::RenderDiagnosticsPlugin,
        pipelined_rendering::PipelinedRenderingPlugin, render_resource::AsBindGroup,
        storage::ShaderBuffer,
    },
    shader::ShaderRef,
};
use image::RgbImage;
use playfield::prelude::*;

use set::*;

#[test]
fn rain_and_snow_fall_round_each_camera_but_never_indoors() {
    const HALVES: [[u32; 4]; 2] = [[0, 0, SIDE / 2, SIDE], [SIDE / 2, 0, SIDE / 2, SIDE]];
    let mut set = Set::new(WeatherPlugin::held_at(WeatherKind::Storm), |_| {});
    set.run(&["set weather.kinds.storm.lightning 0"]);
    // With no camera, there is nothing to do.
    (0..3).for_each(|_| set.app.update());
    set.block([0.0, -0.5, 0.0], [400.0, 1.0, 400.0]);
    set.block([0.3, 3.1, 0.0], [10.0, 0.2, 10.0]);
    for (middle, size) in [
        ([5.2, 1.5, 0.0], [0.2, 3.0, 10.0]),
        ([-4.6, 1.5, 0.0], [0.2, 3.0, 10.0]),
        ([0.3, 1.5, -4.9], [10.0, 3.0, 0.2]),
    ] {
        set.block(middle, size);
    }
    let [_, outdoors] = [(0, 0.0), (1, 60.0)].map(|(order, x)| {
        let viewport = Viewport {
            physical_position: uvec2(HALVES[order][0], 0),
            physical_size: uvec2(SIDE / 2, SIDE),
            ..default()
        };
        set.camera((
            Camera {
                order: order as isize,
                viewport: Some(viewport),
                ..default()
            },
            Transform::from_xyz(x, 1.6, 3.0),
        ))
    });
    let drops = |set: &mut Set| {
        set.run(&["set weather_look.drops 400000"]);
        set.picture();
        set.play(8);
        let with = set.picture();
        set.run(&["set weather_look.drops 0"]);
        let without = set.picture();
        HALVES.map(|it| differences(&part(&with, it), &part(&without, it)))
    };
    let rain = drops(&mut set);
    assert!(rain[0] == 0 && rain[1] > 200, "{rain:?}");

    set.app
        .world_mut()
        .get_mut::<Transform>(outdoors)
        .unwrap()
        .translation = vec3(90_000.0, 30.0, -40_000.0);
    set.app
        .world_mut()
        .resource_mut::<Weather>()
        .advance(360_000.0);
    set.run(&["weather snow now", "timeset noon"]);
    let snow = drops(&mut set);
    assert!(snow[0] == 0 && snow[1] > 100, "{snow:?}");
}

#[test]
fn what_is_covered_stays_dry_and_bare_on_meshes_and_on_voxels() {
    let mut set = Set::new(WeatherPlugin::held_at(WeatherKind::Clear), |app| {
        let blocks = Blocks::from_ron(r##"(blocks: [(key: "clay", colour: "#804d33")])"##).unwrap();
        let clay = blocks.id("clay").unwrap();
        let ground = move |canvas: &mut Canvas| {
            for spot in canvas.spots().filter(|it| it.y < 0) {
                canvas.fill_spot(spot, 0..1, clay);
                if (-8..0).contains(&spot.x) {
                    canvas.fill_spot(spot, 20..21, clay);
                }
            }
        };
        app.add_plugins((VoxelPlugin::new(blocks, ground), VoxelRenderPlugin));
    });
    set.block([0.0, 0.5, 8.0], [16.0, 1.0, 16.0]);
    let roof = set.block([-4.0, 20.0, 8.0], [8.0, 0.2, 16.0]);
    set.camera((
        from_above(16.0, 4.0),
        Msaa::Off,
        VoxelAnchor { radius: Some(3) },
    ));
    // Under one closed sky, so that only the ground changes.
    set.run(&[
        "set weather_look.drops 0",
        "set weather.transition 0",
        "set weather.kinds.clear.cloud 1",
    ]);
    let quarters = |set: &mut Set| {
        let picture = set.picture();
        [[8, 8], [56, 8], [8, 56], [56, 56]].map(|[x, y]| mean(&part(&picture, [x, y, 32, 32])))
    };
    let dry = quarters(&mut set);
    let change = |set: &mut Set, lines: &[&str]| {
        set.run(lines);
        Vec4::from(quarters(set)) / Vec4::from(dry)
    };
    let wet = change(&mut set, &["set weather.kinds.clear.rain 0.2"]);
    assert!(
        wet.xz().abs_diff_eq(Vec2::ONE, 0.05) && wet.yw().max_element() < 0.87,
        "{wet}"
    );
    let snowy = change(
        &mut set,
        &[
            "set weather.kinds.clear.rain 0",
            "set weather.kinds.clear.snowfall 0.5",
        ],
    );
    assert!(
        snowy.xz().abs_diff_eq(Vec2::ONE, 0.15) && snowy.yw().min_element() > 2.0,
        "{snowy}"
    );
    set.app.world_mut().despawn(roof);
    let unroofed = change(&mut set, &[]);
    assert!(unroofed.x < 1.15 && unroofed.z > 2.0, "{unroofed}");
}

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Tiles {
    #[storage(100, read_only)]
    facts: Handle<ShaderBuffer>,
}

const TILES: Handle<Shader> = uuid_handle!("0b6c53d2-7a41-4e8f-b1d9-3c5e2f8a9d17");

impl Material for Tiles {
    fn fragment_shader() -> ShaderRef {
        TILES.into()
    }
}

#[test]
fn a_material_of_the_games_own_imports_the_snow() {
    const SOURCE: &str = "
        #import bevy_pbr::{forward_io::VertexOutput, pbr_fragment, pbr_functions}
        #import playfield_weather::wet::weathered

        @fragment
        fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
            var surface = pbr_fragment::pbr_input_from_vertex_output(in, true, false);
            surface.material.base_color = vec4(0.1, 0.05, 0.02, 1.0);
            return pbr_functions::apply_pbr_lighting(weathered(surface));
        }";
    let mut set = Set::new(WeatherPlugin::held_at(WeatherKind::Snow), |app| {
        app.add_plugins(MaterialPlugin::<Tiles>::default());
    });
    let world = set.app.world_mut();
    let shader = Shader::from_wgsl(SOURCE, "tiles");
    world
        .resource_mut::<Assets<Shader>>()
        .insert(&TILES, shader)
        .unwrap();
    let mesh = Mesh3d(world.add_asset(Cuboid::new(20.0, 0.1, 20.0)));
    let facts = playfield::surface::FACTS;
    let tiles = MeshMaterial3d::<Tiles>(world.add_asset(Tiles { facts }));
    world.spawn((mesh, tiles));
    set.camera(from_above(16.0, 4.0));
    set.run(&["set weather_look.drops 0", "set weather.transition 0"]);
    let snowy = mean(&set.picture());
    set.run(&["set weather.kinds.snow.snowfall 0"]);
    let bare = mean(&set.picture());
    assert!(snowy > bare * 2.0 && bare > 0.005, "{snowy} and {bare}");
}

#[test]
fn cameras_over_the_picture_keep_it_and_all_is_given_back() {
    let mut set = Set::new(WeatherPlugin::held_at(WeatherKind::Clear), |_| {});
    set.block([0.0, -2.0, 0.0], [400.0, 1.0, 400.0]);
    let main = set.camera(Exposure::INDOOR);
    let world = set.app.world_mut();
    let level = world
        .spawn((
            Transform::from_rotation(Quat::from_rotation_x(2.0)),
            Visibility::default(),
        ))
        .id();
    let [key, fill] = [9000.0, 500.0].map(|illuminance| {
        let light = DirectionalLight {
            illuminance,
            ..default()
        };
        world
            .spawn((light, RenderLayers::from_layers(&[0, 1]), ChildOf(level)))
            .id()
    });
    let alone = set.picture();
    assert!(
        set.app
            .world()
            .get::<GlobalTransform>(key)
            .unwrap()
            .back()
            .y
            > 0.7
    );

    // A weapon as Bevy's own example draws one, and a display over both.
    let weapon = set.block([0.4, -0.5, -2.0], [0.5, 0.5, 0.5]);
    set.app
        .world_mut()
        .entity_mut(weapon)
        .insert(RenderLayers::layer(1));
    set.camera((
        Camera {
            order: 1,
            ..default()
        },
        RenderLayers::layer(1),
    ));
    let display = Camera {
        order: 2,
        clear_color: ClearColorConfig::None,
        ..default()
    };
    let world = set.app.world_mut();
    world.spawn((Camera2d, display, RenderTarget::from(set.target.clone())));
    world.spawn((
        Sprite::from_color(Color::srgb(1.0, 0.0, 0.5), Vec2::splat(16.0)),
        Transform::from_xyz(-40.0, 40.0, 0.0),
    ));
    let layered = set.picture();
    let [before, after] = [&alone, &layered].map(|it| part(it, [0, 20, 40, SIDE - 20]));
    assert!((mean(&after) / mean(&before) - 1.0).abs() < 0.03);
    assert!(matches!(layered.get_pixel(8, 8).0, [255, 0, 127 | 128]));
    let held = mean(&part(&layered, [66, 70, 12, 12]));
    assert!(
        (0.03..0.45).contains(&held) && layered.get_pixel(72, 76) != alone.get_pixel(72, 76),
        "{held}"
    );

    for entity in [main, key] {
        set.app.world_mut().entity_mut(entity).insert(NoWeather);
    }
    set.picture();
    let world = set.app.world();
    assert_eq!(
        world.get::<Exposure>(main).unwrap().ev100,
        Exposure::EV100_INDOOR
    );

    set.app.world_mut().entity_mut(main).remove::<NoWeather>();
    set.picture();
    let world = set.app.world();
    let [key, fill] = [key, fill].map(|it| world.get::<DirectionalLight>(it).unwrap().illuminance);
    assert!(key == 9000.0 && fill > 100_000.0, "{key} and {fill}");
}

#[test]
fn the_sky_is_drawn_when_rendering_has_a_thread_of_its_own_as_in_a_window() {
    let weather = WeatherPlugin::held_at(WeatherKind::Clear);
    let (_turn, mut app) = (crate::turn_at_the_gpu(), App::new());
    app.add_plugins((
        ClientPlugins
            .windowless()
            .enable::<PipelinedRenderingPlugin>(),
        RenderDiagnosticsPlugin,
        weather,
    ));
    let target = RenderTarget::from(app.world_mut().add_asset::<Image>(canvas(SIDE, SIDE)));
    app.world_mut().spawn((Camera3d::default(), target));
    app.finish();
    app.cleanup();
    assert!(app.get_sub_app(RenderApp).is_none());
    let is_drawn = (0..1000).any(|_| {
        app.update();
        let mut passes = app.world().resource::<DiagnosticsStore>().iter();
        passes.any(|it| it.path().as_str().contains("weather_backdrop"))
    });
    assert!(is_drawn);
}

#[test]
fn a_night_is_playable_and_its_lightning_keeps_to_three_flashes_a_second() {
    let mut set = Set::new(WeatherPlugin::held_at(WeatherKind::Clear), |_| {});
    set.block([0.0, -0.5, 0.0], [400.0, 1.0, 400.0]);
    let own_sun = set.app.world_mut().spawn(DirectionalLight::default()).id();
    set.camera((
        Msaa::Off,
        TemporalAntiAliasing::default(),
        Transform::from_xyz(0.0, 2.0, 0.0),
    ));
    let ground = |picture: &RgbImage| mean(&part(picture, [0, SIDE * 3 / 4, SIDE, SIDE / 4]));
    let noon = ground(&set.picture());
    assert_eq!(set.passes(), ["backdrop", "clouds", "sky"]);
    assert!(set.app.world().get::<Transform>(own_sun).unwrap().back().y > 0.7);
    set.run(&[
        "set weather.transition 0",
        "set weather.kinds.clear.cloud 0",
        "timeset midnight",
    ]);
    assert_eq!(set.passes(), ["backdrop", "sky"]);
    let midnight = ground(&set.picture());
    assert!(
        (0.1..0.5).contains(&noon) && (0.004..noon / 5.0).contains(&midnight),
        "{noon} and {midnight}"
    );

    set.run(&["set weather.kinds.storm.lightning 0", "weather storm"]);
    assert_eq!(
        set.passes(),
        [
            "backdrop",
            "clouds",
            "drops",
            "reflections",
            "sky",
            "streaks"
        ]
    );
    // A strike in every fifth frame would be six flashes a second.
    let strike = |mut weather: ResMut<Weather>, mut frame: Local<u32>| {
        *frame += 1;
        if frame.is_multiple_of(5) {
            weather.strike_at(vec2(0.0, -500.0));
        }
    };
    set.app.add_systems(PreUpdate, strike);
    let mut most_changes = |lines: &[&str]| {
        set.run(lines);
        let levels: Vec<_> = set.play(60).iter().map(mean).collect();
        let changes = |second: &[f32]| {
            // WCAG counts a change of a tenth of white's luminance; this counts a fifth of that.
            let (mut count, mut extreme, mut direction) = (0, second[0], 0.0);
            for &level in second {
                if (level - extreme) * direction > 0.0 {
                    extreme = level;
                } else if (level - extreme).abs() > 0.02 {
                    (count, direction, extreme) = (count + 1, (level - extreme).signum(), level);
                }
            }
            count
        };
        levels.windows(31).map(changes).max().unwrap()
    };
    let limited = most_changes(&[]);
    assert!((2..=6).contains(&limited), "{limited}");
    assert!(most_changes(&["set weather_look.limit_flashes false"]) > 8);
}

#[test]
fn the_drawn_sea_is_within_two_centimetres_of_the_height_that_is_asked_for() {
    const GAUGE: &str = "
        #import bevy_pbr::pbr_types::PbrInput

        fn finish(surface: PbrInput, colour: vec4<f32>, parameters: mat4x4<f32>) -> vec4<f32> {
            let turn = surface.world_position.y * 6.2831853;
            return vec4(0.5 + 0.5 * cos(turn), 0.5 + 0.5 * sin(turn), 0.0, 1.0);
        }";
    const WIDTH: f32 = 40.0;
    let mut set = Set::new(WeatherPlugin::held_at(WeatherKind::Clear), |app| {
        let mut gauge = SurfaceHook::new("gauge", GAUGE, &[HookStage::Finish]);
        gauge.order = 100;
        app.add_surface_hook(gauge);
    });
    set.app
        .world_mut()
        .spawn((Water::ocean(), Transform::from_xyz(0.0, 3.0, 0.0)));
    let camera = set.camera((from_above(WIDTH, 20.0), Msaa::Off, Tonemapping::None));
    set.run(&["set weather.kinds.clear.wind 13", "weather clear now"]);
    set.picture();
    set.app
        .world_mut()
        .resource_mut::<Weather>()
        .advance(360_000.0);
    // A resize too.
    set.app
        .world_mut()
        .resource_mut::<Assets<Image>>()
        .insert(&set.target, canvas(150, 150))
        .unwrap();
    let picture = set.picture();
    let errors = move |water: WaterSurfaces| {
        let pixels = picture.enumerate_pixels().map(|(x, y, pixel)| {
            let place = ((uvec2(x, y).as_vec2() + 0.5) / 150.0 - 0.5) * WIDTH;
            let asked = water.height_at(place.extend(0.0).xzy()).unwrap();
            let shown = LinearRgba::from(Srgba::from_u8_array_no_alpha(pixel.0))
                .to_vec3()
                .xy()
                - 0.5;
            let error = shown.angle_to(Vec2::from_angle(asked * std::f32::consts::TAU))
                / std::f32::consts::TAU;
            vec2(error.abs(), (asked - 3.0).abs())
        });
        pixels.fold(Vec2::ZERO, Vec2::max)
    };
    let worst = set.app.world_mut().run_system_once(errors).unwrap();
    println!("at most {} m off, on waves of {} m", worst.x, worst.y);
    assert!(worst.x < 0.02 && worst.y > 0.5, "{worst}");

    set.app
        .world_mut()
        .get_mut::<Transform>(camera)
        .unwrap()
        .translation
        .y = -5.0;
    assert_eq!(set.passes(), ["backdrop", "clouds", "sky", "underwater"]);
}
