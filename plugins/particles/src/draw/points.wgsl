// `splat` adds each particle's light to the pixels under it, and `show` adds those to the picture.

#import bevy_render::view::View
#import playfield_particles::style::{colour_of, bodies, position_in, style, words}

@group(0) @binding(0) var<uniform> view: View;
#ifdef SPLAT
// Red, green and blue for each pixel of the viewport.
@group(0) @binding(1) var<storage, read_write> light: array<atomic<u32>>;
#ifdef MULTISAMPLED
@group(0) @binding(2) var scene_depth: texture_depth_multisampled_2d;
#else
@group(0) @binding(2) var scene_depth: texture_depth_2d;
#endif
#else
@group(0) @binding(1) var<storage> light: array<u32>;
#endif

// Steps of `light` in a brightness of one.
const STEPS: f32 = 4096.0;
const MAX_WIDTH: f32 = 8.0;

fn place_of(pixel: vec2<f32>) -> u32 {
    return (u32(pixel.y) * u32(view.viewport.z) + u32(pixel.x)) * 3u;
}

#ifdef SPLAT

// Whoever finds it full puts it back to full, so a crowd cannot wrap it round to black.
fn add_light(at: u32, steps: u32) {
    const FULL = 1u << 31u;
    if atomicAdd(&light[at], steps) >= FULL {
        atomicStore(&light[at], FULL);
    }
}

@compute @workgroup_size(128)
fn splat(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let slot = id.y * groups.x * 128u + id.x;
    if slot >= style.count || bodies[slot].w == 0.0 {
        return;
    }
    let clip = view.clip_from_world * vec4(position_in(slot), 1.0);
    let centre = (clip.xy / clip.w * vec2(0.5, -0.5) + 0.5) * view.viewport.zw;
    let half = clamp(style.least_width, 0.0, MAX_WIDTH) / 2.0;
    let low = max(centre - half, vec2(0.0));
    let high = min(centre + half, view.viewport.zw);
    if !(clip.z > 0.0 && clip.z <= clip.w && all(low < high)) {
        return;
    }
    let colour = colour_of(words[slot], bodies[style.capacity + slot].xyz);
    let steps = clamp(colour.rgb * colour.a * style.glow, vec3(0.0), vec3(64.0)) * STEPS;
    for (var y = floor(low.y); y < high.y; y += 1.0) {
        for (var x = floor(low.x); x < high.x; x += 1.0) {
            let pixel = vec2(x, y);
            if clip.z / clip.w >= textureLoad(scene_depth, vec2<i32>(pixel + view.viewport.xy), 0) {
                let cover = min(high, pixel + 1.0) - max(low, pixel);
                let share = vec3<u32>(steps * cover.x * cover.y + 0.5);
                add_light(place_of(pixel), share.r);
                add_light(place_of(pixel) + 1u, share.g);
                add_light(place_of(pixel) + 2u, share.b);
            }
        }
    }
}

#else

@fragment
fn show(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let at = place_of(position.xy - view.viewport.xy);
    return vec4(min(vec3<f32>(vec3(light[at], light[at + 1u], light[at + 2u])) / STEPS, vec3(6e4)), 0.0);
}

#endif
