//! Motion laid over a camera. It is there only while transforms are propagated, so it moves the
//! picture and the camera's children but never the aim.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use playfield_core::prelude::*;

use crate::{
    ControlSettings, ControlsSystems,
    follow::{CUT, share},
};

/// The half-life of the two lags through which a kick rises and returns.
const KICK_TIME: f32 = 0.045;
/// The speed at which a stride bobs in full.
const RUNNING: f32 = 4.5;
/// The furthest that a body camera trails, in radians.
const MAX_TRAIL: f32 = 0.35;

pub(crate) fn plugin(app: &mut App) {
    let lay = (take_jolts, lay_over)
        .chain()
        .after(ControlsSystems::Follow)
        .before(TransformSystems::Propagate);
    app.add_message::<Jolt>()
        .add_component_settings::<Shake>("controls.shake")
        .add_component_settings::<StrideBob>("controls.bob")
        .add_component_settings::<BodyCam>("controls.body_cam")
        .add_systems(
            PostUpdate,
            (lay, lift_off.after(TransformSystems::Propagate)),
        );
}

/// Something for each camera with a [`Shake`] to feel.
#[derive(Message, Debug, Clone, Copy, PartialEq)]
pub enum Jolt {
    /// Adds trauma, which is at most 1. The shake is its square.
    Trauma(f32),
    /// The same, less with distance.
    Blast {
        /// Where it is.
        position: Vec3,
        /// At its centre.
        trauma: f32,
        /// Beyond this it is not felt.
        radius: f32,
    },
    /// Throws the view right and up by so many degrees, from where it comes back.
    Kick(Vec2),
}

/// Lets a camera feel [`Jolt`]s.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[require(Motion)]
pub struct Shake {
    /// The most that it turns.
    #[reflect(@Limits(0.0, 20.0), @Unit("°"))]
    pub angle: f32,
    /// How fast it shakes.
    #[reflect(@Limits(1.0, 40.0), @Unit("Hz"))]
    pub rate: f32,
    /// How long full trauma takes to go.
    #[reflect(@Limits(0.05, 10.0), @Unit("s"))]
    pub recovery: f32,
}

impl Default for Shake {
    fn default() -> Self {
        Self {
            angle: 3.5,
            rate: 18.0,
            recovery: 0.9,
        }
    }
}

/// Bobs a first-person camera in step with how far it goes.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[require(Motion)]
pub struct StrideBob {
    /// How far it dips at each step.
    #[reflect(@Limits(0.0, 0.3), @Unit("m"))]
    pub depth: f32,
    /// From step to step.
    #[reflect(@Limits(0.2, 5.0), @Unit("m"))]
    pub stride: f32,
    /// Turn it off in the air.
    pub is_walking: bool,
}

impl Default for StrideBob {
    fn default() -> Self {
        Self {
            depth: 0.05,
            stride: 1.6,
            is_walking: true,
        }
    }
}

/// Makes a camera seem strapped to a chest: it trails each turn, leans into it, and breathes.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[require(Motion)]
pub struct BodyCam {
    /// The time in which it makes up half of a turn.
    #[reflect(@Limits(0.0, 0.5), @Unit("s"))]
    pub half_life: f32,
    /// How far it drifts at rest.
    #[reflect(@Limits(0.0, 5.0), @Unit("°"))]
    pub sway: f32,
}

impl Default for BodyCam {
    fn default() -> Self {
        Self {
            half_life: 0.06,
            sway: 0.6,
        }
    }
}

#[derive(Component, Default)]
#[require(Transform)]
struct Motion {
    /// The camera's own transform, while another lies over it.
    own: Option<Transform>,
    last: Option<Vec3>,
    trauma: f32,
    /// In degrees: what drives the kick, and what follows that.
    kick: [Vec2; 2],
    /// In steps, and how much of the bob there is.
    gait: (f32, f32),
    trailing: Quat,
}

/// Smooth, from −1 to 1, and different on each axis.
fn wobble(time: f64) -> Vec3 {
    let (cell, part) = (time as i64, time.fract() as f32);
    let [from, to] = [cell, cell + 1].map(|it| {
        let mut rng = Rng::new(0).fork(it);
        Vec3::from([(); 3].map(|()| rng.unit() * 2.0 - 1.0))
    });
    from.lerp(to, part * part * (3.0 - 2.0 * part))
}

