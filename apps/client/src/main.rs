//! Plays a game, alone or on a server.

use std::{
    error::Error,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use bevy::prelude::*;
use clap::{Parser, Subcommand, ValueEnum};
use playfield::{
    Launch,
    core::presets::Presets,
    lab::NoteFolder,
    matchmaking::{LanSearch, LanServer},
    prelude::*,
    shell::{Profile, SavedWorld},
};
use playfield_sandbox::menus::{self, SandboxMenusPlugin};
use playfield_stations::StationsPlugin;

#[derive(Parser)]
#[command(
    name = "playfield",
    version,
    about = "Plays a Playfield game, alone or on a server",
    args_conflicts_with_subcommands = true
)]
struct Flags {
    /// The game to play
    #[arg(long, value_name = "NAME", default_value = "sandbox")]
    game: Game,
    /// Plays the world in this folder, created if absent, instead of opening the title screen
    #[arg(long, value_name = "DIR")]
    world: Option<PathBuf>,
    /// The seed of a new world, which is worlds/default in the data folder unless --world names one
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Opens the title screen even with --exec, --capture or --control, which else play worlds/default
    #[arg(long, conflicts_with_all = ["world", "seed", "connect", "lobby"])]
    menu: bool,
    /// Your name for this run; each player on a server needs their own [default: the one in the menus]
    #[arg(long)]
    name: Option<PlayerName>,
    /// Joins the server at HOST or HOST:PORT instead of playing alone
    #[arg(long, value_name = "ADDR", conflicts_with_all = ["world", "seed"])]
    connect: Option<String>,
    /// Joins a room through the lobby at this URL: the fullest that has space, unless told otherwise
    #[arg(long, value_name = "URL", conflicts_with_all = ["world", "seed", "connect"])]
    lobby: Option<String>,
    /// Joins the lobby's room that has this code
    #[arg(long, value_name = "CODE", requires = "lobby")]
    code: Option<Code>,
    /// Only watches that room
    #[arg(long, requires = "code")]
    watch: bool,
    /// Makes a room that only those with its code can join
    #[arg(long, requires = "lobby", conflicts_with = "code")]
    private: bool,
    /// The server's password
    #[arg(
        long,
        value_name = "TEXT",
        env = "PLAYFIELD_PASSWORD",
        hide_env_values = true
    )]
    password: Option<String>,
    /// Where worlds, keys and settings are kept [default: the user's data folder]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    #[command(flatten)]
    launch: Launch,
    #[command(subcommand)]
    instead: Option<Instead>,
}

#[derive(Subcommand)]
enum Instead {
    /// Lists the servers on the local network, each with the flags that join it
    Lan,
    /// Opens the Lab's workbench, with a station for each plugin
    Lab {
        /// The station to open, by name or number; `--exec station` lists them
        #[arg(default_value = "1")]
        station: String,
        /// Where presets and notes are kept [default: the user's data folder]
        #[arg(long, value_name = "DIR")]
        data_dir: Option<PathBuf>,
        #[command(flatten)]
        launch: Launch,
    },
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
    if let Some(Instead::Lan) = flags.instead {
        return list_servers();
    }
    if let Some(Instead::Lab {
        station,
        data_dir,
        launch,
    }) = flags.instead
    {
        return run_lab(
            &station,
            &data_dir.unwrap_or_else(playfield::data_folder),
            launch,
        );
    }
    let Launch {
        exec,
        capture,
        control,
        ..
    } = &flags.launch;
    let is_scripted = !flags.menu && (!exec.is_empty() || capture.is_some() || *control);
    let mut app = flags.launch.app("Playfield")?;
    let data = flags.data_dir.unwrap_or_else(playfield::data_folder);
    match flags.game {
        Game::Sandbox => app.add_plugins(SandboxMenusPlugin {
            data: data.clone(),
            exits_with_game: is_scripted,
        }),
    };
    add_lab(&mut app, &data);
    let world = app.world_mut();
    world.resource_mut::<Profile>().name_for_now = flags.name.map(|it| it.to_string());
    if let Some(url) = flags.lobby {
        let mode = playfield_sandbox::MODE.into();
        let request = match flags.code {
            Some(code) if flags.watch => LobbyRequest::Watch(code),
            Some(code) => LobbyRequest::Join(code),
            None if flags.private => LobbyRequest::Create(NewRoom {
                mode,
                private: true,
                ..default()
            }),
            None => LobbyRequest::QuickJoin(mode),
        };
        let name = world.resource::<Profile>().name().to_owned();
        open_lobby(world, &url, &name)?;
        world.resource_mut::<Shell>().load(&url);
        world.write_message(request);
    } else if let Some(address) = flags.connect {
        let password = flags.password;
        world.resource_mut::<Shell>().load(&address);
        world.write_message(ShellRequest::Join { address, password });
    } else if is_scripted || flags.world.is_some() || flags.seed.is_some() {
        let mut saved = SavedWorld::at(&flags.world.unwrap_or_else(|| data.join("worlds/default")));
        saved.seed = flags.seed.or(saved.seed);
        menus::play(world, &saved)?;
    }
    Ok(app.run())
}

fn list_servers() -> Result<AppExit, Box<dyn Error>> {
    let mut search = LanSearch::start()?;
    thread::sleep(Duration::from_secs(2));
    for LanServer {
        title,
        game,
        address,
        is_lobby,
    } in search.servers()
    {
        let flag = if *is_lobby { "--lobby" } else { "--connect" };
        println!("{flag} {address}\t{game}\t{title}");
    }
    if search.servers().next().is_none() {
        eprintln!("no server answered");
    }
    Ok(AppExit::Success)
}

fn run_lab(station: &str, data: &Path, mut launch: Launch) -> Result<AppExit, Box<dyn Error>> {
    // A check is of the stations' own pictures.
    let is_check = launch.check_stations.is_some() || launch.record_stations.is_some();
    if !is_check {
        launch.exec.insert(0, format!("station {station}"));
    }
    let mut app = launch.app("Playfield Lab")?;
    let view = if is_check {
        LabView::Closed
    } else {
        LabView::Workbench
    };
    add_lab(app.insert_resource(Lab { view, ..default() }), data);
    Ok(app.add_plugins(StationsPlugin).run())
}

fn add_lab(app: &mut App, data: &Path) {
    app.insert_resource(NoteFolder(data.join("notes")))
        .add_plugins(LabPlugin);
    app.world_mut().resource_mut::<Presets>().folder = data.join("presets");
}
