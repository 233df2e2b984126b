// The corners of blocks that are not cubes. `palette.rs` writes this layout.
#define_import_path playfield_voxel::patches

#import playfield_voxel::{faces::{hash, looks}, quads::Quad}

struct Piece {
    origin: vec3<f32>,
    // The layer of its tile.
    layer: u32,
    edge_u: vec3<f32>,
    sway: f32,
    edge_v: vec3<f32>,
    // 1 for a plant, which stands at random in its cell, and else 0.
    scatter: f32,
    normal: vec3<f32>,
    tile_origin: vec2<f32>,
    tile_u: vec2<f32>,
    tile_v: vec2<f32>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(105) var<storage> pieces: array<Piece>;

fn piece_of(quad: Quad) -> Piece {
    return pieces[looks.blocks[quad.block].first_patch + quad.piece];
}

// Where a `corner` lies within the cell at `cell`.
fn place(piece: Piece, quad: Quad, corner: vec2<f32>, cell: vec3<f32>) -> vec3<f32> {
    var inside = piece.origin + piece.edge_u * corner.x + piece.edge_v * corner.y;
    let nibble = select(0u, 4u, inside.x > 0.5) + select(0u, 8u, inside.z > 0.5);
    inside.y *= 1.0 - f32((quad.sinking >> nibble) & 15u) / 16.0;

    let bits = vec3(hash(vec2<i32>(round(cell.xz)))) >> vec3(0u, 5u, 10u);
    let chance = vec3<f32>(bits & vec3(31u)) / 31.0;
    let aside = (chance.xz - 0.5) * 0.28;
    return inside + vec3(aside.x, -0.25 * chance.y * inside.y, aside.y) * piece.scatter;
}

// How far the wind carries the top of a plant. Both periods divide the hour at which time wraps.
fn sway(position: vec3<f32>, wind: vec3<f32>, time: f32) -> vec3<f32> {
    let phase = vec2(position.x * 0.7 + position.z * 0.3, position.z * 0.9 - position.x * 0.2);
    let waves = sin(time * 6.2831853 / vec2(3.0, 2.25) - phase);
    let bend = wind.xz / (length(wind.xz) + 8.0);
    let offset = waves * 0.03 + bend * (0.16 + 0.06 * (waves.x + waves.y));
    return vec3(offset.x, 0.0, offset.y);
}
