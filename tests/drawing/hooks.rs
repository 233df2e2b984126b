//! A strip of ground seen from above: voxels in the north half, a standard mesh in the south.
//! The hook does something different in each band from west to east.

use bevy::{
    camera::ScalingMode,
    core_pipeline::prepass::{DeferredPrepass, DepthPrepass, MotionVectorPrepass, NormalPrepass},
    pbr::DefaultOpaqueRendererMethod,
    prelude::*,
};
use image::RgbImage;
use playfield::prelude::*;

use crate::{BACKGROUND, draw, plain_camera, try_draw};

const BANDS: &str = "
    #import bevy_pbr::pbr_types::PbrInput
    #import playfield_surface::facts::{facts, is_sheltered, is_solid}

    fn vertex(position: vec3<f32>, time: f32, parameters: mat4x4<f32>) -> vec3<f32> {
        return position + vec3(4.0, 0.0, 0.0);
    }

    fn discards(position: vec3<f32>, parameters: mat4x4<f32>) -> bool {
        return position.x > -8.0 && position.x < -4.0;
    }

    fn material(surface: PbrInput, parameters: mat4x4<f32>) -> PbrInput {
        var out = surface;
        let position = surface.world_position.xyz;
        if position.x > 0.0 {
            let roof = vec3(position.x, 24.5, position.z);
            let sheltered = is_sheltered(position + vec3(0.0, 0.5, 0.0));
            out.material.base_color = vec4(f32(sheltered), f32(is_solid(roof)), facts.wetness, 1.0);
        }
        return out;
    }

    fn light(surface: PbrInput, parameters: mat4x4<f32>) -> vec3<f32> {
        var deferred = 0.0;
    #ifdef PREPASS_PIPELINE
        deferred = 1.0;
    #endif
        // A surface that is drawn by the other method than the test's stays black.
        if deferred != parameters[1].x {
            return vec3(0.0);
        }
        return select(vec3(1.0), parameters[0].xyz, surface.world_position.x < -8.0);
    }";

const SIZE: UVec2 = UVec2::splat(64);
const WHITE: [u8; 3] = [255; 3];
/// Half as bright, in sRGB.
const HALF: u8 = 188;

/// The X of the middle of each band, and its colour.
const EXPECTED: [(i32, [u8; 3]); 7] = [
    (-14, BACKGROUND),
    (-10, [0, HALF, 0]),
    (-6, BACKGROUND),
    (-2, WHITE),
    (2, [0, 0, HALF]),
    (6, [255, 255, HALF]),
    (14, [0, 0, HALF]),
];

fn scene(app: &mut App, camera: impl Bundle) {
    let blocks = Blocks::from_ron(r#"(blocks: [(key: "chalk")])"#).unwrap();
    let chalk = blocks.id("chalk").unwrap();
    let ground = move |canvas: &mut Canvas| {
        for spot in canvas.spots() {
            if (-16..12).contains(&spot.x) && spot.y < 0 {
                canvas.fill_spot(spot, 0..8, chalk);
            }
            // A roof, above the camera.
            if (4..8).contains(&spot.x) {
                canvas.fill_spot(spot, 24..25, chalk);
            }
        }
    };
    use HookStage::*;
    let mut hook = SurfaceHook::new("bands", BANDS, &[Vertex, Discard, Material, Light]);
    hook.parameters.x_axis.y = 0.5;
    app.add_plugins((VoxelPlugin::new(blocks, ground), VoxelRenderPlugin))
        .add_surface_hook(hook)
        .insert_resource(GlobalAmbientLight::NONE)
        .insert_resource(LookSettings {
            cave_light: 0.0,
            ..default()
        })
        .insert_resource(Ambience {
            wetness: 0.5,
            ..default()
        });

    let world = app.world_mut();
    let mesh = world.add_asset(Plane3d::default().mesh().size(28.0, 16.0));
    let material = world.add_asset(StandardMaterial::default());
    let place = Transform::from_xyz(-2.0, 8.0, 8.0);
    world.spawn((
        Mesh3d(mesh),
        MeshMaterial3d::<StandardMaterial>(material),
        place,
    ));
    let lens = Projection::Orthographic(OrthographicProjection {
        scaling_mode: ScalingMode::Fixed {
            width: 32.0,
            height: 32.0,
        },
        ..OrthographicProjection::default_3d()
    });
    let above = Transform::from_xyz(0.0, 20.0, 0.0).looking_to(Dir3::NEG_Y, Dir3::NEG_Z);
    world
        .spawn((plain_camera(2), ObstacleAnchor::default(), lens, above))
        .insert(camera);
}

/// The colours of the voxels and of the mesh at `x`.
fn colours_at(picture: &RgbImage, x: i32) -> [[u8; 3]; 2] {
    [16, 48].map(|row| picture[((x + 16) as u32 * 2, row)].0)
}

#[track_caller]
fn assert_bands(picture: &RgbImage) {
    for (x, expected) in EXPECTED {
        let found = colours_at(picture, x);
        let close = |colour: &[u8; 3]| colour.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 3);
        assert!(
            found.iter().all(close),
            "at {x}: {found:?}, not {expected:?}"
        );
    }
}

