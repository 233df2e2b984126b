//! Defaults, undo, dice, the clock, and paths to what was never registered.

use bevy::time::TimeUpdateStrategy;
use playfield_core::settings::{self, Change, Offer};

use crate::*;

fn changed(app: &App) -> Vec<String> {
    app.world()
        .resource::<settings::Tuning>()
        .changes("")
        .map(|it| it.slot().path())
        .collect()
}

#[test]
fn the_default_is_what_the_game_gave_and_a_reset_returns_to_it() {
    let app = &mut app();
    let lamp = spawn_lamp(app, "Hall");
    for line in [
        "set lamp.Hall.lumens 5",
        "set lamp.Hall.lumens 6",
        "set pig.gait Run",
        "set ambience.wind.x 1",
    ] {
        ok(app, line);
    }
    assert_eq!(
        changed(app),
        ["ambience.wind", "lamp.Hall.lumens", "pig.gait"]
    );
    ok(app, "set pig.gait Walk");
    assert_eq!(ok(app, "settings.reset lamp"), "reset 1");
    assert_eq!(app.world().get::<Lamp>(lamp).unwrap().lumens, 100.0);
    assert_eq!(changed(app), ["ambience.wind"]);
    assert!(refusal(app, "settings.reset hog").contains("unknown setting"));
}

#[test]
fn a_drag_is_one_step_to_undo() {
    let app = &mut app();
    for (speed, gesture) in [(0.01, 1), (0.02, 1), (0.03, 1), (0.04, 2), (0.05, 2)] {
        let change = Change::new(app.world(), "pig.speed", Offer::Number(speed)).unwrap();
        settings::edit(app.world_mut(), &[change], Some(gesture)).unwrap();
    }
    let speeds = ["undo", "undo", "redo", "redo"].map(|verb| {
        ok(app, &format!("settings.{verb}"));
        (pig(app).speed, changed(app).len())
    });
    assert_eq!(speeds, [(0.03, 1), (0.0, 0), (0.03, 1), (0.05, 1)]);
    ok(app, "settings.undo");
    ok(app, "set pig.gait Run");
    assert_eq!(refusal(app, "settings.redo"), "nothing to redo");
}

#[test]
fn any_mix_of_edits_undoes_to_the_start_and_redoes_to_the_end() {
    const LINES: [&str; 8] = [
        "set pig.speed 0.07",
        "set pig.route [1,2]",
        "set pig.route []",
        "set ambience.wind.z 4",
        "settings.roll pig",
        "settings.roll ambience",
        "settings.reset pig",
        "preset.load defaults",
    ];
    let state = |app: &mut App| {
        (
            ok(app, "settings pig"),
            ok(app, "settings ambience"),
            changed(app),
        )
    };
    for seed in 0..20 {
        let (app, mut rng) = (&mut app(), Rng::new(seed));
        let start = state(app);
        (0..12).for_each(|_| _ = ok(app, rng.pick(&LINES)));
        let end = state(app);
        while run(app, "settings.undo").is_ok() {}
        assert_eq!(state(app), start, "seed {seed}");
        while run(app, "settings.redo").is_ok() {}
        assert_eq!(state(app), end, "seed {seed}");
    }
}

#[test]
fn a_seed_rolls_the_same_whatever_came_before_and_spares_locks() {
    let app = &mut app();
    ok(app, "settings.lock ambience.snow");
    let mut roll = |seed| {
        ok(app, &format!("settings.roll ambience {seed}"));
        app.world().resource::<Ambience>().clone()
    };
    let [first, other, again] = [7, 8, 7].map(&mut roll);
    assert_eq!(first, again);
    assert!(first.wind != other.wind && first.sun_elevation != other.sun_elevation);
    assert!(first.snow == 0.0 && first.wetness > 0.0);
    assert_eq!(
        ok(app, "settings.roll ambience.wetness"),
        "rolled 1 with seed 8"
    );
    assert!(refusal(app, "settings.roll pig.motto").contains("nothing under"));
}

