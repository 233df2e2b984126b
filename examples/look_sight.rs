//! A scout walks through a cellar. What it sees is lit, what it has seen is dim, and the monsters
//! show only while they are in sight. Try `--exec 'set lookout.Eyes.field_of_view 110'`.

use bevy::{anti_alias::taa::TemporalAntiAliasing, prelude::*};
use playfield::prelude::*;

const PLAN: [&str; 11] = [
    "#####################",
    "#   #      #        #",
    "# m #  o   #  o  o  #",
    "## ##      #     m  #",
    "#       #  #### #####",
    "#                   #",
    "#   o      #     o  #",
    "#### ###   #####  ###",
    "#  m   # o   #      #",
    "#      #          m #",
    "#####################",
];

fn main() -> AppExit {
    playfield::launch("Sight")
        .add_plugins(LampsPlugin)
        .insert_resource(ClearColor(Color::BLACK))
        .insert_resource(GlobalAmbientLight {
            brightness: 900.0,
            ..default()
        })
        .add_systems(Startup, build)
        .add_systems(Update, walk)
        .run()
}

#[derive(Component)]
struct Scout;

fn build(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let mut look = |mesh: Mesh, colour: Color| {
        (
            Mesh3d(meshes.add(mesh)),
            MeshMaterial3d(materials.add(colour)),
        )
    };
    let wall = look(
        Cuboid::new(1.0, 1.8, 1.0).into(),
        Color::srgb(0.62, 0.5, 0.42),
    );
    let pillar = look(Cylinder::new(0.3, 1.8).into(), Color::srgb(0.7, 0.68, 0.6));
    let monster = look(Capsule3d::new(0.3, 1.2).into(), Color::srgb(0.85, 0.1, 0.1));
    commands.spawn(look(
        Plane3d::new(Vec3::Y, vec2(10.5, 5.5)).into(),
        Color::srgb(0.5, 0.5, 0.48),
    ));
    for (row, z) in PLAN.iter().zip(-5..) {
        for (mark, x) in row.chars().zip(-10..) {
            let place = Transform::from_xyz(x as f32, 0.9, z as f32);
            match mark {
                '#' => commands.spawn((wall.clone(), LightBlocker::Box, place)),
                'o' => commands.spawn((pillar.clone(), LightBlocker::Cylinder, place)),
                'm' => commands.spawn((monster.clone(), HiddenUnlessSeen, place)),
                _ => continue,
            };
        }
    }
    let lantern = Lamp {
        colour: Srgba::rgb(1.0, 0.8, 0.55),
        flicker: Flicker::Flame,
        ..default()
    };
    commands.spawn((
        Scout,
        look(Capsule3d::new(0.3, 1.2).into(), Color::srgb(0.1, 0.45, 0.9)),
        Transform::from_xyz(0.0, 0.9, 0.0).looking_to(Dir3::X, Dir3::Y),
        children![(
            Name::new("Eyes"),
            Lookout::default(),
            lantern,
            Transform::from_xyz(0.0, 0.6, 0.0)
        )],
    ));
    commands.spawn((
        Camera3d::default(),
        Msaa::Off,
        TemporalAntiAliasing::default(),
        OrbitCamera::looking(vec3(0.0, 18.0, 5.0), Vec3::ZERO),
    ));
}

fn walk(mut scout: Single<&mut Transform, With<Scout>>, time: Res<Time>) {
    let (across, along) = (time.elapsed_secs() * 0.5).sin_cos();
    scout.translation.x = -8.0 * along;
    scout.look_to(Vec3::X * across.signum(), Dir3::Y);
}
