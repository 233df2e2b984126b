//! A force of your own, written once for CPU and GPU: kinds of particle that chase and shun each
//! other, and so form living cells. Try `--exec 'set life.Cells.chase 0'`.

use bevy::{
    camera::ScalingMode, color::palettes::tailwind::*, post_process::bloom::Bloom, prelude::*,
};
use playfield::{particles::authoring::*, prelude::*};

/// A particle's mass stands for its kind.
#[derive(Component, Reflect, Clone)]
struct Life {
    /// How far a particle is felt.
    #[reflect(@Limits(0.0, 2.0))]
    radius: f32,
    /// How strongly like draws like.
    #[reflect(@Limits(-10.0, 10.0))]
    kinship: f32,
    /// How strongly each kind follows the next, which flees it.
    #[reflect(@Limits(-10.0, 10.0))]
    chase: f32,
}

impl Force for Life {
    #[inline(always)]
    fn push<L: Lanes>(&self, me: &Body<L>, around: &mut impl Around<L>, change: &mut Change<L>) {
        change.accelerate(around.sum(
            self.radius,
            #[inline(always)]
            |other| {
                let (far, apart) = (
                    other.distance() * self.radius.recip(),
                    (other.mass - me.mass) * 1.2566,
                );
                let liking = apart.cos() * self.kinship + apart.sin() * self.chase;
                let pull = liking * (1.0 - (far * 2.0 - 1.3).abs() * 1.43);
                other.direction() * far.lt(0.3).select(6.0 - far * 20.0, -pull)
            },
        ));
    }
}

fn main() -> AppExit {
    playfield::launch("Custom force")
        .add_force::<Life>("life")
        .insert_resource(ClearColor(Color::srgb(0.01, 0.012, 0.025)))
        .add_systems(Startup, spawn_cells)
        .run()
}

fn spawn_cells(mut commands: Commands) -> Result {
    let (size, mut cells) = (Vec3::new(16.0, 9.0, 1.0), Particles::default());
    for (colour, kind) in [ROSE_500, AMBER_400, EMERALD_400, SKY_400, VIOLET_500]
        .into_iter()
        .zip(1_u8..)
    {
        let spawner = Spawner {
            count: 5000,
            shape: Shape::Box { size },
            size: 0.03,
            mass: kind.into(),
            colours: vec![colour],
            ..default()
        };
        cells.add_all(spawner.particles(Dimensions::Two, kind.into()))?;
    }
    commands.spawn((
        Name::new("Cells"),
        ParticleSystem::flat(),
        cells,
        Life {
            radius: 0.4,
            kinship: 0.7,
            chase: 0.35,
        },
        Environment {
            gravity: 0.0,
            drag: 14.0,
            ..default()
        },
        Boundary::new(Vec3::ZERO, size).with_mode(BoundaryMode::Wrap),
        ParticleLook {
            brightness: 1.6,
            ..ParticleLook::new(ParticleStyle::Spark)
        },
    ));
    let scaling_mode = ScalingMode::AutoMax {
        max_width: size.x,
        max_height: size.y,
    };
    let lens = Projection::Orthographic(OrthographicProjection {
        scaling_mode,
        ..OrthographicProjection::default_3d()
    });
    commands.spawn((
        Camera3d::default(),
        Bloom::NATURAL,
        lens,
        Transform::from_xyz(0.0, 0.0, 10.0),
    ));
    Ok(())
}
