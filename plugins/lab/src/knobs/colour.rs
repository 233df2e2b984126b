//! A swatch, and the picker that it opens.

use bevy::prelude::{Alpha, ColorToPacked, Srgba};
use bevy_egui::egui::{
    self, Align, Color32, Id, Popup, PopupCloseBehavior, Rect, Response, Sense, Ui, WidgetInfo,
    WidgetType, color_picker, ecolor::Hsva, vec2,
};

use crate::{parts, theme};

pub(super) fn to_egui(colour: Srgba) -> Color32 {
    let [red, green, blue, alpha] = colour.to_u8_array();
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

pub(super) fn swatch(ui: &Ui, space: Rect, id: Id, name: &str, colour: Srgba) -> Option<Srgba> {
    let response = ui.interact(space, id, Sense::click());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::ColorButton, true, name));
    ui.painter()
        .rect_filled(space, theme::ROUNDING, parts::fill(&response));
    let mut rest = space;
    let patch = parts::take_left(&mut rest, (space.width() - 78.0).max(24.0));
    ui.painter()
        .rect_filled(patch.shrink(2.0), 3.0, to_egui(colour.with_alpha(1.0)));
    parts::small(
        ui,
        rest.shrink2(vec2(5.0, 0.0)),
        Align::Min,
        colour.to_hex(),
        theme::TEXT,
    );
    picker(&response, colour)
}

/// Opens under `opener` when that is clicked. Returns the colour, if it was changed.
pub(super) fn picker(opener: &Response, colour: Srgba) -> Option<Srgba> {
    let popup = Popup::from_toggle_button_response(opener)
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let contents = |ui: &mut Ui| {
        let (id, bytes) = (opener.id.with("picked"), colour.to_u8_array());
        // Grey has no hue, so the picker remembers its own.
        let kept = ui
            .data(|it| it.get_temp::<(Hsva, String)>(id))
            .filter(|it| it.0.to_srgba_unmultiplied() == bytes);
        let (mut picked, mut hex) =
            kept.unwrap_or_else(|| (Hsva::from_srgba_unmultiplied(bytes), colour.to_hex()));
        if color_picker::color_picker_hsva_2d(ui, &mut picked, color_picker::Alpha::OnlyBlend) {
            hex = Srgba::from_u8_array(picked.to_srgba_unmultiplied()).to_hex();
        }
        let label = ui.small("Hex").id;
        if ui
            .add(egui::TextEdit::singleline(&mut hex).desired_width(90.0))
            .labelled_by(label)
            .changed()
            && let Some(typed) = Some(hex.trim())
                .filter(|it| it.is_ascii() && it.len() >= 6)
                .and_then(|it| Srgba::hex(it).ok())
        {
            picked = Hsva::from_srgba_unmultiplied(typed.to_u8_array());
        }
        ui.data_mut(|it| it.insert_temp(id, (picked, hex)));
        Some(picked.to_srgba_unmultiplied())
            .filter(|it| *it != bytes)
            .map(Srgba::from_u8_array)
    };
    popup.show(contents)?.inner
}
