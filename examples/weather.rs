//! A street of plain meshes and lamps, which one plugin turns into a stormy night.
//! Try `--exec 'weather snow now' --exec 'timeset noon'`; ` opens the Lab.

use bevy::prelude::*;
use playfield::prelude::*;

fn main() -> AppExit {
    playfield::launch("Weather")
        .add_plugins((
            WeatherPlugin::held_at(WeatherKind::Storm).at_hour(23.0),
            LabPlugin,
        ))
        .add_systems(Startup, spawn_street)
        .add_systems(Update, hear_thunder)
        .run()
}

fn hear_thunder(mut strikes: MessageReader<LightningStruck>) {
    for strike in strikes.read() {
        info!("thunder in {:.1} s", strike.thunder_delay());
    }
}

fn spawn_street(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let eye = Transform::from_xyz(-2.2, 1.8, 9.0).looking_at(Vec3::new(2.0, 4.2, -14.0), Dir3::Y);
    commands.spawn((OutdoorCamera, FreeFlight::default(), eye));

    let mut paint = |colour: &str, glow: f32| {
        let colour = Color::from(Srgba::hex(colour).unwrap_or_default());
        let emissive = colour.to_linear() * glow;
        materials.add(StandardMaterial {
            perceptual_roughness: 0.85,
            emissive,
            ..colour.into()
        })
    };
    let [grass, road, paving, white, iron, slate, wood, leaves, dark] = [
        "52693a", "505257", "8f8b84", "dcd8cc", "2b2f33", "474c59", "7a5638", "35552f", "1b2430",
    ]
    .map(|it| paint(it, 0.0));
    let walls = ["a45c48", "d6c5a0", "6f8596", "b98f5e"].map(|it| paint(it, 0.0));
    let (lit, bulb) = (paint("ffb866", 1.1), paint("ffd9a8", 25.0));

    let cube = meshes.add(Cuboid::default());
    let cone = meshes.add(Cone::default());
    let gable = meshes.add(Extrusion::new(
        Triangle2d::new(vec2(0.0, 1.0), vec2(-0.5, 0.0), vec2(0.5, 0.0)),
        1.0,
    ));
    let mut parts = Vec::new();
    let mut put =
        |mesh: &Handle<Mesh>, paint: &Handle<StandardMaterial>, place: [f32; 3], size: [f32; 3]| {
            let transform = Transform::from_translation(place.into()).with_scale(size.into());
            parts.push((
                Mesh3d(mesh.clone()),
                MeshMaterial3d(paint.clone()),
                transform,
            ));
        };
    put(&cube, &grass, [0.0, -0.52, 0.0], [8000.0, 1.0, 8000.0]);
    put(&cube, &road, [0.0, -0.5, 0.0], [8.0, 1.0, 800.0]);
    for dash in -4..40 {
        put(
            &cube,
            &white,
            [0.0, 0.0, -4.0 * dash as f32],
            [0.14, 0.01, 1.8],
        );
    }
    let mut rng = Rng::new(4);
    for side in [-1.0, 1.0] {
        put(&cube, &paving, [side * 6.5, 0.0, -20.0], [5.0, 0.24, 120.0]);
        for plot in 0..6 {
            let (x, z) = (side * 13.0, -6.0 - 12.0 * plot as f32 + side * 2.0);
            let floors = rng.range(1..=2);
            let height = 1.0 + 3.0 * floors as f32;
            put(
                &cube,
                &walls[rng.range(0..=3) as usize],
                [x, height / 2.0, z],
                [8.0, height, 10.0],
            );
            put(&gable, &slate, [x, height, z], [9.0, 3.0, 10.6]);
            for pane in 0..floors * 3 {
                let (across, y) = ((pane % 3 - 1) as f32, 2.1 + 3.0 * (pane / 3) as f32);
                for (place, size) in [
                    ([x - side * 4.0, y, z + across * 3.0], vec3(0.0, 1.4, 1.1)),
                    ([x + across * 2.4, y, z + 5.0], vec3(1.1, 1.4, 0.0)),
                ] {
                    let frame = (size + 0.1).max(size * 1.18);
                    put(&cube, &white, place, frame.into());
                    put(
                        &cube,
                        if rng.chance(0.4) { &lit } else { &dark },
                        place,
                        size.max(Vec3::splat(0.14)).into(),
                    );
                }
            }
        }
        for post in 0..5 {
            let z = -1.0 - 18.0 * post as f32 + side * 4.5 - 5.0;
            put(&cube, &iron, [side * 4.5, 2.6, z], [0.12, 5.2, 0.12]);
            put(&cube, &iron, [side * 3.9, 5.2, z], [1.3, 0.1, 0.26]);
            put(&cube, &bulb, [side * 3.55, 5.13, z], [0.5, 0.05, 0.2]);
            let color = Color::srgb(1.0, 0.8, 0.56);
            let lamp = SpotLight {
                color,
                intensity: 1_600_000.0,
                range: 22.0,
                inner_angle: 0.4,
                outer_angle: 1.15,
                ..default()
            };
            commands.spawn((
                lamp,
                Transform::from_xyz(side * 3.55, 5.05, z).looking_to(Dir3::NEG_Y, Dir3::Z),
            ));
        }
    }
    // A shelter, under which the paving stays dry.
    put(&cube, &wood, [6.5, 2.8, 2.0], [3.0, 0.16, 4.0]);
    put(&cube, &wood, [7.2, 0.6, 2.0], [0.5, 0.08, 3.0]);
    for [x, z] in [[5.1, 0.1], [5.1, 3.9], [7.9, 0.1], [7.9, 3.9]] {
        put(&cube, &iron, [x, 1.4, z], [0.1, 2.8, 0.1]);
    }
    for _ in 0..160 {
        let (x, z) = (
            rng.pick(&[-1.0, 1.0]) * (8.0 + 110.0 * rng.unit()),
            -80.0 - 120.0 * rng.unit(),
        );
        let height = 9.0 + 7.0 * rng.unit();
        for tier in [0.35, 0.55, 0.78] {
            let width = height * (0.62 - 0.5 * tier);
            put(
                &cone,
                &leaves,
                [x, height * tier, z],
                [width, height * 0.5, width],
            );
        }
    }
    commands.spawn_batch(parts);
}