/// Changes the scene once it has been drawn a few times.
fn later(mut change: impl FnMut(&mut World) + Send + Sync + 'static) -> impl FnMut(&mut World) {
    move |world| {
        if *world.resource::<Tick>() == Tick(15) {
            change(world);
        }
    }
}

#[test]
fn a_hook_shades_voxels_and_meshes_alike_when_forward() {
    assert_bands(&draw(SIZE, 2, |app| scene(app, Msaa::Sample4)));
}

#[test]
fn a_hook_shades_voxels_and_meshes_alike_after_prepasses() {
    let prepasses = (DepthPrepass, NormalPrepass, MotionVectorPrepass);
    assert_bands(&draw(SIZE, 2, |app| scene(app, prepasses)));
}

#[test]
fn a_hook_shades_voxels_and_meshes_alike_when_deferred() {
    assert_bands(&draw(SIZE, 2, |app| {
        app.insert_resource(DefaultOpaqueRendererMethod::deferred());
        scene(app, (DepthPrepass, MotionVectorPrepass, DeferredPrepass));
        let mut hooks = app.world_mut().resource_mut::<SurfaceHooks>();
        hooks.get_mut("bands").unwrap().parameters.y_axis.x = 1.0;
    }));
}

#[test]
fn later_edits_to_a_standard_material_still_apply() {
    let picture = draw(SIZE, 25, |app| {
        scene(app, ());
        app.add_systems(
            FixedUpdate,
            later(|world| {
                let mut meshes = world.query::<&MeshMaterial3d<StandardMaterial>>();
                let id = meshes.single(world).unwrap().id();
                let mut materials = world.resource_mut::<Assets<StandardMaterial>>();
                materials.get_mut(id).unwrap().base_color = LinearRgba::RED.into();
            }),
        );
    });
    assert_eq!(colours_at(&picture, -2), [WHITE, [255, 0, 0]]);
    assert_eq!(colours_at(&picture, -6), [BACKGROUND; 2]);
}

#[test]
fn switching_a_hook_off_restores_both_kinds_of_surface() {
    let picture = draw(SIZE, 30, |app| {
        scene(app, ());
        app.add_systems(
            FixedUpdate,
            later(|world| {
                world
                    .resource_mut::<SurfaceHooks>()
                    .get_mut("bands")
                    .unwrap()
                    .enabled = false;
            }),
        );
    });
    // Nothing else gives light.
    for x in [-14, -6, 2] {
        assert_eq!(colours_at(&picture, x), [[0; 3]; 2], "at {x}");
    }
    assert_eq!(colours_at(&picture, 14), [BACKGROUND; 2]);
}

#[test]
fn a_capture_fails_if_a_hook_does_not_compile() {
    let picture = try_draw(SIZE, 2, |app| {
        scene(app, ());
        app.add_surface_hook(SurfaceHook::new("broken", "fn light(", &[HookStage::Light]));
    });
    assert!(picture.is_none());
}
