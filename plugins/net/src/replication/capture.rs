//! Keeps the [`Ledger`] in step with the server's entities.

use bevy::{ecs::system::BoxedSystem, prelude::*};

use super::{
    Kind, Ledger, NetId, NetIndex, Owner, Predicted, Replicated, fields::ToId, layout::Shape,
    ledger::Glance, rule::Audience,
};
use crate::{Player, protocol::Protocol};

pub(crate) fn server_plugin(app: &mut App) {
    app.init_resource::<Ledger>()
        .add_observer(admit)
        .add_observer(dismiss);
    watch_presence::<Owner>(app);
    watch_presence::<Player>(app);
    watch_presence::<Predicted>(app);
    watch_presence::<Transform>(app);
}

/// Has an entity's shape worked out again when it gains or loses a `C`.
pub(super) fn watch_presence<C: Component>(app: &mut App) {
    fn note<E: EntityEvent, C: Component>(
        event: On<E, C>,
        replicated: Query<(), With<Replicated>>,
        ledger: Option<ResMut<Ledger>>,
    ) {
        let entity = event.event_target();
        if let Some(mut ledger) = ledger.filter(|_| replicated.contains(entity)) {
            ledger.misshapen.push(entity);
        }
    }
    app.add_observer(note::<Add, C>)
        .add_observer(note::<Remove, C>);
}

fn admit(
    added: On<Add, Replicated>,
    mut ids: Query<&mut NetId>,
    mut ledger: ResMut<Ledger>,
    mut index: ResMut<NetIndex>,
) {
    let Ok(mut id) = ids.get_mut(added.entity) else {
        return;
    };
    *id = ledger.admit(added.entity).unwrap_or_else(|| {
        error_once!("only {} entities can be replicated", NetId::MAX_ENTITIES);
        NetId::default()
    });
    if *id != NetId::default() {
        index.edit().insert(*id, added.entity);
        ledger.misshapen.push(added.entity);
    }
}

fn dismiss(
    removed: On<Remove, Replicated>,
    mut ids: Query<&mut NetId>,
    mut ledger: ResMut<Ledger>,
    mut index: ResMut<NetIndex>,
) {
    if let Ok(mut id) = ids.get_mut(removed.entity) {
        ledger.dismiss(*id);
        index.edit().remove(&std::mem::take(&mut *id));
    }
}

/// Systems that run only when a snapshot is due, and so see every change since the last one.
#[derive(Resource)]
struct Watchers(Vec<BoxedSystem>);

impl FromWorld for Watchers {
    fn from_world(world: &mut World) -> Self {
        let kinds = world.resource::<Protocol>().kinds.clone();
        let mut systems: Vec<BoxedSystem> = vec![
            Box::new(IntoSystem::into_system(watch_rules)),
            Box::new(IntoSystem::into_system(watch_places)),
        ];
        let sent = kinds.sent().iter().enumerate();
        systems.extend(sent.map(|(index, kind)| kind.codec.clone().watcher(index, kind.width())));
        systems.iter_mut().for_each(|it| drop(it.initialize(world)));
        Self(systems)
    }
}

/// Makes a new version of whatever changed, for this many clients.
pub(crate) fn capture(world: &mut World, clients: usize) {
    world.init_resource::<Watchers>();
    let mut watchers = std::mem::take(&mut world.resource_mut::<Watchers>().0);
    for watcher in &mut watchers {
        watcher.run((), world).ok();
    }
    world.resource_mut::<Watchers>().0 = watchers;

    let mut misshapen = std::mem::take(&mut world.resource_mut::<Ledger>().misshapen);
    if !misshapen.is_empty() {
        misshapen.sort_unstable();
        misshapen.dedup();
        world.resource_scope(|world, mut ledger: Mut<Ledger>| {
            for entity in misshapen {
                reshape(world, &mut ledger, entity);
            }
        });
    }
    world.resource_mut::<Ledger>().commit(clients);
}

