// Marches through a layer of cloud, into a map of the sky and a map of its shade on the ground.
// The sky's map holds amounts of light and no colours, so it can be renewed a slice at a time.

#import bevy_pbr::atmosphere::bindings::view
#import playfield_weather::{
    dome::{DISC, map_way},
    fog::FOG_DEPTH,
    noise::grain,
    scene::{cloud_noise, phase, scene, tiling},
}

@group(0) @binding(34) var cloud_map_out: texture_storage_2d<rgba16float, write>;
@group(0) @binding(35) var shade_out: texture_storage_2d<rgba16float, write>;

// The widths at which the noise repeats, in metres. Each divides the period of the drift.
const FIELD: f32 = 24000.0;
const HEAP: f32 = 4000.0;
const WISP: f32 = 750.0;
// Smaller than the earth's, so that the layer meets the horizon within reach of the march.
const PLANET_RADIUS: f32 = 900000.0;
const STEPS: u32 = 56u;
// Per metre, in solid cloud.
const EXTINCTION: f32 = 0.028;

fn sample_noise(point: vec3<f32>) -> vec2<f32> {
    return textureSampleLevel(cloud_noise, tiling, point, 0.0).xy;
}

// Above 0 inside a cloud. The Y of `point` is its height above the layer's base.
fn shape_at(point: vec3<f32>) -> f32 {
    let blown = point + scene.cloud_drift;
    let field = sample_noise(vec3(blown.x, scene.cloud_drift.y, blown.z) / FIELD).x;
    let heap = sample_noise(blown / HEAP);
    let height = point.y / scene.cloud_depth;
    // Flat below and domed above; a closed deck hangs in lumps instead.
    let foot = 1.0 - smoothstep(0.0, mix(0.09, 0.5, scene.overcast), height);
    let profile = 0.55 * height * height + foot * mix(0.3, 1.15, scene.overcast) + 2.0 * smoothstep(0.85, 1.0, height);
    let room = mix(-0.55, 0.3, scene.cloud_cover) + 0.45 * scene.overcast;
    return field * mix(0.9, 0.45, scene.overcast) + heap.y * 0.6 + heap.x * 0.4 + room - profile;
}

fn density_of(shape: f32) -> f32 {
    return saturate(shape * mix(6.0, 2.0, scene.overcast)) * min(scene.cloud_cover * 10.0, 1.0);
}

fn detailed_density(point: vec3<f32>) -> f32 {
    let shape = shape_at(point);
    if shape < -0.1 {
        return 0.0;
    }
    let wisps = sample_noise((point + scene.cloud_drift * vec3(1.0, 3.0, 1.0)) / WISP);
    return density_of(shape + clamp(wisps.y * 0.2 + wisps.x * 0.12, -0.3, 0.1));
}

fn depth_towards(point: vec3<f32>, way: vec3<f32>) -> f32 {
    var depth = 0.0;
    var gone = 0.0;
    for (var stride = 40.0; stride < 700.0; stride *= 2.5) {
        depth += density_of(shape_at(point + way * (gone + stride * 0.5))) * stride;
        gone += stride;
    }
    return depth * EXTINCTION;
}

// How far along a ray the layer is `height` above the camera.
fn distance_to(height: f32, up: f32) -> f32 {
    let lift = PLANET_RADIUS * up;
    return 2.0 * PLANET_RADIUS * height / (sqrt(lift * lift + 2.0 * PLANET_RADIUS * height) + lift);
}

// A thin, combed sheet far above the others.
fn cirrus(way: vec3<f32>) -> f32 {
    let place = (way.xz * distance_to(7000.0, way.y) + view.world_position.xz + scene.cloud_drift.xz * 2.0) / FIELD;
    let patches = sample_noise(vec3(place.x / 2.0, 0.3, place.y / 2.0)).x;
    let strands = sample_noise(vec3(place.x + patches * 0.1, 0.7, (place.x + place.y * 3.0) * 1.5 + patches * 0.6)).x;
    return smoothstep(0.0, 0.7, patches + strands * 0.45) * 0.3 * min(scene.cloud_cover * 4.0, 1.0);
}

