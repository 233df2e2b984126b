//! The fading marks that particles leave. `trails.wgsl` is the same for the GPU.

use std::ops::Range;

use bevy::prelude::*;
use fearless_simd::{Level, dispatch};
use playfield_core::prelude::*;
use rayon::prelude::*;

use crate::{
    Domain, inlined, random_unit,
    store::{Motion, Record},
};

/// A particle marks at most this many cells to each side of its own.
const MAX_MARK: f32 = 3.0;
/// Nor does a blur reach further than this.
const MAX_BLUR: f32 = 12.0;

/// Makes particles leave fading marks of their colour, which [`Sensors`](crate::forces::Sensors)
/// follow. The marks cover the system's [`Boundary`](crate::forces::Boundary), which it must have.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
pub struct Trails {
    /// Whether there are any.
    pub enabled: bool,
    /// The rate at which marks fade.
    #[reflect(@Limits(0.0, 100.0), @Unit("/s"))]
    pub decay: f32,
    /// How far marks spread in a second, up to twelve cells a step.
    #[reflect(@Limits(0.0, 1000.0))]
    pub diffusion: f32,
    /// Cells along the longest side. A volume has as many cells in all as a square would.
    #[reflect(@Limits(8.0, 4096.0), @Unit("cells"))]
    pub resolution: u32,
    /// The colour of new marks.
    pub ink: Ink,
    /// For `Hue`, in turns from red.
    #[reflect(@Limits(0.0, 1.0))]
    pub hue: f32,
}

/// What particles mark their trails with.
#[derive(Reflect, serde::Serialize, Debug, Clone, Copy, PartialEq)]
pub enum Ink {
    /// Each its own colour.
    Own,
    /// A pure hue.
    Hue,
    /// This colour.
    Colour(Srgba),
}

impl Default for Trails {
    fn default() -> Self {
        Self {
            enabled: true,
            decay: 3.0,
            diffusion: 0.0,
            resolution: 1024,
            ink: Ink::Own,
            hue: 0.0,
        }
    }
}

/// Where the cells lie, and what one step does to them.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(crate) struct TrailPlan {
    pub corner: Vec3,
    pub cells_per_unit: Vec3,
    pub cells: UVec3,
    pub wraps: bool,
    /// The part of a mark that is left after the step.
    pub kept: f32,
    /// The variance of the step's blur, in cells squared.
    pub variance: f32,
    pub ink: Option<[u8; 4]>,
}

impl TrailPlan {
    pub fn new(trails: &Trails, domain: Domain, is_3d: bool, seconds: f32) -> Self {
        let (longest, size) = match is_3d {
            true => ((trails.resolution as f32).powf(2.0 / 3.0), domain.size),
            false => (trails.resolution as f32, domain.size.with_z(0.0)),
        };
        let density = longest / size.max_element();
        let cells = (size * density).round().max(Vec3::ONE);
        let ink = match trails.ink {
            Ink::Own => None,
            Ink::Hue => Some(Hsla::hsl(trails.hue * 360.0 % 360.0, 1.0, 0.5).into()),
            Ink::Colour(colour) => Some(colour),
        };
        Self {
            ink: ink.map(Srgba::to_u8_array),
            corner: domain.corner(),
            cells_per_unit: Vec3::select(size.cmpgt(Vec3::ZERO), cells / size, Vec3::ZERO),
            cells: cells.as_uvec3(),
            wraps: domain.wraps,
            kept: (-trails.decay * seconds).exp(),
            variance: (trails.diffusion * density).powi(2) * seconds,
        }
    }

    pub fn len(&self) -> usize {
        self.cells.element_product() as usize
    }

    /// How many cells to each side a blur reads, and the weight at each distance.
    pub fn kernel(&self) -> (i32, [f32; 16]) {
        let reach = (self.variance.sqrt() * 2.5).ceil().min(MAX_BLUR) as i32;
        let mut weights = std::array::from_fn(|at| match at {
            0 => 1.0,
            // A sampled bell this narrow would hardly spread at all.
            1 if self.variance < 0.3 => self.variance / (2.0 - 2.0 * self.variance),
            _ if self.variance < 0.3 || at as i32 > reach => 0.0,
            _ => (-((at * at) as f32) / (2.0 * self.variance)).exp(),
        });
        let total = weights.iter().sum::<f32>() * 2.0 - 1.0;
        weights.iter_mut().for_each(|it| *it /= total);
        (reach, weights)
    }

    /// The axes to blur along. Fading takes one pass even without a blur.
    pub fn axes(&self) -> Range<usize> {
        0..if self.variance > 0.0 {
            2 + usize::from(self.cells.z > 1)
        } else {
            1
        }
    }

    fn place(&self, cell: IVec3) -> Option<usize> {
        let cells = self.cells.as_ivec3();
        let is_inside = cell.as_uvec3().cmplt(self.cells).all();
        let cell = if is_inside {
            cell
        } else {
            self.wraps.then(|| cell.rem_euclid(cells))?
        };
        Some(((cell.z * cells.y + cell.y) * cells.x + cell.x) as usize)
    }
}

/// Each cell is a colour's three bytes under its brightness, so that the greatest is the brightest.
#[derive(Default)]
pub(crate) struct TrailField {
    pub plan: TrailPlan,
    pub cells: Vec<u32>,
    spare: Vec<u32>,
}

#[inline(always)]
fn pack([red, green, blue]: [u8; 3]) -> u32 {
    let brightness = (u32::from(red) * 54 + u32::from(green) * 183 + u32::from(blue) * 19) >> 8;
    u32::from_le_bytes([red, green, blue, brightness as u8])
}

fn unpack(cell: u32) -> Vec3 {
    let [red, green, blue, _] = cell.to_le_bytes();
    Vec3::new(red.into(), green.into(), blue.into())
}

