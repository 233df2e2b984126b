use std::time::Duration;

/// Recognises two presses in quick succession.
#[derive(Debug, Default, Clone)]
pub struct DoubleTap {
    was_down: bool,
    first_press: Option<Duration>,
}

impl DoubleTap {
    /// The longest time between the two presses.
    pub const WINDOW: Duration = Duration::from_millis(320);

    /// Call this on each frame. It is true on the frame of a second press.
    pub fn update(&mut self, is_down: bool, now: Duration) -> bool {
        let was_down = std::mem::replace(&mut self.was_down, is_down);
        if !is_down || was_down {
            return false;
        }
        let second = (self.first_press).is_some_and(|first| now - first <= Self::WINDOW);
        self.first_press = (!second).then_some(now);
        second
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_second_of_two_quick_presses_counts() {
        let mut tap = DoubleTap::default();
        let mut press_at = |millis| {
            let now = Duration::from_millis(millis);
            let counted = tap.update(true, now);
            assert!(!tap.update(true, now) && !tap.update(false, now));
            counted
        };
        let counted = [0, 400, 700, 800, 900].map(&mut press_at);
        assert_eq!(counted, [false, false, true, false, true]);
    }
}
