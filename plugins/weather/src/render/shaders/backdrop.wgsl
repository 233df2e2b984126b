// The sky with its sun and moon, and the air in front of opaque surfaces.

#import bevy_pbr::atmosphere::bindings::view
#import playfield_surface::facts::is_sheltered
#import playfield_weather::{
    fog::{clearness_in, within_edge},
    noise::rough_noise,
    scene::{depth_at, ray_at, scene, tiling},
}

// See `distance.wgsl`.
@group(0) @binding(28) var distances: texture_2d<f32>;

// In radians. Both are drawn larger than life, as they seem to the eye.
const SUN_RADIUS: f32 = 0.0085;
const MOON_RADIUS: f32 = 0.016;

// The largest seas of the moon's near side: east and north on the disc, and radius.
const SEAS = array(
    vec3(-0.23, 0.54, 0.3), vec3(0.27, 0.47, 0.19), vec3(0.51, 0.15, 0.22), vec3(0.82, 0.29, 0.13),
    vec3(0.76, -0.14, 0.17), vec3(0.55, -0.26, 0.1), vec3(-0.27, -0.36, 0.2), vec3(-0.57, -0.41, 0.11),
    vec3(-0.72, 0.3, 0.3), vec3(-0.55, -0.04, 0.27), vec3(0.05, 0.22, 0.1),
);

fn moon_albedo(place: vec2<f32>) -> f32 {
    var seas = SEAS;
    var sea = 0.0;
    let ragged = rough_noise(place * 5.0 + 9.0) - 0.5;
    for (var index = 0; index < 11; index++) {
        sea = max(sea, 1.0 - smoothstep(0.6, 1.25, distance(place, seas[index].xy) / seas[index].z + ragged));
    }
    return (1.0 - 0.55 * sea) * (0.8 + 0.4 * rough_noise(place * 11.0 + 30.0));
}

fn moon(way: vec3<f32>, pixel: f32) -> vec3<f32> {
    let apart = distance(way, scene.to_moon);
    let halo = vec3(0.6, 0.72, 1.0) * scene.night * scene.moon_phase * 0.1 / (1.0 + apart * apart / (MOON_RADIUS * MOON_RADIUS * 2.6));
    if apart > MOON_RADIUS + pixel {
        return halo;
    }
    let right = normalize(cross(scene.to_moon, scene.world_from_stars[2]));
    let up = cross(right, scene.to_moon);
    let place = vec2(dot(way, right), dot(way, up)) / MOON_RADIUS;
    let normal = right * place.x + up * place.y - scene.to_moon * sqrt(saturate(1.0 - dot(place, place)));
    let lit = smoothstep(-0.02, 0.22, dot(normal, scene.to_sun)) + 0.012 * scene.night;
    let disc = saturate((MOON_RADIUS - apart) / pixel + 0.5);
    return halo + vec3(1.0, 0.97, 0.9) * moon_albedo(place) * lit * disc * mix(0.6, 1.7, scene.night);
}

fn sun(way: vec3<f32>, pixel: f32) -> vec3<f32> {
    let apart = distance(way, scene.to_sun);
    let disc = saturate((SUN_RADIUS - apart) / pixel + 0.5);
    return scene.sunlight * (disc * 14.0 + 0.25 / (1.0 + apart * apart / (SUN_RADIUS * SUN_RADIUS * 2.0)));
}

fn distance_at(pixel: vec2<f32>, top: f32) -> vec4<f32> {
    let place = ((pixel - view.viewport.xy) / 2.0 + 0.5) / vec2<f32>(textureDimensions(distances));
    return textureSampleLevel(distances, tiling, place + vec2(0.0, top), 0.0);
}

// The alpha is how much of the surface shows.
@fragment
fn fragment(
    @builtin(position) position: vec4<f32>,
#ifdef MULTISAMPLED
    @builtin(sample_index) sample: u32,
#endif
) -> @location(0) vec4<f32> {
#ifdef MULTISAMPLED
    // Bevy's atmosphere has drawn its sky over all of a pixel whose first sample is sky.
    let depth = depth_at(position.xy, sample) * f32(depth_at(position.xy, 0u) > 0.0);
#else
    let depth = depth_at(position.xy, 0u);
#endif
    let ray = ray_at(position.xy, depth);
    let offset = ray.start + ray.way * ray.reach;
    let presence = f32(depth > 0.0) * within_edge(scene.fog, offset);

    var colour = vec4(0.0);
    if presence < 1.0 {
        let sky = distance_at(position.xy, 0.0);
        var bodies = vec3(0.0);
        if sky.a > 0.0 && depth == 0.0 {
            let pixel = 2.0 / (scene.clip_from_view[1].y * view.viewport.w);
            bodies = sun(ray.way, pixel) + moon(ray.way, pixel);
        }
        colour = vec4(sky.rgb + bodies * sky.a, 0.0);
    }
    if presence > 0.0 {
        let air = distance_at(position.xy, 0.5);
        var clear = clearness_in(scene.fog, air.a, view.world_position + ray.start, ray.way, ray.reach);
        if scene.indoors > 0.0 && is_sheltered(view.world_position + offset - ray.way * 0.2) {
            clear = mix(clear, 1.0, scene.indoors);
        }
        colour = mix(colour, vec4(air.rgb * (1.0 - clear), clear), presence);
    }
    return colour;
}
