// What `bake.rs` keeps in a mesh's second UV set.
#define_import_path playfield_look::baked

#import bevy_pbr::pbr_types::PbrInput
#import playfield_surface::chosen::this_mesh

// Occlusion and curvature. Both are zero where the set is absent, or is a lightmap's.
fn baked_shade() -> vec2<f32> {
    let stored = this_mesh.second_uv;
    return select(vec2(0.0), vec2(saturate(-1.0 - stored.x), clamp(stored.y, -1.0, 1.0)), stored.x < -0.5);
}

// Doing this twice changes nothing, so each hook that reads the bake may.
fn occluded(surface: PbrInput) -> PbrInput {
    let open = 1.0 - baked_shade().x;
    var out = surface;
    out.diffuse_occlusion = min(surface.diffuse_occlusion, vec3(open));
    out.specular_occlusion = min(surface.specular_occlusion, open);
    return out;
}
