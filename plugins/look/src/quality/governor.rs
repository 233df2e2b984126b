//! Chooses a tier from frame times. It knows nothing of Bevy.

use std::ops::RangeInclusive;

use super::QualityTier;

/// Frames are judged in batches of at least this many seconds and this many frames.
const BATCH: (f32, usize) = (1.0, 5);
/// A batch is slow above this share of the budget.
const SLOW: f32 = 1.1;
/// Below this share of the budget there is room for the next tier.
const ROOMY: f32 = 0.7;
/// Frame times that are within this share of each other count as the same.
const LOCKED: f32 = 0.95;
/// A pace that no tier improves on is over after so many seconds within the budget.
const RECOVERY: f32 = 5.0;
/// The good seconds before a step up: with room in sight, and as a trial.
const PATIENCE: (f32, f32) = (3.0, 10.0);
/// Each time that a tier proves too slow, the wait for it grows by this factor.
const BACK_OFF: f32 = 4.0;
const MOST_FAILURES: i32 = 5;
/// After this many seconds within the budget, what went wrong before is forgotten.
const FORGIVENESS: f32 = 300.0;
/// Loading excuses slow frames for this many seconds. A world that streams may never stop.
const LONGEST_LOAD: f32 = 15.0;

/// One frame, in seconds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Frame {
    pub interval: f32,
    /// The part of `interval` that was not spent asleep on purpose.
    pub busy: f32,
    pub is_loading: bool,
}

pub(super) struct Governor {
    tier: QualityTier,
    range: RangeInclusive<QualityTier>,
    /// The seconds that a frame may take.
    budget: f32,
    /// The display's period. Where a frame takes that long, only a trial shows the room.
    pub refresh: f32,
    batch: Vec<Frame>,
    batch_seconds: f32,
    loading_seconds: f32,
    /// The batch after a change holds the building of pipelines.
    is_settling: bool,
    was_slow: bool,
    good_seconds: f32,
    seconds_in_budget: f32,
    failures: [i32; QualityTier::ALL.len()],
    /// Where the present run of steps down began, and the frame time there.
    descent: Option<(QualityTier, f32)>,
    /// A frame time over the budget that no tier improves on.
    tolerated: f32,
}

impl Governor {
    pub fn new(start: QualityTier, range: RangeInclusive<QualityTier>, budget: f32) -> Self {
        Self {
            tier: start.max(*range.start()).min(*range.end()),
            range,
            budget,
            refresh: budget,
            batch: Vec::new(),
            batch_seconds: 0.0,
            loading_seconds: 0.0,
            is_settling: true,
            was_slow: false,
            good_seconds: 0.0,
            seconds_in_budget: 0.0,
            failures: Default::default(),
            descent: None,
            tolerated: 0.0,
        }
    }

    pub fn tier(&self) -> QualityTier {
        self.tier
    }

    pub fn has_terms(&self, range: &RangeInclusive<QualityTier>, budget: f32) -> bool {
        self.range == *range && self.budget == budget
    }

    pub fn observe(&mut self, frame: Frame) {
        if !(frame.interval.is_finite() && frame.interval > 0.0) {
            return;
        }
        if frame.is_loading {
            self.loading_seconds += frame.interval;
            if self.loading_seconds < LONGEST_LOAD {
                return;
            }
        } else {
            self.loading_seconds = (self.loading_seconds - frame.interval).clamp(0.0, LONGEST_LOAD);
        }
        self.batch.push(frame);
        self.batch_seconds += frame.interval;
        if self.batch_seconds < BATCH.0 || self.batch.len() < BATCH.1 {
            return;
        }
        // The slowest tenth are hitches, which no tier cures. A median would miss vsync's dropped frames.
        self.batch.sort_by(|a, b| a.interval.total_cmp(&b.interval));
        let usual = &self.batch[..self.batch.len() * 9 / 10];
        let sum = |part: fn(&Frame) -> f32| usual.iter().map(part).sum::<f32>();
        let (seconds, busy) = (sum(|it| it.interval), sum(|it| it.busy));
        let count = usual.len() as f32;
        self.batch.clear();
        self.batch_seconds = 0.0;
        if !std::mem::take(&mut self.is_settling) {
            self.judge(seconds / count, busy / count, seconds / 0.9);
        }
    }

