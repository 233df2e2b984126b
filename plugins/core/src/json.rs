//! Settings and commands, described for programs.

use bevy::{prelude::*, reflect::serde::TypedReflectSerializer};
use serde_json::{Value, json};

use crate::{
    commands::{CommandError, CommandRegistry, Permission},
    settings::{self, Setting, Slot},
};

pub(crate) fn setting(world: &World, path: &str) -> Result<Value, CommandError> {
    Ok(describe(world, settings::get(world, path)?))
}

pub(crate) fn settings(world: &World, start: &str) -> Result<Value, CommandError> {
    let all = settings::list_under(world, start)?.into_iter();
    Ok(all.map(|it| describe(world, it)).collect())
}

fn describe(world: &World, setting: Setting) -> Value {
    // By way of text, so that an `f32` keeps its short form.
    let value = Slot::find(world, &setting.path)
        .and_then(|it| it.read(world))
        .ok()
        .and_then(|value| {
            let types = world.resource::<AppTypeRegistry>().read();
            let text = serde_json::to_string(&TypedReflectSerializer::new(value, &types)).ok()?;
            text.parse::<Value>().ok()
        });
    json!({
        "summary": setting.to_string(),
        "path": setting.path,
        "value": value,
        "text": setting.value,
        "unit": setting.unit.map(|it| it.0),
        "limits": setting.limits.map(|it| [it.0, it.1]),
        "doc": setting.doc,
    })
}

pub(crate) fn commands(world: &World, permission: Permission) -> Value {
    let specs = world.resource::<CommandRegistry>().iter().map(|it| it.0);
    let allowed = specs.filter(|it| it.permission <= permission);
    allowed
        .map(|it| json!({ "name": it.name(), "usage": it.usage, "help": it.help }))
        .collect()
}
