use std::f32::consts::TAU;

use bevy::prelude::*;
use playfield_core::Rng;

/// Random points and directions, in the plane or in space.
pub(super) struct Dice {
    pub rng: Rng,
    pub is_3d: bool,
}

impl Dice {
    pub fn in_cube(&mut self) -> Vec3 {
        let [x, y, z] = [(); 3].map(|()| self.rng.unit() - 0.5);
        Vec3::new(x, y, if self.is_3d { z } else { 0.0 })
    }

    pub fn direction(&mut self) -> Vec3 {
        let round = Vec2::from_angle(self.rng.unit() * TAU);
        let z = if self.is_3d {
            self.rng.unit() * 2.0 - 1.0
        } else {
            0.0
        };
        (round * (1.0 - z * z).sqrt()).extend(z)
    }

    /// A direction within `spread` of `axis`, evenly by area.
    pub fn near(&mut self, axis: Vec3, spread: f32) -> Vec3 {
        let (part, spread) = (self.rng.unit(), spread.clamp(0.0, TAU / 2.0));
        if !self.is_3d {
            return Vec2::from_angle((part * 2.0 - 1.0) * spread)
                .rotate(axis.xy())
                .extend(0.0);
        }
        let (along, turn) = (
            1.0 - part * (1.0 - ops::cos(spread)),
            Vec2::from_angle(self.rng.unit() * TAU),
        );
        let (first, second) = axis.normalize_or(Vec3::Y).any_orthonormal_pair();
        axis * along + (first * turn.x + second * turn.y) * (1.0 - along * along).max(0.0).sqrt()
    }

    /// A distance that spreads points evenly between two spheres, or circles.
    pub fn distance(&mut self, inner: f32, outer: f32) -> f32 {
        let part = self.rng.unit();
        match self.is_3d {
            true => ops::cbrt(inner.abs().powi(3).lerp(outer.abs().powi(3), part)),
            false => (inner * inner).lerp(outer * outer, part).sqrt(),
        }
    }

    pub fn on_box(&mut self, size: Vec3, rounding: f32) -> Vec3 {
        let areas = if self.is_3d {
            size.yzx() * size.zxy()
        } else {
            Vec3::new(size.y, size.x, 0.0)
        };
        let pick = self.rng.unit() * areas.element_sum();
        let axis = usize::from(pick >= areas.x) + usize::from(pick > areas.x + areas.y);
        let mut point = self.in_cube() * size;
        point[axis] = (size[axis] / 2.0).copysign(point[axis]);
        let core = (size / 2.0 - rounding.max(0.0)).max(Vec3::ZERO);
        let nearest = point.max(-core).min(core);
        nearest + (point - nearest).clamp_length_max(rounding.max(0.0))
    }
}
