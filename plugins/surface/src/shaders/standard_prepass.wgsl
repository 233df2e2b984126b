// A standard mesh with hooks, in the depth, normal, motion and shadow passes.

#import bevy_pbr::{mesh_functions, prepass_io, view_transformations::position_world_to_clip}
#import playfield_surface::{chosen, facts::facts, hooks}
#import "embedded://bevy_pbr/prepass/prepass.wgsl"::vertex as standard_vertex
#import "embedded://bevy_pbr/render/pbr_prepass.wgsl"::fragment as standard_fragment

@vertex
fn hooked_vertex(corner: prepass_io::Vertex) -> prepass_io::VertexOutput {
    var out = standard_vertex(corner);
    chosen::begin_vertex(corner);
    out.world_position = vec4(hooks::displace(out.world_position.xyz, facts.time), 1.0);
    out.position = position_world_to_clip(out.world_position.xyz);
#ifdef MOTION_VECTOR_PREPASS
#ifdef HOOKS_CHOSEN
    chosen::this_mesh.world_from_local = mesh_functions::get_previous_world_from_local(corner.instance_index);
#endif
    let before = hooks::displace(out.previous_world_position.xyz, facts.previous_time);
    out.previous_world_position = vec4(before, 1.0);
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.position.z;
    out.position.z = min(1.0, out.unclipped_depth);
#endif
    return out;
}

#ifdef PREPASS_FRAGMENT
@fragment
fn hooked_fragment(
    fragment: prepass_io::VertexOutput,
    @builtin(front_facing) front: bool,
) -> prepass_io::FragmentOutput {
    let out = standard_fragment(fragment, front);
    chosen::begin_fragment(fragment);
    if hooks::is_cut_away(fragment.world_position.xyz) {
        discard;
    }
    return out;
}
#else
@fragment
fn hooked_fragment(fragment: prepass_io::VertexOutput) {
    standard_fragment(fragment);
    chosen::begin_fragment(fragment);
    if hooks::is_cut_away(fragment.world_position.xyz) {
        discard;
    }
}
#endif
