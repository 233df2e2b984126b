//! From asking for a new world to standing in it, with all but the drawing.

use std::{
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use playfield::{prelude::*, voxel::mesh::Mesher};
use playfield_benches::report::{Against, Report};
use playfield_sandbox::{
    Inventory, SandboxClientPlugin, SandboxServerPlugin, Walker, WorldOptions,
};

const FRAME: Duration = Duration::from_micros(16_667);

pub fn new_world(report: &Report) {
    let mut times: Vec<_> = (1..=9).map(start).collect();
    times.sort_by(f64::total_cmp);
    report.add("new_world", times[times.len() / 2], "ms", Against::Nothing);
    report.add(
        "new_world_worst",
        times[times.len() - 1],
        "ms",
        Against::Nothing,
    );
}

/// Milliseconds until the player is on the ground, and the 5×5 columns round them are lit and meshed.
fn start(seed: u32) -> f64 {
    let folder = tempfile::tempdir().unwrap();
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, SandboxClientPlugin))
        .insert_resource(Time::<Fixed>::from_hz(playfield::TICK_RATE));

    let began = Instant::now();
    let world = WorldOptions {
        folder: folder.path(),
        seed: Some(seed),
    }
    .open()
    .unwrap();
    LocalServer::start(&mut app, "Ada".parse().unwrap(), |server| {
        server.add_plugins((world, SandboxServerPlugin));
    });
    app.finish();
    app.cleanup();
    let mut players = app.world_mut().query_filtered::<&Walker, With<Inventory>>();
    loop {
        let frame = Instant::now();
        app.update();
        let world = app.world().resource::<VoxelWorld>();
        let standing = players.iter(app.world()).find(|it| it.on_ground);
        let near = standing.map(|it| ColumnPos::containing(it.feet).square(2));
        if let Some(near) = near.and_then(|it| {
            it.map(|at| world.neighbourhood(at))
                .collect::<Option<Vec<_>>>()
        }) {
            let (mut mesher, mut quads) = (Mesher::new(world.blocks()), Vec::new());
            for column in &near {
                (0..world.height().sections()).for_each(|y| mesher.mesh(column, y, &mut quads));
            }
            assert!(quads.len() > 1000);
            return began.elapsed().as_secs_f64() * 1000.0;
        }
        assert!(began.elapsed().as_secs() < 30, "the world did not load");
        thread::sleep(FRAME.saturating_sub(frame.elapsed()));
    }
}
