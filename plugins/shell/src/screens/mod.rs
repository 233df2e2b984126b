//! The screens. This file has those that lead into and out of a game.

pub(crate) mod keyboard;
#[cfg(feature = "matchmaking")]
mod lobby;
#[cfg(feature = "matchmaking")]
mod nearby;
pub(crate) mod servers;
mod settings;
mod worlds;

use bevy::{prelude::*, window::WindowCloseRequested};
use playfield_core::{commands::Permission, prelude::*};

use crate::{
    Phase, Profile, Shell, ShellPlugin, ShellRequest,
    menu::{Item, Kind, Layout, Outcome, Page, Tone, Visit, typed},
};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<PauseEntries>()
        .insert_resource(EntryCaller(Caller::tool(Permission::Owner)))
        .add_message::<WindowCloseRequested>()
        .add_systems(PreUpdate, guard_window)
        .add_systems(Update, show_answers);
    #[cfg(feature = "matchmaking")]
    app.add_plugins((lobby::plugin, nearby::plugin));
}

/// A game's own button in the pause menu.
#[derive(Debug, Clone, Copy)]
pub struct PauseEntry {
    /// What it says.
    pub label: &'static str,
    /// The line that it runs. The answer is shown under it.
    pub command: &'static str,
    /// Whether it is there now.
    pub is_offered: fn(&World) -> bool,
}

#[derive(Resource, Default)]
pub(crate) struct PauseEntries(pub Vec<PauseEntry>);

#[derive(Resource)]
struct EntryCaller(Caller);

fn open(world: &mut World, visit: Visit) -> Outcome {
    world.resource_mut::<Shell>().open(visit);
    Ok(())
}

/// Shows the loading screen, and hands over to the game.
fn start(world: &mut World, place: &str, request: ShellRequest) {
    world.resource_mut::<Shell>().load(place);
    world.write_message(request);
}

pub(crate) fn open_by_name(world: &mut World, name: &str) -> Outcome {
    let mut shell = world.resource_mut::<Shell>();
    // What lies under a screen is what Escape returns to.
    match (shell.phase(), name) {
        (Phase::Playing, "pause" | "settings") => shell.stack = vec![pause()],
        (Phase::Menus | Phase::Off, "title" | "worlds" | "servers" | "settings" | "name") => {
            shell.end();
            shell.stack = vec![title()];
        }
        _ => {
            return Err(format!(
                "there is no screen `{name:.40}` now; try `help menu.open`"
            ));
        }
    }
    match name {
        "worlds" => worlds::open(world),
        "servers" => open(world, servers::list()),
        "settings" => open(world, settings::tab(None)),
        "name" => open_name(world),
        _ => Ok(()),
    }
}

pub(crate) fn title() -> Visit {
    Visit::new("title", |world| {
        let config = world.resource::<ShellPlugin>();
        let buttons = [
            Item::button("Singleplayer", worlds::open).tone(Tone::Main),
            Item::button("Multiplayer", |world| open(world, servers::list())),
            settings_button(),
            Item::button("Quit", quit),
            name_entry(world),
        ];
        Page {
            subheading: config.tagline.clone(),
            head: buttons.map(|it| vec![it]).into(),
            back: None,
            ..Page::new(Layout::Title, &config.title)
        }
    })
}

fn settings_button() -> Item {
    Item::button("Settings", |world| open(world, settings::tab(None)))
}

fn quit(world: &mut World) -> Outcome {
    world.write_message(AppExit::Success);
    Ok(())
}

fn name_entry(world: &World) -> Item {
    let name = world.resource::<Profile>().name();
    Item::entry(format!("Playing as {name}"), "Change your name", open_name)
}

fn open_name(world: &mut World) -> Outcome {
    const NAME: &str = "Name";
    let rename = |world: &mut World| {
        let name = typed(world, NAME);
        world.resource_mut::<Profile>().rename(&name)?;
        world.resource_mut::<Shell>().close();
        Ok(())
    };
    let visit = Visit::new("name", move |world| Page {
        subheading: "Worlds and servers know you by it.".into(),
        ..form(
            "Your name",
            [Item::field(world, NAME, Profile::MAX_NAME, rename)],
            "Save",
            rename,
        )
    });
    let visit = visit.with_text(NAME, world.resource::<Profile>().name());
    open(world, visit)
}

