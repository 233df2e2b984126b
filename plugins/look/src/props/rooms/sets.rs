//! What each kind of room holds, as sets of props that belong together. Lengths are in centimetres.

use bevy::math::IVec2;
use playfield_core::Rng;

use super::{
    RoomKind, RoomSide,
    floor::{Floor, Piece},
};
use crate::props::PropKind::{self, *};

/// How many places each set is tried in.
const TRIES: i32 = 60;
/// What is left between a wall and a prop, for a skirting board.
const SKIRTING: i32 = 2;
/// As a distance ahead: against the far wall, if that is near enough.
const ACROSS: i32 = i32::MAX;

/// A prop beside the leader of a set: how far to the side and ahead of that one's middle, and by
/// how many right angles it is turned.
type Follower = (PropKind, i32, i32, usize);

#[derive(Clone, Copy, PartialEq)]
enum Site {
    Wall,
    Corner,
    Open,
}

#[derive(Clone, Copy)]
enum Count {
    One,
    /// One, unless the room already has a prop of this kind.
    Unless(PropKind),
    /// One for each so many square metres.
    Per(i32),
    /// The same, but at most one.
    From(i32),
}

struct Set(PropKind, Site, Count, &'static [Follower]);

const DINERS: &[Follower] = &[
    (Chair, -36, -71, 0),
    (Chair, 36, 71, 2),
    (Chair, 36, -71, 0),
    (Chair, -36, 71, 2),
];
const AT_DESK: &[Follower] = &[(OfficeChair, 0, 68, 2)];

fn sets(kind: RoomKind) -> &'static [Set] {
    use {Count::*, Site::*};
    match kind {
        RoomKind::Bedroom => &[
            Set(
                DoubleBed,
                Wall,
                From(9),
                &[
                    (Nightstand, -106, -85, 0),
                    (Nightstand, 106, -85, 0),
                    (Rug, 0, 70, 0),
                ],
            ),
            Set(
                SingleBed,
                Corner,
                Unless(DoubleBed),
                &[(Nightstand, -76, -82, 0), (Nightstand, 76, -82, 0)],
            ),
            Set(Wardrobe, Corner, One, &[]),
            Set(Dresser, Wall, One, &[]),
            Set(Desk, Wall, From(18), AT_DESK),
            Set(Armchair, Corner, From(22), &[(FloorLamp, 70, -20, 0)]),
            Set(PottedPlant, Corner, Per(12), &[]),
        ],
        RoomKind::LivingRoom => &[
            Set(
                Sofa,
                Wall,
                One,
                &[
                    (TvStand, 0, ACROSS, 2),
                    (CoffeeTable, 0, 118, 0),
                    (Rug, 0, 110, 0),
                    (FloorLamp, 131, -22, 0),
                    (Armchair, -155, 115, 1),
                ],
            ),
            Set(Armchair, Corner, Unless(Armchair), &[]),
            Set(Bookshelf, Wall, Per(14), &[(Bookshelf, 90, 0, 0)]),
            Set(DiningTable, Open, From(32), DINERS),
            Set(Dresser, Wall, From(18), &[]),
            Set(PottedPlant, Corner, Per(9), &[]),
        ],
        RoomKind::Kitchen => &[
            Set(
                Sink,
                Wall,
                One,
                &[
                    (Counter, 80, 0, 0),
                    (Stove, 140, 0, 0),
                    (Counter, -80, 0, 0),
                    (Fridge, -144, 3, 0),
                    (Counter, 200, 0, 0),
                ],
            ),
            Set(Stove, Wall, Unless(Stove), &[(Counter, 60, 0, 0)]),
            Set(Fridge, Corner, Unless(Fridge), &[]),
            Set(DiningTable, Open, From(9), DINERS),
            Set(
                Counter,
                Corner,
                Per(14),
                &[(Counter, 60, 0, 0), (Counter, -60, 0, 0)],
            ),
            Set(PottedPlant, Corner, From(12), &[]),
        ],
        RoomKind::Bathroom => &[
            Set(Bath, Corner, From(4), &[]),
            Set(Toilet, Wall, One, &[]),
            Set(Basin, Wall, One, &[]),
            Set(Basin, Wall, Per(24), &[]),
            Set(Dresser, Wall, From(9), &[]),
            Set(PottedPlant, Corner, From(7), &[]),
        ],
        RoomKind::Office => &[
            Set(Desk, Wall, One, AT_DESK),
            Set(
                Desk,
                Open,
                Per(24),
                &[
                    (OfficeChair, 0, 68, 2),
                    (Desk, 0, -70, 2),
                    (OfficeChair, 0, -138, 0),
                ],
            ),
            Set(Desk, Wall, Per(14), AT_DESK),
            Set(
                FilingCabinet,
                Corner,
                One,
                &[(FilingCabinet, 47, 0, 0), (FilingCabinet, -47, 0, 0)],
            ),
            Set(Bookshelf, Wall, Per(9), &[]),
            Set(PottedPlant, Corner, Per(10), &[]),
        ],
        RoomKind::Storeroom => &[
            Set(Rack, Corner, One, &[]),
            Set(Rack, Wall, Per(12), &[(Rack, 152, 0, 0)]),
            Set(Locker, Wall, From(8), &[(Locker, 80, 0, 0)]),
            Set(
                Barrel,
                Corner,
                Per(10),
                &[(Barrel, 62, 3, 1), (Barrel, -62, 2, 2), (Barrel, 6, 62, 3)],
            ),
            Set(PackingCrate, Wall, One, &[(PackingCrate, 84, 5, 1)]),
            Set(PackingCrate, Open, Per(12), &[(PackingCrate, 83, 12, 1)]),
        ],
    }
}

