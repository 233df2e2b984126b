//! The command `import`, and which files its caller may name.

use std::path::{Component, Path, PathBuf};

use bevy::{
    ecs::system::SystemParam,
    platform::collections::HashMap,
    prelude::*,
    tasks::{IoTaskPool, Task, futures::check_ready},
};
use playfield_core::{
    commands::{Argument, ArgumentKind, CallId, CommandError, Permission, Words},
    prelude::*,
};

use super::bulk::load_box;
use crate::{
    Blocks, Placed, VoxelLoader,
    import::{self, BlockMapping, ImportOptions, Imported},
};

pub(super) fn plugin(app: &mut App) {
    let help = "Puts a .vox or .schem file in the world, by its lowest corner";
    app.add_command(
        CommandSpec::new("import FILE X Y Z [MAPPING]", help),
        import,
    );
}

/// A file's name. One with spaces needs no quotes if it ends in a known extension, and may have the
/// single quotes that a terminal puts round a dropped file.
struct FileName(String);

impl Argument for FileName {
    const KIND: ArgumentKind = ArgumentKind::Word;

    fn take(words: &mut Words) -> Result<Self, String> {
        let first = words.next_word()?;
        let (mut name, mut ahead) = (first.to_owned(), *words);
        loop {
            let unquoted = name.strip_prefix('\'').and_then(|it| it.strip_suffix('\''));
            let whole = unquoted.unwrap_or(&name);
            let lower_case = whole.to_lowercase();
            if [".vox", ".schem", ".schematic", ".ron"]
                .iter()
                .any(|it| lower_case.ends_with(it))
            {
                *words = ahead;
                return Ok(Self(whole.into()));
            }
            match ahead.next_word() {
                // Stopping at the position keeps a mapping's name from being swallowed.
                Ok(word) if !starts_with_position(word, ahead) => name = format!("{name} {word}"),
                _ => return Ok(Self(first.into())),
            }
        }
    }
}

fn starts_with_position(word: &str, mut ahead: Words) -> bool {
    word.parse::<i32>().is_ok() && (0..2).all(|_| i32::take(&mut ahead).is_ok())
}

/// Decides which files a caller may have the server read.
#[derive(SystemParam)]
struct Files<'w, 's> {
    options: Res<'w, ImportOptions>,
    #[cfg(feature = "net")]
    connections: Query<'w, 's, &'static playfield_net::Connection>,
    #[cfg(not(feature = "net"))]
    _no_connections: Local<'s, ()>,
}

impl Files<'_, '_> {
    fn is_local(&self, caller: Caller) -> bool {
        match caller {
            #[cfg(feature = "net")]
            Caller::Player(player, _) => self.connections.get(player).is_ok_and(|it| it.is_host()),
            _ => caller.permission() == Permission::Owner,
        }
    }

    fn path_for(&self, caller: Caller, FileName(name): &FileName) -> Result<PathBuf, CommandError> {
        let path = Path::new(name);
        let stays_inside =
            (path.components()).all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
        let shared =
            (self.options.folder.as_ref().filter(|_| stays_inside)).map(|it| it.join(path));
        if self.is_local(caller) {
            return Ok(shared
                .filter(|it| !path.exists() && it.exists())
                .unwrap_or(path.into()));
        }
        shared.ok_or_else(|| match self.options.folder {
            Some(_) => "from elsewhere, name a file within the server's folder for imports".into(),
            None => "this server has no folder for imports, so only its console may import".into(),
        })
    }
}

/// How far a call has come.
enum Progress {
    Reading(Task<Result<Imported, CommandError>>),
    Loading(Imported),
}

fn import(
    In(call): In<Call<(FileName, i32, i32, i32, Option<FileName>)>>,
    files: Files,
    mut loader: VoxelLoader,
    mut calls: Local<HashMap<CallId, Progress>>,
) -> CommandResult {
    let (file, x, y, z, mapping) = call.arguments;
    let corner = IVec3::new(x, y, z);
    let refusal = |CommandError(cause)| CommandError(format!("cannot import {}: {cause}", file.0));
    let next = match calls.remove(&call.id) {
        None => {
            loader.world.check_bounds(corner)?;
            let path_for = |name| files.path_for(call.caller, name).map_err(refusal);
            let (path, mapping) = (
                path_for(&file)?,
                mapping.as_ref().map(path_for).transpose()?,
            );
            let (blocks, usual) = (loader.world.blocks().clone(), files.options.mapping.clone());
            let reading = async move { read(&path, mapping, usual, &blocks) };
            Progress::Reading(IoTaskPool::get().spawn(reading))
        }
        Some(Progress::Reading(mut task)) => match check_ready(&mut task) {
            Some(read) => Progress::Loading(read.map_err(refusal)?),
            None => Progress::Reading(task),
        },
        Some(Progress::Loading(imported)) => {
            let last = imported.model.last_cell_from(corner);
            if load_box(&mut loader, corner, last).map_err(refusal)? {
                let placed = loader.world.place(&imported.model, corner)?;
                return Ok(Reply::Done(answer(placed, &imported)));
            }
            Progress::Loading(imported)
        }
    };
    calls.insert(call.id, next);
    Ok(Reply::Later)
}

fn read(
    path: &Path,
    mapping: Option<PathBuf>,
    usual: BlockMapping,
    blocks: &Blocks,
) -> Result<Imported, CommandError> {
    let mapping = mapping.map_or(Ok(usual), |path| BlockMapping::load(path, blocks))?;
    Ok(import::load(path, blocks, &mapping)?)
}

fn answer(placed: Placed, imported: &Imported) -> String {
    let (count, limit) = (placed.approximated_colours, Blocks::MAX_PAINTS);
    let approximated = (count > 0)
        .then(|| format!("{count} colours became the nearest of the world's {limit} paints"));
    let parts = [format!("placed {} blocks", placed.blocks)].into_iter();
    let parts = parts.chain(imported.unknown_summary()).chain(approximated);
    parts.collect::<Vec<_>>().join("; ")
}
