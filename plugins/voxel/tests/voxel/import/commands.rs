use std::fs;

use super::*;

fn keys<const N: usize>(app: &mut App, places: [&str; N]) -> [String; N] {
    places.map(|place| command(app, &format!("getblock {place}")).unwrap())
}

#[test]
fn a_schematic_clears_with_its_air_lists_the_unknown_and_is_undone() {
    let (folder, mut app) = (tempfile::tempdir().unwrap(), app_with(plain_plugin()));
    let at = folder.path().display();
    fs::write(folder.path().join("hut.schem"), schem::gzip(&schem::hut(3))).unwrap();
    fs::write(
        folder.path().join("my map.ron"),
        r#"(blocks: {"hopper": "brick"})"#,
    )
    .unwrap();
    let places = ["15 6 -1", "16 6 -1", "17 6 0", "18 6 0"];

    let answer = command(&mut app, &format!("import {at}/hut.schem 15 5 -1")).unwrap();
    assert_eq!(
        answer,
        "placed 10 blocks; unknown blocks got a stand-in: minecraft:hopper (2)"
    );
    assert_eq!(keys(&mut app, places), ["air", "chest", "#c45ec4", "stone"]);
    assert_eq!(command(&mut app, "undo").unwrap(), "restored 6 blocks");
    assert_eq!(keys(&mut app, places), ["stone"; 4]);

    let answer = command(
        &mut app,
        &format!("import {at}/hut.schem 15 5 -1 {at}/my map.ron"),
    );
    assert_eq!(answer.unwrap(), "placed 10 blocks");
    assert_eq!(keys(&mut app, ["17 6 0"]), ["brick"]);
}

#[test]
fn a_file_is_found_however_its_name_is_typed() {
    let (folder, mut app) = (tempfile::tempdir().unwrap(), app_with(plain_plugin()));
    for (name, quote) in [
        ("My 2 rods.VOX", ""),
        ("a  b.vox", "\""),
        ("c d.Vox", "'"),
        ("Bo's.vox", ""),
        ("rods", ""),
    ] {
        let path = folder.path().join(name);
        fs::write(&path, vox::scene()).unwrap();
        let answer = command(
            &mut app,
            &format!("import {quote}{}{quote} 0 7 0", path.display()),
        );
        assert_eq!(answer.as_deref(), Ok("placed 4 blocks"), "{name}");
    }
    assert_eq!(
        keys(&mut app, ["0 7 10", "1 7 10", "0 7 9"]),
        ["#010000", "#020000", "stone"]
    );
}

#[test]
fn a_refused_import_names_its_cause_and_changes_nothing() {
    let (folder, mut app) = (tempfile::tempdir().unwrap(), app_with(plain_plugin()));
    let file = |name| folder.path().join(name);
    fs::write(file("rods.vox"), vox::scene()).unwrap();
    fs::write(file("cut.vox"), &vox::scene()[..300]).unwrap();
    fs::write(file("bad.ron"), "(blocks: {\n\"dirt\": \"mud\"})").unwrap();
    let huge = fs::File::create(file("huge.vox")).unwrap();
    huge.set_len(import::MAX_BYTES as u64 + 1).unwrap();
    for (arguments, cause) in [
        ("@/cut.vox 0 0 0", "cut.vox: the file is truncated"),
        ("@/huge.vox 0 0 0", "too large"),
        ("@/absent.vox 0 0 0", "absent.vox: "),
        ("@ 0 0 0", "not a file"),
        ("@/rods.vox 0 27 0", "Y 32 is outside"),
        ("@/rods.vox 0 -1 0", "Y -1 is outside"),
        ("@/rods.vox 7999999 0 0", "X and Z must be"),
        ("@/rods.vox 0 0 2147483647", "X and Z must be"),
        ("@/rods.vox 0 0 0 @/bad.ron", "bad.ron:2: `mud`"),
        ("@/rods.vox 0 0", "usage: import FILE X Y Z"),
    ] {
        let arguments = arguments.replace('@', &folder.path().display().to_string());
        let error = command(&mut app, &format!("import {arguments}")).unwrap_err();
        assert!(error.contains(cause), "{arguments}: {error}");
    }
    let world = voxels(&mut app);
    assert_eq!(
        (world.columns().len(), world.blocks().paints().len()),
        (0, 1)
    );
}

#[test]
fn a_real_scene_stands_in_the_world_in_its_own_colours_after_a_restart() {
    let Some(path) = real("vox/scene_house.vox") else {
        return;
    };
    let (folder, corner) = (tempfile::tempdir().unwrap(), IVec3::new(-40, 7, -50));
    let open = || {
        app_with(
            plain_plugin()
                .without_light()
                .saved_in(folder.path())
                .unwrap(),
        )
    };
    let answer = command(&mut open(), &format!("import {} -40 7 -50", path.display()));
    assert_eq!(answer.unwrap(), "placed 92855 blocks");

    let mut app = open();
    app.world_mut().spawn(VoxelAnchor { radius: Some(8) });
    settle(&mut app);
    let world = voxels(&mut app);
    let model = import::load(path, world.blocks(), &default())
        .unwrap()
        .model;
    for (cell, voxel) in contents(&model) {
        let block = &world.blocks()[world.block(corner + IVec3::from(cell)).unwrap()];
        assert_eq!(Voxel::Colour(block.colour.to_u8_array_no_alpha()), voxel);
    }
}
