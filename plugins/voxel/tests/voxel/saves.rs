use std::{fs, path::Path};

use bevy::prelude::*;
use playfield_core::Rng;
use playfield_voxel::{SaveError, WorldSeed, prelude::*};
use redb::{ReadableDatabase, ReadableTableMetadata, TableDefinition};

use crate::common::*;

const FILE: &str = "world.redb";

fn open(folder: &Path) -> App {
    app_with(plain_plugin().saved_in(folder).unwrap())
}

fn refusal(plugin: VoxelPlugin, folder: &Path) -> SaveError {
    let before = fs::read(folder.join(FILE)).unwrap();
    let error = plugin
        .saved_in(folder)
        .err()
        .expect("the world should be refused");
    assert!(
        fs::read(folder.join(FILE)).unwrap() == before,
        "refusing wrote to the world"
    );
    assert_eq!(
        fs::read_dir(folder).unwrap().count(),
        2,
        "only the world and its lock"
    );
    error
}

fn empty_world_of(spec: &str) -> VoxelPlugin {
    VoxelPlugin::new(Blocks::from_ron(spec).unwrap(), |_: &mut Canvas| {})
}

#[test]
fn only_edited_sections_are_stored_and_they_come_back() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = open(folder.path());
    app.world_mut().spawn(VoxelAnchor { radius: Some(3) });
    settle(&mut app);
    voxels(&mut app)
        .fill(IVec3::new(-1, 20, 0), IVec3::new(0, 21, 1), id("brick"))
        .unwrap();
    app.world_mut()
        .resource_mut::<WorldSave>()
        .set_record("score", vec![7]);
    app.world_mut().write_message(AppExit::Success);
    app.update();
    drop(app);

    let database = redb::Database::open(folder.path().join(FILE)).unwrap();
    let table = TableDefinition::<(i32, i32, u8), &[u8]>::new("sections");
    assert_eq!(
        database
            .begin_read()
            .unwrap()
            .open_table(table)
            .unwrap()
            .len()
            .unwrap(),
        2
    );
    drop(database);

    let app = &mut open(folder.path());
    for (place, key) in [
        ("-1 21 1", "brick"),
        ("0 20 0", "brick"),
        ("1 20 0", "air"),
        ("0 7 0", "stone"),
    ] {
        assert_eq!(command(app, &format!("getblock {place}")).unwrap(), key);
    }
    assert_eq!(
        app.world().resource::<WorldSave>().record("score"),
        Some(&[7][..])
    );
}

#[test]
fn no_mix_of_edits_saves_and_unloading_loses_an_edit() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = open(folder.path());
    let walker = app.world_mut().spawn(VoxelAnchor { radius: Some(1) }).id();
    let (mut rng, mut expected) = (Rng::new(4), std::collections::HashMap::new());
    for _ in 0..1500 {
        let cell = random_cell(&mut rng, IVec3::new(-2, 14, -2), IVec3::new(1, 17, 1));
        let block = BlockId(rng.range(1..=18) as u16);
        if let Ok(before) = voxels(&mut app).set_block(cell, block) {
            assert_eq!(before, expected.insert(cell, block).unwrap_or_default());
        }
        match rng.range(0..=19) {
            0 => {
                app.world_mut()
                    .get_mut::<Transform>(walker)
                    .unwrap()
                    .translation
                    .x = 900.0
            }
            1..=4 => {
                app.world_mut()
                    .get_mut::<Transform>(walker)
                    .unwrap()
                    .translation
                    .x = 0.0
            }
            5..=8 => drop(app.world_mut().resource_mut::<WorldSave>().request()),
            9 => settle(&mut app),
            _ => {}
        }
        app.update();
    }
    drop(app);
    let app = &mut open(folder.path());
    assert_eq!(expected.len(), 64);
    for (IVec3 { x, y, z }, block) in expected {
        assert_eq!(
            command(app, &format!("getblock {x} {y} {z}")).unwrap(),
            Blocks::default()[block].key
        );
    }
}

#[test]
fn a_world_keeps_its_own_seed_recipe_and_height() {
    let folder = tempfile::tempdir().unwrap();
    let flooded = Recipe::from_ron(
        &Recipe::BUILT_IN.replace("sea_level: 64", "sea_level: 150"),
        &default(),
    );
    let first = VoxelPlugin::from_recipe(&flooded.unwrap(), 42).with_height(height(160));
    drop(first.saved_in(folder.path()).unwrap());

    let mut app = app_with(VoxelPlugin::default().saved_in(folder.path()).unwrap());
    assert_eq!(app.world().resource::<WorldSeed>().0, 42);
    assert_eq!(voxels(&mut app).height(), height(160));
    assert_eq!(command(&mut app, "getblock 0 150 0").unwrap(), "water");
    drop(app);
    assert!(matches!(
        refusal(plain_plugin(), folder.path()),
        SaveError::Mismatch { .. }
    ));
}

