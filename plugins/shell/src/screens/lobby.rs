//! A lobby's rooms, parties and queues, through the messages of a game's `MatchmakingPlugin`.

use std::time::Duration;

use bevy::{prelude::*, time::common_conditions::on_real_timer};
use playfield_matchmaking::{RoomInfo, prelude::*};

use super::form;
use crate::{
    Phase, Profile, SavedServer, Shell, ShellRequest,
    menu::{Item, Kind, Layout, Outcome, Page, Row, Tone, Visit, typed},
};

const TITLE: &str = "Title";
const CODE: &str = "Code";
const POLL: Duration = Duration::from_secs(3);

pub(super) fn plugin(app: &mut App) {
    let systems = (hear, follow_requests, poll.run_if(on_real_timer(POLL)));
    app.init_resource::<Heard>()
        .add_systems(Update, systems.run_if(resource_exists::<State<LobbyState>>));
}

/// What the lobby has said, and what the player has chosen there.
#[derive(Resource, Default)]
struct Heard {
    modes: Vec<Mode>,
    chosen: usize,
    rooms: Option<Vec<RoomInfo>>,
    is_private: bool,
    /// The player has gone back, and wants no seat that is still on its way.
    is_left: bool,
}

fn ask(world: &mut World, request: LobbyRequest) -> Outcome {
    let mut shell = world.resource_mut::<Shell>();
    shell.status = None;
    if request.wants_seat() {
        shell.inform("finding a seat…");
    }
    world.write_message(request);
    Ok(())
}

fn asks(label: &str, request: LobbyRequest) -> Item {
    Item::button(label, move |world| ask(world, request.clone()))
}

pub(super) fn open(world: &mut World, server: &SavedServer) -> Outcome {
    if !world.contains_resource::<State<LobbyState>>() {
        return Err("this game does not use lobbies".into());
    }
    let name = world.resource::<Profile>().name().to_owned();
    open_lobby(world, &server.address, &name).map_err(|it| it.message)?;
    world.insert_resource(Heard::default());
    world.write_message_batch([LobbyRequest::Modes, LobbyRequest::Rooms(None, 0)]);
    let heading = server.name.clone();
    super::open(
        world,
        Visit::new("lobby", move |world| page(world, &heading)),
    )
}

/// Otherwise a match or a party's leader could pull the player out of another screen.
fn close(world: &mut World) {
    let lobby = world.get_resource::<Lobby>();
    let goodbyes = [
        lobby
            .and_then(Lobby::queue)
            .map(|_| LobbyRequest::LeaveQueue),
        lobby
            .and_then(Lobby::party)
            .map(|_| LobbyRequest::LeaveParty),
    ];
    world.resource_mut::<Heard>().is_left = true;
    world.write_message_batch(goodbyes.into_iter().flatten());
    world.resource_mut::<Shell>().close();
}

fn page(world: &World, heading: &str) -> Page {
    let (heard, lobby) = (world.resource::<Heard>(), world.get_resource::<Lobby>());
    let mode = heard.modes.get(heard.chosen);
    let queue = lobby.and_then(Lobby::queue);
    let mut head: Vec<Row> = Vec::new();
    if let Some(mode) = mode {
        head.extend((heard.modes.len() > 1).then(|| vec![mode_choice(mode)]));
        let (name, is_rated) = (mode.name.clone(), mode.teams.is_some());
        let main = match queue {
            Some(_) => asks("Stop looking", LobbyRequest::LeaveQueue),
            None if is_rated => asks("Find a match", LobbyRequest::Queue(name)),
            None => asks("Quick join", LobbyRequest::QuickJoin(name)),
        };
        let create = Item::button("Create room", |world| super::open(world, new_room()));
        let code = Item::button("Enter a code", |world| super::open(world, code()));
        let row = [
            Some(main.tone(Tone::Main)),
            (!is_rated).then_some(create),
            Some(code),
        ];
        head.push(row.into_iter().flatten().collect());
    }

    let rooms = heard.rooms.iter().flatten();
    let rooms = rooms.filter(|it| mode.is_some_and(|mode| mode.name == it.mode));
    let mut list: Vec<_> = rooms.map(room_row).collect();
    if let Some(mode) = queue {
        list = vec![vec![Item::note("Looking for a match…").detail(mode)]];
    } else if list.is_empty() {
        list.push(vec![Item::note(match heard.rooms {
            Some(_) => "No open rooms",
            None => "Asking the lobby…",
        })]);
    }

    let (party, button) = match lobby.and_then(Lobby::party) {
        Some(party) => (
            Item::note(format!("Party {}", party.code)).detail(party.members.join(", ")),
            asks("Leave party", LobbyRequest::LeaveParty),
        ),
        None => (
            Item::note("No party").detail("Friends in a party follow its leader."),
            asks("Start a party", LobbyRequest::CreateParty),
        ),
    };
    let back = Item::button("Back", |world| {
        close(world);
        Ok(())
    });
    Page {
        head,
        list,
        foot: vec![vec![party.weight(2.0), button.weight(1.2), back]],
        back: Some(close),
        ..Page::new(Layout::List, heading)
    }
}

