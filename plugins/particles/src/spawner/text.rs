//! Text as points.

use std::sync::Arc;

use bevy::prelude::*;
use parley::{
    FontContext, FontFamily, LayoutContext, PositionedLayoutItem, StyleProperty,
    fontique::{Blob, Collection, CollectionOptions},
};
use serde::{Deserialize, Serialize};
use swash::{
    FontRef,
    scale::{Render, ScaleContext, Source},
    zeno,
};

use super::Shape;

/// The most points from one side of an em to the other.
const MAX_POINTS_AN_EM: f32 = 512.0;
/// Long text is sampled more coarsely, to keep to about this many points.
const MAX_POINTS: f32 = 4e6;

/// Some text for [`Shape::Text`]. Its ink is centred on the origin.
#[derive(Reflect, Serialize, Deserialize, Debug, Clone, PartialEq)]
#[reflect(Default)]
#[serde(default, deny_unknown_fields)]
pub struct Lettering {
    /// It may have several lines, which are centred.
    pub text: String,
    /// Its face.
    pub typeface: Typeface,
    /// The height of an em. Default 1.
    pub size: f32,
    /// The distance between points. Default 0.05.
    pub spacing: f32,
}

/// A face of the DejaVu family, which has Latin, Greek, Cyrillic, Arabic, Hebrew and many symbols.
#[derive(Reflect, Serialize, Deserialize, Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Typeface {
    /// Without serifs.
    #[default]
    Sans,
    /// With them.
    Serif,
    /// Every letter as wide as the next.
    Monospace,
}

impl Default for Lettering {
    fn default() -> Self {
        Self {
            text: "Playfield".into(),
            typeface: Typeface::Sans,
            size: 1.0,
            spacing: 0.05,
        }
    }
}

impl Lettering {
    pub(super) fn points(&self, count: u32) -> Shape {
        let own = match self.typeface {
            Typeface::Sans => dejavu::sans::bold(),
            Typeface::Serif => dejavu::serif::bold(),
            Typeface::Monospace => dejavu::sans_mono::bold(),
        };
        self.points_in(
            Blob::new(Arc::new(own)),
            (count as f32 * 32.0).clamp(3e4, MAX_POINTS),
        )
    }

    /// Its points in a font of the game's own, given as the bytes of a TrueType or OpenType file.
    /// Letters that the font lacks, or all if it cannot be read, are set in [`Typeface::Sans`].
    pub fn in_font(&self, font: Vec<u8>) -> Shape {
        self.points_in(font.into(), MAX_POINTS)
    }

    /// `budget` is the pixels to try, at an em square a letter.
    fn points_in(&self, font: Blob<u8>, budget: f32) -> Shape {
        let most = MAX_POINTS_AN_EM.min((budget / self.text.chars().count() as f32).sqrt());
        let em = (self.size / self.spacing).abs().max(1.0).min(most);
        let (ink, pitch) = (self.ink(font, em), self.size / em);
        let corner =
            |pick: fn(IVec2, IVec2) -> IVec2| ink.iter().copied().reduce(pick).unwrap_or_default();
        let middle = (corner(IVec2::min) + corner(IVec2::max)).as_vec2() / 2.0;
        let place =
            |pixel: &IVec2| ((pixel.as_vec2() - middle) * Vec2::new(pitch, -pitch)).extend(0.0);
        Shape::Points {
            points: ink.iter().map(|it| (place(it), Srgba::WHITE)).collect(),
            jitter: pitch / 2.0,
        }
    }

    /// The pixels that are at least half covered, with `em` pixels to the em and rows running down.
    fn ink(&self, font: Blob<u8>, em: f32) -> Vec<IVec2> {
        let options = CollectionOptions {
            shared: false,
            system_fonts: false,
        };
        let mut fonts = FontContext {
            collection: Collection::new(options),
            source_cache: default(),
        };
        let families = [font, Blob::new(Arc::new(dejavu::sans::bold()))]
            .map(|it| fonts.collection.register_fonts(it, None));
        let names: Vec<_> = (families.iter().flatten())
            .filter_map(|(id, _)| {
                Some(parley::FontFamilyName::Named(
                    fonts.collection.family_name(*id)?.to_owned().into(),
                ))
            })
            .collect();

        let mut layouts = LayoutContext::<[u8; 4]>::new();
        let mut builder = layouts.ranged_builder(&mut fonts, &self.text, 1.0, false);
        builder.push_default(StyleProperty::FontSize(em));
        builder.push_default(StyleProperty::FontFamily(FontFamily::List(names.into())));
        let mut layout = builder.build(&self.text);
        layout.break_all_lines(None);
        layout.align(parley::Alignment::Center, default());

        let (mut scalers, mut ink) = (ScaleContext::new(), Vec::new());
        for item in layout.lines().flat_map(|line| line.items()) {
            let PositionedLayoutItem::GlyphRun(run) = item else {
                continue;
            };
            let font = run.run().font();
            let Some(font) = FontRef::from_index(font.data.as_ref(), font.index as usize) else {
                continue;
            };
            let mut scaler = scalers.builder(font).size(em).build();
            for glyph in run.positioned_glyphs() {
                let origin = Vec2::new(glyph.x.floor(), glyph.y.round());
                let mut render = Render::new(&[Source::Outline]);
                let Some(image) = render
                    .offset(zeno::Vector::new(glyph.x - origin.x, 0.0))
                    .render(&mut scaler, glyph.id as u16)
                else {
                    continue;
                };
                let zeno::Placement {
                    left, top, width, ..
                } = image.placement;
                let covered = (0..).zip(&image.data).filter(|(_, it)| **it >= 128);
                ink.extend(covered.map(|(at, _)| {
                    origin.as_ivec2()
                        + IVec2::new(left, -top)
                        + UVec2::new(at % width, at / width).as_ivec2()
                }));
            }
        }
        // Where glyphs overlap, two particles would start at one point.
        ink.sort_unstable_by_key(IVec2::to_array);
        ink.dedup();
        ink
    }
}
