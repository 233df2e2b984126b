//! Eight particles at a time, in whatever vector instructions the CPU has.
//!
//! Nothing here is fused or approximate, so every instruction set gives the same bits.

use std::f32::consts::{PI, TAU};

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use crate::math::{Lanes, Mask, Num, Vector};

pub(super) const LANES: usize = 8;

/// One number of each of a block's particles.
pub(super) type Row = [f32; LANES];

#[derive(Clone, Copy)]
pub(super) struct Wide<S, const IS_3D: bool>(pub S);

impl<S: Simd, const IS_3D: bool> Wide<S, IS_3D> {
    #[inline(always)]
    pub fn load(self, row: &Row) -> Num<Self> {
        Num {
            lanes: self,
            value: f32x8::load_array_ref(self.0, row),
        }
    }

    #[inline(always)]
    pub fn load_vector(self, [x, y, z]: &[Row; 3]) -> Vector<Self> {
        Vector::new(
            self.load(x),
            self.load(y),
            self.load(if IS_3D { z } else { &[0.0; LANES] }),
        )
    }

    #[inline(always)]
    pub fn store_vector(self, vector: Vector<Self>, [x, y, z]: &mut [Row; 3]) {
        (*x, *y) = (vector.x.value.to_array(), vector.y.value.to_array());
        if IS_3D {
            *z = vector.z.value.to_array();
        }
    }

    #[inline(always)]
    pub fn splat(self, value: f32) -> Num<Self> {
        Num::literal(self, value)
    }

    /// One particle's vector in every lane.
    #[inline(always)]
    pub fn splat_vector(self, [x, y, z]: &[Row; 3], lane: usize) -> Vector<Self> {
        Vector::new(
            self.splat(x[lane]),
            self.splat(y[lane]),
            self.splat(if IS_3D { z[lane] } else { 0.0 }),
        )
    }

    /// Zero in the lanes whose bit is set, and infinity in the rest.
    #[inline(always)]
    pub fn zero_in(self, bits: u8) -> Num<Self> {
        #[repr(align(32))]
        struct Table([Row; 256]);
        static TABLE: Table = {
            let (mut rows, mut at) = ([[0.0; LANES]; 256], 0);
            while at < 256 * LANES {
                if (at / LANES) >> (at % LANES) & 1 == 0 {
                    rows[at / LANES][at % LANES] = f32::INFINITY;
                }
                at += 1;
            }
            Table(rows)
        };
        self.load(&TABLE.0[usize::from(bits)])
    }

    #[inline(always)]
    pub fn mask(self, bits: u8) -> Mask<Self> {
        self.zero_in(bits).lt(1.0)
    }
}

/// A bit for each lane.
#[inline(always)]
pub(super) fn bits<S: Simd, const IS_3D: bool>(mask: Mask<Wide<S, IS_3D>>) -> u8 {
    mask.value.to_bitmask() as u8
}

/// The lanes whose bit is set.
pub(super) fn set_lanes(bits: u8) -> impl Iterator<Item = usize> {
    (0..LANES).filter(move |lane| bits >> lane & 1 == 1)
}

macro_rules! operations {
    ($($name:ident($($operand:ident: $kind:ident),*) -> $result:ident = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $($operand: Self::$kind),*) -> Self::$result {
            $body
        }
    )*};
}

impl<S: Simd, const IS_3D: bool> Lanes for Wide<S, IS_3D> {
    type Float = f32x8<S>;
    type Bool = mask32x8<S>;
    const IS_3D: bool = IS_3D;

    #[inline(always)]
    fn constant(self, value: f32) -> f32x8<S> {
        f32x8::splat(self.0, value)
    }

    #[inline(always)]
    fn inverse_sqrt(self, a: f32x8<S>) -> f32x8<S> {
        self.constant(1.0) / a.sqrt()
    }

    #[inline(always)]
    fn any(self, mask: mask32x8<S>) -> bool {
        mask.any_true()
    }

    /// Taylor's series on a quarter turn, which is good to a few parts in ten million.
    #[inline(always)]
    fn sin(self, a: f32x8<S>) -> f32x8<S> {
        let within_half = a - (a * TAU.recip()).round_ties_even() * TAU;
        let x = within_half.abs().min(self.constant(PI) - within_half.abs());
        let mut series = self.constant(1.0);
        for power in [10.0_f32, 8.0, 6.0, 4.0, 2.0] {
            series = self.constant(1.0) - series * (x * x) * (power * (power + 1.0)).recip();
        }
        (series * x).copysign(within_half)
    }

    operations! {
        add(a: Float, b: Float) -> Float = a + b;
        sub(a: Float, b: Float) -> Float = a - b;
        mul(a: Float, b: Float) -> Float = a * b;
        div(a: Float, b: Float) -> Float = a / b;
        min(a: Float, b: Float) -> Float = a.min(b);
        max(a: Float, b: Float) -> Float = a.max(b);
        neg(a: Float) -> Float = -a;
        abs(a: Float) -> Float = a.abs();
        floor(a: Float) -> Float = a.floor();
        sqrt(a: Float) -> Float = a.sqrt();
        less(a: Float, b: Float) -> Bool = a.simd_lt(b);
        and(a: Bool, b: Bool) -> Bool = a & b;
        or(a: Bool, b: Bool) -> Bool = a | b;
        not(a: Bool) -> Bool = !a;
        select(mask: Bool, yes: Float, no: Float) -> Float = mask.select(yes, no);
    }
}

/// Evaluates `$body` with `$lanes` as the widest [`Wide`] for two dimensions or three.
macro_rules! with_lanes {
    ($is_3d:expr, $lanes:ident => $body:expr) => {
        match $is_3d {
            true => fearless_simd::dispatch!(fearless_simd::Level::new(), simd => {
                let $lanes = $crate::cpu::lanes::Wide::<_, true>(simd);
                $body
            }),
            false => fearless_simd::dispatch!(fearless_simd::Level::new(), simd => {
                let $lanes = $crate::cpu::lanes::Wide::<_, false>(simd);
                $body
            }),
        }
    };
}
pub(super) use with_lanes;
