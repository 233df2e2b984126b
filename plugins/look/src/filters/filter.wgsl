// The four devices. A `place` is measured from the middle of the picture, in its heights.

#import bevy_render::maths::PI_2
#import playfield_look::{
    overlay::{cover, device, is_dot, lettering, line_width, to_box},
    pass_inputs::{
        dice, frame, heights, is_outside, luma, noise, shown, survey_point, surveyed, surveyed_round,
        to_light, uv_of, with_contrast, store,
    },
}

const WHITE = vec3(1.0);

@compute @workgroup_size(8, 8)
fn survey(@builtin(global_invocation_id) id: vec3<u32>) {
    if is_outside(id.xy) {
        return;
    }
    var sum = vec3(0.0);
    for (var index = 0u; index < 16u; index++) {
        sum += shown(survey_point(uv_of(id.xy), index, 3.0));
    }
    store(id.xy, vec4(sum / 16.0, 1.0));
}

fn to_uv(place: vec2<f32>) -> vec2<f32> {
    return place * heights() + 0.5;
}

fn at(place: vec2<f32>) -> vec3<f32> {
    return shown(to_uv(place));
}

// Half the size of what the device shows, if it is `aspect` times as wide as high.
fn half_frame(aspect: f32) -> vec2<f32> {
    let whole = frame.size.x / frame.size.y;
    return 0.5 * vec2(mix(whole, min(whole, aspect), device.crops), 1.0);
}

// What small sensors do to hide their softness, and what leaves bright rims round things.
fn sharpening(place: vec2<f32>, radius: f32) -> f32 {
    let step = max(radius, 0.75 / frame.size.y);
    let around = at(place + step) + at(place - step) + at(place + vec2(step, -step)) + at(place - vec2(step, -step));
    return luma(at(place) - around * 0.25);
}

// Blotches of colour and specks of light, worst in the dark.
fn sensor_noise(place: vec2<f32>, colour: vec3<f32>) -> vec3<f32> {
    let exposure = frame.seconds * 30.0;
    let specks = noise(place * 480.0, exposure).x + noise(place * 130.0, exposure + 7.0) * 0.45;
    return specks * device.wear * (1.15 - luma(colour));
}

fn phone(place: vec2<f32>) -> vec3<f32> {
    let half = half_frame(9.0 / 16.0);
    if abs(place.x) > half.x {
        // As upright video is shown on a wide screen: the same picture, enlarged and blurred.
        let enlarged = place * half.x * 2.0 * heights().x;
        return surveyed_round(to_uv(enlarged), 0.03).rgb * 0.55;
    }
    // The rows are read one after another, so an unsteady hand makes the picture wobble.
    let hand = noise(vec2(frame.seconds * 1.3 + place.y * 0.25, 0.0), 1.0).xy * 0.012 * device.distortion;
    let seen = place * (1.0 - 0.015 * device.distortion) + hand;
    var colour = at(seen) + sharpening(seen, 0.0018) * 1.1;
    let surroundings = luma(surveyed_round(to_uv(seen), 0.06).rgb);
    colour *= pow(0.62 / (surroundings + 0.06), 0.4);
    colour = with_contrast(mix(vec3(luma(colour)), colour, 1.3), 1.25, 0.45);
    colour += sensor_noise(place, colour) * 0.05;

    var marked = colour * (1.0 - 0.45 * f32(place.y < -0.405 || place.y > 0.33));
    let thirds = abs(abs(place) - vec2(half.x, 0.37) / 3.0);
    let grid = cover(min(thirds.x, thirds.y) - 0.0005) * f32(place.y > -0.405 && place.y < 0.33);
    marked = mix(marked, WHITE, grid * 0.3);
    let yellow = vec3(1.0, 0.82, 0.1);
    let focus = to_box(place, vec2(0.062), 0.0);
    let ticks = max(min(abs(place.x), abs(place.y)) - 0.001, abs(focus + 0.005) - 0.005);
    marked = mix(marked, yellow, cover(min(abs(focus) - 0.001, ticks)));
    let red = vec3(0.96, 0.18, 0.16);
    let timer = place - vec2(0.0, -0.452);
    marked = mix(marked, red, cover(to_box(timer, vec2(0.083, 0.021), 0.008)));
    marked = mix(marked, WHITE, lettering(1u, timer, 0.0029, 0.5, 0.5));
    let zoom = place - vec2(0.0, 0.29);
    marked *= 1.0 - 0.55 * cover(to_box(zoom, vec2(line_width(0u) * 0.00115 + 0.011, 0.0235), 0.0235));
    marked = mix(marked, yellow, lettering(0u, zoom, 0.0023, 0.5, 0.55));
    let button = place - vec2(0.0, 0.413);
    marked = mix(marked, WHITE, cover(abs(length(button) - 0.05) - 0.0035));
    marked = mix(marked, red, cover(to_box(button, vec2(0.022), 0.007)));
    marked = mix(marked, WHITE, cover(length(button - vec2(half.x * 0.68, 0.0)) - 0.024));
    return mix(colour, marked, device.overlay);
}

