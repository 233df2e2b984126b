use bevy::prelude::*;
use playfield_core::Rng;

/// A failing lamp goes out at most once in so many seconds, which keeps it to the three flashes in
/// any second that WCAG 2.3.1 allows.
const BEAT: f64 = 0.5;

/// How a lamp's brightness wavers. It follows from the seed and the time alone, so it needs no state
/// and is the same wherever those are.
#[derive(Reflect, Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Flicker {
    /// Not at all.
    #[default]
    Steady,
    /// Gently and all the time, as a flame does.
    Flame,
    /// It sags now and then, as on a bad supply.
    Brownout,
    /// It burns for a few seconds, then stutters and goes dark, as a worn tube does.
    Failing,
}

impl Flicker {
    /// The share of full brightness, from 0 to 1.
    pub fn level(self, seed: u32, seconds: f64) -> f32 {
        let rng = Rng::new(seed.into());
        let seconds = seconds + f64::from(rng.fork(-1).unit()) * 100.0;
        let roll = |key: i64, at: f64| rng.fork(key).fork(at.floor() as i64).unit();
        let noise = |key: i64, rate: f64| {
            let at = seconds * rate;
            let along = at.rem_euclid(1.0) as f32;
            roll(key, at).lerp(roll(key, at + 1.0), SmoothStepCurve.sample_clamped(along))
        };
        match self {
            Self::Steady => 1.0,
            Self::Flame => 1.0 - 0.2 * noise(0, 2.3) - 0.07 * noise(1, 9.0),
            Self::Brownout => 1.0 - 0.7 * noise(0, 1.1).powi(5) - 0.03 * noise(1, 7.0),
            Self::Failing => {
                let beat = seconds / BEAT;
                // Beats come in spells: good, stuttering or dead.
                let dark_share = match roll(0, beat / 4.0) {
                    ..0.45 => 0.0,
                    ..0.85 => 1.1 * roll(1, beat).powi(2) + 0.12,
                    _ => 1.0,
                };
                if (beat.rem_euclid(1.0) as f32) < dark_share {
                    0.03
                } else {
                    1.0
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failing_tube_is_often_dark_and_never_flashes_over_three_times_a_second() {
        for seed in 1..20 {
            let is_lit: Vec<_> = (0..12_000)
                .map(|at| Flicker::Failing.level(seed, f64::from(at) / 100.0) > 0.5)
                .collect();
            let changes = |run: &[bool]| run.windows(2).filter(|it| it[0] != it[1]).count();
            assert!(is_lit.windows(101).all(|second| changes(second) <= 6));
            assert!(changes(&is_lit) > 60);
            assert!((6000..11_000).contains(&is_lit.iter().filter(|it| **it).count()));
        }
    }

    #[test]
    fn a_level_follows_from_seed_and_time_and_stays_in_range() {
        for flicker in [Flicker::Flame, Flicker::Brownout] {
            let run = |seed| {
                (0..500)
                    .map(|at| flicker.level(seed, f64::from(at) * 0.07))
                    .collect::<Vec<_>>()
            };
            assert_eq!(run(3), run(3));
            assert_ne!(run(3), run(4));
            assert!(run(3).iter().all(|it| (0.2..=1.0).contains(it)));
        }
    }
}