    fn judge(&mut self, interval: f32, busy: f32, seconds: f32) {
        let is_in_budget = interval <= self.budget * SLOW;
        self.seconds_in_budget = (self.seconds_in_budget + seconds) * f32::from(is_in_budget);
        if self.seconds_in_budget > FORGIVENESS {
            self.failures[self.tier as usize] = 0;
        }
        if self.seconds_in_budget > RECOVERY {
            self.tolerated = 0.0;
        }
        if interval > self.budget.max(self.tolerated) * SLOW {
            self.good_seconds = 0.0;
            if std::mem::replace(&mut self.was_slow, true) {
                self.step_down(interval);
            }
            return;
        }
        (self.was_slow, self.descent) = (false, None);
        self.good_seconds += seconds;
        let patience = match busy / self.budget {
            ..ROOMY => PATIENCE.0,
            LOCKED.. if is_in_budget => PATIENCE.1,
            _ if (LOCKED..SLOW).contains(&(busy / self.refresh)) && is_in_budget => PATIENCE.1,
            _ => {
                self.good_seconds = 0.0;
                return;
            }
        };
        let next = self.tier.above();
        let wait = patience * BACK_OFF.powi(self.failures[next as usize]);
        if self.tier < *self.range.end() && self.good_seconds >= wait {
            self.change_to(next);
        }
    }

    fn step_down(&mut self, interval: f32) {
        let (top, interval_there) = *self.descent.get_or_insert((self.tier, interval));
        if self.tier > *self.range.start() {
            let failures = &mut self.failures[self.tier as usize];
            *failures = MOST_FAILURES.min(*failures + 1);
            self.change_to(self.tier.below());
        } else {
            self.descent = None;
            // The CPU or the display sets the pace, so the picture was given up for nothing.
            if top > self.tier && interval > interval_there * LOCKED {
                self.tolerated = interval_there;
                self.change_to(top);
            }
        }
    }

    fn change_to(&mut self, tier: QualityTier) {
        (self.tier, self.is_settling, self.was_slow) = (tier, true, false);
        (self.good_seconds, self.seconds_in_budget) = (0.0, 0.0);
    }
}

#[cfg(test)]
mod tests {
    use super::{QualityTier::*, *};

    const REFRESH: f32 = 1.0 / 60.0;

    fn frame(interval: f32) -> Frame {
        Frame {
            interval,
            busy: interval,
            is_loading: false,
        }
    }

    fn with_vsync(cost: f32) -> Frame {
        frame((cost / REFRESH).ceil() * REFRESH)
    }

    /// The seconds of a frame at `tier`, given the milliseconds from `Low` to `Ultra`.
    fn cost(tier: QualityTier, milliseconds: [f32; 4]) -> f32 {
        milliseconds[tier as usize - 1] / 1e3
    }

    /// Each change of tier in so many seconds from `High`, with its time.
    fn play(
        seconds: f32,
        mut machine: impl FnMut(QualityTier, f32) -> Frame,
    ) -> Vec<(QualityTier, f32)> {
        let mut governor = Governor::new(High, Low..=Ultra, REFRESH);
        let (mut now, mut changes) = (0.0, Vec::new());
        while now < f64::from(seconds) {
            let tier = governor.tier();
            let frame = machine(tier, now as f32);
            governor.observe(frame);
            now += f64::from(frame.interval);
            if governor.tier() != tier {
                changes.push((governor.tier(), now as f32));
            }
        }
        changes
    }

    fn tiers(changes: &[(QualityTier, f32)]) -> Vec<QualityTier> {
        changes.iter().map(|it| it.0).collect()
    }

    #[test]
    fn a_faster_display_than_the_target_does_not_hide_the_room() {
        let mut governor = Governor::new(Low, Low..=High, REFRESH);
        governor.refresh = 1.0 / 75.0;
        (0..75 * 30).for_each(|_| governor.observe(frame(1.0 / 75.0)));
        assert_eq!(governor.tier(), High);
    }

