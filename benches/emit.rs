//! A fountain of a million particles, simulated and drawn at 1080p by us and by `bevy_hanabi`.

use bevy::{core_pipeline::tonemapping::Tonemapping, prelude::*};
use bevy_hanabi as hanabi;
use playfield::prelude::*;

use playfield_benches::report::{Against, Report};

use crate::stage::Stage;

const LIFETIME: f32 = 2.0;
const SPEED: f32 = 9.0;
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
    let view = Transform::from_xyz(0.0, -12.0, 60.0);
    let mut stage = Stage::new((Msaa::Off, Tonemapping::None, view), spawn);
    // Until as many die as are born.
    stage.cpu_ms((LIFETIME * 60.0) as u32 + 30);
    Times {
        cpu: stage.cpu_ms(FRAMES),
        compute: stage.span_ms("particles"),
        raster: stage
            .span_ms("particle_points")
            .or(stage.span_ms("main_transparent_pass_3d")),
        frame: stage.frame_ms(FRAMES),
        light: stage.save_picture(name),
    }
}
