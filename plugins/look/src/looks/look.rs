//! A look, as data.

use bevy::{core_pipeline::tonemapping::Tonemapping, prelude::*};
use playfield_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::numbers;

/// How a camera's picture is developed. The default changes nothing, and runs no pass.
///
/// Sizes in pixels are those of a picture 1,080 high, and scale with it.
#[derive(Component, Reflect, Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
#[reflect(Component, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Look {
    /// Which of Bevy's tone mappers comes first.
    pub tone_mapper: ToneMapper,
    /// Brightens or darkens.
    #[reflect(@Limits(-4.0, 4.0), @Unit("stops"))]
    pub exposure: f32,
    /// A coloured glass before the lens.
    #[reflect(@Limits(0.0, 1.0))]
    pub tint: Srgba,
    /// Above 1, parts light from dark.
    #[reflect(@Limits(0.3, 3.0))]
    pub contrast: f32,
    /// At 0 the picture is grey.
    #[reflect(@Limits(0.0, 2.0))]
    pub saturation: f32,
    /// How dark the corners are.
    #[reflect(@Limits(0.0, 1.0))]
    pub vignette: f32,
    /// One hue that a low saturation spares.
    pub kept: KeptColour,
    /// One colour for shadows, and another for highlights.
    pub split_tone: SplitTone,
    /// Oil paint.
    pub paint: Paint,
    /// Lines round things and along their creases.
    pub outlines: Outlines,
    /// The glow that film gives highlights.
    pub halation: Halation,
    /// The grain of film.
    pub grain: FilmGrain,
    /// Few shades, mixed in a pattern.
    pub dither: Dither,
}

impl Look {
    /// The look that changes nothing.
    pub const PLAIN: Self = Self {
        tone_mapper: ToneMapper::Unchanged,
        exposure: 0.0,
        tint: Srgba::WHITE,
        contrast: 1.0,
        saturation: 1.0,
        vignette: 0.0,
        kept: KeptColour {
            amount: 0.0,
            colour: Srgba::RED,
            range: 22.0,
        },
        split_tone: SplitTone {
            amount: 0.0,
            shadows: Srgba::rgb(0.2, 0.45, 0.6),
            highlights: Srgba::rgb(1.0, 0.75, 0.5),
            balance: 0.45,
            lift: 0.0,
        },
        paint: Paint {
            brush: 0.0,
            strokes: 1.0,
        },
        outlines: Outlines {
            strength: 0.0,
            colour: Srgba::rgb(0.04, 0.03, 0.06),
            width: 3.0,
            reach: 150.0,
        },
        halation: Halation {
            strength: 0.0,
            colour: Srgba::rgb(1.0, 0.45, 0.2),
            threshold: 0.65,
            radius: 30.0,
        },
        grain: FilmGrain {
            strength: 0.0,
            size: 1.8,
        },
        dither: Dither {
            strength: 0.0,
            levels: 4,
            size: 3.0,
        },
    };

    /// The look a `share` of the way to `other`. The tone mapper and the dither's levels change halfway.
    #[must_use]
    pub fn blend(mut self, other: &Self, share: f32) -> Self {
        if share > 0.0 {
            numbers::blend(&mut self, other, share.min(1.0));
        }
        self
    }
}

/// Bevy's tone mappers, by their names there.
#[derive(Reflect, Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq)]
pub enum ToneMapper {
    /// The camera's own.
    Unchanged,
    /// None: what is too bright clips.
    Clip,
    /// Simple and flat.
    Reinhard,
    /// Strong contrast, with hues that shift as they brighten.
    AcesFitted,
    /// Soft and pale.
    AgX,
    /// Neutral; Bevy's default.
    TonyMcMapface,
    /// Blender's.
    BlenderFilmic,
    /// True to the colours of materials.
    KhronosPbrNeutral,
}

impl ToneMapper {
    pub(super) fn bevys(self) -> Option<Tonemapping> {
        Some(match self {
            Self::Unchanged => return None,
            Self::Clip => Tonemapping::None,
            Self::Reinhard => Tonemapping::Reinhard,
            Self::AcesFitted => Tonemapping::AcesFitted,
            Self::AgX => Tonemapping::AgX,
            Self::TonyMcMapface => Tonemapping::TonyMcMapface,
            Self::BlenderFilmic => Tonemapping::BlenderFilmic,
            Self::KhronosPbrNeutral => Tonemapping::KhronosPbrNeutral,
        })
    }
}

/// [`Look::kept`].
#[derive(Reflect, Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct KeptColour {
    /// How much of it stays.
    #[reflect(@Limits(0.0, 1.0))]
    pub amount: f32,
    /// Its hue.
    #[reflect(@Limits(0.0, 1.0))]
    pub colour: Srgba,
    /// How far another hue may be from it.
    #[reflect(@Limits(1.0, 120.0), @Unit("°"))]
    pub range: f32,
}

