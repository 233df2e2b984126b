//! Runs forces on symbols instead of numbers. The record tells either runtime what the forces need,
//! and is what the GPU's shaders are written from.

use std::{array::from_fn, cell::RefCell};

use bevy::prelude::*;

use super::{Around, Body, Link, NOTES, Neighbour, Notes, Reaction, Step, Surroundings};
use crate::{
    ParticleId,
    math::{Lanes, Mask, Num, Terms, Vector},
};

/// A node's place in [`Trace::nodes`].
pub(crate) type Id = u32;

/// One value. A node comes after all that it is made from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    /// WGSL, in which each `$` stands for the next operand and `#` for `number`.
    pub text: &'static str,
    pub operands: [Option<Id>; 3],
    pub number: u32,
    pub is_bool: bool,
    /// The loop that it changes in.
    pub inside: Option<usize>,
    /// The loop that it is a result of.
    pub total_of: Option<usize>,
    /// How many loops must have ended, one after another, before it is known.
    pub wave: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Over {
    Neighbours,
    Joints,
    /// The operands are where the table starts, its rows, and its first tally.
    Rows {
        width: usize,
        table: [Id; 3],
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Loop {
    pub over: Over,
    /// Where the terms count. For joints: where they break instead.
    pub condition: Option<Id>,
    /// Each total, with its term.
    pub sums: Vec<(Id, Id)>,
    pub reaction: Vec<Id>,
    pub wave: u32,
}

/// What the forces compute in one stage.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Trace {
    pub nodes: Vec<Node>,
    pub loops: Vec<Loop>,
    /// The particle's position, velocity and signed mass afterwards, or else its notes.
    pub results: Vec<Id>,
    /// WGSL that nodes call.
    pub raw: Vec<String>,
}

/// What all stages need of a runtime.
#[derive(Debug, Default, Clone)]
pub(crate) struct Needs {
    /// Every `f32` that the forces brought. They are uniforms, so changing one compiles nothing.
    pub values: Vec<f32>,
    pub rows: Vec<f32>,
    /// The entity that each tally is for.
    pub tallies: Vec<Entity>,
    pub joints: bool,
    pub solids: bool,
    pub trail: bool,
    pub kills: bool,
    /// Whether only the GPU can run it.
    pub gpu: bool,
}

#[derive(Default)]
pub(crate) struct Recorder {
    pub trace: Trace,
    pub needs: Needs,
    /// The widest search so far.
    pub reach: f32,
    /// Where each of the current force's notes is kept, if it wrote it.
    pub notes: [Option<u32>; NOTES],
}

/// The [`Lanes`] that record.
#[derive(Clone, Copy)]
pub(crate) struct Tracer<'a, const IS_3D: bool>(pub &'a RefCell<Recorder>);

