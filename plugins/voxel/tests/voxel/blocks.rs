use std::{fs, path::Path};

use playfield_voxel::{Occlusion, prelude::*};

fn write_spec(path: &Path, keys: &[&str], rest: &str) {
    let blocks: String = keys
        .iter()
        .map(|key| format!("(key: {key:?}),\n"))
        .collect();
    fs::write(path, format!("(\nblocks: [\n{blocks}],\n{rest})")).unwrap();
}

#[test]
fn the_built_in_lock_pins_every_built_in_block() {
    let lock = include_str!("../../content/blocks.lock.ron");
    let pinned: Vec<_> = lock.split('"').skip(1).step_by(2).collect();
    let blocks = Blocks::default();
    assert_eq!(
        blocks
            .defined()
            .map(|(_, it)| it.key.as_str())
            .collect::<Vec<_>>(),
        pinned
    );
}

#[test]
fn ids_survive_reordering_additions_and_migrations() {
    let folder = tempfile::tempdir().unwrap();
    let (spec, lock) = (
        folder.path().join("my.ron"),
        folder.path().join("my.lock.ron"),
    );
    let ids = |keys: &[&str]| {
        let blocks = Blocks::load(&spec).unwrap();
        keys.iter()
            .map(|key| blocks.id(key).unwrap().0)
            .collect::<Vec<_>>()
    };
    write_spec(&spec, &["tin", "clay"], "");
    assert_eq!(ids(&["air", "tin", "clay"]), [0, 1, 2]);
    write_spec(&spec, &["moss", "clay", "tin"], "");
    assert_eq!(ids(&["tin", "clay", "moss"]), [1, 2, 3]);

    let before = fs::read(&lock).unwrap();
    write_spec(&spec, &["moss", "clay", "pewter"], "");
    let error = Blocks::load(&spec).unwrap_err().to_string();
    assert!(
        error.contains("my.ron:2: `tin` is in the lock file"),
        "{error}"
    );
    assert_eq!(fs::read(&lock).unwrap(), before);

    write_spec(
        &spec,
        &["moss", "pewter"],
        r#"migrations: {"tin": "pewter", "clay": "air"}"#,
    );
    assert_eq!(ids(&["moss", "pewter", "tin", "clay"]), [3, 4, 4, 0]);
}

#[test]
fn each_mistake_in_a_spec_names_its_line_and_cause() {
    for (mistake, cause) in [
        (r#"(key: "tin")"#, "`tin` is defined twice"),
        (r#"(key: "air")"#, "`air` is built in"),
        (r#"(key: "Big Rock")"#, "`Big Rock` is not a key"),
        (r#"(key: "a", light: 16)"#, "16 is outside 0 to 15"),
        (r#"(key: "a", gloss: NaN)"#, "NaN is outside 0 to 1"),
        (r#"(key: "a", color: "red")"#, "`color`"),
        (r#"(key: "a", colour: "red")"#, "`red` is not a colour"),
        (
            r#"(key: "a", pass: Blended, occlusion: Full)"#,
            "cannot be `Full`",
        ),
        (r#"(key: "a" name: "A")"#, "comma"),
        (r#"(name: "A")"#, "`key`"),
    ] {
        let spec = format!("(blocks: [\n(key: \"tin\"),\n{mistake},\n(key: \"z\"),\n])");
        let error = Blocks::from_ron(&spec).unwrap_err();
        assert!(
            error.line == Some(3) && error.cause.contains(cause),
            "{mistake}: {error}"
        );
    }
}

#[test]
fn occlusion_follows_the_pass_unless_it_is_given() {
    let spec = r#"(blocks: [
        (key: "a"), (key: "b", pass: Blended), (key: "c", pass: Blended, occlusion: None),
        (key: "d", pass: Cutout, occlusion: Self),
    ])"#;
    let blocks = Blocks::from_ron(spec).unwrap();
    let found: Vec<_> = blocks
        .defined()
        .skip(1)
        .map(|(_, it)| it.occlusion())
        .collect();
    assert_eq!(
        found,
        [
            Occlusion::Full,
            Occlusion::Own,
            Occlusion::None,
            Occlusion::Own
        ]
    );
}
