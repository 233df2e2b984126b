// Finds a cell of what `grid.rs` builds.
#define_import_path playfield_look::lamp_grid

const SIDE: u32 = 48u;

// A point outside the grid gets a cell at its edge, whose discs it then misses.
fn cell_at(placing: vec4<f32>, position: vec3<f32>) -> u32 {
    let cell = vec2<u32>(clamp((position.xz - placing.xy) * placing.zw, vec2(0.0), vec2(f32(SIDE - 1u))));
    return cell.y * SIDE + cell.x;
}
