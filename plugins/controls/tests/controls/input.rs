use bevy::{
    input::{
        ButtonState,
        gamepad::{
            GamepadConnection, GamepadConnectionEvent, RawGamepadAxisChangedEvent,
            RawGamepadButtonChangedEvent, RawGamepadEvent,
        },
        keyboard::{Key, KeyboardInput},
    },
    prelude::*,
};
use playfield_controls::{Device, KeyCaps, prelude::*};

use crate::{app_at, step};

fn key_as(app: &mut App, key_code: KeyCode, logical_key: Key, is_down: bool) {
    let state = if is_down {
        ButtonState::Pressed
    } else {
        ButtonState::Released
    };
    let window = Entity::PLACEHOLDER;
    app.world_mut().write_message(KeyboardInput {
        key_code,
        logical_key,
        state,
        text: None,
        repeat: false,
        window,
    });
    app.update();
}

fn key(app: &mut App, code: KeyCode, is_down: bool) {
    key_as(app, code, Key::Dead(None), is_down);
}

fn plug_in(app: &mut App) -> Entity {
    let pad = app.world_mut().spawn_empty().id();
    let connection = GamepadConnection::Connected {
        name: "pad".into(),
        vendor_id: None,
        product_id: None,
    };
    app.world_mut()
        .write_message(GamepadConnectionEvent::new(pad, connection));
    app.update();
    pad
}

fn pad_event(app: &mut App, event: impl Into<RawGamepadEvent>) {
    app.world_mut().write_message(event.into());
    app.update();
}

fn player() -> (App, Entity) {
    let mut app = app_at(60);
    let camera = app.world_mut().spawn(FirstPerson::default()).id();
    app.update();
    (app, camera)
}

fn actions(app: &App, camera: Entity) -> &Actions {
    app.world().get(camera).unwrap()
}

fn bindings(app: &mut App) -> Mut<'_, Bindings> {
    app.world_mut().resource_mut()
}

fn listen(app: &mut App, name: &str, device: Device) {
    bindings(app).listening = Some((name.into(), device));
    app.update();
}

#[test]
fn a_key_works_by_its_place_and_shows_its_own_letter() {
    let (mut app, camera) = player();
    let label = |app: &App, code| app.world().resource::<KeyCaps>().label(Binding::Key(code));
    let codes = [
        KeyCode::KeyW,
        KeyCode::Digit1,
        KeyCode::ShiftLeft,
        KeyCode::ControlRight,
        KeyCode::ArrowLeft,
        KeyCode::Slash,
    ];
    assert_eq!(
        codes.map(|it| label(&app, it)),
        ["W", "1", "Shift", "Right Ctrl", "Left", "/"]
    );
    // A French keyboard.
    key_as(&mut app, KeyCode::KeyW, Key::Character("z".into()), true);
    key_as(&mut app, KeyCode::Digit1, Key::Character("&".into()), true);
    key_as(&mut app, KeyCode::ShiftLeft, Key::Shift, true);
    key_as(&mut app, KeyCode::Slash, Key::Character("§".into()), true);
    assert_eq!(actions(&app, camera).axis_pair(&Action::Move), Vec2::Y);
    assert_eq!([0, 1, 5].map(|it| label(&app, codes[it])), ["Z", "1", "/"]);
}

#[test]
fn rebinding_takes_the_next_press_keeps_it_from_the_game_and_shows_a_conflict() {
    let (mut app, camera) = player();
    app.add_control(Control::new(
        "car.horn",
        "Horn",
        [Binding::Key(KeyCode::KeyF)],
    ));
    listen(&mut app, "walk.jump", Device::Desk);
    key(&mut app, KeyCode::Escape, true);
    assert_eq!(
        (
            bindings(&mut app).listening.clone(),
            bindings(&mut app).changes.clone()
        ),
        default()
    );

    listen(&mut app, "walk.jump", Device::Desk);
    key(&mut app, KeyCode::KeyF, true);
    for _ in 0..3 {
        assert!(actions(&app, camera).get_pressed().is_empty());
        app.update();
    }
    let labels: Vec<_> = bindings(&mut app)
        .conflicts("walk.jump", Device::Desk)
        .map(|it| it.label.clone())
        .collect();
    assert_eq!(labels, ["Fly"]);
    key(&mut app, KeyCode::KeyF, false);
    key(&mut app, KeyCode::Space, true);
    assert!(!actions(&app, camera).pressed(&Action::Jump));
    key(&mut app, KeyCode::KeyF, true);
    assert!(
        [Action::Jump, Action::Fly]
            .iter()
            .all(|it| actions(&app, camera).just_pressed(it))
    );
}

