//! A curtain of joints blows against a ball. Stretched too far, they break.
//! Try `--exec 'set particles.environment.Cloth.gravity 900'`.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::prelude::*;

const COLUMNS: usize = 72;
const ROWS: usize = 48;
const SPACING: f32 = 0.05;

fn main() -> AppExit {
    playfield::launch("Cloth")
        .add_plugins(ParticlesPlugin)
        .insert_resource(Ambience {
            sun_azimuth: 310.0,
            ..default()
        })
        .add_systems(Startup, (spawn_cloth, spawn_scene))
        .add_systems(FixedUpdate, blow)
        .run()
}

fn spawn_cloth(mut commands: Commands) -> Result {
    let size = Vec3::new(COLUMNS as f32, ROWS as f32, 0.0) * SPACING;
    let sheet = Spawner::block(Vec3::Y * 2.2, size, SPACING);
    let mut cloth = Particles::default();
    let ids = cloth.add_all(sheet.particles(Dimensions::Three, 0).zip(0..).map(
        |(particle, at)| {
            let (column, row) = (at % COLUMNS, at / COLUMNS);
            let colour = [RED_600, AMBER_50, SKY_700, AMBER_50][column / 6 % 4];
            Particle {
                colour,
                pinned: row == ROWS - 1 && (column % 12 == 0 || column == COLUMNS - 1),
                ..particle
            }
        },
    ))?;
    for (at, &id) in ids.iter().enumerate() {
        for step in [IVec2::X, IVec2::Y, IVec2::ONE, IVec2::new(-1, 1)] {
            let column = (at % COLUMNS)
                .checked_add_signed(step.x as isize)
                .filter(|&it| it < COLUMNS);
            if let Some(&other) =
                column.and_then(|it| ids.get((at / COLUMNS + step.y as usize) * COLUMNS + it))
            {
                // Loose diagonals let it drape.
                let stiffness = if step.x * step.y == 0 { 1.0 } else { 0.1 };
                cloth.join(
                    id,
                    other,
                    Joint {
                        length: step.as_vec2().length() * SPACING,
                        stiffness,
                        breaks_at: 2.5,
                    },
                )?;
            }
        }
    }
    commands.spawn((
        Name::new("Cloth"),
        ParticleSystem {
            substeps: 16,
            iterations: 2,
            ..default()
        },
        cloth,
        Joints::default(),
        Environment {
            drag: 1.0,
            ..default()
        },
        Colliders::default(),
        ParticleLook {
            sizes: vec![1.5],
            gloss: 0.2,
            ..default()
        },
    ));
    Ok(())
}

fn spawn_scene(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let mut solid = |mesh: Mesh, colour: Srgba, place: Transform| {
        (
            Mesh3d(meshes.add(mesh)),
            MeshMaterial3d(materials.add(Color::from(colour))),
            place,
        )
    };
    let (ball, rail) = (
        Sphere::new(0.55),
        Transform::from_xyz(0.0, 3.42, 0.0)
            .with_rotation(Quat::from_rotation_arc(Vec3::Y, Vec3::X)),
    );
    commands.spawn((
        solid(ball.into(), AMBER_400, Transform::from_xyz(0.3, 1.6, -0.62)),
        ParticleCollider::from(ball),
    ));
    commands.spawn(solid(Capsule3d::new(0.04, 4.0).into(), STONE_700, rail));
    commands.spawn(solid(
        Plane3d::new(Vec3::Y, Vec2::splat(3000.0)).into(),
        STONE_500,
        default(),
    ));
    let view = Transform::from_xyz(-3.9, 1.9, -3.6).looking_at(Vec3::Y * 2.0, Dir3::Y);
    commands.spawn((OutdoorCamera, FreeFlight::default(), view));
}

fn blow(mut air: Single<&mut Environment>, time: Res<Time>) {
    let gust = ops::sin(time.elapsed_secs() * 1.3);
    air.wind = Vec3::new(3.0 * gust, 0.0, -7.0 - 3.0 * gust);
}
