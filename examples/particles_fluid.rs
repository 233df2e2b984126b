//! A dam breaks in a tank, round a pillar. Rapier's crates float, and a paddle keeps the water moving.
//! Try `--exec 'set particles.fluid.Water.viscosity 40'`.

use bevy::{color::palettes::tailwind::*, prelude::*};
use bevy_rapier3d::prelude::*;
use playfield::prelude::*;

const TANK: Vec3 = Vec3::new(6.0, 4.5, 3.0);
const SPACING: f32 = 0.075;

#[derive(Component)]
struct Paddle;

fn main() -> AppExit {
    playfield::launch("Fluid")
        .add_plugins((
            ParticlesPlugin,
            RapierPhysicsPlugin::<NoUserData>::default(),
        ))
        .insert_resource(Ambience {
            sun_azimuth: 290.0,
            ..default()
        })
        .add_systems(Startup, (spawn_water, spawn_tank))
        .add_systems(Update, stir)
        .run()
}

fn spawn_water(mut commands: Commands) -> Result {
    let mut water = Particles::default();
    let dam = Spawner::block(Vec3::new(-2.1, 1.2, 0.0), Vec3::new(1.8, 2.4, 3.0), SPACING);
    let mass = 1000.0 * SPACING.powi(3);
    water.spawn(&Spawner { mass, ..dam }, Dimensions::Three, 0)?;
    // Under the surface, only those that fly show.
    let spray = ParticleLook {
        sizes: vec![0.45],
        top_speed: 5.0,
        ..ParticleLook::new(ParticleStyle::Disc)
    };
    commands.spawn((
        Name::new("Water"),
        ParticleSystem::default(),
        water,
        Environment::default(),
        Boundary::new(Vec3::Y * TANK.y / 2.0, TANK),
        Fluid::water(Dimensions::Three, SPACING, mass),
        Colliders::default(),
        FluidSurface::default(),
        spray.coloured(ColourBy::Speed, [SKY_200.with_alpha(0.0), SKY_100, SKY_50]),
    ));
    Ok(())
}

fn spawn_tank(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let mut solid = |mesh: Mesh, colour: Srgba, place: Vec3| {
        (
            Mesh3d(meshes.add(mesh)),
            MeshMaterial3d(materials.add(StandardMaterial {
                perceptual_roughness: 1.0,
                ..Color::from(colour).into()
            })),
            Transform::from_translation(place),
        )
    };
    let (pillar, ball) = (Cuboid::new(0.6, 2.2, 0.6), Sphere::new(0.45));
    commands.spawn((
        solid(pillar.into(), STONE_300, Vec3::new(0.6, 1.1, -0.3)),
        Collider::cuboid(0.3, 1.1, 0.3),
    ));
    commands.spawn((
        solid(ball.into(), ORANGE_600, Vec3::ZERO),
        (
            RigidBody::KinematicPositionBased,
            Collider::ball(ball.radius),
            Paddle,
        ),
    ));
    for (x, z) in [(-0.3, 0.8), (1.6, -0.7), (2.2, 0.2)] {
        let body = (
            RigidBody::Dynamic,
            Collider::cuboid(0.25, 0.2, 0.25),
            ColliderMassProperties::Density(350.0),
        );
        commands.spawn((
            solid(
                Cuboid::new(0.5, 0.4, 0.5).into(),
                AMBER_700,
                Vec3::new(x, 0.2, z),
            ),
            body,
        ));
    }
    // The tank's sides, for the crates. Each stands just outside the water.
    for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::NEG_Y] {
        let middle = Vec3::Y * TANK.y / 2.0 + side * TANK * 1.005;
        commands.spawn((
            Collider::cuboid(TANK.x / 2.0, TANK.y / 2.0, TANK.z / 2.0),
            Transform::from_translation(middle),
        ));
    }
    for (x, z) in (0..13).flat_map(|x| (0..7).map(move |z| (x, z))) {
        let place = Vec3::new(x as f32 - 6.0, -0.3, z as f32 - 3.0) * 0.5;
        commands.spawn(solid(
            Cuboid::new(0.49, 0.3, 0.49).into(),
            [STONE_200, STONE_500][(x + z) % 2],
            place,
        ));
    }
    commands.spawn(solid(
        Circle::new(3000.0)
            .mesh()
            .build()
            .rotated_by(Quat::from_rotation_arc(Vec3::Z, Vec3::Y)),
        SLATE_800,
        Vec3::Y * -0.3,
    ));
    let view = Transform::from_xyz(2.4, 3.9, 5.8).looking_at(Vec3::Y * 0.4, Dir3::Y);
    commands.spawn((OutdoorCamera, FreeFlight::default(), view));
}

fn stir(mut paddle: Single<&mut Transform, With<Paddle>>, time: Res<Time>) {
    paddle.translation = Vec3::new(2.2 * ops::cos(time.elapsed_secs() * 1.2), 0.55, 0.9);
}
