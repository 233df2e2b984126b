#import bevy_pbr::pbr_types::PbrInput
#import playfield_weather::wet::weathered

fn material(surface: PbrInput, parameters: mat4x4<f32>) -> PbrInput {
#ifdef SURFACE_BLENDED
    // Smoke, glass and water hold neither puddles nor snow.
    return surface;
#else
    return weathered(surface);
#endif
}
