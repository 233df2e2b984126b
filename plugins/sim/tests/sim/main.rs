//! The ledger, by example and under a storm of clicks and faults.

mod rules;
mod storm;

use playfield_sim::prelude::*;

const CATALOG: &str = r#"(
    items: [
        (key: "log", tags: ["fuel"]),
        (key: "planks", tags: ["fuel"]),
        (key: "stick"),
        (key: "table", stack: 4),
        (key: "axe", stack: 1),
    ],
    containers: [
        (key: "cursor"),
        (key: "pack", slots: 4),
        (key: "grid", slots: 9, grid: 3),
        (key: "firebox", accepts: ["fuel"], stack: 8),
        (key: "tray", take_only: true),
    ],
    recipes: [
        (shapeless: ["log"], makes: ("planks", 4)),
        (shape: ["P", "P"], legend: {'P': "planks"}, makes: ("stick", 4)),
        (shape: ["PP", "PP"], legend: {'P': "planks"}, makes: ("table", 1)),
        (shape: ["PP", "PS", " S"], legend: {'P': "planks", 'S': "stick"}, makes: ("axe", 1)),
    ],
)"#;

/// With containers of these kinds, numbered from 0.
fn ledger_of(kinds: &[&str]) -> Ledger {
    let mut ledger = Ledger::new(Catalog::from_ron(CATALOG).unwrap());
    for (number, kind) in (0..).zip(kinds) {
        ledger
            .transact(|it| it.open(ContainerId(number), it.catalog().kind(kind)?))
            .unwrap();
    }
    ledger
}

#[track_caller]
fn give(ledger: &mut Ledger, into: ContainerId, key: &str, count: u32) {
    ledger
        .transact(|it| it.mint(into, it.catalog().item(key)?, count))
        .unwrap();
}
