// Voxel terrain in every pass: forward, deferred, depth, normals, motion and shadows.

#import bevy_pbr::{
    mesh_bindings::mesh,
    mesh_functions::get_world_from_local,
    mesh_view_bindings::view,
    pbr_fragment::pbr_input_from_standard_material,
    view_transformations::{depth_ndc_to_view_z, position_world_to_clip},
}
#import playfield_surface::{facts::facts, hooks, liquid, shading}
#import playfield_voxel::{faces, faces::looks, patches, quads}

#ifdef PREPASS_PIPELINE
#import bevy_pbr::{pbr_prepass_functions, prepass_io::{FragmentOutput, VertexOutput}}
#else
#import bevy_pbr::{forward_io::{FragmentOutput, VertexOutput}, prepass_utils}
#endif

struct Corner {
    @builtin(position) position: vec4<f32>,
    @location(0) world_position: vec3<f32>,
    // Blocks from the quad's origin along U and V, and then the place on the tile. The two differ
    // only for a patch.
    @location(1) on_quad: vec4<f32>,
    @location(2) @interpolate(flat) quad: vec4<u32>,
    @location(3) @interpolate(flat) world_origin: vec3<f32>,
    @location(4) @interpolate(flat) instance: u32,
    @location(5) @interpolate(flat) normal: vec3<f32>,
    @location(6) @interpolate(flat) layer: u32,
#ifdef MOTION_VECTOR_PREPASS
    @location(7) previous_world_position: vec3<f32>,
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    @location(8) unclipped_depth: f32,
#endif
}

// How far a quad overlaps its neighbours, in pixels. Where a long edge meets two short ones the
// rasteriser's rounding would otherwise let single pixels of background through.
const OVERLAP: f32 = 0.03;

// The width of a pixel at `position`, in blocks.
fn pixel_size(position: vec3<f32>) -> f32 {
    let depth = position_world_to_clip(position).w;
    return abs(depth) * 2.0 / (view.clip_from_view[1].y * view.viewport.w);
}

// Blocks from the origin of a quad of cubes to one of its corners, along U and V.
fn cube_corner(quad: quads::Quad, which: vec2<f32>, world_origin: vec3<f32>) -> vec2<f32> {
    let is_mirrored = dot(cross(quad.along_u, quad.along_v), quad.normal) < 0.0;
    let corner = select(which, which.yx, is_mirrored);
    let on_quad = corner * quad.size;
    // Blended quads would show an overlap as a line. Padding, whose size is zero, must stay a point.
    if quad.size.x == 0.0 || is_blended() {
        return on_quad;
    }
    let exact = world_origin + mat2x3(quad.along_u, quad.along_v) * on_quad;
    // Seen edge on, a step across the quad covers less of the screen.
    let facing = abs(dot(normalize(view.world_position - exact), quad.normal));
    let overlap = pixel_size(exact) * OVERLAP / max(facing, 0.05);
    return on_quad + (corner * 2.0 - 1.0) * min(overlap, 0.05);
}

fn displace(position: vec3<f32>, sway: f32, time: f32) -> vec3<f32> {
    if sway > 0.0 {
        return hooks::displace(position + patches::sway(position, facts.wind, time) * sway, time);
    }
    return hooks::displace(position, time);
}

@vertex
fn vertex(@builtin(instance_index) instance: u32, @builtin(vertex_index) index: u32) -> Corner {
    let number = index - mesh[instance].first_vertex_index;
    var out: Corner;
    out.instance = instance;
    out.quad = quads::quads[mesh[instance].tag + number / 4u];
    let quad = quads::unpack(out.quad);
    let corner = vec2<f32>(vec2(number, number >> 1u) & vec2(1u));
    let plane = mat2x3(quad.along_u, quad.along_v);
    out.world_origin = get_world_from_local(instance)[3].xyz - 8.0 + quad.origin;

    var position = out.world_origin;
    var sway = 0.0;
    if quad.is_patch {
        let piece = patches::piece_of(quad);
        let inside = patches::place(piece, quad, corner, out.world_origin);
        let on_tile = piece.tile_origin + mat2x2(piece.tile_u, piece.tile_v) * corner;
        out.on_quad = vec4(inside * plane, on_tile);
        out.normal = piece.normal;
        out.layer = piece.layer;
        position += inside;
        sway = piece.sway * inside.y;
    } else {
        out.on_quad = cube_corner(quad, corner, out.world_origin).xyxy;
        out.normal = quad.normal;
        out.layer = looks.blocks[quad.block].layers[quad.face];
        position += plane * out.on_quad.xy;
    }

    out.world_position = displace(position, sway, facts.time);
    out.position = position_world_to_clip(out.world_position);
#ifdef MOTION_VECTOR_PREPASS
    out.previous_world_position = displace(position, sway, facts.previous_time);
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.position.z;
    out.position.z = min(1.0, out.unclipped_depth);
#endif
    return out;
}

fn is_blended() -> bool {
#ifdef TERRAIN_BLENDED
    return true;
#else
    return false;
#endif
}

fn tile_colour(corner: Corner) -> vec4<f32> {
    let quad = quads::unpack(corner.quad);
    return faces::tile_colour(quad, corner.layer, corner.on_quad.zw, corner.world_origin);
}

