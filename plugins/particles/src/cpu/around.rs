//! What one block's particles can see.

use bevy::prelude::*;
use fearless_simd::{Simd, prelude::*};

use super::{
    block::Block,
    lanes::{LANES, Row, Wide, bits},
    search::{HOME, Near},
    work::{Outcome, Shared},
};
use crate::{
    Around, Link, Neighbour, ParticleId, Reaction, Surroundings,
    force::NOTES,
    grid::wrap,
    inlined,
    math::{Mask, Num, Terms, Vector},
    random_unit,
};

pub(super) struct View<'a, S: Simd, const IS_3D: bool> {
    pub lanes: Wide<S, IS_3D>,
    pub shared: &'a Shared<'a>,
    pub block: &'a Block,
    pub near: &'a [Near],
    /// The force's place among each block's notes.
    pub notes_at: usize,
    pub next_tally: usize,
    pub outcome: &'a mut Outcome,
}

impl<S: Simd, const IS_3D: bool> View<'_, S, IS_3D> {
    #[inline(always)]
    fn vector_from(&self, mut each: impl FnMut(usize) -> Vec3) -> Vector<Wide<S, IS_3D>> {
        let [mut x, mut y, mut z] = [[0.0; LANES]; 3];
        for lane in 0..LANES {
            [x[lane], y[lane], z[lane]] = each(lane).to_array();
        }
        Vector::new(
            self.lanes.load(&x),
            self.lanes.load(&y),
            self.lanes.load(&z),
        )
    }

    #[inline(always)]
    fn splat_row<const N: usize>(&self, row: &[f32; N]) -> [Num<Wide<S, IS_3D>>; N] {
        let mut numbers = [self.lanes.splat(0.0); N];
        for (number, &value) in numbers.iter_mut().zip(row) {
            *number = self.lanes.splat(value);
        }
        numbers
    }
}

#[inline(always)]
fn points<S: Simd, const IS_3D: bool>(vector: Vector<Wide<S, IS_3D>>) -> impl Fn(usize) -> Vec3 {
    let [x, y, z] = [
        vector.x.value.to_array(),
        vector.y.value.to_array(),
        vector.z.value.to_array(),
    ];
    move |lane| Vec3::new(x[lane], y[lane], if IS_3D { z[lane] } else { 0.0 })
}

impl<S: Simd, const IS_3D: bool> Surroundings<Wide<S, IS_3D>> for View<'_, S, IS_3D> {
    #[inline(always)]
    fn sum_rows<T: Terms<Wide<S, IS_3D>>, const N: usize>(
        &mut self,
        rows: &[[f32; N]],
        visit: impl Fn([Num<Wide<S, IS_3D>>; N]) -> T,
    ) -> T {
        let mut total = T::zero(self.lanes);
        for row in rows {
            total = total.plus(visit(self.splat_row(row)));
        }
        total
    }

    #[inline(always)]
    fn exchange<T: Terms<Wide<S, IS_3D>>, const N: usize>(
        &mut self,
        rows: &[(Entity, [f32; N])],
        visit: impl Fn([Num<Wide<S, IS_3D>>; N]) -> (T, Reaction<Wide<S, IS_3D>>),
    ) -> T {
        let (mut total, living) = (
            T::zero(self.lanes),
            self.lanes.mask(self.block.living(self.lanes)),
        );
        for (_, row) in rows {
            let (terms, reaction) = visit(self.splat_row(row));
            let touches = reaction.touches & living;
            if bits(touches) != 0 {
                total = total.plus(touches.keep(terms));
                let (linear, angular) = touches.keep((reaction.impulse, reaction.angular_impulse));
                let sum = inlined!(|it: Vector<Wide<S, IS_3D>>| {
                    Vec3::new(
                        it.x.value.reduce_sum(),
                        it.y.value.reduce_sum(),
                        it.z.value.reduce_sum(),
                    )
                });
                self.outcome
                    .tallies
                    .push((self.next_tally, [sum(linear), sum(angular)]));
            }
            self.next_tally += 1;
        }
        total
    }

    #[inline(always)]
    fn start(&self) -> Vector<Wide<S, IS_3D>> {
        self.lanes.load_vector(&self.block.position)
    }

    #[inline(always)]
    fn is_solid(&self, position: Vector<Wide<S, IS_3D>>) -> Mask<Wide<S, IS_3D>> {
        let point = points(position);
        let mut solid = 0;
        for lane in 0..LANES {
            solid |= u8::from(self.shared.solids.holds(point(lane))) << lane;
        }
        self.lanes.mask(solid)
    }

    #[inline(always)]
    fn trail(&self, position: Vector<Wide<S, IS_3D>>) -> Vector<Wide<S, IS_3D>> {
        let point = points(position);
        self.vector_from(
            #[inline(always)]
            |lane| self.shared.trail.colour_at(point(lane)),
        )
    }

    #[inline(always)]
    fn colour(&self) -> Vector<Wide<S, IS_3D>> {
        self.vector_from(|lane| {
            let record = self.shared.records.get(self.block.index[lane] as usize);
            Srgba::from_u8_array(record.map_or([0; 4], |it| it.look.colour)).to_vec3()
        })
    }

    #[inline(always)]
    fn random(&self, salt: u32) -> Num<Wide<S, IS_3D>> {
        let mut row = [0.0; LANES];
        for (value, &index) in row.iter_mut().zip(&self.block.index) {
            *value = random_unit(self.shared.seed, index, salt);
        }
        self.lanes.load(&row)
    }

    #[inline(always)]
    fn is(&self, particle: ParticleId) -> Mask<Wide<S, IS_3D>> {
        let same =
            (0..LANES).map(|lane| u8::from(self.block.index[lane] == particle.index) << lane);
        self.lanes.mask(same.sum())
    }
}

