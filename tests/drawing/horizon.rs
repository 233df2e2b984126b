//! The far land, culling, and terrain far from the origin.

use bevy::{
    camera::{ScalingMode, Viewport},
    prelude::*,
};
use image::RgbImage;
use playfield::{prelude::*, voxel::VoxelLoader};

use crate::{BACKGROUND, draw, plain_camera, terrain::count_background};

const SIZE: UVec2 = UVec2::new(480, 270);

fn id(key: &str) -> BlockId {
    Blocks::default().id(key).unwrap()
}

/// Land whose height and block at each spot are given, out to `distance`.
fn land(app: &mut App, distance: u32, top_at: fn(IVec2) -> (i32, bool)) {
    let kinds = [id("sand"), id("coal_ore")];
    let generator = move |canvas: &mut Canvas| {
        for spot in canvas.spots() {
            let (height, is_dark) = top_at(spot);
            canvas.fill_spot(spot, 0..height, kinds[usize::from(is_dark)]);
        }
    };
    app.insert_resource(HorizonSettings {
        distance,
        detail: 32,
    })
    .insert_resource(GlobalAmbientLight {
        brightness: 1500.0,
        ..default()
    })
    .add_plugins((VoxelPlugin::new(default(), generator), VoxelRenderPlugin));
}

fn chance(spot: IVec2) -> f32 {
    Rng::new(2).fork(spot.x).fork(spot.y).unit()
}

fn crags(spot: IVec2) -> (i32, bool) {
    (
        10 + (chance(spot >> 3) * 24.0 + chance(spot) * 6.0) as i32,
        chance(spot >> 1) < 0.5,
    )
}

fn sun(app: &mut App) {
    let light = DirectionalLight {
        shadow_maps_enabled: true,
        ..default()
    };
    app.insert_resource(bevy::light::DirectionalLightShadowMap { size: 512 });
    app.world_mut().spawn((
        light,
        Transform::default().looking_to(Vec3::new(0.5, -0.6, 0.3), Dir3::Y),
    ));
}

/// How many pixels differ by more than `tolerance` in a channel.
fn differing(a: &RgbImage, b: &RgbImage, tolerance: u8) -> usize {
    let pairs = a.pixels().zip(b.pixels());
    pairs
        .filter(|(a, b)| (0..3).any(|at| a[at].abs_diff(b[at]) > tolerance))
        .count()
}

#[test]
fn no_seam_lets_the_background_through_for_either_of_two_cameras() {
    let picture = draw(SIZE * 2, 2, |app| {
        land(app, 700, crags);
        for (order, x) in [(0, 5.3), (1, -30_000.7)] {
            let viewport = Viewport {
                physical_position: UVec2::X * SIZE.x * order,
                physical_size: SIZE * UVec2::new(1, 2),
                ..default()
            };
            let camera = Camera {
                order: order as isize,
                viewport: Some(viewport),
                ..default()
            };
            // From the blocks below, across three seams, to 570 blocks away.
            let place =
                Transform::from_xyz(x, 70.0, 9.1).looking_to(Vec3::new(0.6, -0.56, -0.8), Dir3::Y);
            app.world_mut().spawn((plain_camera(6), camera, place));
        }
    });
    assert_eq!(count_background(&picture), 0);
}

#[test]
fn a_step_changes_no_colour_at_a_stroke() {
    // Along its own axis, a parallel camera's picture changes by the level of detail alone.
    let [start, step, leap] = [0.0, 1.0, 60.0].map(|moved| {
        draw(SIZE, 0, |app| {
            land(app, 700, |spot| (8, chance(spot) < 0.5));
            let lens = OrthographicProjection {
                scaling_mode: ScalingMode::FixedVertical {
                    viewport_height: SIZE.y as f32,
                },
                ..OrthographicProjection::default_3d()
            };
            // At this slope every edge of a cell falls between two rows of pixels.
            let mut place = Transform::from_xyz(0.0, 8.0, 0.0)
                .looking_to(Vec3::new(0.0, -1.0, -3.0_f32.sqrt()), Dir3::Y);
            place.translation += place.forward() * (moved - 400.0);
            app.world_mut()
                .spawn((plain_camera(1), Projection::from(lens), place));
        })
    });
    let (stepped, leapt) = (differing(&start, &step, 12), differing(&start, &leap, 12));
    assert!(
        stepped == 0 && leapt > 5000,
        "{stepped} pixels in a step, {leapt} in a leap"
    );
}

#[test]
fn a_tower_built_far_off_stands_against_the_sky() {
    let picture = draw(SIZE, 8, |app| {
        land(app, 700, |_| (8, false));
        app.world_mut()
            .spawn((plain_camera(1), Transform::from_xyz(0.0, 20.0, 0.0)));
        app.add_systems(FixedUpdate, |tick: Res<Tick>, mut loader: VoxelLoader| {
            if tick.0 == 3 {
                ColumnPos::new(0, -30)
                    .square(1)
                    .for_each(|it| assert!(loader.load_soon(it).unwrap()));
                loader
                    .world
                    .fill(
                        IVec3::new(-16, 0, -496),
                        IVec3::new(15, 99, -465),
                        id("brick"),
                    )
                    .unwrap();
            }
        });
    });
    let [red, green, _] = picture[(240, 100)].0;
    assert!(picture[(240, 100)].0 != BACKGROUND && red > green);
    assert_eq!(
        [picture[(200, 100)].0, picture[(240, 60)].0],
        [BACKGROUND; 2]
    );
}

#[test]
fn skipping_what_is_hidden_changes_no_picture_of_a_moving_camera() {
    let [skipping, whole] = [true, false].map(|skip_hidden| {
        draw(SIZE, 3, |app| {
            app.insert_resource(LookSettings {
                skip_hidden,
                ..default()
            })
            .insert_resource(HorizonSettings {
                distance: 512,
                detail: 32,
            })
            .add_plugins((VoxelPlugin::default(), VoxelRenderPlugin));
            sun(app);
            app.world_mut()
                .spawn((plain_camera(6), Transform::from_xyz(34.0, 84.0, 46.0)));
            app.add_systems(
                FixedUpdate,
                |mut camera: Single<&mut Transform, With<Camera>>| {
                    camera.translation.y += 2.0;
                    camera.rotate_y(0.3);
                },
            );
        })
    });
    assert!(count_background(&whole) < 100_000);
    // Where two faces meet, either may be drawn last.
    assert!(differing(&skipping, &whole, 8) < 100);
    assert_eq!(count_background(&skipping), count_background(&whole));
}

#[test]
fn terrain_a_million_blocks_out_is_drawn_as_at_the_origin() {
    let picture = |far_out: f32, floats: bool| {
        draw(SIZE, 2, |app| {
            land(app, 0, |spot| (crags(spot & 255).0, true));
            let place = Transform::from_xyz(far_out + 3.25, 44.0, far_out + 7.5)
                .looking_to(Vec3::new(0.4, -0.7, -0.6), Dir3::Y);
            let camera = app.world_mut().spawn((plain_camera(4), place)).id();
            // Bevy's shadows go through world space, so only a floating origin keeps them still.
            if floats {
                app.world_mut().entity_mut(camera).insert(FloatingOrigin);
                sun(app);
            }
        })
    };
    for floats in [false, true] {
        let wrong = differing(&picture(0.0, floats), &picture(489.0 * 2048.0, floats), 8);
        assert!(wrong < 200, "{wrong} pixels differ");
    }
}
