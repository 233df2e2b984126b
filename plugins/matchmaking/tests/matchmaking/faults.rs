//! Lobbies, hosts and Redis as real processes, which are killed.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use playfield_matchmaking::{Cause, LobbyClient, NewRoom, NodeOptions, Refusal, Seat};
use tempfile::TempDir;
use tokio::task::JoinSet;

use crate::{common::*, http::fetch, process::*};

const ANY_PORT: &str = "127.0.0.1:0";

fn fleet<const N: usize>(names: [&str; N]) -> (TempDir, Redis, [NodeProcess; N]) {
    let (data, redis) = (tempfile::tempdir().unwrap(), Redis::start());
    let nodes = names.map(|it| NodeProcess::start(data.path(), it, Some(&redis), ANY_PORT));
    (data, redis, nodes)
}

fn sit(url: &str, name: &str) -> (LobbyClient, Seat, Sitter) {
    let player = client(url, name);
    let seat = now(player.quick_join("four")).unwrap();
    let sitter = Sitter::sit(&player, &seat);
    (player, seat, sitter)
}

fn health(node: &NodeProcess) -> (u16, String) {
    fetch(node.url[7..].parse().unwrap(), "GET /health", "", "")
}

fn rooms(player: &LobbyClient) -> Option<u32> {
    Some(now(player.rooms(None, 0)).ok()?.total)
}

/// A slow machine may take longer over the rush than a lobby waits for Redis.
async fn patiently<T, F: Future<Output = Result<T, Refusal>>>(ask: impl Fn() -> F) -> T {
    for _ in 0..20 {
        match ask().await {
            Err(refusal) if refusal.cause == Cause::Unavailable => {
                tokio::time::sleep(Duration::from_millis(250)).await
            }
            other => return other.unwrap(),
        }
    }
    panic!("the lobby stays unavailable");
}

#[test]
fn a_thousand_joins_through_two_lobbies_never_overfill_or_double_seat() {
    let (_data, _redis, [first, second, _host]) = fleet(["lobby 1", "lobby 2", "host"]);
    // Each player asks both lobbies at once.
    let clients = (0..1000).map(|it| {
        (
            it / 2,
            client([&first.url, &second.url][it % 2], &format!("p{}", it / 2)),
        )
    });
    let clients: Vec<_> = clients.collect();
    let signing_in = clients
        .iter()
        .cloned()
        .map(|it| async move { patiently(|| it.1.status(None)).await });
    now(async { JoinSet::from_iter(signing_in).join_all().await });
    let rush = clients.into_iter().map(|(player, client)| async move {
        (player, patiently(|| client.quick_join("four")).await)
    });
    let (mut players, mut rooms) = (
        BTreeMap::<_, BTreeSet<_>>::new(),
        BTreeMap::<_, BTreeSet<_>>::new(),
    );
    for (player, seat) in now(async { JoinSet::from_iter(rush).join_all().await }) {
        players.entry(player).or_default().insert(seat.room.code);
        rooms.entry(seat.room.code).or_default().insert(player);
    }
    assert!(players.len() == 500 && players.values().all(|it| it.len() == 1));
    assert!(rooms.len() == 125 && rooms.values().all(|it| it.len() == 4));
}

#[test]
fn killing_every_lobby_interrupts_no_game() {
    let (data, redis, [lobby, _host]) = fleet(["lobby 1", "host"]);
    let (ada, seat, sitter) = sit(&lobby.url, "Ada");
    let bo = client(&lobby.url, "Bo");
    let reserved = now(bo.join(seat.room.code)).unwrap();
    let bind = lobby.kill();
    assert_refused(
        now(ada.status(None)),
        Cause::Unavailable,
        "cannot be reached",
    );
    let late = Sitter::sit(&bo, &reserved);
    assert_eq!(
        [sitter.ask("add 1"), late.ask("add 1")].map(Result::unwrap),
        ["1", "2"]
    );

    let _other = NodeProcess::start(data.path(), "lobby 2", Some(&redis), &bind);
    assert_eq!(now(ada.status(None)).unwrap().seat.unwrap().room.players, 2);
    assert_eq!(
        (sitter.ask("who").unwrap(), sitter.joins()),
        ("Ada Bo".into(), 1)
    );
}