/// [`Look::split_tone`].
#[derive(Reflect, Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct SplitTone {
    /// How strongly both colour the picture.
    #[reflect(@Limits(0.0, 1.0))]
    pub amount: f32,
    /// The colour of the dark.
    #[reflect(@Limits(0.0, 1.0))]
    pub shadows: Srgba,
    /// The colour of the light.
    #[reflect(@Limits(0.0, 1.0))]
    pub highlights: Srgba,
    /// The brightness at which one gives way to the other.
    #[reflect(@Limits(0.0, 1.0))]
    pub balance: f32,
    /// Raises black towards the colour of the dark.
    #[reflect(@Limits(0.0, 0.5))]
    pub lift: f32,
}

/// [`Look::paint`]: a Kuwahara filter that follows edges, under strokes of a brush.
#[derive(Reflect, Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Paint {
    /// The radius within which detail is lost. At 0 there is no paint.
    #[reflect(@Limits(0.0, 30.0), @Unit("px"))]
    pub brush: f32,
    /// How plainly single strokes show.
    #[reflect(@Limits(0.0, 2.0))]
    pub strokes: f32,
}

/// [`Look::outlines`]. They are found in the depth buffer, so what is transparent has none.
#[derive(Reflect, Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Outlines {
    /// How opaque they are.
    #[reflect(@Limits(0.0, 1.0))]
    pub strength: f32,
    /// The ink.
    #[reflect(@Limits(0.0, 1.0))]
    pub colour: Srgba,
    /// How thick they are.
    #[reflect(@Limits(1.0, 16.0), @Unit("px"))]
    pub width: f32,
    /// The distance by which they have faded.
    #[reflect(@Limits(1.0, 10_000.0), @Unit("m"))]
    pub reach: f32,
}

/// [`Look::halation`].
#[derive(Reflect, Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Halation {
    /// How bright the glow is.
    #[reflect(@Limits(0.0, 3.0))]
    pub strength: f32,
    /// Its colour.
    #[reflect(@Limits(0.0, 1.0))]
    pub colour: Srgba,
    /// The brightness from which things glow.
    #[reflect(@Limits(0.0, 0.99))]
    pub threshold: f32,
    /// How far it spreads.
    #[reflect(@Limits(4.0, 60.0), @Unit("px"))]
    pub radius: f32,
}

/// [`Look::grain`].
#[derive(Reflect, Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct FilmGrain {
    /// How plainly it shows.
    #[reflect(@Limits(0.0, 1.0))]
    pub strength: f32,
    /// How coarse it is.
    #[reflect(@Limits(1.0, 8.0), @Unit("px"))]
    pub size: f32,
}

/// [`Look::dither`].
#[derive(Reflect, Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Dither {
    /// At 1, only the few shades are left.
    #[reflect(@Limits(0.0, 1.0))]
    pub strength: f32,
    /// The shades of each of red, green and blue.
    #[reflect(@Limits(2.0, 64.0))]
    pub levels: u32,
    /// The size of a dot.
    #[reflect(@Limits(1.0, 16.0), @Unit("px"))]
    pub size: f32,
}

macro_rules! plain_by_default {
    ($($kind:ty = $value:expr),+) => {$(
        impl Default for $kind {
            /// As in [`Look::PLAIN`].
            fn default() -> Self {
                $value
            }
        }
    )+};
}

plain_by_default!(
    Look = Look::PLAIN,
    KeptColour = Look::PLAIN.kept,
    SplitTone = Look::PLAIN.split_tone,
    Paint = Look::PLAIN.paint,
    Outlines = Look::PLAIN.outlines,
    Halation = Look::PLAIN.halation,
    FilmGrain = Look::PLAIN.grain,
    Dither = Look::PLAIN.dither
);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blend_goes_from_one_look_to_the_other() {
        let blend = |share| Look::PLAIN.blend(&Look::NOIR, share);
        assert_eq!([blend(-1.0), blend(f32::NAN)], [Look::PLAIN; 2]);
        assert_eq!([blend(1.0), blend(9.0)], [Look::NOIR; 2]);
        assert_eq!(blend(0.25).saturation, 0.75);
        assert_eq!(blend(0.5).grain.strength, Look::NOIR.grain.strength / 2.0);
    }

    #[test]
    fn ron_holds_a_look_or_only_what_differs() {
        for (_, look) in Look::BUILT_IN {
            assert_eq!(ron::from_str(&ron::to_string(&look).unwrap()), Ok(look));
        }
        let grainy: Look = ron::from_str("(grain: (strength: 0.5))").unwrap();
        assert_eq!(
            (grainy.grain.strength, grainy.grain.size, grainy.contrast),
            (0.5, 1.8, 1.0)
        );
        assert!(ron::from_str::<Look>("(grian: ())").is_err());
    }

    #[test]
    fn wild_numbers_are_brought_within_their_limits() {
        let mut look = Look::PLAIN;
        (look.exposure, look.contrast, look.tint.red) = (f32::NAN, -3.0, f32::INFINITY);
        (look.paint.brush, look.dither.levels) = (1e30, 0);
        let look = numbers::within_limits(look);
        assert_eq!(
            (look.exposure, look.contrast, look.tint),
            (0.0, 0.3, Srgba::WHITE)
        );
        assert_eq!((look.paint.brush, look.dither.levels), (30.0, 2));
        for (name, look) in Look::BUILT_IN {
            assert_eq!(numbers::within_limits(look), look, "{name}");
        }
    }
}
