//! The cells that particles are sorted into.
//!
//! A row of cells along X is as wide as the search, so all neighbours lie in three rows, or nine,
//! and each row's share is one run of the sorted particles. Space outside the grid is folded into
//! it like a map. Folding never moves two points further apart, so the search stays exact however
//! far particles stray, and they do not pile up at the edges.

use bevy::prelude::*;

use crate::{
    Domain,
    math::{Lanes, Num, Vector},
    plan::Plan,
};

/// Cells along X are up to this many times narrower than the search, to trim each run.
const FINENESS: f32 = 4.0;
/// Keeps rounding from putting two neighbours two rows apart.
const SLACK: f32 = 1.001;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Grid {
    pub corner: Vec3,
    pub cells_per_unit: Vec3,
    pub cells: UVec3,
    /// The size of a domain that wraps.
    pub period: Option<Vec3>,
    pub reach: f32,
}

impl Grid {
    /// A grid for `count` particles, of at most so many cells and rows.
    pub fn fit(plan: &Plan, reach: f32, count: u32, max_cells: u32, max_rows: u32) -> Self {
        let (axes, flatten) = match plan.is_3d {
            true => (3.0, Vec3::ONE),
            false => (2.0, Vec3::new(1.0, 1.0, 0.0)),
        };
        let width = reach * SLACK;
        let Domain {
            centre,
            size,
            wraps,
            ..
        } = plan.step.domain.unwrap_or(Domain {
            centre: Vec3::ZERO,
            size: Vec3::splat(width * (count as f32).powf(1.0 / axes)),
            wraps: false,
            has_walls: false,
        });
        let wanted = (size / width).min(Vec3::splat(max_cells as f32)) * flatten;
        let mut cells = if wraps { wanted.floor() } else { wanted.ceil() }.max(Vec3::ONE);
        while cells.element_product() > max_cells as f32 || cells.y * cells.z > max_rows as f32 {
            let axis = match cells.y * cells.z > max_rows as f32 {
                true => cells.with_x(0.0).max_position(),
                false => cells.max_position(),
            };
            cells[axis] = (cells[axis] * 0.9).floor();
        }
        let fineness = (max_cells as f32 / cells.element_product())
            .floor()
            .min(FINENESS);
        let span = if wraps { size } else { cells * width };
        cells.x *= fineness;
        Self {
            corner: centre - span / 2.0,
            cells_per_unit: Vec3::select(flatten.cmpgt(Vec3::ZERO), cells / span, Vec3::ZERO),
            cells: cells.as_uvec3(),
            period: wraps.then_some(size * flatten),
            reach,
        }
    }

    pub fn rows(&self) -> usize {
        (self.cells.y * self.cells.z) as usize
    }

    /// Where `along` lies on `axis`, in cells. `grid.wgsl` does the same.
    #[inline(always)]
    pub fn coordinate<L: Lanes>(&self, axis: usize, along: Num<L>) -> Num<L> {
        let cells = self.cells[axis] as f32;
        let flat = (along - self.corner[axis]) * self.cells_per_unit[axis];
        let folded = cells - (flat - (flat * (0.5 / cells)).floor() * (2.0 * cells) - cells).abs();
        folded.clamp(0.0, cells.next_down())
    }
}

/// `along`, moved by whole periods to lie within one period above `corner`.
#[inline(always)]
pub(crate) fn wrap<L: Lanes>(along: Num<L>, corner: f32, period: f32) -> Num<L> {
    along - ((along - corner) * period.recip()).floor() * period
}

/// `away` by the shortest way, which in a domain that wraps may lead through a wall.
#[inline(always)]
pub(crate) fn shortest<L: Lanes>(away: Vector<L>, domain: Option<Domain>) -> Vector<L> {
    match domain {
        Some(Domain {
            wraps: true, size, ..
        }) => Vector::new(
            wrap(away.x, -size.x / 2.0, size.x),
            wrap(away.y, -size.y / 2.0, size.y),
            wrap(away.z, -size.z / 2.0, size.z),
        ),
        _ => away,
    }
}
