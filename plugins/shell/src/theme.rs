//! The look that menus, the chat box and a game's own HUD share.

use bevy::{prelude::*, text::FontWeight};

/// Fonts, colours and corners. `init_resource` after `DefaultPlugins` gives the built-in look.
#[derive(Resource, Debug, Clone, PartialEq)]
pub struct Theme {
    /// For running text. The built-in one is Inter, which has Latin, Greek and Cyrillic.
    pub font: Handle<Font>,
    /// For titles and buttons.
    pub heading_font: Handle<Font>,
    /// Behind a group of things.
    pub panel: Color,
    /// A well in a panel: an inventory's slot or a text field.
    pub slot: Color,
    /// A button's face.
    pub button: Color,
    /// Text.
    pub text: Color,
    /// Hints and details.
    pub dim_text: Color,
    /// What is chosen or has the focus.
    pub accent: Color,
    /// Errors, and what cannot be undone.
    pub danger: Color,
    /// Of corners, in logical pixels.
    pub radius: f32,
}

impl FromWorld for Theme {
    fn from_world(world: &mut World) -> Self {
        let inter = || Font::from_bytes(damascene_fonts_inter::INTER_VARIABLE.to_vec());
        let fonts = world.get_resource_mut::<Assets<Font>>();
        let font = fonts.map(|mut it| it.add(inter())).unwrap_or_default();
        Self {
            heading_font: font.clone(),
            font,
            panel: Color::srgba_u8(20, 27, 43, 245),
            slot: Color::srgb_u8(9, 13, 23),
            button: Color::srgb_u8(52, 66, 97),
            text: Color::srgb_u8(244, 241, 232),
            dim_text: Color::srgb_u8(160, 173, 196),
            accent: Color::srgb_u8(255, 194, 61),
            danger: Color::srgb_u8(255, 112, 99),
            radius: 8.0,
        }
    }
}

impl Theme {
    /// Running text of this height.
    pub fn body(&self, size: f32) -> TextFont {
        (TextFont::from_font_size(size).with_font(self.font.clone()))
            .with_font_weight(FontWeight::MEDIUM)
    }

    /// Heavy text of this height.
    pub fn heading(&self, size: f32) -> TextFont {
        (TextFont::from_font_size(size).with_font(self.heading_font.clone()))
            .with_font_weight(FontWeight::EXTRA_BOLD)
    }

    /// For a `Node`.
    pub fn corners(&self) -> BorderRadius {
        BorderRadius::all(px(self.radius))
    }
}
