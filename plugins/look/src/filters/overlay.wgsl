// A filter's numbers, and the lettering and shapes of its overlay.
#define_import_path playfield_look::overlay

#import playfield_look::pass_inputs::frame

const LINE: u32 = 32u;

struct Device {
    wear: f32,
    distortion: f32,
    crops: f32,
    overlay: f32,
    letters: array<vec4<u32>, 96>,
}

@group(0) @binding(1) var<uniform> device: Device;

// In dots, of which a letter and its gap take six.
fn line_width(line: u32) -> f32 {
    return f32(device.letters[line * LINE].z) * 6.0 - 1.0;
}

// Whether the dot that holds `place` is lit. It counts from the line's top left.
fn is_dot(line: u32, place: vec2<f32>) -> bool {
    if any(place < vec2(0.0)) || any(place >= vec2(f32(LINE) * 6.0, 7.0)) {
        return false;
    }
    let cell = vec2<u32>(place);
    let row = device.letters[line * LINE + cell.x / 6u][cell.y / 4u] >> (cell.y % 4u * 8u);
    return ((row << 1u) >> (5u - cell.x % 6u) & 1u) == 1u;
}

fn to_stroke(place: vec2<f32>, start: vec2<f32>, end: vec2<f32>) -> f32 {
    let along = end - start;
    return distance(place, start + along * saturate(dot(place - start, along) / dot(along, along)));
}

// Joins the dots into round strokes, and returns how far `place` is from the nearest, in dots.
fn to_lettering(line: u32, place: vec2<f32>) -> f32 {
    var nearest = 9.0;
    if place.y < -1.0 || place.y > 8.0 {
        return nearest;
    }
    let base = floor(place - 0.5) + 0.5;
    var corners = array(base, base + vec2(1.0, 0.0), base + 1.0, base + vec2(0.0, 1.0));
    var lit = vec4(is_dot(line, corners[0]), is_dot(line, corners[1]), is_dot(line, corners[2]), is_dot(line, corners[3]));
    for (var at = 0u; at < 4u; at++) {
        let next = (at + 1u) % 4u;
        let opposite = (at + 2u) % 4u;
        if !lit[at] {
            continue;
        }
        nearest = min(nearest, distance(place, corners[at]));
        if lit[next] {
            nearest = min(nearest, to_stroke(place, corners[at], corners[next]));
        } else if lit[opposite] && !lit[(at + 3u) % 4u] {
            nearest = min(nearest, to_stroke(place, corners[at], corners[opposite]));
        }
    }
    return nearest;
}

// How much of a pixel a shape covers, from the distance to its edge in heights of the picture.
fn cover(distance: f32) -> f32 {
    return saturate(0.5 - distance * frame.size.y);
}

fn to_box(place: vec2<f32>, half: vec2<f32>, rounding: f32) -> f32 {
    let beyond = abs(place) - half + rounding;
    return length(max(beyond, vec2(0.0))) + min(max(beyond.x, beyond.y), 0.0) - rounding;
}

// Smooth lettering with dots of `size` heights. `align` is 0.5 to centre it on `place`, and 1 to end it there.
fn lettering(line: u32, place: vec2<f32>, size: f32, align: f32, weight: f32) -> f32 {
    return cover((to_lettering(line, place / size + vec2(line_width(line) * align, 3.5)) - weight) * size);
}
