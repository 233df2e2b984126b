//! The Lab's colours, fonts and spacing.

use std::sync::LazyLock;

use bevy_egui::egui::{
    self, Color32, CornerRadius, FontFamily, FontId, Stroke, TextStyle,
    epaint::text::{FontInsert, FontPriority, InsertFontFamily, VariationCoords},
    vec2,
};

/// Bars, gaps and wells.
pub const SHADE: Color32 = Color32::from_rgb(11, 12, 17);
/// Behind a panel.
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
/// A control under the pointer.
pub const LIT: Color32 = Color32::from_rgb(58, 65, 83);
/// Hints, and what cannot be used.
pub const FAINT: Color32 = Color32::from_rgb(116, 125, 145);
/// What differs from its default.
pub const CHANGED: Color32 = Color32::from_rgb(255, 190, 92);
/// The parts of a vector, and the lines of a plot.
pub const AXES: [Color32; 4] = [
    Color32::from_rgb(244, 110, 110),
    Color32::from_rgb(132, 214, 122),
    ACCENT,
    Color32::from_rgb(200, 160, 255),
];
/// A refusal.
pub const ERROR: Color32 = Color32::from_rgb(255, 128, 118);
/// The height of a row.
pub const ROW: f32 = 20.0;
/// The rounding of a control.
pub const ROUNDING: CornerRadius = CornerRadius::same(4);

/// The Lab's fonts are families of their own, so that a game's egui keeps its look.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Face {
    Text,
    Strong,
    Icons,
}

impl Face {
    fn family(self) -> FontFamily {
        static FAMILIES: LazyLock<[FontFamily; 3]> = LazyLock::new(|| {
            ["lab text", "lab strong", "lab icons"].map(|it| FontFamily::Name(it.into()))
        });
        FAMILIES[self as usize].clone()
    }

    pub fn at(self, size: f32) -> FontId {
        FontId::new(size, self.family())
    }

    fn add_to(self, context: &egui::Context, family: FontFamily) {
        let inter = |weight| {
            let tweak = egui::FontTweak {
                coords: VariationCoords::new([(b"wght", weight)]),
                ..Default::default()
            };
            egui::FontData::from_static(damascene_fonts_inter::INTER_VARIABLE).tweak(tweak)
        };
        let data = match self {
            Self::Text => inter(420.0),
            Self::Strong => inter(600.0),
            Self::Icons => egui_phosphor::Variant::Regular.font_data(),
        };
        let name = format!("{} for {family}", self.family());
        context.add_font(FontInsert::new(
            &name,
            data,
            vec![InsertFontFamily {
                family,
                priority: FontPriority::Highest,
            }],
        ));
    }
}

fn add_fonts(context: &egui::Context) {
    // egui wants a question mark in every family.
    Face::Text.add_to(context, Face::Icons.family());
    for face in [Face::Text, Face::Strong, Face::Icons] {
        face.add_to(context, face.family());
    }
}

/// Whether the fonts can be used in this pass. If not, they can in the next.
pub(crate) fn has_fonts(context: &egui::Context) -> bool {
    let is_loaded = context.fonts(|it| {
        it.definitions()
            .families
            .contains_key(&Face::Icons.family())
    });
    if !is_loaded {
        add_fonts(context);
        context.request_repaint();
    }
    is_loaded
}

/// Gives all of `context` the theme, from its next pass on.
pub fn apply(context: &egui::Context) {
    add_fonts(context);
    Face::Text.add_to(context, FontFamily::Proportional);
    context.set_theme(egui::Theme::Dark);
    context.set_style_of(egui::Theme::Dark, style_in(FontFamily::Proportional));
}

/// The style of the Lab's own panels, which needs [`has_fonts`].
pub(crate) fn style() -> egui::Style {
    let mut style = style_in(Face::Text.family());
    style
        .text_styles
        .insert(TextStyle::Heading, Face::Strong.at(16.0));
    style
}

fn style_in(family: FontFamily) -> egui::Style {
    let mut style = egui::Theme::Dark.default_style();
    for (kind, size) in [
        (TextStyle::Body, 12.5),
        (TextStyle::Button, 12.5),
        (TextStyle::Small, 10.5),
        (TextStyle::Heading, 18.0),
    ] {
        style
            .text_styles
            .insert(kind, FontId::new(size, family.clone()));
    }
    style.spacing.item_spacing = vec2(5.0, 4.0);
    style.spacing.button_padding = vec2(7.0, 2.0);
    style.spacing.interact_size = vec2(28.0, ROW);
    style.spacing.slider_width = 220.0;
    style.spacing.scroll.floating_width = 3.0;
    style.spacing.scroll.bar_width = 7.0;
    style.interaction.selectable_labels = false;

    let visuals = &mut style.visuals;
    (visuals.panel_fill, visuals.window_fill) = (PANEL, CARD);
    (visuals.extreme_bg_color, visuals.faint_bg_color) = (SHADE, CARD);
    (visuals.error_fg_color, visuals.hyperlink_color) = (ERROR, ACCENT);
    (visuals.window_stroke, visuals.window_corner_radius) =
        (Stroke::new(1.0, CONTROL), CornerRadius::same(8));
    (visuals.selection.bg_fill, visuals.selection.stroke) =
        (ACCENT_FILL, Stroke::new(1.0, Color32::WHITE));
    visuals.weak_text_color = Some(FAINT);

    let widgets = &mut visuals.widgets;
    for (state, fill, text) in [
        (&mut widgets.noninteractive, CARD, LABEL),
        (&mut widgets.inactive, CONTROL, TEXT),
        (&mut widgets.hovered, LIT, Color32::WHITE),
        (&mut widgets.open, LIT, Color32::WHITE),
        (&mut widgets.active, ACCENT_FILL, Color32::WHITE),
    ] {
        (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, text);
        (state.bg_stroke, state.corner_radius, state.expansion) = (Stroke::NONE, ROUNDING, 0.0);
    }
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, CONTROL);
    style
}
