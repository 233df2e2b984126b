// The small maps that are made from Bevy's atmosphere and the clouds in each frame.

#import bevy_pbr::atmosphere::{
    bindings::view,
    functions::{direction_world_to_atmosphere, get_view_position, sample_sky_view_lut},
}
#import bevy_pbr::utils::sample_cube_dir
#import playfield_weather::{
    dome,
    scene::{PI, Survey, luminance, scene, survey},
}

@group(0) @binding(30) var clear_sky_out: texture_storage_2d<rgba16float, write>;
@group(0) @binding(31) var<storage, read_write> survey_out: Survey;
@group(0) @binding(32) var surroundings_out: texture_storage_2d_array<rgba16float, write>;

const GROUND_ALBEDO: vec3<f32> = vec3(0.16, 0.16, 0.13);

@compute @workgroup_size(8, 8)
fn draw_clear_sky(@builtin(global_invocation_id) texel: vec3<u32>) {
    let place = (vec2<f32>(texel.xy) + 0.5) / vec2<f32>(textureDimensions(clear_sky_out));
    // The atmosphere's own last degree is a dull brown.
    let up = max(place.y * place.y, 0.0) * 0.98 + 0.02;
    let across = vec2(sin(place.x * 2.0 * PI), cos(place.x * 2.0 * PI)) * sqrt(1.0 - up * up);
    let way = vec3(across.x, up, across.y);
    let low = pow(1.0 - up, 5.0);
#ifdef ATMOSPHERIC
    var colour = sample_sky_view_lut(length(get_view_position()), direction_world_to_atmosphere(way))
        * view.exposure * scene.sky_gain;
#else
    let daylight = sqrt(luminance(scene.key_on_clouds) / 9.0) * (1.0 - 0.85 * scene.night);
    let horizon = mix(vec3(1.0, 0.6, 0.4), vec3(0.65, 0.9, 1.25), smoothstep(0.0, 0.3, abs(scene.to_sun.y)));
    var colour = mix(vec3(0.13, 0.28, 0.7), horizon, low) * daylight;
#endif
    colour += mix(vec3(0.0025, 0.0045, 0.012), vec3(0.008, 0.013, 0.024), low) * scene.night;
    colour += dome::TOWN_GLOW * scene.pollution * scene.night * (0.008 + 0.1 * low);
    textureStore(clear_sky_out, texel.xy, vec4(colour, 1.0));
}

var<workgroup> shares: array<vec4<f32>, 64>;

fn mean_of(share: vec4<f32>, thread: u32) -> vec4<f32> {
    workgroupBarrier();
    shares[thread] = share;
    workgroupBarrier();
    var sum = vec4(0.0);
    for (var other = 0u; other < 64u; other++) {
        sum += shares[other];
    }
    return sum / 64.0;
}

@compute @workgroup_size(64)
fn take_survey(@builtin(local_invocation_index) thread: u32) {
    // A spiral that covers the upper sky evenly.
    let up = (f32(thread) + 4.0) / 68.0;
    let across = vec2(sin(f32(thread) * 2.399963), cos(f32(thread) * 2.399963)) * sqrt(1.0 - up * up);
    let way = vec3(across.x, up, across.y);
    let clouds = dome::clouds_at(way);

    var means: Survey;
    let open = mean_of(vec4(dome::clear_colour(way), 1.0 - clouds.a), thread);
    means.clear = open.rgb;
    means.sunlit = open.a * (1.0 - scene.overcast);
    let deck = mean_of(vec4(dome::cloud_colour(way, clouds, means.clear), clouds.a), thread);
    means.deck = deck.rgb / max(deck.a, 0.01);
    means.ambient = deck.rgb + means.clear * open.a;
    if thread == 0u {
        survey_out = means;
    }
}

// The cube map from which Bevy lights the scene and reflects the sky.
@compute @workgroup_size(8, 8)
fn draw_surroundings(@builtin(global_invocation_id) texel: vec3<u32>) {
    let place = (vec2<f32>(texel.xy) + 0.5) / vec2<f32>(textureDimensions(surroundings_out));
    let way = sample_cube_dir(place, texel.z) * vec3(1.0, 1.0, -1.0);
    let ground = GROUND_ALBEDO * (survey.ambient + scene.key_on_ground * survey.sunlit * max(scene.to_key.y, 0.0) / PI);
    let colour = mix(dome::sky_colour(way, survey).rgb, ground, smoothstep(0.04, 0.25, -way.y));
    textureStore(surroundings_out, texel.xy, texel.z, vec4(colour, 1.0));
}
