use std::{any::TypeId, fmt};

use bevy::{
    prelude::*,
    reflect::{
        ReflectRef, ReflectSerialize, TypeInfo, TypeRegistry,
        serde::{TypedReflectDeserializer, TypedReflectSerializer},
    },
};

use super::SettingError;

/// The least and greatest value of a field, or of each number in it: `#[reflect(@Limits(0.0, 1.0))]`.
#[derive(Reflect, Debug, Clone, Copy, PartialEq)]
pub struct Limits(pub f64, pub f64);

const FINITE: Limits = Limits(f64::MIN, f64::MAX);

impl fmt::Display for Limits {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} to {}", self.0, self.1)
    }
}

/// The unit of a field: `#[reflect(@Unit("m/s"))]`.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
pub struct Unit(pub &'static str);

/// One field of a registered group, as it stood when asked for.
#[derive(Debug, Clone, PartialEq)]
pub struct Setting {
    /// The name that `get` and `set` take.
    pub path: String,
    /// The value, in the form that `set` takes.
    pub value: String,
    /// The first line of the field's doc comment.
    pub doc: &'static str,
    /// The unit, if the field has one.
    pub unit: Option<Unit>,
    /// The range, if the field has one.
    pub limits: Option<Limits>,
    pub(super) type_id: TypeId,
}

impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} = {}", self.path, self.value)?;
        if let Some(Unit(unit)) = self.unit {
            write!(formatter, " {unit}")?;
        }
        if let Some(limits) = self.limits {
            write!(formatter, " ({limits})")?;
        }
        write!(formatter, "  {}", self.doc)
    }
}

impl Setting {
    /// Its value, if it is a single number.
    pub fn number(&self) -> Option<f64> {
        let is_float = [TypeId::of::<f32>(), TypeId::of::<f64>()].contains(&self.type_id);
        self.value
            .parse()
            .ok()
            .filter(|_| is_float || self.is_whole())
    }

    /// Whether it is an integer.
    pub fn is_whole(&self) -> bool {
        macro_rules! ids {
            ($($number:ty),*) => { [$(TypeId::of::<$number>()),*] };
        }
        ids!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize).contains(&self.type_id)
    }
    /// Turns `text` into a value that this setting may take.
    pub(super) fn parse(
        &self,
        text: &str,
        types: &TypeRegistry,
    ) -> Result<Box<dyn Reflect>, SettingError> {
        if self.type_id == TypeId::of::<String>() {
            return Ok(Box::new(text.to_owned()));
        }
        self.parse_ron(text, types)
    }

    pub(super) fn parse_ron(
        &self,
        text: &str,
        types: &TypeRegistry,
    ) -> Result<Box<dyn Reflect>, SettingError> {
        let unreadable = |cause: String| SettingError::Unreadable {
            path: self.path.clone(),
            text: text.into(),
            cause,
        };
        let registration = (types.get(self.type_id))
            .ok_or_else(|| unreadable("its type is not registered for reflection".into()))?;
        let value = ron::Options::default()
            .from_str_seed(text, TypedReflectDeserializer::new(registration, types))
            .map_err(|error| unreadable(error.code.to_string()))?;
        self.accept(&*value, types)
    }

    /// A copy of `value`, if this setting may take it.
    pub(super) fn accept(
        &self,
        value: &dyn PartialReflect,
        types: &TypeRegistry,
    ) -> Result<Box<dyn Reflect>, SettingError> {
        if !is_within(value, self.limits.unwrap_or(FINITE)) {
            return Err(SettingError::OutOfRange {
                path: self.path.clone(),
                limits: self.limits,
            });
        }
        // Merely applying a shorter list would leave the old one's tail in place.
        let concrete = types.get_type_data::<ReflectFromReflect>(self.type_id);
        concrete
            .and_then(|it| it.from_reflect(value))
            .ok_or_else(|| SettingError::Unreadable {
                path: self.path.clone(),
                text: format!("{value:?}"),
                cause: "it is incomplete, or of another type".into(),
            })
    }
}

/// The settings in `value`. Nested structs are opened, except those with a written form of their
/// own, such as vectors.
pub(super) fn describe(
    prefix: &str,
    value: &dyn PartialReflect,
    types: &TypeRegistry,
) -> Vec<Setting> {
    let (ReflectRef::Struct(fields), Some(TypeInfo::Struct(info))) =
        (value.reflect_ref(), value.get_represented_type_info())
    else {
        return Vec::new();
    };
    let mut settings = Vec::new();
    for field in info.iter() {
        let Some(value) = fields.field(field.name()) else {
            continue;
        };
        let (path, type_id) = (format!("{prefix}{}", field.name()), field.type_id());
        let has_written_form = types.get_type_data::<ReflectSerialize>(type_id).is_some();
        if !has_written_form && matches!(value.reflect_ref(), ReflectRef::Struct(_)) {
            settings.extend(describe(&format!("{path}."), value, types));
            continue;
        }
        let text = match value.try_downcast_ref::<String>() {
            Some(text) => Ok(text.clone()),
            None => ron::to_string(&TypedReflectSerializer::new(value, types)),
        };
        // Handles and the like have no written form, and so are not settings.
        let Ok(value) = text else { continue };
        let doc = field.docs().and_then(|docs| docs.lines().next());
        settings.push(Setting {
            path,
            value,
            doc: doc.unwrap_or_default().trim(),
            unit: field.get_attribute().copied(),
            limits: field.get_attribute().copied(),
            type_id,
        });
    }
    settings
}

/// Finds a field of `value` that `set` would have refused, as when code wrote it directly.
pub fn check(value: &dyn PartialReflect) -> Result<(), SettingError> {
    let (ReflectRef::Struct(fields), Some(TypeInfo::Struct(info))) =
        (value.reflect_ref(), value.get_represented_type_info())
    else {
        return Ok(());
    };
    for (at, field) in info.iter().enumerate() {
        let limits = field.get_attribute::<Limits>().copied();
        if fields
            .field_at(at)
            .is_some_and(|it| !is_within(it, limits.unwrap_or(FINITE)))
        {
            let path = format!("{}.{}", value.reflect_short_type_path(), field.name());
            return Err(SettingError::OutOfRange { path, limits });
        }
    }
    Ok(())
}

fn is_within(value: &dyn PartialReflect, limits: Limits) -> bool {
    // An `f32` is held to the nearest `f32` bounds: 0.1 in one width is not 0.1 in the other.
    if let Some(number) = value.try_downcast_ref::<f32>() {
        return number.is_finite() && (limits.0 as f32..=limits.1 as f32).contains(number);
    }
    macro_rules! check_as {
        ($($number:ty),*) => {$(
            if let Some(&number) = value.try_downcast_ref::<$number>() {
                return (limits.0..=limits.1).contains(&(number as f64));
            }
        )*};
    }
    check_as!(f64, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

    let inside = |part: &dyn PartialReflect| is_within(part, limits);
    match value.reflect_ref() {
        ReflectRef::Struct(parts) => (0..).map_while(|at| parts.field_at(at)).all(inside),
        ReflectRef::TupleStruct(parts) => parts.iter_fields().all(inside),
        ReflectRef::Tuple(parts) => parts.iter_fields().all(inside),
        ReflectRef::List(parts) => parts.iter().all(inside),
        ReflectRef::Array(parts) => parts.iter().all(inside),
        ReflectRef::Enum(parts) => parts.iter_fields().all(|part| inside(part.value())),
        _ => true,
    }
}
