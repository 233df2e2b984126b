#import bevy_pbr::{pbr_types::PbrInput, rgb9e5::rgb9e5_to_vec3_}
#import bevy_render::maths::PI
#import playfield_look::{plan, plan::{CELL, FILLED, SIDE, word_of}}
#import playfield_surface::{facts::facts, glow::with_radiance}

fn material(surface: PbrInput, parameters: mat4x4<f32>) -> PbrInput {
    let offset = surface.world_position.xyz - plan::corner();
    // A wall takes the light of the air before it.
    let exact = offset.xz / CELL + surface.world_normal.xz * 1.5 - 0.5;
    let to_rim = min(exact, f32(SIDE) - exact) * CELL;
    let on_storey = saturate(offset.y * 4.0 + 2.0) * saturate(4.2 - offset.y);
    let strength = plan::floor_and_strength().w * on_storey * saturate(min(to_rim.x, to_rim.y) / 4.0 - 0.5);
    if strength <= 0.0 {
        return surface;
    }
    let up = surface.N.y;
    var lux = vec3(0.0);
    var total = 1.0e-4;
    for (var at = 0; at < 4; at++) {
        let step = vec2(at & 1, at >> 1u);
        let cell = vec2<i32>(floor(exact)) + step;
        let from_floor = facts.words[word_of(plan::FROM_FLOOR, cell)];
        if from_floor != FILLED {
            let nearness = 1.0 - abs(fract(exact) - vec2<f32>(step));
            let from_walls = rgb9e5_to_vec3_(facts.words[word_of(plan::FROM_WALLS, cell)]);
            lux += (rgb9e5_to_vec3_(from_floor) * (1.0 - 0.8 * up) + from_walls * (1.0 - 0.25 * up * up)) * nearness.x * nearness.y;
            total += nearness.x * nearness.y;
        }
    }
    return with_radiance(surface, surface.material.base_color.rgb * lux * (strength / (PI * total)));
}
