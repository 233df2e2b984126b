//! Things that a client does at once, and the server confirms or refuses later.

use std::{collections::VecDeque, marker::PhantomData};

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Channel, FromPlayer, FromServer, LocalPlayer, NetAppExt, NetMessage, NetSystems, ToPlayers,
    ToServer, finite::is_finite, server::Links,
};

/// Attempts of one type that may await their verdict.
const MAX_PENDING: usize = 1024;

/// Something that a player does, such as placing a block.
pub trait NetAction: Serialize + DeserializeOwned + Clone + Send + Sync + 'static {
    /// Unique among actions and messages. Change it with the type's fields.
    const NAME: &'static str;
    /// Verdicts follow the messages that the server sent on this reliable channel in the same frame.
    const VERDICT_CHANNEL: Channel = Channel::Reliable;
}

/// Tells a client's attempts of one type apart. Later ones are greater.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AttemptId(pub(crate) u64);

/// On a client: the outcome of an attempt. Each gets exactly one, in order; those that are open
/// when the connection ends are refused.
#[derive(Message, Debug, Clone)]
pub struct Judged<A> {
    /// As [`Optimistic::attempt`] returned.
    pub id: AttemptId,
    /// What was tried.
    pub action: A,
    /// If not, undo it.
    pub confirmed: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Attempt<A>(pub AttemptId, pub A);

impl<A: NetAction> NetMessage for Attempt<A> {
    const NAME: &str = A::NAME;
    const AFTER_INPUTS: bool = true;
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Verdict<A> {
    id: AttemptId,
    pub confirmed: bool,
    of: PhantomData<fn(A)>,
}

impl<A: NetAction> NetMessage for Verdict<A> {
    const NAME: &str = A::NAME;
    const CHANNEL: Channel = A::VERDICT_CHANNEL;
}

#[derive(Resource)]
struct Docket<A: NetAction> {
    /// On a client.
    pending: VecDeque<(AttemptId, A)>,
    count: u64,
    /// The local player who made them.
    maker: Option<Entity>,
    /// On the server.
    verdicts: Vec<(Entity, Verdict<A>)>,
}

pub(crate) fn register<A: NetAction>(app: &mut App) {
    if app.world().contains_resource::<Docket<A>>() {
        return;
    }
    let docket = Docket::<A> {
        pending: default(),
        count: 0,
        maker: None,
        verdicts: default(),
    };
    let is_waiting = |docket: Res<Docket<A>>| !docket.pending.is_empty();
    let is_server = resource_exists::<Links>;
    app.insert_resource(docket)
        .add_client_message::<Attempt<A>>()
        .add_server_message::<Verdict<A>>()
        .add_message::<Judged<A>>()
        .add_systems(
            PreUpdate,
            settle::<A>
                .run_if(is_waiting)
                .in_set(NetSystems::Receive)
                .after(crate::client::receive),
        )
        .add_systems(
            PostUpdate,
            send_verdicts::<A>
                .run_if(is_server)
                .in_set(NetSystems::Send)
                .before(crate::server::send),
        );
}

/// On a client: tries actions. Show the result at once, and read [`Judged<A>`] to undo it.
#[derive(SystemParam)]
pub struct Optimistic<'w, 's, A: NetAction> {
    docket: ResMut<'w, Docket<A>>,
    player: Query<'w, 's, Entity, With<LocalPlayer>>,
    server: ToServer<'w>,
}

impl<A: NetAction> Optimistic<'_, '_, A> {
    /// Sends `action`. `None` if it cannot go: this client is not in a game, a float in it is not
    /// finite, it is too long, or 1,024 attempts are open.
    pub fn attempt(&mut self, action: A) -> Option<AttemptId> {
        let player = self.player.single().ok()?;
        let docket = &mut *self.docket;
        let attempt = Attempt(AttemptId(docket.count + 1), action);
        if docket.pending.len() == MAX_PENDING
            || !is_finite(&attempt)
            || !self.server.try_send(&attempt)
        {
            return None;
        }
        docket.count += 1;
        docket.maker = Some(player);
        docket.pending.push_back((attempt.0, attempt.1));
        Some(attempt.0)
    }

    /// The open attempts, oldest first, to be applied again over fresh state from the server.
    pub fn pending(&self) -> impl ExactSizeIterator<Item = &A> {
        self.docket.pending.iter().map(|(_, action)| action)
    }
}

/// On the server: judges what players attempt. Use it in `FixedPostUpdate`, where a player is where
/// they were when they made the attempt.
#[derive(SystemParam)]
pub struct Attempts<'w, 's, A: NetAction> {
    attempts: MessageReader<'w, 's, FromPlayer<Attempt<A>>>,
    docket: ResMut<'w, Docket<A>>,
}

impl<A: NetAction> Attempts<'_, '_, A> {
    /// Calls `carry_out` with each new attempt and its player. It returns whether it was done.
    pub fn judge(&mut self, mut carry_out: impl FnMut(Entity, &A) -> bool) {
        for &FromPlayer {
            player,
            message: Attempt(id, ref action),
        } in self.attempts.read()
        {
            let confirmed = carry_out(player, action);
            self.docket.verdicts.push((
                player,
                Verdict {
                    id,
                    confirmed,
                    of: PhantomData,
                },
            ));
        }
    }
}

fn send_verdicts<A: NetAction>(mut docket: ResMut<Docket<A>>, mut to: ToPlayers) {
    for (player, verdict) in docket.verdicts.drain(..) {
        to.send(player, &verdict);
    }
}

fn settle<A: NetAction>(
    mut verdicts: MessageReader<FromServer<Verdict<A>>>,
    mut docket: ResMut<Docket<A>>,
    player: Query<Entity, With<LocalPlayer>>,
    mut judged: MessageWriter<Judged<A>>,
) {
    for FromServer(verdict) in verdicts.read() {
        // One that was passed over could not be read.
        while let Some((id, action)) = docket.pending.pop_front_if(|it| it.0 <= verdict.id) {
            let confirmed = verdict.confirmed && id == verdict.id;
            judged.write(Judged {
                id,
                action,
                confirmed,
            });
        }
    }
    if player.single().ok() != docket.maker {
        let refused = docket.pending.drain(..).map(|(id, action)| Judged {
            id,
            action,
            confirmed: false,
        });
        judged.write_batch(refused);
    }
}
