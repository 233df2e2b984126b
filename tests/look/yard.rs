//! A grey floor, 32 metres each way, seen from straight above at four pixels a metre.

use bevy::{camera::ScalingMode, prelude::*};
use image::RgbImage;
use playfield::prelude::*;

use crate::plain_camera;

pub const SIZE: UVec2 = UVec2::splat(128);

pub fn lens() -> Projection {
    let scaling_mode = ScalingMode::Fixed {
        width: 32.0,
        height: 32.0,
    };
    Projection::Orthographic(OrthographicProjection {
        scaling_mode,
        ..OrthographicProjection::default_3d()
    })
}

/// Adds the plugin, the floor and the camera, which it returns. There is no light.
pub fn yard(app: &mut App, camera: impl Bundle) -> Entity {
    app.add_plugins(LookPlugin)
        .insert_resource(GlobalAmbientLight::NONE);
    block(
        app,
        vec3(-16.0, -1.0, -16.0),
        vec3(16.0, 0.0, 16.0),
        Color::srgb(0.7, 0.7, 0.7),
    );
    let above = Transform::from_xyz(0.0, 30.0, 0.0).looking_to(Dir3::NEG_Y, Dir3::NEG_Z);
    app.world_mut()
        .spawn((plain_camera(1), lens(), above))
        .insert(camera)
        .id()
}

pub fn block(app: &mut App, from: Vec3, to: Vec3, colour: Color) -> EntityWorldMut<'_> {
    let world = app.world_mut();
    let material = StandardMaterial {
        perceptual_roughness: 1.0,
        ..colour.into()
    };
    let look = (
        Mesh3d(world.add_asset(Cuboid::from_corners(from, to))),
        MeshMaterial3d::<StandardMaterial>(world.add_asset(material)),
    );
    world.spawn((look, Transform::from_translation(from.midpoint(to))))
}

pub fn colour(picture: &RgbImage, x: f32, z: f32) -> [u8; 3] {
    picture[(((x + 16.0) * 4.0) as u32, ((z + 16.0) * 4.0) as u32)].0
}

pub fn green(picture: &RgbImage, x: f32, z: f32) -> u8 {
    colour(picture, x, z)[1]
}

/// Runs `change` once, after the scene has been drawn a few times. Draw 12 frames to see it.
pub fn later(app: &mut App, mut change: impl FnMut(&mut World) + Send + Sync + 'static) {
    app.add_systems(Update, move |world: &mut World, mut frames: Local<u32>| {
        let mut cameras = world.query::<&Camera>();
        *frames += u32::from(cameras.iter(world).any(|it| it.is_active));
        if *frames == 10 {
            change(world);
        }
    });
}
