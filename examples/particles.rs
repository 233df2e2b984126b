//! Plays a preset, or a file of the party library. Hold the left button to attract, the right to repel.
//! Try `-- --import assets/particles/slime.ron`.

use std::path::PathBuf;

use bevy::{camera::ScalingMode, post_process::bloom::Bloom, prelude::*};
use clap::Parser;
use playfield::{
    Launch,
    particles::{ParticlePreset, party},
    prelude::*,
};

#[derive(Parser)]
struct Flags {
    /// A preset (.ron), or a session, module export or share link of party's
    #[arg(long, value_name = "FILE")]
    import: Option<PathBuf>,
    #[command(flatten)]
    launch: Launch,
}

/// What the pointer does while a button is down.
#[derive(Component)]
#[require(Attractor)]
struct Pointer(Attractor);

fn main() -> AppExit {
    run(Flags::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        AppExit::error()
    })
}

fn run(flags: Flags) -> Result<AppExit, Box<dyn std::error::Error>> {
    let (preset, pull) = match &flags.import {
        None => (
            ParticlePreset::from_ron(include_str!("../assets/particles/slime.ron"))?,
            default(),
        ),
        Some(path) if path.extension().is_some_and(|it| it == "ron") => {
            (ParticlePreset::load(path)?, default())
        }
        Some(path) => {
            let given = path.to_string_lossy();
            let text = if given.contains("://") {
                given.into_owned()
            } else {
                std::fs::read_to_string(path)?
            };
            let import = party::import(&text, default())?;
            import
                .skipped
                .iter()
                .for_each(|it| eprintln!("skipped: {it}"));
            (import.preset, import.pointer)
        }
    };
    let mut app = flags.launch.app("Particles")?;
    app.add_plugins(ParticlesPlugin)
        .insert_resource(ClearColor(Color::BLACK))
        .add_systems(Update, follow_pointer);

    let world = app.world_mut();
    let system = preset.spawn(world, "Particles")?;
    let Boundary { centre, size, .. } = world.get::<Boundary>(system).cloned().unwrap_or_default();
    let scaling_mode = ScalingMode::AutoMin {
        min_width: size.x,
        min_height: size.y,
    };
    let lens = OrthographicProjection {
        scaling_mode,
        far: size.max_element() * 4.0,
        ..OrthographicProjection::default_3d()
    };
    let view = Transform::from_translation(centre + Vec3::Z * size.max_element());
    world.spawn((
        Camera3d::default(),
        Bloom::NATURAL,
        Projection::Orthographic(lens),
        view,
    ));
    world.spawn(Pointer(pull));
    Ok(app.run())
}

fn follow_pointer(
    pointer: Single<(&Pointer, &mut Attractor, &mut Transform)>,
    camera: Single<(&Camera, &GlobalTransform)>,
    window: Option<Single<&Window>>,
    buttons: Res<ButtonInput<MouseButton>>,
) {
    let (Pointer(pull), mut attractor, mut place) = pointer.into_inner();
    let sign = f32::from(buttons.pressed(MouseButton::Left))
        - f32::from(buttons.pressed(MouseButton::Right));
    *attractor = Attractor {
        strength: pull.strength * sign,
        ..*pull
    };
    let cursor = window.and_then(|it| it.cursor_position());
    if let Some(ray) = cursor.and_then(|it| camera.0.viewport_to_world(camera.1, it).ok()) {
        place.translation = ray.origin.with_z(0.0);
    }
}
