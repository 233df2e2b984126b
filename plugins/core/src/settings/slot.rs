//! From a path to a checked change.

use std::sync::Arc;

use bevy::{prelude::*, reflect::TypeInfo};

use super::{
    About, Field, Holder, Offer, Setting, SettingError, SettingsRegistry,
    holder::{Address, Owner, named_entities},
    join, named, parts,
    value::{Demand, check_limits, concrete},
};

/// Suggestions are sought among this many values that have settings.
const MOST_SEARCHED: usize = 2000;

/// Every way to read `path` as a holder and then a field. Names may hold dots.
fn readings<'a>(world: &World, path: &'a str) -> Vec<(Owner, &'static TypeInfo, &'a str)> {
    let cuts = |text: &'a str| {
        let dots = text
            .match_indices('.')
            .map(|(at, _)| (&text[..at], &text[at + 1..]));
        dots.take(16).chain([(text, "")])
    };
    let mut found = Vec::new();
    for (name, rest) in cuts(path) {
        match world.resource::<SettingsRegistry>().groups.get(name) {
            Some(group) if group.is_resource => found.push((Owner::World, group.info, rest)),
            Some(group) => found.extend(
                cuts(rest).map(|(name, rest)| (Owner::Named(name.into()), group.info, rest)),
            ),
            None => {}
        }
    }
    let (owner, rest) = (path.rsplit_once('/')).map_or((Owner::World, path), |(owner, rest)| {
        (Owner::parse(owner), rest)
    });
    let (kind, rest) = rest.split_once('.').unwrap_or((rest, ""));
    let types = world.resource::<AppTypeRegistry>().read();
    let kind = types
        .get_with_short_type_path(kind)
        .or_else(|| types.get_with_type_path(kind));
    found.extend(kind.map(|it| (owner, it.type_info(), rest)));
    found
}

pub(super) fn address(world: &World, prefix: &str) -> Option<Address> {
    let (owner, info, _) = readings(world, prefix)
        .into_iter()
        .rfind(|it| it.2.is_empty())?;
    Some(Address::new(world, owner, info))
}

/// The place of one setting. Its entity need not exist yet.
#[derive(Debug, Clone)]
pub struct Slot {
    pub(super) address: Address,
    pub(super) field: Field,
    /// The path of a part inside the setting, such as a vector's `x`.
    part: String,
}

/// The present value of a slot, or of the part of it that the path went on to.
struct Found<'w> {
    value: &'w dyn PartialReflect,
    about: About,
    route: Vec<usize>,
}

impl Slot {
    /// The slot that `path` names. It is quick, and suggests nothing.
    pub fn find(world: &World, path: &str) -> Result<Self, SettingError> {
        let found = readings(world, path)
            .into_iter()
            .find_map(|(owner, info, rest)| {
                let types = world.resource::<AppTypeRegistry>().read();
                let (field, part) = Field::find(info, rest, &types)?;
                let is_holder = field.route.is_empty() && field.opens(&types);
                (!is_holder).then_some((owner, info, field, part))
            });
        let (owner, info, field, part) = found.ok_or_else(|| SettingError::unknown(path))?;
        Ok(Self {
            address: Address::new(world, owner, info),
            field,
            part: part.into(),
        })
    }

    /// The slot of `field` in `holder`.
    pub fn new(holder: &Holder, field: &Field) -> Self {
        Self::at(holder.address.clone(), field.clone())
    }

    pub(super) fn at(address: Address, field: Field) -> Self {
        Self {
            address,
            field,
            part: String::new(),
        }
    }

    /// Its path.
    pub fn path(&self) -> String {
        join(&join(&self.address.prefix, &self.field.name), &self.part)
    }

    /// What holds it now.
    pub fn holder(&self, world: &World) -> Result<Holder, SettingError> {
        self.address.holder(world).map_err(|error| match error {
            SettingError::Unknown { .. } => SettingError::unknown(&self.path()),
            other => other,
        })
    }

