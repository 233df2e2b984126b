// What puddles and wet ground mirror of the scene. Their materials already mirror the sky.

#import bevy_pbr::atmosphere::bindings::view
#import playfield_surface::facts::facts
#import playfield_weather::{
    noise::{grain, noise},
    scene::{depth_at, depths, ray_at, scene},
    soaking::{openness, soaking_at},
    tracing::{Screen, trace},
    water_light::{mirroring, rain_rings},
}

@group(0) @binding(27) var backdrop: texture_2d<f32>;

// In metres.
const REACH: f32 = 90.0;
const TAPS: f32 = 6.0;

@fragment
fn fragment(@builtin(position) place: vec4<f32>) -> @location(0) vec4<f32> {
    let nothing = vec4(0.0, 0.0, 0.0, 1.0);
    let ray = ray_at(place.xy, depth_at(place.xy, 0u));
    let offset = ray.start + ray.way * ray.reach;
    let across = dpdxFine(offset);
    let up = abs(normalize(cross(across, dpdyFine(offset))).y);
    if !(up > 0.97) || ray.reach > REACH || ray.way.y > 0.0 || mirroring(-ray.way.y - 0.06) < 0.03 {
        return nothing;
    }
    let position = view.world_position + offset;
    let soaking = soaking_at(position, up, openness(position, vec3(0.0, 1.0, 0.0)));
    let share = mirroring(-ray.way.y - 0.06) * max(soaking.damp * soaking.damp * (0.95 - soaking.unevenness * 0.7), soaking.puddle)
        * saturate(1.0 - facts.snow * 2.0) * smoothstep(0.97, 0.99, up) * (1.0 - smoothstep(0.6, 1.0, ray.reach / REACH));
    if share < 0.02 {
        return nothing;
    }

    let roughness = 1.0 - soaking.puddle;
    let slope = rain_rings(position.xz, facts.time, facts.rain, length(across)) * soaking.puddle * 0.3
        + (vec2(noise(position.xz * 9.0), noise(position.zx * 11.0)) - 0.5) * (0.012 + 0.03 * roughness);
    let bounce = reflect(ray.way, normalize(vec3(-slope.x, 1.0, -slope.y)));
    let jitter = grain(place.xy);
    let screen = Screen(view.clip_from_world, view.world_from_clip, view.viewport);
    let hit = trace(screen, depths, position + vec3(0.0, 0.02, 0.0), bounce, (0.2 + ray.reach * 0.02) * (1.0 + 0.5 * jitter));
    if hit.z == 0.0 {
        return nothing;
    }
    // A rough wet surface draws a light out towards the viewer, the more so the further off it is.
    let smear = (hit.xy - place.xy) * (0.02 + 0.3 * roughness);
    var seen = vec3(0.0);
    for (var tap = jitter; tap < TAPS; tap += 1.0) {
        let pixel = clamp(hit.xy + smear * (tap / TAPS - 0.5), view.viewport.xy, view.viewport.xy + view.viewport.zw - 1.0);
        seen += min(textureLoad(backdrop, vec2<i32>(pixel), 0).rgb, vec3(4.0));
    }
    // The picture already has the fog in front of this surface, which must stay.
    let cover = share * hit.z * exp(-scene.fog.density * ray.reach);
    return vec4(seen / TAPS * cover, 1.0 - cover);
}
