// Casts one ray of one source through upright faces and voxels. `polar.wgsl` gives the layout.

#import bevy_render::maths::PI_2
#import playfield_look::polar::{FACES, RAYS, ray_start}
#import playfield_surface::facts::{facts, find_cubes, is_filled}

// Written by `pack` in `passes.rs`.
@group(0) @binding(0) var<storage> casts: array<vec4<f32>>;

// A ray sees the 32 cells round its own height, and is in this one.
const OWN_CELL: i32 = 16;

struct Hit {
    distance: f32,
    // The change in one over the distance from this ray to the next, as a share of it.
    slant: f32,
    // Of its bottom and its top.
    slopes: vec2<f32>,
}

var<private> hits: array<Hit, FACES + 1u>;
var<private> count: u32 = 0u;
var<private> range: f32;
var<private> heading: vec2<f32>;
// Each a height, and the distance to which it goes on.
var<private> ground: vec2<f32>;
var<private> ceiling: vec2<f32>;

fn cross_of(one: vec2<f32>, other: vec2<f32>) -> f32 {
    return one.x * other.y - one.y * other.x;
}

fn hull(one: vec2<f32>, other: vec2<f32>) -> vec2<f32> {
    return vec2(min(one.x, other.x), max(one.y, other.y));
}

fn angle_of(slopes: vec2<f32>) -> f32 {
    let sines = slopes * inverseSqrt(1.0 + slopes * slopes);
    return sines.y - sines.x;
}

fn forget(index: u32) {
    count -= 1u;
    for (var at = index; at < count; at++) {
        hits[at] = hits[at + 1u];
    }
}

// Joins the two neighbours for which that changes the least light.
fn make_room() {
    var best = 0u;
    var least = 1.0e30;
    for (var at = 0u; at < FACES; at++) {
        let near = hits[at];
        let far = hits[at + 1u];
        let gap = angle_of(vec2(min(near.slopes.y, far.slopes.y), max(near.slopes.x, far.slopes.x)));
        // Light that leaks shows more than a shadow that is too large.
        let cost = 2.0 * angle_of(near.slopes) * (far.distance - near.distance) + max(gap, 0.0) * (range - far.distance);
        if cost < least {
            least = cost;
            best = at;
        }
    }
    hits[best + 1u].slopes = hull(hits[best].slopes, hits[best + 1u].slopes);
    forget(best);
}

fn meet(distance: f32, along: vec2<f32>, heights: vec2<f32>) {
    let slopes = heights / distance;
    let is_under_ground = heights.y <= ground.x + 0.01 && slopes.y * ground.y <= ground.x + 0.01;
    let is_over_ceiling = heights.x >= ceiling.x - 0.01 && slopes.x * ceiling.y >= ceiling.x - 0.01;
    if is_under_ground || is_over_ceiling {
        return;
    }
    var place = 0u;
    for (; place < count && hits[place].distance <= distance; place++) {
        if all(hull(hits[place].slopes, slopes) == hits[place].slopes) {
            return;
        }
    }
    for (var at = count; at > place; at--) {
        if all(hull(hits[at - 1u].slopes, slopes) == slopes) {
            forget(at - 1u);
        }
    }
    for (var at = count; at > place; at--) {
        hits[at] = hits[at - 1u];
    }
    let slant = -dot(heading, along) / cross_of(heading, along) * (PI_2 / f32(RAYS));
    hits[place] = Hit(distance, clamp(slant, -0.3, 0.3), slopes);
    count += 1u;
    if count > FACES {
        make_room();
    }
}

fn meet_faces(first: u32, total: u32) {
    for (var at = first; at < first + 2u * total; at += 2u) {
        let ends = casts[at];
        // The same sums for the two faces at a corner, so that no ray slips between them.
        if (cross_of(heading, ends.xy) > 0.0) == (cross_of(heading, ends.zw) > 0.0) {
            continue;
        }
        let along = ends.zw - ends.xy;
        let distance = cross_of(ends.xy, along) / cross_of(heading, along);
        if distance <= 0.0 {
            continue;
        }
        let heights = casts[at + 1u].xy;
        if abs(heights.y - ground.x) < 0.02 {
            ground.y = max(ground.y, distance);
        }
        if abs(heights.x - ceiling.x) < 0.02 {
            ceiling.y = max(ceiling.y, distance);
        }
        if distance < range {
            meet(max(distance, 0.01), along, heights);
        }
    }
}