fn tape_lettering(place: vec2<f32>, half: vec2<f32>) -> f32 {
    let dots = (place + half - vec2(0.085, 0.075)) / 0.0072;
    return f32(is_dot(0u, dots) || is_dot(1u, dots - vec2(0.0, 99.0)) || is_dot(2u, dots - vec2(0.0, 109.0)));
}

fn vhs(place: vec2<f32>) -> vec3<f32> {
    let half = half_frame(4.0 / 3.0);
    let field = frame.seconds * 30.0;
    let line = floor((place.y + 0.5) * 240.0);
    let roll = dice(vec2(line, 0.0), field) - 0.5;

    // A band of lost tracking creeps up the picture, and the heads change over in its last lines.
    let band_place = 0.5 - 2.2 * fract(frame.seconds * 0.07 + 0.12);
    let band = (1.0 - smoothstep(0.0, 0.045, abs(place.y - band_place))) * min(device.wear, 1.5);
    let heads = smoothstep(0.468, 0.5, place.y) * min(device.wear, 1.5);
    let sway = noise(vec2(place.y * 9.0, frame.seconds * 3.0), 2.0).x * 0.004 + roll.x * 0.0016;
    let slip = sway * device.wear + band * (0.014 + roll.y * 0.03) + heads * (0.045 + roll.y * 0.035);
    let seen = place - vec2(slip * device.distortion, 0.0);

    // Tape keeps a soft brightness with an echo, and a tenth as much colour, which arrives late.
    var brightness = 0.0;
    var chroma = vec3(0.0);
    for (var tap = 0.0; tap < 8.0; tap += 1.0) {
        brightness += luma(at(seen + vec2((tap - 3.5) * 0.0008, (tap % 2.0 - 0.5) * 0.002))) / 8.0;
        let late = at(seen - vec2((tap - 1.0 + roll.z) * 0.0045, 0.004));
        chroma += (late - luma(late)) / 8.0;
    }
    brightness += (brightness - luma(at(seen - vec2(0.0065, 0.0)) + at(seen - vec2(0.0085, 0.0))) * 0.5) * 0.45;
    chroma += noise(vec2(place.x * 9.0, line * 0.5), field) * 0.055 * device.wear;
    var colour = with_contrast(brightness + chroma * 1.1 * saturate(1.0 - band), 1.2, 0.42);
    colour = colour * vec3(0.93, 0.9, 0.86) + vec3(0.055, 0.05, 0.085);

    let letters = (tape_lettering(seen - vec2(0.001, 0.0), half) + tape_lettering(seen + vec2(0.001, 0.0), half)) * 0.5;
    colour *= 1.0 - 0.75 * tape_lettering(seen - vec2(0.004, 0.003), half) * device.overlay;
    colour = mix(colour, vec3(0.96, 0.96, 0.92), letters * device.overlay);

    colour += noise(vec2(place.x * 210.0, line), field + 3.0).x * 0.075 * device.wear;
    let dropout = noise(vec2(place.x * 26.0 + roll.z * 90.0, line), field + 5.0).x;
    let threshold = 0.53 - 0.36 * band - 0.25 * heads - 0.12 * device.wear * f32(roll.y > 0.485);
    colour = mix(colour, WHITE, smoothstep(threshold, threshold + 0.14, dropout) * 0.85);
    colour *= 1.0 - 0.04 * (line % 2.0);
    let edges = saturate((half.x - max(abs(seen.x), abs(place.x))) / 0.005);
    return colour * edges * (1.0 - 0.3 * dot(place, place) / dot(half, half));
}

