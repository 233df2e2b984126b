// What each substance looks like when new, and what can happen to it.
#define_import_path playfield_look::substances

#import playfield_look::patterns::{Spot, courses, sharpness, specks, streaks}

struct Coat {
    colour: vec3<f32>,
    roughness: f32,
    metallic: f32,
    // The relief's slope in space, and more of it along and across the courses.
    slope: vec3<f32>,
    flat_slope: vec2<f32>,
    // How deep in a joint or pore the pixel lies.
    hollow: f32,
    // What a chip lays bare.
    core: vec3<f32>,
    core_metallic: f32,
    // How readily it chips away from edges, cracks and rusts.
    flakes: f32,
    brittle: f32,
    rusts: f32,
}

fn bare(colour: vec3<f32>, roughness: f32) -> Coat {
    var coat: Coat;
    coat.colour = colour;
    coat.roughness = roughness;
    coat.core = mix(colour, vec3(0.5, 0.47, 0.42), 0.45);
    return coat;
}

fn asphalt(spot: Spot, colour: vec3<f32>, chips: f32) -> Coat {
    let repair = courses(spot, vec2(4.3, 2.6), 0.03, 0.37);
    let inside = vec2(1.3, 0.75) + repair.dice.yz * vec2(0.7, 0.4) - abs(repair.offset);
    let depth = min(inside.x, inside.y) + spot.mottle.w * 0.025 + spot.fleck.w * 0.008;
    let mended = saturate(depth / (spot.blur + 0.01) + 0.5) * step(1.0 - chips * 0.8, repair.variation.x);
    let stones = smoothstep(0.1, 0.6, spot.grit.w + spot.dust.w * 0.4) - 0.2 * sharpness(spot.blur * 70.0);
    let tone = 1.0 + spot.broad.w * 0.3 + spot.blotch.w * 0.22 + spot.mottle.w * 0.16 + spot.fleck.w * 0.24;
    let pale = specks(spot, 37.0, 0.3);
    var coat = bare(colour * (tone + stones * 0.85 + spot.dust.w * 0.3 + pale * 2.2), 0.88 - stones * 0.15);
    coat.colour *= 1.0 - mended * 0.38;
    coat.slope = spot.grit.xyz * 0.22 + spot.dust.xyz * 0.14 + spot.fleck.xyz * 0.05;
    coat.core = colour * 1.7;
    coat.brittle = 1.5;
    return coat;
}

fn concrete(spot: Spot, colour: vec3<f32>) -> Coat {
    // The origin is in the middle of a panel, so that a small block has no joint through it.
    let size = select(vec2(2.4, 1.2), vec2(2.4), spot.is_level);
    var centred = spot;
    centred.flat_place += vec3(size * 0.5, 0.0);
    let panel = courses(centred, size, 0.009, 0.0);
    let tie = length(abs(panel.offset) - vec2(0.8, 0.35));
    let ties = saturate((0.016 - tie) / spot.blur + 0.5) * sharpness(spot.blur * 14.0) * f32(!spot.is_level);
    let pores = specks(spot, 41.0, saturate(0.04 + spot.blotch.w * 0.12 + spot.mottle.w * 0.1));
    let pours = streaks(spot, vec2(0.7, 7.0), panel.dice.y * 40.0).w * f32(!spot.is_level);
    let tone = 1.0 + panel.variation.x * 0.13 + spot.broad.w * 0.14 + spot.blotch.w * 0.2 + pours * 0.11
        + spot.mottle.w * 0.16 + spot.fleck.w * 0.13 + spot.grit.w * 0.15 + spot.dust.w * 0.18;
    var coat = bare(colour * tone, 0.85 + spot.mottle.w * 0.08);
    coat.hollow = max(max(panel.joint, ties), pores * 0.8);
    coat.colour *= 1.0 - coat.hollow * 0.6;
    coat.slope = spot.fleck.xyz * 0.02 + spot.grit.xyz * 0.045 + spot.dust.xyz * 0.06;
    coat.flat_slope = panel.slope * 0.5;
    coat.core = colour * (1.15 + spot.grit.w * 0.7);
    coat.flakes = 0.3;
    coat.brittle = 1.0;
    return coat;
}