    #[test]
    fn a_stall_that_has_passed_does_not_excuse_a_heavy_scene() {
        let changes = play(120.0, |tier, now| match now {
            ..20.0 => frame(0.04),
            ..40.0 => frame(0.015),
            _ => frame(cost(tier, [10.0, 15.0, 40.0, 70.0])),
        });
        assert_eq!(tiers(&changes), [Medium, Low, High, Medium]);
    }

    #[test]
    fn a_slow_machine_steps_down_to_what_fits_and_stays() {
        let changes = play(3600.0, |tier, _| {
            frame(cost(tier, [13.0, 24.0, 40.0, 70.0]))
        });
        assert_eq!(tiers(&changes), [Medium, Low]);
        assert!(changes[1].1 < 8.0, "{changes:?}");
    }

    #[test]
    fn room_that_vsync_hides_is_found_by_trial() {
        let costs = [2.0, 3.0, 5.0, 9.0];
        let hidden = play(60.0, |tier, _| with_vsync(cost(tier, costs)));
        let seen = play(60.0, |tier, _| frame(cost(tier, costs)));
        assert_eq!([tiers(&hidden), tiers(&seen)], [[Ultra], [Ultra]]);
        assert!(seen[0].1 < hidden[0].1);
    }

    #[test]
    fn the_pacers_sleep_counts_as_room() {
        let changes = play(6.0, |_, _| Frame {
            busy: 0.004,
            ..frame(REFRESH)
        });
        assert_eq!(tiers(&changes), [Ultra]);
    }

    #[test]
    fn a_failed_step_up_is_tried_ever_more_seldom() {
        let changes = play(3600.0, |tier, _| {
            with_vsync(cost(tier, [5.0, 8.0, 14.0, 19.0]))
        });
        let trials: Vec<_> = changes.chunks(2).map(|it| (it[0].1, it[1].1)).collect();
        assert!((2..=5).contains(&trials.len()), "{changes:?}");
        assert!(trials.iter().all(|(up, down)| down - up < 4.0));
        assert!(trials.windows(2).all(|it| it[1].0 > it[0].0 * 3.0));
    }

    #[test]
    fn a_scene_that_is_light_and_heavy_by_turns_does_not_flap() {
        let changes = play(3600.0, |tier, now| {
            let load = if now % 20.0 < 10.0 { 0.5 } else { 1.0 };
            frame(load * cost(tier, [6.0, 10.0, 15.0, 24.0]))
        });
        assert_eq!(tiers(&changes), [Ultra, High]);
    }

    #[test]
    fn hitches_and_loading_change_nothing() {
        let mut count = 0;
        let changes = play(120.0, |_, now| {
            count += 1;
            match count % 40 {
                _ if now < 10.0 => Frame {
                    is_loading: true,
                    ..frame(0.2)
                },
                _ if count == 2000 => frame(4.0),
                0 => frame(0.15),
                _ => frame(0.014),
            }
        });
        assert_eq!(changes, []);
    }

    #[test]
    fn endless_loading_excuses_nothing() {
        let changes = play(30.0, |tier, _| Frame {
            is_loading: true,
            ..frame(cost(tier, [8.0, 14.0, 30.0, 50.0]))
        });
        assert_eq!(tiers(&changes), [Medium]);
    }

    #[test]
    fn a_game_bound_by_the_cpu_gets_its_picture_back() {
        let changes = play(3600.0, |_, _| frame(0.025));
        assert_eq!(tiers(&changes), [Medium, Low, High]);
    }

    #[test]
    fn frames_without_a_length_are_ignored() {
        let mut governor = Governor::new(High, Low..=Ultra, REFRESH);
        for interval in [f32::NAN, 0.0, -1.0, f32::INFINITY].repeat(100) {
            governor.observe(frame(interval));
        }
        assert_eq!((governor.tier(), governor.batch.len()), (High, 0));
    }
}
