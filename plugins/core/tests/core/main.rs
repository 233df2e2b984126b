//! The registries and all that is built on them, driven by typed lines as a console would.

#[cfg(feature = "control")]
mod control;
mod presets;
mod registries;
#[cfg(feature = "remote")]
mod remote;
mod stations;
mod tuning;

use bevy::prelude::*;
use playfield_core::prelude::*;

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
    coat: Srgba,
    #[reflect(@Limits(0.0, 2.0))]
    pace: NumberCurve,
    spots: ColourRamp,
}

#[derive(Component, Reflect, Default)]
struct Lamp {
    lumens: f32,
}

fn app() -> App {
    let mut app = App::new();
    app.add_plugins(MinimalPlugins)
        .register_type::<Transform>()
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

#[track_caller]
fn ok(app: &mut App, line: &str) -> String {
    run(app, line).unwrap()
}

#[track_caller]
fn refusal(app: &mut App, line: &str) -> String {
    run(app, line).unwrap_err()
}

fn pig(app: &App) -> &Tuning {
    app.world().resource()
}

fn spawn_lamp(app: &mut App, name: &'static str) -> Entity {
    app.world_mut()
        .spawn((
            Name::new(name),
            Lamp { lumens: 100.0 },
            Transform::default(),
        ))
        .id()
}
