// Lists the clusters of one page that one view can see.

#import playfield_voxel::{
    handover::sink,
    quads,
    sight::{faces_viewer, handover_depth, offset_of},
    visibility::{Draw, is_visible},
}

struct List {
    draw: Draw,
    entries: array<u32>,
}

@group(0) @binding(2) var<storage> page: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read_write> listed: List;

// From the middle of a section to its upright edges, with room for plants.
const SECTION_RADIUS: f32 = 12.0;

// A cluster's entry in the list, or zero if it is not to be drawn.
fn judge(number: u32) -> u32 {
    let cluster = quads::unpack_cluster(page[number]);
    if !cluster.is_live {
        return 0u;
    }
    let corner = offset_of(cluster.corner);
    // Plants sway out of their cells, and a hook may nudge anything.
    let margin = select(0.25, 0.6, cluster.facing == quads::ANY_WAY);
    var least = corner + cluster.least - margin;
    let greatest = corner + cluster.greatest + margin;

    var entry = number | quads::LISTED;
    let depth = handover_depth(corner.xz + 8.0, SECTION_RADIUS);
    if depth < 1.0 {
        if handover_depth(corner.xz + 8.0, -SECTION_RADIUS) <= 0.0 {
            return 0u;
        }
        let bottom = f32(cluster.corner.y) + cluster.least.y;
        least.y += sink(bottom, 1.0 - depth) - bottom;
        entry |= quads::SINKING;
    } else if cluster.facing != quads::ANY_WAY {
        let is_positive = cluster.facing % 2u == 0u;
        let normal = vec3<f32>(vec3(cluster.facing / 2u) == vec3(0u, 1u, 2u)) * select(-1.0, 1.0, is_positive);
        if !faces_viewer(select(greatest, least, is_positive), normal) {
            return 0u;
        }
    }
    return select(0u, entry, is_visible(least, greatest));
}

@compute @workgroup_size(64)
fn list(@builtin(global_invocation_id) id: vec3<u32>) {
    let entry = judge(id.x);
    if entry != 0u {
        atomicStore(&listed.draw.indices, quads::CLUSTER * 6u);
        listed.entries[atomicAdd(&listed.draw.instances, 1u)] = entry;
    }
}

// Blended clusters keep their places, as Bevy draws them section by section from the back.
@compute @workgroup_size(64)
fn mark(@builtin(global_invocation_id) id: vec3<u32>) {
    listed.entries[id.x] = judge(id.x);
}
