// Particles, lines and trails in every pass. One of BALLS, DISCS, SPARKS, LINES and TRAILS is set.

#import bevy_pbr::{
    mesh_bindings::mesh,
    mesh_view_bindings::view,
    pbr_fragment::pbr_input_from_standard_material,
    view_transformations::position_world_to_clip,
}
#import playfield_particles::style::{age_of, colour_of, linear, looks, bodies, position_in, style, words}
#import playfield_surface::{hooks, shading}

#ifdef PREPASS_PIPELINE
#import bevy_pbr::{pbr_prepass_functions, prepass_io::{FragmentOutput, VertexOutput}}
#else
#import bevy_pbr::forward_io::{FragmentOutput, VertexOutput}
#endif

@group(#{MATERIAL_BIND_GROUP}) @binding(105) var<storage> tables: array<u32>;

const TRIANGLES: u32 = 4096u;

struct Corner {
    @builtin(position) position: vec4<f32>,
    @location(0) world_position: vec3<f32>,
    // From -1 to 1 across a particle or a line. For trails, in cells.
    @location(1) across: vec2<f32>,
    @location(2) @interpolate(flat) colour: vec4<f32>,
    // The velocity, and the radius, which is negative if it is pinned.
    @location(3) @interpolate(flat) motion: vec4<f32>,
    @location(4) @interpolate(flat) instance: u32,
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    @location(5) unclipped_depth: f32,
#endif
}

fn pixel_size(position: vec3<f32>) -> f32 {
    return abs(position_world_to_clip(position).w) * 2.0 / (view.clip_from_view[1].y * view.viewport.w);
}

fn towards_eye(position: vec3<f32>) -> vec3<f32> {
    let is_orthographic = view.clip_from_view[3].w == 1.0;
    return select(normalize(view.world_position - position), view.world_from_view[2].xyz, is_orthographic);
}

// One triangle round the disc costs half the vertices of a square.
fn particle_corner(slot: u32, corner: u32, out: ptr<function, Corner>) {
    if slot >= style.count || bodies[slot].w == 0.0 {
        return;
    }
    let own = bodies[style.capacity + slot];
    let index = words[slot];
    let centre = position_in(slot);
    let stop = age_of(index) * f32(style.size_stops - 1u);
    let size = own.w * mix(style.sizes[u32(stop)], style.sizes[min(u32(stop) + 1u, 7u)], fract(stop));
    let radius = select(0.0, max(size, pixel_size(centre) * style.least_width * 0.5), size > 0.0);

    let eye = towards_eye(centre);
    let path = (own.xyz - eye * dot(own.xyz, eye)) * style.streak * 0.5;
    let along = normalize(path + cross(view.world_from_view[1].xyz, eye) * (radius * 1e-3 + 1e-12));
    let reach = radius + length(path);
    (*out).across = select(vec2(-1.0, select(-1.7321, 1.7321, corner == 1u)), vec2(2.0, 0.0), corner == 0u);
    (*out).world_position = centre - path + along * ((*out).across.x * reach) + cross(eye, along) * ((*out).across.y * radius);
    (*out).motion = vec4(own.xyz, radius * sign(bodies[slot].w));
    (*out).colour = colour_of(index, own.xyz);
#ifdef SPARKS
    (*out).colour.a *= size * size / max(radius * radius, 1e-30);
#endif
}

// A corner of the unit square, for each vertex of its two triangles.
fn square_corner(vertex: u32) -> vec2<f32> {
    return vec2<f32>((vec2(0x32u, 0x2cu) >> vec2(vertex % 6u)) & vec2(1u));
}

fn line_corner(number: u32, square: vec2<f32>, out: ptr<function, Corner>) {
    let joint = style.capacity + number * 8u;
    if number >= style.joints || i32(tables[joint + 7u]) <= 0 {
        return;
    }
    let slots = vec2(words[style.capacity + tables[joint]], words[style.capacity + tables[joint + 1u]]);
    if bodies[slots.x].w == 0.0 || bodies[slots.y].w == 0.0 {
        return;
    }
    let start = position_in(slots.x);
    let span = position_in(slots.y) - start;
    let end = start + span * square.x;
    let side = normalize(cross(span, towards_eye(end)) + vec3(0.0, 1e-12, 0.0));
    // Half a pixel more on each side, over which it fades.
    (*out).across = vec2(0.0, square.y * 2.0 - 1.0);
    (*out).world_position = end + side * ((*out).across.y * pixel_size(end) * (style.line_width + 1.0) * 0.5);
    let own = colour_of(tables[joint], bodies[style.capacity + slots.x].xyz);
    (*out).colour = select(style.line_colour, own, style.line_colour.a < 0.0);
}

// Trails are a sheet for each layer of cells, along the axis that most faces the camera. `motion`
// holds that axis, and the layer.
fn sheet_corner(layer: u32, square: vec2<f32>, out: ptr<function, Corner>) {
    let facing = abs(view.world_from_view[2].xyz);
    var axis = vec3(0.0, 0.0, 1.0);
    if style.has_depth != 0u && facing.z < max(facing.x, facing.y) {
        axis = select(vec3(0.0, 1.0, 0.0), vec3(1.0, 0.0, 0.0), facing.x > facing.y);
    }
    let cells = vec3<f32>(style.trail_cells);
    if f32(layer) >= dot(cells, axis) {
        return;
    }
    let part = square.x * axis.zxy + square.y * axis.yzx + axis * (f32(layer) + 0.5) / cells;
    (*out).across = square * vec2(dot(cells, axis.zxy), dot(cells, axis.yzx));
    (*out).motion = vec4(axis, f32(layer));
    (*out).world_position = style.trail_corner + part * style.trail_size;
    if style.has_depth == 0u {
        (*out).world_position.z = -1e-4 * style.trail_size.x;
    }
}

@vertex
fn vertex(@builtin(instance_index) instance: u32, @builtin(vertex_index) index: u32) -> Corner {
    let number = mesh[instance].tag * TRIANGLES * 3u + index - mesh[instance].first_vertex_index;
    // What is left at zero has no area.
    var out: Corner;
    out.instance = instance;
#ifdef LINES
    line_corner(number / 6u, square_corner(number), &out);
#else ifdef TRAILS
    sheet_corner(number / 6u, square_corner(number), &out);
#else
    particle_corner(number / 3u, number % 3u, &out);
#endif
    out.position = position_world_to_clip(out.world_position);
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.unclipped_depth = out.position.z;
    out.position.z = min(1.0, out.unclipped_depth);
#endif
    return out;
}

// The outward direction of a ball's surface at this fragment, which must be inside its outline.
fn ball_normal(corner: Corner) -> vec3<f32> {
    let eye = towards_eye(corner.world_position);
    let path = (corner.motion.xyz - eye * dot(corner.motion.xyz, eye)) * style.streak * 0.5;
    let along = normalize(path + cross(view.world_from_view[1].xyz, eye) * (abs(corner.motion.w) * 1e-3 + 1e-12));
    let height = sqrt(max(1.0 - dot(corner.across, corner.across), 0.0));
    return along * corner.across.x + cross(eye, along) * corner.across.y + eye * height;
}

fn discard_outside(corner: Corner) {
    if dot(corner.across, corner.across) > 1.0 || hooks::is_cut_away(corner.world_position) {
        discard;
    }
}

fn previous_position(corner: Corner) -> vec4<f32> {
    return vec4(corner.world_position - corner.motion.xyz * style.frame_seconds, 1.0);
}

#ifdef SHADED

fn trail_colour(sheet: Corner) -> vec3<f32> {
    let axis = sheet.motion.xyz;
    var sum = vec3(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let cell = floor(sheet.across - 0.5) + vec2<f32>(vec2(corner, corner >> 1u) & vec2(1u));
        let weights = 1.0 - abs(sheet.across - 0.5 - cell);
        let place = cell.x * axis.zxy + cell.y * axis.yzx + sheet.motion.w * axis;
        let at = min(vec3<u32>(max(place, vec3(0.0))), style.trail_cells - 1u);
        let word = looks[style.trail_at + (at.z * style.trail_cells.y + at.y) * style.trail_cells.x + at.x];
        sum += linear(word).rgb * weights.x * weights.y;
    }
    if style.has_depth == 0u {
        return sum;
    }
    // A full mark that is this part of the box deep looks as bright as a flat one.
    let depth = 0.05 * f32(max(style.trail_cells.x, max(style.trail_cells.y, style.trail_cells.z)));
    return sum / (depth * max(abs(dot(towards_eye(sheet.world_position), axis)), 0.3));
}

@fragment
fn fragment(corner: Corner) -> FragmentOutput {
    var fragment: VertexOutput;
    fragment.position = corner.position;
    fragment.world_position = vec4(corner.world_position, 1.0);
    fragment.world_normal = view.world_from_view[2].xyz;
    fragment.instance_index = corner.instance;
#ifdef PREPASS_PIPELINE
#ifdef MOTION_VECTOR_PREPASS
    fragment.previous_world_position = previous_position(corner);
#endif
#endif
    let out = length(corner.across);
    let edge = fwidth(out);
#ifdef BALLS
    fragment.world_normal = ball_normal(corner);
#endif
    var surface = pbr_input_from_standard_material(fragment, true);
#ifndef TRAILS
    discard_outside(corner);
#endif

    var colour = vec4(corner.colour.rgb * style.glow, corner.colour.a);
#ifdef BALLS
    // On the ball itself, or it would lie in its own shadow.
    surface.world_position += vec4(surface.V * dot(surface.N, surface.V) * abs(corner.motion.w), 0.0);
    surface.material.emissive = vec4(colour.rgb, 0.0);
    surface.material.perceptual_roughness = 1.0 - style.gloss;
    colour = vec4(corner.colour.rgb, 1.0);
#else ifdef DISCS
    let hole = select(1.0, saturate((out - 0.55) / edge + 0.5), corner.motion.w < 0.0);
    colour.a *= saturate((1.0 - out) / max(edge, 0.15)) * hole;
#else ifdef SPARKS
    colour.a *= (1.0 - out * out) * (1.0 - out * out);
#else ifdef LINES
    colour = corner.colour * vec4(1.0, 1.0, 1.0, saturate((1.0 - out) * (style.line_width + 1.0) * 0.5));
#else
    colour = vec4(trail_colour(corner) * style.trail_glow, 1.0);
#endif
    surface.material.base_color = colour;
    return shading::shade(fragment, surface);
}

#else ifdef PREPASS_FRAGMENT

@fragment
fn fragment(corner: Corner) -> FragmentOutput {
    discard_outside(corner);
    var out: FragmentOutput;
#ifdef NORMAL_PREPASS
    out.normal = vec4(ball_normal(corner) * 0.5 + 0.5, 1.0);
#endif
#ifdef MOTION_VECTOR_PREPASS
    out.motion_vector = pbr_prepass_functions::calculate_motion_vector(vec4(corner.world_position, 1.0), previous_position(corner));
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.frag_depth = corner.unclipped_depth;
#endif
    return out;
}

#else

@fragment
fn fragment(corner: Corner) {
    discard_outside(corner);
}

#endif
