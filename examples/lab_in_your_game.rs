//! An ordinary Bevy game, and one more line. Roll with WASD, hop with Space, and press backquote.
//! Ctrl-S in the Lab saves `presets/tuned.ron`, which `PresetPlugin` loads without the Lab.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::prelude::*;

fn main() -> AppExit {
    playfield::launch("Lab in your game")
        .add_plugins(LabPlugin)
        // The Lab finds whatever is reflected. A group only gets a short name, and a place on top.
        .add_settings::<Feel>("feel")
        .register_type::<Spin>()
        .init_state::<Phase>()
        .register_type_mutable_state::<Phase>()
        .insert_resource(ClearColor(SLATE_900.into()))
        .add_systems(Startup, spawn_level)
        .add_systems(Update, (roll, spin).run_if(in_state(Phase::Playing)))
        .run()
}

#[derive(States, Reflect, Debug, Default, Clone, PartialEq, Eq, Hash)]
enum Phase {
    #[default]
    Playing,
    Frozen,
}

/// How the ball handles.
#[derive(Resource, Reflect)]
struct Feel {
    /// Its speed along the ground.
    #[reflect(@Limits(0.0, 20.0), @Unit("m/s"))]
    speed: f32,
    /// How long a hop lasts.
    #[reflect(@Limits(0.1, 2.0), @Unit("s"))]
    hop_time: f32,
    /// Its height through a hop.
    #[reflect(@Limits(0.0, 4.0))]
    hop: NumberCurve,
}

impl Default for Feel {
    fn default() -> Self {
        Self {
            speed: 5.0,
            hop_time: 0.6,
            hop: NumberCurve::new([(0.0, 0.0), (0.4, 1.8), (1.0, 0.0)]),
        }
    }
}

#[derive(Component, Reflect)]
struct Spin {
    #[reflect(@Limits(-10.0, 10.0), @Unit("rad/s"))]
    speed: f32,
}

#[derive(Component, Default)]
struct Ball {
    hopped_at: Option<f32>,
}

fn spawn_level(assets: Res<AssetServer>, mut commands: Commands) {
    let solid = |name: &str, mesh: Mesh, colour: Srgba, place: Vec3| {
        let material = MeshMaterial3d(assets.add(StandardMaterial::from_color(colour)));
        (
            Name::new(name.to_owned()),
            Mesh3d(assets.add(mesh)),
            material,
            Transform::from_translation(place),
        )
    };
    commands.spawn(solid(
        "Island",
        Cylinder::new(7.0, 1.0).mesh().resolution(96).into(),
        TEAL_700,
        Vec3::Y * -0.5,
    ));
    commands.spawn((
        solid("Ball", Sphere::new(0.5).into(), ORANGE_500, Vec3::Y * 0.5),
        Ball::default(),
    ));
    for at in 0..6 {
        let (height, foot) = (
            0.8 + 0.35 * at as f32,
            Quat::from_rotation_y(at as f32 * 0.62) * Vec3::X * 4.6,
        );
        commands.spawn(solid(
            &format!("Plinth {at}"),
            Cuboid::new(1.1, height, 1.1).into(),
            SLATE_200,
            foot.with_y(height / 2.0),
        ));
        let gem = Torus::new(0.25, 0.45)
            .mesh()
            .build()
            .rotated_by(Quat::from_rotation_x(1.57));
        commands.spawn((
            solid(
                &format!("Ring {at}"),
                gem,
                AMBER_300,
                foot.with_y(height + 0.7),
            ),
            Spin { speed: 1.5 },
        ));
    }
    let sun = DirectionalLight {
        illuminance: 5000.0,
        shadow_maps_enabled: true,
        ..default()
    };
    commands.spawn((
        Name::new("Sun"),
        sun,
        Transform::from_xyz(-4.0, 7.0, 5.0).looking_at(Vec3::ZERO, Dir3::Y),
    ));
    let eye = Transform::from_xyz(1.5, 6.5, 12.0).looking_at(Vec3::new(1.5, 0.4, 0.0), Dir3::Y);
    commands.spawn((Name::new("Camera"), Camera3d::default(), eye));
}

fn roll(
    ball: Single<(&mut Ball, &mut Transform)>,
    keys: Res<ButtonInput<KeyCode>>,
    feel: Res<Feel>,
    time: Res<Time>,
) {
    let ((mut ball, mut place), held) = (ball.into_inner(), |key| f32::from(keys.pressed(key)));
    let stick = Vec3::new(
        held(KeyCode::KeyD) - held(KeyCode::KeyA),
        0.0,
        held(KeyCode::KeyS) - held(KeyCode::KeyW),
    );
    if keys.just_pressed(KeyCode::Space) {
        ball.hopped_at = Some(time.elapsed_secs());
    }
    let through = ball
        .hopped_at
        .map_or(0.0, |it| (time.elapsed_secs() - it) / feel.hop_time);
    let moved =
        place.translation.with_y(0.0) + stick.normalize_or_zero() * feel.speed * time.delta_secs();
    place.translation = moved
        .clamp_length_max(6.5)
        .with_y(0.5 + feel.hop.sample(through));
}

fn spin(mut rings: Query<(&Spin, &mut Transform)>, time: Res<Time>) {
    for (spin, mut place) in &mut rings {
        place.rotate_y(spin.speed * time.delta_secs());
    }
}
