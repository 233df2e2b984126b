//! JSON in which anything may be absent, and a mistake is named by its path.

use bevy::prelude::*;
use serde_json::Value;

use super::PartyError;

#[derive(Clone)]
pub(super) struct Json<'a> {
    value: &'a Value,
    path: String,
}

type Read<T> = Result<Option<T>, PartyError>;

impl<'a> Json<'a> {
    pub fn root(value: &'a Value) -> Self {
        Self {
            value,
            path: String::new(),
        }
    }

    pub fn get(&self, key: &str) -> Self {
        let path = format!("{}.{key}", self.path)
            .trim_start_matches('.')
            .to_owned();
        Self {
            value: &self.value[key],
            path,
        }
    }

    pub fn exists(&self) -> bool {
        !self.value.is_null()
    }

    pub fn mistake(&self, rule: &str) -> PartyError {
        PartyError(format!(
            "`{}` must be {rule}, not {:.40}",
            self.path,
            self.value.to_string()
        ))
    }

    fn read<T>(&self, rule: &str, read: impl FnOnce(&'a Value) -> Option<T>) -> Read<T> {
        self.exists()
            .then(|| read(self.value).ok_or_else(|| self.mistake(rule)))
            .transpose()
    }

    pub fn number(&self) -> Read<f32> {
        self.read("a number", |it| {
            Some(it.as_f64()? as f32).filter(|it| it.is_finite())
        })
    }

    pub fn within(&self, least: f32, most: f32) -> Read<f32> {
        self.read(&format!("from {least} to {most}"), |it| {
            Some(it.as_f64()? as f32).filter(|it| (least..=most).contains(it))
        })
    }

    /// Sessions write flags as booleans, and exports as numbers.
    pub fn flag(&self) -> Read<bool> {
        self.read("true or false", |it| {
            it.as_bool().or_else(|| Some(it.as_f64()? != 0.0))
        })
    }

    pub fn text(&self) -> Read<&'a str> {
        self.read("text", Value::as_str)
    }

    /// The place in `names` of a name, or of its number.
    pub fn choice(&self, names: &[&str]) -> Read<usize> {
        self.read(
            &format!("one of {}", names.join(", ")),
            |value| match value.as_str() {
                Some(name) => names.iter().position(|it| it.eq_ignore_ascii_case(name)),
                None => Some(value.as_f64()?)
                    .filter(|it| (0.0..names.len() as f64).contains(it))
                    .map(|it| it as usize),
            },
        )
    }

    pub fn items(&self) -> Result<Vec<Self>, PartyError> {
        let items = self
            .read("a list", Value::as_array)?
            .into_iter()
            .flatten()
            .enumerate();
        Ok(items
            .map(|(at, value)| Self {
                value,
                path: format!("{}[{at}]", self.path),
            })
            .collect())
    }

    pub fn entries(&self) -> Result<Vec<(&'a str, Self)>, PartyError> {
        let entries = self
            .read("an object", Value::as_object)?
            .into_iter()
            .flatten();
        Ok(entries
            .map(|(key, _)| (key.as_str(), self.get(key)))
            .collect())
    }

    /// An `{x, y}`, with Y turned up.
    pub fn point(&self) -> Read<Vec3> {
        self.point_of("x", "y")
    }

    pub fn point_of(&self, x: &str, y: &str) -> Read<Vec3> {
        let [x, y] = [self.get(x).number()?, self.get(y).number()?];
        Ok(x.or(y)
            .map(|_| Vec3::new(x.unwrap_or(0.0), -y.unwrap_or(0.0), 0.0)))
    }

    /// The colour in the fields with these names, if it has the first.
    pub fn colour_of(&self, names: [&str; 4]) -> Read<Srgba> {
        let [red, green, blue, alpha] = names.map(|it| self.get(it).number());
        let rest = [green?, blue?, alpha?].map(|it| it.unwrap_or(1.0));
        Ok(red?.map(|red| Srgba::new(red, rest[0], rest[1], rest[2])))
    }

    pub fn colour(&self) -> Read<Srgba> {
        self.colour_of(["r", "g", "b", "a"])
    }
}
