// Reads the rays that `cast.wgsl` writes.
//
// A ray is two lids and then the faces that it meets, nearest first, all as pairs of halves. A lid
// is the height of the floor or the ceiling, and how far that goes on. A face is one over its
// distance and how that changes from ray to ray, and then its bottom and top. Heights count from the
// source, and zeros stop nothing.
#define_import_path playfield_look::polar

#import bevy_render::maths::PI_2
#import playfield_memory::polar::WORDS
#import playfield_surface::facts::facts

const RAYS: u32 = 512u;
const FACES: u32 = 5u;
const RAY_WORDS: u32 = 2u + 2u * FACES;

fn ray_start(slot: u32, ray: u32) -> u32 {
    return WORDS + (slot * RAYS + ray % RAYS) * RAY_WORDS;
}

fn halves(word: u32) -> vec2<f32> {
    return unpack2x16float(facts.words[word]);
}

// How much passes the faces of a ray, to a point that lies `aside` rays from it.
fn passing(start: u32, nearness: f32, rise: f32, aside: f32) -> f32 {
    var open = 1.0;
    for (var word = start + 2u; word < start + RAY_WORDS; word += 2u) {
        let face = halves(word);
        let face_nearness = face.x + face.x * face.y * aside;
        if face_nearness <= nearness {
            break;
        }
        let share = nearness / face_nearness;
        let beyond = (halves(word + 1u) - rise * share) * vec2(1.0, -1.0);
        // The edges soften outwards, so that no light passes where two faces meet.
        open *= saturate(max(beyond.x, beyond.y) / (0.074 - 0.07 * share) - 0.05);
        if open == 0.0 {
            break;
        }
    }
    return open;
}

fn is_past_a_lid(start: u32, nearness: f32, rise: f32) -> bool {
    let lid = halves(start + u32(rise > 0.0));
    return abs(rise) > abs(lid.x) + 0.05 && abs(lid.x) < lid.y * nearness * abs(rise);
}

// The number of the ray towards `offset`, with its fraction.
fn bearing(offset: vec3<f32>) -> f32 {
    return atan2(offset.z, select(offset.x, 1.0e-6, offset.x == 0.0)) * (f32(RAYS) / PI_2) + f32(RAYS);
}

fn nearness_of(offset: vec3<f32>) -> f32 {
    return inverseSqrt(dot(offset.xz, offset.xz) + 1.0e-8);
}

// How much of a source reaches the point at `offset` from it, by the nearest ray alone.
fn reaches_roughly(slot: u32, offset: vec3<f32>) -> f32 {
    let exact = bearing(offset);
    let ray = round(exact);
    let start = ray_start(slot, u32(ray));
    let nearness = nearness_of(offset);
    if is_past_a_lid(start, nearness, offset.y) {
        return 0.0;
    }
    return passing(start, nearness, offset.y, exact - ray);
}

// The same, blended over three rays so that an edge neither steps nor crawls.
fn reaches(slot: u32, offset: vec3<f32>) -> f32 {
    let exact = bearing(offset);
    let ray = u32(round(exact));
    let aside = exact - f32(ray);
    let start = ray_start(slot, ray);
    let nearness = nearness_of(offset);
    if is_past_a_lid(start, nearness, offset.y) {
        return 0.0;
    }
    let before = passing(ray_start(slot, ray - 1u), nearness, offset.y, aside + 1.0);
    let after = passing(ray_start(slot, ray + 1u), nearness, offset.y, aside - 1.0);
    if before == after {
        return before;
    }
    let weights = 0.5 * (0.5 + vec2(-aside, aside)) * (0.5 + vec2(-aside, aside));
    return dot(weights, vec2(before, after)) + (0.75 - aside * aside) * passing(start, nearness, offset.y, aside);
}