/// A dialog with one item in each row, over its main button and Cancel.
fn form(
    heading: &str,
    items: impl IntoIterator<Item = Item>,
    verb: &str,
    submit: impl Fn(&mut World) -> Outcome + Send + Sync + 'static,
) -> Page {
    Page {
        head: items.into_iter().map(|it| vec![it]).collect(),
        foot: vec![vec![
            Item::button(verb, submit).tone(Tone::Main),
            Item::back("Cancel"),
        ]],
        ..Page::new(Layout::Dialog, heading)
    }
}

/// Asks before `act`. The focus starts on Cancel.
fn confirm(
    (heading, warning): (String, String),
    verb: &'static str,
    act: impl Fn(&mut World) -> Outcome + Clone + Send + Sync + 'static,
) -> Visit {
    Visit::new("confirm", move |_| {
        let act = act.clone();
        let yes = Item::button(verb, move |world| {
            world.resource_mut::<Shell>().close();
            act(world)
        });
        Page {
            subheading: warning.clone(),
            foot: vec![vec![Item::back("Cancel"), yes.tone(Tone::Danger)]],
            ..Page::new(Layout::Dialog, &heading)
        }
    })
}

fn leave(world: &mut World) {
    world.resource_mut::<Shell>().leave();
    world.write_message(ShellRequest::Leave);
}

fn leave_now(world: &mut World) -> Outcome {
    leave(world);
    Ok(())
}

pub(crate) fn loading() -> Visit {
    Visit::new("loading", |world| {
        let shell = world.resource::<Shell>();
        let (share, doing) = shell.progress.clone();
        if shell.phase() == Phase::Leaving {
            return Page {
                subheading: doing,
                back: None,
                ..Page::new(Layout::Cover, format!("Leaving {}", shell.place()))
            };
        }
        let percent = format!("{:.0}%", share * 100.0);
        let gap = || Item::note("");
        Page {
            subheading: format!("{doing}  {percent}").trim().into(),
            head: vec![vec![Item::new(Kind::Progress(share), "")]],
            foot: vec![vec![
                gap(),
                Item::button("Cancel", leave_now).weight(1.4),
                gap(),
            ]],
            back: Some(leave),
            ..Page::new(Layout::Cover, shell.place())
        }
    })
}

pub(crate) fn pause() -> Visit {
    Visit::new("pause", |world| {
        let entries = world.resource::<PauseEntries>().0.iter();
        let entries = entries.filter(|it| (it.is_offered)(world)).map(|&entry| {
            Item::button(entry.label, move |world| {
                let caller = world.resource::<EntryCaller>().0;
                world
                    .resource_mut::<CommandQueue>()
                    .push(caller, entry.command);
                Ok(())
            })
        });
        let exit = Item::button("Exit to menu", |world| {
            match world.resource::<Shell>().leave_warning.clone() {
                Some(warning) => open(
                    world,
                    confirm(("Leave the game?".into(), warning), "Leave", leave_now),
                ),
                None => leave_now(world),
            }
        });
        let first = [Item::back("Resume").tone(Tone::Main), settings_button()];
        let shell = world.resource::<Shell>();
        Page {
            subheading: shell.pause_note.as_deref().unwrap_or(shell.place()).into(),
            head: first
                .into_iter()
                .chain(entries)
                .map(|it| vec![it])
                .collect(),
            foot: vec![vec![exit]],
            ..Page::new(Layout::Dialog, "Game menu")
        }
    })
}

fn show_answers(
    mut answers: MessageReader<CommandAnswered>,
    caller: Res<EntryCaller>,
    mut shell: ResMut<Shell>,
) {
    for answer in answers.read().filter(|it| it.caller == caller.0) {
        match &answer.result {
            Ok(text) => shell.inform(text),
            Err(error) => shell.complain(&error.0),
        }
    }
}

/// Turns a first request to close the window into the leave warning. A second one goes through.
fn guard_window(mut requests: ResMut<Messages<WindowCloseRequested>>, mut shell: ResMut<Shell>) {
    let may_ask = shell.phase() == Phase::Playing && shell.screen() != Some("confirm");
    if !requests.is_empty()
        && may_ask
        && let Some(warning) = shell.leave_warning.clone()
    {
        requests.clear();
        shell.open(confirm(("Quit the game?".into(), warning), "Quit", quit));
    }
}
