//! The picture of a game, on Bevy's renderer. Each module is a plugin that works alone, and
//! [`LookPlugin`] adds them all. Nothing is drawn, compiled or changed until a component asks for it.

pub mod filters;
pub mod foliage;
pub mod lamps;
pub mod looks;
pub mod materials;
mod numbers;
mod obstacle_anchors;
pub mod props;
pub mod quality;
pub mod readability;

use bevy::prelude::*;
use playfield_core::PluginAppExt;

/// The names that most users of this crate need.
pub mod prelude {
    pub use crate::{
        LookPlugin, filters::prelude::*, foliage::prelude::*, lamps::prelude::*, looks::prelude::*,
        materials::prelude::*, props::prelude::*, quality::prelude::*, readability::prelude::*,
    };
}

/// Every plugin of this crate. Add it after `DefaultPlugins`. Without a renderer it draws nothing.
pub struct LookPlugin;

impl Plugin for LookPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(filters::FiltersPlugin)
            .require_plugin(foliage::FoliagePlugin)
            .require_plugin(lamps::LampsPlugin)
            .require_plugin(looks::LooksPlugin)
            .require_plugin(materials::MaterialsPlugin)
            .require_plugin(props::PropsPlugin)
            .require_plugin(quality::QualityPlugin)
            .require_plugin(readability::ReadabilityPlugin);
    }
}
