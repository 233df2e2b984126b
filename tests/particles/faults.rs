//! Bad settings and extreme scenes give an error or a sane result.

use bevy::prelude::*;
use playfield::{
    particles::{ParticleFault, RawWgsl},
    prelude::*,
};

use crate::rig::*;

const SOLID: Dimensions = Dimensions::Three;

fn fault(rig: &mut Rig, system: Entity) -> String {
    rig.get::<ParticleStatus>(system)
        .fault
        .as_ref()
        .map(ParticleFault::to_string)
        .unwrap_or_default()
}

fn assert_sane(particles: &[Particle], count: usize) {
    assert_eq!(particles.len(), count);
    assert!(
        particles
            .iter()
            .all(|it| it.position.is_finite() && it.velocity.is_finite())
    );
}

#[test]
fn a_bad_setting_is_named_and_stops_the_system_until_it_is_put_right() {
    let mut rig = Rig::with_gpu();
    for runtime in BOTH {
        let before = cloud(SOLID, 50, 1.0);
        let entity = rig.spawn(
            system(runtime, SOLID),
            before.clone(),
            Fluid {
                radius: f32::NAN,
                ..default()
            },
        );
        rig.step(2);
        assert_eq!(
            fault(&mut rig, entity),
            "Fluid.radius must be from 0 to 100000"
        );
        assert_eq!(
            rig.ask(entity, Region::Everywhere, 50).particles[9].1,
            before[9]
        );
        rig.get::<Fluid>(entity).radius = 1e-4;
        rig.step(1);
        assert!(fault(&mut rig, entity).contains("substeps"));
        rig.get::<Fluid>(entity).radius = 0.2;
        rig.step(1);
        assert_ne!(rig.read(entity)[9], before[9]);
    }
}

#[test]
fn zero_radii_and_far_strays_do_no_harm() {
    let mut rig = Rig::with_gpu();
    for (runtime, mode) in BOTH
        .into_iter()
        .flat_map(|it| [(it, BoundaryMode::Open), (it, BoundaryMode::Wrap)])
    {
        let mut particles = cloud(SOLID, 400, 1.0);
        for (particle, at) in particles.iter_mut().zip(0..) {
            particle.size = 0.0;
            particle.position *= 10_f32.powi(at % 13);
            particle.velocity *= 10_f32.powi(at % 11);
        }
        let blind = Flock {
            view_radius: 0.0,
            ..default()
        };
        let forces = (
            Boundary::default().with_mode(mode),
            Collisions::default(),
            blind,
            Fluid::default(),
            Sensors::default(),
            Terrain::default(),
        );
        let entity = rig.spawn(system(runtime, SOLID), particles, forces);
        rig.step(3);
        assert_sane(&rig.read(entity), 400);
        rig.despawn(entity);
    }
}

#[test]
fn a_million_particles_at_one_point_take_a_step() {
    let mut rig = Rig::with_gpu();
    // A software GPU would take minutes at the default limit.
    for (runtime, crowd_limit) in [(Runtime::Cpu, 1024), (Runtime::Gpu, 32)] {
        let settings = ParticleSystem {
            iterations: 1,
            crowd_limit,
            ..system(runtime, SOLID)
        };
        let entity = rig.spawn(
            settings,
            vec![Particle::at(Vec3::Y); 1_000_000],
            (Boundary::default(), Collisions::default()),
        );
        rig.step(1);
        let particles = rig.read(entity);
        assert_sane(&particles, 1_000_000);
        assert!(particles.iter().filter(|it| it.position == Vec3::Y).count() < 10);
        rig.despawn(entity);
    }
}

#[test]
fn a_system_that_the_gpu_cannot_hold_says_so_or_runs_on_the_cpu() {
    let mut rig = Rig::with_gpu();
    let entity = rig.spawn(
        system(Runtime::Gpu, SOLID),
        [Particle::default()],
        Environment::default(),
    );
    rig.step(1);
    rig.particles(entity).set_capacity(u32::MAX);
    rig.step(1);
    assert!(fault(&mut rig, entity).ends_with("lower its capacity"));
    rig.get::<ParticleSystem>(entity).runtime = Runtime::Auto;
    rig.step(2);
    assert!(rig.read(entity)[0].velocity.y < -0.3);
    assert_eq!(
        rig.get::<ParticleStatus>(entity).runtime,
        Some(Runtime::Cpu)
    );
}

#[test]
fn without_a_renderer_auto_is_the_cpu_and_the_gpu_is_a_fault() {
    let mut rig = Rig::headless();
    let [auto, gpu] = [Runtime::Auto, Runtime::Gpu]
        .map(|it| rig.spawn(system(it, SOLID), [Particle::default()], ()));
    rig.step(1);
    assert_eq!(rig.get::<ParticleStatus>(auto).runtime, Some(Runtime::Cpu));
    assert_eq!(
        rig.get::<ParticleStatus>(gpu).fault,
        Some(ParticleFault::NoGpu)
    );
}

