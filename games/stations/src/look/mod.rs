//! The stations of `look`.

mod filters;
mod foliage;
mod house;
mod lamps;
mod looks;
mod materials;
mod props;
mod quality;
mod readability;

use bevy::prelude::*;
use playfield::prelude::*;

pub(crate) fn plugin(app: &mut App) {
    app.require_plugin(LookPlugin).add_plugins((
        quality::plugin,
        looks::plugin,
        filters::plugin,
        lamps::plugin,
        readability::plugin,
        materials::plugin,
        props::plugin,
        foliage::plugin,
    ));
}
