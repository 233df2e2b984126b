//! Rooms, with real connections.

use std::{fs, net::UdpSocket, path::Path, thread, time::Duration};

use playfield_matchmaking::{Cause, Code, LobbyClient, NewRoom, Node, NodeOptions, Seat};
use playfield_net::{KeyFolder, PlayerKey};

use crate::{common::*, http::metric};

fn enter(node: &Node, name: &str, code: Option<Code>) -> (LobbyClient, Seat, Sitter) {
    let player = client(&node.url(), name);
    let room = NewRoom {
        mode: "four".into(),
        ..NewRoom::default()
    };
    let seat = code
        .map_or_else(|| now(player.create(&room)), |it| now(player.join(it)))
        .unwrap();
    let sitter = Sitter::sit(&player, &seat);
    (player, seat, sitter)
}

fn room_folders(data: &Path) -> usize {
    fs::read_dir(data.join("rooms"))
        .unwrap()
        .filter(|it| it.as_ref().unwrap().path().is_dir())
        .count()
}

#[test]
fn rooms_share_a_port_and_nothing_else() {
    let (_data, node) = single_node(|_| {});
    let (_, seat, ada) = enter(&node, "Ada", None);
    let (_, other, bo) = enter(&node, "Bo", None);
    assert_eq!((&seat.address, other.address), (&None, None));
    let (junk, mut rng) = (
        UdpSocket::bind("127.0.0.1:0").unwrap(),
        playfield_core::Rng::new(1),
    );
    for length in (0..200).chain([1078, 1082, 1500]) {
        let bytes: Vec<_> = (0..length).map(|_| rng.next_u64() as u8).collect();
        junk.send_to(&bytes, node.address()).unwrap();
    }
    assert_eq!(
        [ada.ask("add 3"), bo.ask("add 10"), ada.ask("add 1")].map(Result::unwrap),
        ["3", "10", "4"]
    );

    let watcher = client(&node.url(), "Cy");
    let gallery = Sitter::sit(&watcher, &now(watcher.watch(seat.room.code)).unwrap());
    assert_eq!(ada.ask("who").unwrap(), "Ada");
    assert_eq!(ada.ask("shut").unwrap(), "shut");
    let late = client(&node.url(), "Di");
    until("the room is shut", || {
        now(late.rooms(None, 0))
            .unwrap()
            .rooms
            .iter()
            .any(|it| !it.open)
    });
    assert_refused(
        now(late.join(seat.room.code)),
        Cause::Full,
        "no more players",
    );
    assert_eq!(
        now(late.quick_join("four")).unwrap().room.code,
        other.room.code
    );
    ada.tell("end");
    assert_eq!([ada.ending(), gallery.ending()], ["the game is over"; 2]);
    until("the room is gone", || {
        now(late.rooms(None, 0)).unwrap().total == 1
    });
}

#[test]
fn a_seat_opens_only_to_its_player_at_the_host_that_was_named() {
    let (data, node) = single_node(|_| {});
    let ada = client(&node.url(), "Ada");
    let seat = now(ada.quick_join("four")).unwrap();
    let (address, join) = ada.way_to(&seat).unwrap();
    let (mut thief, mut misled, mut lost) = (join.clone(), join.clone(), join);
    thief.key = Some(PlayerKey::from_phrase("thief"));
    misled.pass.as_mut().unwrap().certificate = "0".repeat(64);
    lost.pass.as_mut().unwrap().token = "nonsense".into();
    for (join, words) in [
        (thief, "no seat is held"),
        (misled, "not the one"),
        (lost, "through its lobby"),
    ] {
        assert!(Sitter::dial(&address, join).ending().contains(words));
    }
    assert_eq!(room_folders(data.path()), 0);
    assert_eq!(Sitter::sit(&ada, &seat).ask("who").unwrap(), "Ada");
}

#[test]
fn strangers_with_one_name_both_play() {
    let (_data, node) = single_node(|_| {});
    let (_, seat, first) = enter(&node, "Player", None);
    let namesake = LobbyClient::new(
        &node.url(),
        " ｐlayer ",
        PlayerKey::from_phrase("other"),
        KeyFolder::default(),
    )
    .unwrap();
    let _second = Sitter::sit(&namesake, &now(namesake.join(seat.room.code)).unwrap());
    let names = first.ask("who").unwrap();
    assert!(
        names.starts_with("Player player-") && names.len() == 18,
        "{names}"
    );
}

