//! One description of a component, which packs it, unpacks it and blends two states of it.

use std::f64::consts::TAU;

use bevy::prelude::*;

use super::NetId;

/// What sort of number a lane holds, which decides how its changes are coded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lane {
    /// Steps of a quantity that tends to keep its course.
    Rounded,
    /// The bits of a float.
    Exact,
    Discrete,
}

pub(crate) type ToId<'a> = &'a dyn Fn(Entity) -> Option<NetId>;
pub(crate) type ToEntity<'a> = &'a dyn Fn(NetId) -> Option<Entity>;

/// What a description comes to.
#[derive(Default)]
pub(super) struct Description {
    /// For each lane.
    pub sorts: Vec<Lane>,
    /// Each field's sort and precision, for the protocol's hash.
    pub signature: Vec<u8>,
}

pub(super) enum Mode<'a> {
    Describe(&'a mut Description),
    Pack(&'a mut [i32], ToId<'a>),
    /// A blend past 1 extrapolates.
    Unpack {
        from: &'a [i32],
        to: &'a [i32],
        blend: f64,
        entities: ToEntity<'a>,
    },
}

/// Given to the function of [`Replicate::fields`](crate::Replicate::fields), which must name the
/// same fields in the same order every time.
///
/// Floats, angles and rotations are interpolated; the other sorts change in one step. Whoever
/// predicts a component gets its floats unrounded.
pub struct Fields<'a> {
    mode: Mode<'a>,
    exact: bool,
    at: usize,
}

/// Two states of a field, and how far to go from the first to the second.
type Span<const N: usize> = ([i32; N], [i32; N], f64);

impl<'a> Fields<'a> {
    #[inline(always)]
    pub(super) fn new(mode: Mode<'a>, exact: bool) -> Self {
        Self { mode, exact, at: 0 }
    }

    /// Returns the field's states if they are to be unpacked.
    #[inline(always)]
    fn exchange<const N: usize>(
        &mut self,
        (sort, precision): (u8, f32),
        lane: Lane,
        pack: impl FnOnce(ToId) -> [i32; N],
    ) -> Option<Span<N>> {
        let place = self.at..self.at + N;
        self.at += N;
        match &mut self.mode {
            Mode::Pack(lanes, ids) => lanes.get_mut(place)?.copy_from_slice(&pack(*ids)),
            Mode::Unpack {
                from, to, blend, ..
            } => {
                let read = |lanes: &[i32]| lanes.get(place.clone())?.try_into().ok();
                return Some((read(from)?, read(to)?, *blend));
            }
            Mode::Describe(description) => {
                description.sorts.extend([lane; N]);
                description.signature.extend([sort, N as u8]);
                description.signature.extend(precision.to_le_bytes());
            }
        }
        None
    }

    /// Floats that are sent unrounded. A spectator blends them, with `mix`, instead of predicting.
    #[inline(always)]
    fn unrounded<const N: usize>(
        &mut self,
        values: &mut [f32; N],
        mix: impl FnOnce([f32; N], [f32; N], f32) -> [f32; N],
    ) {
        let pack = |_: ToId| values.map(|it| it.to_bits() as i32);
        if let Some((from, to, blend)) = self.exchange((b'x', 0.0), Lane::Exact, pack) {
            let [start, end] = [from, to].map(|lanes| lanes.map(|it| f32::from_bits(it as u32)));
            *values = if from == to || blend == 1.0 {
                end
            } else {
                mix(start, end, blend as f32)
            };
        }
    }

    #[inline(always)]
    fn floats<const N: usize>(&mut self, values: &mut [f32; N], step: f32) {
        if self.exact {
            return self.unrounded(values, |from, to, blend| {
                std::array::from_fn(|axis| from[axis].lerp(to[axis], blend))
            });
        }
        let size = f64::from(step);
        let pack = |_: ToId| values.map(|it| nearest(f64::from(it) * size.recip()));
        if let Some((from, to, blend)) = self.exchange((b'f', step), Lane::Rounded, pack) {
            let lane = |axis: usize| f64::from(from[axis]).lerp(to[axis].into(), blend);
            *values = std::array::from_fn(|axis| (lane(axis) * size) as f32);
        }
    }

    /// Rounded to a multiple of `step`, up to two thousand million steps from zero.
    #[inline]
    pub fn float(&mut self, value: &mut f32, step: f32) {
        self.floats(std::array::from_mut(value), step);
    }

    /// Two of [`Self::float`].
    #[inline]
    pub fn vec2(&mut self, value: &mut Vec2, step: f32) {
        self.floats::<2>(value.as_mut(), step);
    }

    /// Three of [`Self::float`].
    #[inline]
    pub fn vec3(&mut self, value: &mut Vec3, step: f32) {
        self.floats::<3>(value.as_mut(), step);
    }

