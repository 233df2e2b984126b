//! A section on disk: runs of one block in cell order, under the world's own ids.

use bevy::platform::collections::HashMap;

use super::error::Fault;
use crate::{BlockId, Blocks, Section, blocks::colour_of_key, coords::VOLUME};

/// Translates between a world's stored ids and those of the running game, through block keys.
pub(super) struct KeyTable {
    /// The key of each stored id. It only ever grows.
    pub keys: Vec<String>,
    running: Vec<BlockId>,
    /// A paint has none until it is first saved.
    stored: Vec<Option<u32>>,
}

impl KeyTable {
    /// Extends the world's `keys` with those that are new in `blocks`, and `blocks` with the
    /// world's paints.
    pub fn new(keys: Vec<String>, blocks: &mut Blocks) -> Result<Self, Fault> {
        let running = keys.iter().map(|key| match colour_of_key(key) {
            Some(colour) => Ok(blocks.paint(colour)),
            None => blocks.id(key).map_err(|_| {
                Fault::Mismatch(format!(
                    "it was saved with the block `{key}`; define that block, or name the one that \
                     replaces it under `migrations`"
                ))
            }),
        });
        let running = running.collect::<Result<_, _>>()?;
        let known: HashMap<String, u32> = keys.iter().cloned().zip(0..).collect();
        let stored = blocks
            .iter()
            .map(|(id, _)| known.get(&blocks.get(id)?.key).copied());
        let mut table = Self {
            stored: stored.collect(),
            running,
            keys,
        };
        table.admit(blocks, blocks.defined().map(|(id, _)| id));
        Ok(table)
    }

    /// Gives a stored id to each of `ids` that has none.
    pub fn admit(&mut self, blocks: &Blocks, ids: impl Iterator<Item = BlockId>) {
        for id in ids {
            if self.stored[usize::from(id.0)].is_some() {
                continue;
            }
            // The id of a migrated key is a copy of its successor, and is stored as that.
            let key = &blocks[id].key;
            let own = blocks.id(key).unwrap_or(id);
            let stored = *self.stored[usize::from(own.0)].get_or_insert_with(|| {
                self.keys.push(key.clone());
                self.running.push(own);
                self.keys.len() as u32 - 1
            });
            self.stored[usize::from(id.0)] = Some(stored);
        }
    }

    /// Its blocks must have been [admitted](Self::admit).
    pub fn encode(&self, section: &Section) -> Result<Vec<u8>, Fault> {
        let cells = section.to_cells();
        let runs = cells.chunk_by(|a, b| a == b);
        let stored = |id: BlockId| self.stored[usize::from(id.0)].expect("it was admitted");
        let runs = runs.map(|run| (stored(run[0]), run.len() as u16));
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
