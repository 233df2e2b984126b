//! The list of worlds, and the making of a new one.

use std::path::PathBuf;

use bevy::prelude::*;

use super::{confirm, form, start};
use crate::{
    SavedWorld, ShellPlugin, ShellRequest,
    menu::{Item, Layout, Outcome, Page, Row, Tone, Visit, typed},
    worlds::MAX_NAME,
};

const NAME: &str = "Name";
const SEED: &str = "Seed";

/// As the folder was when it was last read.
#[derive(Resource, Default)]
struct Listed(Vec<SavedWorld>);

fn root(world: &World) -> Option<PathBuf> {
    world.resource::<ShellPlugin>().worlds.clone()
}

fn refresh(world: &mut World) -> Outcome {
    let worlds = SavedWorld::list(&root(world).unwrap_or_default());
    world.insert_resource(Listed(worlds.clone().unwrap_or_default()));
    worlds.map(drop)
}

/// A game that keeps no worlds starts at once.
pub(super) fn open(world: &mut World) -> Outcome {
    if root(world).is_none() {
        let title = world.resource::<ShellPlugin>().title.clone();
        start(world, &title, ShellRequest::Play(None));
        return Ok(());
    }
    super::open(world, Visit::new("worlds", list))?;
    refresh(world)
}

fn list(world: &World) -> Page {
    let mut list: Vec<_> = world.resource::<Listed>().0.iter().map(row).collect();
    if list.is_empty() {
        list.push(vec![
            Item::note("No worlds yet").detail("Make one, and it will be here."),
        ]);
    }
    let foot = vec![
        Item::button("Create world", open_new)
            .tone(Tone::Main)
            .weight(2.0),
        Item::button("Refresh", refresh),
        Item::back("Back"),
    ];
    Page {
        list,
        foot: vec![foot],
        ..Page::new(Layout::List, "Worlds")
    }
}

fn row(saved: &SavedWorld) -> Row {
    let (played, doomed) = (saved.clone(), saved.clone());
    let detail = saved.fault.clone().unwrap_or_else(|| saved.summary());
    let entry = Item::entry(&saved.name, detail, move |world| {
        let mut saved = played.clone();
        if !saved.folder.is_dir() {
            refresh(world)?;
            return Err(format!("{} is no longer there", saved.name));
        }
        // A date is not worth keeping anyone from their world.
        saved.note_played().unwrap_or_else(|error| warn!("{error}"));
        play(world, saved)
    });
    let delete = Item::button("Delete", move |world| {
        let saved = doomed.clone();
        let question = (
            format!("Delete {}?", saved.name),
            format!(
                "Everything in the folder {} will be gone for good.",
                saved.folder.file_name().unwrap_or_default().display()
            ),
        );
        let delete = move |world: &mut World| saved.delete().and(refresh(world));
        super::open(world, confirm(question, "Delete", delete))
    });
    vec![entry, delete.tone(Tone::Danger)]
}

fn play(world: &mut World, saved: SavedWorld) -> Outcome {
    start(world, &saved.name.clone(), ShellRequest::Play(Some(saved)));
    // For when it fails, and the list comes back.
    refresh(world).ok();
    Ok(())
}

fn is_taken(world: &World, name: &str) -> bool {
    let mut worlds = world.resource::<Listed>().0.iter();
    worlds.any(|it| it.name.to_lowercase() == name.to_lowercase())
}

fn open_new(world: &mut World) -> Outcome {
    let numbered = (2..).map(|it| format!("New World {it}"));
    let mut names = ["New World".to_owned()].into_iter().chain(numbered);
    let name = names.find(|it| !is_taken(world, it)).unwrap_or_default();
    let visit = Visit::new("new world", |world| {
        let fields = [
            Item::field(world, NAME, MAX_NAME, create),
            Item::field(world, SEED, 11, create).detail("A number, or empty for a surprise"),
        ];
        form("Create a world", fields, "Create", create)
    });
    super::open(world, visit.with_text(NAME, &name))
}

fn create(world: &mut World) -> Outcome {
    let (name, seed) = (typed(world, NAME), typed(world, SEED));
    if name.is_empty() {
        return Err("give the world a name".into());
    }
    if is_taken(world, &name) {
        return Err(format!("there is already a world called {name}"));
    }
    // A negative seed, as other games have, stands for the same 32 bits.
    let number = || {
        seed.parse()
            .or_else(|_| seed.parse().map(i32::cast_unsigned))
    };
    let seed = (!seed.is_empty()).then(number).transpose();
    let seed = seed.map_err(|_| format!("a seed is a whole number up to {}", u32::MAX))?;
    let saved = SavedWorld::create(&root(world).unwrap_or_default(), &name, seed)?;
    play(world, saved)
}
