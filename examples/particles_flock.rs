//! Starlings at sunset, and a few hawks that they flee.
//! Try `--exec 'set particles.flock.Starlings.alignment 8'`.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::prelude::*;

const ROOST: Vec3 = Vec3::new(0.0, 30.0, 0.0);

fn main() -> AppExit {
    playfield::launch("Flock")
        .add_plugins(ParticlesPlugin)
        .insert_resource(Ambience {
            sun_elevation: 9.0,
            sun_azimuth: 330.0,
            ..default()
        })
        .add_systems(Startup, spawn_birds)
        .run()
}

fn spawn_birds(mut commands: Commands) -> Result {
    let starlings = Spawner {
        count: 40_000,
        shape: Shape::Torus {
            radius: 24.0,
            thickness: 9.0,
        },
        centre: ROOST,
        rotation: Quat::from_rotation_x(1.2),
        heading: Heading::Clockwise,
        speed: 11.0,
        size: 0.1,
        colours: vec![SLATE_900, STONE_800],
        ..default()
    };
    let hawks = Spawner {
        count: 24,
        mass: 8.0,
        size: 0.25,
        heading: Heading::Anticlockwise,
        ..starlings.clone()
    };
    let mut birds = Particles::default();
    birds.add_all(
        starlings
            .particles(Dimensions::Three, 1)
            .chain(hawks.particles(Dimensions::Three, 2)),
    )?;
    commands.spawn((
        Name::new("Starlings"),
        ParticleSystem::default(),
        birds,
        Flock {
            speed: 13.0,
            view_radius: 1.8,
            separation: 0.7,
            repulsion: 1.4,
            alignment: 6.0,
            cohesion: 0.55,
            view_angle: std::f32::consts::TAU,
            wander: 8.0,
            chase: 1.0,
            avoid: 12.0,
            ..default()
        },
        Environment {
            pull: Gravity::Inwards,
            centre: ROOST,
            gravity: 4.0,
            ..default()
        },
        Boundary {
            repel_distance: 12.0,
            repel_strength: 40.0,
            ..Boundary::new(ROOST, Vec3::new(110.0, 50.0, 90.0))
        },
        ParticleLook {
            streak: 0.015,
            least_width: 1.2,
            ..ParticleLook::new(ParticleStyle::Disc)
        },
    ));
    let view = Transform::from_xyz(0.0, 8.0, 80.0).looking_at(ROOST, Dir3::Y);
    commands.spawn((OutdoorCamera, FreeFlight::default(), view));
    Ok(())
}
