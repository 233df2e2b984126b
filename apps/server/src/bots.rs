use std::{error::Error, time::Duration};

use bevy::prelude::*;
use clap::{ArgGroup, Args};
use playfield::net::KeyFolder;
use playfield_sandbox::{BotOptions, Destination};

#[derive(Args)]
#[command(group = ArgGroup::new("destination").required(true))]
pub struct Flags {
    /// The server, as HOST or HOST:PORT
    #[arg(long, value_name = "ADDR", group = "destination")]
    connect: Option<String>,
    /// A lobby, at which each bot asks for a quick join
    #[arg(long, value_name = "URL", group = "destination")]
    lobby: Option<String>,
    /// How many bots
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=1024))]
    count: u16,
    /// How long they play once all have joined
    #[arg(long, value_name = "S", default_value = "60", value_parser = parse_seconds)]
    seconds: Duration,
    /// How much terrain each asks for, in columns
    #[arg(long, value_name = "N", default_value_t = 4)]
    view_distance: u32,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .trim()
        .parse()
        .ok()
        .filter(|it| (0.0..=1e7).contains(it));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("write a number of seconds, from 0 to 10000000")
}

pub fn run(
    flags: Flags,
    password: Option<String>,
    keys: KeyFolder,
) -> Result<AppExit, Box<dyn Error>> {
    let server = Destination::Server(flags.connect.unwrap_or_default());
    let options = BotOptions {
        destination: flags.lobby.map_or(server, Destination::Lobby),
        password,
        keys,
        count: flags.count.into(),
        duration: flags.seconds,
        view_distance: flags.view_distance,
        tick_rate: playfield::TICK_RATE,
    };
    let report = options.run()?;
    println!("{}", serde_json::to_string(&report)?);
    match report.first_fault {
        Some(fault) if report.connected == 0 => Err(fault.into()),
        _ => Ok(AppExit::Success),
    }
}