fn discard_holes(corner: Corner, alpha: f32) {
#ifdef MAY_DISCARD
    if alpha < 0.5 {
        discard;
    }
#endif
    if hooks::is_cut_away(corner.world_position) {
        discard;
    }
}

#ifdef SHADED

// Light levels are steps that look even, not amounts of light.
fn brightness(level: f32) -> f32 {
    return level * level * (0.35 + 0.65 * level);
}

// Thickens water's alpha with the depth of water behind it.
fn depth_alpha(corner: Corner, alpha: f32) -> f32 {
#ifdef TERRAIN_BLENDED
#ifdef DEPTH_PREPASS
    let bed = max(prepass_utils::prepass_depth(corner.position, 0u), 1.0e-6);
    let depth = depth_ndc_to_view_z(corner.position.z) - depth_ndc_to_view_z(bed);
    return 1.0 - pow(1.0 - alpha, 0.6 + max(depth, 0.0) * 0.2);
#endif
#endif
    return alpha;
}

@fragment
fn fragment(corner: Corner, @builtin(front_facing) front: bool) -> FragmentOutput {
    let quad = quads::unpack(corner.quad);
    let look = looks.blocks[quad.block];
    var colour = tile_colour(corner);

    var fragment: VertexOutput;
    fragment.position = corner.position;
    fragment.world_position = vec4(corner.world_position, 1.0);
    fragment.world_normal = corner.normal;
    fragment.instance_index = corner.instance;
#ifdef PREPASS_PIPELINE
#ifdef MOTION_VECTOR_PREPASS
    fragment.previous_world_position = vec4(corner.previous_world_position, 1.0);
#endif
#endif
    var surface = pbr_input_from_standard_material(fragment, front);
    discard_holes(corner, colour.a);

    let shade = quads::shade_at(corner.quad, saturate(corner.on_quad.xy / quad.size));
    let open = 1.0 - looks.occlusion * shade.z;
    let sky = brightness(shade.x);
    if look.variation > 0.0 {
        colour = vec4(colour.rgb * faces::drift(corner.world_position, look.variation), colour.a);
    }
    if look.ripples > 0.0 && front && !hooks::SHADES_LIQUIDS {
        colour.a = depth_alpha(corner, colour.a);
        if quad.normal.y > 0.0 {
            let pixel = pixel_size(corner.world_position) / max(surface.V.y, 0.02);
            let rippled = faces::ripple(corner.world_position, facts.time, pixel);
            surface.N = normalize(mix(quad.normal, rippled, look.ripples));
        }
    }
    var froth = 0.0;
    if look.ripples > 0.0 && quad.is_patch {
        froth = faces::froth(quad, corner.world_position, facts.time) * look.ripples;
        colour = mix(colour, vec4(1.0), froth * froth);
    }
    // At a low angle a glossy surface is mostly reflection, and hides what is behind it.
    let grazing = pow(1.0 - saturate(dot(surface.N, surface.V)), 5.0) * look.gloss;
    let alpha = select(1.0, mix(colour.a, 1.0, grazing), is_blended());

    // Some occlusion goes into the colour, or corners would vanish in direct sun.
    surface.material.base_color = vec4(colour.rgb * mix(1.0, open, 0.55), alpha);
    surface.material.perceptual_roughness = 1.0 - look.gloss;
    surface.material.reflectance = vec3(mix(0.1, 0.5, look.gloss) * sky);
    surface.material.emissive = vec4(colour.rgb * colour.rgb * look.glow * 4.0, 0.0);
    surface.diffuse_occlusion *= sky * open;
    surface.specular_occlusion *= sky * open;

#ifdef TERRAIN_BLENDED
    if look.ripples > 0.0 && hooks::SHADES_LIQUIDS {
        surface.N = surface.world_normal;
        surface.material.base_color = vec4(look.colour.rgb * looks.liquid_shade, 1.0);
        surface = liquid::as_liquid(surface, looks.liquid_clarity, froth, look.ripples * sky);
    }
#endif

    // A lamp that lights up a night is hardly seen at noon.
    let daylight = sky * smoothstep(-0.05, 0.25, facts.to_sun.y);
    let lamps = looks.lamp_light * brightness(shade.y) * (1.0 - 0.85 * daylight);
    let face_shade = 0.78 + dot(corner.normal, vec3(0.08, 0.22, 0.06));
    let light = (lamps + looks.cave_light * (1.0 - daylight)) * open * face_shade;
    return shading::shade(fragment, shading::with_light(surface, light));
}

#else

fn discard_in_prepass(corner: Corner) {
#ifdef MAY_DISCARD
    discard_holes(corner, tile_colour(corner).a);
#else
    discard_holes(corner, 1.0);
#endif
}

#ifdef PREPASS_FRAGMENT
@fragment
fn fragment(corner: Corner) -> FragmentOutput {
    discard_in_prepass(corner);
    var out: FragmentOutput;
#ifdef NORMAL_PREPASS
    out.normal = vec4((corner.normal + 1.0) / 2.0, 1.0);
#endif
#ifdef MOTION_VECTOR_PREPASS
    out.motion_vector = pbr_prepass_functions::calculate_motion_vector(
        vec4(corner.world_position, 1.0),
        vec4(corner.previous_world_position, 1.0),
    );
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.frag_depth = corner.unclipped_depth;
#endif
    return out;
}
#else
@fragment
fn fragment(corner: Corner) {
    discard_in_prepass(corner);
}
#endif

#endif
