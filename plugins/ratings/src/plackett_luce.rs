//! Algorithm 4 of Weng and Lin, "A Bayesian Approximation Method for Online Ranking" (2011).

use libm::{exp, log1p};

use crate::rules::{Lesson, Side, by_place};

/// The least share of its variance that a rating keeps.
pub(crate) const KAPPA: f64 = 1e-4;

pub(crate) fn lessons(sides: &[Side], beta: f64) -> Vec<Lesson> {
    let spread = sides
        .iter()
        .map(|it| it.variance + beta * beta)
        .sum::<f64>()
        .sqrt();
    let order = by_place(sides);
    let places: Vec<_> = order
        .chunk_by(|&a, &b| sides[a].place == sides[b].place)
        .collect();

    // Sums are kept as logarithms, since a strength is an exponential and may overflow.
    let mut contested_by = vec![f64::NEG_INFINITY; places.len() + 1];
    for (at, place) in places.iter().enumerate().rev() {
        let strengths = place.iter().map(|&it| sides[it].mean / spread);
        contested_by[at] = strengths.fold(contested_by[at + 1], add_logs);
    }

    let mut lessons: Vec<_> = sides
        .iter()
        .map(|_| Lesson {
            shift: 0.0,
            shrink: 0.0,
        })
        .collect();
    let (mut inverses, mut inverse_squares) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
    for (place, field) in places.iter().zip(contested_by) {
        inverses = add_logs(inverses, -field);
        inverse_squares = add_logs(inverse_squares, -2.0 * field);
        for &index in *place {
            // Its chances of taking this place and each better one, summed plain and squared.
            let strength = sides[index].mean / spread;
            let chances = exp(strength + inverses);
            let squares = exp(2.0 * strength + inverse_squares);
            let gamma = sides[index].variance.sqrt() / spread;
            lessons[index] = Lesson {
                shift: (1.0 / place.len() as f64 - chances) / spread,
                shrink: gamma * (chances - squares) / (spread * spread),
            };
        }
    }
    lessons
}

/// `ln(eᵃ + eᵇ)`.
fn add_logs(a: f64, b: f64) -> f64 {
    a.max(b) + log1p(exp(-(a - b).abs()))
}
