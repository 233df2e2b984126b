//! The crowd that every case replicates.

use std::{f32::consts::TAU, time::Duration};

use bevy::prelude::*;
use cpu_time::ThreadTime;
use playfield::prelude::*;

/// In metres.
pub const STEP: f32 = 0.01;
pub const YAW_BITS: u32 = 12;

/// Goes at 1 to 4 m/s over rolling ground, turning all the time.
#[derive(Clone)]
pub struct Walker {
    pub position: Vec3,
    pub yaw: f32,
    speed: f32,
    turn_rate: f32,
    /// Half the side of the square that it stays in.
    reach: f32,
    rng: Rng,
}

pub fn crowd(count: usize, side: f32) -> Vec<Walker> {
    let walker = |seed| {
        let mut rng = Rng::new(seed as u64).fork(7);
        let position = Vec3::new(rng.unit() - 0.5, 0.0, rng.unit() - 0.5) * side;
        let (yaw, speed, turn_rate) = (
            rng.unit() * TAU,
            1.0 + 3.0 * rng.unit(),
            rng.unit() * 3.0 - 1.5,
        );
        let mut walker = Walker {
            position,
            yaw,
            speed,
            turn_rate,
            reach: side / 2.0,
            rng,
        };
        walker.walk(0.0);
        walker
    };
    (0..count).map(walker).collect()
}

impl Walker {
    pub fn walk(&mut self, seconds: f32) {
        if self.rng.chance(seconds / 2.0) {
            self.turn_rate = self.rng.unit() * 3.0 - 1.5;
        }
        self.yaw = (self.yaw + self.turn_rate * seconds).rem_euclid(TAU);
        let next = self.position.xz() + Vec2::from_angle(self.yaw) * self.speed * seconds;
        match next.abs().max_element() > self.reach {
            true => self.yaw += TAU / 2.0,
            false => {
                self.position = Vec3::new(
                    next.x,
                    2.0 * (next.x / 9.0).sin() * (next.y / 7.0).cos(),
                    next.y,
                )
            }
        }
    }
}

#[derive(Component, Clone, Default, PartialEq, Debug)]
pub struct Yaw(pub f32);

pub fn place_rule() -> Replicate<Transform> {
    Replicate::fields("place", |place: &mut Transform, fields| {
        fields.vec3(&mut place.translation, STEP)
    })
}

pub fn yaw_rule() -> Replicate<Yaw> {
    Replicate::fields("yaw", |yaw: &mut Yaw, fields| {
        fields.angle(&mut yaw.0, YAW_BITS)
    })
}

/// A crowd in a server's world.
pub struct Herd(pub Vec<(Entity, Walker)>);

impl Herd {
    pub fn spawn(world: &mut World, walkers: Vec<Walker>) -> Self {
        let spawn = |it: Walker| {
            let body = (
                Replicated::default(),
                Transform::from_translation(it.position),
                Yaw(it.yaw),
            );
            (world.spawn(body).id(), it)
        };
        Self(walkers.into_iter().map(spawn).collect())
    }

    pub fn walk(&mut self, world: &mut World, seconds: f32, moves: impl Fn(usize) -> bool) {
        let mut bodies = world.query::<(&mut Transform, &mut Yaw)>();
        for (_, (entity, walker)) in self.0.iter_mut().enumerate().filter(|it| moves(it.0)) {
            walker.walk(seconds);
            let (mut place, mut yaw) = bodies.get_mut(world, *entity).unwrap();
            (place.translation, yaw.0) = (walker.position, walker.yaw);
        }
    }
}

/// The CPU time of one update. Both sides' schedules run on this thread.
pub fn timed_update(app: &mut App) -> Duration {
    let start = ThreadTime::now();
    app.update();
    start.elapsed()
}

pub fn percentile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}
