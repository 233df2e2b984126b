//! What stands between an outdoor camera and the sky: a band of haze, and thin clouds.
//!
//! Fog turns far terrain into its own colour, which is never quite the sky's. Against a band of
//! that colour the edge of the loaded world cannot be seen, nor can the bare ground of Bevy's planet.

use bevy::{
    asset::RenderAssetUsages,
    image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor},
    light::{NotShadowCaster, NotShadowReceiver},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use crate::prelude::*;

/// The sine of the angle above the horizon at which the haze has thinned to nothing.
const BAND_HEIGHT: f32 = 0.3;
/// The radius of the domes, as a multiple of the distance at which the fog is complete.
const BEYOND_FOG: f32 = 4.0;
const CLOUD_TEXELS: i32 = 512;

/// A dome round the camera that it names.
#[derive(Component)]
#[relationship(relationship_target = Domes)]
pub(crate) struct DomeOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = DomeOf, linked_spawn)]
pub(crate) struct Domes(Vec<Entity>);

#[derive(Component)]
pub(crate) struct Clouds;

pub(crate) fn spawn(
    cameras: Query<Entity, Added<OutdoorCamera>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut images: ResMut<Assets<Image>>,
    mut commands: Commands,
) {
    for camera in &cameras {
        let haze = dome(|height| 1.0 - smooth(height / BAND_HEIGHT));
        let clouds = dome(|height| smooth((height - 0.05) / 0.2));
        for (mesh, texture) in [(haze, None), (clouds, Some(images.add(cloud_texture())))] {
            let is_clouds = texture.is_some();
            let material = StandardMaterial {
                base_color_texture: texture,
                unlit: true,
                fog_enabled: false,
                alpha_mode: AlphaMode::Blend,
                cull_mode: None,
                // Bevy would sort a dome by its middle, which is nearer than any other blended mesh.
                depth_bias: if is_clouds { -1e5 } else { -2e5 },
                ..default()
            };
            let look = (
                Mesh3d(meshes.add(mesh)),
                MeshMaterial3d(materials.add(material)),
            );
            let untouched = (NotShadowCaster, NotShadowReceiver, NoSurfaceHooks);
            commands
                .spawn((
                    Name::new(if is_clouds { "Clouds" } else { "Horizon" }),
                    DomeOf(camera),
                    look,
                    untouched,
                ))
                .insert_if(Clouds, || is_clouds);
        }
    }
}

fn smooth(part: f32) -> f32 {
    SmoothStepCurve.sample_clamped(part)
}

/// A unit sphere with `alpha_at` each height, textured as a slightly curved ceiling would be.
fn dome(alpha_at: impl Fn(f32) -> f32) -> Mesh {
    let mesh = Sphere::new(1.0)
        .mesh()
        .uv(64, 64)
        .rotated_by(Quat::from_rotation_arc(Vec3::Z, Vec3::Y));
    let points = mesh
        .attribute(Mesh::ATTRIBUTE_POSITION)
        .and_then(|it| it.as_float3());
    let (colours, uvs): (Vec<_>, Vec<_>) = (points.into_iter().flatten())
        .map(|&[x, y, z]| {
            (
                [1.0, 1.0, 1.0, alpha_at(y)],
                Vec2::new(x, z) * 0.3 / (y.abs() + 0.2),
            )
        })
        .unzip();
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colours)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
}

/// Six octaves of value noise that tile, cut off into patches that are greyer where thick.
fn cloud_texture() -> Image {
    let mut density = vec![0.0; (CLOUD_TEXELS * CLOUD_TEXELS) as usize];
    let mut rng = Rng::new(3);
    for octave in 0..6 {
        let cells = 4 << octave;
        let nodes: Vec<f32> = (0..cells * cells).map(|_| rng.unit() - 0.5).collect();
        for (density, at) in density.iter_mut().zip(0..) {
            let point = IVec2::new(at % CLOUD_TEXELS, at / CLOUD_TEXELS) * cells;
            let (cell, part) = (
                point / CLOUD_TEXELS,
                (point % CLOUD_TEXELS).as_vec2() / CLOUD_TEXELS as f32,
            );
            let node = |x, y| nodes[((cell.y + y) % cells * cells + (cell.x + x) % cells) as usize];
            let row = |y| node(0, y).lerp(node(1, y), smooth(part.x));
            *density += row(0).lerp(row(1), smooth(part.y)) * 0.56_f32.powi(octave);
        }
    }
    let texels = density.into_iter().flat_map(|density| {
        let shade = 1.0 - 0.2 * smooth((density - 0.25) / 0.35);
        Srgba::new(shade, shade, shade.sqrt(), smooth((density - 0.06) / 0.3)).to_u8_array()
    });
    let size = Extent3d {
        width: CLOUD_TEXELS as u32,
        height: CLOUD_TEXELS as u32,
        ..default()
    };
    let (format, usage) = (
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::RENDER_WORLD,
    );
    let mut image = Image::new(size, TextureDimension::D2, texels.collect(), format, usage);
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}

pub(crate) fn follow_camera(
    mut domes: Query<(
        &DomeOf,
        &mut Transform,
        &MeshMaterial3d<StandardMaterial>,
        Has<Clouds>,
    )>,
    cameras: Query<(&GlobalTransform, &DistanceFog)>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    for (&DomeOf(camera), mut transform, material, is_clouds) in &mut domes {
        let Ok((view, fog)) = cameras.get(camera) else {
            continue;
        };
        if let FogFalloff::Linear { end, .. } = fog.falloff {
            (transform.translation, transform.scale) =
                (view.translation(), Vec3::splat(end * BEYOND_FOG));
        }
        // Clouds are as much brighter and warmer than the haze as white is than sky blue.
        let gain = if is_clouds {
            Vec3::new(3.6, 2.3, 1.5)
        } else {
            Vec3::ONE
        };
        let colour = LinearRgba::from_vec3(fog.color.to_linear().to_vec3() * gain).into();
        if let Some(mut material) = materials
            .get_mut(material)
            .filter(|it| it.base_color != colour)
        {
            material.base_color = colour;
        }
    }
}
