// The water between a submerged camera and what it sees: first what that takes, then what it adds.

#import bevy_pbr::atmosphere::bindings::view
#import playfield_weather::{
    fog::extinction,
    noise::{SCROLL, noise},
    scene::{PI, Ray, depth_at, phase, ray_at, scene, survey},
    water_light::caustics,
}

fn submerged_ray(pixel: vec2<f32>) -> Ray {
    var ray = ray_at(pixel, depth_at(pixel, 0u));
    if ray.way.y > 0.0 {
        ray.reach = min(ray.reach, max(scene.water_level - view.world_position.y, 0.3) / ray.way.y);
    }
    return ray;
}

fn left_after(metres: f32) -> vec3<f32> {
    // Twice as clear as from above, where light goes down and comes back.
    return exp(-extinction(scene.water_colour, scene.water_clarity * 2.0) * metres);
}

fn depth_of(offset: vec3<f32>) -> f32 {
    return max(scene.water_level - view.world_position.y - offset.y, 0.0);
}

@fragment
fn absorb(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let ray = submerged_ray(position.xy);
    let end = ray.way * ray.reach;
    let depth = depth_of(end);
    let shimmer = caustics((view.world_position + end).xz, scene.seconds);
    let dapple = mix(1.0, shimmer, survey.sunlit * smoothstep(0.3, 1.0, depth) * (1.0 - scene.indoors));
    return vec4(left_after(ray.reach + depth * 0.5) * dapple, 1.0);
}

@fragment
fn scatter(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let ray = submerged_ray(position.xy);
    let near = ray.way * min(ray.reach, scene.water_clarity * 0.7);
    let bent = -refract(-scene.to_key, vec3(0.0, 1.0, 0.0), 0.75);
    let entry = (view.world_position + near + bent * depth_of(near) / bent.y).xz;
    let shafts = 0.6 + 0.8 * noise(entry * 0.8 + scene.seconds * SCROLL * vec2(5.0, 3.0));
    let key = scene.key_on_ground * survey.sunlit * max(scene.to_key.y, 0.0) / PI * mix(1.0, phase(dot(ray.way, bent), 0.45) * shafts, 0.6);
    let light = (survey.ambient + key) * left_after(depth_of(near) * 0.5) * (1.0 - 0.9 * scene.indoors);
    return vec4(scene.water_colour * light * 2.2 * (1.0 - left_after(ray.reach)), 1.0);
}
