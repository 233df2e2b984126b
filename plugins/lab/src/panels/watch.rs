//! Pinned settings, each with a plot of its recent values.

use bevy::prelude::*;
use bevy_egui::egui::{self, Key, Ui};
use playfield_core::{
    commands::{Rest, quoted},
    prelude::*,
    settings::{self, Number, Slot},
};

use super::{
    plot::{self, Trace},
    scrolled,
};
use crate::{
    Lab, LabSystems, Panel,
    parts::{self, icons},
    pictures::film::{self, Film},
    shell::run_quietly,
    theme,
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Pins>()
        .add_command(
            CommandSpec::new("lab.watch PATH", "Pins a setting to the Watch panel"),
            watch,
        )
        .add_systems(
            PreUpdate,
            sample.in_set(LabSystems::Observe).after(film::record),
        );
}

#[derive(Resource, Default)]
pub(crate) struct Pins {
    all: Vec<Pin>,
    typed: String,
}

struct Pin {
    path: String,
    /// One for a number or a switch, and one for each number of a vector.
    traces: Vec<Trace>,
}

impl Pins {
    fn pin(&mut self, path: &str) {
        if self.all.iter().all(|it| it.path != path) {
            self.all.push(Pin {
                path: path.into(),
                traces: Vec::new(),
            });
        }
    }

    /// Does nothing in an app without the Lab.
    pub fn ask(world: &mut World, path: &str) {
        if world.contains_resource::<Self>() {
            run_quietly(world, &format!("lab.watch {}", quoted(path)));
        }
    }
}

fn watch(In(call): In<Call<(Rest,)>>, world: &mut World) -> CommandResult {
    let path = settings::get(world, call.arguments.0.0.trim_matches('"'))?.path;
    world.resource_mut::<Pins>().pin(&path);
    world.resource_mut::<Lab>().reveal(Panel::Watch);
    Ok(Reply::Done(format!("watching {path}")))
}

fn numbers(value: &dyn PartialReflect) -> Vec<f32> {
    let number = |it: &dyn PartialReflect| {
        let switch = it.try_downcast_ref::<bool>().map(|&it| f32::from(it));
        switch.or_else(|| Some(Number::of(it)?.value as f32))
    };
    number(value).map_or_else(
        || {
            settings::parts(value)
                .take(4)
                .map_while(|it| number(it.value))
                .collect()
        },
        |it| vec![it],
    )
}

fn sample(world: &mut World) {
    if !world.resource::<Film>().is_rolling || world.resource::<Pins>().all.is_empty() {
        return;
    }
    world.resource_scope(|world, mut pins: Mut<Pins>| {
        for Pin { path, traces } in &mut pins.all {
            let values = Slot::find(world, path)
                .and_then(|it| it.read(world))
                .map(numbers)
                .unwrap_or_default();
            traces.resize(traces.len().max(values.len()), default());
            traces
                .iter_mut()
                .zip(values)
                .for_each(|(trace, value)| trace.push(value));
        }
    });
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    world.resource_scope(|world, mut pins: Mut<Pins>| {
        let typed = parts::text_box(
            ui,
            icons::PUSH_PIN,
            "Pin a path, such as Player/Transform.translation",
            &mut pins.typed,
        );
        if typed.lost_focus() && ui.input(|it| it.key_pressed(Key::Enter)) {
            run_quietly(
                world,
                &format!("lab.watch {}", std::mem::take(&mut pins.typed)),
            );
        }
        if pins.all.is_empty() {
            return parts::hint(
                ui,
                icons::EYE,
                "Right-click the label of any knob to watch it.",
            );
        }
        scrolled(ui, |ui| {
            let mut places = plot::places(ui, pins.all.len(), 250.0, 92.0).into_iter();
            pins.all.retain(|pin| {
                places
                    .next()
                    .flatten()
                    .is_none_or(|it| card(ui, world, it, pin))
            });
        });
    });
}

/// Returns whether it stays pinned.
fn card(ui: &Ui, world: &World, space: egui::Rect, Pin { path, traces }: &Pin) -> bool {
    let back = world.resource::<Film>().back;
    let figure =
        match Slot::find(world, path).and_then(|it| Ok((it.read(world)?, it.describe(world)?))) {
            Ok((value, setting)) if !traces.is_empty() && !value.represents::<bool>() => {
                let values = if back > 0 {
                    traces.iter().filter_map(|it| it.ago(back)).collect()
                } else {
                    numbers(value)
                };
                let values: Vec<_> = values
                    .into_iter()
                    .map(|it| parts::brief(it.into()))
                    .collect();
                format!(
                    "{} {}",
                    values.join(", "),
                    setting.unit.map_or("", |it| it.0)
                )
            }
            Ok((_, setting)) => setting.value,
            Err(_) => "gone".into(),
        };
    plot::card(ui, space, path, figure, traces, back);
    let corner = egui::Rect::from_min_size(
        space.right_top() + egui::vec2(-24.0, 24.0),
        egui::vec2(20.0, 20.0),
    );
    !(ui.rect_contains_pointer(space)
        && parts::icon_button_at(
            ui,
            corner,
            ui.id().with(path),
            icons::X,
            "Unpin",
            theme::TEXT,
        )
        .clicked())
}
