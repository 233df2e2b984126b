//! Runs the Lab's commands, and keeps and shows their answers.

use std::collections::VecDeque;

use bevy::{platform::collections::HashSet, prelude::*};
use bevy_egui::egui;
use playfield_core::{
    commands::{CallId, Permission},
    prelude::*,
    presets::PresetReloaded,
};

use crate::{
    Lab, LabSystems, Panel,
    parts::{self, icons},
    theme,
};

const MAX_LINES: usize = 2000;
/// How long an answer is shown, in seconds. A refusal stays three times as long.
const TOAST_SECONDS: f32 = 2.5;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Notices>()
        .add_systems(PreUpdate, hear.in_set(LabSystems::Observe));
    #[cfg(feature = "net")]
    app.add_message::<playfield_net::TuningRefused>();
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Voice {
    Asked,
    Answered,
    Refused,
}

#[derive(Resource, Default)]
pub(crate) struct Notices {
    pub log: VecDeque<(Voice, String)>,
    /// How many answers there have been, so that lists of files know when to look again.
    pub count: u32,
    /// Lines that await their answers, by whether a success is worth showing.
    loud: HashSet<CallId>,
    quiet: HashSet<CallId>,
    toast: Option<(Result<String, String>, f32)>,
}

impl Notices {
    fn write(&mut self, voice: Voice, text: &str) {
        self.log.extend(text.lines().map(|it| (voice, it.into())));
        self.log.drain(..self.log.len().saturating_sub(MAX_LINES));
    }

    fn tell(&mut self, outcome: Result<String, String>) {
        let (voice, text, seconds) = match &outcome {
            Ok(text) => (Voice::Answered, text, TOAST_SECONDS),
            Err(text) => (Voice::Refused, text, TOAST_SECONDS * 3.0),
        };
        self.write(voice, text);
        self.count += 1;
        self.toast = Some((outcome, seconds));
    }
}

/// Each line has a caller of its own, so that a slow one never holds up a button.
fn queue(world: &mut World, line: &str) -> CallId {
    world
        .resource_mut::<CommandQueue>()
        .push(Caller::tool(Permission::Owner), line)
}

/// Has a command run, and shows its answer.
pub(crate) fn run(world: &mut World, line: &str) {
    let id = queue(world, line);
    let mut notices = world.resource_mut::<Notices>();
    notices.write(Voice::Asked, line);
    notices.loud.insert(id);
}

/// Has a command run, and shows only a refusal.
pub(crate) fn run_quietly(world: &mut World, line: &str) {
    let id = queue(world, line);
    world.resource_mut::<Notices>().quiet.insert(id);
}

pub(crate) fn tell(world: &mut World, outcome: Result<String, String>) {
    world.resource_mut::<Notices>().tell(outcome);
}

fn hear(
    mut answers: MessageReader<CommandAnswered>,
    mut reloads: MessageReader<PresetReloaded>,
    #[cfg(feature = "net")] mut refusals: MessageReader<playfield_net::TuningRefused>,
    mut notices: ResMut<Notices>,
    mut lab: ResMut<Lab>,
    time: Res<Time<Real>>,
) {
    notices.toast.take_if(|(_, left)| {
        *left -= time.delta_secs();
        *left <= 0.0
    });
    for CommandAnswered { id, result, .. } in answers.read() {
        if notices.loud.remove(id) || notices.quiet.remove(id) && result.is_err() {
            notices.tell(result.clone().map_err(|it| it.0));
            if result.as_ref().is_ok_and(|it| it.contains('\n')) {
                lab.panel = Panel::Console;
            }
        }
    }
    reloads
        .read()
        .for_each(|it| notices.tell(it.0.clone().map_err(|it| it.0)));
    #[cfg(feature = "net")]
    refusals
        .read()
        .for_each(|it| notices.tell(Err(it.0.clone())));
}

pub(super) fn show(context: &egui::Context, world: &World) {
    let (glyph, text, colour) = match world.resource::<Notices>().toast.as_ref().map(|it| &it.0) {
        Some(Ok(text)) if !text.contains('\n') => (icons::CHECK, text, theme::TEXT),
        Some(Err(text)) => (icons::WARNING, text, theme::ERROR),
        _ => return,
    };
    let area = egui::Area::new("notice".into())
        .order(egui::Order::Tooltip)
        .interactable(false);
    area.anchor(egui::Align2::CENTER_TOP, [0.0, 76.0])
        .show(context, |ui| {
            egui::Frame::popup(ui.style())
                .inner_margin(egui::vec2(12.0, 8.0))
                .show(ui, |ui| {
                    ui.set_max_width(context.viewport_rect().width() * 0.45);
                    ui.visuals_mut().widgets.noninteractive.fg_stroke.color = colour;
                    ui.label(parts::titled(glyph, &format!("{text:.400}")));
                });
        });
}
