//! A whole game's frame round a field of stones: title, worlds, loading, pause, settings and chat.
//! Its worlds and settings are forgotten on exit. Try `--exec 'menu.open settings'`.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::{prelude::*, shell::Phase};

const STONES: u32 = 600;

fn main() -> Result<AppExit> {
    let data = tempfile::tempdir()?;
    let shell = ShellPlugin {
        tagline: "Fly among the stones".into(),
        ..ShellPlugin::new("Menhir").stored_in(data.path())
    };
    let sunset = PauseEntry {
        label: "Wait for sunset",
        command: "set ambience.sun_elevation 3",
        is_offered: |world| world.resource::<Ambience>().sun_elevation > 3.0,
    };
    Ok(playfield::launch("Menus")
        .add_plugins((shell, ChatBoxPlugin))
        .add_pause_entry(sunset)
        .add_preference(
            Preference::new("Game", "Speed", "controls.flight.Eyes.speed").within(5.0, 45.0),
        )
        .insert_resource(Field::new(1))
        .add_systems(Startup, spawn_scene)
        .add_systems(Update, ((obey, raise_stones).chain(), echo))
        .run())
}

#[derive(Resource)]
struct Field {
    rng: Rng,
    raised: u32,
}

impl Field {
    fn new(seed: u32) -> Self {
        let rng = Rng::new(seed.into());
        Self { rng, raised: 0 }
    }
}

#[derive(Component)]
struct Stone;

#[derive(Resource)]
struct StoneLook(Mesh3d, MeshMaterial3d<StandardMaterial>);

fn spawn_scene(assets: Res<AssetServer>, mut commands: Commands) {
    let eye = Transform::from_xyz(0.0, 9.0, 0.0).looking_at(vec3(20.0, 4.0, -50.0), Vec3::Y);
    commands.spawn((
        Name::new("Eyes"),
        OutdoorCamera,
        FreeFlight::default(),
        PlayerCamera,
        eye,
    ));
    let paint = |colour: Srgba| {
        MeshMaterial3d(assets.add(StandardMaterial {
            perceptual_roughness: 0.9,
            ..Color::from(colour).into()
        }))
    };
    let ground = assets.add(Plane3d::new(Vec3::Y, Vec2::splat(2000.0)).into());
    commands.spawn((Mesh3d(ground), paint(LIME_800)));
    let stone = Mesh3d(assets.add(Cuboid::default().into()));
    commands.insert_resource(StoneLook(stone, paint(STONE_400)));
}

fn obey(
    mut requests: MessageReader<ShellRequest>,
    (mut shell, mut field): (ResMut<Shell>, ResMut<Field>),
    stones: Query<Entity, With<Stone>>,
    mut commands: Commands,
) {
    for request in requests.read() {
        match request {
            ShellRequest::Play(world) => {
                stones.iter().for_each(|it| commands.entity(it).despawn());
                *field = Field::new(world.as_ref().and_then(|it| it.seed).unwrap_or(1));
                shell.leave_warning = Some("The stones will forget you.".into());
            }
            ShellRequest::Join { .. } => shell.fail("this example has no servers"),
            ShellRequest::Leave => shell.end(),
        }
    }
}

/// A few in each frame, so that there is progress to report.
fn raise_stones(
    (mut shell, mut field, look): (ResMut<Shell>, ResMut<Field>, Res<StoneLook>),
    mut loading: MessageWriter<StillLoading>,
    mut commands: Commands,
) {
    for _ in 0..(STONES - field.raised).min(20) {
        let [x, z, height, turn] = [(); 4].map(|()| field.rng.unit());
        let place = Transform::from_xyz(300.0 * (x - 0.5), 0.0, 300.0 * (z - 0.5))
            .with_rotation(Quat::from_rotation_y(3.0 * turn))
            .with_scale(vec3(2.2, 4.0 + 14.0 * height * height, 1.2));
        commands.spawn((Stone, look.0.clone(), look.1.clone(), place));
        field.raised += 1;
        loading.write(StillLoading("stones"));
    }
    match (shell.phase(), field.raised) {
        (Phase::Loading, STONES) => shell.play(),
        (Phase::Loading, raised) => {
            shell.set_progress(raised as f32 / STONES as f32, "Raising stones")
        }
        _ => {}
    }
}

/// A real game sends each line to its server.
fn echo(mut typed: MessageReader<ChatTyped>, mut shown: MessageWriter<ShowChat>) {
    shown.write_batch(typed.read().map(|ChatTyped(text)| ShowChat {
        from: Some("You".into()),
        text: text.clone(),
        tone: ChatTone::Said,
    }));
}
