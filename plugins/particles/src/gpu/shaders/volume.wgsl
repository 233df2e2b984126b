// How full of fluid each cell is, for drawing its surface: `splat`, then `soften` along each axis,
// then `pack_volume`. The cells are those of the job's trail, in two halves of the same buffer.

const FULL: f32 = 4096.0;

@compute @workgroup_size(GROUP_SIZE)
fn splat(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = thread(id);
    if slot >= job.count || after[slot].w == 0.0 {
        return;
    }
    let motion = after[job.capacity + slot];
    let sides = 2.0 * motion.w * job.trail_cells_per_unit;
    let volume = min(sides.x * sides.y * sides.z, 8.0) * FULL;
    let at = (after[slot].xyz - motion.xyz * job.values[0].x - job.trail_corner) * job.trail_cells_per_unit - 0.5;
    if any(at < vec3(-1.5)) || any(at > vec3<f32>(job.trail_cells) + 0.5) {
        return;
    }
    for (var corner = 0u; corner < 8u; corner++) {
        let cell = floor(at) + vec3<f32>((vec3(corner) >> vec3(0u, 1u, 2u)) & vec3(1u));
        let weights = 1.0 - abs(at - cell);
        let inside = clamp(vec3<i32>(cell), vec3(0), vec3<i32>(job.trail_cells) - 1);
        atomicAdd(&contested_trail[trail_place(inside)], u32(volume * weights.x * weights.y * weights.z));
    }
}

fn fullness(cell: vec3<i32>) -> f32 {
    return f32(trail[trail_place(clamp(cell, vec3(0), vec3<i32>(job.trail_cells) - 1))]);
}

// The values are the axis, and the weight of each neighbour.
@compute @workgroup_size(GROUP_SIZE)
fn soften(@builtin(global_invocation_id) id: vec3<u32>) {
    let at = thread(id);
    if at < trail_length() {
        let cell = cell_numbered(at);
        let along = vec3<i32>(vec3(0.0, 1.0, 2.0) == job.values[0].xxx);
        let beside = (fullness(cell - along) + fullness(cell + along)) * 0.5;
        trail[trail_length() - job.trail_at + at] = u32(mix(fullness(cell), beside, job.values[0].y));
    }
}

// Writes each cell's outward direction and fullness after the two halves, in rows that are padded
// as a copy to a texture needs.
@compute @workgroup_size(GROUP_SIZE)
fn pack_volume(@builtin(global_invocation_id) id: vec3<u32>) {
    let at = thread(id);
    if at >= trail_length() {
        return;
    }
    let cell = cell_numbered(at);
    var outwards: vec3<f32>;
    for (var axis = 0; axis < 3; axis++) {
        let along = vec3<i32>(vec3(0, 1, 2) == vec3(axis));
        outwards[axis] = fullness(cell - along) - fullness(cell + along);
    }
    let pitch = (job.trail_cells.x + 63u) / 64u * 64u;
    let texel = vec4(outwards / FULL * 0.6 + 0.5, fullness(cell) / FULL);
    trail[2u * trail_length() + at / job.trail_cells.x * pitch + u32(cell.x)] = pack4x8unorm(texel);
}
