//! Glyphs as pictures, packed into textures.

use bevy::platform::collections::HashMap;
use bevy_egui::egui::{
    self, Color32, ColorImage, Rect, TextureHandle, TextureOptions, Vec2, pos2, vec2,
};
use cosmic_text::{CacheKey, CacheKeyFlags, FontSystem, SwashCache, SwashContent, Weight, fontdb};
use image::{GrayImage, imageops};
use unifont_bitmap::Unifont;

/// Small, as a page is uploaded whole whenever a glyph is added to it.
const PAGE: usize = 512;
const MAX_PAGES: usize = 32;
/// The last resort's glyphs are this many dots high, and reach this many below the baseline.
const DOTS: u32 = 16;
const DOTS_BELOW: f32 = 2.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum GlyphSource {
    Font(fontdb::ID, u16, Weight),
    /// A character that no font here has, from GNU Unifont, which has them all.
    LastResort(char),
}

/// A glyph in a texture.
#[derive(Clone, Copy)]
pub(super) struct Sprite {
    pub texture: egui::TextureId,
    pub uv: Rect,
    /// In pixels from the pen.
    pub place: Rect,
    pub has_own_colour: bool,
}

pub(super) struct Atlas {
    context: egui::Context,
    pages: Vec<TextureHandle>,
    /// The next free spot of the last page, and the bottom of its row.
    cursor: [usize; 2],
    row_bottom: usize,
    /// By source, size in half pixels and pen position in quarter pixels.
    sprites: HashMap<(GlyphSource, u16, u8), Option<Sprite>>,
    rasteriser: SwashCache,
    last_resort: Box<Unifont>,
}

impl Atlas {
    pub fn new() -> Self {
        Self {
            context: egui::Context::default(),
            pages: Vec::new(),
            cursor: [0; 2],
            row_bottom: 0,
            sprites: HashMap::new(),
            rasteriser: SwashCache::new(),
            last_resort: Unifont::open().into(),
        }
    }

    /// Starts afresh if it has grown large, or its textures belong to another context.
    pub fn begin_frame(&mut self, context: &egui::Context) {
        if self.pages.len() > MAX_PAGES || self.context != *context {
            self.context = context.clone();
            self.pages.clear();
            self.sprites.clear();
        }
    }

    /// In ems.
    pub fn last_resort_width(&mut self, character: char) -> f32 {
        if self.last_resort.load_bitmap(character.into()).is_wide() {
            1.0
        } else {
            0.5
        }
    }

    /// The glyph at `size` pixels, for a pen that is `fraction` of a pixel to the right.
    pub fn sprite(
        &mut self,
        fonts: &mut FontSystem,
        source: GlyphSource,
        size: f32,
        fraction: f32,
    ) -> Option<Sprite> {
        let key = (source, (size * 2.0).round() as u16, (fraction * 4.0) as u8);
        if let Some(sprite) = self.sprites.get(&key) {
            return *sprite;
        }
        let picture = self.rasterise(
            fonts,
            source,
            f32::from(key.1) / 2.0,
            f32::from(key.2) / 4.0,
        );
        let sprite = picture.and_then(|(picture, corner, has_own_colour)| {
            let place = Rect::from_min_size(corner.to_pos2(), picture.source_size);
            let (texture, uv) = self.pack(picture)?;
            Some(Sprite {
                texture,
                uv,
                place,
                has_own_colour,
            })
        });
        *self.sprites.entry(key).or_insert(sprite)
    }

    /// Its picture, where the top left of that lies from the pen, and whether it is in colour.
    pub fn rasterise(
        &mut self,
        fonts: &mut FontSystem,
        source: GlyphSource,
        size: f32,
        fraction: f32,
    ) -> Option<(ColorImage, Vec2, bool)> {
        let mask = |size, coverage: &[u8]| {
            ColorImage::new(size, coverage.iter().map(|&it| ink(it)).collect())
        };
        if size > PAGE as f32 {
            return None;
        }
        match source {
            GlyphSource::Font(font, glyph, weight) => {
                let (key, ..) = CacheKey::new(
                    font,
                    glyph,
                    size,
                    (fraction, 0.0),
                    weight,
                    CacheKeyFlags::DISABLE_HINTING,
                );
                let image = self
                    .rasteriser
                    .get_image_uncached(fonts, key)
                    .filter(|it| !it.data.is_empty())?;
                let (place, is_colour) = (image.placement, image.content != SwashContent::Mask);
                let size = [place.width as usize, place.height as usize];
                let picture = match is_colour {
                    true => ColorImage::from_rgba_unmultiplied(size, &image.data),
                    false => mask(size, &image.data),
                };
                Some((
                    picture,
                    vec2(place.left as f32, -place.top as f32),
                    is_colour,
                ))
            }
            GlyphSource::LastResort(character) => {
                let bitmap = self.last_resort.load_bitmap(character.into());
                let (width, bytes) = (bitmap.get_dimensions::<u32>().0, bitmap.get_bytes());
                let dot = |x: u32, y: u32| {
                    (bytes[((y * width + x) / 8) as usize] >> (7 - x % 8) & 1) * 255
                };
                let dots = GrayImage::from_fn(width, DOTS, |x, y| [dot(x, y)].into());
                let scaled = |dots: u32| (dots as f32 * size / DOTS as f32).round().max(1.0) as u32;
                let smooth =
                    imageops::resize(&dots, scaled(width), scaled(DOTS), imageops::CatmullRom);
                let top = (size * (DOTS_BELOW / DOTS as f32 - 1.0)).round();
                Some((
                    mask([smooth.width() as usize, smooth.height() as usize], &smooth),
                    vec2(0.0, top),
                    false,
                ))
            }
        }
    }

    fn pack(&mut self, picture: ColorImage) -> Option<(egui::TextureId, Rect)> {
        let [width, height] = picture.size;
        if width.max(height) > PAGE {
            return None;
        }
        if self.cursor[0] + width > PAGE {
            self.cursor = [0, self.row_bottom];
        }
        if self.pages.is_empty() || self.cursor[1] + height > PAGE {
            let blank = ColorImage::filled([PAGE; 2], Color32::TRANSPARENT);
            self.pages.push(self.context.load_texture(
                "viewer glyphs",
                blank,
                TextureOptions::NEAREST,
            ));
            (self.cursor, self.row_bottom) = ([0; 2], 0);
        }
        let ([x, y], page) = (self.cursor, self.pages.last_mut()?);
        let uv = Rect::from_min_size(pos2(x as f32, y as f32), picture.source_size) / PAGE as f32;
        page.set_partial([x, y], picture, TextureOptions::NEAREST);
        (self.cursor[0], self.row_bottom) = (x + width + 1, self.row_bottom.max(y + height + 1));
        Some((page.id(), uv))
    }
}

/// Bevy blends in linear light, which would make dark text thin. This alpha gives it the weight
/// that light text has.
fn ink(coverage: u8) -> Color32 {
    let clear = 1.0 - f32::from(coverage) / 255.0;
    Color32::from_rgba_premultiplied(
        coverage,
        coverage,
        coverage,
        (255.0 * (1.0 - clear * clear)).round() as u8,
    )
}
