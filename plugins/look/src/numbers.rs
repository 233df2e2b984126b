//! Keeps the numbers that users give within their limits, and blends them.

use bevy::{
    prelude::*,
    reflect::{ReflectMut, ReflectRef},
};
use playfield_core::prelude::Limits;

/// `value` within its limits, and the lower one for what is not a number.
pub(crate) fn within(value: f32, least: f32, most: f32) -> f32 {
    value.max(least).min(most)
}

/// `value` with each number clamped to its field's [`Limits`], or else to those of the field that
/// holds it. NaN counts as zero.
pub(crate) fn within_limits<T: Reflect>(mut value: T) -> T {
    clamp(value.as_partial_reflect_mut(), None);
    value
}

fn clamp(value: &mut dyn PartialReflect, limits: Option<Limits>) {
    if let ReflectMut::Struct(fields) = value.reflect_mut() {
        let info = fields.get_represented_struct_info();
        for (index, field) in info.iter().flat_map(|it| it.iter()).enumerate() {
            if let Some(inner) = fields.field_at_mut(index) {
                clamp(inner, field.get_attribute().copied().or(limits));
            }
        }
    } else if let Some(Limits(least, most)) = limits {
        if let Some(number) = value.try_downcast_mut::<f32>() {
            let known = if number.is_nan() { 0.0 } else { *number };
            *number = known.clamp(least as f32, most as f32);
        } else if let Some(number) = value.try_downcast_mut::<u32>() {
            *number = (*number).clamp(least as u32, most as u32);
        }
    }
}

/// Moves each `f32` of `value` a `share` of the way to that of `goal`. The rest changes halfway.
pub(crate) fn blend(value: &mut dyn PartialReflect, goal: &dyn PartialReflect, share: f32) {
    if let (ReflectMut::Struct(fields), ReflectRef::Struct(goals)) =
        (value.reflect_mut(), goal.reflect_ref())
    {
        for index in 0..fields.field_len() {
            if let Some((inner, goal)) = fields.field_at_mut(index).zip(goals.field_at(index)) {
                blend(inner, goal, share);
            }
        }
    } else if let Some((number, goal)) =
        (value.try_downcast_mut::<f32>()).zip(goal.try_downcast_ref::<f32>())
    {
        *number = *number * (1.0 - share) + goal * share;
    } else if share >= 0.5 {
        value.apply(goal);
    }
}
