//! What one block's particles can see of joints: their own, and those that pass near.

use bevy::prelude::*;
use fearless_simd::Simd;

use super::{
    around::View,
    block::Block,
    lanes::{LANES, Row, Wide, bits, set_lanes},
    work::Shared,
};
use crate::{
    Link, Neighbour, Span,
    force::NOTES,
    grid::shortest,
    math::{Mask, Terms},
};

impl<S: Simd, const IS_3D: bool> View<'_, S, IS_3D> {
    /// Each lane of `others`, as seen from the same lane of the block.
    #[inline(always)]
    fn abreast(&self, others: &Block, notes: &[Row; NOTES]) -> Neighbour<Wide<S, IS_3D>> {
        let step = self.shared.plan.step;
        let other = others.body(self.lanes, notes, step);
        let away = shortest(
            self.lanes.load_vector(&self.block.position) - other.position,
            step.domain,
        );
        Neighbour {
            away,
            distance_squared: away.length_squared(),
            velocity: other.velocity,
            size: other.size,
            mass: other.mass,
            is_pinned: other.is_pinned,
            notes: other.notes,
        }
    }

    /// The particle in `slot`, unless it is dead.
    #[inline(always)]
    fn living_in(&self, slot: usize) -> Option<Neighbour<Wide<S, IS_3D>>> {
        let (at, lane, lanes) = (slot / LANES, slot % LANES, self.lanes);
        let other = self
            .shared
            .blocks
            .get(at)
            .filter(|it| it.mass[lane] != 0.0)?;
        let away =
            lanes.load_vector(&self.block.position) - lanes.splat_vector(&other.position, lane);
        Some(self.neighbour(at, lane, shortest(away, self.shared.plan.step.domain)))
    }

    #[inline(always)]
    pub fn walk_joints<T: Terms<Wide<S, IS_3D>>>(
        &mut self,
        visit: impl Fn(&Neighbour<Wide<S, IS_3D>>, &Link<Wide<S, IS_3D>>) -> (T, Mask<Wide<S, IS_3D>>),
    ) -> T {
        let (lanes, shared) = (self.lanes, self.shared);
        let (mut walk, mut total) = (JointWalk::new(shared, self.block), T::zero(lanes));
        while walk.advance(shared, self.block, self.notes_at) {
            let [length, stiffness, breaks_at] = &walk.links;
            let link = Link {
                length: lanes.load(length),
                stiffness: lanes.load(stiffness),
                breaks_at: lanes.load(breaks_at),
            };
            let (terms, breaks) = visit(&self.abreast(&walk.others, &walk.notes), &link);
            let (present, breaks) = (walk.others.living(lanes), bits(breaks));
            total = total.plus(lanes.mask(present & !breaks).keep(terms));
            if present & breaks != 0 {
                self.outcome
                    .broken
                    .extend(set_lanes(present & breaks).map(|lane| walk.current[lane]));
            }
        }
        total
    }

    /// `spans.wgsl` does the same.
    #[inline(always)]
    pub fn walk_spans<T: Terms<Wide<S, IS_3D>>>(
        &self,
        gap: f32,
        visit: impl Fn(&Span<Wide<S, IS_3D>>, &Span<Wide<S, IS_3D>>) -> (T, Mask<Wide<S, IS_3D>>),
    ) -> T {
        let (lanes, shared) = (self.lanes, self.shared);
        let mut total = T::zero(lanes);
        if shared.plan.extents.longest_joint == 0.0 || gap.is_nan() || gap < 0.0 {
            return total;
        }
        let notes = shared.notes_of(self.block_at, self.notes_at);
        let myself = self.abreast(self.block, notes);
        let mut walk = JointWalk::new(shared, self.block);
        let (mut my_end, mut my_ends, mut present, mut is_lone) =
            (myself, self.block.index, u8::MAX, true);
        loop {
            let mine = Span {
                ends: [myself, my_end],
                is_joint: lanes.mask(u8::MAX * u8::from(!is_lone)),
            };
            // From the middle of this span to the nearer end of another that touches it.
            let reach = (my_end.distance() * 0.5 + (gap + shared.plan.extents.longest_joint / 2.0))
                .squared();
            for near in self.near.iter().filter(|it| it.lanes() & present != 0) {
                let slot = near.slot();
                let Some(other) = self.living_in(slot) else {
                    continue;
                };
                let listed = near.lanes()
                    & present
                    & bits((other.away - my_end.away * 0.5).length_squared().lt(reach));
                if listed == 0 {
                    continue;
                }
                let index = shared.blocks[slot / LANES].index[slot % LANES];
                let holding = shared.joints.of(index).filter(|(_, it)| it.stiffness > 0.0);
                let ends = holding.map(|(_, it)| it.ends[1 - it.side(index)]);
                for end in ends.chain((!is_lone).then_some(index)) {
                    let Some(mut other_end) = self.living_in(shared.slots[end as usize] as usize)
                    else {
                        continue;
                    };
                    // Each joint is met from its nearer end.
                    let is_nearer = match index <= end {
                        true => !other_end.distance_squared.lt(other.distance_squared),
                        false => other.distance_squared.lt(other_end.distance_squared),
                    };
                    other_end.away =
                        other.away + shortest(other_end.away - other.away, shared.plan.step.domain);
                    other_end.distance_squared = other_end.away.length_squared();
                    let lengths = my_end.distance() + (other.away - other_end.away).length();
                    let between_middles = (other.away + other_end.away - my_end.away).length();
                    let candidates =
                        listed & bits(is_nearer & between_middles.lt(lengths + 2.0 * gap));
                    if candidates == 0 {
                        continue;
                    }
                    let theirs = Span {
                        ends: [other, other_end],
                        is_joint: lanes.mask(u8::MAX * u8::from(end != index)),
                    };
                    let (terms, counts) = visit(&mine, &theirs);
                    let strangers = set_lanes(candidates & bits(counts)).filter(|&lane| {
                        !are_kin(
                            shared,
                            [self.block.index[lane], my_ends[lane]],
                            [index, end],
                        )
                    });
                    total = total.plus(
                        lanes
                            .mask(strangers.map(|lane| 1 << lane).sum())
                            .keep(terms),
                    );
                }
            }
            if !walk.advance(shared, self.block, self.notes_at) {
                return total;
            }
            (my_end, my_ends, is_lone) = (
                self.abreast(&walk.others, &walk.notes),
                walk.others.index,
                false,
            );
            present = walk.others.living(lanes) & bits(lanes.load(&walk.links[1]).gt(0.0));
        }
    }
}

