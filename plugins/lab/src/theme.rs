//! The Lab's colours and spacing.

use bevy_egui::egui::{self, Color32, CornerRadius, FontId, Stroke, TextStyle, vec2};

/// Behind everything.
pub const PANEL: Color32 = Color32::from_rgb(18, 20, 26);
/// Behind a group of controls.
pub const CARD: Color32 = Color32::from_rgb(27, 30, 39);
/// A control at rest.
pub const CONTROL: Color32 = Color32::from_rgb(42, 47, 60);
/// What is chosen, on or moving.
pub const ACCENT: Color32 = Color32::from_rgb(92, 176, 255);
/// The same, behind text.
pub const ACCENT_FILL: Color32 = Color32::from_rgb(38, 86, 138);
/// Values and titles.
pub const TEXT: Color32 = Color32::from_rgb(226, 231, 240);
/// Labels.
pub const LABEL: Color32 = Color32::from_rgb(164, 173, 191);
/// A refusal.
pub const ERROR: Color32 = Color32::from_rgb(255, 128, 118);
/// The height of a row.
pub const ROW: f32 = 20.0;
/// The rounding of a control.
pub const ROUNDING: CornerRadius = CornerRadius::same(4);

/// Gives `context` the theme.
pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        for (kind, size) in [
            (TextStyle::Body, 13.0),
            (TextStyle::Button, 13.0),
            (TextStyle::Small, 10.5),
            (TextStyle::Heading, 18.0),
        ] {
            style.text_styles.insert(kind, FontId::proportional(size));
        }
        style.spacing.item_spacing = vec2(5.0, 4.0);
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.interact_size = vec2(28.0, ROW);
        style.interaction.selectable_labels = false;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) = (PANEL, PANEL);
        (visuals.extreme_bg_color, visuals.faint_bg_color) = (Color32::from_rgb(11, 12, 17), CARD);
        (visuals.error_fg_color, visuals.hyperlink_color) = (ERROR, ACCENT);
        (visuals.window_stroke, visuals.window_corner_radius) =
            (Stroke::new(1.0, CONTROL), CornerRadius::same(8));
        (visuals.selection.bg_fill, visuals.selection.stroke) =
            (ACCENT_FILL, Stroke::new(1.0, Color32::WHITE));

        let (widgets, lit) = (&mut visuals.widgets, Color32::from_rgb(58, 65, 83));
        for (state, fill, text) in [
            (&mut widgets.noninteractive, CARD, LABEL),
            (&mut widgets.inactive, CONTROL, TEXT),
            (&mut widgets.hovered, lit, Color32::WHITE),
            (&mut widgets.open, lit, Color32::WHITE),
            (&mut widgets.active, ACCENT_FILL, Color32::WHITE),
        ] {
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, text);
            (state.bg_stroke, state.corner_radius, state.expansion) = (Stroke::NONE, ROUNDING, 0.0);
        }
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, CONTROL);
    });
}
