//! A block drawn as a small cube, from the same tiles as the terrain.

use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use playfield::{prelude::*, voxel::Block};

const SIDE: u32 = 96;

/// A face of the icon: its tile's top left corner and its two edges, across an icon one unit wide;
/// which of the block's tiles it shows; and how bright it is.
struct IconFace(Vec2, Mat2, usize, f32);

const fn face(corner: [f32; 2], edges: [f32; 4], tile: usize, shade: f32) -> IconFace {
    IconFace(
        Vec2::from_array(corner),
        Mat2::from_cols_array(&edges),
        tile,
        shade,
    )
}

const FACES: [IconFace; 3] = [
    face([0.5, 0.0], [0.44, 0.23, -0.44, 0.23], 0, 1.0),
    face([0.06, 0.23], [0.44, 0.23, 0.0, 0.54], 1, 0.65),
    face([0.5, 0.46], [0.44, -0.23, 0.0, 0.54], 1, 0.4),
];

pub(super) fn draw(block: &Block, tiles: &TileSet) -> Image {
    let tiles = block.tiles.faces().map(|name| tiles.image(name?));
    let colour_on = |&IconFace(corner, edges, tile, shade): &IconFace, point: Vec2| {
        let within = edges.inverse() * (point - corner);
        if within.min_element() < 0.0 || within.max_element() >= 1.0 {
            return None;
        }
        let texel = tiles[tile].as_ref().and_then(|tile| {
            let at = (within * tile.size_f32()).as_uvec2();
            tile.get_color_at(at.x, at.y).ok()
        });
        let colour = texel.map_or(block.colour.into(), LinearRgba::from);
        Some(Srgba::from((colour * shade).with_alpha(colour.alpha)))
    };
    let pixels = (0..SIDE * SIDE).flat_map(|at| {
        let point = (UVec2::new(at % SIDE, at / SIDE).as_vec2() + 0.5) / SIDE as f32;
        let colour = FACES.iter().find_map(|face| colour_on(face, point));
        colour.unwrap_or(Srgba::NONE).to_u8_array()
    });
    let size = Extent3d {
        width: SIDE,
        height: SIDE,
        ..default()
    };
    let (format, usage) = (
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::RENDER_WORLD,
    );
    Image::new(size, TextureDimension::D2, pixels.collect(), format, usage)
}
