// The patterns that moving water makes. `seconds` may wrap each hour.
#define_import_path playfield_weather::water_light

#import playfield_weather::noise::{SCROLL, dice, finer, key_of, noise}

// The part of the light that water reflects, by the cosine of its angle, after Schlick.
fn mirroring(facing: f32) -> f32 {
    return 0.02 + 0.98 * pow(1.0 - saturate(facing), 5.0);
}

// A factor, near 1 on average, on the sunlight that reaches a bed.
fn caustics(place: vec2<f32>, seconds: f32) -> f32 {
    let scroll = seconds * SCROLL;
    let bent = place * 1.3 + noise(place * 0.9 + scroll * vec2(4.0, -3.0));
    let one = noise(bent + scroll * vec2(5.0, 2.0));
    let other = noise(finer(bent) * 0.7 - scroll * vec2(3.0, 6.0));
    return 0.8 + 1.1 * pow(saturate(1.0 - abs(one - other) * 2.6), 5.0);
}

// The slope of the rings that raindrops spread on still water. `pixel` is a pixel's width there.
fn rain_rings(place: vec2<f32>, seconds: f32, rain: f32, pixel: f32) -> vec2<f32> {
    let sharpness = 1.0 - smoothstep(0.01, 0.06, pixel);
    var slope = vec2(0.0);
    for (var layer = 0u; layer < 3u && rain * sharpness > 0.0; layer++) {
        let point = place * 2.6 + f32(layer) * vec2(0.37, 0.61);
        let cell = key_of(vec2<i32>(floor(point))) + (layer << 17u);
        let cycle = seconds * 1.5 + dice(cell).x;
        let drop = dice(cell + (u32(cycle) % 1800u << 19u));
        let away = fract(point) - (0.35 + 0.3 * drop.xy);
        let age = fract(cycle);
        let behind = (length(away) - age * 0.32) * 55.0;
        let ring = sin(behind) * exp(-behind * behind * 0.08) * (1.0 - age) * (1.0 - age);
        slope += normalize(away + 1e-5) * ring * f32(drop.z < rain * 1.5);
    }
    return slope * 0.55 * sharpness;
}
