//! A spring pours through a voxel cave, seen through the side of the hill. Click to look round.
//! Try `--exec 'set particles.emitter.Spring.rate 900'`.

use bevy::{color::palettes::tailwind::*, math::ops::sin, prelude::*};
use playfield::prelude::*;

const SPACING: f32 = 0.25;
/// The part of the world that the water may be in.
const CENTRE: Vec3 = Vec3::new(0.0, 12.0, -3.0);
const SIZE: Vec3 = Vec3::new(36.0, 22.0, 6.0);

fn main() -> Result<AppExit> {
    let blocks = Blocks::default();
    let voxels = VoxelPlugin::new(blocks.clone(), hill(&blocks)?).with_height(32.try_into()?);
    Ok(playfield::launch("Cave")
        .add_plugins((voxels, VoxelRenderPlugin, ParticlesPlugin))
        .insert_resource(Ambience {
            sun_elevation: 32.0,
            sun_azimuth: 160.0,
            ..default()
        })
        .add_systems(Startup, spawn)
        .run())
}

/// A hill that is cut off at Z = 0, with three chambers that each spill into the next.
fn hill(blocks: &Blocks) -> Result<impl Generator + use<>> {
    let [stone, dirt, grass] = [blocks.id("stone")?, blocks.id("dirt")?, blocks.id("grass")?];
    let hollows = [
        (-10.0, 16.5, 5.5, 3.0),
        (-4.5, 16.0, 3.0, 1.6),
        (-1.0, 13.0, 2.2, 4.0),
        (1.0, 11.0, 5.0, 3.0),
        (6.5, 10.5, 3.0, 1.6),
        (9.0, 8.0, 2.0, 4.0),
        (7.0, 4.0, 10.0, 2.6),
    ];
    Ok(move |canvas: &mut Canvas| {
        for spot in canvas.spots() {
            let Vec2 { x, y: z } = spot.as_vec2() + 0.5;
            let height = 21.0 - x * 0.22 - (x * x + z * z) * 0.006 + sin(x / 3.0) * sin(z / 4.0);
            let top = if z < 0.0 { height.max(1.0) as i32 } else { 1 };
            for y in 0..top {
                let is_in = |&(across, up, width, height): &(f32, f32, f32, f32)| {
                    Vec3::new(
                        (x - across) / width,
                        (y as f32 + 0.5 - up) / height,
                        z / 5.0,
                    )
                    .length()
                        < 1.0
                };
                if !hollows.iter().any(is_in) {
                    canvas.set(
                        spot.extend(y).xzy(),
                        [grass, dirt, stone][(top - 1 - y).min(2) as usize],
                    );
                }
            }
        }
    })
}

fn spawn(mut commands: Commands) {
    let spring = Spawner {
        shape: Shape::Shell {
            inner: 0.0,
            outer: 0.9,
        },
        centre: Vec3::new(-12.0, 17.5, -1.5),
        heading: Heading::Along {
            direction: Vec3::X,
            spread: 0.2,
        },
        speed: 4.0,
        size: SPACING / 2.0,
        lifetime: 40.0,
        ..default()
    };
    let spray = ParticleLook {
        sizes: vec![0.45],
        top_speed: 7.0,
        ..ParticleLook::new(ParticleStyle::Disc)
    };
    commands.spawn((
        (
            Name::new("Spring"),
            ParticleSystem::default(),
            ObstacleAnchor::default(),
        ),
        Emitter {
            rate: 450.0,
            spawner: spring,
            ..default()
        },
        (
            Environment::default(),
            Boundary::new(CENTRE, SIZE),
            Terrain::default(),
        ),
        Fluid::water(Dimensions::Three, SPACING, 1.0),
        FluidSurface {
            clarity: 1.5,
            smoothing: 1,
            ..default()
        },
        spray.coloured(ColourBy::Speed, [SKY_200.with_alpha(0.0), SKY_100, SKY_50]),
    ));
    let view = Transform::from_xyz(3.0, 18.0, 27.0).looking_at(CENTRE - Vec3::Y, Dir3::Y);
    commands.spawn((
        OutdoorCamera,
        FreeFlight::default(),
        VoxelAnchor::default(),
        view,
    ));
}
