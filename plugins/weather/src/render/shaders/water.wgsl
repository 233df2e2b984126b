// The shading of every liquid surface: oceans, lakes and voxel water.
#define_import_path playfield_weather::water

#import bevy_pbr::{
    mesh_view_bindings as bindings,
    mesh_view_bindings::view,
    pbr_types::PbrInput,
    prepass_utils,
}
#import playfield_surface::{facts::facts, liquid}
#import playfield_weather::{
    fog::extinction,
    noise::{SCROLL, finer, noise, rough_noise, sloped_noise},
    soaking::openness,
    tracing::{Screen, in_world, inside_view, on_screen, trace},
    water_light::{caustics, mirroring, rain_rings},
    wet::pixel_on,
}

const INDEX: f32 = 1.333;
const FOAM_COLOUR: vec3<f32> = vec3(0.75, 0.78, 0.8);

// The sky, as the weather has drawn it for this camera.
fn sky_towards(way: vec3<f32>, blur: f32) -> vec3<f32> {
#ifdef ENVIRONMENT_MAP
    let place = way * vec3(1.0, 1.0, -1.0);
#ifdef MULTIPLE_LIGHT_PROBES_IN_ARRAY
    let index = max(bindings::light_probes.view_cubemap_index, 0);
    return textureSampleLevel(bindings::specular_environment_maps[index], bindings::environment_map_sampler, place, blur).rgb;
#else
    return textureSampleLevel(bindings::specular_environment_map, bindings::environment_map_sampler, place, blur).rgb;
#endif
#else
    return vec3(0.3, 0.4, 0.6);
#endif
}

// Whether the weather has kept a copy of the opaque scene for this camera.
fn has_backdrop() -> bool {
    return textureDimensions(bindings::view_transmission_texture).x > 1u;
}

fn backdrop_at(pixel: vec2<f32>) -> vec3<f32> {
    let place = pixel / vec2<f32>(textureDimensions(bindings::view_transmission_texture));
    return textureSampleLevel(bindings::view_transmission_texture, bindings::view_transmission_sampler, place, 0.0).rgb;
}

fn depth_at(pixel: vec2<f32>) -> f32 {
#ifdef DEPTH_PREPASS
    return prepass_utils::prepass_depth(vec4(pixel, 0.0, 0.0), 0u);
#else
    return 0.0;
#endif
}

fn screen() -> Screen {
    return Screen(view.clip_from_world, view.world_from_clip, view.viewport);
}

// Where the opaque scene is at `pixel`.
fn solid_at(pixel: vec2<f32>) -> vec3<f32> {
    return in_world(screen(), pixel, depth_at(pixel));
}

// The slope of wavelets, and in Z how much of it is too fine to draw.
fn ripples(place: vec2<f32>, pixel: f32) -> vec3<f32> {
    let scroll = facts.time * SCROLL;
    var slope = vec3(0.0);
    var point = place * vec2(0.45, 0.7);
    var size = 1.8;
    var turn = mat2x2(1.0, 0.0, 0.0, 1.0);
    for (var octave = 0.0; octave < 4.0; octave += 1.0) {
        let drawn = 1.0 - smoothstep(0.2, 0.9, pixel / size);
        let flow = scroll * vec2(5.0 + 3.0 * octave, 7.0 + 2.0 * octave);
        let both = sloped_noise(point + flow).yz + sloped_noise(point + 31.5 - flow.yx).yz;
        slope += vec3(both * turn * drawn, (1.0 - drawn) * 0.25);
        point = finer(point);
        turn = mat2x2(0.894, 0.447, -0.447, 0.894) * turn;
        size /= 2.236;
    }
    return slope;
}

// Lace that closes as `amount` goes from 0 to 1.
fn foam_pattern(place: vec2<f32>, amount: f32, pixel: f32) -> f32 {
    let drift = facts.time * SCROLL * vec2(2.0, 1.0);
    let veins = abs(rough_noise(place * 1.1 + drift) - 0.5) * 2.6;
    let bubbles = rough_noise(place * 6.0 - drift);
    let near = smoothstep(0.0, 0.75, amount * 1.3 - veins - bubbles * 0.75 + 0.1) * (0.75 + 0.25 * bubbles);
    return mix(near, amount * amount * 0.7, smoothstep(0.1, 0.8, pixel));
}

fn reflectance(surface: PbrInput) -> f32 {
    // Wavelets too fine to draw still face the camera more than the mean surface does.
    return mirroring(max(dot(surface.N, surface.V), surface.material.perceptual_roughness * 0.55));
}

// Where to look in the backdrop for what lies under this surface.
fn refracted_pixel(surface: PbrInput) -> vec2<f32> {
    let straight = surface.frag_coord.xy;
    let depth = min(distance(solid_at(straight), surface.world_position.xyz), 2.0);
    let bent = on_screen(screen(), surface.world_position.xyz - vec3(surface.N.x, 0.0, surface.N.z) * depth * 0.5).xy;
    let pixel = mix(straight, bent, inside_view(screen(), bent));
    // What stands in front of the water must not show in it.
    return select(pixel, straight, depth_at(pixel) > surface.frag_coord.z);
}

