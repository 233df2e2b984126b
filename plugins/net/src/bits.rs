//! Values packed to the bit, for snapshots and for a plugin's own [`Section`](crate::Section).

/// Bytes that do not hold what they should.
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq, Eq)]
#[error("the data is cut short or malformed")]
pub struct Malformed;

impl From<postcard::Error> for Malformed {
    fn from(_: postcard::Error) -> Self {
        Self
    }
}

/// Writes what a [`BitReader`] reads.
#[derive(Default, Debug, Clone)]
pub struct BitWriter {
    words: Vec<u64>,
    pending: u64,
    held: u32,
}

impl BitWriter {
    /// The low `count` bits of `value`, at most 64.
    #[inline]
    pub fn bits(&mut self, value: u64, count: u32) {
        self.clean_bits(value & low_mask(count), count.min(64));
    }

    /// Like [`Self::bits`], for a `value` with no higher bit set.
    #[inline]
    pub(crate) fn clean_bits(&mut self, value: u64, count: u32) {
        self.pending |= value << self.held;
        if self.held + count >= 64 {
            self.words.push(self.pending);
            self.pending = (value >> 1) >> (63 - self.held);
        }
        self.held = (self.held + count) % 64;
    }

    /// One bit.
    #[inline]
    pub fn flag(&mut self, value: bool) {
        self.clean_bits(value.into(), 1);
    }

    /// Any number, in an exponential Golomb code: `order + 1` bits below 2^`order`, and two more
    /// for each doubling. `order` is at most 31.
    #[inline]
    pub fn number(&mut self, value: u32, order: u32) {
        match golomb(value, order.min(31)) {
            (code, length @ ..=64) => self.clean_bits(code, length),
            // Only the very largest number overflows, by a bit that is zero.
            (code, _) => {
                self.clean_bits(code, 64);
                self.flag(false);
            }
        }
    }

    /// A difference: one bit for zero, and otherwise one more than [`Self::number`] takes for
    /// twice its size.
    #[inline]
    pub fn change(&mut self, value: i32, order: u32) {
        let (folded, order) = (((value << 1) ^ (value >> 31)) as u32, order.min(31));
        let (code, length) = golomb(folded.wrapping_sub(1), order);
        if length >= 64 && value != 0 {
            self.flag(true);
            return self.number(folded - 1, order);
        }
        // Whether a small change is zero cannot be foreseen, so there is no branch on it.
        let (code, length) =
            std::hint::select_unpredictable(value == 0, (0, 1), (code << 1 | 1, length + 1));
        self.clean_bits(code, length);
    }

    /// How many bits are written.
    #[inline]
    pub fn bit_count(&self) -> usize {
        self.words.len() * 64 + self.held as usize
    }

    /// The bits, padded with zeros to a whole byte.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.words.len() * 8 + 8);
        bytes.extend(self.words.iter().flat_map(|it| it.to_le_bytes()));
        bytes.extend(&self.pending.to_le_bytes()[..self.held.div_ceil(8) as usize]);
        bytes
    }

    /// The full words, and then the bits left over.
    pub(crate) fn words(&self) -> (&[u64], u64) {
        (&self.words, self.pending)
    }

    pub(crate) fn clear(&mut self) {
        self.words.clear();
        (self.pending, self.held) = (0, 0);
    }
}

