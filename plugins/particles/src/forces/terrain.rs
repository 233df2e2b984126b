use bevy::prelude::*;

use super::rebound;
use crate::authoring::*;

/// Makes particles bounce off the solid cells of `Obstacles`, such as a voxel world's blocks.
///
/// It covers the system's [`Boundary`](super::Boundary), up to 256 cells a side, or else 96 cells a
/// side round its entity. That space needs an `ObstacleAnchor` to be filled. A particle may pass
/// through a wall if it moves more than a cell in one substep.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
pub struct Terrain {
    /// Whether it acts.
    pub enabled: bool,
    /// The part of its speed into a cell with which a particle leaves it.
    #[reflect(@Limits(0.0, 1.0))]
    pub restitution: f32,
    /// How much a cell slows what slides along it.
    #[reflect(@Limits(0.0, 10.0))]
    pub friction: f32,
}

impl Default for Terrain {
    fn default() -> Self {
        Self {
            enabled: true,
            restitution: 0.1,
            friction: 0.1,
        }
    }
}

impl Force for Terrain {
    const ORDER: i32 = 50;

    fn is_enabled(&self) -> bool {
        self.enabled
    }

    #[inline(always)]
    fn correct<L: Lanes>(&self, me: &mut Body<L>, scene: &mut impl Surroundings<L>) {
        let (goal, radius) = (me.position, me.size.clamp(0.001, 0.49));
        let (mut at, velocity) = (scene.start(), me.velocity);
        // One that is buried rises.
        let is_buried = scene.is_solid(at);
        let (zero, one) = (me.num(0.0), me.num(1.0));
        let axes = [
            Vector::new(zero, one, zero),
            Vector::new(one, zero, zero),
            Vector::new(zero, zero, one),
        ];
        for &axis in &axes[..if L::IS_3D { 3 } else { 2 }] {
            let (from, to) = (at.dot(axis), goal.dot(axis));
            let cell = from.floor();
            let wall = inlined!(|side: f32| scene.is_solid(at + axis * side));
            let low = wall(-1.0).select(cell + radius, -1e30);
            let high = wall(1.0).select(cell + 1.0 - radius, 1e30);
            let stop = to.clamp(low, high);
            at += axis * (stop - from);
            me.velocity = rebound(
                me.velocity,
                (axis * (stop - to)).direction(),
                self.restitution,
                self.friction,
            );
        }
        scene.report_hit(
            Struck::Terrain,
            at,
            (!is_buried).keep(me.velocity - velocity),
        );
        me.position = is_buried.choose(scene.start() + Vec3::Y * (4.0 * me.step.dt), at);
        me.velocity = (!is_buried).keep(me.velocity);
    }
}
