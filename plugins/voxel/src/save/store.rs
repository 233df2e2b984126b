//! The tables of a saved world. `docs/saves.md` describes them.

use std::{
    collections::BTreeMap,
    path::Path,
    sync::{Mutex, PoisonError, RwLock, RwLockReadGuard},
};

use redb::{ReadTransaction, ReadableTable, TableDefinition, WriteTransaction};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Batch, Records, SaveError, codec::KeyTable, error::Fault, file::WorldFile};
use crate::{Blocks, ColumnPos, ColumnSet, Section, WorldHeight};

/// Covers these tables and what the built-in generator makes of a recipe and a seed.
pub(super) const FORMAT: u32 = 1;

const META: TableDefinition<&str, &[u8]> = TableDefinition::new("meta");
/// By column X, column Z and height in sections.
const SECTIONS: TableDefinition<(i32, i32, u8), &[u8]> = TableDefinition::new("sections");
const RECORDS: TableDefinition<&str, &[u8]> = TableDefinition::new("records");

/// What a world's unedited terrain is generated from.
#[derive(Serialize, Deserialize, Default, Clone)]
pub(crate) struct Origin {
    pub height: WorldHeight,
    /// The recipe's text and its seed. `None` for a game's own generator.
    pub recipe: Option<(String, u32)>,
}

/// What is read when a world is opened.
struct Contents {
    origin: Origin,
    /// The game's, with the paints that the world was saved with.
    blocks: Blocks,
    keys: RwLock<KeyTable>,
    /// Spares the many unedited columns a lookup.
    edited: Mutex<ColumnSet>,
    records: Records,
}

pub(crate) struct Store {
    file: WorldFile,
    contents: Contents,
}

impl Store {
    /// Opens the world in `folder`, if `accept` takes its origin, or creates one from `new`.
    pub fn open(
        folder: &Path,
        blocks: &Blocks,
        new: &Origin,
        accept: impl FnOnce(&Origin) -> Result<(), String>,
    ) -> Result<Self, SaveError> {
        let create = |transaction: &WriteTransaction| {
            write_meta(transaction, "format", &FORMAT)?;
            write_meta(transaction, "origin", new)?;
            write_meta(
                transaction,
                "keys",
                &KeyTable::new(Vec::new(), &mut blocks.clone())?.keys,
            )?;
            transaction.open_table(SECTIONS)?;
            transaction.open_table(RECORDS)?;
            Ok(())
        };
        let inspect = |transaction: &ReadTransaction| {
            let contents = Contents::read(transaction, blocks)?;
            accept(&contents.origin).map_err(Fault::Mismatch)?;
            Ok(contents)
        };
        let opened = WorldFile::open(folder, create, inspect);
        let (file, contents) = opened.map_err(|fault| fault.in_folder(folder))?;
        Ok(Self { file, contents })
    }

    pub(super) fn close(&self) {
        self.file.close();
    }

    pub fn origin(&self) -> &Origin {
        &self.contents.origin
    }

    pub fn folder(&self) -> &Path {
        &self.file.folder
    }

    /// The game's blocks, with the paints that the world had when it was opened.
    pub fn blocks(&self) -> &Blocks {
        &self.contents.blocks
    }

    /// The game's records as they were when the world was opened.
    pub fn records(&self) -> Records {
        self.contents.records.clone()
    }

    /// A column's edited sections, each with its height.
    pub fn sections(&self, column: ColumnPos) -> Result<Vec<(u8, Section)>, SaveError> {
        if !self.edited().contains(&column) {
            return Ok(Vec::new());
        }
        let (ColumnPos { x, z }, count) = (column, self.origin().height.sections() as u8);
        let read = self.file.read(|transaction| {
            let table = transaction.open_table(SECTIONS)?;
            let decoded = table.range((x, z, 0)..(x, z, count))?.map(|entry| {
                let (key, bytes) = entry?;
                Ok((key.value().2, self.keys().decode(bytes.value())?))
            });
            decoded.collect()
        });
        read.map_err(|fault| fault.in_folder(&self.file.folder))
    }

    pub(super) fn commit(&self, batch: &Batch) -> Result<(), SaveError> {
        if batch.is_empty() {
            return Ok(());
        }
        self.edited().extend(batch.sections.keys());
        if let Some(blocks) = &batch.blocks {
            let sections = batch.sections.values().flat_map(BTreeMap::values);
            let mut keys = (self.contents.keys.write()).unwrap_or_else(PoisonError::into_inner);
            keys.admit(blocks, sections.flat_map(Section::palette).copied());
        }
        let keys = self.keys();
        let written = self.file.write(|transaction| {
            write_meta(transaction, "keys", &keys.keys)?;
            let mut table = transaction.open_table(SECTIONS)?;
            for (column, sections) in &batch.sections {
                for (&y, section) in sections {
                    table.insert((column.x, column.z, y), keys.encode(section)?.as_slice())?;
                }
            }
            let mut table = transaction.open_table(RECORDS)?;
            for (name, value) in &batch.records {
                table.insert(&**name, &**value)?;
            }
            Ok(())
        });
        written.map_err(|fault| fault.in_folder(&self.file.folder))
    }

    fn keys(&self) -> RwLockReadGuard<'_, KeyTable> {
        (self.contents.keys.read()).unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn edited(&self) -> std::sync::MutexGuard<'_, ColumnSet> {
        (self.contents.edited.lock()).unwrap_or_else(PoisonError::into_inner)
    }
}

impl Contents {
    fn read(transaction: &ReadTransaction, blocks: &Blocks) -> Result<Self, Fault> {
        match read_meta(transaction, "format")? {
            FORMAT => {}
            0 => return Err(Fault::Damaged("its format is 0".into())),
            newer => return Err(Fault::NewerFormat(newer)),
        }
        let mut edited = ColumnSet::default();
        for entry in transaction.open_table(SECTIONS)?.iter()? {
            let (x, z, _) = entry?.0.value();
            edited.insert(ColumnPos::new(x, z));
        }
        let mut records = Records::new();
        for entry in transaction.open_table(RECORDS)?.iter()? {
            let (name, value) = entry?;
            records.insert(name.value().into(), value.value().into());
        }
        let mut blocks = blocks.clone();
        Ok(Self {
            origin: read_meta(transaction, "origin")?,
            keys: KeyTable::new(read_meta(transaction, "keys")?, &mut blocks)?.into(),
            blocks,
            edited: Mutex::new(edited),
            records,
        })
    }
}

fn read_meta<T: DeserializeOwned>(transaction: &ReadTransaction, name: &str) -> Result<T, Fault> {
    let table = transaction.open_table(META)?;
    let bytes = (table.get(name)?).ok_or_else(|| Fault::Damaged(format!("it has no {name}")))?;
    Ok(postcard::from_bytes(bytes.value())?)
}

fn write_meta(
    transaction: &WriteTransaction,
    name: &str,
    value: &impl Serialize,
) -> Result<(), Fault> {
    let bytes = postcard::to_stdvec(value)?;
    transaction
        .open_table(META)?
        .insert(name, bytes.as_slice())?;
    Ok(())
}
