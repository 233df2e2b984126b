//! Values as text, and the checks that every value passes before it is written.

use std::any::TypeId;

use bevy::{
    prelude::*,
    reflect::{
        TypeRegistry,
        serde::{TypedReflectDeserializer, TypedReflectSerializer},
    },
};

use super::{About, Limits, Number, SettingError, as_colour, colour_like, parts};
use crate::NumberCurve;

pub(super) fn to_plain_ron(value: &dyn PartialReflect, types: &TypeRegistry) -> Option<String> {
    ron::to_string(&TypedReflectSerializer::new(value, types)).ok()
}

/// `value` in RON, if it has a written form. A colour is `"#rrggbb"` where that is exact.
pub fn to_ron(value: &dyn PartialReflect, types: &TypeRegistry) -> Option<String> {
    let hex = as_colour(value)
        .map(|it| it.to_srgba().to_hex())
        .filter(|hex| {
            let kind = value.get_represented_type_info().map(|it| it.type_id());
            kind.and_then(|it| from_hex(hex, it)?.reflect_partial_eq(value)) == Some(true)
        });
    hex.map(|it| format!("{it:?}"))
        .or_else(|| to_plain_ron(value, types))
}

/// `value` as `set` takes it: RON, except that text stands as it is.
pub(super) fn to_text(value: &dyn PartialReflect, types: &TypeRegistry) -> Option<String> {
    (value.try_downcast_ref::<String>().cloned()).or_else(|| to_ron(value, types))
}

fn from_hex(text: &str, kind: TypeId) -> Option<Box<dyn Reflect>> {
    let hex = Some(text.trim_matches('"')).filter(|it| it.starts_with('#') && it.is_ascii())?;
    colour_like(kind, Srgba::hex(hex).ok()?.into())
}

/// A value of the type `kind` that equals `value`, which may be a dynamic stand-in.
pub fn concrete(
    value: &dyn PartialReflect,
    kind: TypeId,
    types: &TypeRegistry,
) -> Option<Box<dyn Reflect>> {
    let copy = value.reflect_clone().ok();
    copy.filter(|it| it.as_any().type_id() == kind).or_else(|| {
        types
            .get_type_data::<ReflectFromReflect>(kind)?
            .from_reflect(value)
    })
}

/// What a setting is offered.
#[derive(Clone, Copy)]
pub enum Offer<'a> {
    /// RON, except that a text setting takes it as it is. A colour also takes `#rrggbb`.
    Text(&'a str),
    /// RON, in which text is quoted.
    Ron(&'a str),
    /// A value of the setting's own type.
    Value(&'a dyn PartialReflect),
    /// A number, which an integer setting rounds.
    Number(f64),
}

/// What one setting, or one part of a setting, may hold.
pub(super) struct Demand<'a> {
    pub path: &'a str,
    pub about: About,
    pub kind: TypeId,
    pub present: Option<&'a dyn PartialReflect>,
}

impl Demand<'_> {
    pub fn accept(
        &self,
        offer: Offer,
        types: &TypeRegistry,
    ) -> Result<Box<dyn Reflect>, SettingError> {
        const MISFIT: &str = "it is incomplete, or of another type";
        let mut value = match offer {
            Offer::Text(text) if self.kind == TypeId::of::<String>() => Box::new(text.to_owned()),
            Offer::Text(text) | Offer::Ron(text) => self
                .parse(text, types)
                .map_err(|cause| self.unreadable(text, cause))?,
            Offer::Value(value) => concrete(value, self.kind, types)
                .ok_or_else(|| self.unreadable(&format!("{value:?}"), MISFIT.into()))?,
            Offer::Number(number) => (self.present.and_then(|it| Number::like(it, number)))
                .ok_or_else(|| self.unreadable(&number.to_string(), MISFIT.into()))?,
        };
        check_limits(self.path, value.as_partial_reflect(), self.about.limits)?;
        straighten(value.as_partial_reflect_mut());
        Ok(value)
    }

    fn parse(&self, text: &str, types: &TypeRegistry) -> Result<Box<dyn Reflect>, String> {
        if let Some(colour) = from_hex(text, self.kind) {
            return Ok(colour);
        }
        let registration = types
            .get(self.kind)
            .ok_or("its type is not registered for reflection")?;
        let value = crate::ron_file::options()
            .from_str_seed(text, TypedReflectDeserializer::new(registration, types))
            .map_err(|error| error.code.to_string())?;
        concrete(&*value, self.kind, types).ok_or_else(|| "a field is missing".into())
    }

    fn unreadable(&self, text: &str, cause: String) -> SettingError {
        SettingError::Unreadable {
            path: self.path.into(),
            text: format!("{text:.200}"),
            cause,
            limits: self.about.limits,
        }
    }
}

/// Bevy panics over a rotation that is not of unit length.
fn straighten(value: &mut dyn PartialReflect) {
    let rotation = match value.try_downcast_mut::<Transform>() {
        Some(transform) => Some(&mut transform.rotation),
        None => value.try_downcast_mut::<Quat>(),
    };
    if let Some(rotation) = rotation.filter(|it| !it.is_normalized()) {
        *rotation = Quat::from_vec4(Vec4::from(*rotation).normalize_or(Vec4::W));
    }
}

/// Finds a field of `value` that `set` would have refused, as when code wrote it directly.
pub fn check(value: &dyn PartialReflect) -> Result<(), SettingError> {
    parts(value).try_for_each(
        |field| match broken_limits(field.value, field.about.limits) {
            None => Ok(()),
            Some(limits) => {
                let name = field.name.unwrap_or_default();
                Err(out_of_range(
                    format!("{}.{name}", value.reflect_short_type_path()),
                    limits,
                ))
            }
        },
    )
}

pub(super) fn check_limits(
    path: &str,
    value: &dyn PartialReflect,
    limits: Option<Limits>,
) -> Result<(), SettingError> {
    broken_limits(value, limits).map_or(Ok(()), |limits| Err(out_of_range(path.into(), limits)))
}

fn out_of_range(path: String, limits: Limits) -> SettingError {
    SettingError::OutOfRange {
        path,
        limits: Some(limits).filter(|it| *it != Limits::FINITE),
    }
}

/// The first range that a number in `value` lies outside.
fn broken_limits(value: &dyn PartialReflect, outer: Option<Limits>) -> Option<Limits> {
    let limits = outer.unwrap_or(Limits::FINITE);
    // An `f32` is held to the nearest `f32` bounds: 0.1 in one width is not 0.1 in the other.
    let holds = |it: f32| it.is_finite() && (limits.0 as f32..=limits.1 as f32).contains(&it);
    let is_within = if let Some(&number) = value.try_downcast_ref::<f32>() {
        holds(number)
    } else if let Some(number) = Number::of(value) {
        (limits.0..=limits.1).contains(&number.value)
    } else if let Some(curve) = value.try_downcast_ref::<NumberCurve>() {
        curve.points().iter().all(|point| holds(point.1))
    } else {
        return parts(value).find_map(|it| broken_limits(it.value, it.about.limits.or(outer)));
    };
    (!is_within).then_some(limits)
}
