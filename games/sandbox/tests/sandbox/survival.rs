//! Breaking, building, drops, crafting and chests.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use playfield::{net::testing::LinkedApps, prelude::*};
use playfield_sandbox::{
    BlockEntity, BlockUsed, Breaking, Grip, Hands, Intent, Inventory, Mode, Pig,
};

use crate::common::*;

/// The wall's block that a new player faces.
const FACED: [i32; 3] = [8, 9, 0];

fn strike_for(apps: &mut LinkedApps, steps: u32) {
    intend(
        apps,
        Intent {
            strike: true,
            ..default()
        },
    );
    apps.step(steps);
    intend(apps, default());
    apps.step(8);
}

#[test]
fn a_block_takes_its_time_starts_over_on_release_and_leaves_its_item() {
    let mut apps = game();
    // Stone takes 96 steps.
    for _ in 0..2 {
        strike_for(&mut apps, 94);
        assert_eq!(block_at(&apps.server, FACED), "stone");
        assert_eq!(own::<Breaking>(&mut apps.clients[0]).progress(), None);
    }
    strike_for(&mut apps, 97);
    assert_eq!(block_at(&apps.server, FACED), "air");
    apps.step(64);
    assert_eq!(
        (
            drops(&mut apps.clients[0]).len(),
            carried(&mut apps.clients[0], "stone")
        ),
        (1, 0)
    );
    script(&mut apps, 0, "teleport 8.5 8 1.4; walk 0.2");
    apps.step(16);
    assert_eq!(
        (
            drops(&mut apps.clients[0]).len(),
            carried(&mut apps.clients[0], "stone")
        ),
        (0, 1)
    );
}

#[test]
fn honest_breaking_is_never_refused_on_a_poor_link() {
    let mut apps = game();
    fill(&mut apps, [8, 9, 1], [8, 9, 6], "leaves");
    apps.set_conditions(LinkConditions::POOR);
    strike_for(&mut apps, 6 * 20 + 30);
    apps.step(128);
    assert_eq!(total(&apps, "leaves"), 6);
}

#[test]
fn a_client_cannot_skip_the_time_or_get_round_the_rules() {
    let mut apps = game();
    *own::<Mode>(&mut apps.clients[0]) = Mode::Creative;
    assert_eq!(run(&mut apps, "break").unwrap_err(), "the server refused");
    let plain_edit = |mut edits: RemoteEdits| edits.request(FACED.into(), BlockId::AIR);
    apps.clients[0]
        .world_mut()
        .run_system_once(plain_edit)
        .unwrap()
        .unwrap();
    assert_eq!(block_at(&apps.clients[0], FACED), "air");
    apps.step(16);
    assert_eq!(
        [&apps.server, &apps.clients[0]].map(|it| block_at(it, FACED)),
        ["stone"; 2]
    );
    script(&mut apps, 0, "server set voxel.server.reach 3");
    assert_eq!(run(&mut apps, "place").unwrap_err(), "the server refused");
    assert_eq!(carried(&mut apps.clients[0], "grass"), 64);
}

#[test]
fn building_spends_one_and_needs_room_and_an_item() {
    let mut apps = game();
    assert_eq!(
        script(&mut apps, 0, "inventory"),
        "1: 64 grass, 2: 64 glowstone, 3: 64 dirt, 4: 64 glass"
    );
    script(&mut apps, 0, "give brick 1; select brick; look 0 -88");
    assert_eq!(
        run(&mut apps, "place").unwrap_err(),
        "someone is standing there"
    );
    script(&mut apps, 0, "look 0 60");
    assert_eq!(run(&mut apps, "break").unwrap_err(), "no block is in reach");
    assert_eq!(script(&mut apps, 0, "look 0 0; place"), "placed 8 9 1");
    assert_eq!(
        (block_at(&apps.server, [8, 9, 1]), total(&apps, "brick")),
        ("brick", 0)
    );
    assert_eq!(
        run(&mut apps, "place").unwrap_err(),
        "you hold nothing that will do"
    );
}

#[test]
fn creative_breaks_even_bedrock_at_once_and_costs_nothing() {
    let mut apps = game();
    fill(&mut apps, [8, 9, 2], [8, 9, 6], "bedrock");
    assert_eq!(
        run(&mut apps, "break").unwrap_err(),
        "that block cannot be broken or placed"
    );
    script(&mut apps, 0, "gamemode creative");
    // At once, and twice more in 0.7 s.
    strike_for(&mut apps, 45);
    assert_eq!(
        [4, 3].map(|z| block_at(&apps.server, [8, 9, z])),
        ["air", "bedrock"]
    );
    script(&mut apps, 0, "place; break");
    assert_eq!(total(&apps, "grass"), 64);
}

