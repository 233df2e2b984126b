//! The workbench and the overlay.

use bevy::{
    input::{ButtonState, keyboard::KeyboardInput},
    state::app::StatesPlugin,
    time::TimeUpdateStrategy,
};
use playfield_core::presets::Presets;
use playfield_lab::{Panel, egui::Modifiers};

use crate::*;

#[derive(States, Reflect, Debug, Default, Clone, PartialEq, Eq, Hash)]
enum Tide {
    #[default]
    Low,
    High,
}

fn desk(view: LabView, setup: impl FnOnce(&mut App)) -> Desk {
    let mut app = app();
    app.insert_resource(Lab { view, ..default() })
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_plugins(LabPlugin)
        .register_type::<Transform>();
    setup(&mut app);
    app.finish();
    let frame = |ui: &mut egui::Ui, app: &mut App| {
        app.update();
        playfield_lab::draw(ui.ctx(), app.world_mut());
    };
    let mut desk = Harness::builder()
        .with_size([1400.0, 900.0])
        .with_step_dt(0.02)
        .build_ui_state(frame, app);
    desk.run_steps(4);
    desk
}

fn workbench(setup: impl FnOnce(&mut App)) -> Desk {
    desk(LabView::Workbench, setup)
}

fn press(desk: &mut Desk, modifiers: Modifiers, key: Key) {
    desk.key_press_modifiers(modifiers, key);
    desk.run_steps(4);
}

fn search(desk: &mut Desk, text: &str) {
    press(desk, Modifiers::COMMAND, Key::K);
    type_and_enter(desk, text);
}

fn lab(desk: &Desk) -> &Lab {
    desk.state().world().resource()
}

#[test]
fn its_key_opens_it_and_meanwhile_the_game_sees_no_key() {
    let mut app = app();
    app.add_plugins(LabPlugin).finish();
    let mut hit = |key_code, state| {
        let logical_key = bevy::input::keyboard::Key::Dead(None);
        app.world_mut().write_message(KeyboardInput {
            key_code,
            logical_key,
            state,
            text: None,
            repeat: false,
            window: Entity::PLACEHOLDER,
        });
        app.update();
        let (world, keys) = (app.world(), app.world().resource::<ButtonInput<KeyCode>>());
        (
            world.resource::<Lab>().view,
            keys.pressed(KeyCode::KeyW),
            !world.resource::<Messages<KeyboardInput>>().is_empty(),
        )
    };
    let steps = [
        KeyCode::KeyW,
        KeyCode::Backquote,
        KeyCode::KeyW,
        KeyCode::Backquote,
        KeyCode::KeyW,
    ];
    let (closed, open) = (LabView::Closed, LabView::Overlay);
    let expected = [
        (closed, true, true),
        (open, false, false),
        (open, false, false),
        (closed, false, true),
        (closed, true, true),
    ];
    assert_eq!(steps.map(|it| hit(it, ButtonState::Pressed)), expected);
}

#[test]
fn brackets_switch_panels_except_while_typing() {
    let desk = &mut desk(LabView::Overlay, |_| {});
    let panels = [Key::OpenBracket, Key::CloseBracket, Key::CloseBracket].map(|key| {
        press(desk, Modifiers::NONE, key);
        lab(desk).panel
    });
    assert_eq!(panels, [Panel::Console, Panel::Outliner, Panel::Settings]);
    click(desk, Role::TextInput, "Name");
    for key in [Key::CloseBracket, Key::Space, Key::W] {
        press(desk, Modifiers::NONE, key);
    }
    assert_eq!(
        (lab(desk).panel, lab(desk).view),
        (Panel::Settings, LabView::Overlay)
    );
    assert!(!desk.state().world().resource::<Time<Virtual>>().is_paused());
}

#[test]
fn the_outliner_finds_one_entity_among_many_and_details_edits_it() {
    let mut needle = Entity::PLACEHOLDER;
    let desk = &mut workbench(|app| {
        let barn = app.world_mut().spawn(Name::new("Barn")).id();
        app.world_mut()
            .spawn_batch((0..20_000).map(|it| Name::new(format!("Hay {it}"))));
        needle = app
            .world_mut()
            .spawn((Name::new("Nähnadel"), Transform::default(), ChildOf(barn)))
            .id();
    });
    assert!(shows(desk, "Hay 3") && !shows(desk, "Hay 3000") && !shows(desk, "Nähnadel"));
    desk.get_by_label_contains("Children of").click();
    desk.run_steps(3);
    assert!(shows(desk, "Nähnadel"));

    click(desk, Role::TextInput, "Search the Outliner");
    desk.event(egui::Event::Text("NÄH".into()));
    desk.run_steps(8);
    assert!(!shows(desk, "Hay") && !shows(desk, "Barn"));
    click(desk, Role::Button, "Nähnadel");
    enter(desk, "Rotation y", "90");
    let place = desk.state().world().get::<Transform>(needle).unwrap();
    assert!(place.forward().abs_diff_eq(Vec3::NEG_X, 1e-5));
    desk.state_mut().world_mut().despawn(needle);
    desk.run_steps(8);
    assert!(shows(desk, "is gone") && desk.query_by_label("Nähnadel").is_none());
}

#[test]
fn a_state_changes_by_its_transition() {
    let desk = &mut workbench(|app| {
        app.add_plugins(StatesPlugin)
            .init_state::<Tide>()
            .register_type_mutable_state::<Tide>()
            .add_systems(OnEnter(Tide::High), |mut ship: ResMut<Ship>| {
                ship.armed = true
            });
    });
    for button in ["States", "Tide", "High"] {
        click(desk, Role::Button, button);
    }
    assert!(ship(desk).armed);
}

