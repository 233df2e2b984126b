//! What a lobby does, whichever store it has. With Redis, players take turns between two lobbies,
//! and rooms run on a third node.

use std::{cell::Cell, collections::BTreeMap};

use bevy::prelude::default;
use playfield_matchmaking::{Cause, LobbyClient, NewRoom, Node, NodeOptions, RoomInfo, Seat};
use playfield_ratings::{Rules, Team};
use tempfile::TempDir;

use crate::{common::*, process::*};

struct Fleet {
    lobbies: Vec<Node>,
    _host: Option<Node>,
    _redis: Option<Redis>,
    _data: TempDir,
    turn: Cell<usize>,
}

/// So that a winner and a loser soon meet again.
fn hurry(options: &mut NodeOptions) {
    options
        .lobby
        .iter_mut()
        .for_each(|it| it.window.growth = 10_000);
}

impl Fleet {
    fn embedded() -> Self {
        let (data, node) = single_node(hurry);
        Self {
            lobbies: vec![node],
            _host: None,
            _redis: None,
            _data: data,
            turn: default(),
        }
    }

    fn redis() -> Self {
        let (redis, data) = (Redis::start(), tempfile::tempdir().unwrap());
        let start = |name| {
            let mut options = member(data.path(), name, &redis.url());
            hurry(&mut options);
            // So that every test crosses a few.
            options.redis.as_mut().unwrap().snapshot_interval = 16;
            options.start().unwrap()
        };
        let (first, host) = (start("lobby 1"), start("host"));
        let lobbies = vec![first, start("lobby 2")];
        Self {
            lobbies,
            _host: Some(host),
            _redis: Some(redis),
            _data: data,
            turn: default(),
        }
    }

    fn player(&self, name: &str) -> LobbyClient {
        let turn = self.turn.replace(self.turn.get() + 1);
        client(&self.lobbies[turn % self.lobbies.len()].url(), name)
    }

    /// Until every lobby lists rooms with so many players, in this order.
    #[track_caller]
    fn lists(&self, players: &[u16]) -> Vec<RoomInfo> {
        let list = |lobby: &Node| {
            now(client(&lobby.url(), "reader").rooms(None, 0))
                .unwrap()
                .rooms
        };
        let is_right = |lobby| {
            list(lobby)
                .iter()
                .map(|it| it.players)
                .eq(players.iter().copied())
        };
        until(&format!("the list shows {players:?}"), || {
            self.lobbies.iter().all(is_right)
        });
        list(&self.lobbies[0])
    }
}

fn room(title: &str, private: bool) -> NewRoom {
    NewRoom {
        mode: "four".into(),
        title: title.into(),
        private,
    }
}

#[track_caller]
fn next_seat(client: &LobbyClient, mode: &str) -> Seat {
    eventually("a seat comes", || {
        now(client.status(None))
            .unwrap()
            .seat
            .filter(|it| it.room.mode == mode)
    })
}

fn party(fleet: &Fleet, names: &[&str]) -> Vec<LobbyClient> {
    let members: Vec<_> = names.iter().map(|it| fleet.player(it)).collect();
    let code = now(members[0].create_party()).unwrap().party.unwrap().code;
    for member in &members[1..] {
        assert!(!now(member.join_party(code)).unwrap().party.unwrap().leading);
    }
    members
}

