// Cuts what a screen emits into lines and coloured stripes, without changing its mean.

#import bevy_pbr::pbr_types::PbrInput
#import bevy_render::maths::PI_2
#import playfield_surface::chosen::this_mesh

fn too_fine(per_pixel: f32) -> f32 {
    return smoothstep(0.28, 0.42, per_pixel);
}

// A wave of period 1 that fades before it is too fine for the pixels, where it would make moiré.
fn wave(phase: vec3<f32>, per_pixel: f32) -> vec3<f32> {
    return cos(phase * PI_2) * (1.0 - too_fine(per_pixel));
}

// A tube is known by its lines, so from further off it shows a half and then a quarter as many.
fn scan_lines(row: f32, per_pixel: f32) -> vec3<f32> {
    var lines = vec3(0.0);
    var left = 1.0;
    for (var merged = 1.0; merged < 5.0; merged *= 2.0) {
        lines += left * wave(vec3(row / merged - 0.5), per_pixel / merged) / sqrt(merged);
        left *= too_fine(per_pixel / merged);
    }
    return lines;
}

fn material(surface: PbrInput, parameters: mat4x4<f32>) -> PbrInput {
    let uv = this_mesh.second_uv;
    let place = uv * parameters[0].xy;
    let per_pixel = fwidth(place);
    let stripes = wave(place.x - vec3(1.0, 3.0, 5.0) / 6.0, per_pixel.x);
    let off_centre = abs(uv * 2.0 - 1.0);

    // A tube has soft lines and dark round corners.
    let corner = length(max(off_centre - 0.86, vec2(0.0))) / 0.14;
    let dimming = (1.0 - smoothstep(0.7, 1.0, corner)) * (1.15 - 0.35 * dot(off_centre, off_centre));
    let tube = (1.0 + 0.55 * stripes) * (1.0 + 0.75 * scan_lines(place.y, per_pixel.y)) * dimming;

    // A panel has thin gaps between its rows, and fades when it is seen from the side.
    let rows = wave(vec3(place.y - 0.5), per_pixel.y);
    let gaps = 1.0 + 0.4 * rows - 0.25 * wave(vec3(place.y * 2.0), per_pixel.y * 2.0);
    let panel = (1.0 + 0.9 * stripes) * gaps * mix(0.35, 1.0, sqrt(saturate(dot(surface.N, surface.V))));

    var out = surface;
    let emitted = surface.material.emissive;
    out.material.emissive = vec4(emitted.rgb * mix(panel, tube, parameters[0].z), emitted.a);
    return out;
}
