//! Tuned settings in files, which a shipped game loads without the Lab.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use playfield_core::prelude::*;
//!
//! App::new()
//!     .add_plugins((MinimalPlugins, PresetPlugin::file("presets/tuned.ron")))
//!     .rename_setting("jump.power", "jump.speed")
//!     .run();
//! ```

mod file;

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use bevy::prelude::*;

pub use file::{Difference, Preset};

use crate::{
    commands::CommandError,
    prelude::*,
    ron_file::{self, RonError, RonFile},
    settings::{self, Tuning},
};

/// How often the followed file is looked at.
const POLL: Duration = Duration::from_millis(250);

pub(crate) fn plugin(app: &mut App) {
    let spec = |usage, help| CommandSpec::new(usage, help).for_owner();
    let is_following = |presets: Res<Presets>| presets.followed.is_some();
    app.init_resource::<Presets>()
        .add_message::<PresetReloaded>()
        .add_command(spec("presets", "Lists the saved presets"), list)
        .add_command(
            spec("preset.save NAME", "Saves what differs from the defaults"),
            save,
        )
        .add_command(
            spec("preset.load NAME", "Loads a preset, and follows its file"),
            load,
        )
        .add_command(
            spec(
                "preset.apply NAME",
                "Loads a preset, and leaves its file be",
            ),
            apply,
        )
        .add_command(
            spec("preset.diff [FROM] [TO]", "Shows how two presets differ"),
            diff,
        )
        .add_systems(
            PreUpdate,
            follow.run_if(is_following).before(CoreSystems::Commands),
        );
}

/// Loads a preset before `Startup`. Values for entities are written once those are spawned.
///
/// A preset with a mistake is logged as an error, and changes nothing.
pub struct PresetPlugin(Source);

enum Source {
    File(PathBuf),
    Text(&'static str),
}

impl PresetPlugin {
    /// From a file, which is loaded again whenever it changes. Other presets go beside it.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self(Source::File(path.into()))
    }

    /// From text in the program, as `include_str!` gives it.
    pub fn text(ron: &'static str) -> Self {
        Self(Source::Text(ron))
    }
}

impl Plugin for PresetPlugin {
    fn build(&self, app: &mut App) {
        let mut presets = crate::core_resource::<Presets>(app);
        if let Source::File(path) = &self.0 {
            presets.folder = path.parent().map(Path::to_owned).unwrap_or_default();
            presets.follow(path);
        }
        // Many games insert their resources, and spawn their entities, in `Startup`.
        app.add_systems(PostStartup, settings::reassert);
    }

    // By now every plugin has registered its settings.
    fn cleanup(&self, app: &mut App) {
        let file = match &self.0 {
            Source::File(path) => RonFile::read(path),
            Source::Text(ron) => Ok(RonFile::new("the built-in preset", ron)),
        };
        let preset = file
            .and_then(|it| Preset::parse(app.world(), &it))
            .map_err(CommandError::from);
        if let Err(CommandError(cause)) = preset.and_then(|it| Ok(it.apply(app.world_mut())?)) {
            error!("{cause}");
        }
        // What the game starts with is not a step to undo.
        app.insert_resource(settings::History::default());
    }
}

/// The followed file changed. This holds what was done, or the mistake that kept it from loading.
#[derive(Message, Debug, Clone)]
pub struct PresetReloaded(pub Result<String, CommandError>);

/// Where presets are kept, and which is in use.
#[derive(Resource, Debug)]
pub struct Presets {
    /// The folder of the presets that go by a name. By default, `presets` in the working folder.
    pub folder: PathBuf,
    followed: Option<(PathBuf, Stamp)>,
    renames: Vec<(&'static str, &'static str)>,
}

type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let facts = fs::metadata(path).ok()?;
    Some((facts.modified().ok()?, facts.len()))
}

impl Default for Presets {
    fn default() -> Self {
        Self {
            folder: "presets".into(),
            followed: None,
            renames: Vec::new(),
        }
    }
}

impl Presets {
    /// The name that stands for no tuning at all.
    pub const DEFAULTS: &str = "defaults";
    /// The name that stands for the tuning as it is now.
    pub const CURRENT: &str = "current";

    /// The file of the preset `name`. A name that ends in `.ron` is a path.
    pub fn path(&self, name: &str) -> Result<PathBuf, CommandError> {
        if Path::new(name)
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("ron"))
        {
            return Ok(name.into());
        }
        if [Self::DEFAULTS, Self::CURRENT, ""].contains(&name.trim()) {
            return Err(format!("a preset needs another name than `{name}`").into());
        }
        match name.contains(|it: char| it.is_control() || r#"/\:*?"<>|"#.contains(it)) {
            true => Err(
                r#"a preset's name holds none of / \ : * ? " < > |, and a path ends in .ron"#
                    .into(),
            ),
            false => Ok(self.folder.join(format!("{name}.ron"))),
        }
    }

    /// The names of the presets in the folder, in order.
    pub fn names(&self) -> Vec<String> {
        let files = fs::read_dir(self.folder.join("."))
            .into_iter()
            .flatten()
            .flatten();
        let names =
            files.filter_map(|it| Some(it.file_name().to_str()?.strip_suffix(".ron")?.to_owned()));
        let mut names: Vec<_> = names.collect();
        names.sort();
        names
    }

    /// The file that was last loaded or saved, and is loaded again when it changes.
    pub fn followed(&self) -> Option<&Path> {
        Some(&self.followed.as_ref()?.0)
    }

    fn follow(&mut self, path: &Path) {
        self.followed = Some((path.into(), stamp(path)));
    }
}

