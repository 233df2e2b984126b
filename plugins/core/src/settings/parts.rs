//! The inside of any reflected value, by position.

use bevy::{
    prelude::*,
    reflect::{NamedField, ReflectMut, ReflectRef, TypeInfo, UnnamedField, enums::VariantInfo},
};

use super::{Limits, Unit};

/// What a field's doc comment and attributes say of it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct About {
    /// The doc comment.
    pub doc: &'static str,
    /// The unit.
    pub unit: Option<Unit>,
    /// The range.
    pub limits: Option<Limits>,
}

macro_rules! about_from {
    ($($field:ty),*) => {$(
        impl From<&'static $field> for About {
            fn from(field: &'static $field) -> Self {
                Self {
                    doc: field.docs().unwrap_or_default().trim(),
                    unit: field.get_attribute().copied(),
                    limits: field.get_attribute().copied(),
                }
            }
        }
    )*};
}
about_from!(NamedField, UnnamedField);

impl About {
    /// The same, with the unit and range of the field round it where it has none.
    #[must_use]
    pub fn inside(self, outer: Self) -> Self {
        Self {
            doc: self.doc,
            unit: self.unit.or(outer.unit),
            limits: self.limits.or(outer.limits),
        }
    }
}

/// A field of a struct, tuple or enum, or an item of a list.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    /// Its position.
    pub index: usize,
    /// Its name. In a path, one without a name goes by its position.
    pub name: Option<&'static str>,
    /// Its own doc comment and attributes.
    pub about: About,
    /// Its value.
    pub value: &'a dyn PartialReflect,
}

/// Each part of `value`, in order.
pub fn parts(value: &dyn PartialReflect) -> impl Iterator<Item = Part<'_>> {
    (0..).map_while(|index| part_at(value, index))
}

pub(super) fn part_at(whole: &dyn PartialReflect, index: usize) -> Option<Part<'_>> {
    let (value, variant) = match whole.reflect_ref() {
        ReflectRef::Struct(it) => (it.field_at(index)?, 0),
        ReflectRef::TupleStruct(it) => (it.field(index)?, 0),
        ReflectRef::Tuple(it) => (it.field(index)?, 0),
        ReflectRef::List(it) => (it.get(index)?, 0),
        ReflectRef::Array(it) => (it.get(index)?, 0),
        ReflectRef::Enum(it) => (it.field_at(index)?, it.variant_index()),
        _ => return None,
    };
    let named = |it: &'static NamedField| (Some(it.name()), it.into());
    let unnamed = |it: &'static UnnamedField| (None, it.into());
    let described = match whole.get_represented_type_info() {
        Some(TypeInfo::Struct(it)) => it.field_at(index).map(named),
        Some(TypeInfo::TupleStruct(it)) => it.field_at(index).map(unnamed),
        Some(TypeInfo::Enum(it)) => match it.variant_at(variant) {
            Some(VariantInfo::Struct(it)) => it.field_at(index).map(named),
            Some(VariantInfo::Tuple(it)) => it.field_at(index).map(unnamed),
            _ => None,
        },
        _ => None,
    };
    let (name, about) = described.unwrap_or_default();
    Some(Part {
        index,
        name,
        about,
        value,
    })
}

/// The part of `whole` that a path calls `name`.
pub(super) fn part_named<'a>(whole: &'a dyn PartialReflect, name: &str) -> Option<Part<'a>> {
    match name.parse() {
        Ok(index) => part_at(whole, index).filter(|it| it.name.is_none()),
        Err(_) => parts(whole).find(|it| it.name == Some(name)),
    }
}

pub(super) fn reach<'a>(
    whole: &'a dyn PartialReflect,
    route: &[usize],
) -> Option<&'a dyn PartialReflect> {
    (route.iter()).try_fold(whole, |whole, &index| Some(part_at(whole, index)?.value))
}

/// Replaces what lies at the end of `route`, a position at each level, with a value of its type.
pub fn replace_part(
    whole: &mut dyn PartialReflect,
    route: &[usize],
    value: Box<dyn Reflect>,
) -> Option<()> {
    let part = route
        .iter()
        .try_fold(whole, |whole, &index| match whole.reflect_mut() {
            ReflectMut::Struct(it) => it.field_at_mut(index),
            ReflectMut::TupleStruct(it) => it.field_mut(index),
            ReflectMut::Tuple(it) => it.field_mut(index),
            ReflectMut::List(it) => it.get_mut(index),
            ReflectMut::Array(it) => it.get_mut(index),
            ReflectMut::Enum(it) => it.field_at_mut(index),
            _ => None,
        })?;
    part.try_as_reflect_mut()?.set(value).ok()
}
