//! The rules of furnishing, checked over many seeds with geometry of the test's own.

use std::collections::HashSet;

use bevy::prelude::*;
use playfield::prelude::*;

/// Allows for rounding to centimetres.
const SLACK: f32 = 0.011;

fn overlap(a: Rect, b: Rect) -> bool {
    !a.inflate(-SLACK).intersect(b).is_empty()
}

fn before(opening: &WallOpening, plan: &RoomPlan, depth: f32) -> Rect {
    let inwards = opening.side.inwards().as_vec2();
    let along = inwards.perp().abs();
    let middle = along * opening.along + inwards * (depth - plan.size) / 2.0;
    Rect::from_center_size(middle, along * opening.width + inwards.abs() * depth)
}

fn random_plan(rng: &mut Rng, kind: RoomKind, least: f32, most: f32) -> RoomPlan {
    let size = Vec2::from([(); 2].map(|()| least.lerp(most, rng.unit())));
    let mut plan = RoomPlan::new(kind, size, rng.next_u64() as u32);
    for index in 0..rng.range(1..=6) {
        let (side, width) = (rng.pick(&RoomSide::ALL), 0.8 + rng.unit() * 0.6);
        let spare = size.dot(side.inwards().as_vec2().perp().abs()) - width;
        let list = if index % 2 == 0 {
            &mut plan.doors
        } else {
            &mut plan.windows
        };
        list.extend(
            (spare > 0.0).then(|| WallOpening::new(side, (rng.unit() - 0.5) * spare, width)),
        );
    }
    plan
}

/// Whether a walker half a metre wide can get from the first door to each other.
fn doors_are_joined(plan: &RoomPlan, solids: &[&PlacedProp]) -> bool {
    let cells = (plan.size * 10.0).as_ivec2();
    let cell = |place: Vec2| ((place + plan.size / 2.0) * 10.0).round().as_ivec2();
    let index = |it: IVec2| (it.y * (cells.x + 1) + it.x) as usize;
    let mut is_open = vec![true; index(cells) + 1];
    for solid in solids {
        let (from, to) = (
            cell(solid.footprint.min - 0.2),
            cell(solid.footprint.max + 0.2),
        );
        for y in from.y.max(0)..=to.y.min(cells.y) {
            is_open[index(ivec2(from.x.max(0), y))..=index(ivec2(to.x.min(cells.x), y))]
                .fill(false);
        }
    }
    let doors: Vec<_> = plan
        .doors
        .iter()
        .map(|it| cell(before(it, plan, 0.8).center()))
        .collect();
    let (mut waiting, mut reached) = (doors[..1].to_vec(), HashSet::<IVec2>::new());
    while let Some(at) = waiting.pop() {
        let is_inside = at.x >= 3 && at.y >= 3 && at.x <= cells.x - 2 && at.y <= cells.y - 2;
        if is_inside && std::mem::take(&mut is_open[index(at)]) {
            reached.extend(doors.iter().filter(|it| **it == at));
            waiting.extend([IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|it| at + it));
        }
    }
    doors.iter().all(|it| reached.contains(it))
}

fn check(plan: &RoomPlan) -> Vec<PlacedProp> {
    use PropKind::*;
    let placed = plan.furnish();
    let room = Rect::from_center_size(Vec2::ZERO, plan.size);
    let solids: Vec<_> = placed.iter().filter(|it| it.prop.kind.is_solid()).collect();
    for piece in &placed {
        let (area, kind) = (piece.footprint, piece.prop.kind);
        let holds = |is_so: bool, rule: &str| assert!(is_so, "{rule}: {piece:?} in {plan:?}");
        holds(room.contains(area.min) && room.contains(area.max), "inside");
        let turned = (piece.transform().rotation * kind.size()).abs();
        holds(turned.xz().abs_diff_eq(area.size(), 1e-3), "its own size");
        holds(
            !plan
                .doors
                .iter()
                .any(|it| overlap(area, before(it, plan, 0.9))),
            "clear of doors",
        );
        let shades = plan
            .windows
            .iter()
            .any(|it| overlap(area, before(it, plan, 0.6)));
        holds(piece.height() <= 1.2 || !shades, "clear of windows");
        let touched = solids
            .iter()
            .filter(|it| overlap(area, it.footprint))
            .count();
        holds(!kind.is_solid() || touched == 1, "alone");
        if matches!(kind, Chair | OfficeChair) {
            let ahead = piece.transform().transform_point(Vec3::Z * 0.55).xz();
            let is_table = |it: &&PlacedProp| {
                matches!(it.prop.kind, Desk | DiningTable) && it.footprint.contains(ahead)
            };
            holds(solids.iter().any(is_table), "at a table");
        }
    }
    if plan.doors.len() > 1 && !solids.is_empty() {
        assert!(doors_are_joined(plan, &solids), "{plan:?}");
    }
    placed
}

#[test]
fn rooms_of_every_size_keep_the_rules() {
    let mut rng = Rng::new(1);
    let mut seen = HashSet::new();
    for kind in RoomKind::ALL {
        for (count, least, most) in [
            (40, 0.05, 2.5),
            (60, 2.5, 7.0),
            (8, 6.0, 18.0),
            (1, 30.0, 45.0),
        ] {
            for _ in 0..count {
                let plan = random_plan(&mut rng, kind, least, most);
                let placed = check(&plan);
                let area = plan.size.element_product();
                assert!(
                    area < 12.0 || placed.len() as f32 > area / 20.0,
                    "too bare: {plan:?}"
                );
                seen.extend(placed.iter().map(|it| it.prop.kind));
            }
        }
    }
    assert_eq!(seen.len(), PropKind::ALL.len(), "every prop is used");
}

#[test]
fn an_ordinary_room_gets_what_it_is_for() {
    use PropKind::*;
    let needs: [&[PropKind]; 6] = [
        &[DoubleBed, Nightstand, Wardrobe],
        &[Sofa, TvStand, CoffeeTable],
        &[Sink, Stove, Fridge, DiningTable, Chair],
        &[Toilet, Basin, Bath],
        &[Desk, OfficeChair, FilingCabinet],
        &[Rack, Barrel, PackingCrate],
    ];
    for (kind, needs) in RoomKind::ALL.into_iter().zip(needs) {
        for seed in 0..20 {
            let plan = RoomPlan::new(kind, vec2(5.0, 4.2), seed);
            let placed = check(
                &plan
                    .with_door(RoomSide::South, 1.5)
                    .with_window(RoomSide::North, 0.0),
            );
            for need in needs {
                assert!(
                    placed.iter().any(|it| it.prop.kind == *need),
                    "{kind:?} {seed} lacks {need:?}"
                );
            }
        }
    }
}

#[test]
fn the_seed_alone_decides() {
    let footprints = |seed| -> Vec<_> {
        let placed = RoomPlan { seed, ..default() }.furnish();
        placed.iter().map(|it| it.footprint).collect()
    };
    assert_eq!(footprints(3), footprints(3));
    assert_ne!(footprints(3), footprints(4));
}

#[test]
fn nonsense_gives_an_empty_room_or_is_held_to_the_walls() {
    for value in [f32::NAN, f32::INFINITY, f32::MIN, -1.0, 0.0, 1e9] {
        assert!(
            RoomPlan::new(RoomKind::Office, vec2(value, 4.0), 0)
                .furnish()
                .is_empty()
        );
        let opening = vec![WallOpening::new(RoomSide::West, value, value)];
        let plan = RoomPlan {
            doors: opening.clone(),
            windows: opening,
            ..default()
        };
        assert!(!plan.furnish().is_empty(), "{value}");
    }
}
