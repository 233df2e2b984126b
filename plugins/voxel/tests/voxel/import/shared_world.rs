use std::fs;

use playfield_core::prelude::*;
use playfield_net::testing::LinkedApps;

use super::*;
use crate::multiplayer::{assert_mirrored, host, join, settle_all};

fn run_as(apps: &mut LinkedApps, client: usize, line: &str) -> Result<String, String> {
    let mut queue = apps.clients[client]
        .world_mut()
        .resource_mut::<CommandQueue>();
    queue.push(Caller::Console, line);
    let mut answer = None;
    apps.run_until(|apps| {
        answer = drain::<CommandAnswered>(&mut apps.clients[client]).pop();
        answer.is_some()
    });
    answer.unwrap().result.map_err(|error| error.0)
}

/// Waits until every client's `Blocks`, from which it draws, give `cell` the `key`.
#[track_caller]
fn await_key(apps: &mut LinkedApps, cell: [i32; 3], key: &str) {
    apps.run_until(|apps| {
        apps.clients.iter().map(App::world).all(|client| {
            let block = client.resource::<VoxelWorld>().block(cell.into());
            block.is_some_and(|it| client.resource::<Blocks>()[it].key == key)
        })
    });
    settle_all(apps);
    assert_mirrored(apps);
}

#[test]
fn an_import_reaches_players_and_late_joiners_and_outlives_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("rods.vox");
    fs::write(&file, vox::scene()).unwrap();
    let open = || {
        host(
            plain_plugin()
                .saved_in(folder.path().join("world"))
                .unwrap(),
        )
    };
    let mut apps = open();
    join(&mut apps, "Ada", 1);
    settle_all(&mut apps);
    run_as(&mut apps, 0, "fill 0 20 0 20 20 20 #00ff00").unwrap();
    await_key(&mut apps, [20, 20, 20], "#00ff00");
    run_as(&mut apps, 0, "undo").unwrap();
    await_key(&mut apps, [20, 20, 20], "air");

    let answer = run_as(&mut apps, 0, &format!("import {} 15 8 0", file.display()));
    assert_eq!(answer.unwrap(), "placed 4 blocks");
    await_key(&mut apps, [16, 8, 10], "#020000");
    join(&mut apps, "Bo", 1);
    await_key(&mut apps, [15, 8, 10], "#010000");
    drop(apps);

    let mut apps = open();
    join(&mut apps, "Cy", 1);
    await_key(&mut apps, [16, 8, 10], "#020000");
}

#[test]
fn a_guest_must_be_an_operator_and_imports_only_from_the_worlds_folder() {
    let folder = tempfile::tempdir().unwrap();
    let mut apps = host(plain_plugin().saved_in(folder.path()).unwrap());
    fs::create_dir(folder.path().join("imports")).unwrap();
    for name in ["private.vox", "imports/rods.vox"] {
        fs::write(folder.path().join(name), vox::scene()).unwrap();
    }
    join(&mut apps, "Ada", 1);
    apps.join("Bo", |client| {
        client.add_plugins((VoxelClientPlugin, VoxelPlugin::without_terrain(default())));
    });
    settle_all(&mut apps);
    for line in ["import rods.vox 0 8 0", "fill 0 0 0 1 1 1 air", "undo"] {
        assert!(
            run_as(&mut apps, 1, line)
                .unwrap_err()
                .contains("only operators")
        );
    }

    run_as(&mut apps, 0, "op Bo").unwrap();
    for line in [
        format!(
            "import {} 0 8 0",
            folder.path().join("private.vox").display()
        ),
        "import ../private.vox 0 8 0".into(),
        "import rods.vox 0 8 0 ../private.ron".into(),
    ] {
        let error = run_as(&mut apps, 1, &line).unwrap_err();
        assert!(error.contains("within the server's folder"), "{error}");
    }
    for client in [0, 1] {
        let answer = run_as(&mut apps, client, "import rods.vox 0 8 0");
        assert_eq!(answer.unwrap(), "placed 4 blocks");
    }
}
