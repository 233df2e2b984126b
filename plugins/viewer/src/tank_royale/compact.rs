//! A serde reader for JSON as a server writes its ticks: no spacing, no escapes, and long fractions
//! of which an `f32` needs only the start. It reads eight bytes at a time, and leaves everything
//! else, errors included, to `serde_json`.

use serde::de::{self, DeserializeSeed, Visitor, value::BorrowedStrDeserializer};

const ONES: u64 = u64::MAX / 255;
const HIGH_BITS: u64 = ONES * 0x80;

/// The value in `text`, or `None` if `serde_json` must judge it.
pub(super) fn read<'a, T: de::Deserialize<'a>>(text: &'a str) -> Option<T> {
    let mut reader = Reader { text, at: 0 };
    T::deserialize(&mut reader)
        .ok()
        .filter(|_| reader.at == text.len())
}

#[derive(thiserror::Error, Debug)]
#[error("not compact JSON")]
struct Unusual;

impl de::Error for Unusual {
    fn custom<T>(_: T) -> Self {
        Self
    }
}

type Result<T> = std::result::Result<T, Unusual>;

struct Reader<'a> {
    text: &'a str,
    at: usize,
}

/// The high bit of the first byte that is below `limit`. Those of later bytes mean nothing.
fn below(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(ONES * u64::from(limit)) & !word & HIGH_BITS
}

fn equal(word: u64, byte: u8) -> u64 {
    below(word ^ (ONES * u64::from(byte)), 1)
}

/// How many of the eight bytes come before the first that is marked.
fn unmarked(marks: u64) -> usize {
    marks.trailing_zeros() as usize / 8
}

fn leading_digits(word: u64) -> usize {
    let values = word ^ (ONES * 0x30);
    unmarked((values.wrapping_add(ONES * 0x76) | values) & HIGH_BITS)
}

/// The eight digits of `word`, first byte first, by adding neighbours three times over.
fn eight_digits(word: u64) -> u64 {
    let ones = word & (ONES * 0x0f);
    let pairs = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000).wrapping_add(fours >> 32) & 0xffff_ffff
}

impl<'a> Reader<'a> {
    /// The next eight bytes. Past the end they are zero, which stops every scan.
    #[inline(always)]
    fn word(&self) -> u64 {
        let rest = self.text.as_bytes().get(self.at..).unwrap_or_default();
        match rest.first_chunk() {
            Some(bytes) => u64::from_le_bytes(*bytes),
            None => rest
                .iter()
                .rfold(0, |word, &byte| word << 8 | u64::from(byte)),
        }
    }

    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Result<()> {
        let is_next = self.peek() == Some(byte);
        self.at += 1;
        if is_next { Ok(()) } else { Err(Unusual) }
    }

    #[inline(always)]
    fn string(&mut self) -> Result<&'a str> {
        self.expect(b'"')?;
        let start = self.at;
        loop {
            let word = self.word();
            let stops = equal(word, b'"') | equal(word, b'\\') | below(word, b' ');
            if stops != 0 {
                self.at += unmarked(stops);
                let text = self.text.get(start..self.at).ok_or(Unusual);
                return self.expect(b'"').and(text);
            }
            self.at += 8;
        }
    }

    /// Up to seven digits, without a needless zero in front.
    #[inline(always)]
    fn whole(&mut self) -> Result<u64> {
        let word = self.word();
        let count = leading_digits(word);
        if !(1..8).contains(&count) || (count > 1 && word as u8 == b'0') {
            return Err(Unusual);
        }
        self.at += count;
        Ok(eight_digits(word << (64 - 8 * count)))
    }

    #[inline(always)]
    fn number(&mut self) -> Result<f32> {
        let start = self.at;
        let is_negative = self.eat(b'-');
        let mut scaled = self.whole()? * 100_000_000;
        let mut is_cut = false;
        if self.eat(b'.') {
            let word = self.word();
            let mut count = leading_digits(word);
            if count == 0 {
                return Err(Unusual);
            }
            scaled += eight_digits(word & u64::MAX >> (64 - 8 * count));
            (self.at, is_cut) = (self.at + count, count == 8);
            while count == 8 {
                count = leading_digits(self.word());
                self.at += count;
            }
        }
        // Eight places are too few for a small number, whose sign may be a tank's life or death.
        if matches!(self.peek(), Some(b'e' | b'E')) || (is_cut && scaled < 10_000_000) {
            return self.exact_number(start);
        }
        let size = (scaled as i64 as f64 * 1e-8) as f32;
        Ok(if is_negative { -size } else { size })
    }

    #[cold]
    fn exact_number(&mut self, start: usize) -> Result<f32> {
        let rest = self.text.as_bytes()[self.at..].iter();
        self.at += rest
            .take_while(|it| matches!(it, b'0'..=b'9' | b'e' | b'E' | b'+' | b'-'))
            .count();
        self.text[start..self.at]
            .parse()
            .ok()
            .filter(|it: &f32| it.is_finite())
            .ok_or(Unusual)
    }

    #[inline(always)]
    fn boolean(&mut self) -> Result<bool> {
        let (is_true, length) = match self.word().to_le_bytes() {
            [b't', b'r', b'u', b'e', ..] => (true, 4),
            [b'f', b'a', b'l', b's', b'e', ..] => (false, 5),
            _ => return Err(Unusual),
        };
        self.at += length;
        Ok(is_true)
    }
}

