//! Gradients and curves that are edited as points and read from a table.

use std::{fmt, sync::Arc};

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// The entries of a table, evenly spaced from 0 to 1.
pub const LOOKUP_ENTRIES: usize = 256;
/// A file's ramp or curve with more points is refused.
const MAX_POINTS: usize = 256;

/// Colours from 0 to 1, blended in Oklab. As a setting it is written `[(0.0, "#ff8800"), …]`.
///
/// ```
/// use bevy::color::{Color, palettes::css};
/// use playfield_core::ColourRamp;
///
/// let flame = ColourRamp::new([(0.0, css::YELLOW), (1.0, css::RED)]);
/// assert!(flame.sample(0.1).green > flame.sample(0.9).green);
/// ```
#[derive(Reflect, Clone, Debug, PartialEq, Deref)]
#[reflect(opaque, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ColourRamp(Lookup<Srgba, LinearRgba>);

/// A number from 0 to 1, on a smooth line through its points that never overshoots them. As a
/// setting it is written `[(0.0, 1.0), …]`, and the field's `Limits` hold for its heights.
#[derive(Reflect, Clone, Debug, PartialEq, Deref)]
#[reflect(opaque, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NumberCurve(Lookup<f32, f32>);

/// Points, and the table that was baked from them.
#[derive(Clone)]
pub struct Lookup<Point, Entry> {
    points: Vec<(f32, Point)>,
    table: Arc<[Entry; LOOKUP_ENTRIES]>,
}

impl<Point: Copy + Default, Entry: Copy + StableInterpolate> Lookup<Point, Entry> {
    /// `between` is given the sorted points, the first of a pair, and the way from it to the next.
    fn bake(
        points: impl IntoIterator<Item = (f32, Point)>,
        between: fn(&[(f32, Point)], usize, f32) -> Entry,
    ) -> Self {
        let mut points: Vec<_> = (points.into_iter())
            .map(|(at, it)| (if at.is_nan() { 0.0 } else { at.clamp(0.0, 1.0) }, it))
            .collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        if points.is_empty() {
            points.push(default());
        }
        let table = std::array::from_fn(|entry| {
            let at = entry as f32 / (LOOKUP_ENTRIES - 1) as f32;
            let first = points.partition_point(|it| it.0 <= at).saturating_sub(1);
            let (from, to) = (points[first].0, neighbour(&points, first, 1).0);
            let way = if to > from {
                (at - from).max(0.0) / (to - from)
            } else {
                0.0
            };
            between(&points, first, way)
        });
        Self {
            points,
            table: Arc::new(table),
        }
    }

    /// Its points, in order.
    pub fn points(&self) -> &[(f32, Point)] {
        &self.points
    }

    /// Its table, such as to hand to a shader.
    pub fn table(&self) -> &[Entry; LOOKUP_ENTRIES] {
        &self.table
    }

    /// Its value at `at`, which is held between 0 and 1.
    pub fn sample(&self, at: f32) -> Entry {
        let place = at.clamp(0.0, 1.0) * (LOOKUP_ENTRIES - 1) as f32;
        let entry = (place as usize).min(LOOKUP_ENTRIES - 2);
        self.table[entry].interpolate_stable(&self.table[entry + 1], place - entry as f32)
    }
}

impl<Point: PartialEq, Entry> PartialEq for Lookup<Point, Entry> {
    fn eq(&self, other: &Self) -> bool {
        self.points == other.points
    }
}

impl<Point: fmt::Debug, Entry> fmt::Debug for Lookup<Point, Entry> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.points.fmt(formatter)
    }
}

fn neighbour<T: Copy>(points: &[T], of: usize, step: isize) -> T {
    points[of.saturating_add_signed(step).min(points.len() - 1)]
}

fn read_points<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Vec<(f32, T)>, D::Error> {
    let points = Vec::<(f32, T)>::deserialize(from)?;
    let is_sound = (1..=MAX_POINTS).contains(&points.len())
        && points.iter().all(|it| (0.0..=1.0).contains(&it.0));
    let fault = || {
        D::Error::custom(format!(
            "it needs 1 to {MAX_POINTS} points, each placed from 0 to 1"
        ))
    };
    is_sound.then_some(points).ok_or_else(fault)
}

