//! Particles, weather, voxels and looks on the GPU, through their plugins. `docs/performance.md` describes each case.

mod emit;
mod look;
mod stage;
mod storm;
mod terrain;

use std::{f32::consts::TAU, time::Instant};

use bevy::{
    log::{Level, LogPlugin},
    platform::collections::HashMap,
    prelude::*,
    render::{
        render_resource::PollType,
        renderer::{RenderAdapterInfo, RenderDevice},
    },
};
use playfield::{particles::authoring::*, prelude::*};
use playfield_benches::{
    particle_scenes::{Scene, assert_alive},
    report::{Against, Report},
};

const DT: f32 = 0.002;
const STEPS_A_FRAME: u32 = 20;

/// The formulas that the Taichi and CUDA baselines time, with a radius of 1.
#[derive(Component, Reflect, Clone)]
struct PlainSph {
    far_wall: f32,
}

impl Force for PlainSph {
    #[inline(always)]
    fn measure<L: Lanes>(&self, _: &Body<L>, around: &mut impl Around<L>, notes: &mut Notes<L>) {
        notes[0] = 1.0
            + around.sum(
                1.0,
                #[inline(always)]
                |other| {
                    let q = 1.0 - other.distance_squared;
                    q * q * q
                },
            );
    }

    #[inline(always)]
    fn push<L: Lanes>(&self, me: &Body<L>, around: &mut impl Around<L>, change: &mut Change<L>) {
        let excess = me.notes[0] - 10.0;
        change.accelerate(around.sum(
            1.0,
            #[inline(always)]
            |other| {
                let inverse = other.inverse_distance();
                let q = 1.0 - other.distance_squared * inverse;
                let pressure = inverse * q * (excess + other.notes[0]) * 5.0;
                (other.away * pressure + other.velocity - me.velocity) * (q / other.notes[0])
            },
        ));
    }

    #[inline(always)]
    fn correct<L: Lanes>(&self, me: &mut Body<L>, _: &mut impl Surroundings<L>) {
        me.position = me.position.map(
            #[inline(always)]
            |it| it.clamp(1.0, self.far_wall),
        );
    }
}

/// FLAME GPU 2's benchmark, with a radius of 2.
#[derive(Component, Reflect, Clone)]
struct Circles;

impl Force for Circles {
    #[inline(always)]
    fn push<L: Lanes>(&self, me: &Body<L>, around: &mut impl Around<L>, change: &mut Change<L>) {
        let one = me.num(1.0);
        let (sum, count) = around.sum(
            2.0,
            #[inline(always)]
            |other| {
                let inverse = other.inverse_distance();
                (
                    other.away * (inverse * (other.distance_squared * inverse * (TAU / 2.0)).sin()),
                    one,
                )
            },
        );
        change.position += sum * (0.05 / count.max(1.0));
    }
}

struct Bench(App);

impl Bench {
    fn new() -> Self {
        let mut app = App::new();
        app.add_plugins(ClientPlugins.windowless().set(LogPlugin {
            level: Level::ERROR,
            ..default()
        }))
        .add_force::<PlainSph>("sph")
        .add_force::<Circles>("circles");
        app.world_mut().resource_mut::<Time<Virtual>>().pause();
        app.finish();
        app.cleanup();
        eprintln!("on {}", app.world().resource::<RenderAdapterInfo>().name);
        Self(app)
    }

    fn wait(&mut self) {
        while self
            .0
            .world_mut()
            .resource_mut::<Messages<StillLoading>>()
            .drain()
            .count()
            > 0
        {
            self.0.update();
        }
        self.0
            .world()
            .resource::<RenderDevice>()
            .poll(PollType::wait_indefinitely())
            .unwrap();
    }

    fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            (0..STEPS_A_FRAME).for_each(|_| self.0.world_mut().run_schedule(FixedUpdate));
            self.0.update();
        }
    }

    /// Takes 20 steps and times the rest. Returns the milliseconds of one, by the wall clock, and the
    /// particles.
    fn time(&mut self, system: Entity, seconds: f32, steps: u32) -> (f64, Vec<Particle>) {
        self.0
            .insert_resource(Time::<Fixed>::from_seconds(seconds.into()));
        self.run(1);
        self.wait();
        // The GPU is a frame behind the CPU, so the clock starts once it has its first.
        self.run(1);
        let start = Instant::now();
        self.run(steps / STEPS_A_FRAME - 2);
        self.wait();
        let time = start.elapsed().as_secs_f64() * 1e3 / f64::from(steps - STEPS_A_FRAME);

        let status = self.0.world().get::<ParticleStatus>(system).unwrap();
        assert_eq!(
            (status.steps, status.substeps, &status.fault),
            (steps.into(), 1, &None)
        );
        let ticket = self
            .0
            .world_mut()
            .get_mut::<Particles>(system)
            .unwrap()
            .ask(Region::Everywhere, u32::MAX);
        loop {
            self.0.update();
            if let Some(found) = self
                .0
                .world_mut()
                .get_mut::<Particles>(system)
                .unwrap()
                .take_answer(ticket)
            {
                self.0.world_mut().despawn(system);
                return (time, found.particles.into_iter().map(|it| it.1).collect());
            }
        }
    }

    /// So many particles at random in a cube with one corner at `corner`.
    fn spawn_cube(&mut self, count: u32, corner: f32, side: f32, forces: impl Bundle) -> Entity {
        let shape = Shape::Box {
            size: Vec3::splat(side),
        };
        let cube = Spawner {
            count,
            shape,
            centre: Vec3::splat(corner + side / 2.0),
            ..default()
        };
        let mut particles = Particles::with_capacity(count);
        particles
            .add_all(cube.particles(Dimensions::Three, 1))
            .unwrap();
        self.0
            .world_mut()
            .spawn((
                ParticleSystem {
                    runtime: Runtime::Gpu,
                    ..default()
                },
                particles,
                forces,
            ))
            .id()
    }

    /// Eight particles in each unit cube. Returns the time and the mean density.
    fn sph(&mut self, side: u32, force: impl Bundle) -> (f64, f32) {
        let (count, cells) = (side.pow(3), (side / 2 + 3) as f32);
        let domain = Boundary::new(Vec3::splat(cells / 2.0), Vec3::splat(cells))
            .with_mode(BoundaryMode::Open);
        let system = self.spawn_cube(count, 1.0, side as f32 / 2.0, (domain, force));
        let (time, particles) = self.time(system, DT, 120);
        assert_alive(&particles, count as usize);
        (
            time,
            mean_over_pairs(&particles, 1.0, |distance| {
                (1.0 - distance * distance).powi(3)
            }),
        )
    }
}

/// The sum of `weight` over a particle and those within `radius`, averaged over a sample.
fn mean_over_pairs(particles: &[Particle], radius: f32, weight: impl Fn(f32) -> f32) -> f32 {
    let cell = |position: Vec3| (position / radius).floor().as_ivec3();
    let mut cells: HashMap<IVec3, Vec<Vec3>> = default();
    particles.iter().for_each(|it| {
        cells
            .entry(cell(it.position))
            .or_default()
            .push(it.position)
    });
    let sample = &particles[..particles.len().min(20_000)];
    let sums = sample.iter().map(|it| {
        let near = (0..27).filter_map(|at| {
            cells.get(&(cell(it.position) + IVec3::new(at % 3, at / 3 % 3, at / 9) - 1))
        });
        near.flatten()
            .map(|other| other.distance(it.position))
            .filter(|&it| it < radius)
            .map(&weight)
            .sum::<f32>()
    });
    sums.sum::<f32>() / sample.len() as f32
}

fn main() {
    if terrain::play_side() {
        return;
    }
    let (report, mut bench) = (Report::from_args(), Bench::new());
    let sizes = [
        ("sph_1m", 100, Some(0.751)),
        ("sph_4m", 160, Some(2.77)),
        ("sph_16m", 252, None),
    ];
    for (case, side, taichi) in sizes.into_iter().filter(|it| report.wants(it.0)) {
        let (time, density) = bench.sph(
            side,
            PlainSph {
                far_wall: (side / 2 + 3) as f32 - 1.001,
            },
        );
        assert!(
            (density - 5.6).abs() < 0.12,
            "the mean density is {density}"
        );
        report.add(
            case,
            time,
            "ms",
            taichi.map_or(Against::Nothing, |it| {
                Against::Record("Taichi on an H100", it)
            }),
        );
    }
    if report.wants("fluid_1m") {
        let (time, density) = bench.sph(
            100,
            Fluid {
                stiffness: 20.0,
                ..Fluid::water(Dimensions::Three, 0.5, 1.0)
            },
        );
        // At random it is 6.0.
        assert!(density < 5.8, "the mean density is {density}");
        report.add("fluid_1m", time, "ms", Against::Nothing);
    }
    if report.wants("circles_1m") {
        let domain =
            Boundary::new(Vec3::splat(50.0), Vec3::splat(100.0)).with_mode(BoundaryMode::Open);
        let system = bench.spawn_cube(1_000_000, 0.0, 100.0, (domain, Circles));
        let (time, particles) = bench.time(system, DT, 200);
        // Near neighbours repel: at random, each would have 0.5 within half a unit.
        let crowding = mean_over_pairs(&particles, 0.5, |_| 1.0) - 1.0;
        assert!((crowding - 0.52).abs() > 0.1, "{crowding} near neighbours");
        report.add(
            "circles_1m",
            time,
            "ms",
            Against::Record("FLAME GPU 2 on an H100 PCIe", 2.12),
        );
    }
    for (case, count) in [("emit_10k", 10_000), ("emit_1m", 1_000_000)] {
        if report.wants(case) {
            emit::run(&report, case, count);
        }
    }
    storm::run(&report);
    terrain::run(&report);
    look::run(&report);
    for scene in Scene::all().filter(|it| report.wants(&it.name())) {
        let system = scene.spawn(bench.0.world_mut(), Runtime::Gpu, 1_000_000);
        let (time, particles) = bench.time(system, 1.0 / 60.0, 80);
        assert_alive(&particles, 1_000_000);
        report.add(&scene.name(), time, "ms", Against::Nothing);
    }
}
