//! The textures and buffers that the weather keeps on the GPU, for all cameras and for each.

use bevy::{
    pbr::ViewTransmissionTexture,
    prelude::*,
    render::{
        Render, RenderApp, RenderStartup, RenderSystems,
        camera::ExtractedCamera,
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
        texture::TextureCache,
        view::ExtractedView,
    },
};

use super::scene::{Scene, SkyView};
use crate::Strike;

pub(super) const NOISE_SIDE: u32 = 64;
pub(super) const CLEAR_SKY_SIZE: UVec2 = UVec2::new(256, 64);
/// `Scene::cloud_slice` when the whole map is marched.
pub(super) const ALL_SLICES: u32 = 16;
/// Bytes of a drop's state, of a `Seen` and of a `Segment`.
const DROP: u64 = 16;
const SEEN: u64 = 48;
const SEGMENT: u64 = 32;

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .add_systems(RenderStartup, share)
        .add_systems(Render, prepare.in_set(RenderSystems::PrepareResources));
}

#[derive(Resource)]
pub(super) struct Shared {
    pub tiling: Sampler,
    clamping: Sampler,
    pub cloud_noise: TextureView,
    pub has_noise: bool,
    pub stars: Buffer,
    pub star_count: u32,
}

#[derive(Component)]
pub(super) struct Memory {
    pub scene: UniformBuffer<Scene>,
    pub survey: Buffer,
    pub clear_sky: TextureView,
    pub cloud_map: TextureView,
    pub cloud_side: u32,
    pub distances: TextureView,
    pub distances_size: UVec2,
    /// Whether the maps have been drawn, and so whether anything may read them.
    pub is_drawn: bool,
    pub drops: Option<Drops>,
    pub segments: Buffer,
    pub segment_count: u32,
    strike: Option<Strike>,
    eye: Vec3,
}

pub(super) struct Drops {
    pub states: Buffer,
    pub seen: Buffer,
    pub draw: Buffer,
}

