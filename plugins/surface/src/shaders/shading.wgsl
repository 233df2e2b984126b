// The end of every hooked fragment shader, forward or deferred.
#define_import_path playfield_surface::shading

#import bevy_pbr::{
    pbr_functions,
    pbr_types,
    pbr_types::PbrInput,
}
#import playfield_surface::{glow::with_glow, hooks}

#ifdef PREPASS_PIPELINE
#import bevy_pbr::{
    pbr_deferred_functions::deferred_output,
    prepass_io::{FragmentOutput, VertexOutput},
}
#else
#import bevy_pbr::forward_io::{FragmentOutput, VertexOutput}
#endif

#ifdef OIT_ENABLED
#import bevy_core_pipeline::oit::oit_draw
#endif

// Adds diffuse light, at 1 of which the surface shows its full colour.
fn with_light(surface: PbrInput, light: vec3<f32>) -> PbrInput {
    return with_glow(surface, surface.material.base_color.rgb * (1.0 - surface.material.metallic) * light);
}

// Runs the material and light hooks, then lights the surface or writes it to the G-buffer.
fn shade(fragment: VertexOutput, bare: PbrInput) -> FragmentOutput {
    let dressed = hooks::dress(bare);
    let surface = with_light(dressed, hooks::added_light(dressed));

#ifdef PREPASS_PIPELINE
    return deferred_output(fragment, surface);
#else
    let flags = surface.material.flags;
    var colour = surface.material.base_color;
    if (flags & pbr_types::STANDARD_MATERIAL_FLAGS_UNLIT_BIT) == 0u {
        colour = pbr_functions::apply_pbr_lighting(surface);
    }
    colour = pbr_functions::main_pass_post_lighting_processing(surface, hooks::finish(surface, colour));
#ifdef OIT_ENABLED
    let mode = flags & pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_RESERVED_BITS;
    if mode != pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_OPAQUE {
        oit_draw(fragment.position, colour);
        discard;
    }
#endif
    return FragmentOutput(colour);
#endif
}
