// A counting sort by cell: `count`, `add_up_tiles`, `find_starts`, `scatter`.

// Spreads the dead out, or they would all wait on one counter.
const DEAD_CELLS: u32 = 256u;

fn wrapped(position: vec3<f32>) -> vec3<f32> {
    let laps = floor((position - job.corner) / max(job.period, vec3(1e-9)));
    return position - laps * job.period;
}

@compute @workgroup_size(GROUP_SIZE)
fn count(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = thread(id);
    if slot >= job.count {
        return;
    }
    let place = before[slot];
    let cell = vec3<u32>(grid_coordinate(wrapped(place.xyz)));
    var key = (cell.z * job.cells.y + cell.y) * job.cells.x + cell.x;
    if place.w == 0.0 {
        key = job.cells.x * job.cells.y * job.cells.z + slot % DEAD_CELLS;
    }
    scratch[slot] = key;
    scratch[job.capacity + slot] = atomicAdd(&words[job.counts_at + key], 1u);
    scratch[2u * job.capacity + slot] = index_in(slot);
}

@compute @workgroup_size(GROUP_SIZE)
fn scatter(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = thread(id);
    if slot >= job.count {
        return;
    }
    let sorted = starts[scratch[slot]] + scratch[job.capacity + slot];
    let place = vec4(wrapped(before[slot].xyz), before[slot].w);
    after[sorted] = place;
    after[job.capacity + sorted] = before[job.capacity + slot];
    atomicStore(&words[sorted], scratch[2u * job.capacity + slot]);
    if job.anchors_at != NONE {
        for (var axis = 0u; axis < 3u; axis++) {
            scratch[job.anchors_at + axis * job.capacity + sorted] = bitcast<u32>(place[axis]);
        }
    }
}

// The same buffers, four words at a time.
@group(0) @binding(2) var<storage, read_write> start_quads: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read_write> word_quads: array<vec4<u32>>;

// A workgroup adds up one tile: four quads for each thread.
const TILE_QUADS: u32 = GROUP_SIZE * 4u;

var<workgroup> partial: array<vec2<u32>, GROUP_SIZE>;

struct Place {
    @builtin(workgroup_id) group: vec3<u32>,
#ifdef SUBGROUPS
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_size) width: u32,
    @builtin(subgroup_invocation_id) lane: u32,
#else
    @builtin(local_invocation_index) lane: u32,
#endif
}

fn place_in_group(place: Place) -> u32 {
#ifdef SUBGROUPS
    return place.subgroup * place.width + place.lane;
#else
    return place.lane;
#endif
}

// The sum of `value.x` over the threads before this one, plus that of `value.y` over all.
fn sum_in_group(place: Place, value: vec2<u32>) -> u32 {
#ifdef SUBGROUPS
    var sum = subgroupExclusiveAdd(value.x);
    let totals = subgroupAdd(value);
    if place.lane == 0u {
        partial[place.subgroup] = totals;
    }
    workgroupBarrier();
    for (var other = 0u; other < GROUP_SIZE / place.width; other++) {
        sum += select(0u, partial[other].x, other < place.subgroup) + partial[other].y;
    }
    return sum;
#else
    var sum = value;
    for (var gap = 1u; gap < GROUP_SIZE; gap *= 2u) {
        partial[place.lane] = sum;
        workgroupBarrier();
        if place.lane >= gap {
            sum += partial[place.lane - gap];
        }
        workgroupBarrier();
    }
    partial[place.lane] = sum;
    workgroupBarrier();
    return sum.x - value.x + partial[GROUP_SIZE - 1u].y;
#endif
}

fn total(quad: vec4<u32>) -> u32 {
    return quad.x + quad.y + quad.z + quad.w;
}

fn first_quad(place: Place) -> u32 {
    return tile_of(place) * TILE_QUADS + place_in_group(place) * 4u;
}

fn tile_of(place: Place) -> u32 {
    return place.group.y * GROUPS_IN_ROW + place.group.x;
}

// Each tile's total goes after the starts.
@compute @workgroup_size(GROUP_SIZE)
fn add_up_tiles(place: Place) {
    let first = first_quad(place);
    var sum = 0u;
    for (var at = first; at < first + 4u && at < job.cell_count / 4u; at++) {
        sum += total(word_quads[job.counts_at / 4u + at]);
    }
    sum = sum_in_group(place, vec2(0u, sum));
    if place_in_group(place) == 0u && first < job.cell_count / 4u {
        start_quads[job.cell_count / 4u + tile_of(place)].x = sum;
    }
}

// Also zeroes the counts for the next sort.
@compute @workgroup_size(GROUP_SIZE)
fn find_starts(place: Place) {
    let first = first_quad(place);
    let is_inside = first < job.cell_count / 4u;
    var sums = vec2(0u);
    var quads: array<vec4<u32>, 4>;
    if is_inside {
        for (var at = 0u; at < 4u; at++) {
            quads[at] = word_quads[job.counts_at / 4u + first + at];
            word_quads[job.counts_at / 4u + first + at] = vec4(0u);
            sums.x += total(quads[at]);
        }
        for (var tile = place_in_group(place); tile < tile_of(place); tile += GROUP_SIZE) {
            sums.y += start_quads[job.cell_count / 4u + tile].x;
        }
    }
    var start = sum_in_group(place, sums);
    if is_inside {
        for (var at = 0u; at < 4u; at++) {
            let quad = quads[at];
            start_quads[first + at] = start + vec4(0u, quad.x, quad.x + quad.y, quad.x + quad.y + quad.z);
            start += total(quad);
        }
    }
}
