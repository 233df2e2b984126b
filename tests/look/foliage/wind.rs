//! Three cameras each see a pole and its shadow: of a forest, one that sways, and a rigid one.

use bevy::{
    camera::visibility::RenderLayers,
    core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass},
    light::CascadeShadowConfigBuilder,
};
use image::imageops::crop_imm;

use super::*;

const SIDE: u32 = 96;
/// Paints the pole red, with its motion in green.
const MOTION: &str = "
    #import bevy_pbr::{pbr_types::PbrInput, prepass_utils::prepass_motion_vector}

    fn finish(surface: PbrInput, colour: vec4<f32>, parameters: mat4x4<f32>) -> vec4<f32> {
        var motion = 0.0;
    #ifdef MOTION_VECTOR_PREPASS
        motion = length(prepass_motion_vector(surface.frag_coord, 0u)) * 200.0;
    #endif
        return select(colour, vec4(1.0, motion, 0.0, 1.0), surface.world_position.z > -1.5);
    }";

#[test]
fn wind_bends_a_forest_and_a_swaying_mesh_alike_with_their_shadows_and_motion() {
    let picture = draw(UVec2::new(SIDE * 3, SIDE), 3, |app| {
        let hook = SurfaceHook::new("motion", MOTION, &[HookStage::Finish]);
        let world = app
            .add_plugins(FoliagePlugin)
            .add_surface_hook(hook)
            .world_mut();
        world.resource_mut::<Ambience>().wind = Vec3::X * 30.0;
        world.insert_resource(bevy::light::DirectionalLightShadowMap { size: 256 });
        let pole = Cylinder::new(0.15, 3.0)
            .mesh()
            .segments(6)
            .build()
            .translated_by(Vec3::Y * 1.5);
        let pole = band(world, pole, Color::WHITE, 100.0);
        let (mesh, material) = pole.parts[0].clone();
        let wall = Mesh3d(world.add_asset(Plane3d::new(Vec3::Z, Vec2::splat(9.0))));
        let behind = Transform::from_xyz(0.0, 0.0, -2.0);
        world.spawn((
            wall,
            MeshMaterial3d(material.clone()),
            behind,
            RenderLayers::from_layers(&[0, 1, 2]),
        ));
        for number in 0..3 {
            let layer = RenderLayers::layer(number as usize);
            let camera = side_camera(Vec3::new(0.0, 1.5, 5.0), Vec2::splat(6.0));
            world.spawn((
                camera,
                square(number, SIDE),
                DepthPrepass,
                MotionVectorPrepass,
                layer.clone(),
            ));
            world.spawn((
                DirectionalLight {
                    shadow_maps_enabled: true,
                    illuminance: 3000.0,
                    ..default()
                },
                CascadeShadowConfigBuilder {
                    num_cascades: 1,
                    maximum_distance: 9.0,
                    ..default()
                }
                .build(),
                Transform::default().looking_to(Vec3::new(-1.0, 0.0, -1.0), Dir3::Y),
                layer,
            ));
        }
        let kind = PlantKind::Modelled {
            bands: vec![pole],
            flexibility: 0.5,
        };
        let look = ForestLook {
            translucency: 0.0,
            ..default()
        };
        world.spawn((Forest::default().place(kind, [Transform::default()]), look));
        let pole = (Mesh3d(mesh), MeshMaterial3d(material));
        world.spawn((
            pole.clone(),
            Sways {
                height: 3.0,
                flexibility: 0.5,
            },
            RenderLayers::layer(1),
        ));
        world.spawn((pole, RenderLayers::layer(2)));
    });
    let [forest, swaying, rigid] =
        [0, 1, 2].map(|it| crop_imm(&picture, it * SIDE, 0, SIDE, SIDE).to_image());
    // The mean column of some pixels, and their mean of green.
    let mean = |picture: &RgbImage, wanted: fn([u8; 3]) -> bool| {
        let pixels = picture.enumerate_pixels().filter(|it| wanted(it.2.0));
        let sum: Vec3 = pixels
            .map(|(x, _, it)| Vec3::new(x as f32, it[1].into(), 1.0))
            .sum();
        sum.xy() / sum.z
    };
    let pole = |picture| mean(picture, |it| it[0] == 255 && it[2] == 0);
    let shadow = |picture| mean(picture, |it| it[0] < 120);
    assert!(
        pole(&forest).x > pole(&rigid).x + 3.0,
        "{} and {}",
        pole(&forest),
        pole(&rigid)
    );
    assert!(
        shadow(&forest).x > shadow(&rigid).x + 2.0,
        "{} and {}",
        shadow(&forest),
        shadow(&rigid)
    );
    assert!(
        pole(&forest).y > 40.0 && pole(&rigid).y == 0.0,
        "{}",
        pole(&forest)
    );
    assert!(
        differing(&forest, &swaying) < 30,
        "{}",
        differing(&forest, &swaying)
    );
}
