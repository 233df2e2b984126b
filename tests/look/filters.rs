//! Camera filters, and screens in the world.

use std::sync::Arc;

use bevy::{
    asset::RenderAssetUsages,
    camera::{RenderTarget, ScalingMode, visibility::RenderLayers},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use image::RgbImage;
use playfield::prelude::*;

use crate::{
    draw,
    looks::{GREY, RED, at, tile_camera, tiles, unevenness, watch_pipelines},
    plain_camera,
};

fn clean(kind: FilterKind) -> CameraFilter {
    CameraFilter {
        wear: 0.0,
        overlay: false,
        ..CameraFilter::new(kind)
    }
}

fn count(picture: &RgbImage, wanted: impl Fn([i32; 3]) -> bool) -> usize {
    picture
        .pixels()
        .filter(|it| wanted(it.0.map(i32::from)))
        .count()
}

fn is_red([red, green, blue]: [i32; 3]) -> bool {
    red > green.max(blue) + 60
}

#[test]
fn each_device_leaves_its_marks() {
    use FilterKind::*;
    let labels = Arc::default();
    let [plain, phone, tape, worn, titled, tube, body, noir_tape] = tiles(1, |app| {
        watch_pipelines(app.add_plugins((FiltersPlugin, LooksPlugin)), &labels);
        tile_camera(app, 0, CameraFilter::new(Off));
        tile_camera(app, 1, CameraFilter::new(Phone));
        tile_camera(app, 2, clean(Vhs));
        tile_camera(
            app,
            3,
            CameraFilter {
                wear: f32::INFINITY,
                distortion: f32::NAN,
                ..clean(Vhs)
            },
        );
        tile_camera(
            app,
            4,
            CameraFilter {
                overlay: true,
                ..clean(Vhs)
            },
        );
        tile_camera(app, 5, clean(Crt));
        tile_camera(app, 6, clean(BodyCam));
        tile_camera(app, 7, (clean(Vhs), Look::NOIR));
    });
    let labels = labels.lock().unwrap();
    assert_eq!(
        labels
            .iter()
            .filter(|it| *it == "camera_filter draw")
            .count(),
        4
    );

    assert!(
        is_red(at(&phone, (64, 117))),
        "the button that stops the recording"
    );
    assert!(
        at(&phone, (10, 64))[1] < 90 && at(&phone, (40, 64))[1] > 110,
        "dim bars beside an upright picture"
    );

    // The patch ends at 56. Its colour runs on to the right, and not to the left.
    let redness = |picture, x| at(picture, (x, RED.1))[0] - at(picture, (x, RED.1))[1];
    assert!(redness(&tape, 57) > 30 && redness(&tape, 30) < 12 && redness(&plain, 57) == 0);
    assert!(unevenness(&worn, GREY, 5) > unevenness(&tape, GREY, 5) + 20);
    let lettering = titled
        .enumerate_pixels()
        .filter(|&(x, y, it)| it != tape.get_pixel(x, y));
    assert!(lettering.count() > 200);
    assert_eq!(count(&noir_tape, is_red), 0, "the look comes first");

    assert!(at(&tube, (1, 1))[1] < 25, "the corners are round");
    let strongest = [63, 64, 65].map(|x| (0..3).max_by_key(|&it| at(&tube, (x, 65))[it]).unwrap());
    assert_eq!(strongest, [0, 1, 2], "the mask");
    let rows = [62, 63, 64, 65].map(|y| at(&tube, (64, y))[1]);
    assert!(
        rows[0] > rows[1] + 40 && rows[3] > rows[2] + 40,
        "scan lines: {rows:?}"
    );

    assert!(
        count(&body, is_red) > count(&plain, is_red) * 5 / 4,
        "the lens swells the middle"
    );
    assert!(at(&body, (1, 1))[1] < at(&body, GREY)[1] / 3);
}

/// From above, a floor of 16 by 4 m. The screens stand on it and lean back, so that both show.
#[test]
fn screens_show_images_and_light_the_floor_with_them() {
    #[derive(Component)]
    struct Doomed;
    let remove = |time: Res<Time>, doomed: Single<Entity, With<Doomed>>, mut commands: Commands| {
        if time.elapsed_secs() > 0.04 {
            commands.entity(*doomed).remove::<WorldScreen>();
        }
    };
    // Without a window to pace them, readings could lag behind by any number of frames.
    let pacer = FramePacer {
        enabled: true,
        ..default()
    };
    let picture = draw(uvec2(400, 100), 8, |app| {
        app.add_plugins(FiltersPlugin)
            .insert_resource(GlobalAmbientLight::NONE)
            .insert_resource(pacer)
            .add_systems(Update, remove);
        let world = app.world_mut();
        let image = |format, texels: &[u8]| {
            let size = Extent3d {
                width: 8,
                height: 1,
                ..default()
            };
            Image::new_fill(
                size,
                TextureDimension::D2,
                texels,
                format,
                RenderAssetUsages::RENDER_WORLD,
            )
        };
        let halves = [[255, 0, 0, 255].repeat(4), [0, 0, 255, 255].repeat(4)].concat();
        let halves = world.add_asset(image(TextureFormat::Rgba8UnormSrgb, &halves));
        let integers = world.add_asset(image(TextureFormat::R8Uint, &[255]));
        let feed = world.add_asset(Image::new_target_texture(
            8,
            8,
            TextureFormat::Rgba8UnormSrgb,
            None,
        ));
        let green = Camera {
            order: -1,
            clear_color: Color::from(Srgba::GREEN).into(),
            ..default()
        };
        world.spawn((
            plain_camera(0),
            green,
            RenderTarget::from(feed.clone()),
            RenderLayers::none(),
        ));

        let place =
            |x| Transform::from_xyz(x, 0.7, -1.0).with_rotation(Quat::from_rotation_x(-0.6));
        let size = vec2(1.6, 1.0);
        world.spawn((WorldScreen::lcd(halves.clone(), size), place(-6.0)));
        world.spawn((
            WorldScreen {
                lines: 16,
                brightness: 0.8,
                ..WorldScreen::crt(feed, size)
            },
            place(-1.0),
        ));
        world.spawn((
            WorldScreen::lcd(integers, Vec2::new(f32::NAN, -1.0)),
            place(3.0),
        ));
        world.spawn((WorldScreen::lcd(halves, size), place(6.0), Doomed));
        let floor = Mesh3d(world.add_asset(Plane3d::new(Vec3::Y, Vec2::splat(9.0))));
        let white = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::WHITE));
        world.spawn((floor, white));
        let lens = Projection::from(OrthographicProjection {
            scaling_mode: ScalingMode::FixedVertical {
                viewport_height: 4.0,
            },
            ..OrthographicProjection::default_3d()
        });
        world.spawn((
            plain_camera(0),
            lens,
            Transform::from_xyz(0.0, 9.0, 0.0).looking_at(Vec3::ZERO, Dir3::NEG_Z),
        ));
    });
    let pixel = |x: f32, z: f32| (((x + 8.0) * 25.0) as u32, ((z + 2.0) * 25.0) as u32);
    let seen = |x, z| at(&picture, pixel(x, z));
    let (left, right) = (seen(-6.5, -1.0), seen(-5.5, -1.0));
    assert!(
        left[0] > 200 && left[2] < 60 && right[2] > 200 && right[0] < 60,
        "{left:?} {right:?}"
    );
    let (left, right) = (seen(-7.0, -0.2), seen(-5.0, -0.2));
    assert!(
        left[0] > left[2] + 30 && right[2] > right[0] + 30,
        "{left:?} {right:?}"
    );

    let (glass, floor) = (seen(-1.0, -1.0), seen(-1.0, 0.0));
    assert!(glass[1] > 120 && glass[0] < 60, "{glass:?}");
    assert!(
        unevenness(&picture, pixel(-1.0, -1.0), 2) > 10,
        "scan lines"
    );
    assert!(floor[1] > floor[0].max(floor[2]) + 40, "{floor:?}");
    assert!(seen(-1.0, -1.9)[1] < 10, "nothing is lit behind it");
    for gone in [seen(5.5, -1.0), seen(5.5, 0.0)] {
        assert!(gone[0] < 10 && gone[2] < 10, "{gone:?}");
    }
}