fn march(way: vec3<f32>, jitter: f32) -> vec4<f32> {
    // The camera stays under the layer, however high it flies.
    let below = max(scene.cloud_base - view.world_position.y, 250.0);
    let start = distance_to(below, way.y);
    let stride = min(distance_to(below + scene.cloud_depth, way.y) - start, 7000.0) / f32(STEPS);
    let towards = dot(way, scene.to_key);
    let silver = 0.55 * phase(towards, -0.15) + 0.45 * min(phase(towards, 0.72), 9.0);
    let dimming = mix(1.0, 0.2, scene.gloom);

    var sum = vec3(0.0);
    var clear = 1.0;
    for (var step = 0u; step < STEPS && clear > 0.01; step++) {
        let gone = start + stride * (f32(step) + jitter);
        let height = gone * way.y + gone * gone / (2.0 * PLANET_RADIUS) - below;
        let across = view.world_position.xz + way.xz * gone;
        let point = vec3(across.x, height, across.y);
        let density = detailed_density(point);
        if density == 0.0 {
            continue;
        }
        let sunward = depth_towards(point, scene.to_key);
        let above = density_of(shape_at(point + vec3(0.0, 90.0, 0.0))) + density_of(shape_at(point + vec3(0.0, 320.0, 0.0)));
        // Under a closed deck, what hangs lowest is darkest.
        let hollow = mix(1.0, 0.25 + 2.6 * smoothstep(0.0, 0.42, height / scene.cloud_depth), scene.overcast * (0.5 + 0.5 * scene.gloom));
        let open = hollow / (1.0 + above * mix(0.8, 2.4, scene.overcast));
        // Light that has scattered once, a few times, and so often that it only seeps through.
        let direct = exp(-sunward) * silver * 0.1 + exp(-sunward * 0.22) * (0.1 + 0.03 * silver);
        let seeping = (0.02 + 0.11 * max(scene.to_key.y, 0.0)) * open * dimming;
        let taken = clear * (1.0 - exp(-density * EXTINCTION * stride));
        sum += taken * vec3(direct * (1.0 - 0.93 * scene.overcast) + seeping, open * dimming, gone / 1000.0);
        clear -= taken;
    }
    let veil = clear * cirrus(way);
    sum += veil * vec3(0.13 * silver + 0.08, 0.7, distance_to(3000.0, way.y) / 1000.0);
    let opacity = 1.0 - clear + veil;
    return vec4(sum, opacity) / select(1.0, opacity, clear <= 0.01);
}

@compute @workgroup_size(8, 8)
fn draw_cloud_map(@builtin(global_invocation_id) thread: vec3<u32>) {
    var texel = thread.xy;
    if scene.cloud_slice < 16u {
        // In Bayer's order, each slice falls between the last ones.
        let slice = vec4(scene.cloud_slice) >> vec4(0u, 1u, 2u, 3u) & vec4(1u);
        texel = texel * 4u + vec2(slice.x ^ slice.y, slice.x) * 2u + vec2(slice.z ^ slice.w, slice.z);
    }
    let size = vec2<f32>(textureDimensions(cloud_map_out));
    let place = (vec2<f32>(texel) + 0.5) / size;
    if distance(place, vec2(0.5)) < DISC + 2.0 / size.x {
        textureStore(cloud_map_out, texel, march(map_way(place), 0.25 + 0.5 * grain(vec2<f32>(texel))));
    }
}

// The texture of the sun's and the moon's light.
@compute @workgroup_size(8, 8)
fn draw_shade(@builtin(global_invocation_id) texel: vec3<u32>) {
    let place = (vec2<f32>(texel.xy) + 0.5) / vec2<f32>(textureDimensions(shade_out));
    let start = (scene.world_from_shade * vec4((place - 0.5) * vec2(-2.0, 2.0), 0.0, 1.0)).xyz;
    let up = max(scene.to_key.y, 0.08);
    var depth = 0.0;
    for (var part = 0.1; part < 0.7 && scene.cloud_cover > 0.0; part += 0.14) {
        let height = scene.cloud_depth * part;
        let across = start.xz + scene.to_key.xz * (scene.cloud_base + height - start.y) / up;
        depth += density_of(shape_at(vec3(across.x, height, across.y)));
    }
    let through_fog = exp(-scene.fog.density * FOG_DEPTH / up);
    // Some light always comes through a single cloud, and keeps a scene's shapes readable.
    let light = mix(0.22, 1.0, exp(-depth * 1.6)) * (1.0 - scene.overcast) * through_fog;
    // Bevy also paints a light's texture on surfaces as a decal, unless it is transparent.
    textureStore(shade_out, texel.xy, vec4(light, 0.0, 0.0, 0.0));
}
