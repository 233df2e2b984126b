//! Presets, as files that people save, edit and ship.

use std::{fs, path::Path, time::Duration};

use bevy::time::TimeUpdateStrategy;
use playfield_core::{
    commands::Permission,
    presets::{PresetReloaded, Presets},
};

use crate::*;

/// A preset of version 1, which every later release must open.
const FIRST_VERSION: &str = r##"(
    version: 1,
    settings: {
        "Hall/Transform.scale": (2.0,2.0,2.0),
        "lamp.Hall.lumens": 800.0,
        "pig.motto": "a \"fine\" // pig",
        "pig.speed": 0.05,
        "pig.spots": [(0.0,"#FF0000")],
    },
)
"##;

fn app_in(folder: &Path) -> App {
    let mut app = app();
    app.world_mut().resource_mut::<Presets>().folder = folder.into();
    app
}

#[test]
fn a_preset_holds_only_what_differs_and_loading_one_replaces_the_tuning() {
    let folder = tempfile::tempdir().unwrap();
    let app = &mut app_in(&folder.path().join("new folder"));
    spawn_lamp(app, "Hall");
    let nameless = app.world_mut().spawn(Transform::default()).id();
    app.world_mut().resource_mut::<Ambience>().snow = 0.3;
    for setting in [
        "pig.speed 0.05",
        "pig.motto a \"fine\" // pig",
        "pig.gait Walk",
        "lamp.Hall.lumens 800",
        "dice.seed 5",
        "Hall/Transform.scale (2, 2, 2)",
        "pig.spots [(0, \"#f00\")]",
        &format!("{nameless}/Transform.scale.x 2"),
    ] {
        ok(app, &format!("set {setting}"));
    }
    assert!(ok(app, "preset.save \"Mein Schwein ü\"").contains("left out 1"));
    assert_eq!(
        fs::read_to_string(folder.path().join("new folder/Mein Schwein ü.ron")).unwrap(),
        FIRST_VERSION
    );
    assert_eq!(ok(app, "presets"), "Mein Schwein ü");

    ok(app, "set pig.speed 0.1");
    ok(app, "set pig.gait Run");
    assert_eq!(
        ok(app, "preset.diff \"Mein Schwein ü\""),
        "pig.gait: default -> Run\npig.speed: 0.05 -> 0.1"
    );
    ok(app, "preset.load \"Mein Schwein ü\"");
    assert_eq!((pig(app).speed, &pig(app).gait), (0.05, &Gait::Walk));
    ok(app, "settings.undo");
    assert_eq!((pig(app).speed, &pig(app).gait), (0.1, &Gait::Run));
}

#[test]
fn a_shipped_game_has_it_before_startup_and_on_every_spawn() {
    let app = &mut app();
    app.add_plugins(PresetPlugin::text(FIRST_VERSION)).finish();
    app.cleanup();
    assert_eq!(pig(app).speed, 0.05);
    app.add_systems(Startup, |mut commands: Commands| {
        commands.insert_resource(Tuning {
            speed: 0.01,
            ..default()
        })
    })
    .update();
    assert_eq!(pig(app).speed, 0.05);
    for _ in 0..2 {
        let lamp = spawn_lamp(app, "Hall");
        app.update();
        assert_eq!(app.world().get::<Lamp>(lamp).unwrap().lumens, 800.0);
        assert_eq!(app.world().get::<Transform>(lamp).unwrap().scale.x, 2.0);
        app.world_mut().despawn(lamp);
    }
    assert_eq!(refusal(app, "settings.undo"), "nothing to undo");
    spawn_lamp(app, "Hall");
    ok(app, "settings.reset");
    assert_eq!(ok(app, "get lamp.Hall.lumens"), "100.0");
    assert_eq!(pig(app).speed, 0.01);
}

#[test]
fn a_file_as_people_write_it_loads_like_a_clean_one() {
    let folder = tempfile::tempdir().unwrap();
    let text = "\u{feff}// Mine\r\nPreset(\r\n\tsettings: {\r\n\"pig.speed\" : /* slow */ 5e-2 , // why\r\n\
                \"pig.coat\": \"#ff0000\",\"ambience.wind\": (1, 0,\r\n 2)},version:1)";
    fs::write(folder.path().join("mine.ron"), text).unwrap();
    let app = &mut app_in(folder.path());
    assert_eq!(ok(app, "preset.load mine"), "loaded 3 from mine");
    assert_eq!((pig(app).speed, pig(app).coat), (0.05, Srgba::RED));
    assert_eq!(
        app.world().resource::<Ambience>().wind,
        Vec3::new(1.0, 0.0, 2.0)
    );
}