#[test]
fn a_log_becomes_a_table_and_the_table_makes_a_door_that_opens() {
    let mut apps = game();
    script(
        &mut apps,
        0,
        "give log 3; click pack 5; click grid 4; click grid 4; click grid 4",
    );
    assert_eq!(
        script(&mut apps, 0, "click result; click result; click result"),
        "carrying 12 planks"
    );
    script(
        &mut apps,
        0,
        "click grid 1; click grid 2; click grid 3; click grid 4",
    );
    assert_eq!(
        run(&mut apps, "click result").unwrap_err(),
        "there is no room"
    );
    assert_eq!(
        script(&mut apps, 0, "click pack 6; click result"),
        "carrying 1 crafting_table"
    );
    script(
        &mut apps,
        0,
        "inventory close; select crafting_table; look 0 -30; place; use; click pack 6",
    );
    for cell in [2, 3, 5, 6, 8, 9] {
        script(&mut apps, 0, &format!("click grid {cell}"));
    }
    assert_eq!(
        script(&mut apps, 0, "click pack 6; click result"),
        "carrying 3 door"
    );
    assert_eq!(
        script(
            &mut apps,
            0,
            "inventory close; select door; look 90 -30; place"
        ),
        "placed 11 8 8"
    );

    assert!(script(&mut apps, 0, "look 90 0; teleport 10 8 8.5; walk 0.6").starts_with("at 10."));
    assert!(script(&mut apps, 0, "use; walk 0.5").starts_with("at 1"));
    assert!(feet(&mut apps.server).x > 12.0);
    script(&mut apps, 0, "teleport 11.5 8 6; walk 0; look 180 0; break");
    assert_eq!(
        (block_at(&apps.server, [11, 8, 8]), total(&apps, "door")),
        ("air", 3)
    );
}

#[test]
fn a_click_shows_before_the_server_answers_and_the_loser_of_a_race_is_corrected() {
    let mut apps = game();
    join(&mut apps, "Bo");
    fill(&mut apps, FACED, FACED, "chest");
    script(
        &mut apps,
        0,
        "give stick 9; use; click pack 5; click chest 27",
    );
    script(&mut apps, 1, "use");
    let on_cursor = |app: &mut App| {
        let inventory = own::<Inventory>(app);
        inventory
            .ledger()
            .stack(inventory.pockets.cursor.slot(0))
            .map_or(0, |it| it.count.get())
    };
    for client in &mut apps.clients {
        let grab = |mut hands: Hands| {
            let chest = hands.inventory().unwrap().opened().unwrap().container;
            hands.click(SlotClick::Primary(chest.slot(26))).unwrap();
        };
        client.world_mut().run_system_once(grab).unwrap();
        assert_eq!(on_cursor(client), 9);
    }
    apps.step(16);
    let mut held: Vec<_> = apps.clients.iter_mut().map(on_cursor).collect();
    held.sort_unstable();
    assert_eq!(held, [0, 9]);
}

#[test]
fn a_broken_chest_spills_and_closes_for_whoever_looks_into_it() {
    #[derive(Resource, Default)]
    struct Uses(u32);
    let mut apps = game();
    apps.server
        .init_resource::<Uses>()
        .add_observer(|_: On<BlockUsed>, mut uses: ResMut<Uses>| uses.0 += 1);
    join(&mut apps, "Bo");
    fill(&mut apps, FACED, FACED, "chest");
    script(
        &mut apps,
        1,
        "use; click pack 1; click chest 1; click pack 2; click chest 2; click pack 3",
    );
    assert!(own::<Inventory>(&mut apps.clients[1]).is_shown);
    script(&mut apps, 0, "break");
    apps.step(16);
    assert!(!own::<Inventory>(&mut apps.clients[1]).is_shown);
    assert_eq!(carried(&mut apps.clients[1], "dirt"), 64);
    let mut counts: Vec<_> = drops(&mut apps.clients[1]).iter().map(|it| it.1).collect();
    counts.sort_unstable();
    assert_eq!(counts, [1, 64, 64]);
    let world = apps.server.world_mut();
    assert_eq!(
        (
            world.query::<&BlockEntity>().iter(world).count(),
            world.resource::<Uses>().0
        ),
        (0, 1)
    );
}

#[test]
fn a_chest_is_out_of_reach_once_its_user_has_gone() {
    let mut apps = game();
    fill(&mut apps, FACED, FACED, "chest");
    script(
        &mut apps,
        0,
        "use; click pack 1; click chest 1; teleport 8 8 20; walk 0",
    );
    assert_eq!(
        run(&mut apps, "click chest 1").unwrap_err(),
        "nothing is open"
    );
}