fn take_jolts(
    mut jolts: MessageReader<Jolt>,
    mut cameras: Query<(&mut Motion, &GlobalTransform), With<Shake>>,
) {
    for &jolt in jolts.read() {
        for (mut motion, place) in &mut cameras {
            let (trauma, kick) = match jolt {
                Jolt::Trauma(trauma) => (trauma, Vec2::ZERO),
                Jolt::Blast {
                    position,
                    trauma,
                    radius,
                } => (
                    trauma * (1.0 - position.distance(place.translation()) / radius).max(0.0),
                    Vec2::ZERO,
                ),
                Jolt::Kick(degrees) => (0.0, degrees),
            };
            if trauma.is_finite() && kick.is_finite() {
                motion.trauma = (motion.trauma + trauma).clamp(0.0, 1.0);
                // The second lag peaks at 1/e of what the first is given.
                motion.kick[0] =
                    (motion.kick[0] + kick * std::f32::consts::E).clamp_length_max(120.0);
            }
        }
    }
}

impl Motion {
    /// Each of these gives a pitch, a yaw and a roll, in degrees.
    fn shake(&mut self, shake: &Shake, time: &Time<Real>) -> Vec3 {
        let seconds = time.delta_secs();
        self.trauma = (self.trauma - seconds / shake.recovery.max(0.01)).max(0.0);
        let (lags, [drive, turn]) = (seconds / KICK_TIME * std::f32::consts::LN_2, self.kick);
        self.kick = [drive, turn + drive * lags].map(|it| it * ops::exp(-lags));
        let noise = wobble(time.elapsed_secs_f64() * f64::from(shake.rate));
        noise * shake.angle * self.trauma * self.trauma + vec3(self.kick[1].y, -self.kick[1].x, 0.0)
    }

    fn trail(&mut self, camera: &BodyCam, aim: Quat, time: &Time<Real>) -> Vec3 {
        let eased = self
            .trailing
            .slerp(aim, share(camera.half_life, time.delta_secs()));
        self.trailing = aim.rotate_towards(eased, MAX_TRAIL);
        let (yaw, pitch, _) = (aim.inverse() * self.trailing).to_euler(EulerRot::YXZ);
        vec3(pitch, yaw, -0.35 * yaw).map(f32::to_degrees)
            + wobble(time.elapsed_secs_f64() * 0.6) * camera.sway
    }

    /// This one gives an offset in metres.
    fn bob(&mut self, bob: &StrideBob, walked: f32, seconds: f32) -> Vec3 {
        let (steps, amount) = &mut self.gait;
        let pace = (walked / seconds.max(1e-4) / RUNNING).min(1.0) * f32::from(bob.is_walking);
        (*steps, *amount) = (
            (*steps + walked / bob.stride.max(0.1)) % 2.0,
            amount.lerp(pace, share(0.1, seconds)),
        );
        vec3(ops::sin(*steps * PI), -1.0 - ops::cos(*steps * TAU), 0.0) * 0.5 * bob.depth * *amount
    }
}

fn lay_over(
    cameras: Query<(
        &mut Motion,
        &mut Transform,
        Option<&Shake>,
        Option<&StrideBob>,
        Option<Ref<BodyCam>>,
    )>,
    (settings, time): (Res<ControlSettings>, Res<Time<Real>>),
) {
    for (mut motion, mut place, shake, bob, body_cam) in cameras {
        let own = *place;
        let last = motion
            .last
            .replace(own.translation)
            .filter(|it| it.distance(own.translation) < CUT);
        if last.is_none() || body_cam.as_ref().is_some_and(Ref::is_added) {
            motion.trailing = own.rotation;
        }
        let walked = last.map_or(0.0, |it| it.xz().distance(own.translation.xz()));
        let offset = bob.map_or(Vec3::ZERO, |it| motion.bob(it, walked, time.delta_secs()));
        let turn = shake.map_or(Vec3::ZERO, |it| motion.shake(it, &time))
            + body_cam.map_or(Vec3::ZERO, |it| motion.trail(&it, own.rotation, &time));
        let is_seen = offset.length() > 1e-5 || turn.length() > 1e-4;
        if is_seen && !settings.reduced_motion {
            let [pitch, yaw, roll] = turn.to_array().map(f32::to_radians);
            motion.own = Some(own);
            place.translation += own.rotation * offset;
            place.rotation *= Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll);
        }
    }
}

fn lift_off(cameras: Query<(&mut Motion, &mut Transform)>) {
    for (mut motion, mut place) in cameras {
        motion.own.take().inspect(|&own| *place = own);
    }
}
