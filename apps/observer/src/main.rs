//! Shows a Tank Royale server, or a recording, as a broadcast.

use std::{
    error::Error,
    io::{self, Write},
    path::PathBuf,
    sync::Arc,
};

use bevy::prelude::*;
use clap::Parser;
use playfield::{
    Launch,
    prelude::*,
    viewer::{Summary, tank_royale::Server},
};

#[derive(Parser)]
#[command(
    name = "playfield-observer",
    version,
    about = "Shows a Tank Royale server, or a recording, as a broadcast"
)]
struct Flags {
    /// The server, as ws://HOST:PORT or wss://HOST:PORT [default: the one set behind the gear, at
    /// first ws://localhost:7654]
    #[arg(value_parser = Server::new, conflicts_with = "replay")]
    url: Option<Server>,
    /// One of the controller secrets of the server
    #[arg(
        long,
        value_name = "TEXT",
        env = "PLAYFIELD_SECRET",
        hide_env_values = true
    )]
    secret: Option<String>,
    /// Plays a recording: a .battle.gz file, or any file of messages, plain or gzipped
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Opens no window: plays the recording through and prints how it ends as one line of JSON
    #[arg(long, requires = "replay", conflicts_with_all = ["offscreen", "exec"])]
    summary: bool,
    /// Starts in full screen
    #[arg(long, conflicts_with = "offscreen")]
    fullscreen: bool,
    /// Where settings, ratings and recordings are kept [default: the user's data folder]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    #[command(flatten)]
    launch: Launch,
}

fn main() -> AppExit {
    run(Flags::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        AppExit::error()
    })
}

fn run(mut flags: Flags) -> Result<AppExit, Box<dyn Error>> {
    let watch = match (flags.replay, flags.url, flags.secret) {
        (Some(file), ..) if flags.summary => {
            let (summary, damage) = Summary::of_file(&file)?;
            damage.iter().for_each(|it| eprintln!("warning: {it}"));
            writeln!(io::stdout(), "{summary}")?;
            return Ok(AppExit::Success);
        }
        (Some(file), ..) => Watch::Recording(Arc::new(Recording::read(&file)?)),
        (None, None, None) => Watch::StoredServer,
        (None, None, Some(secret)) => Watch::StoredServerWith(secret),
        (None, Some(server), secret) => Watch::Server(Server {
            secret: secret.unwrap_or_default(),
            ..server
        }),
    };
    if flags.fullscreen {
        flags.launch.exec.insert(0, "viewer.fullscreen".into());
    }
    let data = flags.data_dir.unwrap_or_else(playfield::data_folder);
    let mut app = flags
        .launch
        .app_with("Playfield Observer", ObserverPlugins)?;
    Ok(app
        .insert_resource(watch)
        .insert_resource(ViewerFolder(data.join("viewer")))
        .run())
}
