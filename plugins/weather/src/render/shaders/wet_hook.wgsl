#import bevy_pbr::pbr_types::PbrInput
#import playfield_surface::liquid::is_blended
#import playfield_weather::wet::weathered

fn material(surface: PbrInput, parameters: mat4x4<f32>) -> PbrInput {
    // Smoke, glass and water hold neither puddles nor snow.
    if is_blended(surface) {
        return surface;
    }
    return weathered(surface);
}
