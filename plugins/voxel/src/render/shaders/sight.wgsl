// One view. `sight.rs` writes this layout.
#define_import_path playfield_voxel::sight

#import playfield_voxel::handover::{Discs, depth_in}

struct Sight {
    cell: vec3<i32>,
    fraction: vec3<f32>,
    motion: vec3<f32>,
    clip_from_offset: mat4x4<f32>,
    viewer: vec4<f32>,
    position: vec3<f32>,
    texel: f32,
    size: vec2<u32>,
    coarse_tiles: vec2<u32>,
    discs: Discs,
}

@group(0) @binding(0) var<uniform> sight: Sight;

// From the eye to the lowest corner of a block.
fn offset_of(block: vec3<i32>) -> vec3<f32> {
    return vec3<f32>(block - sight.cell) - sight.fraction;
}

// Whether a face at `offset` is turned to the viewer.
fn faces_viewer(offset: vec3<f32>, normal: vec3<f32>) -> bool {
    return dot(sight.viewer.xyz - offset * sight.viewer.w, normal) > 0.0;
}

// The least depth in the discs of any spot within `radius` of `offset`.
fn handover_depth(offset: vec2<f32>, radius: f32) -> f32 {
    var deepest = select(-1.0e9, 1.0e9, sight.discs.count == 0u);
    for (var at = 0u; at < sight.discs.count; at++) {
        let disc = sight.discs.each[at];
        deepest = max(deepest, depth_in(vec4(disc.xy - sight.position.xz, disc.z - radius, disc.w), offset));
    }
    return deepest;
}
