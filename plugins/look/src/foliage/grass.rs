//! A field of grass, whose tufts are placed round each camera as it is drawn.

use std::sync::Arc;

use bevy::prelude::*;
use playfield_core::prelude::*;

use super::within;

/// Grass over a rectangle round the entity, which is neither turned nor scaled with it.
///
/// The entity's `Visibility` and `RenderLayers` apply.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform, Visibility, GrassGround)]
pub struct Grass {
    /// The field along X and Z.
    #[reflect(@Limits(0.0, 1e6), @Unit("m"))]
    pub size: Vec2,
    /// The height of an average blade.
    #[reflect(@Limits(0.02, 3.0), @Unit("m"))]
    pub height: f32,
    /// Blades to the square metre, near the camera.
    #[reflect(@Limits(1.0, 1000.0))]
    pub density: f32,
    /// Beyond this, blades grow fewer and wider.
    #[reflect(@Limits(1.0, 100.0), @Unit("m"))]
    pub dense_within: f32,
    /// Beyond this there are none.
    #[reflect(@Limits(1.0, 300.0), @Unit("m"))]
    pub distance: f32,
    /// How much colour and height differ from patch to patch.
    #[reflect(@Limits(0.0, 1.0))]
    pub variety: f32,
    /// How many flowers grow in it.
    #[reflect(@Limits(0.0, 1.0))]
    pub flowers: f32,
    /// The colour at the roots. Make the ground a little lighter than this.
    pub root_colour: Srgba,
    /// The colour at the tips.
    pub tip_colour: Srgba,
    /// How much sunlight comes through blades.
    #[reflect(@Limits(0.0, 1.0))]
    pub translucency: f32,
    /// Whether blades cast shadows.
    pub shadows: bool,
}

impl Default for Grass {
    fn default() -> Self {
        Self {
            size: Vec2::splat(200.0),
            height: 0.45,
            density: 260.0,
            dense_within: 10.0,
            distance: 90.0,
            variety: 0.6,
            flowers: 0.3,
            root_colour: Srgba::rgb_u8(30, 62, 26),
            tip_colour: Srgba::rgb_u8(122, 160, 64),
            translucency: 0.6,
            shadows: false,
        }
    }
}

impl Grass {
    /// The same, with each number within its limits.
    pub(super) fn clamped(&self) -> Self {
        Self {
            size: self.size.map(|it| within(it, 0.0, 1e6)),
            height: within(self.height, 0.02, 3.0),
            density: within(self.density, 1.0, 1000.0),
            dense_within: within(self.dense_within, 1.0, 100.0),
            distance: within(self.distance, 1.0, 300.0),
            variety: within(self.variety, 0.0, 1.0),
            flowers: within(self.flowers, 0.0, 1.0),
            translucency: within(self.translucency, 0.0, 1.0),
            ..*self
        }
    }
}

/// What [`Grass`] stands on.
#[derive(Component, Default, Clone)]
pub enum GrassGround {
    /// A plane through the entity.
    #[default]
    Flat,
    /// The height above the entity at an X and Z from it, or `None` where the ground is bare. It
    /// is sampled once, four times a metre and at most 1,024 times along each side.
    Heights(Arc<dyn Fn(Vec2) -> Option<f32> + Send + Sync>),
    /// The solid ground in `Obstacles`, such as voxel terrain, as far as an `ObstacleAnchor` reaches.
    Obstacles {
        /// Ground below this Y is bare, as a beach is.
        lowest: f32,
        /// So is ground above this one.
        highest: f32,
    },
}

impl GrassGround {
    /// [`Self::Heights`] of `function`.
    pub fn heights(function: impl Fn(Vec2) -> Option<f32> + Send + Sync + 'static) -> Self {
        Self::Heights(Arc::new(function))
    }
}
