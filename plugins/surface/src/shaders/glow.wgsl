// Adds light to a surface as emission, which is the one channel that survives the G-buffer.
#define_import_path playfield_surface::glow

#import bevy_pbr::{mesh_view_bindings::view, pbr_types::PbrInput}

// `shown` is added as it is, whatever the camera's exposure.
fn with_glow(surface: PbrInput, shown: vec3<f32>) -> PbrInput {
    var lit = surface;
    if any(shown != vec3(0.0)) {
        let own = surface.material.emissive;
        lit.material.emissive = vec4(own.rgb * mix(1.0, view.exposure, own.a) + shown, 0.0);
    }
    return lit;
}

// The same in nits, as Bevy's own lights leave a surface.
fn with_radiance(surface: PbrInput, nits: vec3<f32>) -> PbrInput {
    return with_glow(surface, min(nits * view.exposure, vec3(60000.0)));
}
