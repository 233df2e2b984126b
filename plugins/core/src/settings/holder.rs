//! The values that have settings: resources, components and assets, and how a path names each.

use std::any::TypeId;

#[cfg(feature = "assets")]
use bevy::asset::{ReflectAsset, UntypedAssetId};
use bevy::{
    ecs::entity::{EntityGeneration, EntityIndex},
    prelude::*,
    reflect::TypeInfo,
};

use super::{
    Field, Setting, SettingError, SettingsRegistry, join,
    named::{self, named},
};

/// Whose value a path means.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Owner {
    World,
    Named(String),
    Id(Entity),
    /// An asset by itself, by its number.
    Asset(String),
}

impl Owner {
    pub fn parse(text: &str) -> Self {
        let id = text.split_once('v').and_then(|(index, generation)| {
            let generation = EntityGeneration::from_bits(generation.parse().ok()?);
            let index = EntityIndex::from_raw_u32(index.parse().ok()?)?;
            Some(Entity::from_index_and_generation(index, generation))
        });
        match (id, text.strip_prefix('#')) {
            (Some(id), _) => Self::Id(id),
            (_, Some(number)) => Self::Asset(number.into()),
            _ => Self::Named(text.into()),
        }
    }
}

/// The part of a path before the field. What it names need not exist yet.
#[derive(Debug, Clone)]
pub(super) struct Address {
    pub prefix: String,
    pub owner: Owner,
    pub info: &'static TypeInfo,
}

impl Address {
    /// A registered type goes by its group's name however it was reached, so that a setting has one path.
    pub fn new(world: &World, owner: Owner, info: &'static TypeInfo) -> Self {
        let group = world.resource::<SettingsRegistry>().name_of(info.type_id());
        let kind = || {
            let (short, types) = (
                info.type_path_table().short_path(),
                world.resource::<AppTypeRegistry>(),
            );
            if types.read().is_ambiguous(short) {
                info.type_path()
            } else {
                short
            }
        };
        let prefix = match (&owner, group) {
            (Owner::World, Some(group)) => group.into(),
            (Owner::World, None) => kind().into(),
            (Owner::Named(name), Some(group)) => format!("{group}.{name}"),
            (Owner::Named(name), None) => format!("{name}/{}", kind()),
            (Owner::Id(entity), _) => format!("{entity}/{}", kind()),
            (Owner::Asset(number), _) => format!("#{number}/{}", kind()),
        };
        Self {
            prefix,
            owner,
            info,
        }
    }

    /// Whether it will mean the same in another run of the game.
    pub fn is_lasting(&self) -> bool {
        matches!(self.owner, Owner::World | Owner::Named(_))
    }

    pub fn holder(&self, world: &World) -> Result<Holder, SettingError> {
        let kind = self.info.type_id();
        let place = match &self.owner {
            Owner::World => (world.components().get_id(kind))
                .and_then(|id| world.resource_entities().get(id))
                .map(Place::Entity),
            Owner::Id(entity) => self.place_on(world, *entity),
            Owner::Named(name) => self.named(world, name)?,
            #[cfg(feature = "assets")]
            Owner::Asset(number) => (assets::ids(world, kind).into_iter())
                .find(|&id| assets::number(id) == *number)
                .map(Place::Asset),
            #[cfg(not(feature = "assets"))]
            Owner::Asset(_) => None,
        };
        let holder = place.map(|place| Holder {
            address: self.clone(),
            place,
        });
        (holder.filter(|it| it.read(world).is_some()))
            .ok_or_else(|| SettingError::unknown(&self.prefix))
    }

    fn place_on(&self, world: &World, entity: Entity) -> Option<Place> {
        let kind = self.info.type_id();
        if world.get_entity(entity).ok()?.contains_type_id(kind) {
            return Some(Place::Entity(entity));
        }
        #[cfg(feature = "assets")]
        if let Some(id) = assets::used_by(world, entity)
            .into_iter()
            .find(|it| it.type_id() == kind)
        {
            return Some(Place::Asset(id));
        }
        None
    }

    fn named(&self, world: &World, name: &str) -> Result<Option<Place>, SettingError> {
        match named(world, name, 2, |it| self.place_on(world, it))[..] {
            [(entity, _), _] => {
                let by_id = Self::new(world, Owner::Id(entity), self.info).prefix;
                Err(SettingError::Refused(format!(
                    "several entities are named `{name}`; go by an id, as in `{by_id}`"
                )))
            }
            ref found => Ok(found.first().map(|it| it.1)),
        }
    }
}

