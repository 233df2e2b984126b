use bevy::prelude::*;
use image::RgbImage;
use playfield::prelude::*;

use crate::{BACKGROUND, draw, plain_camera};

/// A floor one block thick, whose block at each spot is named by `key_at`.
fn floor(app: &mut App, key_at: fn(IVec2) -> &'static str) {
    let blocks = Blocks::default();
    let generator = move |canvas: &mut Canvas| {
        for spot in canvas.spots() {
            canvas.fill_spot(spot, 4..5, blocks.id(key_at(spot)).unwrap());
        }
    };
    let light = GlobalAmbientLight {
        brightness: 1500.0,
        ..default()
    };
    app.add_plugins((VoxelPlugin::new(default(), generator), VoxelRenderPlugin))
        .insert_resource(light);
}

pub fn count_background(picture: &RgbImage) -> usize {
    picture.pixels().filter(|it| it.0 == BACKGROUND).count()
}

#[test]
fn no_background_shows_between_quads() {
    // Scattered single blocks make long edges meet short ones everywhere.
    fn speckled(spot: IVec2) -> &'static str {
        if Rng::new(1).fork(spot.x).fork(spot.y).unit() < 0.15 {
            "brick"
        } else {
            "stone"
        }
    }
    for far_out in [0.0, 20_000.0] {
        let picture = draw(UVec2::new(1280, 720), 0, |app| {
            floor(app, speckled);
            let place = Transform::from_xyz(far_out + 3.3, 35.1, 7.7)
                .looking_to(Vec3::new(0.37, -0.8, -0.61), Dir3::Y);
            app.world_mut().spawn((plain_camera(8), place));
        });
        assert_eq!(count_background(&picture), 0, "{far_out} blocks out");
    }
}

#[test]
fn tiles_are_crisp_nearby_and_calm_in_the_distance() {
    let [before, after] = [0.0, 0.04].map(|step| {
        draw(UVec2::new(320, 180), 0, |app| {
            floor(app, |_| "cobblestone");
            let place = Transform::from_xyz(step, 9.0, 0.0)
                .looking_to(Vec3::new(0.1, -0.45, -1.0), Dir3::Y);
            app.world_mut().spawn((plain_camera(12), place));
        })
    });
    assert_eq!(count_background(&before), 0);
    let change = |rows: std::ops::Range<u32>| {
        let pixels = rows.clone().flat_map(|y| (0..320).map(move |x| (x, y)));
        let sum: u32 = pixels
            .map(|at| u32::from(before[at][1].abs_diff(after[at][1])))
            .sum();
        sum as f32 / (rows.len() * 320) as f32
    };
    // A step sideways is a pixel nearby, and a small part of one far off.
    let (far, near) = (change(0..12), change(160..180));
    assert!(far < 1.0 && near > 5.0, "far {far}, near {near}");
}

#[test]
fn an_edit_is_drawn() {
    let picture = draw(UVec2::splat(64), 12, |app| {
        floor(app, |_| "stone");
        let place = Transform::from_xyz(0.5, 9.0, 0.5).looking_to(Dir3::NEG_Y, Dir3::NEG_Z);
        app.world_mut().spawn((plain_camera(1), place));
        app.add_systems(
            FixedUpdate,
            |tick: Res<Tick>, mut world: ResMut<VoxelWorld>| {
                if tick.0 == 10 {
                    world.set_block(IVec3::new(0, 4, 0), BlockId::AIR).unwrap();
                }
            },
        );
    });
    assert_eq!(picture[(32, 32)].0, BACKGROUND);
    assert_ne!(picture[(8, 8)].0, BACKGROUND);
}

#[test]
fn shapes_are_drawn_where_rays_meet_them() {
    const SIZE: u32 = 96;
    let keys = [
        "stone_stairs.east",
        "plank_slab.top",
        "chest.west",
        "plank_stairs.top.south",
    ];
    let scene = move |canvas: &mut Canvas| {
        for (key, at) in keys.into_iter().zip(0..) {
            let block = Blocks::default().id(key).unwrap();
            canvas.set(IVec3::new(at % 2, 4 + at / 2, 0), block);
        }
    };
    let place = Transform::from_xyz(2.6, 5.9, 3.6).looking_at(Vec3::new(1.0, 5.0, 0.5), Dir3::Y);
    let picture = draw(UVec2::splat(SIZE), 0, |app| {
        app.add_plugins((VoxelPlugin::new(default(), scene), VoxelRenderPlugin));
        app.world_mut().spawn((plain_camera(1), place));
    });

    let mut world = VoxelWorld::new(default(), default());
    for at in ColumnPos::default().square(1) {
        world.insert_column(at, scene.column(at, default()));
    }
    let spread = ops::tan(PerspectiveProjection::default().fov / 2.0);
    let wrong = picture.enumerate_pixels().filter(|&(x, y, pixel)| {
        let across = ((UVec2::new(x, y).as_vec2() + 0.5) / SIZE as f32 * 2.0 - 1.0) * spread;
        let way = Dir3::new(place.rotation * Vec3::new(across.x, -across.y, -1.0)).unwrap();
        let is_met = world
            .raycast(Ray3d::new(place.translation, way), 9.0)
            .is_some();
        is_met == (pixel.0 == BACKGROUND)
    });
    assert!(wrong.count() < 8);
    assert!((2000..7000).contains(&count_background(&picture)));
}
