//! The station of `net`: a real server and client, stepped side by side over a link to spoil.

use std::f32::consts::TAU;

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::{
    net::{NetClientSettings, NetIndex, testing::LinkedApps},
    prelude::*,
};

use crate::Stage;

const RUNNERS: usize = 8;
/// Steps taken as the station opens, so that the client has joined and the figures are settled.
const FIRST_STEPS: u32 = 240;

pub(crate) fn plugin(app: &mut App) {
    let station = Station::new("net", "Replication over a bad link")
        .about("Rings are where the server has the runners. Balls are where a client shows them.")
        .setup("set net.link.latency 120")
        .controls("net.link")
        .variant("Cable", &[("net.link.latency", "10")])
        .variant("Abroad", &[])
        .variant(
            "On a train",
            &[
                ("net.link.latency", "300"),
                ("net.link.jitter", "80"),
                ("net.link.loss", "0.2"),
            ],
        )
        .metric("Round trip", "ms", |world| {
            Some(
                world
                    .get_resource::<NetStats>()?
                    .link
                    .round_trip
                    .as_secs_f64()
                    * 1000.0,
            )
        })
        .metric("Received", "kB/s", |world| {
            Some(f64::from(world.get_resource::<NetStats>()?.link.received) / 1000.0)
        });
    app.add_station(station, build)
        .add_observer(stop)
        .add_systems(FixedUpdate, step.run_if(any_with_component::<Runner>));
}

/// Shows one of the server's runners, as the server has it or as the client does.
#[derive(Component)]
struct Runner {
    lane: usize,
    is_truth: bool,
}

struct Game {
    apps: LinkedApps,
    /// On the server, by lane.
    runners: Vec<Entity>,
}

#[derive(Component)]
struct Lane(usize);

fn lane_radius(lane: usize) -> f32 {
    1.6 + 0.55 * lane as f32
}

fn build(mut stage: Stage) {
    stage.look(Vec3::new(0.0, 9.5, 10.5), Vec3::Z * 0.6);
    stage.ground(SLATE_800);
    for lane in 0..RUNNERS {
        let colour = Hsla::hsl(lane as f32 * 40.0, 0.85, 0.55).into();
        let track = Torus {
            major_radius: lane_radius(lane),
            minor_radius: 0.03,
        };
        stage.solid(
            format!("Lane {lane}"),
            track.mesh().major_resolution(96),
            SLATE_600,
            Vec3::ZERO,
        );
        stage
            .solid(
                format!("Server's {lane}"),
                Torus::new(0.22, 0.32),
                colour,
                Vec3::NEG_Y,
            )
            .insert(Runner {
                lane,
                is_truth: true,
            });
        let ball = Mesh::from(Sphere::new(0.25)).translated_by(Vec3::Y * 0.2);
        stage
            .solid(format!("Client's {lane}"), ball, colour, Vec3::NEG_Y)
            .insert(Runner {
                lane,
                is_truth: false,
            });
    }
}

fn stop(_: On<Remove, Runner>, mut commands: Commands) {
    commands.insert_resource(NetStats::default());
    commands.queue(|world: &mut World| _ = world.remove_non_send::<Game>());
}

fn start(conditions: LinkConditions) -> Game {
    let protocol = |app: &mut App| {
        _ = app
            .insert_resource(Time::<Fixed>::from_hz(playfield::TICK_RATE))
            .replicate(Replicate::transform(0.01))
    };
    let run = |mut runners: Query<(&Lane, &mut Transform)>, time: Res<Time>| {
        for (&Lane(lane), mut place) in &mut runners {
            let angle = lane as f32 * 0.382 * TAU + time.elapsed_secs() * 4.0 / lane_radius(lane);
            place.translation =
                Quat::from_rotation_y(angle) * Vec3::new(lane_radius(lane), 0.05, 0.0);
        }
    };
    let mut apps = LinkedApps::new(|server| protocol(server.add_systems(FixedUpdate, run)));
    let runners =
        (0..RUNNERS).map(|lane| (Lane(lane), Replicated::default(), Transform::default()));
    let runners = apps.server.world_mut().spawn_batch(runners).collect();
    apps.set_conditions(conditions);
    apps.join("Viewer", protocol);
    apps.step(FIRST_STEPS);
    Game { apps, runners }
}

fn step(world: &mut World) {
    let conditions = *world.resource::<LinkConditions>();
    let Game { mut apps, runners } = world.remove_non_send().unwrap_or_else(|| start(conditions));
    apps.set_conditions(conditions);
    apps.clients[0].insert_resource(world.resource::<NetClientSettings>().clone());
    apps.step(1);
    let (server, client) = (apps.server.world(), apps.clients[0].world());
    for (runner, mut place) in world.query::<(&Runner, &mut Transform)>().iter_mut(world) {
        let own = runners[runner.lane];
        let shown = match runner.is_truth {
            true => server.get::<Transform>(own),
            false => server
                .get::<NetId>(own)
                .and_then(|&id| client.get(client.resource::<NetIndex>().entity(id)?)),
        };
        place.translation = shown.map_or(Vec3::NEG_Y, |it| it.translation);
    }
    world.insert_resource(client.resource::<NetStats>().clone());
    world.insert_non_send(Game { apps, runners });
}
