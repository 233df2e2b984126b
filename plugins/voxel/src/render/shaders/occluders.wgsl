// The depth of the whole cubes in a view's last list.

#import playfield_voxel::{quads, sight::{faces_viewer, handover_depth, offset_of, sight}}

@group(0) @binding(1) var<storage> page: array<vec4<u32>>;

const NOWHERE: vec4<f32> = vec4(2.0, 2.0, 2.0, 1.0);

@vertex
fn vertex(@location(0) entry: u32, @builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    // The list is a frame old, so the place may be free by now, or hold other quads.
    let cluster = quads::unpack_cluster(page[entry & quads::NUMBER]);
    let quad = quads::unpack(page[quads::quad_index(arrayLength(&page), entry, index)]);
    let section = offset_of(cluster.corner);
    let first = section + quad.origin;
    if !cluster.is_live || quad.is_patch || quad.size.x == 0.0 || !faces_viewer(first, quad.normal)
        || handover_depth(section.xz + 8.0, 12.0) < 1.0 {
        return NOWHERE;
    }
    let plane = mat2x3(quad.along_u, quad.along_v);
    let corner = quads::corner_of(index);
    let exact = first + plane * (corner * quad.size);
    let texel = abs((sight.clip_from_offset * vec4(exact, 1.0)).w) * sight.texel;
    return sight.clip_from_offset * vec4(exact + plane * quads::overlap(quad, corner, exact, texel), 1.0);
}
