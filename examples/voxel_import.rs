//! A MagicaVoxel `.vox` or a Sponge `.schem` in a voxel world. Name a file, or drop one on the
//! window. Drag to orbit. The small lighthouse that circles it is an asset, drawn as a grid.
//! The commands `import`, `fill` and `undo` work too:
//! `-- --exec 'fill -40 4 -40 -30 20 -30 #ff8800'`.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use clap::Parser;
use playfield::{
    Launch,
    prelude::*,
    voxel::{EditError, import},
};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/models/lighthouse.vox");
const GROUND: i32 = 4;

#[derive(Parser)]
struct Flags {
    /// A .vox or .schem file
    #[arg(default_value = SAMPLE, hide_default_value = true)]
    file: PathBuf,
    #[command(flatten)]
    launch: Launch,
}

/// A model that waits for the ground under it to load.
#[derive(Resource)]
struct Next(VoxelModel);

fn main() -> Result<AppExit> {
    let flags = Flags::parse();
    let first = read(&flags.file)?;
    let grass = Blocks::default().id("grass")?;
    let lawn = move |canvas: &mut Canvas| canvas.layers(0..GROUND).as_flattened_mut().fill(grass);
    let voxels = VoxelPlugin::new(default(), lawn).with_height(512.try_into()?);
    let mut app = flags.launch.app("Import")?;
    app.add_plugins((voxels, VoxelRenderPlugin, VoxelAssetPlugin))
        .insert_resource(first)
        .add_systems(Startup, spawn_miniature)
        .add_systems(
            Update,
            (circle, read_dropped, place.run_if(resource_exists::<Next>)),
        );
    app.world_mut()
        .spawn((Name::new("Camera"), OutdoorCamera, OrbitCamera::default()));
    app.world_mut().spawn(VoxelAnchor::default());
    Ok(app.run())
}

fn spawn_miniature(assets: Res<AssetServer>, mut commands: Commands) {
    commands.spawn(GridFromAsset {
        model: assets.load("models/lighthouse.vox"),
        voxel_size: 0.25,
    });
}

fn circle(
    mut place: Single<&mut Transform, With<GridFromAsset>>,
    camera: Single<&OrbitCamera>,
    time: Res<Time>,
) {
    let turn = Quat::from_rotation_y(time.elapsed_secs() * 0.2 - 0.7);
    place.translation = camera.focus + turn * Vec3::new(0.0, 0.14, 0.4) * camera.distance;
    place.rotation = turn * Quat::from_rotation_z(0.2);
    place.scale = Vec3::splat(camera.distance / 90.0);
}

fn read(path: &Path) -> Result<Next, String> {
    let imported = import::load(path, &default(), &default())
        .map_err(|error| format!("cannot import {}: {error}", path.display()))?;
    if let Some(summary) = imported.unknown_summary() {
        println!("{summary}");
    }
    Ok(Next(imported.model))
}

fn read_dropped(
    mut drops: MessageReader<FileDragAndDrop>,
    mut world: ResMut<VoxelWorld>,
    mut commands: Commands,
) {
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop
            && let Ok(next) = read(path_buf).inspect_err(|error| error!("{error}"))
        {
            while world.undo().is_ok() {}
            commands.insert_resource(next);
        }
    }
}

fn place(
    next: Res<Next>,
    mut world: ResMut<VoxelWorld>,
    mut camera: Single<&mut OrbitCamera>,
    mut streaming: ResMut<StreamingSettings>,
    mut commands: Commands,
) {
    let size = next.0.size().as_vec3();
    let focus = Vec3::Y * (GROUND as f32 + size.y * 0.4);
    let eye = focus + Vec3::new(0.55, 0.45, 0.75) * (size.length() + 4.0);
    **camera = OrbitCamera::looking(eye, focus);
    streaming.view_distance = (size.length() as u32 / 8).clamp(12, 64);

    match world.place(&next.0, (size.as_ivec3() / -2).with_y(GROUND)) {
        Err(EditError::NotLoaded(_)) => return,
        Err(error) => error!("{error}"),
        Ok(placed) => println!("placed {} blocks", placed.blocks),
    }
    commands.remove_resource::<Next>();
}