fn brick(spot: Spot, colour: vec3<f32>, chips: f32) -> Coat {
    let ragged = max(spot.fleck.w + spot.grit.w * 0.5 - 0.25, 0.0) * (0.004 + 0.018 * chips);
    let unit = courses(spot, vec2(0.225, 0.075), 0.01 + ragged, 0.5);
    let burnt = smoothstep(0.65, 1.0, unit.variation.z);
    let fired = colour * (1.0 + unit.variation.x * 0.3 + unit.variation.y * vec3(0.06, 0.2, 0.16));
    let tone = 1.0 + spot.broad.w * 0.22 + spot.blotch.w * 0.2 + spot.fleck.w * 0.26 + spot.grit.w * 0.22
        + spot.dust.w * 0.14;
    let clay = mix(fired, colour * vec3(0.35, 0.55, 0.75), burnt * 0.8) * tone;
    let mortar = vec3(0.36, 0.33, 0.28) * (1.0 + spot.dust.w * 0.25 + spot.blotch.w * 0.25);
    var coat = bare(mix(clay, mortar, unit.joint), 0.86 + unit.joint * 0.1);
    coat.hollow = unit.joint * 0.7;
    coat.slope = spot.fleck.xyz * 0.05 + spot.grit.xyz * 0.08 + spot.dust.xyz * 0.07;
    coat.flat_slope = unit.slope * 0.7 + unit.variation.zw * 0.03;
    coat.core = colour * vec3(1.35, 1.6, 1.5);
    coat.flakes = 0.35;
    coat.brittle = 0.6;
    return coat;
}

// `cut` says which part of which tree it was sawn from.
fn timber(spot: Spot, colour: vec3<f32>, cut: f32) -> Coat {
    let sway = streaks(spot, vec2(0.8, 7.0), cut);
    let bands = streaks(spot, vec2(1.1, 38.0), cut);
    let fibres = streaks(spot, vec2(9.0, 330.0), cut);
    let age = spot.flat_place.y * 34.0 + sway.w * 4.5 + bands.w * 0.35;
    let rings_in_pixel = dot(spot.extent, abs(vec2(sway.x * 3.6, 34.0 + sway.y * 31.0)) + vec2(1.0, 14.0));
    let year = fract(age);
    let late = (smoothstep(0.2, 0.85, year) - smoothstep(0.85, 1.0, year) - 0.4) * sharpness(rings_in_pixel * 2.0);
    let dark = late * 0.4 + bands.w * 0.22 + fibres.w * 0.2 + sway.w * 0.16;
    var coat = bare(colour * (1.0 - dark * vec3(0.85, 1.05, 1.2)), 0.5 + dark * 0.25);
    coat.flat_slope = vec2(0.0, fibres.y * 0.025);
    coat.core = mix(colour, vec3(0.52, 0.37, 0.2), 0.6);
    return coat;
}

fn planks(spot: Spot, colour: vec3<f32>, is_boarded: bool) -> Coat {
    let board = courses(spot, vec2(1.9, 0.14), 0.005, 0.382);
    let boarded = f32(is_boarded);
    var coat = timber(spot, colour, board.dice.w * 90.0 * boarded);
    coat.hollow = board.joint * boarded;
    coat.colour *= 1.0 + boarded * (board.variation.x * 0.22 + board.variation.y * vec3(0.0, 0.04, 0.09));
    coat.colour *= (1.0 - coat.hollow * 0.8) * (1.0 + spot.broad.w * 0.07);
    coat.flat_slope += (board.slope * 0.5 + board.variation.yz * vec2(0.003, 0.015)) * boarded;
    return coat;
}

