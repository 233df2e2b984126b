//! The numbers that forces are written in. The same code computes on SIMD lanes and writes WGSL.
//!
//! A [`Num`] is one number of each of several particles at once, so there is no `if` on it: compare
//! to get a [`Mask`], and [`Mask::select`]. Plain `f32` and `Vec3` mix in freely.

mod num;
mod vector;

pub use num::{Mask, Num, Operand};
pub use vector::{Vector, VectorOperand};

/// A closure that is always inlined, for a `let`, where Rust allows no attribute.
#[macro_export]
macro_rules! inlined {
    ($($closure:tt)*) => {
        ::core::convert::identity(#[inline(always)] $($closure)*)
    };
}

/// A way to compute. Forces are generic over it and call only [`Num`]'s methods.
#[expect(
    missing_docs,
    reason = "each method is the operation of that name on `Num` or `Mask`"
)]
pub trait Lanes: Copy {
    /// What a [`Num`] holds.
    type Float: Copy;
    /// What a [`Mask`] holds.
    type Bool: Copy;
    /// In two dimensions, Z is zero and costs nothing.
    const IS_3D: bool;

    fn constant(self, value: f32) -> Self::Float;
    /// A constant that no setting changes, which a shader may therefore hold in its text.
    #[inline(always)]
    fn literal(self, value: f32) -> Self::Float {
        self.constant(value)
    }
    fn add(self, a: Self::Float, b: Self::Float) -> Self::Float;
    fn sub(self, a: Self::Float, b: Self::Float) -> Self::Float;
    fn mul(self, a: Self::Float, b: Self::Float) -> Self::Float;
    fn div(self, a: Self::Float, b: Self::Float) -> Self::Float;
    fn min(self, a: Self::Float, b: Self::Float) -> Self::Float;
    fn max(self, a: Self::Float, b: Self::Float) -> Self::Float;
    fn neg(self, a: Self::Float) -> Self::Float;
    fn abs(self, a: Self::Float) -> Self::Float;
    fn floor(self, a: Self::Float) -> Self::Float;
    fn sqrt(self, a: Self::Float) -> Self::Float;
    fn inverse_sqrt(self, a: Self::Float) -> Self::Float;
    fn sin(self, a: Self::Float) -> Self::Float;
    fn less(self, a: Self::Float, b: Self::Float) -> Self::Bool;
    fn and(self, a: Self::Bool, b: Self::Bool) -> Self::Bool;
    fn or(self, a: Self::Bool, b: Self::Bool) -> Self::Bool;
    fn not(self, a: Self::Bool) -> Self::Bool;
    /// Whether the mask may be true in any lane.
    #[inline(always)]
    fn any(self, _: Self::Bool) -> bool {
        true
    }
    fn select(self, mask: Self::Bool, yes: Self::Float, no: Self::Float) -> Self::Float;
}

/// Numbers that can be summed or chosen between as one: a [`Num`], a [`Vector`], or a
/// tuple of such.
pub trait Terms<L: Lanes>: Copy {
    /// Takes each number from `next`, in order.
    fn from_fn(next: &mut impl FnMut() -> Num<L>) -> Self;

    /// All zeros.
    #[inline(always)]
    fn zero(lanes: L) -> Self {
        let zero = Num::literal(lanes, 0.0);
        Self::from_fn(&mut || zero)
    }

    /// Adds each number to its counterpart in `other`.
    #[inline(always)]
    #[must_use]
    fn plus(self, other: Self) -> Self {
        self.zip(
            other,
            #[inline(always)]
            |a, b| a + b,
        )
    }

    /// Combines each number with its counterpart in `other`, in order.
    #[must_use]
    fn zip(self, other: Self, combine: impl Fn(Num<L>, Num<L>) -> Num<L> + Copy) -> Self;
}

impl<L: Lanes> Terms<L> for Num<L> {
    #[inline(always)]
    fn from_fn(next: &mut impl FnMut() -> Num<L>) -> Self {
        next()
    }

    #[inline(always)]
    fn zip(self, other: Self, combine: impl Fn(Self, Self) -> Self + Copy) -> Self {
        combine(self, other)
    }
}

impl<L: Lanes> Terms<L> for Vector<L> {
    #[inline(always)]
    fn from_fn(next: &mut impl FnMut() -> Num<L>) -> Self {
        Self::new(next(), next(), next())
    }

    #[inline(always)]
    fn zip(self, other: Self, combine: impl Fn(Num<L>, Num<L>) -> Num<L> + Copy) -> Self {
        Self::new(
            combine(self.x, other.x),
            combine(self.y, other.y),
            combine(self.z, other.z),
        )
    }
}

macro_rules! tuple_terms {
    ($($part:ident $at:tt),*) => {
        impl<L: Lanes, $($part: Terms<L>),*> Terms<L> for ($($part,)*) {
            #[inline(always)]
            fn from_fn(next: &mut impl FnMut() -> Num<L>) -> Self {
                ($($part::from_fn(next),)*)
            }

            #[inline(always)]
            fn zip(self, other: Self, combine: impl Fn(Num<L>, Num<L>) -> Num<L> + Copy) -> Self {
                ($(self.$at.zip(other.$at, combine),)*)
            }
        }
    };
}
tuple_terms!(A 0, B 1);
tuple_terms!(A 0, B 1, C 2);
tuple_terms!(A 0, B 1, C 2, D 3);
tuple_terms!(A 0, B 1, C 2, D 3, E 4);
