//! An island in an ocean, and buoys that ride the waves. Fly down to look under the water.
//! Try `--exec 'weather storm now'` or `--exec 'timeset 17:40'`.

use bevy::{mesh::VertexAttributeValues, prelude::*};
use playfield::prelude::*;

fn main() -> AppExit {
    playfield::launch("Ocean")
        .add_plugins((
            WeatherPlugin::held_at(WeatherKind::Clear).at_hour(14.0),
            LabPlugin,
        ))
        .add_systems(Startup, spawn_scene)
        .add_systems(Update, float)
        .run()
}

#[derive(Component)]
struct Buoy;

fn float(mut buoys: Query<&mut Transform, With<Buoy>>, water: WaterSurfaces) {
    for mut buoy in &mut buoys {
        let height = |offset: Vec3| water.height_at(buoy.translation + offset).unwrap_or(0.0);
        let up = Vec3::new(
            height(-Vec3::X) - height(Vec3::X),
            2.0,
            height(-Vec3::Z) - height(Vec3::Z),
        );
        buoy.translation.y = height(Vec3::ZERO);
        buoy.rotation = Quat::from_rotation_arc(Vec3::Y, up.normalize());
    }
}

fn ground_height(place: Vec2) -> f32 {
    let bumps = |scale: f32| {
        (place.x / scale + (place.y / scale * 1.3).sin()).sin() * (place.y / scale).cos()
    };
    let away = place.distance(vec2(-26.0, -46.0)) + 4.0 * bumps(11.0) + 1.2 * bumps(3.7);
    let hill = 11.0 * (-(away / 15.0).powi(2)).exp() * (1.0 + 0.12 * bumps(2.3));
    hill + 3.4 - away * 0.12 + 0.04 * bumps(0.9) - (away / 75.0).powi(4)
}

fn island() -> Mesh {
    let mut mesh = Plane3d::default()
        .mesh()
        .size(320.0, 320.0)
        .subdivisions(319)
        .build();
    let mut colours = Vec::new();
    if let Some(VertexAttributeValues::Float32x3(points)) =
        mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION)
    {
        for [x, y, z] in points {
            *y = ground_height(vec2(*x, *z));
            let (sand, scrub) = (
                LinearRgba::rgb(0.56, 0.46, 0.29),
                LinearRgba::rgb(0.07, 0.14, 0.035),
            );
            colours.push(sand.mix(&scrub, (*y - 1.6).clamp(0.0, 1.0)).to_f32_array());
        }
    }
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colours)
        .with_computed_smooth_normals()
}

fn spawn_scene(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    commands.spawn((Name::new("Sea"), Water::ocean()));
    let eye = Transform::from_xyz(16.0, 4.5, -12.0).looking_at(vec3(-40.0, 2.0, -26.0), Dir3::Y);
    let lens = Projection::from(PerspectiveProjection {
        fov: 0.95,
        ..default()
    });
    commands.spawn((
        Name::new("Camera"),
        OutdoorCamera,
        FreeFlight::default(),
        lens,
        eye,
    ));

    let mut paint = |colour: Color| {
        MeshMaterial3d(materials.add(StandardMaterial {
            perceptual_roughness: 0.8,
            ..colour.into()
        }))
    };
    commands.spawn((Mesh3d(meshes.add(island())), paint(Color::WHITE)));

    let rock = Sphere::new(1.0)
        .mesh()
        .ico(1)
        .expect("one subdivision is few enough");
    let rock = (
        Mesh3d(meshes.add(rock.with_duplicated_vertices().with_computed_flat_normals())),
        paint(Color::srgb(0.42, 0.4, 0.38)),
    );
    let mut rng = Rng::new(2);
    for _ in 0..70 {
        let place =
            vec2(-26.0, -46.0) + Vec2::from_angle(rng.unit() * 6.3) * (22.0 + 28.0 * rng.unit());
        let size =
            vec3(rng.unit() + 0.6, rng.unit() + 0.4, rng.unit() + 0.6) * (0.4 + 1.3 * rng.unit());
        let transform =
            Transform::from_xyz(place.x, ground_height(place), place.y).with_scale(size);
        commands.spawn((
            rock.clone(),
            transform.with_rotation(Quat::from_rotation_y(place.x)),
        ));
    }

    let (red, white) = (
        paint(Color::srgb(0.8, 0.14, 0.08)),
        paint(Color::srgb(0.9, 0.9, 0.86)),
    );
    let (drum, mast) = (
        Mesh3d(meshes.add(Cylinder::new(0.6, 0.7))),
        Mesh3d(meshes.add(Cone::new(0.35, 1.6))),
    );
    for place in [vec3(5.0, 0.0, -10.5), vec3(-12.0, 0.0, -4.0)] {
        let top = (
            mast.clone(),
            white.clone(),
            Transform::from_xyz(0.0, 1.1, 0.0),
        );
        commands.spawn((
            Buoy,
            drum.clone(),
            red.clone(),
            Transform::from_translation(place),
            children![top],
        ));
    }
}
