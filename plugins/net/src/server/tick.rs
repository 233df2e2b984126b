//! The server's tick: hand out each player's inputs, and run the simulation.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use playfield_core::prelude::*;

use super::{Ending, Links};
use crate::{
    NetSystems, Owner, Owns, Player, Simulation, ViewTime,
    history::note_tick,
    input::{RawInput, TickInputs},
    message::MessageKind,
    protocol::Protocol,
};

pub(super) fn plugin(app: &mut App) {
    app.add_observer(take_inputs_away)
        .add_systems(FixedUpdate, step.in_set(NetSystems::Simulate));
}

/// What players give in one tick. As a resource, it stands in for their connections.
#[derive(Resource, Default)]
pub(crate) struct Script {
    pub inputs: EntityHashMap<TickInputs>,
    /// Messages that waited for these inputs.
    pub messages: Vec<(Entity, MessageKind<Entity>, Vec<u8>)>,
}

fn step(
    world: &mut World,
    players: &mut QueryState<(Entity, Option<&Owns>), With<Player>>,
    mut script: Local<Script>,
) {
    let tick = world.resource::<Tick>().0;
    match world.remove_resource::<Script>() {
        Some(written) => *script = written,
        None => take_from_links(world, tick, &mut script),
    }
    if let Some(input) = world.resource::<Protocol>().input {
        let idle = TickInputs(vec![RawInput {
            bytes: None,
            seen: ViewTime::at_tick(tick),
        }]);
        let takers = players.iter(world).flat_map(|(player, owns)| {
            let owned = owns.into_iter().flat_map(|it| it.iter());
            owned.chain([player]).map(move |taker| (player, taker))
        });
        for (player, taker) in takers.collect::<Vec<_>>() {
            (input.give)(world, taker, script.inputs.get(&player).unwrap_or(&idle));
        }
    }
    script
        .messages
        .retain(|(sender, kind, body)| (kind.deliver)(world, *sender, body).is_ok());
    note_tick(world, &script);
    script.inputs.clear();
    script.messages.clear();
    world.run_schedule(Simulation);
}

fn take_from_links(world: &mut World, tick: u64, script: &mut Script) {
    let seconds = world.resource::<Time>().delta_secs();
    for link in world.resource_mut::<Links>().by_id.values_mut() {
        let Some(holder) = link
            .holder
            .filter(|_| matches!(link.ending, None | Some(Ending::Left)))
        else {
            continue;
        };
        link.inputs
            .take(tick, seconds, script.inputs.entry(holder).or_default());
        while let Some(held) = link
            .held
            .pop_front_if(|it| it.after_inputs <= link.inputs.taken)
        {
            link.held_bytes -= held.size();
            script.messages.push((holder, held.kind, held.body));
        }
    }
}

fn take_inputs_away(removed: On<Remove, Owner>, protocol: Res<Protocol>, mut commands: Commands) {
    if let Some(input) = protocol.input {
        let take_away = move |mut entity: EntityWorldMut| (input.take_away)(&mut entity);
        commands.entity(removed.entity).queue_silenced(take_away);
    }
}
