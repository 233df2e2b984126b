// What a block's face looks like. `palette.rs` writes these layouts.
#define_import_path playfield_voxel::faces

#import playfield_voxel::{handover::{Discs, depth_in}, quads::Quad}

struct BlockLook {
    colour: vec4<f32>,
    // For each face. Layer 0 is white, and takes `colour`.
    layers: array<u32, 6>,
    first_patch: u32,
    glow: f32,
    gloss: f32,
    variation: f32,
    ripples: f32,
}

struct Looks {
    lamp_light: vec3<f32>,
    cave_light: f32,
    // The block at zero in world space.
    origin: vec3<f32>,
    occlusion: f32,
    liquid_clarity: f32,
    liquid_shade: f32,
    discs: Discs,
    blocks: array<BlockLook>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(102) var<storage> looks: Looks;
@group(#{MATERIAL_BIND_GROUP}) @binding(103) var tiles: texture_2d_array<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(104) var tile_sampler: sampler;

// How deep `position` lies among the blocks that are drawn: see `handover.wgsl`.
fn handover_depth(position: vec3<f32>) -> f32 {
    var deepest = select(-1.0e9, 1.0e9, looks.discs.count == 0u);
    for (var at = 0u; at < looks.discs.count; at++) {
        deepest = max(deepest, depth_in(looks.discs.each[at], position.xz));
    }
    return deepest;
}

fn hash(cell: vec2<i32>) -> u32 {
    let mixed = (u32(cell.x) * 0x9e3779b1u) ^ (u32(cell.y) * 0x85ebca77u);
    return ((mixed ^ (mixed >> 15u)) * 0xc2b2ae3du) >> 16u;
}

// Smooth noise from −1 to 1, with its slope along each axis.
fn noise(point: vec2<f32>) -> vec3<f32> {
    let cell = vec2<i32>(floor(point));
    let part = fract(point);
    let ease = part * part * (3.0 - 2.0 * part);
    let corners = vec4<f32>(vec4(
        hash(cell), hash(cell + vec2(1, 0)), hash(cell + vec2(0, 1)), hash(cell + vec2(1, 1)),
    )) / 32768.0 - 1.0;
    let rows = mix(corners.xz, corners.yw, ease.x);
    let columns = mix(corners.xy, corners.zw, ease.y);
    let slope = vec2(columns.y - columns.x, rows.y - rows.x) * 6.0 * part * (1.0 - part);
    return vec3(mix(rows.x, rows.y, ease.y), slope);
}

// The tile's colour `on_quad` blocks from the quad's origin, which is at `world_origin`. For a
// patch, `on_quad` is the place on the tile.
fn tile_colour(quad: Quad, layer: u32, on_quad: vec2<f32>, world_origin: vec3<f32>) -> vec4<f32> {
    let look = looks.blocks[quad.block];
    let side = f32(textureDimensions(tiles).x);
    let across = dpdx(on_quad);
    let down = dpdy(on_quad);

    // Texels stay square up close, with an edge one pixel soft; further off this is plain filtering.
    let inside = clamp(on_quad, vec2(0.0), quad.size - 0.0001);
    let texel = fract(inside) * side;
    let edge = round(texel);
    let pixel = clamp((abs(across) + abs(down)) * side, vec2(0.0001), vec2(1.0));
    var uv = (edge + clamp((texel - edge) / pixel, vec2(-0.5), vec2(0.5))) / side;

    var flip = vec2(quad.normal.x > 0.0 || quad.normal.z < 0.0, quad.normal.y == 0.0);
    if look.variation > 0.0 && quad.normal.y != 0.0 {
        let turn = hash(vec2<i32>(round(world_origin.xz) + floor(inside)));
        flip = (vec2(turn) & vec2(1u, 2u)) != vec2(0u);
    }
    flip = select(flip, vec2(false), quad.is_patch);
    uv = select(uv, 1.0 - uv, flip);
    let sign = select(vec2(1.0), vec2(-1.0), flip);
    let colour = textureSampleGrad(tiles, tile_sampler, uv, layer, across * sign, down * sign);
    return select(colour, look.colour, layer == 0u);
}

// A factor on a colour that drifts across the land, warmer in some places and cooler in others.
fn drift(position: vec3<f32>, amount: f32) -> vec3<f32> {
    let broad = noise(position.xz / 61.0).x;
    let near = noise((position.xz + position.y * 1.7) / 7.0).x;
    return 1.0 + amount * (broad * vec3(0.26, 0.06, -0.1) + near * 0.1);
}

// The normal of rippling water. Ripples finer than a pixel would only glitter, so they fade out.
fn ripple(position: vec3<f32>, time: f32, pixel_size: f32) -> vec3<f32> {
    let turned = mat2x2(0.8, 0.6, -0.6, 0.8) * position.xz;
    let broad = noise(position.xz * vec2(0.35, 0.6) + time * vec2(0.11, 0.31)).yz;
    let fine = noise(turned * 1.7 - time * vec2(0.53, 0.2)).yz;
    let slope = broad * 0.035 / (1.0 + pixel_size) + fine * 0.03 / (1.0 + pixel_size * 8.0);
    return normalize(vec3(slope.x, 1.0, slope.y));
}

// The white streaks on a running liquid, from 0 to 1. They move down its sides and its slope.
fn froth(quad: Quad, position: vec3<f32>, time: f32) -> f32 {
    if quad.normal.y == 0.0 {
        let streak = noise(vec2((position.x + position.z) * 6.0, position.y * 0.8 + time * 2.5)).x;
        return 0.25 + 0.5 * smoothstep(-0.5, 0.8, streak);
    }
    let sunk = vec4<f32>((vec4(quad.sinking) >> vec4(0u, 4u, 8u, 12u)) & vec4(15u));
    let slope = vec2(sunk.y + sunk.w - sunk.x - sunk.z, sunk.z + sunk.w - sunk.x - sunk.y);
    let downhill = slope / max(length(slope), 1.0);
    let streak = noise((position.xz - downhill * time * 1.2) * 3.0).x;
    return 0.4 * smoothstep(-0.1, 0.9, streak) * length(downhill);
}
