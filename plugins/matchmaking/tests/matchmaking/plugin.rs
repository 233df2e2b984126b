//! The client's plugin, in apps.

use std::{net::TcpListener, path::Path};

use bevy::prelude::*;
use playfield_matchmaking::{Cause, prelude::*};
use playfield_net::{KeyFolder, prelude::*};

use crate::common::*;

#[derive(Resource, Default)]
struct Heard {
    replies: Vec<LobbyReply>,
    states: Vec<LobbyState>,
}

fn player(keys: &Path, url: &str, name: &str) -> App {
    let listen = |mut replies: MessageReader<LobbyReply>,
                  state: Res<State<LobbyState>>,
                  mut heard: ResMut<Heard>| {
        heard.replies.extend(replies.read().cloned());
        heard.states.push(**state);
        heard.states.dedup();
    };
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, MatchmakingPlugin))
        .insert_resource(Time::<Fixed>::from_hz(TICK_RATE))
        .insert_resource(KeyFolder(keys.join("player")))
        .init_resource::<Heard>()
        .add_systems(Update, listen)
        .finish();
    open_lobby(app.world_mut(), url, name).unwrap();
    app.update();
    app
}

fn heard(app: &mut App) -> Mut<'_, Heard> {
    app.world_mut().resource_mut()
}

#[track_caller]
fn ask(app: &mut App, request: LobbyRequest) -> LobbyReply {
    heard(app).replies.clear();
    app.world_mut().write_message(request);
    eventually("the lobby replies", || {
        app.update();
        heard(app).replies.pop()
    })
}

/// Until all are in one room of `mode`, and see each other.
#[track_caller]
fn meet(apps: &mut [App], mode: &str) {
    let count = apps.len();
    until("they meet", || {
        apps.iter_mut().for_each(App::update);
        apps.iter_mut().map(App::world_mut).all(|world| {
            let is_there = world
                .resource::<Lobby>()
                .seat()
                .is_some_and(|it| it.room.mode == mode);
            let is_in = *world.resource::<State<LobbyState>>() == LobbyState::InRoom;
            is_there && is_in && world.query::<&Player>().iter(world).count() == count
        })
    });
}

#[test]
fn a_party_follows_its_leader_from_room_to_match() {
    use LobbyState::*;
    let (data, node) = single_node(|_| {});
    // Over TLS, with the two windows of one user.
    let url = node.url().replace("http", "https");
    let mut apps: Vec<_> = ["Ada", "Bo"].map(|it| player(data.path(), &url, it)).into();
    ask(&mut apps[0], LobbyRequest::CreateParty);
    let code = apps[0].world().resource::<Lobby>().party().unwrap().code;
    ask(&mut apps[1], LobbyRequest::JoinParty(code));
    assert!(matches!(
        ask(&mut apps[0], LobbyRequest::QuickJoin("four".into())),
        LobbyReply::Seat(_)
    ));
    meet(&mut apps, "four");
    assert_eq!(
        apps[0].world().resource::<Lobby>().party().unwrap().members,
        ["Ada", "Bo"]
    );
    assert_eq!(
        data.path()
            .join("player/known-servers")
            .read_dir()
            .unwrap()
            .count(),
        1
    );

    apps.extend(["Cy", "Di"].map(|it| player(data.path(), &url, it)));
    for leader in [2, 3, 0] {
        ask(&mut apps[leader], LobbyRequest::Queue("doubles".into()));
    }
    meet(&mut apps, "doubles");
    assert_eq!(
        heard(&mut apps[1]).states,
        [Browsing, Joining, InRoom, Joining, InRoom]
    );
    ask(&mut apps[2], LobbyRequest::Leave);
    assert_eq!(
        heard(&mut apps[2]).states,
        [Browsing, Queued, Joining, InRoom, Browsing]
    );
    drop(apps.remove(2));
    meet(&mut apps, "doubles");
}

#[test]
fn leaving_and_joining_again_at_once_works() {
    let (data, node) = single_node(|_| {});
    let mut apps = [player(data.path(), &node.url(), "Ada")];
    for _ in 0..3 {
        apps[0].world_mut().write_message(LobbyRequest::Leave);
        ask(&mut apps[0], LobbyRequest::QuickJoin("four".into()));
        meet(&mut apps, "four");
    }
}

#[test]
fn frames_go_on_while_a_lobby_is_silent_and_a_missing_one_is_named() {
    let data = tempfile::tempdir().unwrap();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", silent.local_addr().unwrap());
    let mut app = player(data.path(), &url, "Ada");
    app.world_mut()
        .write_message(LobbyRequest::QuickJoin("four".into()));
    (0..50).for_each(|_| app.update());
    assert_eq!(
        heard(&mut app).states,
        [LobbyState::Browsing, LobbyState::Joining]
    );
    assert_eq!(heard(&mut app).replies, []);
    drop(silent);
    let LobbyReply::Refused(request, refusal) = eventually("it gives up", || {
        app.update();
        heard(&mut app).replies.pop()
    }) else {
        panic!("nobody could have answered");
    };
    assert_eq!(request, LobbyRequest::QuickJoin("four".into()));
    assert_refused(
        Err::<(), _>(refusal),
        Cause::Unavailable,
        &format!("{url} cannot be reached"),
    );
    assert_eq!(heard(&mut app).states.last(), Some(&LobbyState::Browsing));
}

#[test]
fn a_party_outlasts_a_crash_but_not_an_exit() {
    let (data, node) = single_node(|_| {});
    let start = || player(data.path(), &node.url(), "Ada");
    ask(&mut start(), LobbyRequest::CreateParty);
    let mut app = start();
    ask(&mut app, LobbyRequest::Modes);
    assert!(app.world().resource::<Lobby>().party().is_some());
    ask(&mut app, LobbyRequest::Queue("duel".into()));
    app.world_mut().write_message(AppExit::Success);
    app.update();
    let LobbyReply::Status(status) = ask(&mut start(), LobbyRequest::Status) else {
        panic!("the lobby is there");
    };
    assert_eq!((status.party, status.queue), (None, None));
}
