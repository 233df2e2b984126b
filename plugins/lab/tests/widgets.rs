//! The settings panel, worked as a user would.

use bevy::prelude::*;
use egui_kittest::{Harness, kittest::Queryable};
use playfield_core::{oscillators::Oscillators, prelude::*};
use playfield_lab::{
    egui::{Key, accesskit::Role, vec2},
    prelude::*,
};

#[derive(Resource, Reflect, Default, Debug, Clone, PartialEq)]
struct Ship {
    /// How hard it pushes.
    #[reflect(@Limits(0.0, 10.0), @Unit("N"))]
    thrust: f32,
    crew: u32,
    armed: bool,
    name: String,
    #[reflect(@Limits(0.0, 2.0))]
    hull: Hull,
    lamps: Vec<Srgba>,
}

#[derive(Reflect, Default, Debug, Clone, PartialEq)]
enum Hull {
    #[default]
    Raft,
    #[reflect(@Hull::Ball { radius: 1.5 })]
    Ball { radius: f32 },
}

fn panel() -> Harness<'static, App> {
    let mut app = App::new();
    app.add_plugins(MinimalPlugins).add_settings::<Ship>("ship");
    Harness::builder().with_size([320.0, 400.0]).build_ui_state(
        |ui, app: &mut App| settings_ui(ui, app.world_mut(), "ship"),
        app,
    )
}

fn ship<'a>(panel: &'a Harness<App>) -> &'a Ship {
    panel.state().world().resource()
}

fn click(panel: &mut Harness<App>, role: Role, label: &str) {
    panel.get_by_role_and_label(role, label).click();
    panel.run_steps(3);
}

fn enter(panel: &mut Harness<App>, label: &str, text: &str) {
    click(panel, Role::SpinButton, label);
    panel.event(egui::Event::Text(text.into()));
    panel.key_press(Key::Enter);
    panel.run_steps(3);
}

#[test]
fn numbers_are_typed_or_dragged_and_stay_in_range() {
    let mut panel = panel();
    for (text, expected) in [
        ("2.5", 2.5),
        ("nonsense", 2.5),
        ("NaN", 2.5),
        ("99", 10.0),
        ("1", 1.0),
    ] {
        enter(&mut panel, "Thrust", text);
        assert_eq!(ship(&panel).thrust, expected, "{text}");
    }
    enter(&mut panel, "Crew", "6.7");
    assert_eq!(ship(&panel).crew, 7);

    let bar = panel
        .get_by_role_and_label(Role::SpinButton, "Thrust")
        .rect();
    let end = bar.left_center() + vec2(5.0 + bar.width() / 2.0, 0.0);
    panel.drag_at(bar.left_center() + vec2(5.0, 0.0));
    panel.hover_at(end);
    panel.drop_at(end);
    panel.run_steps(3);
    assert!(
        (ship(&panel).thrust - 6.0).abs() < 0.3,
        "{:?}",
        ship(&panel)
    );
}

#[test]
fn switches_text_variants_and_lists_write_through() {
    let mut panel = panel();
    click(&mut panel, Role::CheckBox, "Armed");
    click(&mut panel, Role::TextInput, "Name");
    panel.event(egui::Event::Text("\"Ærø\" (2)".into()));
    for button in ["Ball", "+", "+", "−"] {
        click(&mut panel, Role::Button, button);
    }
    let expected = Ship {
        armed: true,
        name: "\"Ærø\" (2)".into(),
        hull: Hull::Ball { radius: 1.5 },
        lamps: vec![Srgba::WHITE],
        ..default()
    };
    assert_eq!(*ship(&panel), expected);
}

#[test]
fn a_refused_value_says_why_and_changes_nothing() {
    let mut panel = panel();
    click(&mut panel, Role::Button, "Ball");
    enter(&mut panel, "Radius", "3");
    assert_eq!(ship(&panel).hull, Hull::Ball { radius: 1.5 });
    assert!(
        panel
            .query_by_label("ship.hull must be from 0 to 2")
            .is_some()
    );
    enter(&mut panel, "Radius", "2");
    assert!(panel.query_by_label_contains("must be").is_none());
}

#[test]
fn a_number_swings_until_it_is_set() {
    let mut panel = panel();
    let swing = |panel: &Harness<App>| {
        panel
            .state()
            .world()
            .resource::<Oscillators>()
            .get("ship.thrust")
    };
    enter(&mut panel, "Thrust", "8");
    click(&mut panel, Role::Button, "Swing Thrust");
    click(&mut panel, Role::Button, "Fast");
    assert_eq!(
        swing(&panel).map(|it| (it.least, it.most, it.hertz)),
        Some((4.0, 10.0, 0.2))
    );
    (0..10).for_each(|_| panel.state_mut().world_mut().run_schedule(FixedPreUpdate));
    assert!(ship(&panel).thrust > 8.1);
    enter(&mut panel, "Thrust", "3");
    assert_eq!((swing(&panel), ship(&panel).thrust), (None, 3.0));
}
