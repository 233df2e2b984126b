// Where the vertices of near and far terrain are. All is measured from the eye, in whole blocks as
// far as it goes, so that terrain is as steady a million blocks out as at the origin.
#define_import_path playfield_voxel::placing

#import bevy_pbr::mesh_view_bindings::view
#import playfield_surface::{facts::facts, hooks}
#import playfield_voxel::{faces, faces::looks, handover::sink, patches, quads}

// A page, or the faces of the far land.
@group(#{MATERIAL_BIND_GROUP}) @binding(101) var<storage> words: array<vec4<u32>>;

// The start of `Sight`.
struct Eye {
    @location(0) cell: vec4<i32>,
    @location(1) fraction: vec4<f32>,
    @location(2) motion: vec4<f32>,
}

struct Corner {
    @builtin(position) position: vec4<f32>,
    // From the eye.
    @location(0) offset: vec3<f32>,
    // Blocks from the quad's origin along U and V, and then the place on the tile. The two differ
    // only for a patch.
    @location(1) on_quad: vec4<f32>,
    @location(2) @interpolate(flat) quad: vec4<u32>,
    // The block at the quad's origin.
    @location(3) @interpolate(flat) world_origin: vec3<f32>,
    @location(5) @interpolate(flat) normal: vec3<f32>,
    // The layer of its tile, or for the far land its tint.
    @location(6) @interpolate(flat) layer: u32,
#ifdef MOTION_VECTOR_PREPASS
    // From where the eye was in the last frame, to where this was.
    @location(7) previous_offset: vec3<f32>,
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    @location(8) unclipped_depth: f32,
#endif
}

fn clip_of(offset: vec3<f32>) -> vec4<f32> {
    return view.clip_from_view * vec4((view.view_from_world * vec4(offset, 0.0)).xyz, 1.0);
}

// The width of a pixel at `offset`, in blocks.
fn pixel_size(offset: vec3<f32>) -> f32 {
    return abs(clip_of(offset).w) * 2.0 / (view.clip_from_view[1].y * view.viewport.w);
}

fn is_blended() -> bool {
#ifdef TERRAIN_BLENDED
    return true;
#else
    return false;
#endif
}

// Blocks along U and V from the origin of a plain quad, which is at `first`, to one of its corners.
fn cube_corner(quad: quads::Quad, vertex: u32, first: vec3<f32>) -> vec2<f32> {
    let corner = quads::wound_corner(quad, vertex);
    let on_quad = corner * quad.size;
    // Blended quads would show an overlap as a line.
    if is_blended() {
        return on_quad;
    }
    let exact = first + mat2x3(quad.along_u, quad.along_v) * on_quad;
    return on_quad + quads::overlap(quad, corner, exact, pixel_size(exact));
}

fn displace(offset: vec3<f32>, sway: f32, time: f32) -> vec3<f32> {
    let position = view.world_position + offset;
    var moved = offset + (hooks::displace(position, time) - position);
    if sway > 0.0 {
        moved += patches::sway(position, facts.wind, time) * sway;
    }
    return moved;
}

fn project(begun: Corner, eye: Eye, sway: f32) -> Corner {
    var out = begun;
    out.offset = displace(begun.offset, sway, facts.time);
    out.position = clip_of(out.offset);
#ifdef MOTION_VECTOR_PREPASS
    out.previous_offset = displace(begun.offset, sway, facts.previous_time) + eye.motion.xyz;
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.position.z;
    out.position.z = min(1.0, out.unclipped_depth);
#endif
    return out;
}

fn nowhere() -> Corner {
    var out: Corner;
    out.position = vec4(2.0, 2.0, 2.0, 1.0);
    return out;
}

// A vertex of the cluster that has this `entry` in the view's list.
fn near_corner(eye: Eye, entry: u32, vertex: u32) -> Corner {
    var out: Corner;
    out.quad = words[quads::quad_index(arrayLength(&words), entry, vertex)];
    if entry == 0u || out.quad.x == 0u {
        return nowhere();
    }
    let quad = quads::unpack(out.quad);
    let section = quads::unpack_cluster(words[entry & quads::NUMBER]).corner;
    let plane = mat2x3(quad.along_u, quad.along_v);
    out.world_origin = vec3<f32>(section) + quad.origin;
    let first = vec3<f32>(section - eye.cell.xyz) + quad.origin;

    var inside: vec3<f32>;
    var sway = 0.0;
    if quad.is_patch {
        let piece = patches::piece_of(quad);
        let corner = quads::corner_of(vertex);
        inside = patches::place(piece, quad, corner, out.world_origin);
        out.on_quad = vec4(inside * plane, piece.tile_origin + mat2x2(piece.tile_u, piece.tile_v) * corner);
        out.normal = piece.normal;
        out.layer = piece.layer;
        sway = piece.sway * inside.y;
    } else {
        out.on_quad = cube_corner(quad, vertex, first - eye.fraction.xyz).xyxy;
        out.normal = quad.normal;
        out.layer = looks.blocks[quad.block].layers[quad.face];
        inside = plane * out.on_quad.xy;
    }
    out.offset = (first + inside) - eye.fraction.xyz;

    // Near water and far water are level, and meet at a line instead.
    if (entry & quads::SINKING) != 0u && !is_blended() {
        let height = out.world_origin.y + inside.y;
        out.offset.y += sink(height, 1.0 - faces::handover_depth(view.world_position + out.offset)) - height;
    }
    return project(out, eye, sway);
}

// A vertex of a `Face` of `far_faces.wgsl`, dressed as a quad in full sky light.
fn far_corner(eye: Eye, instance: u32, vertex: u32) -> Corner {
    let number = instance * quads::CLUSTER + vertex / 4u;
    // After the `Draw`, whose sixth word is the count.
    if number >= words[1].y {
        return nowhere();
    }
    let place = words[2u + 2u * number];
    let look = words[3u + 2u * number];
    var out: Corner;
    out.quad = vec4(0x01010000u | (place.w & 7u) << 12u, place.w >> 16u, 0x000f000fu, 0x000f000fu);
    var quad = quads::unpack(out.quad);
    quad.size = bitcast<vec2<f32>>(look.xy);
    let first = bitcast<vec3<f32>>(place.xyz);
    out.offset = first + mat2x3(quad.along_u, quad.along_v) * cube_corner(quad, vertex, first);
    // A wall is shaded at its foot.
    out.on_quad.z = bitcast<f32>(look.w) * (1.0 - quad.along_v.y * quads::wound_corner(quad, vertex).y);
    out.normal = quad.normal;
    out.layer = look.z;
    return project(out, eye, 0.0);
}
