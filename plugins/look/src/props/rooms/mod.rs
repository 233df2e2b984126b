//! Furnishes a room from a seed. It is whole-number arithmetic that needs no app, so a server and
//! its clients get the same answer.

mod floor;
mod sets;

use bevy::{math::IRect, prelude::*};
use playfield_core::prelude::*;

use super::{Prop, PropKind};
use floor::{Floor, WALKER};

/// A larger room is furnished in bays of at most this side, in centimetres, with aisles between.
const BAY: i32 = 700;
const AISLE: i32 = 120;
const BEFORE_DOORS: i32 = 90;
const BEFORE_WINDOWS: i32 = 60;

/// What a room is for.
#[derive(Reflect, Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub enum RoomKind {
    /// A bed with nightstands, a wardrobe and drawers.
    Bedroom,
    /// A sofa that faces a television, and bookshelves.
    #[default]
    LivingRoom,
    /// A run of units, and a table with chairs.
    Kitchen,
    /// A toilet, a basin and a bath.
    Bathroom,
    /// Desks with chairs, and cabinets.
    Office,
    /// Racks, lockers, crates and barrels.
    Storeroom,
}

impl RoomKind {
    /// Each of them.
    pub const ALL: [Self; 6] = [
        Self::Bedroom,
        Self::LivingRoom,
        Self::Kitchen,
        Self::Bathroom,
        Self::Office,
        Self::Storeroom,
    ];
}

/// A side of a room.
#[derive(Reflect, Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub enum RoomSide {
    /// Towards −Z.
    #[default]
    North,
    /// Towards −X.
    West,
    /// Towards +Z.
    South,
    /// Towards +X.
    East,
}

impl RoomSide {
    /// Each, anticlockwise as seen from above.
    pub const ALL: [Self; 4] = [Self::North, Self::West, Self::South, Self::East];

    /// The direction from this side into the room, as X and Z.
    pub fn inwards(self) -> IVec2 {
        [IVec2::Y, IVec2::X, IVec2::NEG_Y, IVec2::NEG_X][self as usize]
    }

    /// The strip of `area` that lies along this side, `depth` deep.
    fn strip(self, mut area: IRect, depth: i32) -> IRect {
        match self {
            Self::North => area.max.y = area.min.y + depth,
            Self::West => area.max.x = area.min.x + depth,
            Self::South => area.min.y = area.max.y - depth,
            Self::East => area.min.x = area.max.x - depth,
        }
        area
    }

    /// The axis that runs along it.
    fn axis(self) -> usize {
        self as usize % 2
    }
}

/// A door or a window.
#[derive(Reflect, Debug, Default, Clone, Copy, PartialEq)]
pub struct WallOpening {
    /// The wall that it is in.
    pub side: RoomSide,
    /// The X or Z of its middle, from the middle of the room.
    #[reflect(@Limits(-128.0, 128.0), @Unit("m"))]
    pub along: f32,
    /// How wide it is. It counts as at least 0.7 m.
    #[reflect(@Limits(0.0, 256.0), @Unit("m"))]
    pub width: f32,
}

impl WallOpening {
    /// One in `side`, whose middle is at the X or Z `along`.
    pub fn new(side: RoomSide, along: f32, width: f32) -> Self {
        Self { side, along, width }
    }

    /// The floor in front of it.
    fn apron(&self, room: IRect, depth: i32) -> IRect {
        let (axis, mut apron) = (self.side.axis(), self.side.strip(room, depth));
        let length = room.max[axis];
        // One more on each side allows for rounding.
        let width = (centimetres(self.width).max(WALKER + 10) + 4).min(length);
        apron.min[axis] = (centimetres(self.along) + (length - width) / 2).clamp(0, length - width);
        apron.max[axis] = apron.min[axis] + width;
        apron
    }
}

fn centimetres(metres: f32) -> i32 {
    ((f64::from(metres) * 100.0 + 0.001).floor() as i32).clamp(-1_000_000, 1_000_000)
}

/// A rectangular room whose floor is centred on the origin. [`furnish`](Self::furnish) says what
/// stands where, and as a component it spawns those props as its children. It builds no walls.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform, Visibility)]
pub struct RoomPlan {
    /// What it is for.
    pub kind: RoomKind,
    /// From wall to wall, along X and Z.
    #[reflect(@Limits(0.0, 256.0), @Unit("m"))]
    pub size: Vec2,
    /// Picks the arrangement and the style.
    pub seed: u32,
    /// How chipped, dirty and rusty the props are.
    #[reflect(@Limits(0.0, 1.0))]
    pub wear: f32,
    /// These stay clear, and a walker 0.6 m wide can go from each to every other.
    pub doors: Vec<WallOpening>,
    /// Nothing tall stands before these.
    pub windows: Vec<WallOpening>,
}

