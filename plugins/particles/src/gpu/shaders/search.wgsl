// Calls `visit` for each neighbour of `me`.
//
// The first pass of a phase to search may keep what it found (`WRITES_LIST`), so that later ones
// (`READS_LIST`) skip the candidates that were too far. A list is a length, and then entries of a
// slot and a bit for it and each of the 31 that follow.

const LIST_ENTRIES: u32 = 10u;

#ifdef IS_3D
const DEPTH: i32 = 1;
#else
const DEPTH: i32 = 0;
#endif

// Where a particle was when it was sorted. Going by that, two always agree on being neighbours.
fn anchor_of(slot: u32) -> vec3<f32> {
#ifdef HAS_MOVED
    let at = job.anchors_at + slot;
    return bitcast<vec3<f32>>(vec3(scratch[at], scratch[at + job.capacity], scratch[at + 2u * job.capacity]));
#else
    return place_of(slot).xyz;
#endif
}

fn list_place(word: u32) -> u32 {
    return job.lists_at + word * job.capacity + me.slot;
}

var<private> list_length: u32;

// A random part of a run that is too long.
fn limited(run: vec2<u32>) -> vec2<u32> {
    if run.y - run.x <= job.crowd_limit {
        return run;
    }
    let first = run.x + scramble(me.slot ^ job.seed) % (run.y - run.x - job.crowd_limit + 1u);
    return vec2(first, first + job.crowd_limit);
}

fn scan(wave: u32, anchor: vec3<f32>, shift: vec3<f32>, whole: vec2<u32>) {
    let run = limited(whole);
    var first = run.x;
    let end = run.y;
#ifdef WRITES_LIST
    for (; first < end; first += 32u) {
        var found = 0u;
        var bit = 1u;
        for (var slot = first; slot < min(end, first + 32u); slot++) {
            if try_candidate(wave, anchor, shift, slot) {
                found |= bit;
            }
            bit <<= 1u;
        }
        if found != 0u {
            if list_length < LIST_ENTRIES {
                scratch[list_place(1u + 2u * list_length)] = first;
                scratch[list_place(2u + 2u * list_length)] = found;
            }
            list_length++;
        }
    }
#else
    for (var slot = first; slot < end; slot++) {
        try_candidate(wave, anchor, shift, slot);
    }
#endif
}

fn try_candidate(wave: u32, anchor: vec3<f32>, shift: vec3<f32>, slot: u32) -> bool {
#ifdef HAS_MOVED
    let away = anchor - anchor_of(slot) - shift;
    let is_near = squared_length(away) < job.reach * job.reach && slot != me.slot;
    if is_near {
        visit(wave, neighbour_in(slot));
    }
#else
    let place = place_of(slot);
    let away = anchor - place.xyz - shift;
    let is_near = (squared_length(away) < job.reach * job.reach) & (slot != me.slot);
    if is_near {
        visit(wave, Other(slot, place.w, away, squared_length(away)));
    }
#endif
    return is_near;
}

// The slots of a row's cells from `left` to `right`.
fn run_of(row: u32, left: f32, right: f32) -> vec2<u32> {
    let last = f32(job.cells.x - 1u);
    return vec2(starts[row + u32(clamp(left, 0.0, last))], starts[row + u32(clamp(right, 0.0, last)) + 1u]);
}

fn search_grid(wave: u32) {
    let anchor = anchor_of(me.slot);
    let at = grid_coordinate(anchor);
    let cells = vec2<i32>(job.cells.yz);
    let own = vec2<i32>(at.yz);
    let height = 1.0 / max(job.cells_per_unit.yz, vec2(1e-30));
    list_length = 0u;
    for (var z = -DEPTH; z <= DEPTH; z++) {
        for (var y = -1; y <= 1; y++) {
            // Only the part of the row that the ball of the search cuts.
            let offset = vec2<f32>(vec2(y, z));
            let gap = (max(offset, vec2(0.0)) - offset * fract(at.yz)) * height;
            let room = job.reach * job.reach * 1.002 - dot(gap, gap);
            let side = sqrt(max(room, 0.0)) * job.cells_per_unit.x + 0.01;
            var row = own + vec2(y, z);
            let laps = vec2<i32>(row >= cells) - vec2<i32>(row < vec2(0));
#ifdef WRAPS
            row -= laps * cells;
            let start = u32(row.y * cells.x + row.x) * job.cells.x;
            let width = f32(job.cells.x);
            for (var lap = floor((at.x - side) / width); lap * width <= at.x + side && room > 0.0; lap += 1.0) {
                let middle = at.x - lap * width;
                let shift = vec3(lap, vec2<f32>(laps)) * job.period;
                scan(wave, anchor, shift, run_of(start, middle - side, middle + side));
            }
#else
            if room > 0.0 && all(laps == vec2(0)) {
                let start = u32(row.y * cells.x + row.x) * job.cells.x;
                scan(wave, anchor, vec3(0.0), run_of(start, at.x - side, at.x + side));
            }
#endif
        }
    }
#ifdef WRITES_LIST
    scratch[list_place(0u)] = list_length;
#endif
}

fn search(wave: u32) {
    search_giants(wave);
#ifdef READS_LIST
    let length = scratch[list_place(0u)];
    if length <= LIST_ENTRIES {
        // One flat loop, so that no thread waits for another at the end of each row.
        var entry = 0u;
        var first = 0u;
        var found = 0u;
        loop {
            if found == 0u {
                if entry == length {
                    return;
                }
                first = scratch[list_place(1u + 2u * entry)];
                found = scratch[list_place(2u + 2u * entry)];
                entry++;
            }
            let bit = firstLeadingBit(found);
            found ^= 1u << bit;
            visit(wave, neighbour_in(first + bit));
        }
    }
#endif
    search_grid(wave);
}
