//! Bands, hooks and culling.

use bevy::{
    asset::RenderAssetUsages,
    core_pipeline::prepass::{DeferredPrepass, DepthPrepass, NormalPrepass},
    light::DirectionalLightShadowMap,
    pbr::DefaultOpaqueRendererMethod,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use playfield::look::foliage::FoliageDrawn;

use super::*;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const HOOK: &str = "
    #import bevy_pbr::pbr_types::PbrInput

    fn vertex(position: vec3<f32>, time: f32, parameters: mat4x4<f32>) -> vec3<f32> {
        return position + vec3(0.0, 0.5, 0.0);
    }

    fn discards(position: vec3<f32>, parameters: mat4x4<f32>) -> bool {
        return position.x > 4.0 && position.x < 5.0;
    }

    fn material(surface: PbrInput, parameters: mat4x4<f32>) -> PbrInput {
        var out = surface;
        if floor(surface.world_position.x) == 5.0 {
            out.material.base_color = vec4(0.0, 0.0, 1.0, 1.0);
        }
        return out;
    }";

/// Seven squares in a row, each 16 pixels wide. They are red near the camera and green further off.
fn draw_squares(camera: impl Bundle, setup: impl FnOnce(&mut App)) -> RgbImage {
    draw(UVec2::new(7 * 16, 16), 4, |app| {
        let hook = SurfaceHook::new(
            "test",
            HOOK,
            &[HookStage::Vertex, HookStage::Discard, HookStage::Material],
        );
        setup(app.add_plugins(FoliagePlugin).add_surface_hook(hook));
        let world = app.world_mut();
        world
            .spawn(side_camera(Vec3::new(3.5, 0.5, 0.0), Vec2::new(7.0, 1.0)))
            .insert(camera);
        let unlit = |colour| StandardMaterial {
            unlit: true,
            ..Color::from(Srgba::from_u8_array_no_alpha(colour)).into()
        };
        let near = band(world, Rectangle::default(), unlit(RED), 100.0);
        let far = band(world, Rectangle::default(), unlit(GREEN), 200.0);
        let kind = |bands| PlantKind::Modelled {
            bands,
            flexibility: 0.0,
        };
        let places = [50.0, 100.0, 150.0, 250.0, 50.0, 50.0].into_iter().zip(0..);
        let places = places.map(|(away, at)| Transform::from_xyz(at as f32, 0.0, -away));

        let size = Extent3d {
            width: 2,
            ..default()
        };
        let texels = vec![255, 255, 255, 255, 255, 255, 255, 0];
        let half_clear = Image::new(
            size,
            TextureDimension::D2,
            texels,
            TextureFormat::Rgba8Unorm,
            RenderAssetUsages::all(),
        );
        let cut_out = StandardMaterial {
            base_color_texture: Some(world.add_asset(half_clear)),
            alpha_mode: AlphaMode::Mask(0.5),
            ..unlit(GREEN)
        };
        let cut_out = band(world, Rectangle::default(), cut_out, 100.0);
        let forest = Forest::default()
            .place(kind(vec![near, far]), places)
            .place(kind(vec![cut_out]), [Transform::from_xyz(6.0, 0.0, -50.0)]);
        world.spawn((
            forest,
            ForestLook {
                variety: 0.0,
                ..default()
            },
            Transform::from_xyz(0.5, 0.0, 0.0),
        ));
    })
}

#[track_caller]
fn assert_squares(picture: &RgbImage) {
    let halves = [
        [RED, RED],
        [RED, GREEN],
        [GREEN, GREEN],
        [BACKGROUND, BACKGROUND],
        [BACKGROUND, BACKGROUND],
        [BLUE, BLUE],
        [GREEN, BACKGROUND],
    ];
    for (colours, number) in halves.into_iter().zip(0..) {
        let counts = colours.map(|colour| {
            let square = picture.enumerate_pixels().filter(|it| it.0 / 16 == number);
            square
                .filter(|it| it.2.0.iter().zip(colour).all(|(a, b)| a.abs_diff(b) < 9))
                .count()
        });
        let is_right = if colours[0] == colours[1] {
            counts[0] == 256
        } else {
            counts[0] + counts[1] == 256 && counts[0].abs_diff(counts[1]) < 40
        };
        assert!(is_right, "square {number} has {counts:?} of {colours:?}");
    }
}

#[test]
fn bands_fade_into_each_other_without_holes_and_obey_hooks_and_masks() {
    assert_squares(&draw_squares((DepthPrepass, NormalPrepass), |_| ()));
}

#[test]
fn so_they_do_when_deferred() {
    assert_squares(&draw_squares((DepthPrepass, DeferredPrepass), |app| {
        app.insert_resource(DefaultOpaqueRendererMethod::deferred());
    }));
}

/// A wood in a gale under a sun and a lamp, from a camera that moves and whose picture shrinks.
fn draw_wood(msaa: Msaa, skip_hidden: bool) -> (RgbImage, u32) {
    let triangles = Arc::new(Mutex::new(0));
    let counted = triangles.clone();
    let picture = draw(UVec2::splat(160), 4, |app| {
        let world = app.add_plugins(FoliagePlugin).world_mut();
        world.init_resource::<FoliageDrawn>();
        world.resource_mut::<Ambience>().wind = Vec3::X * 20.0;
        world.resource_mut::<FoliageSettings>().skip_hidden = skip_hidden;
        world.insert_resource(DirectionalLightShadowMap { size: 256 });
        let kinds = [Species::Oak.variant(0), Species::Pine.variant(0)];
        let forest =
            Forest::default().scatter(kinds, 200, Rect::new(-30.0, -120.0, 30.0, 0.0), 1, |_| {
                Some(0.0)
            });
        world.spawn((
            forest,
            ForestLook {
                detail: 0.3,
                ..default()
            },
        ));
        world.spawn((
            DirectionalLight {
                shadow_maps_enabled: true,
                ..default()
            },
            Transform::default().looking_to(Vec3::new(1.0, -1.0, -0.3), Dir3::Y),
        ));
        world.spawn((
            SpotLight {
                shadow_maps_enabled: true,
                intensity: 2e7,
                ..default()
            },
            Transform::from_xyz(0.0, 6.0, 5.0),
        ));
        world
            .spawn(plain_camera(0))
            .insert((msaa, Transform::from_xyz(0.0, 8.0, 8.0)));
        app.add_systems(
            Update,
            move |camera: Single<(&mut Transform, &mut Camera)>,
                  drawn: Res<FoliageDrawn>,
                  time: Res<Time>| {
                let (mut place, mut camera) = camera.into_inner();
                place.translation.x = time.elapsed_secs() * 60.0;
                camera.viewport =
                    square(0, if time.elapsed_secs() > 0.03 { 150 } else { 160 }).viewport;
                *counted.lock().unwrap() = drawn.triangles;
            },
        );
    });
    (picture, *triangles.lock().unwrap())
}

#[test]
fn skipping_hidden_triangles_draws_far_fewer_and_changes_next_to_no_pixel() {
    for (msaa, saving) in [(Msaa::Off, 4), (Msaa::Sample4, 3)] {
        let [(sifted, few), (whole, many)] = [true, false].map(|it| draw_wood(msaa, it));
        let leaves = whole.pixels().filter(|it| it[1] > it[2]).count();
        assert!(leaves > 8000, "{leaves}");
        assert!(few * saving < many, "{msaa:?}: {few} of {many}");
        let changed = differing(&sifted, &whole);
        assert!(changed < 20, "{msaa:?}: {changed} pixels");
    }
}
