//! Many shadowed lights at little cost, and what else the same rays give: shafts in the air, a
//! bounce off floors and walls, and a field of sight. Also soft shadows under characters.
//!
//! ```no_run
//! # use bevy::prelude::*;
//! # use playfield_look::prelude::*;
//! fn furnish(mut meshes: ResMut<Assets<Mesh>>, mut commands: Commands) {
//!     commands.spawn((Fixture::CagedBulb, Transform::from_xyz(0.0, 2.4, 2.0)));
//!     commands.spawn((Mesh3d(meshes.add(Cuboid::new(4.0, 3.0, 0.2))), LightBlocker::Box));
//! }
//! ```

mod blockers;
mod bounce;
mod capsules;
mod casting;
mod fixtures;
mod flicker;
mod grid;
mod lamp;
mod passes;
mod roster;
mod shafts;
mod sight;

use bevy::{
    camera::visibility::VisibilitySystems, prelude::*, render::RenderApp,
    shader::load_shader_library,
};
use playfield_core::prelude::*;
use playfield_surface::{SurfaceSystems, prelude::*};

pub use blockers::LightBlocker;
pub use bounce::LampBounce;
pub use capsules::CapsuleShadow;
pub use fixtures::Fixture;
pub use flicker::Flicker;
pub use lamp::{Beam, Lamp};
pub use shafts::LightShafts;
pub use sight::{ForgetExplored, HiddenUnlessSeen, Lookout, SightSettings};

use crate::{numbers::within, obstacle_anchors::ObstacleAnchorsPlugin};

/// The names that most users of this module need.
pub mod prelude {
    pub use super::{
        Beam, CapsuleShadow, Fixture, Flicker, ForgetExplored, HiddenUnlessSeen, Lamp, LampBounce,
        LampsPlugin, LightBlocker, LightShafts, Lookout, SightSettings,
    };
}

/// Switching a hook rebuilds every pipeline, so one stays on for so many seconds after its last use.
const LINGER: f64 = 60.0;

/// Draws [`Lamp`]s, [`Fixture`]s, [`LightShafts`], [`LampBounce`], the sight of [`Lookout`]s and
/// [`CapsuleShadow`]s.
pub struct LampsPlugin;

impl Plugin for LampsPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(SurfacePlugin)
            .add_component_settings::<Lamp>("lamp")
            .add_component_settings::<LampBounce>("lamp_bounce")
            .add_component_settings::<LightShafts>("light_shafts")
            .add_component_settings::<Lookout>("lookout")
            .add_component_settings::<CapsuleShadow>("capsule_shadow")
            .add_settings::<SightSettings>("sight")
            .add_message::<ForgetExplored>();
        if app.get_sub_app(RenderApp).is_none() {
            return;
        }
        load_shader_library!(app, "shaders/capsules.wgsl");
        load_shader_library!(app, "shaders/explored.wgsl");
        load_shader_library!(app, "shaders/grid.wgsl");
        load_shader_library!(app, "shaders/lamps.wgsl");
        load_shader_library!(app, "shaders/plan.wgsl");
        load_shader_library!(app, "shaders/polar.wgsl");
        app.require_plugin(ObstacleAnchorsPlugin)
            .configure_sets(
                PostUpdate,
                (LampSystems::Survey, LampSystems::Choose, LampSystems::Cast)
                    .chain()
                    .after(TransformSystems::Propagate)
                    .after(VisibilitySystems::VisibilityPropagate)
                    .after(VisibilitySystems::CalculateBounds),
            )
            .add_plugins((
                blockers::plugin,
                bounce::plugin,
                capsules::plugin,
                casting::plugin,
                fixtures::plugin,
                passes::plugin,
                roster::plugin,
                shafts::plugin,
                sight::plugin,
            ));
    }
}

/// Where the work of [`LampsPlugin`] runs, in `PostUpdate` and in this order.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum LampSystems {
    /// Finds the outline of each [`LightBlocker`].
    Survey,
    /// Chooses the lamps, lookouts and capsules that are drawn.
    Choose,
    /// Asks the GPU for the rays and fields that are out of date.
    Cast,
}

/// Adds `hook`, to be on while there is a `C` and for a while after.
fn add_hook_for<C: Component>(app: &mut App, name: &'static str, source: &'static str, order: i32) {
    let follow = move |users: Query<(), With<C>>,
                       time: Res<Time<Real>>,
                       mut hooks: ResMut<SurfaceHooks>,
                       mut until: Local<f64>| {
        if !users.is_empty() {
            *until = time.elapsed_secs_f64() + LINGER;
        }
        SurfaceHooks::switch(&mut hooks, name, time.elapsed_secs_f64() < *until);
    };
    let hook = SurfaceHook::new(name, source, &[HookStage::Material]);
    app.add_surface_hook(hook.with_order(order).off())
        .add_systems(PostUpdate, follow.before(SurfaceSystems::Apply));
}

/// How far `place` is from the nearest camera that draws.
fn distance_to_cameras(place: Vec3, cameras: &Cameras) -> f32 {
    let active = cameras.iter().filter(|it| it.0.is_active);
    active
        .map(|it| it.1.translation().distance(place))
        .reduce(f32::min)
        .unwrap_or(0.0)
}

type Cameras<'w, 's> = Query<'w, 's, (&'static Camera, &'static GlobalTransform), With<Camera3d>>;

/// Keeps the `most` items that lie nearest, each with a strength that falls to 0 as it is about to
/// lose its place.
fn nearest<T>(items: impl Iterator<Item = (f32, T)>, most: usize) -> Vec<(T, f32)> {
    /// In metres.
    const FADE: f32 = 2.0;
    let mut items: Vec<_> = items.collect();
    let mut first_left_out = f32::INFINITY;
    if items.len() > most {
        first_left_out = items
            .select_nth_unstable_by(most, |one, other| one.0.total_cmp(&other.0))
            .1
            .0;
        items.truncate(most);
    }
    // In a crowd, a fade of fixed width would dim them all.
    let closest = items.iter().map(|it| it.0).fold(f32::INFINITY, f32::min);
    let fade = FADE.min((first_left_out - closest) * 0.1);
    let strength = |distance: f32| ((first_left_out - distance) / fade).min(1.0);
    items
        .into_iter()
        .map(|(distance, it)| (it, strength(distance)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_that_fit_fade_and_a_heap_on_one_spot_does_not() {
        let mut kept = nearest([50.0, 0.0, 49.0, 70.0].into_iter().zip(0..), 2);
        kept.sort_by_key(|it| it.0);
        assert_eq!(kept, [(1, 1.0), (2, 0.5)]);
        assert_eq!(nearest([(3.0, ()); 4].into_iter(), 2), [((), 1.0); 2]);
        assert_eq!(nearest([(3.0, ())].into_iter(), 2), [((), 1.0)]);
    }
}