fn reshape(world: &World, ledger: &mut Ledger, entity: Entity) -> Option<()> {
    let entity = world.get_entity(entity).ok()?;
    let (&id, replicated) = entity.get_components::<(&NetId, &Replicated)>().ok()?;
    let protocol = world.resource::<Protocol>();
    let kinds = protocol.kinds.sent();
    let player = entity.get::<Player>().map(|it| it.id);
    let owner = entity
        .get::<Owner>()
        .map(|it| it.0)
        .or(player.map(|_| entity.id()));

    let [public, private] = [false, true].map(|owned| {
        let hidden = if owned {
            Audience::Others
        } else {
            Audience::Owner
        };
        let is_shown = |kind: &Kind| kind.audience != hidden && kind.is_on(entity);
        let shown = (0..)
            .zip(kinds)
            .filter(|(_, kind)| is_shown(kind) && (!owned || owner.is_some()));
        let predicted = (owned || entity.contains::<Predicted>())
            && protocol.input.is_some()
            && shown.clone().any(|(_, kind)| kind.predicted);
        let kinds_shown = shown.map(|(index, _)| index).collect();
        ledger.layout(
            Shape {
                kinds: kinds_shown,
                owned,
                predicted,
            },
            kinds,
        )
    });
    let is_predicted = public.shape.predicted;

    let entry = ledger.entry(id)?;
    let is_new_player = std::mem::replace(&mut entry.identity.player, player) != player;
    let ids = |it: Entity| world.get::<NetId>(it).copied();
    entry.private = owner.map(|_| entry.private.take().unwrap_or_default());
    let private = entry.private.as_deref_mut().zip(Some(private));
    for (face, layout) in private.into_iter().chain([(&mut entry.public, public)]) {
        if face.layout.shape != layout.shape || is_new_player {
            face.reshape(layout.clone());
        }
        for part in &layout.parts {
            let mut words = kinds[part.kind].pack(entity, part.is_exact, &ids)?;
            match part.is_whole {
                true => face.gather_whole(part.kind, words),
                false => face.gather(part.kind, &mut words, |_, _| {}),
            }
        }
    }

    let rules = protocol
        .sight_rules
        .iter()
        .enumerate()
        .filter(|(_, it)| it.applies_to(entity));
    let place = root_place(entity.id(), |it| {
        world.get_entity(it).ok()?.get_components::<Place>().ok()
    });
    let is_placed = place.is_some() && !replicated.everywhere;
    ledger.glances[id.slot() as usize] = Glance {
        position: place.unwrap_or_default(),
        // Nothing starves, whatever is asked.
        priority: Some(replicated.priority.clamp(0.01, 100.0))
            .filter(|it| !it.is_nan())
            .unwrap_or(1.0),
        range: Some(replicated.range)
            .filter(|it| !it.is_nan())
            .map_or(f32::INFINITY, |it| it.max(1e-3)),
        version: 0,
        rules: rules.map(|(bit, _)| 1 << bit).sum(),
        owner,
        is_live: true,
        is_placed,
        is_predicted,
    };
    ledger.live.set(id.slot(), true);
    ledger.unplaced.set(id.slot(), !is_placed);
    Some(())
}

pub(super) type Place = (&'static Transform, Option<&'static ChildOf>);

/// Where the top of an entity's hierarchy is, so that a whole enters a bubble at once.
pub(super) fn root_place<'a>(
    entity: Entity,
    place: impl Fn(Entity) -> Option<(&'a Transform, Option<&'a ChildOf>)>,
) -> Option<Vec3> {
    let upwards = std::iter::successors(place(entity), |(_, parent)| place((*parent)?.parent()));
    Some(upwards.take(64).last()?.0.translation)
}

fn watch_rules(
    changed: Query<Entity, (With<Replicated>, Or<(Changed<Replicated>, Changed<Owner>)>)>,
    mut ledger: ResMut<Ledger>,
) {
    ledger.misshapen.extend(changed);
}

fn watch_places(
    moved: Query<(&NetId, &Transform), (Changed<Transform>, Without<ChildOf>)>,
    children: Query<(Entity, &NetId), With<ChildOf>>,
    places: Query<Place>,
    mut ledger: ResMut<Ledger>,
) {
    let glances = &mut ledger.glances;
    let mut put = |id: &NetId, position| {
        if let Some(glance) = glances
            .get_mut(id.slot() as usize)
            .filter(|_| *id != default())
        {
            glance.position = position;
        }
    };
    moved
        .iter()
        .for_each(|(id, transform)| put(id, transform.translation));
    for (child, id) in &children {
        put(
            id,
            root_place(child, |it| places.get(it).ok()).unwrap_or_default(),
        );
    }
}

pub(super) fn field_watcher<C: Component>(
    kind: usize,
    width: usize,
    pack: impl Fn(&C, bool, ToId, &mut [i32]) + Send + Sync + 'static,
) -> BoxedSystem {
    let watch = move |changed: Query<(&NetId, &C), Changed<C>>,
                      ids: Query<&NetId>,
                      ledger: ResMut<Ledger>| {
        let (ledger, mut scratch) = (ledger.into_inner(), vec![0; width]);
        let ids = |entity| ids.get(entity).ok().copied();
        changed.iter().for_each(|(&id, value)| {
            let Some(entry) = ledger.entry(id) else {
                return;
            };
            let mut gather = |face: &mut super::ledger::Face| {
                face.gather(kind, &mut scratch, |exact, lanes| {
                    pack(value, exact, &ids, lanes)
                });
            };
            gather(&mut entry.public);
            entry.private.as_deref_mut().map(gather);
        });
    };
    Box::new(IntoSystem::into_system(watch))
}

/// Whole components change seldom, so they take the slow way.
pub(super) fn whole_watcher<C: Component>() -> BoxedSystem {
    let watch = |changed: Query<Entity, (Changed<C>, With<Replicated>)>,
                 mut ledger: ResMut<Ledger>| {
        ledger.misshapen.extend(changed);
    };
    Box::new(IntoSystem::into_system(watch))
}
