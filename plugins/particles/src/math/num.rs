use std::{
    f32::consts::FRAC_PI_2,
    ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, MulAssign, Neg, Not, Sub, SubAssign},
};

use super::{Lanes, Terms};

/// One number of each particle in hand.
#[derive(Clone, Copy)]
pub struct Num<L: Lanes> {
    /// How it is computed.
    pub lanes: L,
    /// Its value in those terms.
    pub value: L::Float,
}

/// True or false for each particle in hand. Combine masks with `&`, `|` and `!`.
#[derive(Clone, Copy)]
pub struct Mask<L: Lanes> {
    /// How it is computed.
    pub lanes: L,
    /// Its value in those terms.
    pub value: L::Bool,
}

/// A [`Num`], or an `f32` that stands for the same number in every lane.
pub trait Operand<L: Lanes>: Copy {
    /// It as a [`Num`].
    fn num(self, lanes: L) -> Num<L>;
}

impl<L: Lanes> Operand<L> for Num<L> {
    #[inline(always)]
    fn num(self, _: L) -> Self {
        self
    }
}

impl<L: Lanes> Operand<L> for f32 {
    #[inline(always)]
    fn num(self, lanes: L) -> Num<L> {
        let value = lanes.constant(self);
        Num { lanes, value }
    }
}

macro_rules! unary {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[must_use]
        pub fn $name(self) -> Self {
            self.with(self.lanes.$name(self.value))
        }
    )*};
}

impl<L: Lanes> Num<L> {
    /// A number that no setting changes.
    #[inline(always)]
    pub fn literal(lanes: L, value: f32) -> Self {
        let value = lanes.literal(value);
        Self { lanes, value }
    }

    #[inline(always)]
    fn with(self, value: L::Float) -> Self {
        Self { value, ..self }
    }

    unary! {
        /// Without its sign.
        abs
        /// Rounded down.
        floor
        /// The square root.
        sqrt
        /// One over the square root.
        inverse_sqrt
        /// The sine, of radians.
        sin
    }

    /// The cosine, of radians.
    #[inline(always)]
    #[must_use]
    pub fn cos(self) -> Self {
        (self + FRAC_PI_2).sin()
    }

    /// Times itself.
    #[inline(always)]
    #[must_use]
    pub fn squared(self) -> Self {
        self * self
    }

    /// Kept above zero by a hair, so that it can be divided by.
    #[inline(always)]
    #[must_use]
    pub fn positive(self) -> Self {
        self.max(Self::literal(self.lanes, 1e-30))
    }

    /// The lesser of the two.
    #[inline(always)]
    #[must_use]
    pub fn min(self, other: impl Operand<L>) -> Self {
        self.with(self.lanes.min(self.value, other.num(self.lanes).value))
    }

    /// The greater of the two.
    #[inline(always)]
    #[must_use]
    pub fn max(self, other: impl Operand<L>) -> Self {
        self.with(self.lanes.max(self.value, other.num(self.lanes).value))
    }

    /// Kept from `least` to `most`.
    #[inline(always)]
    #[must_use]
    pub fn clamp(self, least: impl Operand<L>, most: impl Operand<L>) -> Self {
        self.max(least).min(most)
    }

    /// Where it is less than `other`.
    #[inline(always)]
    pub fn lt(self, other: impl Operand<L>) -> Mask<L> {
        let lanes = self.lanes;
        let value = lanes.less(self.value, other.num(lanes).value);
        Mask { lanes, value }
    }

    /// Where it is greater than `other`.
    #[inline(always)]
    pub fn gt(self, other: impl Operand<L>) -> Mask<L> {
        other.num(self.lanes).lt(self)
    }
}

macro_rules! arithmetic {
    ($($operator:ident $name:ident $($assigner:ident $assign:ident)?;)*) => {$(
        impl<L: Lanes> $operator for Num<L> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                self.with(self.lanes.$name(self.value, other.value))
            }
        }

        impl<L: Lanes> $operator<f32> for Num<L> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: f32) -> Self {
                self.$name(other.num(self.lanes))
            }
        }

        impl<L: Lanes> $operator<Num<L>> for f32 {
            type Output = Num<L>;

            #[inline(always)]
            fn $name(self, other: Num<L>) -> Num<L> {
                self.num(other.lanes).$name(other)
            }
        }

        $(impl<L: Lanes, O: Operand<L>> $assigner<O> for Num<L> {
            #[inline(always)]
            fn $assign(&mut self, other: O) {
                *self = (*self).$name(other.num(self.lanes));
            }
        })?
    )*};
}
arithmetic! {
    Add add AddAssign add_assign;
    Sub sub SubAssign sub_assign;
    Mul mul MulAssign mul_assign;
    Div div;
}

impl<L: Lanes> Neg for Num<L> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.with(self.lanes.neg(self.value))
    }
}

impl<L: Lanes> Mask<L> {
    /// `yes` where true, and `no` elsewhere.
    #[inline(always)]
    pub fn select(self, yes: impl Operand<L>, no: impl Operand<L>) -> Num<L> {
        let (yes, no) = (yes.num(self.lanes), no.num(self.lanes));
        yes.with(self.lanes.select(self.value, yes.value, no.value))
    }

    /// Like [`Self::select`], for vectors and tuples.
    #[inline(always)]
    pub fn choose<T: Terms<L>>(self, yes: T, no: T) -> T {
        yes.zip(
            no,
            #[inline(always)]
            |yes, no| self.select(yes, no),
        )
    }

    /// Like [`Self::keep`], but the CPU skips `make` when it is false for all its particles.
    #[inline(always)]
    pub fn then<T: Terms<L>>(self, make: impl FnOnce() -> T) -> T {
        if self.lanes.any(self.value) {
            self.keep(make())
        } else {
            T::zero(self.lanes)
        }
    }

    /// `terms` where true, and zero elsewhere, even if they are not finite there.
    #[inline(always)]
    pub fn keep<T: Terms<L>>(self, terms: T) -> T {
        let zero = Num::literal(self.lanes, 0.0);
        terms.zip(
            terms,
            #[inline(always)]
            |term, _| self.select(term, zero),
        )
    }
}

impl<L: Lanes> BitAnd for Mask<L> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        let value = self.lanes.and(self.value, other.value);
        Self { value, ..self }
    }
}

impl<L: Lanes> BitOr for Mask<L> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        let value = self.lanes.or(self.value, other.value);
        Self { value, ..self }
    }
}

impl<L: Lanes> Not for Mask<L> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        let value = self.lanes.not(self.value);
        Self { value, ..self }
    }
}
