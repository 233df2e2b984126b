// Lists the plants that a view can see, each in one band or two, and the clusters of those bands.

#import playfield_foliage::{
    job::{STEPS, clusters, job, kinds, pool, sites, tally, view},
    plants::{Batch, MAX_BATCHES, MAX_PLANTS, Plant, rotate},
    wind,
}
#import playfield_surface::facts::{facts, is_solid, obstacle_height}

// Heights below this mean that the ground is bare.
const BARE: f32 = -1.0e30;
// The height at which a tuft has the width of its mesh.
const USUAL_HEIGHT: f32 = 0.45;

fn random(key: vec2<i32>, purpose: u32) -> vec4<f32> {
    var bits = bitcast<u32>(key.x) * 0x9e3779b1u ^ (bitcast<u32>(key.y) + purpose * 0x632be5abu) * 0x85ebca77u;
    bits = (bits ^ (bits >> 16u)) * 0x21f0aaadu;
    bits = (bits ^ (bits >> 15u)) * 0x735a2d97u;
    return unpack4x8unorm(bits ^ (bits >> 15u));
}

// Four unrelated patterns from 0 to 1, with patches about 1 across.
fn patches(spot: vec2<f32>) -> vec4<f32> {
    let cell = vec2<i32>(floor(spot));
    let blend = smoothstep(vec2(0.0), vec2(1.0), fract(spot));
    let near = mix(random(cell, 2u), random(cell + vec2(1, 0), 2u), blend.x);
    return mix(near, mix(random(cell + vec2(0, 1), 2u), random(cell + 1, 2u), blend.x), blend.y);
}

fn compose(second: vec4<f32>, first: vec4<f32>) -> vec4<f32> {
    let axis = second.w * first.xyz + first.w * second.xyz + cross(second.xyz, first.xyz);
    return normalize(vec4(axis, second.w * first.w - dot(second.xyz, first.xyz)));
}

// `warmth` and `light` go from -1 to 1.
fn tint_of(warmth: f32, light: f32) -> u32 {
    let change = (vec3(0.5, 0.15, -0.3) * warmth + 0.4 * light) * job.spread.variety;
    return pack4x8unorm(vec4((1.0 + change) * (128.0 / 255.0), job.spread.translucency));
}

fn is_in_view(centre: vec3<f32>, radius: f32) -> bool {
    for (var at = 0u; at < job.sight.planes; at++) {
        if dot(view.frustum[at], vec4(centre, 1.0)) < -radius {
            return false;
        }
    }
    // A cascade covers far more than its camera sees. These are the distances along the light
    // between which the shadow is inside all four sides, with room for its blur.
    var inside = vec2(0.0, 1.0e9);
    for (var at = 0u; at < 4u; at++) {
        let side = job.sight.receivers[at];
        let short = -(dot(side, vec4(centre, 1.0)) + radius + 1.0);
        let gain = dot(side.xyz, -view.world_from_view[2].xyz);
        if gain > 1.0e-5 {
            inside.x = max(inside.x, short / gain);
        } else {
            inside.y = min(inside.y, short / min(gain, -1.0e-5));
        }
    }
    return inside.x <= inside.y;
}

fn list_band(plant: Plant, first_cluster: u32, count: u32, is_fading: bool, away: f32) {
    let number = atomicAdd(&tally.plants, 1u);
    if number >= MAX_PLANTS {
        return;
    }
    pool.plants[number] = plant;
    let step = min(u32(3.0 * log2(1.0 + away)), STEPS - 1u);
    let first = atomicAdd(&tally.batches, count);
    for (var at = 0u; at < count && first + at < MAX_BATCHES; at++) {
        let cluster = first_cluster + at;
        let bin = (clusters[cluster].material * 2u + u32(is_fading)) * STEPS + step;
        pool.batches[first + at] = Batch(number, clusters[cluster].first_vertex, cluster, bin, vec2(0u), 0u);
    }
}

