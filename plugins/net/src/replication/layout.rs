//! Which components a record holds, and how its lanes are written.

use std::ops::Range;

use super::{Kind, NetId, fields::Lane, packet::Manner};
use crate::{BitReader, BitWriter, Malformed, PlayerId};

/// The longest whole component that is read, in words. No entity is longer than a packet.
const MAX_WORDS: usize = 512;

/// All that a [`Layout`] follows from.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    /// Ascending.
    pub kinds: Vec<u16>,
    /// It is what the owner sees.
    pub owned: bool,
    /// Its predicted components are unrounded, and it is in every snapshot.
    pub predicted: bool,
}

/// One component's lanes. One that is sent whole has a single lane, which changes when it does.
#[derive(Debug, Clone)]
pub(crate) struct Part {
    pub kind: usize,
    pub lanes: Range<usize>,
    pub is_whole: bool,
    pub is_exact: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub shape: Shape,
    pub parts: Vec<Part>,
    /// For each lane.
    sorts: Vec<Lane>,
    /// Each kind's place in `parts`.
    places: Vec<Option<u16>>,
}

/// What is said of an entity only when it is sent with no baseline.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Identity {
    pub id: NetId,
    pub player: Option<PlayerId>,
}

impl Layout {
    pub fn new(shape: Shape, kinds: &[Kind]) -> Self {
        let (mut parts, mut sorts, mut places) = (Vec::new(), Vec::new(), vec![None; kinds.len()]);
        for index in shape.kinds.iter().map(|&it| usize::from(it)) {
            let kind = &kinds[index];
            let is_exact = shape.predicted && kind.predicted;
            let start = sorts.len();
            match &kind.sorts {
                Some(both) => sorts.extend(&both[usize::from(is_exact)]),
                None => sorts.push(Lane::Discrete),
            }
            places[index] = Some(parts.len() as u16);
            parts.push(Part {
                kind: index,
                lanes: start..sorts.len(),
                is_whole: kind.sorts.is_none(),
                is_exact,
            });
        }
        Self {
            shape,
            parts,
            sorts,
            places,
        }
    }

    #[inline]
    pub fn width(&self) -> usize {
        self.sorts.len()
    }

    /// The part for `kind`, and its place.
    #[inline]
    pub fn part(&self, kind: usize) -> Option<(usize, &Part)> {
        let place = usize::from((*self.places.get(kind)?)?);
        Some((place, &self.parts[place]))
    }

    pub fn write_introduction(&self, identity: Identity, out: &mut BitWriter) {
        out.bits(identity.id.generation().into(), NetId::GENERATION_BITS);
        out.flag(self.shape.owned);
        out.flag(self.shape.predicted);
        out.flag(identity.player.is_some());
        if let Some(player) = identity.player {
            out.number(player.0, 8);
        }
        out.number(self.parts.len() as u32, 1);
        let mut next = 0;
        for &kind in &self.shape.kinds {
            out.number((kind - next).into(), 0);
            next = kind + 1;
        }
    }

    pub fn read_introduction(
        slot: u32,
        kind_count: usize,
        bits: &mut BitReader,
    ) -> Result<(Identity, Shape), Malformed> {
        let id = NetId::new(slot, bits.bits(NetId::GENERATION_BITS)? as u32);
        let (owned, predicted) = (bits.flag()?, bits.flag()?);
        let player = bits
            .flag()?
            .then(|| bits.number(8).map(PlayerId))
            .transpose()?;
        let mut next = 0;
        let kinds = (0..bits.count(1, kind_count)?).map(|_| {
            next += bits.count(0, kind_count)? + 1;
            (next <= kind_count)
                .then_some(next as u16 - 1)
                .ok_or(Malformed)
        });
        let kinds = kinds.collect::<Result<_, _>>()?;
        Ok((
            Identity { id, player },
            Shape {
                kinds,
                owned,
                predicted,
            },
        ))
    }

    /// Turns a baseline into what its lanes would be `age` snapshots on, had they kept the course
    /// from the snapshot before it.
    #[inline]
    pub fn extend_course(&self, base: &mut [i32], earlier: &[i32], age: u32) {
        for ((lane, &earlier), &sort) in base.iter_mut().zip(earlier).zip(&self.sorts) {
            let steps = if sort == Lane::Discrete {
                0
            } else {
                age as i32
            };
            *lane = lane.wrapping_add(lane.wrapping_sub(earlier).wrapping_mul(steps));
        }
    }

    /// Writes how `lanes` differ from `guess`, which for an introduction is all zeros. `wholes` has
    /// the words of each part that is sent whole.
    #[inline]
    pub fn write_changes(
        &self,
        guess: &[i32],
        lanes: &[i32],
        wholes: &[Vec<i32>],
        manner: Manner,
        out: &mut BitWriter,
    ) {
        let orders = manner.orders();
        for (place, part) in self.parts.iter().enumerate() {
            let pairs = lanes[part.lanes.clone()]
                .iter()
                .zip(&guess[part.lanes.clone()]);
            if self.has_flag(part) {
                let differs = pairs
                    .clone()
                    .fold(0, |any, (now, guess)| any | (now ^ guess))
                    != 0;
                out.flag(differs);
                if !differs {
                    continue;
                }
            }
            if part.is_whole {
                out.number(wholes[place].len() as u32, 1);
                wholes[place]
                    .iter()
                    .for_each(|&word| out.bits(word as u64, 32));
                continue;
            }
            for ((now, guess), &sort) in pairs.zip(&self.sorts[part.lanes.clone()]) {
                out.change(now.wrapping_sub(*guess), orders[sort as usize]);
            }
        }
    }

    /// Corrects the guess in `lanes` by what [`Self::write_changes`] wrote, and counts each kind's
    /// bits.
    pub fn read_changes(
        &self,
        lanes: &mut [i32],
        wholes: &mut [Vec<i32>],
        manner: Manner,
        bits: &mut BitReader,
        tally: &mut [u64],
    ) -> Result<(), Malformed> {
        let orders = manner.orders();
        for (place, part) in self.parts.iter().enumerate() {
            let start = bits.bit_count();
            let differs = !self.has_flag(part) || bits.flag()?;
            if differs && part.is_whole {
                let words = (0..bits.count(1, MAX_WORDS)?).map(|_| Ok(bits.bits(32)? as i32));
                wholes[place] = words.collect::<Result<_, Malformed>>()?;
            } else if differs {
                for lane in part.lanes.clone() {
                    lanes[lane] =
                        lanes[lane].wrapping_add(bits.change(orders[self.sorts[lane] as usize])?);
                }
            }
            tally[part.kind] += (bits.bit_count() - start) as u64;
        }
        Ok(())
    }

    /// The only component of an entity that is sent has almost surely changed.
    #[inline]
    fn has_flag(&self, part: &Part) -> bool {
        self.parts.len() > 1 || part.is_whole
    }
}
