// How blocks and the far land sink into each other. `handover.rs` says why.
#define_import_path playfield_voxel::handover

struct Discs {
    each: array<vec4<f32>, 8>,
    count: u32,
}

// The depth, in widths of a band, at which a spot lies in one disc. From 0 to 1 the blocks rise, and
// from 1 to 2 the far land sinks.
fn depth_in(disc: vec4<f32>, spot: vec2<f32>) -> f32 {
    return (disc.z - distance(spot, disc.xy)) / disc.w;
}

// A height, of which a `share` has sunk. Most of the way it only dips under the other surface, which
// is about as high; the last of it takes down towers too.
fn sink(height: f32, share: f32) -> f32 {
    let gone = saturate(share);
    return height - gone * 6.0 - height * gone * gone * gone * gone;
}