fn list(kind_number: u32, root: vec3<f32>, rotation: vec4<f32>, scale: vec2<f32>, tint: u32) {
    let kind = kinds[kind_number];
    let height = kind.height * scale.y;
    let centre = root + rotate(rotation, vec3(0.0, kind.middle * scale.y, 0.0));
    let bending = height * min(kind.flexibility * 3.0, 1.2) + 0.2;
    let away = distance(root, job.sight.eye);
    // How much each band has handed on to the next.
    let passed = saturate((away / (kind.reach * job.spread.detail) - 1.0) / max(job.spread.fade, 1.0e-6) + 0.5);
    if passed.w == 1.0 || !is_in_view(centre, kind.radius * max(scale.x, scale.y) + bending + job.sight.margin) {
        return;
    }
    let lean = wind::lean_at(root, kind.flexibility, facts.time);
    let lean_before = wind::lean_at(root, kind.flexibility, facts.previous_time);
    var plant = Plant(root, height, rotation, scale, lean, lean_before, kind.flexibility, wind::flutter_of(height), tint, 0u);
    var received = 1.0;
    for (var band = 0u; band < 4u; band++) {
        let share = received - passed[band];
        if share > 0.0 {
            plant.shown = pack4x8unorm(vec4(passed[band], received, job.sight.dither, 0.0));
            list_band(plant, kind.first_cluster[band], kind.clusters[band], share < 1.0, away);
        }
        received = passed[band];
    }
}

@compute @workgroup_size(64)
fn place_forest(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= job.sites {
        return;
    }
    // A `Site` of `sites.rs`.
    let place = bitcast<vec4<f32>>(sites[id.x * 2u]);
    let rest = sites[id.x * 2u + 1u];
    let root = job.spread.origin + rotate(job.spread.rotation, place.xyz * job.spread.scale);
    let rotation = compose(job.spread.rotation, vec4(unpack2x16snorm(rest.x), unpack2x16snorm(rest.y)));
    let scale = vec2(bitcast<f32>(rest.z), place.w) * job.spread.scale;
    let luck = random(bitcast<vec2<i32>>(place.xz), 0u) * 2.0 - 1.0;
    list(rest.w, root, rotation, scale, tint_of(luck.x, luck.y));
}

struct Footing {
    root: vec3<f32>,
    slope: vec2<f32>,
}

fn sample_at(at: vec2<u32>) -> f32 {
    let number = at.y * job.field.samples.x + at.x;
    return bitcast<f32>(sites[number / 4u][number % 4u]);
}

fn on_samples(spot: vec2<f32>) -> Footing {
    let gap = job.field.half_size * 2.0 / vec2<f32>(job.field.samples - 1u);
    let place = (spot - job.spread.origin.xz + job.field.half_size) / gap;
    let at = min(vec2<u32>(place), job.field.samples - 2u);
    let share = place - vec2<f32>(at);
    let west = vec2(sample_at(at), sample_at(at + vec2(0u, 1u)));
    let east = vec2(sample_at(at + vec2(1u, 0u)), sample_at(at + 1u));
    if any(min(west, east) <= vec2(BARE)) {
        return Footing(vec3(BARE), vec2(0.0));
    }
    let middle = mix(west, east, share.x);
    let height = job.spread.origin.y + mix(middle.x, middle.y, share.y);
    return Footing(vec3(spot.x, height, spot.y), vec2(east.x - west.x, middle.y - middle.x) / gap);
}