impl TrailField {
    #[inline(always)]
    pub fn colour_at(&self, position: Vec3) -> Vec3 {
        let cell = ((position - self.plan.corner) * self.plan.cells_per_unit)
            .floor()
            .as_ivec3();
        self.plan
            .place(cell)
            .map_or(Vec3::ZERO, |at| unpack(self.cells[at]) / 255.0)
    }

    /// Fades and spreads the marks. It must run on `ParticleThreads`.
    pub fn fade(&mut self, plan: TrailPlan, seed: u32) {
        if std::mem::replace(&mut self.plan, plan).cells != plan.cells {
            (self.cells, self.spare) = (vec![0; plan.len()], vec![0; plan.len()]);
        }
        let (kernel, width) = (plan.kernel(), plan.cells.x as usize);
        for axis in plan.axes() {
            let pass = Fading {
                plan,
                kernel,
                axis,
                seed,
                old: &self.cells,
            };
            let rows = self
                .spare
                .par_chunks_mut(width)
                .enumerate()
                .with_min_len(16);
            rows.for_each_init(
                || [(); 3].map(|()| vec![0.0; width]),
                |sums, (row, new)| dispatch!(Level::new(), _simd => pass.row(row, sums, new)),
            );
            std::mem::swap(&mut self.cells, &mut self.spare);
        }
    }

    pub fn mark(&mut self, particles: impl Iterator<Item = (u32, Motion)>, records: &[Record]) {
        let plan = self.plan;
        for (index, motion) in particles.filter(|(_, it)| it.mass != 0.0) {
            let [red, green, blue, _] = plan.ink.unwrap_or(records[index as usize].look.colour);
            let centre = ((motion.position() - plan.corner) * plan.cells_per_unit)
                .clamp(Vec3::splat(-1e9), Vec3::splat(1e9));
            let radius = (motion.size * plan.cells_per_unit.x).min(MAX_MARK);
            let (own, side) = (centre.floor().as_ivec3(), radius as i32);
            let depth = if plan.cells.z > 1 { side } else { 0 };
            for z in -depth..=depth {
                for offset in
                    (-side..=side).flat_map(|y| (-side..=side).map(move |x| IVec3::new(x, y, z)))
                {
                    let is_under = offset.length_squared() as f32 <= radius * radius;
                    if let Some(at) = plan.place(own + offset).filter(|_| is_under) {
                        self.cells[at] = self.cells[at].max(pack([red, green, blue]));
                    }
                }
            }
        }
    }
}

/// A blur along one axis, a row at a time, in loops that the compiler vectorises.
struct Fading<'a> {
    plan: TrailPlan,
    kernel: (i32, [f32; 16]),
    axis: usize,
    seed: u32,
    old: &'a [u32],
}

impl Fading<'_> {
    #[inline(always)]
    fn row(&self, row: usize, sums: &mut [Vec<f32>; 3], new: &mut [u32]) {
        let (plan, (reach, weights), width) = (self.plan, self.kernel, new.len());
        let (first, start) = (
            row * width,
            UVec3::new(0, row as u32 % plan.cells.y, row as u32 / plan.cells.y).as_ivec3(),
        );
        sums.iter_mut().for_each(|it| it.fill(0.0));
        for offset in -reach..=reach {
            let beside = |x: usize| {
                plan.place(start.with_x(x as i32) + IVec3::AXES[self.axis] * offset)
                    .unwrap_or(first + x)
            };
            // All but the ends of the row read one run of cells.
            let edge = if self.axis == 0 {
                (offset.unsigned_abs() as usize).min(width / 2)
            } else {
                0
            };
            let mut add = inlined!(|xs: Range<usize>| {
                let cells = &self.old[beside(xs.start)..][..xs.len()];
                for (sums, shift) in sums.iter_mut().zip([0, 8, 16]) {
                    for (sum, cell) in sums[xs.clone()].iter_mut().zip(cells) {
                        *sum += (cell >> shift & 255) as i32 as f32
                            * weights[offset.unsigned_abs() as usize];
                    }
                }
            });
            for x in (0..edge).chain(width - edge..width) {
                add(x..x + 1);
            }
            if edge * 2 < width {
                add(edge..width - edge);
            }
        }
        let ([red, green, blue], kept) = (&*sums, if self.axis == 0 { plan.kept } else { 1.0 });
        for (x, (((new, red), green), blue)) in
            new.iter_mut().zip(red).zip(green).zip(blue).enumerate()
        {
            // Rounding at random lets eight bits fade as slowly as asked.
            let chance = random_unit(self.seed, (first + x) as u32, self.axis as u32) * 0.999;
            // Adding 2²³ leaves a whole number in the low bits, without a cast's range checks.
            let byte = |sum: &f32| ((sum * kept + chance).floor() + 8_388_608.0).to_bits() as u8;
            *new = pack([byte(red), byte(green), byte(blue)]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_spreads_evenly_across_the_seam_and_keeps_its_total() {
        let plan = TrailPlan {
            cells: UVec3::new(16, 16, 1),
            wraps: true,
            kept: 1.0,
            variance: 1.0,
            ..default()
        };
        let mut field = TrailField::default();
        field.fade(plan, 0);
        field.cells[0] = pack([250, 0, 0]);
        field.fade(plan, 1);
        let red = |at: usize| unpack(field.cells[at]).x;
        // A bell of variance 1 is 0.399 high, and 0.242 one step out.
        assert!(
            [1, 15, 16, 240]
                .into_iter()
                .all(|at| (red(at) - 250.0 * 0.399 * 0.242).abs() < 2.0)
        );
        assert!(((0..256).map(red).sum::<f32>() - 250.0).abs() < 12.0);
    }
}