/// Every entity with a `Name`, and with the component `having` if one is given.
pub(super) fn named_entities(
    world: &World,
    having: Option<TypeId>,
) -> impl Iterator<Item = Entity> {
    let wanted = [TypeId::of::<Name>(), having.unwrap_or(TypeId::of::<Name>())]
        .map(|it| world.components().get_id(it));
    (world.archetypes().iter())
        .filter(move |it| wanted.iter().all(|id| id.is_some_and(|id| it.contains(id))))
        .flat_map(|it| it.entities().iter().map(|it| it.id()))
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Place {
    /// Resources are components too.
    Entity(Entity),
    #[cfg(feature = "assets")]
    Asset(UntypedAssetId),
}

/// One resource, component or asset, whose fields are settings.
#[derive(Debug, Clone)]
pub struct Holder {
    pub(super) address: Address,
    pub(super) place: Place,
}

impl Holder {
    /// What `prefix`, a path without the field, names.
    pub fn find(world: &World, prefix: &str) -> Result<Self, SettingError> {
        super::slot::address(world, prefix)
            .ok_or_else(|| SettingError::unknown(prefix))?
            .holder(world)
    }

    /// Each value of each registered group.
    pub fn registered(world: &World) -> impl Iterator<Item = Self> {
        let groups = world.resource::<SettingsRegistry>().groups.values();
        groups.flat_map(|group| {
            let resource = group
                .is_resource
                .then(|| Address::new(world, Owner::World, group.info));
            let named = named_entities(world, Some(group.info.type_id())).filter_map(|entity| {
                let name = world.get::<Name>(entity)?.as_str().into();
                let address = Address::new(world, Owner::Named(name), group.info);
                Some(Self {
                    address,
                    place: Place::Entity(entity),
                })
            });
            let resource = resource.and_then(|it| it.holder(world).ok());
            resource
                .into_iter()
                .chain(named.filter(|_| !group.is_resource))
        })
    }

    /// The resource of the type `info`, if there is one.
    pub fn resource(world: &World, info: &'static TypeInfo) -> Option<Self> {
        Address::new(world, Owner::World, info).holder(world).ok()
    }

    /// The reflected components of `entity`, and then the assets that they use. They go by its name
    /// if no other entity has the same, and by its id otherwise.
    pub fn on_entity(world: &World, entity: Entity) -> Vec<Self> {
        named::notice(world, entity);
        let name = world.get::<Name>(entity).filter(|name| {
            matches!(Owner::parse(name), Owner::Named(_)) && named(world, name, 2, Some).len() == 1
        });
        let owner = name.map_or(Owner::Id(entity), |it| Owner::Named(it.as_str().into()));
        let places = component_types(world, entity).map(|kind| (kind, Place::Entity(entity)));
        #[cfg(feature = "assets")]
        let places = places.chain(
            (assets::used_by(world, entity).into_iter()).map(|id| (id.type_id(), Place::Asset(id))),
        );
        let holders = places.filter_map(|(kind, place)| {
            let info = world
                .resource::<AppTypeRegistry>()
                .read()
                .get_type_info(kind)?;
            // A path that went by the name would not outlive a change to it.
            let owner = if info.is::<Name>() {
                Owner::Id(entity)
            } else {
                owner.clone()
            };
            Some(Self {
                address: Address::new(world, owner, info),
                place,
            })
        });
        holders.collect()
    }

    /// The asset `id`, if its type is reflected.
    #[cfg(feature = "assets")]
    pub fn asset(world: &World, id: UntypedAssetId) -> Option<Self> {
        let info = world
            .resource::<AppTypeRegistry>()
            .read()
            .get_type_info(id.type_id())?;
        let address = Address::new(world, Owner::Asset(assets::number(id)), info);
        Some(Self {
            address,
            place: Place::Asset(id),
        })
    }

    /// What the paths of its settings start with.
    pub fn prefix(&self) -> &str {
        &self.address.prefix
    }

    /// Its type.
    pub fn info(&self) -> &'static TypeInfo {
        self.address.info
    }

    /// The entity that holds it, unless it is an asset.
    pub fn entity(&self) -> Option<Entity> {
        match self.place {
            Place::Entity(entity) => Some(entity),
            #[cfg(feature = "assets")]
            Place::Asset(_) => None,
        }
    }

    /// Its value, while it exists.
    pub fn read<'w>(&self, world: &'w World) -> Option<&'w dyn Reflect> {
        match self.place {
            Place::Entity(entity) => world.get_reflect(entity, self.info().type_id()).ok(),
            #[cfg(feature = "assets")]
            Place::Asset(id) => assets::access(world, id.type_id())?.get(world, id),
        }
    }

    /// Whether it can be changed in place. Bevy keeps relationships in step itself, and its clocks
    /// hang or panic over values that their own methods would refuse.
    pub(super) fn is_writable(&self, world: &World) -> bool {
        let components = world.components();
        let info = components
            .get_id(self.info().type_id())
            .and_then(|id| components.get_info(id));
        info.is_none_or(|it| it.mutable() && it.relationship_accessor().is_none())
            && !self
                .info()
                .type_path()
                .starts_with("bevy_time::time::Time<")
    }

    /// Says why this app may not change it now, if it may not.
    pub fn permit(&self, world: &World) -> Result<(), SettingError> {
        match self.is_writable(world) {
            true => self.ask_guards(world),
            false => Err(SettingError::Refused(format!(
                "{} cannot be changed in place",
                self.prefix()
            ))),
        }
    }

    pub(crate) fn ask_guards(&self, world: &World) -> Result<(), SettingError> {
        let mut guards = world.resource::<SettingsRegistry>().guards.iter();
        guards
            .try_for_each(|guard| guard(world, self))
            .map_err(SettingError::Refused)
    }

    /// Whether both are the same value, by whatever paths they were reached.
    pub(super) fn is(&self, other: &Self) -> bool {
        self.place == other.place && self.info().type_id() == other.info().type_id()
    }

    pub(super) fn write<'w>(&self, world: &'w mut World) -> Option<&'w mut dyn Reflect> {
        match self.place {
            Place::Entity(entity) => Some(
                world
                    .get_reflect_mut(entity, self.info().type_id())
                    .ok()?
                    .into_inner(),
            ),
            #[cfg(feature = "assets")]
            Place::Asset(id) => assets::access(world, id.type_id())?.get_mut(world, id),
        }
    }

    /// Its settings that have a written form.
    pub fn settings(&self, world: &World) -> Vec<Setting> {
        let types = world.resource::<AppTypeRegistry>().read();
        let whole = self.read(world);
        let settings = Field::all(self.info(), &types)
            .into_iter()
            .filter_map(|field| {
                Setting::new(
                    join(self.prefix(), &field.name),
                    field.about,
                    field.read(whole?)?,
                    &types,
                )
            });
        settings.collect()
    }
}