impl ColourRamp {
    /// A ramp through `stops`, whose colours are rounded to eight bits.
    pub fn new(stops: impl IntoIterator<Item = (f32, Srgba)>) -> Self {
        let stops = stops
            .into_iter()
            .map(|(at, it)| (at, Srgba::from_u8_array(it.to_u8_array())));
        Self(Lookup::bake(stops, |stops, first, way| {
            let [from, to] = [0, 1].map(|step| Oklaba::from(neighbour(stops, first, step).1));
            LinearRgba::from_vec4(
                LinearRgba::from(from.mix(&to, way))
                    .to_vec4()
                    .max(Vec4::ZERO),
            )
        }))
    }
}

impl Default for ColourRamp {
    fn default() -> Self {
        Self::new([(0.0, Srgba::BLACK), (1.0, Srgba::WHITE)])
    }
}

impl Serialize for ColourRamp {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let stops: Vec<_> = self
            .points()
            .iter()
            .map(|(at, it)| (at, it.to_hex()))
            .collect();
        stops.serialize(to)
    }
}

impl<'de> Deserialize<'de> for ColourRamp {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let stops = read_points::<D, String>(from)?
            .into_iter()
            .map(|(at, hex)| {
                let colour = Srgba::hex(&hex)
                    .map_err(|_| D::Error::custom(format!("`{hex}` is not like #ff8800")))?;
                Ok((at, colour))
            });
        Ok(Self::new(stops.collect::<Result<Vec<_>, _>>()?))
    }
}

impl NumberCurve {
    /// A curve through `points`.
    pub fn new(points: impl IntoIterator<Item = (f32, f32)>) -> Self {
        Self(Lookup::bake(points, |points, first, way| {
            let [before, from, to, after] =
                [-1, 0, 1, 2].map(|step| neighbour(points, first, step));
            let slope =
                |a: (f32, f32), b: (f32, f32)| (b.0 > a.0).then(|| (b.1 - a.1) / (b.0 - a.0));
            let own = slope(from, to).unwrap_or(0.0);
            // The harmonic mean of the slopes on both sides keeps a cubic within its ends.
            let rise = |other: Option<f32>| match other.unwrap_or(own) {
                other if other * own > 0.0 => 2.0 / (own.recip() + other.recip()) * (to.0 - from.0),
                _ => 0.0,
            };
            let [a, b] = [
                from.1 + rise(slope(before, from)) / 3.0,
                to.1 - rise(slope(to, after)) / 3.0,
            ];
            let middle = a.lerp(b, way);
            let [left, right] = [
                from.1.lerp(a, way).lerp(middle, way),
                middle.lerp(b.lerp(to.1, way), way),
            ];
            left.lerp(right, way)
        }))
    }
}

impl Default for NumberCurve {
    fn default() -> Self {
        Self::new([(0.0, 0.0), (1.0, 1.0)])
    }
}

impl Serialize for NumberCurve {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.points().serialize(to)
    }
}

impl<'de> Deserialize<'de> for NumberCurve {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        read_points(from).map(Self::new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    #[test]
    fn a_curve_meets_its_points_and_stays_between_them() {
        let mut rng = Rng::new(5);
        for _ in 0..200 {
            let points = [0.0, 0.2, 0.4, 0.8, 1.0].map(|at| (at, rng.unit() * 10.0));
            let curve = NumberCurve::new(points.into_iter().rev());
            for pair in points.windows(2) {
                assert!((curve.sample(pair[0].0) - pair[0].1).abs() < 1e-3);
                let (least, most) = (pair[0].1.min(pair[1].1), pair[0].1.max(pair[1].1));
                let height = curve.sample(pair[0].0.lerp(pair[1].0, rng.unit()));
                assert!((least - 1e-3..=most + 1e-3).contains(&height));
            }
        }
        assert!((NumberCurve::default().sample(0.3) - 0.3).abs() < 1e-5);
        assert_eq!(
            NumberCurve::new([(0.5, 2.0)]).table(),
            &[2.0; LOOKUP_ENTRIES]
        );
    }

    #[test]
    fn a_ramp_holds_its_end_colours_and_survives_being_written() {
        let ramp = ColourRamp::new([(0.25, Srgba::RED), (0.75, Srgba::rgb(0.1, 0.2, 0.3))]);
        assert!(
            ramp.sample(-1.0)
                .to_vec4()
                .abs_diff_eq(LinearRgba::RED.to_vec4(), 1e-4)
        );
        assert_eq!(ramp.sample(0.8), ramp.sample(1.0));
        assert_eq!(ron::from_str(&ron::to_string(&ramp).unwrap()), Ok(ramp));
        assert!(ron::from_str::<ColourRamp>("[(2.0, \"#fff\")]").is_err());
    }
}
