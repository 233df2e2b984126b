//! Keeps the settings and the secret in `settings.ron`.

use std::{
    collections::BTreeMap,
    error::Error,
    path::{Path, PathBuf},
    time::Duration,
};

use bevy::prelude::*;
use playfield_core::{
    files,
    ron_file::RonFile,
    settings::{self, Change, Offer, Slot},
};
use ron::value::RawValue;
use serde::{Deserialize, Serialize};

use crate::{Studio, ViewerFolder, ViewerSettings, ratings::keep_copy};

const FORMAT: u32 = 1;
const PREFIX: &str = "viewer.";
/// So that dragging a slider does not write a file in every frame.
const QUIET_TIME: Duration = Duration::from_millis(400);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Secret>()
        .add_systems(PreStartup, load.run_if(resource_exists::<ViewerFolder>))
        .add_systems(
            Last,
            is_time_to_save
                .pipe(save)
                .run_if(resource_exists::<SettingsFile>),
        );
}

/// The stored secret. It is no setting, so no preset, listing or log ever holds it.
#[derive(Resource, Serialize, Deserialize, Default, Clone, PartialEq)]
pub(crate) struct Secret {
    /// The one server to which it is sent.
    pub url: String,
    pub text: String,
}

impl Secret {
    pub fn for_server(&self, url: &str) -> &str {
        if url.trim() == self.url.trim() {
            &self.text
        } else {
            ""
        }
    }
}

#[derive(Serialize, Deserialize, Default, Clone, PartialEq)]
#[serde(default)]
struct Stored {
    format: u32,
    secret: Secret,
    /// By path. Those that this release does not know are kept.
    settings: BTreeMap<String, Box<RawValue>>,
}

#[derive(Resource)]
struct SettingsFile {
    path: PathBuf,
    stored: Stored,
    /// Then a copy is kept before it is replaced.
    is_unreadable: bool,
}

fn load(world: &mut World) {
    let path = world.resource::<ViewerFolder>().0.join("settings.ron");
    let studio = world.resource::<Studio>().clone();
    let read = path
        .exists()
        .then(|| RonFile::read(&path)?.parse::<Stored>())
        .transpose();
    if let Err(error) = &read {
        studio.complain(format!("Using the default settings. {error}"));
    }
    let is_unreadable = read.is_err();
    let mut stored = read.ok().flatten().unwrap_or_default();
    for (name, value) in &stored.settings {
        let change = Change::new(
            world,
            &format!("{PREFIX}{name}"),
            Offer::Ron(value.get_ron()),
        );
        if let Err(error) = change.and_then(|it| it.make(world)) {
            studio.complain(format!("Ignored a stored setting: {error}"));
        }
    }
    world.insert_resource(stored.secret.clone());
    // Only a later change is a reason to write.
    stored = current(world, &stored);
    world.insert_resource(SettingsFile {
        path,
        stored,
        is_unreadable,
    });
}

fn current(world: &World, earlier: &Stored) -> Stored {
    let mut stored = Stored {
        format: FORMAT,
        secret: world.resource::<Secret>().clone(),
        ..earlier.clone()
    };
    let types = world.resource::<AppTypeRegistry>().read();
    let entries = settings::list_under(world, PREFIX)
        .into_iter()
        .flatten()
        .filter_map(|it| {
            let ron =
                settings::to_ron(Slot::find(world, &it.path).ok()?.read(world).ok()?, &types)?;
            Some((
                it.path.strip_prefix(PREFIX)?.to_owned(),
                RawValue::from_boxed_ron(ron.into()).ok()?,
            ))
        });
    stored.settings.extend(entries);
    stored
}

fn is_time_to_save(
    settings: Res<ViewerSettings>,
    secret: Res<Secret>,
    time: Res<Time<Real>>,
    exits: MessageReader<AppExit>,
    mut changed_at: Local<Option<Duration>>,
) -> bool {
    if settings.is_changed() || secret.is_changed() {
        *changed_at = Some(time.elapsed());
    }
    changed_at
        .take_if(|it| !exits.is_empty() || time.elapsed() > *it + QUIET_TIME)
        .is_some()
}

fn save(In(is_time): In<bool>, world: &mut World) {
    if !is_time {
        return;
    }
    let file = world.resource::<SettingsFile>();
    let (path, stored) = (file.path.clone(), current(world, &file.stored));
    if stored == file.stored {
        return;
    }
    match write(&path, &stored, file.is_unreadable) {
        Ok(()) => world.insert_resource(SettingsFile {
            path,
            stored,
            is_unreadable: false,
        }),
        Err(error) => world
            .resource::<Studio>()
            .complain(format!("Cannot write {}: {error}", path.display())),
    }
}

fn write(path: &Path, stored: &Stored, is_unreadable: bool) -> Result<(), Box<dyn Error>> {
    if is_unreadable && path.exists() {
        keep_copy(path)?;
    }
    let text = ron::ser::to_string_pretty(stored, default())? + "\n";
    files::staged(path, text.as_bytes())?.persist(path)?;
    Ok(())
}
