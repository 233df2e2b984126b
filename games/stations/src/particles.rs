//! The stations of `particles`.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::prelude::*;

use crate::Stage;

const POOL: Vec3 = Vec3::new(4.0, 4.0, 3.0);
const SPACING: f32 = 0.09;

pub(crate) fn plugin(app: &mut App) {
    let fluid = Station::new("fluid", "A particle fluid")
        .about("A block of water falls into a pool. Open the station again to drop another.")
        .setup("set lab.compare_time 1")
        .controls("particles.fluid.Water.viscosity")
        .controls("particles.fluid.Water.tension")
        .controls("particles.environment.Water.gravity")
        .controls("particles.environment.Water.direction")
        .controls("particles.surface.Water")
        .variant("Water", &[])
        .variant("Syrup", &[("particles.fluid.Water.viscosity", "60")])
        .variant(
            "Tilted",
            &[("particles.environment.Water.direction", "(0.5, -1, 0)")],
        )
        .variant("Moon", &[("particles.environment.Water.gravity", "1.6")])
        .metric("Particles", "", count);
    let sparks = Station::new("sparks", "An emitter")
        .about("Sparks rise, fall and bounce. The Library has more to set beside them.")
        .setup("set ambience.sun_elevation 1.5")
        .setup("set lab.compare_time 1.5")
        .controls("particles.look.Sparks")
        .controls("particles.emitter.Sparks.rate")
        .controls("particles.emitter.Sparks.spawner.speed")
        .controls("particles.environment.Sparks.gravity")
        .variant("Forge", &[])
        .variant(
            "Geyser",
            &[("particles.emitter.Sparks.spawner.speed", "11")],
        )
        .variant(
            "Drift",
            &[
                ("particles.environment.Sparks.gravity", "1"),
                ("particles.environment.Sparks.drag", "2"),
            ],
        )
        .metric("Particles", "", count);
    app.add_station(fluid, build_pool)
        .add_station(sparks, build_forge);
}

fn count(world: &mut World) -> Option<f64> {
    Some(
        world
            .query::<&Particles>()
            .iter(world)
            .map(|it| f64::from(it.len()))
            .sum(),
    )
}

fn build_pool(mut stage: Stage) {
    stage.look(Vec3::new(-3.4, 3.6, 5.2), Vec3::Y * 0.5);
    stage.ground(SLATE_800);
    stage.solid(
        "Floor",
        Cuboid::new(POOL.x, 0.02, POOL.z),
        STONE_200,
        Vec3::ZERO,
    );
    for (side, name) in [
        (Vec3::X, "East"),
        (Vec3::NEG_X, "West"),
        (Vec3::Z, "South"),
        (Vec3::NEG_Z, "North"),
    ] {
        let size = Vec3::select(side.cmpeq(Vec3::ZERO), POOL + 0.4, Vec3::splat(0.2)).with_y(0.7);
        stage.solid(
            format!("{name} wall"),
            Cuboid::from_size(size),
            STONE_300,
            side * (POOL / 2.0 + 0.1) + Vec3::Y * 0.35,
        );
    }
    let (mut water, mass) = (Particles::default(), 1000.0 * SPACING.powi(3));
    let block = Spawner {
        mass,
        ..Spawner::block(Vec3::new(0.6, 1.2, -0.2), Vec3::splat(1.8), SPACING)
    };
    if let Err(error) = water.spawn(&block, Dimensions::Three, 0) {
        error!("{error}");
    }
    let forces = (
        Environment::default(),
        Boundary::new(Vec3::Y * POOL.y / 2.0, POOL),
        Fluid::water(Dimensions::Three, SPACING, mass),
    );
    stage.part(
        "Water",
        (
            ParticleSystem::default(),
            water,
            forces,
            FluidSurface::default(),
            ParticleLook::new(ParticleStyle::Hidden),
        ),
    );
}

fn build_forge(mut stage: Stage) {
    stage.look(Vec3::new(3.0, 2.0, 7.0), Vec3::Y * 1.5);
    stage.ground(STONE_600);
    stage.solid(
        "Crucible",
        ConicalFrustum {
            radius_top: 0.4,
            radius_bottom: 0.55,
            height: 0.5,
        },
        STONE_800,
        Vec3::Y * 0.25,
    );
    let glow = PointLight {
        color: ORANGE_400.into(),
        intensity: 3e6,
        ..default()
    };
    stage.part("Glow", (glow, Transform::from_xyz(0.0, 1.6, 0.0)));
    stage.part(
        "Sparks",
        spray(Vec3::Y * 0.5, 7.0, [AMBER_100, ORANGE_500, RED_700]),
    );
}

/// A steady spray of sparks that bounce on the height of their source's foot.
pub(crate) fn spray(place: Vec3, speed: f32, colours: [Srgba; 3]) -> impl Bundle {
    let usual = Emitter::default();
    let spawner = Spawner {
        speed,
        size: 0.012,
        lifetime: 2.4,
        ..usual.spawner
    };
    let look = ParticleLook {
        streak: 0.03,
        brightness: 6.0,
        ..ParticleLook::new(ParticleStyle::Spark)
    };
    (
        (
            ParticleSystem::default(),
            Emitter {
                rate: 2500.0,
                spawner,
                ..usual
            },
            Transform::from_translation(place),
        ),
        (
            Environment::default(),
            Boundary::new(place + Vec3::Y * 49.5, Vec3::splat(100.0)),
        ),
        look.coloured(ColourBy::Age, colours),
    )
}
