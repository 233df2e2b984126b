//! One registry of settings, and the one validated path by which they are written.
//!
//! | A path such as | Names a field of |
//! |---|---|
//! | `voxel.streaming.view_distance` | A registered resource |
//! | `controls.look.Player.sensitivity` | A registered component, by its entity's `Name` |
//! | `ClearColor.0` | Any reflected resource |
//! | `Player/Transform.scale`, `12v0/Transform.scale` | Any reflected component, by name or id |
//! | `Player/StandardMaterial.metallic` | An asset that an entity uses |
//!
//! A path may go on into a value: `ambience.wind.x`.

mod commands;
mod dice;
mod entity;
mod fields;
mod history;
mod holder;
mod named;
mod number;
mod parts;
mod slot;
mod tuning;
mod value;

use std::{any::TypeId, collections::BTreeMap};

use bevy::{
    ecs::component::Mutable,
    platform::collections::HashMap,
    prelude::*,
    reflect::{GetTypeRegistration, TypeInfo},
};

pub use dice::{Dice, roll};
pub use entity::{CheckedSheet, Sheet, check_sheet, read_sheet};
pub use fields::{Field, Limits, OneSetting, Setting, Unit, is_under, join};
pub use history::{History, edit, redo, undo};
pub use holder::{Holder, find_entity};
pub use number::{Number, as_colour, colour_like};
pub use parts::{About, Part, parts, replace_part};
pub use slot::{Change, Slot};
pub(crate) use tuning::reassert;
pub use tuning::{SettingWritten, Tuning};
pub use value::{Offer, check, concrete, to_ron};

use crate::CoreSystems;

pub(crate) fn plugin(app: &mut App) {
    let follow = tuning::follow_entities.run_if(tuning::has_entries);
    app.init_resource::<Tuning>()
        .init_resource::<History>()
        .add_message::<SettingWritten>()
        .add_settings::<Dice>("dice")
        .keep_out_of_presets("dice")
        .add_plugins((commands::plugin, named::plugin))
        .add_systems(PreUpdate, follow.before(CoreSystems::Commands));
}

/// Why a setting could not be read or written. A refused write changes nothing.
#[derive(thiserror::Error, Debug, Clone, PartialEq)]
pub enum SettingError {
    /// No setting has this path.
    #[error("unknown setting `{path}`; {}", crate::suggest(nearest.as_deref(), "settings"))]
    Unknown {
        /// What was given.
        path: String,
        /// The path that is most like it.
        nearest: Option<String>,
    },
    /// The text is not a value of the setting's type.
    #[error(
        "`{text}` is not a value for {path}{}: {cause}",
        limits.map(|it| format!(", which goes from {it}")).unwrap_or_default()
    )]
    Unreadable {
        /// The setting.
        path: String,
        /// What was given.
        text: String,
        /// What the parser made of it.
        cause: String,
        /// The setting's range, if it has one.
        limits: Option<Limits>,
    },
    /// A number is outside the setting's range, or not finite.
    #[error("{path} must be {}", limits.map_or("finite".into(), |it| format!("from {it}")))]
    OutOfRange {
        /// The setting.
        path: String,
        /// Its range, if it has one.
        limits: Option<Limits>,
    },
    /// It cannot be done now, or not by this app.
    #[error("{0}")]
    Refused(String),
}

impl SettingError {
    /// [`SettingError::Unknown`], with no suggestion.
    pub fn unknown(path: &str) -> Self {
        Self::Unknown {
            path: format!("{path:.200}"),
            nearest: None,
        }
    }

    /// The same, but an unknown path names the nearest.
    #[must_use]
    pub fn with_suggestion(self, world: &World) -> Self {
        match self {
            Self::Unknown { path, .. } => Self::Unknown {
                nearest: slot::nearest(world, &path),
                path,
            },
            other => other,
        }
    }
}

#[derive(Clone, Copy)]
struct Group {
    info: &'static TypeInfo,
    is_resource: bool,
    insert: fn(EntityWorldMut, Box<dyn Reflect>),
}

/// Says why the settings of a holder may not be changed now, if they may not.
pub type Guard = fn(&World, &Holder) -> Result<(), String>;

/// Every group of settings in the app.
#[derive(Resource, Default)]
pub struct SettingsRegistry {
    groups: BTreeMap<&'static str, Group>,
    names: HashMap<TypeId, &'static str>,
    passing: Vec<&'static str>,
    guards: Vec<Guard>,
}

impl SettingsRegistry {
    /// The name under which the type `kind` is registered.
    pub fn name_of(&self, kind: TypeId) -> Option<&'static str> {
        self.names.get(&kind).copied()
    }

    /// Whether `path` is kept out of presets, changed marks and undo.
    pub fn is_passing(&self, path: &str) -> bool {
        self.passing.iter().any(|it| is_under(path, it))
    }
}