fn are_kin(shared: &Shared, mine: [u32; 2], theirs: [u32; 2]) -> bool {
    mine.iter().any(|&a| {
        theirs
            .iter()
            .any(|&b| a == b || shared.joints.find(a, b).is_some())
    })
}

/// Goes down the joint lists of a block's particles, all abreast.
struct JointWalk {
    current: [u32; LANES],
    next: [u32; LANES],
    /// The particle at the other end of each current joint. Its mass is zero where there is none.
    others: Block,
    notes: [Row; NOTES],
    links: [Row; 3],
}

impl JointWalk {
    fn new(shared: &Shared, block: &Block) -> Self {
        let first = |index: u32| shared.joints.first.get(index as usize).copied();
        let next = block
            .index
            .map(|index| first(index).unwrap_or(crate::store::NONE));
        Self {
            current: next,
            next,
            others: Block::EMPTY,
            notes: default(),
            links: default(),
        }
    }

    /// Returns whether any particle had another joint.
    fn advance(&mut self, shared: &Shared, block: &Block, notes_at: usize) -> bool {
        let mut any = false;
        (self.current, self.others.mass) = (self.next, [0.0; LANES]);
        for lane in 0..LANES {
            let Some(joint) = shared.joints.records.get(self.current[lane] as usize) else {
                continue;
            };
            let side = joint.side(block.index[lane]);
            (self.next[lane], any) = (joint.next[side], true);
            let slot = shared.slots[joint.ends[1 - side] as usize] as usize;
            let Some(other) = shared.blocks.get(slot / LANES) else {
                continue;
            };
            self.others
                .set(lane, joint.ends[1 - side], other.get(slot % LANES));
            for (note, from) in self
                .notes
                .iter_mut()
                .zip(shared.notes_of(slot / LANES, notes_at))
            {
                note[lane] = from[slot % LANES];
            }
            for (link, value) in
                self.links
                    .iter_mut()
                    .zip([joint.length, joint.stiffness, joint.breaks_at])
            {
                link[lane] = value;
            }
        }
        any
    }
}
