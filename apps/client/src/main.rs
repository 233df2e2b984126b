//! Plays a game, alone or on a server.

use std::{error::Error, path::PathBuf};

use bevy::prelude::*;
use clap::{Parser, ValueEnum};
use playfield::{Launch, net::KeyFolder, prelude::*};
use playfield_sandbox::{SandboxServerPlugin, SandboxViewPlugin, WorldOptions};

#[derive(Parser)]
#[command(
    name = "playfield",
    version,
    about = "Plays a Playfield game, alone or on a server"
)]
struct Flags {
    /// The game to play
    #[arg(long, value_name = "NAME", default_value = "sandbox")]
    game: Game,
    /// The world's folder, created if absent [default: worlds/default in the data folder]
    #[arg(long, value_name = "DIR")]
    world: Option<PathBuf>,
    /// The seed of a new world
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Your name; each player on a server needs their own
    #[arg(long, default_value = "Player")]
    name: PlayerName,
    /// Joins the server at HOST or HOST:PORT instead of playing alone
    #[arg(long, value_name = "ADDR", conflicts_with_all = ["world", "seed"])]
    connect: Option<String>,
    /// The server's password
    #[arg(
        long,
        value_name = "TEXT",
        env = "PLAYFIELD_PASSWORD",
        hide_env_values = true
    )]
    password: Option<String>,
    /// Where worlds and keys are kept [default: the user's data folder]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    #[command(flatten)]
    launch: Launch,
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
    let mut app = flags.launch.app(&format!("Playfield: {}", flags.name))?;
    let (view, rules) = match flags.game {
        Game::Sandbox => (SandboxViewPlugin, SandboxServerPlugin),
    };
    app.add_plugins(view);
    let data = flags.data_dir.unwrap_or_else(playfield::data_folder);
    if let Some(address) = flags.connect {
        let join = Join {
            password: flags.password,
            ..flags.name.into()
        };
        app.insert_resource(KeyFolder(data.join("keys")));
        connect(app.world_mut(), &address, join)?;
    } else {
        let folder = &flags.world.unwrap_or_else(|| data.join("worlds/default"));
        let world = WorldOptions {
            folder,
            seed: flags.seed,
        }
        .open()?;
        info!("playing the world in {}", folder.display());
        LocalServer::start(&mut app, flags.name, |server| {
            server.add_plugins((world, rules));
        });
    }
    Ok(app.run())
}
