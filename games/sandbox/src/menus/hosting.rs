//! The player's own world, and opening it to friends on the local network.

use std::{
    error::Error,
    net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket},
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use bevy::prelude::*;
use playfield::{
    SessionPlugin,
    core::commands::CommandError,
    matchmaking::LanServer,
    net::{DEFAULT_PORT, KeyFolder, PlayerKey},
    prelude::*,
    shell::SavedWorld,
};

use crate::{Content, MODE, SandboxServerPlugin, WorldOptions};

pub(super) fn plugin(app: &mut App) {
    let entry = PauseEntry {
        label: "Open to friends",
        command: "server invite",
        is_offered: |world| {
            let invitation = world.get_resource::<Invitation>();
            invitation.is_some_and(|it| it.address.get().is_none())
        },
    };
    app.add_pause_entry(entry).add_systems(Update, show_address);
}

/// The player's own world. The client and its local server each hold a copy.
#[derive(Resource, Clone)]
struct Invitation {
    /// What the network sees it as.
    title: String,
    folder: PathBuf,
    /// Where friends can join, once they can.
    address: Arc<OnceLock<SocketAddr>>,
}

/// Opens or creates a world on a `LocalServer`, and joins it behind the loading screen.
pub fn play(world: &mut World, saved: &SavedWorld) -> Result<(), Box<dyn Error>> {
    let name = SessionPlugin::player_name(world)?;
    world.resource_mut::<Shell>().load(&saved.name);
    let options = WorldOptions {
        folder: &saved.folder,
        seed: saved.seed,
    };
    let recipe = Recipe::from_ron(Recipe::BUILT_IN, world.resource())?;
    let (terrain, content) = (
        options.open_with(&recipe)?,
        world.resource::<Content>().clone(),
    );
    info!("playing the world in {}", saved.folder.display());
    let invitation = Invitation {
        title: format!("{name}: {}", saved.name),
        folder: saved.folder.clone(),
        address: default(),
    };
    let keys = world.resource::<KeyFolder>().clone();
    // Or a friend who comes under a name that the host has played under would get all that it owns.
    claim(options, &name, &keys)
        .unwrap_or_else(|error| warn!("your name is not reserved in this world: {error}"));
    world.insert_resource(invitation.clone());
    LocalServer::spawn(world, name, |server| {
        let spec = CommandSpec::new("invite", "Opens this world to the local network");
        server
            .insert_resource(keys)
            .insert_resource(content)
            .insert_resource(invitation)
            .add_plugins((terrain, SandboxServerPlugin))
            .add_command(spec, invite);
    });
    Ok(())
}

fn claim(world: WorldOptions, name: &PlayerName, keys: &KeyFolder) -> Result<(), Box<dyn Error>> {
    world
        .members()?
        .claim(name, PlayerKey::load_or_create(keys)?.public());
    Ok(())
}

fn invite(_: In<Call<()>>, world: &mut World) -> CommandResult {
    let invitation = world.resource::<Invitation>().clone();
    let (address, is_unlisted) = match invitation.address.get() {
        Some(&address) => (address, false),
        None => open_door(world, &invitation)?,
    };
    invitation.address.get_or_init(|| address);
    Ok(Reply::Done(match is_unlisted {
        true => format!("the network cannot be told, so friends must add {address} themselves"),
        false => format!("friends find this world under Multiplayer, at {address}"),
    }))
}

/// Returns the address, and whether it could not be announced.
fn open_door(
    world: &mut World,
    invitation: &Invitation,
) -> Result<(SocketAddr, bool), CommandError> {
    let options = WorldOptions {
        folder: &invitation.folder,
        seed: None,
    };
    // So that a friend's name, and what they own, stays theirs from one evening to the next.
    world.insert_resource(options.members()?);
    let bound = listen(world, &format!("0.0.0.0:{DEFAULT_PORT}"))
        .or_else(|_| listen(world, "0.0.0.0:0"))?;
    let server = LanServer {
        title: invitation.title.clone(),
        game: MODE.into(),
        address: bound,
        is_lobby: false,
    };
    let announced = server.announce().map(|it| world.insert_resource(it));
    let fault = announced
        .inspect_err(|it| warn!("the local network is not told: {it}"))
        .err();
    let ip = own_ip().unwrap_or(Ipv4Addr::LOCALHOST.into());
    Ok(((ip, bound.port()).into(), fault.is_some()))
}

/// The address from which this machine would reach multicast DNS. Connecting sends nothing.
fn own_ip() -> Option<IpAddr> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    socket.connect((Ipv4Addr::new(224, 0, 0, 251), 5353)).ok()?;
    Some(socket.local_addr().ok()?.ip()).filter(|it| !it.is_unspecified())
}

fn show_address(
    invitation: If<Res<Invitation>>,
    own_server: Option<Res<LocalServer>>,
    mut shell: ResMut<Shell>,
    mut commands: Commands,
) {
    match invitation.address.get() {
        _ if own_server.is_none() => commands.remove_resource::<Invitation>(),
        Some(address) if shell.pause_note.is_none() => {
            shell.pause_note = Some(format!("Open to friends at {address}"));
        }
        _ => {}
    }
}
