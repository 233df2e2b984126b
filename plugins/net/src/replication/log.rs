//! The recent versions of all entities, one after another in a ring.

use std::collections::VecDeque;

/// Captures that the ring must hold. A client whose baseline is older is sent the entity afresh.
const DEPTH: usize = 64;

/// Where a version's lanes were written. No two are equal, and later ones are greater.
pub(super) type Version = u64;

pub(super) struct Log {
    /// A power of two long.
    words: Vec<i32>,
    head: Version,
    /// Older versions may be overwritten.
    tail: Version,
    /// Where each recent capture began.
    starts: VecDeque<Version>,
}

impl Default for Log {
    fn default() -> Self {
        Self {
            words: vec![0; 1 << 14],
            head: 1,
            tail: 1,
            starts: [1].into(),
        }
    }
}

impl Log {
    pub fn start_capture(&mut self) {
        self.starts.truncate(DEPTH - 1);
        self.starts.push_front(self.head);
    }

    #[inline]
    pub fn push(&mut self, lanes: &[i32]) -> Version {
        let width = lanes.len().max(1) as u64;
        if self.head + 2 * width - self.tail > self.words.len() as u64 {
            self.make_room(2 * width);
        }
        let mut start = self.place(self.head);
        if start + lanes.len() > self.words.len() {
            (self.head, start) = (self.head + (self.words.len() - start) as u64, 0);
        }
        // These are too few for a call to `memcpy` to pay.
        for (word, &lane) in self.words[start..].iter_mut().zip(lanes) {
            *word = lane;
        }
        self.head += width;
        self.head - width
    }

    #[cold]
    fn make_room(&mut self, words: u64) {
        self.tail = self.starts[self.starts.len() - 1];
        while self.head + words - self.tail > self.words.len() as u64 {
            // Each version is then in both halves, and so at its new place.
            self.words.extend_from_within(..);
        }
    }

    #[inline]
    fn place(&self, version: Version) -> usize {
        version as usize & (self.words.len() - 1)
    }

    #[inline]
    pub fn get(&self, version: Version, width: usize) -> Option<&[i32]> {
        (version >= self.tail).then(|| &self.words[self.place(version)..][..width])
    }
}

#[cfg(test)]
mod tests {
    use playfield_core::Rng;

    use super::*;

    #[test]
    fn recent_versions_survive_wrapping_and_growth_and_no_other_is_wrong() {
        let (mut log, mut rng, mut written) = (Log::default(), Rng::new(1), Vec::new());
        for capture in 0..600 {
            log.start_capture();
            for _ in 0..capture / 4 {
                let lanes: Vec<_> = (0..rng.range(0..=20))
                    .map(|_| rng.next_u64() as i32)
                    .collect();
                written.push((capture, log.push(&lanes), lanes));
            }
            for (when, version, lanes) in written.iter().step_by(7) {
                match log.get(*version, lanes.len()) {
                    Some(kept) => assert_eq!(kept, lanes),
                    None => assert!(capture - when >= DEPTH),
                }
            }
        }
        assert!(log.words.len() < log.head as usize / 2);
    }
}
