//! Blocks in memory: palette-compressed sections, stacked in columns.

mod column;
mod nibbles;
mod section;

pub use column::Column;
pub(crate) use nibbles::Nibbles;
pub(crate) use section::CellMask;
pub use section::Section;