#[test]
fn any_reflected_component_is_reached_by_name_or_id() {
    let app = &mut app();
    let hall = spawn_lamp(app, "Hall v1.5/east");
    ok(app, "set \"Hall v1.5/east/Transform.translation.y\" 2");
    ok(app, &format!("set {hall}/Transform.rotation (0, 3, 0, 3)"));
    let place = *app.world().get::<Transform>(hall).unwrap();
    assert!(place.translation == Vec3::Y * 2.0 && place.rotation.is_normalized());
    ok(app, "set \"Hall v1.5/east/Lamp.lumens\" 1");
    assert!(changed(app).contains(&"lamp.Hall v1.5/east.lumens".into()));

    let twins = [(); 2].map(|()| spawn_lamp(app, "Twin"));
    assert!(refusal(app, "get Twin/Transform.scale").contains("several entities"));
    app.register_type::<ChildOf>()
        .register_type::<Children>()
        .world_mut()
        .entity_mut(hall)
        .add_children(&twins);
    assert!(
        refusal(app, &format!("set {hall}/Children.0 []")).contains("cannot be changed in place")
    );
    spawn_lamp(app, "Porch");
    assert!(
        refusal(app, "get Proch/Transfrom.scale").contains("did you mean `Porch/Transform.scale`?")
    );
    assert_eq!(
        ok(app, "settings Porch")
            .lines()
            .filter(|it| it.starts_with("Porch/Transform"))
            .count(),
        3
    );
}

#[test]
fn the_clock_pauses_steps_and_slows() {
    let app = &mut app();
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    let ticks_after = |app: &mut App, line| {
        push(app, Caller::Console, line);
        while answers(app).is_empty() {}
        let start = app.world().resource::<Tick>().0;
        (0..8).for_each(|_| app.update());
        (start, app.world().resource::<Tick>().0 - start)
    };
    let (paused_at, run_on) = ticks_after(app, "time.pause");
    assert_eq!(run_on, 0);
    assert_eq!(ticks_after(app, "time.step 3"), (paused_at + 3, 0));
    ok(app, "time.speed 0.25");
    assert_eq!(ticks_after(app, "time.play").1, 2);
    assert!(
        refusal(app, "set Time<Virtual>.context.relative_speed -1").contains("cannot be changed")
    );
    assert_eq!(
        refusal(app, "time.speed -1"),
        "the speed must be from 0.01 to 8"
    );
}

#[test]
fn a_value_with_two_paths_or_a_new_name_still_has_one_default() {
    let app = &mut app();
    let lamp = spawn_lamp(app, "Hall");
    app.register_type::<Name>();
    for (first, second) in [
        (lamp.to_string(), "Hall".into()),
        ("Hall".into(), lamp.to_string()),
    ] {
        ok(app, &format!("set {first}/Transform.scale.x 2"));
        ok(app, &format!("set {second}/Transform.scale.x 3"));
        assert_eq!(
            ok(app, "preset.diff"),
            "Hall/Transform.scale: default -> (3.0,1.0,1.0)"
        );
        ok(app, "settings.reset");
        assert_eq!(ok(app, "get Hall/Transform.scale.x"), "1.0");
    }
    ok(app, "set lamp.Hall.lumens 5");
    app.world_mut().get_mut::<Name>(lamp).unwrap().set("Porch");
    assert!(refusal(app, "get lamp.Hall.lumens").contains("did you mean `lamp.Porch.lumens`?"));
    ok(app, "settings.reset");
    assert_eq!(ok(app, "get lamp.Porch.lumens"), "100.0");
}

#[cfg(feature = "assets")]
#[test]
fn a_shared_asset_is_tuned_through_either_entity_and_outlives_both() {
    #[derive(Asset, Reflect, Default)]
    struct Paint {
        gloss: f32,
    }
    #[derive(Component, Reflect)]
    struct Coat(Handle<Paint>);

    let app = &mut app();
    app.add_plugins(AssetPlugin::default())
        .init_asset::<Paint>()
        .register_asset_reflect::<Paint>()
        .register_type::<Coat>();
    let paint = app
        .world_mut()
        .resource_mut::<Assets<Paint>>()
        .add(Paint::default());
    let doors = ["Front", "Back"].map(|it| {
        app.world_mut()
            .spawn((Name::new(it), Coat(paint.clone())))
            .id()
    });
    ok(app, "set Front/Paint.gloss 1");
    ok(app, "set Back/Paint.gloss 2");
    assert_eq!(ok(app, "get Front/Paint.gloss"), "2.0");
    doors
        .into_iter()
        .for_each(|it| _ = app.world_mut().despawn(it));
    assert_eq!(ok(app, "preset.diff"), "Back/Paint.gloss: default -> 2.0");
    ok(app, "settings.reset");
    assert_eq!(ok(app, "get #0/Paint.gloss"), "0.0");
}
