use std::{hash::Hash, marker::PhantomData};

use bevy::{
    asset::AssetEventSystems,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{
        ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline,
        MeshPipelineKey,
    },
    prelude::*,
    render::{
        render_resource::{
            AsBindGroup, FragmentState, RenderPipelineDescriptor, SpecializedMeshPipelineError,
        },
        storage::ShaderBuffer,
    },
    shader::ShaderRef,
};

use crate::{SurfaceHooks, facts};

const MAIN_SHADER: &str = "embedded://playfield_surface/shaders/standard.wgsl";
const PREPASS_SHADER: &str = "embedded://playfield_surface/shaders/standard_prepass.wgsl";

/// A `StandardMaterial` that runs the hooks. Extend it again for a material with shaders of its own.
pub type SurfaceMaterial = ExtendedMaterial<StandardMaterial, Surface>;

/// The extension. It takes binding 100 of the material's group.
#[derive(Asset, AsBindGroup, Reflect, Debug, Clone)]
#[bind_group_data(SurfaceKey)]
pub struct Surface {
    #[storage(100, read_only)]
    facts: Handle<ShaderBuffer>,
    discards: bool,
}

impl Default for Surface {
    fn default() -> Self {
        Self {
            facts: facts::FACTS,
            discards: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SurfaceKey {
    discards: bool,
}

impl From<&Surface> for SurfaceKey {
    fn from(&Surface { discards, .. }: &Surface) -> Self {
        Self { discards }
    }
}

impl MaterialExtension for Surface {
    fn vertex_shader() -> ShaderRef {
        MAIN_SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        MAIN_SHADER.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        PREPASS_SHADER.into()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        PREPASS_SHADER.into()
    }

    fn deferred_vertex_shader() -> ShaderRef {
        PREPASS_SHADER.into()
    }

    fn deferred_fragment_shader() -> ShaderRef {
        MAIN_SHADER.into()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        // Bevy draws opaque depth and shadows without a fragment stage, where nothing can discard.
        if key.bind_group_data.discards {
            descriptor.fragment.get_or_insert_with(|| FragmentState {
                shader: descriptor.vertex.shader.clone(),
                shader_defs: descriptor.vertex.shader_defs.clone(),
                ..default()
            });
        }
        let blend = key.mesh_key & MeshPipelineKey::BLEND_RESERVED_BITS;
        let is_blended = [
            MeshPipelineKey::BLEND_ALPHA,
            MeshPipelineKey::BLEND_PREMULTIPLIED_ALPHA,
            MeshPipelineKey::BLEND_MULTIPLY,
        ]
        .contains(&blend)
            && !descriptor
                .vertex
                .shader_defs
                .contains(&"PREPASS_PIPELINE".into());
        if let Some(fragment) = descriptor.fragment.as_mut().filter(|_| is_blended) {
            fragment.shader_defs.push("SURFACE_BLENDED".into());
        }
        Ok(())
    }
}

/// For the `specialize` of a material whose one shader makes each vertex from its number, in every
/// pass. It drops the mesh's attributes, and sets `flags`, and also `SHADED` in the passes that shade.
pub fn build_vertices_in_shader(descriptor: &mut RenderPipelineDescriptor, flags: &[&str]) {
    let has = |name: &str| descriptor.vertex.shader_defs.contains(&name.into());
    let shaded = (!has("PREPASS_PIPELINE") || has("DEFERRED_PREPASS")).then_some("SHADED");
    let fragment = descriptor.fragment.as_mut().map(|it| &mut it.shader_defs);
    for defs in fragment
        .into_iter()
        .chain([&mut descriptor.vertex.shader_defs])
    {
        defs.extend(flags.iter().copied().chain(shaded).map(Into::into));
    }
    for buffer in &mut descriptor.vertex.buffers {
        buffer.attributes.clear();
    }
}

/// A material built on [`SurfaceMaterial`]. Its prepass shader must hold both stages in one file.
pub trait HasSurface: Material {
    /// The [`Surface`] inside it.
    fn surface(&self) -> &Surface;

    /// The [`Surface`] inside it, to change.
    fn surface_mut(&mut self) -> &mut Surface;
}

impl HasSurface for SurfaceMaterial {
    fn surface(&self) -> &Surface {
        &self.extension
    }

    fn surface_mut(&mut self) -> &mut Surface {
        &mut self.extension
    }
}

impl<E: MaterialExtension> HasSurface for ExtendedMaterial<SurfaceMaterial, E> {
    fn surface(&self) -> &Surface {
        &self.base.extension
    }

    fn surface_mut(&mut self) -> &mut Surface {
        &mut self.base.extension
    }
}

/// Bevy's `MaterialPlugin` for a material that runs the hooks.
pub struct SurfaceMaterialPlugin<M>(PhantomData<M>);

impl<M> Default for SurfaceMaterialPlugin<M> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<M: HasSurface<Data: Eq + Hash + Clone>> Plugin for SurfaceMaterialPlugin<M> {
    fn build(&self, app: &mut App) {
        app.add_plugins(MaterialPlugin::<M>::default())
            .add_systems(PostUpdate, follow_hooks::<M>.before(AssetEventSystems));
    }
}

fn follow_hooks<M: HasSurface>(hooks: Res<SurfaceHooks>, mut materials: ResMut<Assets<M>>) {
    let discards = hooks.any_discards();
    let behind = materials
        .iter()
        .filter(|(_, it)| it.surface().discards != discards);
    for id in behind.map(|(id, _)| id).collect::<Vec<_>>() {
        if let Some(mut material) = materials.get_mut(id) {
            material.surface_mut().discards = discards;
        }
    }
}

impl Surface {
    pub(crate) fn for_hooks(hooks: &SurfaceHooks) -> Self {
        Self {
            discards: hooks.any_discards(),
            ..default()
        }
    }
}
