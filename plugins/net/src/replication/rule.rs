//! How one type of component is replicated.

use std::{any::TypeId, marker::PhantomData, ops::Deref, sync::Arc};

use bevy::{ecs::component::Mutable, prelude::*};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    Fields,
    codec::{Codec, FieldCodec, WholeCodec},
    fields::{Description, Lane, Mode, ToId},
};
use crate::{NetAppExt, protocol::Protocol};

/// Who is sent a component.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Audience {
    Everyone,
    Owner,
    Others,
    Nobody,
}

/// How a component travels; give it to [`NetAppExt::replicate`].
///
/// ```
/// # use bevy::prelude::*;
/// # use playfield_net::prelude::*;
/// #[derive(Component, Clone, Default)]
/// struct Turret {
///     bearing: f32,
///     shells: u16,
///     target: Option<Entity>,
/// }
///
/// App::new().replicate(Replicate::fields("turret", |turret: &mut Turret, fields| {
///     fields.angle(&mut turret.bearing, 10);
///     fields.integer(&mut turret.shells);
///     fields.entity(&mut turret.target);
/// }));
/// ```
pub struct Replicate<C> {
    kind: Kind,
    round: Option<Arc<dyn Fn(&C) -> C + Send + Sync>>,
}

impl<C: Component + Clone> Replicate<C> {
    /// Sends the fields that `describe` names, each rounded as it says, and interpolates them.
    /// Other fields keep their default on a client. `name` is unique in the app.
    pub fn fields(
        name: &'static str,
        describe: impl Fn(&mut C, &mut Fields) + Send + Sync + 'static,
    ) -> Self
    where
        C: Component<Mutability = Mutable> + Default,
    {
        let codec = Arc::new(FieldCodec {
            describe,
            of: PhantomData,
        });
        let [rounded, exact] = [false, true].map(|exact| {
            let mut description = Description::default();
            (codec.describe)(
                &mut C::default(),
                &mut Fields::new(Mode::Describe(&mut description), exact),
            );
            description
        });
        let width = rounded.sorts.len();
        let kind = Kind {
            sorts: Some([rounded.sorts, exact.sorts]),
            signature: rounded.signature,
            interpolated: true,
            ..Kind::new::<C>(name, codec.clone())
        };
        let round = move |value: &C| {
            let (mut lanes, mut rounded) = (vec![0; width], value.clone());
            codec.pack_value(value, false, &|_| None, &mut lanes);
            codec.unpack(&mut rounded, (&lanes, &lanes, 1.0), false, &|_| None);
            rounded
        };
        Self {
            kind,
            round: Some(Arc::new(round)),
        }
    }

