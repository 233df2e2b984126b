//! A column in as few bytes as possible, for sending. The format may change between releases.
//!
//! Each block is guessed from those below and beside it, and an arithmetic coder spends almost
//! nothing on a right guess.

use std::io;

use cabac::{
    CabacReader, CabacWriter,
    vp8::{VP8Context, VP8Reader, VP8Writer},
};

use crate::{
    BlockId, Blocks, Column, Section, WorldHeight,
    coords::{AREA, SIDE, VOLUME},
};

/// The bytes are not a column of this world.
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq, Eq)]
#[error("a column arrived malformed")]
pub struct MalformedColumn;

/// Compresses `column`.
pub fn encode(column: &Column) -> Vec<u8> {
    let (palette, sections) = (column.palette(), column.filled_sections());
    let mut index_of = vec![0; palette.last().map_or(0, |id| usize::from(id.0) + 1)];
    for (index, id) in palette.iter().enumerate() {
        index_of[usize::from(id.0)] = index as u16;
    }
    let mut cells = Vec::with_capacity(sections * VOLUME);
    for section in &column.sections()[..sections] {
        cells.extend(section.to_cells().map(|id| index_of[usize::from(id.0)]));
    }

    let mut bytes = postcard::to_stdvec(&(sections as u8, &palette)).unwrap_or_default();
    let written = VP8Writer::new(&mut bytes).and_then(|writer| {
        let mut model = Model::new(Writer(writer), palette.len());
        model.code(&mut cells)?;
        model.coder.0.finish()
    });
    written.expect("writing to a `Vec` cannot fail");
    bytes
}

/// The inverse of [`encode`].
pub fn decode(
    bytes: &[u8],
    blocks: &Blocks,
    height: WorldHeight,
) -> Result<Column, MalformedColumn> {
    let ((sections, palette), body) =
        postcard::take_from_bytes::<(u8, Vec<BlockId>)>(bytes).map_err(|_| MalformedColumn)?;
    let known = palette.len() <= 1 << 16 && palette.iter().all(|&id| blocks.get(id).is_some());
    if usize::from(sections) > height.sections() || !known {
        return Err(MalformedColumn);
    }
    let mut cells = vec![0; usize::from(sections) * VOLUME];
    VP8Reader::new(body)
        .and_then(|reader| Model::new(Reader(reader), palette.len()).code(&mut cells))
        .map_err(|_| MalformedColumn)?;
    if cells
        .iter()
        .max()
        .is_some_and(|&it| usize::from(it) >= palette.len())
    {
        return Err(MalformedColumn);
    }

    let mut column = Column::empty(height);
    for (section, cells) in column
        .sections_mut()
        .iter_mut()
        .zip(cells.as_chunks::<VOLUME>().0)
    {
        *section = Section::from_cells(&cells.map(|index| palette[usize::from(index)]));
    }
    Ok(column)
}

/// Lets one description of the format serve both directions.
trait Coder {
    /// Writes `bit` and returns it, or ignores it and returns the bit that was read.
    fn bit(&mut self, bit: bool, odds: &mut VP8Context) -> io::Result<bool>;
}

struct Writer<'a>(VP8Writer<&'a mut Vec<u8>>);
struct Reader<'a>(VP8Reader<&'a [u8]>);

impl Coder for Writer<'_> {
    #[inline(always)]
    fn bit(&mut self, bit: bool, odds: &mut VP8Context) -> io::Result<bool> {
        self.0.put(bit, odds).map(|()| bit)
    }
}

impl Coder for Reader<'_> {
    #[inline(always)]
    fn bit(&mut self, _: bool, odds: &mut VP8Context) -> io::Result<bool> {
        self.0.get(odds)
    }
}

/// The odds of each decision, learnt as the column is coded.
struct Model<C> {
    coder: C,
    index_bits: u32,
    row_repeats: [VP8Context; 16],
    cell_repeats: [VP8Context; 256],
    guesses: [[VP8Context; 32]; 4],
    /// A tree over an index's first five bits, for each of the first 16 blocks below it.
    literals: [[VP8Context; 32]; 16],
}

