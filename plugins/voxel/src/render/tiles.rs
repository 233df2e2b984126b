//! Tiles, from PNG files to one array texture.

use std::{collections::BTreeMap, fs, io::Cursor, path::PathBuf};

use bevy::{
    asset::RenderAssetUsages,
    image::{ImageSampler, ImageSamplerDescriptor},
    prelude::*,
    render::render_resource::{
        Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
    },
};
use image::{ImageFormat, ImageReader, Limits, RgbaImage, imageops};

use crate::{Blocks, mesh::Face};

const MAX_SIDE: u32 = 256;
/// One layer fewer than every desktop GPU offers: the first is plain white.
const MAX_TILES: usize = 2047;

macro_rules! built_in {
    ($($name:literal)*) => {
        &[$(($name, include_bytes!(concat!("../../content/tiles/", $name, ".png")))),*]
    };
}
const BUILT_IN: &[(&str, &[u8])] = built_in! {
    "bedrock" "brick" "coal_ore" "cobblestone" "diamond_ore" "dirt" "glass" "glowstone" "gold_ore"
    "grass_side" "grass_top" "iron_ore" "leaves" "log_end" "log_side" "planks" "sand" "stone"
    "table_side" "table_top" "water" "chest_front" "chest_side" "chest_top" "door_lower"
    "door_upper" "red_flower" "tall_grass" "torch" "yellow_flower"
};

/// A tile is missing or is not a square PNG of up to 256 pixels.
#[derive(thiserror::Error, Debug, Clone, PartialEq, Eq)]
#[error("the tile `{name}` of the block `{block}` {cause}")]
pub struct TileError {
    /// The tile's name.
    pub name: String,
    /// The key of a block that uses it.
    pub block: String,
    /// What is wrong.
    pub cause: String,
}

/// The decoded tiles of a set of blocks. Smaller ones are scaled up to the largest.
#[derive(Resource, Debug, Default, Clone)]
pub struct TileSet(BTreeMap<String, RgbaImage>);

impl TileSet {
    /// Reads each tile that `blocks` name: `NAME.png` in their [`Blocks::tile_folder`], or else the
    /// built-in tile of that name.
    pub fn load(blocks: &Blocks) -> Result<Self, TileError> {
        Self::load_with(blocks, &[])
    }

    /// Like [`Self::load`], but looks first in `embedded`, which pairs names with PNG bytes.
    pub fn load_with(blocks: &Blocks, embedded: &[(&str, &[u8])]) -> Result<Self, TileError> {
        let (tiles, errors) = Self::load_the_good(blocks, embedded);
        errors.into_iter().next().map_or(Ok(tiles), Err)
    }

    pub(super) fn load_the_good(
        blocks: &Blocks,
        embedded: &[(&str, &[u8])],
    ) -> (Self, Vec<TileError>) {
        let files = files_by_lower_case_name(blocks);
        let find = |list: &[(&str, &[u8])], name: &str| {
            let (_, bytes) = list.iter().find(|(it, _)| *it == name)?;
            Some(decode(ImageReader::new(Cursor::new(bytes))))
        };
        let read = |name: &str| {
            let file = format!("{}.png", name.to_lowercase().trim_end_matches(".png"));
            let path = files.get(&file)?;
            let reader = ImageReader::open(path).map_err(|it| format!("cannot be read: {it}"));
            Some(
                reader
                    .and_then(decode)
                    .map_err(|cause| format!("({}) {cause}", path.display())),
            )
        };
        let missing = |name: &str| match blocks.tile_folder() {
            Some(folder) => format!("is not built in, nor at {}/{name}.png", folder.display()),
            None => "is neither built in nor embedded".to_owned(),
        };

        let (mut tiles, mut errors) = (BTreeMap::new(), Vec::new());
        for (_, block) in blocks.iter() {
            for name in Face::ALL.into_iter().filter_map(|face| block.tile(face)) {
                if tiles.contains_key(name) {
                    continue;
                }
                let tile = match tiles.len() {
                    MAX_TILES.. => Err(format!("is past the limit of {MAX_TILES} tiles")),
                    _ => (find(embedded, name).or_else(|| read(name)))
                        .or_else(|| find(BUILT_IN, name))
                        .unwrap_or_else(|| Err(missing(name))),
                };
                match tile {
                    Ok(tile) => drop(tiles.insert(name.to_owned(), tile)),
                    Err(cause) => errors.push(TileError {
                        name: name.into(),
                        block: block.key.clone(),
                        cause,
                    }),
                }
            }
        }
        errors.dedup();
        (Self(tiles), errors)
    }

