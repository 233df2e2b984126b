//! The commands, as the Bevy Remote Protocol offers them.

use bevy::remote::{BrpResult, RemoteMethodSystemId, RemoteMethods, RemotePlugin};
use serde_json::{Value, json};

use crate::*;

fn call(app: &mut App, method: &str, parameters: Value) -> BrpResult {
    let Some(&RemoteMethodSystemId::Instant(system)) =
        app.world().resource::<RemoteMethods>().get(method)
    else {
        panic!("no method {method}");
    };
    app.world_mut()
        .run_system_with(system, Some(parameters))
        .unwrap()
}

#[test]
fn a_host_with_the_protocol_gets_the_commands_but_none_that_touch_files() {
    let app = &mut app();
    app.add_plugins(RemotePlugin::default()).finish();
    assert_eq!(
        call(app, "playfield.run", json!({"line": "set pig.speed 0.1"})).unwrap(),
        "pig.speed = 0.1"
    );
    assert_eq!(
        call(app, "playfield.get", json!({"path": "pig.speed"})).unwrap()["value"],
        0.1
    );
    assert_eq!(
        call(app, "playfield.settings", json!({"prefix": "ambience"}))
            .unwrap()
            .as_array()
            .unwrap()
            .len(),
        7
    );
    let listed = call(app, "playfield.commands", Value::Null)
        .unwrap()
        .to_string();
    assert!(listed.contains("set PATH VALUE") && !listed.contains("preset.save"));
    let error = call(app, "playfield.run", json!({"line": "preset.save x"})).unwrap_err();
    assert!(error.message.contains("only whoever runs this app"));
}
