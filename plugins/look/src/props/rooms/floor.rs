//! The floor of one bay, and the rules for what may stand on it. Lengths are in centimetres.

use bevy::math::{IRect, IVec2};

use super::{AISLE, BAY, RoomSide};
use crate::props::PropKind;

/// The width of whoever must get about the room.
pub(super) const WALKER: i32 = 60;
/// A walker is tried at points this far apart.
const STEP: i32 = 10;
const _: () = assert!(
    (BAY + 2 * AISLE) / STEP < 127,
    "a row of points is one `u128`"
);

#[derive(Debug, Clone, Copy)]
pub(super) struct Piece {
    pub kind: PropKind,
    pub area: IRect,
    pub back: RoomSide,
}

impl Piece {
    pub fn new(kind: PropKind, middle: IVec2, back: RoomSide) -> Self {
        let [width, _, depth] = kind.centimetres();
        let size = [IVec2::new(width, depth), IVec2::new(depth, width)][back.axis()];
        Self {
            kind,
            area: IRect::from_center_size(middle, size),
            back,
        }
    }

    /// Where someone stands to use it, if that must be kept free.
    fn approach(&self) -> Option<IRect> {
        use PropKind::*;
        let is_used_from_the_front = matches!(
            self.kind,
            DoubleBed
                | SingleBed
                | Wardrobe
                | Dresser
                | Bookshelf
                | TvStand
                | Counter
                | Sink
                | Stove
                | Fridge
                | Toilet
                | Basin
                | Bath
                | FilingCabinet
                | Locker
                | Rack
        );
        is_used_from_the_front.then(|| {
            let step = self.back.inwards() * self.area.size();
            let ahead = IRect::from_corners(self.area.min + step, self.area.max + step);
            self.back.strip(ahead, 50)
        })
    }
}

pub(super) struct Floor {
    pub bay: IRect,
    pub pieces: Vec<Piece>,
    room: IRect,
    /// The bay with its aisles.
    walkable: IRect,
    doors: Vec<IRect>,
    windows: Vec<IRect>,
    /// For each door and aisle, the points at which a walker has reached it.
    exits: Vec<IRect>,
}

fn overlap(a: IRect, b: IRect) -> bool {
    a.min.x < b.max.x && b.min.x < a.max.x && a.min.y < b.max.y && b.min.y < a.max.y
}

fn encloses(outer: IRect, inner: IRect) -> bool {
    outer.contains(inner.min) && outer.contains(inner.max)
}

impl Floor {
    pub fn new(room: IRect, bay: IRect, doors: &[IRect], windows: &[IRect]) -> Self {
        let walkable = bay.inflate(AISLE).intersect(room);
        let near = |all: &[IRect]| -> Vec<_> {
            all.iter()
                .copied()
                .filter(|it| overlap(*it, walkable))
                .collect()
        };
        let mut floor = Self {
            bay,
            pieces: Vec::new(),
            room,
            walkable,
            doors: near(doors),
            windows: near(windows),
            exits: Vec::new(),
        };
        let aisles = RoomSide::ALL.into_iter().filter(|&it| !floor.has_wall(it));
        let exits = (aisles.map(|it| it.strip(walkable, AISLE)))
            .chain(floor.doors.iter().map(|it| it.intersect(walkable)))
            .filter(|it| it.size().min_element() >= WALKER + STEP);
        floor.exits = exits.map(|it| it.inflate(-WALKER / 2)).collect();
        floor
    }

    pub fn has_wall(&self, side: RoomSide) -> bool {
        overlap(side.strip(self.bay, 1), side.strip(self.room, 1))
    }

    /// Adds `piece` if it breaks no rule, and says whether it did.
    pub fn try_add(&mut self, piece: Piece) -> bool {
        if !self.has_room_for(&piece) {
            return false;
        }
        self.pieces.push(piece);
        let is_connected = self.is_connected();
        if !is_connected {
            self.pieces.pop();
        }
        is_connected
    }

    fn has_room_for(&self, piece: &Piece) -> bool {
        let touches = |all: &[IRect]| all.iter().any(|it| overlap(*it, piece.area));
        let (is_solid, approach) = (piece.kind.is_solid(), piece.approach());
        let hinders = |other: &Piece| {
            let is_before = |it: Option<IRect>, area| it.is_some_and(|it| overlap(it, area));
            other.kind.is_solid() == is_solid
                && (overlap(other.area, piece.area)
                    || is_before(approach, other.area)
                    || is_before(other.approach(), piece.area))
        };
        encloses(self.bay, piece.area)
            && approach.is_none_or(|it| encloses(self.walkable, it))
            && !touches(&self.doors)
            && !(piece.kind.is_tall() && touches(&self.windows))
            && !self.pieces.iter().any(hinders)
    }

    /// The rows, and the bits of each, of the points in `area`, its edges included.
    fn points(&self, area: IRect) -> (std::ops::Range<usize>, u128) {
        let last = self.walkable.size() / STEP;
        let from = (area.min - self.walkable.min + STEP - 1).div_euclid(IVec2::splat(STEP));
        let to = (area.max - self.walkable.min).div_euclid(IVec2::splat(STEP)) + 1;
        let from = from.clamp(IVec2::ZERO, last + 1);
        let to = to.clamp(from, last + 1);
        (from.y as usize..to.y as usize, (1 << to.x) - (1 << from.x))
    }

    /// Whether a walker can get to every exit and approach from every other.
    fn is_connected(&self) -> bool {
        let mut free = vec![0u128; (self.walkable.height() / STEP + 1) as usize];
        let (rows, bits) = self.points(self.walkable.inflate(-WALKER / 2));
        if self.walkable.size().min_element() >= WALKER {
            free[rows].fill(bits);
        }
        for piece in self.pieces.iter().filter(|it| it.kind.is_solid()) {
            let (rows, bits) = self.points(piece.area.inflate(WALKER / 2 - 1));
            free[rows].iter_mut().for_each(|row| *row &= !bits);
        }
        let approaches = self.pieces.iter().filter_map(Piece::approach);
        let mut goals = self
            .exits
            .iter()
            .copied()
            .chain(approaches)
            .map(|it| self.points(it));
        let Some((mut rows, bits)) = goals.next() else {
            return true;
        };
        let Some(row) = rows.find(|&it| free[it] & bits != 0) else {
            return false;
        };
        let reached = flood(&free, row, 1 << (free[row] & bits).trailing_zeros());
        goals.all(|(rows, bits)| reached[rows].iter().any(|row| row & bits != 0))
    }
}

/// The points of `free` that are joined to the bit `start` of `row`.
fn flood(free: &[u128], row: usize, start: u128) -> Vec<u128> {
    let mut reached = vec![0; free.len()];
    let mut waiting = vec![(row, start)];
    while let Some((row, bits)) = waiting.pop() {
        let (mut grown, mut before) = (bits & free[row] & !reached[row], 0);
        if grown == 0 {
            continue;
        }
        while grown != before {
            before = grown;
            grown |= (grown << 1 | grown >> 1) & free[row];
        }
        reached[row] |= grown;
        let beside = [row.wrapping_sub(1), row + 1].into_iter();
        waiting.extend(beside.filter(|&it| it < free.len()).map(|it| (it, grown)));
    }
    reached
}
