//! The commands as methods of the Bevy Remote Protocol.

use bevy::{
    prelude::*,
    remote::{BrpError, BrpResult, RemoteMethodSystemId, RemoteMethods, error_codes},
};
use serde_json::Value;

use crate::{
    commands::{self, CommandError, Permission},
    json,
    prelude::*,
};

/// The protocol has no token, so its callers get no command that reads or writes a file.
const TRUST: Permission = Permission::Operator;

/// Does nothing in an app without Bevy's `RemotePlugin`.
pub(crate) fn add_methods(world: &mut World) {
    if !world.contains_resource::<RemoteMethods>() {
        return;
    }
    let methods: [(_, fn(&mut World, Option<Value>) -> _); 4] = [
        ("playfield.commands", |world, _| {
            Ok(json::commands(world, TRUST))
        }),
        ("playfield.settings", |world, it| {
            json::settings(world, text(&it, "prefix").unwrap_or_default())
        }),
        ("playfield.get", |world, it| {
            json::setting(world, text(&it, "path")?)
        }),
        ("playfield.run", |world, it| {
            Ok(commands::run_or_queue(world, Caller::tool(TRUST), text(&it, "line")?)?.into())
        }),
    ];
    for (name, method) in methods {
        let system = world.register_system(move |In(parameters), world: &mut World| -> BrpResult {
            method(world, parameters).map_err(|CommandError(message)| BrpError {
                code: error_codes::INVALID_PARAMS,
                message,
                data: None,
            })
        });
        world
            .resource_mut::<RemoteMethods>()
            .insert(name, RemoteMethodSystemId::Instant(system));
    }
}

fn text<'a>(parameters: &'a Option<Value>, name: &str) -> Result<&'a str, CommandError> {
    let found = parameters.as_ref().and_then(|it| it.get(name)?.as_str());
    found.ok_or_else(|| format!("the parameters need the text `{name}`").into())
}