#[test]
fn what_a_full_pack_cannot_take_back_falls_to_the_ground() {
    let mut apps = game();
    script(
        &mut apps,
        0,
        "click pack 1; give stick 9999; inventory close",
    );
    apps.step(64);
    assert_eq!(
        drops(&mut apps.clients[0])
            .iter()
            .map(|it| it.1)
            .collect::<Vec<_>>(),
        [64]
    );
}

#[test]
fn a_thrown_item_stops_at_a_wall_waits_and_heaps_with_its_like() {
    let mut apps = game();
    script(&mut apps, 0, "teleport 8.5 8 1.4; walk 0; throw; throw");
    apps.step(100);
    assert!(
        drops(&mut apps.server)
            .iter()
            .all(|it| it.0.z > 1.0 && it.0.y == GROUND)
    );
    assert_eq!(carried(&mut apps.clients[0], "grass"), 62);
    script(&mut apps, 0, "teleport 8.5 8 6");
    apps.step(100);
    assert_eq!(
        drops(&mut apps.clients[0])
            .iter()
            .map(|it| it.1)
            .collect::<Vec<_>>(),
        [2]
    );

    // Only as many are picked up as fit.
    assert_eq!(
        script(&mut apps, 0, "give grass 1; give stick 9999"),
        "gave Ada 2048 stick; 7951 did not fit"
    );
    script(&mut apps, 0, "teleport 8.5 8 1.4");
    apps.step(32);
    assert_eq!(
        (
            carried(&mut apps.clients[0], "grass"),
            drops(&mut apps.clients[0])[0].1
        ),
        (64, 1)
    );
}

#[test]
fn a_drop_floats_and_water_washes_a_torch_loose() {
    let mut apps = game();
    fill(&mut apps, [20, 8, 8], [20, 8, 8], "torch");
    fill(&mut apps, [22, 8, 8], [22, 8, 8], "water");
    apps.step(100);
    assert_eq!(total(&apps, "torch"), 1);

    fill(&mut apps, [6, 2, 2], [10, 7, 7], "water");
    script(&mut apps, 0, "look 0 -30; throw");
    apps.step(400);
    let afloat = drops(&mut apps.server)
        .into_iter()
        .find(|it| it.0.x < 11.0)
        .unwrap()
        .0;
    assert!((7.4..8.0).contains(&afloat.y), "{afloat}");
}

#[test]
fn cheats_are_for_operators_until_the_server_allows_them() {
    let mut apps = game();
    join(&mut apps, "Bo");
    for line in ["give dirt", "gamemode 1", "teleport 0 20 0"] {
        assert_eq!(
            run_as(&mut apps, 1, line).unwrap_err(),
            "only operators may do that on this server"
        );
    }
    script(&mut apps, 0, "gamemode 1 bo");
    assert_eq!(script(&mut apps, 1, "give 2 5"), "gave Bo 5 stone");
    assert!(run_as(&mut apps, 1, "gamemode 0").is_err());
    script(&mut apps, 0, "server set sandbox.cheats true");
    assert_eq!(script(&mut apps, 1, "gamemode 0"), "Bo is in survival mode");
    assert!(run_as(&mut apps, 1, "teleport 0 20 0 Ada").is_err());
    assert_eq!(
        run(&mut apps, "give water").unwrap_err(),
        "there is no item `water`"
    );
    assert!(
        run(&mut apps, "gamemode")
            .unwrap_err()
            .contains("gamemode MODE")
    );
}

#[test]
fn others_see_what_a_player_holds_and_does() {
    let mut apps = game();
    join(&mut apps, "Bo");
    script(&mut apps, 0, "select dirt");
    intend(
        &mut apps,
        Intent {
            strike: true,
            ..default()
        },
    );
    apps.step(32);
    let dirt = own::<Inventory>(&mut apps.clients[0])
        .held()
        .map(|it| it.item);
    let world = apps.clients[1].world_mut();
    assert_eq!(
        *world.query::<&Grip>().single(world).unwrap(),
        Grip {
            item: dirt,
            is_striking: true
        }
    );
}

pub fn pigs(app: &mut App) -> Vec<Vec3> {
    let world = app.world_mut();
    world
        .query_filtered::<&Transform, With<Pig>>()
        .iter(world)
        .map(|it| it.translation)
        .collect()
}

#[test]
fn three_pigs_potter_on_the_grass() {
    let mut apps = host(yard("grass", None));
    join(&mut apps, "Ada");
    let start = pigs(&mut apps.server);
    assert_eq!(start.len(), 3);
    let mut before = start.clone();
    for _ in 0..20 {
        apps.step(32);
        let now = pigs(&mut apps.server);
        assert!(
            now.iter()
                .zip(&before)
                .all(|(a, b)| a.distance(*b) < 0.46 && a.y >= GROUND)
        );
        before = now;
    }
    assert!(start.iter().zip(&before).all(|(a, b)| a != b));
    assert_eq!(pigs(&mut apps.clients[0]).len(), 3);
}
