// The surface of a `Water`: rings of vertices round each camera, moved by Gerstner waves.

#import bevy_pbr::{
    forward_io::{FragmentOutput, VertexOutput},
    mesh_view_bindings::view,
    pbr_fragment::pbr_input_from_standard_material,
    view_transformations::position_world_to_clip,
}
#import playfield_surface::{hooks, liquid, shading}
#import playfield_weather::noise::rough_noise

// `water.rs` writes this layout.
struct Sea {
    // Least X and Z, then greatest.
    area: vec4<f32>,
    colour: vec3<f32>,
    clarity: f32,
    level: f32,
    sharpness: f32,
    wind_speed: f32,
    exposure: f32,
    // Radians a metre along X and Z, amplitude, and phase.
    waves: array<vec4<f32>, 32>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(101) var<storage> sea: Sea;

struct Corner {
    @builtin(position) position: vec4<f32>,
    @location(0) world_position: vec3<f32>,
    @location(1) rest: vec2<f32>,
    @location(2) @interpolate(flat) instance: u32,
}

// How much of a wave can be shown by samples `spacing` metres apart.
fn resolved(number: f32, spacing: f32) -> f32 {
    return 1.0 - smoothstep(1.3, 2.6, number * spacing);
}

// The Y of `ring` is the distance to its neighbours.
@vertex
fn vertex(@builtin(instance_index) instance: u32, @location(0) ring: vec3<f32>) -> Corner {
    let centre = clamp(view.world_position.xz, sea.area.xy, sea.area.zw);
    let rest = clamp(centre + ring.xz, sea.area.xy, sea.area.zw);
    var position = vec3(rest.x, sea.level, rest.y);
    for (var index = 0; index < 32; index++) {
        let wave = sea.waves[index];
        let number = length(wave.xy);
        let amplitude = wave.z * resolved(number, ring.y);
        if amplitude > 0.0 {
            let angle = dot(wave.xy, rest) + wave.w;
            let aside = wave.xy / number * sea.sharpness * cos(angle);
            position += vec3(aside.x, sin(angle), aside.y) * amplitude;
        }
    }
    return Corner(position_world_to_clip(position), position, rest, instance);
}

@fragment
fn fragment(corner: Corner, @builtin(front_facing) front: bool) -> FragmentOutput {
    let footprint = max(length(dpdx(corner.rest)), length(dpdy(corner.rest)));
    var slope = vec2(0.0);
    // How much the waves crowd the surface together, which is most on a crest.
    var squeeze = 0.0;
    var lost = 0.0;
    for (var index = 0; index < 32; index++) {
        let wave = sea.waves[index];
        if wave.z > 0.0 {
            let number = length(wave.xy);
            let shown = resolved(number, footprint * 0.6);
            let angle = dot(wave.xy, corner.rest) + wave.w;
            slope += wave.xy * wave.z * shown * cos(angle);
            squeeze += number * wave.z * shown * sin(angle);
            lost += pow(number * wave.z, 2.0) * (1.0 - shown);
        }
    }

    var fragment: VertexOutput;
    fragment.position = corner.position;
    fragment.world_position = vec4(corner.world_position, 1.0);
    fragment.world_normal = vec3(0.0, 1.0, 0.0);
    fragment.instance_index = corner.instance;
    // The back of a far wave may face the camera, but it is not the underside.
    let is_above = front || view.world_position.y > corner.world_position.y + 0.5;
    var surface = pbr_input_from_standard_material(fragment, is_above);
    if hooks::is_cut_away(corner.world_position) {
        discard;
    }
    surface.N = normalize(vec3(-slope.x, 1.0 - squeeze * sea.sharpness, -slope.y)) * select(-1.0, 1.0, is_above);
    surface.material.perceptual_roughness = 0.07 + sqrt(lost) * 1.1;

    // Light comes through the thin top of a wave, and leaves it greener.
    let crest = saturate(squeeze * 3.5 + (corner.world_position.y - sea.level) * 0.15);
    surface.material.base_color = vec4(sea.colour * (1.0 + crest * vec3(0.8, 1.3, 0.6)), 1.0);
    let breaking = smoothstep(4.0, 16.0, sea.wind_speed);
    let patches = rough_noise(corner.rest * 0.09);
    let foam = saturate((squeeze * 4.5 + patches * 1.2 - 1.65 + 0.75 * breaking) * 1.4) * min(breaking * 4.0, 1.0);
    return shading::shade(fragment, liquid::as_liquid(surface, sea.clarity, foam, sea.exposure));
}