// A bit for each cube of a column, upwards from `lowest`.
fn cubes_in(cell: vec2<i32>, lowest: i32) -> u32 {
    let tile = find_cubes(cell);
    var bits = 0u;
    for (var at = 0; at < 32 && tile.start != 0u; at++) {
        bits |= u32(is_filled(tile, vec3(cell.x, lowest + at, cell.y))) << u32(at);
    }
    return bits;
}

fn meet_cubes(eye: vec3<f32>) {
    var cell = vec2<i32>(floor(eye.xz));
    let lowest = i32(floor(eye.y)) - OWN_CELL;
    let base = f32(lowest) - eye.y;
    // A source may sit in a cube that glows.
    var before = cubes_in(cell, lowest) & ~(1u << u32(OWN_CELL));
    // The cubes that make the lids, for as long as they go on.
    var lids = vec2(0u);
    let below = before & ((1u << u32(OWN_CELL)) - 1u);
    if below != 0u && base + f32(firstLeadingBit(below) + 1u) > ground.x {
        lids.x = 1u << firstLeadingBit(below);
        ground = vec2(base + f32(firstLeadingBit(below) + 1u), 0.0);
    }
    if before != below && base + f32(firstTrailingBit(before - below)) < ceiling.x {
        lids.y = 1u << firstTrailingBit(before - below);
        ceiling = vec2(base + f32(firstTrailingBit(before - below)), 0.0);
    }
    let forwards = heading > vec2(0.0);
    let strides = 1.0 / max(abs(heading), vec2(1.0e-6));
    var next = select(fract(eye.xz), 1.0 - fract(eye.xz), forwards) * strides;
    loop {
        let distance = max(min(next.x, next.y), 0.01);
        ground.y = select(ground.y, distance, lids.x != 0u);
        ceiling.y = select(ceiling.y, distance, lids.y != 0u);
        if distance > range {
            return;
        }
        let crossed = vec2(next.x <= next.y, next.x > next.y);
        cell += select(vec2(0), select(vec2(-1), vec2(1), forwards), crossed);
        next += select(vec2(0.0), strides, crossed);
        let now = cubes_in(cell, lowest);
        lids &= vec2(now);
        var faces = now ^ before;
        while faces != 0u {
            let bottom = firstTrailingBit(faces);
            let cubes = countTrailingZeros(~(faces >> bottom));
            meet(distance, vec2<f32>(crossed.yx), base + vec2(f32(bottom), f32(bottom + cubes)));
            // The addition carries through the lowest run of bits, and so clears it.
            faces &= faces + (1u << bottom);
        }
        before = now;
    }
}

@compute @workgroup_size(64)
fn lamps_cast(@builtin(global_invocation_id) id: vec3<u32>) {
    let source = casts[id.y * 3u];
    let list = vec3<u32>(casts[id.y * 3u + 1u].xyz);
    let angle = f32(id.x) * (PI_2 / f32(RAYS));
    range = source.w;
    heading = vec2(cos(angle), sin(angle));
    ground = vec2(casts[id.y * 3u + 2u].x, 0.0);
    ceiling = vec2(casts[id.y * 3u + 2u].y, 0.0);
    if range > 0.0 {
        meet_faces(list.y, list.z);
        meet_cubes(source.xyz);
    }

    let start = ray_start(list.x, id.x);
    facts.words[start] = pack2x16float(min(ground, vec2(1000.0)));
    facts.words[start + 1u] = pack2x16float(min(ceiling, vec2(1000.0)));
    for (var at = 0u; at < FACES; at++) {
        let hit = hits[at];
        let heights = clamp(hit.slopes * hit.distance, vec2(-1000.0), vec2(1000.0));
        facts.words[start + 2u + at * 2u] = select(0u, pack2x16float(vec2(1.0 / max(hit.distance, 0.01), hit.slant)), at < count);
        facts.words[start + 3u + at * 2u] = pack2x16float(heights);
    }
}
