// How much the air hides. Opaque pixels and blended surfaces both ask here, and so agree.
#define_import_path playfield_weather::fog

#import playfield_weather::noise::{finer, noise}

// The heights over which fog and haze thin to a third, in metres.
const FOG_DEPTH: f32 = 28.0;
const HAZE_DEPTH: f32 = 160.0;
// In metres. `air.rs` wraps the drift by a whole number of periods.
const BANK_SIZE: f32 = 46.875;

struct Fog {
    // Per metre, on the ground.
    density: f32,
    haze: f32,
    ground_level: f32,
    // Where the world ends, or 0.
    edge: f32,
    drift: vec2<f32>,
}

// The mean, between two heights above the ground, of what thins over `depth`.
fn mean_between(heights: vec2<f32>, depth: f32) -> f32 {
    let scaled = max(heights, vec2(0.0)) / depth;
    let ends = exp(-scaled);
    let rise = scaled.y - scaled.x;
    return select((ends.x - ends.y) / rise, ends.x, abs(rise) < 0.01);
}

fn bank_at(fog: Fog, position: vec3<f32>) -> f32 {
    let point = (position.xz - fog.drift + position.y * vec2(1.3, -0.9)) / BANK_SIZE;
    return smoothstep(0.25, 0.75, 0.7 * noise(point) + 0.3 * noise(finer(point))) * 1.7 + 0.15;
}

// A factor on the fog along `way`.
fn banks_along(fog: Fog, eye: vec3<f32>, way: vec3<f32>) -> f32 {
    if fog.density == 0.0 {
        return 1.0;
    }
    return (bank_at(fog, eye + way * 14.0) + bank_at(fog, eye + way * 48.0)) / 2.0;
}

// The part of the light that crosses `reach` metres from `eye`.
fn clearness_in(fog: Fog, banks: f32, eye: vec3<f32>, way: vec3<f32>, reach: f32) -> f32 {
    let heights = eye.y - fog.ground_level + vec2(0.0, way.y * reach);
    let fogged = fog.density * mix(1.0, banks, saturate(reach / 25.0)) * mean_between(heights, FOG_DEPTH);
    return exp(-(fogged + fog.haze * mean_between(heights, HAZE_DEPTH)) * reach);
}

fn clearness(fog: Fog, eye: vec3<f32>, way: vec3<f32>, reach: f32) -> f32 {
    return clearness_in(fog, banks_along(fog, eye, way), eye, way, reach);
}

// How much scatters at one place, per metre.
fn thickness_at(fog: Fog, position: vec3<f32>) -> f32 {
    let height = max(position.y - fog.ground_level, 0.0);
    return fog.density * exp(-height / FOG_DEPTH) + fog.haze * exp(-height / HAZE_DEPTH);
}

// 1 near by, and 0 where the loaded world ends.
fn within_edge(fog: Fog, offset: vec3<f32>) -> f32 {
    return select(1.0 - smoothstep(0.7, 0.98, length(offset.xz) / fog.edge), 1.0, fog.edge == 0.0);
}

// Where to look in the sky for the colour of the fog along `way`.
fn on_horizon(way: vec3<f32>) -> vec3<f32> {
    return normalize(vec3(way.x, 0.012, way.z + 1e-5));
}

// Per metre, for water that is `colour` where deep: what it does not show, it absorbs.
fn extinction(colour: vec3<f32>, clarity: f32) -> vec3<f32> {
    let hue = sqrt(colour / max(max(colour.r, colour.g), max(colour.b, 1e-5)));
    return (1.3 + 3.2 * (1.0 - hue)) / clarity;
}
