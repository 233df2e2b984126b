//! How large a system's particles and joints are, which says how far a search must reach.

/// The most particles that are kept out of the search's reach for being much larger than the rest.
pub(crate) const MAX_GIANTS: usize = 64;
/// A size's class is its exponent and two more bits, so there are four to each doubling.
const CLASS_SHIFT: u32 = 21;
/// A giant is this many times the size of the rest, or more.
const GIANT_FACTOR: f32 = 1.5;

/// Joints are searched for as if they could stretch to this many times their length.
const STRETCH: f32 = 1.25;

/// The greatest of some numbers that come and go.
#[derive(Default, Clone, Copy)]
pub(crate) struct Greatest {
    pub value: f32,
    holders: u32,
}

impl Greatest {
    pub fn add(&mut self, value: f32) {
        if value > self.value {
            (self.value, self.holders) = (value, 0);
        }
        self.holders += u32::from(value == self.value);
    }

    pub fn remove(&mut self, value: f32) {
        self.holders -= u32::from(value == self.value);
    }

    /// Whether all that had the value have gone, so that it must be found again.
    pub fn is_lost(self) -> bool {
        self.holders == 0 && self.value > 0.0
    }
}

/// What a plan needs to know of them.
#[derive(Debug, Default, Clone)]
pub(crate) struct Extents {
    pub largest_size: f32,
    /// The largest size but for the giants'.
    pub ordinary_size: f32,
    /// By index.
    pub giants: Vec<u32>,
    /// With room to stretch.
    pub longest_joint: f32,
}

pub(super) struct Sizes {
    classes: Vec<u32>,
    giant_above: f32,
    /// Each index and size. With one too many, some are missing.
    giants: Vec<(u32, f32)>,
    ordinary: Greatest,
}

impl Sizes {
    pub fn new(giant_above: f32) -> Self {
        Self {
            classes: vec![0; 1 << (31 - CLASS_SHIFT)],
            giant_above,
            giants: Vec::new(),
            ordinary: Greatest::default(),
        }
    }

    pub fn add(&mut self, index: u32, size: f32) {
        self.classes[(size.to_bits() >> CLASS_SHIFT) as usize] += 1;
        if size <= self.giant_above {
            self.ordinary.add(size);
        } else if self.giants.len() <= MAX_GIANTS {
            self.giants.push((index, size));
        }
    }

    pub fn remove(&mut self, index: u32, size: f32) {
        self.classes[(size.to_bits() >> CLASS_SHIFT) as usize] -= 1;
        if size <= self.giant_above {
            self.ordinary.remove(size);
        } else if self.giants.len() <= MAX_GIANTS {
            self.giants.retain(|it| it.0 != index);
        }
    }

    /// Counts the `living` afresh if it must.
    pub fn remeasure(&mut self, living: impl Iterator<Item = (u32, f32)>) {
        let mut larger = 0;
        let crowd = self.classes.iter().rposition(|&count| {
            larger += count as usize;
            larger > MAX_GIANTS
        });
        let giant_above = crowd.map_or(f32::INFINITY, |class| {
            f32::from_bits((class as u32 + 1) << CLASS_SHIFT) * GIANT_FACTOR
        });
        let is_incomplete = self.giants.len() > MAX_GIANTS || self.ordinary.is_lost();
        if is_incomplete || giant_above != self.giant_above {
            *self = Self::new(giant_above);
            living.for_each(|(index, size)| self.add(index, size));
        }
    }

    pub fn extents(&self, longest_joint: f32) -> Extents {
        let sizes = self.giants.iter().map(|it| it.1);
        Extents {
            largest_size: sizes.fold(self.ordinary.value, f32::max),
            ordinary_size: self.ordinary.value,
            giants: self.giants.iter().map(|it| it.0).collect(),
            longest_joint: longest_joint * STRETCH,
        }
    }
}

#[cfg(test)]
mod tests {
    use playfield_core::Rng;

    use super::*;

    #[test]
    fn every_particle_is_a_giant_or_no_larger_than_the_ordinary_size() {
        let (mut sizes, mut living) = (Sizes::new(f32::INFINITY), Vec::new());
        let (mut rng, mut most_giants) = (Rng::new(1), 0);
        for index in 0..6000 {
            // Waves of growth and decline, with one in eight much larger.
            if rng.unit() < if index / 1000 % 2 == 0 { 0.9 } else { 0.1 } || living.is_empty() {
                let size = (1.0 + rng.unit()) * if rng.unit() < 0.125 { 9.0 } else { 1.0 };
                sizes.add(index, size);
                living.push((index, size));
            } else {
                let (index, size) = living.swap_remove((rng.unit() * living.len() as f32) as usize);
                sizes.remove(index, size);
            }
            if index % 40 == 0 {
                sizes.remeasure(living.iter().copied());
                let extents = sizes.extents(0.0);
                let (giants, rest): (Vec<_>, Vec<_>) =
                    living.iter().partition(|it| extents.giants.contains(&it.0));
                let largest = |all: &[(u32, f32)]| all.iter().map(|it| it.1).fold(0.0, f32::max);
                assert_eq!(giants.len(), extents.giants.len());
                assert_eq!(
                    (largest(&rest), largest(&living)),
                    (extents.ordinary_size, extents.largest_size)
                );
                most_giants = most_giants.max(giants.len());
            }
        }
        assert!((40..=MAX_GIANTS).contains(&most_giants));
    }
}
