// Noise, courses and cracks. Each fades to its own average as a pixel grows too wide to show it.
#define_import_path playfield_look::patterns

// A pixel's place in the pattern, in metres.
struct Spot {
    place: vec3<f32>,
    // The same on the nearest face of a box: along courses, across them, and into the face.
    flat_place: vec3<f32>,
    // The pixel's extent along and across, and the greater of the two.
    extent: vec2<f32>,
    blur: f32,
    is_level: bool,
    // Noise that everything shares, from features of 5 m down to 4 mm: slope, then value.
    broad: vec4<f32>,
    blotch: vec4<f32>,
    mottle: vec4<f32>,
    fleck: vec4<f32>,
    grit: vec4<f32>,
    dust: vec4<f32>,
}

// Rows are at right angles, and far from every axis, so that noise shows no grid on a wall.
const ASKEW = mat3x3<f32>(
    vec3(0.6667, 0.6667, 0.3333),
    vec3(-0.6667, 0.3333, 0.6667),
    vec3(0.3333, -0.6667, 0.6667),
);
const STRIDES = vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);

var<private> salt: u32;

fn set_seed(seed: u32) {
    salt = seed * 0x27d4eb2fu;
}

fn scrambled(keys: vec4<u32>) -> vec4<f32> {
    var bits = (keys ^ (keys >> vec4(15u))) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> vec4(13u))) * 0x297a2d39u;
    return vec4<f32>(bits >> vec4(8u)) / 8388608.0 - 1.0;
}

fn key_of(cell: vec3<f32>) -> u32 {
    let parts = bitcast<vec3<u32>>(vec3<i32>(cell)) * STRIDES;
    return parts.x + parts.y + parts.z + salt;
}

// Four numbers from -1 to 1 for a cell.
fn random(cell: vec2<f32>) -> vec4<f32> {
    return scrambled(key_of(vec3(cell, 0.0)) + vec4(1u, 2u, 3u, 4u) * 0x632be5abu);
}

// How much is left of a feature when a pixel spans this share of it.
fn sharpness(share: f32) -> f32 {
    return 1.0 - smoothstep(0.3, 0.9, share);
}

// Slope and value, from -1 to 1. `blur` is the pixel's width in cells.
fn noise(place: vec3<f32>, blur: f32) -> vec4<f32> {
    let strength = sharpness(blur);
    if strength <= 0.0 {
        return vec4(0.0);
    }
    let cell = floor(place);
    let part = place - cell;
    let ease = part * part * (3.0 - 2.0 * part);
    let keys = key_of(cell) + vec4(0u, STRIDES.x, STRIDES.y, STRIDES.x + STRIDES.y);
    let near = scrambled(keys);
    let deeper = scrambled(keys + STRIDES.z) - near;
    let square = near + deeper * ease.z;
    let sides = mix(square.xy, square.zw, ease.y);
    let depths = mix(deeper.xy, deeper.zw, ease.y);
    let slope = vec3(
        sides.y - sides.x,
        mix(square.z - square.x, square.w - square.y, ease.x),
        mix(depths.x, depths.y, ease.x),
    );
    return vec4(slope * 6.0 * part * (1.0 - part), mix(sides.x, sides.y, ease.x)) * strength;
}

// Noise with `frequency` features to the metre in every direction.
fn layer(spot: Spot, frequency: f32) -> vec4<f32> {
    let found = noise(ASKEW * spot.place * frequency + frequency, spot.blur * frequency);
    return vec4(found.xyz * ASKEW, found.w);
}

// Noise that is drawn out along or across the courses.
fn streaks(spot: Spot, frequency: vec2<f32>, shift: f32) -> vec4<f32> {
    let blur = spot.extent * frequency;
    return noise(vec3(spot.flat_place.xy * frequency, spot.flat_place.z * 3.0) + shift, max(blur.x, blur.y));
}