#[test]
fn whoever_takes_a_seat_elsewhere_makes_way() {
    let (_data, node) = single_node(|_| {});
    let (ada, seat, left_behind) = enter(&node, "Ada", None);
    let others = ["Bo", "Cy", "Di"].map(|it| enter(&node, it, Some(seat.room.code)));
    until("all four are present", || metric(&node, "players") == 4.0);
    assert_ne!(
        now(ada.create(&NewRoom {
            mode: "four".into(),
            ..NewRoom::default()
        }))
        .unwrap()
        .token,
        seat.token
    );
    let _ed = enter(&node, "Ed", Some(seat.room.code));
    assert_eq!(
        left_behind.ending(),
        "you have no place in this room any more"
    );
    assert_eq!(others[0].2.ask("who").unwrap(), "Bo Cy Di Ed");
}

#[test]
fn an_empty_room_ends_and_so_does_a_match_that_someone_misses() {
    let (data, node) = single_node(|it| {
        let host = it.host.as_mut().unwrap();
        (host.empty_time, host.arrival_time) = (Duration::from_millis(500), Duration::from_secs(2));
    });
    let (ada, seat, sitter) = enter(&node, "Ada", None);
    thread::sleep(Duration::from_secs(1));
    assert_eq!(
        (room_folders(data.path()), sitter.ask("who").unwrap()),
        (1, "Ada".into())
    );
    drop(sitter);
    until("its folder is gone", || room_folders(data.path()) == 0);
    assert_refused(
        now(ada.join(seat.room.code)),
        Cause::NotFound,
        "no room has the code",
    );

    let [seat, _] = duel([&ada, &client(&node.url(), "Bo")]);
    assert!(
        Sitter::approach(&ada, &seat)
            .ending()
            .contains("did not arrive")
    );
    assert_eq!(now(ada.standing("duel")).unwrap().games, 0);
}

#[test]
fn a_panic_touches_only_its_room_which_resumes() {
    let (_data, node) = single_node(|_| {});
    let ((cy, _, bystander), (.., ada)) = (enter(&node, "Cy", None), enter(&node, "Ada", None));
    assert_eq!(
        [ada.ask("add 7"), bystander.ask("add 1")].map(Result::unwrap),
        ["7", "1"]
    );
    thread::sleep(Duration::from_secs(2));
    ada.tell("crash");

    // One that always panics is given up.
    let bo = client(&node.url(), "Bo");
    let seat = now(bo.quick_join("doomed")).unwrap();
    assert_eq!(Sitter::approach(&bo, &seat).ending(), "the room has ended");
    until("it has left the list", || {
        now(cy.rooms(Some("doomed"), 0)).unwrap().total == 0
    });

    ada.wait_for_welcome(2);
    assert_eq!(
        [ada.ask("add 1"), ada.ask("who"), bystander.ask("add 1")].map(Result::unwrap),
        ["8", "Ada", "2"]
    );
    assert_eq!(
        (bystander.joins(), metric(&node, "room_panics_total")),
        (1, 4.0)
    );
}

#[test]
fn a_room_that_stalls_makes_up_only_a_few_ticks() {
    let (_data, node) = single_node(|_| {});
    let (.., ada) = enter(&node, "Ada", None);
    ada.ask("stall").unwrap();
    // A second is 30 ticks, of which 8 are made up.
    until("the rest are dropped", || {
        metric(&node, "dropped_ticks_total") >= 21.0
    });
}

#[test]
fn rooms_resume_after_a_stop_and_one_that_cannot_is_kept() {
    let (data, node) =
        single_node(|it| it.host.as_mut().unwrap().checkpoint_interval = Duration::from_secs(999));
    let ((ada, seat, sitter), (_, spoiled, _)) =
        (enter(&node, "Ada", None), enter(&node, "Bo", None));
    sitter.ask("add 5").unwrap();
    let bind = node.address().to_string();
    assert!(
        options(data.path())
            .start()
            .err()
            .unwrap()
            .to_string()
            .contains("another server is using it")
    );
    drop(node);
    let state = data.path().join("rooms").join(spoiled.token).join("state");
    fs::write(&state, "spoiled").unwrap();

    let _node = NodeOptions {
        bind,
        ..options(data.path())
    }
    .start()
    .unwrap();
    sitter.wait_for_welcome(2);
    assert_eq!(sitter.ask("add 1").unwrap(), "6");
    let listed = now(ada.rooms(None, 0)).unwrap().rooms;
    assert_eq!(
        listed
            .iter()
            .map(|it| (it.code, it.players))
            .collect::<Vec<_>>(),
        [(seat.room.code, 1)]
    );
    assert_eq!(fs::read_to_string(state).unwrap(), "spoiled");
}
