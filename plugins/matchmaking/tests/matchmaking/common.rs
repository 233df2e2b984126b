//! A small game, nodes that host it, and players.

use std::{
    path::Path,
    sync::{Arc, LazyLock, Mutex},
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_matchmaking::{
    Cause, HostOptions, LobbyClient, Node, NodeOptions, Pending, Refusal, Seat, prelude::*,
};
use playfield_net::{Bot, Bots, KeyFolder, PlayerKey, prelude::*};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(60);
pub const TICK_RATE: f64 = 30.0;

/// Polls until `found` gives something.
#[track_caller]
pub fn eventually<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(it) = found() {
            return it;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
pub fn until(what: &str, mut is_so: impl FnMut() -> bool) {
    eventually(what, || is_so().then_some(()));
}

/// Runs a client's request to its end.
pub fn now<T>(request: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<tokio::runtime::Runtime> =
        LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());
    RUNTIME.block_on(request)
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Refusal>, cause: Cause, words: &str) {
    let refusal = outcome.unwrap_err();
    assert!(
        refusal.cause == cause && refusal.message.contains(words),
        "{refusal:?}"
    );
}

#[derive(Resource, Serialize, Deserialize, Default)]
struct Count(u32);

/// A number that players raise, and commands that do to a room whatever a game might.
fn game(app: &mut App) -> Result {
    let spec = |usage| CommandSpec::new(usage, "For tests").for_anyone();
    let add = |In(call): In<Call<(u32,)>>, mut count: ResMut<Count>| -> CommandResult {
        count.0 += call.arguments.0;
        Ok(Reply::done(count.0))
    };
    let who = |_: In<Call<()>>, players: Query<&Player>, room: Res<Room>| -> CommandResult {
        let entry = |it: &Player| {
            format!(
                "{}{}",
                it.name,
                room.team_of(it).map_or(default(), |it| format!(":{it}"))
            )
        };
        let mut names: Vec<_> = players.iter().map(entry).collect();
        names.sort();
        Ok(Reply::Done(names.join(" ")))
    };
    let win = |In(call): In<Call<(u32,)>>, mut room: ResMut<Room>| -> CommandResult {
        let finished = room.finish(&[0, 1].map(|it| u32::from(it != call.arguments.0)));
        Ok(Reply::done(
            finished.map(|()| "won").map_err(|it| it.to_string())?,
        ))
    };
    let shut = |_: In<Call<()>>, mut room: ResMut<Room>| -> CommandResult {
        room.set_open(false);
        Ok(Reply::done("shut"))
    };
    let end = |_: In<Call<()>>, mut exit: MessageWriter<AppExit>| -> CommandResult {
        exit.write(AppExit::Success);
        Ok(Reply::done("ended"))
    };
    let stall = |_: In<Call<()>>| -> CommandResult {
        thread::sleep(Duration::from_secs(1));
        Ok(Reply::done("stalled"))
    };
    let crash = |_: In<Call<()>>| -> CommandResult { panic!("the game is broken on purpose") };
    app.init_resource::<Count>()
        .keep_resource::<Count>("count")
        .add_command(spec("add N"), add)
        .add_command(spec("who"), who)
        .add_command(spec("win TEAM"), win)
        .add_command(spec("shut"), shut)
        .add_command(spec("end"), end)
        .add_command(spec("stall"), stall)
        .add_command(spec("crash"), crash);
    Ok(())
}

pub fn hosting() -> HostOptions {
    let doomed = |app: &mut App| {
        game(app.add_systems(Update, || -> () { panic!("the game is broken on purpose") }))
    };
    let mut host = HostOptions::default()
        .with_mode(Mode::casual("four", 4), game)
        .with_mode(Mode::rated("duel", 2, 1), game)
        .with_mode(Mode::rated("doubles", 2, 2), game)
        .with_mode(Mode::casual("doomed", 4), doomed);
    host.tick_rate = TICK_RATE;
    host.max_rooms = 1000;
    host.checkpoint_interval = Duration::from_millis(300);
    host
}

/// A lobby that hosts, with the embedded store.
pub fn options(data: &Path) -> NodeOptions {
    NodeOptions {
        bind: "127.0.0.1:0".into(),
        data: data.into(),
        host: Some(hosting()),
        ..default()
    }
}

pub fn single_node(change: impl FnOnce(&mut NodeOptions)) -> (TempDir, Node) {
    let data = tempfile::tempdir().unwrap();
    let mut options = options(data.path());
    change(&mut options);
    (data, options.start().unwrap())
}

/// Over plain HTTP, so that it pins nothing.
pub fn client(url: &str, name: &str) -> LobbyClient {
    LobbyClient::new(
        url,
        name,
        PlayerKey::from_phrase(name),
        KeyFolder("unused".into()),
    )
    .unwrap()
}

/// Both wait for a duel, and get their seats.
pub fn duel(players: [&LobbyClient; 2]) -> [Seat; 2] {
    let waits = players.map(|it| {
        let (client, mut status) = (it.clone(), now(it.queue("duel")).unwrap());
        Pending::start(async move {
            while status.queue.is_some() {
                status = client.status(Some(status.version)).await.unwrap();
            }
            status.seat.unwrap()
        })
    });
    waits.map(Pending::wait)
}

/// A player in a room, who keeps in touch from a thread, and leaves when dropped.
pub struct Sitter(Arc<Mutex<(Bot, Option<Result<String, String>>)>>);

impl Sitter {
    pub fn dial(address: &str, join: Join) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, NetClientPlugin))
            .insert_resource(Time::<Fixed>::from_hz(TICK_RATE))
            .finish();
        let bot = Bots::like(app.world()).connect(app.world(), address, join);
        let sitter = Self(Arc::new(Mutex::new((bot.unwrap(), None))));
        let (shared, mut last) = (Arc::downgrade(&sitter.0), Instant::now());
        thread::spawn(move || {
            while let Some(shared) = shared.upgrade() {
                let mut guard = shared.lock().unwrap();
                let (bot, answer) = &mut *guard;
                bot.receive(std::mem::replace(&mut last, Instant::now()).elapsed());
                *answer = bot.answer().or(answer.take());
                bot.flush();
                drop(guard);
                drop(shared);
                thread::sleep(Duration::from_millis(10));
            }
        });
        sitter
    }

    pub fn approach(client: &LobbyClient, seat: &Seat) -> Self {
        let (address, join) = client.way_to(seat).unwrap();
        Self::dial(&address, join)
    }

    #[track_caller]
    pub fn sit(client: &LobbyClient, seat: &Seat) -> Self {
        let sitter = Self::approach(client, seat);
        sitter.wait_for_welcome(1);
        sitter
    }

    #[track_caller]
    pub fn wait_for_welcome(&self, count: u32) {
        let ending = || self.0.lock().unwrap().0.ending().map(String::from);
        until("a player is welcomed", || {
            self.joins() >= count || ending().is_some()
        });
        assert_eq!((ending(), self.joins()), (None, count));
    }

    pub fn joins(&self) -> u32 {
        self.0.lock().unwrap().0.joins()
    }

    pub fn tell(&self, line: &str) {
        self.0.lock().unwrap().0.command(line);
    }

    #[track_caller]
    pub fn ask(&self, line: &str) -> Result<String, String> {
        self.tell(line);
        eventually("the room answers", || self.0.lock().unwrap().1.take())
    }

    /// Ends a rated match, once the room has seen everyone arrive.
    #[track_caller]
    pub fn win(&self, team: Option<u16>) {
        until("the match is won", || {
            self.ask(&format!("win {}", team.unwrap())).is_ok()
        });
    }

    #[track_caller]
    pub fn ending(&self) -> String {
        eventually("a connection ends", || {
            self.0.lock().unwrap().0.ending().map(String::from)
        })
    }
}
