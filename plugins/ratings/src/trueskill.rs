//! Herbrich, Minka and Graepel, "TrueSkill: A Bayesian Skill Rating System" (2006), with a draw
//! margin of zero: expectation propagation along the chain of neighbours in the result.

use std::f64::consts::{FRAC_2_PI, SQRT_2};

use libm::{erfc, exp};

use crate::rules::{Lesson, Side, by_place};

const MOST_SWEEPS: usize = 200;
/// In deviations of a side's performance.
const SETTLED: f64 = 1e-9;

/// A Gaussian in the form in which multiplying two is adding them.
#[derive(Clone, Copy, Default)]
struct Belief {
    precision: f64,
    weighted_mean: f64,
}

impl Belief {
    fn new(mean: f64, variance: f64) -> Self {
        Self {
            precision: 1.0 / variance,
            weighted_mean: mean / variance,
        }
    }

    fn times(self, other: Self) -> Self {
        Self {
            precision: self.precision + other.precision,
            weighted_mean: self.weighted_mean + other.weighted_mean,
        }
    }

    fn mean_and_variance(self) -> (f64, f64) {
        (self.weighted_mean / self.precision, 1.0 / self.precision)
    }
}

/// A side's performance, and what its neighbours in the result say of it.
struct Link {
    prior: Belief,
    from_better: Belief,
    from_worse: Belief,
}

impl Link {
    fn posterior(&self) -> (f64, f64) {
        self.prior
            .times(self.from_better)
            .times(self.from_worse)
            .mean_and_variance()
    }
}

pub(crate) fn lessons(sides: &[Side], beta: f64) -> Vec<Lesson> {
    let order = by_place(sides);
    let link = |side: &Side| Link {
        prior: Belief::new(side.mean, side.variance + side.players as f64 * beta * beta),
        from_better: Belief::default(),
        from_worse: Belief::default(),
    };
    let mut links: Vec<_> = sides.iter().map(link).collect();
    for _ in 0..MOST_SWEEPS {
        let mut moved = 0.0_f64;
        for pair in order.windows(2).chain(order.windows(2).rev()) {
            let (better, worse) = (pair[0], pair[1]);
            let before = links[better].posterior().0;
            (links[better].from_worse, links[worse].from_better) = compare(
                links[better].prior.times(links[better].from_better),
                links[worse].prior.times(links[worse].from_worse),
                sides[better].place == sides[worse].place,
            );
            let step = links[better].posterior().0 - before;
            moved = moved.max(step.abs() * links[better].prior.precision.sqrt());
        }
        if moved < SETTLED {
            break;
        }
    }
    let lesson = |link: &Link| {
        let ((mean, variance), after) = (link.prior.mean_and_variance(), link.posterior());
        Lesson {
            shift: (after.0 - mean) / variance,
            shrink: (1.0 - after.1 / variance) / variance,
        }
    };
    links.iter().map(lesson).collect()
}

/// What the outcome between two neighbours says of each one's performance.
fn compare(better: Belief, worse: Belief, is_draw: bool) -> (Belief, Belief) {
    let (better, worse) = (better.mean_and_variance(), worse.mean_and_variance());
    let total = better.1 + worse.1;
    let lead = (better.0 - worse.0) / total.sqrt();
    let (shift, shrink) = match is_draw {
        true => (-lead, 1.0),
        false => truncation(lead),
    };
    let message = |(mean, variance): (f64, f64), sign: f64| {
        let left = total - variance * shrink;
        Belief {
            precision: shrink / left,
            weighted_mean: (mean * shrink + sign * shift * total.sqrt()) / left,
        }
    };
    (message(better, 1.0), message(worse, -1.0))
}

/// How far the mean rises, and what share of the variance goes, when a unit Gaussian round `mean`
/// is cut off below zero.
fn truncation(mean: f64) -> (f64, f64) {
    // Further out the tail underflows, and its series is exact enough.
    if mean < -30.0 {
        let square = mean * mean;
        return (-mean - (1.0 - 2.0 / square) / mean, 1.0 - 1.0 / square);
    }
    let shift = FRAC_2_PI.sqrt() * exp(-mean * mean / 2.0) / erfc(-mean / SQRT_2);
    (shift, shift * (shift + mean))
}
