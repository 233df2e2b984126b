//! Undo and redo, by gesture.

use std::collections::VecDeque;

use bevy::{platform::time::Instant, prelude::*};

use super::{Change, SettingError, SettingsRegistry};
use crate::oscillators::Oscillators;

/// The gestures that can be undone and redone.
#[derive(Resource, Default)]
pub struct History {
    done: VecDeque<Gesture>,
    undone: VecDeque<Gesture>,
    last_edit: Option<Instant>,
}

struct Gesture {
    id: Option<u64>,
    /// What takes it back, in the order in which it was done.
    back: Vec<Change>,
}

impl Gesture {
    fn label(&self) -> String {
        match &self.back[..] {
            [only] => only.slot.path(),
            all => format!("{} settings", all.len()),
        }
    }
}

impl History {
    /// Older gestures are forgotten.
    pub const MAX_GESTURES: usize = 500;

    /// When the last gesture went on, until something is undone.
    pub fn last_edit(&self) -> Option<Instant> {
        self.last_edit
    }

    /// What [`undo`] would take back.
    pub fn next_undo(&self) -> Option<String> {
        self.done.back().map(Gesture::label)
    }

    /// What [`redo`] would do again.
    pub fn next_redo(&self) -> Option<String> {
        self.undone.back().map(Gesture::label)
    }
}

/// Writes all of `changes` or none, and returns what takes them back.
fn write_all(world: &mut World, changes: &[Change]) -> Result<Vec<Change>, SettingError> {
    changes.iter().try_for_each(|it| it.permit(world))?;
    let written = changes.iter().map(|change| {
        // It would undo the change in its next step.
        world
            .resource_mut::<Oscillators>()
            .stop(&change.slot.path());
        change.write(world)
    });
    Ok(written.collect())
}

/// Makes all of `changes` or none, as one step that [`undo`] takes back. Successive edits with the
/// same `gesture`, such as the frames of a drag, make one step together.
pub fn edit(
    world: &mut World,
    changes: &[Change],
    gesture: Option<u64>,
) -> Result<(), SettingError> {
    let mut back = write_all(world, changes)?;
    back.retain(|it| {
        !world
            .resource::<SettingsRegistry>()
            .is_passing(&it.slot.address.prefix)
    });
    if back.is_empty() {
        return Ok(());
    }
    let mut history = world.resource_mut::<History>();
    history.undone.clear();
    history.last_edit = Some(Instant::now());
    match history
        .done
        .back_mut()
        .filter(|it| gesture.is_some() && it.id == gesture)
    {
        Some(last) => {
            back.retain(|new| last.back.iter().all(|it| it.slot.path() != new.slot.path()));
            last.back.extend(back);
        }
        None => history.done.push_back(Gesture { id: gesture, back }),
    }
    if history.done.len() > History::MAX_GESTURES {
        history.done.pop_front();
    }
    Ok(())
}

/// Takes back the last gesture, and says what that was.
pub fn undo(world: &mut World) -> Result<String, SettingError> {
    turn(world, "undo", |it| (&mut it.done, &mut it.undone))
}

/// Does the last undone gesture again, and says what that was.
pub fn redo(world: &mut World) -> Result<String, SettingError> {
    turn(world, "redo", |it| (&mut it.undone, &mut it.done))
}

fn turn(
    world: &mut World,
    verb: &str,
    stacks: fn(&mut History) -> (&mut VecDeque<Gesture>, &mut VecDeque<Gesture>),
) -> Result<String, SettingError> {
    world.resource_scope(|world, mut history: Mut<History>| {
        history.last_edit = (verb == "redo").then(Instant::now);
        let (from, to) = stacks(&mut history);
        let gesture = from
            .back()
            .ok_or_else(|| SettingError::Refused(format!("nothing to {verb}")))?;
        let reversed: Vec<_> = gesture.back.iter().rev().cloned().collect();
        let label = gesture.label();
        to.push_back(Gesture {
            id: None,
            back: write_all(world, &reversed)?,
        });
        from.pop_back();
        Ok(label)
    })
}
