//! The Lab in a client of a networked game.

use playfield_net::{NetServerSettings, prelude::*, testing::LinkedApps};

use crate::*;

/// The overlay's Outliner, in the client of a server that shares `ship`.
fn joined(is_host: bool) -> Desk {
    let mut apps =
        LinkedApps::new(|app| _ = app.add_settings::<Ship>("ship").share_settings::<Ship>());
    let client = |app: &mut App| {
        app.insert_resource(Lab {
            view: LabView::Overlay,
            ..default()
        })
        .add_settings::<Ship>("ship")
        .add_plugins(LabPlugin);
    };
    if is_host {
        apps.join_as_host("Ada", client)
    } else {
        apps.join("Bo", client)
    }
    apps.step(60);
    let mut client = apps.clients.remove(0);
    let frame = move |ui: &mut egui::Ui, server: &mut App| {
        client.update();
        server.update();
        playfield_lab::draw(ui.ctx(), client.world_mut());
    };
    let mut desk = Harness::builder()
        .with_size([900.0, 1400.0])
        .build_ui_state(frame, apps.server);
    desk.run_steps(4);
    desk.get_all_by_role_and_label(Role::Button, "Settings")
        .last()
        .unwrap()
        .click();
    desk.run_steps(4);
    desk
}

#[test]
fn an_operators_knobs_turn_the_servers_settings() {
    let desk = &mut joined(true);
    click(desk, Role::Button, "ship");
    enter(desk, "Thrust", "4");
    desk.run_steps(8);
    assert_eq!(ship(desk).thrust, 4.0);

    click(desk, Role::Button, "On the server");
    desk.run_steps(8);
    enter(desk, "Snapshot rate", "10");
    desk.run_steps(8);
    assert_eq!(
        desk.state()
            .world()
            .resource::<NetServerSettings>()
            .snapshot_rate,
        10.0
    );
}

#[test]
fn anyone_else_is_told_why_not() {
    let desk = &mut joined(false);
    click(desk, Role::Button, "ship");
    enter(desk, "Thrust", "4");
    desk.run_steps(8);
    assert!(ship(desk).thrust == 0.0 && shows(desk, "only operators may change it"));
    click(desk, Role::Button, "On the server");
    desk.run_steps(8);
    assert!(shows(
        desk,
        "only operators may change the server's settings"
    ));
}
