// What rain and snow do to a surface. Any material that binds the facts can import `weathered`.
#define_import_path playfield_weather::wet

#import bevy_pbr::{
    mesh_view_bindings::view,
    pbr_types,
    pbr_types::PbrInput,
}
#import playfield_surface::facts::facts
#import playfield_weather::{
    noise::{noise, rough_noise, sloped_noise},
    soaking::{openness, soaking_at},
    water_light::rain_rings,
}

const SNOW_COLOUR: vec3<f32> = vec3(0.82, 0.85, 0.9);

// The width of a pixel on the surface, in metres.
fn pixel_on(surface: PbrInput) -> f32 {
    let depth = (view.clip_from_world * surface.world_position).w;
    let facing = max(abs(dot(surface.world_normal, surface.V)), 0.04);
    return abs(depth) * 2.0 / (view.clip_from_view[1].y * view.viewport.w * sqrt(facing));
}

fn soaked(dry: PbrInput, open: f32) -> PbrInput {
    var wet = dry;
    let place = dry.world_position.xz;
    let soaking = soaking_at(dry.world_position.xyz, dry.world_normal.y, open);
    let damp = soaking.damp;
    let puddle = soaking.puddle;

    let roughness = dry.material.perceptual_roughness;
    let porosity = saturate(roughness * 1.6) * (1.0 - dry.material.metallic);
    let darkening = 1.0 - porosity * (0.46 * damp + 0.17 * puddle);
    wet.material.base_color = vec4(dry.material.base_color.rgb * darkening, dry.material.base_color.a);
    let sheen = min(roughness, 0.12 + 0.24 * roughness * (0.5 + soaking.unevenness));
    wet.material.perceptual_roughness = mix(mix(roughness, sheen, damp), 0.05, puddle);
    wet.material.reflectance = max(dry.material.reflectance, vec3(0.25 * damp + 0.2 * puddle));
    if puddle > 0.0 {
        let slope = rain_rings(place, facts.time, facts.rain, pixel_on(dry));
        wet.N = normalize(mix(dry.N, vec3(-slope.x, 1.0, -slope.y), puddle));
    }
    return wet;
}

fn snowed_on(bare: PbrInput, open: f32) -> PbrInput {
    var snowy = bare;
    let place = bare.world_position.xz;
    let grain = 1.0 - smoothstep(0.01, 0.08, pixel_on(bare));
    let drifts = rough_noise(place * 0.7) * 0.7 + mix(0.5, noise(place * 19.0), grain) * 0.3;
    let depth = facts.snow * open * smoothstep(0.15, 0.75, mix(bare.world_normal.y, bare.N.y, 0.5));
    let cover = smoothstep(0.0, 0.18, depth * 1.1 - drifts * 0.85 - 0.03);
    let slope = sloped_noise(place * 0.9).yz * 0.09 + sloped_noise(place * 7.0).yz * 0.05 * grain;
    // A grey sky casts no shadows, so the lee of each drift is painted.
    let snow = SNOW_COLOUR * (0.8 + 0.25 * drifts + dot(slope, vec2(0.9, 0.6)) * vec3(1.0, 0.9, 0.7));
    snowy.material.base_color = vec4(mix(bare.material.base_color.rgb, snow, cover), bare.material.base_color.a);
    snowy.material.perceptual_roughness = mix(bare.material.perceptual_roughness, 0.75, cover);
    snowy.material.metallic *= 1.0 - cover;
    snowy.N = normalize(mix(bare.N, bare.world_normal - vec3(slope.x, 0.0, slope.y), cover));
    return snowy;
}

// `surface` with the wetness, puddles and snow of `Ambience`, where it is under the open sky.
fn weathered(surface: PbrInput) -> PbrInput {
    let is_unlit = (surface.material.flags & pbr_types::STANDARD_MATERIAL_FLAGS_UNLIT_BIT) != 0u;
    if facts.wetness + facts.puddles + facts.snow == 0.0 || is_unlit {
        return surface;
    }
    let open = openness(surface.world_position.xyz, normalize(surface.world_normal));
    var out = surface;
    if open * (facts.wetness + facts.puddles) > 0.0 {
        out = soaked(out, open);
    }
    if open * facts.snow > 0.0 {
        out = snowed_on(out, open);
    }
    return out;
}
