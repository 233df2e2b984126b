//! The cells of a section as few boxes, each of which knows which of its sides are exposed.

use bevy::{math::bounding::Aabb3d, prelude::*};

use crate::{
    BlockId, Blocks,
    blocks::STEPS,
    coords::{SIDE, VOLUME, cell_of, position_of},
    mesh::Face,
};

/// What bodies meet in one cell.
#[derive(Clone, Copy)]
pub(super) enum Filling<'a> {
    Empty,
    Cube,
    Boxes(&'a [Aabb3d]),
}

impl<'a> Filling<'a> {
    #[inline]
    pub fn of(blocks: &'a Blocks, block: BlockId) -> Self {
        match blocks.traits(block) {
            traits if !traits.collides || block == BlockId::AIR => Self::Empty,
            traits if traits.shaped => Self::Boxes(blocks.boxes(block)),
            _ => Self::Cube,
        }
    }

    /// Its boxes, by their corners in sixteenths of the cell.
    fn boxes(self) -> impl Iterator<Item = [IVec3; 2]> + Clone {
        let (whole, boxes) = match self {
            Self::Empty => (None, &[][..]),
            Self::Cube => (Some([IVec3::ZERO, IVec3::splat(STEPS)]), &[][..]),
            Self::Boxes(boxes) => (None, boxes),
        };
        let in_steps = |corner: Vec3A| (corner * STEPS as f32).round().as_ivec3();
        let boxes = boxes.iter().map(move |it| [it.min, it.max].map(in_steps));
        whole.into_iter().chain(boxes)
    }
}

/// A set of a box's sides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sides(u8);

impl Sides {
    fn those(mut belongs: impl FnMut(Face) -> bool) -> Self {
        let bits = Face::ALL.map(|face| u8::from(belongs(face)) << face as u8);
        Self(bits.iter().sum())
    }

    pub fn contains(self, face: Face) -> bool {
        self.0 >> face as u8 & 1 == 1
    }

    /// Those that run along `axis`.
    fn flanking(self, axis: usize) -> Self {
        Self(self.0 & !(0b11 << Face::along(axis, true) as u8))
    }
}

/// A box, in sixteenths of a cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Solid {
    pub min: IVec3,
    pub max: IVec3,
    /// The sides that no other box covers. The rest are wholly covered.
    pub exposed: Sides,
}

impl Solid {
    /// Where its surface goes on into the next section, the first sixteenth of that.
    ///
    /// Rapier keeps a pair's contacts until the two have moved some way. Without this overlap a ball
    /// could leave one section's collider before the next had noticed it, and sink.
    pub fn lips(self) -> impl Iterator<Item = Self> {
        Face::ALL.into_iter().filter_map(move |face| {
            let axis = face.normal().abs().max_position();
            let [min, max] = layer_against([self.min, self.max], face);
            let is_outside = !(0..SIDE as i32 * STEPS).contains(&min[axis]);
            let exposed = self.exposed.flanking(axis);
            (is_outside && !self.exposed.contains(face) && exposed.0 != 0).then_some(Self {
                min,
                max,
                exposed,
            })
        })
    }

