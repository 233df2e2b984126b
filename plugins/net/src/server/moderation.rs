//! An operator's commands over players.

use bevy::prelude::*;
use playfield_core::{commands::CommandError, prelude::*};

use super::{Connection, Members, Spectator, seats::Seat};
use crate::{Player, PlayerName};

type Named = In<Call<(String,)>>;

pub(super) fn plugin(app: &mut App) {
    let spec = CommandSpec::new;
    app.add_command(spec("kick NAME", "Removes a player or a spectator"), kick)
        .add_command(
            spec("ban NAME", "Removes a player, and refuses their key"),
            ban,
        )
        .add_command(
            spec("unban NAME", "Admits a banned player again"),
            editing("unbanned", |it, name| it.set_banned(name, false)),
        )
        .add_command(
            spec("op NAME", "Lets a player run every command"),
            editing("made an operator of", |it, name| {
                it.set_operator(name, true)
            }),
        )
        .add_command(
            spec("deop NAME", "Takes that right away"),
            editing("demoted", |it, name| it.set_operator(name, false)),
        )
        .add_command(
            spec(
                "release NAME",
                "Frees the name of a player who lost their key",
            ),
            editing("released", Members::release),
        )
        .add_command(
            spec(
                "connection NAME",
                "Shows how a player's connection is doing",
            ),
            connection,
        );
}

fn name_in(call: &Named) -> Result<PlayerName, CommandError> {
    Ok(call.arguments.0.parse()?)
}

fn editing(
    deed: &'static str,
    edit: fn(&mut Members, &PlayerName) -> Result<(), String>,
) -> impl Fn(Named, ResMut<Members>) -> CommandResult {
    move |call, mut members| {
        let name = name_in(&call)?;
        edit(&mut members, &name)?;
        Ok(Reply::Done(format!("{deed} {name}")))
    }
}

fn remove(
    entity: Entity,
    connection: Option<Mut<Connection>>,
    reason: &str,
    commands: &mut Commands,
) {
    match connection {
        Some(mut connection) => connection.close(reason),
        None => commands.entity(entity).despawn(),
    }
}

fn kick(
    call: Named,
    mut present: Query<
        (Entity, &Name, Option<&Player>, Option<&mut Connection>),
        Or<(With<Player>, With<Spectator>)>,
    >,
    mut commands: Commands,
) -> CommandResult {
    let name = name_in(&call)?;
    let mut kicked = None;
    for (entity, label, player, connection) in &mut present {
        let called = player.map_or(label.to_string(), |it| it.name.to_string());
        if called.to_lowercase() == name.key() {
            remove(
                entity,
                connection,
                "an operator removed you from the game",
                &mut commands,
            );
            kicked = Some(called);
        }
    }
    let kicked = kicked.ok_or_else(|| format!("no player named {name} is online"))?;
    Ok(Reply::Done(format!("kicked {kicked}")))
}

fn ban(
    call: Named,
    mut members: ResMut<Members>,
    mut present: Query<(Entity, AnyOf<(&Seat, &mut Connection)>)>,
    mut commands: Commands,
) -> CommandResult {
    let name = name_in(&call)?;
    let outcome = members.set_banned(&name, true);
    for (entity, (seat, connection)) in &mut present {
        let key = seat
            .map(|it| it.key)
            .or(connection.as_ref().map(|it| it.key));
        if key.is_some_and(|it| members.is_banned(it)) {
            remove(
                entity,
                connection,
                "you are banned from this server",
                &mut commands,
            );
        }
    }
    outcome?;
    Ok(Reply::Done(format!("banned {name}")))
}

fn connection(call: Named, players: Query<(&Player, Option<&Connection>)>) -> CommandResult {
    let name = name_in(&call)?;
    let found = players.iter().find(|(it, _)| it.name.key() == name.key());
    match found.ok_or_else(|| format!("no player named {name} is online"))? {
        (_, Some(connection)) => Ok(Reply::done(connection.stats())),
        (_, None) => Ok(Reply::done("away")),
    }
}
