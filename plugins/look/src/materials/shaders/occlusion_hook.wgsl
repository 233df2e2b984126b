#import bevy_pbr::pbr_types::PbrInput
#import playfield_look::baked::occluded

fn material(surface: PbrInput, parameters: mat4x4<f32>) -> PbrInput {
    return occluded(surface);
}
