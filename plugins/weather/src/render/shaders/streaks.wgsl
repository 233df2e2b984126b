// Draws the drops that `drops.wgsl` has listed. It runs after temporal anti-aliasing, which would
// smear or erase them, so it smooths its own edges.

#import bevy_pbr::atmosphere::bindings::view
#import playfield_weather::{
    drop::{RAIN, SPLASH, Seen},
    scene::{along, corner_of, depth_at, nudge, pixels_a_metre, project, ray_at},
}

@group(0) @binding(44) var<storage> seen: array<Seen>;

// In pixels. Thinner things are drawn this wide, and fainter.
const LEAST_WIDTH: f32 = 1.5;

struct Corner {
    @builtin(position) position: vec4<f32>,
    @location(0) place: vec2<f32>,
    @location(1) @interpolate(flat) colour: vec4<f32>,
    // The distance from the camera, and a splash's age and seed.
    @location(2) @interpolate(flat) facts: vec3<f32>,
    @location(3) @interpolate(flat) kind: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Corner {
    let drop = seen[instance];
    let corner = corner_of(index);
    let head = project(drop.offset);
    let true_width = drop.width * pixels_a_metre(head);
    let width = max(true_width, LEAST_WIDTH);
    var faint = true_width / width;
    var position: vec4<f32>;
    if drop.kind == SPLASH {
        position = nudge(head, (corner + vec2(0.0, 0.7)) * width / 2.0);
        // Obstacles are coarser than what is drawn, so a splash with nothing close behind it is left out.
        let foot = view.viewport.xy + saturate(head.xy / head.w * vec2(0.5, -0.5) + 0.5) * (view.viewport.zw - 1.0);
        let clearance = ray_at(foot, depth_at(foot, 0u)).reach / length(drop.offset);
        faint = smoothstep(1.5, 5.0, true_width) * (1.0 - smoothstep(1.1, 1.25, clearance));
    } else {
        let tail = project(drop.offset + drop.tail);
        let way = along(head, tail);
        position = nudge(select(head, tail, corner.y > 0.0), (vec2(way.y, -way.x) * corner.x + way * corner.y) * width / 2.0);
        faint *= select(faint, 0.55, drop.kind == RAIN) * f32(tail.w > 0.05);
    }
    position.z = 0.0;
    return Corner(position, corner, vec4(drop.light, drop.opacity * faint), vec3(length(drop.offset), drop.tail.xy), drop.kind);
}

// Droplets on arcs from the foot of the quad.
fn splash(place: vec2<f32>, age: f32, seed: f32) -> f32 {
    var cover = 0.0;
    for (var index = 0.0; index < 5.0; index += 1.0) {
        let luck = fract(seed * 37.0 + index * 0.618);
        let droplet = vec2((index - 2.5 + luck) * 0.36 * age, (2.6 + 2.6 * luck) * age * (1.0 - 0.85 * age) - 0.7);
        cover += 1.0 - smoothstep(0.02, 0.13, distance(place, droplet));
    }
    let ring = length((place + vec2(0.0, 0.7)) * vec2(1.0, 3.5)) - 0.85 * sqrt(age);
    return saturate(cover * 0.8 + 0.3 * (1.0 - smoothstep(0.0, 0.2, abs(ring)))) * (1.0 - age);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4<f32> {
    let clearance = ray_at(corner.position.xy, depth_at(corner.position.xy, 0u)).reach - corner.facts.x;
    var cover: f32;
    if corner.kind == SPLASH {
        cover = splash(corner.place, corner.facts.y, corner.facts.z) * smoothstep(-0.1, -0.05, clearance);
    } else {
        let falloff = saturate(1.0 - corner.place * corner.place);
        cover = select(saturate(1.5 - 1.5 * dot(corner.place, corner.place)), falloff.x * falloff.y, corner.kind == RAIN) * f32(clearance > 0.0);
    }
    let opacity = cover * corner.colour.a;
    // Light from the ground is not counted, so a drop that hid all behind it would look like soot.
    return vec4(corner.colour.rgb * opacity, 1.0 - opacity * 0.6);
}
