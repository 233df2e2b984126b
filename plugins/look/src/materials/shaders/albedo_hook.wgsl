#import bevy_pbr::pbr_types::{PbrInput, STANDARD_MATERIAL_FLAGS_UNLIT_BIT}

// `parameters[0]` holds the darkest, the brightest and the darkest metal.
fn material(surface: PbrInput, parameters: mat4x4<f32>) -> PbrInput {
    if (surface.material.flags & STANDARD_MATERIAL_FLAGS_UNLIT_BIT) != 0u {
        return surface;
    }
    let colour = surface.material.base_color;
    let peak = max(colour.r, max(colour.g, colour.b));
    var flag = vec3(0.0);
    // A pixel that is partly metal, as at the rim of rust, is held to the looser limits.
    if surface.material.metallic > 0.9 && peak < parameters[0].z {
        flag = vec3(1.0, 0.75, 0.0);
    } else if peak < parameters[0].x {
        flag = vec3(0.0, 0.15, 1.0);
    } else if surface.material.metallic < 0.1 && peak > parameters[0].y {
        flag = vec3(1.0, 0.0, 0.0);
    }

    var out = surface;
    out.material.base_color = vec4(vec3(dot(colour.rgb, vec3(0.21, 0.72, 0.07))), colour.a);
    if any(flag > vec3(0.0)) {
        let stripe = step(0.5, fract((surface.frag_coord.x + surface.frag_coord.y) / 16.0));
        out.material.base_color = vec4(vec3(0.0), colour.a);
        out.material.reflectance = vec3(0.0);
        out.material.emissive = vec4(flag * mix(0.45, 1.0, stripe), 0.0);
    }
    return out;
}
