//! The settings panel behind the gear.

use std::ops::RangeInclusive;

use bevy::prelude::{DetectChangesMut, Resource};
use bevy_egui::egui::{
    self, Color32, CornerRadius, FontFamily, FontId, RichText, Stroke, TextStyle, Ui,
    epaint::text::{FontInsert, FontPriority, InsertFontFamily},
    vec2,
};
use egui_file_dialog::{DialogState, FileDialog};

use super::{Show, controls::Controls, palette::Palette};
use crate::{
    FeedSettings, RatingAlgorithm, RatingSettings, ViewerSettings, Watch, stored_settings::Secret,
};

const COLUMN_WIDTH: f32 = 310.0;

#[derive(Resource, Default)]
pub(super) struct Gear {
    pub is_open: bool,
    /// The URL and the secret as they are being typed.
    typed: Option<Secret>,
    /// An open file dialog, and the command that its file is for.
    dialog: Option<(FileDialog, &'static str)>,
    is_confirming_reset: bool,
    dressed: Option<(egui::Context, &'static Palette)>,
}

impl Gear {
    pub fn toggle(&mut self) {
        (self.is_open, self.typed) = (!self.is_open, None);
    }

    /// Whether a dialog waits for an answer, and so has the keys.
    pub fn is_asking(&self) -> bool {
        self.dialog.is_some() || self.is_confirming_reset
    }

    /// Gives egui's widgets the broadcast's font and colours.
    pub fn dress(&mut self, context: &egui::Context, palette: &'static Palette) {
        let wanted = Some((context.clone(), palette));
        if self.dressed == wanted {
            return;
        }
        self.dressed = wanted;
        let family = InsertFontFamily {
            family: FontFamily::Proportional,
            priority: FontPriority::Highest,
        };
        context.add_font(FontInsert::new(
            "viewer",
            egui::FontData::from_static(damascene_fonts_inter::INTER_VARIABLE),
            vec![family],
        ));
        let theme = if palette.is_light {
            egui::Theme::Light
        } else {
            egui::Theme::Dark
        };
        context.set_theme(theme);
        context.set_style_of(theme, style(theme, palette));
        context.options_mut(|it| it.zoom_with_keyboard = false);
    }

    fn ask_for_file(&mut self, command: &'static str, dialog: FileDialog) {
        let mut dialog = dialog
            .default_size([760.0, 440.0])
            .anchor(egui::Align2::CENTER_CENTER, [0.0; 2]);
        if command == "viewer.export" {
            dialog.save_file()
        } else {
            dialog.pick_file()
        }
        self.dialog = Some((dialog, command));
    }
}

fn style(theme: egui::Theme, palette: &Palette) -> egui::Style {
    let mut style = theme.default_style();
    for (kind, size) in [
        (TextStyle::Body, 15.0),
        (TextStyle::Button, 15.0),
        (TextStyle::Small, 12.5),
        (TextStyle::Heading, 18.0),
    ] {
        style.text_styles.insert(kind, FontId::proportional(size));
    }
    let spacing = &mut style.spacing;
    (
        spacing.item_spacing,
        spacing.button_padding,
        spacing.interact_size,
    ) = (vec2(8.0, 6.0), vec2(10.0, 3.0), vec2(64.0, 24.0));
    (
        spacing.slider_width,
        spacing.icon_width,
        spacing.icon_width_inner,
    ) = (120.0, 17.0, 10.0);
    style.interaction.selectable_labels = false;

    let visuals = &mut style.visuals;
    // Bevy blends in linear light, in which the light theme's own setting draws text too thin.
    visuals.text_options = egui::Visuals::dark().text_options;
    (visuals.window_fill, visuals.panel_fill) = (palette.panel, palette.panel);
    (visuals.extreme_bg_color, visuals.faint_bg_color) = (
        palette.backdrop[usize::from(!palette.is_light)],
        palette.stripe,
    );
    (visuals.window_stroke, visuals.window_corner_radius) =
        (Stroke::new(1.0, palette.faint), CornerRadius::ZERO);
    (visuals.selection.bg_fill, visuals.selection.stroke) =
        (palette.band[0], Stroke::new(1.0, Color32::WHITE));
    (visuals.slider_trailing_fill, visuals.weak_text_color) = (true, Some(palette.faint));
    let (widgets, lit) = (
        &mut visuals.widgets,
        palette.line.lerp_to_gamma(palette.accent, 0.3),
    );
    for (state, fill) in [
        (&mut widgets.inactive, palette.line),
        (&mut widgets.hovered, lit),
        (&mut widgets.open, lit),
        (&mut widgets.active, lit),
    ] {
        (state.bg_fill, state.weak_bg_fill, state.fg_stroke) =
            (fill, fill, Stroke::new(1.6, palette.text));
    }
    (
        widgets.noninteractive.fg_stroke.color,
        widgets.noninteractive.bg_stroke.color,
    ) = (palette.dim, palette.line);
    style
}

pub(super) fn draw(context: &egui::Context, show: &Show, controls: &mut Controls) {
    if controls.gear.is_open {
        let (window, top) = (
            context.content_rect(),
            show.layout.stage.top() * show.layout.scale,
        );
        let mut settings = controls.settings.clone();
        let area = egui::Area::new("viewer gear".into())
            .fade_in(false)
            .anchor(egui::Align2::RIGHT_TOP, [-16.0, top]);
        area.default_size(window.size()).show(context, |ui| {
            egui::Frame::window(ui.style())
                .inner_margin(18.0)
                .show(ui, |ui| {
                    let room = window.size() - vec2(70.0, top + 50.0);
                    egui::ScrollArea::both()
                        .max_width(room.x)
                        .max_height(room.y)
                        .min_scrolled_height(room.y)
                        .show(ui, |ui| {
                            sections(ui, show, &mut settings, controls);
                        });
                });
        });
        controls.settings.set_if_neq(settings);
    }
    dialogs(context, controls);
}

fn sections(ui: &mut Ui, show: &Show, settings: &mut ViewerSettings, controls: &mut Controls) {
    let accent = Palette::of(settings.theme).accent;
    let section = |ui: &mut Ui, title: &str, contents: &mut dyn FnMut(&mut Ui)| {
        ui.vertical(|ui| {
            ui.set_width(COLUMN_WIDTH);
            ui.label(
                RichText::new(title)
                    .size(13.0)
                    .extra_letter_spacing(1.5)
                    .color(accent),
            );
            contents(ui);
        });
    };
    ui.horizontal_top(|ui| {
        section(ui, "GENERAL", &mut |ui| general(ui, settings, controls));
        ui.add_space(20.0);
        ui.vertical(|ui| {
            section(ui, "ARENA LOGO", &mut |ui| {
                logo(ui, show, settings, controls)
            });
            ui.add_space(8.0);
            section(ui, "RECORDINGS", &mut |ui| {
                recordings(ui, show, settings, controls)
            });
        });
    });
    ui.add_space(8.0);
    ui.horizontal_top(|ui| {
        section(ui, "SKILL RATINGS", &mut |ui| {
            ratings(ui, &mut settings.ratings, controls)
        });
        ui.add_space(20.0);
        section(ui, "BATTLE FEED", &mut |ui| feed(ui, &mut settings.feed));
    });
}

fn labelled<T>(ui: &mut Ui, label: &str, widget: impl FnOnce(&mut Ui) -> T) -> T {
    let row = ui.horizontal(|ui| {
        let width = ui.label(label).rect.width();
        ui.add_space(96.0 - width);
        widget(ui)
    });
    row.inner
}

fn percent(ui: &mut Ui, label: &str, value: &mut f32, least: f32) {
    let slider = egui::Slider::new(value, least..=100.0)
        .suffix("%")
        .max_decimals(0)
        .clamping(egui::SliderClamping::Edits);
    labelled(ui, label, |ui| ui.add(slider));
}

fn general(ui: &mut Ui, settings: &mut ViewerSettings, controls: &mut Controls) {
    let current = match controls.live.server() {
        Some(server) => Secret {
            url: server.url.clone(),
            text: server.secret.clone(),
        },
        None => Secret {
            url: settings.url.clone(),
            text: controls.secret.for_server(&settings.url).into(),
        },
    };
    let mut typed = controls
        .gear
        .typed
        .take()
        .unwrap_or_else(|| current.clone());
    let url = labelled(ui, "Server", |ui| {
        ui.add(egui::TextEdit::singleline(&mut typed.url).hint_text("ws://localhost:7654"))
    });
    // One server's secret must not follow the user to another.
    if url.changed() && typed.text == current.text {
        typed.text.clear();
    }
    let secret = labelled(ui, "Secret", |ui| {
        ui.add(egui::TextEdit::singleline(&mut typed.text).password(true))
    });
    let is_new = typed != current || controls.live.server().is_none();
    let is_entered = (url.lost_focus() || secret.lost_focus())
        && ui.input(|it| it.key_pressed(egui::Key::Enter));
    let is_clicked = labelled(ui, "", |ui| {
        ui.add_enabled(is_new, egui::Button::new("Connect"))
            .clicked()
    });
    if is_new && (is_entered || is_clicked) {
        settings.url.clone_from(&typed.url);
        (*controls.secret, *controls.watch) = (typed, Watch::StoredServer);
    } else {
        controls.gear.typed = Some(typed).filter(|it| *it != current);
    }
    percent(ui, "Scans", &mut settings.scan_opacity, 0.0);
    ui.checkbox(&mut settings.smooth_motion, "Smooth motion");
    ui.checkbox(&mut settings.energy_chart, "Energy chart (E)");
    ui.checkbox(&mut settings.heat_map, "Heat map on the floor (H)");
    ui.checkbox(&mut settings.debug, "Log how tiers come about");
}

fn logo(ui: &mut Ui, show: &Show, settings: &mut ViewerSettings, controls: &mut Controls) {
    ui.horizontal(|ui| {
        if ui.button("Choose a PNG…").clicked() {
            let dialog = FileDialog::new()
                .title("Choose a logo")
                .add_file_filter_extensions("PNG", vec!["png"]);
            controls
                .gear
                .ask_for_file("viewer.logo", dialog.default_file_filter("PNG"));
        }
        if ui
            .add_enabled(show.logo.is_set(), egui::Button::new("Clear"))
            .clicked()
        {
            controls.run("viewer.logo");
        }
    });
    percent(ui, "Opacity", &mut settings.logo_opacity, 0.0);
    percent(ui, "Size", &mut settings.logo_size, 1.0);
}

fn recordings(ui: &mut Ui, show: &Show, settings: &mut ViewerSettings, controls: &mut Controls) {
    let battles = controls.folder.as_ref().map(|it| it.0.join("battles"));
    if let Some(battles) = &battles {
        ui.checkbox(&mut settings.record, "Record each live game (R)")
            .on_hover_text(battles.display().to_string());
    }
    if ui.button("Play a recording…").clicked() {
        let start = battles
            .filter(|it| it.is_dir())
            .unwrap_or_else(|| ".".into());
        controls.gear.ask_for_file(
            "viewer.replay",
            FileDialog::new()
                .title("Play a recording")
                .initial_directory(start),
        );
    }
    let (ticks, skipped) = (show.broadcast.ticks, show.broadcast.skipped);
    ui.label(
        RichText::new(format!(
            "Ticks received: {ticks}. Messages skipped: {skipped}."
        ))
        .small()
        .weak(),
    );
}

fn number<T: egui::emath::Numeric>(value: &mut T, range: RangeInclusive<T>) -> egui::DragValue<'_> {
    // Leaving the box reads back its rounded text, which is no edit.
    let edit = move |typed: Option<f64>| {
        if let Some(typed) = typed.filter(|it| (it - value.to_f64()).abs() > 5e-5) {
            *value = T::from_f64(typed);
        }
        value.to_f64()
    };
    egui::DragValue::from_get_set(edit)
        .range(range)
        .clamp_existing_to_range(false)
        .update_while_editing(false)
        .max_decimals(if T::INTEGRAL { 0 } else { 4 })
}

fn ratings(ui: &mut Ui, ratings: &mut RatingSettings, controls: &mut Controls) {
    ui.checkbox(&mut ratings.show, "Show tiers and percentiles");
    labelled(ui, "Algorithm", |ui| {
        ui.selectable_value(
            &mut ratings.algorithm,
            RatingAlgorithm::OpenSkill,
            "OpenSkill",
        );
        ui.selectable_value(
            &mut ratings.algorithm,
            RatingAlgorithm::TrueSkill,
            "TrueSkill",
        )
        .on_hover_text("For non-commercial use only");
    });
    if ratings.algorithm == RatingAlgorithm::TrueSkill {
        ui.label(
            RichText::new("TrueSkill is for non-commercial use only.")
                .small()
                .weak(),
        );
    }
    for (label, games) in [
        ("Ranked at", &mut ratings.ranked_games),
        ("In full at", &mut ratings.provisional_games),
    ] {
        labelled(ui, label, |ui| {
            ui.add(number(games, 1..=100_000).suffix(" games"))
        });
    }
    egui::Grid::new("rating rules")
        .min_col_width(12.0)
        .show(ui, |ui| {
            for row in [
                [
                    ("μ", &mut ratings.mu, 0.0),
                    ("σ", &mut ratings.sigma, 0.001),
                ],
                [
                    ("β", &mut ratings.beta, 0.001),
                    ("τ", &mut ratings.tau, 0.0),
                ],
            ] {
                for (label, value, least) in row {
                    ui.label(label);
                    ui.add_sized([110.0, 24.0], number(value, least..=100_000.0).speed(0.01));
                }
                ui.end_row();
            }
        });
    ui.horizontal(|ui| {
        if ui.button("Export…").clicked() {
            let dialog = FileDialog::new()
                .title("Export ratings")
                .default_file_name("tank-royale-ratings.json");
            controls.gear.ask_for_file("viewer.export", dialog);
        }
        if ui.button("Import…").clicked() {
            controls.gear.ask_for_file(
                "viewer.import",
                FileDialog::new().title("Replace all ratings with a file's"),
            );
        }
        controls.gear.is_confirming_reset |= ui.button("Reset…").clicked();
    });
}

fn feed(ui: &mut Ui, feed: &mut FeedSettings) {
    ui.checkbox(&mut feed.show, "Show the feed");
    ui.add_enabled_ui(feed.show, |ui| {
        ui.checkbox(&mut feed.round_winner, "Round winners");
        ui.checkbox(&mut feed.lead, "Changes of lead");
        ui.checkbox(&mut feed.eliminations, "Eliminations");
        ui.checkbox(&mut feed.hits, "Bullet hits");
        ui.checkbox(&mut feed.ramming, "Ramming");
    });
}

fn dialogs(context: &egui::Context, controls: &mut Controls) {
    if let Some((mut dialog, command)) = controls.gear.dialog.take() {
        match dialog.update(context).state() {
            DialogState::Picked(path) => controls.run(&format!("{command} {}", path.display())),
            DialogState::Open => controls.gear.dialog = Some((dialog, command)),
            _ => {}
        }
    }
    if controls.gear.is_confirming_reset {
        let modal = egui::Modal::new("viewer reset".into())
            .frame(egui::Frame::window(&context.global_style()).inner_margin(20.0));
        let answer = modal.show(context, |ui| {
            ui.heading("Reset all ratings?");
            ui.label("Everyone starts again as unranked.");
            ui.add_space(8.0);
            ui.horizontal(|ui| [ui.button("Cancel").clicked(), ui.button("Reset").clicked()])
                .inner
        });
        controls.gear.is_confirming_reset = !answer.should_close() && answer.inner == [false; 2];
        if answer.inner[1] {
            controls.run("viewer.reset yes");
        }
    }
}
