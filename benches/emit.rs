//! A fountain of a million particles, simulated and drawn at 1080p by us and by `bevy_hanabi`.

use std::time::{Duration, Instant};

use bevy::{
    camera::RenderTarget,
    core_pipeline::tonemapping::Tonemapping,
    diagnostic::DiagnosticsStore,
    log::LogPlugin,
    prelude::*,
    render::{
        diagnostic::RenderDiagnosticsPlugin,
        render_resource::{PollType, TextureFormat},
        renderer::RenderDevice,
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    time::TimeUpdateStrategy,
};
use bevy_hanabi as hanabi;
use playfield::prelude::*;

use playfield_benches::report::{Against, Report};

const LIFETIME: f32 = 2.0;
const SPEED: f32 = 9.0;
const SIZE: UVec2 = UVec2::new(1920, 1080);
/// In pixels.
const WIDTH: f32 = 2.0;
/// At birth and at death.
const COLOURS: [Vec4; 2] = [
    Vec4::new(0.3, 0.2, 0.08, 1.0),
    Vec4::new(0.06, 0.12, 0.3, 1.0),
];
const FRAMES: u32 = 120;

/// Milliseconds a frame.
struct Times {
    frame: f64,
    cpu: f64,
    compute: Option<f64>,
    raster: Option<f64>,
    /// The picture's mean brightness.
    light: f64,
}

pub fn run(report: &Report, case: &str, count: u32) {
    // They take turns, and each keeps its better run.
    let runs = [(); 2].map(|()| {
        [
            time(&format!("{case}_ours"), |app| ours(app, count)),
            time(&format!("{case}_hanabi"), |app| theirs(app, count)),
        ]
    });
    let [ours, theirs] =
        [0, 1].map(|who| &runs[usize::from(runs[1][who].frame < runs[0][who].frame)][who]);
    assert!(
        ours.light > 0.001 && (0.85..1.18).contains(&(ours.light / theirs.light)),
        "the pictures differ: {} and {}",
        ours.light,
        theirs.light
    );
    let parts = [
        ("", Some(ours.frame), Some(theirs.frame)),
        ("_cpu", Some(ours.cpu), Some(theirs.cpu)),
        ("_compute", ours.compute, theirs.compute),
        ("_raster", ours.raster, theirs.raster),
    ];
    for (part, ours, theirs) in parts {
        let against = theirs.map_or(Against::Nothing, |it| Against::Peer("bevy_hanabi", it));
        ours.inspect(|&it| report.add(&format!("{case}{part}"), it, "ms", against));
    }
}

fn ours(app: &mut App, count: u32) {
    let spawner = Spawner {
        shape: Shape::Shell {
            inner: 0.0,
            outer: 0.5,
        },
        heading: Heading::Out,
        speed: SPEED,
        size: 1e-3,
        lifetime: LIFETIME,
        ..default()
    };
    let colours = COLOURS.map(LinearRgba::from_vec4);
    app.add_plugins(ParticlesPlugin).world_mut().spawn((
        ParticleSystem {
            runtime: Runtime::Gpu,
            ..default()
        },
        Particles::with_capacity(count + count / 50),
        Environment::default(),
        Emitter {
            rate: count as f32 / LIFETIME,
            spawner,
            ..default()
        },
        ParticleLook {
            least_width: WIDTH,
            ..ParticleLook::new(ParticleStyle::Point)
        }
        .coloured(ColourBy::Age, colours),
    ));
}

fn theirs(app: &mut App, count: u32) {
    use hanabi::{Attribute, SetAttributeModifier as Set};
    let writer = hanabi::ExprWriter::new();
    let (center, number) = (writer.lit(Vec3::ZERO).expr(), |it: f32| {
        writer.lit(it).expr()
    });
    let place = hanabi::SetPositionSphereModifier {
        center,
        radius: number(0.5),
        dimension: hanabi::ShapeDimension::Volume,
    };
    let velocity = hanabi::SetVelocitySphereModifier {
        center,
        speed: number(SPEED),
    };
    let (age, lifetime) = (
        Set::new(Attribute::AGE, number(0.0)),
        Set::new(Attribute::LIFETIME, number(LIFETIME)),
    );
    let gravity = hanabi::AccelModifier::new(writer.lit(Vec3::Y * -9.81).expr());
    let rate = hanabi::SpawnerSettings::rate((count as f32 / LIFETIME).into());
    let effect = hanabi::EffectAsset::new(count + count / 50, rate, writer.finish())
        .with_alpha_mode(hanabi::AlphaMode::Add)
        .init(place)
        .init(velocity)
        .init(age)
        .init(lifetime)
        .update(gravity)
        .render(hanabi::OrientModifier::new(
            hanabi::OrientMode::ParallelCameraDepthPlane,
        ))
        .render(hanabi::ColorOverLifetimeModifier::new(
            hanabi::Gradient::linear(COLOURS[0], COLOURS[1]),
        ))
        .render(hanabi::SetSizeModifier {
            size: Vec3::splat(WIDTH).into(),
        })
        .render(hanabi::ScreenSpaceSizeModifier);
    let world = app.add_plugins(hanabi::HanabiPlugin).world_mut();
    let effect = world.add_asset(effect);
    world.spawn(hanabi::ParticleEffect::new(effect));
}

fn time(name: &str, spawn: impl FnOnce(&mut App)) -> Times {
    let mut app = App::new();
    app.add_plugins((
        ClientPlugins.windowless().disable::<LogPlugin>(),
        RenderDiagnosticsPlugin,
    ))
    .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
    .insert_resource(ClearColor(Color::BLACK));
    spawn(&mut app);
    let target = app.world_mut().add_asset(Image::new_target_texture(
        SIZE.x,
        SIZE.y,
        TextureFormat::Rgba8UnormSrgb,
        None,
    ));
    let view = Transform::from_xyz(0.0, -12.0, 60.0);
    app.world_mut().spawn((
        Camera3d::default(),
        RenderTarget::from(target.clone()),
        Msaa::Off,
        Tonemapping::None,
        view,
    ));
    app.finish();
    app.cleanup();

    let device = app.world().resource::<RenderDevice>().clone();
    let wait = || device.poll(PollType::wait_indefinitely()).unwrap();
    // Until as many die as are born. The CPU's share is timed with the GPU idle.
    let mut busy = Vec::new();
    for _ in 0..(LIFETIME * 60.0) as u32 + 30 + FRAMES {
        let start = Instant::now();
        app.update();
        busy.push(start.elapsed());
        wait();
    }
    let span = |name: &str| {
        let mut all = app.world().resource::<DiagnosticsStore>().iter();
        all.find(|it| it.path().as_str().ends_with(&format!("{name}/elapsed_gpu")))?
            .average()
    };
    let (compute, raster) = (
        span("particles"),
        span("particle_points").or(span("main_transparent_pass_3d")),
    );
    let start = Instant::now();
    (0..FRAMES).for_each(|_| app.update());
    wait();
    let mean = |total: Duration| total.as_secs_f64() * 1e3 / f64::from(FRAMES);
    let (frame, cpu) = (
        mean(start.elapsed()),
        mean(busy.iter().rev().take(FRAMES as usize).sum()),
    );
    Times {
        frame,
        cpu,
        compute,
        raster,
        light: save_picture(&mut app, target, name),
    }
}

/// Writes `target/NAME.png`, and returns its mean of blue light.
fn save_picture(app: &mut App, target: Handle<Image>, name: &str) -> f64 {
    let (sender, receiver) = std::sync::mpsc::channel();
    app.world_mut()
        .spawn(Screenshot::image(target))
        .observe(move |it: On<ScreenshotCaptured>| sender.send(it.image.clone()).unwrap());
    let picture = std::iter::repeat_with(|| {
        app.update();
        receiver.try_recv()
    })
    .flatten()
    .next()
    .unwrap();
    let picture = picture.try_into_dynamic().unwrap().into_rgb8();
    std::fs::create_dir_all("target").unwrap();
    picture.save(format!("target/{name}.png")).unwrap();
    picture
        .pixels()
        .map(|it| f64::from(Srgba::gamma_function(f32::from(it.0[2]) / 255.0)))
        .sum::<f64>()
        / f64::from(SIZE.element_product())
}
