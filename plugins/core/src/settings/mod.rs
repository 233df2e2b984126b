//! One registry of settings, and the one validated path by which they are written.
//!
//! A setting's path is its group's name and then its field: `voxel.streaming.view_distance`. In a
//! group of components the entity's `Name` stands between the two: `camera.Main.field_of_view`.

mod entity;
mod fields;

use std::{any::TypeId, collections::BTreeMap};

use bevy::{
    ecs::component::Mutable,
    prelude::*,
    reflect::{GetTypeRegistration, TypeRegistry},
};

pub use entity::{CheckedSheet, Sheet, check_sheet, read_sheet};
pub use fields::{Limits, Setting, Unit, check};

use crate::{
    CorePlugin, PluginAppExt,
    commands::{Call, CommandAppExt, CommandResult, CommandSpec, Reply, Rest},
};

pub(crate) fn plugin(app: &mut App) {
    let list = CommandSpec::new("settings [PREFIX]", "Lists settings with their ranges");
    app.add_command(CommandSpec::new("get PATH", "Reads a setting"), get_command)
        .add_command(
            CommandSpec::new("set PATH VALUE", "Changes a setting"),
            set_command,
        )
        .add_command(list, list_command);
}

/// Why a setting could not be read or written. A refused write changes nothing.
#[derive(thiserror::Error, Debug, Clone, PartialEq)]
pub enum SettingError {
    /// No setting has this path.
    #[error("unknown setting `{0}`; `settings` lists them")]
    Unknown(String),
    /// The text is not a value of the setting's type.
    #[error("`{text}` is not a value for {path}: {cause}")]
    Unreadable {
        /// The setting.
        path: String,
        /// What was given.
        text: String,
        /// What the parser made of it.
        cause: String,
    },
    /// A number is outside the setting's range, or not finite.
    #[error("{path} must be {}", limits.map_or("finite".into(), |it| format!("from {it}")))]
    OutOfRange {
        /// The setting.
        path: String,
        /// Its range, if it has one.
        limits: Option<Limits>,
    },
}

/// Reaches the values of one registered type. Resources are components too, so both kinds of
/// group are found on an entity.
#[derive(Clone, Copy)]
struct Group {
    /// Each entity that holds the type, with its part of the path.
    holders: fn(&mut World) -> Vec<(String, Entity)>,
    read: fn(&World, Entity) -> &dyn PartialReflect,
    write: fn(&mut World, Entity) -> &mut dyn PartialReflect,
    insert: fn(EntityWorldMut, Box<dyn Reflect>),
    type_id: TypeId,
    is_resource: bool,
}

impl Group {
    fn of<T: Component<Mutability = Mutable> + Reflect>(
        holders: fn(&mut World) -> Vec<(String, Entity)>,
    ) -> Self {
        const FOUND: &str = "`holders` found the component on this entity";
        Self {
            holders,
            read: |world, entity| world.get::<T>(entity).expect(FOUND),
            write: |world, entity| world.get_mut::<T>(entity).expect(FOUND).into_inner(),
            insert: |mut entity, value| {
                if let Ok(value) = value.take::<T>() {
                    entity.insert(value);
                }
            },
            type_id: TypeId::of::<T>(),
            is_resource: false,
        }
    }
}

/// Every group of settings in the app.
#[derive(Resource, Default)]
pub struct SettingsRegistry(BTreeMap<&'static str, Group>);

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
}

