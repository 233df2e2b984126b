//! Five cameras on one runner, with prompts, shake and hit-stop. Click a button in the list to
//! rebind it. A gamepad works too. Try `--exec 'set controls.player.reduced_motion true'`.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::{
    controls::{Device, KeyCaps},
    prelude::*,
};

fn main() -> AppExit {
    use Binding::{Key, Pad};
    playfield::launch("Controls")
        .add_control(Control::new(
            "walk.camera",
            "Next camera",
            [Key(KeyCode::KeyC), Pad(GamepadButton::North)],
        ))
        .add_control(Control::new(
            "walk.punch",
            "Punch",
            [Key(KeyCode::KeyQ), Pad(GamepadButton::West)],
        ))
        .add_control(Control::new(
            "walk.blast",
            "Blast",
            [Key(KeyCode::KeyE), Pad(GamepadButton::DPadUp)],
        ))
        .add_systems(Startup, (spawn_scene, spawn_prompts, spawn_list))
        .add_systems(Update, (run, rebind, show_bindings))
        .run()
}

#[derive(Component)]
struct Runner;

/// A button in the list.
#[derive(Component)]
struct Rebinds(&'static str, Device);

fn spawn_scene(assets: Res<AssetServer>, mut commands: Commands) {
    let look = |mesh: Mesh, colour: Color| {
        let material = StandardMaterial {
            perceptual_roughness: 0.7,
            ..colour.into()
        };
        (
            Mesh3d(assets.add(mesh)),
            MeshMaterial3d(assets.add(material)),
        )
    };
    commands.spawn(look(
        Plane3d::new(Vec3::Y, Vec2::splat(900.0)).into(),
        SLATE_600.into(),
    ));
    for number in 4..140 {
        let (turn, height) = (number as f32 * 2.4, 0.6 + (number % 5) as f32 * 0.5);
        let place = Quat::from_rotation_y(turn) * Vec3::X * (number as f32).sqrt() * 3.0;
        let colour = Color::hsl(turn.to_degrees() % 360.0, 0.55, 0.55);
        commands.spawn((
            look(Cuboid::new(1.0, height, 1.0).into(), colour),
            Transform::from_translation(place.with_y(height / 2.0)),
        ));
    }
    let figure = Mesh::from(Capsule3d::new(0.35, 0.9)).translated_by(Vec3::Y * 0.8);
    let runner = commands
        .spawn((
            Runner,
            Bound::<Action>::default(),
            look(figure, Color::WHITE),
        ))
        .id();
    commands.spawn((
        Name::new("Camera"),
        OutdoorCamera,
        Shake::default(),
        Follows(runner),
        ChaseCamera::default(),
    ));
}

fn next_camera(
    _: On<Prompted>,
    camera: Single<Entity, With<OutdoorCamera>>,
    mut commands: Commands,
    mut turn: Local<u8>,
) {
    let mut camera = commands.entity(*camera);
    camera.remove::<(
        ChaseCamera,
        TopDownCamera,
        SideCamera,
        OrbitCamera,
        FirstPerson,
        StrideBob,
        BodyCam,
    )>();
    *turn = (*turn + 1) % 5;
    match *turn {
        0 => camera.insert(ChaseCamera::default()),
        1 => camera.insert(TopDownCamera::default()),
        2 => camera.insert(SideCamera::default()),
        3 => camera.insert(OrbitCamera::default()),
        _ => camera.insert((
            FirstPerson::default(),
            StrideBob::default(),
            BodyCam::default(),
        )),
    };
}

fn run(
    runner: Single<(&Actions, &mut Transform), With<Runner>>,
    camera: Single<(&mut Transform, Has<FirstPerson>), (With<OutdoorCamera>, Without<Runner>)>,
    time: Res<Time>,
) {
    let ((actions, mut body), (mut view, is_first_person)) =
        (runner.into_inner(), camera.into_inner());
    let (stick, right) = (
        actions.axis_pair(&Action::Move).clamp_length_max(1.0),
        view.right().with_y(0.0).normalize_or_zero(),
    );
    let way = right * stick.x + Vec3::Y.cross(right) * stick.y;
    body.translation += way * 5.0 * time.delta_secs();
    if let Ok(way) = Dir3::new(way) {
        let facing = Transform::IDENTITY.looking_to(way, Dir3::Y).rotation;
        body.rotation.smooth_nudge(&facing, 4.0, time.delta_secs());
    }
    if is_first_person {
        view.translation = body.translation + Vec3::Y * 1.5;
    }
}

fn spawn_prompts(mut commands: Commands) {
    let punch = |_: On<Prompted>, mut jolts: MessageWriter<Jolt>, mut stop: ResMut<HitStop>| {
        jolts.write_batch([Jolt::Kick(vec2(0.5, 2.5)), Jolt::Trauma(0.3)]);
        stop.strike(0.09);
    };
    let blast =
        |_: On<Prompted>, mut jolts: MessageWriter<Jolt>| _ = jolts.write(Jolt::Trauma(1.0));
    let bar = Node {
        position_type: PositionType::Absolute,
        bottom: px(24),
        width: percent(100),
        column_gap: px(32),
        justify_content: JustifyContent::Center,
        ..default()
    };
    commands.spawn(bar).with_children(|bar| {
        bar.spawn(Prompt::new("walk.camera", "Next camera"))
            .observe(next_camera);
        bar.spawn(Prompt::new("walk.punch", "Punch")).observe(punch);
        bar.spawn(Prompt {
            hold: 0.8,
            ..Prompt::new("walk.blast", "Hold to blast")
        })
        .observe(blast);
    });
}

fn spawn_list(bindings: Res<Bindings>, mut commands: Commands) {
    let grid = Node {
        display: Display::Grid,
        grid_template_columns: vec![
            GridTrack::px(110.0),
            GridTrack::px(96.0),
            GridTrack::px(96.0),
        ],
        align_items: AlignItems::Center,
        row_gap: px(4),
        column_gap: px(4),
        margin: px(16).all(),
        padding: px(12).all(),
        border_radius: BorderRadius::all(px(8)),
        ..default()
    };
    let cell = Node {
        padding: px(4).all(),
        border_radius: BorderRadius::all(px(4)),
        ..default()
    };
    let text = |words: &str| (Text::new(words), TextFont::from_font_size(14.0));
    commands
        .spawn((grid, BackgroundColor(SLATE_950.with_alpha(0.9).into())))
        .with_children(|list| {
            for name in [
                "walk.forward",
                "walk.back",
                "walk.left",
                "walk.right",
                "walk.camera",
                "walk.punch",
                "walk.blast",
            ] {
                list.spawn(text(
                    bindings
                        .controls()
                        .iter()
                        .find(|it| it.name == name)
                        .map_or(name, |it| &it.label),
                ));
                for device in Device::ALL {
                    list.spawn((
                        Rebinds(name, device),
                        Button,
                        cell.clone(),
                        text(""),
                        TextLayout::justify(Justify::Center),
                    ));
                }
            }
        });
}

fn rebind(
    buttons: Query<(&Interaction, &Rebinds), Changed<Interaction>>,
    mut bindings: ResMut<Bindings>,
) {
    for (_, &Rebinds(name, device)) in buttons.iter().filter(|it| *it.0 == Interaction::Pressed) {
        bindings.listening = Some((name.into(), device));
    }
}

fn show_bindings(
    buttons: Query<(&Rebinds, &mut Text, &mut BackgroundColor)>,
    bindings: Res<Bindings>,
    caps: Res<KeyCaps>,
) {
    for (&Rebinds(name, device), mut text, mut fill) in buttons {
        let label = bindings
            .get(name, device)
            .map_or("-".into(), |it| caps.label(it));
        let (label, colour) = match bindings.conflicts(name, device).next() {
            _ if bindings.listening == Some((name.into(), device)) => {
                ("Press...".into(), AMBER_600)
            }
            Some(other) => (format!("{label}, like {}", other.label), ROSE_700),
            None => (label, SLATE_700),
        };
        text.set_if_neq(Text(label));
        fill.set_if_neq(BackgroundColor(colour.into()));
    }
}
