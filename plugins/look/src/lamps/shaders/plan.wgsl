// The plan of `bounce.rs`. It has five layers of a word a cell.
#define_import_path playfield_look::plan

#import playfield_memory::bounce::{VECTORS, WORDS}
#import playfield_surface::facts::facts

const SIDE: i32 = 192;
const CELL: f32 = 1.0 / 3.0;
const PROBE_HEIGHT: f32 = 1.3;

// The colour of a mesh's wall, or 0.
const WALLS: u32 = 0u;
// The lux that leave the floor and the walls beside it, and that arrive from each. All are RGB9E5.
const OFF_FLOOR: u32 = 1u;
const OFF_WALLS: u32 = 2u;
const FROM_FLOOR: u32 = 3u;
const FROM_WALLS: u32 = 4u;
// In place of those, in a cell that a wall fills.
const FILLED: u32 = 0xffffffffu;

// The plan's corner, on the floor.
fn corner() -> vec3<f32> {
    return facts.vectors[VECTORS].xyz;
}

// The floor's colour, and the strength of the bounce.
fn floor_and_strength() -> vec4<f32> {
    return facts.vectors[VECTORS + 1u];
}

fn word_of(layer: u32, cell: vec2<i32>) -> u32 {
    let inside = clamp(cell, vec2(0), vec2(SIDE - 1));
    return WORDS + layer * u32(SIDE * SIDE) + u32(inside.y * SIDE + inside.x);
}
