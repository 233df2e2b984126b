//! The flags by which one program plays alone, hosts or joins.

use std::path::PathBuf;

use bevy::prelude::*;
use clap::Parser;

use crate::{Launch, launch::or_exit, net::KeyFolder, prelude::*};

#[derive(Parser)]
#[command(about = None, long_about = None)]
struct Flags {
    /// Your name; each player on a server needs their own
    #[arg(long, default_value = "Player")]
    name: PlayerName,
    /// Lets others join at HOST or HOST:PORT, such as localhost or [::]
    #[arg(long, value_name = "ADDR")]
    host: Option<String>,
    /// Joins the game at HOST or HOST:PORT instead of starting one
    #[arg(long, value_name = "ADDR", conflicts_with = "host")]
    connect: Option<String>,
    /// Where keys are kept [default: the user's data folder]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    #[command(flatten)]
    launch: Launch,
}

/// Like [`launch`](crate::launch), for a networked game: it also obeys `--name`, `--host ADDR` and
/// `--connect ADDR`.
///
/// The client gets `game`. Unless it joins another, so does a [`LocalServer`], along with `rules`.
/// When the connection ends, the app says why and exits.
pub fn launch_multiplayer(title: &str, game: fn(&mut App), rules: fn(&mut App)) -> App {
    let flags = Flags::parse();
    let keys = KeyFolder(
        flags
            .data_dir
            .unwrap_or_else(crate::data_folder)
            .join("keys"),
    );
    let mut app = or_exit(flags.launch.app(&format!("{title}: {}", flags.name)));
    game(app.add_systems(Update, exit_when_disconnected));
    match flags.connect {
        Some(address) => or_exit(connect(
            app.insert_resource(keys).world_mut(),
            &address,
            flags.name,
        )),
        None => LocalServer::start(&mut app, flags.name, move |server| {
            game(server);
            rules(server);
            if let Some(address) = flags.host {
                let bound = or_exit(listen(server.insert_resource(keys).world_mut(), &address));
                println!("listening on {bound}");
            }
        }),
    }
    app
}

/// A system that exits the app when its connection ends: with an error and the reason, unless it
/// was to its own [`LocalServer`].
pub fn exit_when_disconnected(
    mut endings: MessageReader<Disconnected>,
    own_server: Option<Res<LocalServer>>,
    mut exit: MessageWriter<AppExit>,
) {
    for Disconnected { reason } in endings.read() {
        // A local server that ended badly turns this into an error itself.
        if own_server.is_some() {
            exit.write(AppExit::Success);
        } else {
            error!("{reason}");
            exit.write(AppExit::error());
        }
    }
}
