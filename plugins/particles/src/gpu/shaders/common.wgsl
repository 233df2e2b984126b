// What every particle shader is given. `job.rs` and `buffers.rs` lay it out.

struct Job {
    corner: vec3<f32>,
    count: u32,
    cells_per_unit: vec3<f32>,
    capacity: u32,
    cells: vec3<u32>,
    seed: u32,
    // Zero along an axis that does not wrap.
    period: vec3<f32>,
    reach: f32,
    solids_corner: vec3<i32>,
    solids_at: u32,
    solids_cells: vec3<u32>,
    rows_at: u32,
    trail_corner: vec3<f32>,
    crowd_limit: u32,
    trail_cells_per_unit: vec3<f32>,
    trail_wraps: u32,
    trail_cells: vec3<u32>,
    trail_at: u32,
    // The grid's cells, and after them some for the dead.
    cell_count: u32,
    counts_at: u32,
    anchors_at: u32,
    lists_at: u32,
    least_kick: f32,
    most_hits: u32,
    giant_scale: f32,
    ordinary_size: f32,
    giants: array<vec4<u32>, 16>,
    giant_count: u32,
    values: array<vec4<f32>, 240>,
}

struct Look {
    colour: u32,
    born: u32,
    lifetime: f32,
    padding: u32,
}

// Each slot's position and signed mass, and then, a capacity further on, its velocity and size.
// A mass of zero is dead, and with a size of zero too its death has been reported.
@group(0) @binding(0) var<storage> before: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read_write> after: array<vec4<f32>>;
// The first slot of each cell.
@group(0) @binding(2) var<storage, read_write> starts: array<u32>;
// The index in each slot; the slot of each index; tallies; hits; and the count in each cell.
@group(0) @binding(3) var<storage, read_write> words: array<atomic<u32>>;
// Strips of a word for each slot, which hold nothing from one phase to the next.
@group(0) @binding(4) var<storage, read_write> scratch: array<u32>;
// By index.
@group(0) @binding(5) var<storage, read_write> looks: array<Look>;
// Each index's first joint; joints; solid cells; and the rows of forces.
@group(0) @binding(6) var<storage, read_write> tables: array<u32>;
@group(0) @binding(7) var<storage, read_write> trail: array<u32>;
@group(1) @binding(0) var<uniform> job: Job;

const NONE: u32 = 0xffffffffu;
const JOINT_WORDS: u32 = 8u;
const TALLY_WORDS: u32 = 7u;
const MAX_TALLIES: u32 = 8192u;
// Set in a joint's serial number, its last word, until its breaking is reported.
const BROKEN: u32 = 0x80000000u;

// Workgroups are laid out in rows of this many, as one row could not hold them all.
const GROUPS_IN_ROW: u32 = 32768u;
const GROUP_SIZE: u32 = 128u;

fn thread(id: vec3<u32>) -> u32 {
    return id.y * (GROUPS_IN_ROW * GROUP_SIZE) + id.x;
}

fn index_in(slot: u32) -> u32 {
    return atomicLoad(&words[slot]);
}

fn slot_of(index: u32) -> u32 {
    return atomicLoad(&words[job.capacity + index]);
}

fn scramble(word: u32) -> u32 {
    var mixed = (word ^ (word >> 16u)) * 0x7feb352du;
    mixed = (mixed ^ (mixed >> 15u)) * 0x846ca68bu;
    return mixed ^ (mixed >> 16u);
}

fn random_unit(index: u32, salt: u32) -> f32 {
    return f32(scramble(index ^ scramble(job.seed + salt)) >> 8u) / 16777216.0;
}

// Where a position lies, in cells. `grid.rs` explains the folding.
fn grid_coordinate(position: vec3<f32>) -> vec3<f32> {
    let cells = vec3<f32>(job.cells);
    let flat = (position - job.corner) * job.cells_per_unit;
    let folded = cells - abs(flat - floor(flat * (0.5 / cells)) * 2.0 * cells - cells);
    return clamp(folded, vec3(0.0), bitcast<vec3<f32>>(bitcast<vec3<u32>>(cells) - 1u));
}

// A cell's place in the half of `trail` that is in use, or `NONE`.
fn trail_place(cell: vec3<i32>) -> u32 {
    let cells = vec3<i32>(job.trail_cells);
    var within = cell;
    if any(vec3<u32>(cell) >= job.trail_cells) {
        if job.trail_wraps == 0u {
            return NONE;
        }
        within -= vec3<i32>(floor(vec3<f32>(cell) / vec3<f32>(cells) + 1e-5)) * cells;
        within = clamp(within, vec3(0), cells - 1);
    }
    return job.trail_at + u32((within.z * cells.y + within.y) * cells.x + within.x);
}

fn trail_cell(position: vec3<f32>) -> vec3<i32> {
    return vec3<i32>(floor(clamp((position - job.trail_corner) * job.trail_cells_per_unit, vec3(-1e9), vec3(1e9))));
}
