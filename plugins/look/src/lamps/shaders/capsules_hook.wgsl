// The shadows of capsules from the sky and the sun. Lamps look after their own.

#import bevy_pbr::pbr_types::PbrInput
#import playfield_look::capsules

// The sun is taken as this wide, in radians.
const SOFTNESS: f32 = 0.1;

fn material(surface: PbrInput, parameters: mat4x4<f32>) -> PbrInput {
    let position = surface.world_position.xyz;
    let bodies = capsules::near(position);
    if all(bodies == vec4(0u)) {
        return surface;
    }
    var shaded = surface;
    let open = capsules::openness(bodies, position, surface.N);
    shaded.diffuse_occlusion *= open;
    shaded.specular_occlusion *= open;
    let sun = capsules::sun();
    let sunlight = sun.w * saturate(dot(surface.N, sun.xyz));
    if sunlight > 0.0 {
        // A hook cannot dim one of Bevy's lights, so the surface gives up that light's share.
        let share = sunlight / (sunlight + 1.0 - sun.w);
        let left = 1.0 - share * (1.0 - capsules::passing(bodies, position, sun.xyz, 1000.0, SOFTNESS));
        shaded.material.base_color = vec4(surface.material.base_color.rgb * left, surface.material.base_color.a);
        shaded.material.reflectance *= sqrt(left);
    }
    return shaded;
}
