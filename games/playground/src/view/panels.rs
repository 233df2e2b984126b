//! The side panel: the forces, and what spawns.

use bevy::prelude::*;
use playfield_lab::{
    egui::{self, Align, RichText, Ui},
    fields_ui, some_settings_ui, theme,
    widgets::{card, refusal, row, segments, switch},
};
use playfield_particles::prelude::*;

use super::{Layout, Page, library, run};
use crate::{Playground, modules::MODULES, scene};

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    header(ui, world);
    let (pages, mut layout) = (
        [Page::Forces, Page::Spawn, Page::Scenes],
        world.resource_mut::<Layout>(),
    );
    if let Some(picked) = segments(
        ui,
        &["Forces", "Spawn", "Scenes"],
        Some(layout.page as usize),
    ) {
        layout.page = pages[picked];
    }
    ui.add_space(2.0);
    let page = layout.page;
    egui::ScrollArea::vertical()
        .id_salt(page as usize)
        .auto_shrink(false)
        .show(ui, |ui| match page {
            Page::Forces => forces(ui, world),
            Page::Spawn => spawners(ui, world),
            Page::Scenes => library::show(ui, world),
        });
}

fn header(ui: &mut Ui, world: &World) {
    let (system, seconds) = (
        world.entity(scene::system(world)),
        world.resource::<Time<Real>>().delta_secs(),
    );
    let Ok((particles, status)) = system.get_components::<(&Particles, &ParticleStatus)>() else {
        return;
    };
    let seconds = ui.data_mut(|it| {
        let mean = it.get_temp_mut_or("frame".into(), seconds);
        *mean = mean.lerp(seconds, (seconds * 3.0).min(1.0));
        *mean
    });
    ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
            let runtime = if status.runtime == Some(Runtime::Gpu) {
                "GPU"
            } else {
                "CPU"
            };
            ui.label(format!(
                "{} on {runtime} · {:.0} fps",
                particles.len(),
                seconds.max(1e-3).recip()
            ));
            let title = RichText::new(&world.resource::<Playground>().title)
                .heading()
                .color(theme::TEXT);
            ui.with_layout(egui::Layout::left_to_right(Align::Center), |ui| {
                ui.add(egui::Label::new(title).truncate())
            });
        });
    });
    if let Some(fault) = &status.fault {
        refusal(ui, &format!("It has stopped: {fault}"));
    }
    ui.add_space(2.0);
}

fn forces(ui: &mut Ui, world: &mut World) {
    card(ui, "System", false, None, |ui| {
        some_settings_ui(ui, world, &scene::path("system"), |it| it != "paused")
    });
    // Each scene opens at the forces that make it what it is.
    let salt = scene::system(world);
    for module in &MODULES {
        let (was_on, has_switch) = (module.is_on(world), module.group != "look");
        let (mut is_on, is_main) = (
            was_on,
            [
                "collisions",
                "flock",
                "fluid",
                "sensors",
                "joint_collisions",
            ]
            .contains(&module.group),
        );
        ui.push_id(salt, |ui| {
            card(
                ui,
                module.title,
                was_on && is_main,
                has_switch.then_some(&mut is_on),
                |ui| {
                    some_settings_ui(ui, world, &scene::path(module.group), |it| {
                        it != "enabled" && !it.starts_with("spawner.")
                    });
                    if module.group == "emitter" {
                        emitted(ui, world);
                    }
                },
            );
        });
        if is_on != was_on {
            run(
                world,
                &format!(
                    "module {} {}",
                    module.group,
                    if is_on { "on" } else { "off" }
                ),
            );
        }
    }
    card(ui, "View", false, None, |ui| {
        some_settings_ui(ui, world, "playground.view", |it| it != "pan")
    });
}

fn emitted(ui: &mut Ui, world: &mut World) {
    let types = world.resource::<AppTypeRegistry>().clone();
    if let Some(mut emitter) = world.get_mut::<Emitter>(scene::system(world)) {
        let is_used = |field: &str| !["count", "anchor", "joined"].contains(&field);
        if fields_ui(
            ui,
            &mut emitter.bypass_change_detection().spawner,
            &types.read(),
            is_used,
        ) {
            emitter.set_changed();
        }
    }
}

fn spawners(ui: &mut Ui, world: &mut World) {
    let (types, system) = (
        world.resource::<AppTypeRegistry>().clone(),
        world.entity(scene::system(world)),
    );
    let axes = if system
        .get::<ParticleSystem>()
        .is_some_and(|it| it.dimensions == Dimensions::Two)
    {
        2
    } else {
        3
    };
    let centre = system.get::<Boundary>().map_or(Vec3::ZERO, |it| it.centre);
    let scene = world.resource_mut::<Playground>().into_inner();
    let (model, mut changed, mut removed) = (scene.model(), false, None);

    let mut mass_follows = ui.data(|it| it.get_temp("mass".into())).unwrap_or(true);
    row(
        ui,
        "Mass from size",
        "Whether a change of size changes the mass to match",
        |ui, _| switch(ui, &mut mass_follows, "Mass from size"),
    );
    if !scene.start.particles.is_empty() {
        ui.label(format!(
            "{} particles are placed one by one.",
            scene.start.particles.len()
        ));
    }
    for (at, spawner) in scene.start.spawners.iter_mut().enumerate() {
        card(ui, &format!("Batch {}", at + 1), at == 0, None, |ui| {
            let (size, is_picture) = (
                spawner.size,
                matches!(spawner.shape, Shape::Points { .. } | Shape::Text(_)),
            );
            changed |= fields_ui(ui, spawner, &types.read(), |it| {
                it != "anchor" || is_picture
            });
            if mass_follows && size > 0.0 {
                spawner.mass = (spawner.mass * (spawner.size / size).powi(axes)).clamp(1e-12, 1e12);
            }
            removed = removed.or(ui.button("Remove this batch").clicked().then_some(at));
        });
    }
    if let Some(at) = removed {
        scene.start.spawners.remove(at);
    }
    let is_added = ui.button("Add a batch").clicked();
    if is_added {
        scene.start.spawners.push(Spawner {
            shape: Shape::Shell {
                inner: 0.0,
                outer: model.size * 40.0,
            },
            centre,
            ..model
        });
    }
    ui.label(RichText::new("Drop a PNG or a JPEG on the window to spawn from its pixels.").weak());

    // A large scene is too slow to respawn in every frame of a drag.
    let is_stale = changed
        || is_added
        || removed.is_some()
        || ui.data(|it| it.get_temp("stale".into())) == Some(true);
    let is_dragging = ui.input(|it| it.pointer.any_down());
    ui.data_mut(|it| {
        it.insert_temp("mass".into(), mass_follows);
        it.insert_temp("stale".into(), is_stale && is_dragging);
    });
    if is_stale && !is_dragging {
        let placed = scene.start.particles.len() as u32;
        // These were numbered through batches that have changed.
        scene.start.joints.retain(|(a, b, _)| *a.max(b) < placed);
        run(world, "restart");
    }
}
