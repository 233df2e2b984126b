//! Where a bed's plants grow. `place.wgsl` reads it.

use bevy::prelude::*;
use bytemuck::{Pod, Zeroable};

use crate::foliage::{Forest, GrassGround};

const SAMPLES_TO_A_METRE: f32 = 4.0;
const MAX_SAMPLES: u32 = 1024;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Site {
    root: Vec3,
    height: f32,
    rotation: [i16; 4],
    width: f32,
    kind: u32,
}

pub(super) fn of_forest(forest: &Forest) -> Vec<Site> {
    if forest.plants.len() > Forest::MAX_PLANTS || forest.kinds.len() > Forest::MAX_KINDS {
        warn_once!(
            "a forest has at most {} plants of {} kinds; the rest are left out",
            Forest::MAX_PLANTS,
            Forest::MAX_KINDS
        );
    }
    let kinds = forest.kinds.len().min(Forest::MAX_KINDS);
    let plants = forest.plants.iter().take(Forest::MAX_PLANTS);
    let sites = plants
        .filter(|it| it.kind < kinds && it.transform.is_finite())
        .filter_map(|plant| {
            let Transform {
                translation,
                rotation,
                scale,
            } = plant.transform;
            let rotation = Vec4::from(rotation).try_normalize()? * f32::from(i16::MAX);
            (scale.xy().min_element() > 0.0).then_some(Site {
                root: translation,
                height: scale.y,
                rotation: rotation.to_array().map(|it| it.round() as i16),
                width: scale.x,
                kind: plant.kind as u32,
            })
        });
    sites.collect()
}

/// The ground of a field of `size`, row by row, and the samples along X and Z; or none of either.
pub(super) fn of_grass(size: Vec2, ground: &GrassGround) -> (Vec<f32>, UVec2) {
    let GrassGround::Heights(height_at) = ground else {
        return default();
    };
    let samples = ((size * SAMPLES_TO_A_METRE).as_uvec2() + 1).map(|it| it.clamp(2, MAX_SAMPLES));
    let heights = (0..samples.element_product()).map(|number| {
        let share =
            UVec2::new(number % samples.x, number / samples.x).as_vec2() / (samples - 1).as_vec2();
        let height = height_at((share - 0.5) * size);
        height.filter(|it| it.is_finite()).unwrap_or(f32::MIN)
    });
    (heights.collect(), samples)
}