#[test]
fn blocks_are_stored_by_key() {
    let folder = tempfile::tempdir().unwrap();
    let session = |spec: &str, lines: &[&str]| {
        let app = &mut app_with(empty_world_of(spec).saved_in(folder.path()).unwrap());
        lines
            .iter()
            .map(|line| command(app, line).unwrap())
            .last()
            .unwrap()
    };
    session(
        r#"(blocks: [(key: "tin"), (key: "clay")])"#,
        &["setblock 0 0 0 tin"],
    );
    let reordered = r#"(blocks: [(key: "moss"), (key: "clay"), (key: "tin")])"#;
    assert_eq!(
        session(reordered, &["setblock 1 0 0 moss", "getblock 0 0 0"]),
        "tin"
    );

    let error = refusal(
        empty_world_of(r#"(blocks: [(key: "moss"), (key: "clay")])"#),
        folder.path(),
    );
    assert!(
        error.to_string().contains("saved with the block `tin`"),
        "{error}"
    );
    let migrated = r#"(blocks: [(key: "pewter"), (key: "moss")], migrations: {"tin": "pewter", "clay": "air"})"#;
    assert_eq!(session(migrated, &["getblock 0 0 0"]), "pewter");
    assert_eq!(session(migrated, &["getblock 1 0 0"]), "moss");
}

#[test]
fn a_world_that_is_open_or_newer_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let first = open(folder.path());
    assert_eq!(
        refusal(plain_plugin(), folder.path()),
        SaveError::AlreadyOpen(folder.path().into())
    );
    drop(first);

    let database = redb::Database::open(folder.path().join(FILE)).unwrap();
    let transaction = database.begin_write().unwrap();
    let meta = TableDefinition::<&str, &[u8]>::new("meta");
    transaction
        .open_table(meta)
        .unwrap()
        .insert("format", &[2][..])
        .unwrap();
    transaction.commit().unwrap();
    drop(database);
    assert!(matches!(
        refusal(plain_plugin(), folder.path()),
        SaveError::NewerFormat { found: 2, .. }
    ));
}

#[test]
fn damage_is_refused_or_harmless_and_never_a_silent_rollback() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(FILE);
    let mut app = open(folder.path());
    for line in [
        "setblock 0 9 0 sand",
        "save",
        "setblock 0 9 0 brick",
        "save",
    ] {
        command(&mut app, line).unwrap();
    }
    let as_after_a_crash = fs::read(&path).unwrap();
    drop(app);

    for whole in [fs::read(&path).unwrap(), as_after_a_crash] {
        let cut =
            [0, 100, 4096, whole.len() / 2, whole.len() - 1].map(|length| whole[..length].to_vec());
        let used = (0..whole.len()).filter(|&at| whole[at] != 0);
        let header = used.clone().take_while(|&at| at < 320).step_by(3);
        let flipped = header
            .chain(used.clone().step_by(used.count() / 80))
            .map(|at| {
                let mut bytes = whole.clone();
                bytes[at] ^= 0x41;
                bytes
            });
        let mut refused = 0;
        for damaged in flipped.chain(cut).chain([b"not a world".repeat(999)]) {
            fs::write(&path, &damaged).unwrap();
            match plain_plugin().saved_in(folder.path()) {
                Ok(plugin) => assert_eq!(
                    command(&mut app_with(plugin), "getblock 0 9 0").unwrap(),
                    "brick"
                ),
                Err(error) => {
                    assert!(matches!(error, SaveError::Damaged { .. }), "{error}");
                    assert!(
                        fs::read(&path).unwrap() == damaged,
                        "refusing wrote to the world"
                    );
                    refused += 1;
                }
            }
        }
        assert!(refused > 20, "{refused}");
    }
}

#[test]
fn a_world_from_before_shapes_opens_with_its_old_terrain_and_keeps_states() {
    let folder = tempfile::tempdir().unwrap();
    let spec = include_str!("../../content/blocks.ron").replace(", flows: 7", "");
    let cubes = spec.split("        (\n").next().unwrap().to_owned() + "])";
    let cubes = Blocks::from_ron(&cubes).unwrap();
    assert_eq!(cubes.defined().len(), 19);
    let old = Recipe::from_ron(&recipe_without_plants(), &cubes).unwrap();
    let open = |plugin: VoxelPlugin| app_with(plugin.saved_in(folder.path()).unwrap());
    let column = |app: &mut App| {
        command(app, "getblock 0 0 0").unwrap();
        voxels(app).column(default()).unwrap().clone()
    };

    let mut app = open(VoxelPlugin::from_recipe(&old, 1));
    command(&mut app, "setblock 0 200 0 diamond_ore").unwrap();
    let before = column(&mut app);
    drop(app);
    let mut app = open(VoxelPlugin::default());
    assert!(column(&mut app) == before);
    command(&mut app, "setblock 0 201 0 door.open.west").unwrap();
    drop(app);
    let found = command(&mut open(VoxelPlugin::default()), "getblock 0 201 0");
    assert_eq!(found.unwrap(), "door.open.west");
}
