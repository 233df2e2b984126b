// Adds the light that the air scatters towards the eye, between it and each pixel's surface.

#import bevy_core_pipeline::fullscreen_vertex_shader::FullscreenVertexOutput
#import bevy_pbr::utils::interleaved_gradient_noise
#import bevy_render::{maths::PI, view::View}
#import playfield_look::{explored::is_out_of_sight, lamps, lamps::{lamp_vector, shining, take_lamp}, polar::reaches_roughly}

struct Air {
    hazy: vec2<u32>,
    density: f32,
    samples: u32,
    // 1 where anti-aliasing over time will smooth noise that changes.
    is_smoothed: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<uniform> air: Air;
#ifdef MULTISAMPLED
@group(0) @binding(2) var depths: texture_depth_multisampled_2d;
#else
@group(0) @binding(2) var depths: texture_depth_2d;
#endif

// How much more haze scatters forwards than back.
const FORWARDS: f32 = 0.3;

fn unproject(uv: vec2<f32>, depth: f32) -> vec3<f32> {
    let point = view.view_from_clip * vec4(uv * vec2(2.0, -2.0) + vec2(-1.0, 1.0), depth, 1.0);
    return (view.world_from_view * vec4(point.xyz / point.w, 0.0)).xyz;
}

// The part of `span` along a ray that lies in a cone whose tip is at the origin.
fn within_cone(span: vec2<f32>, start: vec3<f32>, direction: vec3<f32>, aim: vec3<f32>, cosine: f32) -> vec2<f32> {
    let ahead = vec2(dot(direction, aim), dot(start, aim));
    let a = ahead.x * ahead.x - cosine * cosine;
    let b = ahead.x * ahead.y - dot(direction, start) * cosine * cosine;
    let root = b * b - a * (ahead.y * ahead.y - dot(start, start) * cosine * cosine);
    if abs(a) < 1.0e-5 {
        return span;
    }
    if root < 0.0 {
        return select(span, vec2(0.0), a < 0.0);
    }
    // The equation also holds the cone's mirror image behind the tip.
    let ends = (-b + vec2(-1.0, 1.0) * sign(a) * sqrt(root)) / a;
    if a > 0.0 {
        return select(vec2(span.x, min(span.y, ends.x)), vec2(max(span.x, ends.y), span.y), ahead.x > 0.0);
    }
    return select(vec2(0.0), vec2(max(span.x, ends.x), min(span.y, ends.y)), ahead.y - ahead.x * b / a > 0.0);
}

fn scattered(slot: u32, eye: vec3<f32>, direction: vec3<f32>, distance: f32, noise: f32) -> vec3<f32> {
    let place = lamp_vector(slot, 0u);
    let start = eye - place.xyz;
    let closest = -dot(start, direction);
    let miss = start + direction * closest;
    let half = sqrt(max(1.0 / place.w - dot(miss, miss), 0.0));
    var span = vec2(max(closest - half, 0.0), min(closest + half, distance));
    let beam = lamp_vector(slot, 1u).w;
    if beam != lamps::EVERYWHERE {
        let aim = lamp_vector(slot, 2u);
        span = within_cone(span, start, direction, aim.xyz, select(1.0 - 1.0 / aim.w, 0.15, beam == lamps::ROADWAY));
    }
    if span.y <= span.x {
        return vec3(0.0);
    }
    // Points at equal angles from the lamp fall where its light is strongest.
    let gap = sqrt(dot(miss, miss) + 0.02);
    let angles = atan((span - closest) / gap);
    let stride = (angles.y - angles.x) / f32(air.samples);
    var sum = vec3(0.0);
    for (var at = 0u; at < air.samples; at++) {
        let angle = angles.x + (f32(at) + noise) * stride;
        let past = gap * tan(angle);
        let offset = miss + direction * past;
        // Schlick's phase function.
        let lobe = 1.0 + FORWARDS * sin(angle);
        let open = select(reaches_roughly(slot, offset), 0.0, is_out_of_sight(place.xz + offset.xz));
        sum += shining(slot, offset) * (open * (gap * gap + past * past) / (lobe * lobe));
    }
    return sum * (stride / gap * lamp_vector(slot, 3u).w * (1.0 - FORWARDS * FORWARDS) / (4.0 * PI));
}

@fragment
fn fragment(pixel: FullscreenVertexOutput) -> @location(0) vec4<f32> {
    let near = unproject(pixel.uv, 1.0);
    let ray = unproject(pixel.uv, max(textureLoad(depths, vec2<i32>(pixel.position.xy), 0), 1.0e-6)) - near;
    let noise = interleaved_gradient_noise(pixel.position.xy, view.frame_count * air.is_smoothed);
    var light = vec3(0.0);
    var left = air.hazy;
    while any(left != vec2(0u)) {
        light += scattered(take_lamp(&left), view.world_position + near, normalize(ray), length(ray), noise);
    }
    // Straight into a beam it would be blinding, and without HDR it would clip.
    let shown = light * air.density * view.exposure;
    return vec4(shown / (1.0 + 0.7 * max(shown.r, max(shown.g, shown.b))), 0.0);
}
