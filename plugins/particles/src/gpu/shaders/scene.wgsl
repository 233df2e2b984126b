// One pass of forces, and all that they can ask. `program.rs` adds `compute` and `visit`.

struct Me {
    slot: u32,
    place: vec4<f32>,
    motion: vec4<f32>,
}

struct Other {
    slot: u32,
    mass: f32,
    away: vec3<f32>,
    distance_squared: f32,
}

var<private> me: Me;

// With no neighbours to disturb, a pass writes where it read.
fn place_of(slot: u32) -> vec4<f32> {
#ifdef IN_PLACE
    return after[slot];
#else
    return before[slot];
#endif
}

fn motion_of(slot: u32) -> vec4<f32> {
    return place_of(job.capacity + slot);
}

fn squared_length(vector: vec3<f32>) -> f32 {
#ifdef IS_3D
    return dot(vector, vector);
#else
    return dot(vector.xy, vector.xy);
#endif
}

fn shortest(away: vec3<f32>) -> vec3<f32> {
#ifdef WRAPS
    return away - round(away / max(job.period, vec3(1e-9))) * job.period;
#else
    return away;
#endif
}

fn neighbour_in(slot: u32) -> Other {
    let place = place_of(slot);
    let away = shortest(me.place.xyz - place.xyz);
    return Other(slot, place.w, away, squared_length(away));
}

fn choose(condition: bool, yes: f32, no: f32) -> f32 {
    return select(no, yes, condition);
}

fn note(slot: u32, number: u32) -> f32 {
    return bitcast<f32>(scratch[number * job.capacity + slot]);
}

fn keep_note(number: u32, value: f32) {
    scratch[number * job.capacity + me.slot] = bitcast<u32>(value);
}

fn keep_motion(place: vec4<f32>, velocity: vec3<f32>) {
    after[me.slot] = place;
    after[job.capacity + me.slot] = vec4(velocity, me.motion.w);
}

fn own_id() -> u32 {
    return index_in(me.slot);
}

fn own_colour() -> vec3<f32> {
    return unpack4x8unorm(looks[own_id()].colour).rgb;
}

fn random(salt: u32) -> f32 {
    return random_unit(own_id(), salt);
}

fn table_number(at: u32) -> f32 {
    return bitcast<f32>(tables[at]);
}

fn is_solid(position: vec3<f32>) -> bool {
    let cell = vec3<u32>(vec3<i32>(floor(clamp(position, vec3(-2e9), vec3(2e9)))) - job.solids_corner);
    if any(cell >= job.solids_cells) {
        return false;
    }
    let word = ((cell.y * job.solids_cells.z + cell.z) * job.solids_cells.x + cell.x) / 16u;
    return ((tables[job.solids_at + word] >> (cell.x % 16u)) & 1u) == 1u;
}

fn trail_at(position: vec3<f32>) -> vec3<f32> {
    let at = trail_place(trail_cell(position));
    if at == NONE {
        return vec3(0.0);
    }
    return unpack4x8unorm(trail[at]).rgb;
}

// Where a joint's words begin, or `NONE`.
fn joint_place(record: u32) -> u32 {
    return select(job.capacity + record * JOINT_WORDS, NONE, record == NONE);
}

fn first_joint(index: u32) -> u32 {
    return joint_place(tables[index]);
}

fn next_joint(joint: u32, index: u32) -> u32 {
    return joint_place(tables[joint + 2u + u32(tables[joint + 1u] == index)]);
}

fn far_end(joint: u32, index: u32) -> u32 {
    return tables[joint + u32(tables[joint] == index)];
}

// The particle at the other end. Its mass is zero if it is dead or the joint is broken.
fn joined_by(joint: u32) -> Other {
    var other = neighbour_in(slot_of(far_end(joint, own_id())));
    other.mass = select(0.0, other.mass, i32(tables[joint + 7u]) > 0);
    return other;
}

// Both ends come to the same verdict, so it does not matter which writes first.
fn break_joint(joint: u32) {
    tables[joint + 7u] |= BROKEN;
}

// WGSL has no atomic floats.
fn tally(number: u32, part: u32, amount: f32) {
    let at = 2u * job.capacity + number * TALLY_WORDS + part;
    var seen = atomicLoad(&words[at]);
    while amount != 0.0 {
        let swap = atomicCompareExchangeWeak(&words[at], seen, bitcast<u32>(bitcast<f32>(seen) + amount));
        if swap.exchanged {
            break;
        }
        seen = swap.old_value;
    }
}

// `struck` is a tally's number, or counts on from the last there can be.
fn report_hit(struck: u32, position: vec3<f32>, kick: vec3<f32>) {
    if job.most_hits == 0u || me.place.w < 0.0 || !(squared_length(kick) > job.least_kick * job.least_kick) {
        return;
    }
    let first = 2u * job.capacity + MAX_TALLIES * TALLY_WORDS;
    let number = atomicAdd(&words[first], 1u);
    if number < job.most_hits {
        let at = first + 1u + number * 8u;
        atomicStore(&words[at], own_id());
        atomicStore(&words[at + 1u], struck);
        for (var axis = 0u; axis < 3u; axis++) {
            atomicStore(&words[at + 2u + axis], bitcast<u32>(position[axis]));
            atomicStore(&words[at + 5u + axis], bitcast<u32>(kick[axis]));
        }
    }
}

fn react(number: u32, impulse: vec3<f32>, angular: vec3<f32>, position: vec3<f32>) {
    for (var axis = 0u; axis < 3u; axis++) {
        tally(number, axis, impulse[axis]);
        tally(number, 3u + axis, angular[axis]);
    }
    tally(number, 6u, abs(me.place.w));
    report_hit(number, position, -impulse / abs(me.place.w));
}

@compute @workgroup_size(GROUP_SIZE)
fn run_forces(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = thread(id);
    if slot >= job.count {
        return;
    }
    me = Me(slot, place_of(slot), motion_of(slot));
    if me.place.w != 0.0 {
        compute();
    } else {
#ifdef COPIES_THE_DEAD
        keep_motion(me.place, me.motion.xyz);
#endif
    }
}
