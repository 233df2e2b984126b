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

impl Spot<'_> {
    /// The surface block, and what lies under it.
    pub fn soils(&self, plan: &Plan) -> [BlockId; 2] {
        match self.height <= plan.sea_level {
            true => [plan.seabed.id(); 2],
            false => [self.biome.surface.id(), self.biome.filler.id()],
        }
    }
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
            (corner[axis]..=last[axis])
                .map(|it| self.swell(axis, it))
                .collect()
        });
        Survey {
            ground: self,
            corner,
            nodes: nodes.collect(),
            nodes_across: count.x as usize,
            swells,
        }
    }

    /// One spot, as a survey gives it.
    pub fn at(&self, spot: IVec2) -> Spot<'_> {
        let steps = spot.rem_euclid(IVec2::splat(STEP as i32));
        let node_at = |[x, z]: [usize; 2]| {
            self.node(spot - steps + IVec2::new(x as i32, z as i32) * STEP as i32)
        };
        let node = blend(steps.to_array().map(|it| it as usize), node_at);
        self.spot(spot, node, self.swell(0, spot.x) + self.swell(1, spot.y))
    }

    fn swell(&self, axis: usize, blocks: i32) -> f32 {
        let wavelength = f64::from(self.plan.swell_scales[axis].0);
        libm::sin((f64::from(blocks) / wavelength + self.swell_phases[axis]) * TAU) as f32
    }

    #[inline]
    fn spot(&self, spot: IVec2, node: Node, swells: f32) -> Spot<'_> {
        let [moisture, ruggedness, base, swell, coarse, fine] = node;
        // The two noise heights are from trough to crest.
        let noise = self.coarse.flat(spot) * coarse + self.fine.flat(spot) * fine;
        let height = base + swells * swell * 0.5 + noise * 0.5;
        let away = |biome: &Biome| distance(biome, moisture, ruggedness);
        let biomes = self.plan.biomes.iter();
        Spot {
            height: (height as i32).max(1),
            biome: (biomes.min_by(|a, b| away(a).total_cmp(&away(b))))
                .expect("a recipe has a biome"),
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

/// The value so many `steps` along X and Z from the first of four nodes. Those that have no share in
/// it are not asked for.
#[inline(always)]
fn blend(steps: [usize; 2], node_at: impl Fn([usize; 2]) -> Node) -> Node {
    let mix = |from: Node, to: Node, steps| from_fn(|part| between(from[part], to[part], steps));
    let along_x = |z| match steps[0] {
        0 => node_at([0, z]),
        steps => mix(node_at([0, z]), node_at([1, z]), steps),
    };
    match steps[1] {
        0 => along_x(0),
        steps => mix(along_x(0), along_x(1), steps),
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
        let node = blend([x % STEP, z % STEP], |[x, z]| {
            self.nodes[near + z * self.nodes_across + x]
        });
        self.ground
            .spot(spot, node, self.swells[0][x] + self.swells[1][z])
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
        for (spot, ground) in canvas.spots().zip(spots) {
            let ([surface, filler], height) = (ground.soils(plan), ground.height);
            canvas.fill_spot(spot, height - plan.filler_depth..height, filler);
            canvas.fill_spot(spot, height..height + 1, surface);
        }
        canvas.layers(0..1)[0].fill(plan.bedrock.id());
        heights
    }
}
