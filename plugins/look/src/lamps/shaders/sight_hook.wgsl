#import bevy_pbr::pbr_types::PbrInput
#import playfield_look::explored::{brightnesses, explored, lookout, lookouts, map_placing, seen}

const THICKEST_WALL: f32 = 1.0;
// What is remembered is shown in this cold grey.
const MEMORY: vec3<f32> = vec3(0.8, 0.95, 1.3);

fn dimmed(colour: vec4<f32>, now: f32, otherwise: f32) -> vec4<f32> {
    let grey = mix(colour.rgb, dot(colour.rgb, vec3(0.2126, 0.7152, 0.0722)) * MEMORY, 0.8);
    return vec4(mix(grey * otherwise, colour.rgb, now), colour.a);
}

fn material(surface: PbrInput, parameters: mat4x4<f32>) -> PbrInput {
    if lookouts() == 0u {
        return surface;
    }
    // A wall is seen when the air before it is, and its top when the air on any side is.
    let point = surface.world_position.xz;
    let is_top = surface.world_normal.y > 0.7 && surface.world_position.y > lookout(0u).y;
    var now = 0.0;
    var before = 0.0;
    for (var side = 0; side < select(1, 5, is_top) && now < 1.0; side++) {
        let beside = point + THICKEST_WALL * vec2(f32(side == 1) - f32(side == 2), f32(side == 3) - f32(side == 4));
        now = max(now, seen(beside + surface.world_normal.xz * 0.04));
        before = max(before, explored(beside + surface.world_normal.xz / map_placing().z));
    }
    if now >= 1.0 {
        return surface;
    }
    let otherwise = mix(brightnesses().y, brightnesses().x, smoothstep(0.25, 0.85, before));
    let left = mix(otherwise, 1.0, now);

    var dim = surface;
    dim.material.base_color = dimmed(surface.material.base_color, now, otherwise);
    dim.material.emissive = dimmed(surface.material.emissive, now, otherwise);
    dim.material.reflectance *= sqrt(left) * now;
    dim.specular_occlusion *= left;
    return dim;
}
