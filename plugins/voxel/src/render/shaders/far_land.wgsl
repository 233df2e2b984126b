// The height and colour of the far land, level by level.
//
// A cell grows out of the coarser one that holds it as the eye comes nearer, and as its tile arrives.
// It is drawn from the moment that it starts to, when it is still just like its parent.
#define_import_path playfield_voxel::far_land

#import playfield_voxel::{far_faces::unpack_tint, handover::sink, sight::{handover_depth, offset_of, sight}}

const TILE_CELLS: i32 = 32;
// The outer share of a level's reach, over which it grows.
const GROWING: f32 = 0.3;

// `far.rs` writes this layout.
struct Atlas {
    levels: u32,
    side: i32,
    detail: i32,
    distance: i32,
    world_height: i32,
    // For each level, a square of tiles round the eye: its slot, and in the low byte how far it has grown.
    tiles: array<u32>,
}

@group(0) @binding(2) var<storage> atlas: Atlas;
// `Top` in `horizon/tile.rs`.
@group(0) @binding(3) var<storage> tops: array<vec2<u32>>;
// For each block, its top and its side.
@group(0) @binding(4) var<storage> tints: array<vec2<u32>>;

struct Land {
    height: f32,
    // Of its liquid, or 0.
    level: f32,
    top: vec4<f32>,
    side: vec4<f32>,
    block: u32,
    liquid: u32,
    // Whether a coarser cell than the one asked for is drawn here, or none.
    is_coarser: bool,
}

fn cell_size(level: u32) -> i32 {
    return 2 << level;
}

fn tile_of(level: u32, cell: vec2<i32>) -> u32 {
    let place = (cell >> vec2(5u)) - (sight.cell.xz >> vec2(level + 6u)) + atlas.side / 2;
    if any(place < vec2(0)) || any(place >= vec2(atlas.side)) {
        return 0u;
    }
    return atlas.tiles[(i32(level) * atlas.side + place.y) * atlas.side + place.x];
}

// From the eye to the middle of a cell.
fn middle_of(level: u32, cell: vec2<i32>) -> vec2<f32> {
    let middle = cell * cell_size(level) + cell_size(level) / 2;
    return offset_of(vec3(middle.x, 0, middle.y)).xz;
}

// How far a cell has grown, from 0 to 1. The four of one parent grow together.
fn growth(level: u32, cell: vec2<i32>) -> f32 {
    let away = length(middle_of(level + 1u, cell >> vec2(1u)));
    let reach = f32(2 * atlas.detail * cell_size(level));
    let is_last = level + 1u == atlas.levels;
    // The last level rises from nothing, at the very edge.
    let near = select((reach - away) / (reach * GROWING), (1.0 - away / f32(atlas.distance)) * 50.0, is_last);
    if near <= 0.0 {
        return 0.0;
    }
    return min(near, 1.0) * f32(tile_of(level, cell) & 255u) / 255.0;
}

fn is_split(level: u32, cell: vec2<i32>) -> bool {
    return level > 0u && growth(level - 1u, cell * 2) > 0.0;
}

fn land_at(finest: u32, finest_cell: vec2<i32>) -> Land {
    var land: Land;
    land.is_coarser = true;
    var left = 1.0;
    var sunk = 0.0;
    for (var level = finest; level < atlas.levels && left > 0.0; level++) {
        let cell = finest_cell >> vec2(level - finest);
        let grown = growth(level, cell);
        if grown == 0.0 {
            continue;
        }
        let within = vec2<u32>(cell & vec2(TILE_CELLS - 1));
        let top = tops[(tile_of(level, cell) >> 8u) * 1024u + within.y * 32u + within.x];
        if left == 1.0 {
            land.block = top.x >> 16u;
            land.is_coarser = level > finest;
            sunk = handover_depth(middle_of(level, cell), 0.0) - 1.0;
        }
        if land.level == 0.0 {
            land.level = f32(top.y & 0xffffu);
            land.liquid = top.y >> 16u;
        }
        let share = left * grown;
        land.height += share * f32(top.x & 0xffffu);
        land.top += share * unpack_tint(tints[top.x >> 16u].x);
        land.side += share * unpack_tint(tints[top.x >> 16u].y);
        left = min(left - share, 0.999999);
    }
    let whole = max(1.0 - left, 1.0e-6);
    land.top /= whole;
    land.side /= whole;
    land.level *= select(whole, 1.0, whole > 0.999);
    land.height = max(sink(land.height, sunk), 0.0);
    return land;
}
