// A whole look. Each part that the look does not use is compiled out.

#import bevy_render::maths::PI_2
#import playfield_look::pass_inputs::{
    dice, frame, heading, heights, is_outside, luma, noise, shown, survey_point, surveyed, surveyed_round,
    to_light, untouched, uv_of, with_contrast, store,
}

struct Numbers {
    gain: vec3<f32>, contrast: f32,
    kept_colour: vec3<f32>, kept_amount: f32,
    shadows: vec3<f32>, split_amount: f32,
    highlights: vec3<f32>, split_balance: f32,
    ink: vec3<f32>, ink_strength: f32,
    halo: vec3<f32>, halo_strength: f32,
    saturation: f32, kept_range: f32, lift: f32, vignette: f32,
    ink_width: f32, ink_reach: f32, halo_threshold: f32, halo_radius: f32,
    brush: f32, strokes: f32, grain: f32, grain_size: f32,
    dither: f32, dither_levels: f32, dither_size: f32, burst_lines: f32,
    burst_centre: vec2<f32>, burst: f32,
}

@group(0) @binding(1) var<uniform> look: Numbers;

// Sizes are given in pixels of a picture this high.
const ROWS: f32 = 1080.0;

// The direction of edges as a doubled angle, how strong they are, and the share of highlights.
@compute @workgroup_size(8, 8)
fn survey(@builtin(global_invocation_id) id: vec3<u32>) {
    if is_outside(id.xy) {
        return;
    }
    var sum = vec4(0.0);
    for (var index = 0u; index < 16u; index++) {
#ifdef PAINT
        let point = survey_point(uv_of(id.xy), index, 4.0);
        let step = heights() * 5.0 / ROWS;
        let across = shown(point + vec2(step.x, 0.0)) - shown(point - vec2(step.x, 0.0));
        let down = shown(point + vec2(0.0, step.y)) - shown(point - vec2(0.0, step.y));
        let squares = vec2(dot(across, across), dot(down, down));
        sum += vec4(squares.x - squares.y, 2.0 * dot(across, down), squares.x + squares.y, 0.0) * 16.0;
#endif
#ifdef HALATION
        sum.a += highlight(shown(survey_point(uv_of(id.xy), index, 2.0)));
#endif
    }
    store(id.xy, sum / 16.0);
}

fn highlight(colour: vec3<f32>) -> f32 {
    let brightness = mix(luma(colour), max(colour.r, max(colour.g, colour.b)), 0.4);
    return smoothstep(look.halo_threshold, 1.001, brightness);
}

#ifdef PAINT
// Along the edges at `uv`. Where there are none, the brush sweeps in slow curves.
fn flow(uv: vec2<f32>) -> vec2<f32> {
    let idle = heading(2.6 + 1.1 * sin(uv.x * 9.0 + 2.0 * sin(uv.y * 7.0)));
    let doubled = surveyed(uv).xy + idle * 0.004;
    let across = heading(0.5 * atan2(doubled.y, doubled.x + 1e-9));
    return vec2(-across.y, across.x);
}

// Kuwahara's filter over eight sectors of an ellipse that lies along the edges: the calmest count most.
fn kuwahara(uv: vec2<f32>) -> vec3<f32> {
    let edges = surveyed(uv);
    let stretch = 1.0 + 0.5 * length(edges.xy) / (edges.z + 0.01);
    let direction = flow(uv);
    let radius = heights() * look.brush / ROWS;
    let ellipse = mat2x2(direction * radius * stretch, vec2(-direction.y, direction.x) * radius / stretch);
    let middle = shown(uv);
    var total = vec4(0.0);
    for (var sector = 0.0; sector < 8.0; sector += 1.0) {
        let out = heading(sector * PI_2 / 8.0);
        let axes = ellipse * mat2x2(out, vec2(-out.y, out.x));
        let near = shown(uv + axes * vec2(0.3, 0.0));
        let left = shown(uv + axes * vec2(0.55, 0.3));
        let right = shown(uv + axes * vec2(0.55, -0.3));
        let far = shown(uv + axes * vec2(1.0, 0.0));
        let mean = (middle * 0.5 + near + left + right + far) / 4.5;
        let squares = middle * middle * 0.5 + near * near + left * left + right * right + far * far;
        let spread = 1.0 + 2500.0 * dot(abs(squares / 4.5 - mean * mean), vec3(1.0));
        total += vec4(mean, 1.0) / (spread * spread * spread);
    }
    return total.rgb / total.a;
}