impl Default for RoomPlan {
    fn default() -> Self {
        Self::new(RoomKind::default(), vec2(5.0, 4.0), 0)
    }
}

/// A prop where a [`RoomPlan`] has put it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PlacedProp {
    /// What it is.
    pub prop: Prop,
    /// The floor that it takes, in the room's X and Z.
    pub footprint: Rect,
    /// The side of the room that its back is turned to.
    pub back: RoomSide,
}

impl PlacedProp {
    /// How high it is, in metres.
    pub fn height(&self) -> f32 {
        self.prop.kind.size().y
    }

    /// Its place in the room.
    pub fn transform(&self) -> Transform {
        let (middle, front) = (self.footprint.center(), self.back.inwards().as_vec2());
        Transform::from_xyz(middle.x, 0.0, middle.y)
            .looking_to(-vec3(front.x, 0.0, front.y), Dir3::Y)
    }
}

impl RoomPlan {
    /// A room with a longer side than this, in metres, is left empty.
    pub const MAX_SIDE: f32 = 256.0;

    /// One with no doors or windows yet.
    pub fn new(kind: RoomKind, size: Vec2, seed: u32) -> Self {
        Self {
            kind,
            size,
            seed,
            wear: Prop::default().wear,
            doors: Vec::new(),
            windows: Vec::new(),
        }
    }

    /// Adds a door 0.9 m wide, whose middle is at the X or Z `along`.
    #[must_use]
    pub fn with_door(mut self, side: RoomSide, along: f32) -> Self {
        self.doors.push(WallOpening::new(side, along, 0.9));
        self
    }

    /// Adds a window 1.3 m wide, whose middle is at the X or Z `along`.
    #[must_use]
    pub fn with_window(mut self, side: RoomSide, along: f32) -> Self {
        self.windows.push(WallOpening::new(side, along, 1.3));
        self
    }

    /// What stands where. What does not fit is left out.
    pub fn furnish(&self) -> Vec<PlacedProp> {
        if !(self.size.cmpgt(Vec2::ZERO) & self.size.cmple(Vec2::splat(Self::MAX_SIDE))).all() {
            return Vec::new();
        }
        let room = IRect::new(0, 0, centimetres(self.size.x), centimetres(self.size.y));
        let aprons = |all: &[WallOpening], depth| -> Vec<_> {
            all.iter().map(|it| it.apron(room, depth)).collect()
        };
        let (doors, windows) = (
            aprons(&self.doors, BEFORE_DOORS),
            aprons(&self.windows, BEFORE_WINDOWS),
        );
        let mut rng = Rng::new(self.seed.into());
        let metres = |it: IVec2| (it * 2 - room.max).as_vec2() / 200.0;
        let mut placed = Vec::new();
        for (west, east) in bays(room.max.x) {
            for (north, south) in bays(room.max.y) {
                let mut floor =
                    Floor::new(room, IRect::new(west, north, east, south), &doors, &windows);
                sets::furnish(self.kind, &mut floor, &mut rng);
                placed.extend(floor.pieces.iter().map(|piece| PlacedProp {
                    prop: Prop {
                        kind: piece.kind,
                        seed: self.variant(piece.kind, &mut rng),
                        wear: self.wear,
                    },
                    footprint: Rect::from_corners(metres(piece.area.min), metres(piece.area.max)),
                    back: piece.back,
                }));
            }
        }
        placed
    }

    /// Furniture matches, and odds and ends do not.
    fn variant(&self, kind: PropKind, rng: &mut Rng) -> u32 {
        use PropKind::*;
        match kind {
            PottedPlant | PackingCrate | Barrel | Rack => {
                rng.range(0..=Prop::VARIANTS as i32 - 1) as u32
            }
            _ => self.seed % Prop::VARIANTS,
        }
    }
}

/// Where each bay along a side of `length` begins and ends.
fn bays(length: i32) -> impl Iterator<Item = (i32, i32)> {
    let count = (length + AISLE - 1) / (BAY + AISLE) + 1;
    let start = move |index: i32| (length + AISLE) * index / count;
    (0..count).map(move |index| (start(index), start(index + 1) - AISLE))
}