fn quick_join_fills_the_fullest_room_first(fleet: Fleet) {
    let lonely = now(fleet.player("Ada").create(&room("  <b>Ada's</b>\n", false)))
        .unwrap()
        .room;
    let busy = now(fleet.player("Bo").create(&room("", false)))
        .unwrap()
        .room;
    now(fleet.player("Cy").join(busy.code)).unwrap();
    assert_eq!(fleet.lists(&[2, 1])[1].title, "<b>Ada's</b>");
    let quick = |name: &str| {
        now(fleet.player(name).quick_join("four"))
            .unwrap()
            .room
            .code
    };
    let codes: Vec<_> = ["a", "b", "b", "c", "d", "e", "f"].map(quick).into();
    assert_eq!(codes[..6], [[busy.code; 3], [lonely.code; 3]].concat());
    assert!(!codes[..6].contains(&codes[6]));
    fleet.lists(&[4, 4, 1]);
    assert_refused(
        now(fleet.player("g").join(busy.code)),
        Cause::Full,
        "is full",
    );
    assert_refused(
        now(fleet.player("g").quick_join("five")),
        Cause::NotFound,
        "duel, four",
    );
    assert_refused(
        now(fleet.player("g").quick_join("duel")),
        Cause::NotAllowed,
        "queue",
    );
}

fn a_private_room_is_found_only_by_its_code(fleet: Fleet) {
    let (ada, bo) = (fleet.player("Ada"), fleet.player("Bo"));
    let code = now(ada.create(&room("", true))).unwrap().room.code;
    assert_ne!(now(bo.quick_join("four")).unwrap().room.code, code);
    assert_ne!(fleet.lists(&[1])[0].code, code);
    // Moving frees the seat that was held, and with it a room that nobody had entered.
    assert_eq!(now(bo.join(code)).unwrap().room.players, 2);
    fleet.lists(&[]);
    let gallery = now(fleet.player("Cy").watch(code)).unwrap();
    assert_eq!(
        (gallery.watch, gallery.room.players, gallery.room.watchers),
        (true, 2, 1)
    );
    assert_eq!(now(bo.give_up_seat()).unwrap().seat, None);
    assert_eq!(now(ada.join(code)).unwrap().room.players, 1);
}

fn a_party_moves_together_or_not_at_all(fleet: Fleet) {
    let half = ["a", "b"].map(|it| now(fleet.player(it).quick_join("four")).unwrap())[1]
        .room
        .code;
    let members = party(&fleet, &["Ada", "Bo", "Cy"]);
    assert_refused(
        now(members[1].quick_join("four")),
        Cause::NotAllowed,
        "Ada leads",
    );
    assert_refused(now(members[0].join(half)), Cause::Full, "only 2 of the 3");
    fleet.lists(&[2]);
    let code = now(members[0].quick_join("four")).unwrap().room.code;
    assert!(
        code != half
            && members
                .iter()
                .all(|it| next_seat(it, "four").room.code == code)
    );
    assert_refused(
        now(members[0].queue("doubles")),
        Cause::Full,
        "only 2 seats",
    );

    assert_eq!(now(members[0].leave_party()).unwrap().party, None);
    let rest = now(members[1].status(None)).unwrap().party.unwrap();
    assert_eq!(
        (rest.leading, rest.members),
        (true, vec!["Bo".into(), "Cy".into()])
    );
    assert_eq!(now(members[1].join(half)).unwrap().room.players, 4);
    fleet.lists(&[4, 1]);
}

fn the_queue_keeps_a_party_on_one_team(fleet: Fleet) {
    let mut players = vec![fleet.player("Cy")];
    players.extend(party(&fleet, &["Ada", "Bo"]));
    players.push(fleet.player("Di"));
    let quitter = fleet.player("Ed");
    assert_eq!(
        now(quitter.queue("doubles")).unwrap().queue.unwrap(),
        "doubles"
    );
    assert_eq!(now(quitter.leave_queue()).unwrap().queue, None);
    assert_refused(now(quitter.queue("four")), Cause::NotAllowed, "not rated");
    for leader in [0, 1, 3] {
        now(players[leader].queue("doubles")).unwrap();
    }
    let seats: Vec<_> = players.iter().map(|it| next_seat(it, "doubles")).collect();
    assert!(seats.iter().all(|it| it.token == seats[0].token));
    assert_eq!(
        seats.iter().map(|it| it.team.unwrap()).collect::<Vec<_>>(),
        [0, 1, 1, 0]
    );
    assert_refused(
        now(quitter.join(seats[0].room.code)),
        Cause::NotAllowed,
        "only the queue",
    );
    assert_refused(
        now(quitter.watch(seats[0].room.code)),
        Cause::Full,
        "observer",
    );
    let sitters: Vec<_> = players
        .iter()
        .zip(&seats)
        .map(|(it, seat)| Sitter::sit(it, seat))
        .collect();
    assert_eq!(sitters[0].ask("who").unwrap(), "Ada:1 Bo:1 Cy:0 Di:0");
}

