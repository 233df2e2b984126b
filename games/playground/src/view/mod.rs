//! The playground's window.

mod canvas;
mod keys;
mod library;
mod panels;
mod reel;
mod stage;
mod toolbar;

use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_lab::{prelude::*, theme};

use crate::files;

/// How long an answer is shown, in seconds. A refusal stays three times as long.
const NOTICE_SECONDS: f32 = 2.5;

/// The camera, panels and keys of [`PlaygroundPlugin`](crate::PlaygroundPlugin).
pub struct PlaygroundViewPlugin;

impl Plugin for PlaygroundViewPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(LabThemePlugin)
            .add_settings::<Layout>("playground.layout")
            .init_resource::<Notice>()
            .init_resource::<keys::Keyboard>()
            .init_resource::<library::Drafts>()
            .add_plugins((stage::plugin, reel::plugin))
            .add_systems(Update, (hear_answers, open_dropped))
            .add_systems(EguiPrimaryContextPass, draw);
    }
}

/// The settings `playground.layout`.
#[derive(Resource, Reflect)]
struct Layout {
    /// Whether the panels are shown.
    panels: bool,
    /// The page of the side panel.
    page: Page,
    /// Whether the keys are listed.
    help: bool,
    /// The part of the window that the panels leave.
    #[reflect(ignore)]
    free: Option<Rect>,
}

#[derive(Reflect, Clone, Copy, PartialEq, Eq)]
enum Page {
    Forces,
    Spawn,
    Scenes,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            panels: true,
            page: Page::Forces,
            help: false,
            free: None,
        }
    }
}

/// The last answer, and the seconds for which it stays.
#[derive(Resource, Default)]
struct Notice(Option<(Result<String, String>, f32)>);

/// Has a command run. Its answer is shown.
fn run(world: &mut World, line: &str) {
    world
        .resource_mut::<CommandQueue>()
        .push(Caller::Console, line);
}

fn hear_answers(
    mut answers: MessageReader<CommandAnswered>,
    mut notice: ResMut<Notice>,
    time: Res<Time<Real>>,
) {
    notice.0.take_if(|(_, left)| {
        *left -= time.delta_secs();
        *left <= 0.0
    });
    if let Some(answer) = answers.read().last() {
        let seconds = NOTICE_SECONDS * if answer.result.is_ok() { 1.0 } else { 3.0 };
        notice.0 = Some((answer.result.clone().map_err(|it| it.0), seconds));
    }
}

fn open_dropped(mut drops: MessageReader<FileDragAndDrop>, mut queue: ResMut<CommandQueue>) {
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop {
            queue.push(Caller::Console, format!("open {}", path_buf.display()));
        }
    }
}

fn draw(world: &mut World) {
    let Some(context) = primary_context(world) else {
        return;
    };
    let builder = egui::UiBuilder::new()
        .layer_id(egui::LayerId::background())
        .max_rect(context.viewport_rect());
    let mut window = egui::Ui::new(context.clone(), "window".into(), builder);
    let clicks = keys::obey(&context, world);
    if world.resource::<Layout>().panels {
        let frame = egui::Frame::new().fill(theme::PANEL).inner_margin(8);
        egui::Panel::left("side")
            .frame(frame)
            .default_size(316.0)
            .size_range(280.0..=520.0)
            .show(&mut window, |ui| panels::show(ui, world));
        egui::Panel::top("tools")
            .frame(frame)
            .show(&mut window, |ui| toolbar::tools(ui, world));
        egui::Panel::bottom("options")
            .frame(frame)
            .show(&mut window, |ui| toolbar::options(ui, world));
    }
    let free = window.available_rect_before_wrap();
    world.resource_mut::<Layout>().free =
        Some(Rect::new(free.min.x, free.min.y, free.max.x, free.max.y));
    canvas::show(&mut window, world, free, &clicks);
    keys::list(&context, world);
    show_notice(&context, world, free);
}

fn show_notice(context: &egui::Context, world: &mut World, free: egui::Rect) {
    let is_hidden = !world.resource::<Layout>().panels;
    let Some((answer, _)) = &mut world.resource_mut::<Notice>().into_inner().0 else {
        return;
    };
    let (text, colour) = match answer {
        Ok(text) if let Some((link, caveat)) = files::split_link(text) => {
            context.copy_text(link.into());
            *text = format!("the link is on the clipboard{caveat}");
            return;
        }
        Ok(_) if is_hidden => return,
        Ok(text) => (text, theme::TEXT),
        Err(text) => (text, theme::ERROR),
    };
    let area = egui::Area::new("notice".into())
        .interactable(false)
        .pivot(egui::Align2::CENTER_BOTTOM);
    area.fixed_pos(free.center_bottom() - egui::vec2(0.0, 12.0))
        .show(context, |ui| {
            egui::Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_max_width(free.width() * 0.8);
                ui.colored_label(colour, format!("{text:.400}"));
            });
        });
}
