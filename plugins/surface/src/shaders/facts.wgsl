// `Ambience` and `Obstacles` on the GPU. `facts.rs` writes this layout.
#define_import_path playfield_surface::facts

const SLOTS: u32 = 4096u;
// What `obstacle_height` gives where nothing is solid.
const NO_GROUND: f32 = -3.0e38;

struct Facts {
    to_sun: vec3<f32>,
    wetness: f32,
    wind: vec3<f32>,
    snow: f32,
    // Seconds, wrapping each hour.
    time: f32,
    previous_time: f32,
    rain: f32,
    puddles: f32,
    parameters: array<mat4x4<f32>, 32>,
    // Shared out by `reserve_hook_memory`.
    vectors: array<vec4<f32>, 16384>,
    words: array<u32, 2097152>,
    obstacles: array<u32>,
}

#ifdef FACTS_WRITABLE
@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<storage, read_write> facts: Facts;
#else
@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<storage> facts: Facts;
#endif

struct Tile {
    // Where its layer count, 256 heights and layers begin; 0 if there is no such tile.
    start: u32,
    bottom: i32,
}

fn find_tile(cell: vec2<i32>) -> Tile {
    let key = bitcast<vec2<u32>>(cell >> vec2(4u));
    var entry = (key.x + key.y * 67u) % SLOTS * 4u;
    while facts.obstacles[entry + 2u] != 0u
        && any(key != vec2(facts.obstacles[entry], facts.obstacles[entry + 1u])) {
        entry = (entry + 4u) % (SLOTS * 4u);
    }
    return Tile(facts.obstacles[entry + 2u], bitcast<i32>(facts.obstacles[entry + 3u]));
}

fn spot_in_tile(cell: vec2<i32>) -> u32 {
    return u32((cell.y & 15) * 16 + (cell.x & 15));
}

// Where rain lands above or below `position`.
fn obstacle_height(position: vec3<f32>) -> f32 {
    let cell = vec2<i32>(floor(position.xz));
    let tile = find_tile(cell);
    if tile.start == 0u {
        return NO_GROUND;
    }
    return max(bitcast<f32>(facts.obstacles[tile.start + 1u + spot_in_tile(cell)]), NO_GROUND);
}

// Whether something solid lies above `position`.
fn is_sheltered(position: vec3<f32>) -> bool {
    return position.y < obstacle_height(position);
}

// `cell` is one of the tile's.
fn is_filled(tile: Tile, cell: vec3<i32>) -> bool {
    let layer = bitcast<u32>(cell.y - tile.bottom);
    if tile.start == 0u || layer >= facts.obstacles[tile.start] {
        return false;
    }
    let bit = layer * 256u + spot_in_tile(cell.xz);
    return ((facts.obstacles[tile.start + 257u + bit / 32u] >> (bit % 32u)) & 1u) == 1u;
}

fn is_solid(position: vec3<f32>) -> bool {
    let cell = vec3<i32>(floor(position));
    return is_filled(find_tile(cell.xz), cell);
}

// The cells that are true cubes, such as voxels, without those that only stand for meshes.
fn find_cubes(cell: vec2<i32>) -> Tile {
    let start = find_tile(cell).start;
    if start == 0u {
        return Tile(0u, 0);
    }
    return Tile(facts.obstacles[start - 2u], bitcast<i32>(facts.obstacles[start - 1u]));
}
