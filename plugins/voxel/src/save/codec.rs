//! A section on disk: runs of one block in cell order, under the world's own ids.

use bevy::platform::collections::HashMap;

use super::error::Fault;
use crate::{BlockId, Blocks, Section, coords::VOLUME};

/// Translates between a world's stored ids and those of the running game, through block keys.
pub(super) struct KeyTable {
    /// The key of each stored id. It only ever grows.
    pub keys: Vec<String>,
    running: Vec<BlockId>,
    stored: Vec<u32>,
}

impl KeyTable {
    /// Extends the world's `keys` with those that are new in `blocks`.
    pub fn new(mut keys: Vec<String>, blocks: &Blocks) -> Result<Self, Fault> {
        let mut known: HashMap<String, u32> = keys.iter().cloned().zip(0..).collect();
        let stored = blocks.iter().map(|(_, block)| {
            *known.entry(block.key.clone()).or_insert_with(|| {
                keys.push(block.key.clone());
                keys.len() as u32 - 1
            })
        });
        let stored = stored.collect();
        let running = keys.iter().map(|key| {
            blocks.id(key).map_err(|_| {
                Fault::Mismatch(format!(
                    "it was saved with the block `{key}`; define that block, or name the one that \
                     replaces it under `migrations`"
                ))
            })
        });
        Ok(Self {
            running: running.collect::<Result<_, _>>()?,
            stored,
            keys,
        })
    }

    pub fn encode(&self, section: &Section) -> Result<Vec<u8>, Fault> {
        let cells = section.to_cells();
        let runs = cells.chunk_by(|a, b| a == b);
        let runs = runs.map(|run| (self.stored[usize::from(run[0].0)], run.len() as u16));
        Ok(postcard::to_stdvec(&runs.collect::<Vec<_>>())?)
    }

    pub fn decode(&self, bytes: &[u8]) -> Result<Section, Fault> {
        let malformed = || Fault::Damaged("a section is malformed".into());
        let mut cells = [BlockId::AIR; VOLUME];
        let mut rest = cells.as_mut_slice();
        for (id, length) in postcard::from_bytes::<Vec<(u32, u16)>>(bytes)? {
            let run = rest.split_off_mut(..length.into()).ok_or_else(malformed)?;
            run.fill(*self.running.get(id as usize).ok_or_else(malformed)?);
        }
        if !rest.is_empty() {
            return Err(malformed());
        }
        Ok(Section::from_cells(&cells))
    }
}
