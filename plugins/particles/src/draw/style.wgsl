// What a system is drawn from, and the place and colour of each particle.

#define_import_path playfield_particles::style

struct Style {
    colours: array<vec4<f32>, 8>,
    sizes: array<f32, 8>,
    // Negative for the colour of the first end.
    line_colour: vec4<f32>,
    trail_corner: vec3<f32>,
    trail_at: u32,
    trail_size: vec3<f32>,
    capacity: u32,
    trail_cells: vec3<u32>,
    count: u32,
    joints: u32,
    colour_by: u32,
    colour_stops: u32,
    size_stops: u32,
    millis: u32,
    has_depth: u32,
    lead: f32,
    frame_seconds: f32,
    top_speed: f32,
    glow: f32,
    gloss: f32,
    streak: f32,
    least_width: f32,
    line_width: f32,
    trail_glow: f32,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(101) var<storage> style: Style;
@group(#{MATERIAL_BIND_GROUP}) @binding(102) var<storage> bodies: array<vec4<f32>>;
@group(#{MATERIAL_BIND_GROUP}) @binding(103) var<storage> words: array<u32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(104) var<storage> looks: array<u32>;

const BY_SPEED: u32 = 1u;
const BY_HEADING: u32 = 2u;

// Near enough to sRGB's curve.
fn linear(colour: u32) -> vec4<f32> {
    let c = unpack4x8unorm(colour);
    return vec4(c.rgb * (c.rgb * (c.rgb * 0.3053 + 0.6822) + 0.0125), c.a);
}

fn position_in(slot: u32) -> vec3<f32> {
    return bodies[slot].xyz - bodies[style.capacity + slot].xyz * style.lead;
}

// The part of its life that has passed.
fn age_of(index: u32) -> f32 {
    return saturate(f32(style.millis - looks[index * 4u + 1u]) / 1000.0 / bitcast<f32>(looks[index * 4u + 2u]));
}

fn colour_of(index: u32, velocity: vec3<f32>) -> vec4<f32> {
    var own = linear(looks[index * 4u]);
    var part = age_of(index);
    if style.colour_by == BY_SPEED {
        part = saturate(length(velocity) / max(style.top_speed, 1e-9));
    } else if style.colour_by == BY_HEADING {
        part = atan2(select(velocity.y, velocity.z, style.has_depth != 0u), velocity.x + 1e-20) / 6.2832 + 0.5;
    } else if style.colour_by > BY_HEADING {
        own = vec4(1.0);
        part = 0.0;
    }
    let stop = part * f32(style.colour_stops - 1u);
    return own * mix(style.colours[u32(stop)], style.colours[min(u32(stop) + 1u, 7u)], fract(stop));
}
