//! What keys, buttons and dropped files do. Whatever can fail runs as a command, whose answer
//! becomes a notice.

use bevy::{
    ecs::system::SystemParam,
    prelude::*,
    window::{PrimaryWindow, WindowMode},
};
use bevy_egui::egui::{self, Key};
use playfield_core::{commands::Permission, prelude::*};

use super::{gear::Gear, transport};
use crate::{
    Playback, Studio, Theme, ViewerFolder, ViewerSettings, Watch, stored_settings::Secret,
    watch::Live,
};

/// Five seconds at the usual pace.
const TURNS_SKIPPED: f64 = 150.0;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Gear>()
        .insert_resource(Hand(Caller::tool(Permission::Owner)))
        .add_command(
            CommandSpec::new("viewer.fullscreen", "Fills the screen, or stops"),
            full_screen,
        )
        .add_command(
            CommandSpec::new("viewer.gear", "Opens or closes the settings"),
            open_gear,
        )
        .add_systems(
            Update,
            (
                announce_answers,
                open_dropped.run_if(any_with_component::<super::ViewerScreen>),
            ),
        );
}

/// Who the command queue knows the screen as.
#[derive(Resource)]
struct Hand(Caller);

/// All that the screen may change.
#[derive(SystemParam)]
pub(super) struct Controls<'w> {
    pub settings: ResMut<'w, ViewerSettings>,
    pub secret: ResMut<'w, Secret>,
    pub watch: ResMut<'w, Watch>,
    pub playback: Option<ResMut<'w, Playback>>,
    pub gear: ResMut<'w, Gear>,
    pub live: Res<'w, Live>,
    pub folder: Option<Res<'w, ViewerFolder>>,
    queue: ResMut<'w, CommandQueue>,
    hand: Res<'w, Hand>,
}

impl Controls<'_> {
    pub fn run(&mut self, line: &str) {
        self.queue.push(self.hand.0, line);
    }

    pub fn switch_theme(&mut self) {
        self.settings.theme = match self.settings.theme {
            Theme::Dark => Theme::Light,
            Theme::Light => Theme::Dark,
        };
    }

    pub fn hear_keys(&mut self, context: &egui::Context) {
        if context.text_edit_focused() || self.gear.is_asking() {
            return;
        }
        let pressed = |event: &egui::Event| match *event {
            egui::Event::Key {
                key,
                pressed: true,
                modifiers,
                repeat,
                ..
            } if !modifiers.command && !modifiers.alt => {
                let may_repeat = matches!(
                    key,
                    Key::ArrowLeft | Key::ArrowRight | Key::Comma | Key::Period
                );
                (!repeat || may_repeat).then_some(key)
            }
            _ => None,
        };
        for key in context.input(|it| it.events.iter().filter_map(pressed).collect::<Vec<_>>()) {
            match key {
                Key::F | Key::F11 => self.run("viewer.fullscreen"),
                Key::S => self.gear.toggle(),
                Key::Escape => self.gear.is_open = false,
                Key::T => self.switch_theme(),
                Key::H => self.settings.heat_map ^= true,
                Key::E => self.settings.energy_chart ^= true,
                Key::R => self.settings.record ^= true,
                // A focused widget of the panel takes these keys for itself.
                _ if context.memory(|it| it.focused().is_some()) => {}
                _ => self.playback.iter_mut().for_each(|it| steer(it, key)),
            }
        }
    }
}

fn steer(playback: &mut Playback, key: Key) {
    let position = playback.position().ceil();
    playback.is_paused |= matches!(key, Key::Comma | Key::Period);
    match key {
        Key::Space => transport::toggle(playback),
        Key::ArrowUp | Key::ArrowDown => transport::change_speed(playback, key == Key::ArrowUp),
        Key::ArrowLeft => playback.seek(position - TURNS_SKIPPED),
        Key::ArrowRight => playback.seek(position + TURNS_SKIPPED),
        Key::Comma => playback.seek(position - 1.0),
        Key::Period => playback.seek(position + 1.0),
        Key::Home => playback.seek(0.0),
        Key::End => playback.seek(f64::MAX),
        _ => {}
    }
}

fn full_screen(
    _: In<Call<()>>,
    mut windows: Query<&mut Window, With<PrimaryWindow>>,
) -> CommandResult {
    let mut window = windows.single_mut().map_err(|_| "there is no window")?;
    window.mode = match window.mode {
        WindowMode::Windowed => WindowMode::BorderlessFullscreen(MonitorSelection::Current),
        _ => WindowMode::Windowed,
    };
    Ok(Reply::done(""))
}

fn open_gear(_: In<Call<()>>, mut gear: ResMut<Gear>) -> CommandResult {
    gear.toggle();
    Ok(Reply::done(if gear.is_open { "Open" } else { "Closed" }))
}

fn announce_answers(
    mut answers: MessageReader<CommandAnswered>,
    hand: Res<Hand>,
    studio: Res<Studio>,
) {
    for answer in answers.read().filter(|it| it.caller == hand.0) {
        match &answer.result {
            Ok(text) if text.is_empty() => {}
            Ok(text) => studio.announce(text),
            Err(error) => studio.complain(&error.0),
        }
    }
}

fn open_dropped(mut drops: MessageReader<FileDragAndDrop>, mut controls: Controls) {
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf: path, .. } = drop {
            let is_picture = path
                .extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("png"));
            controls.run(&format!(
                "viewer.{} {}",
                if is_picture { "logo" } else { "replay" },
                path.display()
            ));
        }
    }
}