#[test]
fn a_mistake_in_raw_wgsl_stops_only_its_own_system() {
    let mut rig = Rig::with_gpu();
    let broken = RawWgsl {
        source: "fn accelerate(".into(),
        ..default()
    };
    let broken = rig.spawn(default(), cloud(SOLID, 9, 1.0), (broken, Flock::default()));
    let fine = rig.spawn(
        system(Runtime::Gpu, SOLID),
        [Particle::default()],
        Environment::default(),
    );
    rig.step(4);
    assert!(fault(&mut rig, broken).starts_with("its shader did not compile"));
    assert!(rig.read(fine)[0].velocity.y < -0.6);
    rig.app.world_mut().entity_mut(broken).remove::<RawWgsl>();
    rig.step(1);
    assert_sane(&rig.read(broken), 9);
}

#[test]
fn a_system_can_be_despawned_with_work_under_way() {
    let mut rig = Rig::with_gpu();
    let survivor = rig.spawn(
        system(Runtime::Gpu, SOLID),
        cloud(SOLID, 99, 1.0),
        Collisions::default(),
    );
    for frames in 0..4 {
        let doomed = rig.spawn(
            system(Runtime::Gpu, SOLID),
            cloud(SOLID, 99, 1.0),
            (Collisions::default(), Joints::default()),
        );
        for _ in 0..frames {
            rig.particles(doomed).ask(Region::Everywhere, 9);
            rig.step(1);
        }
        rig.app.world_mut().run_schedule(FixedUpdate);
        rig.despawn(doomed);
        rig.step(1);
    }
    assert_sane(&rig.read(survivor), 99);
}

#[test]
fn nothing_is_lost_or_emitted_during_a_fault() {
    let mut rig = Rig::with_gpu();
    let emitter = Emitter {
        rate: 0.0,
        ..default()
    };
    let entity = rig.spawn(
        system(Runtime::Gpu, SOLID),
        cloud(SOLID, 9, 1.0),
        (Flock::default(), emitter),
    );
    rig.step(1);
    rig.get::<Flock>(entity).speed = -1.0;
    rig.step(1);
    rig.get::<Emitter>(entity).rate = 600.0;
    rig.particles(entity).set_capacity(1000);
    rig.particles(entity)
        .add_all(cloud(SOLID, 500, 1.0))
        .unwrap();
    rig.step(3);
    (
        rig.get::<Flock>(entity).speed,
        rig.get::<Emitter>(entity).rate,
    ) = (1.0, 0.0);
    rig.step(1);
    assert_sane(&rig.read(entity), 509);
}

#[test]
fn particles_that_were_replaced_whole_leave_no_ghosts() {
    let mut rig = Rig::with_gpu();
    let entity = rig.spawn(
        system(Runtime::Gpu, SOLID),
        [Particle::at(Vec3::Y), Particle::at(Vec3::X * 0.01)],
        Collisions::default(),
    );
    rig.step(1);
    let mut fresh = Particles::with_capacity(rig.particles(entity).capacity());
    fresh.add(default()).unwrap();
    *rig.particles(entity) = fresh;
    rig.step(2);
    assert_eq!(rig.read(entity), [Particle::default()]);
}

#[test]
fn the_least_gpu_holds_four_million_particles_and_no_more() {
    let mut rig = Rig::with_least_gpu();
    let lattice = Spawner {
        size: 0.03,
        ..Spawner::block(Vec3::ZERO, Vec3::new(12.8, 12.8, 25.6), 0.1)
    };
    let mut particles = Particles::with_capacity(1 << 22);
    let ids = particles.add_all(lattice.particles(SOLID, 0)).unwrap();
    // The first goes to overlap the last, at the far end of the sort.
    let corner = Vec3::new(6.35, 6.35, 12.75);
    particles
        .set_position(ids[0], corner + Vec3::X * 0.04)
        .unwrap();
    let settings = ParticleSystem {
        iterations: 1,
        ..system(Runtime::Gpu, SOLID)
    };
    let entity = rig
        .app
        .world_mut()
        .spawn((settings, particles, Collisions::default()))
        .id();
    rig.step(1);
    let pair = rig
        .ask(
            entity,
            Region::Ball {
                centre: corner,
                radius: 0.04,
            },
            9,
        )
        .particles;
    assert_eq!((pair.len(), fault(&mut rig, entity)), (2, String::new()));
    assert!((pair[0].1.position.distance(pair[1].1.position) - 0.06).abs() < 1e-4);

    let too_many = (
        system(Runtime::Gpu, SOLID),
        Particles::with_capacity((1 << 22) + 1),
    );
    let too_many = rig.app.world_mut().spawn(too_many).id();
    rig.app.update();
    assert!(fault(&mut rig, too_many).contains("allows 134217728"));
}

#[test]
fn watching_for_a_failed_allocation_does_not_cross_a_shader_build_on_another_thread() {
    let rig = Rig::with_gpu();
    let device = rig
        .app
        .world()
        .resource::<bevy::render::renderer::RenderDevice>()
        .wgpu_device();
    let turn = std::sync::Barrier::new(2);
    let ours = device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
    std::thread::scope(|threads| {
        threads.spawn(|| {
            let theirs = device.push_error_scope(wgpu::ErrorFilter::Validation);
            turn.wait();
            turn.wait();
            drop(theirs);
        });
        turn.wait();
        let popped = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            bevy::tasks::block_on(ours.pop())
        }));
        turn.wait();
        assert!(popped.is_ok_and(|error| error.is_none()));
    });
}
