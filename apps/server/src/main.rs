//! Hosts a game without a screen.

mod bots;

use std::{error::Error, path::PathBuf};

use bevy::prelude::*;
use clap::{Parser, Subcommand, ValueEnum};
use playfield::{
    core::presets::Presets,
    net::{Certificate, KeyFolder, Password},
    prelude::*,
};
use playfield_sandbox::{SandboxServerPlugin, WorldOptions};

/// Hosts a Playfield game. Reads commands from standard input; type `help`.
#[derive(Parser)]
#[command(name = "playfield-server", version)]
struct Flags {
    /// The game to host
    #[arg(long, value_name = "NAME", default_value = "sandbox")]
    game: Game,
    /// The world's folder, created if absent [default: worlds/server in the data folder]
    #[arg(long, value_name = "DIR")]
    world: Option<PathBuf>,
    /// The seed of a new world
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Where to listen, on TCP and UDP. [::]:3210 admits other machines; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:3210")]
    bind: String,
    /// The password that players must give
    #[arg(
        long,
        value_name = "TEXT",
        env = "PLAYFIELD_PASSWORD",
        hide_env_values = true,
        global = true
    )]
    password: Option<String>,
    /// A certificate chain from an authority, in PEM form [default: a self-made one]
    #[arg(long, value_name = "FILE", requires = "key")]
    certificate: Option<PathBuf>,
    /// That certificate's private key, in PEM form
    #[arg(long, value_name = "FILE", requires = "certificate")]
    key: Option<PathBuf>,
    /// Where worlds and keys are kept [default: the user's data folder]
    #[arg(long, value_name = "DIR", global = true)]
    data_dir: Option<PathBuf>,
    /// Takes commands from `playfield-ctl`, run by this user on this machine
    #[arg(long)]
    control: bool,
    #[command(subcommand)]
    instead: Option<Instead>,
}

#[derive(Subcommand)]
enum Instead {
    /// Joins a server with bots that walk and dig, and ends with a line of JSON
    Bots(bots::Flags),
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
    let data = flags.data_dir.unwrap_or_else(playfield::data_folder);
    let keys = KeyFolder(data.join("keys"));
    let password = flags.password.filter(|it| !it.is_empty());
    if let Some(Instead::Bots(bots)) = flags.instead {
        return bots::run(bots, password, keys);
    }

    let mut app = App::new();
    app.add_plugins(ServerPlugins).insert_resource(keys);
    if let Some(password) = password {
        app.insert_resource(Password::new(&password));
    }
    if let Some((chain, key)) = flags.certificate.zip(flags.key) {
        app.insert_resource(Certificate::from_files(&chain, &key)?);
    }
    // First, so that a busy port leaves no new world behind.
    let address = listen(app.world_mut(), &flags.bind)?;
    let folder = &flags.world.unwrap_or_else(|| data.join("worlds/server"));
    let world = WorldOptions {
        folder,
        seed: flags.seed,
    };
    match flags.game {
        Game::Sandbox => app.add_plugins((world.open()?, SandboxServerPlugin)),
    };
    app.insert_resource(world.members()?);
    info!(
        "the certificate's fingerprint is {}",
        app.world().resource::<Certificate>().fingerprint()
    );
    app.world_mut().resource_mut::<Presets>().folder = data.join("presets");
    if flags.control {
        playfield::offer_control(&mut app)?;
    }
    info!("hosting the world in {}", folder.display());
    println!("listening on {address}");
    Ok(app.run())
}
