//! One strike: where it is, how bright it is when, and the shape of its channel.

use bevy::prelude::*;
use playfield_core::prelude::*;
use serde::{Deserialize, Serialize};

/// In metres a second.
const SPEED_OF_SOUND: f32 = 343.0;

/// A strike of lightning. Everything about it follows from these fields.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
pub struct Strike {
    /// When it begins, by [`Outlook::seconds`](crate::Outlook::seconds).
    pub seconds: f64,
    pub(crate) place: Vec2,
    pub(crate) seed: u64,
}

/// Written when lightning strikes.
#[derive(Message, Debug, Clone, Copy, PartialEq)]
pub struct LightningStruck {
    /// The strike.
    pub strike: Strike,
    /// Where it meets the ground.
    pub position: Vec3,
    /// Its distance from the camera, or from the origin in an app that draws no weather.
    pub distance: f32,
}

impl LightningStruck {
    /// Seconds until its thunder is heard.
    pub fn thunder_delay(&self) -> f32 {
        self.distance / SPEED_OF_SOUND
    }
}

/// A straight piece of a channel that runs from a height of 1 down to the origin.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ChannelSegment {
    /// The end nearer the cloud.
    pub from: Vec3,
    /// The other end.
    pub to: Vec3,
    /// 1 in the trunk, and less in branches.
    pub strength: f32,
}

impl Strike {
    /// A strike repeats this many metres apart along X and Z, so that one is near every player.
    pub const REPEAT: f32 = 3000.0;
    /// The most segments in a channel.
    pub const MAX_SEGMENTS: usize = 1024;
    /// In seconds.
    const LENGTH: f64 = 1.0;
    /// The least time from one strike to the next.
    pub(crate) const GAP: f64 = 1.5;

    /// The chance of a strike in `seconds` that, with the gaps, makes `rate` a minute.
    pub(crate) fn chance(rate: f32, seconds: f32) -> f32 {
        rate * seconds / (60.0 - rate * Self::GAP as f32)
    }

    pub(crate) fn anywhere(seconds: f64, rng: &mut Rng) -> Self {
        let place = Vec2::new(rng.unit(), rng.unit()) * Self::REPEAT;
        Self {
            seconds,
            place,
            seed: rng.next_u64(),
        }
    }

    /// The X and Z at which it strikes, for someone at `viewer`.
    pub fn place_near(&self, viewer: Vec3) -> Vec2 {
        self.place + ((viewer.xz() - self.place) / Self::REPEAT).round() * Self::REPEAT
    }

    pub(crate) fn is_lit_at(&self, seconds: f64) -> bool {
        (0.0..Self::LENGTH).contains(&(seconds - self.seconds))
    }

    /// From 0 to 1, over its two to five strokes. Pass it through a
    /// [`FlashLimiter`](crate::FlashLimiter) before showing it.
    pub fn brightness(&self, seconds: f64) -> f32 {
        let mut rng = Rng::new(self.seed).fork(0);
        let (mut age, mut peak, mut sum) = ((seconds - self.seconds) as f32, 1.0, 0.0);
        for _ in 0..rng.range(2..=5) {
            if age >= 0.0 {
                sum += peak * (1.0 - age / 0.3).max(0.0).powi(4);
            }
            age -= 0.07 + 0.1 * rng.unit();
            peak = 0.45 + 0.5 * rng.unit();
        }
        sum.min(1.0)
    }

    /// The trunk, from the cloud down, and then its branches.
    pub fn channel(&self) -> Vec<ChannelSegment> {
        let mut rng = Rng::new(self.seed).fork(1);
        let top = (scatter(&mut rng) * 0.35).with_y(1.0);
        let mut segments = Vec::new();
        crooked(top, Vec3::ZERO, 1.0, 7, &mut rng, &mut segments);
        let mut next = 0;
        while let Some(&ChannelSegment { from, to, strength }) = segments.get(next) {
            next += 1;
            let has_room = segments.len() + 32 <= Self::MAX_SEGMENTS;
            // Every trunk forks at least once.
            if has_room && strength > 0.1 && from.y > 0.2 && (rng.chance(0.07) || next == 48) {
                let way = ((to - from).normalize_or_zero() * 0.4 + scatter(&mut rng)
                    - Vec3::Y * 0.7)
                    .normalize_or_zero();
                let length = (0.15 + 0.4 * rng.unit()) * from.y * strength.sqrt();
                let start = segments.len();
                crooked(
                    from,
                    from + way * length,
                    strength * 0.35,
                    5,
                    &mut rng,
                    &mut segments,
                );
                for (segment, along) in segments[start..].iter_mut().zip(0_u8..) {
                    segment.strength *= 1.0 - f32::from(along) / 34.0;
                }
            }
        }
        segments
    }
}

fn scatter(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.unit(), rng.unit(), rng.unit()) * 2.0 - 1.0
}

/// Halves a line `depth` times, pushing each middle aside.
fn crooked(
    from: Vec3,
    to: Vec3,
    strength: f32,
    depth: u32,
    rng: &mut Rng,
    out: &mut Vec<ChannelSegment>,
) {
    if depth == 0 {
        return out.push(ChannelSegment { from, to, strength });
    }
    let aside = scatter(rng) * Vec3::new(0.2, 0.06, 0.2);
    let middle = from.midpoint(to) + aside * from.distance(to);
    crooked(from, middle, strength, depth - 1, rng, out);
    crooked(middle, to, strength, depth - 1, rng, out);
}