    /// Sends all of it through serde whenever any of it changes: for text, enums, lists and
    /// markers. `name` is unique in the app; change it with the type's fields.
    ///
    /// Fields marked `#[entities]` and relationships are mapped. A client has the component only
    /// while it sees every entity that it names.
    pub fn whole(name: &'static str) -> Self
    where
        C: Serialize + DeserializeOwned,
    {
        let codec = Arc::new(WholeCodec::<C>(PhantomData));
        Self {
            kind: Kind::new::<C>(name, codec),
            round: None,
        }
    }

    /// Has whoever predicts the entity simulate this component, and roll it back when the server
    /// disagrees. It must send every field that the [`Simulation`](crate::Simulation) changes.
    #[must_use]
    pub fn predicted(mut self) -> Self {
        self.kind.predicted = true;
        self
    }

    /// Shows each new value as it arrives.
    #[must_use]
    pub fn without_interpolation(mut self) -> Self {
        self.kind.interpolated = false;
        self
    }

    /// Sends it only to the entity's owner.
    #[must_use]
    pub fn owner_only(self) -> Self {
        self.sent_to(Audience::Owner)
    }

    /// Sends it to all but the entity's owner, whose client sets it by itself.
    #[must_use]
    pub fn others_only(self) -> Self {
        self.sent_to(Audience::Others)
    }

    /// Sends it to nobody, but keeps it in a [`SimState`](crate::SimState) and in a replay's
    /// hashes. Clients need not declare it.
    #[must_use]
    pub fn server_only(self) -> Self {
        self.sent_to(Audience::Nobody)
    }

    fn sent_to(mut self, audience: Audience) -> Self {
        self.kind.audience = audience;
        self
    }

    /// `value` as a client that does not predict it comes to see it, without its entities.
    pub fn rounded(&self, value: &C) -> C {
        self.round
            .as_ref()
            .map_or_else(|| value.clone(), |round| round(value))
    }

    pub(crate) fn register(self, app: &mut App) {
        let kind = self.kind;
        if kind.audience != Audience::Nobody {
            let manner = [kind.audience as u8, kind.predicted.into()];
            let signature = [&kind.signature[..], &manner].concat();
            app.require_same(&format!("component {}", kind.name), &signature);
            super::capture::watch_presence::<C>(app);
        }
        Protocol::of(app).kinds.insert(kind);
    }
}

impl Replicate<Transform> {
    /// Translation rounded to `step`, rotation within 0.1°, and scale within a thousandth.
    pub fn transform(step: f32) -> Self {
        Self::fields("transform", move |transform: &mut Transform, fields| {
            fields.vec3(&mut transform.translation, step);
            fields.rotation(&mut transform.rotation, 12);
            fields.vec3(&mut transform.scale, 1.0 / 1024.0);
        })
    }
}

/// A registered component, whatever its type.
#[derive(Clone)]
pub(crate) struct Kind {
    pub name: &'static str,
    pub type_id: TypeId,
    pub audience: Audience,
    pub predicted: bool,
    pub interpolated: bool,
    /// Its lanes, rounded and exact. A component that is sent whole has none.
    pub sorts: Option<[Vec<Lane>; 2]>,
    signature: Vec<u8>,
    pub remove: fn(&mut EntityWorldMut),
    pub codec: Arc<dyn Codec>,
}

impl Kind {
    fn new<C: Component>(name: &'static str, codec: Arc<dyn Codec>) -> Self {
        Self {
            name,
            type_id: TypeId::of::<C>(),
            audience: Audience::Everyone,
            predicted: false,
            interpolated: false,
            sorts: None,
            signature: Vec::new(),
            remove: |entity| {
                entity.remove::<C>();
            },
            codec,
        }
    }

    /// How many lanes its fields take.
    pub fn width(&self) -> usize {
        self.sorts.as_ref().map_or(0, |[sorts, _]| sorts.len())
    }

    pub fn is_on(&self, entity: EntityRef) -> bool {
        entity.contains_type_id(self.type_id)
    }

    /// The component's lanes, or the words of one that is sent whole.
    pub fn pack(&self, entity: EntityRef, exact: bool, ids: ToId) -> Option<Vec<i32>> {
        let mut words = vec![0; self.width()];
        self.codec.pack(entity, exact, ids, &mut words)?;
        Some(words)
    }
}

/// Those that are sent come first, so that both ends number them alike, by name.
#[derive(Default, Clone)]
pub(crate) struct Kinds(Arc<Vec<Kind>>);

impl Kinds {
    fn insert(&mut self, kind: Kind) {
        let taken = self
            .iter()
            .any(|it| it.name == kind.name || it.type_id == kind.type_id);
        assert!(!taken, "`{}`, or its type, is replicated twice", kind.name);
        let kinds = Arc::make_mut(&mut self.0);
        kinds.push(kind);
        kinds.sort_by_key(|it| (it.audience == Audience::Nobody, it.name));
    }

    pub fn sent(&self) -> &[Kind] {
        &self[..self.partition_point(|it| it.audience != Audience::Nobody)]
    }

    pub fn index_of<C: Component>(&self) -> Option<usize> {
        self.iter().position(|it| it.type_id == TypeId::of::<C>())
    }
}

impl Deref for Kinds {
    type Target = [Kind];

    fn deref(&self) -> &[Kind] {
        &self.0
    }
}
