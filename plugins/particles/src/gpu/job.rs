//! The uniform of a dispatch: `Job` in `common.wgsl`.

use bytemuck::{Pod, Zeroable};

use crate::{
    Domain,
    grid::Grid,
    plan::{MAX_VALUES, Plan},
    solids::Solids,
    store::{MAX_GIANTS, NONE},
    trails::TrailPlan,
};

/// The bytes that a job takes, with its values.
pub(super) const JOB_BYTES: usize = size_of::<Job>() + MAX_VALUES * 4;
/// Cells that the sort adds up in one workgroup.
pub(super) const TILE: u32 = 2048;
const DEAD_CELLS: u32 = 256;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Job {
    pub corner: [f32; 3],
    pub count: u32,
    pub cells_per_unit: [f32; 3],
    pub capacity: u32,
    pub cells: [u32; 3],
    pub seed: u32,
    pub period: [f32; 3],
    pub reach: f32,
    pub solids_corner: [i32; 3],
    pub solids_at: u32,
    pub solids_cells: [u32; 3],
    pub rows_at: u32,
    pub trail_corner: [f32; 3],
    pub crowd_limit: u32,
    pub trail_cells_per_unit: [f32; 3],
    pub trail_wraps: u32,
    pub trail_cells: [u32; 3],
    pub trail_at: u32,
    pub cell_count: u32,
    pub counts_at: u32,
    pub anchors_at: u32,
    pub lists_at: u32,
    pub least_kick: f32,
    pub most_hits: u32,
    pub giant_scale: f32,
    pub ordinary_size: f32,
    pub giants: [u32; MAX_GIANTS],
    pub giant_count: u32,
    pub padding: [u32; 3],
}

impl Job {
    pub fn new(count: u32, capacity: u32) -> Self {
        Self {
            count,
            capacity,
            anchors_at: NONE,
            ..Self::zeroed()
        }
    }

    /// The most cells that the grid of so many particles may have.
    pub fn max_cells(count: u32) -> u32 {
        (count * 2).max(1 << 16)
    }

    /// With those for the dead, in whole tiles.
    pub fn padded_cells(cells: u32) -> u32 {
        (cells + DEAD_CELLS).next_multiple_of(TILE)
    }

    pub fn set_plan(&mut self, plan: &Plan) {
        let giants = &plan.extents.giants;
        self.giants[..giants.len()].copy_from_slice(giants);
        (self.giant_count, self.ordinary_size) = (giants.len() as u32, plan.extents.ordinary_size);
        (self.least_kick, self.most_hits) =
            plan.hits.map_or((0.0, 0), |it| (it.least_kick, it.most));
        self.crowd_limit = plan.crowd_limit;
        if let Some(Domain {
            wraps: true, size, ..
        }) = plan.step.domain
        {
            self.period = size.with_z(if plan.is_3d { size.z } else { 0.0 }).into();
        }
    }

    pub fn set_grid(&mut self, grid: &Grid) {
        (self.corner, self.cells_per_unit) = (grid.corner.into(), grid.cells_per_unit.into());
        (self.cells, self.reach) = (grid.cells.into(), grid.reach);
        self.cell_count = Self::padded_cells(grid.cells.element_product());
    }

    pub fn set_solids(&mut self, solids: &Solids) {
        (self.solids_corner, self.solids_cells) =
            (solids.corner.into(), solids.cells.as_uvec3().into());
    }

    pub fn set_trails(&mut self, trails: &TrailPlan) {
        (self.trail_corner, self.trail_cells_per_unit) =
            (trails.corner.into(), trails.cells_per_unit.into());
        (self.trail_cells, self.trail_wraps) = (trails.cells.into(), trails.wraps.into());
    }
}
