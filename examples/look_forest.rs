//! 51,000 trees on rolling hills, in one component.
//! Try `--exec 'set foliage.forest.Forest.detail 0.3'`.

use bevy::{mesh::VertexAttributeValues, prelude::*};
use playfield::prelude::*;

const SIZE: f32 = 1600.0;

fn main() -> AppExit {
    playfield::launch("Forest")
        .add_plugins(FoliagePlugin)
        .add_systems(Startup, spawn_scene)
        .run()
}

fn hills(spot: Vec2) -> f32 {
    let ridges = (spot.x / 130.0 + (spot.y / 170.0).sin()).cos() * (spot.y / 110.0).cos();
    30.0 + 22.0 * ridges + 36.0 * (-spot.length_squared() / 3000.0).exp()
}

fn spawn_scene(
    mut ambience: ResMut<Ambience>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    ambience.wind = Vec3::new(6.0, 0.0, 2.0);
    let kinds = Species::ALL.into_iter().flat_map(|it| it.variants(3));
    let area = Rect::from_center_size(Vec2::ZERO, Vec2::splat(SIZE));
    let below_the_top = |spot: Vec2| (spot.length() > 48.0).then(|| hills(spot));
    let forest = Forest::default().scatter(kinds, 51_000, area, 1, below_the_top);
    commands.spawn((Name::new("Forest"), forest));
    commands.spawn((
        Name::new("Hilltop"),
        Grass::default(),
        GrassGround::heights(|it| Some(hills(it))),
    ));

    let mut land = Plane3d::default()
        .mesh()
        .size(SIZE, SIZE)
        .subdivisions(399)
        .build();
    if let Some(VertexAttributeValues::Float32x3(points)) =
        land.attribute_mut(Mesh::ATTRIBUTE_POSITION)
    {
        points
            .iter_mut()
            .for_each(|it| it[1] = hills(Vec2::new(it[0], it[2])));
    }
    commands.spawn((
        Mesh3d(meshes.add(land.with_computed_normals())),
        MeshMaterial3d(materials.add(StandardMaterial {
            base_color: Color::srgb_u8(52, 84, 34),
            ..Species::material()
        })),
    ));
    let eye = Vec3::new(0.0, hills(Vec2::new(0.0, -20.0)) + 2.5, -20.0);
    let view = Transform::from_translation(eye).looking_to(Vec3::new(0.3, -0.3, -1.0), Dir3::Y);
    commands.spawn((OutdoorCamera, FreeFlight::default(), view));
}
