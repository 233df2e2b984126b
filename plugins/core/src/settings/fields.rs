//! How a type divides into settings.

use std::{any::TypeId, fmt};

use bevy::{
    prelude::*,
    reflect::{ReflectSerialize, TypeInfo, TypeRegistry},
};

use super::{About, Number, parts, value};

/// The least and greatest value of a field, or of each number in it: `#[reflect(@Limits(0.0, 1.0))]`.
#[derive(Reflect, Debug, Clone, Copy, PartialEq)]
pub struct Limits(pub f64, pub f64);

impl Limits {
    /// Any finite number.
    pub const FINITE: Self = Self(f64::MIN, f64::MAX);

    /// Whether the range is one to slide along. A very wide one only guards against nonsense.
    pub fn is_scale(self) -> bool {
        self.0 < self.1 && self.1 - self.0 <= 400.0
    }
}

impl fmt::Display for Limits {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} to {}", self.0, self.1)
    }
}

/// The unit of a field: `#[reflect(@Unit("m/s"))]`.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
pub struct Unit(pub &'static str);

/// Type data that makes a struct one setting, instead of one for each of its fields.
#[derive(Debug, Clone, Copy)]
pub struct OneSetting;

/// Where one setting lies in its type. Nested structs are opened, except those with a written form
/// of their own, such as vectors.
#[derive(Debug, Clone)]
pub struct Field {
    /// The end of its path. It is empty where the whole value is one setting, as an enum is.
    pub name: String,
    /// Its doc comment, unit and range.
    pub about: About,
    pub(super) info: &'static TypeInfo,
    pub(super) route: Vec<usize>,
}

impl Field {
    /// The settings of the type `info`.
    pub fn all(info: &'static TypeInfo, types: &TypeRegistry) -> Vec<Self> {
        let (mut found, mut waiting) = (Vec::new(), vec![Self::whole(info)]);
        while let Some(field) = waiting.pop() {
            if field.opens(types) {
                let inner: Vec<_> = (0..).map_while(|index| field.inner(index)).collect();
                waiting.extend(inner.into_iter().rev());
            } else {
                found.push(field);
            }
        }
        found
    }

    /// The setting that `path` starts with, and the rest of `path`.
    pub(super) fn find<'a>(
        info: &'static TypeInfo,
        mut path: &'a str,
        types: &TypeRegistry,
    ) -> Option<(Self, &'a str)> {
        let mut field = Self::whole(info);
        while !path.is_empty() && field.opens(types) {
            let (name, rest) = path.split_once('.').unwrap_or((path, ""));
            let index = match field.info {
                TypeInfo::Struct(it) => it.index_of(name)?,
                _ => name.parse().ok()?,
            };
            (field, path) = (field.inner(index)?, rest);
        }
        Some((field, path))
    }

    /// Its value in `whole`.
    pub fn read<'a>(&self, whole: &'a dyn Reflect) -> Option<&'a dyn PartialReflect> {
        parts::reach(whole.as_partial_reflect(), &self.route)
    }

    fn whole(info: &'static TypeInfo) -> Self {
        Self {
            name: String::new(),
            about: default(),
            info,
            route: Vec::new(),
        }
    }

    pub(super) fn opens(&self, types: &TypeRegistry) -> bool {
        let kind = self.info.type_id();
        // A name holds its own hash.
        if kind == TypeId::of::<Name>() || types.get_type_data::<OneSetting>(kind).is_some() {
            return false;
        }
        match self.info {
            TypeInfo::Struct(_) | TypeInfo::TupleStruct(_) if self.route.is_empty() => true,
            TypeInfo::Struct(_) => types.get_type_data::<ReflectSerialize>(kind).is_none(),
            _ => false,
        }
    }

    fn inner(&self, index: usize) -> Option<Self> {
        let (name, about, info) = match self.info {
            TypeInfo::Struct(it) => it
                .field_at(index)
                .map(|it| (it.name().into(), About::from(it), it.type_info())),
            TypeInfo::TupleStruct(it) => it
                .field_at(index)
                .map(|it| (index.to_string(), it.into(), it.type_info())),
            _ => None,
        }?;
        Some(Self {
            name: join(&self.name, &name),
            about,
            info: info?,
            route: [&self.route[..], &[index]].concat(),
        })
    }
}

/// Two parts of a path as one. Either may be empty.
pub fn join(start: &str, end: &str) -> String {
    let dot = if start.is_empty() || end.is_empty() {
        ""
    } else {
        "."
    };
    [start, dot, end].concat()
}

/// Whether `path` is `prefix` or lies under it. Everything lies under `""`.
pub fn is_under(path: &str, prefix: &str) -> bool {
    (path.strip_prefix(prefix))
        .is_some_and(|rest| prefix.is_empty() || rest.is_empty() || rest.starts_with(['.', '/']))
}

/// One setting, as it stood when asked for.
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
    number: Option<Number>,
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
    /// Handles and the like have no written form, and so give `None`.
    pub(super) fn new(
        path: String,
        about: About,
        value: &dyn PartialReflect,
        types: &TypeRegistry,
    ) -> Option<Self> {
        Some(Self {
            path,
            value: value::to_text(value, types)?,
            doc: about.doc.lines().next().unwrap_or_default(),
            unit: about.unit,
            limits: about.limits,
            number: Number::of(value),
        })
    }

    /// Its value, if it is a single number.
    pub fn number(&self) -> Option<f64> {
        self.number.and(self.value.parse().ok())
    }

    /// Whether it is an integer.
    pub fn is_whole(&self) -> bool {
        self.number.is_some_and(|it| it.whole.is_some())
    }
}
