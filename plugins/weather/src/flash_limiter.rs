use std::collections::VecDeque;

/// A little over the guideline's second, for frames that are shown late.
const WINDOW: f64 = 1.1;
/// With the rise and its fall that makes five, which divide a second into at most six changes.
const TURNS_BEFORE_A_RISE: usize = 3;

/// Keeps a brightness to three flashes in any second, as WCAG 2.3.1 asks. A flash is a pair of
/// opposite changes; this counts them however small they are.
///
/// The brightness may always fall. A rise that would be one too many is left out.
#[derive(Debug, Default, Clone)]
pub struct FlashLimiter {
    level: f32,
    is_rising: bool,
    /// When the level last changed direction.
    turns: VecDeque<f64>,
}

impl FlashLimiter {
    /// The brightness to show at `seconds` of real time, when `wanted` is asked for.
    pub fn limit(&mut self, wanted: f32, seconds: f64) -> f32 {
        while self
            .turns
            .pop_front_if(|it| seconds - *it > WINDOW)
            .is_some()
        {}
        let rises = wanted > self.level;
        // A level that stands still has ended its rise, or it could climb in endless steps.
        if rises != self.is_rising {
            if rises && self.turns.len() > TURNS_BEFORE_A_RISE {
                return self.level;
            }
            self.turns.push_back(seconds);
            self.is_rising = rises;
        }
        self.level = wanted;
        wanted
    }
}
