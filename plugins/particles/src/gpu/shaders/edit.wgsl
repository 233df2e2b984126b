// The game's changes on their way in, and what it asks for on its way out.

struct Edit {
    place: vec4<f32>,
    motion: vec4<f32>,
    look: Look,
    index: u32,
    fields: u32,
}

// How many entries were offered, and then those that fit.
struct Report {
    count: atomic<u32>,
    words: array<u32>,
}

@group(0) @binding(0) var<storage> edits: array<Edit>;
@group(0) @binding(7) var<storage, read_write> report: Report;

const WHOLE: u32 = 63u;

@compute @workgroup_size(GROUP_SIZE)
fn number_slots(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = thread(id);
    if slot < job.capacity {
        atomicStore(&words[slot], slot);
        atomicStore(&words[job.capacity + slot], slot);
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn find_slots(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = thread(id);
    if slot < job.count {
        atomicStore(&words[job.capacity + index_in(slot)], slot);
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn apply_edits(@builtin(global_invocation_id) id: vec3<u32>) {
    if thread(id) >= arrayLength(&edits) {
        return;
    }
    let edit = edits[thread(id)];
    let slot = slot_of(edit.index);
    let place = after[slot];
    if place.w == 0.0 && edit.fields != WHOLE {
        return;
    }
    let has = (vec4(edit.fields) & vec4(1u, 2u, 4u, 8u)) != vec4(0u);
    let edited = select(place, edit.place, has.xxxw);
    let is_pinned = select(place.w, edit.place.w, (edit.fields & 16u) != 0u) < 0.0;
    after[slot] = vec4(edited.xyz, select(abs(edited.w), -abs(edited.w), is_pinned));
    after[job.capacity + slot] = select(after[job.capacity + slot], edit.motion, has.yyyz);
    looks[edit.index] = edit.look;
}

// Where an entry of `size` words goes, or `NONE` if the report is full.
fn reserve(size: u32) -> u32 {
    let entry = atomicAdd(&report.count, 1u);
    return select(NONE, entry * size, entry < arrayLength(&report.words) / size);
}

// Reports each death as (index, 0) and each broken joint as (record, serial). What does not fit
// stays for the next time.
@compute @workgroup_size(GROUP_SIZE)
fn reap(@builtin(global_invocation_id) id: vec3<u32>) {
    let at = thread(id);
    if at < job.count && after[at].w == 0.0 && after[job.capacity + at].w != 0.0 {
        let entry = reserve(2u);
        if entry != NONE {
            report.words[entry] = index_in(at);
            after[job.capacity + at].w = 0.0;
        }
    }
    let serial = job.capacity + at * JOINT_WORDS + 7u;
    if at < u32(job.values[0].x) + (u32(job.values[0].y) << 16u) && tables[serial] >= BROKEN {
        let entry = reserve(2u);
        if entry != NONE {
            report.words[entry] = at;
            report.words[entry + 1u] = tables[serial] - BROKEN;
            tables[serial] = 0u;
        }
    }
}

// Reports the particles that touch a beam: (start, radius), then its direction. The seed is the
// one index that is wanted, or `NONE`.
@compute @workgroup_size(GROUP_SIZE)
fn find(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = thread(id);
    if slot >= job.count || after[slot].w == 0.0 || (job.seed != NONE && job.seed != index_in(slot)) {
        return;
    }
    let place = after[slot];
    let motion = after[job.capacity + slot];
    let offset = place.xyz - job.values[0].xyz;
    let direction = job.values[1].xyz;
    if length(offset - direction * max(dot(offset, direction), 0.0)) - motion.w > job.values[0].w {
        return;
    }
    let entry = reserve(9u);
    if entry != NONE {
        report.words[entry] = index_in(slot);
        for (var part = 0u; part < 4u; part++) {
            report.words[entry + 1u + part] = bitcast<u32>(place[part]);
            report.words[entry + 5u + part] = bitcast<u32>(motion[part]);
        }
    }
}
