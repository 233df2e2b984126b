//! The one material of forests and grass.

use bevy::{
    mesh::{MeshVertexBufferLayoutRef, PrimitiveTopology},
    pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline},
    prelude::*,
    render::{
        render_resource::{AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError},
        storage::ShaderBuffer,
    },
    shader::ShaderRef,
};
use playfield_surface::{SurfaceMaterial, build_vertices_in_shader};

const SHADER: &str = "embedded://playfield_look/foliage/render/shaders/foliage.wgsl";

pub(super) type FoliageMaterial = ExtendedMaterial<SurfaceMaterial, Foliage>;

#[derive(Asset, AsBindGroup, Reflect, Debug, Clone)]
pub(super) struct Foliage {
    #[storage(101, read_only, visibility(vertex))]
    pub pool: Handle<ShaderBuffer>,
    #[storage(102, read_only, visibility(vertex))]
    pub vertices: Handle<ShaderBuffer>,
}

impl Foliage {
    /// `base`, for plants that are in one band and for those that are between two. Only masked
    /// materials discard, so the first stays opaque if it can.
    pub fn materials(&self, base: &StandardMaterial) -> [FoliageMaterial; 2] {
        let modes = match base.alpha_mode {
            AlphaMode::Opaque => [AlphaMode::Opaque, AlphaMode::Mask(0.0)],
            AlphaMode::Mask(cutoff) => [AlphaMode::Mask(cutoff); 2],
            _ => [AlphaMode::Mask(0.5); 2],
        };
        modes.map(|alpha_mode| FoliageMaterial {
            base: SurfaceMaterial {
                base: StandardMaterial {
                    alpha_mode,
                    specular_transmission: 0.0,
                    ..base.clone()
                },
                extension: default(),
            },
            extension: self.clone(),
        })
    }
}

/// A mesh that is never drawn, whose attributes tell Bevy which flags the shader needs.
pub(super) fn blank_mesh(material: &StandardMaterial) -> Mesh {
    let textures = [
        &material.base_color_texture,
        &material.emissive_texture,
        &material.metallic_roughness_texture,
        &material.occlusion_texture,
    ];
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::ZERO; 3])
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; 3])
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, vec![Vec4::ONE; 3]);
    if textures.iter().any(|it| it.is_some()) {
        mesh.with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, vec![Vec2::ZERO; 3])
    } else {
        mesh
    }
}

impl MaterialExtension for Foliage {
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
        _: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        // The flag is set wherever Bevy's own shaders would pass normals on.
        let has_normals = descriptor
            .vertex
            .shader_defs
            .contains(&"VERTEX_NORMALS".into());
        build_vertices_in_shader(descriptor, has_normals.then_some("HAS_NORMALS").as_slice());
        // Bevy insists on a vertex buffer. This one is never read.
        descriptor.vertex.buffers = vec![default()];
        Ok(())
    }
}
