use std::{
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use playfield::{net::KeyFolder, prelude::*};
use playfield_sandbox::{SandboxClientPlugin, Walker};
use tempfile::tempdir;

use crate::process::{PATIENCE, Server};

/// Headless clients of one server, over UDP.
#[derive(Default)]
struct Players(Vec<App>);

impl Players {
    fn connect(&mut self, server: &Server, name: &str) {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, SandboxClientPlugin))
            .insert_resource(Time::<Fixed>::from_hz(playfield::TICK_RATE))
            .insert_resource(StreamingSettings {
                view_distance: 2,
                ..default()
            });
        app.insert_resource(KeyFolder(server.data.join("keys")));
        connect(
            app.world_mut(),
            &server.address,
            name.parse::<PlayerName>().unwrap(),
        )
        .unwrap();
        app.finish();
        app.cleanup();
        self.0.push(app);
    }

    fn join(&mut self, server: &Server, name: &str) {
        self.connect(server, name);
        self.wait_for(self.0.len() - 1, |world| {
            let loading = world
                .resource_mut::<Messages<StillLoading>>()
                .drain()
                .count();
            world
                .query::<&Walker>()
                .single(world)
                .ok()
                .filter(|_| loading == 0)
                .map(drop)
        });
    }

    #[track_caller]
    fn wait_for<T>(&mut self, player: usize, mut found: impl FnMut(&mut World) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            self.0.iter_mut().for_each(App::update);
            if let Some(found) = found(self.0[player].world_mut()) {
                return found;
            }
            assert!(start.elapsed() < PATIENCE, "gave up waiting");
            thread::sleep(Duration::from_millis(4));
        }
    }

    #[track_caller]
    fn run(&mut self, player: usize, line: &str) -> Result<String, String> {
        self.0[player]
            .world_mut()
            .resource_mut::<CommandQueue>()
            .push(Caller::Console, line);
        let answer = self.wait_for(player, |world| {
            world
                .resource_mut::<Messages<CommandAnswered>>()
                .drain()
                .next()
        });
        answer.result.map_err(|error| error.0)
    }

    #[track_caller]
    fn wait_to_see(&mut self, player: usize, place: &str, key: &str) {
        let numbers: Vec<i32> = place.split(' ').map(|it| it.parse().unwrap()).collect();
        self.wait_for(player, |world| {
            let voxels = world.resource::<VoxelWorld>();
            (voxels.blocks()[voxels.block(IVec3::from_slice(&numbers))?].key == key).then_some(())
        });
    }
}

#[test]
fn two_players_share_a_world_that_outlives_the_server() {
    let world = tempdir().unwrap();
    let mut server = Server::start(world.path());
    let mut players = Players::default();
    players.join(&server, "Ada");
    players.join(&server, "Bo");
    let (ada, bo) = (0, 1);

    let start = players.run(ada, "where").unwrap();
    assert_ne!(players.run(ada, "walk 0.6").unwrap(), start);
    let feet = players.wait_for(ada, |world| {
        Some(world.query::<&Walker>().single(world).ok()?.feet)
    });
    players.wait_for(bo, |world| {
        let mut others = world.query_filtered::<&Transform, (With<Player>, Without<LocalPlayer>)>();
        (others.single(world).ok()?.translation.distance(feet) < 0.05).then_some(())
    });

    players.run(ada, "look 90 -40").unwrap();
    players.run(ada, "select glass").unwrap();
    let placed = players.run(ada, "place").unwrap().replace("placed ", "");
    players.wait_to_see(bo, &placed, "glass");
    players.run(bo, "look 180 -45").unwrap();
    let broken = players.run(bo, "break").unwrap().replace("broke ", "");
    players.wait_to_see(ada, &broken, "air");
    server.ask("setblock 8 200 8 glowstone");
    players.wait_to_see(bo, "8 200 8", "glowstone");

    let left_at = players.run(ada, "where").unwrap();
    assert_eq!(server.ask("status"), "players 2: Ada, Bo");
    server.send("stop\n");
    players.wait_for(ada, |world| {
        world
            .resource_mut::<Messages<Disconnected>>()
            .drain()
            .next()
    });
    assert!(server.wait().success());

    let server = Server::start(world.path());
    let mut players = Players::default();
    players.join(&server, "ada");
    assert_eq!(players.run(ada, "where").unwrap(), left_at);
    players.wait_to_see(ada, &placed, "glass");
    players.wait_to_see(ada, &broken, "air");
}

#[test]
fn a_player_is_no_operator_and_takes_nobody_s_name() {
    let world = tempdir().unwrap();
    let mut server = Server::start(world.path());
    let mut players = Players::default();
    players.join(&server, "Ada");
    assert_eq!(players.run(0, "seed").as_deref(), Ok("1"));
    for line in ["setblock 0 200 0 brick", "teleport 0 200 0", "stop"] {
        let refusal = players.run(0, line).unwrap_err();
        assert!(refusal.contains("operator"), "{refusal}");
    }
    assert_eq!(server.ask("getblock 0 200 0"), "air");

    players.connect(&server, "ADA");
    let ending = players.wait_for(1, |world| {
        world
            .resource_mut::<Messages<Disconnected>>()
            .drain()
            .next()
    });
    assert!(ending.reason.contains("already"), "{}", ending.reason);
}
