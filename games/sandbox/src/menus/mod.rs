//! What comes before and between games: the title screen, worlds, servers and settings.

mod backdrop;
mod hosting;

use std::path::PathBuf;

use bevy::{ecs::message::MessageCursor, prelude::*, window::PrimaryWindow};
use playfield::{
    SessionPlugin,
    net::{ConnectionState, KeyFolder},
    prelude::*,
    shell::{Phase, Profile},
};

pub use hosting::play;

use crate::{MODE, SandboxViewPlugin, Walker, view::Eyes};

const TITLE: &str = "Playfield";
/// Play starts once the columns this far round the player are there.
const READY_REACH: i32 = 2;

/// Adds the shell to [`SandboxViewPlugin`], and starts at its title screen.
pub struct SandboxMenusPlugin {
    /// Where worlds, keys and the player's profile are kept.
    pub data: PathBuf,
    /// For scripts: a game that ends unasked exits the app, instead of returning to the menus.
    pub exits_with_game: bool,
}

impl Plugin for SandboxMenusPlugin {
    fn build(&self, app: &mut App) {
        let shell = ShellPlugin {
            tagline: "Dig, build and explore together".into(),
            lan_game: Some(MODE.into()),
            ..ShellPlugin::new(TITLE).stored_in(&self.data)
        };
        let session = SessionPlugin {
            save_command: Some("save"),
            exits_with_game: self.exits_with_game,
        };
        let view = Preference::new("Video", "View distance", "voxel.streaming.view_distance");
        app.require_plugin(SandboxViewPlugin)
            .require_plugin(MatchmakingPlugin)
            .insert_resource(KeyFolder(self.data.join("keys")))
            .insert_resource(HorizonSettings {
                distance: 2048,
                ..default()
            })
            .add_plugins((shell, session, backdrop::plugin, hosting::plugin))
            .add_observer(|eyes: On<Add, Eyes>, mut commands: Commands| {
                commands.entity(eyes.entity).insert(PlayerCamera);
            })
            .add_preference(view.within(2.0, 32.0))
            .add_preference(Preference::new(
                "Video",
                "Horizon",
                "voxel.horizon.distance",
            ))
            .add_preference(Preference::new(
                "Game",
                "Crosshair",
                "sandbox.hud.crosshair",
            ))
            .add_preference(Preference::new(
                "Game",
                "Debug overlay",
                "sandbox.hud.debug",
            ))
            .add_systems(Update, (obey, report_progress, warn_leavers, name_window));
    }
}

fn obey(world: &mut World, mut cursor: Local<MessageCursor<ShellRequest>>) {
    for request in cursor.read(world.resource()).cloned().collect::<Vec<_>>() {
        if let ShellRequest::Play(Some(saved)) = request
            && let Err(error) = play(world, &saved)
        {
            world.resource_mut::<Shell>().fail(&error.to_string());
        }
    }
}

fn report_progress(
    mut shell: ResMut<Shell>,
    (connection, own_server): (Option<Res<ServerConnection>>, Option<Res<LocalServer>>),
    player: Option<Single<Option<&Walker>, With<LocalPlayer>>>,
    world: Res<VoxelWorld>,
) {
    if shell.phase() != Phase::Loading {
        return;
    }
    let is_joined = connection.is_some_and(|it| it.state() == ConnectionState::Joined);
    match player.map(|it| *it) {
        _ if !is_joined && own_server.is_some() => shell.set_progress(0.0, "Opening the world"),
        _ if !is_joined => shell.set_progress(0.0, "Connecting"),
        // A spectator has no place of their own to wait for.
        None => shell.play(),
        Some(None) => shell.set_progress(0.0, "Finding a place to stand"),
        Some(Some(walker)) => {
            let wanted = || ColumnPos::containing(walker.feet).square(READY_REACH);
            let loaded = wanted().filter(|&it| world.column(it).is_some()).count();
            match wanted().count() {
                all if all == loaded => shell.play(),
                all => shell.set_progress(loaded as f32 / all as f32, "Loading terrain"),
            }
        }
    }
}

fn warn_leavers(
    mut shell: ResMut<Shell>,
    others: Query<(), (With<Player>, Without<LocalPlayer>)>,
    (own_server, room): (Option<Res<LocalServer>>, Res<State<LobbyState>>),
) {
    let warning = match (own_server.is_some(), others.is_empty()) {
        (true, false) => Some("Your friends are in your world, and will be disconnected."),
        (false, true) if *room == LobbyState::InRoom => Some(
            "Nobody else is here. A room that stays empty is deleted, with all that was built.",
        ),
        _ => None,
    };
    if shell.leave_warning.as_deref() != warning {
        shell.leave_warning = warning.map(String::from);
    }
}

fn name_window(profile: Res<Profile>, mut window: Single<&mut Window, With<PrimaryWindow>>) {
    let title = format!("{TITLE}: {}", profile.name());
    if window.title != title {
        window.title = title;
    }
}
