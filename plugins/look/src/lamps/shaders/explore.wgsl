// Adds what is seen round each lookout to the explored map.

#import playfield_look::explored::{is_on_map, lookout, lookouts, map_placing, seen, word_of}
#import playfield_surface::facts::facts

@compute @workgroup_size(8, 8)
fn lamps_explore(@builtin(global_invocation_id) id: vec3<u32>) {
    let eye = lookout(id.z);
    let placing = map_placing();
    let corner = vec2<i32>(floor((eye.xz - eye.w - placing.xy) * placing.z));
    let first = vec2((corner.x & ~3) + i32(id.x) * 4, corner.y + i32(id.y));
    if id.z >= lookouts() || !is_on_map(first) {
        return;
    }
    // Where two lookouts' squares overlap, both work out the same word.
    var cells = unpack4x8unorm(facts.words[word_of(first)]);
    for (var at = 0; at < 4; at++) {
        if cells[at] < 1.0 {
            cells[at] = max(cells[at], seen((vec2<f32>(first + vec2(at, 0)) + 0.5) / placing.z + placing.xy));
        }
    }
    facts.words[word_of(first)] = pack4x8unorm(cells);
}
