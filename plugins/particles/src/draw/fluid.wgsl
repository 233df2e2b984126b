// Marches each ray through a box of cells to where the fluid begins, and shades it there.

#import bevy_pbr::{
    forward_io::VertexOutput,
    mesh_functions::get_world_from_local,
    mesh_view_bindings::view,
    pbr_fragment::pbr_input_from_standard_material,
    prepass_utils,
    view_transformations::{frag_coord_to_ndc, position_ndc_to_world, position_world_to_clip},
}
#import playfield_surface::{hooks, shading}

@group(#{MATERIAL_BIND_GROUP}) @binding(101) var cells: texture_3d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(102) var cell_sampler: sampler;

// How full a cell is at the surface.
const LEVEL: f32 = 0.28;

struct Ray {
    // Both in the box's own space, from 0 to 1. Distances along it are still the world's.
    start: vec3<f32>,
    direction: vec3<f32>,
}

fn cell_at(ray: Ray, distance: f32) -> vec4<f32> {
    return textureSampleLevel(cells, cell_sampler, ray.start + ray.direction * distance, 0.0);
}

// The first distance in `span` at which the ray is in the fluid, or with `sign` -1, out of it.
fn crossing(ray: Ray, span: vec2<f32>, stride: f32, sign: f32) -> f32 {
    var before = 0.0;
    for (var distance = span.x; distance < span.y; distance += stride) {
        let now = (cell_at(ray, distance).a - LEVEL) * sign;
        if now > 0.0 {
            return max(span.x, distance - stride * now / (now - before));
        }
        before = now;
    }
    return span.y;
}

struct Shaded {
    @location(0) colour: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn fragment(far_face: VertexOutput) -> Shaded {
    let place = get_world_from_local(far_face.instance_index);
    let size = vec3(place[0].x, place[1].y, place[2].z);
    let screen = frag_coord_to_ndc(far_face.position).xy;
    let start = position_ndc_to_world(vec3(screen, 1.0));
    let direction = normalize(far_face.world_position.xyz - start);
    let ray = Ray((start - place[3].xyz) / size + 0.5, direction / size);

    let entries = (vec3<f32>(ray.direction < vec3(0.0)) - ray.start) / (ray.direction + vec3(1e-20));
    let entry = max(max(entries.x, entries.y), max(entries.z, 0.0));
    var end = distance(start, far_face.world_position.xyz);
#ifdef DEPTH_PREPASS
    let solid = max(prepass_utils::prepass_depth(far_face.position, 0u), 1e-7);
    end = min(end, distance(start, position_ndc_to_world(vec3(screen, solid))));
#endif
    let stride = size.x / f32(textureDimensions(cells).x);
    let hit = crossing(ray, vec2(entry, end), stride * 0.8, 1.0);
    let position = start + direction * hit;

    var fragment = far_face;
    fragment.world_position = vec4(position, 1.0);
    // Where the box cuts the fluid, it is as flat as the side of a tank.
    let wall = vec3<f32>(entries == vec3(entry)) * -sign(direction) - direction * 1e-4;
    fragment.world_normal = normalize(select(cell_at(ray, hit).xyz - 0.5 - direction * 1e-4, wall, hit == entry));
    let clip = position_world_to_clip(position);
    fragment.position.z = min(clip.z / clip.w, 1.0);
    var surface = pbr_input_from_standard_material(fragment, true);
    if hit >= end || hooks::is_cut_away(position) {
        discard;
    }
    let depth = crossing(ray, vec2(min(hit + stride, end), end), stride * 2.0, -1.0) - hit;
    // Bevy both bends and dims light over the thickness. Bent that far, it would leave the screen.
    surface.material.thickness = max(min(depth, stride * 3.0), 1e-5);
    surface.material.attenuation_distance *= surface.material.thickness / max(depth, 1e-5);
    return Shaded(shading::shade(fragment, surface).color, fragment.position.z);
}
