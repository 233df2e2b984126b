//! Runs forces on symbols instead of numbers. The record tells either runtime what the forces need,
//! and is what the GPU's shaders are written from.

mod queries;

use std::{array::from_fn, cell::RefCell};

use bevy::prelude::*;

use super::{Body, NOTES, Notes, Step};
use crate::{
    Struck,
    math::{Lanes, Num, Terms, Vector},
    store::Extents,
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
    /// The operands are the gap, and that with half the longest joint.
    Spans([Id; 2]),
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
    /// The impulse, the angular impulse and the position, if it is an exchange.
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
    /// For each blow to report, its place in [`Needs::struck`], its position and its kick.
    pub hits: Vec<Vec<Id>>,
    /// WGSL that nodes call.
    pub raw: Vec<String>,
}

/// What all stages need of a runtime.
#[derive(Debug, Default, Clone)]
pub(crate) struct Needs {
    /// Every `f32` that the forces brought. They are uniforms, so changing one compiles nothing.
    pub values: Vec<f32>,
    pub rows: Vec<f32>,
    /// The entity that each tally is for, and the seconds that one of its passes stands for.
    pub tallies: Vec<(Entity, f32)>,
    pub struck: Vec<Struck>,
    pub joints: bool,
    pub solids: bool,
    pub trail: bool,
    pub kills: bool,
    /// Whether only the GPU can run it.
    pub gpu: bool,
}

/// Which particles a search must find.
#[derive(Default, Clone, Copy)]
pub(crate) struct Reach {
    /// All within this distance, which is zero if there is no search.
    pub radius: f32,
    /// Where one is a giant, also those within this many times the two radii.
    pub touching: f32,
}

#[derive(Default)]
pub(crate) struct Recorder {
    pub trace: Trace,
    pub needs: Needs,
    pub extents: Extents,
    pub reports_hits: bool,
    /// The widest search so far.
    pub reach: Reach,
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
}

pub(crate) fn ids_of<L: Lanes<Float = Id>>(terms: impl Terms<L>) -> Vec<Id> {
    let ids = RefCell::new(Vec::new());
    let _ = terms.zip(terms, |term, _| {
        ids.borrow_mut().push(term.value);
        term
    });
    ids.into_inner()
}

impl Over {
    /// Whether it goes over what the search for neighbours finds.
    #[cfg(feature = "render")]
    pub fn searches(self) -> bool {
        matches!(self, Self::Neighbours | Self::Spans(_))
    }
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
