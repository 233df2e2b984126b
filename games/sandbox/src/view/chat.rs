//! Joins the chat box to the server.

use bevy::prelude::*;
use playfield::{
    core::commands::Permission,
    net::{ChatLine, Notice, Say},
    prelude::*,
    shell::{ChatBoxPlugin, ChatTone, ChatTyped, ShowChat},
};

pub(super) fn plugin(app: &mut App) {
    app.require_plugin(ChatBoxPlugin)
        .insert_resource(ChatCaller(Caller::tool(Permission::Anyone)))
        .insert_resource(QuietCaller(Caller::tool(Permission::Anyone)))
        .add_systems(Update, (send, show));
}

#[derive(Resource)]
struct ChatCaller(Caller);

/// Of the commands that are run as this, the chat shows only failures.
#[derive(Resource)]
pub(super) struct QuietCaller(pub Caller);

fn send(
    mut typed: MessageReader<ChatTyped>,
    caller: Res<ChatCaller>,
    mut queue: ResMut<CommandQueue>,
    mut server: ToServer,
) {
    for ChatTyped(line) in typed.read() {
        match line.strip_prefix('/').map(str::trim) {
            Some("") => _ = queue.push(caller.0, "server help"),
            Some(command) => _ = queue.push(caller.0, format!("server {command}")),
            None => server.send(&Say(line.clone())),
        }
    }
}

fn show(
    mut lines: MessageReader<FromServer<ChatLine>>,
    mut notices: MessageReader<Notice>,
    mut answers: MessageReader<CommandAnswered>,
    (chat, quiet): (Res<ChatCaller>, Res<QuietCaller>),
    mut shown: MessageWriter<ShowChat>,
) {
    for FromServer(ChatLine { from, text }) in lines.read() {
        let tone = if from.is_some() {
            ChatTone::Said
        } else {
            ChatTone::Notice
        };
        shown.write(ShowChat {
            from: from.as_ref().map(ToString::to_string),
            text: text.clone(),
            tone,
        });
    }
    let answers = answers.read().filter_map(|it| match &it.result {
        Ok(text) if it.caller == chat.0 => Some((text, ChatTone::Notice)),
        Err(error) if it.caller == chat.0 || it.caller == quiet.0 => {
            Some((&error.0, ChatTone::Error))
        }
        _ => None,
    });
    for (text, tone) in notices
        .read()
        .map(|it| (&it.0, ChatTone::Notice))
        .chain(answers)
    {
        shown.write_batch(text.lines().map(|it| ShowChat {
            from: None,
            text: it.into(),
            tone,
        }));
    }
}
