//! King of the hill, through a lobby. This program runs the lobby, its rooms and some bots, and
//! prints the flags with which a second window joins it.

mod bots;
mod game;
mod menu;
mod scene;

use std::path::PathBuf;

use bevy::prelude::*;
use clap::Parser;
use playfield::{
    Launch,
    matchmaking::{HostOptions, NodeOptions},
    net::KeyFolder,
    prelude::*,
};

#[derive(Parser)]
struct Flags {
    /// Your name
    #[arg(long, default_value = "You")]
    name: String,
    /// Uses another window's lobby instead of starting one
    #[arg(long, value_name = "URL")]
    lobby: Option<String>,
    /// Keeps keys and ratings here, instead of forgetting them on exit
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    #[command(flatten)]
    launch: Launch,
}

fn main() -> Result<AppExit> {
    let (flags, scratch) = (Flags::parse(), tempfile::tempdir()?);
    let data = flags.data_dir.unwrap_or_else(|| scratch.path().into());
    let keys = KeyFolder(data.join("keys"));
    let mut app = flags.launch.app("Matchmaking")?;

    // The server: a lobby, and a headless app for each room.
    let host = HostOptions::default()
        .with_mode(Mode::casual(game::CASUAL, 4), game::room)
        .with_mode(Mode::rated(game::RATED, 2, 1), game::room);
    let options = NodeOptions {
        bind: "127.0.0.1:0".into(),
        data,
        host: Some(host),
        ..default()
    };
    let node = flags.lobby.is_none().then(|| options.start()).transpose()?;
    let url = node
        .as_ref()
        .map(|it| it.url())
        .or(flags.lobby)
        .unwrap_or_default();
    if node.is_some() {
        println!("another window joins with: --lobby {url} --name Bo");
        bots::start(&url, &keys);
    }

    // The client: the menu writes `LobbyRequest`s, and reads the replies and the state.
    app.insert_resource(keys).add_plugins((
        MatchmakingPlugin,
        game::shared,
        scene::plugin,
        menu::plugin,
    ));
    open_lobby(app.world_mut(), &url, &flags.name)?;
    Ok(app.run())
}
