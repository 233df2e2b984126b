use std::collections::BTreeMap;

use bevy::{prelude::*, reflect::Typed};
use playfield_core::{
    commands::Permission,
    prelude::*,
    settings::{self, Change, Holder, Offer, Setting, Slot},
};

use super::{News, ServerSetting, Wish};
use crate::{Members, NetIndex, ToPlayers, prelude::*};

const ONLY_OPERATORS: &str = "only operators may change the server's settings";

pub(crate) fn plugin(app: &mut App) {
    app.require_plugin(super::protocol_plugin)
        .init_resource::<Shared>()
        .guard_settings(|_, holder| super::refuse_clock(holder))
        .add_systems(
            PreUpdate,
            grant
                .run_if(on_message::<FromPlayer<Wish>>)
                .after(NetSystems::Receive),
        )
        .add_systems(PostUpdate, tell_standing.before(NetSystems::Send));
}

/// The values that clients were last sent, by group and path.
#[derive(Resource, Default)]
struct Shared(BTreeMap<String, BTreeMap<String, String>>);

/// Whether this client was last told that it is an operator.
#[derive(Component)]
struct Told(bool);

pub(crate) fn share<R: Resource + Typed>(app: &mut App) -> &mut App {
    let is_due = resource_exists::<Shared>.and_then(resource_exists_and_changed::<R>);
    app.add_systems(
        PostUpdate,
        publish::<R>.run_if(is_due).before(tell_standing),
    )
}

fn publish<R: Resource + Typed>(world: &mut World) {
    let Some(holder) = Holder::resource(world, R::type_info()) else {
        return;
    };
    let settings = holder.settings(world);
    let mut shared = world.resource_mut::<Shared>();
    let sent = shared.0.entry(holder.prefix().into()).or_default();
    let values = settings.into_iter().map(|it| (it.path, it.value));
    let changed: Vec<_> = values
        .filter(|(path, value)| sent.insert(path.clone(), value.clone()).as_ref() != Some(value))
        .collect();
    if !changed.is_empty() {
        tell(world, None, News::Values(changed));
    }
}

fn tell(world: &mut World, player: Option<Entity>, news: News) {
    let send = |In((player, news)): In<(Option<Entity>, News)>, mut to: ToPlayers| match player {
        Some(player) => to.send(player, &news),
        None => to.broadcast(&news),
    };
    world.run_system_cached_with(send, (player, news)).ok();
}

fn tell_standing(
    players: Query<(Entity, &Player, Ref<Connection>, Option<&Told>)>,
    members: Res<Members>,
    shared: Res<Shared>,
    mut to: ToPlayers,
    mut commands: Commands,
) {
    for (entity, player, connection, told) in &players {
        let told = told.filter(|_| !connection.is_added());
        if told.is_some() && !members.is_changed() {
            continue;
        }
        let is_operator = connection.permission(player, &members) == Permission::Operator;
        if told.is_some_and(|it| it.0 == is_operator) {
            continue;
        }
        commands.entity(entity).try_insert(Told(is_operator));
        to.send(
            entity,
            &News::Standing {
                is_operator,
                shared: shared.0.keys().cloned().collect(),
            },
        );
        if !shared.0.is_empty() {
            to.send(
                entity,
                &News::Values(shared.0.values().flat_map(Clone::clone).collect()),
            );
        }
    }
}

fn grant(world: &mut World) {
    let wishes: Vec<_> = world
        .resource_mut::<Messages<FromPlayer<Wish>>>()
        .drain()
        .collect();
    for FromPlayer { player, message } in wishes {
        let is_operator = (world
            .get::<Connection>(player)
            .zip(world.get::<Player>(player)))
        .is_some_and(|(connection, player)| {
            connection.permission(player, world.resource()) == Permission::Operator
        });
        let news = match message {
            Wish::List if is_operator => News::List(Ok(settings::list(world)
                .into_iter()
                .map(describe)
                .collect())),
            Wish::List => News::List(Err(ONLY_OPERATORS.into())),
            Wish::Set { entity, path, text } => {
                let refusal = match is_operator {
                    true => set(world, entity, &path, &text).err(),
                    false => Some(ONLY_OPERATORS.into()),
                };
                let is_shared = world
                    .resource::<Shared>()
                    .0
                    .values()
                    .any(|it| it.contains_key(&path));
                let value =
                    (is_operator || is_shared).then(|| Slot::find(world, &path)?.describe(world));
                let value = value
                    .and_then(Result::ok)
                    .filter(|_| entity.is_none())
                    .map(|it| it.value);
                News::Verdict {
                    path,
                    value,
                    refusal,
                }
            }
        };
        tell(world, Some(player), news);
    }
}

fn set(world: &mut World, entity: Option<NetId>, path: &str, text: &str) -> Result<(), String> {
    let path = match entity.map(|id| world.resource::<NetIndex>().entity(id)) {
        Some(entity) => format!(
            "{}/{path}",
            entity.ok_or("that entity is gone from the server")?
        ),
        None => path.into(),
    };
    let change = Change::new(world, &path, Offer::Text(text));
    change
        .and_then(|it| it.make(world))
        .map_err(|it| it.to_string())
}

fn describe(setting: Setting) -> ServerSetting {
    ServerSetting {
        is_whole: setting.number().map(|_| setting.is_whole()),
        doc: setting.doc.into(),
        unit: setting.unit.map_or("", |it| it.0).into(),
        limits: setting.limits.map(|it| (it.0, it.1)),
        path: setting.path,
        value: setting.value,
    }
}
