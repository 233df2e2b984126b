use bevy::math::Vec2;
use playfield_core::Rng;

use crate::model::{Incident, Turn};

const MAX_BLASTS: usize = 2048;

/// The make-up of a kind of explosion. Times are in turns.
struct Recipe {
    bursts: u32,
    radius: (f32, f32),
    duration: u32,
    scatter: f32,
    longest_delay: u32,
}

const IMPACT: Recipe = Recipe {
    bursts: 1,
    radius: (4.0, 40.0),
    duration: 25,
    scatter: 0.0,
    longest_delay: 0,
};
const DEATH: Recipe = Recipe {
    bursts: 15,
    radius: (6.0, 60.0),
    duration: 50,
    scatter: 20.0,
    longest_delay: 14,
};

/// An explosion. It ages in turns, so it slows and stops with the match.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Blast {
    /// Its centre.
    pub position: Vec2,
    /// Whether a tank blew up, rather than a bullet.
    pub is_death: bool,
    /// The match's clock in the turn in which it began.
    pub since: u64,
}

/// One ball of fire of a [`Blast`], at one moment.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Burst {
    /// Its centre.
    pub position: Vec2,
    /// Its radius.
    pub radius: f32,
    /// The share of its life that has passed.
    pub progress: f32,
}

impl Blast {
    /// Those that begin in `turn`.
    pub fn all_in(turn: &Turn, since: u64) -> impl Iterator<Item = Self> {
        turn.incidents.iter().filter_map(move |incident| {
            let (position, is_death) = match *incident {
                Incident::Hit { position, .. } | Incident::Burst { position } => (position, false),
                Incident::Death { victim } => (turn.tank(victim)?.position, true),
                Incident::Collision { .. } => return None,
            };
            Some(Self {
                position,
                is_death,
                since,
            })
        })
    }

    /// What there is to see of it, `age` turns after it began.
    pub fn bursts(self, age: f32) -> impl Iterator<Item = Burst> {
        let recipe = self.recipe();
        let mut dice = Rng::new(self.position.x.to_bits().into()).fork(self.position.y.to_bits());
        (0..recipe.bursts).filter_map(move |_| {
            let offset = (Vec2::new(dice.unit(), dice.unit()) * 2.0 - 1.0) * recipe.scatter;
            let delay = dice.range(0..=recipe.longest_delay as i32);
            let progress = (age - delay as f32) / recipe.duration as f32;
            (0.0..1.0).contains(&progress).then(|| Burst {
                position: self.position + offset,
                radius: recipe.radius.0 + (recipe.radius.1 - recipe.radius.0) * progress,
                progress,
            })
        })
    }

    fn recipe(self) -> &'static Recipe {
        if self.is_death { &DEATH } else { &IMPACT }
    }
}

pub(super) fn advance(blasts: &mut Vec<Blast>, turn: &Turn, clock: u64) {
    blasts.retain(|it| {
        clock - it.since <= u64::from(it.recipe().duration + it.recipe().longest_delay)
    });
    blasts.extend(Blast::all_in(turn, clock));
    blasts.drain(..blasts.len().saturating_sub(MAX_BLASTS));
}
