//! Fog and haze as numbers, and the surface hooks that the weather brings.

use bevy::{
    prelude::*,
    render::{render_resource::ShaderType, renderer::RenderAdapterInfo},
};
use playfield_surface::prelude::*;

use super::{Shown, WorldEdge, cameras::supports_atmosphere, scene::SkyView};
use crate::{Outlook, Water};

const AIR_HOOK: &str = "weather_air";
const WET_HOOK: &str = "weather_wet";
/// Per metre, at a `fog` of 1.
const THICKEST_FOG: f32 = 0.06;
/// Per metre: in clear air, and what a downpour and a blizzard add.
const HAZE: [f32; 3] = [0.00007, 0.002, 0.006];
/// The noise of fog banks repeats after this many metres.
const BANK_PERIOD: f64 = 12_000.0;

/// The haze, per metre, that is added to a world whose edge is two kilometres off. In clean air its
/// far hills would look as near as any.
const DISTANT_HAZE: f32 = 3.5e-4;

pub(super) fn plugin(app: &mut App) {
    use HookStage::*;
    let wet = SurfaceHook::new(WET_HOOK, include_str!("shaders/wet_hook.wgsl"), &[Material]);
    let mut air = SurfaceHook::new(
        AIR_HOOK,
        include_str!("shaders/air_hook.wgsl"),
        &[Material, Finish],
    );
    air.shades_liquids = true;
    for mut hook in [wet, air] {
        // Weather falls on what other hooks have made of a surface.
        (hook.enabled, hook.order) = (false, 10);
        app.add_surface_hook(hook);
    }
    app.init_resource::<NeedsBackdrop>()
        .add_systems(Update, tune_hooks);
}

/// Whether blended surfaces look for a copy of the opaque scene.
#[derive(Resource, Default)]
pub(super) struct NeedsBackdrop(pub bool);

/// `Fog` in `fog.wgsl`.
#[derive(ShaderType, Default, Clone, Copy)]
pub(super) struct Fog {
    pub density: f32,
    haze: f32,
    ground_level: f32,
    edge: f32,
    drift: Vec2,
}

impl Fog {
    pub fn new(outlook: &Outlook, edge: WorldEdge) -> Self {
        let air = &outlook.conditions;
        let edge = edge
            .0
            .filter(|it| it.is_finite() && *it > 0.0)
            .unwrap_or(0.0);
        let distant = DISTANT_HAZE * (edge / 1024.0 - 1.0).clamp(0.0, 1.0);
        Self {
            density: THICKEST_FOG * air.fog * air.fog,
            haze: Vec3::from(HAZE).dot(Vec3::new(1.0, air.rain, air.snowfall)) + distant,
            ground_level: outlook.ground_level,
            edge,
            drift: (outlook.drift % BANK_PERIOD).as_vec2(),
        }
    }
}

fn tune_hooks(
    mut hooks: ResMut<SurfaceHooks>,
    mut needs_backdrop: ResMut<NeedsBackdrop>,
    (shown, edge, adapter): (Res<Shown>, Res<WorldEdge>, Res<RenderAdapterInfo>),
    views: Query<&SkyView>,
    waters: Query<(), With<Water>>,
) {
    // Switching a hook rebuilds every pipeline, so they stay on through dry spells.
    let is_weather = shown.outlook.is_enabled;
    needs_backdrop.0 = is_weather || !waters.is_empty() || edge.0.is_some() && !views.is_empty();
    if let Some(hook) = hooks.get_mut(WET_HOOK) {
        hook.enabled = is_weather;
    }
    if let Some(hook) = hooks.get_mut(AIR_HOOK) {
        let fog = Fog::new(&shown.outlook, *edge);
        let indoors = views.iter().map(|it| it.scene.indoors).reduce(f32::min);
        // The driver that has no atmosphere also takes many minutes to compile water.
        hook.enabled = needs_backdrop.0 && supports_atmosphere(&adapter);
        hook.parameters.x_axis = Vec4::new(fog.density, fog.haze, fog.ground_level, fog.edge);
        hook.parameters.y_axis = fog.drift.extend(indoors.unwrap_or(0.0)).extend(0.0);
    }
}