// Readies a liquid for Bevy's lighting, which gives it its body colour, its foam and its glints.
// `attenuation_color` keeps how much of the bed shows, and how much of the sky is reflected.
fn as_water(bare: PbrInput) -> PbrInput {
    var water = bare;
    let position = bare.world_position.xyz;
    let pixel = pixel_on(bare);
    let side = sign(bare.world_normal.y);
    let wind = length(facts.wind) * liquid::windiness(bare);
    let patches = 0.55 + 0.9 * noise(position.xz * 0.031);
    let wavelets = ripples(position.xz, pixel) * (0.018 + 0.016 * sqrt(wind)) * patches;
    var slope = wavelets.xy;
    if facts.rain > 0.0 {
        slope += rain_rings(position.xz, facts.time, facts.rain, pixel) * openness(position + vec3(0.0, 0.8, 0.0), vec3(0.0, 1.0, 0.0));
    }
    water.N = normalize(bare.N - vec3(slope.x, 0.0, slope.y) * side);
    let roughness = max(bare.material.perceptual_roughness, 0.07) + wavelets.z * 2.0 + facts.rain * 0.06;
    water.material.perceptual_roughness = roughness;

    let colour = bare.material.base_color.rgb;
    var through = vec3(0.0);
    var foam = liquid::foam(bare);
    if side >= 0.0 {
        let bed = solid_at(refracted_pixel(water));
        let path = distance(bed, position) * 0.5 + max(position.y - bed.y, 0.0);
        through = exp(-extinction(colour, bare.material.attenuation_distance) * path);

        let shore = solid_at(bare.frag_coord.xy);
        let shallowness = 1.0 - max(position.y - shore.y, distance(shore, position) * 0.12) / (0.1 + 0.04 * wind);
        let lapping = 0.8 + 0.2 * sin(shallowness * 7.0 - facts.time * 1.5708 + patches * 9.0);
        foam = max(foam, saturate(shallowness) * lapping * 0.85);
    }
    if foam > 0.0 {
        foam = foam_pattern(position.xz, foam, pixel);
    }
    let mirror = reflectance(water);
    let body = colour * (1.0 - through) * (1.0 - mirror);
    water.material.base_color = vec4(mix(body, FOAM_COLOUR, foam), 1.0);
    water.material.perceptual_roughness = mix(roughness, 0.7, foam);
    water.material.reflectance = vec3(0.35);
    water.material.attenuation_color = vec4(through * (1.0 - mirror), mirror * bare.specular_occlusion) * (1.0 - foam);
    water.specular_occlusion = 0.0;
    return water;
}

// What the opaque scene shows along a ray, with how sure that is.
fn scene_along(start: vec3<f32>, way: vec3<f32>) -> vec4<f32> {
#ifdef DEPTH_PREPASS
    if has_backdrop() {
        let hit = trace(screen(), bindings::depth_prepass_texture, start, way, 0.15 + distance(start, view.world_position) * 0.02);
        return vec4(backdrop_at(hit.xy), hit.z);
    }
#endif
    return vec4(0.0);
}

// The light that comes to the camera off the surface and through it. `air` is what the fog in front
// has already added to the backdrop, and `clear` what it leaves of anything else.
fn seen_in_water(water: PbrInput, air: vec3<f32>, clear: f32) -> vec3<f32> {
    let position = water.world_position.xyz;
    var bounce = reflect(-water.V, water.N);
    bounce.y = select(abs(bounce.y), bounce.y, water.world_normal.y < 0.0);
    let traced = scene_along(position, bounce);
    if water.world_normal.y < 0.0 {
        // From below, the sky is a round window, and all outside it mirrors the deep. The ripples
        // are steepened, so that they open chinks in that mirror.
        let normal = normalize(water.N * vec3(3.5, 1.0, 3.5));
        let out = refract(-water.V, normal, INDEX);
        let window = sky_towards(normalize(vec3(out.x, abs(out.y) + 1e-3, out.z)), 0.5);
        let deep = window * (0.08 + 0.9 * pow(saturate(dot(normal, water.V) * 1.5), 3.0)) + traced.rgb * traced.a * 0.2;
        return mix(deep, window * 1.3, smoothstep(0.0, 0.35, -dot(out, normal)));
    }
    // Waves too fine to draw hide their own backs, and so mirror a higher sky.
    let lifted = normalize(bounce + vec3(0.0, water.material.perceptual_roughness * 0.9, 0.0));
    let sky = sky_towards(lifted, max(water.material.perceptual_roughness - 0.08, 0.0) * 4.0) * clear;
    var mirrored = sky * water.material.attenuation_color.a;
    if !has_backdrop() {
        return mirrored;
    }
    mirrored = mix(mirrored, max(traced.rgb - air, vec3(0.0)) * water.material.attenuation_color.a, traced.a);

    let pixel = refracted_pixel(water);
    let bed = solid_at(pixel);
    var beneath = max(backdrop_at(pixel) - air, vec3(0.0)) * water.material.attenuation_color.rgb;
    let dapple = saturate(facts.to_sun.y * 3.0) * (1.0 - min(facts.wetness * 2.0 + facts.snow * 2.0, 1.0)) * (1.0 - smoothstep(0.05, 0.3, pixel_on(water)));
    if dapple * beneath.g > 0.001 {
        beneath *= mix(1.0, caustics(bed.xz, facts.time), dapple * smoothstep(0.0, 0.5, position.y - bed.y));
    }
    return mirrored + beneath;
}
