// The colour of the sky in any direction, from the clear sky and the cloud map.
#define_import_path playfield_weather::dome

#import bevy_pbr::atmosphere::bindings::view
#import playfield_weather::{
    fog::{clearness, on_horizon, thickness_at},
    scene::{FAR, PI, Survey, clear_sky, cloud_map, luminance, phase, scene, tiling},
}

const FLASH_COLOUR: vec3<f32> = vec3(0.6, 0.68, 1.0);
const TOWN_GLOW: vec3<f32> = vec3(1.0, 0.55, 0.28);
// The cloud map's disc stops short of its edges, so that filtering stays inside.
const DISC: f32 = 0.485;
// Below 1, it spends more of the map on the low sky, where cameras look.
const WARP: f32 = 0.72;

fn map_place(way: vec3<f32>) -> vec2<f32> {
    let elevation = asin(clamp(way.y, 1e-4, 1.0)) / (PI / 2.0);
    return 0.5 + normalize(way.xz + vec2(1e-6, 0.0)) * (1.0 - pow(elevation, WARP)) * DISC;
}

fn map_way(place: vec2<f32>) -> vec3<f32> {
    let offset = (place - 0.5) / DISC + vec2(1e-6, 0.0);
    let elevation = pow(max(1.0 - length(offset), 1e-4), 1.0 / WARP) * PI / 2.0;
    let across = normalize(offset) * cos(elevation);
    return vec3(across.x, sin(elevation), across.y);
}

fn clear_colour(way: vec3<f32>) -> vec3<f32> {
    let place = vec2(atan2(way.x, way.z + 1e-6) / (2.0 * PI), clamp(sqrt(max(way.y, 0.0)), 0.01, 0.99));
    return textureSampleLevel(clear_sky, tiling, place, 0.0).rgb;
}

// Key light scattered, sky light scattered, distance in kilometres, and opacity.
fn clouds_at(way: vec3<f32>) -> vec4<f32> {
    if scene.cloud_cover == 0.0 {
        return vec4(0.0);
    }
    // Four taps smooth the texels, and the noise of the march.
    let place = map_place(way);
    let step = vec2(0.55, 0.25) / vec2<f32>(textureDimensions(cloud_map));
    let across = vec2(-step.y, step.x);
    return (textureSampleLevel(cloud_map, tiling, place + step, 0.0)
        + textureSampleLevel(cloud_map, tiling, place - step, 0.0)
        + textureSampleLevel(cloud_map, tiling, place + across, 0.0)
        + textureSampleLevel(cloud_map, tiling, place - across, 0.0)) / 4.0;
}

// Multiplied by their opacity.
fn cloud_colour(way: vec3<f32>, clouds: vec4<f32>, clear: vec3<f32>) -> vec3<f32> {
    // However thick they are, a night's clouds stay just visible.
    let glow = (vec3(0.008, 0.011, 0.018) + TOWN_GLOW * 0.06 * scene.pollution) * scene.night;
    let relief = clouds.a * 0.35 + sqrt(clouds.g * clouds.a) * 1.6;
    let skylight = mix(clear, luminance(clear) * vec3(0.85, 0.98, 1.25), 0.35 + 0.4 * scene.overcast);
    // Light that has crossed a whole deck has lost its colour.
    let key = mix(scene.key_on_clouds, luminance(scene.key_on_clouds) * vec3(0.88, 0.98, 1.18), 0.75 * scene.overcast);
    var colour = key * clouds.r + skylight * clouds.g + glow * relief;
    if scene.flash > 0.0 {
        let source = vec3(scene.bolt_foot.x, scene.cloud_base + 150.0, scene.bolt_foot.z) - view.world_position;
        let away = (way * clouds.b / max(clouds.a, 0.01) * 1000.0 - source) / 600.0;
        colour += FLASH_COLOUR * scene.flash * relief * (0.03 + 2.0 / (1.0 + dot(away, away) * 3.0));
    }
    return colour;
}

// Clouds over the clear sky. The alpha is how much of what lies beyond them is hidden.
fn cloudy_colour(way: vec3<f32>, means: Survey) -> vec4<f32> {
    let clouds = clouds_at(way);
    let clear = clear_colour(way);
    // Far off, a broken sky pales into the clear one, and a closed one into its own grey.
    let distant = mix(clear, means.deck * 1.15, scene.overcast);
    let nearness = exp(-clouds.b / max(clouds.a, 0.01) / mix(26.0, 11.0, scene.overcast)) * smoothstep(0.0, 0.035, way.y);
    let lit = mix(distant * clouds.a, cloud_colour(way, clouds, means.clear), nearness);
    let gaps = mix(clear, distant, 1.0 - 0.6 * smoothstep(0.03, 0.3, way.y));
    return vec4(lit + gaps * (1.0 - clouds.a), clouds.a);
}

// The colour of air that is thick with fog or rain.
fn mist_colour(way: vec3<f32>, means: Survey) -> vec3<f32> {
    let towards = dot(way, scene.to_key);
    let grey = mix(means.ambient, vec3(luminance(means.ambient)), 0.3);
    return grey + scene.key_on_ground * means.sunlit * (0.022 + 0.018 * phase(towards, 0.6));
}

// From 0 to 1, how far fog and rain, and not the clear air, colour what is far away.
fn mistiness() -> f32 {
    return smoothstep(0.0001, 0.002, thickness_at(scene.fog, vec3(0.0, scene.fog.ground_level, 0.0)));
}

// What the air between the camera and a surface looks like.
fn air_colour(way: vec3<f32>, means: Survey) -> vec3<f32> {
    let level = on_horizon(way);
    let distant = mix(clear_colour(level), means.deck * 1.15, scene.overcast);
    return mix(distant, mist_colour(select(way, level, way.y < 0.0), means), mistiness());
}

// The sky as the camera sees it, with how much of the sun, the moon and the stars shows.
fn sky_colour(way: vec3<f32>, means: Survey) -> vec4<f32> {
    let air = air_colour(way, means);
    if way.y <= 0.0 {
        return vec4(air, 0.0);
    }
    let cloudy = cloudy_colour(way, means);
    // Rain would hide the clouds that are the best of a storm.
    var thinned = scene.fog;
    thinned.haze *= 0.4;
    let clear = clearness(thinned, view.world_position, way, FAR) * smoothstep(0.0, 0.012, way.y);
    return vec4(mix(air, cloudy.rgb, clear), clear * saturate(1.0 - cloudy.a * 1.02));
}
