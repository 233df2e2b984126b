//! An app whose fixed steps are taken by hand.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy::{
    log::LogPlugin,
    prelude::*,
    render::{
        RenderPlugin,
        settings::{WgpuSettings, WgpuSettingsPriority},
    },
};
use playfield::{particles::Found, prelude::*};

pub const DT: f32 = 1.0 / 60.0;
pub const BOTH: [Runtime; 2] = [Runtime::Cpu, Runtime::Gpu];

pub struct Rig {
    pub app: App,
    /// Some drivers crash when two threads open devices at once.
    _turn: Option<MutexGuard<'static, ()>>,
}

impl Rig {
    pub fn headless() -> Self {
        let mut app = App::new();
        app.add_plugins(MinimalPlugins);
        Self::start(app, None)
    }

    pub fn with_gpu() -> Self {
        Self::with_gpu_and(|_| {})
    }

    pub fn with_gpu_and(add_more: fn(&mut App)) -> Self {
        Self::with_settings(default(), add_more)
    }

    /// With no optional features, and WebGPU's default limits.
    pub fn with_least_gpu() -> Self {
        Self::with_settings(
            WgpuSettings {
                priority: WgpuSettingsPriority::WebGPU,
                ..default()
            },
            |_| {},
        )
    }

    fn with_settings(settings: WgpuSettings, add_more: fn(&mut App)) -> Self {
        static GPU: Mutex<()> = Mutex::new(());
        let turn = GPU.lock().unwrap_or_else(PoisonError::into_inner);
        let mut app = App::new();
        let render = RenderPlugin {
            render_creation: settings.into(),
            synchronous_pipeline_compilation: true,
            ..default()
        };
        app.add_plugins(ClientPlugins.windowless().set(render).set(LogPlugin {
            level: bevy::log::Level::ERROR,
            ..default()
        }));
        add_more(&mut app);
        Self::start(app, Some(turn))
    }

    fn start(mut app: App, _turn: Option<MutexGuard<'static, ()>>) -> Self {
        app.add_plugins(ParticlesPlugin)
            .insert_resource(Time::<Fixed>::from_seconds(DT.into()));
        app.world_mut().resource_mut::<Time<Virtual>>().pause();
        app.finish();
        app.cleanup();
        Self { app, _turn }
    }

    pub fn spawn(
        &mut self,
        system: ParticleSystem,
        all: impl IntoIterator<Item = Particle>,
        forces: impl Bundle,
    ) -> Entity {
        let all: Vec<_> = all.into_iter().collect();
        let mut particles = Particles::with_capacity(all.len() as u32 + 100);
        particles.add_all(all).unwrap();
        self.app.world_mut().spawn((system, particles, forces)).id()
    }

    pub fn get<T: Component<Mutability = bevy::ecs::component::Mutable>>(
        &mut self,
        entity: Entity,
    ) -> Mut<'_, T> {
        self.app.world_mut().get_mut(entity).unwrap()
    }

    pub fn particles(&mut self, system: Entity) -> Mut<'_, Particles> {
        self.get(system)
    }

    pub fn despawn(&mut self, entity: Entity) {
        self.app.world_mut().despawn(entity);
    }

    pub fn step(&mut self, count: u32) {
        for _ in 0..count {
            self.app.world_mut().run_schedule(FixedUpdate);
            self.finish_frame();
        }
    }

    /// Runs the rest of a frame, and more while shaders are being built.
    pub fn finish_frame(&mut self) {
        self.app.update();
        self.until(|rig| {
            rig.app
                .world_mut()
                .resource_mut::<Messages<StillLoading>>()
                .drain()
                .count()
                == 0
        });
    }

    #[track_caller]
    pub fn until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = std::time::Instant::now();
        while !is_done(self) {
            assert!(
                start.elapsed().as_secs() < 200 && self.app.should_exit().is_none(),
                "gave up"
            );
            self.app.update();
        }
    }

    #[track_caller]
    pub fn ask(&mut self, system: Entity, region: Region, most: u32) -> Found {
        let (ticket, mut found) = (self.particles(system).ask(region, most), None);
        self.until(|rig| {
            found = rig.particles(system).take_answer(ticket);
            found.is_some()
        });
        found.unwrap()
    }

    /// By index, from a system that must be without a fault.
    #[track_caller]
    pub fn read(&mut self, system: Entity) -> Vec<Particle> {
        assert_eq!(self.get::<ParticleStatus>(system).fault, None);
        let found = self.ask(system, Region::Everywhere, u32::MAX);
        found
            .particles
            .into_iter()
            .map(|(_, particle)| particle)
            .collect()
    }
}

pub fn system(runtime: Runtime, dimensions: Dimensions) -> ParticleSystem {
    ParticleSystem {
        runtime,
        dimensions,
        ..default()
    }
}

/// Particles of mixed size, mass and speed, strewn through a box of this `side` round the origin.
pub fn cloud(dimensions: Dimensions, count: u32, side: f32) -> Vec<Particle> {
    let spawner = Spawner {
        count,
        shape: Shape::Box {
            size: Vec3::splat(side),
        },
        speed: 1.5,
        variation: 0.4,
        ..default()
    };
    let mut rng = Rng::new(5);
    spawner
        .particles(dimensions, 3)
        .map(|it| Particle {
            mass: 0.5 + rng.unit(),
            ..it
        })
        .collect()
}

pub fn momentum(particles: &[Particle]) -> Vec3 {
    particles
        .iter()
        .map(|it| it.velocity.as_dvec3() * f64::from(it.mass))
        .sum::<bevy::math::DVec3>()
        .as_vec3()
}