/// The holder that `prefix` names, or all those of the entity that it names.
pub(super) fn all_at(world: &World, prefix: &str) -> Vec<Holder> {
    let entity = find_entity(world, prefix.trim_end_matches('/'));
    match Holder::find(world, prefix) {
        Ok(holder) => vec![holder],
        Err(_) => entity
            .map(|it| Holder::on_entity(world, it))
            .unwrap_or_default(),
    }
}

/// The entity with this id, such as `12v0`, or the first with this name.
pub fn find_entity(world: &World, name: &str) -> Option<Entity> {
    match Owner::parse(name) {
        Owner::Id(entity) => world.get_entity(entity).ok().map(|it| it.id()),
        _ => named_entities(world, None)
            .find(|&it| world.get::<Name>(it).is_some_and(|it| it.as_str() == name)),
    }
}

fn component_types(world: &World, entity: Entity) -> impl Iterator<Item = TypeId> {
    world
        .inspect_entity(entity)
        .into_iter()
        .flatten()
        .filter_map(|it| it.type_id())
}

#[cfg(feature = "assets")]
mod assets {
    use bevy::asset::ReflectHandle;

    use super::*;

    /// `ReflectAsset` panics unless its assets are there.
    pub fn access(world: &World, kind: TypeId) -> Option<ReflectAsset> {
        let types = world.resource::<AppTypeRegistry>().read();
        let access = types.get_type_data::<ReflectAsset>(kind)?;
        let store = world
            .components()
            .get_id(access.assets_resource_type_id())?;
        world.contains_resource_by_id(store).then(|| access.clone())
    }

    pub fn ids(world: &World, kind: TypeId) -> Vec<UntypedAssetId> {
        access(world, kind)
            .map(|it| it.ids(world).collect())
            .unwrap_or_default()
    }

    pub fn number(id: UntypedAssetId) -> String {
        match id {
            UntypedAssetId::Index { index, .. } => index.to_bits().to_string(),
            UntypedAssetId::Uuid { uuid, .. } => uuid.to_string(),
        }
    }

    /// The assets to which a component of `entity` has a handle among its own fields.
    pub fn used_by(world: &World, entity: Entity) -> Vec<UntypedAssetId> {
        let components =
            component_types(world, entity).filter_map(|it| world.get_reflect(entity, it).ok());
        let fields = components.flat_map(|it| super::super::parts(it.as_partial_reflect()));
        let handles = fields.filter_map(|field| {
            let any = field.value.try_as_reflect()?.as_any();
            let types = world.resource::<AppTypeRegistry>().read();
            types
                .get_type_data::<ReflectHandle>(any.type_id())?
                .downcast_handle_untyped(any)
        });
        handles.map(|it| it.id()).collect()
    }
}
