//! A tile as it is sent: heights as differences, each byte of a sample in a plane of its own, deflated.

use std::io::{Read, Write};

use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};

use super::{TILE_CELLS, Tile, Top, tile::TILE_AREA};
use crate::{Blocks, WorldHeight};

const PLANES: usize = size_of::<Top>();

/// The height that is expected of `cell`, from those before it.
fn forecast(tops: &[Top], cell: usize) -> u16 {
    let back = |steps| cell.checked_sub(steps).map_or(0, |it| tops[it].height);
    let above = back(TILE_CELLS as usize);
    match (cell % TILE_CELLS as usize, cell / TILE_CELLS as usize) {
        (0, _) => above,
        (_, 0) => back(1),
        _ => above.midpoint(back(1)),
    }
}

impl Tile {
    pub fn packed(&self) -> &[u8] {
        self.packed.get_or_init(|| {
            let mut planes = [[0; TILE_AREA]; PLANES];
            for (cell, top) in self.tops().iter().enumerate() {
                // The offset keeps the high byte of a small difference at zero.
                let height =
                    (top.height.wrapping_add(128)).wrapping_sub(forecast(self.tops(), cell));
                let words = [height, top.block.0, top.level, top.liquid.0].map(u16::to_le_bytes);
                for (plane, &byte) in planes.iter_mut().zip(words.as_flattened()) {
                    plane[cell] = byte;
                }
            }
            let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
            let packed = encoder
                .write_all(planes.as_flattened())
                .and_then(|()| encoder.finish());
            packed.expect("writing to memory cannot fail")
        })
    }

    /// `None` unless `bytes` are a whole tile of this world.
    pub fn unpack(bytes: &[u8], blocks: &Blocks, height: WorldHeight) -> Option<Self> {
        let mut planes = [[0; TILE_AREA]; PLANES];
        DeflateDecoder::new(bytes)
            .read_exact(planes.as_flattened_mut())
            .ok()?;
        let mut tops = [Top::default(); TILE_AREA];
        for cell in 0..TILE_AREA {
            let word =
                |at: usize| u16::from_le_bytes([planes[2 * at][cell], planes[2 * at + 1][cell]]);
            let mut top: Top = bytemuck::cast([0, 1, 2, 3].map(word));
            top.height = top
                .height
                .wrapping_add(forecast(&tops, cell))
                .wrapping_sub(128);
            blocks.get(top.block).and(blocks.get(top.liquid))?;
            tops[cell] =
                Some(top).filter(|it| i32::from(it.height.max(it.level)) <= height.blocks())?;
        }
        Some(Self::new(tops))
    }
}

#[cfg(test)]
mod tests {
    use playfield_core::Rng;

    use super::*;
    use crate::BlockId;

    #[test]
    fn a_tile_comes_back_whole_or_is_refused() {
        let (blocks, mut rng) = (Blocks::default(), Rng::new(4));
        let mut tops = [(); TILE_AREA].map(|()| Top {
            height: rng.range(0..=256) as u16,
            block: BlockId(rng.range(0..=20) as u16),
            level: rng.range(0..=256) as u16,
            liquid: BlockId(6),
        });
        let unpack = |bytes: &[u8]| {
            Tile::unpack(bytes, &blocks, WorldHeight::default()).map(|it| *it.tops())
        };
        let bytes = Tile::new(tops).packed().to_vec();
        assert_eq!(unpack(&bytes), Some(tops));
        assert_eq!(unpack(&bytes[..bytes.len() / 2]), None);
        tops[77].height = 257;
        assert_eq!(unpack(Tile::new(tops).packed()), None);
        (tops[77].height, tops[77].block) = (1, BlockId(u16::MAX));
        assert_eq!(unpack(Tile::new(tops).packed()), None);
    }
}
