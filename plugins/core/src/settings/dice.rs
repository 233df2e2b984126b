//! Seeded rolls of settings, to find values that nobody would have tried.

use std::collections::BTreeSet;

use bevy::prelude::*;

use super::{
    Change, Field, Holder, Limits, Number, Offer, SettingError, SettingsRegistry, Slot, Tuning,
    as_colour, colour_like, concrete, is_under, parts, replace_part,
};
use crate::{ColourRamp, NumberCurve, Rng};

/// The settings `dice`.
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
pub struct Dice {
    /// The seed of the next roll.
    pub seed: u32,
    /// How far a roll may stray from the default; 1 reaches the whole range.
    #[reflect(@Limits(0.0, 1.0))]
    pub spread: f32,
    /// The paths that rolls leave alone, with all under them.
    #[reflect(ignore)]
    pub locks: BTreeSet<String>,
}

impl Default for Dice {
    fn default() -> Self {
        Self {
            seed: 1,
            spread: 0.5,
            locks: default(),
        }
    }
}

/// New values for the numbers, colours, ramps and curves under `prefix` that are not locked.
///
/// They stray from the defaults, so a seed gives the same values whatever was rolled before.
pub fn roll(world: &World, prefix: &str, seed: u32) -> Result<Vec<Change>, SettingError> {
    let registry = world.resource::<SettingsRegistry>();
    let holders = match Holder::find(world, prefix) {
        Ok(holder) => vec![holder],
        Err(_) => (Holder::registered(world))
            .filter(|it| is_under(it.prefix(), prefix) || is_under(prefix, it.prefix()))
            .filter(|it| !registry.is_passing(it.prefix()))
            .collect(),
    };
    if holders.is_empty() {
        return Err(SettingError::unknown(prefix).with_suggestion(world));
    }
    let (dice, types) = (
        world.resource::<Dice>(),
        world.resource::<AppTypeRegistry>().clone(),
    );
    let mut changes = Vec::new();
    for holder in &holders {
        let fields = Field::all(holder.info(), &types.read());
        changes.extend(fields.iter().filter_map(|field| {
            let slot = Slot::new(holder, field);
            let path = slot.path();
            let is_meant =
                holders.len() == 1 && is_under(holder.prefix(), prefix) || is_under(&path, prefix);
            if !is_meant || dice.locks.iter().any(|it| is_under(&path, it)) {
                return None;
            }
            let default = world
                .resource::<Tuning>()
                .default_of(holder.prefix(), &field.name);
            let mut die = Die {
                rng: Rng::new(seed.into()).fork_by_name(&path),
                spread: dice.spread,
                types: &types,
            };
            let value = die.throw(
                default.or_else(|| slot.read(world).ok())?,
                field.about.limits,
            )?;
            slot.check(world, Offer::Value(value.as_partial_reflect()))
                .ok()
        }));
    }
    match changes.is_empty() {
        true => Err(SettingError::Refused(format!(
            "nothing under `{prefix}` can be rolled"
        ))),
        false => Ok(changes),
    }
}

struct Die<'a> {
    rng: Rng,
    spread: f32,
    types: &'a AppTypeRegistry,
}

impl Die<'_> {
    fn throw(
        &mut self,
        value: &dyn PartialReflect,
        limits: Option<Limits>,
    ) -> Option<Box<dyn Reflect>> {
        let kind = value.get_represented_type_info()?.type_id();
        if let Some(number) = Number::of(value) {
            return Number::like(value, self.number(number.value, limits));
        } else if let Some(colour) = as_colour(value) {
            return colour_like(kind, self.tint()(colour));
        } else if let Some(ramp) = value.try_downcast_ref::<ColourRamp>() {
            let tint = self.tint();
            let stops = ramp
                .points()
                .iter()
                .map(|&(at, it)| (at, tint(it.into()).to_srgba()));
            return Some(Box::new(ColourRamp::new(stops)));
        } else if let Some(curve) = value.try_downcast_ref::<NumberCurve>() {
            let points = curve
                .points()
                .iter()
                .map(|&(at, it)| (at, self.number(it.into(), limits) as f32));
            return Some(Box::new(NumberCurve::new(points)));
        } else if value.represents::<Quat>() {
            return None;
        }
        let mut whole = None;
        for part in parts(value) {
            let Some(thrown) = self.throw(part.value, part.about.limits.or(limits)) else {
                continue;
            };
            whole = whole.or_else(|| concrete(value, kind, &self.types.read()));
            replace_part(
                whole.as_mut()?.as_partial_reflect_mut(),
                &[part.index],
                thrown,
            )?;
        }
        whole
    }

    fn number(&mut self, value: f64, limits: Option<Limits>) -> f64 {
        let (pip, spread) = (f64::from(self.rng.unit()), f64::from(self.spread));
        let limits = limits.unwrap_or(Limits::FINITE);
        let thrown = match limits.is_scale() {
            true => value.lerp(limits.0.lerp(limits.1, pip), spread),
            false => value * 4f64.powf((pip * 2.0 - 1.0) * spread),
        };
        // Few digits, so that a preset reads well.
        let brief: f64 = format!("{thrown:.2e}").parse().unwrap_or(thrown);
        brief.max(limits.0).min(limits.1)
    }

    fn tint(&mut self) -> impl Fn(Color) -> Color + use<> {
        let turn = (self.rng.unit() - 0.5) * 360.0 * self.spread;
        move |colour| {
            let turned = Srgba::from(Hsva::from(colour).rotate_hue(turn));
            // Eight bits are written briefly, but cannot hold a glow.
            let brief = Srgba::from_u8_array(turned.to_u8_array());
            if turned.to_vec3().max_element() > 1.0 {
                turned
            } else {
                brief
            }
            .into()
        }
    }
}
