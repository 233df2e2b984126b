//! What outlasts a player's leaving, a column's unloading and the server's stopping.

use bevy::prelude::*;
use playfield::{core::ron_file::RonFile, net::testing::LinkedApps, prelude::*};
use playfield_sandbox::{Content, Mode, SandboxServerPlugin, WorldOptions};

use crate::{common::*, survival::pigs};

const STOCK_A_CHEST: &str =
    "setblock 8 9 0 chest; give stick 7; use; click pack 5; click chest 3; inventory close";

#[test]
fn everything_is_there_after_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let mut apps = host(yard("grass", Some(folder.path())));
    join(&mut apps, "Ada");
    script(&mut apps, 0, STOCK_A_CHEST);
    script(
        &mut apps,
        0,
        "select dirt; throw all; gamemode 1; click pack 1",
    );
    apps.step(300);
    let (lying, herd) = (drops(&mut apps.server), pigs(&mut apps.server));
    apps.server.world_mut().write_message(AppExit::Success);
    apps.server.update();
    drop(apps);

    let mut apps = host(yard("grass", Some(folder.path())));
    join(&mut apps, "Ada");
    assert_eq!(
        script(&mut apps, 0, "inventory"),
        "1: 64 grass, 2: 64 glowstone, 4: 64 glass"
    );
    assert_eq!(
        script(&mut apps, 0, "use; click chest 3"),
        "carrying 7 stick"
    );
    assert_eq!(
        (*own::<Mode>(&mut apps.clients[0]), drops(&mut apps.server)),
        (Mode::Creative, lying)
    );
    let now = pigs(&mut apps.server);
    assert!(
        now.len() == 3 && now.iter().zip(&herd).all(|(a, b)| a.distance(*b) < 1.0),
        "{now:?} {herd:?}"
    );
}

#[test]
fn a_chest_that_is_filled_over_spills_its_items_once_even_while_nobody_is_near() {
    let lying = |apps: &mut LinkedApps| drops(&mut apps.server).iter().map(|it| it.1).sum::<u16>();
    let mut apps = game();
    script(&mut apps, 0, STOCK_A_CHEST);
    script(
        &mut apps,
        0,
        "fill 0 20 0 15 20 15 glass; teleport 5000 8 8",
    );
    assert_eq!(lying(&mut apps), 0, "a fill beside it leaves it alone");
    apps.run_until(|apps| total(apps, "stick") == 0);

    script(&mut apps, 0, "fill 7 9 0 9 9 0 #ff8800");
    assert_eq!((lying(&mut apps), total(&apps, "stick")), (7, 7));
    script(&mut apps, 0, "undo");
    assert_eq!(block_at(&apps.server, [8, 9, 0]), "chest");
    assert_eq!((lying(&mut apps), total(&apps, "stick")), (7, 7));
}

#[test]
fn a_chest_from_a_bulk_edit_holds_items() {
    let mut apps = game();
    fill(&mut apps, [7, 9, 0], [9, 9, 0], "chest");
    let stock = STOCK_A_CHEST.split_once(';').unwrap().1;
    script(&mut apps, 0, stock);
    let taken = script(&mut apps, 0, "use; click chest 3");
    assert_eq!(taken, "carrying 7 stick");
}

#[test]
fn chests_and_drops_leave_memory_with_their_column_and_come_back() {
    let mut apps = game();
    script(&mut apps, 0, STOCK_A_CHEST);
    script(&mut apps, 0, "select dirt; throw all; teleport 5000 8 8");
    apps.run_until(|apps| total(apps, "stick") + total(apps, "dirt") == 0);
    script(&mut apps, 0, "teleport 8.5 8 30");
    apps.run_until(|apps| (total(apps, "stick"), total(apps, "dirt")) == (7, 64));
}

/// The fixture was saved by a server from before items and shapes, with seed 7 and one bot.
#[test]
fn a_world_from_before_items_opens_whole_and_its_table_works() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("world.redb"),
        include_bytes!("../fixtures/before_items.redb"),
    )
    .unwrap();
    let mut apps = host(
        WorldOptions {
            folder: folder.path(),
            seed: None,
        }
        .open()
        .unwrap(),
    );
    join(&mut apps, "bot-b8e0-1");
    assert!(feet(&mut apps.server).xz().distance(Vec2::splat(8.5)) > 2.0);
    assert_eq!(
        (
            *own::<Mode>(&mut apps.clients[0]),
            carried(&mut apps.clients[0], "glass")
        ),
        (Mode::Creative, 64)
    );

    join(&mut apps, "Ada");
    let answers = [
        "seed",
        "getblock -20 30 9",
        "getblock 40 64 -40",
        "getblock 40 66 -40",
        "getblock 40 67 -40",
    ];
    assert_eq!(
        answers.map(|it| script(&mut apps, 1, it)),
        ["7", "glowstone", "dirt", "grass", "air"]
    );
    assert!(script(&mut apps, 1, "server weather").contains("day 1 at 18:"));
    let lines = "teleport 3.5 121 4.5; walk 0; look 0 -88; use; click pack 1; click grid 9";
    assert_eq!(script(&mut apps, 1, lines), "carrying 63 grass");
}

#[test]
fn items_that_the_content_has_lost_stay_in_the_save() {
    let folder = tempfile::tempdir().unwrap();
    let mut apps = host(yard("stone", Some(folder.path())));
    join(&mut apps, "Ada");
    script(&mut apps, 0, STOCK_A_CHEST);
    script(&mut apps, 0, "give stick 1; save");
    drop(apps);

    let bare = Content::from_file(
        &RonFile::new("bare", r#"(block_entities: {"chest": (key: "chest")})"#),
        &default(),
    )
    .unwrap();
    let mut apps = LinkedApps::new(|server| {
        server
            .insert_resource(bare.clone())
            .add_plugins((yard("stone", Some(folder.path())), SandboxServerPlugin));
    });
    for name in ["Bo", "Ada"] {
        apps.join_as_host(name, |app| client(app.insert_resource(bare.clone())));
    }
    let mut ending = None;
    apps.run_until(|apps| {
        ending = apps.clients[1]
            .world_mut()
            .resource_mut::<Messages<Disconnected>>()
            .drain()
            .next();
        ending.is_some()
    });
    assert!(
        format!("{ending:?}").contains("there is no `stick`"),
        "{ending:?}"
    );
    script(&mut apps, 0, "setblock 9 9 0 chest; save");
    drop(apps);

    let mut apps = host(yard("stone", Some(folder.path())));
    join(&mut apps, "Ada");
    assert_eq!(total(&apps, "stick"), 8);
}