fn tile(spot: Spot, colour: vec3<f32>, chips: f32) -> Coat {
    let ragged = max(spot.fleck.w + spot.grit.w * 0.3 - 0.7, 0.0) * 0.06 * chips;
    let unit = courses(spot, vec2(0.2), 0.006 + ragged, 0.0);
    let is_loose = step(1.0 - chips * chips * 0.16, unit.dice.w) * abs(unit.variation.w);
    let glaze = colour * (1.0 + unit.variation.x * 0.09 + spot.mottle.w * 0.04 + spot.broad.w * 0.04);
    let grout = vec3(0.2, 0.185, 0.16) * (1.0 + spot.grit.w * 0.3 + spot.fleck.w * 0.2);
    let unglazed = max(unit.joint, is_loose);
    // A far pixel holds many tilted tiles, and so is rougher than one.
    let gloss = mix(0.3, 0.14, sharpness(spot.blur * 12.0));
    var coat = bare(mix(glaze, grout, unglazed), mix(gloss, 0.9, unglazed));
    coat.hollow = unglazed * 0.7;
    coat.slope = spot.mottle.xyz * 0.008 + spot.grit.xyz * 0.1 * is_loose;
    coat.flat_slope = unit.slope * 0.4 + unit.variation.yz * 0.014;
    coat.brittle = 0.6;
    return coat;
}

fn metal(spot: Spot, colour: vec3<f32>) -> Coat {
    let brushing = streaks(spot, vec2(4.0, 420.0), 0.0).w + streaks(spot, vec2(0.9, 45.0), 0.0).w * 0.5;
    var coat = bare(colour * (1.0 + brushing * 0.1 + spot.blotch.w * 0.06), 0.33);
    coat.roughness += brushing * 0.07 + spot.mottle.w * 0.04 + spot.blotch.w * 0.05;
    coat.metallic = 1.0;
    coat.slope = spot.blotch.xyz * 0.012;
    coat.core = colour * 1.2;
    coat.core_metallic = 1.0;
    coat.rusts = 1.0;
    return coat;
}

fn painted_metal(spot: Spot, colour: vec3<f32>) -> Coat {
    var coat = bare(colour * (1.0 + spot.blotch.w * 0.06 + spot.mottle.w * 0.03), 0.4 + spot.mottle.w * 0.06);
    coat.slope = spot.blotch.xyz * 0.01 + spot.dust.xyz * 0.012;
    coat.core = vec3(0.42, 0.41, 0.4);
    coat.core_metallic = 1.0;
    coat.flakes = 0.7;
    coat.rusts = 1.0;
    return coat;
}

fn plaster(spot: Spot, colour: vec3<f32>) -> Coat {
    var coat = bare(colour * (1.0 + spot.broad.w * 0.04 + spot.blotch.w * 0.035 + spot.mottle.w * 0.02), 0.85);
    coat.slope = spot.mottle.xyz * 0.012 + spot.grit.xyz * 0.02 + spot.dust.xyz * 0.03;
    coat.core = vec3(0.36, 0.33, 0.29) * (1.0 + spot.grit.w * 0.3);
    coat.flakes = 0.6;
    coat.brittle = 0.6;
    return coat;
}

fn fabric(spot: Spot, colour: vec3<f32>) -> Coat {
    let weft = streaks(spot, vec2(25.0, 260.0), 0.0);
    let warp = streaks(spot, vec2(260.0, 25.0), 7.0);
    let tone = 1.0 + (weft.w + warp.w) * 0.17 + spot.grit.w * 0.09 + spot.fleck.w * 0.04 + spot.mottle.w * 0.04;
    var coat = bare(colour * tone, 0.95);
    coat.slope = spot.mottle.xyz * 0.06 + spot.fleck.xyz * 0.02;
    coat.flat_slope = vec2(warp.x, weft.y) * 0.08;
    coat.core = mix(colour, vec3(0.4), 0.12);
    return coat;
}

// `substance` is a `Substance`, and `own` is the material as it came.
fn coat_of(substance: u32, spot: Spot, own: Coat, chips: f32) -> Coat {
    var coat = own;
    switch substance {
        case 0u: { coat = asphalt(spot, own.colour, chips); }
        case 1u: { coat = concrete(spot, own.colour); }
        case 2u: { coat = brick(spot, own.colour, chips); }
        case 3u, 4u: { coat = planks(spot, own.colour, substance == 4u); }
        case 5u: { coat = tile(spot, own.colour, chips); }
        case 6u: { coat = metal(spot, own.colour); }
        case 7u: { coat = painted_metal(spot, own.colour); }
        case 8u: { coat = plaster(spot, own.colour); }
        case 9u: { coat = fabric(spot, own.colour); }
        default: {}
    }
    return coat;
}