#[test]
fn a_bad_preset_names_its_file_and_line_and_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let app = &mut app_in(folder.path());
    for (entry, cause) in [
        ("\"pig.speed\": 9", "pig.speed must be from 0 to 0.1"),
        ("\"pig.speed\": \"fast\"", "from 0 to 0.1"),
        ("\"pig.spede\": 0", "did you mean `pig.speed`?"),
        ("\"lamp.Unborn.lumens\": true", "is not a value"),
        ("\"pig.gait\": Walk", "given twice"),
        ("\"ambience.wind.x\": 1", "give all of `ambience.wind`"),
        ("\"dice.seed\": 3", "cannot hold"),
        ("\"pig.speed\" 0", "Expected colon"),
    ] {
        let text = format!("(version: 1, settings: {{\n\"pig.gait\": Run,\n{entry},\n}})");
        fs::write(folder.path().join("bad.ron"), text).unwrap();
        let error = refusal(app, "preset.load bad");
        assert!(
            error.contains("bad.ron:3: ") && error.contains(cause),
            "{error}"
        );
        assert_eq!(pig(app).gait, Gait::Walk);
    }
    fs::write(folder.path().join("next.ron"), "(version: 2, colours: [])").unwrap();
    assert!(refusal(app, "preset.load next").contains("next.ron:1: it is of version 2"));
    assert!(refusal(app, "preset.save bad").contains("mend or delete"));
    assert!(
        fs::read_to_string(folder.path().join("bad.ron"))
            .unwrap()
            .contains("pig.gait")
    );
    spawn_lamp(app, "Hall");
    fs::write(
        folder.path().join("typo.ron"),
        r#"(version: 1, settings: {"lamp.Hal.lumens": 1})"#,
    )
    .unwrap();
    let answer = ok(app, "preset.load typo");
    assert!(
        answer.contains("1 wait for an entity")
            && answer.contains("did you mean `lamp.Hall.lumens`"),
        "{answer}"
    );
    assert!(refusal(app, "preset.load absent").contains("absent.ron"));
    assert!(refusal(app, "preset.save ../up").contains("holds none of"));
}

#[test]
fn renamed_keys_are_followed() {
    let app = &mut app();
    app.rename_setting("hog", "swine")
        .rename_setting("swine.pace_of_old", "swine.speed")
        .rename_setting("swine", "pig");
    app.add_plugins(PresetPlugin::text(
        r#"(version: 1, settings: {"hog.pace_of_old": 0.1, "swine.gait": Run})"#,
    ));
    app.cleanup();
    assert_eq!((pig(app).speed, &pig(app).gait), (0.1, &Gait::Run));
}

#[test]
fn a_followed_file_is_loaded_again_unless_it_is_broken() {
    let folder = tempfile::tempdir().unwrap();
    let (app, path) = (&mut app(), folder.path().join("tuned.ron"));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1)))
        .add_plugins(PresetPlugin::file(&path));
    let mut save = |value| {
        fs::write(
            &path,
            format!("(version: 1, settings: {{\"pig.speed\": {value}}})"),
        )
        .unwrap();
        (0..2).for_each(|_| app.update());
        let heard: Vec<_> = app
            .world_mut()
            .resource_mut::<Messages<PresetReloaded>>()
            .drain()
            .map(|it| it.0.is_ok())
            .collect();
        (pig(app).speed, heard)
    };
    assert_eq!(save("0.1"), (0.1, vec![true]));
    assert_eq!(save("7"), (0.1, vec![false]));
    assert_eq!(save("0.025"), (0.025, vec![true]));
}

#[test]
fn a_failed_save_leaves_the_old_file_and_an_operator_elsewhere_cannot_save() {
    let folder = tempfile::tempdir().unwrap();
    let app = &mut app_in(folder.path());
    fs::write(folder.path().join("kept.ron"), FIRST_VERSION).unwrap();
    fs::create_dir(folder.path().join("kept.ron.partial")).unwrap();
    assert!(refusal(app, "preset.save kept").contains("kept.ron"));
    let operator = Caller::Player(app.world_mut().spawn_empty().id(), Permission::Operator);
    push(app, operator, "preset.save kept");
    assert_eq!(
        answers(app),
        [Err(
            "only whoever runs this app may use `preset.save`".into()
        )]
    );
    assert_eq!(
        fs::read_to_string(folder.path().join("kept.ron")).unwrap(),
        FIRST_VERSION
    );
}