// Dabs lie over each other along the flow. Each drags the paint from near its middle, and shows its bristles.
fn painted(uv: vec2<f32>) -> vec3<f32> {
    let cell_size = heights() * look.brush * 2.2 / ROWS;
    let place = uv / cell_size;
    var top = vec3(-1.0, 0.5, 0.5);
    var within = vec2(0.0);
    var to_middle = vec2(0.0);
    for (var index = 0u; index < 9u; index++) {
        let cell = floor(place) + vec2(f32(index % 3u), f32(index / 3u)) - 1.0;
        let roll = dice(cell, 1.0);
        let away = place - cell - 0.2 - 0.6 * roll.yz;
        let direction = flow((place - away) * cell_size);
        let local = vec2(dot(away, direction) / 1.25, dot(away, vec2(-direction.y, direction.x)) / 0.5);
        if roll.x > top.x && dot(local, local) < 1.0 {
            top = roll;
            within = local;
            to_middle = -away;
        }
    }
    let bristles = noise(within * vec2(0.9, 4.0) + top.yz * 50.0, 2.0).x;
    let body = 1.0 - smoothstep(0.75, 1.0, length(within));
    let colour = kuwahara(uv + to_middle * cell_size * look.strokes * (0.3 + 0.25 * bristles) * body);
    let mixing = (dice(top.yz * 999.0, 3.0) - 0.5) * 0.06 + (top.y - 0.5) * 0.1;
    let relief = bristles * 0.11 + within.y * 0.025;
    return colour * (1.0 + (mixing + relief) * look.strokes * body);
}
#endif

#ifdef OUTLINES
#ifdef MULTISAMPLED
@group(0) @binding(6) var depths: texture_depth_multisampled_2d;
#else
@group(0) @binding(6) var depths: texture_depth_2d;
#endif

fn seen_at(texel: vec2<f32>) -> vec3<f32> {
    let depth = max(textureLoad(depths, vec2<i32>(frame.origin + texel), 0), 1e-7);
    let point = frame.view_from_clip * vec4((texel + 0.5) / frame.size * 2.0 - 1.0, depth, 1.0);
    return point.xyz / point.w;
}

// Three points in a row on the screen lie in a row in the world, unless there is a crease or a step between.
fn inked(texel: vec2<f32>) -> f32 {
    let here = seen_at(texel);
    let width = max(1.0, round(look.ink_width * frame.size.y / ROWS * 0.5));
    var bends = 0.0;
    for (var turn = 0.0; turn < 4.0; turn += 1.0) {
        let step = round(heading(turn * PI_2 / 8.0) * width);
        if any(texel < abs(step)) || any(texel + abs(step) >= frame.size) {
            continue;
        }
        let before = here - seen_at(texel - step);
        let after = seen_at(texel + step) - here;
        bends += smoothstep(0.08, 0.35, 1.0 - dot(normalize(before), normalize(after)));
    }
    let nearness = 1.0 - smoothstep(0.4, 1.0, -here.z / look.ink_reach);
    return saturate(bends * 0.5) * nearness * look.ink_strength;
}
#endif

fn burst(start: vec3<f32>, uv: vec2<f32>, texel: vec2<f32>) -> vec3<f32> {
    let outwards = uv - look.burst_centre;
    let away = outwards / heights();
    let rim = smoothstep(0.12, 0.8, length(away));
    var sum = vec3(0.0);
    for (var tap = dice(texel, 4.0).x * 0.99; tap < 16.0; tap += 1.0) {
        sum += shown(uv - outwards * (tap / 16.0 * 0.22 * look.burst * rim));
    }
    let blurred = mix(start, sum / 16.0, saturate(rim * look.burst * 8.0));

    let spoke = atan2(away.y, away.x + 1e-9) / PI_2 * 150.0;
    let roll = dice(vec2(spoke, 0.0), frame.seconds * 18.0);
    let width = saturate((length(away) - 0.3 - 0.45 * roll.y) * 1.2) * 0.4;
    let line = saturate((width - abs(fract(spoke) - 0.5)) * 6.0) * f32(roll.x < 0.45);
    return mix(blurred, vec3(1.0), line * look.burst_lines * look.burst * (0.4 + 0.6 * roll.z));
}

