// Reduces the occluders' depth to the tiles of `visibility.wgsl`. A workgroup is a coarse tile.

const TILE: u32 = 8u;

@group(0) @binding(0) var depth: texture_depth_2d;
@group(0) @binding(1) var<storage, read_write> tiles: array<f32>;

// The bits of the furthest depth, inverted so that it starts at zero.
var<workgroup> coarse: atomic<u32>;

@compute @workgroup_size(8, 8)
fn reduce(
    @builtin(global_invocation_id) tile: vec3<u32>,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) local: u32,
) {
    let last = textureDimensions(depth) - 1u;
    var furthest = 1.0;
    for (var at = 0u; at < TILE * TILE; at++) {
        furthest = min(furthest, textureLoad(depth, min(tile.xy * TILE + vec2(at % TILE, at / TILE), last), 0));
    }
    tiles[groups.x * groups.y + tile.y * groups.x * TILE + tile.x] = furthest;
    atomicMax(&coarse, ~bitcast<u32>(furthest));
    workgroupBarrier();
    if local == 0u {
        tiles[group.y * groups.x + group.x] = bitcast<f32>(~atomicLoad(&coarse));
    }
}
