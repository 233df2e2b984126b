//! A smooth, clear surface round a system's particles.

use std::f32::consts::E;

use bevy::{
    asset::RenderAssetUsages,
    image::ImageSampler,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline},
    prelude::*,
    render::render_resource::{
        AsBindGroup, Buffer, Extent3d, Face, RenderPipelineDescriptor,
        SpecializedMeshPipelineError, TextureDimension, TextureFormat,
    },
    shader::ShaderRef,
};
use playfield_core::prelude::*;
use playfield_surface::SurfaceMaterial;

use super::ParticleLook;
use crate::{Domain, trails::TrailPlan};

/// The most cells along an axis, and in all.
const MAX_SIDE: f32 = 512.0;
const MAX_CELLS: f32 = 8e6;

/// Draws a 3D system as a body of liquid that reflects, refracts and darkens with depth.
///
/// It fills the system's [`Boundary`](crate::forces::Boundary), which it must have. Each particle
/// counts as a cube as wide as itself, and lone ones are too small to show, so let the
/// [`ParticleLook`] draw the spray. It casts no shadow.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
#[require(ParticleLook)]
pub struct FluidSurface {
    /// Whether it is drawn.
    pub enabled: bool,
    /// The colour that white light takes on after going `clarity` through it.
    pub colour: Srgba,
    /// How far that is.
    #[reflect(@Limits(0.001, 1e6))]
    pub clarity: f32,
    /// From 0, clear, to 1, opaque like paint.
    #[reflect(@Limits(0.0, 1.0))]
    pub cloudiness: f32,
    /// How many times it is smoothed. More hides the particles, and thin sheets with them.
    #[reflect(@Limits(0.0, 8.0))]
    pub smoothing: u32,
}

impl Default for FluidSurface {
    fn default() -> Self {
        Self {
            enabled: true,
            colour: Srgba::rgb(0.3, 0.7, 0.82),
            clarity: 0.7,
            cloudiness: 0.3,
            smoothing: 2,
        }
    }
}

pub(super) type FluidMaterial = ExtendedMaterial<SurfaceMaterial, FluidVolume>;

#[derive(Asset, AsBindGroup, TypePath, Debug, Clone)]
pub(super) struct FluidVolume {
    #[texture(101, dimension = "3d")]
    #[sampler(102)]
    cells: Handle<Image>,
}

impl MaterialExtension for FluidVolume {
    fn fragment_shader() -> ShaderRef {
        "embedded://playfield_particles/draw/fluid.wgsl".into()
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        // The far faces of the box can be seen from inside it too.
        descriptor.primitive.cull_mode = Some(Face::Front);
        Ok(())
    }
}

/// The box in which a system's surface is drawn. It is no child, as it must not follow the system.
#[derive(Component)]
#[relationship(relationship_target = FluidBoxes)]
pub(super) struct FluidBoxOf(pub Entity);

#[derive(Component)]
#[relationship_target(relationship = FluidBoxOf, linked_spawn)]
pub(super) struct FluidBoxes(Vec<Entity>);

/// What was made for one system's surface.
pub(super) struct FluidBox {
    pub entity: Entity,
    pub material: Handle<FluidMaterial>,
    pub texture: Handle<Image>,
    pub scratch: Buffer,
    pub cells: UVec3,
    pub surface: FluidSurface,
}

/// Cells about as wide as a particle.
pub(super) fn cells(domain: Domain, particle_size: f32) -> TrailPlan {
    let finest = (domain.size.max_element() / MAX_SIDE)
        .max((domain.size.element_product() / MAX_CELLS).cbrt());
    let cells = (domain.size / finest.max(particle_size * 2.0))
        .round()
        .max(Vec3::ONE);
    TrailPlan {
        corner: domain.corner(),
        cells_per_unit: cells / domain.size,
        cells: cells.as_uvec3(),
        ..default()
    }
}

pub(super) fn texture(cells: UVec3) -> Image {
    let size = Extent3d {
        width: cells.x,
        height: cells.y,
        depth_or_array_layers: cells.z,
    };
    let image = Image::new_uninit(
        size,
        TextureDimension::D3,
        TextureFormat::Rgba8Unorm,
        RenderAssetUsages::RENDER_WORLD,
    );
    Image {
        sampler: ImageSampler::linear(),
        ..image
    }
}

pub(super) fn material(surface: &FluidSurface, cells: Handle<Image>) -> FluidMaterial {
    // Bevy dims light by the e-th power of one minus its colour, for each unit of distance.
    let absorbed = LinearRgba::from(surface.colour)
        .to_vec3()
        .map(|it| (-it.clamp(1e-4, 1.0).ln()).powf(E.recip()));
    let base = StandardMaterial {
        base_color: Srgba::WHITE
            .mix(&surface.colour, surface.cloudiness.sqrt())
            .into(),
        // Any at all makes Bevy draw it after what it refracts.
        specular_transmission: (1.0 - surface.cloudiness).max(0.001),
        attenuation_color: LinearRgba::from_vec3(1.0 - absorbed).into(),
        attenuation_distance: surface.clarity,
        ior: 1.33,
        perceptual_roughness: 0.09,
        opaque_render_method: bevy::material::OpaqueRendererMethod::Forward,
        ..default()
    };
    FluidMaterial {
        base: SurfaceMaterial {
            base,
            extension: default(),
        },
        extension: FluidVolume { cells },
    }
}
