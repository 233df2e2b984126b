//! Where tanks have been and were hit, on its way to the GPU.

use bevy::math::Vec2;

use crate::model::{Incident, Turn};

/// Cells along the arena's longer side.
pub(crate) const GRID: u32 = 192;

/// What has happened since the heat map last asked. Samples in one cell are merged, so that they
/// take no more room while nothing is drawn.
pub(crate) struct HeatSamples {
    /// For each cell, turns that a tank spent there, and hits.
    counts: Vec<[u32; 2]>,
    touched: Vec<u32>,
    /// Whether the map must start afresh.
    is_new: bool,
}

impl Default for HeatSamples {
    fn default() -> Self {
        Self {
            counts: vec![[0; 2]; (GRID * GRID) as usize],
            touched: Vec::new(),
            is_new: true,
        }
    }
}

impl HeatSamples {
    pub fn sample(&mut self, turn: &Turn, arena: Vec2) {
        let scale = GRID as f32 / arena.max_element();
        let mut count = |position: Vec2, layer: usize| {
            let [column, row] =
                [position.x, arena.y - position.y].map(|it| ((it * scale) as u32).min(GRID - 1));
            let cell = row * GRID + column;
            let counts = &mut self.counts[cell as usize];
            if *counts == [0; 2] {
                self.touched.push(cell);
            }
            counts[layer] = counts[layer].saturating_add(1);
        };
        turn.tanks.iter().for_each(|it| count(it.position, 0));
        for incident in &turn.incidents {
            if let Incident::Hit { position, .. } = *incident {
                count(position, 1);
            }
        }
    }

    pub fn clear(&mut self) {
        self.take();
        self.is_new = true;
    }

    /// Whether the map starts afresh, and each touched cell with its two counts.
    pub fn take(&mut self) -> (bool, Vec<[u32; 3]>) {
        let samples = self.touched.drain(..).map(|cell| {
            let [visits, hits] = std::mem::take(&mut self.counts[cell as usize]);
            [cell, visits, hits]
        });
        (std::mem::take(&mut self.is_new), samples.collect())
    }
}
