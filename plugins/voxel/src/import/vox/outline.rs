//! A first look at the chunks of a file. `dot_vox` recurses into nested chunks without a limit,
//! passes over those that it cannot read, and drops the ids of nodes and layers.

use bevy::platform::collections::HashMap;
use dot_vox::DotVoxData;

use crate::import::{ImportError, Unread, check_limit};

const MAX_CHUNKS: usize = 1 << 18;
/// Nodes, layers and materials take many times their bytes in memory.
const MAX_SCENE_BYTES: usize = 16 << 20;
const HEADER_BYTES: usize = 12;
const PALETTE_BYTES: usize = 256 * 4;

#[derive(Default)]
pub(super) struct Outline {
    /// For each id, its place in `dot_vox`'s list.
    pub nodes: HashMap<u32, usize>,
    pub layers: HashMap<u32, usize>,
    /// Whether the models are the frames of an animation from before there were scenes.
    pub is_animation: bool,
    models: usize,
}

struct Chunk<'a> {
    id: [u8; 4],
    content: &'a [u8],
    children: &'a [u8],
}

impl<'a> Chunk<'a> {
    fn take(rest: &mut Unread<'a>) -> Result<Self, ImportError> {
        let id = rest.array()?;
        let [content, children] = [rest.array()?, rest.array()?].map(u32::from_le_bytes);
        Ok(Self {
            id,
            content: rest.take(content as usize)?,
            children: rest.take(children as usize)?,
        })
    }

    fn malformed(&self) -> ImportError {
        ImportError::damaged(format!("a `{}` chunk is malformed", self.id.escape_ascii()))
    }

    /// Enters the id with which it starts as the next of `places`.
    fn list_in(&self, places: &mut HashMap<u32, usize>) -> Result<(), ImportError> {
        let id = self.content.first_chunk().ok_or_else(|| self.malformed())?;
        match places.insert(u32::from_le_bytes(*id), places.len()) {
            None => Ok(()),
            Some(_) => Err(ImportError::damaged("two nodes or layers have one id")),
        }
    }
}

impl Outline {
    pub fn of(bytes: &[u8]) -> Result<Self, ImportError> {
        let mut rest = Unread(bytes);
        let _magic_and_version = rest.take(8)?;
        let main = Chunk::take(&mut rest)?;
        if &main.id != b"MAIN" || rest.0.len() >= HEADER_BYTES {
            return Err(ImportError::damaged("it has chunks outside `MAIN`"));
        }

        let (mut outline, mut rest) = (Self::default(), Unread(main.children));
        let (mut chunks, mut scene_bytes, mut is_sized) = (0, 0, false);
        while !rest.0.is_empty() {
            let chunk = Chunk::take(&mut rest)?;
            match &chunk.id {
                id if !id.is_ascii() || !chunk.children.is_empty() => return Err(chunk.malformed()),
                b"SIZE" if chunk.content.len() >= 12 => is_sized = true,
                b"XYZI" if std::mem::take(&mut is_sized) => outline.models += 1,
                b"RGBA" if chunk.content.len() == PALETTE_BYTES => {}
                b"SIZE" | b"XYZI" | b"RGBA" => return Err(chunk.malformed()),
                b"nTRN" | b"nGRP" | b"nSHP" => chunk.list_in(&mut outline.nodes)?,
                b"LAYR" => chunk.list_in(&mut outline.layers)?,
                b"PACK" => outline.is_animation = true,
                _ => {}
            }
            chunks += 1;
            scene_bytes += if &chunk.id == b"XYZI" {
                0
            } else {
                chunk.content.len()
            };
            check_limit(chunks, MAX_CHUNKS, "chunks")?;
            check_limit(scene_bytes, MAX_SCENE_BYTES, "bytes besides its voxels")?;
        }
        Ok(outline)
    }

    pub fn check_all_read(&self, file: &DotVoxData) -> Result<(), ImportError> {
        let counts = [
            ("model", self.models, file.models.len()),
            ("node", self.nodes.len(), file.scenes.len()),
            ("layer", self.layers.len(), file.layers.len()),
        ];
        match counts.iter().find(|(_, present, read)| present != read) {
            Some((what, ..)) => Err(ImportError::damaged(format!("a {what} is malformed"))),
            None => Ok(()),
        }
    }
}
