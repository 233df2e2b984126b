// Unpacks the quads of `mesh/quad.rs`.
#define_import_path playfield_voxel::quads

@group(#{MATERIAL_BIND_GROUP}) @binding(101) var<storage> quads: array<vec4<u32>>;

struct Quad {
    // Its corner with the lowest coordinates, or a patch's cell's, within the section.
    origin: vec3<f32>,
    normal: vec3<f32>,
    along_u: vec3<f32>,
    along_v: vec3<f32>,
    size: vec2<f32>,
    block: u32,
    face: u32,
    is_patch: bool,
    // For a patch, its number in its block, and how far its top sinks at each corner of the cell.
    piece: u32,
    sinking: u32,
}

fn unpack(words: vec4<u32>) -> Quad {
    let face = (words.x >> 12u) & 7u;
    let axis = vec3<f32>(vec3(face / 2u) == vec3(0u, 1u, 2u));
    let positive = f32(1u - face % 2u);
    let along_u = vec3(1.0 - axis.x, 0.0, axis.x);
    let along_v = vec3(0.0, 1.0 - axis.y, axis.y);
    let first = vec3<f32>((vec3(words.x) >> vec3(0u, 4u, 8u)) & vec3(15u));
    let is_patch = (words.x & 0x8000u) != 0u;
    return Quad(
        along_u * first.x + along_v * first.y + axis * (first.z + select(positive, 0.0, is_patch)),
        axis * (positive * 2.0 - 1.0),
        along_u,
        along_v,
        select(vec2<f32>((vec2(words.x) >> vec2(16u, 24u)) & vec2(255u)), vec2(1.0), is_patch),
        words.y & 0xffffu,
        face,
        is_patch,
        words.x >> 16u,
        words.y >> 16u,
    );
}

// Sky light, block light and occlusion, each from 0 to 1, at a point from 0 to 1 across the quad.
// Mixing all four corners here, not three in the rasteriser, leaves no seam along the diagonal.
fn shade_at(words: vec4<u32>, across: vec2<f32>) -> vec3<f32> {
    let corners = words.zzww >> vec4(0u, 16u, 0u, 16u);
    let cells = vec4<f32>((corners >> vec4(6u)) & vec4(3u)) + 1.0;
    let sky = vec4<f32>(corners & vec4(63u)) / (cells * 15.0);
    let block = vec4<f32>((corners >> vec4(8u)) & vec4(63u)) / (cells * 15.0);
    let occlusion = vec4<f32>((corners >> vec4(14u)) & vec4(3u)) / 3.0;
    let near = 1.0 - across;
    let weights = vec4(near.x, across.x, near.x, across.x) * vec4(near.yy, across.yy);
    return vec3(dot(sky, weights), dot(block, weights), dot(occlusion, weights));
}
