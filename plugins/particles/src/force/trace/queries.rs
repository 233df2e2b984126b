//! Records what forces ask about their surroundings.

use std::array::from_fn;

use bevy::prelude::*;

use super::{Id, Loop, Node, Over, Tracer, ids_of};
use crate::{
    Around, Link, Neighbour, ParticleId, Reaction, Span, Struck, Surroundings,
    math::{Lanes, Mask, Num, Terms, Vector},
};

/// The texts that read the `Other` of this name.
macro_rules! fields_of {
    ($name:literal) => {
        [
            concat!($name, ".mass"),
            concat!($name, ".away[#]"),
            concat!($name, ".distance_squared"),
            concat!("motion_of(", $name, ".slot)[#]"),
            concat!("motion_of(", $name, ".slot).w"),
            concat!("note(", $name, ".slot, #u)"),
        ]
    };
}

impl<const IS_3D: bool> Tracer<'_, IS_3D> {
    fn widen(self, radius: f32) {
        let reach = &mut self.0.borrow_mut().reach.radius;
        *reach = reach.max(radius);
    }

    fn next_loop(self) -> Option<usize> {
        Some(self.0.borrow().trace.loops.len())
    }

    fn neighbour(
        self,
        [mass, away, distance, velocity, size, note]: [&'static str; 6],
    ) -> Neighbour<Self> {
        let inside = self.next_loop();
        let mass = self.input(mass, 0, inside);
        Neighbour {
            away: self.input_vector(away, inside),
            distance_squared: self.input(distance, 0, inside),
            velocity: self.input_vector(velocity, inside),
            size: self.input(size, 0, inside),
            mass: mass.abs(),
            is_pinned: mass.lt(Num::literal(self, 0.0)),
            notes: self.notes(note, inside),
        }
    }

    fn span(self, ends: [[&'static str; 6]; 2], is_joint: &'static str) -> Span<Self> {
        let value = self.add_node(Node {
            is_bool: true,
            inside: self.next_loop(),
            ..Node::new(is_joint, &[])
        });
        Span {
            ends: ends.map(|it| self.neighbour(it)),
            is_joint: Mask { lanes: self, value },
        }
    }

    /// Puts rows in the table, and returns the loop over them with one row's numbers.
    fn table<'r, const N: usize>(
        self,
        rows: impl ExactSizeIterator<Item = &'r [f32; N]>,
    ) -> (Over, [Num<Self>; N]) {
        let place = {
            let needs = &mut self.0.borrow_mut().needs;
            let place = [needs.rows.len(), rows.len(), needs.tallies.len()];
            needs.rows.extend(rows.flatten());
            place
        };
        let table = place.map(|it| self.constant(it as f32));
        let row = from_fn(|at| self.input("table_number(row + #u)", at as u32, self.next_loop()));
        (Over::Rows { width: N, table }, row)
    }

    fn end_loop<T: Terms<Self>>(
        self,
        over: Over,
        terms: T,
        condition: Option<Id>,
        reaction: Vec<Id>,
    ) -> T {
        let terms = ids_of(terms);
        let wave = {
            let nodes = &self.0.borrow().trace.nodes;
            let used = terms.iter().chain(&condition).chain(&reaction);
            used.map(|&it| nodes[it as usize].wave).max().unwrap_or(0)
        };
        let total = Node {
            total_of: self.next_loop(),
            wave: wave + 1,
            ..Node::new("0.0", &[])
        };
        let sums: Vec<_> = terms
            .iter()
            .map(|&term| (self.add_node(total), term))
            .collect();
        let mut totals = sums.iter().map(|&(value, _)| Num { lanes: self, value });
        let result = T::from_fn(&mut || totals.next().expect("there is a total for each term"));
        self.0.borrow_mut().trace.loops.push(Loop {
            over,
            condition,
            sums,
            reaction,
            wave,
        });
        result
    }
}

impl<const IS_3D: bool> Surroundings<Self> for Tracer<'_, IS_3D> {
    fn sum_rows<T: Terms<Self>, const N: usize>(
        &mut self,
        rows: &[[f32; N]],
        visit: impl Fn([Num<Self>; N]) -> T,
    ) -> T {
        let (over, row) = self.table(rows.iter());
        self.end_loop(over, visit(row), None, Vec::new())
    }

    fn exchange<T: Terms<Self>, const N: usize>(
        &mut self,
        rows: &[(Entity, [f32; N])],
        visit: impl Fn([Num<Self>; N]) -> (T, Reaction<Self>),
    ) -> T {
        let (over, row) = self.table(rows.iter().map(|(_, row)| row));
        self.0
            .borrow_mut()
            .needs
            .tallies
            .extend(rows.iter().map(|&(entity, _)| (entity, 0.0)));
        let (terms, reaction) = visit(row);
        let impulses = ids_of((
            reaction.impulse,
            reaction.angular_impulse,
            reaction.position,
        ));
        self.end_loop(over, terms, Some(reaction.touches.value), impulses)
    }

    fn report_hit(&mut self, struck: Struck, position: Vector<Self>, kick: Vector<Self>) {
        if self.0.borrow().reports_hits {
            let number = self.0.borrow().needs.struck.len();
            let hit = ids_of((Num::literal(*self, number as f32), position, kick));
            let recorder = &mut self.0.borrow_mut();
            recorder.needs.struck.push(struck);
            recorder.trace.hits.push(hit);
        }
    }

    fn start(&self) -> Vector<Self> {
        self.input_vector("me.place[#]", None)
    }

    fn is_solid(&self, position: Vector<Self>) -> Mask<Self> {
        self.0.borrow_mut().needs.solids = true;
        let value = self.truth("is_solid(vec3($, $, $))", &ids_of(position));
        Mask {
            lanes: *self,
            value,
        }
    }

    fn trail(&self, position: Vector<Self>) -> Vector<Self> {
        self.0.borrow_mut().needs.trail = true;
        self.call("trail_at(vec3($, $, $))[#]", &ids_of(position))
    }

    fn colour(&self) -> Vector<Self> {
        self.call("own_colour()[#]", &[])
    }

    fn random(&self, salt: u32) -> Num<Self> {
        self.input("random(#u)", salt, None)
    }

    fn is(&self, particle: ParticleId) -> Mask<Self> {
        // An `f32` holds only half of an index exactly.
        let halves =
            [particle.index >> 16, particle.index & 0xffff].map(|it| self.constant(it as f32));
        let value = self.truth("own_id() == (u32($) << 16u) + u32($)", &halves);
        Mask {
            lanes: *self,
            value,
        }
    }
}