    /// Radians, rounded to one of 2^`bits` directions from −π up to π, and interpolated the short
    /// way round. `bits` is from 2 to 24.
    #[inline]
    pub fn angle(&mut self, value: &mut f32, bits: u32) {
        if self.exact {
            return self.unrounded(std::array::from_mut(value), |[from], [to], blend| {
                [from + Rot2::radians(to - from).as_radians() * blend]
            });
        }
        let spare = 32 - bits.clamp(2, 24);
        let wrap = |steps: i64| (steps as i32) << spare >> spare;
        let per_radian = f64::from(1 << (32 - spare)) / TAU;
        let pack = |_: ToId| {
            let steps = f64::from(*value) * per_radian;
            [wrap((steps + 0.5_f64.copysign(steps)) as i64)]
        };
        if let Some(([from], [to], blend)) = self.exchange((b'a', bits as f32), Lane::Rounded, pack)
        {
            let turn = wrap(i64::from(to) - i64::from(from));
            let steps = match blend {
                1.0 => f64::from(to),
                _ => f64::from(from) + f64::from(turn) * blend,
            };
            *value = (steps / per_radian) as f32;
        }
    }

    /// Its three smallest components, in `bits` bits each, from 4 to 24. Twelve are within 0.1°.
    #[inline]
    pub fn rotation(&mut self, value: &mut Quat, bits: u32) {
        if self.exact {
            let mut parts = value.to_array();
            self.unrounded(&mut parts, |from, to, blend| {
                Quat::from_array(from)
                    .slerp(Quat::from_array(to), blend)
                    .normalize()
                    .to_array()
            });
            return *value = Quat::from_array(parts);
        }
        let scale = f64::from(1 << bits.clamp(4, 24)) * std::f64::consts::FRAC_1_SQRT_2;
        let pack = |_: ToId| pack_rotation(*value, scale);
        if let Some((from, to, blend)) = self.exchange((b'r', bits as f32), Lane::Rounded, pack) {
            let end = unpack_rotation(to, scale);
            *value = match from == to || blend == 1.0 {
                true => end,
                false => unpack_rotation(from, scale)
                    .slerp(end, blend as f32)
                    .normalize(),
            };
        }
    }

    /// A whole number of up to 64 bits. One that changes by little costs little.
    #[inline]
    pub fn integer<T: Copy + Into<i128> + TryFrom<i128>>(&mut self, value: &mut T) {
        let whole: i128 = (*value).into();
        let lanes = match size_of::<T>() {
            ..=4 => (self.exchange((b'i', 0.0), Lane::Discrete, |_| [whole as i32]))
                .map(|span| (i128::from(stepped(span)[0]), 32)),
            _ => (self.exchange((b'i', 0.0), Lane::Discrete, |_| {
                [whole as i32, (whole >> 32) as i32]
            }))
            .map(stepped)
            .map(|[low, high]| (i128::from(high) << 32 | i128::from(low as u32), 64)),
        };
        // An unsigned number with its top bit set was packed as a negative one.
        if let Some((signed, width)) = lanes
            && let Ok(unpacked) =
                T::try_from(signed).or_else(|_| T::try_from(signed + (1 << width)))
        {
            *value = unpacked;
        }
    }

    /// Yes or no.
    #[inline]
    pub fn flag(&mut self, value: &mut bool) {
        if let Some(span) = self.exchange((b'b', 0.0), Lane::Discrete, |_| [i32::from(*value)]) {
            *value = stepped(span) != [0];
        }
    }

    /// Another replicated entity. On a client it is `None` while that one is out of sight.
    #[inline]
    pub fn entity(&mut self, value: &mut Option<Entity>) {
        let pack = |ids: ToId| [value.and_then(ids).unwrap_or_default().0 as i32];
        if let Some(span) = self.exchange((b'e', 0.0), Lane::Discrete, pack)
            && let Mode::Unpack { entities, .. } = self.mode
        {
            *value = entities(NetId(stepped(span)[0] as u32));
        }
    }
}

#[inline]
fn stepped<const N: usize>((from, to, blend): Span<N>) -> [i32; N] {
    if blend < 1.0 { from } else { to }
}

/// `round` is a library call on plain x86-64. NaN gives 0.
#[inline]
fn nearest(value: f64) -> i32 {
    (value + 0.5_f64.copysign(value)) as i32
}

/// Which component is largest, counted from W so that the identity is all zeros, and the others.
#[inline]
fn pack_rotation(rotation: Quat, scale: f64) -> [i32; 4] {
    let [x, y, z, w] = rotation.to_array();
    let parts = [w, x, y, z];
    let largest = Vec4::from(parts).abs().max_position();
    let scale = scale.copysign(parts[largest].into());
    let other = |offset: usize| nearest(f64::from(parts[(largest + offset) % 4]) * scale);
    [largest as i32, other(1), other(2), other(3)]
}

fn unpack_rotation([largest, others @ ..]: [i32; 4], scale: f64) -> Quat {
    let [a, b, c] = others.map(|it| (f64::from(it) / scale) as f32);
    let mut parts = [(1.0 - a * a - b * b - c * c).max(0.0).sqrt(), a, b, c];
    parts.rotate_right(largest as usize % 4);
    let [w, x, y, z] = parts;
    Quat::from_xyzw(x, y, z, w).normalize()
}
