//! The two registries, driven by typed lines as a console would.

use bevy::prelude::*;
use playfield_core::{commands::Permission, prelude::*};

#[derive(Reflect, Default, Debug, PartialEq)]
enum Gait {
    #[default]
    Walk,
    Run,
}

#[derive(Reflect, Default)]
struct Legs {
    #[reflect(@Limits(1.0, 8.0))]
    count: u32,
}

#[derive(Resource, Reflect, Default)]
struct Tuning {
    /// Top speed.
    #[reflect(@Limits(0.0, 0.1), @Unit("m/s"))]
    speed: f32,
    gait: Gait,
    legs: Legs,
    motto: String,
    route: Vec<u8>,
}

#[derive(Component, Reflect, Default)]
struct Lamp {
    lumens: f32,
}

fn app() -> App {
    let mut app = App::new();
    app.add_plugins(MinimalPlugins)
        .add_settings::<Tuning>("pig")
        .add_component_settings::<Lamp>("lamp");
    app
}

fn answers(app: &mut App) -> Vec<Result<String, String>> {
    app.update();
    let mut answers = app.world_mut().resource_mut::<Messages<CommandAnswered>>();
    let texts = answers.drain().map(|it| it.result.map_err(|error| error.0));
    texts.collect()
}

fn push(app: &mut App, caller: Caller, line: &str) {
    let mut queue = app.world_mut().resource_mut::<CommandQueue>();
    queue.push(caller, line);
}

fn run(app: &mut App, line: &str) -> Result<String, String> {
    push(app, Caller::Console, line);
    answers(app).remove(0)
}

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
