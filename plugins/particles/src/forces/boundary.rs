use bevy::prelude::*;

use crate::{Domain, authoring::*};

/// A box round the particles. The neighbour search fits itself to it, so give a large system one
/// even if its mode is `Open`.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
pub struct Boundary {
    /// Whether it acts.
    pub enabled: bool,
    /// What happens at a wall.
    pub mode: BoundaryMode,
    /// Its middle.
    #[reflect(@Limits(-1e9, 1e9))]
    pub centre: Vec3,
    /// Its extent along each axis.
    #[reflect(@Limits(0.0001, 1e9))]
    pub size: Vec3,
    /// The part of its speed into a wall with which a particle leaves it.
    #[reflect(@Limits(0.0, 1.0))]
    pub restitution: f32,
    /// How much a wall slows what slides along it.
    #[reflect(@Limits(0.0, 10.0))]
    pub friction: f32,
    /// How far from a wall its push begins.
    #[reflect(@Limits(0.0, 1e6))]
    pub repel_distance: f32,
    /// The push at the wall itself.
    #[reflect(@Limits(0.0, 1e6), @Unit("m/s²"))]
    pub repel_strength: f32,
}

/// What happens at a wall.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
pub enum BoundaryMode {
    /// Particles bounce.
    Bounce,
    /// They come back through the opposite wall, and feel their neighbours there.
    Wrap,
    /// They die once wholly outside.
    Kill,
    /// They pass.
    Open,
}

impl Default for Boundary {
    fn default() -> Self {
        Self::new(Vec3::new(0.0, 2.0, 0.0), Vec3::splat(4.0))
    }
}

impl Boundary {
    /// Walls that particles bounce off.
    pub fn new(centre: Vec3, size: Vec3) -> Self {
        Self {
            enabled: true,
            mode: BoundaryMode::Bounce,
            centre,
            size,
            restitution: 0.3,
            friction: 0.1,
            repel_distance: 0.0,
            repel_strength: 0.0,
        }
    }

    /// The same box with another mode.
    #[must_use]
    pub fn with_mode(self, mode: BoundaryMode) -> Self {
        Self { mode, ..self }
    }
}

impl Force for Boundary {
    const ORDER: i32 = 100;

    fn is_enabled(&self) -> bool {
        self.enabled
    }

    fn domain(&self) -> Option<Domain> {
        Some(Domain {
            centre: self.centre,
            size: self.size,
            wraps: self.mode == BoundaryMode::Wrap,
            has_walls: self.mode == BoundaryMode::Bounce,
        })
    }

    #[inline(always)]
    fn push<L: Lanes>(&self, me: &Body<L>, _: &mut impl Around<L>, change: &mut Change<L>) {
        if self.repel_strength > 0.0 {
            let (offset, softness) = (
                me.position - self.centre,
                self.repel_distance.max(1e-9).recip(),
            );
            let push = inlined!(|gap: Num<L>| (1.0 - (gap - me.size) * softness).clamp(0.0, 1.0));
            let [low, high] = [
                (offset + self.size / 2.0).map(push),
                (-offset + self.size / 2.0).map(push),
            ];
            change.accelerate((low - high) * self.repel_strength);
        }
    }

    #[inline(always)]
    fn correct<L: Lanes>(&self, me: &mut Body<L>, scene: &mut impl Surroundings<L>) {
        let (offset, half, size) = (
            me.position - self.centre,
            me.vector(self.size / 2.0),
            me.size,
        );
        let beyond = inlined!(|margin: Num<L>| {
            offset.zip(
                half,
                #[inline(always)]
                |part, half| {
                    let room = (half + margin).max(0.0);
                    part - part.clamp(-room, room)
                },
            )
        });
        match self.mode {
            BoundaryMode::Bounce => {
                let beyond = beyond(-size);
                me.position -= beyond;
                let velocity = me.velocity;
                me.velocity -= beyond.length_squared().gt(0.0).then(
                    #[inline(always)]
                    || {
                        // Each axis bounces by itself, so that a corner gives back what its walls would.
                        let inwards = velocity.zip(
                            beyond,
                            #[inline(always)]
                            |speed, beyond| (speed * beyond).gt(0.0).keep(speed),
                        );
                        let (blow, sliding) =
                            (inwards * (1.0 + self.restitution), velocity - inwards);
                        blow + sliding.clamp_length(blow.length() * self.friction)
                    },
                );
                scene.report_hit(Struck::Boundary, me.position, me.velocity - velocity);
            }
            BoundaryMode::Wrap => {
                let laps = (offset.scaled(self.size.recip()) + Vec3::splat(0.5)).map(Num::floor);
                me.position -= laps.scaled(self.size);
            }
            BoundaryMode::Kill => {
                me.mass = beyond(size).length_squared().gt(0.0).select(0.0, me.mass)
            }
            BoundaryMode::Open => {}
        }
    }
}
