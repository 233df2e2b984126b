//! A picture of a block's model, drawn on the CPU.

use std::f32::consts::{FRAC_PI_4, FRAC_PI_6};

use bevy::prelude::*;
use image::RgbaImage;

use super::{TileSet, models::Model, tiles::mean};
use crate::{BlockId, Blocks, Pass, Shape};

const SIDE: u32 = 64;
/// Two samples each way in a pixel smooth the slanting edges.
const SAMPLES: u32 = SIDE * 2;
/// A model no deeper than this is pictured from the front.
const THIN: f32 = 0.25;
/// The brightness of the right side, the top and the front, when seen from a corner.
const SHADES: Vec3 = Vec3::new(0.4, 1.0, 0.65);

/// The picture of [`BlockModels::icon`](super::BlockModels::icon), for any state.
pub fn block_icon(blocks: &Blocks, tiles: &TileSet, block: BlockId) -> Image {
    let (model, block) = (Model::new(blocks, tiles, block), &blocks[block]);
    let from_corner = Mat3::from_rotation_x(FRAC_PI_6) * Mat3::from_rotation_y(-FRAC_PI_4) / 1.6;
    let (view, shades) = match block.shape {
        Shape::Cross => (Mat3::from_rotation_y(FRAC_PI_4), Vec3::ONE),
        _ if model.size.z <= THIN => (Mat3::IDENTITY, Vec3::ONE),
        _ => (from_corner, SHADES),
    };

    let mut samples = vec![(f32::MIN, LinearRgba::NONE); (SAMPLES * SAMPLES) as usize];
    for &(patch, tile) in &model.patches {
        let (origin, [u, v]) = (view * patch.origin, patch.edges.map(|edge| view * edge));
        let on_screen = Mat2::from_cols(u.xy(), v.xy());
        if on_screen.determinant() < 1e-5 {
            continue;
        }
        let (to_patch, tile) = (on_screen.inverse(), &model.tiles[tile]);
        let to_tile = Mat2::from_cols(patch.tile_edges[0], patch.tile_edges[1]);
        let shade = (patch.normal * patch.normal).dot(shades);
        let texels: Vec<_> = (tile.pixels())
            .map(|it| LinearRgba::from(Srgba::from_u8_array(it.0)))
            .collect();
        for (sample, at) in samples.iter_mut().zip(0..) {
            let point = (UVec2::new(at % SAMPLES, at / SAMPLES).as_vec2() + 0.5) / SAMPLES as f32;
            let within = to_patch * (Vec2::new(point.x - 0.5, 0.5 - point.y) - origin.xy());
            let nearness = origin.z + within.dot(Vec2::new(u.z, v.z));
            if within.min_element() < 0.0 || within.max_element() > 1.0 || nearness < sample.0 {
                continue;
            }
            let texel = (patch.tile_origin + to_tile * within) * tile.width() as f32;
            let texel = texel.as_uvec2().min(UVec2::splat(tile.width() - 1));
            let colour = texels[(texel.y * tile.width() + texel.x) as usize];
            let alpha = match block.pass {
                Pass::Cutout if colour.alpha < 0.5 => continue,
                Pass::Blended => colour.alpha,
                _ => 1.0,
            };
            *sample = (nearness, (colour * shade).with_alpha(alpha));
        }
    }

    let picture = RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        let first = y * 2 * SAMPLES + x * 2;
        let four = [0, 1, SAMPLES, SAMPLES + 1].map(|step| samples[(first + step) as usize].1);
        Srgba::from(mean(&four)).to_u8_array().into()
    });
    Image::from_dynamic(picture.into(), true, default())
}
