//! Settings in a networked game: the server owns those that it shares and all that it replicates.

pub(crate) mod client;
pub(crate) mod server;

use std::any::TypeId;

use bevy::prelude::*;
use playfield_core::settings::Holder;
use serde::{Deserialize, Serialize};

use crate::prelude::*;

pub(crate) const WISH: &str = "tuning.wish/1";

/// What an operator asks of the server.
#[derive(Serialize, Deserialize)]
enum Wish {
    /// With an entity, the path starts at the component.
    Set {
        entity: Option<NetId>,
        path: String,
        text: String,
    },
    List,
}

impl NetMessage for Wish {
    const NAME: &str = WISH;
    const FROM_SPECTATORS: bool = true;
}

#[derive(Serialize, Deserialize)]
enum News {
    Standing {
        is_operator: bool,
        shared: Vec<String>,
    },
    /// Shared settings that changed, each as a path and a value.
    Values(Vec<(String, String)>),
    /// Follows each `Wish::Set`, with the setting's value after it.
    Verdict {
        path: String,
        value: Option<String>,
        refusal: Option<String>,
    },
    List(Result<Vec<ServerSetting>, String>),
}

impl NetMessage for News {
    const NAME: &str = "tuning.news/1";
}

/// One of the server's settings, as an operator is told of it.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq)]
pub struct ServerSetting {
    /// Its path on the server.
    pub path: String,
    /// Its value, as `set` takes it.
    pub value: String,
    /// What it means.
    pub doc: String,
    /// Its unit, or nothing.
    pub unit: String,
    /// Its least and greatest value.
    pub limits: Option<(f64, f64)>,
    /// If it is a number, whether that is an integer.
    pub is_whole: Option<bool>,
}

fn protocol_plugin(app: &mut App) {
    app.add_client_message::<Wish>()
        .add_server_message::<News>();
}

fn refuse_clock(holder: &Holder) -> Result<(), String> {
    match holder.info().type_id() == TypeId::of::<Time<Virtual>>() {
        true => Err("a networked game's clock cannot be stopped or slowed".into()),
        false => Ok(()),
    }
}
