//! Runs the commands that a client does not know on its server.

use std::time::Duration;

use bevy::{platform::collections::HashMap, prelude::*};
use playfield_core::{
    commands::{CallId, CommandRegistry, Permission, Rest},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use crate::{Members, link::Allowance, prelude::*};

#[derive(Serialize, Deserialize)]
pub(crate) struct Line(pub String);

pub(crate) const LINE: &str = "command/1";

impl NetMessage for Line {
    const NAME: &str = LINE;
}

/// Answers need no number: a client has one line out at a time.
#[derive(Serialize, Deserialize)]
pub(crate) struct Answer(pub Result<String, String>);

impl NetMessage for Answer {
    const NAME: &str = "command.answer/1";
}

/// A command can cost far more than a message, so those who are not operators have a lower limit.
const LINE_RATE: f32 = 10.0;
const LINE_BURST: f32 = 50.0;

#[derive(Component, Default)]
struct Asking {
    lines: Allowance,
    last: Duration,
}

fn protocol_plugin(app: &mut App) {
    app.add_client_message::<Line>()
        .add_server_message::<Answer>();
}

pub(crate) fn server_plugin(app: &mut App) {
    let queue = queue_lines
        .after(NetSystems::Receive)
        .before(CoreSystems::Commands);
    app.require_plugin(protocol_plugin)
        .register_required_components::<Connection, Asking>()
        .add_systems(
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
    mut players: Query<(&Player, &Connection, &mut Asking)>,
    members: Res<Members>,
    mut queue: ResMut<CommandQueue>,
    mut to: ToPlayers,
    time: Res<Time<Real>>,
) {
    for &FromPlayer {
        player: entity,
        ref message,
    } in lines.read()
    {
        let Ok((player, connection, mut asking)) = players.get_mut(entity) else {
            continue;
        };
        let permission = connection.permission(player, &members);
        let since = time.elapsed() - std::mem::replace(&mut asking.last, time.elapsed());
        asking.lines.refill(since.as_secs_f32() * LINE_RATE);
        if permission == Permission::Operator || asking.lines.spent() < LINE_BURST {
            asking.lines.spend(1.0, LINE_BURST);
            queue.push(Caller::Player(entity, permission), &message.0);
        } else {
            to.send(
                entity,
                &Answer(Err(format!("at most {LINE_RATE} commands a second"))),
            );
        }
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
