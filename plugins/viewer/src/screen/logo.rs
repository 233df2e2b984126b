//! The picture on the arena's floor.

use std::{
    fs,
    io::{self, Cursor, Read},
    path::Path,
    sync::Mutex,
};

use bevy::prelude::*;
use bevy_egui::egui::{self, ColorImage, TextureHandle, TextureOptions};
use image::{ImageDecoder, RgbaImage, codecs::png::PngDecoder, imageops};
use playfield_core::{
    commands::{CommandError, Rest},
    files,
    prelude::*,
};

use super::canvas::Canvas;
use crate::{Studio, ViewerFolder, commands::path_of, studio::lock};

const MAX_BYTES: u64 = 32 << 20;
const MAX_SIDE: u32 = 8192;
/// A larger one is shrunk to this once read.
const KEPT_SIDE: u32 = 2048;
const FILE: &str = "logo.png";

pub(super) fn plugin(app: &mut App) {
    let spec = CommandSpec::new(
        "viewer.logo [FILE]",
        "Stores a PNG as the arena's logo, or clears it",
    );
    app.init_resource::<Logo>()
        .add_command(spec.for_owner(), choose)
        .add_systems(Startup, load.run_if(resource_exists::<ViewerFolder>));
}

#[derive(Resource, Default)]
pub(super) struct Logo {
    /// Premultiplied, so that shrinking it leaves no fringe.
    picture: Option<RgbaImage>,
    /// egui has no mipmaps, so it is shrunk to near the size at which it is drawn.
    texture: Mutex<Option<(u32, egui::Context, TextureHandle)>>,
}

impl Logo {
    pub fn is_set(&self) -> bool {
        self.picture.is_some()
    }

    /// Draws it in the middle of `floor`, with its long side `share` of the floor's short one.
    pub fn draw(&self, canvas: &Canvas, floor: egui::Rect, share: f32) {
        let Some(picture) = &self.picture else {
            return;
        };
        let shape = egui::vec2(picture.width() as f32, picture.height() as f32);
        let size = shape / shape.max_elem() * floor.size().min_elem() * share;
        let side = ((size.max_elem() * canvas.density()) as u32)
            .min(KEPT_SIDE)
            .next_power_of_two();
        let mut cached = lock(&self.texture);
        cached.take_if(|it| it.0 != side || it.1 != *canvas.context());
        let (.., texture) = cached.get_or_insert_with(|| {
            let small = shrunk(picture, side);
            let image = ColorImage::from_rgba_premultiplied(
                [small.width() as usize, small.height() as usize],
                &small,
            );
            (
                side,
                canvas.context().clone(),
                canvas
                    .context()
                    .load_texture("viewer logo", image, TextureOptions::LINEAR),
            )
        });
        canvas.picture(
            texture.id(),
            egui::Rect::from_center_size(floor.center(), size),
            egui::Vec2::ONE,
        );
    }
}

fn shrunk(picture: &RgbaImage, side: u32) -> RgbaImage {
    let long = picture.width().max(picture.height());
    let [width, height] =
        [picture.width(), picture.height()].map(|it| (it * side.min(long) / long).max(1));
    imageops::thumbnail(picture, width, height)
}

/// The logo in a file, and the file's bytes.
fn read(path: &Path) -> Result<(Logo, Vec<u8>), CommandError> {
    let read = || -> Result<_, CommandError> {
        let mut bytes = Vec::new();
        if fs::File::open(path)?
            .take(MAX_BYTES + 1)
            .read_to_end(&mut bytes)? as u64
            > MAX_BYTES
        {
            return Err(format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20).into());
        }
        let decoder = PngDecoder::new(Cursor::new(&bytes))
            .map_err(|it| format!("it is not a PNG picture ({it})"))?;
        let (width, height) = decoder.dimensions();
        if width.max(height) > MAX_SIDE {
            return Err(format!(
                "{width} × {height} is larger than the limit of {MAX_SIDE} pixels a side"
            )
            .into());
        }
        let mut picture = image::DynamicImage::from_decoder(decoder)?.into_rgba8();
        for image::Rgba(pixel) in picture.pixels_mut() {
            *pixel = egui::Color32::from_rgba_unmultiplied(pixel[0], pixel[1], pixel[2], pixel[3])
                .to_array();
        }
        Ok((
            Logo {
                picture: Some(shrunk(&picture, KEPT_SIDE)),
                ..default()
            },
            bytes,
        ))
    };
    read().map_err(|cause| format!("Cannot use {} as the logo: {}", path.display(), cause.0).into())
}

fn load(folder: Res<ViewerFolder>, studio: Res<Studio>, mut logo: ResMut<Logo>) {
    let path = folder.0.join(FILE);
    match path.exists().then(|| read(&path)) {
        Some(Ok((stored, _))) => *logo = stored,
        Some(Err(error)) => studio.complain(error.0),
        None => {}
    }
}

fn choose(
    In(call): In<Call<(Option<Rest>,)>>,
    folder: Option<Res<ViewerFolder>>,
    mut logo: ResMut<Logo>,
) -> CommandResult {
    let chosen = call.arguments.0.map(|it| read(&path_of(&it))).transpose()?;
    if let Some(folder) = folder {
        let path = folder.0.join(FILE);
        let stored: io::Result<()> = match &chosen {
            Some((_, bytes)) => {
                fs::create_dir_all(&folder.0).and_then(|()| files::replace(&path, bytes))
            }
            None if path.exists() => fs::remove_file(&path),
            None => Ok(()),
        };
        stored.map_err(|error| format!("Cannot write {}: {error}", path.display()))?;
    }
    *logo = chosen.map(|it| it.0).unwrap_or_default();
    Ok(Reply::done(if logo.is_set() {
        "The logo is set"
    } else {
        "The logo is cleared"
    }))
}