// The share of a pixel in which `value` is positive. `steepness` is about its change in a metre.
fn cover(spot: Spot, value: f32, steepness: f32) -> f32 {
    let softness = 0.02 + min(spot.blur * steepness, 0.3);
    return smoothstep(-softness, softness, value);
}

// Round marks in `share` of the cells of a grid.
fn specks(spot: Spot, frequency: f32, share: f32) -> f32 {
    let place = spot.flat_place.xy * frequency;
    let blur = spot.blur * frequency;
    let dice = random(floor(place));
    let radius = 0.13 + 0.1 * dice.z;
    let gap = length(fract(place) - 0.5 - dice.xy * 0.25) - radius;
    let mark = saturate(0.5 - gap / (blur + 0.04)) * step(dice.w, share * 2.0 - 1.0);
    return mix(share * 0.064, mark, sharpness(blur * 2.0));
}

// A brick, tile, board or panel.
struct Piece {
    // Its own four numbers, and the same fading to zero with distance.
    dice: vec4<f32>,
    variation: vec4<f32>,
    // From its middle, in metres.
    offset: vec2<f32>,
    // The share of the pixel that is joint.
    joint: f32,
    // Of its rounded rim.
    slope: vec2<f32>,
}

// The length of joint from 0 up to `place`, where one of `width` lies at each whole number.
fn joint_before(place: vec2<f32>, width: vec2<f32>) -> vec2<f32> {
    let shifted = place + width * 0.5;
    return floor(shifted) * width + min(fract(shifted), width);
}

// Rows of pieces of `size`. Each row is shifted by `stagger` of a piece from the last.
fn courses(spot: Spot, size: vec2<f32>, joint: f32, stagger: f32) -> Piece {
    var place = spot.flat_place.xy / size;
    place.x += fract(floor(place.y) * stagger);
    let part = fract(place);
    let span = max(spot.extent / size * 1.4, vec2(1e-4));
    let width = joint / size;
    let exact = (joint_before(part + span * 0.5, width) - joint_before(part - span * 0.5, width)) / span;
    // Staggered joints end at each row, so they go when the rows do.
    let upright_span = select(span.x, max(span.x, span.y * 0.8), stagger > 0.0);
    let joints = mix(width, exact, vec2(sharpness(upright_span * 1.2), sharpness(span.y * 1.2)));

    var piece: Piece;
    piece.dice = random(floor(place));
    piece.variation = piece.dice * sharpness(max(span.x, span.y) * 0.6);
    piece.offset = (part - 0.5) * size;
    piece.joint = 1.0 - (1.0 - joints.x) * (1.0 - joints.y);
    let rim = (size * 0.5 - abs(piece.offset)) / joint;
    let bank = smoothstep(vec2(0.0), vec2(0.5), rim) * (1.0 - smoothstep(vec2(0.5), vec2(1.2), rim));
    let shown = vec2(sharpness(spot.extent.x / joint * 0.8), sharpness(spot.extent.y / joint * 0.8));
    piece.slope = -sign(piece.offset) * bank * shown;
    return piece;
}

// How far `place` is from the nearest border between scattered cells.
fn to_border(place: vec2<f32>) -> f32 {
    let home = floor(place);
    var nearest = vec2(9.0);
    var second = vec2(-9.0);
    for (var index = 0; index < 9; index++) {
        let cell = home + vec2(f32(index % 3 - 1), f32(index / 3 - 1));
        let reach = cell + 0.5 + random(cell).xy * 0.42 - place;
        if dot(reach, reach) < dot(nearest, nearest) {
            second = nearest;
            nearest = reach;
        } else if dot(reach, reach) < dot(second, second) {
            second = reach;
        }
    }
    return dot((nearest + second) * 0.5, normalize(second - nearest));
}

// The share of a pixel that a line of `width` covers, from `gap` away.
fn line_cover(spot: Spot, gap: f32, width: f32) -> f32 {
    let drawn = max(width, spot.blur * 1.2);
    return (1.0 - smoothstep(0.0, drawn, gap)) * width / drawn;
}
