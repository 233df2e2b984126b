// How wind and actors move a plant. Every frequency fits a whole number of times into the hour
// after which `facts.time` wraps.
#define_import_path playfield_foliage::wind

#import playfield_memory::foliage::{VECTORS, WORDS}
#import playfield_surface::facts::facts

const TURN: f32 = 6.2831853;
const TRAIL_VECTORS: u32 = 32u;
// The slope of a blade that has been trodden on.
const FLATTENED: f32 = 5.0;

fn wave(turns: f32) -> f32 {
    return sin(fract(turns) * TURN);
}

// From 0 in still air towards 1 in a storm.
fn wind_force() -> f32 {
    let speed = min(length(facts.wind.xz), 100.0);
    return speed / (speed + 9.0);
}

// Gusts, from -1 to 1. Each set of fronts has a fixed heading, and those that run with the wind
// count most. Fronts that turned with it would race across land that is far from the origin.
fn gust_at(spot: vec2<f32>, downwind: vec2<f32>, time: f32) -> f32 {
    var sum = 0.0;
    var heading = vec2(0.96, 0.28);
    for (var at = 0.0; at < 6.0; at += 1.0) {
        let weight = max(dot(heading, downwind), 0.0);
        let along = dot(spot, heading) + 2.0 * wave(dot(spot, vec2(-heading.y, heading.x)) / 23.0);
        let fronts = 0.6 * wave(along / 31.0 - time * 0.2 + at * 0.37) + 0.4 * wave(along / 8.5 - time * 0.55);
        sum += weight * weight * fronts;
        heading = mat2x2(0.5, 0.8660254, -0.8660254, 0.5) * heading;
    }
    return sum / 1.5;
}

// The way in which actors had pressed a plant `ago` seconds before now, at most 1 long.
fn trodden(root: vec3<f32>, ago: f32) -> vec2<f32> {
    var way = vec2(0.0);
    var hardest = 0.0;
    for (var trail = 0u; trail < facts.words[WORDS]; trail++) {
        let start = VECTORS + trail * TRAIL_VECTORS;
        let bounds = facts.vectors[start];
        if any(root.xz < bounds.xy) || any(root.xz > bounds.zw) {
            continue;
        }
        let actor = facts.vectors[start + 1u];
        var newer = facts.vectors[start + select(3u, 2u, ago > 0.0)];
        for (var at = 0u; at < u32(actor.z); at++) {
            let older = facts.vectors[start + 4u + at];
            let stride = newer - older;
            let along = dot(root.xz - older.xz, stride.xz) / max(dot(stride.xz, stride.xz), 1.0e-6);
            let nearest = older + stride * saturate(along);
            let aside = (root - nearest.xyz) / actor.x;
            let reaches = (1.0 - smoothstep(0.6, 1.5, length(aside.xz)))
                * (1.0 - smoothstep(1.0, 1.3, abs(root.y - nearest.y) - actor.x));
            // Squared, because a slope must fall far before a blade looks any more upright.
            let fresh = saturate(1.0 - (nearest.w - ago) / actor.y);
            let press = reaches * reaches * fresh * fresh;
            way += press * (aside.xz + 0.7 * stride.xz / (length(stride.xz) + 0.02));
            hardest = max(hardest, press);
            newer = older;
        }
    }
    return way * hardest / max(length(way), 1.0e-4);
}

// The slope of a plant's tip.
fn lean_at(root: vec3<f32>, flexibility: f32, time: f32) -> vec2<f32> {
    var lean = vec2(0.0);
    let force = wind_force();
    if force > 0.0 {
        let downwind = normalize(facts.wind.xz);
        let gust = 0.5 + 0.5 * gust_at(root.xz, downwind, time);
        // Each plant also rocks in its own time, and a supple one faster.
        let phase = dot(root.xz, vec2(0.371, 0.529));
        let pace = select(0.35, 1.1, flexibility > 0.2);
        let rocking = vec2(wave(time * pace + phase), wave(time * (pace + 0.13) + phase * 1.7));
        lean = force * flexibility * (downwind * (0.25 + 2.2 * gust * gust) + rocking * (0.12 + 0.25 * gust));
    }
    if flexibility > 0.1 {
        let press = trodden(root, facts.time - time) * pow(flexibility, 1.5);
        lean = lean * (1.0 - length(press)) + press * FLATTENED;
    }
    return lean;
}

// How far the leaves of a plant of this height flutter.
fn flutter_of(height: f32) -> f32 {
    return wind_force() * min(0.05 * sqrt(height), 0.12);
}

// Moves a point that is `offset` from the root, keeping the stem's length.
fn bend(offset: vec3<f32>, height: f32, flexibility: f32, lean: vec2<f32>, flutter: f32, time: f32) -> vec3<f32> {
    // A trunk curves all the way up, while a blade also gives at its foot.
    let slope = lean * mix(saturate(offset.y / height), 1.0, 0.45 * flexibility);
    let upright = offset.y * inverseSqrt(1.0 + dot(slope, slope));
    let phase = dot(offset, vec3(0.83, 0.61, 0.97));
    let quiver = vec2(wave(time * 1.9 + phase), wave(time * 2.7 + phase * 1.6)) * flutter;
    return vec3(offset.x + slope.x * upright, upright, offset.z + slope.y * upright)
        + vec3(quiver.x, quiver.y * 0.7, (quiver.y - quiver.x) * 0.5);
}
