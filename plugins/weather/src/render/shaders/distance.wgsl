// What depends only on a pixel's direction. It is smooth, so one texel serves four pixels.

#import bevy_pbr::atmosphere::bindings::view
#import playfield_weather::{
    dome::{air_colour, sky_colour},
    fog::banks_along,
    noise::rough_noise,
    scene::{ray_at, scene, survey},
}

// The sky with how much of the sun and the moon shows, and below it the air with its banks.
@group(0) @binding(36) var distance_out: texture_storage_2d<rgba16float, write>;

// The Milky Way's north pole and centre.
const GALACTIC_POLE: vec3<f32> = vec3(-0.8677, -0.1981, 0.456);
const GALACTIC_CENTRE: vec3<f32> = vec3(-0.0549, -0.8734, -0.4838);

fn milky_way(way: vec3<f32>) -> vec3<f32> {
    let fixed = way * scene.world_from_stars;
    let height = dot(fixed, GALACTIC_POLE);
    let inward = dot(fixed, GALACTIC_CENTRE);
    let flat = vec2(inward, dot(fixed, cross(GALACTIC_POLE, GALACTIC_CENTRE)));
    let dust = rough_noise(flat * 7.0 + height * vec2(17.0, -11.0) + 40.0);
    let band = exp(-pow(height / (0.13 + 0.05 * inward), 2.0)) * (0.25 + 1.5 * dust * dust);
    let rift = 1.0 - 0.7 * exp(-pow((height + (dust - 0.5) * 0.14) / 0.035, 2.0)) * saturate(inward + 0.4);
    return vec3(0.85, 0.87, 1.0) * band * rift * (0.014 + 0.008 * inward) * scene.stars * scene.stars;
}

@compute @workgroup_size(8, 8)
fn draw_distance(@builtin(global_invocation_id) texel: vec3<u32>) {
    let way = ray_at(view.viewport.xy + vec2<f32>(texel.xy) * 2.0, 0.0).way;
    var sky = sky_colour(way, survey);
    sky.a *= sky.a;
    if scene.stars * sky.a > 0.0 {
        sky += vec4(milky_way(way) * smoothstep(0.0, 0.3, way.y) * sky.a, 0.0);
    }
    textureStore(distance_out, texel.xy, sky);
    let below = texel.xy + vec2(0u, textureDimensions(distance_out).y / 2u);
    textureStore(distance_out, below, vec4(air_colour(way, survey), banks_along(scene.fog, view.world_position, way)));
}