fn a_result_moves_ratings_once(fleet: Fleet) {
    let (ada, bo, rules) = (fleet.player("Ada"), fleet.player("Bo"), Rules::default());
    let mut expected = [rules.newcomer(); 2];
    for games in 1..=2 {
        let seats = duel([&ada, &bo]);
        let first = Sitter::sit(&ada, &seats[0]);
        assert_eq!(
            first.ask("win 0").unwrap_err(),
            "not every player has arrived"
        );
        let second = Sitter::sit(&bo, &seats[1]);
        second.win(seats[1].team);
        assert_eq!(
            first.ask("win 0").unwrap_err(),
            "the room already has its result"
        );
        let teams = [0, 1].map(|it| Team {
            players: vec![expected[it]],
            place: 1 - it as u32,
        });
        let after = rules.rate(&teams).unwrap();
        expected = [after[0][0], after[1][0]];
        until("the game is rated", || {
            now(ada.standing("duel")).unwrap().games == games
        });
    }
    let board = now(fleet.player("Cy").leaderboard("duel", 0))
        .unwrap()
        .players;
    let rows: Vec<_> = board
        .iter()
        .map(|it| (&*it.name, it.mu, it.sigma, it.games))
        .collect();
    let [loser, winner] = expected;
    assert_eq!(
        rows,
        [
            ("Bo", winner.mu, winner.sigma, 2),
            ("Ada", loser.mu, loser.sigma, 2)
        ]
    );
    assert_eq!(now(ada.leaderboard("duel", 1)).unwrap().players, board[1..]);
    assert_eq!(now(ada.leaderboard("doubles", 0)).unwrap().players, []);
}

fn a_rush_never_overfills(fleet: Fleet) {
    let players: Vec<_> = (0..60).map(|it| fleet.player(&format!("p{it}"))).collect();
    let mut rooms = BTreeMap::<_, u32>::new();
    let rush = players
        .into_iter()
        .map(|it| async move { it.quick_join("four").await.unwrap() });
    for seat in now(async { tokio::task::JoinSet::from_iter(rush).join_all().await }) {
        *rooms.entry(seat.room.code).or_default() += 1;
    }
    assert_eq!(rooms.into_values().collect::<Vec<_>>(), [4; 15]);
    fleet.lists(&[4; 15]);
}

fn a_player_makes_only_so_many_rooms(fleet: Fleet) {
    let ada = fleet.player("Ada");
    let make = |guest: &str| {
        let code = now(ada.create(&room("", false)))?.room.code;
        let guest = fleet.player(guest);
        now(guest.join(code)).map(|_| guest)
    };
    let guests = ["a", "b", "c"].map(|it| make(it).unwrap());
    assert_refused(make("d").map(drop), Cause::TooMany, "3 rooms");
    now(guests[0].give_up_seat()).unwrap();
    assert!(make("d").is_ok());
}

macro_rules! with_both_stores {
    ($($test:ident),*) => {
        mod embedded { $(#[test] fn $test() { super::$test(super::Fleet::embedded()) })* }
        mod redis { $(#[test] fn $test() { super::$test(super::Fleet::redis()) })* }
    };
}

with_both_stores!(
    quick_join_fills_the_fullest_room_first,
    a_private_room_is_found_only_by_its_code,
    a_party_moves_together_or_not_at_all,
    the_queue_keeps_a_party_on_one_team,
    a_result_moves_ratings_once,
    a_rush_never_overfills,
    a_player_makes_only_so_many_rooms
);
