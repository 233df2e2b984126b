//! Lines of text between players.

use std::time::Duration;

use bevy::prelude::*;
use playfield_core::{commands::Rest, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{link::Allowance, prelude::*, server::Links};

/// The longest line, in characters.
pub const MAX_CHAT_LINE: usize = 256;
const LINE_RATE: f32 = 2.0;
const LINE_BURST: f32 = 10.0;
/// In a bigger crowd, comings and goings would drown what is said.
const MAX_GREETED: usize = 32;

/// Passes each player's [`Say`] on to everyone as a [`ChatLine`], and tells them who joins and
/// leaves. Add it at both ends, after the server's or the client's plugin.
pub struct ChatPlugin;

impl Plugin for ChatPlugin {
    fn build(&self, app: &mut App) {
        app.add_client_message::<Say>()
            .add_server_message::<ChatLine>();
        if app.world().contains_resource::<Links>() {
            app.register_required_components::<Connection, Speaker>()
                .init_resource::<Greetings>()
                .add_command(
                    CommandSpec::new("announce TEXT", "Tells everyone"),
                    announce,
                )
                .add_observer(greet::<Add, true>)
                .add_observer(greet::<Remove, false>)
                .add_systems(PreUpdate, relay.after(NetSystems::Receive));
        }
    }
}

/// What a client sends with `ToServer` to be heard.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq)]
pub struct Say(pub String);

impl NetMessage for Say {
    const NAME: &str = "chat.say/1";
}

/// What clients read as `FromServer<ChatLine>`. A server may send its own with `ToPlayers`.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq)]
pub struct ChatLine {
    /// Who said it; `None` for the server.
    pub from: Option<PlayerName>,
    /// Plain text.
    pub text: String,
}

impl NetMessage for ChatLine {
    const NAME: &str = "chat.line/1";
}

impl ChatLine {
    /// A line in the server's own voice.
    pub fn notice(text: impl Into<String>) -> Self {
        Self {
            from: None,
            text: text.into(),
        }
    }
}

#[derive(Component, Default)]
struct Speaker {
    lines: Allowance,
    last: Duration,
}

/// These wait for the next frame, by when a newcomer has been welcomed.
#[derive(Resource, Default)]
struct Greetings(Vec<ChatLine>);

fn relay(
    mut greetings: ResMut<Greetings>,
    mut said: MessageReader<FromPlayer<Say>>,
    mut speakers: Query<(&Player, &mut Speaker)>,
    mut to: ToPlayers,
    time: Res<Time<Real>>,
) {
    greetings.0.drain(..).for_each(|it| to.broadcast(&it));
    for FromPlayer {
        player: entity,
        message: Say(text),
    } in said.read()
    {
        let Ok((player, mut speaker)) = speakers.get_mut(*entity) else {
            continue;
        };
        let since = time.elapsed() - std::mem::replace(&mut speaker.last, time.elapsed());
        speaker.lines.refill(since.as_secs_f32() * LINE_RATE);
        if speaker.lines.spent() >= LINE_BURST {
            to.send(
                *entity,
                &ChatLine::notice(format!("not sent: at most {LINE_RATE} lines a second")),
            );
        } else if text.chars().count() > MAX_CHAT_LINE {
            to.send(
                *entity,
                &ChatLine::notice(format!("not sent: a line holds {MAX_CHAT_LINE} characters")),
            );
        } else {
            // A line break would let one player write a line in another's name.
            let breaks = |it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}');
            let text = text.replace(breaks, " ").trim().to_owned();
            if !text.is_empty() {
                speaker.lines.spend(1.0, LINE_BURST);
                info!("<{}> {text}", player.name);
                to.broadcast(&ChatLine {
                    from: Some(player.name.clone()),
                    text,
                });
            }
        }
    }
}

fn greet<E: EntityEvent, const JOINS: bool>(
    event: On<E, Player>,
    players: Query<&Player>,
    mut greetings: ResMut<Greetings>,
) {
    if let Ok(player) = players.get(event.event_target())
        && (2..=MAX_GREETED).contains(&players.iter().len())
    {
        let deed = if JOINS { "joined" } else { "left" };
        greetings
            .0
            .push(ChatLine::notice(format!("{} {deed}", player.name)));
    }
}

fn announce(In(call): In<Call<(Rest,)>>, mut to: ToPlayers) -> CommandResult {
    to.broadcast(&ChatLine::notice(call.arguments.0.0));
    Ok(Reply::done("announced"))
}
