// A lightning channel: a white core in a violet glow, far brighter than the screen.

#import bevy_pbr::atmosphere::bindings::view
#import playfield_weather::{
    fog::clearness,
    scene::{along, corner_of, depth_at, nudge, pixels_a_metre, project, ray_at, scene},
}

struct Segment {
    start: vec3<f32>,
    strength: f32,
    end: vec3<f32>,
}

@group(0) @binding(45) var<storage> segments: array<Segment>;

// In metres.
const CORE_RADIUS: f32 = 1.3;
// The glow's radius, in those of the core.
const GLOW: f32 = 9.0;

struct Corner {
    @builtin(position) position: vec4<f32>,
    // Pixels across and along, from the segment's start.
    @location(0) @interpolate(linear) place: vec2<f32>,
    // The segment's length and core in pixels, its light, and its distance.
    @location(1) @interpolate(flat) facts: vec4<f32>,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Corner {
    let segment = segments[instance];
    let corner = corner_of(index);
    let height = max(scene.cloud_base - scene.bolt_foot.y, 250.0) + scene.cloud_depth * 0.2;
    let foot = scene.bolt_foot - view.world_position;
    let offset = foot + segment.start * height;
    let head = project(offset);
    let tail = project(foot + segment.end * height);
    let way = along(head, tail);
    let span = length((tail.xy / tail.w - head.xy / head.w) * view.viewport.zw) / 2.0;
    let core = clamp(CORE_RADIUS * sqrt(segment.strength) * pixels_a_metre(head), 0.6, view.viewport.w / 300.0 + 0.6);
    let margin = core * GLOW * f32(min(head.w, tail.w) > 0.1);

    let clear = sqrt(sqrt(clearness(scene.fog, view.world_position, normalize(offset), length(offset))));
    let light = scene.flash * segment.strength * clear * (1.0 - smoothstep(0.75, 1.0, segment.start.y));
    let position = nudge(select(head, tail, corner.y > 0.0), (vec2(way.y, -way.x) * corner.x + way * corner.y) * margin);
    let place = corner * margin + vec2(0.0, span * f32(corner.y > 0.0));
    return Corner(vec4(position.xy, 0.0, position.w), place, vec4(span, core, light, length(offset)));
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4<f32> {
    let span = corner.facts.x;
    let core = corner.facts.y;
    let apart = length(vec2(corner.place.x, corner.place.y - clamp(corner.place.y, 0.0, span))) / core;
    let fade = saturate(1.0 - apart / GLOW);
    // Short segments overlap many of their neighbours, so each adds less.
    let glow = vec3(0.5, 0.48, 1.0) * fade * fade * fade * 0.9 * span / (span + core * GLOW * 0.5);
    let white = vec3(0.9, 0.92, 1.0) * exp(-apart * apart * 1.5) * 22.0 * span / (span + core);
    let is_seen = ray_at(corner.position.xy, depth_at(corner.position.xy, 0u)).reach > corner.facts.w;
    return vec4((glow + white) * corner.facts.z * f32(is_seen), 1.0);
}
