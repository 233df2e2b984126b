// Fills the volume of tiling noise from which clouds are shaped, once.

#import playfield_weather::noise::dice

@group(0) @binding(33) var cloud_noise_out: texture_storage_3d<rgba16float, write>;

fn cell_dice(cell: vec3<f32>, cells: f32) -> vec3<f32> {
    let wrapped = vec3<u32>((cell + cells) % cells);
    return dice(wrapped.x + wrapped.y * 64u + wrapped.z * 4096u + u32(cells) * 262144u);
}

// Gradient noise from about −0.7 to 0.7.
fn waves(place: vec3<f32>, cells: f32) -> f32 {
    let point = place * cells;
    let part = fract(point);
    let ease = part * part * part * (part * (part * 6.0 - 15.0) + 10.0);
    var sum = 0.0;
    for (var index = 0u; index < 8u; index++) {
        let corner = vec3<f32>(vec3(index, index >> 1u, index >> 2u) & vec3(1u));
        let weights = mix(1.0 - ease, ease, corner);
        sum += weights.x * weights.y * weights.z * dot(cell_dice(floor(point) + corner, cells) * 2.0 - 1.0, part - corner);
    }
    return sum;
}

// Round lumps, 1 in their middles.
fn lumps(place: vec3<f32>, cells: f32) -> f32 {
    let point = place * cells;
    var nearest = 1.0;
    for (var index = 0u; index < 27u; index++) {
        let cell = floor(point) + vec3<f32>(vec3(index, index / 3u, index / 9u) % 3u) - 1.0;
        let away = cell + cell_dice(cell, cells) - point;
        nearest = min(nearest, dot(away, away));
    }
    return 1.0 - nearest;
}

@compute @workgroup_size(4, 4, 4)
fn fill_cloud_noise(@builtin(global_invocation_id) texel: vec3<u32>) {
    let place = (vec3<f32>(texel) + 0.5) / vec3<f32>(textureDimensions(cloud_noise_out));
    let rolling = waves(place, 4.0) + 0.55 * waves(place, 8.0) + 0.3 * waves(place, 16.0);
    // Both have a mean near 0.
    let billows = 0.6 * lumps(place, 4.0) + 0.28 * lumps(place, 8.0) + 0.12 * lumps(place, 16.0) - 0.7;
    textureStore(cloud_noise_out, texel, vec4(rolling, billows * 1.8, 0.0, 0.0));
}
