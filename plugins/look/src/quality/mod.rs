//! Quality tiers, which set Bevy's features together and follow the frame time, and a frame pacer.

mod cameras;
mod governor;
mod pacer;
mod shadows;
mod tiers;

use bevy::{
    camera::CameraUpdateSystems,
    ecs::system::SystemParam,
    light::SimulationLightSystems,
    prelude::*,
    render::renderer::RenderAdapterInfo,
    window::{Monitor, OnMonitor, PrimaryMonitor, PrimaryWindow},
};
use playfield_core::prelude::*;

use governor::{Frame, Governor};
pub use pacer::{FramePacer, PacerTimes};
pub use tiers::{EdgeSmoothing, QualityTier, QualityTiers, TierFeatures};

use crate::numbers::within_limits;

/// The names that most users of this module need.
pub mod prelude {
    pub use super::{
        ActiveQuality, FramePacer, QualityCamera, QualityPlugin, QualitySettings, QualityTier,
    };
}

/// Fits each [`QualityCamera`] to a tier, and paces frames when [`FramePacer`] says so.
pub struct QualityPlugin;

impl Plugin for QualityPlugin {
    fn build(&self, app: &mut App) {
        let fit = (
            cameras::fit,
            cameras::check_overlays,
            shadows::size_maps,
            shadows::fit_lights,
        );
        app.add_settings::<QualitySettings>("quality")
            .add_settings::<QualityTiers>("quality_tiers")
            .init_resource::<ActiveQuality>()
            .configure_sets(
                PostUpdate,
                (QualitySystems::Choose, QualitySystems::Fit)
                    .chain()
                    .before(CameraUpdateSystems)
                    .before(SimulationLightSystems::UpdateDirectionalLightCascades)
                    .run_if(resource_exists::<RenderAdapterInfo>),
            )
            .add_systems(
                PostUpdate,
                (
                    choose.in_set(QualitySystems::Choose),
                    fit.in_set(QualitySystems::Fit),
                ),
            );
        pacer::build(app);
    }

    fn finish(&self, app: &mut App) {
        pacer::finish(app);
    }
}

/// Where the work of [`QualityPlugin`] runs, in `PostUpdate`.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum QualitySystems {
    /// Writes [`ActiveQuality`].
    Choose,
    /// Changes cameras, lights and shadow maps to match it.
    Fit,
}

/// Hands a camera's anti-aliasing and effects to the tier in force, and makes it HDR. An effect that
/// the camera had keeps its tuning. Removing this puts back what the camera had when it came.
#[derive(Component, Reflect, Debug, Default, Clone, Copy)]
#[reflect(Component, Default)]
#[require(Camera3d)]
pub struct QualityCamera;

/// The settings `quality`.
#[derive(Resource, Reflect, Debug, Clone, Copy, PartialEq)]
pub struct QualitySettings {
    /// Whether the tier starts from the adapter and follows the frame time.
    pub adaptive: bool,
    /// The tier, or while it adapts the highest.
    pub tier: QualityTier,
    /// The frames a second to aim for. At 0 it is the display's refresh rate.
    #[reflect(@Limits(0.0, 360.0), @Unit("Hz"))]
    pub target_rate: f32,
}

impl Default for QualitySettings {
    fn default() -> Self {
        Self {
            adaptive: true,
            tier: QualityTier::Ultra,
            target_rate: 60.0,
        }
    }
}

impl QualitySettings {
    /// Stays at `tier`.
    pub fn fixed(tier: QualityTier) -> Self {
        Self {
            adaptive: false,
            tier,
            ..default()
        }
    }
}

/// The tier in force, for anything else that scales with it. Without a [`QualityCamera`] it is `High`.
#[derive(Resource, Debug, Clone, Copy, PartialEq)]
pub struct ActiveQuality {
    /// Its name.
    pub tier: QualityTier,
    /// Its choices. Multiply counts by `detail`, which is 1 at `High`.
    pub features: TierFeatures,
}

impl Default for ActiveQuality {
    fn default() -> Self {
        Self {
            tier: QualityTier::High,
            features: QualityTiers::default().high,
        }
    }
}

/// The primary window and its monitor.
#[derive(SystemParam)]
struct Display<'w, 's> {
    windows: Query<'w, 's, (&'static Window, Option<&'static OnMonitor>), With<PrimaryWindow>>,
    monitors: Query<'w, 's, &'static Monitor>,
    primary: Query<'w, 's, Entity, With<PrimaryMonitor>>,
}

impl Display<'_, '_> {
    /// A rate from the settings, where 0 stands for the display's.
    fn rate_or(&self, chosen: f32) -> Option<f32> {
        /// Any slower, and the setting could hardly be changed back.
        const SLOWEST: f32 = 5.0;
        let refresh = || {
            let own = self.windows.iter().find_map(|it| Some(it.1?.0));
            let monitor = self
                .monitors
                .get(own.or(self.primary.iter().next())?)
                .ok()?;
            Some(monitor.refresh_rate_millihertz.filter(|it| *it > 0)? as f32 / 1e3)
        };
        let rate = if chosen > 0.0 {
            Some(chosen)
        } else {
            refresh()
        };
        rate.map(|it| it.max(SLOWEST))
    }

    /// Systems throttle a window in the background, whatever it draws.
    fn is_in_background(&self) -> bool {
        self.windows.iter().any(|it| !it.0.focused)
    }
}

fn choose(
    cameras: Query<&Camera, With<QualityCamera>>,
    (settings, tiers): (Res<QualitySettings>, Res<QualityTiers>),
    (pacer, paced): (Res<FramePacer>, Res<PacerTimes>),
    (adapter, display, time): (Res<RenderAdapterInfo>, Display, Res<Time<Real>>),
    mut loading: MessageReader<StillLoading>,
    mut governor: Local<Option<Governor>>,
    mut active: ResMut<ActiveQuality>,
) {
    let is_loading = loading.read().count() > 0;
    if cameras.is_empty() {
        active.set_if_neq(default());
        return;
    }
    let start = QualityTier::for_device(adapter.device_type);
    let tier = if !settings.adaptive {
        settings.tier
    } else if start == QualityTier::Software {
        start
    } else {
        let target = display.rate_or(within_limits(*settings).target_rate);
        let limits = [pacer.limit(&display), display.rate_or(0.0)];
        let rate = limits
            .into_iter()
            .flatten()
            .fold(target.unwrap_or(60.0), f32::min);
        let (range, budget) = (
            settings.tier.min(QualityTier::Low)..=settings.tier,
            rate.recip(),
        );
        let replaced = governor.take_if(|it| !it.has_terms(&range, budget));
        let start = replaced.map_or(start, |it| it.tier());
        let governor = governor.get_or_insert_with(|| Governor::new(start, range, budget));
        governor.refresh = display.rate_or(0.0).map_or(budget, f32::recip);
        if !display.is_in_background() && cameras.iter().any(|it| it.is_active) {
            governor.observe(Frame {
                interval: time.delta_secs(),
                busy: time.delta().saturating_sub(paced.slept).as_secs_f32(),
                is_loading,
            });
        }
        governor.tier()
    };
    let features = tiers.features(tier);
    active.set_if_neq(ActiveQuality { tier, features });
}
