//! The game in a window of its own X server, played with real keys and mouse. A server in this
//! process shows what they did.

use std::{
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use playfield::prelude::*;
use playfield_sandbox::{Aim, Mode, SandboxServerPlugin, SandboxSettings, Walker};

use crate::{client, screen::Screen};

struct Session {
    server: App,
    screen: Screen,
}

impl Session {
    /// Repeats `input`, for a client that may still be building shaders, until it has its effect.
    #[track_caller]
    fn repeat_until<T>(
        &mut self,
        input: &str,
        mut effect: impl FnMut(&mut World) -> Option<T>,
    ) -> T {
        let start = Instant::now();
        while start.elapsed().as_secs() < 240 {
            self.screen.xdotool(input);
            for _ in 0..400 {
                self.server.update();
                if let Some(found) = effect(self.server.world_mut()) {
                    return found;
                }
                thread::sleep(Duration::from_millis(10));
            }
        }
        panic!("`{input}` had no effect");
    }
}

fn player(holds: impl Fn(&Walker, &Aim) -> bool) -> impl FnMut(&mut World) -> Option<()> {
    move |world| {
        world
            .query::<(&Walker, &Aim)>()
            .iter(world)
            .any(|(walker, aim)| holds(walker, aim))
            .then_some(())
    }
}

fn changed_block(world: &mut World) -> Option<String> {
    let change = world
        .resource_mut::<Messages<BlockChanged>>()
        .drain()
        .next()?;
    Some(world.resource::<Blocks>()[change.after].key.clone())
}

#[test]
fn keys_and_mouse_walk_look_break_build_and_fly() {
    let screen = Screen::new("640x360");
    let grass = Blocks::default().id("grass").unwrap();
    let lawn = move |canvas: &mut Canvas| canvas.layers(0..8).as_flattened_mut().fill(grass);
    let mut server = App::new();
    server
        .add_plugins((
            MinimalPlugins,
            VoxelPlugin::new(default(), lawn),
            SandboxServerPlugin,
        ))
        .insert_resource(SandboxSettings {
            mode: Mode::Creative,
            ..default()
        })
        .insert_resource(Time::<Fixed>::from_hz(playfield::TICK_RATE));
    let data = tempfile::tempdir().unwrap();
    server.insert_resource(playfield::net::KeyFolder(data.path().into()));
    let address = listen(server.world_mut(), "127.0.0.1:0").unwrap();
    server.finish();
    server.cleanup();

    let mut client = client();
    client
        .args([
            "--connect",
            &address.to_string(),
            "--name",
            "Ada",
            "--data-dir",
        ])
        .arg(data.path());
    let mut client = screen.show(&mut client);
    let mut session = Session { server, screen };
    session.repeat_until("sleep 0", player(|walker, _| walker.on_ground));
    session
        .screen
        .xdotool("search --sync --name Playfield windowfocus --sync mousemove --window %1 120 60");

    session.repeat_until("keydown w", player(|walker, _| walker.feet.z < 6.0));
    session.screen.xdotool("keyup w");
    // Until a click has captured the pointer, it turns nothing.
    let look_down = "click 1 sleep 1 mousemove_relative 0 240";
    session.repeat_until(look_down, player(|_, aim| aim.pitch < -0.4));
    session
        .server
        .world_mut()
        .resource_mut::<Messages<BlockChanged>>()
        .clear();
    assert_eq!(session.repeat_until("click 1", changed_block), "air");
    session.screen.xdotool("key 3");
    assert_eq!(session.repeat_until("click 3", changed_block), "dirt");

    session.repeat_until("key f", player(|walker, _| walker.flying));
    session.repeat_until("keydown space", player(|walker, _| walker.feet.y > 14.0));
    assert_eq!(client.0.try_wait().unwrap(), None);
}
