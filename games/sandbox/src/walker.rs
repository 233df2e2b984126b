//! How a player moves. The server and the predicting client run this same code.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;
use playfield::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Mode;

pub(crate) const BODY: VoxelBody = VoxelBody {
    width: 0.64,
    height: 1.8,
};
pub(crate) const EYES: Vec3 = BODY.eyes();

// Speeds are in blocks a second.
const WALK_SPEED: f32 = 4.75;
const SPRINT_SPEED: f32 = 6.18;
const FLY_SPEED: f32 = 7.0;
const FLY_SPRINT_SPEED: f32 = 21.0;
const JUMP_SPEED: f32 = 7.5;
const MAX_FALL_SPEED: f32 = 60.0;
const GRAVITY: f32 = 24.0;
const SWIM_SPEED: f32 = 3.0;
/// Downwards: adrift, and diving.
const SINK_SPEEDS: [f32; 2] = [1.0, 3.5];
const CURRENT_SPEED: f32 = 1.4;
/// How quickly water brings a body to its own pace, in a second.
const WATER_DRAG: f32 = 7.0;
/// Where water must reach for a body to swim, from the feet.
const WAIST: Vec3 = Vec3::new(0.0, 0.9, 0.0);
/// The highest ledge that is walked up: a slab or a stair.
const STEP: f32 = 0.55;
/// How far a player stuck in a block is lifted.
const MAX_LIFT: f32 = 1.25;
/// How far above or below the world a player can get.
const OUTER_SPACE: f32 = 64.0;
/// How far from the origin a player can get. Much further, an `f32` could not hold one tick's step.
pub(crate) const BORDER: f32 = 250_000.0;

/// Where a player looks, in radians.
#[derive(Component, Serialize, Deserialize, Debug, Default, Clone, Copy, PartialEq)]
pub struct Aim {
    /// Anticlockwise from north (−Z), seen from above.
    pub yaw: f32,
    /// Upwards from level.
    pub pitch: f32,
}

impl Aim {
    /// The rotation of a head or a camera.
    pub fn rotation(self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0)
    }

    /// A movement to the right and forwards, as one along X and Z.
    pub(crate) fn turn(self, movement: Vec2) -> Vec2 {
        Rot2::radians(-self.yaw) * Vec2::new(movement.x, -movement.y)
    }
}

/// What a player asks of one tick.
#[derive(Serialize, Deserialize, Debug, Default, Clone, Copy)]
pub(crate) struct Stride {
    /// Along X and Z. The client turns it by the yaw, as sines differ between machines.
    pub direction: Vec2,
    pub jump: bool,
    pub sink: bool,
    pub sprint: bool,
    /// Where they look and whether they fly. A client that cannot say leaves both as they are.
    pub stance: Option<(Aim, bool)>,
    /// The slot of the hotbar that is in hand.
    pub slot: u8,
    /// The block that they are breaking.
    pub strikes: Option<IVec3>,
}

impl NetInput for Stride {
    const NAME: &str = "sandbox.stride/3";

    fn clear_presses(&mut self) {
        self.jump = false;
    }
}

/// A player's body in motion.
#[derive(Component, Serialize, Deserialize, Debug, Default, Clone, Copy, PartialEq)]
#[require(Aim, VoxelBody = BODY)]
pub struct Walker {
    /// The middle of the bottom of the body.
    pub feet: Vec3,
    /// Upwards, in blocks a second.
    pub rise: f32,
    /// Whether it stands on a block.
    pub on_ground: bool,
    /// Whether gravity is off.
    pub flying: bool,
    /// Whether water reaches its waist.
    pub is_swimming: bool,
    /// As of its last step. The local player's [`Aim`] component is ahead of this.
    pub aim: Aim,
}

impl Walker {
    /// Nothing moves until the ground under it has loaded.
    pub(crate) fn can_step(&self, world: &VoxelWorld) -> bool {
        world.column(ColumnPos::containing(self.feet)).is_some()
    }

    pub(crate) fn step(&mut self, stride: Stride, mode: Mode, world: &VoxelWorld, seconds: f32) {
        if world.is_obstructed(BODY, self.feet) {
            let floors = [1.0, 2.0].map(|up| self.feet.with_y(self.feet.y.floor() + up));
            let free =
                |&feet: &Vec3| feet.y - self.feet.y <= MAX_LIFT && !world.is_obstructed(BODY, feet);
            self.feet = floors.into_iter().find(free).unwrap_or(self.feet);
        }

        if let Some((Aim { yaw, pitch }, flying)) = stride.stance {
            let (yaw, pitch) = (yaw % TAU, pitch.clamp(-FRAC_PI_2, FRAC_PI_2));
            (self.aim, self.flying) = (Aim { yaw, pitch }, flying);
        }
        self.flying &= mode == Mode::Creative;
        self.is_swimming = !self.flying && world.liquid_at(self.feet + WAIST).is_some();
        let speed = match (self.flying, stride.sprint) {
            _ if self.is_swimming => SWIM_SPEED,
            (false, false) => WALK_SPEED,
            (false, true) => SPRINT_SPEED,
            (true, false) => FLY_SPEED,
            (true, true) => FLY_SPRINT_SPEED,
        };
        self.rise = if self.flying {
            (f32::from(stride.jump) - f32::from(stride.sink)) * speed
        } else if self.is_swimming {
            let sinking = -SINK_SPEEDS[usize::from(stride.sink)];
            let pace = if stride.jump { SWIM_SPEED } else { sinking };
            self.rise + (pace - self.rise) * (WATER_DRAG * seconds).min(1.0)
        } else if self.on_ground && stride.jump {
            JUMP_SPEED
        } else {
            (self.rise - GRAVITY * seconds).max(-MAX_FALL_SPEED)
        };

        let across = stride
            .direction
            .clamp(Vec2::splat(-1e6), Vec2::splat(1e6))
            .clamp_length_max(1.0)
            * speed;
        let carried = match self.flying {
            true => Vec2::ZERO,
            false => world.current_at(self.feet).xz() * CURRENT_SPEED,
        };
        let across = across + carried;
        let motion = Vec3::new(across.x, self.rise, across.y) * seconds;
        let moved = world.move_body_stepping(BODY, self.feet, motion, STEP);
        self.on_ground = moved.blocked.y && self.rise < 0.0;
        self.rise = if moved.blocked.y { 0.0 } else { self.rise };
        let is_at_bank = (moved.blocked.x || moved.blocked.z) && !self.flying;
        if is_at_bank && stride.jump && world.liquid_at(moved.feet).is_some() {
            // Hauls a swimmer out.
            self.rise = self.rise.max(JUMP_SPEED * 0.7);
        }
        self.feet = moved.feet.clamp(Vec3::splat(-BORDER), Vec3::splat(BORDER));

        // Whoever falls out of the world comes back in from above.
        let ceiling = world.height().blocks() as f32 + OUTER_SPACE;
        if !(-OUTER_SPACE..=ceiling).contains(&self.feet.y) {
            self.feet.y = ceiling;
        }
    }
}
