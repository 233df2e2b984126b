#import bevy_pbr::{forward_io::{Vertex, VertexOutput}, mesh_view_bindings::view, view_transformations::position_world_to_clip}
#import "embedded://bevy_pbr/render/mesh.wgsl"::vertex as standard_vertex

struct Ghost {
    colour: vec4<f32>,
    depth: f32,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> ghost: Ghost;

fn to_eye(position: vec3<f32>) -> vec3<f32> {
    return select(view.world_position - position, view.world_from_view[2].xyz * 1000.0, view.clip_from_view[3].w == 1.0);
}

@vertex
fn ghost_vertex(corner: Vertex) -> VertexOutput {
    var out = standard_vertex(corner);
    // Along the line of sight it covers the same pixels, and is no longer behind its own actor.
    let line = to_eye(out.world_position.xyz);
    out.position = position_world_to_clip(out.world_position.xyz + line * min(ghost.depth / length(line), 0.8));
    return out;
}

@fragment
fn ghost_fragment(fragment: VertexOutput) -> @location(0) vec4<f32> {
    var rim = 0.0;
#ifdef VERTEX_NORMALS
    rim = 1.0 - abs(dot(normalize(fragment.world_normal), normalize(to_eye(fragment.world_position.xyz))));
    rim = smoothstep(0.2, 0.8, rim);
#endif
    return vec4(ghost.colour.rgb * (0.55 + 0.6 * rim), mix(ghost.colour.a, 1.0, rim));
}
