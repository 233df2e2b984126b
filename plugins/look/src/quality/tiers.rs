//! What each tier asks of Bevy.

use bevy::{light::ShadowFilteringMethod, prelude::*};
use playfield_core::prelude::*;
use serde::{Deserialize, Serialize};
use wgpu::DeviceType;

/// How much the picture may cost, cheapest first.
#[derive(
    Reflect, Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash,
)]
pub enum QualityTier {
    /// For an adapter that is a CPU: no pass that the picture can do without.
    Software,
    /// For a weak GPU.
    Low,
    /// For a laptop's integrated GPU.
    Medium,
    /// For a graphics card.
    High,
    /// Everything.
    Ultra,
}

impl QualityTier {
    /// Every tier, cheapest first.
    pub const ALL: [Self; 5] = [
        Self::Software,
        Self::Low,
        Self::Medium,
        Self::High,
        Self::Ultra,
    ];

    /// Where an adapter of this kind starts, before any frame has been measured.
    pub fn for_device(device: DeviceType) -> Self {
        match device {
            DeviceType::Cpu => Self::Software,
            DeviceType::VirtualGpu | DeviceType::Other => Self::Low,
            DeviceType::IntegratedGpu => Self::Medium,
            DeviceType::DiscreteGpu => Self::High,
        }
    }

    pub(super) fn above(self) -> Self {
        *Self::ALL.get(self as usize + 1).unwrap_or(&self)
    }

    pub(super) fn below(self) -> Self {
        Self::ALL[(self as usize).saturating_sub(1)]
    }
}

/// Which of Bevy's methods smooths edges.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
pub enum EdgeSmoothing {
    /// None.
    Off,
    /// `Fxaa`.
    Fxaa,
    /// `Smaa`.
    Smaa,
    /// Four samples a pixel. It rules out ambient occlusion, and a deferred camera gets `Smaa`.
    Msaa,
    /// `TemporalAntiAliasing`.
    Taa,
}

/// One tier's choices.
#[derive(Reflect, Debug, Clone, Copy, PartialEq)]
pub struct TierFeatures {
    /// The anti-aliasing.
    pub smoothing: EdgeSmoothing,
    /// The side of a directional light's shadow map. A point light's is half that.
    #[reflect(@Limits(128.0, 8192.0), @Unit("px"))]
    pub shadow_map: u32,
    /// The most cascades that a directional light keeps.
    #[reflect(@Limits(1.0, 4.0))]
    pub cascades: u32,
    /// The share of its shadow distance that a directional light keeps.
    #[reflect(@Limits(0.05, 1.0))]
    pub shadow_reach: f32,
    /// How the edges of shadows are softened.
    pub shadow_filter: ShadowFilteringMethod,
    /// Whether bright things glow.
    pub bloom: bool,
    /// Whether creases and corners are darkened.
    pub ambient_occlusion: bool,
    /// Whether directional lights cast the small shadows that their maps miss.
    pub contact_shadows: bool,
    /// Whether what moves is blurred.
    pub motion_blur: bool,
    /// Whether glossy surfaces mirror the picture. Only a deferred camera can have it.
    pub reflections: bool,
    /// A factor for whatever else a game counts, such as raindrops or blades of grass.
    #[reflect(@Limits(0.0, 4.0))]
    pub detail: f32,
}

/// The settings `quality_tiers`: what each tier means.
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
pub struct QualityTiers {
    /// For an adapter that is a CPU.
    pub software: TierFeatures,
    /// For a weak GPU.
    pub low: TierFeatures,
    /// For an integrated GPU.
    pub medium: TierFeatures,
    /// For a graphics card.
    pub high: TierFeatures,
    /// Everything.
    pub ultra: TierFeatures,
}

impl QualityTiers {
    /// The choices of `tier`, each within its limits.
    pub fn features(&self, tier: QualityTier) -> TierFeatures {
        crate::numbers::within_limits(match tier {
            QualityTier::Software => self.software,
            QualityTier::Low => self.low,
            QualityTier::Medium => self.medium,
            QualityTier::High => self.high,
            QualityTier::Ultra => self.ultra,
        })
    }
}

impl Default for QualityTiers {
    fn default() -> Self {
        let software = TierFeatures {
            smoothing: EdgeSmoothing::Off,
            shadow_map: 512,
            cascades: 1,
            shadow_reach: 0.2,
            shadow_filter: ShadowFilteringMethod::Hardware2x2,
            bloom: false,
            ambient_occlusion: false,
            contact_shadows: false,
            motion_blur: false,
            reflections: false,
            detail: 0.0625,
        };
        let low = TierFeatures {
            smoothing: EdgeSmoothing::Fxaa,
            shadow_map: 1024,
            cascades: 2,
            shadow_reach: 0.4,
            detail: 0.125,
            ..software
        };
        let medium = TierFeatures {
            smoothing: EdgeSmoothing::Smaa,
            cascades: 3,
            shadow_reach: 1.0,
            shadow_filter: ShadowFilteringMethod::Gaussian,
            bloom: true,
            detail: 0.5,
            ..low
        };
        let high = TierFeatures {
            smoothing: EdgeSmoothing::Taa,
            shadow_map: 2048,
            cascades: 4,
            shadow_filter: ShadowFilteringMethod::Temporal,
            ambient_occlusion: true,
            detail: 1.0,
            ..medium
        };
        let ultra = TierFeatures {
            shadow_map: 4096,
            contact_shadows: true,
            motion_blur: true,
            reflections: true,
            ..high
        };
        Self {
            software,
            low,
            medium,
            high,
            ultra,
        }
    }
}
