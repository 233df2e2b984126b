//! What each client is interested in, and may see.

use std::{any::TypeId, sync::Arc};

use bevy::prelude::*;

use super::{
    Owns,
    capture::{Place, root_place, watch_presence},
    ledger::Glance,
};
use crate::protocol::Protocol;

/// On a player or a spectator: only entities this near are sent, and nearer ones more often.
/// Without one, everything is sent.
#[derive(Component, Debug, Clone, Copy, PartialEq)]
pub struct Bubble {
    /// An entity that is in stays in until it is a twentieth further out.
    pub radius: f32,
    /// What it is round. By default, the player, or else the first thing that they own, that has a
    /// `Transform`. While there is none, no entity with a place is sent.
    pub focus: Option<Entity>,
}

impl Bubble {
    /// One round the player.
    pub fn new(radius: f32) -> Self {
        Self {
            radius,
            focus: None,
        }
    }
}

#[derive(Clone)]
pub(crate) struct SightRule {
    marker: TypeId,
    may_see: Arc<dyn Fn(&World, Entity, Entity) -> bool + Send + Sync>,
}

impl SightRule {
    pub fn register<C: Component>(
        app: &mut App,
        may_see: impl Fn(&World, Entity, Entity) -> bool + Send + Sync + 'static,
    ) {
        watch_presence::<C>(app);
        let rules = &mut Protocol::of(app).into_inner().sight_rules;
        assert!(rules.len() < 32, "an app has at most 32 sight rules");
        rules.push(Self {
            marker: TypeId::of::<C>(),
            may_see: Arc::new(may_see),
        });
    }

    pub fn applies_to(&self, entity: EntityRef) -> bool {
        entity.contains_type_id(self.marker)
    }
}

/// One client's point of view in one snapshot.
pub(crate) struct Lookout<'a> {
    world: &'a World,
    rules: &'a [SightRule],
    pub viewer: Entity,
    /// The centre and the radius. A bubble that is nowhere has NaN for a centre.
    pub bubble: Option<(Vec3, f32)>,
}

impl<'a> Lookout<'a> {
    pub fn new(world: &'a World, rules: &'a [SightRule], viewer: Entity) -> Self {
        let place = |it| {
            root_place(it, |it| {
                world.get_entity(it).ok()?.get_components::<Place>().ok()
            })
        };
        let bubble = world.get::<Bubble>(viewer).map(|bubble| {
            let centre = match bubble.focus {
                Some(focus) => place(focus),
                None => place(viewer).or_else(|| world.get::<Owns>(viewer)?.iter().find_map(place)),
            };
            (centre.unwrap_or(Vec3::NAN), bubble.radius.max(1e-3))
        });
        Self {
            world,
            rules,
            viewer,
            bubble,
        }
    }

    pub(super) fn owned(&self) -> impl Iterator<Item = u32> {
        let owned = self
            .world
            .get::<Owns>(self.viewer)
            .into_iter()
            .flat_map(|it| it.iter());
        let ids = owned
            .chain([self.viewer])
            .filter_map(|it| self.world.get::<super::NetId>(it));
        ids.filter(|id| **id != default()).map(|id| id.slot())
    }

    /// The square of how far out an entity is, where the edge of the bubble is 1.
    #[inline]
    pub(super) fn remoteness(&self, glance: &Glance) -> f32 {
        match self.bubble {
            Some((centre, radius)) if glance.is_placed => {
                let radius = if glance.range < radius {
                    glance.range
                } else {
                    radius
                };
                glance.position.distance_squared(centre) / (radius * radius)
            }
            _ => 0.0,
        }
    }

    /// Whether every rule in `applying` lets the viewer see `entity`.
    pub(super) fn is_allowed(&self, applying: u32, entity: Entity) -> bool {
        let mut rules = self.rules.iter().enumerate();
        rules.all(|(bit, rule)| {
            applying >> bit & 1 == 0 || (rule.may_see)(self.world, self.viewer, entity)
        })
    }
}

/// Placed entities, sorted into square cells over X and Z. Space is folded onto the grid, so it
/// needs no bounds.
#[derive(Default)]
pub(super) struct Grid {
    pub is_built: bool,
    /// The largest radius searched since it was built.
    widest: f32,
    cells_per_metre: f32,
    side: u32,
    /// Where each cell's run starts in `members`.
    starts: Vec<u32>,
    /// Place, the square of the range, and slot.
    members: Vec<(Vec3, f32, u32)>,
    longest_range: f32,
}

impl Grid {
    fn cell(&self, coordinate: f32) -> i64 {
        // The offset makes the cast round down.
        (f64::from(coordinate * self.cells_per_metre) + 4_294_967_296.0) as i64
    }

    fn fold(&self, cell: i64) -> usize {
        cell as usize & (self.side as usize - 1)
    }

    /// Takes either the entities that have a range of their own, or the others.
    pub fn build(&mut self, glances: &[Glance], have_range: bool, radius: f32) {
        self.is_built = true;
        let placed = (0..)
            .zip(glances)
            .filter(|(_, it)| it.is_placed && it.range.is_finite() == have_range);
        let placed: Vec<_> = placed
            .map(|(slot, it)| (it.position, it.range * it.range, slot))
            .collect();
        self.longest_range = placed.iter().map(|it| it.1).fold(1e-6, f32::max).sqrt();
        // Cells that suited one small bubble would have a large one search the whole grid.
        let radius = radius.max(std::mem::take(&mut self.widest).min(1e4) / 2.0);
        self.cells_per_metre = 4.0 / radius.min(self.longest_range);
        self.side = (placed.len().isqrt() as u32)
            .next_power_of_two()
            .clamp(16, 512);
        let index =
            |at: Vec3| self.fold(self.cell(at.z)) * self.side as usize + self.fold(self.cell(at.x));
        let homes: Vec<_> = placed.into_iter().map(|it| (index(it.0), it)).collect();

        self.starts.clear();
        self.starts.resize(self.side.pow(2) as usize + 2, 0);
        homes
            .iter()
            .for_each(|&(cell, ..)| self.starts[cell + 2] += 1);
        (1..self.starts.len()).for_each(|at| self.starts[at] += self.starts[at - 1]);
        self.members.resize(homes.len(), default());
        for (cell, member) in homes {
            self.members[self.starts[cell + 1] as usize] = member;
            self.starts[cell + 1] += 1;
        }
    }

    /// Passes `found` each slot within `radius` of `centre` and within its own range, once.
    pub fn search(&mut self, centre: Vec3, radius: f32, mut found: impl FnMut(u32)) {
        self.widest = self.widest.max(radius);
        let (side, radius) = (self.side as usize, radius.min(self.longest_range));
        let span = |middle: f32| {
            let (first, last) = (self.cell(middle - radius), self.cell(middle + radius));
            (
                self.fold(first),
                (last.abs_diff(first).min(side as u64 - 1) + 1) as usize,
            )
        };
        let ((left, width), (top, height)) = (span(centre.x), span(centre.z));
        for row in (top..top + height).map(|row| row % side * side) {
            for cells in [
                left..(left + width).min(side),
                0..(left + width).saturating_sub(side),
            ] {
                let run =
                    self.starts[row + cells.start] as usize..self.starts[row + cells.end] as usize;
                for &(position, range_squared, slot) in &self.members[run] {
                    let away = position.distance_squared(centre);
                    if away <= radius * radius && away <= range_squared {
                        found(slot);
                    }
                }
            }
        }
    }
}
