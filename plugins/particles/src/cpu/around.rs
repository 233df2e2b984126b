//! What one block's particles can see.

use bevy::prelude::*;
use fearless_simd::{Simd, prelude::*};

use super::{
    block::Block,
    lanes::{LANES, Wide, bits, set_lanes},
    search::Near,
    work::{Outcome, Shared},
};
use crate::{
    Around, Link, Neighbour, ParticleId, Reaction, Span, Struck, Surroundings,
    grid::shortest,
    hits::Blow,
    inlined,
    math::{Mask, Num, Terms, Vector},
    random_unit,
};

pub(super) struct View<'a, S: Simd, const IS_3D: bool> {
    pub lanes: Wide<S, IS_3D>,
    pub shared: &'a Shared<'a>,
    pub block: &'a Block,
    /// Its place among all blocks.
    pub block_at: usize,
    pub near: &'a [Near],
    /// The force's place among each block's notes.
    pub notes_at: usize,
    pub next_tally: usize,
    pub outcome: &'a mut Outcome,
}

impl<S: Simd, const IS_3D: bool> View<'_, S, IS_3D> {
    /// The particle in this `lane` of the block `at`, which lies `away` from each of the block's.
    #[inline(always)]
    pub fn neighbour(
        &self,
        at: usize,
        lane: usize,
        away: Vector<Wide<S, IS_3D>>,
    ) -> Neighbour<Wide<S, IS_3D>> {
        let (lanes, other) = (self.lanes, &self.shared.blocks[at]);
        let (mass, notes) = (
            lanes.splat(other.mass[lane]),
            self.shared.notes_of(at, self.notes_at),
        );
        Neighbour {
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
        }
    }

    /// Sums over the block's list. `visit` is also given zero, or infinity in the lanes that the
    /// entry is not for.
    #[inline(always)]
    fn sum_listed<T: Terms<Wide<S, IS_3D>>>(
        &self,
        visit: impl Fn(&Neighbour<Wide<S, IS_3D>>, Num<Wide<S, IS_3D>>) -> T,
    ) -> T {
        let (lanes, position) = (self.lanes, self.lanes.load_vector(&self.block.position));
        let (mut total, blocks, home) = (T::zero(lanes), self.shared.blocks, self.shared.home);
        // With no check that could leave the loop, the force's settings are read once, before it.
        let Some(last) = blocks.len().checked_sub(1) else {
            return total;
        };
        for near in self.near {
            let (at, lane) = ((near.slot() / LANES).min(last), near.slot() % LANES);
            let mut away = position - lanes.splat_vector(&blocks[at].position, lane);
            if near.image() != home {
                std::hint::cold_path();
                away = shortest(away, self.shared.plan.step.domain);
            }
            total = total.plus(visit(
                &self.neighbour(at, lane, away),
                lanes.zero_in(near.lanes()),
            ));
        }
        total
    }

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
        let mass = self.lanes.load(&self.block.mass).abs();
        for (entity, row) in rows {
            let (terms, reaction) = visit(self.splat_row(row));
            let touches = reaction.touches & living;
            if bits(touches) != 0 {
                total = total.plus(touches.keep(terms));
                let (linear, angular, touching) =
                    touches.keep((reaction.impulse, reaction.angular_impulse, mass));
                let sum = inlined!(|it: Num<Wide<S, IS_3D>>| it.value.reduce_sum());
                let tally = [
                    sum(linear.x),
                    sum(linear.y),
                    sum(linear.z),
                    sum(angular.x),
                    sum(angular.y),
                    sum(angular.z),
                    sum(touching),
                ];
                self.outcome.tallies.push((self.next_tally, tally));
                self.report_hit(
                    Struck::Body(*entity),
                    reaction.position,
                    -linear / mass.positive(),
                );
            }
            self.next_tally += 1;
        }
        total
    }

    #[inline(always)]
    fn report_hit(
        &mut self,
        struck: Struck,
        position: Vector<Wide<S, IS_3D>>,
        kick: Vector<Wide<S, IS_3D>>,
    ) {
        let Some(reports) = self.shared.plan.hits else {
            return;
        };
        let is_free = self.lanes.load(&self.block.mass).gt(0.0);
        let hard = bits(is_free & kick.length_squared().gt(reports.least_kick.powi(2)));
        if hard != 0 && self.outcome.blows.len() < reports.most as usize {
            let (position, kick) = (points(position), points(kick));
            self.outcome.blows.extend(set_lanes(hard).map(|lane| Blow {
                index: self.block.index[lane],
                struck,
                position: position(lane),
                kick: kick(lane),
            }));
        }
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
        let radius = radius.max(0.0);
        self.sum_listed(
            #[inline(always)]
            |other, unlisted| {
                (other.distance_squared + unlisted)
                    .lt(radius * radius)
                    .keep(visit(other))
            },
        )
    }

    #[inline(always)]
    fn sum_touching<T: Terms<Wide<S, IS_3D>>>(
        &mut self,
        scale: f32,
        visit: impl Fn(&Neighbour<Wide<S, IS_3D>>) -> T,
    ) -> T {
        let (size, scale) = (self.lanes.load(&self.block.size), scale.max(0.0));
        self.sum_listed(
            #[inline(always)]
            |other, unlisted| {
                let touches =
                    (other.distance_squared + unlisted).lt(((size + other.size) * scale).squared());
                touches.then(
                    #[inline(always)]
                    || visit(other),
                )
            },
        )
    }

    #[inline(always)]
    fn sum_spans<T: Terms<Wide<S, IS_3D>>>(
        &mut self,
        gap: f32,
        visit: impl Fn(&Span<Wide<S, IS_3D>>, &Span<Wide<S, IS_3D>>) -> (T, Mask<Wide<S, IS_3D>>),
    ) -> T {
        self.walk_spans(gap, visit)
    }

    #[inline(always)]
    fn sum_joined<T: Terms<Wide<S, IS_3D>>>(
        &mut self,
        visit: impl Fn(&Neighbour<Wide<S, IS_3D>>, &Link<Wide<S, IS_3D>>) -> (T, Mask<Wide<S, IS_3D>>),
    ) -> T {
        self.walk_joints(visit)
    }
}
