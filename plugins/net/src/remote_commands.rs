//! Runs the commands that a client does not know on its server.

use bevy::{platform::collections::HashMap, prelude::*};
use playfield_core::{
    commands::{CallId, CommandRegistry, Permission, Rest},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use crate::{Connection, prelude::*};

#[derive(Serialize, Deserialize)]
struct Line(String);

impl NetMessage for Line {
    const NAME: &str = "command/1";
}

/// Answers need no number: a client has one line out at a time.
#[derive(Serialize, Deserialize)]
struct Answer(Result<String, String>);

impl NetMessage for Answer {
    const NAME: &str = "command.answer/1";
}

fn protocol_plugin(app: &mut App) {
    app.add_client_message::<Line>()
        .add_server_message::<Answer>();
}

pub(crate) fn server_plugin(app: &mut App) {
    let queue = queue_lines
        .after(NetSystems::Receive)
        .before(CoreSystems::Commands);
    app.require_plugin(protocol_plugin).add_systems(
        PreUpdate,
        (queue, send_answers.after(CoreSystems::Commands)),
    );
}

pub(crate) fn client_plugin(app: &mut App) {
    let spec = CommandSpec::new("server LINE", "Runs a command on the server").for_anyone();
    app.require_plugin(protocol_plugin)
        .add_command(spec, forward);
    app.world_mut()
        .resource_mut::<CommandRegistry>()
        .hand_unknown_to("server");
}

fn queue_lines(
    mut lines: MessageReader<FromPlayer<Line>>,
    connections: Query<&Connection>,
    mut queue: ResMut<CommandQueue>,
) {
    for FromPlayer { player, message } in lines.read() {
        let Ok(connection) = connections.get(*player) else {
            continue;
        };
        // Whoever shares the server's process started it.
        let permission = match connection.is_in_memory() {
            true => Permission::Operator,
            false => Permission::Anyone,
        };
        queue.push(Caller::Player(*player, permission), &message.0);
    }
}

fn send_answers(mut answers: MessageReader<CommandAnswered>, mut to: ToPlayers) {
    for CommandAnswered { caller, result, .. } in answers.read() {
        if let Caller::Player(player, _) = *caller {
            to.send(player, &Answer(result.clone().map_err(|error| error.0)));
        }
    }
}

fn forward(
    In(call): In<Call<(Rest,)>>,
    mut answers: MessageReader<FromServer<Answer>>,
    player: Query<Entity, With<LocalPlayer>>,
    mut server: ToServer,
    mut asked: Local<HashMap<Entity, CallId>>,
) -> CommandResult {
    let Rest(line) = call.arguments.0;
    let player = player.single().map_err(|_| {
        format!("`{line:.80}` is not a command here, and there is no server to ask")
    })?;
    asked.retain(|&asker, _| asker == player);
    match asked.get(&player) {
        None => {
            asked.insert(player, call.id);
            server.send(&Line(line));
        }
        Some(&id) if id == call.id => {
            if let Some(FromServer(Answer(answer))) = answers.read().last() {
                asked.clear();
                return Ok(Reply::Done(answer.clone()?));
            }
        }
        Some(_) => {}
    }
    Ok(Reply::Later)
}
