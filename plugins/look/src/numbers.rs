/// `value` within its limits, and the lower one for what is not a number.
pub(crate) fn within(value: f32, least: f32, most: f32) -> f32 {
    value.max(least).min(most)
}
