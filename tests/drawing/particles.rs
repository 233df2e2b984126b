//! Particles seen head on, four pixels to a unit, with the origin in the middle.

use bevy::{
    camera::ScalingMode,
    core_pipeline::prepass::{DeferredPrepass, DepthPrepass, MotionVectorPrepass, NormalPrepass},
    pbr::DefaultOpaqueRendererMethod,
    prelude::*,
};
use image::RgbImage;
use playfield::prelude::*;

use crate::{BACKGROUND, draw, plain_camera};

const BOTH: [Runtime; 2] = [Runtime::Cpu, Runtime::Gpu];

fn picture(frames: u32, camera: impl Bundle, setup: impl FnOnce(&mut World)) -> RgbImage {
    draw(UVec2::splat(64), frames, |app| {
        app.add_plugins(ParticlesPlugin)
            .insert_resource(GlobalAmbientLight::NONE);
        let scaling_mode = ScalingMode::Fixed {
            width: 16.0,
            height: 16.0,
        };
        let lens = Projection::Orthographic(OrthographicProjection {
            scaling_mode,
            ..OrthographicProjection::default_3d()
        });
        app.world_mut()
            .spawn((plain_camera(1), lens, Transform::from_xyz(0.0, 0.0, 20.0)))
            .insert(camera);
        setup(app.world_mut());
    })
}

fn at(picture: &RgbImage, x: f32, y: f32) -> [u8; 3] {
    picture[((32.0 + x * 4.0) as u32, (32.0 - y * 4.0) as u32)].0
}

fn some(places: &[Vec3], size: f32, colour: Srgba) -> Particles {
    let mut particles = Particles::with_capacity(100);
    particles
        .add_all(places.iter().map(|&it| Particle {
            size,
            colour,
            ..Particle::at(it)
        }))
        .unwrap();
    particles
}

#[test]
fn balls_are_round_lit_and_hidden_by_what_is_before_them() {
    for (runtime, is_deferred) in [(Runtime::Cpu, false), (Runtime::Gpu, true)] {
        let passes = (DepthPrepass, NormalPrepass, MotionVectorPrepass);
        let picture = picture(2, passes, |world| {
            if is_deferred {
                world.insert_resource(DefaultOpaqueRendererMethod::deferred());
                let camera = world
                    .query_filtered::<Entity, With<Camera>>()
                    .single(world)
                    .unwrap();
                world.entity_mut(camera).insert(DeferredPrepass);
            }
            let balls = some(&[Vec3::X * -4.0, Vec3::X * 4.0], 3.0, Srgba::GREEN);
            world.spawn((
                ParticleSystem {
                    runtime,
                    ..default()
                },
                balls,
                ParticleLook {
                    gloss: 0.0,
                    ..default()
                },
            ));
            let sun = DirectionalLight {
                illuminance: 2000.0,
                ..default()
            };
            world.spawn((sun, Transform::default().looking_to(Dir3::NEG_Y, Dir3::Z)));
            let (wall, black) = (
                world.add_asset(Rectangle::new(8.0, 16.0)),
                world.add_asset(Color::BLACK),
            );
            world.spawn((
                Mesh3d(wall),
                MeshMaterial3d::<StandardMaterial>(black),
                Transform::from_xyz(4.0, 0.0, 5.0),
            ));
        });
        let [top, bottom, hidden] =
            [(-4.0, 2.0), (-4.0, -2.0), (4.0, 2.0)].map(|(x, y)| at(&picture, x, y)[1]);
        assert!(
            top > 120 && bottom < 10 && hidden < 10,
            "{runtime:?}: {top} {bottom} {hidden}"
        );
        assert_eq!(at(&picture, -6.6, 2.6), BACKGROUND);
    }
}

#[test]
fn discs_rings_and_lines_follow_their_particles() {
    for runtime in BOTH {
        let picture = picture(2, (), |world| {
            let mut pair = some(
                &[Vec3::X * -5.0, Vec3::X * 5.0, Vec3::Y * 5.0],
                2.0,
                Srgba::GREEN,
            );
            let ids: Vec<_> = pair.ids().collect();
            pair.set_pinned(ids[1], true).unwrap();
            pair.join(ids[0], ids[1], default()).unwrap();
            pair.remove(ids[2]);
            let lines = JointLines {
                width: 4.0,
                colour: Some(Srgba::BLUE),
                ..default()
            };
            // Collisions put them in another order than their indices.
            let look = ParticleLook::new(ParticleStyle::Disc);
            world.spawn((
                ParticleSystem {
                    runtime,
                    ..ParticleSystem::flat()
                },
                pair,
                Collisions::default(),
                look,
                lines,
            ));
        });
        let seen =
            [(-5.5, 1.0), (5.6, 0.0), (0.0, 0.0), (0.0, 5.0)].map(|(x, y)| at(&picture, x, y));
        assert_eq!(
            seen,
            [[0, 255, 0], BACKGROUND, [0, 0, 255], BACKGROUND],
            "{runtime:?}"
        );
    }
}

