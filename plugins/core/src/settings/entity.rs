//! All the settings of one entity at once, as a file holds them.

use std::{any::TypeId, collections::BTreeMap};

use bevy::prelude::*;

use super::{Group, Setting, SettingError, SettingsRegistry, fields};

/// The RON of each field, by the name of its group and then its own.
pub type Sheet = BTreeMap<String, BTreeMap<String, String>>;

/// The settings of `entity`, from each group whose component it has.
pub fn read_sheet(world: &World, entity: Entity) -> Sheet {
    let types = world.resource::<AppTypeRegistry>().read();
    let groups = world.resource::<SettingsRegistry>().0.iter();
    let groups = groups.filter(|(_, group)| {
        world
            .get_entity(entity)
            .is_ok_and(|it| it.contains_type_id(group.type_id))
    });
    let in_ron = |Setting {
                      path,
                      value,
                      type_id,
                      ..
                  }| match type_id == TypeId::of::<String>() {
        true => (path, ron::to_string(&value).unwrap_or_default()),
        false => (path, value),
    };
    let sheet = groups.map(|(&name, group)| {
        let settings = fields::describe("", (group.read)(world, entity), &types);
        (name.to_owned(), settings.into_iter().map(in_ron).collect())
    });
    sheet.collect()
}

/// One group's share of a sheet, checked and ready to write.
struct Checked {
    group: Group,
    /// The component to insert first, if the entity lacks it.
    blank: Option<Box<dyn Reflect>>,
    settings: Vec<Setting>,
    values: Vec<(String, Box<dyn Reflect>)>,
}

/// A [`Sheet`] that an entity is known to accept.
pub struct CheckedSheet(Entity, BTreeMap<String, Checked>);

/// Checks every value of `sheet` for `entity`. A group that it lacks must have `#[reflect(Default)]`.
pub fn check_sheet(
    world: &World,
    entity: Entity,
    sheet: &Sheet,
) -> Result<CheckedSheet, SettingError> {
    let types = world.resource::<AppTypeRegistry>().read();
    let groups = sheet.iter().map(|(name, texts)| {
        let unknown = || SettingError::Unknown(name.clone());
        let group = *world
            .resource::<SettingsRegistry>()
            .0
            .get(name.as_str())
            .filter(|it| !it.is_resource)
            .ok_or_else(unknown)?;
        let blank = match world
            .get_entity(entity)
            .map_err(|_| unknown())?
            .contains_type_id(group.type_id)
        {
            true => None,
            false => Some(
                types
                    .get_type_data::<ReflectDefault>(group.type_id)
                    .ok_or_else(unknown)?
                    .default(),
            ),
        };
        let present = blank
            .as_ref()
            .map_or_else(|| (group.read)(world, entity), |it| it.as_partial_reflect());
        let settings = fields::describe(&format!("{name}."), present, &types);
        let values = texts.iter().map(|(field, text)| {
            let path = format!("{name}.{field}");
            let setting = settings
                .iter()
                .find(|it| it.path == path)
                .ok_or(SettingError::Unknown(path))?;
            Ok((field.clone(), setting.parse_ron(text, &types)?))
        });
        let values = values.collect::<Result<_, SettingError>>()?;
        Ok((
            name.clone(),
            Checked {
                group,
                blank,
                settings,
                values,
            },
        ))
    });
    Ok(CheckedSheet(
        entity,
        groups.collect::<Result<_, SettingError>>()?,
    ))
}

impl CheckedSheet {
    /// The setting at `GROUP.FIELD`, as it is before the sheet is written.
    pub fn setting(&self, path: &str) -> Option<&Setting> {
        self.1
            .values()
            .flat_map(|it| &it.settings)
            .find(|it| it.path == path)
    }

    /// Inserts the missing components and writes the values. Other fields keep theirs.
    pub fn write(self, world: &mut World) {
        for Checked {
            group,
            blank,
            values,
            ..
        } in self.1.into_values()
        {
            if let Some(blank) = blank {
                (group.insert)(world.entity_mut(self.0), blank);
            }
            for (field, value) in values {
                super::write_field((group.write)(world, self.0), &field, value);
            }
        }
    }
}
