//! Whether a station still looks as it did.

use std::path::Path;

use image::{RgbImage, imageops};

use crate::core::{commands::CommandError, screenshot::save_png};

/// Pictures are compared in this many cells across, which averages out a driver's own noise.
const CELLS_ACROSS: u32 = 32;
/// A cell has changed when a channel is further than this from before, of 255.
const CELL_TOLERANCE: u8 = 12;
/// The share of cells that may change.
const CHANGED_SHARE: f32 = 0.01;
/// A picture is blank when this share of its pixels is of one colour.
const BLANK_SHARE: f32 = 0.995;

pub(crate) fn record(
    picture: &RgbImage,
    folder: &Path,
    station: &str,
) -> Result<String, CommandError> {
    refuse_blank(picture, station)?;
    std::fs::create_dir_all(folder)
        .map_err(|error| format!("cannot make {}: {error}", folder.display()))?;
    let path = folder.join(format!("{station}.png"));
    save_png(picture, &path).map(|()| format!("wrote {}", path.display()))
}

/// A picture that differs is saved beside the one that it should have matched.
pub(crate) fn compare(
    picture: &RgbImage,
    folder: &Path,
    station: &str,
) -> Result<String, CommandError> {
    refuse_blank(picture, station)?;
    let path = folder.join(format!("{station}.png"));
    let before = image::open(&path)
        .map_err(|error| format!("cannot read {}: {error}", path.display()))?
        .into_rgb8();
    if before.dimensions() != picture.dimensions() {
        return Err(format!(
            "{} was recorded with --size {}x{}",
            path.display(),
            before.width(),
            before.height()
        )
        .into());
    }
    let percent = changed_share(&before, picture) * 100.0;
    if percent <= CHANGED_SHARE * 100.0 {
        return Ok(format!("{station} is as it was ({percent:.1}% differs)"));
    }
    let evidence = path.with_extension("new.png");
    save_png(picture, &evidence)?;
    Err(format!(
        "{station} has changed in {percent:.0}% of its picture; see {}",
        evidence.display()
    )
    .into())
}

fn refuse_blank(picture: &RgbImage, station: &str) -> Result<(), CommandError> {
    let mut pixels: Vec<_> = picture.pixels().map(|it| it.0).collect();
    pixels.sort_unstable();
    let usual = pixels[pixels.len() / 2];
    let alike = pixels.iter().filter(|it| distance(it, &usual) <= 3).count();
    match alike as f32 >= BLANK_SHARE * pixels.len() as f32 {
        true => Err(format!("{station} drew a blank frame").into()),
        false => Ok(()),
    }
}

fn changed_share(before: &RgbImage, after: &RgbImage) -> f32 {
    let rows = (CELLS_ACROSS * before.height()).div_ceil(before.width());
    let [before, after] = [before, after].map(|it| imageops::thumbnail(it, CELLS_ACROSS, rows));
    let changed = before
        .pixels()
        .zip(after.pixels())
        .filter(|(a, b)| distance(&a.0, &b.0) > CELL_TOLERANCE);
    changed.count() as f32 / (CELLS_ACROSS * rows) as f32
}

fn distance(a: &[u8; 3], b: &[u8; 3]) -> u8 {
    a.iter()
        .zip(b)
        .map(|(a, b)| a.abs_diff(*b))
        .max()
        .unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    fn scene(box_at: u32, noise: u8) -> RgbImage {
        RgbImage::from_fn(160, 90, |x, y| {
            match (box_at..box_at + 20).contains(&x) && (40..60).contains(&y) {
                true => Rgb([200, 40, 40]),
                false => Rgb([y as u8 + noise * ((x + y) % 2) as u8, 90, 160]),
            }
        })
    }

    #[test]
    fn noise_passes_and_a_moved_box_or_a_blank_frame_fails() {
        let folder = tempfile::tempdir().unwrap();
        let fault = |picture| compare(&picture, folder.path(), "box").err().map(|it| it.0);
        assert!(fault(scene(30, 0)).unwrap().contains("cannot read"));
        record(&scene(30, 0), folder.path(), "box").unwrap();
        assert_eq!(fault(scene(30, 20)), None);
        assert!(fault(scene(40, 0)).unwrap().contains("box has changed"));
        assert!(folder.path().join("box.new.png").exists());
        assert_eq!(
            fault(RgbImage::new(160, 90)).unwrap(),
            "box drew a blank frame"
        );
    }
}