/// Registers groups of settings.
pub trait SettingsAppExt {
    /// Registers a resource under `name`, inserting its default unless the game has its own.
    fn add_settings<T>(&mut self, name: &'static str) -> &mut Self
    where
        T: Resource<Mutability = Mutable> + Reflect + GetTypeRegistration + Default;

    /// Registers a component under `name`, for every entity that also has a `Name`.
    fn add_component_settings<T>(&mut self, name: &'static str) -> &mut Self
    where
        T: Component<Mutability = Mutable> + Reflect + GetTypeRegistration;

    /// Says that the groups under `name` are a tool's passing state, not part of the game's tuning.
    fn keep_out_of_presets(&mut self, name: &'static str) -> &mut Self;

    /// Has `guard` asked before every write.
    fn guard_settings(&mut self, guard: Guard) -> &mut Self;
}

impl SettingsAppExt for App {
    fn add_settings<T>(&mut self, name: &'static str) -> &mut Self
    where
        T: Resource<Mutability = Mutable> + Reflect + GetTypeRegistration + Default,
    {
        register::<T>(self.init_resource::<T>(), name, true)
    }

    fn add_component_settings<T>(&mut self, name: &'static str) -> &mut Self
    where
        T: Component<Mutability = Mutable> + Reflect + GetTypeRegistration,
    {
        register::<T>(self, name, false)
    }

    fn keep_out_of_presets(&mut self, name: &'static str) -> &mut Self {
        crate::core_resource::<SettingsRegistry>(self)
            .passing
            .push(name);
        self
    }

    fn guard_settings(&mut self, guard: Guard) -> &mut Self {
        crate::core_resource::<SettingsRegistry>(self)
            .guards
            .push(guard);
        self
    }
}

fn register<'a, T>(app: &'a mut App, name: &'static str, is_resource: bool) -> &'a mut App
where
    T: Component + Reflect + GetTypeRegistration,
{
    let insert = |mut entity: EntityWorldMut, value: Box<dyn Reflect>| {
        if let Ok(value) = value.take::<T>() {
            entity.insert(value);
        }
    };
    app.register_type::<T>()
        .world_mut()
        .register_component::<T>();
    let mut registry = crate::core_resource::<SettingsRegistry>(app);
    let group = Group {
        info: T::get_type_registration().type_info(),
        is_resource,
        insert,
    };
    let taken = registry.groups.insert(name, group).is_some();
    assert!(!taken, "the settings `{name}` are registered twice");
    registry.names.insert(TypeId::of::<T>(), name);
    app
}

/// Every registered setting with its current value.
pub fn list(world: &World) -> Vec<Setting> {
    Holder::registered(world)
        .flat_map(|it| it.settings(world))
        .collect()
}

/// The registered settings whose paths start with `start`, or those of what else it names.
pub fn list_under(world: &World, start: &str) -> Result<Vec<Setting>, SettingError> {
    let mut holders: Vec<_> = Holder::registered(world)
        .filter(|it| it.prefix().starts_with(start) || start.starts_with(it.prefix()))
        .collect();
    let is_registered = !holders.is_empty();
    if !is_registered {
        holders = holder::all_at(world, start);
    }
    let mut settings: Vec<_> = holders.iter().flat_map(|it| it.settings(world)).collect();
    settings.retain(|it| it.path.starts_with(start) || !is_registered);
    match settings.is_empty() {
        true => Ok(vec![get(world, start)?]),
        false => Ok(settings),
    }
}

/// The setting at `path`.
pub fn get(world: &World, path: &str) -> Result<Setting, SettingError> {
    named::thoroughly(world, || Slot::find(world, path)?.describe(world))
}

/// The default of the setting at `path` in RON, if its holder exists.
pub fn default_text(world: &World, path: &str) -> Option<String> {
    let slot = Slot::find(world, path).ok()?;
    let tuned = world
        .resource::<Tuning>()
        .default_of(&slot.address.prefix, &slot.field.name);
    to_ron(
        tuned.or_else(|| slot.read(world).ok())?,
        &world.resource::<AppTypeRegistry>().read(),
    )
}

/// Parses `text` as RON, checks it against the setting's range, and writes it. A text setting
/// takes `text` as it is. To make the change one that can be undone, use [`edit`].
pub fn set(world: &mut World, path: &str, text: &str) -> Result<(), SettingError> {
    Change::new(world, path, Offer::Text(text))?.make(world)
}

/// Like [`set`], for a value of the setting's own type.
pub fn set_value(
    world: &mut World,
    path: &str,
    value: &dyn PartialReflect,
) -> Result<(), SettingError> {
    Change::new(world, path, Offer::Value(value))?.make(world)
}

impl Change {
    /// Writes it, with no step in the [`History`].
    pub fn make(&self, world: &mut World) -> Result<(), SettingError> {
        self.permit(world)?;
        self.write(world);
        Ok(())
    }
}
