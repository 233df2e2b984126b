#import bevy_pbr::pbr_types::PbrInput
#import bevy_render::maths::PI
#import playfield_look::{capsules, lamps::{lamp_vector, lamps_near, shining, take_lamp}, polar::reaches}
#import playfield_surface::glow::with_radiance

// Shadows are looked up this far off a surface, in metres.
const CLEARANCE: f32 = 0.025;
// Highlights are no smaller than those of a lamp of this radius.
const RADIUS: f32 = 0.06;

fn material(surface: PbrInput, parameters: mat4x4<f32>) -> PbrInput {
    let position = surface.world_position.xyz;
    var lamps = lamps_near(position);
    if all(lamps == vec2(0u)) {
        return surface;
    }
    let stuff = surface.material;
    let diffuse = stuff.base_color.rgb * (1.0 - stuff.metallic) * (1.0 - stuff.specular_transmission) / PI;
    let head_on = mix(0.16 * stuff.reflectance * stuff.reflectance, stuff.base_color.rgb, stuff.metallic);
    let grazing = saturate(dot(head_on, vec3(16.5)));
    let to_eye = max(dot(surface.N, surface.V), 1.0e-4);
    let lifted = position + normalize(surface.world_normal) * CLEARANCE;
    let bodies = capsules::near(position);
    var radiance = vec3(0.0);
    while any(lamps != vec2(0u)) {
        let slot = take_lamp(&lamps);
        let place = lamp_vector(slot, 0u);
        let offset = position - place.xyz;
        let square = dot(offset, offset);
        let nearness = inverseSqrt(square + 1.0e-8);
        let towards = -offset * nearness;
        let facing = dot(surface.N, towards);
        // What light passes through, such as a leaf, is lit from behind too.
        let lit = mix(max(facing, 0.0), max(-facing, 0.0), stuff.diffuse_transmission);
        if square * place.w >= 1.0 || lit <= 0.0 {
            continue;
        }
        var light = shining(slot, offset);
        if all(light == vec3(0.0)) {
            continue;
        }
        let open = reaches(slot, lifted - place.xyz);
        if open == 0.0 {
            continue;
        }
        light *= open * capsules::passing(bodies, position, towards, square * nearness, 0.05 + 0.25 * nearness);

        // GGX, with Hammon's approximation of the visibility term and Schlick's of Fresnel's.
        let halfway = normalize(towards + surface.V);
        let aligned = saturate(dot(surface.N, halfway));
        let width = min(stuff.perceptual_roughness * stuff.perceptual_roughness + 0.5 * RADIUS * nearness, 1.0);
        let peak = width / (1.0 + aligned * aligned * (width * width - 1.0));
        let front = max(facing, 0.0);
        let seen = 0.5 * front / mix(2.0 * front * to_eye, front + to_eye, width);
        let fresnel = mix(head_on, vec3(grazing), pow(saturate(1.0 - dot(towards, halfway)), 5.0));
        radiance += light * (diffuse * lit + fresnel * (peak * peak * seen / PI));
    }
    return with_radiance(surface, radiance);
}