#[test]
fn a_dead_hosts_rooms_leave_the_list_and_come_back_with_it() {
    let (data, redis, [lobby, host]) = fleet(["lobby", "host"]);
    let (ada, seat, sitter) = sit(&lobby.url, "Ada");
    sitter.ask("add 9").unwrap();
    thread::sleep(Duration::from_secs(2));
    let (bind, killed_at) = (host.kill(), Instant::now());
    until("its room is unlisted", || rooms(&ada) == Some(0));
    assert!(killed_at.elapsed() < Duration::from_secs(10));
    assert_refused(
        now(ada.quick_join("four")),
        Cause::Unavailable,
        "no room host",
    );

    let _host = NodeProcess::start(data.path(), "host", Some(&redis), &bind);
    sitter.wait_for_welcome(2);
    assert_eq!(sitter.ask("add 1").unwrap(), "10");
    assert_eq!(
        now(client(&lobby.url, "Bo").join(seat.room.code))
            .unwrap()
            .room
            .players,
        2
    );
}

#[test]
fn without_redis_games_go_on_and_joins_fail_at_once_until_it_is_back() {
    let (_data, mut redis, [lobby, host]) = fleet(["lobby", "host"]);
    let (ada, bo) = (client(&lobby.url, "Ada"), client(&lobby.url, "Bo"));
    let elsewhere = NewRoom {
        mode: "four".into(),
        private: true,
        ..NewRoom::default()
    };
    now(ada.create(&elsewhere)).unwrap();
    redis.call::<()>(&["SAVE"]).unwrap();
    let (_, seat, sitter) = sit(&lobby.url, "Ada");
    // It hangs; it is killed; it comes back as it was when Ada had another seat; it comes back empty.
    for (count, fault) in (1..).zip(["STOP", "KILL", "old", "empty"]) {
        redis
            .process
            .as_ref()
            .unwrap()
            .signal(if fault == "STOP" { fault } else { "KILL" });
        for limit in [5, 1] {
            let start = Instant::now();
            // Had it been granted after all, it would take her out of her room.
            assert_refused(
                now(ada.create(&elsewhere)),
                Cause::Unavailable,
                "cannot reach Redis",
            );
            assert!(start.elapsed() < Duration::from_secs(limit));
            until("the lobby says that it is unwell", || {
                health(&lobby).0 == 503
            });
        }
        assert_eq!(sitter.ask("add 1").unwrap(), count.to_string());
        match fault {
            "STOP" => redis.process.as_ref().unwrap().signal("CONT"),
            "KILL" => redis.restart(),
            _ => {
                let file = |name| redis.folder.path().join(name);
                fs::remove_dir_all(file("appendonlydir")).unwrap();
                if fault == "old" {
                    // An append-only file may begin as a dump does.
                    fs::rename(file("dump.rdb"), file("appendonly.aof")).unwrap();
                }
                redis.restart();
            }
        }
        until("both are well", || {
            health(&lobby).0 == 200 && health(&host).0 == 200
        });
        let again = eventually("a join works", || now(bo.quick_join("four")).ok());
        assert_eq!(
            (again.room.code, again.room.players),
            (seat.room.code, 2),
            "{fault}"
        );
    }
    assert_eq!(sitter.joins(), 1);
}

#[test]
fn a_redis_that_takes_no_writes_is_unhealthy() {
    let (_data, redis, [lobby]) = fleet(["lobby"]);
    for (limit, status) in [("1", 503), ("0", 200)] {
        redis
            .call::<()>(&["CONFIG", "SET", "maxmemory", limit])
            .unwrap();
        until("the lobby says so", || health(&lobby).0 == status);
    }
}

fn results_waiting(data: &Path) -> Vec<std::path::PathBuf> {
    let files = fs::read_dir(data.join("rooms"))
        .unwrap()
        .map(|it| it.unwrap().path());
    files
        .filter(|it| it.extension().is_some_and(|it| it == "result"))
        .collect()
}

fn start_duel(url: &str) -> (LobbyClient, Seat, [Sitter; 2]) {
    let (ada, bo) = (client(url, "Ada"), client(url, "Bo"));
    let [seat, other] = duel([&ada, &bo]);
    let sitters = [Sitter::sit(&ada, &seat), Sitter::sit(&bo, &other)];
    (ada, seat, sitters)
}

