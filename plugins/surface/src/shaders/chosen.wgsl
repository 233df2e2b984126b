// What a hook knows of a mesh that has chosen it.
#define_import_path playfield_surface::chosen

#import bevy_pbr::mesh_functions::get_world_from_local

#ifdef PREPASS_PIPELINE
#import bevy_pbr::prepass_io::{Vertex, VertexOutput}
#else
#import bevy_pbr::forward_io::{Vertex, VertexOutput}
#endif

struct ThisMesh {
    // While the last frame's positions are worked out, the last frame's.
    world_from_local: mat4x4<f32>,
    // Zero where the mesh has none.
    second_uv: vec2<f32>,
}

var<private> this_mesh: ThisMesh;

@group(#{MATERIAL_BIND_GROUP}) @binding(99) var<uniform> chosen_parameters: array<mat4x4<f32>, 4>;

fn begin_vertex(corner: Vertex) {
#ifdef HOOKS_CHOSEN
    this_mesh.world_from_local = get_world_from_local(corner.instance_index);
#ifdef VERTEX_UVS_B
    this_mesh.second_uv = corner.uv_b;
#endif
#endif
}

fn begin_fragment(fragment: VertexOutput) {
#ifdef HOOKS_CHOSEN
    this_mesh.world_from_local = get_world_from_local(fragment.instance_index);
#ifdef VERTEX_UVS_B
    this_mesh.second_uv = fragment.uv_b;
#endif
#endif
}