    /// Its value.
    pub fn read<'w>(&self, world: &'w World) -> Result<&'w dyn PartialReflect, SettingError> {
        Ok(self.found(world)?.value)
    }

    /// Its value as text, with its unit and range.
    pub fn describe(&self, world: &World) -> Result<Setting, SettingError> {
        let Found { value, about, .. } = self.found(world)?;
        Setting::new(
            self.path(),
            about,
            value,
            &world.resource::<AppTypeRegistry>().read(),
        )
        .ok_or_else(|| SettingError::Refused(format!("{} has no written form", self.path())))
    }

    fn found<'w>(&self, world: &'w World) -> Result<Found<'w>, SettingError> {
        let whole = self
            .holder(world)?
            .read(world)
            .and_then(|it| self.field.read(it));
        let found = whole.and_then(|value| {
            let start = Found {
                value,
                about: self.field.about,
                route: Vec::new(),
            };
            self.part
                .split_terminator('.')
                .try_fold(start, |mut outer, name| {
                    // A rotation's numbers mean nothing apart.
                    let part = parts::part_named(outer.value, name)
                        .filter(|_| !outer.value.represents::<Quat>())?;
                    outer.route.push(part.index);
                    Some(Found {
                        value: part.value,
                        about: part.about.inside(outer.about),
                        ..outer
                    })
                })
        });
        found.ok_or_else(|| SettingError::unknown(&self.path()))
    }

    /// The change that gives it `offer`, if it may take that.
    pub fn check(&self, world: &World, offer: Offer) -> Result<Change, SettingError> {
        let Found {
            value: present,
            about,
            route,
        } = self.found(world)?;
        let (path, types) = (self.path(), world.resource::<AppTypeRegistry>().read());
        let unknown = || SettingError::unknown(&path);
        let kind = present
            .get_represented_type_info()
            .ok_or_else(unknown)?
            .type_id();
        let mut value = Demand {
            path: &path,
            about,
            kind,
            present: Some(present),
        }
        .accept(offer, &types)?;
        let slot = Self {
            part: String::new(),
            ..self.clone()
        };
        if !route.is_empty() {
            let mut whole = concrete(slot.read(world)?, self.field.info.type_id(), &types)
                .ok_or_else(unknown)?;
            parts::replace_part(whole.as_partial_reflect_mut(), &route, value)
                .ok_or_else(unknown)?;
            check_limits(
                &slot.path(),
                whole.as_partial_reflect(),
                self.field.about.limits,
            )?;
            value = whole;
        }
        Ok(Change {
            slot,
            value: Some(value.into()),
        })
    }

    /// Like [`check`](Self::check) for a whole setting, which is judged by its type if its entity is missing.
    pub fn check_ahead(&self, world: &World, offer: Offer) -> Result<Change, SettingError> {
        if !self.part.is_empty() {
            let whole = join(&self.address.prefix, &self.field.name);
            return Err(SettingError::Refused(format!(
                "`{}` is not a whole setting; give all of `{whole}`",
                self.path()
            )));
        }
        if !self.address.is_lasting() || self.holder(world).is_ok() {
            return self.check(world, offer);
        }
        let demand = Demand {
            path: &self.path(),
            about: self.field.about,
            kind: self.field.info.type_id(),
            present: None,
        };
        let value = demand.accept(offer, &world.resource::<AppTypeRegistry>().read())?;
        Ok(Change {
            slot: self.clone(),
            value: Some(value.into()),
        })
    }
}

/// A value that its setting is known to accept.
#[derive(Debug, Clone)]
pub struct Change {
    pub(super) slot: Slot,
    /// `None` stands for the default.
    pub(super) value: Option<Arc<dyn Reflect>>,
}

impl Change {
    /// The change that gives `offer` to the setting at `path`. An unknown path suggests the nearest.
    pub fn new(world: &World, path: &str, offer: Offer) -> Result<Self, SettingError> {
        named::thoroughly(world, || Slot::find(world, path)?.check(world, offer))
    }

    /// The setting that it changes.
    pub fn slot(&self) -> &Slot {
        &self.slot
    }

    /// The new value, or `None` if it goes back to its default.
    pub fn value(&self) -> Option<&dyn PartialReflect> {
        // An `Arc` is itself reflected, and would pass for the value.
        self.value
            .as_deref()
            .map(PartialReflect::as_partial_reflect)
    }
}

/// The setting whose path is most like `path`.
pub(super) fn nearest(world: &World, path: &str) -> Option<String> {
    let owner = path.rsplit_once('/').map(|(owner, _)| Owner::parse(owner));
    let entity = match owner {
        Some(Owner::Id(entity)) => Some(entity),
        Some(Owner::Named(name)) => {
            let named = named_entities(world, None)
                .filter_map(|it| Some((world.get::<Name>(it)?.as_str(), it)));
            crate::most_like(&name, named)
        }
        _ => None,
    };
    // If the field is right and the entity is missing, the other fields are no nearer.
    let is_field_wrong = Slot::find(world, path).is_err();
    let of_type = readings(world, path).into_iter().filter(|_| is_field_wrong);
    let addresses = (entity
        .into_iter()
        .flat_map(|it| Holder::on_entity(world, it)))
    .chain(Holder::registered(world).take(MOST_SEARCHED))
    .map(|it| it.address);
    let addresses: Vec<_> = addresses
        .chain(of_type.map(|(owner, info, _)| Address::new(world, owner, info)))
        .collect();
    let types = world.resource::<AppTypeRegistry>().read();
    let paths = addresses.iter().flat_map(|address| {
        Field::all(address.info, &types)
            .into_iter()
            .map(|it| join(&address.prefix, &it.name))
    });
    let paths: Vec<_> = paths.filter(|it| it != path).collect();
    // A field's name alone is a near miss, however long its group's is.
    let by_field = paths.iter().find(|it| {
        it.strip_suffix(path)
            .is_some_and(|it| it.ends_with(['.', '/']))
    });
    by_field
        .or_else(|| crate::most_like(path, paths.iter().map(|it| (it.as_str(), it))))
        .cloned()
}
