//! What culling keeps for one view: a camera, a cascade of the sun's shadow, or a lamp's.

use std::sync::atomic::AtomicBool;

use bevy::{
    prelude::*,
    render::{render_resource::*, renderer::RenderDevice},
};

use super::{culling::LIST_START, handover::Discs, pages::ShownPage};
use crate::Pass;

/// Texels along the edge of a tile of depth, and such tiles along the edge of a coarse one.
pub(super) const TILE: u32 = 8;

/// `Sight` in `sight.wgsl`. Everything is measured from the eye, where floats are finest.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct SightUniform {
    /// The block that the eye is in, where in that it is, and how far it came since the last frame.
    pub cell: [i32; 4],
    pub fraction: [f32; 4],
    pub motion: [f32; 4],
    pub clip_from_offset: [f32; 16],
    /// For a parallel view, the way to the viewer and 0; or else zeros and 1.
    pub viewer: [f32; 4],
    /// The eye in `Transform`s, and the width of a texel at a depth of 1.
    pub position: Vec3,
    pub texel: f32,
    /// The size of the occluders' texture, or zeros if nothing is hidden.
    pub size: UVec2,
    pub coarse_tiles: UVec2,
    pub discs: Discs,
}

/// The depth of what was visible in the last frame, seen from where the eye is in this one.
pub(super) struct Occluders {
    pub size: UVec2,
    pub depth: TextureView,
    /// The furthest depth in each coarse tile, and then in each fine one.
    pub tiles: Buffer,
}

impl Occluders {
    pub fn new(device: &RenderDevice, size: UVec2) -> Self {
        let depth = device.create_texture(&TextureDescriptor {
            label: Some("voxel occluders"),
            size: Extent3d {
                width: size.x,
                height: size.y,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: TextureFormat::Depth32Float,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let tiles = Self::coarse_tiles(size).element_product() * (1 + TILE * TILE);
        Self {
            size,
            depth: depth.create_view(&default()),
            tiles: buffer(
                device,
                "voxel depth tiles",
                u64::from(tiles) * 4,
                BufferUsages::STORAGE,
            ),
        }
    }

    pub fn coarse_tiles(size: UVec2) -> UVec2 {
        size.map(|it| it.div_ceil(TILE * TILE))
    }
}

pub(super) struct Sight {
    pub uniform: Buffer,
    pub occluders: Occluders,
    /// By page: the arguments of its draw, and then the clusters to draw.
    pub lists: Vec<Option<Buffer>>,
    pub is_shadow: bool,
    pub is_occluded: bool,
    /// The eye's block, and its place in that.
    pub eye: Option<(IVec3, Vec3)>,
    /// A camera that shows other layers pays for no occluders.
    pub is_drawn_in: AtomicBool,
}

impl Sight {
    pub fn new(device: &RenderDevice, is_shadow: bool) -> Self {
        let usage = BufferUsages::UNIFORM | BufferUsages::VERTEX;
        Self {
            uniform: buffer(
                device,
                "voxel sight",
                size_of::<SightUniform>() as u64,
                usage,
            ),
            occluders: Occluders::new(device, UVec2::ONE),
            lists: Vec::new(),
            is_shadow,
            is_occluded: false,
            eye: None,
            is_drawn_in: default(),
        }
    }

    pub fn list(&self, page: usize) -> Option<&Buffer> {
        self.lists.get(page)?.as_ref()
    }

    pub fn add_lists(&mut self, device: &RenderDevice, pages: &[ShownPage]) {
        let usage = BufferUsages::STORAGE | BufferUsages::VERTEX | BufferUsages::INDIRECT;
        for page in pages.iter().skip(self.lists.len()) {
            let list = || {
                buffer(
                    device,
                    "voxel clusters",
                    LIST_START + u64::from(page.capacity) * 4,
                    usage,
                )
            };
            self.lists
                .push((!self.is_shadow || page.pass != Pass::Blended).then(list));
        }
    }
}

pub(super) fn buffer(device: &RenderDevice, label: &str, size: u64, usage: BufferUsages) -> Buffer {
    device.create_buffer(&BufferDescriptor {
        label: Some(label),
        size,
        usage: usage | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}
