// `trails.rs` is the same for the CPU.

@group(0) @binding(7) var<storage, read_write> contested_trail: array<atomic<u32>>;

const MAX_MARK: f32 = 3.0;

fn trail_length() -> u32 {
    return job.trail_cells.x * job.trail_cells.y * job.trail_cells.z;
}

fn cell_numbered(at: u32) -> vec3<i32> {
    let cells = job.trail_cells;
    return vec3<i32>(vec3(at % cells.x, at / cells.x % cells.y, at / (cells.x * cells.y)));
}

fn pack_mark(colour: vec3<u32>) -> u32 {
    let brightness = (colour.r * 54u + colour.g * 183u + colour.b * 19u) >> 8u;
    return colour.r | (colour.g << 8u) | (colour.b << 16u) | (brightness << 24u);
}

fn unpack_mark(mark: u32) -> vec3<u32> {
    return (vec3(mark) >> vec3(0u, 8u, 16u)) & vec3(255u);
}

// Blurs along one axis into the other half of the buffer. The values are (axis, reach, part kept),
// and then the weights.
@compute @workgroup_size(GROUP_SIZE)
fn fade(@builtin(global_invocation_id) id: vec3<u32>) {
    let at = thread(id);
    if at >= trail_length() {
        return;
    }
    let cell = cell_numbered(at);
    let axis = u32(job.values[0].x);
    let reach = i32(job.values[0].y);
    var sum = vec3(0.0);
    for (var offset = -reach; offset <= reach; offset++) {
        let beside = trail_place(cell + vec3<i32>(vec3(0u, 1u, 2u) == vec3(axis)) * offset);
        let mark = trail[select(beside, job.trail_at + at, beside == NONE)];
        sum += vec3<f32>(unpack_mark(mark)) * job.values[1 + abs(offset) / 4][abs(offset) % 4];
    }
    let rounded = sum * job.values[0].z + random_unit(at, axis) * 0.999;
    trail[trail_length() - job.trail_at + at] = pack_mark(min(vec3<u32>(rounded), vec3(255u)));
}

@compute @workgroup_size(GROUP_SIZE)
fn mark(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = thread(id);
    if slot >= job.count || after[slot].w == 0.0 {
        return;
    }
    let own = trail_cell(after[slot].xyz);
    // The first value is the ink, or negative.
    let ink = select(pack4x8unorm(job.values[0]), looks[index_in(slot)].colour, job.values[0].x < 0.0);
    let colour = pack_mark(unpack_mark(ink));
    let radius = min(after[job.capacity + slot].w * job.trail_cells_per_unit.x, MAX_MARK);
    let side = i32(radius);
    let depth = select(0, side, job.trail_cells.z > 1u);
    for (var z = -depth; z <= depth; z++) {
        for (var y = -side; y <= side; y++) {
            for (var x = -side; x <= side; x++) {
                let at = trail_place(own + vec3(x, y, z));
                if at != NONE && f32(x * x + y * y + z * z) <= radius * radius {
                    atomicMax(&contested_trail[at], colour);
                }
            }
        }
    }
}
