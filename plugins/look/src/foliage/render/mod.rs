//! Draws forests and grass.
//!
//! Each is a *bed*: a stock of shapes, and the sites where they grow. For every view, compute passes
//! list the plants in it, and then the triangles of those that show. Entities that stand in for
//! each material carry the resulting draws through Bevy's passes.

mod beds;
mod culling;
mod drawing;
mod job;
mod material;
mod pool;
mod sites;
mod stock;

use bevy::{asset::embedded_asset, prelude::*, shader::load_shader_library};
use playfield_surface::SurfaceMaterialPlugin;

pub(super) use drawing::finish;

pub(super) fn plugin(app: &mut App) {
    load_shader_library!(app, "shaders/job.wgsl");
    load_shader_library!(app, "shaders/plants.wgsl");
    embedded_asset!(app, "shaders/foliage.wgsl");
    embedded_asset!(app, "shaders/order.wgsl");
    embedded_asset!(app, "shaders/place.wgsl");
    embedded_asset!(app, "shaders/triangles.wgsl");
    app.add_plugins(SurfaceMaterialPlugin::<material::FoliageMaterial>::default())
        .add_plugins((beds::plugin, job::plugin, culling::plugin));
}
