//! Joins the shell to the network: joining a server, leaving it, and losing it.

use bevy::{ecs::message::MessageCursor, prelude::*};

use crate::{
    core::commands::Permission,
    prelude::*,
    shell::{Phase, Profile},
};

/// Answers the shell's `Join` and `Leave`, and returns to the menus when a connection ends. Add it
/// after `ShellPlugin`.
///
/// The game answers `Play` with [`LocalServer::spawn`], and calls `Shell::play` once it has loaded.
#[derive(Resource, Debug, Default, Clone, Copy)]
pub struct SessionPlugin {
    /// Run on a [`LocalServer`] before leaving it. If it fails, the player stays and is told.
    pub save_command: Option<&'static str>,
    /// For scripts: a game that ends unasked exits the app, with an error unless it was stopped.
    pub exits_with_game: bool,
}

impl Plugin for SessionPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(NetClientPlugin)
            .require_plugin(crate::local_server::plugin)
            .insert_resource(*self)
            .insert_resource(Saving {
                caller: Caller::tool(Permission::Owner),
                has_failed: false,
            })
            .add_systems(
                Update,
                (obey, hear_save, hear_ending, exit_on_failure).chain(),
            );
    }
}

impl SessionPlugin {
    /// The name in the shell's profile, as the network takes it.
    pub fn player_name(world: &World) -> Result<PlayerName, crate::net::NameError> {
        world.resource::<Profile>().name().parse()
    }
}

#[derive(Resource)]
struct Saving {
    caller: Caller,
    /// Whoever has been told so and asks again may leave.
    has_failed: bool,
}

fn obey(world: &mut World, mut cursor: Local<MessageCursor<ShellRequest>>) {
    for request in cursor.read(world.resource()).cloned().collect::<Vec<_>>() {
        match request {
            ShellRequest::Play(_) => {}
            ShellRequest::Join { address, password } => {
                if let Err(reason) = join(world, &address, password) {
                    world.resource_mut::<Shell>().fail(&reason);
                }
            }
            ShellRequest::Leave => leave(world),
        }
    }
}

fn join(world: &mut World, address: &str, password: Option<String>) -> Result<(), String> {
    let name = SessionPlugin::player_name(world).map_err(|it| it.to_string())?;
    let join = Join {
        password,
        ..name.into()
    };
    connect(world, address, join).map_err(|it| it.to_string())
}

fn leave(world: &mut World) {
    let is_host = world.contains_resource::<LocalServer>()
        && world.query::<&LocalPlayer>().iter(world).next().is_some();
    let &Saving { caller, has_failed } = world.resource();
    match world.resource::<SessionPlugin>().save_command {
        Some(command) if is_host && !has_failed => {
            world.resource_mut::<Shell>().set_progress(0.0, "Saving…");
            (world.resource_mut::<CommandQueue>()).push(caller, format!("server {command}"));
        }
        _ => match world.get_resource_mut::<ServerConnection>() {
            Some(mut connection) => connection.close("you left"),
            None => finish(world, ""),
        },
    }
}

fn hear_save(
    mut answers: MessageReader<CommandAnswered>,
    (mut saving, mut shell): (ResMut<Saving>, ResMut<Shell>),
    mut connection: Option<ResMut<ServerConnection>>,
) {
    // Playing on makes more to lose, so the next exit warns again.
    saving.has_failed &= shell.screen().is_some();
    let caller = saving.caller;
    for answer in answers.read().filter(|it| it.caller == caller) {
        match (&answer.result, &mut connection) {
            (Ok(_), Some(connection)) => connection.close("you left"),
            (Err(error), Some(_)) => {
                saving.has_failed = true;
                shell.stay(&format!("{}. Exit again to leave without saving.", error.0));
            }
            (_, None) => {}
        }
    }
}

fn hear_ending(world: &mut World, mut cursor: Local<MessageCursor<Disconnected>>) {
    if let Some(Disconnected { reason }) = cursor.read(world.resource()).last().cloned() {
        finish(world, &reason);
    }
}

fn finish(world: &mut World, reason: &str) {
    // It is waited for, so that its world can be opened again at once.
    let own_ended_well = world
        .remove_resource::<LocalServer>()
        .map(LocalServer::stop);
    world.resource_mut::<Saving>().has_failed = false;
    let is_asked = world.resource::<Shell>().phase() == Phase::Leaving;
    // An own server ends a connection by being stopped, or else by refusing its player.
    let is_stopped = own_ended_well == Some(true) && reason.ends_with("stopped");
    if is_stopped && !is_asked && world.resource::<SessionPlugin>().exits_with_game {
        world.write_message(AppExit::Success);
    }
    let mut shell = world.resource_mut::<Shell>();
    match own_ended_well {
        Some(false) => shell.fail("the world closed with an error, which is in the log"),
        _ if !is_asked && !is_stopped => shell.fail(reason),
        _ => shell.end(),
    }
}

fn exit_on_failure(
    (config, shell): (Res<SessionPlugin>, Res<Shell>),
    mut exit: MessageWriter<AppExit>,
) {
    if config.exits_with_game && shell.has_failed() {
        exit.write(AppExit::error());
    }
}
