// One face of the far land, as `far_build.wgsl` hands it to the material.
#define_import_path playfield_voxel::far_faces

struct Face {
    // From the eye to its corner with the lowest coordinates.
    offset: vec3<f32>,
    // The way that it faces, numbered as for quads, and from bit 16 its block.
    kind: u32,
    // Along U and V.
    size: vec2<f32>,
    // The square root of its colour, a byte a channel.
    colour: u32,
    // How shaded it is by what stands round it. A wall is so at its foot.
    occlusion: f32,
}

fn unpack_tint(tint: u32) -> vec4<f32> {
    let root = unpack4x8unorm(tint);
    return root * root;
}
