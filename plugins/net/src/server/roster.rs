//! Who may join, and telling everyone who did.

use bevy::prelude::*;
use playfield_core::prelude::*;

use super::{Connection, Stage};
use crate::{
    Player, PlayerId, PlayerName,
    handshake::{Hello, Roster},
    protocol::Protocol,
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<LastPlayerId>()
        .add_observer(announce_leaving)
        .add_command(CommandSpec::new("kick NAME", "Disconnects a player"), kick);
}

#[derive(Resource, Default)]
struct LastPlayerId(u32);

/// Answers the [`Hello`] of the connection on `newcomer`.
pub(super) fn admit(world: &mut World, newcomer: Entity, hello: &[u8]) {
    let mut roster = world.query::<(&Player, &mut Connection)>();
    let present: Vec<Player> = roster.iter(world).map(|(it, _)| it.clone()).collect();
    let verdict = judge(hello, world.resource::<Protocol>(), &present).map(|name| {
        let mut last = world.resource_mut::<LastPlayerId>();
        last.0 = last.0.wrapping_add(1);
        let id = PlayerId(last.0);
        Player { id, name }
    });
    let Some(mut connection) = world.get_mut::<Connection>(newcomer) else {
        return;
    };
    let player = match verdict {
        Ok(player) => player,
        Err(reason) => return connection.close(reason),
    };

    connection.stage = Stage::Playing;
    connection.tell(&Roster::Welcome(player.clone()));
    for other in present {
        connection.tell(&Roster::Joined(other));
    }
    for (_, mut other) in roster.iter_mut(world) {
        other.tell(&Roster::Joined(player.clone()));
    }
    info!("{} joined", player.name);
    let name = Name::new(player.name.to_string());
    world.entity_mut(newcomer).insert((name, player));
}

fn judge(hello: &[u8], protocol: &Protocol, present: &[Player]) -> Result<PlayerName, String> {
    const MISMATCH: &str = "the server runs a different game or version";
    let Hello { name, terms } = postcard::from_bytes(hello).map_err(|_| MISMATCH)?;
    let mut all_terms = protocol.terms.keys().chain(terms.keys());
    if let Some(term) = all_terms.find(|&term| protocol.terms.get(term) != terms.get(term)) {
        return Err(format!("{MISMATCH}: they differ in `{term:.80}`"));
    }
    if present.iter().any(|other| other.name.key() == name.key()) {
        return Err(format!("a player named {name} is already online"));
    }
    Ok(name)
}

fn announce_leaving(left: On<Remove, Player>, mut roster: Query<(&Player, &mut Connection)>) {
    let Ok((leaver, _)) = roster.get(left.entity) else {
        return;
    };
    info!("{} left", leaver.name);
    let news = Roster::Left(leaver.id);
    for (_, mut connection) in &mut roster {
        connection.tell(&news);
    }
}

fn kick(
    In(call): In<Call<(String,)>>,
    mut roster: Query<(&Player, &mut Connection)>,
) -> CommandResult {
    let name: PlayerName = call.arguments.0.parse()?;
    let (player, mut connection) = (roster.iter_mut())
        .find(|(player, _)| player.name.key() == name.key())
        .ok_or_else(|| format!("no player named {name} is online"))?;
    connection.close("an operator removed you from the game");
    Ok(Reply::Done(format!("kicked {}", player.name)))
}
