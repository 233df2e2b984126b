//! All the settings of one entity at once, as a file holds them.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::{
    Field, Group, Offer, Setting, SettingError, SettingsRegistry, join, replace_part,
    value::{Demand, to_plain_ron},
};

/// The RON of each field, by the name of its group and then its own.
pub type Sheet = BTreeMap<String, BTreeMap<String, String>>;

/// The settings of `entity`, from each group whose component it has.
pub fn read_sheet(world: &World, entity: Entity) -> Sheet {
    let types = world.resource::<AppTypeRegistry>().read();
    let groups = world.resource::<SettingsRegistry>().groups.iter();
    let sheet = groups.filter_map(|(&name, group)| {
        let whole = world.get_reflect(entity, group.info.type_id()).ok()?;
        let fields = Field::all(group.info, &types).into_iter();
        let texts =
            fields.filter_map(|it| Some((it.name.clone(), to_plain_ron(it.read(whole)?, &types)?)));
        Some((name.to_owned(), texts.collect()))
    });
    sheet.collect()
}

/// One group's share of a sheet, checked and ready to write.
struct Checked {
    group: Group,
    /// The component to insert first, if the entity lacks it.
    blank: Option<Box<dyn Reflect>>,
    settings: Vec<Setting>,
    values: Vec<(Vec<usize>, Box<dyn Reflect>)>,
}

/// A [`Sheet`] that an entity is known to accept.
pub struct CheckedSheet(Entity, Vec<Checked>);

/// Checks every value of `sheet` for `entity`. A group that it lacks must have `#[reflect(Default)]`.
pub fn check_sheet(
    world: &World,
    entity: Entity,
    sheet: &Sheet,
) -> Result<CheckedSheet, SettingError> {
    let groups = sheet
        .iter()
        .map(|(name, texts)| check_group(world, entity, name, texts));
    Ok(CheckedSheet(entity, groups.collect::<Result<_, _>>()?))
}

fn check_group(
    world: &World,
    entity: Entity,
    name: &str,
    texts: &BTreeMap<String, String>,
) -> Result<Checked, SettingError> {
    let types = world.resource::<AppTypeRegistry>().read();
    let unknown = || SettingError::unknown(name);
    let group = world.resource::<SettingsRegistry>().groups.get(name);
    let group = *group
        .filter(|it| !it.is_resource && world.get_entity(entity).is_ok())
        .ok_or_else(unknown)?;
    let kind = group.info.type_id();
    let own = world.get_reflect(entity, kind).ok();
    let blank = types
        .get_type_data::<ReflectDefault>(kind)
        .filter(|_| own.is_none())
        .map(|it| it.default());
    let whole = own.or(blank.as_deref()).ok_or_else(unknown)?;

    let fields = Field::all(group.info, &types);
    let settings = fields
        .iter()
        .filter_map(|it| Setting::new(join(name, &it.name), it.about, it.read(whole)?, &types));
    let values = texts.iter().map(|(field, text)| {
        let path = &join(name, field);
        let field = fields
            .iter()
            .find(|it| it.name == *field)
            .ok_or_else(|| SettingError::unknown(path))?;
        let demand = Demand {
            path,
            about: field.about,
            kind: field.info.type_id(),
            present: None,
        };
        Ok((
            field.route.clone(),
            demand.accept(Offer::Ron(text), &types)?,
        ))
    });
    let (settings, values) = (
        settings.collect(),
        values.collect::<Result<_, SettingError>>()?,
    );
    Ok(Checked {
        group,
        blank,
        settings,
        values,
    })
}

impl CheckedSheet {
    /// The setting at `GROUP.FIELD`, as it is before the sheet is written.
    pub fn setting(&self, path: &str) -> Option<&Setting> {
        self.1
            .iter()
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
        } in self.1
        {
            if let Some(blank) = blank {
                (group.insert)(world.entity_mut(self.0), blank);
            }
            for (route, value) in values {
                if let Ok(mut whole) = world.get_reflect_mut(self.0, group.info.type_id()) {
                    replace_part(whole.as_partial_reflect_mut(), &route, value);
                }
            }
        }
    }
}
