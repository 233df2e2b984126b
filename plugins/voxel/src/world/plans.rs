//! What placing, breaking and using a block would change. A client and its server work out the same.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{EditError, RayHit, VoxelWorld};
use crate::{BlockId, blocks::Pose, mesh::Face};

/// Breaking follows lost support no further once it has this many cells.
const MAX_BROKEN: usize = 256;

/// Cells to set together, the aimed one first.
pub type Plan = Vec<(IVec3, BlockId)>;

/// Where and how someone aims as they place a block. Any values are safe.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
pub struct Placing {
    /// The block that is aimed at.
    pub against: IVec3,
    /// The step out through the face that is aimed at.
    pub normal: IVec3,
    /// The point that is aimed at.
    pub point: Vec3,
    /// The way that they look.
    pub look: Vec3,
}

impl Placing {
    /// The aim along `ray`, which met `hit`.
    pub fn new(hit: &RayHit, ray: Ray3d) -> Self {
        Self {
            against: hit.position,
            normal: hit.normal,
            point: ray.get_point(hit.distance),
            look: *ray.direction,
        }
    }
}

impl VoxelWorld {
    /// The cells that placing `block` fills, in the state that the aim asks for, or `None` if there
    /// is no room or no support. Bodies are not considered: see [`Self::would_obstruct`].
    pub fn plan_placing(&self, block: BlockId, placing: Placing) -> Option<Plan> {
        self.blocks.get(block).filter(|_| block != BlockId::AIR)?;
        let (block, against) = (self.blocks.base(block), placing.against);
        let aimed = (self.block_within(against)).filter(|&it| self.blocks[it].can_be_aimed_at())?;
        if self.blocks[aimed].is_replaceable() {
            let from_above = Placing {
                normal: IVec3::Y,
                ..placing
            };
            // A plant put in place of its like would cost an item and change nothing.
            return self
                .plan_at(against, block, from_above)
                .filter(|_| self.blocks.base(aimed) != block);
        }
        let side = Face::towards(placing.normal)?;
        match self.blocks.state(block).stacks_into {
            Some(stack) if self.blocks.base(aimed) == block && self.is_hollow(aimed, side) => {
                Some(vec![(against, stack)])
            }
            _ => self.plan_at(against + placing.normal, block, placing),
        }
    }

    /// The cells that turn to air when the block at `position` is broken: that one, the rest of its
    /// block, and what loses its support, to about 256 cells. Empty outside the loaded world.
    pub fn plan_breaking(&self, position: IVec3) -> Plan {
        let mut broken = self.cells_of(position);
        let mut next = 0;
        while let Some(&cell) = broken.get(next).filter(|_| broken.len() < MAX_BROKEN) {
            next += 1;
            for step in Face::ALL.map(Face::normal) {
                let rests_on_it = |it| self.blocks.state(it).support == Some(-step);
                if self.block_within(cell + step).is_some_and(rests_on_it)
                    && !broken.contains(&(cell + step))
                {
                    broken.extend(self.cells_of(cell + step));
                }
            }
        }
        broken.into_iter().map(|it| (it, BlockId::AIR)).collect()
    }

    /// The cells that change when the block at `position` is used, as a door opens or shuts.
    pub fn plan_using(&self, position: IVec3) -> Option<Plan> {
        let (first, block) = self.whole_at(position)?;
        let mut plan = self.laid_out(first, self.blocks.state(block).used?);
        // A part that a command has removed is not made again.
        let present = self.cells_of(position);
        plan.retain(|(cell, _)| present.contains(cell));
        plan.sort_by_key(|&(cell, _)| cell != position);
        Some(plan)
    }

    /// Sets every cell of `plan`, or none.
    pub fn apply_plan(&mut self, plan: &[(IVec3, BlockId)]) -> Result<(), EditError> {
        for &(position, block) in plan {
            self.check_edit(position, block)?;
        }
        for &(position, block) in plan {
            self.set_block(position, block)?;
        }
        Ok(())
    }

    /// The block at a position that can be edited.
    pub(crate) fn block_within(&self, position: IVec3) -> Option<BlockId> {
        self.check_bounds(position).ok()?;
        self.block(position)
    }

    /// Whether `block` stops short of one side of its cell.
    fn is_hollow(&self, block: BlockId, side: Face) -> bool {
        let normal = side.normal().as_vec3a();
        let reach = |corner: Vec3A| (corner - 0.5).dot(normal);
        (self.blocks.boxes(block).iter()).all(|it| reach(it.min).max(reach(it.max)) < 0.5)
    }

    /// Tries the state that rests on the aimed face, and then the default one.
    fn plan_at(&self, cell: IVec3, block: BlockId, placing: Placing) -> Option<Plan> {
        let Placing { normal, look, .. } = placing;
        let flipped = normal.y < 0 || normal.y == 0 && placing.point.y - cell.y as f32 > 0.5;
        let facing = |way: Vec3| {
            let turns = Pose::turns_towards(way);
            let states = self.blocks.states(block).iter().copied();
            states.filter(move |&id| {
                let state = &self.blocks[id];
                (!state.turns || state.pose.turns == turns)
                    && (!state.flips || state.pose.flipped == flipped)
            })
        };
        let to_wall = (normal.y == 0).then(|| -normal.as_vec3());
        let resting = facing(to_wall.unwrap_or(look))
            .find(|&id| self.blocks.state(id).support == Some(-normal));
        let states = resting.into_iter().chain(facing(look).next());
        (states.filter(|&state| self.is_supported(cell, state)))
            .map(|state| self.laid_out(cell, state))
            .find(|plan| plan.iter().all(|&(cell, _)| self.has_room(cell)))
    }

    fn has_room(&self, cell: IVec3) -> bool {
        (self.block_within(cell)).is_some_and(|it| self.blocks[it].is_replaceable())
    }

    fn is_supported(&self, cell: IVec3, state: BlockId) -> bool {
        self.blocks.state(state).support.is_none_or(|step| {
            (self.block(cell + step)).is_some_and(|it| self.blocks.state(it).bears(-step))
        })
    }

    fn laid_out(&self, first: IVec3, state: BlockId) -> Plan {
        let cells = [(IVec3::ZERO, state)].into_iter();
        (cells.chain(self.blocks.state(state).parts.iter().copied()))
            .map(|(step, block)| (first + step, block))
            .collect()
    }

    /// The first cell of the block at `position`, and what is there. A stray part stands alone.
    fn whole_at(&self, position: IVec3) -> Option<(IVec3, BlockId)> {
        let block = self.block_within(position)?;
        let whole = (self.blocks.state(block).whole)
            .map(|(step, whole)| (position + step, whole))
            .filter(|&(first, whole)| self.block(first) == Some(whole));
        Some(whole.unwrap_or((position, block)))
    }

    /// Every cell of the block at `position`, that one first.
    fn cells_of(&self, position: IVec3) -> Vec<IVec3> {
        let whole = self.whole_at(position).into_iter();
        let mut cells: Vec<_> = (whole.flat_map(|(first, block)| self.laid_out(first, block)))
            .filter(|&(cell, block)| self.block(cell) == Some(block))
            .map(|(cell, _)| cell)
            .collect();
        cells.sort_by_key(|&cell| cell != position);
        cells
    }
}
