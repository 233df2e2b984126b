// Forests and grass in every pass: forward, deferred, depth, normals, motion and shadows.

#import bevy_pbr::{
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    mesh_view_bindings::view,
    pbr_fragment::pbr_input_from_standard_material,
    pbr_functions::alpha_discard,
    pbr_prepass_functions,
    utils::interleaved_gradient_noise,
}
#import playfield_foliage::plants::{CLUSTER_VERTICES, Pool, Vertex, pose, rotate}
#import playfield_surface::{facts::facts, hooks, shading::shade}

#ifdef PREPASS_PIPELINE
#import bevy_pbr::prepass_io::{FragmentOutput, VertexOutput}
#else
#import bevy_pbr::forward_io::{FragmentOutput, VertexOutput}
#endif

@group(#{MATERIAL_BIND_GROUP}) @binding(101) var<storage> pool: Pool;
@group(#{MATERIAL_BIND_GROUP}) @binding(102) var<storage> vertices: array<Vertex>;

struct Corner {
    @builtin(position) @invariant position: vec4<f32>,
    @location(0) world_position: vec3<f32>,
#ifdef HAS_NORMALS
    // And last, how much light comes through.
    @location(1) normal: vec4<f32>,
#endif
#ifdef SHADED
    @location(2) colour: vec4<f32>,
#endif
#ifdef VERTEX_UVS_A
    @location(3) uv: vec2<f32>,
#endif
#ifdef MAY_DISCARD
    @location(4) @interpolate(flat) shown: u32,
#endif
#ifdef MOTION_VECTOR_PREPASS
    @location(5) position_before: vec3<f32>,
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    @location(6) unclipped_depth: f32,
#endif
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let batch = index / CLUSTER_VERTICES;
    let plant = pool.plants[pool.batches[batch].plant];
    let point = vertices[pool.batches[batch].first_vertex + index % CLUSTER_VERTICES];

    var out: Corner;
    out.world_position = hooks::displace(pose(plant, point, plant.lean, facts.time), facts.time);
    out.position = view.clip_from_world * vec4(out.world_position, 1.0);
#ifdef HAS_NORMALS
    let normal = unpack4x8snorm(point.normal);
    let tint = unpack4x8unorm(plant.tint);
    let is_leaf = saturate(normal.w * 2.5);
    out.normal = vec4(rotate(plant.rotation, normal.xyz), tint.a * normal.w);
#endif
#ifdef SHADED
    let root_of_colour = unpack4x8unorm(point.colour);
    // Bent blades show their paler sides, which is how a gust or a trail is seen from afar.
    let sheen = 1.0 + 0.45 * min(length(plant.lean), 1.3) * plant.flexibility;
    out.colour = root_of_colour * root_of_colour * vec4(mix(vec3(1.0), tint.rgb * (255.0 / 128.0) * sheen, is_leaf), 1.0);
#endif
#ifdef VERTEX_UVS_A
    out.uv = point.uv;
#endif
#ifdef MAY_DISCARD
    out.shown = plant.shown;
#endif
#ifdef MOTION_VECTOR_PREPASS
    out.position_before = hooks::displace(pose(plant, point, plant.lean_before, facts.previous_time), facts.previous_time);
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.position.z;
    out.position.z = min(out.position.z, 1.0);
#endif
    return out;
}

// Discards what another band or a hook takes, and gives the rest the form that Bevy's functions need.
fn surviving(corner: Corner) -> VertexOutput {
    var fragment: VertexOutput;
    fragment.position = corner.position;
    fragment.world_position = vec4(corner.world_position, 1.0);
#ifdef SHADED
    fragment.world_normal = normalize(corner.normal.xyz);
    fragment.color = corner.colour;
#endif
#ifdef VERTEX_UVS_A
    fragment.uv = corner.uv;
#endif
#ifdef PREPASS_PIPELINE
#ifdef MOTION_VECTOR_PREPASS
    fragment.previous_world_position = vec4(corner.position_before, 1.0);
#endif
#endif
#ifdef MAY_DISCARD
    let shown = unpack4x8unorm(corner.shown);
    let dither = fract(interleaved_gradient_noise(floor(corner.position.xy), 0u) + shown.z);
    if dither < shown.x || dither >= shown.y {
        discard;
    }
#endif
    if hooks::is_cut_away(corner.world_position) {
        discard;
    }
    return fragment;
}

#ifdef SHADED

@fragment
fn fragment(corner: Corner, @builtin(front_facing) front: bool) -> FragmentOutput {
    let fragment = surviving(corner);
    var surface = pbr_input_from_standard_material(fragment, front);
    surface.flags = MESH_FLAGS_SHADOW_RECEIVER_BIT;
    surface.material.base_color = alpha_discard(surface.material, surface.material.base_color);

    // Light that comes through a leaf is drawn by turning its normal to the sun and warming its
    // colour. So it is shadowed, survives the G-buffer and costs no second lobe.
    let backlit = saturate(0.5 - 0.5 * dot(surface.V, facts.to_sun));
    let through = corner.normal.w * smoothstep(-0.05, 0.05, facts.to_sun.y) * (0.25 + backlit * backlit * backlit);
    surface.N = normalize(surface.N + facts.to_sun * through * 1.6);
    surface.material.base_color *= 1.0 + vec4(0.55, 0.45, 0.0, 0.0) * through * backlit;
    return shade(fragment, surface);
}

#else ifdef PREPASS_FRAGMENT

@fragment
fn fragment(corner: Corner) -> FragmentOutput {
    let fragment = surviving(corner);
    pbr_prepass_functions::prepass_alpha_discard(fragment);
    var out: FragmentOutput;
#ifdef NORMAL_PREPASS
    out.normal = vec4(normalize(corner.normal.xyz) * 0.5 + 0.5, 1.0);
#endif
#ifdef MOTION_VECTOR_PREPASS
    out.motion_vector = pbr_prepass_functions::calculate_motion_vector(fragment.world_position, fragment.previous_world_position);
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.frag_depth = corner.unclipped_depth;
#endif
    return out;
}

#else

@fragment
fn fragment(corner: Corner) {
    pbr_prepass_functions::prepass_alpha_discard(surviving(corner));
}

#endif
