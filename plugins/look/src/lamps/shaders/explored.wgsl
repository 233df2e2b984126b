// What the lookouts of `sight.rs` see, and the map of what they have seen.
#define_import_path playfield_look::explored

#import playfield_look::polar::{reaches, reaches_roughly}
#import playfield_memory::sight::{VECTORS, WORDS}
#import playfield_surface::facts::facts

const SIDE: i32 = 1024;
// Their rays come after the lamps'.
const FIRST_SLOT: u32 = 64u;

// The map's corner, and its cells a metre.
fn map_placing() -> vec3<f32> {
    return facts.vectors[VECTORS].xyz;
}

// Of what was seen before, and of what never was.
fn brightnesses() -> vec2<f32> {
    return facts.vectors[VECTORS + 1u].xy;
}

fn lookouts() -> u32 {
    return u32(facts.vectors[VECTORS + 1u].z);
}

// Its place and its range.
fn lookout(index: u32) -> vec4<f32> {
    return facts.vectors[VECTORS + 2u + index * 2u];
}

// How well a lookout would see a point of the plan at `offset` from it, with nothing in the way.
fn in_field(index: u32, offset: vec2<f32>) -> f32 {
    // The way ahead, half of the field of view, and the range outside it.
    let field = facts.vectors[VECTORS + 3u + index * 2u];
    let distance = length(offset) + 1.0e-6;
    let ahead = saturate((field.z - acos(clamp(dot(offset, field.xy) / distance, -1.0, 1.0))) * 10.0 + 1.0);
    let clear = saturate((1.0 - distance / (lookout(index).w + 1.0e-6)) * 5.0) * ahead;
    return max(clear, saturate((field.w - distance) * 1.5));
}

// How well any lookout sees a point of the plan, at its own height.
fn seen(point: vec2<f32>) -> f32 {
    var best = 0.0;
    for (var index = 0u; index < lookouts(); index++) {
        let offset = point - lookout(index).xz;
        let share = in_field(index, offset);
        if share > best {
            best = max(best, share * reaches(FIRST_SLOT + index, vec3(offset.x, 0.0, offset.y)));
        }
    }
    return best;
}

// Whether there are lookouts, and none sees a point.
fn is_out_of_sight(point: vec2<f32>) -> bool {
    for (var index = 0u; index < lookouts(); index++) {
        let offset = point - lookout(index).xz;
        if in_field(index, offset) > 0.4 && reaches_roughly(FIRST_SLOT + index, vec3(offset.x, 0.0, offset.y)) > 0.4 {
            return false;
        }
    }
    return lookouts() > 0u;
}

fn is_on_map(cell: vec2<i32>) -> bool {
    return all(cell >= vec2(0)) && all(cell < vec2(SIDE));
}

// A word holds four cells along X.
fn word_of(cell: vec2<i32>) -> u32 {
    return WORDS + u32(cell.y * SIDE + cell.x) / 4u;
}

fn explored_cell(cell: vec2<i32>) -> f32 {
    if !is_on_map(cell) {
        return 0.0;
    }
    return unpack4x8unorm(facts.words[word_of(cell)])[cell.x & 3];
}

fn explored(point: vec2<f32>) -> f32 {
    let exact = (point - map_placing().xy) * map_placing().z - 0.5;
    let cell = vec2<i32>(floor(exact));
    let along = fract(exact);
    let near = mix(explored_cell(cell), explored_cell(cell + vec2(1, 0)), along.x);
    let far = mix(explored_cell(cell + vec2(0, 1)), explored_cell(cell + vec2(1, 1)), along.x);
    return mix(near, far, along.y);
}
