//! The rows of the entity tree, which are gathered a little in each frame however many there are.

use bevy::{
    ecs::{archetype::ArchetypeId, entity::EntityIndex},
    platform::collections::HashSet,
    prelude::*,
};

use crate::selection::Kind;

/// Entities that are looked at in a frame, to keep the list up to date.
const STRIDE: u32 = 1000;
/// The same while the list is empty or is for another search.
const FIRST_STRIDE: u32 = 6000;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct EntityRow {
    pub entity: Entity,
    pub depth: u16,
}

#[derive(Default)]
pub(super) struct EntityList {
    pub rows: Vec<EntityRow>,
    /// How many entities the last sweep found, shown or folded away.
    pub count: usize,
    pub unfolded: HashSet<Entity>,
    /// In lower case. With a search the list is flat.
    search: String,
    /// Whether `rows` is a whole list for `search`. Until then it grows as the sweep goes.
    is_whole: bool,
    next: Vec<EntityRow>,
    next_count: usize,
    cursor: u32,
    /// By archetype, with whether the search matches one of its components.
    kinds: Vec<Option<(Kind, bool)>>,
}

impl EntityList {
    pub fn kind(&mut self, world: &World, id: ArchetypeId) -> &(Kind, bool) {
        self.kinds
            .resize(self.kinds.len().max(id.index() + 1), None);
        self.kinds[id.index()].get_or_insert_with(|| {
            let kind = Kind::of(world, &world.archetypes()[id]);
            let is_match = kind.words.contains(&self.search);
            (kind, is_match)
        })
    }

    pub fn is_flat(&self) -> bool {
        !self.search.is_empty()
    }

    pub fn search_for(&mut self, search: &str) {
        if search != self.search {
            *self = Self {
                search: search.into(),
                unfolded: std::mem::take(&mut self.unfolded),
                ..default()
            };
        }
    }

    /// By index, whose order does not change as entities gain components.
    pub fn sweep(&mut self, world: &World) {
        let entities = world.entities();
        let end = entities
            .len()
            .min(
                self.cursor
                    .saturating_add(if self.is_whole { STRIDE } else { FIRST_STRIDE }),
            );
        let (child_of, mut lower) = (world.component_id::<ChildOf>(), String::new());
        for index in (self.cursor..end).filter_map(EntityIndex::from_raw_u32) {
            let Ok(entity) = world.get_entity(entities.resolve_from_index(index)) else {
                continue;
            };
            let &(Kind { is_machinery, .. }, is_match) = self.kind(world, entity.archetype().id());
            let is_root = child_of.is_none_or(|it| !entity.contains_id(it));
            let is_found = is_match
                || entity
                    .get::<Name>()
                    .is_some_and(|it| contains(it, &self.search, &mut lower));
            match (is_machinery, self.search.is_empty()) {
                (false, true) if is_root => {
                    add_tree(world, &self.unfolded, entity.id(), 0, &mut self.next)
                }
                (false, true) => {}
                (false, false) if is_found => self.next.push(EntityRow {
                    entity: entity.id(),
                    depth: 0,
                }),
                _ => continue,
            }
            self.next_count += 1;
        }
        self.cursor = end;
        if !self.is_whole {
            self.rows
                .extend_from_slice(&self.next[self.rows.len().min(self.next.len())..]);
            self.count = self.next_count;
        }
        if end == entities.len() {
            std::mem::swap(&mut self.rows, &mut self.next);
            (self.count, self.is_whole) = (self.next_count, true);
            self.restart();
        }
    }

    fn restart(&mut self) {
        self.next.clear();
        (self.next_count, self.cursor) = (0, 0);
    }

    pub fn toggle(&mut self, world: &World, at: usize) {
        let EntityRow { entity, depth } = self.rows[at];
        if !self.unfolded.remove(&entity) {
            self.unfolded.insert(entity);
        }
        let (under, mut tree) = (
            self.rows[at + 1..]
                .iter()
                .take_while(|it| it.depth > depth)
                .count(),
            Vec::new(),
        );
        add_tree(world, &self.unfolded, entity, depth, &mut tree);
        self.rows.splice(at..=at + under, tree);
        self.restart();
    }

    /// Unfolds all above `entity`, and returns its row.
    pub fn reveal(&mut self, world: &World, entity: Entity) -> Option<usize> {
        let line =
            std::iter::successors(Some(entity), |&it| Some(world.get::<ChildOf>(it)?.parent()));
        let line: Vec<_> = line
            .take(if self.is_flat() { 1 } else { MAX_DEPTH.into() })
            .collect();
        let mut row = None;
        for &step in line.iter().rev() {
            row = self.rows.iter().position(|it| it.entity == step);
            if step != entity && !self.unfolded.contains(&step) {
                self.toggle(world, row?);
            }
        }
        row
    }
}

/// Deeper descendants are found by searching.
const MAX_DEPTH: u16 = 64;

fn add_tree(
    world: &World,
    unfolded: &HashSet<Entity>,
    entity: Entity,
    depth: u16,
    rows: &mut Vec<EntityRow>,
) {
    rows.push(EntityRow { entity, depth });
    if !unfolded.is_empty() && depth < MAX_DEPTH && unfolded.contains(&entity) {
        for &child in world.get::<Children>(entity).into_iter().flatten() {
            add_tree(world, unfolded, child, depth + 1, rows);
        }
    }
}

/// `lower` is room to work in.
fn contains(name: &str, search: &str, lower: &mut String) -> bool {
    lower.clear();
    match name.is_ascii() {
        true => {
            lower.push_str(name);
            lower.make_ascii_lowercase();
        }
        false => lower.extend(name.chars().flat_map(char::to_lowercase)),
    }
    lower.contains(search)
}
