//! A preset as text.

use std::{collections::BTreeMap, fmt};

use bevy::prelude::*;
use ron::value::RawValue;
use serde::{
    Deserialize, Deserializer,
    de::{Error, MapAccess, Visitor},
};

use super::Presets;
use crate::{
    ron_file::{RonError, RonFile},
    settings::{self, Change, Offer, SettingError, SettingsRegistry, Slot, Tuning, is_under},
};

const VERSION: u32 = 1;

/// Settings that differ from their defaults, each known to be valid.
#[derive(Debug, Clone, Default)]
pub struct Preset(BTreeMap<String, Change>);

#[derive(Deserialize)]
#[serde(rename = "Preset", deny_unknown_fields)]
struct Stored {
    #[serde(rename = "version", deserialize_with = "known_version")]
    _version: (),
    #[serde(default, deserialize_with = "each_once")]
    settings: BTreeMap<String, Box<RawValue>>,
}

fn known_version<'de, D: Deserializer<'de>>(from: D) -> Result<(), D::Error> {
    match u32::deserialize(from)? {
        VERSION => Ok(()),
        other => Err(D::Error::custom(format!(
            "it is of version {other}, and this build reads version {VERSION}"
        ))),
    }
}

fn each_once<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<BTreeMap<String, Box<RawValue>>, D::Error> {
    struct Entries;
    impl<'de> Visitor<'de> for Entries {
        type Value = BTreeMap<String, Box<RawValue>>;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("paths with their values")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let mut all = Self::Value::new();
            while let Some(path) = entries.next_key::<String>()? {
                if all.contains_key(&path) {
                    return Err(A::Error::custom(format!("`{path}` is given twice")));
                }
                all.insert(path, entries.next_value()?);
            }
            Ok(all)
        }
    }
    from.deserialize_map(Entries)
}

/// One setting on which two presets disagree. `None` is its default.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Difference {
    /// The setting.
    pub path: String,
    /// Its value in each, in RON.
    pub values: [Option<String>; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [from, to] = self
            .values
            .each_ref()
            .map(|it| it.as_deref().unwrap_or("default"));
        write!(formatter, "{}: {from} -> {to}", self.path)
    }
}

impl Preset {
    /// What is tuned now under `prefix`, apart from what only an id names or has no written form.
    pub fn current(world: &World, prefix: &str) -> Self {
        let changes = world.resource::<Tuning>().changes(prefix);
        let kept = changes.filter(|it| it.is_lasting() && ron_of(world, it).is_some());
        Self(kept.map(|it| (it.slot().path(), it.clone())).collect())
    }

    /// Reads and checks `file`. An entity that it names need not exist yet.
    pub fn parse(world: &World, file: &RonFile) -> Result<Self, RonError> {
        let mut preset = Self::default();
        for (path, value) in file.parse::<Stored>()?.settings {
            let fault = |error: String| file.error_near(&[&format!("{path:?}")], error);
            let offer = Offer::Ron(value.trim().get_ron());
            let change = (find_renamed(world, &path).and_then(|it| it.check_ahead(world, offer)))
                .map_err(|error| fault(error.with_suggestion(world).to_string()))?;
            let path = change.slot().path();
            if !change.is_lasting() || world.resource::<SettingsRegistry>().is_passing(&path) {
                return Err(fault(format!("a preset cannot hold {path}")));
            }
            if preset.0.insert(path.clone(), change).is_some() {
                return Err(fault(format!("`{path}` is given twice")));
            }
        }
        Ok(preset)
    }

    /// The text of its file.
    pub fn to_ron(&self, world: &World) -> String {
        let lines = self.0.iter().filter_map(|(path, change)| {
            Some(format!(
                "        {}: {},\n",
                ron::to_string(path).ok()?,
                ron_of(world, change)?
            ))
        });
        let lines: String = lines.collect();
        format!("(\n    version: {VERSION},\n    settings: {{\n{lines}    }},\n)\n")
    }

    /// Its own values, to lay over whatever else is tuned.
    pub fn values(&self) -> Vec<Change> {
        self.0.values().cloned().collect()
    }

    /// Its values, and the defaults of all else that a preset could hold.
    pub fn changes(&self, world: &World) -> Vec<Change> {
        let current = Self::current(world, "");
        let mut changes = world.resource::<Tuning>().resets("");
        changes.retain(|it| {
            let path = it.slot().path();
            current.0.contains_key(&path) && !self.0.contains_key(&path)
        });
        changes.extend(self.values());
        changes
    }

    /// Makes it the game's tuning, in one step that can be undone.
    pub fn apply(&self, world: &mut World) -> Result<(), SettingError> {
        world.resource_mut::<Tuning>().outlives_entities = true;
        settings::edit(world, &self.changes(world), None)
    }

    /// Where it and `other` disagree.
    pub fn diff(&self, other: &Self, world: &World) -> Vec<Difference> {
        let paths: std::collections::BTreeSet<_> = self.0.keys().chain(other.0.keys()).collect();
        let all = paths.into_iter().map(|path| Difference {
            path: path.clone(),
            values: [self, other].map(|it| ron_of(world, it.0.get(path)?)),
        });
        all.filter(|it| it.values[0] != it.values[1]).collect()
    }

    /// How many settings it holds.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it is just the defaults.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

fn ron_of(world: &World, change: &Change) -> Option<String> {
    settings::to_ron(change.value()?, &world.resource::<AppTypeRegistry>().read())
}

/// Follows renames, in the order given, for as long as `path` names nothing.
fn find_renamed(world: &World, path: &str) -> Result<Slot, SettingError> {
    let mut path = path.to_owned();
    for (old, new) in &world.resource::<Presets>().renames {
        let exists = || Slot::find(world, &path).is_ok_and(|it| it.read(world).is_ok());
        if is_under(&path, old) && !exists() {
            path = format!("{new}{}", &path[old.len()..]);
        }
    }
    Slot::find(world, &path)
}
