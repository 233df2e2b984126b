// What the weather's own passes bind. `scene.rs` writes `Scene`, and `gpu.rs` names the bindings.
#define_import_path playfield_weather::scene

#import bevy_pbr::atmosphere::bindings::view
#import playfield_weather::fog::Fog

struct Lamp {
    // From the camera.
    offset: vec3<f32>,
    range: f32,
    light: vec3<f32>,
    outer_cosine: f32,
    aim: vec3<f32>,
    inner_cosine: f32,
}

// All light is in the units of the camera's exposure.
struct Scene {
    // Without the jitter of temporal anti-aliasing.
    clip_from_view: mat4x4<f32>,
    world_from_shade: mat4x4<f32>,
    world_from_stars: mat3x3<f32>,
    fog: Fog,

    to_sun: vec3<f32>,
    night: f32,
    sunlight: vec3<f32>,
    sky_gain: f32,
    to_moon: vec3<f32>,
    moon_phase: f32,
    // The sun by day and the moon by night.
    to_key: vec3<f32>,
    pollution: f32,
    key_on_ground: vec3<f32>,
    stars: f32,
    key_on_clouds: vec3<f32>,
    overcast: f32,

    cloud_drift: vec3<f32>,
    cloud_cover: f32,
    cloud_base: f32,
    cloud_depth: f32,
    gloom: f32,
    // Which texel of each 4×4 to march, or 16 for all.
    cloud_slice: u32,

    bolt_foot: vec3<f32>,
    flash: f32,

    wind: vec3<f32>,
    seconds: f32,
    camera_step: vec3<f32>,
    time_step: f32,
    rain: f32,
    raindrops: u32,
    flakes: u32,
    drop_reach: f32,
    // Not 0 when the drops are to be scattered anew.
    scatter: u32,
    indoors: f32,

    water_clarity: f32,
    water_level: f32,
    water_colour: vec3<f32>,
    lamp_count: u32,
    lamps: array<Lamp, 16>,
}

// Means over the sky.
struct Survey {
    clear: vec3<f32>,
    // How much of the key light gets through the clouds.
    sunlit: f32,
    deck: vec3<f32>,
    ambient: vec3<f32>,
}

@group(0) @binding(20) var<uniform> scene: Scene;
@group(0) @binding(21) var<uniform> survey: Survey;
@group(0) @binding(22) var tiling: sampler;
@group(0) @binding(23) var clear_sky: texture_2d<f32>;
@group(0) @binding(24) var cloud_map: texture_2d<f32>;
@group(0) @binding(25) var cloud_noise: texture_3d<f32>;
#ifdef MULTISAMPLED
@group(0) @binding(26) var depths: texture_depth_multisampled_2d;
#else
@group(0) @binding(26) var depths: texture_depth_2d;
#endif

const PI: f32 = 3.14159265;
// How far the sky is taken to be, in metres.
const FAR: f32 = 200000.0;

struct Ray {
    // From the camera.
    start: vec3<f32>,
    way: vec3<f32>,
    reach: f32,
}

fn depth_at(pixel: vec2<f32>, sample: u32) -> f32 {
    return textureLoad(depths, vec2<i32>(pixel), i32(sample));
}

// The ray through `pixel`, as far as `depth`.
fn ray_at(pixel: vec2<f32>, depth: f32) -> Ray {
    let ndc = (pixel - view.viewport.xy) / view.viewport.zw * vec2(2.0, -2.0) + vec2(-1.0, 1.0);
    let far = view.view_from_clip * vec4(ndc, 0.0, 1.0);
    let near = far + view.view_from_clip[2];
    let start = near.xyz / near.w;
    var reach = FAR;
    if depth > 0.0 {
        let end = far + view.view_from_clip[2] * depth;
        reach = distance(start, end.xyz / end.w);
    }
    let turn = mat3x3(view.world_from_view[0].xyz, view.world_from_view[1].xyz, view.world_from_view[2].xyz);
    // The far point may be at infinity, where its W is 0.
    return Ray(turn * start, normalize(turn * (far.xyz - start * far.w)), reach);
}

// Clip space for a point that is `offset` from the camera.
fn project(offset: vec3<f32>) -> vec4<f32> {
    return scene.clip_from_view * vec4((view.view_from_world * vec4(offset, 0.0)).xyz, 1.0);
}

// The pixels that a metre covers at a point in clip space.
fn pixels_a_metre(clip: vec4<f32>) -> f32 {
    return scene.clip_from_view[1].y * view.viewport.w / (2.0 * clip.w);
}

fn nudge(clip: vec4<f32>, pixels: vec2<f32>) -> vec4<f32> {
    return vec4(clip.xy + pixels * 2.0 / view.viewport.zw * clip.w, clip.zw);
}

// A vector one pixel long, along the line between two points in clip space.
fn along(head: vec4<f32>, tail: vec4<f32>) -> vec2<f32> {
    return normalize((tail.xy / tail.w - head.xy / head.w) * view.viewport.zw + vec2(0.0, 1e-4));
}

// From −1 to 1, for a strip of two triangles.
fn corner_of(vertex: u32) -> vec2<f32> {
    return vec2<f32>(vec2(vertex, vertex >> 1u) & vec2(1u)) * 2.0 - 1.0;
}

fn luminance(colour: vec3<f32>) -> f32 {
    return dot(colour, vec3(0.2126, 0.7152, 0.0722));
}

// Henyey and Greenstein's phase function, scaled to a mean of 1.
fn phase(cosine: f32, forwardness: f32) -> f32 {
    let squared = forwardness * forwardness;
    let denominator = 1.0 + squared - 2.0 * forwardness * cosine;
    return (1.0 - squared) / (denominator * sqrt(denominator));
}

// What a lamp's cone and range leave of its light at `offset` from the camera.
fn lamp_mask(lamp: Lamp, offset: vec3<f32>) -> f32 {
    let away = offset - lamp.offset;
    let squared = dot(away, away) + 1e-4;
    let part = squared / (lamp.range * lamp.range);
    let window = saturate(1.0 - part * part);
    return window * window * smoothstep(lamp.outer_cosine, lamp.inner_cosine, dot(away, lamp.aim) * inverseSqrt(squared));
}