fn graded(start: vec3<f32>) -> vec3<f32> {
    // Brightening rolls off towards white instead of clipping.
    let light = to_light(start);
    var colour = sqrt(light * look.gain / (1.0 + light * max(look.gain - 1.0, vec3(0.0))));
    colour = with_contrast(colour, look.contrast, 0.42);
    var saturation = look.saturation;
#ifdef KEPT_COLOUR
    let chroma = start - dot(start, vec3(1.0 / 3.0));
    let wanted = look.kept_colour - dot(look.kept_colour, vec3(1.0 / 3.0));
    let apart = acos(clamp(dot(chroma, wanted) / (length(chroma) * length(wanted) + 1e-6), -1.0, 1.0));
    let vivid = smoothstep(0.2, 0.36, length(chroma) / (max(start.r, max(start.g, start.b)) + 0.05));
    let kept = (1.0 - smoothstep(0.6, 1.0, apart / look.kept_range)) * vivid;
    saturation = mix(saturation, max(saturation, 1.1), kept * look.kept_amount);
#endif
    return max(mix(vec3(luma(colour)), colour, saturation), vec3(0.0));
}

fn split_toned(colour: vec3<f32>) -> vec3<f32> {
    let brightness = luma(colour);
    let tone = mix(look.shadows, look.highlights, smoothstep(-0.3, 0.3, brightness - look.split_balance)) + 1e-3;
    let toned = mix(colour, colour * tone / luma(tone), look.split_amount);
    return toned + look.lift * look.shadows * (1.0 - saturate(toned));
}

// The 8 by 8 ordered pattern: the bits of `x ^ y` and of `y`, interleaved and reversed.
fn ordered(cell: vec2<u32>) -> f32 {
    var rank = 0u;
    for (var bit = 0u; bit < 3u; bit++) {
        rank = (rank << 2u) | ((((cell.x ^ cell.y) >> bit) & 1u) << 1u) | ((cell.y >> bit) & 1u);
    }
    return (f32(rank) + 0.5) / 64.0;
}

@compute @workgroup_size(8, 8)
fn draw(@builtin(global_invocation_id) id: vec3<u32>) {
    if is_outside(id.xy) {
        return;
    }
    let uv = uv_of(id.xy);
    let texel = vec2<f32>(id.xy);
    let source = untouched(id.xy);
#ifdef BEFORE_TAA
    store(id.xy, mix(source, vec4(to_light(look.ink), 1.0), inked(texel)));
#else
    var colour = sqrt(saturate(source.rgb));
#ifdef PAINT
    colour = painted(uv);
#endif
#ifdef OUTLINES
    colour = mix(colour, look.ink, inked(texel));
#endif
#ifdef BURST
    colour = burst(colour, uv, texel);
#endif
#ifdef HALATION
    let halo = surveyed_round(uv, look.halo_radius / ROWS).a * (1.0 - 0.7 * highlight(colour));
#endif
#ifdef GRADE
    colour = graded(colour);
#endif
#ifdef SPLIT_TONE
    colour = split_toned(colour);
#endif
#ifdef HALATION
    let light = to_light(colour);
    colour = sqrt(light + saturate(to_light(look.halo) * halo * look.halo_strength) * (1.0 - light));
#endif
#ifdef VIGNETTE
    colour *= 1.0 - look.vignette * smoothstep(0.25, 0.8, length(uv - 0.5));
#endif
#ifdef GRAIN
    // Film runs at 24 frames a second, and its grain shows most in the middle tones.
    let clump = max(1.0, look.grain_size * frame.size.y / ROWS);
    let grain = noise(texel / clump, frame.seconds * 24.0);
    let tone = saturate(luma(colour));
    colour += (grain.x + grain.y) * look.grain * 0.25 * (0.2 + 3.2 * tone * (1.0 - tone));
#endif
#ifdef DITHER
    let dot_size = u32(max(1.0, round(look.dither_size * frame.size.y / ROWS)));
    let steps = look.dither_levels - 1.0;
    colour = mix(colour, floor(saturate(colour) * steps + ordered(id.xy / dot_size)) / steps, look.dither);
#else ifdef GRADE
    // Grading stretches gradients, which would show their steps.
    colour += (ordered(id.xy) - 0.5) / 255.0;
#endif
    store(id.xy, vec4(to_light(colour), source.a));
#endif
}