/// Packs yes-or-no clues into the number of a context.
#[inline(always)]
fn context<const N: usize>(clues: [bool; N]) -> usize {
    clues
        .into_iter()
        .fold(0, |bits, clue| bits << 1 | usize::from(clue))
}

impl<C: Coder> Model<C> {
    fn new(coder: C, kinds: usize) -> Self {
        let even = VP8Context::default();
        Self {
            coder,
            index_bits: kinds.next_power_of_two().ilog2(),
            row_repeats: [even; _],
            cell_repeats: [even; _],
            guesses: [[even; _]; _],
            literals: [[even; _]; _],
        }
    }

    fn code(&mut self, cells: &mut [u16]) -> io::Result<()> {
        let mut below = [0; AREA];
        let mut repeated_below = [true; SIDE];
        for layer in cells.as_chunks_mut::<AREA>().0 {
            let mut repeated_before = true;
            for (z, row) in (0..SIDE).map(|z| (z, z * SIDE..(z + 1) * SIDE)) {
                let (under, next) = (&below[row.clone()], (z + 1).min(SIDE - 1));
                let plain = under.iter().all(|&it| it == under[0])
                    && *under == below[next * SIDE..][..SIDE];
                let odds = context([
                    repeated_before,
                    repeated_below[z],
                    repeated_below[next],
                    plain,
                ]);
                let repeats = layer[row.clone()] == *under;
                repeated_before = self.coder.bit(repeats, &mut self.row_repeats[odds])?;
                repeated_below[z] = repeated_before;
                if repeated_before {
                    layer[row].copy_from_slice(under);
                    continue;
                }
                for at in row {
                    layer[at] = self.code_cell(layer, &below, at)?;
                }
            }
            below = *layer;
        }
        Ok(())
    }

    #[inline(always)]
    fn code_cell(
        &mut self,
        layer: &[u16; AREA],
        below: &[u16; AREA],
        at: usize,
    ) -> io::Result<u16> {
        let (x, z, actual, under) = (at % SIDE, at / SIDE, layer[at], below[at]);
        // A neighbour and the block below it. Past the column's edge both are the block below.
        let pair = |inside: bool, back: usize| match inside {
            true => (layer[at - back], below[at - back]),
            false => (under, under),
        };
        let (west, under_west) = pair(x > 0, 1);
        let (north, under_north) = pair(z > 0, SIDE);
        let (north_east, under_north_east) = pair(z > 0 && x < SIDE - 1, SIDE - 1);
        let under_east = below[at + usize::from(x < SIDE - 1)];
        let under_south = below[at + SIDE * usize::from(z < SIDE - 1)];

        let clues = context([
            west == under,
            north == under,
            west == under_west,
            north == under_north,
            north_east == under_north_east,
            under_east == under,
            under_south == under,
            under == 0,
        ]);
        if self
            .coder
            .bit(actual == under, &mut self.cell_repeats[clues])?
        {
            return Ok(under);
        }
        let guesses = [under, west, north, under_east, under_south];
        for (rank, &guess) in guesses.iter().enumerate().skip(1) {
            if guesses[..rank].contains(&guess) {
                continue;
            }
            let clues = context([
                guess == north,
                guess == north_east,
                guess == under_east,
                under_west == under,
                under_north == under,
            ]);
            if self
                .coder
                .bit(actual == guess, &mut self.guesses[rank - 1][clues])?
            {
                return Ok(guess);
            }
        }

        let odds = &mut self.literals[usize::from(under).min(15)];
        let mut node = 1_usize;
        for shift in (0..self.index_bits).rev() {
            let bit = (self.coder).bit(actual >> shift & 1 == 1, &mut odds[node.min(31)])?;
            node = node << 1 | usize::from(bit);
        }
        Ok((node ^ 1 << self.index_bits) as u16)
    }
}