fn mode_choice(mode: &Mode) -> Item {
    let item = Item::new(Kind::Choice, "Mode").detail(&mode.name);
    item.on(|world, input| {
        let heard = world.resource_mut::<Heard>().into_inner();
        let names: Vec<_> = heard.modes.iter().map(|it| &*it.name).collect();
        heard.chosen = input.choose(&names, heard.chosen)?;
        Ok(())
    })
}

fn room_row(room: &RoomInfo) -> Row {
    let RoomInfo {
        code,
        players,
        seats,
        ..
    } = *room;
    let title = match room.title.is_empty() {
        true => format!("Room {code}"),
        false => room.title.clone(),
    };
    let state = if room.open { "" } else { "  ·  Closed" };
    let detail = format!("{players} of {seats} players  ·  {code}{state}");
    vec![
        Item::entry(title, detail, move |world| {
            ask(world, LobbyRequest::Join(code))
        }),
        asks("Watch", LobbyRequest::Watch(code)),
    ]
}

fn new_room() -> Visit {
    let create = |world: &mut World| {
        let heard = world.resource::<Heard>();
        let room = NewRoom {
            mode: heard
                .modes
                .get(heard.chosen)
                .map(|it| it.name.clone())
                .unwrap_or_default(),
            title: typed(world, TITLE),
            private: heard.is_private,
        };
        ask(world, LobbyRequest::Create(room))
    };
    Visit::new("new room", move |world| {
        let private = Item::switch(
            "Private",
            world.resource::<Heard>().is_private,
            |world, is_on| {
                world.resource_mut::<Heard>().is_private = is_on;
                Ok(())
            },
        );
        let title = Item::field(world, TITLE, 40, create).detail("What others see");
        Page {
            subheading: "A private room is found only by its code.".into(),
            ..form("Create a room", [title, private], "Create", create)
        }
    })
}

fn code() -> Visit {
    let with_code = |request: fn(Code) -> LobbyRequest| {
        move |world: &mut World| {
            let code = typed(world, CODE)
                .parse::<Code>()
                .map_err(|it| it.message)?;
            ask(world, request(code))
        }
    };
    Visit::new("code", move |world| {
        let join = with_code(LobbyRequest::Join);
        let field = Item::field(world, CODE, 12, join).detail("K7X-PD4");
        let mut page = form("Enter a code", [field], "Join room", join);
        page.foot[0].insert(
            1,
            Item::button("Join party", with_code(LobbyRequest::JoinParty)),
        );
        page
    })
}

fn poll(
    (shell, heard, lobby): (Res<Shell>, Res<Heard>, If<Res<Lobby>>),
    mut requests: MessageWriter<LobbyRequest>,
) {
    if shell.screen() == Some("lobby") && !lobby.is_busy() {
        requests.write_batch(heard.modes.is_empty().then_some(LobbyRequest::Modes));
        requests.write(LobbyRequest::Rooms(None, 0));
    }
}

fn hear(
    mut replies: MessageReader<LobbyReply>,
    mut heard: ResMut<Heard>,
    mut shell: ResMut<Shell>,
    mut requests: MessageWriter<LobbyRequest>,
) {
    for reply in replies.read() {
        match reply {
            _ if shell.phase() == Phase::Off => {}
            LobbyReply::Modes(modes) => heard.modes.clone_from(modes),
            LobbyReply::Rooms(list) => heard.rooms = Some(list.rooms.clone()),
            LobbyReply::Seat(_) if heard.is_left => _ = requests.write(LobbyRequest::Leave),
            LobbyReply::Seat(seat) => {
                let code = seat.room.code;
                info!("joining the room {code}");
                shell.load(&format!("Room {code}"));
                shell.pause_note = Some(format!("Friends join this room with the code {code}"));
            }
            LobbyReply::Status(it) if it.party.is_some() && shell.screen() == Some("code") => {
                shell.close();
            }
            LobbyReply::Refused(request, refusal) => match shell.phase() {
                Phase::Loading if request.wants_seat() => shell.fail(&refusal.message),
                _ => shell.complain(&refusal.message),
            },
            _ => {}
        }
    }
}

fn follow_requests(
    mut asked: MessageReader<ShellRequest>,
    lobby: Option<Res<Lobby>>,
    mut requests: MessageWriter<LobbyRequest>,
    mut commands: Commands,
) {
    for request in asked.read() {
        match request {
            ShellRequest::Leave if lobby.as_ref().is_some_and(|it| it.seat().is_some()) => {
                requests.write(LobbyRequest::Leave);
            }
            // A seat that is still on its way must not take the player out of what they chose since.
            _ => commands.remove_resource::<Lobby>(),
        }
    }
}
