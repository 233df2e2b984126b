//! The Lab's keys. They rest while a text box or a knob has the focus.

use bevy::prelude::*;
use bevy_egui::egui::{self, Event, Key};

use super::{palette::Palette, radial, run, run_quietly, transport};
use crate::{
    Lab, LabView, Panel,
    panels::{eye, presets},
    pictures::{film::Film, note::Notes},
};

/// For the list that Details shows while nothing is selected.
pub(crate) const KEYS: [(&str, &str); 12] = [
    ("Return to play", "`"),
    ("Search everything", "Ctrl K"),
    ("Switch panels", "[  ]"),
    ("Overlay or workbench", "W"),
    ("Radial menu", "Q"),
    ("Pause or play", "Space"),
    ("Scrub back, step on", ",  ."),
    ("Frame the selection", "F"),
    ("Open a station", "1 – 9"),
    ("Make a note", "N"),
    ("Undo, redo", "Ctrl Z, Ctrl Y"),
    ("Copy, paste, save the tuning", "Ctrl C, V, S"),
];

pub(super) fn obey(context: &egui::Context, world: &mut World) {
    if world.resource::<Notes>().is_drafting() {
        return;
    }
    let is_free = !context.egui_wants_keyboard_input() && !world.resource::<Palette>().is_open();
    let is_meant = |it: &&Event| {
        matches!(
            it,
            Event::Key { pressed: true, .. } | Event::Copy | Event::Paste(_)
        )
    };
    for event in context.input(|it| {
        it.events
            .iter()
            .filter(is_meant)
            .cloned()
            .collect::<Vec<_>>()
    }) {
        match event {
            Event::Key {
                key: Key::K,
                modifiers,
                repeat: false,
                ..
            } if modifiers.command => Palette::toggle(world),
            _ if !is_free => {}
            Event::Copy => presets::copy(context, world, ""),
            Event::Paste(text) => presets::paste(world, &text),
            Event::Key { key, modifiers, .. } if modifiers.command => match key {
                Key::Z if !modifiers.shift => run(world, "settings.undo"),
                Key::Z | Key::Y => run(world, "settings.redo"),
                Key::S => presets::save(world),
                _ => {}
            },
            Event::Key {
                key,
                physical_key,
                repeat,
                ..
            } => plain_key(context, world, key, physical_key, repeat),
            _ => {}
        }
    }
}

fn plain_key(
    context: &egui::Context,
    world: &mut World,
    key: Key,
    place: Option<Key>,
    is_repeat: bool,
) {
    // Many layouts need a modifier for brackets and digits, so their places count too.
    let is = |wanted| key == wanted || place == Some(wanted);
    let digit = place.unwrap_or(key).name().parse::<usize>().ok();
    match key {
        Key::Period if world.resource::<Film>().back == 0 => run_quietly(world, "time.step"),
        Key::Period => world.resource_mut::<Film>().back -= 1,
        Key::Comma => transport::scrub(world, world.resource::<Film>().back + 1),
        _ if is_repeat => {}
        _ if is(Key::OpenBracket) => turn_panel(world, -1),
        _ if is(Key::CloseBracket) => turn_panel(world, 1),
        Key::Space => transport::play_or_pause(world),
        Key::W => switch_view(world),
        Key::Q => radial::open(context, world),
        Key::F => eye::frame_selection(world),
        Key::N => run_quietly(world, "lab.note"),
        Key::Escape if !radial::is_open(world) => run_quietly(world, "lab.live"),
        _ => digit.into_iter().for_each(|it| {
            run_quietly(world, &format!("station {}", if it == 0 { 10 } else { it }))
        }),
    }
}

pub(super) fn switch_view(world: &mut World) {
    let view = &mut world.resource_mut::<Lab>().into_inner().view;
    *view = if *view == LabView::Workbench {
        LabView::Overlay
    } else {
        LabView::Workbench
    };
}

fn turn_panel(world: &mut World, step: isize) {
    let mut lab = world.resource_mut::<Lab>();
    let (panels, front) = match lab.view {
        LabView::Workbench => (&Panel::ALL[..], lab.panel),
        _ => (&Panel::IN_OVERLAY[..], lab.panel.in_overlay()),
    };
    let at = panels.iter().position(|it| *it == front).unwrap_or(0) as isize;
    lab.panel = panels[(at + step).rem_euclid(panels.len() as isize) as usize];
}