#[test]
fn the_palette_reaches_settings_commands_entities_and_stations() {
    let desk = &mut workbench(|app| {
        app.world_mut()
            .spawn((Name::new("Lighthouse"), Transform::default()));
        app.add_station(
            Station::new("dock", "At the quayside").setup("set ship.crew 9"),
            || {},
        );
    });
    search(desk, "shthru");
    assert!(shows(desk, "Swing Thrust"));
    search(desk, "lghthse");
    assert!(shows(desk, "Translation x"));
    search(desk, "quay");
    assert_eq!(ship(desk).crew, 9);
    search(desk, "set thrus");
    type_and_enter(desk, "4");
    assert_eq!(ship(desk).thrust, 4.0);
    search(desk, "set ship.thrust 40");
    assert!(shows(desk, "must be from 0 to 10"));
    press(desk, Modifiers::COMMAND, Key::Z);
    assert_eq!(ship(desk).thrust, 0.0);
}

#[test]
fn digits_open_stations_whose_controls_variants_and_metrics_are_shown() {
    let station = Station::new("sea", "At sea")
        .controls("ship.thrust")
        .variant("Full ahead", &[("ship.thrust", "10")])
        .metric("Knots", "kn", |world| {
            Some(f64::from(world.resource::<Ship>().thrust) * 2.0)
        });
    let desk = &mut workbench(|app| {
        _ = app
            .add_station(Station::new("dock", "Docked"), || {})
            .add_station(station, || {})
    });
    press(desk, Modifiers::NONE, Key::Num2);
    assert!(shows(desk, "Knots") && shows(desk, "Swing Thrust") && !shows(desk, "Crew"));
    click(desk, Role::Button, "Full ahead");
    assert_eq!(ship(desk).thrust, 10.0);
    search(desk, "tour ");
    click(desk, Role::Button, "Next stop");
    click(desk, Role::Button, "End the tour");
    assert!(shows(desk, "Knots") && !shows(desk, "Next stop"));
}

#[test]
fn dice_spare_a_lock_and_a_group_resets_at_once() {
    let desk = &mut desk(LabView::Overlay, |app| {
        app.world_mut().resource_mut::<Lab>().panel = Panel::Settings
    });
    desk.get_by_role_and_label(Role::Label, "Power")
        .click_secondary();
    desk.run_steps(3);
    click(desk, Role::Button, "Lock against dice");
    desk.get_by_label("ship").hover();
    desk.run_steps(2);
    click(desk, Role::Button, "Roll ship");
    assert!(
        ship(desk).thrust > 0.0 && ship(desk).power == default() && shows(desk, "Unlock Power")
    );
    click(desk, Role::Button, "Reset ship");
    assert_eq!(*ship(desk), default());
}

#[test]
fn presets_are_saved_listed_copied_and_pasted() {
    let folder = tempfile::tempdir().unwrap();
    let desk = &mut workbench(|app| {
        app.world_mut().resource_mut::<Presets>().folder = folder.path().into()
    });
    search(desk, "set ship.crew 4");
    click(desk, Role::Button, "Presets");
    assert!(shows(desk, "ship.crew"));
    click(desk, Role::TextInput, "Save as…");
    type_and_enter(desk, "full crew");
    desk.input_mut().events.push(egui::Event::Copy);
    desk.step();
    let [egui::OutputCommand::CopyText(copied)] =
        &desk.output().platform_output.commands.clone()[..]
    else {
        panic!("nothing was copied");
    };
    assert_eq!(
        *copied,
        std::fs::read_to_string(folder.path().join("full crew.ron")).unwrap()
    );

    click(desk, Role::Button, "defaults");
    assert_eq!(ship(desk).crew, 0);
    click(desk, Role::Button, "full crew");
    assert_eq!(ship(desk).crew, 4);
    for pasted in [copied.replace(": 4", ": 6"), copied.replace(": 4", ": -1")] {
        desk.event(egui::Event::Paste(pasted));
        desk.run_steps(3);
        assert_eq!(ship(desk).crew, 6);
    }
    assert!(shows(desk, "the clipboard:4"));
}

#[test]
fn the_radial_menu_runs_the_sector_that_is_pointed_at() {
    let desk = &mut workbench(|_| {});
    search(desk, "set ship.crew 4");
    let centre = desk.get_by_label("Scene").rect().center();
    for (way, crew) in [(-1.0, 0), (1.0, 4)] {
        desk.hover_at(centre);
        desk.key_down(Key::Q);
        desk.hover_at(centre + vec2(way * 80.0, 10.0));
        desk.key_up(Key::Q);
        desk.run_steps(4);
        assert_eq!(ship(desk).crew, crew);
    }
}

#[test]
fn the_transport_pauses_and_steps_and_a_knob_is_pinned_from_its_label() {
    let desk = &mut workbench(|_| {});
    let tick = |desk: &Desk| desk.state().world().resource::<Tick>().0;
    click(desk, Role::Button, "Pause");
    let paused_at = tick(desk);
    click(desk, Role::Button, "Step");
    assert_eq!(tick(desk), paused_at + 1);

    search(desk, "ship.drift");
    desk.get_by_role_and_label(Role::Label, "Drift")
        .click_secondary();
    desk.run_steps(3);
    desk.get_all_by_role_and_label(Role::Button, "Watch")
        .last()
        .unwrap()
        .click();
    desk.run_steps(4);
    assert_eq!(lab(desk).panel, Panel::Watch);
    desk.get_by_role_and_label(Role::Label, "ship.drift");
}