#[test]
fn changes_are_stored_without_defaults_and_outlast_a_missing_control() {
    let (mut app, camera) = player();
    let stored = r#"{"old.thing":{Desk:Some(Key(KeyP))},"walk.back":{Desk:None},"walk.forward":{Desk:Some(Key(ArrowUp))}}"#;
    bindings(&mut app).changes = ron::from_str(stored).unwrap();
    for binding in [KeyCode::KeyJ, KeyCode::Space] {
        bindings(&mut app).set("walk.jump", Device::Desk, Some(Binding::Key(binding)));
    }
    assert_eq!(ron::to_string(&bindings(&mut app).changes).unwrap(), stored);
    for code in [KeyCode::ArrowUp, KeyCode::KeyS, KeyCode::KeyD] {
        key(&mut app, code, true);
    }
    assert_eq!(actions(&app, camera).axis_pair(&Action::Move), Vec2::ONE);
}

#[test]
fn a_gamepad_plays_is_rebound_and_rests_under_a_menu() {
    let (mut app, camera) = player();
    // Not the first one.
    let [_, pad] = [(); 2].map(|()| plug_in(&mut app));
    let yaw = |app: &App| {
        app.world()
            .get::<Transform>(camera)
            .unwrap()
            .rotation
            .to_euler(EulerRot::YXZ)
            .0
            .to_degrees()
    };
    pad_event(
        &mut app,
        RawGamepadAxisChangedEvent::new(pad, GamepadAxis::RightStickX, 0.1),
    );
    step(&mut app, 10);
    assert_eq!((yaw(&app), *app.world().resource()), (0.0, Device::Desk));
    pad_event(
        &mut app,
        RawGamepadAxisChangedEvent::new(pad, GamepadAxis::RightStickX, 1.0),
    );
    step(&mut app, 29);
    assert!(
        (yaw(&app) + 100.0).abs() < 0.1 && *app.world().resource::<Device>() == Device::Gamepad
    );

    listen(&mut app, "walk.jump", Device::Gamepad);
    let turned = yaw(&app);
    key(&mut app, KeyCode::KeyJ, true);
    pad_event(
        &mut app,
        RawGamepadButtonChangedEvent::new(pad, GamepadButton::North, 1.0),
    );
    assert!(yaw(&app) == turned && !actions(&app, camera).pressed(&Action::Jump));
    step(&mut app, 3);
    assert!(!actions(&app, camera).pressed(&Action::Jump));
    for value in [0.0, 1.0] {
        pad_event(
            &mut app,
            RawGamepadButtonChangedEvent::new(pad, GamepadButton::North, value),
        );
    }
    assert!(yaw(&app) != turned && actions(&app, camera).just_pressed(&Action::Jump));
}

#[test]
fn the_latest_claim_owns_the_keyboard() {
    let mut owners = InputOwners::default();
    let turns = [
        ("menu", true),
        ("chat", true),
        ("menu", true),
        ("chat", false),
        ("menu", false),
    ]
    .map(|(who, claims)| {
        owners.set(who, claims);
        owners.owner().unwrap_or("game")
    });
    assert_eq!(turns, ["menu", "chat", "chat", "menu", "game"]);
}

#[cfg(feature = "ui")]
#[test]
fn a_held_prompt_fires_once_and_shows_the_button_in_hand() {
    #[derive(Resource, Default)]
    struct Fired(u32);
    let (mut app, _) = player();
    let pad = plug_in(&mut app);
    let prompt = Prompt {
        hold: 0.5,
        ..Prompt::new("walk.jump", "Revive")
    };
    let world = app.init_resource::<Fired>().world_mut();
    world
        .spawn((prompt, InheritedVisibility::VISIBLE))
        .observe(|_: On<Prompted>, mut fired: ResMut<Fired>| fired.0 += 1);
    for (frames, fired) in [(20, 0), (20, 0), (90, 1)] {
        key(&mut app, KeyCode::Space, true);
        step(&mut app, frames);
        key(&mut app, KeyCode::Space, false);
        assert_eq!(app.world().resource::<Fired>().0, fired);
    }
    let shows = |app: &mut App, text: &str| {
        app.world_mut()
            .query::<&Text>()
            .iter(app.world())
            .any(|it| it.0 == text)
    };
    assert!(shows(&mut app, "Space") && shows(&mut app, "Revive"));
    pad_event(
        &mut app,
        RawGamepadButtonChangedEvent::new(pad, GamepadButton::West, 1.0),
    );
    assert!(shows(&mut app, "A") && !shows(&mut app, "Space"));
}
