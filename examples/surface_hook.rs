//! One hook lays snow on voxel terrain and on ordinary meshes, and leaves bare what is sheltered.
//! Try `--exec 'set ambience.snow 0.4'`.

use bevy::prelude::*;
use playfield::prelude::*;

const SNOW: &str = "
    #import bevy_pbr::pbr_types::PbrInput
    #import playfield_surface::facts::{facts, is_sheltered}

    fn material(surface: PbrInput, parameters: mat4x4<f32>) -> PbrInput {
        let position = surface.world_position.xyz;
        let drifts = sin(position.x * 0.9 + 2.0 * sin(position.z * 0.7)) * sin(position.z * 1.1);
        let depth = surface.world_normal.y * facts.snow + 0.12 * drifts;
        let exposed = f32(!is_sheltered(position + surface.world_normal * 0.1));
        let cover = smoothstep(0.38, 0.46, depth) * exposed * step(1.0, surface.material.base_color.a);

        var snowy = surface;
        snowy.material.base_color = mix(surface.material.base_color, vec4(0.8, 0.84, 0.9, 1.0), cover);
        snowy.material.perceptual_roughness = mix(surface.material.perceptual_roughness, 0.8, cover);
        snowy.material.metallic *= 1.0 - cover;
        return snowy;
    }";

fn main() -> AppExit {
    playfield::launch("Surface hook")
        .add_plugins((VoxelPlugin::default(), VoxelRenderPlugin))
        .add_surface_hook(SurfaceHook::new("snow", SNOW, &[HookStage::Material]))
        .insert_resource(Ambience {
            snow: 0.8,
            ..default()
        })
        .add_systems(Startup, spawn_scene)
        .run()
}

fn spawn_scene(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let middle = Vec3::new(20.0, 80.0, 36.0);
    let shapes = [
        meshes.add(Sphere::new(2.0)),
        meshes.add(Torus::new(1.0, 2.4)),
        meshes.add(Capsule3d::new(1.4, 1.8)),
    ];
    for (shape, place) in shapes.into_iter().zip([-1.0, 0.0, 1.0]) {
        commands.spawn((
            Mesh3d(shape),
            MeshMaterial3d(materials.add(Color::hsl(30.0 + 25.0 * place, 0.9, 0.45))),
            Transform::from_translation(middle + Vec3::new(-3.5, 0.0, 4.5) * place),
        ));
    }
    commands.spawn((
        OutdoorCamera,
        FreeFlight::default(),
        VoxelAnchor::default(),
        // Shelter is known only this many columns round an anchor.
        ObstacleAnchor { radius: 8 },
        Transform::from_xyz(34.0, 86.0, 46.0).looking_at(middle, Dir3::Y),
    ));
}
