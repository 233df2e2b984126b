//! 64 moving, shadowed lights in a floor of rooms: as lamps, and as Bevy's point lights.

use bevy::{camera::Hdr, prelude::*};
use playfield::prelude::*;
use playfield_benches::report::{Against, Report};

use crate::stage::Stage;

const LUMENS: f32 = 150_000.0;
const RANGE: f32 = 10.0;
/// Rooms along each edge, and the width of one. Each has four lights.
const ROOMS: i16 = 4;
const ROOM: f32 = 9.0;

#[derive(Component)]
struct Circling(Vec3);

fn circle(
    mut lights: Query<(&mut Transform, &Circling)>,
    tick: Res<Tick>,
    is_still: Option<Res<Still>>,
) {
    let angle = if is_still.is_some() {
        0.0
    } else {
        tick.0 as f32 * 0.05
    };
    for (mut place, middle) in &mut lights {
        place.translation = middle.0 + Quat::from_rotation_y(angle) * Vec3::X * 0.3;
    }
}

/// Holds the lights in one place, for the picture.
#[derive(Resource)]
struct Still;

fn rooms(light: impl Fn(&mut EntityWorldMut, Srgba)) -> Stage {
    let view = Transform::from_xyz(0.0, 30.0, 17.0).looking_at(Vec3::Z * 1.5, Dir3::Y);
    Stage::new((Hdr, Msaa::Off, view), |app| {
        app.add_plugins(LampsPlugin)
            .insert_resource(GlobalAmbientLight {
                brightness: 10.0,
                ..default()
            })
            .add_systems(Update, circle);
        let world = app.world_mut();
        let cube = Mesh3d(world.add_asset(Cuboid::default()));
        let plaster = MeshMaterial3d::<StandardMaterial>(world.add_asset(StandardMaterial {
            perceptual_roughness: 0.8,
            ..Color::srgb(0.7, 0.7, 0.7).into()
        }));
        let mut block = |middle: Vec3, size: Vec3| {
            let place =
                Transform::from_translation(middle + Vec3::Y * size.y / 2.0).with_scale(size);
            world.spawn((cube.clone(), plaster.clone(), LightBlocker::Box, place));
        };
        block(Vec3::NEG_Y, vec3(80.0, 1.0, 80.0));
        let along = |at: i16| f32::from(at - ROOMS / 2) * ROOM;
        let mut rng = Rng::new(1);
        for (line, room) in (0..=ROOMS).flat_map(|line| (0..ROOMS).map(move |room| (line, room))) {
            // A wall with a door in it, each way.
            for half in [1.9, ROOM - 1.9] {
                block(
                    vec3(along(room) + half, 0.0, along(line)),
                    vec3(3.8, 3.0, 0.2),
                );
                block(
                    vec3(along(line), 0.0, along(room) + half),
                    vec3(0.2, 3.0, 3.8),
                );
            }
            for height in [3.0, 1.0, 0.7].into_iter().filter(|_| line < ROOMS) {
                block(
                    vec3(
                        along(room) + 3.4 + rng.unit() * 2.2,
                        0.0,
                        along(line) + 1.0 + rng.unit() * 7.0,
                    ),
                    vec3(0.7, height, 0.7),
                );
            }
        }
        for index in 0..ROOMS * ROOMS * 4 {
            let place = |at: i16| along(at / 2) + if at % 2 == 0 { 2.2 } else { ROOM - 2.2 };
            let middle = vec3(place(index % (ROOMS * 2)), 2.2, place(index / (ROOMS * 2)));
            light(
                &mut world.spawn(Circling(middle)),
                Hsla::hsl(rng.unit() * 360.0, 0.8, 0.7).into(),
            );
        }
    })
}

pub fn run(report: &Report) {
    const CASE: &str = "lights_64";
    if !report.wants(CASE) {
        return;
    }
    let ours = |light: &mut EntityWorldMut, colour| {
        _ = light.insert(Lamp {
            colour,
            lumens: LUMENS,
            range: RANGE,
            ..default()
        })
    };
    let bevys = |light: &mut EntityWorldMut, colour: Srgba| {
        light.insert(PointLight {
            color: colour.into(),
            intensity: LUMENS,
            range: RANGE,
            shadow_maps_enabled: true,
            ..default()
        });
    };
    let time = |mut stage: Stage, name: &str| {
        stage.settle();
        let frames = if stage.is_software() { 3 } else { 120 };
        let mut times = vec![stage.frame_ms(frames)];
        // A software adapter draws inside the CPU's share.
        if !stage.is_software() {
            times.extend([stage.cpu_ms(frames), stage.gpu_ms(frames)]);
        }
        let compute = stage.span_ms("lamps_cast");
        stage.app.insert_resource(Still);
        (times, compute, stage.picture(name))
    };
    let (our_times, compute, our_picture) = time(rooms(ours), "lights_64_ours");
    let (their_times, _, their_picture) = time(rooms(bevys), "lights_64_bevy");

    let pixels = our_picture.pixels().zip(their_picture.pixels());
    let differences: Vec<_> = pixels
        .map(|(one, other)| image::Rgb([0, 1, 2].map(|it| one[it].abs_diff(other[it]))))
        .collect();
    let greatest = || {
        differences
            .iter()
            .map(|it| f64::from(it[0].max(it[1]).max(it[2])))
    };
    let mean = greatest().sum::<f64>() / differences.len() as f64;
    let far_off =
        100.0 * greatest().filter(|it| *it > 16.0).count() as f64 / differences.len() as f64;
    let (width, height) = our_picture.dimensions();
    let side_by_side = image::RgbImage::from_fn(width * 3, height, |x, y| match x / width {
        0 => our_picture[(x, y)],
        1 => their_picture[(x - width, y)],
        _ => differences[(y * width + x % width) as usize],
    });
    side_by_side.save(format!("target/{CASE}.png")).unwrap();
    assert!(
        mean < 5.0 && our_picture.pixels().any(|it| it[1] > 128),
        "the pictures differ by {mean}"
    );

    for ((part, ours), theirs) in ["", "_cpu", "_gpu"]
        .into_iter()
        .zip(our_times.clone())
        .zip(their_times)
    {
        report.add(
            &format!("{CASE}{part}"),
            ours,
            "ms",
            Against::Peer("Bevy's point lights", theirs),
        );
    }
    if let (Some(compute), Some(gpu)) = (compute, our_times.get(2)) {
        report.add(&format!("{CASE}_compute"), compute, "ms", Against::Nothing);
        report.add(
            &format!("{CASE}_raster"),
            gpu - compute,
            "ms",
            Against::Nothing,
        );
    }
    report.add(
        &format!("{CASE}_mean_difference"),
        mean,
        "of 255",
        Against::Nothing,
    );
    report.add(
        &format!("{CASE}_pixels_over_16"),
        far_off,
        "%",
        Against::Nothing,
    );
}