/// Keeps old presets loading.
pub trait PresetAppExt {
    /// Reads the path `old`, and those under it, as `new`. List renames from the oldest on.
    fn rename_setting(&mut self, old: &'static str, new: &'static str) -> &mut Self;
}

impl PresetAppExt for App {
    fn rename_setting(&mut self, old: &'static str, new: &'static str) -> &mut Self {
        crate::core_resource::<Presets>(self)
            .renames
            .push((old, new));
        self
    }
}

impl Preset {
    /// The preset that a command means by `name`: a saved one, `defaults` or `current`.
    pub fn named(world: &World, name: &str) -> Result<Self, CommandError> {
        match name {
            Presets::DEFAULTS => Ok(Self::default()),
            Presets::CURRENT => Ok(Self::current(world, "")),
            _ => Ok(Self::parse(
                world,
                &RonFile::read(&world.resource::<Presets>().path(name)?)?,
            )?),
        }
    }
}

/// What to add to the answer of a load, if some of its values have nowhere to go yet.
fn caveat(world: &World) -> String {
    let mut waiting = world.resource::<Tuning>().waiting();
    let cause = waiting.next().and_then(|it| it.holder(world).err());
    cause.map_or(String::new(), |it| {
        format!(
            "; {} wait for an entity ({})",
            waiting.count() + 1,
            it.with_suggestion(world)
        )
    })
}

fn follow(world: &mut World, mut last_look: Local<Duration>, mut was_refused: Local<bool>) {
    let now = world
        .get_resource::<Time<Real>>()
        .map_or(Duration::ZERO, Time::elapsed);
    if now.saturating_sub(*last_look) < POLL {
        return;
    }
    *last_look = now;
    let Some((path, seen)) = world.resource::<Presets>().followed.clone() else {
        return;
    };
    let fresh = stamp(&path);
    // An editor may take the file away for a moment as it saves.
    if fresh.is_none() || fresh == seen {
        return;
    }
    let preset = RonFile::read(&path).and_then(|it| Preset::parse(world, &it));
    let applied = preset.map(|it| it.apply(world));
    // A guard may relent, so a good file is tried until it does.
    let is_refused = matches!(applied, Ok(Err(_)));
    if std::mem::replace(&mut *was_refused, is_refused) && is_refused {
        return;
    } else if !is_refused {
        world.resource_mut::<Presets>().followed = Some((path.clone(), fresh));
    }
    let outcome = applied.map_err(CommandError::from).and_then(|it| Ok(it?));
    let outcome = outcome.map(|()| format!("reloaded {}{}", path.display(), caveat(world)));
    match &outcome {
        Ok(done) => info!("{done}"),
        Err(CommandError(cause)) => error!("{cause}"),
    }
    world.write_message(PresetReloaded(outcome));
}

fn list(_: In<Call<()>>, presets: Res<Presets>) -> CommandResult {
    Ok(Reply::Done(match &presets.names()[..] {
        [] => format!("no presets in {}", presets.folder.display()),
        names => names.join("\n"),
    }))
}

fn save(In(call): In<Call<(String,)>>, world: &mut World) -> CommandResult {
    let path = world.resource::<Presets>().path(&call.arguments.0)?;
    // What such a file holds is not in the game, and would be lost.
    if path.metadata().is_ok_and(|it| it.len() > 0)
        && let Err(CommandError(cause)) = Preset::named(world, &call.arguments.0)
    {
        return Err(
            format!("{cause}; mend or delete that file, or save under another name").into(),
        );
    }
    let preset = Preset::current(world, "");
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(|error| RonError::in_file(&path, error))?;
    }
    ron_file::write(&path, &preset.to_ron(world))?;
    world.resource_mut::<Presets>().follow(&path);
    let caveat = match world.resource::<Tuning>().changes("").count() - preset.len() {
        0 => String::new(),
        left => format!("; left out {left} with no written form or no entity name of their own"),
    };
    Ok(Reply::Done(format!(
        "saved {} to {}{caveat}",
        preset.len(),
        path.display()
    )))
}

fn load(In(call): In<Call<(String,)>>, world: &mut World) -> CommandResult {
    let (name,) = call.arguments;
    let preset = Preset::named(world, &name)?;
    preset.apply(world)?;
    let mut presets = world.resource_mut::<Presets>();
    match presets.path(&name) {
        Ok(path) => presets.follow(&path),
        Err(_) => presets.followed = None,
    }
    Ok(Reply::Done(format!(
        "loaded {} from {name}{}",
        preset.len(),
        caveat(world)
    )))
}

fn apply(In(call): In<Call<(String,)>>, world: &mut World) -> CommandResult {
    let followed = world.resource::<Presets>().followed.clone();
    let answer = load(In(call), world);
    world.resource_mut::<Presets>().followed = followed;
    answer
}

fn diff(In(call): In<Call<(Option<String>, Option<String>)>>, world: &mut World) -> CommandResult {
    let (from, to) = call.arguments;
    let from = Preset::named(world, from.as_deref().unwrap_or(Presets::DEFAULTS))?;
    let to = Preset::named(world, to.as_deref().unwrap_or(Presets::CURRENT))?;
    let lines: Vec<_> = from
        .diff(&to, world)
        .iter()
        .map(Difference::to_string)
        .collect();
    Ok(Reply::Done(match lines.is_empty() {
        true => "no difference".into(),
        false => lines.join("\n"),
    }))
}
