//! Hosts a game without a screen.

use std::{error::Error, path::PathBuf};

use bevy::prelude::*;
use clap::{Parser, ValueEnum};
use playfield::prelude::*;
use playfield_sandbox::{SandboxServerPlugin, WorldOptions};

/// Hosts a Playfield game. Reads commands from standard input; type `help`.
#[derive(Parser)]
#[command(name = "playfield-server", version)]
struct Flags {
    /// The game to host
    #[arg(long, value_name = "NAME", default_value = "sandbox")]
    game: Game,
    /// The world's folder, created if absent [default: worlds/server in the user's data folder]
    #[arg(long, value_name = "DIR")]
    world: Option<PathBuf>,
    /// The seed of a new world
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Where to listen. 0.0.0.0:3210 admits other machines; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:3210")]
    bind: String,
}

#[derive(ValueEnum, Clone, Copy)]
enum Game {
    Sandbox,
}

fn main() -> AppExit {
    run(Flags::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        AppExit::error()
    })
}

fn run(flags: Flags) -> Result<AppExit, Box<dyn Error>> {
    let mut app = App::new();
    app.add_plugins(ServerPlugins);
    // First, so that a busy port leaves no new world behind.
    let address = listen_udp(app.world_mut(), &flags.bind)?;
    let folder = &flags
        .world
        .unwrap_or_else(|| playfield::data_folder().join("worlds/server"));
    let world = WorldOptions {
        folder,
        seed: flags.seed,
    };
    match flags.game {
        Game::Sandbox => app.add_plugins((world.open()?, SandboxServerPlugin)),
    };
    info!("hosting the world in {}", folder.display());
    println!("listening on {address}");
    Ok(app.run())
}
