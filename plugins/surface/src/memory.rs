//! Room in the facts for what a hook needs beyond its sixteen parameters.

use bevy::prelude::*;

use crate::{BufferWrites, FACTS, facts};

/// A part of `facts.vectors` and of `facts.words`. Shaders import where they begin as
/// `playfield_memory::NAME::{VECTORS, WORDS}`. Both start as zeros.
#[derive(Debug, Clone, Copy)]
pub struct HookMemory {
    first_vector: usize,
    vectors: usize,
    first_word: usize,
    words: usize,
}

impl HookMemory {
    /// Writes `values` from the vector `index` of this part on.
    ///
    /// # Panics
    /// If they pass its end.
    pub fn write_vectors(&self, writes: &mut BufferWrites, index: usize, values: &[Vec4]) {
        assert!(
            index + values.len() <= self.vectors,
            "more than was reserved"
        );
        let offset = facts::VECTORS_AT + (self.first_vector + index) * 16;
        writes.write(&FACTS, offset as u64, bytemuck::cast_slice(values).to_vec());
    }

    /// Writes `values` from the word `index` of this part on.
    ///
    /// # Panics
    /// If they pass its end.
    pub fn write_words(&self, writes: &mut BufferWrites, index: usize, values: &[u32]) {
        assert!(index + values.len() <= self.words, "more than was reserved");
        writes.write(
            &FACTS,
            self.word_offset(index),
            bytemuck::cast_slice(values).to_vec(),
        );
    }

    /// Where the word `index` of this part lies in [`FACTS`], in bytes.
    pub fn word_offset(&self, index: usize) -> u64 {
        (facts::WORDS_AT + (self.first_word + index) * 4) as u64
    }
}

#[derive(Resource, Default)]
struct Reserved {
    vectors: usize,
    words: usize,
    modules: Vec<Handle<Shader>>,
}

pub(crate) fn reserve(world: &mut World, name: &str, vectors: usize, words: usize) -> HookMemory {
    let mut reserved = world.get_resource_or_init::<Reserved>();
    let (first_vector, first_word) = (reserved.vectors, reserved.words);
    reserved.vectors += vectors;
    reserved.words += words;
    assert!(
        reserved.vectors <= facts::VECTORS && reserved.words <= facts::WORDS,
        "`{name}` does not fit in the hooks' memory"
    );
    if let Some(mut shaders) = world.get_resource_mut::<Assets<Shader>>() {
        let source = format!(
            "#define_import_path playfield_memory::{name}
            const VECTORS: u32 = {first_vector}u;
            const WORDS: u32 = {first_word}u;"
        );
        let module = shaders.add(Shader::from_wgsl(source, format!("memory {name}")));
        world.resource_mut::<Reserved>().modules.push(module);
    }
    HookMemory {
        first_vector,
        vectors,
        first_word,
        words,
    }
}
