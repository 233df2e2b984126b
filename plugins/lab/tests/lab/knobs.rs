//! Each kind of knob, in a game's own panel.

use playfield_core::{oscillators::Oscillators, settings};

use crate::*;

fn panel_of(app: App, group: &'static str) -> Desk {
    let draw = move |ui: &mut egui::Ui, app: &mut App| settings_ui(ui, app.world_mut(), group);
    let mut panel = Harness::builder()
        .with_size([420.0, 700.0])
        .with_step_dt(0.02)
        .build_ui_state(draw, app);
    panel.run_steps(2);
    panel
}

fn panel() -> Desk {
    panel_of(app(), "ship")
}

#[test]
fn a_typed_number_is_exact_or_is_refused_with_its_range() {
    let panel = &mut panel();
    for (text, expected) in [
        ("2.5", 2.5),
        ("nonsense", 2.5),
        ("NaN", 2.5),
        ("99", 2.5),
        (" 1.2345678 N", 1.234_567_8),
    ] {
        enter(panel, "Thrust", text);
        assert_eq!(ship(panel).thrust, expected, "{text}");
        assert_eq!(
            shows(panel, "must be a number from 0 to 10"),
            expected == 2.5 && text != "2.5"
        );
    }
    enter(panel, "Crew", "6.7");
    enter(panel, "Seed", "18446744073709551557");
    enter(panel, "Drift y", "-3");
    assert_eq!(
        (ship(panel).crew, ship(panel).seed, ship(panel).drift),
        (7, 18_446_744_073_709_551_557, Vec3::Y * -3.0)
    );

    click(panel, Role::SpinButton, "Crew");
    panel.event(egui::Event::Text("1".into()));
    panel.key_press(Key::Escape);
    panel.run_steps(3);
    assert_eq!(ship(panel).crew, 7);
}

#[test]
fn a_drag_is_marked_as_a_change_and_is_one_step_to_undo() {
    let panel = &mut panel();
    let bar = panel
        .get_by_role_and_label(Role::SpinButton, "Thrust")
        .rect();
    let (start, half) = (
        bar.left_center() + vec2(5.0, 0.0),
        vec2(bar.width() / 2.0, 0.0),
    );
    assert!(!shows(panel, "Reset Thrust"));
    drag(panel, start, start + half);
    let halfway = ship(panel).thrust;
    assert!((halfway - 5.0).abs() < 0.1, "{halfway}");
    drag(panel, start, start + half * 1.5);
    assert_eq!(ship(panel).thrust, 10.0);
    settings::undo(panel.state_mut().world_mut()).unwrap();
    assert_eq!(ship(panel).thrust, halfway);
    click(panel, Role::Button, "Reset Thrust");
    assert!(ship(panel).thrust == 0.0 && !shows(panel, "Reset Thrust"));
}

#[test]
fn switches_text_variants_lists_and_colours_write_through() {
    let panel = &mut panel();
    click(panel, Role::CheckBox, "Armed");
    click(panel, Role::TextInput, "Name");
    panel.event(egui::Event::Text("\"Ærø\" (2)".into()));
    for button in ["Ball", "Add to Lamps", "Add to Lamps", "Remove item 0"] {
        click(panel, Role::Button, button);
    }
    click(panel, Role::ColorWell, "Flag");
    click(panel, Role::TextInput, "Hex");
    panel.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
    type_and_enter(panel, "#00ff00");
    let expected = Ship {
        armed: true,
        name: "\"Ærø\" (2)".into(),
        hull: Hull::Ball { radius: 1.5 },
        lamps: vec![Srgba::WHITE],
        flag: Srgba::GREEN,
        ..default()
    };
    assert_eq!(*ship(panel), expected);
    enter(panel, "Radius", "3");
    assert!(ship(panel).hull == expected.hull && shows(panel, "from 0 to 2"));
}

#[test]
fn points_of_ramps_and_curves_are_added_moved_and_removed_and_baked_at_once() {
    let panel = &mut panel();
    let graph = |panel: &Desk, name| panel.get_by_role_and_label(Role::Unknown, name).rect();
    let point = |panel: &Desk, name| panel.get_by_label(name).rect().center();
    click(panel, Role::Unknown, "Power");
    assert_eq!(
        ship(panel).power.points(),
        [(0.0, 0.0), (0.5, 0.5), (1.0, 1.0)]
    );
    let (from, top) = (
        point(panel, "Power point 2"),
        graph(panel, "Power").center_top(),
    );
    drag(panel, from, top - vec2(0.0, 30.0));
    assert!(ship(panel).power.sample(0.5) > 0.99);

    let (from, to) = (point(panel, "Wake point 2"), graph(panel, "Wake").center());
    drag(panel, from, to);
    assert!(ship(panel).wake.sample(0.51).red > 0.99);
    panel.get_by_label("Wake point 1").click_secondary();
    panel.run_steps(3);
    assert_eq!(ship(panel).wake.points(), [(0.5, Srgba::WHITE)]);
}

#[test]
fn any_number_swings_until_it_is_set() {
    let panel = &mut panel();
    let swing = |panel: &Desk, path| {
        let oscillator = panel.state().world().resource::<Oscillators>().get(path);
        oscillator.map(|it| (it.least, it.most, it.hertz))
    };
    enter(panel, "Thrust", "8");
    click(panel, Role::Button, "Swing Thrust");
    click(panel, Role::Button, "Fast");
    assert_eq!(swing(panel, "ship.thrust"), Some((4.0, 10.0, 0.2)));
    panel.get_by_label("Drift z").click_secondary();
    panel.run_steps(3);
    click(panel, Role::Button, "Swing");
    (0..40).for_each(|_| panel.state_mut().world_mut().run_schedule(FixedPreUpdate));
    assert!(ship(panel).thrust > 8.1 && ship(panel).drift.z > 0.0);
    enter(panel, "Thrust", "3");
    assert_eq!(
        (swing(panel, "ship.thrust"), ship(panel).thrust),
        (None, 3.0)
    );
}

#[test]
fn a_games_own_widget_goes_through_the_same_checks() {
    #[derive(Reflect, Default, Clone)]
    struct Gear {
        #[reflect(@Limits(0.0, 1.0))]
        number: u8,
    }
    #[derive(Resource, Reflect, Default)]
    struct Car {
        gear: Gear,
    }
    let mut app = app();
    app.add_settings::<Car>("car")
        .add_widget::<Gear>(|ui, gear| {
            ui.button("Shift up")
                .clicked()
                .then(|| gear.number += 1)
                .is_some()
        });
    let panel = &mut panel_of(app, "car");
    (0..2).for_each(|_| click(panel, Role::Button, "Shift up"));
    assert_eq!(panel.state().world().resource::<Car>().gear.number, 1);
    assert!(shows(panel, "car.gear must be from 0 to 1"));
}
