// The lamps that `roster.rs` sends.
#define_import_path playfield_look::lamps

#import playfield_look::lamp_grid::cell_at
#import playfield_memory::lamps::{VECTORS, WORDS}
#import playfield_surface::facts::facts

// Of `Beam`.
const EVERYWHERE: f32 = 0.0;
const SPOT: f32 = 1.0;
const TORCH: f32 = 2.0;
const ROADWAY: f32 = 3.0;

// What `Lamp::packed` gives: the place and one over the range squared; candelas and the beam; the
// aim and one over the cone's opening; the way along the road and the haze.
fn lamp_vector(slot: u32, index: u32) -> vec4<f32> {
    return facts.vectors[VECTORS + 1u + slot * 4u + index];
}

// A bit for each lamp that may reach `position`.
fn lamps_near(position: vec3<f32>) -> vec2<u32> {
    let cell = WORDS + cell_at(facts.vectors[VECTORS], position) * 2u;
    return vec2(facts.words[cell], facts.words[cell + 1u]);
}

// Takes the lowest bit out of `lamps`, and gives its slot.
fn take_lamp(lamps: ptr<function, vec2<u32>>) -> u32 {
    let left = *lamps;
    if left.x != 0u {
        (*lamps).x = left.x & (left.x - 1u);
        return firstTrailingBit(left.x);
    }
    (*lamps).y = left.y & (left.y - 1u);
    return 32u + firstTrailingBit(left.y);
}

fn beam_towards(slot: u32, beam: f32, direction: vec3<f32>) -> f32 {
    let aim = lamp_vector(slot, 2u);
    let ahead = dot(direction, aim.xyz);
    if beam == ROADWAY {
        let along = dot(direction, lamp_vector(slot, 3u).xyz);
        return smoothstep(0.15, 0.55, ahead) * (0.45 + 1.1 * along * along);
    }
    // From 0 in the middle to 1 at the edge, about as the square of the angle.
    let outwards = min((1.0 - ahead) * aim.w, 1.0);
    if beam == SPOT {
        return smoothstep(0.0, 0.6, 1.0 - outwards);
    }
    let ring = outwards - 0.68;
    let spill = 0.11 + 0.09 * exp(-90.0 * ring * ring);
    return (0.89 * exp(-7.0 * outwards) + spill) * smoothstep(0.0, 0.25, 1.0 - outwards);
}

// The lux on what faces a lamp at `offset` from it, before shadows. It fades as Bevy's lights do.
fn shining(slot: u32, offset: vec3<f32>) -> vec3<f32> {
    let square = dot(offset, offset);
    let spent = square * lamp_vector(slot, 0u).w;
    let left = saturate(1.0 - spent * spent);
    let light = lamp_vector(slot, 1u);
    // A lamp has some size, so its own housing is not blinding.
    var share = left * left / (square + 0.02);
    if light.w != EVERYWHERE {
        share *= beam_towards(slot, light.w, offset * inverseSqrt(square + 1.0e-8));
    }
    return light.rgb * share;
}
