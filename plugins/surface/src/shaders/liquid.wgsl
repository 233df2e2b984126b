// How a material tells the hooks that a blended surface is a liquid. Its base colour is that of the deep.
#define_import_path playfield_surface::liquid

#import bevy_pbr::pbr_types::PbrInput

// A flag that Bevy does not use.
const LIQUID_BIT: u32 = 1u << 28u;

// `clarity` is the depth in metres at which things fade. `froth` is from 0 to 1, and `exposure` is
// how much of the wind ripples it.
fn as_liquid(surface: PbrInput, clarity: f32, froth: f32, exposure: f32) -> PbrInput {
    var marked = surface;
    marked.material.flags |= LIQUID_BIT;
    marked.material.attenuation_distance = clarity;
    // A liquid has no clear coat, so those fields are free.
    marked.material.clearcoat = froth;
    marked.material.clearcoat_perceptual_roughness = exposure;
    return marked;
}

fn is_liquid(surface: PbrInput) -> bool {
    return (surface.material.flags & LIQUID_BIT) != 0u;
}

fn foam(surface: PbrInput) -> f32 {
    return surface.material.clearcoat;
}

fn windiness(surface: PbrInput) -> f32 {
    return surface.material.clearcoat_perceptual_roughness;
}