impl SettingsAppExt for App {
    fn add_settings<T>(&mut self, name: &'static str) -> &mut Self
    where
        T: Resource<Mutability = Mutable> + Reflect + GetTypeRegistration + Default,
    {
        let group = Group::of::<T>(|world| {
            let mut holders = world.query_filtered::<Entity, With<T>>();
            holders.iter(world).map(|it| (String::new(), it)).collect()
        });
        let group = Group {
            is_resource: true,
            ..group
        };
        register(self.init_resource::<T>().register_type::<T>(), name, group)
    }

    fn add_component_settings<T>(&mut self, name: &'static str) -> &mut Self
    where
        T: Component<Mutability = Mutable> + Reflect + GetTypeRegistration,
    {
        let group = Group::of::<T>(|world| {
            let mut holders = world.query_filtered::<(&Name, Entity), With<T>>();
            let named = |(name, entity)| (format!("{name}."), entity);
            holders.iter(world).map(named).collect()
        });
        register(self.register_type::<T>(), name, group)
    }
}

fn register<'a>(app: &'a mut App, name: &'static str, group: Group) -> &'a mut App {
    if !app.world().contains_resource::<SettingsRegistry>() {
        app.require_plugin(CorePlugin);
    }
    let mut registry = app.world_mut().resource_mut::<SettingsRegistry>();
    let taken = registry.0.insert(name, group).is_some();
    assert!(!taken, "the settings `{name}` are registered twice");
    app
}

/// One value of a registered type, and the start that its settings' paths share.
struct Holder {
    prefix: String,
    entity: Entity,
    group: Group,
}

impl Holder {
    fn all(world: &mut World) -> Vec<Self> {
        let groups = world.resource::<SettingsRegistry>().0.clone();
        let mut holders = Vec::new();
        for (name, group) in groups {
            holders.extend(
                (group.holders)(world)
                    .into_iter()
                    .map(|(own, entity)| Self {
                        prefix: format!("{name}.{own}"),
                        entity,
                        group,
                    }),
            );
        }
        holders
    }

    fn settings(&self, world: &World) -> Vec<Setting> {
        let types = world.resource::<AppTypeRegistry>().read();
        fields::describe(&self.prefix, (self.group.read)(world, self.entity), &types)
    }

    fn find(world: &mut World, path: &str) -> Result<(Self, Setting), SettingError> {
        (Self::all(world).into_iter())
            .filter(|holder| path.starts_with(&holder.prefix))
            .find_map(|holder| {
                let mut settings = holder.settings(world).into_iter();
                Some((holder, settings.find(|setting| setting.path == path)?))
            })
            .ok_or_else(|| SettingError::Unknown(path.into()))
    }
}

/// Every setting with its current value.
pub fn list(world: &mut World) -> Vec<Setting> {
    let holders = Holder::all(world);
    holders.iter().flat_map(|it| it.settings(world)).collect()
}

/// The settings of one group, each with a copy of its value. `group` is a path without the field.
pub fn values(world: &mut World, group: &str) -> Vec<(Setting, Box<dyn Reflect>)> {
    let holder = Holder::all(world)
        .into_iter()
        .find(|it| it.prefix.strip_suffix('.') == Some(group));
    let Some(holder) = holder else {
        return Vec::new();
    };
    let root = (holder.group.read)(world, holder.entity);
    let copies = holder.settings(world).into_iter().filter_map(|setting| {
        let value = setting.path[holder.prefix.len()..]
            .reflect_element(root)
            .ok()?
            .reflect_clone()
            .ok()?;
        Some((setting, value))
    });
    copies.collect()
}

/// The setting at `path`.
pub fn get(world: &mut World, path: &str) -> Result<Setting, SettingError> {
    Ok(Holder::find(world, path)?.1)
}

/// Parses `text` as RON, checks it against the setting's range, and writes it. A text setting
/// takes `text` as it is.
pub fn set(world: &mut World, path: &str, text: &str) -> Result<(), SettingError> {
    write(world, path, |setting, types| setting.parse(text, types))
}

/// Like [`set`], for a value of the setting's own type.
pub fn set_value(
    world: &mut World,
    path: &str,
    value: &dyn PartialReflect,
) -> Result<(), SettingError> {
    write(world, path, |setting, types| setting.accept(value, types))
}

fn write(
    world: &mut World,
    path: &str,
    make: impl FnOnce(&Setting, &TypeRegistry) -> Result<Box<dyn Reflect>, SettingError>,
) -> Result<(), SettingError> {
    let (holder, setting) = Holder::find(world, path)?;
    let value = make(&setting, &world.resource::<AppTypeRegistry>().read())?;
    let root = (holder.group.write)(world, holder.entity);
    write_field(root, &path[holder.prefix.len()..], value)
        .ok_or_else(|| SettingError::Unknown(path.into()))
}

fn write_field(root: &mut dyn PartialReflect, field: &str, value: Box<dyn Reflect>) -> Option<()> {
    field
        .reflect_element_mut(root)
        .ok()?
        .try_as_reflect_mut()?
        .set(value)
        .ok()
}

fn get_command(In(call): In<Call<(String,)>>, world: &mut World) -> CommandResult {
    Ok(Reply::Done(get(world, &call.arguments.0)?.value))
}

fn set_command(In(call): In<Call<(String, Rest)>>, world: &mut World) -> CommandResult {
    let (path, Rest(text)) = call.arguments;
    set(world, &path, &text)?;
    Ok(Reply::Done(format!(
        "{path} = {}",
        get(world, &path)?.value
    )))
}

fn list_command(In(call): In<Call<(Option<String>,)>>, world: &mut World) -> CommandResult {
    let prefix = call.arguments.0.unwrap_or_default();
    let lines: Vec<_> = (list(world).iter())
        .filter(|setting| setting.path.starts_with(&prefix))
        .map(Setting::to_string)
        .collect();
    if lines.is_empty() {
        return Err(SettingError::Unknown(prefix).into());
    }
    Ok(Reply::Done(lines.join("\n")))
}