#[test]
fn ratings_survive_the_killing_of_a_single_node() {
    let data = tempfile::tempdir().unwrap();
    let start = |bind: &str| NodeProcess::start(data.path(), "node", None, bind);
    let node = start(ANY_PORT);
    let (ada, seat, sitters) = start_duel(&node.url);
    sitters[0].win(seat.team);
    let rated = eventually("it is rated", || {
        now(ada.standing("duel")).ok().filter(|it| it.games == 1)
    });
    until("the room remembers its result", || {
        let file = data
            .path()
            .join("node/rooms")
            .join(&seat.token)
            .join("room.json");
        fs::read_to_string(file).is_ok_and(|it| it.contains(r#""places":["#))
    });
    let _node = start(&node.kill());
    // The room resumes and offers its result again, before the players are back.
    sitters[0].wait_for_welcome(2);
    assert_eq!(results_waiting(&data.path().join("node")).len(), 0);
    assert!(rated.mu > 25.0 && now(ada.standing("duel")).unwrap() == rated);
}

#[test]
fn a_result_outlives_redis_and_its_host_and_counts_once() {
    let (data, mut redis, [lobby, mut host]) = fleet(["lobby", "host"]);
    let (ada, seat, sitters) = start_duel(&lobby.url);
    redis.process = None;
    sitters[0].win(seat.team);
    let folder = data.path().join("host");
    let file = eventually("the result is on disk", || results_waiting(&folder).pop());
    let result = fs::read(&file).unwrap();
    for _ in 0..2 {
        let bind = host.kill();
        // The second time, as if the host had died just after Redis took it.
        fs::write(&file, &result).unwrap();
        redis.restart();
        host = NodeProcess::start(data.path(), "host", Some(&redis), &bind);
        until("the result is taken", || {
            results_waiting(&folder).is_empty()
        });
        let standing = eventually("the lobby is back", || now(ada.standing("duel")).ok());
        assert_eq!((standing.games, standing.mu > 25.0), (1, true));
    }
}

#[test]
fn sigterm_drains_a_host() {
    let (data, redis, [lobby, mut old]) = fleet(["lobby", "host 1"]);
    let (ada, seat, sitter) = sit(&lobby.url, "Ada");
    old.process.signal("TERM");
    until("its room is shut", || {
        !now(ada.rooms(None, 0)).unwrap().rooms[0].open
    });
    let new = NodeProcess::start(data.path(), "host 2", Some(&redis), ANY_PORT);
    let (_, other, _bo) = sit(&lobby.url, "Bo");
    assert!(other.room.code != seat.room.code && new.url.ends_with(&other.address.unwrap()));
    assert_eq!(sitter.ask("who").unwrap(), "Ada");
    drop(sitter);
    assert!(old.process.ends_well());
    until("only the new room is listed", || rooms(&ada) == Some(1));
}

#[test]
fn a_host_without_the_fleets_key_gets_no_room() {
    let (data, redis, [lobby]) = fleet(["lobby"]);
    let other_key = data.path().join("other.pem");
    let options = NodeOptions {
        host_key: Some(other_key.clone()),
        ..member(data.path(), "host", &redis.url())
    };
    assert!(
        options
            .clone()
            .start()
            .err()
            .unwrap()
            .to_string()
            .contains("copy keys/host.pem")
    );
    playfield_net::PlayerKey::load_or_create_file(&other_key).unwrap();
    let host = options.start().unwrap();
    let (status, text) = fetch(host.address(), "GET /health", "", "");
    assert!(status == 503 && text.contains("this host's key"), "{text}");
    assert_refused(
        now(client(&lobby.url, "Ada").quick_join("four")),
        Cause::Unavailable,
        "no room host",
    );
}

#[test]
fn the_stream_stays_short_and_a_lobby_that_fell_behind_it_catches_up() {
    let (data, redis, [sleeper]) = fleet(["lobby 1"]);
    sleeper.process.signal("STOP");
    let mut options = member(data.path(), "lobby 2", &redis.url());
    (
        options.host,
        options.redis.as_mut().unwrap().snapshot_interval,
    ) = (Some(hosting()), 10);
    let node = options.start().unwrap();
    let room = NewRoom {
        mode: "four".into(),
        ..NewRoom::default()
    };
    (0..100).for_each(|it| _ = now(client(&node.url(), &format!("p{it}")).create(&room)).unwrap());
    assert!(
        redis
            .call::<u32>(&["XLEN", "playfield:directory:1:log"])
            .unwrap()
            < 30
    );
    sleeper.process.signal("CONT");
    until("it has every room", || {
        rooms(&client(&sleeper.url, "Ada")) == Some(100)
    });
}