impl<S: Simd, const IS_3D: bool> Around<Wide<S, IS_3D>> for View<'_, S, IS_3D> {
    #[inline(always)]
    fn sum<T: Terms<Wide<S, IS_3D>>>(
        &mut self,
        radius: f32,
        visit: impl Fn(&Neighbour<Wide<S, IS_3D>>) -> T,
    ) -> T {
        let (lanes, shared) = (self.lanes, self.shared);
        let (position, radius) = (lanes.load_vector(&self.block.position), radius.max(0.0));
        let (mut total, blocks, shifts) = (T::zero(lanes), shared.blocks, shared.shifts);
        // With no check that could leave the loop, the force's settings are read once, before it.
        let Some(last) = blocks.len().checked_sub(1) else {
            return total;
        };
        for near in self.near {
            let (at, lane) = ((near.slot() / LANES).min(last), near.slot() % LANES);
            let (other, notes) = (&blocks[at], shared.notes_of(at, self.notes_at));
            let mut away = position - lanes.splat_vector(&other.position, lane);
            if near.image() != HOME {
                std::hint::cold_path();
                away -= shifts[near.image()];
            }
            let mass = lanes.splat(other.mass[lane]);
            let neighbour = Neighbour {
                away,
                distance_squared: away.length_squared(),
                velocity: lanes.splat_vector(&other.velocity, lane),
                size: lanes.splat(other.size[lane]),
                mass: mass.abs(),
                is_pinned: mass.lt(0.0),
                notes: [
                    lanes.splat(notes[0][lane]),
                    lanes.splat(notes[1][lane]),
                    lanes.splat(notes[2][lane]),
                ],
            };
            let counts =
                (neighbour.distance_squared + lanes.zero_in(near.lanes())).lt(radius * radius);
            total = total.plus(counts.keep(visit(&neighbour)));
        }
        total
    }

    #[inline(always)]
    fn sum_joined<T: Terms<Wide<S, IS_3D>>>(
        &mut self,
        visit: impl Fn(&Neighbour<Wide<S, IS_3D>>, &Link<Wide<S, IS_3D>>) -> (T, Mask<Wide<S, IS_3D>>),
    ) -> T {
        let (lanes, shared) = (self.lanes, self.shared);
        let mut walk = JointWalk::new(shared, self.block);
        let mut total = T::zero(lanes);
        while walk.advance(shared, self.block, self.notes_at) {
            let other = walk.others.body(lanes, &walk.notes, shared.plan.step);
            let mut away = lanes.load_vector(&self.block.position) - other.position;
            if let Some(size) = shared
                .plan
                .step
                .domain
                .filter(|it| it.wraps)
                .map(|it| it.size)
            {
                let nearest = inlined!(|part, size: f32| wrap(part, -size / 2.0, size));
                away = Vector::new(
                    nearest(away.x, size.x),
                    nearest(away.y, size.y),
                    nearest(away.z, size.z),
                );
            }
            let neighbour = Neighbour {
                away,
                distance_squared: away.length_squared(),
                velocity: other.velocity,
                size: other.size,
                mass: other.mass,
                is_pinned: other.is_pinned,
                notes: other.notes,
            };
            let [length, stiffness, breaks_at] = &walk.links;
            let link = Link {
                length: lanes.load(length),
                stiffness: lanes.load(stiffness),
                breaks_at: lanes.load(breaks_at),
            };
            let (terms, breaks) = visit(&neighbour, &link);
            let (present, breaks) = (walk.others.living(lanes), bits(breaks));
            total = total.plus(lanes.mask(present & !breaks).keep(terms));
            if present & breaks != 0 {
                let broken = (0..LANES).filter(|lane| (present & breaks) >> lane & 1 == 1);
                self.outcome
                    .broken
                    .extend(broken.map(|lane| walk.current[lane]));
            }
        }
        total
    }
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
            self.others.set(lane, 0, other.get(slot % LANES));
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
