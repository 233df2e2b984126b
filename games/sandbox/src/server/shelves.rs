//! Containers that belong to a place, which are saved, loaded and unloaded with its column.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use bevy::prelude::*;
use playfield::{prelude::*, sim::ledger::Record};

use super::store::{Bookkeeping, Store};

/// A move within a column makes no odds to a count of items, so it is written once in so many frames.
const MOVE_PERIOD: u32 = 60;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Shelves>()
        .add_observer(note_removal)
        .add_systems(
            PostUpdate,
            (
                restore.in_set(Bookkeeping::Follow),
                file.in_set(Bookkeeping::File),
            ),
        );
}

/// Each has a record of its own, so that a rolling item does not rewrite every chest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Shelf {
    Drops,
    BlockEntities,
}

/// A shelf of a column.
type Key = (Shelf, i32, i32);

impl Shelf {
    const ALL: [Self; 2] = [Self::Drops, Self::BlockEntities];

    fn of(self, column: ColumnPos) -> Key {
        (self, column.x, column.z)
    }
}

fn record_name((shelf, x, z): Key) -> String {
    match shelf {
        Shelf::Drops => format!("sandbox.drops/1/{x},{z}"),
        Shelf::BlockEntities => format!("sandbox.block_entities/1/{x},{z}"),
    }
}

/// A record is a list of these. A new shape needs a new record name.
type Entry = ([f32; 3], Record);

/// An entity with a container, which is saved at its `Transform`.
#[derive(Component)]
pub(super) struct Kept {
    pub container: ContainerId,
    shelf: Shelf,
    /// Under which it was last written.
    filed: Option<Key>,
    has_moved: bool,
}

impl Kept {
    pub fn new(shelf: Shelf, container: ContainerId) -> Self {
        Self {
            container,
            shelf,
            filed: None,
            has_moved: false,
        }
    }
}

/// An entity has been read from the save, with a [`Kept`] and a `Transform`.
#[derive(EntityEvent)]
pub(super) struct Restored {
    pub entity: Entity,
    pub shelf: Shelf,
    pub container: ContainerId,
    pub place: Vec3,
}

#[derive(Resource, Default)]
pub(super) struct Shelves {
    loaded: HashSet<ColumnPos>,
    outdated: BTreeSet<Key>,
    /// Saved containers with an item that this content lacks. They are written back as they were.
    unread: HashMap<Key, Vec<Entry>>,
}

fn note_removal(gone: On<Remove, Kept>, kept: Query<&Kept>, mut shelves: ResMut<Shelves>) {
    shelves
        .outdated
        .extend(kept.get(gone.entity).ok().and_then(|it| it.filed));
}

pub(super) fn restore(
    mut loads: MessageReader<ColumnLoaded>,
    mut shelves: ResMut<Shelves>,
    mut store: ResMut<Store>,
    mut save: ResMut<WorldSave>,
    mut commands: Commands,
) {
    for &ColumnLoaded(column) in loads.read() {
        if !shelves.loaded.insert(column) {
            continue;
        }
        for shelf in Shelf::ALL {
            let key = shelf.of(column);
            let entries = super::records::read::<Vec<Entry>>(&mut save, &record_name(key));
            for (place, record) in entries.unwrap_or_default() {
                match store.restore(&record) {
                    Ok(container) => {
                        let (kept, place) = (
                            Kept {
                                container,
                                shelf,
                                filed: Some(key),
                                has_moved: false,
                            },
                            place.into(),
                        );
                        commands
                            .spawn((kept, Transform::from_translation(place)))
                            .trigger(|entity| Restored {
                                entity,
                                shelf,
                                container,
                                place,
                            });
                    }
                    Err(error) => {
                        warn!("the items at {place:?} stay in the save, unused: {error}");
                        shelves.unread.entry(key).or_default().push((place, record));
                    }
                }
            }
        }
    }
}

fn file(
    mut kept: Query<(Entity, &mut Kept, Ref<Transform>)>,
    mut unloads: MessageReader<ColumnUnloaded>,
    mut shelves: ResMut<Shelves>,
    mut store: ResMut<Store>,
    mut save: ResMut<WorldSave>,
    world: Res<VoxelWorld>,
    mut commands: Commands,
    mut frame: Local<u32>,
) {
    *frame = (*frame + 1) % MOVE_PERIOD;
    for (_, mut kept, place) in &mut kept {
        let is_restocked = store.changed.contains(&kept.container);
        if !(is_restocked || kept.has_moved || place.is_changed()) {
            continue;
        }
        let key = kept.shelf.of(ColumnPos::containing(place.translation));
        kept.has_moved |= place.is_changed();
        let is_turn = (key.1 + 17 * key.2).rem_euclid(MOVE_PERIOD as i32) as u32 == *frame;
        if kept.filed != Some(key) || is_restocked || (kept.has_moved && is_turn) {
            shelves
                .outdated
                .extend(kept.filed.replace(key).into_iter().chain([key]));
            kept.has_moved = false;
        }
    }
    let gone = unloads
        .read()
        .map(|it| it.0)
        .filter(|&it| world.column(it).is_none());
    let gone: HashSet<_> = gone.collect();
    if shelves.outdated.is_empty() && gone.is_empty() {
        return;
    }

    let unread = |key| (key, shelves.unread.get(&key).cloned().unwrap_or_default());
    let mut lists: BTreeMap<_, _> = shelves.outdated.iter().copied().map(unread).collect();
    for (entity, mut kept, place) in &mut kept {
        if let Some(list) = kept.filed.and_then(|it| lists.get_mut(&it)) {
            list.extend(
                store
                    .record(kept.container)
                    .map(|it| (place.translation.into(), it)),
            );
        }
        if gone.contains(&ColumnPos::containing(place.translation)) {
            // It has left memory, and not its shelf.
            kept.filed = None;
            store.unload(kept.container);
            commands.entity(entity).despawn();
        }
    }
    for (key, list) in lists {
        super::records::write(&mut save, &record_name(key), &list);
    }
    shelves.outdated.clear();
    for column in gone {
        shelves.loaded.remove(&column);
        for shelf in Shelf::ALL {
            shelves.unread.remove(&shelf.of(column));
        }
    }
}
