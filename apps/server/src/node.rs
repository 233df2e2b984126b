//! The subcommands `lobby` and `host`.

use std::{
    error::Error,
    io::{self, IsTerminal},
    path::PathBuf,
};

use bevy::prelude::*;
use clap::Args;
use playfield::{
    matchmaking::{HostOptions, LobbyOptions, NodeOptions, RedisOptions},
    prelude::*,
};
use playfield_sandbox::{MODE, sandbox_room};
use tracing_subscriber::EnvFilter;

use crate::Listening;

#[derive(Args)]
pub struct Flags {
    /// Shares rooms and ratings with a fleet, as in rediss://:PASSWORD@HOST:PORT
    #[arg(
        long,
        value_name = "URL",
        env = "PLAYFIELD_REDIS_URL",
        hide_env_values = true
    )]
    redis: Option<String>,
    /// Allows Redis without TLS beyond loopback, on a network that nobody else can read
    #[arg(long, requires = "redis")]
    trust_network: bool,
    /// The most rooms to run here [default: 256, but none in a lobby with --redis]
    #[arg(long, value_name = "N")]
    rooms: Option<u32>,
    /// Players in each room that runs here [default: 8]
    #[arg(long, value_name = "N")]
    seats: Option<u16>,
    /// The most players that a lobby takes from one address, other than loopback
    #[arg(long, value_name = "N", default_value_t = LobbyOptions::default().players_per_address)]
    players_per_address: u32,
    /// Where players reach this host of a fleet, as HOST:PORT [default: what is bound]
    #[arg(long, value_name = "ADDR", requires = "redis")]
    public_address: Option<String>,
    /// The key that hosts register with, which a lobby makes [default: keys/host.pem in the data folder]
    #[arg(long, value_name = "FILE")]
    host_key: Option<PathBuf>,
    /// Runs as an Agones game server, whose SDK server has this HTTP port; Agones sets it
    #[arg(
        long,
        value_name = "PORT",
        env = "AGONES_SDK_HTTP_PORT",
        requires = "redis"
    )]
    agones_port: Option<u16>,
    /// Logs a JSON object a line
    #[arg(long)]
    json_logs: bool,
}

fn start_logging(as_json: bool) {
    let filter = std::env::var("RUST_LOG").unwrap_or("info".into());
    // Both of these log each stray packet.
    let filter = EnvFilter::new(format!("{filter},renetcode=off,mdns_sd=off"));
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr);
    match as_json {
        true => logs.json().flatten_event(true).with_span_list(false).init(),
        false => logs.with_ansi(io::stderr().is_terminal()).init(),
    }
    // A room's panic is then one more line, with the room's code.
    std::panic::set_hook(Box::new(|panic| error!("{panic}")));
}

pub fn run(
    flags: Flags,
    is_lobby: bool,
    listening: Listening,
    data: PathBuf,
) -> Result<AppExit, Box<dyn Error>> {
    start_logging(flags.json_logs);
    let is_in_fleet = flags.redis.is_some();
    let mut host = HostOptions::default()
        .with_mode(Mode::casual(MODE, flags.seats.unwrap_or(8)), sandbox_room);
    // So that in a fleet, a lobby can die without ending a game.
    let usual = if is_lobby && is_in_fleet {
        0
    } else {
        host.max_rooms
    };
    host.max_rooms = flags.rooms.unwrap_or(usual);
    if host.max_rooms == 0 && flags.seats.is_some() {
        return Err("this lobby runs no rooms; give --seats to its hosts".into());
    }
    host.tick_rate = playfield::TICK_RATE;
    (host.public_address, host.agones_port) = (flags.public_address, flags.agones_port);
    let redis = flags.redis.map(|url| RedisOptions {
        trusts_network: flags.trust_network,
        ..url.as_str().into()
    });
    let options = NodeOptions {
        bind: listening.bind.clone(),
        data,
        lobby: is_lobby.then(|| LobbyOptions {
            players_per_address: flags.players_per_address,
            ..default()
        }),
        host: Some(host).filter(|it| it.max_rooms > 0),
        redis,
        certificate: listening.certificate()?,
        host_key: flags.host_key,
        ..default()
    };
    let node = options.start()?;
    let _announcement = (!is_in_fleet).then(|| listening.announce(node.address(), true));
    node.run(|node| println!("listening on {}", node.url()))?;
    Ok(AppExit::Success)
}
