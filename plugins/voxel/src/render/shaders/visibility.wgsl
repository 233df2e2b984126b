// Whether a box can be seen.
#define_import_path playfield_voxel::visibility

#import playfield_voxel::sight::sight

const TILE: u32 = 8u;

// The furthest depth of the occluders in each coarse tile, and then in each fine one. Further is less.
@group(0) @binding(1) var<storage> depth_tiles: array<f32>;

// The arguments of an indirect draw, with which every list begins.
struct Draw {
    indices: atomic<u32>,
    instances: atomic<u32>,
    zeros: array<u32, 3>,
    // For the far land, how many faces there are.
    count: atomic<u32>,
    padding: array<u32, 2>,
}

// Its corners are offsets from the eye.
fn is_visible(least: vec3<f32>, greatest: vec3<f32>) -> bool {
    var inside = vec4(false);
    var is_in_reach = false;
    var is_all_ahead = true;
    var low = vec3(1.0e9);
    var high = vec3(-1.0e9);
    for (var at = 0u; at < 8u; at++) {
        let corner = select(least, greatest, (vec3(at) & vec3(1u, 2u, 4u)) != vec3(0u));
        let clip = sight.clip_from_offset * vec4(corner, 1.0);
        inside |= vec4(clip.xy, -clip.xy) <= vec4(clip.w);
        // What is nearer than the near plane still casts a shadow.
        is_in_reach |= clip.z >= 0.0;
        is_all_ahead &= clip.w > 1.0e-3;
        low = min(low, clip.xyz / clip.w);
        high = max(high, clip.xyz / clip.w);
    }
    if !all(inside) || !is_in_reach {
        return false;
    }
    return sight.size.x == 0u || !is_all_ahead || shows_through(vec2(low.x, high.y), vec2(high.x, low.y), high.z);
}

fn tile_at(on_screen: vec2<f32>) -> vec2<u32> {
    let texel = saturate(on_screen * vec2(0.5, -0.5) + 0.5) * vec2<f32>(sight.size);
    return min(vec2<u32>(texel), sight.size - 1u) / TILE;
}

// Whether any occluder in a rectangle of the screen is further than `depth`.
fn shows_through(top_left: vec2<f32>, bottom_right: vec2<f32>, depth: f32) -> bool {
    let first = tile_at(top_left);
    let last = tile_at(bottom_right);
    let across = sight.coarse_tiles.x;
    for (var y = first.y / TILE; y <= last.y / TILE; y++) {
        for (var x = first.x / TILE; x <= last.x / TILE; x++) {
            let corner = vec2(x, y) * TILE;
            if depth_tiles[y * across + x] <= depth && shows_finely(max(first, corner), min(last, corner + TILE - 1u), depth) {
                return true;
            }
        }
    }
    return false;
}

fn shows_finely(first: vec2<u32>, last: vec2<u32>, depth: f32) -> bool {
    let start = sight.coarse_tiles.x * sight.coarse_tiles.y;
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            if depth_tiles[start + y * sight.coarse_tiles.x * TILE + x] <= depth {
                return true;
            }
        }
    }
    return false;
}
