#import bevy_pbr::atmosphere::bindings::view
#import playfield_weather::{
    dome::sky_colour,
    noise::noise,
    scene::{corner_of, depth_at, luminance, nudge, project, scene, survey},
}

// A direction and a magnitude each.
@group(0) @binding(40) var<storage> stars: array<vec4<f32>>;

struct Corner {
    @builtin(position) position: vec4<f32>,
    @location(0) place: vec2<f32>,
    @location(1) @interpolate(flat) light: vec3<f32>,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) star: u32) -> Corner {
    let way = scene.world_from_stars * stars[star].xyz;
    let sky = sky_colour(way, survey);
    // Real stars span far more than a screen can show, so the range is squeezed.
    let brightness = exp2(-0.85 * stars[star].w) * 4.5;
    let low = 1.0 - smoothstep(0.0, 0.35, way.y);
    let twinkle = 1.0 + (noise(vec2(scene.seconds * 5.12, f32(star))) - 0.5) * (0.3 + 0.7 * low);
    let behind_moon = distance(way, scene.to_moon) < 0.017;
    let seen = max(brightness * scene.stars * (1.0 - 0.75 * low) - luminance(sky.rgb) * 1.5, 0.0);
    let light = seen * twinkle * sky.a * sky.a * f32(!behind_moon);

    let radius = (1.5 + 0.7 * sqrt(brightness)) * max(view.viewport.w / 1080.0, 0.8);
    let clip = project(way);
    let position = nudge(vec4(clip.xy, 0.0, clip.w), corner_of(index) * radius * f32(light > 0.0));
    return Corner(position, corner_of(index), light * mix(vec3(0.86, 0.92, 1.0), vec3(1.0, 0.8, 0.6), low * low));
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4<f32> {
    let spot = saturate(1.0 - dot(corner.place, corner.place));
    return vec4(corner.light * spot * spot * spot * f32(depth_at(corner.position.xy, 0u) == 0.0), 1.0);
}
