// Voxel terrain in every pass: forward, deferred, depth, normals, motion and shadows.

#import bevy_pbr::{
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    mesh_view_bindings::view,
    pbr_fragment::pbr_input_from_standard_material,
    view_transformations::depth_ndc_to_view_z,
}
#import playfield_surface::{facts::facts, hooks, liquid, shading}
#import playfield_voxel::{
    faces,
    faces::looks,
    far_faces::unpack_tint,
    placing,
    placing::{Corner, Eye, is_blended, pixel_size},
    quads,
}

#ifdef PREPASS_PIPELINE
#import bevy_pbr::{prepass_bindings::previous_view_uniforms, prepass_io::{FragmentOutput, VertexOutput}}
#else
#import bevy_pbr::{forward_io::{FragmentOutput, VertexOutput}, prepass_utils}
#endif

#ifdef TERRAIN_FAR
const IS_FAR: bool = true;

@vertex
fn vertex(eye: Eye, @builtin(instance_index) instance: u32, @builtin(vertex_index) index: u32) -> Corner {
    return placing::far_corner(eye, instance, index);
}

fn tile_colour(corner: Corner) -> vec4<f32> {
    return unpack_tint(corner.layer);
}
#else
const IS_FAR: bool = false;

@vertex
fn vertex(eye: Eye, @location(3) entry: u32, @builtin(vertex_index) index: u32) -> Corner {
    return placing::near_corner(eye, entry, index);
}

fn tile_colour(corner: Corner) -> vec4<f32> {
    let quad = quads::unpack(corner.quad);
    return faces::tile_colour(quad, corner.layer, corner.on_quad.zw, corner.world_origin);
}
#endif

fn discard_holes(corner: Corner, alpha: f32) {
    let position = view.world_position + corner.offset;
#ifdef MAY_DISCARD
    if alpha < 0.5 {
        discard;
    }
#endif
#ifdef TERRAIN_BLENDED
    if (faces::handover_depth(position) < 1.0) != IS_FAR {
        discard;
    }
#endif
    if hooks::is_cut_away(position) {
        discard;
    }
}

#ifdef PREPASS_PIPELINE
#ifdef MOTION_VECTOR_PREPASS
// Bevy's own goes through world space, which is coarse far from the origin.
fn motion_vector(corner: Corner) -> vec2<f32> {
    let now = view.unjittered_clip_from_world * vec4(corner.offset, 0.0) + view.clip_from_view[3];
    let then = previous_view_uniforms.clip_from_world * vec4(corner.previous_offset, 0.0) + previous_view_uniforms.clip_from_view[3];
    return (now.xy / now.w - then.xy / then.w) * vec2(0.5, -0.5);
}
#endif
#endif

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

    let position = view.world_position + corner.offset;
    var fragment: VertexOutput;
    fragment.position = corner.position;
    fragment.world_position = vec4(position, 1.0);
    fragment.world_normal = corner.normal;
    var surface = pbr_input_from_standard_material(fragment, front);
    surface.flags = MESH_FLAGS_SHADOW_RECEIVER_BIT;
    surface.V = select(normalize(-corner.offset), surface.V, surface.is_orthographic);
    discard_holes(corner, colour.a);

#ifdef TERRAIN_FAR
    let shade = vec3(1.0, 0.0, corner.on_quad.z);
#else
    let shade = quads::shade_at(corner.quad, saturate(corner.on_quad.xy / quad.size));
#endif
    let open = 1.0 - looks.occlusion * shade.z;
    let sky = brightness(shade.x);
    if look.variation > 0.0 {
        colour = vec4(colour.rgb * faces::drift(position + looks.origin, look.variation), colour.a);
    }
    if look.ripples > 0.0 && front && !hooks::SHADES_LIQUIDS {
        colour.a = depth_alpha(corner, colour.a);
        if quad.normal.y > 0.0 {
            let pixel = pixel_size(corner.offset) / max(surface.V.y, 0.02);
            let rippled = faces::ripple(position, facts.time, pixel);
            surface.N = normalize(mix(quad.normal, rippled, look.ripples));
        }
    }
    var froth = 0.0;
    if look.ripples > 0.0 && quad.is_patch {
        froth = faces::froth(quad, position, facts.time) * look.ripples;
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
    var out = shading::shade(fragment, shading::with_light(surface, light));
#ifdef PREPASS_PIPELINE
#ifdef MOTION_VECTOR_PREPASS
    out.motion_vector = motion_vector(corner);
#endif
#endif
    return out;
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
    out.motion_vector = motion_vector(corner);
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
