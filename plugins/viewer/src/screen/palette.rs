use bevy_egui::egui::Color32;

use crate::{Theme, model::Rgb};

pub(super) const fn hex(colour: u32) -> Color32 {
    let [_, red, green, blue] = colour.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

pub(super) fn rgb([red, green, blue]: Rgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// The colour `share` of the way along evenly spaced `stops`.
pub(super) fn along(stops: &[u32], share: f32) -> Color32 {
    let place = share.clamp(0.0, 1.0) * (stops.len() - 1) as f32;
    let first = (place as usize).min(stops.len() - 2);
    hex(stops[first]).lerp_to_gamma(hex(stops[first + 1]), place - first as f32)
}

pub(super) const LIVE: Color32 = hex(0xe11d48);
pub(super) const GOLD: Color32 = hex(0xf5c044);
/// Text on a bright badge, in either theme.
pub(super) const INK: Color32 = hex(0x10141f);

/// The colours of a theme.
#[derive(PartialEq)]
pub(super) struct Palette {
    pub is_light: bool,
    /// At the top of the window, and at the bottom.
    pub backdrop: [Color32; 2],
    pub panel: Color32,
    /// Every other row, and wells.
    pub stripe: Color32,
    pub line: Color32,
    /// Behind titles, which are white in both themes: at the left, and at the right.
    pub band: [Color32; 2],
    pub text: Color32,
    pub dim: Color32,
    pub faint: Color32,
    pub accent: Color32,
    pub rise: Color32,
    pub fall: Color32,
    pub bonus: Color32,
}

pub(super) const DARK: Palette = Palette {
    is_light: false,
    backdrop: [hex(0x131c36), hex(0x060912)],
    panel: hex(0x141b2e),
    stripe: hex(0x1a233b),
    line: hex(0x2b3757),
    band: [hex(0x1d4ed8), hex(0x16224d)],
    text: hex(0xf3f6fc),
    dim: hex(0xa9b5d0),
    faint: hex(0x7482a4),
    accent: hex(0x4cc2ff),
    rise: hex(0x4ade80),
    fall: hex(0xfb7185),
    bonus: GOLD,
};

const LIGHT: Palette = Palette {
    is_light: true,
    backdrop: [hex(0xeef2f9), hex(0xcfd8e8)],
    panel: hex(0xffffff),
    stripe: hex(0xf0f4fa),
    line: hex(0xc3cde0),
    band: [hex(0x1d4ed8), hex(0x172a6b)],
    text: hex(0x101828),
    dim: hex(0x44516b),
    faint: hex(0x66738e),
    accent: hex(0x1565d8),
    rise: hex(0x15803d),
    fall: hex(0xd01f3f),
    bonus: hex(0xa16207),
};

impl Palette {
    pub fn of(theme: Theme) -> &'static Self {
        match theme {
            Theme::Dark => &DARK,
            Theme::Light => &LIGHT,
        }
    }
}
