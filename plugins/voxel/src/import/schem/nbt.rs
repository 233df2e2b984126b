//! Checks the shape of NBT before `fastnbt` reads it, which recurses without a limit and panics at
//! a list of end tags.

use fastnbt::Tag;

use crate::import::{ImportError, Unread, check_limit};

const MAX_DEPTH: usize = 256;
/// A palette is one compound, with a tag for each state of each block.
const MAX_NAMED_TAGS: usize = 1 << 17;

pub(super) fn check(bytes: &[u8]) -> Result<(), ImportError> {
    let mut rest = Unread(bytes);
    if rest.array()? != [Tag::Compound as u8] {
        return Err(ImportError::Unsupported(
            "compressed, but no schematic".into(),
        ));
    }
    skip_text(&mut rest)?;
    skip(&mut rest, Tag::Compound, 0)
}

fn skip(rest: &mut Unread, tag: Tag, depth: usize) -> Result<(), ImportError> {
    check_limit(depth, MAX_DEPTH, "levels of tags")?;
    let bytes = match tag {
        Tag::End => return Err(ImportError::damaged("it has a list of end tags")),
        Tag::Byte => 1,
        Tag::Short => 2,
        Tag::Int | Tag::Float => 4,
        Tag::Long | Tag::Double => 8,
        Tag::ByteArray => take_length(rest)?,
        Tag::IntArray => take_length(rest)?.saturating_mul(4),
        Tag::LongArray => take_length(rest)?.saturating_mul(8),
        Tag::String => return skip_text(rest),
        Tag::List => {
            let (item, length) = (take_tag(rest)?, take_length(rest)?);
            return (0..length).try_for_each(|_| skip(rest, item, depth + 1));
        }
        Tag::Compound => return skip_named_tags(rest, depth + 1),
    };
    rest.take(bytes).map(drop)
}

fn skip_named_tags(rest: &mut Unread, depth: usize) -> Result<(), ImportError> {
    let mut count = 0;
    loop {
        let tag = take_tag(rest)?;
        if tag == Tag::End {
            return Ok(());
        }
        count += 1;
        check_limit(count, MAX_NAMED_TAGS, "tags in one compound")?;
        skip_text(rest)?;
        skip(rest, tag, depth)?;
    }
}

fn skip_text(rest: &mut Unread) -> Result<(), ImportError> {
    let length = u16::from_be_bytes(rest.array()?);
    rest.take(length.into()).map(drop)
}

fn take_tag(rest: &mut Unread) -> Result<Tag, ImportError> {
    let [byte] = rest.array()?;
    Tag::try_from(byte).map_err(|_| ImportError::damaged(format!("{byte} is no kind of tag")))
}

fn take_length(rest: &mut Unread) -> Result<usize, ImportError> {
    usize::try_from(i32::from_be_bytes(rest.array()?))
        .map_err(|_| ImportError::damaged("a length is negative"))
}