#[test]
fn points_add_up_and_are_hidden_by_what_is_before_them() {
    for (runtime, samples) in [(Runtime::Cpu, Msaa::Off), (Runtime::Gpu, Msaa::Sample4)] {
        let picture = picture(2, samples, |world| {
            world.insert_resource(ClearColor(Color::BLACK));
            let places = [
                (-4.0, 4.0, 0.0),
                (-4.0, -4.0, 0.0),
                (-4.0, -4.0, 1.0),
                (4.0, 4.0, 1.0),
                (4.0, -4.0, -1.0),
                (0.0, 0.0, 30.0),
            ];
            let look = ParticleLook {
                brightness: 0.25,
                least_width: 2.0,
                ..ParticleLook::new(ParticleStyle::Point)
            };
            world.spawn((
                ParticleSystem {
                    runtime,
                    ..default()
                },
                some(&places.map(Vec3::from), 1.0, Srgba::GREEN),
                look,
            ));
            let (wall, black) = (
                world.add_asset(Rectangle::new(4.0, 16.0)),
                world.add_asset(Color::BLACK),
            );
            world.spawn((
                Mesh3d(wall),
                MeshMaterial3d::<StandardMaterial>(black),
                Transform::from_xyz(4.0, 0.0, 0.0),
            ));
        });
        // A quarter and a half, in sRGB.
        for (x, y, expected) in [
            (-4.0, 4.0, 137),
            (-4.0, -4.0, 188),
            (4.0, 4.0, 137),
            (4.0, -4.0, 0),
            (0.0, 0.0, 0),
        ] {
            assert!(
                at(&picture, x, y)[1].abs_diff(expected) <= 1,
                "{runtime:?} at {x} {y}: {:?}",
                at(&picture, x, y)
            );
        }
        assert_eq!(picture.pixels().filter(|it| it.0[1] > 9).count(), 12);
    }
}

#[test]
fn a_trail_fades_behind_a_spark() {
    for runtime in BOTH {
        let picture = picture(27, (), |world| {
            world.insert_resource(ClearColor(Color::BLACK));
            let mut spark = Particles::with_capacity(1);
            let start = Particle {
                velocity: Vec3::X * 12.0,
                size: 1.0,
                colour: Srgba::rgb(1.0, 1.0, 0.0),
                lifetime: 4.0,
                ..Particle::at(Vec3::X * -7.0)
            };
            spark.add(start).unwrap();
            let look = ParticleLook::new(ParticleStyle::Spark);
            let walls = Boundary::new(Vec3::ZERO, Vec3::splat(16.0));
            let trails = Trails {
                resolution: 64,
                ..default()
            };
            world.spawn((
                ParticleSystem {
                    runtime,
                    ..ParticleSystem::flat()
                },
                spark,
                walls,
                trails,
                look,
            ));
        });
        let [old, new, ahead] = [-6.0, -2.0, 6.0].map(|x| at(&picture, x, 0.0));
        assert!(
            0 < old[0] && old[0] < new[0] && new[2] == 0 && ahead == [0; 3],
            "{runtime:?}: {old:?} {new:?}"
        );
    }
}

#[test]
fn a_trail_in_space_glows_where_it_is_not_hidden() {
    for runtime in BOTH {
        let picture = picture(30, (), |world| {
            world.insert_resource(ClearColor(Color::BLACK));
            let mut comets = some(
                &[Vec3::new(-6.0, 3.0, 2.0), Vec3::new(-6.0, -3.0, -2.0)],
                1.0,
                Srgba::GREEN,
            );
            for id in comets.ids().collect::<Vec<_>>() {
                comets.set_velocity(id, Vec3::X * 20.0).unwrap();
            }
            let trails = Trails {
                resolution: 181,
                decay: 0.5,
                ..default()
            };
            world.spawn((
                ParticleSystem {
                    runtime,
                    ..default()
                },
                comets,
                Boundary::new(Vec3::ZERO, Vec3::splat(16.0)),
                trails,
                ParticleLook::new(ParticleStyle::Hidden),
            ));
            let (wall, black) = (
                world.add_asset(Rectangle::new(4.0, 16.0)),
                world.add_asset(Color::BLACK),
            );
            world.spawn((Mesh3d(wall), MeshMaterial3d::<StandardMaterial>(black)));
        });
        let [before, behind, beside, between] =
            [(0.0, 3.0), (0.0, -3.0), (-4.0, -3.0), (-4.0, 0.0)]
                .map(|(x, y)| at(&picture, x, y)[1]);
        assert!(
            before > 120 && beside > 120 && behind < 10 && between < 10,
            "{runtime:?}: {before} {behind} {beside} {between}"
        );
    }
}

#[test]
fn a_fluid_surface_tints_what_is_behind_it_by_its_depth() {
    for runtime in BOTH {
        let picture = picture(3, (), |world| {
            world.insert_resource(ClearColor(Color::WHITE));
            let blocks = [(-4.0, 1.5), (4.0, 6.0)]
                .map(|(x, depth)| Spawner::block(Vec3::X * x, Vec3::new(5.0, 5.0, depth), 0.5));
            let mut water = Particles::with_capacity(2000);
            water
                .add_all(
                    blocks
                        .iter()
                        .flat_map(|it| it.particles(Dimensions::Three, 0)),
                )
                .unwrap();
            let surface = FluidSurface {
                colour: LinearRgba::rgb(0.5, 1.0, 1.0).into(),
                clarity: 2.0,
                cloudiness: 0.0,
                ..default()
            };
            let tank = Boundary::new(Vec3::ZERO, Vec3::splat(16.0));
            world.spawn((
                ParticleSystem {
                    runtime,
                    ..default()
                },
                water,
                tank,
                surface,
                ParticleLook::new(ParticleStyle::Hidden),
            ));
        });
        let [thin, thick, none] =
            [(-4.0, 0.0), (4.0, 0.0), (0.0, 6.0)].map(|(x, y)| at(&picture, x, y));
        assert!(
            none == [255; 3] && thin[0] < 220 && thick[0] < thin[0] - 60 && thick[1] > 220,
            "{runtime:?}: {thin:?} {thick:?}"
        );
    }
}
