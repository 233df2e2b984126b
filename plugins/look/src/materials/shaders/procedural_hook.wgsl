// `ProceduralSurface::parameters` fills the parameters.

#import bevy_pbr::pbr_types::PbrInput
#import playfield_surface::chosen::this_mesh
#import playfield_look::{
    baked::{baked_shade, occluded},
    patterns::{Spot, layer, set_seed},
    substances::{bare, coat_of},
    wear::{Exposure, worn},
}

const PLAIN = 10u;

const TINTED = 1u;
const TURNED = 2u;
const IN_WORLD = 4u;

// The directions along, across and into the face of a box that `normal` is nearest to.
fn face_axes(normal: vec3<f32>, is_turned: bool) -> mat3x3<f32> {
    // The bias keeps a face at exactly 45 degrees from flickering between two sides.
    let lean = abs(normal) * vec3(1.0, 1.02, 1.01);
    var axes = mat3x3(vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0));
    if lean.y > max(lean.x, lean.z) {
        axes = mat3x3(axes[0], axes[2], axes[1]);
    } else if lean.x > lean.z {
        axes = mat3x3(axes[2], axes[1], axes[0]);
    }
    if is_turned {
        axes = mat3x3(axes[1], axes[0], axes[2]);
    }
    return axes;
}

// Keeps an axis that is scaled to nothing from spoiling the others.
fn direction(axis: vec4<f32>) -> vec3<f32> {
    return axis.xyz / max(length(axis.xyz), 1e-12);
}

fn material(surface: PbrInput, parameters: mat4x4<f32>) -> PbrInput {
    let flags = u32(parameters[0].y);
    set_seed(u32(parameters[0].z));

    // The mesh's own axes without their scale, so that a brick is as large on any wall.
    var frame = mat3x3(vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0));
    var position = surface.world_position.xyz;
    if (flags & IN_WORLD) == 0u {
        let mesh = this_mesh.world_from_local;
        frame = mat3x3(direction(mesh[0]), direction(mesh[1]), direction(mesh[2]));
        position -= mesh[3].xyz;
    }
    let normal = normalize(surface.world_normal);
    let axes = face_axes(normal * frame, (flags & TURNED) != 0u);

    var spot: Spot;
    spot.place = position * frame / parameters[0].w;
    spot.flat_place = spot.place * axes;
    let rightwards = dpdx(spot.place) * axes;
    let downwards = dpdy(spot.place) * axes;
    spot.extent = sqrt(rightwards.xy * rightwards.xy + downwards.xy * downwards.xy);
    // At a grazing angle a pixel is a sliver, and its whole length would blur away too much.
    let sides = vec2(length(rightwards), length(downwards));
    spot.blur = max(max(sqrt(sides.x * sides.y), max(sides.x, sides.y) * 0.6), 1e-6);
    spot.is_level = abs((normal * frame).y) > 0.7;
    spot.broad = layer(spot, 0.23);
    spot.blotch = layer(spot, 1.3);
    spot.mottle = layer(spot, 5.9);
    spot.fleck = layer(spot, 23.0);
    spot.grit = layer(spot, 79.0);
    spot.dust = layer(spot, 240.0);

    let shade = baked_shade();
    let exposure = Exposure(
        saturate(shade.x + max(-shade.y, 0.0) * 0.3),
        max(shade.y, 0.0),
        abs(surface.world_position.y - parameters[3].y),
        1.0 - smoothstep(0.5, 0.9, abs(normal.y)),
        vec3(0.0, 1.0, 0.0) * frame,
    );
    let given = surface.material;
    var own = bare(select(parameters[1].rgb, given.base_color.rgb, (flags & TINTED) != 0u), given.perceptual_roughness);
    own.metallic = given.metallic;
    own.core_metallic = given.metallic;
    let fresh = coat_of(u32(parameters[0].x), spot, own, parameters[2].x);
    let coat = worn(fresh, spot, exposure, parameters[2], parameters[3].x);

    var out = occluded(surface);
    out.material.base_color = vec4(saturate(coat.colour), given.base_color.a);
    out.material.perceptual_roughness = saturate(coat.roughness);
    out.material.metallic = coat.metallic;
    // A rough, pitted surface hides much of its own sheen.
    out.material.reflectance *= 1.0 - 0.45 * smoothstep(0.6, 0.9, coat.roughness) * f32(u32(parameters[0].x) != PLAIN);
    out.specular_occlusion *= 1.0 - coat.hollow * 0.7;
    out.diffuse_occlusion *= 1.0 - coat.hollow * 0.4;
    let slope = frame * (coat.slope + axes * vec3(coat.flat_slope, 0.0)) * parameters[1].w;
    out.N = normalize(surface.N - slope + surface.N * dot(slope, surface.N));
    return out;
}
