//! The first pass: biomes, the height of the land, and the sea.

use std::{array::from_fn, f64::consts::TAU, sync::Arc};

use bevy::prelude::*;
use playfield_core::Rng;

use super::{
    Canvas,
    field::{Field, STEP, between},
    recipe::{Biome, Plan},
};
use crate::{BlockId, coords::AREA};

/// How fast a biome's weight falls with the square of its distance in climate.
const BIOME_FALLOFF: f32 = 5.0;

/// What is sampled on the lattice: moisture and ruggedness, then the biomes' blended base, swell,
/// coarse and fine.
type Node = [f32; 6];

pub(super) struct Ground {
    plan: Arc<Plan>,
    moisture: [Field; 2],
    ruggedness: [Field; 2],
    coarse: Field,
    fine: Field,
    swell_phases: [f64; 2],
}

/// The ground at one spot.
pub(super) struct Spot<'a> {
    /// The Y of the surface block.
    pub height: i32,
    pub biome: &'a Biome,
}

/// The lattice over a rectangle of spots.
pub(super) struct Survey<'a> {
    ground: &'a Ground,
    /// The spot of the first node.
    corner: IVec2,
    nodes: Vec<Node>,
    nodes_across: usize,
    /// The sine swells along X and along Z, from the corner.
    swells: [Vec<f32>; 2],
}

impl Ground {
    pub fn new(plan: Arc<Plan>, mut rng: Rng) -> Self {
        Self {
            moisture: plan.moisture_scales.map(|it| Field::new(it, &mut rng)),
            ruggedness: plan.ruggedness_scales.map(|it| Field::new(it, &mut rng)),
            coarse: Field::new(plan.coarse_scale, &mut rng),
            fine: Field::new(plan.fine_scale, &mut rng),
            swell_phases: [(); 2].map(|()| f64::from(rng.unit())),
            plan,
        }
    }

    /// Prepares the spots from `first` to `last`. A spot's result is the same in any survey.
    pub fn survey(&self, first: IVec2, last: IVec2) -> Survey<'_> {
        let step = STEP as i32;
        let corner = first.div_euclid(IVec2::splat(step)) * step;
        let count = (last - corner) / step + 2;
        let nodes = (0..count.x * count.y)
            .map(|at| self.node(corner + IVec2::new(at % count.x, at / count.x) * step));
        let swells = from_fn(|axis| {
            let wavelength = f64::from(self.plan.swell_scales[axis].0);
            let turns = |blocks| f64::from(blocks) / wavelength + self.swell_phases[axis];
            let swell = |blocks: i32| libm::sin(turns(blocks) * TAU) as f32;
            (corner[axis]..=last[axis]).map(swell).collect()
        });
        Survey {
            ground: self,
            corner,
            nodes: nodes.collect(),
            nodes_across: count.x as usize,
            swells,
        }
    }

    fn node(&self, spot: IVec2) -> Node {
        let climate = |[broad, narrow]: &[Field; 2]| {
            (broad.flat(spot) * 1.1 + narrow.flat(spot) * 0.35).clamp(-1.0, 1.0)
        };
        let (moisture, ruggedness) = (climate(&self.moisture), climate(&self.ruggedness));
        let (mut total, mut sums) = (0.0, [0.0; 4]);
        for biome in &self.plan.biomes {
            let weight = libm::expf(-BIOME_FALLOFF * distance(biome, moisture, ruggedness));
            let relief = [biome.base, biome.swell, biome.coarse, biome.fine];
            sums = from_fn(|at| sums[at] + relief[at] * weight);
            total += weight;
        }
        let [base, swell, coarse, fine] = sums.map(|sum| sum / total);
        [moisture, ruggedness, base, swell, coarse, fine]
    }
}

fn distance(biome: &Biome, moisture: f32, ruggedness: f32) -> f32 {
    let (damper, rougher) = (moisture - biome.moisture, ruggedness - biome.ruggedness);
    damper * damper + rougher * rougher
}

impl<'a> Survey<'a> {
    pub fn at(&self, spot: IVec2) -> Spot<'a> {
        let [x, z] = (spot - self.corner).to_array().map(|it| it as usize);
        let near = z / STEP * self.nodes_across + x / STEP;
        let along_x = |at: usize| -> Node {
            let (from, to) = (self.nodes[at], self.nodes[at + 1]);
            from_fn(|part| between(from[part], to[part], x % STEP))
        };
        let (near, far) = (along_x(near), along_x(near + self.nodes_across));
        let [moisture, ruggedness, base, swell, coarse, fine] =
            from_fn(|part| between(near[part], far[part], z % STEP));

        // The two noise heights are from trough to crest.
        let noise = self.ground.coarse.flat(spot) * coarse + self.ground.fine.flat(spot) * fine;
        let height = base + (self.swells[0][x] + self.swells[1][z]) * swell * 0.5 + noise * 0.5;
        let away = |biome: &Biome| distance(biome, moisture, ruggedness);
        let biomes = self.ground.plan.biomes.iter();
        Spot {
            height: (height as i32).max(1),
            biome: (biomes.min_by(|a, b| away(a).total_cmp(&away(b))))
                .expect("a recipe has a biome"),
        }
    }

    /// Draws rock, soil and sea, and returns each spot's height.
    pub fn draw(&self, canvas: &mut Canvas) -> [i32; AREA] {
        let plan = &self.ground.plan;
        let spots: Vec<Spot> = canvas.spots().map(|spot| self.at(spot)).collect();
        let heights: [i32; AREA] = from_fn(|at| spots[at].height);
        let highest = heights.into_iter().fold(plan.sea_level, i32::max);

        let (stone, water) = (plan.stone.id(), plan.water.id());
        for (layer, y) in canvas.layers(0..highest + 1).iter_mut().zip(0..) {
            let above = if y <= plan.sea_level {
                water
            } else {
                BlockId::AIR
            };
            for (block, &height) in layer.iter_mut().zip(&heights) {
                *block = if y <= height { stone } else { above };
            }
        }
        for (spot, Spot { height, biome }) in canvas.spots().zip(spots) {
            let (surface, filler) = match height <= plan.sea_level {
                true => (&plan.seabed, &plan.seabed),
                false => (&biome.surface, &biome.filler),
            };
            canvas.fill_spot(spot, height - plan.filler_depth..height, filler.id());
            canvas.fill_spot(spot, height..height + 1, surface.id());
        }
        canvas.layers(0..1)[0].fill(plan.bedrock.id());
        heights
    }
}
