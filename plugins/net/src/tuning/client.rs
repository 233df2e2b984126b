use std::collections::BTreeMap;

use bevy::{ecs::system::SystemState, platform::collections::HashMap, prelude::*};
use playfield_core::{
    prelude::*,
    settings::{Holder, Offer, SettingWritten, Slot},
};

use super::{News, ServerSetting, Wish};
use crate::{prelude::*, protocol::Protocol};

pub(crate) fn plugin(app: &mut App) {
    let has_wishes = |tuning: Res<ServerTuning>| !tuning.wishes.is_empty();
    let speak = (
        note_writes.run_if(on_message::<SettingWritten>),
        send.run_if(has_wishes),
    );
    app.require_plugin(super::protocol_plugin)
        .init_resource::<ServerTuning>()
        .add_message::<TuningRefused>()
        .guard_settings(guard)
        .add_systems(
            PreUpdate,
            hear.run_if(on_message::<FromServer<News>>)
                .after(NetSystems::Receive),
        )
        .add_systems(PostUpdate, speak.chain().before(NetSystems::Send));
}

/// On a client: the server's own settings, for an operator to see and change.
#[derive(Resource, Default)]
pub struct ServerTuning {
    is_operator: bool,
    shared: Vec<String>,
    list: Option<Result<Vec<ServerSetting>, String>>,
    wishes: Vec<Wish>,
    /// Writes without a verdict yet, by path. News of those settings is already out of date.
    unanswered: HashMap<String, u32>,
}

/// The server did not take a change, for this reason.
#[derive(Message, Debug, Clone, PartialEq, Eq)]
pub struct TuningRefused(pub String);

impl ServerTuning {
    /// Whether the server trusts this client to change them.
    pub fn is_operator(&self) -> bool {
        self.is_operator
    }

    /// Asks for the list anew.
    pub fn refresh(&mut self) {
        self.wishes.push(Wish::List);
    }

    /// The last list that arrived, or why it was withheld.
    pub fn list(&self) -> Option<Result<&[ServerSetting], &str>> {
        Some(self.list.as_ref()?.as_deref().map_err(String::as_str))
    }

    /// Has the server run `set PATH TEXT`.
    pub fn set(&mut self, path: &str, text: &str) {
        self.show(path, text);
        self.wishes.push(Wish::Set {
            entity: None,
            path: path.into(),
            text: text.into(),
        });
    }

    fn show(&mut self, path: &str, text: &str) {
        let mut listed = self.list.iter_mut().flatten().flatten();
        if let Some(setting) = listed.find(|it| it.path == path) {
            setting.value = text.into();
        }
    }
}

/// `Some` if the server owns `holder`, with the entity if it is a replicated component.
fn ownership(world: &World, holder: &Holder) -> Option<Option<NetId>> {
    world.get_resource::<ServerConnection>()?;
    if world
        .resource::<ServerTuning>()
        .shared
        .iter()
        .any(|it| it == holder.prefix())
    {
        return Some(None);
    }
    let mut replicated = world.resource::<Protocol>().kinds.sent().iter();
    let id = world.get::<NetId>(holder.entity()?).copied();
    id.filter(|_| replicated.any(|it| it.type_id == holder.info().type_id()))
        .map(Some)
}

fn guard(world: &World, holder: &Holder) -> Result<(), String> {
    if ownership(world, holder).is_some() && !world.resource::<ServerTuning>().is_operator {
        return Err(format!(
            "the server owns {}, and only operators may change it",
            holder.prefix()
        ));
    }
    world
        .get_resource::<ServerConnection>()
        .map_or(Ok(()), |_| super::refuse_clock(holder))
}

fn note_writes(world: &mut World, writes: &mut SystemState<MessageReader<SettingWritten>>) {
    let slots: BTreeMap<_, _> = (writes.get_mut(world).iter_mut())
        .flat_map(|it| it.read().map(|it| (it.0.path(), it.0.clone())))
        .collect();
    let wishes = slots.into_iter().filter_map(|(path, slot)| {
        let holder = slot.holder(world).ok()?;
        let (entity, text) = (ownership(world, &holder)?, slot.describe(world).ok()?.value);
        let path = match entity {
            Some(_) => format!(
                "{}{}",
                holder.info().type_path(),
                &path[holder.prefix().len()..]
            ),
            None => path,
        };
        Some(Wish::Set { entity, path, text })
    });
    let wishes: Vec<_> = wishes.collect();
    world.resource_mut::<ServerTuning>().wishes.extend(wishes);
}

fn send(tuning: ResMut<ServerTuning>, mut server: ToServer) {
    let tuning = tuning.into_inner();
    for wish in tuning.wishes.drain(..) {
        if let Wish::Set { path, .. } = &wish {
            *tuning.unanswered.entry(path.clone()).or_default() += 1;
        }
        server.send(&wish);
    }
}

fn hear(world: &mut World) {
    let news: Vec<_> = world
        .resource_mut::<Messages<FromServer<News>>>()
        .drain()
        .collect();
    for FromServer(news) in news {
        let mut tuning = world.resource_mut::<ServerTuning>();
        match news {
            News::Standing {
                is_operator,
                shared,
            } => {
                *tuning = ServerTuning {
                    is_operator,
                    shared,
                    ..default()
                }
            }
            News::List(list) if tuning.unanswered.is_empty() => tuning.list = Some(list),
            News::List(_) => {}
            News::Values(values) => values
                .iter()
                .for_each(|(path, text)| adopt(world, path, text)),
            News::Verdict {
                path,
                value,
                refusal,
            } => {
                if let Some(count @ 2..) = tuning.unanswered.remove(&path) {
                    tuning.unanswered.insert(path.clone(), count - 1);
                }
                value.inspect(|text| adopt(world, &path, text));
                world.write_message_batch(refusal.map(TuningRefused));
            }
        }
    }
}

fn adopt(world: &mut World, path: &str, text: &str) {
    let mut tuning = world.resource_mut::<ServerTuning>();
    if tuning.unanswered.contains_key(path) {
        return;
    }
    tuning.show(path, text);
    let change = Slot::find(world, path).and_then(|it| it.check(world, Offer::Text(text)));
    let is_shared = |slot: &Slot| {
        slot.holder(world)
            .is_ok_and(|it| ownership(world, &it) == Some(None))
    };
    if let Some(change) = change.ok().filter(|it| is_shared(it.slot())) {
        change.try_out(world);
    }
}
