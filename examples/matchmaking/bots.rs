//! Company: headless apps that use the lobby just as the window does.

use std::{thread, time::Duration};

use bevy::{app::ScheduleRunnerPlugin, prelude::*};
use playfield::{core::OneThreadPlugin, net::KeyFolder, prelude::*};

use crate::game::{self, CASUAL, RATED, Steer};

const NAMES: [&str; 9] = [
    "Amber", "Basalt", "Cobalt", "Dune", "Ember", "Flint", "Garnet", "Hazel", "Indigo",
];
/// So many of them only duel.
const DUELLISTS: usize = 3;

pub fn start(url: &str, keys: &KeyFolder) {
    for (number, name) in NAMES.into_iter().enumerate() {
        let (url, keys) = (url.to_owned(), keys.clone());
        let (request, rest) = match number < DUELLISTS {
            true => (LobbyRequest::Queue(RATED.into()), 3.0),
            false => (LobbyRequest::QuickJoin(CASUAL.into()), 1.0),
        };
        let ask = move |mut requests: MessageWriter<LobbyRequest>,
                        time: Res<Time>,
                        mut wait: Local<f32>| {
            *wait -= time.delta_secs();
            if *wait <= 0.0 {
                *wait = rest;
                requests.write(request.clone());
            }
        };
        let chase = move |own: Single<&Transform, With<LocalPlayer>>,
                          hill: Single<&Transform, Without<Player>>,
                          time: Res<Time>,
                          mut input: ResMut<LocalInput<Steer>>| {
            let wobble = Quat::from_rotation_y(time.elapsed_secs() + number as f32 * 2.4) * Vec3::X;
            let goal = hill.translation + wobble * (1.9 + 0.25 * (number % 3) as f32);
            input.0 = Steer(goal - own.translation);
        };
        thread::spawn(move || {
            let frames = ScheduleRunnerPlugin::run_loop(Duration::from_millis(33));
            let mut app = App::new();
            app.add_plugins((
                MinimalPlugins.set(frames),
                MatchmakingPlugin,
                OneThreadPlugin,
                game::shared,
            ))
            .insert_resource(Time::<Fixed>::from_hz(playfield::TICK_RATE))
            .insert_resource(keys)
            .add_systems(Update, (ask.run_if(in_state(LobbyState::Browsing)), chase));
            open_lobby(app.world_mut(), &url, name).map(|()| app.run())
        });
    }
}
