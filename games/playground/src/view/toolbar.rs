//! The bars above and below the scene.

use bevy::prelude::*;
use playfield_lab::{
    egui::{self, Align, Key, Ui},
    some_settings_ui, theme,
};
use playfield_particles::prelude::*;

use super::{Layout, keys::toggle_pause, run};
use crate::{
    Tool, Toolbox,
    history::{History, Way},
    scene,
};

/// Each tool, its key, and the settings that it heeds.
pub(super) const TOOLS: [(Tool, Key, &[&str]); 9] = [
    (Tool::Interact, Key::A, &["reach", "strength"]),
    (
        Tool::Spawn,
        Key::S,
        &["size", "mass_from_size", "stream", "pinned"],
    ),
    (Tool::Remove, Key::X, &["radius"]),
    (Tool::Pin, Key::P, &["radius"]),
    (Tool::Grab, Key::G, &[]),
    (Tool::Joint, Key::J, &[]),
    (Tool::Draw, Key::D, &["size", "pinned"]),
    (Tool::Brush, Key::B, &["radius", "size", "pinned"]),
    (Tool::Shape, Key::F, &["radius", "sides", "size", "pinned"]),
];

fn help(tool: Tool) -> &'static str {
    let variants = <Tool as bevy::reflect::Typed>::type_info().as_enum().ok();
    variants
        .and_then(|it| it.variant_at(tool as usize)?.docs())
        .unwrap_or_default()
        .trim()
}

pub(super) fn tools(ui: &mut Ui, world: &mut World) {
    ui.horizontal_wrapped(|ui| {
        (
            ui.spacing_mut().item_spacing.x,
            ui.spacing_mut().interact_size.y,
        ) = (2.0, 26.0);
        for (tool, key, _) in TOOLS {
            let button = egui::Button::new(format!("{tool:?}"))
                .selected(world.resource::<Toolbox>().tool == tool);
            if ui
                .add(button)
                .on_hover_text(format!("{} ({})", help(tool), key.name()))
                .clicked()
            {
                world.resource_mut::<Toolbox>().tool = tool;
            }
        }
        ui.add_space(14.0);
        for (name, way) in [("Undo", Way::Back), ("Redo", Way::Forward)] {
            if ui
                .add_enabled(
                    world.resource::<History>().can_go(way),
                    egui::Button::new(name),
                )
                .clicked()
            {
                run(world, &name.to_lowercase());
            }
        }
        ui.add_space(14.0);
        let is_paused = world
            .get::<ParticleSystem>(scene::system(world))
            .is_some_and(|it| it.paused);
        if ui
            .add(egui::Button::new("Pause").selected(is_paused))
            .clicked()
        {
            toggle_pause(world);
        }
        for name in ["Restart", "Clear"] {
            if ui.button(name).clicked() {
                run(world, &name.to_lowercase());
            }
        }
        ui.add_space(14.0);
        world.resource_mut::<Layout>().help ^= ui.button("Keys").clicked();
    });
}

pub(super) fn options(ui: &mut Ui, world: &mut World) {
    let tool = world.resource::<Toolbox>().tool;
    let fields = TOOLS[tool as usize].2;
    ui.horizontal_top(|ui| {
        ui.set_min_height(theme::ROW);
        let size = egui::vec2((ui.available_width() / 4.0 - 8.0).min(250.0), theme::ROW);
        for &field in fields {
            ui.allocate_ui_with_layout(size, egui::Layout::top_down(Align::Min), |ui| {
                some_settings_ui(ui, world, "playground.tool", |it| it == field)
            });
        }
        if fields.len() < 3 {
            ui.horizontal(|ui| {
                ui.add(egui::Label::new(egui::RichText::new(help(tool)).weak()).truncate())
            });
        }
    });
}
