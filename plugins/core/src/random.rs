use std::ops::RangeInclusive;

/// Seeded random numbers (SplitMix64) that are the same on every CPU and in every release.
///
/// Saved worlds are regenerated from their seed, so the sequence is part of the save format. It is
/// not fit for secrets.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rng(u64);

impl Rng {
    /// The sequence of `seed`.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// An unrelated sequence for `key`, such as a coordinate or a purpose. This one is unchanged,
    /// so forks do not depend on the order in which they are taken.
    #[must_use]
    pub fn fork(&self, key: impl Into<i64>) -> Self {
        Self(Self(self.clone().next_u64() ^ key.into() as u64).next_u64())
    }

    /// Like [`fork`](Self::fork), for a name.
    #[must_use]
    pub fn fork_by_name(&self, name: &str) -> Self {
        name.bytes().fold(self.clone(), |rng, byte| rng.fork(byte))
    }

    /// The next 64 bits.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let stirred = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let stirred = (stirred ^ (stirred >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        stirred ^ (stirred >> 31)
    }

    /// A number from 0 up to, but never, 1.
    #[inline]
    pub fn unit(&mut self) -> f32 {
        (self.next_u64() >> 40) as f32 / (1 << 24) as f32
    }

    /// True with the given probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.unit() < probability
    }

    /// A whole number in `range`, or its start if it is empty.
    pub fn range(&mut self, range: RangeInclusive<i32>) -> i32 {
        let (start, end) = (i64::from(*range.start()), i64::from(*range.end()));
        let span = (end - start + 1).max(1) as u64;
        (start + (((self.next_u64() >> 32) * span) >> 32) as i64) as i32
    }

    /// One of `items`.
    ///
    /// # Panics
    /// If there are none.
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.range(0..=items.len() as i32 - 1) as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sequence_is_splitmix64() {
        let mut rng = Rng::new(0);
        assert_eq!(rng.next_u64(), 0xe220_a839_7b1d_cdaf);
        assert_eq!(rng.next_u64(), 0x6e78_9e6a_a1b9_65f4);
    }

    #[test]
    fn a_range_is_covered_evenly_and_never_left() {
        let mut rng = Rng::new(1);
        let mut counts = [0; 5];
        for _ in 0..5000 {
            counts[(rng.range(-2..=2) + 2) as usize] += 1;
        }
        assert!(counts.iter().all(|count| (900..1100).contains(count)));
    }

    #[test]
    fn swapped_coordinates_fork_apart() {
        let rng = Rng::new(1);
        assert_ne!(rng.fork(3).fork(4), rng.fork(4).fork(3));
        assert_eq!(rng.fork(3), rng.fork(3));
    }
}
