//! The looks that come with the plugin.

use bevy::prelude::*;

use super::look::*;

const PLAIN: Look = Look::PLAIN;

const fn grain(strength: f32) -> FilmGrain {
    FilmGrain {
        strength,
        ..PLAIN.grain
    }
}

impl Look {
    /// Each look that has a name.
    pub const BUILT_IN: [(&str, Self); 7] = [
        ("plain", Self::PLAIN),
        ("noir", Self::NOIR),
        ("painterly", Self::PAINTERLY),
        ("dusk", Self::DUSK),
        ("sodium", Self::SODIUM),
        ("golden_hour", Self::GOLDEN_HOUR),
        ("comic", Self::COMIC),
    ];

    /// Hard black and white film. See [`Look::keeping`].
    pub const NOIR: Self = Self {
        exposure: -0.1,
        contrast: 1.9,
        saturation: 0.0,
        vignette: 0.65,
        halation: Halation {
            strength: 0.3,
            colour: Srgba::WHITE,
            ..PLAIN.halation
        },
        grain: grain(0.35),
        ..PLAIN
    };

    /// Oil on canvas.
    pub const PAINTERLY: Self = Self {
        exposure: 0.2,
        contrast: 1.15,
        saturation: 1.1,
        paint: Paint {
            brush: 13.0,
            strokes: 1.0,
        },
        split_tone: SplitTone {
            amount: 0.2,
            shadows: Srgba::rgb(0.35, 0.4, 0.8),
            highlights: Srgba::rgb(1.0, 0.88, 0.62),
            balance: 0.38,
            lift: 0.06,
        },
        ..PLAIN
    };

    /// The blue hour, with the last pink on whatever is bright.
    pub const DUSK: Self = Self {
        exposure: -0.75,
        contrast: 1.5,
        saturation: 0.6,
        vignette: 0.35,
        split_tone: SplitTone {
            amount: 0.62,
            shadows: Srgba::rgb(0.28, 0.36, 0.8),
            highlights: Srgba::rgb(1.0, 0.6, 0.55),
            balance: 0.42,
            lift: 0.07,
        },
        halation: Halation {
            strength: 0.4,
            colour: Srgba::rgb(1.0, 0.55, 0.45),
            threshold: 0.7,
            radius: 40.0,
        },
        grain: grain(0.1),
        ..PLAIN
    };

    /// A street under sodium lamps, which leave no colour but amber.
    pub const SODIUM: Self = Self {
        exposure: -0.15,
        tint: Srgba::rgb(1.0, 0.9, 0.5),
        contrast: 1.9,
        saturation: 0.12,
        vignette: 0.55,
        split_tone: SplitTone {
            amount: 1.0,
            shadows: Srgba::rgb(0.45, 0.27, 0.17),
            highlights: Srgba::rgb(1.0, 0.64, 0.2),
            balance: 0.3,
            lift: 0.04,
        },
        halation: Halation {
            strength: 0.8,
            colour: Srgba::rgb(1.0, 0.58, 0.15),
            threshold: 0.72,
            radius: 45.0,
        },
        grain: grain(0.22),
        ..PLAIN
    };

    /// A low, warm sun on soft film.
    pub const GOLDEN_HOUR: Self = Self {
        exposure: 0.5,
        tint: Srgba::rgb(1.0, 0.86, 0.74),
        contrast: 1.4,
        saturation: 0.95,
        vignette: 0.3,
        split_tone: SplitTone {
            amount: 0.35,
            shadows: Srgba::rgb(0.48, 0.36, 0.55),
            highlights: Srgba::rgb(1.0, 0.7, 0.4),
            balance: 0.35,
            lift: 0.06,
        },
        halation: Halation {
            strength: 0.7,
            colour: Srgba::rgb(1.0, 0.68, 0.32),
            threshold: 0.6,
            radius: 50.0,
        },
        grain: grain(0.08),
        ..PLAIN
    };

    /// Ink lines over cheap colour printing.
    pub const COMIC: Self = Self {
        exposure: 0.5,
        contrast: 1.25,
        saturation: 1.4,
        outlines: Outlines {
            strength: 1.0,
            width: 5.0,
            ..PLAIN.outlines
        },
        dither: Dither {
            strength: 0.8,
            levels: 6,
            size: 3.0,
        },
        ..PLAIN
    };

    /// The same look, with what has the hue of `colour` left in full colour.
    #[must_use]
    pub fn keeping(mut self, colour: impl Into<Srgba>) -> Self {
        (self.kept.colour, self.kept.amount) = (colour.into(), 1.0);
        self
    }
}
