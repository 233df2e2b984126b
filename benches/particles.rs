//! The particle plugin on the CPU, through `App::update`. `docs/performance.md` describes each case.

use std::{process::Command, time::Instant};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use playfield::{particles::ParticleThreads, prelude::*};
use playfield_benches::{
    particle_scenes::{Scene, assert_alive},
    report::{Against, Report},
};

const WARM_UP: usize = 5;
const STEPS: usize = 15;

/// party's main branch (5966de5, node 20) on a two-core AMD EPYC, at 10,000 and 50,000 particles.
const PARTY: [(&str, [f64; 2]); 3] = [
    ("collide", [32.3, 172.0]),
    ("sph", [49.6, 259.0]),
    ("boids", [25.5, 138.0]),
];

fn main() {
    let report = Report::from_args();
    for (scene, theirs) in PARTY {
        for (count, theirs) in [
            (10_000, Some(theirs[0])),
            (50_000, Some(theirs[1])),
            (500_000, None),
        ] {
            let case = format!("{scene}_{}k", count / 1000);
            if report.wants(&case) {
                let [one, two] = [1, 2].map(|threads| {
                    median_step(threads, count, |world| party_scene(world, scene, count))
                });
                report.add(
                    &case,
                    one,
                    "ms",
                    theirs.map_or(Against::Nothing, |it| party(scene, count, it)),
                );
                report.add(
                    &format!("{case}_two_threads"),
                    two,
                    "ms",
                    Against::Peer("one thread", one),
                );
            }
        }
    }
    for scene in Scene::all().filter(|it| report.wants(&it.name())) {
        let time = median_step(1, 48_000, |world| scene.spawn(world, Runtime::Cpu, 48_000));
        report.add(&scene.name(), time * 1e6 / 48_000.0, "ns", Against::Nothing);
    }
}

/// party's step. `PARTY_BENCH` names a node script that takes a scene and a count, times party's npm
/// release, and prints `… TIME ms …`. Without it, this is the `recorded` figure.
fn party(scene: &str, count: u32, recorded: f64) -> Against {
    let Some(script) = std::env::var_os("PARTY_BENCH") else {
        return Against::Record("party", recorded);
    };
    let output = Command::new("node")
        .arg(script)
        .args([scene, &count.to_string()])
        .output();
    let line = String::from_utf8(output.unwrap().stdout).unwrap();
    let time: f64 = line
        .split(" ms")
        .next()
        .unwrap()
        .rsplit(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    // Its main branch has since become this much faster at collisions.
    Against::Peer("party", time / if scene == "collide" { 1.5 } else { 1.0 })
}

/// The median step, in milliseconds, over as many runs from the start as fit in half a second.
fn median_step(threads: usize, count: u32, spawn: impl Fn(&mut World) -> Entity) -> f64 {
    let (mut times, start) = (Vec::new(), Instant::now());
    while start.elapsed().as_secs_f32() < 0.5 {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, ParticlesPlugin))
            .insert_resource(ParticleThreads::new(threads))
            .insert_resource(Time::<Fixed>::from_hz(60.0))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        app.update();
        let system = spawn(app.world_mut());
        let steps = (0..WARM_UP + STEPS).map(|_| {
            let start = Instant::now();
            app.update();
            start.elapsed()
        });
        times.extend(steps.collect::<Vec<_>>().split_off(WARM_UP));

        let status = app.world().get::<ParticleStatus>(system).unwrap();
        assert_eq!(
            (status.steps as usize, status.substeps),
            (WARM_UP + STEPS, 1)
        );
        let particles = app
            .world()
            .get::<Particles>(system)
            .unwrap()
            .on_cpu()
            .unwrap();
        assert_alive(
            &particles.iter().map(|it| it.1).collect::<Vec<_>>(),
            count as usize,
        );
    }
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}

/// A jittered square lattice in pixels, under party's default forces.
fn party_scene(world: &mut World, scene: &str, count: u32) -> Entity {
    let (spacing, speed, iterations) = match scene {
        "collide" => (16.0, 100.0, 5),
        "sph" => (25.0, 0.0, 1),
        _ => (32.0, 100.0, 1),
    };
    let columns = (count as f32).sqrt().ceil() as u32;
    let lattice = Spawner {
        count,
        shape: Shape::Grid {
            columns,
            rows: columns,
            spacing,
        },
        speed,
        size: 5.0,
        ..default()
    };
    let (mut particles, mut rng) = (Particles::with_capacity(count), Rng::new(1));
    for mut particle in lattice.particles(Dimensions::Two, 1) {
        particle.position += (Vec2::new(rng.unit(), rng.unit()) - 0.5).extend(0.0) * 0.3 * spacing;
        particles.add(particle).unwrap();
    }
    let walls = Boundary {
        restitution: 0.9,
        ..Boundary::new(Vec3::ZERO, Vec3::splat(columns as f32 * spacing))
    };
    let mut system = world.spawn((
        ParticleSystem {
            iterations,
            ..ParticleSystem::flat()
        },
        particles,
    ));
    match scene {
        "collide" => system.insert((
            walls,
            Environment {
                gravity: 1000.0,
                ..default()
            },
            Collisions::default(),
        )),
        "sph" => system.insert((
            walls,
            Fluid {
                radius: 100.0,
                rest_density: 0.00219,
                stiffness: 9e5,
                tension: 1.0,
                viscosity: 60.0,
                near_stiffness: 1.5e6,
                near_radius: 20.0,
                max_acceleration: 4500.0,
                wall_support: 0.0,
                ..default()
            },
        )),
        _ => system.insert((
            walls.with_mode(BoundaryMode::Wrap),
            Flock {
                speed: 1000.0,
                view_radius: 100.0,
                separation: 10.0,
                ..default()
            },
        )),
    }
    .id()
}
