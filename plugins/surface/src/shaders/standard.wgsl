// A standard mesh with hooks: the forward pass, and the fragments of the deferred one.

#import bevy_pbr::{
    decal::clustered::apply_decals,
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions,
    view_transformations::position_world_to_clip,
}
#import playfield_surface::{chosen, facts::facts, hooks, shading::shade}

#ifdef PREPASS_PIPELINE
#import bevy_pbr::prepass_io::{FragmentOutput, VertexOutput}
#else
#import bevy_pbr::forward_io::{FragmentOutput, Vertex, VertexOutput}
#import "embedded://bevy_pbr/render/mesh.wgsl"::vertex as standard_vertex

@vertex
fn hooked_vertex(corner: Vertex) -> VertexOutput {
    var out = standard_vertex(corner);
    chosen::begin_vertex(corner);
    out.world_position = vec4(hooks::displace(out.world_position.xyz, facts.time), 1.0);
    out.position = position_world_to_clip(out.world_position.xyz);
    return out;
}
#endif

@fragment
fn hooked_fragment(fragment: VertexOutput, @builtin(front_facing) front: bool) -> FragmentOutput {
#ifdef VISIBILITY_RANGE_DITHER
    pbr_functions::visibility_range_dither(fragment.position, fragment.visibility_range_dither);
#endif
    chosen::begin_fragment(fragment);
    var surface = pbr_input_from_standard_material(fragment, front);
    if hooks::is_cut_away(fragment.world_position.xyz) {
        discard;
    }
    surface.material.base_color =
        pbr_functions::alpha_discard(surface.material, surface.material.base_color);
    apply_decals(&surface);
    return shade(fragment, surface);
}
