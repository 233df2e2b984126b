use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_net::{prelude::*, testing::LinkedApps};
use playfield_weather::{Strike, prelude::*};

use crate::{outlook, run};

fn client(app: &mut App) {
    app.add_plugins(WeatherClientPlugin);
}

#[test]
fn a_late_joiner_on_a_poor_link_sees_the_same_lightning_at_the_same_moment() {
    let mut apps = LinkedApps::new(|app| {
        _ = app.add_plugins((
            WeatherPlugin::held_at(WeatherKind::Rain),
            WeatherServerPlugin,
        ))
    });
    apps.set_conditions(LinkConditions::POOR);
    apps.join("Early", client);
    apps.step(300);
    for line in [
        "set weather.kinds.storm.lightning 30",
        "set weather.transition 4",
        "weather storm",
        "timeset 22:00",
    ] {
        run(&mut apps.server, line).unwrap();
        apps.clients[0].update();
    }
    apps.step(500);
    apps.join("Late", client);
    apps.step(500);

    let mut seen: [Vec<(Strike, i32)>; 3] = default();
    for step in 0..2000 {
        apps.step(1);
        for (app, seen) in apps
            .clients
            .iter_mut()
            .chain([&mut apps.server])
            .zip(&mut seen)
        {
            let mut strikes = app.world_mut().resource_mut::<Messages<LightningStruck>>();
            seen.extend(strikes.drain().map(|it| (it.strike, step)));
        }
    }
    let [early, late, server] = seen;
    let inner: Vec<_> = server
        .iter()
        .filter(|it| (10..1990).contains(&it.1))
        .collect();
    assert!(inner.len() > 8);
    for (strike, step) in inner {
        for client in [&early, &late] {
            let (_, seen_at) = client
                .iter()
                .find(|it| it.0 == *strike)
                .expect("the same strike");
            assert!(
                (seen_at - step).abs() <= 3,
                "{} steps apart",
                seen_at - step
            );
        }
    }
    let (truth, late) = (outlook(&apps.server), outlook(&apps.clients[1]));
    assert!((truth.hour - late.hour).abs() < 0.002 && (truth.wetness - late.wetness).abs() < 0.01);
    assert!(truth.wind.distance(late.wind) < 0.5);
}

#[test]
fn an_operator_steers_the_server_and_a_guest_does_not() {
    let mut apps = LinkedApps::new(|app| _ = app.add_plugins(WeatherServerPlugin));
    apps.join_as_host("Host", client);
    apps.join("Guest", client);
    apps.step(60);
    for (client, line) in apps
        .clients
        .iter_mut()
        .zip(["weather fog now", "weather snow now"])
    {
        client
            .world_mut()
            .resource_mut::<CommandQueue>()
            .push(Caller::Console, line);
    }
    apps.step(30);
    run(&mut apps.clients[0], "set sky.hour 3").unwrap();
    assert!(run(&mut apps.clients[1], "set sky.hour 9").is_err());
    apps.step(30);
    for app in apps.clients.iter().chain([&apps.server]) {
        assert_eq!(
            (outlook(app).kind, outlook(app).hour.round()),
            (WeatherKind::Fog, 3.0)
        );
    }
}