fn crt(place: vec2<f32>, texel: vec2<u32>) -> vec3<f32> {
    let half = half_frame(4.0 / 3.0);
    let unit = place / half;
    let seen = place * (1.0 + (0.025 + 0.075 * unit.yx * unit.yx + 0.02 * unit * unit) * device.distortion);
    let edge = to_box(seen, half, 0.05);
    let glow = to_light(surveyed_round(to_uv(clamp(seen, -half, half)), 0.035).rgb);

    // Two beams reach each pixel, and the brighter one is the wider. A line needs four pixels to show.
    let lines = min(240.0, frame.size.y / 4.0);
    let row = seen.y * lines - 0.5;
    let stray = vec2((0.0007 + 0.0014 * dot(unit, unit)) * device.wear, 0.0);
    var light = vec3(0.0);
    for (var beam = 0.0; beam < 2.0; beam += 1.0) {
        let spot = vec2(seen.x, (floor(row) + beam + 0.5) / lines);
        let left = at(spot - stray - vec2(0.0008, 0.0));
        let right = at(spot + stray + vec2(0.0008, 0.0));
        var signal = to_light(vec3(left.r, (left.g + right.g) * 0.5, right.b));
        let dots = (spot - vec2(half.x - 0.1, -0.41)) * lines / max(1.0, round(lines / 90.0)) + vec2(line_width(0u), 0.0);
        signal *= 1.0 - 0.9 * f32(is_dot(0u, dots - 0.75)) * device.overlay;
        signal = mix(signal, vec3(0.08, 1.0, 0.12), f32(is_dot(0u, dots)) * device.overlay);
        let apart = (fract(row) - beam) / mix(vec3(0.27), vec3(0.42), sqrt(signal));
        light += signal * exp(-apart * apart);
    }

    // The mask keeps to whole pixels, or it would beat against them.
    let stripe = max(1u, u32(frame.size.y / 900.0));
    let cell = texel / stripe;
    let phosphor = select(vec3(0.45), vec3(2.1), vec3(cell.x % 3u) == vec3(0u, 1u, 2u));
    let bridge = select(1.0, 0.72, (cell.y + cell.x / 3u % 2u * 2u) % 4u == 0u);
    let hum = 1.0 + 0.07 * device.wear * sin((seen.y - frame.seconds * 0.12) * PI_2);
    let corners = saturate(1.0 - pow(abs(seen / half) + 1e-4, vec2(6.0)) * 0.6);
    light = (light * phosphor * bridge * 1.9 * hum + glow * 0.16) * corners.x * corners.y;
    let sheen = unit - vec2(-0.55, -0.65);
    light += 0.003 + 0.03 * exp(-dot(sheen, sheen) * 7.0);

    let cabinet = 0.0016 + glow * 0.14 * exp(-max(edge, 0.0) * 38.0) * smoothstep(0.004, 0.014, edge);
    return sqrt(mix(cabinet, light, saturate(0.5 - edge / 0.004)));
}

fn body_cam(place: vec2<f32>) -> vec3<f32> {
    let half = 0.5 / heights();
    let rim = dot(place, place) / dot(half, half);
    // The middle swells and the corners stay, so nothing is needed from outside the picture.
    let bend = 0.3 * device.distortion;
    let seen = place * (1.0 - bend * 0.75) / (1.0 - bend * 0.75 * rim);
    let fringe = seen * rim * 0.008 * device.distortion;
    let middle = at(seen);
    var colour = (vec3(at(seen + fringe).r, middle.g, at(seen - fringe).b) * 2.0
        + vec3(at(seen + fringe * 2.0).r, middle.g, at(seen - fringe * 2.0).b)) / 3.0;
    colour += sharpening(seen, 0.002) * 1.2 * (1.0 - rim);

    // Compression keeps one colour for a whole block, and a small sensor burns out early.
    let blocks = 54.0;
    let block = surveyed(to_uv((floor(seen * blocks) + 0.5) / blocks)).rgb;
    let chroma = mix(colour - luma(colour), block - luma(block), saturate(0.3 * device.wear));
    colour = with_contrast((luma(colour) + chroma * 0.62) * vec3(1.02, 1.08, 1.08), 1.45, 0.48);
    colour += max(surveyed_round(to_uv(seen), 0.04).rgb - 0.62, vec3(0.0)) * 0.5;
    colour += sensor_noise(place, colour) * 0.11;
    colour = colour * (1.0 - 0.35 * rim) * (1.0 - smoothstep(0.62, 1.08, rim)) + 0.025;

    let corner = place - vec2(half.x - 0.15, -0.425);
    let shadow = corner - 0.0016;
    let below = vec2(0.0, 0.042);
    let shade = max(lettering(1u, shadow, 0.0038, 1.0, 0.7), lettering(0u, shadow - below, 0.0038, 1.0, 0.7));
    let letters = max(lettering(1u, corner, 0.0038, 1.0, 0.55), lettering(0u, corner - below, 0.0038, 1.0, 0.55));
    var marked = mix(colour * (1.0 - 0.75 * shade), WHITE, letters);
    let badge = corner - vec2(0.056, 0.021);
    let hexagon = max(abs(badge.x), dot(abs(badge), vec2(0.5, 0.866)));
    marked = mix(marked, vec3(1.0, 0.83, 0.1), cover(min(abs(hexagon - 0.026) - 0.005, length(badge) - 0.011)));
    let blinks = f32(fract(frame.seconds) < 0.6);
    marked = mix(marked, vec3(1.0, 0.12, 0.1), cover(length(place + half - vec2(0.12, 0.09)) - 0.015) * blinks);
    return mix(colour, marked, device.overlay);
}

@compute @workgroup_size(8, 8)
fn draw(@builtin(global_invocation_id) id: vec3<u32>) {
    if is_outside(id.xy) {
        return;
    }
    let place = (uv_of(id.xy) - 0.5) / heights();
#ifdef PHONE
    let colour = phone(place);
#else ifdef VHS
    let colour = vhs(place);
#else ifdef CRT
    let colour = crt(place, id.xy);
#else
    let colour = body_cam(place);
#endif
    store(id.xy, vec4(to_light(colour), 1.0));
}