impl<const IS_3D: bool> Around<Self> for Tracer<'_, IS_3D> {
    fn sum<T: Terms<Self>>(&mut self, radius: f32, visit: impl Fn(&Neighbour<Self>) -> T) -> T {
        if radius.is_nan() || radius <= 0.0 {
            return T::zero(*self);
        }
        self.widen(radius);
        let other = self.neighbour(fields_of!("other"));
        let is_near = other.distance_squared.lt(radius * radius);
        self.end_loop(
            Over::Neighbours,
            visit(&other),
            Some(is_near.value),
            Vec::new(),
        )
    }

    fn sum_touching<T: Terms<Self>>(
        &mut self,
        scale: f32,
        visit: impl Fn(&Neighbour<Self>) -> T,
    ) -> T {
        if scale.is_nan() || scale <= 0.0 {
            return T::zero(*self);
        }
        let size = self.0.borrow().extents.ordinary_size;
        self.widen(2.0 * size * scale);
        let touching = self.0.borrow().reach.touching.max(scale);
        self.0.borrow_mut().reach.touching = touching;
        let other = self.neighbour(fields_of!("other"));
        let span = (self.input("me.motion.w", 0, None) + other.size) * scale;
        let touches = other.distance_squared.lt(span.squared());
        self.end_loop(
            Over::Neighbours,
            visit(&other),
            Some(touches.value),
            Vec::new(),
        )
    }

    fn sum_spans<T: Terms<Self>>(
        &mut self,
        gap: f32,
        visit: impl Fn(&Span<Self>, &Span<Self>) -> (T, Mask<Self>),
    ) -> T {
        let longest = self.0.borrow().extents.longest_joint;
        if gap.is_nan() || gap < 0.0 || longest == 0.0 {
            return T::zero(*self);
        }
        self.0.borrow_mut().needs.joints = true;
        // The whole of this particle's joint, and half of the other, to its nearer end.
        self.widen(1.5 * longest + gap);
        let gap = [gap, gap + longest / 2.0].map(|it| self.constant(it));
        let mine = self.span([fields_of!("myself"), fields_of!("my_end")], "mine != LONE");
        let theirs = self.span(
            [fields_of!("other"), fields_of!("other_end")],
            "theirs != LONE",
        );
        let (terms, counts) = visit(&mine, &theirs);
        self.end_loop(Over::Spans(gap), terms, Some(counts.value), Vec::new())
    }

    fn sum_joined<T: Terms<Self>>(
        &mut self,
        visit: impl Fn(&Neighbour<Self>, &Link<Self>) -> (T, Mask<Self>),
    ) -> T {
        self.0.borrow_mut().needs.joints = true;
        let [length, stiffness, breaks_at] =
            [4, 5, 6].map(|word| self.input("table_number(joint + #u)", word, self.next_loop()));
        let (terms, breaks) = visit(
            &self.neighbour(fields_of!("other")),
            &Link {
                length,
                stiffness,
                breaks_at,
            },
        );
        self.end_loop(Over::Joints, terms, Some(breaks.value), Vec::new())
    }
}