impl<'a> de::Deserializer<'a> for &mut Reader<'a> {
    type Error = Unusual;

    fn deserialize_any<V: Visitor<'a>>(self, _: V) -> Result<V::Value> {
        Err(Unusual)
    }

    #[inline(always)]
    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_bool(self.boolean()?)
    }

    #[inline(always)]
    fn deserialize_u32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_u32(self.whole()? as u32)
    }

    #[inline(always)]
    fn deserialize_f32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f32(self.number()?)
    }

    #[inline(always)]
    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_str(self.string()?)
    }

    #[inline(always)]
    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    #[inline(always)]
    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.expect(b'[')?;
        visitor.visit_seq(Items {
            reader: self,
            is_first: true,
        })
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        self.expect(b'{')?;
        visitor.visit_map(Items {
            reader: self,
            is_first: true,
        })
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        visitor.visit_enum(BorrowedStrDeserializer::new(self.string()?))
    }

    #[inline(always)]
    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.peek() {
            Some(b'"') => _ = self.string()?,
            Some(b't' | b'f') => _ = self.boolean()?,
            _ => _ = self.number()?,
        }
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 i32 i64 u8 u16 u64 f64 char string bytes byte_buf unit unit_struct newtype_struct tuple tuple_struct map
    }
}

/// The inside of an array or an object.
struct Items<'r, 'a> {
    reader: &'r mut Reader<'a>,
    is_first: bool,
}

impl<'a> Items<'_, 'a> {
    #[inline(always)]
    fn next<S: DeserializeSeed<'a>>(&mut self, end: u8, seed: S) -> Result<Option<S::Value>> {
        if self.reader.peek() == Some(end) {
            self.reader.at += 1;
            return Ok(None);
        }
        if !std::mem::take(&mut self.is_first) {
            self.reader.expect(b',')?;
        }
        seed.deserialize(&mut *self.reader).map(Some)
    }
}

impl<'a> de::SeqAccess<'a> for Items<'_, 'a> {
    type Error = Unusual;

    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next(b']', seed)
    }

    /// Spares most lists a move as they grow.
    fn size_hint(&self) -> Option<usize> {
        Some(if self.reader.peek() == Some(b']') {
            0
        } else {
            8
        })
    }
}

impl<'a> de::MapAccess<'a> for Items<'_, 'a> {
    type Error = Unusual;

    #[inline(always)]
    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next(b'}', seed)
    }

    #[inline(always)]
    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value> {
        self.reader.expect(b':')?;
        seed.deserialize(&mut *self.reader)
    }
}

#[cfg(test)]
mod tests {
    use playfield_core::Rng;

    #[derive(serde::Deserialize, Debug)]
    struct Sample<'a> {
        id: u32,
        name: &'a str,
        is_on: Option<bool>,
        numbers: Vec<f32>,
    }

    #[test]
    fn whatever_it_accepts_serde_json_reads_alike() {
        let (mut dice, mut accepted) = (Rng::new(6), 0);
        for _ in 0..40_000 {
            let mut number = || (f64::from(dice.unit()) - 0.5) * 10_f64.powi(dice.range(-12..=8));
            let (a, b, c) = (number(), number(), number());
            let text = format!(
                r#"{{"id":1207,"skipped":{c},"name":"Tänk one","is_on":true,"numbers":[{a},{b:E},{c:.2},0,-3]}}"#
            );
            let mut bytes = text.into_bytes();
            for _ in 0..dice.range(0..=2) {
                let at = dice.range(0..=bytes.len() as i32 - 1) as usize;
                let removed = dice.range(0..=1) as usize;
                let added = dice
                    .chance(0.7)
                    .then(|| dice.pick(b"0019.-+eE\",:[]{}\\ \n/tf"));
                bytes.splice(at..at + removed, added);
            }
            let text = String::from_utf8_lossy(&bytes);
            let Some(ours) = super::read::<Sample>(&text) else {
                continue;
            };
            let theirs: Sample =
                serde_json::from_str(&text).unwrap_or_else(|it| panic!("{text}: {it}"));
            assert_eq!(
                (ours.id, ours.name, ours.is_on, ours.numbers.len()),
                (theirs.id, theirs.name, theirs.is_on, theirs.numbers.len())
            );
            let are_alike = ours
                .numbers
                .iter()
                .zip(&theirs.numbers)
                .all(|(a, b)| (a - b).abs() <= b.abs() * 3e-7);
            assert!(are_alike, "{text}: {ours:?}");
            accepted += 1;
        }
        assert!(accepted > 12_000, "{accepted}");
    }
}
