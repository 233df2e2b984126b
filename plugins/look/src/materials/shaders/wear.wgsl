// Chips, rust, cracks, stains and grime, laid over any substance.
#define_import_path playfield_look::wear

#import playfield_look::{
    patterns::{Spot, cover, layer, line_cover, noise, to_border},
    substances::Coat,
}

// Where on its mesh a pixel lies.
struct Exposure {
    // From the bake: how shut in it is, and how near an outer edge.
    crevice: f32,
    edge: f32,
    // Above the ground, in metres.
    height: f32,
    // 1 on a wall and 0 on a floor.
    steepness: f32,
    // Which way is up in the pattern.
    up: vec3<f32>,
}

fn chipped(start: Coat, spot: Spot, exposure: Exposure, amount: f32) -> Coat {
    var coat = start;
    let ragged = spot.mottle.w * 0.4 + spot.fleck.w * 0.36 + spot.grit.w * 0.2 + spot.dust.w * 0.07;
    let knocked = exposure.edge * exposure.edge * 0.75 + ragged * 0.8 - 1.4 + sqrt(amount) * 1.0;
    let flaked = ragged * 0.7 - spot.blotch.w * 0.5 - 0.95 + amount * coat.flakes;
    let depth = max(knocked - saturate(0.3 - exposure.edge) * 2.0, flaked);
    let chip = cover(spot, depth, 14.0) * saturate(amount * 10.0);
    coat.colour = mix(coat.colour, coat.core, chip);
    coat.metallic = mix(coat.metallic, coat.core_metallic, chip);
    coat.roughness = mix(coat.roughness, mix(0.9, 0.45, coat.core_metallic), chip);
    let rim = chip * (1.0 - smoothstep(0.0, 0.14, depth));
    coat.slope += (spot.grit.xyz * 0.08 * chip - spot.fleck.xyz * 0.3 * rim) * min(coat.brittle + 0.2, 1.0);
    return coat;
}

fn rusted(start: Coat, spot: Spot, exposure: Exposure, amount: f32, runs: f32) -> Coat {
    var coat = start;
    let damp = exposure.edge * 0.22 + exposure.crevice * 0.3 + exp(-exposure.height * 4.0) * 0.25 * exposure.steepness;
    let depth = spot.blotch.w * 0.4 + spot.mottle.w * 0.3 + spot.fleck.w * 0.17 + spot.grit.w * 0.12 + spot.dust.w * 0.07
        + runs * 0.15 + damp - 0.9 + amount * 1.0;
    let onset = saturate(amount * 8.0);
    let rust = cover(spot, depth, 6.0) * onset;
    let bleed = smoothstep(-0.3, 0.05, depth + runs * 0.15) * onset;
    let age = saturate(depth * 2.5 + spot.fleck.w * 0.35 + spot.grit.w * 0.3 + 0.2);
    let oxide = mix(vec3(0.21, 0.072, 0.024), vec3(0.06, 0.025, 0.015), age) * (1.0 + spot.dust.w * 0.35);
    coat.colour = mix(mix(coat.colour, vec3(0.3, 0.15, 0.06), bleed * 0.4), oxide, rust);
    coat.metallic *= (1.0 - rust) * (1.0 - bleed * 0.5);
    coat.roughness = mix(coat.roughness, 0.9, max(rust, bleed * 0.4));
    coat.slope += (spot.grit.xyz * 0.08 + spot.dust.xyz * 0.08) * rust;
    return coat;
}

fn cracked(start: Coat, spot: Spot, amount: f32) -> Coat {
    var coat = start;
    let strain = saturate((layer(spot, 0.53).w + spot.blotch.w * 0.35 - 0.7 + amount * 1.25) * 2.0);
    if strain > 0.0 {
        let wander = vec2(spot.blotch.w, spot.broad.w) * 0.12 + vec2(spot.mottle.w, -spot.mottle.w) * 0.035
            + vec2(spot.fleck.w * 0.011 + spot.grit.x * 0.0013, spot.fleck.x * 0.004 + spot.grit.w * 0.004);
        let gap = to_border((spot.flat_place.xy + wander) * 0.9) / 0.9;
        let width = strain * coat.brittle * (0.007 + spot.mottle.w * 0.005) * saturate(amount * 8.0) + 1e-6;
        let crack = line_cover(spot, gap, width);
        coat.colour *= (1.0 - crack * 0.8) * (1.0 - line_cover(spot, gap, width * 7.0) * 0.16);
        coat.roughness = mix(coat.roughness, 1.0, crack);
        coat.hollow = max(coat.hollow, crack);
    }
    return coat;
}

// Noise that is drawn out downwards, as water leaves it.
fn run_marks(spot: Spot, exposure: Exposure) -> f32 {
    if exposure.steepness < 0.05 {
        return 0.0;
    }
    let place = spot.place - exposure.up * dot(spot.place, exposure.up) * 0.94;
    let marks = noise(place * 5.0, spot.blur * 5.0).w * 0.6 + noise(place * 21.0, spot.blur * 21.0).w * 0.4;
    return marks * exposure.steepness;
}

fn stained(start: Coat, spot: Spot, exposure: Exposure, amount: f32, runs: f32) -> Coat {
    var coat = start;
    let source = layer(spot, 0.71).w + spot.mottle.w * 0.22 + spot.fleck.w * 0.07;
    let streak = smoothstep(-0.15, 0.8, runs + source * 0.55) * exposure.steepness;
    let spill = smoothstep(0.0, 0.3, source - spot.broad.w * 0.3 - 0.75 + amount * 0.6) * (1.0 - exposure.steepness);
    coat.colour *= 1.0 - max(streak, spill * 0.85) * amount * vec3(0.74, 0.77, 0.8) * (1.0 - coat.metallic * 0.7);
    coat.roughness *= 1.0 - spill * amount * 0.25;
    return coat;
}

fn begrimed(start: Coat, spot: Spot, exposure: Exposure, amount: f32) -> Coat {
    var coat = start;
    let uneven = 1.0 + spot.blotch.w * 0.4 + spot.mottle.w * 0.35 + spot.fleck.w * 0.2;
    let splash = exp(-exposure.height * 1.7 / max(uneven, 0.2)) * exposure.steepness;
    let film = saturate(spot.broad.w + spot.blotch.w * 0.5 + 0.2) * 0.3;
    let dirt = saturate((exposure.crevice * 0.8 + coat.hollow * 0.6 + splash * 1.3 + film) * uneven * amount) * 0.85;
    coat.colour = mix(coat.colour, coat.colour * 0.1 + vec3(0.04, 0.035, 0.024), dirt);
    coat.metallic *= 1.0 - dirt;
    coat.roughness = mix(coat.roughness, 0.95, dirt);
    return coat;
}

// `amounts` holds chips, grime, rust and cracks.
fn worn(start: Coat, spot: Spot, exposure: Exposure, amounts: vec4<f32>, stains: f32) -> Coat {
    var coat = start;
    var runs = 0.0;
    if amounts.z * coat.rusts + stains > 0.0 {
        runs = run_marks(spot, exposure);
    }
    if amounts.x > 0.0 {
        coat = chipped(coat, spot, exposure, amounts.x);
    }
    if amounts.z * coat.rusts > 0.0 {
        coat = rusted(coat, spot, exposure, amounts.z, runs);
    }
    if amounts.w * coat.brittle > 0.0 {
        coat = cracked(coat, spot, amounts.w);
    }
    if stains > 0.0 {
        coat = stained(coat, spot, exposure, stains, runs);
    }
    return begrimed(coat, spot, exposure, amounts.y);
}
