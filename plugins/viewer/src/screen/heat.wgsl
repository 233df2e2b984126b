// Layer 0 is movement, and layer 1 hits.

const GRID: u32 = #{GRID}u;
// In cells.
const RADIUS: f32 = 7.5;
// What one visit adds to its own cell. A sum overflows after 33 million.
const WEIGHT: f32 = 128.0;

struct Sample {
    cell: u32,
    counts: array<u32, 2>,
}

struct Sums {
    peaks: array<atomic<u32>, 2>,
    cells: array<array<atomic<u32>, 2>>,
}

@group(0) @binding(0) var<storage, read> samples: array<Sample>;
@group(0) @binding(1) var<storage, read_write> sums: Sums;
@group(0) @binding(2) var map: texture_storage_2d<rgba16float, write>;

// A workgroup spreads one sample over the cells round it.
@compute @workgroup_size(16, 16)
fn add_samples(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) tap: vec3<u32>) {
    let centre = samples[group.x].cell;
    let offset = vec2<i32>(tap.xy) - 7;
    let cell = vec2<u32>(vec2<i32>(vec2(centre % GRID, centre / GRID)) + offset);
    let falloff = 1.0 - f32(dot(offset, offset)) / (RADIUS * RADIUS);
    if falloff <= 0.0 || any(cell >= vec2(GRID)) {
        return;
    }
    let weight = u32(WEIGHT * falloff * falloff * falloff);
    for (var layer = 0; layer < 2; layer++) {
        let added = weight * samples[group.x].counts[layer];
        if added > 0u {
            let before = atomicAdd(&sums.cells[cell.y * GRID + cell.x][layer], added);
            atomicMax(&sums.peaks[layer], before + added);
        }
    }
}

// On a scale of logarithms, or one tank that stood still would outshine every path.
fn level(cell: u32, layer: u32, unit: f32) -> f32 {
    let sum = f32(atomicLoad(&sums.cells[cell][layer])) / (WEIGHT * unit);
    let peak = f32(atomicLoad(&sums.peaks[layer])) / (WEIGHT * unit);
    return log(1.0 + sum) / log(1.0 + max(peak, 3.0));
}

@compute @workgroup_size(16, 16)
fn colour(@builtin(global_invocation_id) id: vec3<u32>) {
    let cell = id.y * GRID + id.x;
    let movement = level(cell, 0u, 3.0);
    let hits = level(cell, 1u, 0.25);
    let cool = mix(vec3(0.08, 0.25, 0.95), vec3(0.35, 0.95, 1.0), movement * movement) * sqrt(movement) * smoothstep(0.0, 0.12, movement);
    let hot = mix(vec3(1.0, 0.2, 0.1), vec3(1.0, 0.9, 0.4), hits * hits);
    let cover = smoothstep(0.0, 0.6, hits);
    let light = pow(mix(cool, hot, cover), vec3(2.2));
    textureStore(map, id.xy, vec4(light, max(movement, cover)));
}
