//! No mix of clicks, throws, building, disconnects and crashes creates or loses an item.

use std::path::Path;

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use playfield::{net::testing::LinkedApps, prelude::*};
use playfield_sandbox::{Aim, Belongings, Hands, Intent, Inventory, Store};

use crate::common::*;

const NAMES: [&str; 2] = ["Ada", "Bo"];
/// No recipe takes only these, and each block drops itself.
const KEYS: [&str; 6] = ["grass", "glowstone", "dirt", "glass", "stick", "chest"];

fn open(folder: &Path) -> LinkedApps {
    let mut apps = host(yard("bedrock", Some(folder)));
    NAMES.iter().for_each(|name| join(&mut apps, name));
    apps
}

/// In containers and as blocks.
fn census(apps: &LinkedApps) -> [u64; 6] {
    let mut counts = KEYS.map(|key| total(apps, key));
    for cell in (-8..24).flat_map(|x| (8..20).flat_map(move |y| (-8..24).map(move |z| [x, y, z]))) {
        if let Some(index) = KEYS
            .iter()
            .position(|&it| it == block_at(&apps.server, cell))
        {
            counts[index] += 1;
        }
    }
    counts
}

/// Something that a player might do. Returns whether the client took it.
fn fidget(
    In(mut rng): In<Rng>,
    mut hands: Hands,
    player: Query<Entity, With<Intent>>,
    mut commands: Commands,
) -> bool {
    let (Ok(inventory), Ok(player)) = (hands.inventory(), player.single()) else {
        return false;
    };
    let (pack, grid) = (inventory.pockets.pack, inventory.grid());
    let shared = inventory.opened().map_or(grid, |it| it.container);
    let slot = rng
        .pick(&[pack, shared, shared, grid])
        .slot(rng.range(0..=5) as u16);
    match rng.range(0..=39) {
        0..=11 => hands.click(SlotClick::Primary(slot)).is_ok(),
        12..=21 => hands.click(SlotClick::Secondary(slot)).is_ok(),
        22..=25 => hands
            .click(SlotClick::Send(slot, rng.pick(&[pack, shared])))
            .is_ok(),
        26..=27 => hands.throw(slot, rng.chance(0.2)).is_ok(),
        28..=34 => hands.use_block().is_ok(),
        35 => hands.close().is_ok(),
        36 => {
            hands
                .inventory_mut()
                .map(|mut it| it.select(rng.range(0..=5)))
                .is_ok()
                && hands.place_block().is_ok()
        }
        37 => {
            commands.entity(player).insert(Aim {
                yaw: rng.unit() - 0.5,
                pitch: -0.3 - 0.3 * rng.unit(),
            });
            false
        }
        _ => {
            commands.entity(player).insert(Intent {
                strike: rng.chance(0.7),
                ..default()
            });
            false
        }
    }
}

#[test]
fn two_players_at_chests_on_a_poor_link_neither_make_nor_lose_items() {
    let (mut rng, mut folder) = (Rng::new(9), tempfile::tempdir().unwrap());
    let mut apps = open(folder.path());
    fill(&mut apps, [5, 8, 3], [11, 9, 5], "chest");
    script(&mut apps, 0, "give stick 100; give chest 20 Bo; look 0 -20");
    let (expected, mut deeds, mut most_drops) = (census(&apps), 0, 0);

    for round in 0..6 {
        apps.set_conditions(LinkConditions {
            seed: round,
            ..LinkConditions::POOR
        });
        let mut ticket = None;
        for step in 0.. {
            for client in apps.clients.iter_mut().filter(|_| step % 2 == 0) {
                let seed = Rng::new(rng.next_u64());
                deeds += u32::from(
                    client
                        .world_mut()
                        .run_system_once_with(fidget, seed)
                        .unwrap(),
                );
            }
            apps.step(1);
            most_drops = most_drops.max(drops(&mut apps.server).len());
            if step == 300 {
                // With deeds on their way.
                apps.clients[1]
                    .world_mut()
                    .remove_resource::<ServerConnection>();
                apps.run_until(|apps| {
                    apps.server
                        .world_mut()
                        .query::<&Belongings>()
                        .iter(apps.server.world())
                        .count()
                        == 1
                });
                apps.clients.pop();
                join(&mut apps, "Bo");
                assert_eq!(census(&apps), expected, "after leaving in round {round}");
            }
            let mut save = apps.server.world_mut().resource_mut::<WorldSave>();
            if step == 500 {
                ticket = Some(save.request());
            }
            if ticket.and_then(|it| save.outcome(it)).is_some() {
                break;
            }
        }
        // What the disk holds now is what a crash would leave.
        let image = tempfile::tempdir().unwrap();
        for file in std::fs::read_dir(folder.path())
            .unwrap()
            .map(Result::unwrap)
        {
            std::fs::copy(file.path(), image.path().join(file.file_name())).unwrap();
        }

        apps.clients
            .iter_mut()
            .for_each(|it| *own(it) = Intent::default());
        apps.step(256);
        assert_eq!(census(&apps), expected, "in round {round}");
        for client in &mut apps.clients {
            let (inventory, store) = (
                own::<Inventory>(client),
                apps.server.world().resource::<Store>(),
            );
            let pack = inventory.pockets.pack;
            assert_eq!(
                inventory.ledger().slots(pack),
                store.slots(pack),
                "in round {round}"
            );
        }
        apps = open(image.path());
        folder = image;
        assert_eq!(census(&apps), expected, "after the crash in round {round}");
    }
    assert!(
        deeds > 1000 && most_drops > 10,
        "{deeds} deeds, {most_drops} drops"
    );
}

#[test]
fn a_link_that_breaks_in_mid_craft_loses_nothing_and_clicks_go_on_afterwards() {
    let mut apps = game();
    join(&mut apps, "Bo");
    script(&mut apps, 0, "give log 3 Bo");
    script(
        &mut apps,
        1,
        "click pack 5; click grid 1; click grid 1; click pack 5; click result",
    );
    apps.clients[1].insert_resource(LinkConditions {
        loss: 1.0,
        ..LinkConditions::POOR
    });
    let craft = |mut hands: Hands| hands.click(SlotClick::Craft(hands.inventory().unwrap().grid()));
    apps.clients[1]
        .world_mut()
        .run_system_once(craft)
        .unwrap()
        .unwrap();
    apps.step(15 * 64);
    apps.clients[1].insert_resource(LinkConditions::default());
    apps.step(5 * 64);
    assert_eq!(
        ["log", "planks"].map(|it| carried(&mut apps.clients[1], it)),
        [2, 4]
    );
    assert_eq!(
        script(&mut apps, 1, "click pack 1; click pack 9; click pack 1"),
        "carrying nothing"
    );
    assert!(script(&mut apps, 1, "inventory").ends_with("9: 64 grass"));
}
