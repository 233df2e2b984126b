//! The one material of near and far terrain.

use bevy::{
    mesh::{MeshVertexBufferLayoutRef, VertexBufferLayout},
    pbr::{
        ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline,
        MeshPipelineKey,
    },
    prelude::*,
    render::{
        render_resource::{
            AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError, VertexFormat,
            VertexStepMode,
        },
        storage::ShaderBuffer,
    },
    shader::ShaderRef,
};
use playfield_surface::{SurfaceMaterial, build_vertices_in_shader};

const SHADER: &str = "embedded://playfield_voxel/render/shaders/terrain.wgsl";

pub(super) type TerrainMaterial = ExtendedMaterial<SurfaceMaterial, Terrain>;

#[derive(Asset, AsBindGroup, Reflect, Debug, Clone)]
#[bind_group_data(TerrainKey)]
pub(super) struct Terrain {
    /// A page, or the far terrain's faces.
    #[storage(101, read_only)]
    pub quads: Handle<ShaderBuffer>,
    #[storage(102, read_only)]
    pub looks: Handle<ShaderBuffer>,
    #[texture(103, dimension = "2d_array")]
    #[sampler(104)]
    pub tiles: Handle<Image>,
    #[storage(105, read_only, visibility(vertex))]
    pub patches: Handle<ShaderBuffer>,
    pub is_far: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TerrainKey {
    is_far: bool,
}

impl From<&Terrain> for TerrainKey {
    fn from(&Terrain { is_far, .. }: &Terrain) -> Self {
        Self { is_far }
    }
}

/// The entries of a list of clusters, one for each instance.
pub(super) fn list_layout(location: u32) -> VertexBufferLayout {
    VertexBufferLayout::from_vertex_formats(VertexStepMode::Instance, [VertexFormat::Uint32])
        .offset_locations_by(location)
}

/// `Eye` in `sight.wgsl`. A material's bindings are the same in every view, but a vertex buffer that
/// never steps is not.
fn eye_layout() -> VertexBufferLayout {
    let formats = [
        VertexFormat::Sint32x4,
        VertexFormat::Float32x4,
        VertexFormat::Float32x4,
    ];
    VertexBufferLayout {
        array_stride: 0,
        ..VertexBufferLayout::from_vertex_formats(VertexStepMode::Instance, formats)
    }
}

impl MaterialExtension for Terrain {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn deferred_vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn deferred_fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let is_blended =
            key.mesh_key & MeshPipelineKey::BLEND_RESERVED_BITS == MeshPipelineKey::BLEND_ALPHA;
        let is_far = key.bind_group_data.is_far;
        let flags = [
            is_blended.then_some("TERRAIN_BLENDED"),
            is_far.then_some("TERRAIN_FAR"),
        ];
        build_vertices_in_shader(descriptor, &flags.into_iter().flatten().collect::<Vec<_>>());
        descriptor.vertex.buffers = vec![eye_layout()];
        if !is_far {
            descriptor.vertex.buffers.push(list_layout(3));
        } else if let Some(depth) = &mut descriptor.depth_stencil {
            // Far water's bias is only for sorting.
            depth.bias.constant = 0;
        }
        Ok(())
    }
}
