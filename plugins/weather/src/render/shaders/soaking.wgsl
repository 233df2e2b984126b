// Where rain gets to, whatever the material.
#define_import_path playfield_weather::soaking

#import playfield_surface::facts::{facts, is_solid, obstacle_height}
#import playfield_weather::noise::{noise, rough_noise}

// Obstacles are a metre wide, so what is lower than this over a surface may well be beside it.
const HEADROOM: f32 = 1.15;

// Each is from 0 to 1.
struct Soaking {
    damp: f32,
    puddle: f32,
    // High where the surface dries first.
    unevenness: f32,
}

// From 0 under a roof to 1 under the sky, with a soft and ragged edge.
fn openness(position: vec3<f32>, normal: vec3<f32>) -> f32 {
    let point = position + normal * vec3(0.55, 0.02, 0.55);
    let corner = point - vec3(0.5, 0.0, 0.5);
    let covers = vec4(
        obstacle_height(corner),
        obstacle_height(corner + vec3(1.0, 0.0, 0.0)),
        obstacle_height(corner + vec3(0.0, 0.0, 1.0)),
        obstacle_height(corner + vec3(1.0, 0.0, 1.0)),
    ) - point.y;
    if all(covers < vec4(0.6)) {
        return 1.0;
    }
    // A low cover with nothing solid in it is shallow water.
    let own = obstacle_height(point) - point.y;
    if own > 0.6 && own < HEADROOM && normal.y > 0.99 && !is_solid(point + vec3(0.0, 0.5, 0.0)) {
        return 0.0;
    }
    let open = saturate((HEADROOM + 0.3 - covers) / 0.3);
    let part = fract(corner.xz);
    let rows = mix(open.xz, open.yw, part.x);
    return smoothstep(0.38, 0.7, mix(rows.x, rows.y, part.y) + (noise(point.xz * 4.0) - 0.5) * 0.2);
}

// `up` is the Y of the surface's normal, and `open` its openness.
fn soaking_at(position: vec3<f32>, up: f32, open: f32) -> Soaking {
    // Hollows fill first and dry last.
    var height = 1.0;
    var streaks = 0.0;
    if up > 0.01 {
        height = rough_noise(position.xz * 0.42);
    }
    if up < 0.99 {
        streaks = noise(vec2((position.x + position.z) * 7.0, position.y * 0.5));
    }
    let unevenness = mix(streaks, height, saturate(up * up));
    let damp = saturate(facts.wetness * 1.6 - unevenness * 0.7) * open * smoothstep(-0.5, 0.1, up) * mix(0.75, 1.0, saturate(up));
    let puddle = smoothstep(0.0, 0.05, facts.puddles * 0.4 + 0.08 - height) * min(facts.puddles * 8.0, 1.0)
        * smoothstep(0.985, 0.998, up) * open * open;
    return Soaking(damp, puddle, unevenness);
}
