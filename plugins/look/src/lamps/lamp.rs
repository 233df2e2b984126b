use std::f32::consts::PI;

use bevy::prelude::*;
use playfield_core::prelude::*;

use super::{Flicker, within};

/// A local light, shadowed by every [`LightBlocker`](super::LightBlocker) and by voxel terrain. The
/// [`Lamp::MAX`] nearest to a camera shine.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Default)]
#[require(Transform, Visibility)]
pub struct Lamp {
    /// The colour of its light.
    pub colour: Srgba,
    /// As a `PointLight`'s `intensity`: a beam hides light and does not gather it.
    #[reflect(@Limits(0.0, 20_000_000.0), @Unit("lm"))]
    pub lumens: f32,
    /// Where its light has faded to nothing.
    #[reflect(@Limits(0.1, 64.0), @Unit("m"))]
    pub range: f32,
    /// Which way it shines.
    pub beam: Beam,
    /// From the middle of a spot's or a torch's beam to its edge.
    #[reflect(@Limits(1.0, 90.0), @Unit("°"))]
    pub angle: f32,
    /// How its brightness wavers.
    pub flicker: Flicker,
    /// Lamps with the same seed flicker together. At 0 it is taken from the entity.
    pub seed: u32,
    /// How strongly it shows in the air, for a camera with `LightShafts`.
    #[reflect(@Limits(0.0, 10.0))]
    pub haze: f32,
    /// Whether anything stops its light.
    pub casts_shadows: bool,
}

impl Default for Lamp {
    fn default() -> Self {
        Self {
            colour: Srgba::WHITE,
            lumens: 200_000.0,
            range: 12.0,
            beam: Beam::Everywhere,
            angle: 30.0,
            flicker: Flicker::Steady,
            seed: 0,
            haze: 0.0,
            casts_shadows: true,
        }
    }
}

/// How a [`Lamp`] spreads its light.
#[derive(Reflect, Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Beam {
    /// Evenly.
    #[default]
    Everywhere,
    /// A soft cone along the entity's forward.
    Spot,
    /// The same with a reflector's hot middle, ring and spill.
    Torch,
    /// Down, and thrown far along the entity's X, as over a road.
    Roadway,
}

impl Lamp {
    /// The most lamps that shine at once.
    pub const MAX: usize = 64;
    /// The greatest range, in metres.
    pub const MAX_RANGE: f32 = 64.0;
    /// The vectors that `lamps.wgsl` reads for each.
    pub(super) const VECTORS: usize = 4;

    pub(super) fn reach(&self) -> f32 {
        within(self.range, 0.1, Self::MAX_RANGE)
    }

    /// Its share of full brightness at this time, as the lamp of `entity`.
    pub fn level(&self, entity: Entity, seconds: f64) -> f32 {
        let seed = if self.seed == 0 {
            entity.index_u32()
        } else {
            self.seed
        };
        self.flicker.level(seed, seconds)
    }

    pub(super) fn packed(&self, place: &GlobalTransform, level: f32) -> [Vec4; Self::VECTORS] {
        let colour = LinearRgba::from(self.colour)
            .to_vec3()
            .map(|it| within(it, 0.0, 16.0));
        let candelas = within(self.lumens, 0.0, 1e10) / (4.0 * PI) * level;
        let unit = |axis: Vec3| place.affine().transform_vector3(axis).normalize_or(axis);
        let aim = unit(if self.beam == Beam::Roadway {
            Vec3::NEG_Y
        } else {
            Vec3::NEG_Z
        });
        let opening = 1.0 - within(self.angle, 1.0, 90.0).to_radians().cos();
        [
            place.translation().extend(self.reach().powi(-2)),
            (colour * candelas).extend(f32::from(self.beam as u8)),
            aim.extend(opening.recip()),
            unit(Vec3::X).extend(within(self.haze, 0.0, 100.0)),
        ]
    }
}
