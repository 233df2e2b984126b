//! The list of servers.

use bevy::prelude::*;

use super::{confirm, form, name_entry, open, start};
use crate::{
    Profile, SavedServer, Shell, ShellPlugin, ShellRequest,
    menu::{Item, Layout, Outcome, Page, Row, Tone, Visit, line, typed},
};

const NAME: &str = "Name";
const ADDRESS: &str = "Address";
const PASSWORD: &str = "Password";
const MAX_NAME: usize = 32;
const MAX_ADDRESS: usize = 128;

/// By name, each with whether it is the player's own.
fn saved(world: &World) -> Vec<(&SavedServer, bool)> {
    let built_in = world.resource::<ShellPlugin>().servers.iter();
    let own = world.resource::<Profile>().stored.servers.iter();
    let mut servers: Vec<_> = (built_in.map(|it| (it, false)))
        .chain(own.map(|it| (it, true)))
        .collect();
    servers.sort_by_cached_key(|it| it.0.name.to_lowercase());
    servers
}

pub(super) fn list() -> Visit {
    Visit::new("servers", |world| {
        let list = saved(world)
            .into_iter()
            .map(|(server, is_own)| row(server, is_own));
        // Last, so that one which appears moves no other from under the mouse.
        #[cfg(feature = "matchmaking")]
        let list = list.chain(super::nearby::rows(world));
        let foot = vec![
            Item::button("Add server", |world| open(world, new())).tone(Tone::Main),
            name_entry(world).weight(1.5),
            Item::back("Back"),
        ];
        Page {
            list: list.collect(),
            foot: vec![foot],
            ..Page::new(Layout::List, "Multiplayer")
        }
    })
}

fn row(server: &SavedServer, is_own: bool) -> Row {
    let (joined, doomed) = (server.clone(), server.clone());
    let entry = Item::entry(&server.name, &server.address, move |world| {
        #[cfg(feature = "matchmaking")]
        if joined.address.contains("://") {
            return super::lobby::open(world, &joined);
        }
        join(world, &joined, None)
    });
    let delete = Item::button("Delete", move |world| {
        let server = doomed.clone();
        let question = (
            format!("Delete {}?", server.name),
            format!("{} will be taken off your list.", server.address),
        );
        let delete = move |world: &mut World| {
            let mut profile = world.resource_mut::<Profile>();
            profile.stored.servers.retain(|it| *it != server);
            Ok(())
        };
        open(world, confirm(question, "Delete", delete))
    });
    let delete = is_own.then(|| delete.tone(Tone::Danger));
    [entry].into_iter().chain(delete).collect()
}

pub(super) fn join(world: &mut World, server: &SavedServer, password: Option<String>) -> Outcome {
    let address = server.address.clone();
    start(
        world,
        &server.name,
        ShellRequest::Join { address, password },
    );
    world.resource_mut::<Shell>().joining = Some(server.clone());
    Ok(())
}

pub(crate) fn password(server: SavedServer) -> Visit {
    Visit::new("password", move |world| {
        let joined = server.clone();
        let submit =
            move |world: &mut World| join(world, &joined, Some(line(world, PASSWORD).text()));
        let field = Item::field(world, PASSWORD, 128, submit.clone()).secret();
        form(&server.name, [field], "Join", submit)
    })
}

fn new() -> Visit {
    Visit::new("new server", |world| {
        let fields = [
            Item::field(world, NAME, MAX_NAME, add).detail("What you call it"),
            Item::field(world, ADDRESS, MAX_ADDRESS, add)
                .detail("host, host:port or a lobby's URL"),
        ];
        form("Add a server", fields, "Add", add)
    })
}

fn add(world: &mut World) -> Outcome {
    let (name, address) = (typed(world, NAME), typed(world, ADDRESS));
    if name.is_empty() {
        return Err("give the server a name".into());
    }
    if address.is_empty() || address.contains(char::is_whitespace) {
        return Err("an address is like 192.168.1.20 or play.example:3210".into());
    }
    if (saved(world).iter()).any(|it| it.0.name.to_lowercase() == name.to_lowercase()) {
        return Err(format!("there is already a server called {name}"));
    }
    let mut profile = world.resource_mut::<Profile>();
    profile.stored.servers.push(SavedServer { name, address });
    world.resource_mut::<Shell>().close();
    Ok(())
}
