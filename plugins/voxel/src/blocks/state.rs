//! How each state sits in the world: its boxes, and its links to other states by id.

use bevy::{math::bounding::Aabb3d, prelude::*};

use super::{Block, BlockId, Blocks, Shape, family::Fill, shape::cover};
use crate::mesh::Face;

#[derive(Debug, Clone)]
pub(crate) struct State {
    pub base: BlockId,
    /// Every state of the block. Only the default state lists them.
    family: Vec<BlockId>,
    boxes: Vec<Aabb3d>,
    /// For each [`Face`], whether another block can rest on it.
    bears: [bool; 6],
    /// The step to the neighbour that holds it up.
    pub support: Option<IVec3>,
    /// The step to each further cell, and what is there.
    pub parts: Vec<(IVec3, BlockId)>,
    /// For a further cell, the step to the first, and what is there.
    pub whole: Option<(IVec3, BlockId)>,
    pub used: Option<BlockId>,
    pub stacks_into: Option<BlockId>,
}

impl State {
    /// The state of each of `blocks`. `defined` lists the spec's own, in its order.
    pub(super) fn of_all(
        blocks: &[Block],
        defined: &[Block],
        id: impl Fn(&String) -> BlockId,
    ) -> Vec<Self> {
        let index = |key: &String| usize::from(id(key).0);
        let mut states: Vec<_> = blocks.iter().map(|it| Self::alone(it, &id)).collect();
        for block in defined {
            let own = id(&block.key);
            states[index(&block.family)].family.push(own);
            for (step, part) in states[index(&block.key)].parts.clone() {
                let part = &mut states[usize::from(part.0)];
                (part.whole, part.support) = (Some((-step, own)), None);
                part.bears = part.bears.map(|it| it && block.used.is_none());
            }
        }
        states
    }

    /// The state that all paints share. The `first` is their base.
    pub(super) fn of_paint(paint: &Block, first: BlockId) -> Self {
        Self {
            family: vec![first],
            ..Self::alone(paint, |_| first)
        }
    }

    fn alone(block: &Block, id: impl Fn(&String) -> BlockId) -> Self {
        let is_air = id(&block.key) == BlockId::AIR;
        let boxes = match is_air {
            true => Vec::new(),
            false => block.shape.boxes(block.pose),
        };
        // What may move or vanish without being broken holds nothing up.
        let is_steady = block.collides && !block.is_replaceable() && block.used.is_none();
        let parts = block.parts.iter().map(|part| {
            let step = IVec3::from_array(part.at.map(i32::from));
            (block.pose.step(step), id(&part.state))
        });
        Self {
            base: id(&block.family),
            family: Vec::new(),
            bears: Face::ALL
                .map(|side| is_steady && (block.shape == Shape::Cube || cover(&boxes, side))),
            boxes,
            support: block.support.map(|it| block.pose.step(it.step())),
            parts: parts.collect(),
            whole: None,
            used: block.used.as_ref().map(&id),
            stacks_into: block.stacks_into.as_ref().map(&id),
        }
    }

    /// Whether it holds up the block that is one `step` from it.
    pub fn bears(&self, step: IVec3) -> bool {
        Face::towards(step).is_some_and(|side| self.bears[side as usize])
    }
}

/// To these, every paint is the white one.
impl Blocks {
    /// The default state of the block that `id` is a state of.
    pub fn base(&self, id: BlockId) -> BlockId {
        self.state(id).base
    }

    /// Every state of the block that `id` is a state of, the default one first.
    pub fn states(&self, id: BlockId) -> &[BlockId] {
        &self.state(self.base(id)).family
    }

    /// False for the further cells of a block of several cells, such as the top of a door.
    pub fn is_whole(&self, id: BlockId) -> bool {
        self.state(id).whole.is_none()
    }

    /// The boxes that `id` fills of the unit cell: one for a cube, and none for air.
    pub fn boxes(&self, id: BlockId) -> &[Aabb3d] {
        &self.state(id).boxes
    }

    /// Text that is the same for two sets of blocks if they collide, break and are placed alike.
    pub fn fingerprint(&self) -> String {
        let lines = self.defined().map(|(id, it)| {
            let flags = (it.collides, it.breakable, it.is_replaceable());
            format!("{} {flags:?} {:?}\n", it.key, self.state(id))
        });
        lines.collect()
    }

    pub(crate) fn state(&self, id: BlockId) -> &State {
        &self.table.states[usize::from(id.0).min(self.table.blocks.len())]
    }

    /// The state of the liquid `id` that has `fill`.
    pub(crate) fn filled(&self, id: BlockId, fill: Fill) -> Option<BlockId> {
        (self.states(id).iter().copied()).find(|&it| self[it].fill == fill)
    }
}
