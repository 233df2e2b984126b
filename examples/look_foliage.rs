//! A windy meadow with trees and shrubs, and a ball that leaves a trail in the grass.
//! Try `--exec 'set ambience.wind.x 16'` or `--exec 'set foliage.grass.Meadow.height 1'`.

use bevy::prelude::*;
use playfield::prelude::*;

fn main() -> AppExit {
    playfield::launch("Foliage")
        .add_plugins(FoliagePlugin)
        .add_systems(Startup, spawn_scene)
        .add_systems(Update, roll)
        .run()
}

fn spawn_scene(
    mut ambience: ResMut<Ambience>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    ambience.wind = Vec3::new(5.0, 0.0, 1.0);
    commands.spawn((Name::new("Meadow"), Grass::default()));
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(2000.0)))),
        MeshMaterial3d(materials.add(StandardMaterial {
            base_color: Color::srgb_u8(52, 84, 34),
            ..Species::material()
        })),
    ));

    let at = |x, z| Transform::from_xyz(x, 0.0, z);
    let beyond_the_meadow = |spot: Vec2| (spot.length() > 45.0).then_some(0.0);
    let area = Rect::new(-120.0, -120.0, 120.0, 120.0);
    let trees = Forest::default()
        .place(Species::Oak.variant(1), [at(-9.0, -14.0)])
        .place(Species::Birch.variant(1), [at(4.0, -17.0), at(7.5, -21.0)])
        .place(Species::Maple.variant(1), [at(-1.0, -27.0)])
        .place(Species::Pine.variant(1), [at(15.0, -19.0)])
        .place(
            Species::Shrub.variant(1),
            [at(-5.0, -3.0), at(5.5, -5.0), at(7.0, -6.5)],
        )
        .scatter(
            Species::ALL.map(|it| it.variant(2)),
            900,
            area,
            7,
            beyond_the_meadow,
        );
    commands.spawn((Name::new("Trees"), trees));

    commands.spawn((
        Name::new("Ball"),
        Tramples {
            radius: 0.7,
            recovery: 10.0,
        },
        Mesh3d(meshes.add(Sphere::new(0.5))),
        MeshMaterial3d(materials.add(Color::srgb(0.85, 0.2, 0.12))),
    ));
    let view = Transform::from_xyz(0.0, 2.7, 9.0).looking_at(Vec3::new(0.0, 2.4, -10.0), Dir3::Y);
    commands.spawn((OutdoorCamera, FreeFlight::default(), view));
}

fn roll(mut ball: Single<&mut Transform, With<Tramples>>, time: Res<Time>) {
    let (sine, cosine) = (time.elapsed_secs() * 0.6 - 0.7).sin_cos();
    ball.translation = Vec3::new(2.5 * cosine - 1.8, 0.5, -5.5 * sine);
}
