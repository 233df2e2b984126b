//! Draws a scene without a window.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy::{
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    prelude::*,
};
use image::RgbImage;
use playfield::{Launch, prelude::*};

pub const BACKGROUND: [u8; 3] = [255, 0, 255];

/// Some drivers crash when two threads open devices at once.
pub fn turn_at_the_gpu() -> MutexGuard<'static, ()> {
    static GPU: Mutex<()> = Mutex::new(());
    GPU.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether the app that `setup` makes ends well.
pub fn run(launch: Launch, setup: impl FnOnce(&mut App)) -> bool {
    let _turn = turn_at_the_gpu();
    let mut app = launch.app("").unwrap();
    app.insert_resource(ClearColor(Srgba::from_u8_array_no_alpha(BACKGROUND).into()));
    setup(&mut app);
    app.run().is_success()
}

/// The picture of the scene that `setup` makes, or `None` if the app failed.
pub fn try_draw(size: UVec2, frames: u32, setup: impl FnOnce(&mut App)) -> Option<RgbImage> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("picture.png");
    let launch = Launch {
        capture: Some(path.clone()),
        frames,
        size,
        ..default()
    };
    run(launch, setup).then(|| image::open(path).unwrap().into_rgb8())
}

#[track_caller]
pub fn draw(size: UVec2, frames: u32, setup: impl FnOnce(&mut App)) -> RgbImage {
    try_draw(size, frames, setup).expect("the scene is drawn")
}

/// A camera that shows what shaders wrote, with the terrain `radius` columns round it.
pub fn plain_camera(radius: u32) -> impl Bundle {
    let anchor = VoxelAnchor {
        radius: Some(radius),
    };
    (
        Camera3d::default(),
        Tonemapping::None,
        DebandDither::Disabled,
        Msaa::Off,
        anchor,
    )
}
