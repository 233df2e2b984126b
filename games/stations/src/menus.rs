//! The station of `shell`: each screen over a colonnade.

use bevy::prelude::*;
use playfield::{
    core::{commands::Permission, stations::Stations},
    prelude::*,
    shell::Phase,
};

use crate::{Stage, colonnade};

const NAME: &str = "menus";

pub(crate) fn plugin(app: &mut App) {
    let station = Station::new(NAME, "A game's menus")
        .about("Close the Lab with Backquote to work them by mouse, keys or gamepad. Nothing is stored.")
        .controls("menus")
        .controls("shell.ui_scale")
        .variant("Title", &[])
        .variant("Servers", &[("menus.screen", "Servers")])
        .variant("Settings", &[("menus.screen", "Settings")])
        .variant("Pause", &[("menus.screen", "Pause")]);
    let shell = ShellPlugin {
        tagline: "A game that has only menus".into(),
        ..ShellPlugin::new("Colonnade")
    };
    app.add_plugins(shell)
        .add_settings::<Menus>(NAME)
        .add_station(station, |mut stage: Stage| {
            colonnade::build(&mut stage, Vec3::new(-6.5, 3.2, 8.5));
        })
        .add_systems(Update, (show, obey, yield_to_lab));
    app.world_mut().resource_mut::<Shell>().switch_off();
}

/// The station `menus`.
#[derive(Resource, Reflect, Default)]
struct Menus {
    /// The screen to open.
    screen: Screen,
}

#[derive(Reflect, Default, Clone, Copy, PartialEq)]
enum Screen {
    #[default]
    Title,
    Servers,
    Settings,
    Pause,
}

fn show(
    (menus, stations): (Res<Menus>, Res<Stations>),
    (mut shell, mut queue): (ResMut<Shell>, ResMut<CommandQueue>),
    mut shown: Local<Option<Screen>>,
) {
    let wanted = stations
        .open()
        .filter(|it| it.name == NAME)
        .map(|_| menus.screen);
    if std::mem::replace(&mut *shown, wanted) == wanted {
        return;
    }
    shell.switch_off();
    let name = match wanted {
        None => return,
        Some(Screen::Title) => "title",
        Some(Screen::Servers) => "servers",
        Some(Screen::Settings) => "settings",
        Some(Screen::Pause) => {
            shell.play();
            "pause"
        }
    };
    queue.push(
        Caller::tool(Permission::Operator),
        format!("menu.open {name}"),
    );
}

fn obey(mut requests: MessageReader<ShellRequest>, mut shell: ResMut<Shell>) {
    for request in requests.read() {
        match request {
            ShellRequest::Play(_) => shell.play(),
            ShellRequest::Join { .. } => shell.fail("this station has no servers"),
            ShellRequest::Leave => shell.end(),
        }
    }
}

/// The latest claimant has the keys, and what is typed in the Lab must not work a menu.
fn yield_to_lab(shell: Res<Shell>, mut owners: ResMut<InputOwners>) {
    let is_beneath = owners.owner() != Some("lab") && owners.claims().any(|it| it == "lab");
    if shell.phase() != Phase::Off && is_beneath {
        owners.set("lab", false);
        owners.set("lab", true);
    }
}
