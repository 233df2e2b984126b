//! The two registries.

use playfield_core::commands::Permission;

use crate::*;

#[test]
fn every_kind_of_field_is_written_and_read_back() {
    let app = &mut app();
    for (path, value) in [
        ("pig.speed", "0.1"),
        ("pig.gait", "Run"),
        ("pig.legs.count", "4"),
        ("pig.motto", "say \"oink\" 007"),
        ("pig.route", "[1,2,3]"),
        ("pig.route", "[4]"),
        ("pig.route.0", "9"),
        ("pig.coat", "\"#102030\""),
        ("pig.coat", "(red:0.123,green:2.0,blue:0.0,alpha:1.0)"),
        ("pig.pace", "[(0.0,2.0),(1.0,0.5)]"),
        ("pig.spots", "[(0.5,\"#FF8800\")]"),
        ("ambience.wind.y", "3.0"),
        ("ambience.wind", "(1.0,0.0,-2.5)"),
    ] {
        run(app, &format!("set {path} {value}")).unwrap();
        assert_eq!(run(app, &format!("get {path}")).unwrap(), value);
    }
    assert_eq!(app.world().resource::<Tuning>().gait, Gait::Run);
    assert_eq!(
        run(app, "settings pig.speed").unwrap(),
        "pig.speed = 0.1 m/s (0 to 0.1)  Top speed."
    );
}

#[test]
fn a_refused_write_names_its_cause_and_changes_nothing() {
    let app = &mut app();
    for (line, cause) in [
        ("set pig.speed 3", "from 0 to 0.1"),
        ("set pig.speed NaN", "from 0 to 0.1"),
        ("set pig.speed fast", "`fast` is not a value"),
        ("set pig.legs.count 9", "from 1 to 8"),
        ("set pig.gait Fly", "`Fly` is not a value"),
        ("set ambience.wind (0, 101, 0)", "from -100 to 100"),
        ("set pig.wings 2", "unknown setting `pig.wings`"),
        ("set pig.speed fast", "from 0 to 0.1"),
        ("set pig.sped 0", "did you mean `pig.speed`?"),
        ("get speed", "did you mean `pig.speed`?"),
        ("get ambiance.wind", "did you mean `ambience.wind`?"),
        ("set ambience.wind.y 101", "from -100 to 100"),
        ("set pig.pace [(0, 3)]", "from 0 to 2"),
        ("set pig.spots []", "1 to 256 points"),
        ("set pig (speed: 1)", "unknown setting `pig`"),
        ("sett pig.speed 0", "did you mean `set`?"),
        ("set pig.speed", "usage: set PATH VALUE"),
        ("get pig.speed now", "did not expect `now`"),
        ("oink", "unknown command `oink`"),
    ] {
        let error = run(app, line).unwrap_err();
        assert!(error.contains(cause), "{line}: {error}");
    }
    assert_eq!(app.world().resource::<Tuning>().speed, 0.0);
    assert_eq!(app.world().resource::<Ambience>().wind, Vec3::ZERO);
}

#[test]
fn a_component_is_reached_by_its_entitys_name() {
    let app = &mut app();
    let [porch, hall] = ["Front porch", "Hall"]
        .map(|it| app.world_mut().spawn((Name::new(it), Lamp::default())).id());
    run(app, "\u{feff}/SET \"lamp.Front porch.lumens\"\t800\r").unwrap();
    assert_eq!(app.world().get::<Lamp>(porch).unwrap().lumens, 800.0);
    assert_eq!(app.world().get::<Lamp>(hall).unwrap().lumens, 0.0);
    assert!(
        run(app, "set lamp.Hall.lumens inf")
            .unwrap_err()
            .contains("finite")
    );
}

#[test]
fn settings_that_the_game_inserted_are_kept() {
    let mut app = App::new();
    app.insert_resource(Ambience {
        snow: 0.5,
        ..default()
    })
    .add_plugins((MinimalPlugins, CorePlugin));
    assert_eq!(run(&mut app, "get ambience.snow").unwrap(), "0.5");
}

#[test]
fn a_player_can_neither_run_nor_see_an_operators_command() {
    let app = &mut app();
    let player = Caller::Player(app.world_mut().spawn_empty().id(), Permission::Anyone);
    push(app, player, "set pig.speed 0.1");
    push(app, player, "help");
    let answers = answers(app);
    assert_eq!(answers[0], Err("only operators may use `set`".into()));
    assert!(!answers[1].as_ref().unwrap().contains("set PATH"));
}

#[test]
fn a_slow_command_holds_up_only_its_own_caller() {
    let app = &mut app();
    let slow = |_: In<Call<()>>, mut calls: Local<u32>| -> CommandResult {
        *calls += 1;
        Ok(if *calls < 2 {
            Reply::Later
        } else {
            Reply::done("at last")
        })
    };
    app.add_command(CommandSpec::new("slow", "Takes two frames"), slow);
    let operator = Caller::Player(app.world_mut().spawn_empty().id(), Permission::Operator);
    push(app, Caller::Console, "slow");
    push(app, Caller::Console, "get pig.gait");
    push(app, operator, "get pig.legs.count");
    assert_eq!(answers(app), [Ok("0".into())]);
    assert_eq!(answers(app), [Ok("at last".into()), Ok("Walk".into())]);
}
