// The capsules that `capsules.rs` sends: each an end and a radius, then an axis and a strength.
#define_import_path playfield_look::capsules

#import playfield_look::{explored::is_out_of_sight, lamp_grid::cell_at}
#import playfield_memory::capsules::{VECTORS, WORDS}
#import playfield_surface::facts::facts

const REACH: f32 = 4.0;

// The way to a sun without shadow maps, and its share of the light.
fn sun() -> vec4<f32> {
    return facts.vectors[VECTORS + 1u];
}

// A bit for each capsule that may shade `position`.
fn near(position: vec3<f32>) -> vec4<u32> {
    let cell = WORDS + cell_at(facts.vectors[VECTORS], position) * 4u;
    let bodies = vec4(facts.words[cell], facts.words[cell + 1u], facts.words[cell + 2u], facts.words[cell + 3u]);
    // A shadow on ground that is only remembered would give its actor away.
    if any(bodies != vec4(0u)) && is_out_of_sight(position.xz) {
        return vec4(0u);
    }
    return bodies;
}

struct Capsule {
    // From the point that is shaded.
    end: vec3<f32>,
    nearest: vec3<f32>,
    axis: vec3<f32>,
    radius: f32,
    strength: f32,
}

fn seen_from(index: u32, position: vec3<f32>) -> Capsule {
    let first = facts.vectors[VECTORS + 2u + index * 2u];
    let second = facts.vectors[VECTORS + 3u + index * 2u];
    let end = first.xyz - position;
    let nearest = end + second.xyz * saturate(-dot(end, second.xyz) / (dot(second.xyz, second.xyz) + 1.0e-8));
    let fading = 1.0 - smoothstep(0.5 * REACH, REACH, length(nearest) - first.w);
    return Capsule(end, nearest, second.xyz, first.w, second.w * fading);
}

// How much passes `bodies` from a light that lies `towards`, so far off and so wide in radians.
fn passing(bodies: vec4<u32>, position: vec3<f32>, towards: vec3<f32>, distance: f32, width: f32) -> f32 {
    var open = 1.0;
    if all(bodies == vec4(0u)) {
        return open;
    }
    for (var word = 0u; word < 4u; word++) {
        for (var bits = bodies[word]; bits != 0u; bits &= bits - 1u) {
            let body = seen_from(word * 32u + firstTrailingBit(bits), position);
            let across = body.axis - towards * dot(body.axis, towards);
            let closest = body.end + body.axis * saturate(-dot(body.end, across) / (dot(across, across) + 1.0e-8));
            let along = dot(closest, towards);
            // What a body carries, such as a torch, is not shaded by it.
            let between = smoothstep(0.0, body.radius, along) * smoothstep(body.radius, 1.5 * body.radius, distance - along);
            let blur = max(along, 0.0) * width + 0.02;
            let covered = 1.0 - smoothstep(-blur, blur, length(closest - towards * along) - body.radius);
            open *= 1.0 - covered * min(1.3 * body.radius / blur, 1.0) * between * body.strength;
        }
    }
    return open;
}

// How much of the sky over a surface `bodies` leave open.
fn openness(bodies: vec4<u32>, position: vec3<f32>, normal: vec3<f32>) -> f32 {
    var open = 1.0;
    for (var word = 0u; word < 4u; word++) {
        for (var bits = bodies[word]; bits != 0u; bits &= bits - 1u) {
            let body = seen_from(word * 32u + firstTrailingBit(bits), position);
            // As a ball a little way up the capsule, which is what a floor sees most of.
            let lift = body.axis * dot(body.axis, normal) / (dot(body.axis, body.axis) + 1.0e-8);
            let ball = body.nearest + lift * 0.25 * min(length(body.axis), 4.0 * body.radius);
            let distance = max(length(ball), body.radius);
            let filled = body.radius / distance * min(body.radius + 0.5 * length(body.axis), 2.0 * body.radius) / distance;
            // The character's own skin is left to its normals.
            let outside = smoothstep(0.0, 0.3, dot(body.nearest, normal) / body.radius);
            open *= 1.0 - min(saturate(dot(ball, normal) / distance) * filled, 0.9) * outside * body.strength;
        }
    }
    return open;
}