pub(super) fn furnish(kind: RoomKind, floor: &mut Floor, rng: &mut Rng) {
    let area = floor.bay.size().element_product() / 10_000;
    for set in sets(kind) {
        let count = match set.2 {
            Count::One => 1,
            Count::Unless(kind) => i32::from(floor.pieces.iter().all(|it| it.kind != kind)),
            Count::Per(each) => area / each,
            Count::From(least) => i32::from(area >= least),
        };
        (0..count).for_each(|_| place(set, floor, rng));
    }
}

/// Puts `set` where most of it fits.
fn place(&Set(kind, site, _, followers): &Set, floor: &mut Floor, rng: &mut Rng) {
    let (before, mut best) = (floor.pieces.len(), Vec::new());
    for attempt in 0..TRIES {
        let (back, is_fussy) = (rng.pick(&RoomSide::ALL), attempt < TRIES / 2);
        if site != Site::Open && is_fussy && !floor.has_wall(back) {
            continue;
        }
        let site = if site == Site::Corner && !is_fussy {
            Site::Wall
        } else {
            site
        };
        let leader = Piece::new(kind, pick_middle(kind, site, back, floor, rng), back);
        if !floor.try_add(leader) {
            continue;
        }
        for &follower in followers {
            let piece = follow(&leader, follower, floor);
            // A chair is placed only if what it is drawn up to was.
            let is_stray =
                matches!(piece.kind, Chair | OfficeChair) && !faces_a_table(&piece, floor);
            if !is_stray {
                floor.try_add(piece);
            }
        }
        let placed = floor.pieces.split_off(before);
        if placed.len() > best.len() {
            best = placed;
        }
        if best.len() > followers.len() {
            break;
        }
    }
    floor.pieces.extend(best);
}

fn faces_a_table(chair: &Piece, floor: &Floor) -> bool {
    let ahead = chair.area.center() + chair.back.inwards() * 50;
    (floor.pieces.iter()).any(|it| matches!(it.kind, Desk | DiningTable) && it.area.contains(ahead))
}

fn pick_middle(kind: PropKind, site: Site, back: RoomSide, floor: &Floor, rng: &mut Rng) -> IVec2 {
    let margin = if site == Site::Open { 65 } else { SKIRTING };
    let half = Piece::new(kind, IVec2::ZERO, back).area.max + margin;
    let (least, most) = (floor.bay.min + half, floor.bay.max - half);
    let mut middle = IVec2::new(rng.range(least.x..=most.x), rng.range(least.y..=most.y));
    let (along, out) = (back.axis(), 1 - back.axis());
    if site != Site::Open {
        middle[out] = if back.inwards()[out] > 0 {
            least[out]
        } else {
            most[out]
        };
    }
    if site == Site::Corner {
        middle[along] = rng.pick(&[least[along], most[along]]);
    }
    middle
}

fn follow(leader: &Piece, (kind, aside, ahead, turns): Follower, floor: &Floor) -> Piece {
    let forwards = leader.back.inwards();
    let ahead = if ahead == ACROSS {
        let depths = leader.kind.centimetres()[2] + kind.centimetres()[2];
        let to_far_wall = floor.bay.size().dot(forwards.abs()) - depths / 2 - 2 * SKIRTING;
        if to_far_wall < 450 { to_far_wall } else { 280 }
    } else {
        ahead
    };
    let middle = leader.area.center() + forwards * ahead - forwards.perp() * aside;
    Piece::new(
        kind,
        middle,
        RoomSide::ALL[(leader.back as usize + turns) % 4],
    )
}