fn on_obstacles(spot: vec2<f32>) -> Footing {
    var root = vec3(spot.x, 0.0, spot.y);
    let top = obstacle_height(root);
    root.y = top;
    // Water has a height, but is not solid.
    let hair = vec3(0.0, 0.05, 0.0);
    if top <= BARE || !(is_solid(root - hair) || is_solid(root + hair)) {
        return Footing(vec3(BARE), vec2(0.0));
    }
    // With air below it, the top is a roof or a tree, and the ground is the next thing down.
    var was_open = false;
    for (var below = 1.0; below < 14.0; below += 1.0) {
        let is_open = !is_solid(vec3(spot.x, floor(top) - below - 0.5, spot.y));
        root.y = select(root.y, floor(top) - below, was_open && !is_open);
        was_open = is_open;
    }
    // A tuft keeps back from a ledge.
    let outward = sign(fract(spot) - 0.5) * 0.2;
    let beneath = root - hair;
    let is_ledge = vec2(!is_solid(beneath + vec3(outward.x, 0.0, 0.0)), !is_solid(beneath + vec3(0.0, 0.0, outward.y)));
    let kept = select(spot, spot - outward, is_ledge);
    let grows = root.y >= job.field.heights.x && root.y <= job.field.heights.y;
    return Footing(vec3(kept.x, select(BARE, root.y, grows), kept.y), vec2(0.0));
}

// One tuft for each cell of a grid that is fixed to the field.
@compute @workgroup_size(8, 8)
fn place_grass(@builtin(global_invocation_id) id: vec3<u32>) {
    let field = job.field;
    let eye = job.sight.eye.xz - job.spread.origin.xz;
    let first = max(eye - field.distance, -field.half_size);
    let cell = vec2<i32>(floor(first / field.spacing)) + vec2<i32>(id.xy);
    let luck = random(cell, 0u);
    let more_luck = random(cell, 1u);
    let local = (vec2<f32>(cell) + luck.xy) * field.spacing;
    // Each tuft has a distance of its own at which it has shrunk away, so that their number falls
    // with the square of the distance.
    let rank = luck.z + (luck.w + 0.01) / 255.0;
    let dense_within = job.spread.detail;
    let lasts = min(1.2 * dense_within * inverseSqrt(rank), field.distance * (0.7 + 0.3 * luck.x));
    if any(abs(local) >= field.half_size) || distance(local, eye) >= lasts {
        return;
    }

    let spot = local + job.spread.origin.xz;
    var footing = Footing(vec3(spot.x, job.spread.origin.y, spot.y), vec2(0.0));
    var widest = 8.0;
    if field.is_on_obstacles != 0u {
        footing = on_obstacles(spot);
        widest = 2.0;
    } else if field.samples.x != 0u {
        footing = on_samples(spot);
    }
    let away = distance(footing.root, job.sight.eye);
    if footing.root.y <= BARE || away >= lasts {
        return;
    }

    let wide = patches(local / 9.0);
    let pattern = (wide + 0.5 * patches(local / 1.7)) / 0.75 - 1.0;
    let grown = 1.0 - smoothstep(0.8 * lasts, lasts, away);
    let height = field.height * (0.85 + 0.3 * more_luck.x) * (1.0 + 0.8 * job.spread.variety * pattern.z);
    let width = sqrt(field.height / USUAL_HEIGHT) * clamp(pow(away / dense_within, 0.8), 1.0, widest);
    let half_turn = more_luck.y * 3.14159;
    let up = normalize(vec3(-footing.slope.x, 1.0, -footing.slope.y));
    let rotation = compose(vec4(up.z, 0.0, -up.x, 1.0 + up.y), vec4(0.0, sin(half_turn), 0.0, cos(half_turn)));

    var kind = u32(more_luck.z * 255.0) % #{PLAIN_TUFTS};
    if more_luck.w < field.flowers * smoothstep(-0.2, 0.7, pattern.w) * 0.6 / width {
        kind = #{PLAIN_TUFTS} + u32(wide.y * 7.0 + more_luck.z) % #{FLOWERING_TUFTS};
    }
    let tint = tint_of(pattern.x * 1.3, pattern.y + 0.3 * (more_luck.z - 0.5));
    list(kind, footing.root, rotation, vec2(width * sqrt(grown), height * grown), tint);
}
