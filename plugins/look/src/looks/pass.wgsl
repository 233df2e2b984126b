// What every kernel over a camera's picture has. A `uv` runs from 0 to 1 over the camera's viewport.
#define_import_path playfield_look::pass_inputs

struct Frame {
    view_from_clip: mat4x4<f32>,
    origin: vec2<f32>,
    size: vec2<f32>,
    seconds: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(2) var picture: texture_2d<f32>;
@group(0) @binding(3) var bilinear: sampler;
@group(0) @binding(4) var canvas: texture_storage_2d<rgba16float, write>;
@group(0) @binding(5) var small_picture: texture_2d<f32>;

const GOLDEN_ANGLE: f32 = 2.39996323;

fn is_outside(texel: vec2<u32>) -> bool {
    return any(texel >= textureDimensions(canvas));
}

fn uv_of(texel: vec2<u32>) -> vec2<f32> {
    return (vec2<f32>(texel) + 0.5) / vec2<f32>(textureDimensions(canvas));
}

fn store(texel: vec2<u32>, value: vec4<f32>) {
    textureStore(canvas, texel, value);
}

fn untouched(texel: vec2<u32>) -> vec4<f32> {
    return textureLoad(picture, texel + vec2<u32>(frame.origin), 0);
}

// The picture as a display shows it, with a gamma of 2. It never strays into another camera's viewport.
fn shown(uv: vec2<f32>) -> vec3<f32> {
    let place = frame.origin + clamp(uv * frame.size, vec2(0.5), frame.size - 0.5);
    let light = textureSampleLevel(picture, bilinear, place / vec2<f32>(textureDimensions(picture)), 0.0);
    return sqrt(saturate(light.rgb));
}

fn to_light(colour: vec3<f32>) -> vec3<f32> {
    return saturate(colour) * saturate(colour);
}

// Turns a length in heights of the picture into one in `uv`.
fn heights() -> vec2<f32> {
    return vec2(frame.size.y / frame.size.x, 1.0);
}

fn surveyed(uv: vec2<f32>) -> vec4<f32> {
    return textureSampleLevel(small_picture, bilinear, uv, 0.0);
}

// The survey, blurred over `radius` heights.
fn surveyed_round(uv: vec2<f32>, radius: f32) -> vec4<f32> {
    var sum = vec4(0.0);
    for (var tap = 0.5; tap < 16.0; tap += 1.0) {
        sum += surveyed(uv + heading(tap * GOLDEN_ANGLE) * heights() * radius * pow(tap / 16.0, 0.8));
    }
    return sum / 16.0;
}

// One of 16 points that cover `span` texels of the survey.
fn survey_point(uv: vec2<f32>, index: u32, span: f32) -> vec2<f32> {
    let step = (vec2(f32(index % 4u), f32(index / 4u)) - 1.5) / 4.0;
    return uv + step * span / vec2<f32>(textureDimensions(canvas));
}

fn heading(angle: f32) -> vec2<f32> {
    return vec2(cos(angle), sin(angle));
}

fn luma(colour: vec3<f32>) -> f32 {
    return dot(colour, vec3(0.299, 0.587, 0.114));
}

// An S through `pivot` that leaves black and white where they are.
fn with_contrast(colour: vec3<f32>, contrast: f32, pivot: f32) -> vec3<f32> {
    let inside = clamp(colour, vec3(1e-5), vec3(1.0 - 1e-5));
    let dark = pivot * pow(inside / pivot, vec3(contrast));
    let light = 1.0 - (1.0 - pivot) * pow((1.0 - inside) / (1.0 - pivot), vec3(contrast));
    return select(light, dark, inside < vec3(pivot));
}

// Three numbers from 0 to 1 for the cell that holds `place`.
fn dice(place: vec2<f32>, seed: f32) -> vec3<f32> {
    let cell = bitcast<vec3<u32>>(vec3<i32>(floor(vec3(place, seed))));
    var bits = dot(cell, vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du));
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 12u)) * 0x297a2d39u;
    bits ^= bits >> 15u;
    return vec3<f32>((vec3(bits) >> vec3(0u, 10u, 20u)) & vec3(1023u)) / 1023.0;
}

// The same, smooth, from -0.5 to 0.5.
fn noise(place: vec2<f32>, seed: f32) -> vec3<f32> {
    let share = smoothstep(vec2(0.0), vec2(1.0), fract(place));
    let cell = floor(place);
    let upper = mix(dice(cell, seed), dice(cell + vec2(1.0, 0.0), seed), share.x);
    let lower = mix(dice(cell + vec2(0.0, 1.0), seed), dice(cell + 1.0, seed), share.x);
    return mix(upper, lower, share.y) - 0.5;
}
