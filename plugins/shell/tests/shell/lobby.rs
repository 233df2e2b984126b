use std::{path::Path, thread, time::Duration};

use bevy::{
    prelude::{
        KeyCode::{Enter, Escape},
        *,
    },
    time::TimeUpdateStrategy,
};
use playfield_matchmaking::{HostOptions, NodeOptions, prelude::*};
use playfield_net::KeyFolder;
use playfield_shell::{Profile, SavedServer, prelude::*};
use tempfile::tempdir;

use crate::rig::Rig;

/// Runs all of them until the first is as wanted.
#[track_caller]
fn wait(rigs: &mut [&mut Rig], is_done: impl Fn(&mut Rig) -> bool) {
    for _ in 0..3000 {
        rigs.iter_mut().for_each(|it| it.update());
        if is_done(rigs[0]) {
            return;
        }
        thread::sleep(Duration::from_millis(10));
    }
    panic!("{:?}", rigs[0].run("menu"));
}

fn in_lobby(url: &str, name: &str, data: &Path) -> Rig {
    let mut rig = Rig::new(|app| {
        let servers = vec![SavedServer {
            name: "Town".into(),
            address: url.into(),
        }];
        app.add_plugins((
            MatchmakingPlugin,
            ShellPlugin {
                servers,
                ..ShellPlugin::new("Test")
            },
        ))
        .insert_resource(TimeUpdateStrategy::Automatic)
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        .insert_resource(KeyFolder(data.join(name)));
        app.world_mut().resource_mut::<Profile>().name_for_now = Some(name.into());
    });
    rig.click("Multiplayer");
    rig.click("Town");
    wait(&mut [&mut rig], |it| it.shows("No open rooms"));
    rig
}

fn room(rig: &Rig) -> Option<Code> {
    Some(rig.world().resource::<Lobby>().seat()?.room.code)
}

fn is_seated(rig: &mut Rig) -> bool {
    *rig.world().resource::<State<LobbyState>>() == LobbyState::InRoom && rig.screen() == "loading"
}

fn leave(rig: &mut Rig) {
    rig.keys(&[Escape]);
    wait(&mut [rig], |it| {
        room(it).is_none() && !it.world().resource::<Lobby>().is_busy()
    });
    rig.shell().end();
    rig.step(1);
    assert_eq!(rig.screen(), "lobby");
}

#[test]
fn two_players_meet_by_list_code_party_and_queue() {
    let data = tempdir().unwrap();
    let host = HostOptions::default()
        .with_mode(Mode::casual("casual", 4), |_: &mut App| Ok(()))
        .with_mode(Mode::rated("duel", 2, 1), |_: &mut App| Ok(()));
    let options = NodeOptions {
        bind: "127.0.0.1:0".into(),
        host: Some(host),
        data: data.path().into(),
        ..default()
    };
    let node = options.start().unwrap();
    let [ada, bo] = &mut ["Ada", "Bo"].map(|it| in_lobby(&node.url(), it, data.path()));
    let meet = |ada: &mut Rig, bo: &mut Rig| {
        wait(&mut [ada, bo], is_seated);
        wait(&mut [bo, ada], is_seated);
        assert_eq!(room(ada), room(bo));
        let room = ada.world().resource::<Lobby>().seat().unwrap().room.clone();
        leave(bo);
        leave(ada);
        room
    };

    ada.click("Create room");
    ada.write("<b>Den");
    ada.keys(&[Enter]);
    wait(&mut [bo, ada], |it| it.shows("<b>Den"));
    bo.click("<b>Den");
    assert_eq!(meet(ada, bo).title, "<b>Den");

    ["Create room", "Private", "Create"]
        .iter()
        .for_each(|it| ada.click(it));
    wait(&mut [ada], is_seated);
    bo.click("Enter a code");
    bo.write("oops");
    bo.keys(&[Enter]);
    assert!(bo.status().starts_with("no code has `O`"));
    bo.run(&format!("menu.set Code {}", room(ada).unwrap()))
        .unwrap();
    bo.click("Join room");
    assert!(meet(ada, bo).private);

    ada.click("Start a party");
    wait(&mut [ada], |it| it.shows("Leave party"));
    bo.click("Enter a code");
    bo.write(
        &ada.world()
            .resource::<Lobby>()
            .party()
            .unwrap()
            .code
            .to_string(),
    );
    bo.click("Join party");
    wait(&mut [ada, bo], |it| it.shows("Ada, Bo"));
    ada.click("Quick join");
    assert!(!meet(ada, bo).private);

    for rig in [&mut *bo, &mut *ada] {
        rig.click("Leave party");
        wait(&mut [rig], |it| it.shows("No party"));
        rig.click("Mode");
    }
    ada.click("Find a match");
    wait(&mut [ada], |it| it.shows("Stop looking"));
    bo.click("Find a match");
    assert_eq!(meet(ada, bo).mode, "duel");
}
