// Water, and the fog on blended surfaces, which are drawn after the pass that fogs all others.

#import bevy_pbr::{mesh_view_bindings::view, pbr_types, pbr_types::PbrInput}
#import playfield_surface::liquid::is_liquid
#ifdef SURFACE_BLENDED
#import playfield_weather::{
    fog::{Fog, clearness, on_horizon, within_edge},
    water::{as_water, has_backdrop, seen_in_water, sky_towards},
}
#endif

fn material(surface: PbrInput, parameters: mat4x4<f32>) -> PbrInput {
#ifdef SURFACE_BLENDED
    if is_liquid(surface) {
        return as_water(surface);
    }
#endif
    return surface;
}

fn finish(surface: PbrInput, colour: vec4<f32>, parameters: mat4x4<f32>) -> vec4<f32> {
#ifndef SURFACE_BLENDED
    return colour;
#else
    let fog = Fog(parameters[0].x, parameters[0].y, parameters[0].z, parameters[0].w, parameters[1].xy);
    let offset = surface.world_position.xyz - view.world_position;
    var clear = 1.0;
    var presence = 1.0;
    if has_backdrop() {
        clear = mix(clearness(fog, view.world_position, -surface.V, length(offset)), 1.0, parameters[1].z);
        presence = within_edge(fog, offset);
    }
    let air = sky_towards(on_horizon(-surface.V), 0.0) * (1.0 - clear);
    if is_liquid(surface) {
        let opacity = select(1.0 - surface.material.attenuation_color.g, 1.0, has_backdrop());
        return vec4(colour.rgb * clear + air + seen_in_water(surface, air, clear), opacity * presence);
    }
    let mode = surface.material.flags & pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_RESERVED_BITS;
    if mode == pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_BLEND {
        return vec4(colour.rgb * clear + air, colour.a * presence);
    }
    // The other modes add to or darken a picture that already has its fog.
    let is_premultiplied = mode == pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_PREMULTIPLIED;
    return vec4(colour.rgb * select(1.0, clear * presence, is_premultiplied), colour.a * clear * presence);
#endif
}
