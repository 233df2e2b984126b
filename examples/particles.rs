//! The particle playground: tools, a panel for every force, and scenes to start from.
//! Try `-- --exec 'scene tide'`, or `-- --import FILE` with a preset or one of party's files.

use std::path::PathBuf;

use bevy::prelude::*;
use clap::Parser;
use playfield::Launch;
use playfield_playground::{PlaygroundPlugin, PlaygroundViewPlugin, open};

#[derive(Parser)]
struct Flags {
    /// A preset, a picture, a share link, or a session or module export of party's
    #[arg(long, value_name = "FILE")]
    import: Option<String>,
    /// Where sessions are kept [default: the user's data folder]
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

fn run(flags: Flags) -> Result<AppExit, Box<dyn std::error::Error>> {
    let sessions = flags
        .data_dir
        .unwrap_or_else(playfield::data_folder)
        .join("particles");
    let mut app = flags.launch.app("Particles")?;
    app.add_plugins((PlaygroundPlugin { sessions }, PlaygroundViewPlugin));
    if let Some(source) = flags.import {
        eprintln!("{}", open(app.world_mut(), &source).map_err(|it| it.0)?);
    }
    Ok(app.run())
}