    /// The tile called `name`, as an image for a user interface or a mesh.
    pub fn image(&self, name: &str) -> Option<Image> {
        let mut image = Image::from_dynamic(self.0.get(name)?.clone().into(), true, default());
        image.sampler = ImageSampler::nearest();
        Some(image)
    }

    pub(super) fn get(&self, name: &str) -> Option<&RgbaImage> {
        self.0.get(name)
    }

    /// Each tile's layer in [`Self::array_texture`].
    pub(super) fn layers(&self) -> BTreeMap<&str, u32> {
        self.0.keys().map(String::as_str).zip(1..).collect()
    }

    /// A white layer and then every tile, each with all its mip levels.
    pub(super) fn array_texture(&self) -> Image {
        let largest = self.0.values().map(RgbaImage::width).max();
        let side = largest.unwrap_or(1).next_power_of_two();
        let white = RgbaImage::from_pixel(1, 1, [255; 4].into());
        let mut bytes = Vec::new();
        for tile in [&white].into_iter().chain(self.0.values()) {
            let tile = imageops::resize(tile, side, side, imageops::Nearest);
            let texels = tile.pixels().map(|it| Srgba::from_u8_array(it.0).into());
            append_mips(texels.collect(), side as usize, &mut bytes);
        }

        let size = Extent3d {
            width: side,
            height: side,
            depth_or_array_layers: self.0.len() as u32 + 1,
        };
        let (format, usage) = (
            TextureFormat::Rgba8UnormSrgb,
            RenderAssetUsages::RENDER_WORLD,
        );
        let mut image = Image::new_uninit(size, TextureDimension::D2, format, usage);
        image.data = Some(bytes);
        image.texture_descriptor.mip_level_count = side.ilog2() + 1;
        image.texture_view_descriptor = Some(TextureViewDescriptor {
            dimension: Some(TextureViewDimension::D2Array),
            ..default()
        });
        image.sampler = ImageSampler::Descriptor(ImageSamplerDescriptor {
            anisotropy_clamp: 8,
            ..ImageSamplerDescriptor::linear()
        });
        image
    }
}

/// Some systems ignore case and some do not; a game should find its tiles on both.
fn files_by_lower_case_name(blocks: &Blocks) -> BTreeMap<String, PathBuf> {
    let entries = blocks.tile_folder().and_then(|it| fs::read_dir(it).ok());
    (entries.into_iter().flatten().flatten())
        .map(|entry| {
            (
                entry.file_name().to_string_lossy().to_lowercase(),
                entry.path(),
            )
        })
        .collect()
}

fn decode<R: std::io::BufRead + std::io::Seek>(
    mut reader: ImageReader<R>,
) -> Result<RgbaImage, String> {
    let mut limits = Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
    reader.limits(limits);
    reader.set_format(ImageFormat::Png);
    let tile = (reader.decode())
        .map_err(|error| format!("is not a PNG of up to {MAX_SIDE} pixels a side: {error}"))?;
    if tile.width() != tile.height() {
        return Err(format!("is {}×{}, not square", tile.width(), tile.height()));
    }
    Ok(tile.into_rgba8())
}

/// Halves the tile down to one texel, weighting by alpha so that holes do not darken leaves.
pub(super) fn append_mips(mut texels: Vec<LinearRgba>, mut side: usize, bytes: &mut Vec<u8>) {
    let whole = mean(&texels);
    loop {
        // Filtering reaches into holes, so they take the tile's own colour.
        let filled = texels.iter().map(|&it| {
            if it.alpha > 0.0 {
                it
            } else {
                whole.with_alpha(0.0)
            }
        });
        bytes.extend(filled.flat_map(|it| Srgba::from(it).to_u8_array()));
        if side == 1 {
            return;
        }
        let half = side / 2;
        let corners = (0..half * half).map(|at| at / half * 2 * side + at % half * 2);
        let halved = corners.map(|at| mean(&[0, 1, side, side + 1].map(|step| texels[at + step])));
        (texels, side) = (halved.collect(), half);
    }
}

pub(super) fn mean(texels: &[LinearRgba]) -> LinearRgba {
    let coverage: f32 = texels.iter().map(|it| it.alpha).sum();
    let colour: Vec3 = texels.iter().map(|it| it.to_vec3() * it.alpha).sum();
    LinearRgba::from_vec4((colour / coverage.max(1e-6)).extend(coverage / texels.len() as f32))
}