impl<const IS_3D: bool> Tracer<'_, IS_3D> {
    fn add_node(self, mut node: Node) -> Id {
        let nodes = &mut self.0.borrow_mut().trace.nodes;
        for operand in node
            .operands
            .into_iter()
            .flatten()
            .map(|it| nodes[it as usize])
        {
            node.inside = node.inside.or(operand.inside);
            node.wave = node.wave.max(operand.wave);
        }
        nodes.push(node);
        nodes.len() as Id - 1
    }

    fn float(self, text: &'static str, operands: &[Id]) -> Id {
        self.add_node(Node::new(text, operands))
    }

    fn truth(self, text: &'static str, operands: &[Id]) -> Id {
        self.add_node(Node {
            is_bool: true,
            ..Node::new(text, operands)
        })
    }

    fn input(self, text: &'static str, number: u32, inside: Option<usize>) -> Num<Self> {
        let value = self.add_node(Node {
            number,
            inside,
            ..Node::new(text, &[])
        });
        Num { lanes: self, value }
    }

    fn input_vector(self, text: &'static str, inside: Option<usize>) -> Vector<Self> {
        let [x, y, z] = from_fn(|axis| match axis == 2 && !IS_3D {
            true => Num::literal(self, 0.0),
            false => self.input(text, axis as u32, inside),
        });
        Vector::new(x, y, z)
    }

    /// A vector whose parts are `text` with the numbers 0, 1 and 2.
    pub fn call(self, text: &'static str, operands: &[Id]) -> Vector<Self> {
        let node = Node::new(text, operands);
        let [x, y, z] = [0, 1, 2].map(|number| Num {
            lanes: self,
            value: self.add_node(Node { number, ..node }),
        });
        Vector::new(x, y, z)
    }

    fn notes(self, text: &'static str, inside: Option<usize>) -> Notes<Self> {
        let kept = self.0.borrow().notes;
        kept.map(|at| {
            at.map_or_else(
                || Num::literal(self, 0.0),
                |at| self.input(text, at, inside),
            )
        })
    }

    /// The particle acted on, with the current force's notes.
    pub fn body(self, step: Step) -> Body<Self> {
        let mass = self.input("me.place.w", 0, None);
        Body {
            position: self.input_vector("me.place[#]", None),
            velocity: self.input_vector("me.motion[#]", None),
            size: self.input("me.motion.w", 0, None),
            mass: mass.abs(),
            is_pinned: mass.lt(Num::literal(self, 0.0)),
            notes: self.notes("note(me.slot, #u)", None),
            step,
        }
    }

    /// What the stage has come to so far.
    pub fn results<T: Terms<Self>>(self) -> T {
        let mut ids = self.0.borrow().trace.results.clone().into_iter();
        T::from_fn(&mut || match ids.next() {
            Some(value) => Num { lanes: self, value },
            None => Num::literal(self, 0.0),
        })
    }

    pub fn set_results(self, results: impl Terms<Self>) {
        self.0.borrow_mut().trace.results = ids_of(results);
    }

    fn next_loop(self) -> Option<usize> {
        Some(self.0.borrow().trace.loops.len())
    }

    fn neighbour(self) -> Neighbour<Self> {
        let inside = self.next_loop();
        let mass = self.input("other.mass", 0, inside);
        Neighbour {
            away: self.input_vector("other.away[#]", inside),
            distance_squared: self.input("other.distance_squared", 0, inside),
            velocity: self.input_vector("motion_of(other.slot)[#]", inside),
            size: self.input("motion_of(other.slot).w", 0, inside),
            mass: mass.abs(),
            is_pinned: mass.lt(Num::literal(self, 0.0)),
            notes: self.notes("note(other.slot, #u)", inside),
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

pub(crate) fn ids_of<L: Lanes<Float = Id>>(terms: impl Terms<L>) -> Vec<Id> {
    let ids = RefCell::new(Vec::new());
    let _ = terms.zip(terms, |term, _| {
        ids.borrow_mut().push(term.value);
        term
    });
    ids.into_inner()
}

impl Node {
    /// The text of a literal, whose bits are its number.
    pub const LITERAL: &str = "literal";

    fn new(text: &'static str, operands: &[Id]) -> Self {
        Self {
            text,
            operands: from_fn(|at| operands.get(at).copied()),
            number: 0,
            is_bool: false,
            inside: None,
            total_of: None,
            wave: 0,
        }
    }
}

macro_rules! operations {
    ($($make:ident $name:ident($($operand:ident),*) $text:literal;)*) => {$(
        fn $name(self, $($operand: Id),*) -> Id {
            self.$make($text, &[$($operand),*])
        }
    )*};
}

impl<const IS_3D: bool> Lanes for Tracer<'_, IS_3D> {
    type Float = Id;
    type Bool = Id;
    const IS_3D: bool = IS_3D;

    fn constant(self, value: f32) -> Id {
        let at = self.0.borrow().needs.values.len() as u32;
        self.0.borrow_mut().needs.values.push(value);
        self.input("job.values[# / 4][# % 4]", at, None).value
    }

    fn literal(self, value: f32) -> Id {
        self.input(Node::LITERAL, value.to_bits(), None).value
    }

    operations! {
        float add(a, b) "$ + $";
        float sub(a, b) "$ - $";
        float mul(a, b) "$ * $";
        float div(a, b) "$ / $";
        float min(a, b) "min($, $)";
        float max(a, b) "max($, $)";
        float neg(a) "-$";
        float abs(a) "abs($)";
        float floor(a) "floor($)";
        float sqrt(a) "sqrt($)";
        float inverse_sqrt(a) "inverseSqrt($)";
        float sin(a) "sin($)";
        float select(mask, yes, no) "choose($, $, $)";
        truth less(a, b) "$ < $";
        truth and(a, b) "$ & $";
        truth or(a, b) "$ | $";
        truth not(a) "!$";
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
            .extend(rows.iter().map(|(entity, _)| entity));
        let (terms, reaction) = visit(row);
        let impulses = ids_of((reaction.impulse, reaction.angular_impulse));
        self.end_loop(over, terms, Some(reaction.touches.value), impulses)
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
        let reach = self.0.borrow().reach.max(radius);
        self.0.borrow_mut().reach = reach;
        let other = self.neighbour();
        let is_near = other.distance_squared.lt(radius * radius);
        self.end_loop(
            Over::Neighbours,
            visit(&other),
            Some(is_near.value),
            Vec::new(),
        )
    }

    fn sum_joined<T: Terms<Self>>(
        &mut self,
        visit: impl Fn(&Neighbour<Self>, &Link<Self>) -> (T, Mask<Self>),
    ) -> T {
        self.0.borrow_mut().needs.joints = true;
        let [length, stiffness, breaks_at] =
            [4, 5, 6].map(|word| self.input("table_number(joint + #u)", word, self.next_loop()));
        let (terms, breaks) = visit(
            &self.neighbour(),
            &Link {
                length,
                stiffness,
                breaks_at,
            },
        );
        self.end_loop(Over::Joints, terms, Some(breaks.value), Vec::new())
    }
}
