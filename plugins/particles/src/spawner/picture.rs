//! Pictures as points.

use bevy::prelude::*;

use super::Shape;

/// A picture's file could not be read.
#[cfg(feature = "picture")]
#[derive(thiserror::Error, Debug)]
#[error("it is not a PNG or JPEG that can be read: {0}")]
pub struct PictureError(#[from] image::ImageError);

impl Shape {
    /// The pixels of a picture that are at least half opaque, in the XY plane, with its longer side
    /// `size` long. `pixel` gives the colour at a column and a row from the top.
    pub fn picture(pixels: UVec2, size: f32, mut pixel: impl FnMut(UVec2) -> Srgba) -> Self {
        let pitch = size / pixels.max_element().max(1) as f32;
        let all = (0..pixels.y).flat_map(|y| (0..pixels.x).map(move |x| UVec2::new(x, y)));
        let place = |at: UVec2| {
            ((at.as_vec2() + 0.5 - pixels.as_vec2() / 2.0) * Vec2::new(pitch, -pitch)).extend(0.0)
        };
        let points = all
            .map(|at| (place(at), pixel(at)))
            .filter(|(_, colour)| colour.alpha >= 0.5);
        Self::Points {
            points: points.collect(),
            jitter: pitch / 2.0,
        }
    }

    /// A PNG or JPEG file as a [`Self::picture`] of at most about `most` points, fitted into `bounds`.
    /// It may be up to 16,384 pixels a side, and 512 MiB once unpacked.
    #[cfg(feature = "picture")]
    pub fn from_file(bytes: &[u8], bounds: Vec2, most: u32) -> Result<Self, PictureError> {
        use image::{DynamicImage, GenericImageView, ImageDecoder, ImageReader};

        let (mut reader, mut limits) = (
            ImageReader::new(std::io::Cursor::new(bytes)),
            image::Limits::default(),
        );
        (limits.max_image_width, limits.max_image_height) = (Some(1 << 14), Some(1 << 14));
        reader.set_format(image::guess_format(bytes)?);
        reader.limits(limits.clone());
        let mut decoder = reader.into_decoder()?;
        limits.reserve(decoder.total_bytes())?;
        let orientation = decoder.orientation()?;
        let mut image = DynamicImage::from_decoder(decoder)?;
        image.apply_orientation(orientation);

        let whole = UVec2::from(image.dimensions()).as_vec2();
        let pixels = (whole * (most as f32 / whole.element_product()).sqrt().min(1.0))
            .ceil()
            .max(Vec2::ONE);
        let size = whole.max_element() * (bounds / whole).min_element();
        Ok(Self::picture(pixels.as_uvec2(), size, |at| {
            let UVec2 { x, y } = ((at.as_vec2() + 0.5) / pixels * whole).as_uvec2();
            Srgba::from_u8_array(image.get_pixel(x, y).0)
        }))
    }
}
