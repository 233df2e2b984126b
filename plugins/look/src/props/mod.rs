//! Generated furniture, rooms furnished from a seed, and debris on the ground.

mod debris;
mod furnish;
mod kind;
mod models;
mod owned;
mod rooms;
mod spawn;
mod workshop;

use bevy::prelude::*;
use playfield_core::PluginAppExt;
use playfield_surface::SurfaceSystems;

use crate::materials::MaterialsPlugin;

pub use debris::{DebrisGround, DebrisMix, GroundDebris};
pub use kind::PropKind;
pub use rooms::{PlacedProp, RoomKind, RoomPlan, RoomSide, WallOpening};
pub use spawn::Prop;

/// The names that most users of this module need.
pub mod prelude {
    pub use super::{
        DebrisGround, DebrisMix, GroundDebris, PlacedProp, Prop, PropKind, PropsPlugin, RoomKind,
        RoomPlan, RoomSide, WallOpening,
    };
}

/// Where the work of [`PropsPlugin`] runs, in `PostUpdate` and in this order.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum PropSystems {
    /// Spawns the props of each [`RoomPlan`].
    Furnish,
    /// Gives props and debris their meshes.
    Build,
}

/// Draws [`Prop`] and [`GroundDebris`], and furnishes [`RoomPlan`]. Without a renderer, rooms still
/// get their props, but those get no meshes.
pub struct PropsPlugin;

impl Plugin for PropsPlugin {
    fn build(&self, app: &mut App) {
        let sets = (PropSystems::Furnish, PropSystems::Build)
            .chain()
            .before(SurfaceSystems::Choose)
            .before(TransformSystems::Propagate);
        app.require_plugin(MaterialsPlugin)
            .configure_sets(PostUpdate, sets)
            .add_plugins((spawn::plugin, furnish::plugin, debris::plugin));
    }
}

fn can_draw(
    meshes: Option<Res<Assets<Mesh>>>,
    materials: Option<Res<Assets<StandardMaterial>>>,
) -> bool {
    meshes.is_some() && materials.is_some()
}
