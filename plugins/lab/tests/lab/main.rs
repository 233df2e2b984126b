//! The Lab's widgets and panels, worked as a user would, without a renderer.

mod knobs;
mod panels;
#[cfg(feature = "net")]
mod server;

use bevy::prelude::*;
use egui_kittest::{Harness, kittest::Queryable};
use playfield_core::prelude::*;
use playfield_lab::{
    egui::{Key, Pos2, accesskit::Role, vec2},
    prelude::*,
};

#[derive(Resource, Reflect, Default, Debug, Clone, PartialEq)]
struct Ship {
    /// How hard it pushes.
    #[reflect(@Limits(0.0, 10.0), @Unit("N"))]
    thrust: f32,
    crew: u32,
    seed: u64,
    armed: bool,
    name: String,
    #[reflect(@Limits(0.0, 2.0))]
    hull: Hull,
    lamps: Vec<Srgba>,
    drift: Vec3,
    flag: Srgba,
    wake: ColourRamp,
    #[reflect(@Limits(0.0, 1.0))]
    power: NumberCurve,
}

#[derive(Reflect, Default, Debug, Clone, PartialEq)]
enum Hull {
    #[default]
    Raft,
    #[reflect(@Hull::Ball { radius: 1.5 })]
    Ball { radius: f32 },
}

type Desk = Harness<'static, App>;

fn app() -> App {
    let mut app = App::new();
    app.add_plugins(MinimalPlugins).add_settings::<Ship>("ship");
    app
}

fn ship(desk: &Desk) -> &Ship {
    desk.state().world().resource()
}

#[track_caller]
fn click(desk: &mut Desk, role: Role, label: &str) {
    desk.get_by_role_and_label(role, label).click();
    desk.run_steps(4);
}

fn type_and_enter(desk: &mut Desk, text: &str) {
    desk.event(egui::Event::Text(text.into()));
    desk.key_press(Key::Enter);
    desk.run_steps(4);
}

#[track_caller]
fn enter(desk: &mut Desk, label: &str, text: &str) {
    click(desk, Role::SpinButton, label);
    type_and_enter(desk, text);
}

/// In several moves, as a hand would.
fn drag(desk: &mut Desk, from: Pos2, to: Pos2) {
    desk.drag_at(from);
    (1..=4).for_each(|step| desk.hover_at(from.lerp(to, step as f32 / 4.0)));
    desk.drop_at(to);
    desk.run_steps(4);
}

fn shows(desk: &Desk, text: &str) -> bool {
    desk.query_all_by_label_contains(text).next().is_some()
}
