//! Hosts a game without a screen.

mod bots;
mod node;

use std::{error::Error, net::SocketAddr, path::PathBuf};

use bevy::prelude::*;
use clap::{Args, Parser, Subcommand, ValueEnum};
use playfield::{
    core::presets::Presets,
    matchmaking::{LanAnnouncement, LanServer},
    net::{Certificate, KeyFolder, NetError, Password},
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
    /// The password that players must give
    #[arg(
        long,
        value_name = "TEXT",
        env = "PLAYFIELD_PASSWORD",
        hide_env_values = true,
        global = true
    )]
    password: Option<String>,
    /// Where worlds and keys are kept [default: the user's data folder]
    #[arg(long, value_name = "DIR", global = true)]
    data_dir: Option<PathBuf>,
    /// Takes commands from `playfield-ctl`, run by this user on this machine
    #[arg(long)]
    control: bool,
    #[command(flatten)]
    listening: Listening,
    #[command(subcommand)]
    instead: Option<Instead>,
}

#[derive(Args)]
#[command(next_help_heading = "Listening")]
struct Listening {
    /// Where to listen, on TCP and UDP. [::]:3210 admits other machines; port 0 picks a free one
    #[arg(
        long,
        value_name = "ADDR",
        default_value = "127.0.0.1:3210",
        global = true
    )]
    bind: String,
    /// A certificate chain from an authority, in PEM form [default: a self-made one]
    #[arg(long, value_name = "FILE", requires = "key", global = true)]
    certificate: Option<PathBuf>,
    /// That certificate's private key, in PEM form
    #[arg(long, value_name = "FILE", requires = "certificate", global = true)]
    key: Option<PathBuf>,
    /// What the local network sees it as, unless it is on loopback
    #[arg(long, value_name = "TEXT", default_value = "Playfield", global = true)]
    title: String,
    /// Does not tell the local network of it
    #[arg(long, global = true)]
    unlisted: bool,
}

impl Listening {
    fn certificate(&self) -> Result<Option<Certificate>, NetError> {
        let files = self.certificate.as_ref().zip(self.key.as_ref());
        (files.map(|(chain, key)| Certificate::from_files(chain, key))).transpose()
    }

    fn announce(&self, address: SocketAddr, is_lobby: bool) -> Option<LanAnnouncement> {
        let server = LanServer {
            title: self.title.clone(),
            game: playfield_sandbox::MODE.into(),
            address,
            is_lobby,
        };
        let outcome = (!self.unlisted).then(|| server.announce())?;
        (outcome.inspect_err(|error| warn!("the local network is not told: {error}"))).ok()
    }
}

#[derive(Subcommand)]
enum Instead {
    /// Joins a server or a lobby with bots that walk and dig, and ends with a line of JSON
    Bots(bots::Flags),
    /// Finds players a room, and runs the rooms too unless it has --redis
    Lobby(node::Flags),
    /// Runs rooms for the lobbies of a fleet
    #[command(mut_arg("redis", |it| it.required(true)))]
    Host(node::Flags),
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
    match flags.instead {
        Some(Instead::Bots(bots)) => return bots::run(bots, password, keys),
        Some(_) if password.is_some() => {
            return Err(
                "a lobby takes no password; players keep to themselves in private rooms".into(),
            );
        }
        Some(Instead::Lobby(node)) => return node::run(node, true, flags.listening, data),
        Some(Instead::Host(node)) => return node::run(node, false, flags.listening, data),
        None => {}
    }

    let mut app = App::new();
    app.add_plugins(ServerPlugins).insert_resource(keys);
    if let Some(password) = password {
        app.insert_resource(Password::new(&password));
    }
    if let Some(certificate) = flags.listening.certificate()? {
        app.insert_resource(certificate);
    }
    // First, so that a busy port leaves no new world behind.
    let address = listen(app.world_mut(), &flags.listening.bind)?;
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
    let _announcement = flags.listening.announce(address, false);
    println!("listening on {address}");
    Ok(app.run())
}
