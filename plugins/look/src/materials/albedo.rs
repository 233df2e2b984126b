//! A view that flags colours which no real surface has.

use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_surface::{SurfaceSystems, prelude::*};

use super::within;

const HOOK: &str = "albedo_check";

pub(super) fn plugin(app: &mut App) {
    let source = include_str!("shaders/albedo_hook.wgsl");
    // After procedural surfaces have their colour, and before weather darkens it.
    let hook = SurfaceHook::new(HOOK, source, &[HookStage::Material]).with_order(-90);
    let follow = follow.run_if(resource_exists_and_changed::<AlbedoCheck>);
    app.add_settings::<AlbedoCheck>("albedo_check")
        .add_surface_hook(hook.off())
        .add_systems(PostUpdate, follow.before(SurfaceSystems::Apply));
}

/// Turns every lit surface grey, and stripes those whose base colour is implausible: blue if too
/// dark, red if too bright, and yellow if too dark for a metal. The limits are linear reflectances.
#[derive(Resource, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Resource, Default)]
pub struct AlbedoCheck {
    /// Whether the view is on.
    pub enabled: bool,
    /// The least that a non-metal's brightest channel may be. Charcoal is about 0.03.
    #[reflect(@Limits(0.0, 1.0))]
    pub darkest: f32,
    /// The most that any channel of a non-metal may be. Fresh snow is about 0.9.
    #[reflect(@Limits(0.0, 1.0))]
    pub brightest: f32,
    /// The least that a metal's brightest channel may be. Iron is about 0.55.
    #[reflect(@Limits(0.0, 1.0))]
    pub darkest_metal: f32,
}

impl Default for AlbedoCheck {
    fn default() -> Self {
        Self {
            enabled: false,
            darkest: 0.015,
            brightest: 0.9,
            darkest_metal: 0.35,
        }
    }
}

fn follow(check: Res<AlbedoCheck>, mut hooks: ResMut<SurfaceHooks>) {
    if let Some(hook) = hooks.get_mut(HOOK) {
        let limits = [check.darkest, check.brightest, check.darkest_metal, 0.0];
        hook.enabled = check.enabled;
        hook.parameters.x_axis = limits.map(|it| within(it, 0.0, 1.0)).into();
    }
}
