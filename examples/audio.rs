//! Walk with WASD over four floors, past a humming lamp, in the rain. Space breaks a pane, and
//! backquote opens the Lab on the buses. Try `--exec 'weather storm now'`.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::{audio::SendsTo, prelude::*};

const FLOORS: [(&str, Srgba); 4] = [
    ("grass", GREEN_700),
    ("sand", AMBER_200),
    ("wood", AMBER_800),
    ("stone", STONE_500),
];
const WIDTH: f32 = 5.0;
/// A cue of our own. One with `files: ["hum.ogg"]` would do as well.
const HUM: &str = r#"{
    "hum": (loops: 4, volume: -6, near: 1.5, far: 14, layers: [
        (source: Tone(100, 100), wander: 2),
        (source: Tone(300, 300), level: -9, wander: 5),
        (source: Grains(200), filter: Band(4000), q: 3, level: -20),
    ]),
}"#;

fn main() -> AppExit {
    playfield::launch("Audio")
        .add_plugins((
            WeatherPlugin::held_at(WeatherKind::Drizzle).at_hour(17.0),
            LabPlugin,
        ))
        .add_cues(HUM)
        .add_systems(Startup, spawn_scene)
        .add_systems(Update, (walk, echo_on_stone, show_sounds))
        .run()
}

fn spawn_scene(assets: Res<AssetServer>, mut commands: Commands) {
    let look = |mesh: Mesh, colour: Srgba, glow: f32| {
        let material = StandardMaterial {
            emissive: LinearRgba::from(colour) * glow,
            perceptual_roughness: 0.8,
            ..Color::from(colour).into()
        };
        (
            Mesh3d(assets.add(mesh)),
            MeshMaterial3d(assets.add(material)),
        )
    };
    commands.spawn((
        look(
            Plane3d::new(Vec3::Y, Vec2::splat(500.0)).into(),
            SLATE_700,
            0.0,
        ),
        Transform::from_xyz(0.0, -0.3, 0.0),
    ));
    for (place, (_, colour)) in [-1.5, -0.5, 0.5, 1.5].into_iter().zip(FLOORS) {
        commands.spawn((
            look(Cuboid::new(WIDTH - 0.15, 0.3, 10.0).into(), colour, 0.0),
            Transform::from_xyz(place * WIDTH, -0.15, 0.0),
        ));
    }
    commands.spawn((
        look(Cylinder::new(0.06, 2.4).into(), SLATE_800, 0.0),
        Transform::from_xyz(3.0, 1.2, -3.0),
    ));
    let light = PointLight {
        color: AMBER_300.into(),
        intensity: 400_000.0,
        ..default()
    };
    commands.spawn((
        SoundEmitter::new("hum"),
        light,
        look(Sphere::new(0.25).into(), AMBER_300, 12.0),
        Transform::from_xyz(3.0, 2.6, -3.0),
    ));

    let figure = Mesh::from(Capsule3d::new(0.35, 0.9)).translated_by(Vec3::Y * 0.8);
    let walker = (
        SoundListener,
        AmbientSound,
        Footsteps {
            stride: 1.3,
            ..default()
        },
        Bound::<Action>::default(),
    );
    let walker = commands.spawn((walker, look(figure, SKY_500, 0.0))).id();
    commands.spawn((
        OutdoorCamera,
        Follows(walker),
        TopDownCamera {
            distance: 17.0,
            pitch: 38.0,
            ..default()
        },
    ));
}

fn walk(
    walker: Single<(&Actions, &mut Transform, &mut Footsteps)>,
    time: Res<Time>,
    mut sounds: MessageWriter<PlaySound>,
) {
    let (actions, mut place, mut feet) = walker.into_inner();
    let way = actions.axis_pair(&Action::Move).clamp_length_max(1.0) * 4.0 * time.delta_secs();
    let edge = vec3(2.0 * WIDTH - 0.5, 0.0, 4.5);
    place.translation = (place.translation + vec3(way.x, 0.0, -way.y)).clamp(-edge, edge);
    feet.surface = Some(
        FLOORS[(place.translation.x / WIDTH + 2.0) as usize]
            .0
            .into(),
    );
    if actions.just_pressed(&Action::Jump) {
        sounds.write(PlaySound::new("break.glass").at(vec3(-7.5, 0.0, -3.0)));
    }
}

fn echo_on_stone(feet: Single<&Footsteps>, mut effects: Single<&mut SendsTo>) {
    effects.level = if feet.surface.as_deref() == Some("stone") {
        0.4
    } else {
        0.0
    };
}

fn show_sounds(
    mut sounds: MessageReader<PlaySound>,
    time: Res<Time>,
    mut gizmos: Gizmos,
    mut rings: Local<Vec<(Vec3, f32)>>,
) {
    rings.extend(sounds.read().filter_map(|it| Some((it.position?, 0.0))));
    rings.retain_mut(|(centre, age)| {
        *age += time.delta_secs();
        let flat = Isometry3d::new(
            centre.with_y(0.02),
            Quat::from_rotation_arc(Vec3::Z, Vec3::Y),
        );
        gizmos.circle(
            flat,
            0.3 + 2.0 * *age,
            Color::WHITE.with_alpha((1.0 - *age).max(0.0)),
        );
        *age < 1.0
    });
}