/// Reads what a [`BitWriter`] wrote. Each method mirrors the writer's of the same name.
#[derive(Debug, Clone)]
pub struct BitReader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> BitReader<'a> {
    /// Starts at the first bit.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    /// How many bits are read.
    pub fn bit_count(&self) -> usize {
        self.at
    }

    /// The next 64 bits, with zeros past the end.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = &self.bytes[self.at / 8..];
        let window = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 16];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        (u128::from_le_bytes(window) >> (self.at % 8)) as u64
    }

    /// See [`BitWriter::bits`].
    #[inline]
    pub fn bits(&mut self, count: u32) -> Result<u64, Malformed> {
        let end = self.at + count.min(64) as usize;
        if end > self.bytes.len() * 8 {
            return Err(Malformed);
        }
        let value = self.peek() & low_mask(count);
        self.at = end;
        Ok(value)
    }

    /// See [`BitWriter::flag`].
    #[inline]
    pub fn flag(&mut self) -> Result<bool, Malformed> {
        Ok(self.bits(1)? == 1)
    }

    /// See [`BitWriter::number`].
    #[inline]
    pub fn number(&mut self, order: u32) -> Result<u32, Malformed> {
        let order = order.min(31);
        let zeros = self.peek().trailing_zeros();
        let width = zeros + order;
        if width > 32 {
            return Err(Malformed);
        }
        self.bits(zeros + 1)?;
        let shifted = self.bits(width)? | 1 << width;
        (shifted - (1 << order)).try_into().or(Err(Malformed))
    }

    /// See [`BitWriter::change`].
    #[inline]
    pub fn change(&mut self, order: u32) -> Result<i32, Malformed> {
        if !self.flag()? {
            return Ok(0);
        }
        let folded = self.number(order)?.checked_add(1).ok_or(Malformed)?;
        Ok((folded >> 1) as i32 ^ -((folded & 1) as i32))
    }

    /// A [`Self::number`] that counts things, refused above `limit`.
    pub fn count(&mut self, order: u32, limit: usize) -> Result<usize, Malformed> {
        let count = self.number(order)? as usize;
        (count <= limit).then_some(count).ok_or(Malformed)
    }
}

/// A code and its length: zeros, a one, and then the bits below the number's highest.
#[inline]
fn golomb(value: u32, order: u32) -> (u64, u32) {
    let shifted = u64::from(value) + (1 << order);
    let width = (shifted | 1).ilog2();
    let zeros = width - order;
    (
        ((shifted ^ (1 << width)) << 1 | 1) << zeros,
        zeros + 1 + width,
    )
}

#[inline]
fn low_mask(count: u32) -> u64 {
    1_u64.unbounded_shl(count).wrapping_sub(1)
}

/// The counter nearest to `near` whose low `width` bits are `low`.
pub(crate) fn widen(low: u64, width: u32, near: u64) -> u64 {
    let spare = 64 - width;
    let offset = (low.wrapping_sub(near) << spare) as i64 >> spare;
    near.saturating_add_signed(offset)
}

/// Whether the wrapping counter `a` comes after `b`.
#[inline]
pub(crate) fn is_after(a: u32, b: u32) -> bool {
    a.wrapping_sub(b) as i32 > 0
}

#[cfg(test)]
mod tests {
    use playfield_core::Rng;

    use super::*;

    #[test]
    fn whatever_is_written_reads_back() {
        let mut rng = Rng::new(1);
        let edges = [0, 1, u64::MAX, 1 << 31, (1 << 31) - 1];
        let mut values: Vec<_> = (0..32).flat_map(|n| edges.map(|it| (it, n))).collect();
        values.extend((0..5000).map(|n| (rng.next_u64() >> rng.range(0..=63), n % 65)));

        let mut writer = BitWriter::default();
        for &(value, size) in &values {
            writer.bits(value, size);
            writer.number(value as u32, size);
            writer.change(value as i32, size);
        }
        let bytes = writer.to_bytes();
        let mut reader = BitReader::new(&bytes);
        for &(value, size) in &values {
            assert_eq!(reader.bits(size), Ok(value & low_mask(size)));
            assert_eq!(reader.number(size), Ok(value as u32));
            assert_eq!(reader.change(size), Ok(value as i32));
        }
        assert_eq!(reader.bit_count(), writer.bit_count());
        assert_eq!(reader.bits(8), Err(Malformed));
    }

    #[test]
    fn counters_are_widened_across_their_wrap() {
        assert_eq!(widen(2, 16, 0xffff), 0x1_0002);
        assert_eq!(widen(0xfffe, 16, 0x1_0003), 0xfffe);
        assert_eq!(widen(0xffff, 16, 0), 0);
        assert!(is_after(1, u32::MAX) && !is_after(u32::MAX, 1) && !is_after(5, 5));
    }
}
