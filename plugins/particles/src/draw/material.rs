use bevy::{
    mesh::MeshVertexBufferLayoutRef,
    pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline},
    prelude::*,
    render::render_resource::{
        AsBindGroup, Buffer, RenderPipelineDescriptor, SpecializedMeshPipelineError,
    },
    shader::ShaderRef,
};
use bytemuck::{Pod, Zeroable};
use playfield_surface::SurfaceMaterial;

use super::{ColourBy, JointLines, ParticleLook, ParticleStyle};
use crate::gpu::Buffers;

const SHADER: &str = "embedded://playfield_particles/draw/particles.wgsl";

pub(super) type ParticleMaterial = ExtendedMaterial<SurfaceMaterial, Figures>;

/// What one material draws. Its name is its shader's flag.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Figure {
    Balls,
    Discs,
    Sparks,
    Lines,
    Trails,
}

#[derive(Asset, AsBindGroup, TypePath, Debug, Clone)]
#[bind_group_data(Figure)]
pub(super) struct Figures {
    pub figure: Figure,
    #[storage(101, read_only, buffer)]
    pub style: Buffer,
    #[storage(102, read_only, buffer)]
    pub motion: Buffer,
    #[storage(103, read_only, buffer)]
    pub words: Buffer,
    /// The trail's cells, or else each particle's look.
    #[storage(104, read_only, buffer)]
    pub looks: Buffer,
    #[storage(105, read_only, buffer, visibility(vertex))]
    pub tables: Buffer,
}

impl From<&Figures> for Figure {
    fn from(figures: &Figures) -> Self {
        figures.figure
    }
}

impl Figures {
    pub fn new(figure: Figure, style: &Buffer, buffers: &Buffers) -> Self {
        Self {
            figure,
            style: style.clone(),
            motion: buffers.motion.clone(),
            words: buffers.words.clone(),
            looks: if figure == Figure::Trails {
                &buffers.trail
            } else {
                &buffers.looks
            }
            .clone(),
            tables: buffers.tables.clone(),
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        let ids =
            |it: &Self| [&it.style, &it.motion, &it.words, &it.looks, &it.tables].map(Buffer::id);
        self.figure == other.figure && ids(self) == ids(other)
    }

    pub fn into_material(self) -> ParticleMaterial {
        let base = StandardMaterial {
            alpha_mode: match self.figure {
                Figure::Balls => AlphaMode::Mask(0.5),
                Figure::Discs | Figure::Lines => AlphaMode::Blend,
                Figure::Sparks | Figure::Trails => AlphaMode::Add,
            },
            unlit: self.figure != Figure::Balls,
            // Fog would add its own colour to the picture.
            fog_enabled: !matches!(self.figure, Figure::Sparks | Figure::Trails),
            cull_mode: None,
            // Blended layers of one system are sorted by this alone.
            depth_bias: match self.figure {
                Figure::Trails => -0.2,
                Figure::Lines => -0.1,
                _ => 0.0,
            },
            ..default()
        };
        ParticleMaterial {
            base: SurfaceMaterial {
                base,
                extension: default(),
            },
            extension: self,
        }
    }
}

impl MaterialExtension for Figures {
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
        playfield_surface::build_vertices_in_shader(
            descriptor,
            &[&format!("{:?}", key.bind_group_data).to_uppercase()],
        );
        Ok(())
    }
}

/// `Style` in `particles.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Style {
    colours: [[f32; 4]; ParticleLook::MAX_STOPS],
    sizes: [f32; ParticleLook::MAX_STOPS],
    line_colour: [f32; 4],
    trail_corner: [f32; 3],
    trail_at: u32,
    trail_size: [f32; 3],
    capacity: u32,
    trail_cells: [u32; 3],
    count: u32,
    joints: u32,
    colour_by: u32,
    colour_stops: u32,
    size_stops: u32,
    pub millis: u32,
    pub is_3d: u32,
    /// How far the last step is ahead of the frame, in seconds.
    pub lead: f32,
    pub frame_seconds: f32,
    top_speed: f32,
    glow: f32,
    gloss: f32,
    streak: f32,
    least_width: f32,
    line_width: f32,
    trail_glow: f32,
    padding: f32,
}

impl Style {
    pub fn new(
        look: &ParticleLook,
        lines: Option<&JointLines>,
        buffers: &Buffers,
        count: u32,
    ) -> Self {
        let hue = [Hsla::hsl(look.hue * 360.0 % 360.0, 1.0, 0.5).into()];
        let colours = if look.colour_by == ColourBy::Hue {
            &hue
        } else {
            look.colours.as_slice()
        };
        let linear = |colour: Srgba| LinearRgba::from(colour).to_f32_array();
        let stops = |count: usize| count.clamp(1, ParticleLook::MAX_STOPS) as u32;
        let (trails, trail_at) = buffers.trails.unwrap_or_default();
        Self {
            colours: std::array::from_fn(|at| colours.get(at).copied().map_or([1.0; 4], linear)),
            sizes: std::array::from_fn(|at| look.sizes.get(at).copied().unwrap_or(1.0)),
            line_colour: lines.and_then(|it| it.colour).map_or([-1.0; 4], linear),
            trail_corner: trails.corner.into(),
            trail_at,
            trail_size: (trails.cells.as_vec3() / trails.cells_per_unit.max(Vec3::splat(1e-30)))
                .into(),
            trail_cells: trails.cells.into(),
            capacity: buffers.capacity,
            count,
            joints: buffers.joints_sent,
            colour_by: look.colour_by as u32,
            colour_stops: stops(colours.len()),
            size_stops: stops(look.sizes.len()),
            top_speed: look.top_speed,
            glow: if look.style == ParticleStyle::Ball {
                look.glow
            } else {
                look.brightness
            },
            gloss: look.gloss,
            streak: look.streak,
            least_width: look.least_width,
            line_width: lines.map_or(0.0, |it| it.width),
            trail_glow: look.trails,
            ..Self::zeroed()
        }
    }
}
