//! Servers on the local network, which are looked for only while the server list is showing.

use bevy::prelude::*;
use playfield_matchmaking::{LanSearch, LanServer};

use super::{lobby, servers};
use crate::{
    SavedServer, Shell, ShellPlugin,
    menu::{Item, Row},
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, search);
}

#[derive(Resource)]
struct Nearby {
    search: Result<LanSearch, String>,
    found: Vec<LanServer>,
}

fn search(
    (shell, config): (Res<Shell>, Res<ShellPlugin>),
    nearby: Option<ResMut<Nearby>>,
    mut commands: Commands,
) {
    let game = (config.lan_game.as_ref()).filter(|_| shell.screen() == Some("servers"));
    match (game, nearby.map(ResMut::into_inner)) {
        (Some(_), None) => commands.insert_resource(Nearby {
            search: LanSearch::start().map_err(|it| it.to_string()),
            found: Vec::new(),
        }),
        (Some(game), Some(Nearby { search, found })) => {
            let servers = search.iter_mut().flat_map(LanSearch::servers);
            *found = servers.filter(|it| it.game == *game).cloned().collect();
            found.sort_by_cached_key(|it| (it.title.to_lowercase(), it.address));
        }
        (None, Some(_)) => commands.remove_resource::<Nearby>(),
        (None, None) => {}
    }
}

pub(super) fn rows(world: &World) -> Vec<Row> {
    let Some(Nearby { search, found }) = world.get_resource() else {
        return Vec::new();
    };
    let note = match search {
        Err(error) => Item::note("Your network cannot be searched").detail(error),
        Ok(_) => Item::note("Looking for games on your network…"),
    };
    let entries = found.iter().map(|it| {
        let (name, address, is_lobby) = (it.title.clone(), it.address.to_string(), it.is_lobby);
        let detail = format!("On your network  ·  {address}");
        let server = SavedServer { name, address };
        Item::entry(&it.title, detail, move |world| match is_lobby {
            true => lobby::open(world, &server),
            false => servers::join(world, &server, None),
        })
    });
    let note = found.is_empty().then_some(note);
    entries.chain(note).map(|it| vec![it]).collect()
}
