//! A dam breaks in a tank, round a pillar, and a paddle keeps the water moving.
//! Try `--exec 'set particles.fluid.Water.viscosity 40'`.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::prelude::*;

const TANK: Vec3 = Vec3::new(6.0, 6.0, 3.0);
const SPACING: f32 = 0.075;

#[derive(Component)]
struct Paddle;

fn main() -> AppExit {
    playfield::launch("Fluid")
        .add_plugins(ParticlesPlugin)
        .add_systems(Startup, (spawn_water, spawn_tank))
        .add_systems(FixedUpdate, stir.before(ParticleSystems::Prepare))
        .run()
}

fn spawn_water(mut commands: Commands) -> Result {
    let mut water = Particles::default();
    let dam = Spawner::block(Vec3::new(-2.1, 1.2, 0.0), Vec3::new(1.8, 2.4, 3.0), SPACING);
    water.add_all(dam.particles(Dimensions::Three, 0))?;
    let look = ParticleLook {
        gloss: 0.7,
        sizes: vec![1.35],
        top_speed: 7.0,
        ..default()
    };
    commands.spawn((
        Name::new("Water"),
        ParticleSystem::default(),
        water,
        Environment::default(),
        Boundary::new(Vec3::Y * TANK.y / 2.0, TANK),
        Fluid::water(Dimensions::Three, SPACING, 1.0),
        Colliders::default(),
        look.coloured(ColourBy::Speed, [BLUE_800, SKY_600, CYAN_400, SKY_50]),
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
            MeshMaterial3d(materials.add(Color::from(colour))),
            Transform::from_translation(place),
        )
    };
    let (pillar, ball) = (Cuboid::new(0.6, 2.2, 0.6), Sphere::new(0.45));
    commands.spawn((
        solid(pillar.into(), STONE_300, Vec3::new(0.6, 1.1, -0.3)),
        ParticleCollider::from(pillar),
    ));
    commands.spawn((
        solid(ball.into(), ORANGE_600, Vec3::ZERO),
        ParticleCollider::from(ball),
        Paddle,
    ));
    commands.spawn(solid(
        Cuboid::new(6.3, 0.3, 3.3).into(),
        STONE_400,
        Vec3::Y * -0.15,
    ));
    commands.spawn(solid(
        Circle::new(3000.0)
            .mesh()
            .build()
            .rotated_by(Quat::from_rotation_arc(Vec3::Z, Vec3::Y)),
        SLATE_700,
        Vec3::Y * -0.3,
    ));
    let view = Transform::from_xyz(-2.2, 3.4, 6.4).looking_at(Vec3::Y * 0.7, Dir3::Y);
    commands.spawn((OutdoorCamera, FreeFlight::default(), view));
}

fn stir(paddle: Single<(&mut Transform, &mut ParticleCollider), With<Paddle>>, time: Res<Time>) {
    let (mut place, mut collider) = paddle.into_inner();
    let (sin, cos) = ops::sin_cos(time.elapsed_secs() * 1.2);
    place.translation = Vec3::new(2.2 * cos, 0.55, 0.9);
    collider.velocity = Vec3::X * -2.2 * 1.2 * sin;
}
