// Makes the faces of the far land that one camera can see. A thread is a cell of one level.
//
// Every step between two cells gets a wall from the one's height to the other's, whatever their
// levels, so the land has no holes.

#import playfield_voxel::{
    far_faces::{Face, unpack_tint},
    far_land::{Land, atlas, cell_size, growth, is_split, land_at, tints},
    quads::CLUSTER,
    sight::{faces_viewer, handover_depth, offset_of, sight},
    visibility::{Draw, is_visible},
}

struct Faces {
    draw: Draw,
    each: array<Face>,
}

@group(0) @binding(5) var<storage, read_write> solid: Faces;
@group(0) @binding(6) var<storage, read_write> liquid: Faces;

const UP: u32 = 2u;

fn face_of(offset: vec3<f32>, size: vec2<f32>, way: u32, block: u32, colour: vec4<f32>, occlusion: f32) -> Face {
    return Face(offset, way | block << 16u, size, pack4x8unorm(sqrt(colour)), occlusion);
}

fn add_solid(face: Face) {
    let number = atomicAdd(&solid.draw.count, 1u);
    if number < arrayLength(&solid.each) {
        solid.each[number] = face;
        if number % CLUSTER == 0u {
            atomicStore(&solid.draw.indices, CLUSTER * 6u);
            atomicAdd(&solid.draw.instances, 1u);
        }
    }
}

// WGSL cannot pass a pointer to either buffer.
fn add_liquid(face: Face) {
    let number = atomicAdd(&liquid.draw.count, 1u);
    if number < arrayLength(&liquid.each) {
        liquid.each[number] = face;
        if number % CLUSTER == 0u {
            atomicStore(&liquid.draw.indices, CLUSTER * 6u);
            atomicAdd(&liquid.draw.instances, 1u);
        }
    }
}

// The wall on the side of a cell that `step` points to. `corner` is the cell's, at a height of zero.
fn add_wall(corner: vec3<f32>, size: f32, step: vec2<i32>, own: Land, other: Land) {
    let is_own = own.height > other.height;
    // A coarser cell does not know how its edge is divided, so the finer ones build it.
    if own.height == other.height || !(is_own || other.is_coarser) {
        return;
    }
    let outward = vec3(f32(step.x), 0.0, f32(step.y));
    let normal = select(-outward, outward, is_own);
    let first = corner + max(outward, vec3(0.0)) * size + vec3(0.0, min(own.height, other.height), 0.0);
    let rise = abs(own.height - other.height);
    if faces_viewer(first, normal) && is_visible(first, first + vec3(abs(outward.z) * size, rise, abs(outward.x) * size)) {
        let way = select(0u, 4u, step.x == 0) + u32(normal.x + normal.z < 0.0);
        let side = select(other.side, own.side, is_own);
        add_solid(face_of(first, vec2(size, rise), way, select(other.block, own.block, is_own), side, min(0.55 + rise * 0.1, 1.3)));
    }
}

@compute @workgroup_size(8, 8)
fn build(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let level = id.z;
    let cell = (sight.cell.xz >> vec2(level + 1u)) + vec2<i32>(id.xy) - i32(groups.x) * 4;
    if growth(level, cell) == 0.0 || is_split(level, cell) {
        return;
    }
    let size = f32(cell_size(level));
    let corner = offset_of(vec3(cell.x, 0, cell.y) * cell_size(level));
    let depth = handover_depth(corner.xz + size / 2.0, 2.0 * size);
    if depth > 2.0 || !is_visible(corner, corner + vec3(size, f32(atlas.world_height), size)) {
        return;
    }

    let own = land_at(level, cell);
    var hemmed = 0.0;
    for (var at = 0; at < 4; at++) {
        let step = select(vec2(1, 0), vec2(0, 1), at > 1) * (1 - at % 2 * 2);
        if !is_split(level, cell + step) {
            let other = land_at(level, cell + step);
            hemmed += saturate((other.height - own.height) / size) / 4.0;
            add_wall(corner, size, step, own, other);
        }
    }

    let across = vec3(size, 0.0, size);
    let top = corner + vec3(0.0, own.height, 0.0);
    if own.height > 0.0 && faces_viewer(top, vec3(0.0, 1.0, 0.0)) && is_visible(top, top + across) {
        add_solid(face_of(top, vec2(size), UP, own.block, own.top, hemmed));
    }
    let surface = corner + vec3(0.0, own.level, 0.0);
    if own.level > own.height && depth < 1.0 && is_visible(surface, surface + across) {
        add_liquid(face_of(surface, vec2(size), UP, own.liquid, unpack_tint(tints[own.liquid].x), 0.0));
    }
}
