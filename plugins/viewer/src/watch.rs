//! Opens the source that [`Watch`] names.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    Origin, Playback, Recording, Studio, ViewerFolder, ViewerSettings, ViewerSystems,
    stored_settings::Secret,
    tank_royale::{Connection, Server},
};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Watch>()
        .init_resource::<Live>()
        .add_systems(Update, follow.before(ViewerSystems::Sources));
}

/// What the viewer watches. Changing it drops the last source and all that it said.
#[derive(Resource, Clone, Default)]
pub enum Watch {
    /// Nothing of the viewer's: the app sends updates itself, through [`Studio::open`].
    #[default]
    OwnSource,
    /// The Tank Royale server in the setting `viewer.url`, with the stored secret.
    StoredServer,
    /// The same, with this secret instead.
    StoredServerWith(String),
    /// This Tank Royale server. If it has no secret, one that was stored for the same URL is used.
    Server(Server),
    /// This recording, under the control of [`Playback`].
    Recording(Arc<Recording>),
}

/// The server that is being watched, if one is.
#[derive(Resource, Default)]
pub(crate) struct Live(Option<(Server, Connection)>);

impl Live {
    #[cfg(feature = "render")]
    pub fn server(&self) -> Option<&Server> {
        self.0.as_ref().map(|it| &it.0)
    }
}

fn follow(
    watch: Res<Watch>,
    settings: Res<ViewerSettings>,
    secret: Res<Secret>,
    folder: Option<Res<ViewerFolder>>,
    studio: Res<Studio>,
    mut live: ResMut<Live>,
    mut commands: Commands,
) {
    if !(watch.is_changed() || settings.is_changed() || secret.is_changed()) {
        return;
    }
    let with_stored_secret = |url: &str| Server {
        url: url.into(),
        secret: secret.for_server(url).into(),
    };
    let stored_url = match settings.url.trim() {
        "" => ViewerSettings::default().url,
        _ => settings.url.clone(),
    };
    let server = match &*watch {
        Watch::StoredServer => Some(with_stored_secret(&stored_url)),
        Watch::StoredServerWith(secret) => Some(Server {
            url: stored_url,
            secret: secret.clone(),
        }),
        Watch::Server(server) if server.secret.is_empty() => Some(with_stored_secret(&server.url)),
        Watch::Server(server) => Some(server.clone()),
        Watch::OwnSource | Watch::Recording(_) => None,
    };
    let battles = folder
        .filter(|_| settings.record)
        .map(|it| it.0.join("battles"));
    match &live.0 {
        Some((current, connection)) if server.as_ref() == Some(current) => {
            connection.record_into(battles)
        }
        _ => {
            live.0 = server.map(|it| {
                (
                    it.clone(),
                    Connection::open(it, studio.open(Origin::Live), battles),
                )
            })
        }
    }
    if watch.is_changed() {
        match &*watch {
            Watch::Recording(it) => {
                commands.insert_resource(Playback::new(it.clone(), studio.open(Origin::Replay)))
            }
            _ => commands.remove_resource::<Playback>(),
        }
    }
}