    /// What two boxes must share to be joined along `axis`.
    fn section_across(&self, axis: usize) -> impl Ord + use<> {
        let [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
        let flanks = self.exposed.flanking(axis);
        let outline = [self.min[u], self.max[u], self.min[v], self.max[v]];
        (outline.iter()).fold(i64::from(flanks.0), |key, &it| key << 9 | i64::from(it))
    }

    /// Grows along `axis` to take in `next`, if each side then stays wholly exposed or covered.
    fn absorb(&mut self, next: &Self, axis: usize) -> bool {
        let joins = self.max[axis] == next.min[axis]
            && self.section_across(axis) == next.section_across(axis);
        if joins {
            let end = Face::along(axis, true);
            self.max = next.max;
            self.exposed = Sides::those(|face| match face == end {
                true => next.exposed.contains(face),
                false => self.exposed.contains(face),
            });
        }
        joins
    }
}

/// The boxes that fill the cells from 0 to 15. `filling_at` is also asked for the cells against
/// the section's sides.
pub(super) fn solids_of<'a>(filling_at: impl Fn(IVec3) -> Filling<'a>) -> Vec<Solid> {
    let inside: Vec<_> = (0..VOLUME).map(|it| filling_at(position_of(it))).collect();
    let at = |cell: IVec3| match cell.as_uvec3().max_element() < SIDE as u32 {
        true => inside[cell_of(cell)],
        false => filling_at(cell),
    };
    let (mut solids, mut pieces) = (Vec::<Solid>::new(), Vec::new());
    for (index, &filling) in inside.iter().enumerate() {
        pieces.extend(filling.boxes());
        if pieces.is_empty() {
            continue;
        }
        let cell = position_of(index);
        let beside = Face::ALL.map(|face| at(cell + face.normal()));
        while let Some(piece) = pieces.pop() {
            let exposed = match exposure(piece, filling, beside) {
                Exposure::Even(sides) => sides,
                Exposure::Uneven(halves) => {
                    pieces.extend(halves);
                    continue;
                }
            };
            let [min, max] = piece.map(|corner| cell * STEPS + corner);
            let solid = Solid { min, max, exposed };
            // Cells come in rows, so most boxes are joined before anything is sorted.
            if !solids.last_mut().is_some_and(|it| it.absorb(&solid, 0)) {
                solids.push(solid);
            }
        }
    }
    for axis in [0, 2, 1] {
        solids.sort_by_cached_key(|it| (it.section_across(axis), it.min[axis]));
        solids.dedup_by(|next, solid| solid.absorb(next, axis));
    }
    solids
}

enum Exposure {
    /// These sides are wholly exposed, and the rest wholly covered.
    Even(Sides),
    /// A side is covered in part, as a cube's is by a slab. These are the halves of the box.
    Uneven([[IVec3; 2]; 2]),
}

/// How the other boxes of its `own` cell, and those of the cells `beside` it, cover a box.
fn exposure([min, max]: [IVec3; 2], own: Filling, beside: [Filling; 6]) -> Exposure {
    let is_plain = |filling: &Filling| !matches!(filling, Filling::Boxes(_));
    if is_plain(&own) && beside.iter().all(is_plain) {
        let is_open = |face| matches!(beside[face as usize], Filling::Empty);
        return Exposure::Even(Sides::those(is_open));
    }
    let mut is_covered = [false; 6];
    for face in Face::ALL {
        let [least, greatest] = layer_against([min, max], face);
        let beyond = beside[face as usize].boxes();
        let beyond = beyond.map(|it| it.map(|corner| corner + face.normal() * STEPS));
        let covers = (own.boxes().chain(beyond))
            .filter(|&[from, to]| from.cmplt(greatest).all() && to.cmpgt(least).all());
        for cover in covers {
            is_covered[face as usize] = true;
            let edges = (0..3).flat_map(|axis| cover.map(|corner| (axis, corner[axis])));
            let mut inner = edges.filter(|&(axis, at)| least[axis] < at && at < greatest[axis]);
            if let Some((axis, at)) = inner.next() {
                let (mut lower_max, mut upper_min) = (max, min);
                (lower_max[axis], upper_min[axis]) = (at, at);
                return Exposure::Uneven([[min, lower_max], [upper_min, max]]);
            }
        }
    }
    Exposure::Even(Sides::those(|face| !is_covered[face as usize]))
}

/// The box, one sixteenth thick, that lies against one side of another.
fn layer_against([mut min, mut max]: [IVec3; 2], face: Face) -> [IVec3; 2] {
    let axis = face.normal().abs().max_position();
    min[axis] = match face.normal()[axis] > 0 {
        true => max[axis],
        false => min[axis] - 1,
    };
    max[axis] = min[axis] + 1;
    [min, max]
}
