//! The wind of forests, for any mesh.

use bevy::{prelude::*, shader::load_shader_library};
use playfield_core::prelude::*;
use playfield_surface::{SurfaceSystems, prelude::*};

use super::within;

pub(super) fn plugin(app: &mut App) {
    load_shader_library!(app, "shaders/wind.wgsl");
    let source = include_str!("shaders/sway.wgsl");
    let hook = SurfaceHook::new(Sways::HOOK, source, &[HookStage::Vertex]);
    app.add_surface_hook(hook.only_where_chosen().off())
        .add_hook_choice::<Sways>()
        .add_systems(PostUpdate, switch.before(SurfaceSystems::Apply));
}

/// Has wind and actors bend the `StandardMaterial` meshes at and under this entity, each about its
/// own origin.
///
/// The U of a mesh's second UVs, if it has any, says how much each vertex flutters.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Component, Default)]
pub struct Sways {
    /// The height of the plant, before it is scaled.
    #[reflect(@Limits(0.01, 200.0), @Unit("m"))]
    pub height: f32,
    /// How far it bends: 0.05 for a tree, 0.3 for a shrub and 1 for grass. Actors do not move
    /// what is below 0.1.
    #[reflect(@Limits(0.0, 1.0))]
    pub flexibility: f32,
}

impl Default for Sways {
    fn default() -> Self {
        Self {
            height: 1.0,
            flexibility: 0.3,
        }
    }
}

impl HookChoice for Sways {
    const HOOK: &'static str = "sway";

    fn parameters(&self) -> Option<Mat4> {
        let mut parameters = Mat4::ZERO;
        parameters.x_axis.x = within(self.height, 0.01, 200.0);
        parameters.x_axis.y = within(self.flexibility, 0.0, 1.0);
        Some(parameters)
    }
}

fn switch(swaying: Query<(), With<Sways>>, mut hooks: ResMut<SurfaceHooks>) {
    SurfaceHooks::switch(&mut hooks, Sways::HOOK, !swaying.is_empty());
}
