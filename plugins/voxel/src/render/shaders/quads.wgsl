// Unpacks the quads of `mesh/quad.rs` and the clusters of `clusters.rs`.
#define_import_path playfield_voxel::quads

const CLUSTER: u32 = 16u;
// The facing of a cluster that can be seen from any side.
const ANY_WAY: u32 = 6u;

// An entry in a view's list is a cluster's number, with these.
const NUMBER: u32 = 0xffffu;
const LISTED: u32 = 0x10000u;
const SINKING: u32 = 0x20000u;

// How far a quad overlaps its neighbours, in pixels. Where a long edge meets two short ones the
// rasteriser's rounding would otherwise let single pixels of background through.
const OVERLAP: f32 = 0.03;

struct Cluster {
    // Its section's first block.
    corner: vec3<i32>,
    // Its bounds within the section.
    least: vec3<f32>,
    greatest: vec3<f32>,
    facing: u32,
    is_live: bool,
}

fn unpack_cluster(words: vec4<u32>) -> Cluster {
    let shifts = vec3(0u, 5u, 10u);
    return Cluster(
        bitcast<vec3<i32>>(vec3(words.x, words.z & 255u, words.y)) * 16,
        vec3<f32>((vec3(words.w) >> shifts) & vec3(31u)),
        vec3<f32>((vec3(words.w >> 15u) >> shifts) & vec3(31u)),
        (words.z >> 8u) & 255u,
        words.z != 0u,
    );
}

// Where the quad of a vertex is, in a page of `length` entries.
fn quad_index(length: u32, entry: u32, vertex: u32) -> u32 {
    return length / (CLUSTER + 1u) + (entry & NUMBER) * CLUSTER + vertex / 4u;
}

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

// Where a vertex lies on its quad, from 0 to 1 along U and V.
fn corner_of(vertex: u32) -> vec2<f32> {
    return vec2<f32>(vec2(vertex, vertex >> 1u) & vec2(1u));
}

// The same for a face of a cube, in the order that winds it outwards.
fn wound_corner(quad: Quad, vertex: u32) -> vec2<f32> {
    let is_mirrored = dot(cross(quad.along_u, quad.along_v), quad.normal) < 0.0;
    return select(corner_of(vertex), corner_of(vertex).yx, is_mirrored);
}

// Blocks along U and V from a corner of a quad to where it is drawn, which is `offset` from the eye.
fn overlap(quad: Quad, corner: vec2<f32>, offset: vec3<f32>, pixel_size: f32) -> vec2<f32> {
    // Seen edge on, a step across the quad covers less of the screen.
    let facing = abs(dot(normalize(offset), quad.normal));
    return (corner * 2.0 - 1.0) * min(pixel_size * OVERLAP / max(facing, 0.05), max(0.05, pixel_size * 0.2));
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
