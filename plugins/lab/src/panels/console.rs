//! A prompt, under the commands that the Lab has run and their answers.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align, Key, Ui};

use crate::{
    parts::{self, TALL_ROW, icons},
    shell::{
        notices::{Notices, Voice},
        run,
    },
    theme,
};

const LINE: f32 = 16.0;

#[derive(Resource, Default)]
pub(super) struct Prompt {
    text: String,
    /// How many commands back the arrow keys have gone.
    recalled: usize,
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    let log = &world.resource::<Notices>().log;
    let height = (ui.available_height() - TALL_ROW - 4.0).max(0.0);
    let lines = egui::ScrollArea::vertical()
        .auto_shrink(false)
        .stick_to_bottom(true)
        .min_scrolled_height(0.0)
        .max_height(height);
    lines.show_rows(ui, LINE, log.len(), |ui, shown| {
        for (voice, text) in log.range(shown) {
            let (mark, colour) = match voice {
                Voice::Asked => ("> ", theme::ACCENT),
                Voice::Answered => ("", theme::TEXT),
                Voice::Refused => ("", theme::ERROR),
            };
            let (space, response) = ui
                .allocate_exact_size(egui::vec2(ui.available_width(), LINE), egui::Sense::hover());
            let drawn = parts::text_in(
                ui,
                space,
                Align::Min,
                format!("{mark}{text}"),
                egui::FontId::monospace(11.5),
                colour,
            );
            if drawn.width() > space.width() - 12.0 {
                response.on_hover_text(text);
            }
        }
    });

    world.resource_scope(|world, mut prompt: Mut<Prompt>| {
        let response = parts::text_box(
            ui,
            icons::CARET_RIGHT,
            "Type a command, or help",
            &mut prompt.text,
        );
        let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
            .map(|key| ui.input(|it| it.num_presses(key)));
        if response.has_focus() && up + down > 0 {
            let asked: Vec<_> = world
                .resource::<Notices>()
                .log
                .iter()
                .rev()
                .filter(|it| it.0 == Voice::Asked)
                .collect();
            prompt.recalled = (prompt.recalled + up).saturating_sub(down).min(asked.len());
            prompt.text = prompt
                .recalled
                .checked_sub(1)
                .map(|it| asked[it].1.clone())
                .unwrap_or_default();
        }
        if response.lost_focus() && enter > 0 && !prompt.text.trim().is_empty() {
            run(world, &std::mem::take(&mut *prompt).text);
            response.request_focus();
        }
    });
}
