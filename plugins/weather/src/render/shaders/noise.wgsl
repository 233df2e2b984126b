// Noise that needs no texture, so that any material can use it.
#define_import_path playfield_weather::noise

// Noise repeats after this many cells.
const PERIOD: f32 = 256.0;
// Cells a second at which noise comes round just as `facts.time` wraps.
const SCROLL: f32 = PERIOD / 3600.0;

fn stir(seed: u32) -> u32 {
    var bits = (seed ^ (seed >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

// Three numbers from 0 to 1, of ten bits each.
fn dice(seed: u32) -> vec3<f32> {
    return vec3<f32>((vec3(stir(seed)) >> vec3(0u, 10u, 20u)) & vec3(1023u)) / 1023.0;
}

fn key_of(cell: vec2<i32>) -> u32 {
    return u32((cell.x & 255) | ((cell.y & 255) << 8u)) + 1u;
}

// Smooth noise from 0 to 1, with its slope along each axis.
fn sloped_noise(point: vec2<f32>) -> vec3<f32> {
    let cell = vec2<i32>(floor(point));
    let part = fract(point);
    let corners = vec4<f32>(vec4(
        stir(key_of(cell)),
        stir(key_of(cell + vec2(1, 0))),
        stir(key_of(cell + vec2(0, 1))),
        stir(key_of(cell + vec2(1, 1))),
    ) >> vec4(8u)) / 16777216.0;
    let ease = part * part * (3.0 - 2.0 * part);
    let rows = mix(corners.xz, corners.yw, ease.x);
    let columns = mix(corners.xy, corners.zw, ease.y);
    let slope = vec2(columns.y - columns.x, rows.y - rows.x) * 6.0 * part * (1.0 - part);
    return vec3(mix(rows.x, rows.y, ease.y), slope);
}

fn noise(point: vec2<f32>) -> f32 {
    return sloped_noise(point).x;
}

// Turns a point and takes it √5 times as far out. Its whole numbers keep the period.
fn finer(point: vec2<f32>) -> vec2<f32> {
    return mat2x2(2.0, 1.0, -1.0, 2.0) * point;
}

fn rough_noise(point: vec2<f32>) -> f32 {
    return 0.57 * noise(point) + 0.28 * noise(finer(point)) + 0.15 * noise(finer(finer(point)));
}

// From 0 to 1, as unlike as can be in neighbouring pixels: Jimenez's interleaved gradient noise.
fn grain(pixel: vec2<f32>) -> f32 {
    return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))));
}
