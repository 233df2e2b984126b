//! Sponge schematics of versions 1 to 3: gzipped NBT with a palette of Minecraft's block states.

mod nbt;

use std::{
    collections::BTreeMap,
    io::{ErrorKind, Read},
};

use bevy::prelude::*;
use fastnbt::borrow::ByteArray;
use flate2::read::GzDecoder;
use serde::{Deserialize, de::IgnoredAny};

use super::{BlockMapping, ImportError, Imported, MAX_BYTES, check_limit, mapping::ForeignBlock};
use crate::{Blocks, VoxelModel};

const MAX_PALETTE_INDEX: usize = 1 << 20;

/// The index of each block state.
type Palette = BTreeMap<String, u32>;

/// What tells the versions, and their forerunner, apart.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Header {
    version: Option<i32>,
    schematic: Option<Box<Header>>,
    materials: Option<IgnoredAny>,
}

/// Version 3 has its schematic inside the root.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Wrapped<'a> {
    #[serde(borrow)]
    schematic: Schematic<'a>,
}

/// The sides are unsigned numbers in signed tags.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Schematic<'a> {
    width: i16,
    height: i16,
    length: i16,
    /// These two are of versions 1 and 2.
    palette: Option<Palette>,
    #[serde(borrow)]
    block_data: Option<ByteArray<'a>>,
    #[serde(borrow)]
    blocks: Option<Cells<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Cells<'a> {
    palette: Palette,
    /// A varint for each cell, in the order of a [`VoxelModel`]'s.
    #[serde(borrow)]
    data: ByteArray<'a>,
}

/// A block state of the file's palette.
#[derive(Clone)]
struct Entry<'a> {
    /// What the model's cells hold for it, once one does.
    number: Option<u16>,
    state: &'a str,
    is_unknown: bool,
    count: usize,
}

pub(super) fn unpack(bytes: &[u8]) -> Result<Vec<u8>, ImportError> {
    let mut unpacked = Vec::new();
    let mut bounded = GzDecoder::new(bytes).take(MAX_BYTES as u64 + 1);
    (bounded.read_to_end(&mut unpacked)).map_err(|error| match error.kind() {
        ErrorKind::UnexpectedEof => ImportError::Truncated,
        _ => ImportError::damaged(error),
    })?;
    check_limit(unpacked.len(), MAX_BYTES, "bytes once unpacked")?;
    Ok(unpacked)
}

pub(super) fn parse(
    bytes: &[u8],
    blocks: &Blocks,
    mapping: &BlockMapping,
) -> Result<Imported, ImportError> {
    nbt::check(bytes)?;
    let schematic = Schematic::read(bytes)?;
    let sides = [schematic.width, schematic.height, schematic.length];
    let mut model = VoxelModel::new(sides.map(|it| u32::from(it as u16)).into())?;
    let flat = (schematic.palette.zip(schematic.block_data))
        .map(|(palette, data)| Cells { palette, data });
    let cells = (schematic.blocks.or(flat))
        .ok_or_else(|| ImportError::damaged("it has no palette, or no block data"))?;

    let mut entries = entries_of(&cells.palette)?;
    let mut data = cells.data.iter().map(|byte| byte as u8);
    for cell in 0..model.numbers_mut().len() {
        let index = take_varint(&mut data)?;
        let entry = (entries.get_mut(index).and_then(Option::as_mut))
            .ok_or_else(|| ImportError::damaged(format!("its palette has no block {index}")))?;
        entry.count += 1;
        model.numbers_mut()[cell] = match entry.number {
            Some(number) => number,
            None => {
                let known = mapping.voxel_for(&ForeignBlock::parse(entry.state), blocks);
                entry.is_unknown = known.is_none();
                let voxel = known.unwrap_or_else(|| Some(mapping.stand_in(blocks)));
                *(entry.number).insert(voxel.map_or(Ok(0), |it| model.number_of(it))?)
            }
        };
    }
    if data.next().is_some() {
        return Err(ImportError::damaged(
            "it has more blocks than its size holds",
        ));
    }
    if model.size().min_element() == 0 {
        return Err(ImportError::Empty);
    }

    let mut unknown = BTreeMap::new();
    for entry in entries.iter().flatten().filter(|it| it.is_unknown) {
        let name = ForeignBlock::parse(entry.state).full_name();
        *unknown.entry(name).or_default() += entry.count;
    }
    Ok(Imported { model, unknown })
}

impl<'a> Schematic<'a> {
    fn read(bytes: &'a [u8]) -> Result<Self, ImportError> {
        let header: Header = decode(bytes)?;
        let unsupported = |what: &str| Err(ImportError::Unsupported(what.into()));
        match header.schematic.as_deref().unwrap_or(&header).version {
            Some(1..=3) if header.schematic.is_some() => Ok(decode::<Wrapped>(bytes)?.schematic),
            Some(1..=3) => decode(bytes),
            Some(other) => unsupported(&format!("of version {other}, not Sponge's 1, 2 or 3")),
            None if header.materials.is_some() => {
                unsupported("an old MCEdit .schematic; save it again as a .schem")
            }
            None => unsupported("NBT, but no Sponge schematic"),
        }
    }
}

fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, ImportError> {
    fastnbt::from_bytes(bytes).map_err(|error| {
        // It may quote the file.
        let cause = error.to_string().replace(char::is_control, " ");
        ImportError::damaged(format!("{cause:.200}"))
    })
}

/// The palette by index.
fn entries_of(palette: &Palette) -> Result<Vec<Option<Entry<'_>>>, ImportError> {
    let greatest = palette.values().max().map_or(0, |&it| it as usize);
    check_limit(greatest, MAX_PALETTE_INDEX, "places in its palette")?;
    let mut entries = vec![None; greatest + 1];
    for (state, &index) in palette {
        let entry = Entry {
            number: None,
            state,
            is_unknown: false,
            count: 0,
        };
        if entries[index as usize].replace(entry).is_some() {
            return Err(ImportError::damaged(format!(
                "its palette has {index} twice"
            )));
        }
    }
    Ok(entries)
}

/// Seven bits a byte, the lowest first, for as long as the top bit is set.
fn take_varint(data: &mut impl Iterator<Item = u8>) -> Result<usize, ImportError> {
    let mut value = 0;
    for shift in [0, 7, 14, 21] {
        let Some(byte) = data.next() else {
            return Err(ImportError::damaged(
                "it has fewer blocks than its size holds",
            ));
        };
        value |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(ImportError::damaged("a block's number is too long"))
}
