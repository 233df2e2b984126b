use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use bevy::math::Vec3;

use super::{Lanes, Num, Operand};

/// One vector of each particle in hand. In two dimensions, `z` is ignored.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the axes")]
pub struct Vector<L: Lanes> {
    pub x: Num<L>,
    pub y: Num<L>,
    pub z: Num<L>,
}

/// A [`Vector`], or a `Vec3` that stands for the same vector in every lane.
pub trait VectorOperand<L: Lanes>: Copy {
    /// It as a [`Vector`].
    fn vector(self, lanes: L) -> Vector<L>;
}

impl<L: Lanes> VectorOperand<L> for Vector<L> {
    #[inline(always)]
    fn vector(self, _: L) -> Self {
        self
    }
}

impl<L: Lanes> VectorOperand<L> for Vec3 {
    #[inline(always)]
    fn vector(self, lanes: L) -> Vector<L> {
        Vector::new(self.x.num(lanes), self.y.num(lanes), self.z.num(lanes))
    }
}

impl<L: Lanes> Vector<L> {
    /// The vector with these parts.
    #[inline(always)]
    pub fn new(x: Num<L>, y: Num<L>, z: Num<L>) -> Self {
        Self { x, y, z }
    }

    /// Changes each part.
    #[inline(always)]
    #[must_use]
    pub fn map(self, mut change: impl FnMut(Num<L>) -> Num<L>) -> Self {
        Self::new(change(self.x), change(self.y), change(self.z))
    }

    /// Each part times its counterpart.
    #[inline(always)]
    #[must_use]
    pub fn scaled(self, by: impl VectorOperand<L>) -> Self {
        let by = by.vector(self.x.lanes);
        Self::new(self.x * by.x, self.y * by.y, self.z * by.z)
    }

    /// The dot product.
    #[inline(always)]
    pub fn dot(self, other: impl VectorOperand<L>) -> Num<L> {
        let Self { x, y, z } = self.scaled(other);
        if L::IS_3D { x + y + z } else { x + y }
    }

    /// The cross product. It uses `z` in two dimensions too.
    #[inline(always)]
    #[must_use]
    pub fn cross(self, other: impl VectorOperand<L>) -> Self {
        let Self { x, y, z } = other.vector(self.x.lanes);
        Self::new(
            self.y * z - self.z * y,
            self.z * x - self.x * z,
            self.x * y - self.y * x,
        )
    }

    /// The square of the length.
    #[inline(always)]
    pub fn length_squared(self) -> Num<L> {
        self.dot(self)
    }

    /// The length.
    #[inline(always)]
    pub fn length(self) -> Num<L> {
        self.length_squared().positive().sqrt()
    }

    /// One over the length, which is finite even for a zero vector.
    #[inline(always)]
    pub fn inverse_length(self) -> Num<L> {
        self.length_squared().positive().inverse_sqrt()
    }

    /// The same direction with length 1. A zero vector stays zero.
    #[inline(always)]
    #[must_use]
    pub fn direction(self) -> Self {
        self * self.inverse_length()
    }

    /// Shortened, if need be, to the length `most`.
    #[inline(always)]
    #[must_use]
    pub fn clamp_length(self, most: impl Operand<L>) -> Self {
        self * (self.inverse_length() * most.num(self.x.lanes)).min(1.0)
    }
}

macro_rules! with_vectors {
    ($($operator:ident $name:ident $assigner:ident $assign:ident;)*) => {$(
        impl<L: Lanes, O: VectorOperand<L>> $operator<O> for Vector<L> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: O) -> Self {
                let Self { x, y, z } = other.vector(self.x.lanes);
                Self::new(self.x.$name(x), self.y.$name(y), self.z.$name(z))
            }
        }

        impl<L: Lanes, O: VectorOperand<L>> $assigner<O> for Vector<L> {
            #[inline(always)]
            fn $assign(&mut self, other: O) {
                *self = (*self).$name(other);
            }
        }
    )*};
}
with_vectors! {
    Add add AddAssign add_assign;
    Sub sub SubAssign sub_assign;
}

impl<L: Lanes, O: Operand<L>> Mul<O> for Vector<L> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: O) -> Self {
        let factor = factor.num(self.x.lanes);
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl<L: Lanes, O: Operand<L>> MulAssign<O> for Vector<L> {
    #[inline(always)]
    fn mul_assign(&mut self, factor: O) {
        *self = *self * factor;
    }
}

impl<L: Lanes, O: Operand<L>> Div<O> for Vector<L> {
    type Output = Self;

    #[inline(always)]
    fn div(self, divisor: O) -> Self {
        self * (1.0 / divisor.num(self.x.lanes))
    }
}

impl<L: Lanes> Neg for Vector<L> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}