fn texture(device: &RenderDevice, size: UVec3) -> TextureView {
    let descriptor = TextureDescriptor {
        label: Some("weather"),
        size: Extent3d {
            width: size.x,
            height: size.y,
            depth_or_array_layers: size.z,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: if size.z > 1 {
            TextureDimension::D3
        } else {
            TextureDimension::D2
        },
        format: TextureFormat::Rgba16Float,
        usage: TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&default())
}

fn buffer(device: &RenderDevice, size: u64, usage: BufferUsages) -> Buffer {
    let usage = usage | BufferUsages::STORAGE | BufferUsages::COPY_DST;
    device.create_buffer(&BufferDescriptor {
        label: Some("weather"),
        size,
        usage,
        mapped_at_creation: false,
    })
}

/// Each star's direction and magnitude.
fn stars() -> Vec<[f32; 4]> {
    let lines = include_str!("../../content/stars.txt").lines();
    let star = |line: &str| {
        let mut numbers = line.split(' ').map(|it| it.parse::<f32>().ok());
        let [ascension, declination, magnitude] =
            [numbers.next()??, numbers.next()??, numbers.next()??];
        let (up, across) = declination.to_radians().sin_cos();
        Some(
            (Vec2::from_angle(ascension.to_radians()) * across)
                .extend(up)
                .extend(magnitude)
                .to_array(),
        )
    };
    lines.filter_map(star).collect()
}

/// Runs again for each new device, on which nothing of the old one may be used.
fn share(
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    old: Query<Entity, With<Memory>>,
    mut commands: Commands,
) {
    let sampler = |mode| {
        device.create_sampler(&SamplerDescriptor {
            address_mode_u: mode,
            address_mode_v: mode,
            address_mode_w: mode,
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            ..default()
        })
    };
    let table = stars();
    let stars = buffer(
        &device,
        size_of_val(&table[..]) as u64,
        BufferUsages::empty(),
    );
    queue.write_buffer(&stars, 0, bytemuck::cast_slice(&table));
    commands.insert_resource(Shared {
        tiling: sampler(AddressMode::Repeat),
        clamping: sampler(AddressMode::ClampToEdge),
        cloud_noise: texture(&device, UVec3::splat(NOISE_SIDE)),
        has_noise: false,
        stars,
        star_count: table.len() as u32,
    });
    old.iter()
        .for_each(|it| _ = commands.entity(it).remove::<Memory>());
}

impl Memory {
    fn new(device: &RenderDevice, cloud_side: u32) -> Self {
        Self {
            scene: default(),
            survey: buffer(device, 48, BufferUsages::UNIFORM),
            clear_sky: texture(device, CLEAR_SKY_SIZE.extend(1)),
            cloud_map: texture(device, UVec3::new(cloud_side, cloud_side, 1)),
            cloud_side,
            distances: texture(device, UVec3::ONE),
            distances_size: UVec2::ZERO,
            is_drawn: false,
            drops: None,
            segments: buffer(
                device,
                Strike::MAX_SEGMENTS as u64 * SEGMENT,
                BufferUsages::empty(),
            ),
            segment_count: 0,
            strike: None,
            eye: Vec3::ZERO,
        }
    }

    fn update(
        &mut self,
        sky: &SkyView,
        view: &ExtractedView,
        device: &RenderDevice,
        queue: &RenderQueue,
    ) {
        let size = (view.viewport.zw() / 2 + 2).map(|it| it.next_multiple_of(8));
        if size != self.distances_size {
            (self.distances, self.distances_size) =
                (texture(device, uvec3(size.x, size.y * 2, 1)), size);
        }

        let (mut scene, last) = (sky.scene.clone(), self.scene.get());
        let eye = view.world_from_view.translation();
        scene.clip_from_view = view.clip_from_view;
        scene.camera_step = eye - std::mem::replace(&mut self.eye, eye);
        let travel = scene.camera_step.length();

        // Slices that differ much would show as a mesh of dots.
        let is_alike = self.is_drawn
            && travel
                + scene.cloud_drift.distance(last.cloud_drift)
                + (scene.cloud_base - last.cloud_base).abs()
                < 25.0
            && scene.to_key.distance(last.to_key) < 0.01
            && (scene.cloud_cover - last.cloud_cover).abs() + (scene.gloom - last.gloom).abs()
                < 0.005;
        scene.cloud_slice = if is_alike {
            (last.cloud_slice + 1) % ALL_SLICES
        } else {
            ALL_SLICES
        };

        let capacity = u64::from(sky.drop_capacity);
        self.drops.take_if(|it| it.states.size() != capacity * DROP);
        if scene.raindrops + scene.flakes > 0 {
            let is_steady = last.raindrops + last.flakes > 0 && travel < scene.drop_reach;
            scene.scatter = (!is_steady).into();
            self.drops.get_or_insert_with(|| Drops {
                states: buffer(device, capacity * DROP, BufferUsages::empty()),
                seen: buffer(device, capacity * SEEN, BufferUsages::empty()),
                draw: buffer(device, 16, BufferUsages::INDIRECT),
            });
        }
        if let Some(drops) = &self.drops {
            queue.write_buffer(&drops.draw, 0, bytemuck::bytes_of(&[4_u32, 0, 0, 0]));
        }

        if let Some(strike) = sky.strike.filter(|&it| self.strike.replace(it) != Some(it)) {
            let channel = strike.channel().into_iter();
            let words: Vec<_> = channel
                .map(|it| [it.from.extend(it.strength), it.to.extend(0.0)])
                .collect();
            queue.write_buffer(&self.segments, 0, bytemuck::cast_slice(&words));
            self.segment_count = words.len() as u32;
        }
        self.scene.set(scene);
        self.scene.write_buffer(device, queue);
    }
}

fn prepare(
    mut views: Query<(
        Entity,
        &SkyView,
        &ExtractedView,
        &ExtractedCamera,
        Option<&mut Memory>,
    )>,
    (device, queue, shared): (Res<RenderDevice>, Res<RenderQueue>, Res<Shared>),
    mut textures: ResMut<TextureCache>,
    mut commands: Commands,
) {
    for (entity, sky, view, camera, memory) in &mut views {
        // In coarse steps, so that dragging a window's edge seldom starts the map anew.
        let side = ((view.viewport.w as f32 * sky.cloud_detail) as u32)
            .next_multiple_of(128)
            .clamp(128, 2560);
        match memory.filter(|it| it.cloud_side == side) {
            Some(mut memory) => memory.update(sky, view, &device, &queue),
            None => {
                let mut memory = Memory::new(&device, side);
                memory.update(sky, view, &device, &queue);
                commands.entity(entity).insert(memory);
            }
        }
        // Bevy binds this for every material, but makes it only for transmissive ones.
        if let Some(size) = camera.physical_target_size.filter(|_| sky.needs_backdrop) {
            let copy = textures.get(
                &device,
                TextureDescriptor {
                    label: Some("weather_backdrop"),
                    size: Extent3d {
                        width: size.x,
                        height: size.y,
                        ..default()
                    },
                    mip_level_count: 1,
                    sample_count: 1,
                    dimension: TextureDimension::D2,
                    format: view.target_format,
                    usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
                    view_formats: &[],
                },
            );
            let (texture, view, sampler) =
                (copy.texture, copy.default_view, shared.clamping.clone());
            commands.entity(entity).insert(ViewTransmissionTexture {
                texture,
                view,
                sampler,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_has_sirius_first_and_a_star_at_the_pole() {
        let stars = stars();
        assert!(stars.len() > 4000);
        let sirius = Vec4::new(-0.187, 0.939, -0.288, -1.5);
        assert!(Vec4::from(stars[0]).abs_diff_eq(sirius, 0.01));
        assert!(stars.iter().any(|it| it[2] > 0.9999 && it[3] < 2.2));
    }
}
