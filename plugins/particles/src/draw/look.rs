use bevy::prelude::*;
use playfield_core::prelude::*;

/// Draws a system's particles, for any 3D camera. Without it they are not drawn.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
#[require(Visibility)]
pub struct ParticleLook {
    /// What each is drawn as.
    pub style: ParticleStyle,
    /// What picks a particle's place on `colours`, which tint its own colour.
    pub colour_by: ColourBy,
    /// A ramp of up to eight colours.
    pub colours: Vec<Srgba>,
    /// The speed at the end of that ramp, for `Speed`.
    #[reflect(@Limits(0.0, 1e6), @Unit("m/s"))]
    pub top_speed: f32,
    /// The one colour of all particles, for `Hue`, in turns from red.
    #[reflect(@Limits(0.0, 1.0))]
    pub hue: f32,
    /// A ramp of up to eight factors on the size, over a particle's life.
    #[reflect(@Limits(0.0, 1000.0))]
    pub sizes: Vec<f32>,
    /// Scales the colour of every style but `Ball`. Above 1 it blooms.
    #[reflect(@Limits(0.0, 1000.0))]
    pub brightness: f32,
    /// How many times its colour a ball shines with, besides being lit.
    #[reflect(@Limits(0.0, 1000.0))]
    pub glow: f32,
    /// From 0, matt, to 1, like a mirror. Balls only.
    #[reflect(@Limits(0.0, 1.0))]
    pub gloss: f32,
    /// Draws each out over the way that it goes in this time.
    #[reflect(@Limits(0.0, 1.0), @Unit("s"))]
    pub streak: f32,
    /// The least width on screen. A spark that is widened is dimmed to match.
    #[reflect(@Limits(0.0, 64.0), @Unit("px"))]
    pub least_width: f32,
    /// How brightly the [`Trails`](crate::Trails) are drawn: behind a flat system, or as a glowing mist.
    #[reflect(@Limits(0.0, 100.0))]
    pub trails: f32,
}

/// What a particle is drawn as.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ParticleStyle {
    /// A solid ball that is lit, casts shadows and runs surface hooks.
    Ball,
    /// A soft disc, or a ring if pinned, blended by its alpha in no particular order.
    Disc,
    /// A point of light that adds to what is behind it.
    Spark,
    /// A square of light `least_width` wide, up to eight pixels, whatever the particle's size. It is
    /// much the fastest, but has no streak, and no fog or hook reaches it.
    Point,
    /// Nothing, as when only joints or trails should show.
    Hidden,
}

/// What picks a particle's colour.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
pub enum ColourBy {
    /// The part of its life that has passed.
    Age,
    /// Its speed.
    Speed,
    /// The bearing on which it moves, round the Z axis in 2D and the Y axis in 3D.
    Heading,
    /// The first of the ramp, in place of its own colour.
    Ramp,
    /// A pure hue, in place of its own colour.
    Hue,
}

impl Default for ParticleLook {
    fn default() -> Self {
        Self {
            style: ParticleStyle::Ball,
            colour_by: ColourBy::Age,
            colours: Vec::new(),
            top_speed: 4.0,
            hue: 0.0,
            sizes: Vec::new(),
            brightness: 1.0,
            glow: 0.0,
            gloss: 0.5,
            streak: 0.0,
            least_width: 1.5,
            trails: 1.0,
        }
    }
}

impl ParticleLook {
    /// The stops of a ramp past this many are ignored.
    pub const MAX_STOPS: usize = 8;

    /// Particles of this style, in their own colour.
    pub fn new(style: ParticleStyle) -> Self {
        Self { style, ..default() }
    }

    /// The same, tinted by a ramp.
    #[must_use]
    pub fn coloured(
        self,
        colour_by: ColourBy,
        colours: impl IntoIterator<Item = impl Into<Srgba>>,
    ) -> Self {
        Self {
            colour_by,
            colours: colours.into_iter().map(Into::into).collect(),
            ..self
        }
    }
}

/// Draws a system's joints as lines.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
#[require(ParticleLook)]
pub struct JointLines {
    /// Whether they are drawn.
    pub enabled: bool,
    /// Their width on screen.
    #[reflect(@Limits(0.0, 64.0), @Unit("px"))]
    pub width: f32,
    /// With none, each takes the colour of its first end.
    pub colour: Option<Srgba>,
}

impl Default for JointLines {
    fn default() -> Self {
        Self {
            enabled: true,
            width: 1.5,
            colour: None,
        }
    }
}
