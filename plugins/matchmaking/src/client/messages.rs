//! What a game asks of a lobby, and what it hears back.

use bevy::prelude::*;

use crate::{
    Code, Leaderboard, LobbyClient, Mode, NewRoom, Refusal, RoomList, Seat, Standing, Status,
};

/// Something for the lobby to do. Requests are made one at a time, in order, and each gets one
/// [`LobbyReply`]. A party's leader asks for seats and queues for all of it.
#[derive(Message, Debug, Clone, PartialEq, Eq)]
pub enum LobbyRequest {
    /// Joins the fullest public room of this mode that has space, or a new one.
    QuickJoin(String),
    /// Makes a room and joins it.
    Create(NewRoom),
    /// Joins the room with this code.
    Join(Code),
    /// Joins it as an observer.
    Watch(Code),
    /// Leaves the room.
    Leave,
    /// Waits for a match of this rated mode, and joins it.
    Queue(String),
    /// Stops waiting.
    LeaveQueue,
    /// Starts a party.
    CreateParty,
    /// Joins the party with this code, and follows its leader from their next room on.
    JoinParty(Code),
    /// Leaves the party.
    LeaveParty,
    /// Lists the modes.
    Modes,
    /// Lists up to 50 public rooms, of one mode or of all, after skipping so many.
    Rooms(Option<String>, u32),
    /// Lists up to 50 players of a mode, after skipping so many.
    Leaderboard(String, u32),
    /// Asks for the player's own record in a mode.
    Standing(String),
    /// Asks for the player's seat, party and queue.
    Status,
}

/// The answer to a [`LobbyRequest`].
#[derive(Message, Debug, Clone, PartialEq)]
pub enum LobbyReply {
    /// A seat, which is now being joined. It also comes unasked, from a queue or a party's leader.
    Seat(Seat),
    /// To a request about a party, a queue or leaving.
    Status(Status),
    /// To [`LobbyRequest::Modes`].
    Modes(Vec<Mode>),
    /// To [`LobbyRequest::Rooms`].
    Rooms(RoomList),
    /// To [`LobbyRequest::Leaderboard`].
    Leaderboard(Leaderboard),
    /// To [`LobbyRequest::Standing`].
    Standing(Standing),
    /// The request was not granted. A party or a queue that loses touch with the lobby says so once,
    /// as a refused [`LobbyRequest::Status`], and keeps trying.
    Refused(LobbyRequest, Refusal),
}

impl LobbyRequest {
    /// Whether it asks for a seat at once.
    pub fn wants_seat(&self) -> bool {
        matches!(
            self,
            Self::QuickJoin(_) | Self::Create(_) | Self::Join(_) | Self::Watch(_)
        )
    }

    pub(super) async fn send(self, client: LobbyClient) -> LobbyReply {
        use LobbyReply as Reply;
        let answer = match &self {
            Self::QuickJoin(mode) => client.quick_join(mode).await.map(Reply::Seat),
            Self::Create(room) => client.create(room).await.map(Reply::Seat),
            Self::Join(code) => client.join(*code).await.map(Reply::Seat),
            Self::Watch(code) => client.watch(*code).await.map(Reply::Seat),
            Self::Leave => client.give_up_seat().await.map(Reply::Status),
            Self::Queue(mode) => client.queue(mode).await.map(Reply::Status),
            Self::LeaveQueue => client.leave_queue().await.map(Reply::Status),
            Self::CreateParty => client.create_party().await.map(Reply::Status),
            Self::JoinParty(code) => client.join_party(*code).await.map(Reply::Status),
            Self::LeaveParty => client.leave_party().await.map(Reply::Status),
            Self::Modes => client.modes().await.map(Reply::Modes),
            Self::Rooms(mode, offset) => client
                .rooms(mode.as_deref(), *offset)
                .await
                .map(Reply::Rooms),
            Self::Leaderboard(mode, offset) => client
                .leaderboard(mode, *offset)
                .await
                .map(Reply::Leaderboard),
            Self::Standing(mode) => client.standing(mode).await.map(Reply::Standing),
            Self::Status => client.status(None).await.map(Reply::Status),
        };
        answer.unwrap_or_else(|refusal| Reply::Refused(self, refusal))
    }
}
