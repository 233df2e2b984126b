// `cutaway.rs` sends four vectors for each camera: its place and its dither's frame; its back and
// the stubs' height; the feet and the opening's radius; the roof map's corner and the headroom.

#import bevy_pbr::{mesh_view_bindings::view, utils::interleaved_gradient_noise}
#import playfield_memory::cutaway::{VECTORS, WORDS}
#import playfield_surface::facts::facts

const SIDE: i32 = 64;
// The opening is centred this far over the feet, and begins this far before the player.
const CHEST: f32 = 1.0;
const ELBOW_ROOM: f32 = 0.3;

fn roof_cell(camera: u32, cell: vec2<i32>) -> f32 {
    if any(cell < vec2(0)) || any(cell >= vec2(SIDE)) {
        return 0.0;
    }
    return unpack4x8unorm(facts.words[WORDS + (camera * u32(SIDE * SIDE) + u32(cell.y * SIDE + cell.x)) / 4u])[cell.x & 3];
}

fn roof_gone(camera: u32, point: vec2<f32>) -> f32 {
    let cell = vec2<i32>(floor(point - 0.5));
    let along = fract(point - 0.5);
    let near = mix(roof_cell(camera, cell), roof_cell(camera, cell + vec2(1, 0)), along.x);
    let far = mix(roof_cell(camera, cell + vec2(0, 1)), roof_cell(camera, cell + vec2(1, 1)), along.x);
    return mix(near, far, along.y);
}

// How much of a point is opened, at `offset` from the feet.
fn wall_gone(offset: vec3<f32>, to_eye: vec3<f32>, radius: f32, stub: f32) -> f32 {
    let from_chest = offset - vec3(0.0, CHEST, 0.0);
    let along = dot(from_chest, to_eye);
    let inside = saturate((1.0 - length(from_chest - to_eye * along) / radius) * 3.5);
    // Walls beside and behind the player stay, but not what hangs over it.
    let before = max(dot(offset.xz, to_eye.xz) / (length(to_eye.xz) + 0.05) - ELBOW_ROOM, (along - 2.0) * to_eye.y);
    return inside * saturate(before * 4.0) * saturate((offset.y - stub) * 4.0);
}

fn discards(position: vec3<f32>, parameters: mat4x4<f32>) -> bool {
    for (var camera = 0u; camera < u32(facts.vectors[VECTORS].x); camera++) {
        let first = VECTORS + 1u + camera * 4u;
        let eye = facts.vectors[first];
        let back = facts.vectors[first + 1u];
        // Shadows and other cameras are views from elsewhere.
        if any(eye.xyz != view.world_position) || any(back.xyz != view.world_from_view[2].xyz) {
            continue;
        }
        let feet = facts.vectors[first + 2u];
        let roof = facts.vectors[first + 3u];
        let offset = position - feet.xyz;
        var gone = f32(offset.y > roof.z + 0.002);
        if gone > 0.0 {
            gone *= roof_gone(camera, position.xz - roof.xy);
        }
        if feet.w > 0.0 && offset.y > back.w {
            let is_orthographic = view.clip_from_view[3].w == 1.0;
            let to_eye = select(eye.xyz - feet.xyz - vec3(0.0, CHEST, 0.0), back.xyz, is_orthographic);
            gone = max(gone, wall_gone(offset, normalize(to_eye), feet.w, back.w));
        }
        if gone <= 0.0 || gone >= 1.0 {
            return gone >= 1.0;
        }
        let clip = view.clip_from_world * vec4(position - view.world_position, 0.0) + view.clip_from_view[3];
        let pixel = floor((clip.xy / clip.w * 0.5 + 0.5) * view.viewport.zw);
        return interleaved_gradient_noise(pixel, u32(eye.w)) < gone;
    }
    return false;
}
