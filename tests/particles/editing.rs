//! Adding, changing, reading and moving particles.

use bevy::prelude::*;
use playfield::{
    particles::{ParticleError, RawWgsl},
    prelude::*,
};

use crate::rig::*;

const SOLID: Dimensions = Dimensions::Three;

/// Sorts the particles in every step without moving them.
fn shuffler() -> Flock {
    Flock {
        alignment: 0.0,
        cohesion: 0.0,
        repulsion: 0.0,
        wander: 0.0,
        ..default()
    }
}

fn still_cloud(count: u32) -> Vec<Particle> {
    cloud(SOLID, count, 4.0)
        .into_iter()
        .map(|it| Particle {
            velocity: Vec3::ZERO,
            ..it
        })
        .collect()
}

#[test]
fn random_edits_and_changes_of_runtime_lose_nothing() {
    let mut rig = Rig::with_gpu();
    let entity = rig.spawn(system(Runtime::Gpu, SOLID), still_cloud(300), shuffler());
    let mut model: Vec<_> = rig.particles(entity).ids().zip(still_cloud(300)).collect();
    let mut rng = Rng::new(2);
    for round in 0..60 {
        if round % 6 == 3 {
            rig.get::<ParticleSystem>(entity).runtime = rng.pick(&BOTH);
            rig.particles(entity).set_capacity(400 + round);
        }
        for _ in 0..rng.range(1..=3) {
            let mut particles = rig.particles(entity);
            for _ in 0..25 {
                let (at, value) = (
                    rng.range(0..=model.len() as i32 - 1) as usize,
                    0.5 + rng.unit(),
                );
                let (id, particle) = &mut model[at];
                match rng.range(0..=6) {
                    0 => assert!(particles.remove(model.swap_remove(at).0)),
                    1 => model.push((
                        particles.add(Particle::at(Vec3::splat(value))).unwrap(),
                        Particle::at(Vec3::splat(value)),
                    )),
                    2 => (particle.mass, ()) = (value, particles.set_mass(*id, value).unwrap()),
                    3 => {
                        (particle.pinned, ()) =
                            (value > 1.0, particles.set_pinned(*id, value > 1.0).unwrap())
                    }
                    4 => {
                        (particle.colour, ()) =
                            (Srgba::RED, particles.set_colour(*id, Srgba::RED).unwrap())
                    }
                    5 => {
                        (particle.position, ()) = (
                            Vec3::X * value,
                            particles.set_position(*id, Vec3::X * value).unwrap(),
                        )
                    }
                    _ => {
                        particle.size = value / 10.0;
                        particles.set(*id, *particle).unwrap();
                    }
                }
            }
            // Without waiting, so that edits land in the middle of a move.
            rig.app.world_mut().run_schedule(FixedUpdate);
            rig.app.update();
        }
        model.sort_by_key(|(id, _)| *id);
        assert!(
            rig.ask(entity, Region::Everywhere, u32::MAX).particles == model,
            "round {round}"
        );
    }
}

#[test]
fn a_question_finds_what_touches_its_region_up_to_its_limit() {
    let mut rig = Rig::with_gpu();
    for runtime in BOTH {
        let entity = rig.spawn(system(runtime, SOLID), still_cloud(4000), shuffler());
        rig.step(1);
        let all = rig.ask(entity, Region::Everywhere, 4000);
        let those = |test: &dyn Fn(&Particle) -> bool| {
            all.particles
                .iter()
                .filter(|(_, it)| test(it))
                .copied()
                .collect::<Vec<_>>()
        };
        let (ball, inside) = (
            Region::Ball {
                centre: Vec3::X,
                radius: 0.6,
            },
            those(&|it| it.position.distance(Vec3::X) <= 0.6 + it.size),
        );
        let exact = rig.ask(entity, ball, inside.len() as u32);
        assert!(
            inside.len() > 50 && exact.particles == inside && !exact.truncated && !all.truncated
        );
        let few = rig.ask(entity, ball, 10);
        assert!(
            few.truncated
                && few.particles.len() == 10
                && few.particles.iter().all(|it| inside.contains(it))
        );

        let ray = Region::Ray {
            ray: Ray3d::new(Vec3::ZERO, Dir3::Y),
            radius: 0.2,
        };
        let pierced =
            those(&|it| it.position.with_y(it.position.y.min(0.0)).length() <= 0.2 + it.size);
        assert!(!pierced.is_empty() && rig.ask(entity, ray, 100).particles == pierced);
        assert_eq!(
            rig.ask(entity, Region::One(all.particles[77].0), 1)
                .particles,
            [all.particles[77]]
        );
    }
}

#[test]
fn the_places_of_the_dead_are_used_again() {
    let mut rig = Rig::with_gpu();
    let pit = Boundary::new(Vec3::ZERO, Vec3::ONE).with_mode(BoundaryMode::Kill);
    for (runtime, lifetime) in BOTH.into_iter().flat_map(|it| [(it, 0.05), (it, 0.0)]) {
        let mut emitter = Emitter {
            rate: 120.0,
            ..default()
        };
        (emitter.spawner.lifetime, emitter.spawner.variation) = (lifetime, 0.0);
        let entity = rig.spawn(
            system(runtime, SOLID),
            [],
            (emitter, pit.clone(), shuffler()),
        );
        for _ in 0..120 {
            rig.step(1);
            rig.read(entity);
        }
        // Two a step, for three steps or until they have flown half a metre at 6 m/s.
        let (living, expected) = (
            rig.read(entity).len(),
            if lifetime > 0.0 { 4..=8 } else { 8..=13 },
        );
        assert!(expected.contains(&living), "{runtime:?}: {living}");
        assert!(rig.particles(entity).ids().all(|it| it.index() < 20));
        rig.despawn(entity);
    }
}

#[test]
fn an_emitter_bursts_and_lays_particles_along_its_path() {
    let mut rig = Rig::headless();
    let entity = rig.spawn(default(), [], ());
    let spawner = Spawner {
        shape: Shape::Box { size: Vec3::ZERO },
        ..default()
    };
    let emitter = Emitter {
        system: Some(entity),
        rate: 0.0,
        per_distance: 4.0,
        burst: 3,
        spawner,
        ..default()
    };
    let emitter = rig.app.world_mut().spawn(emitter).id();
    rig.step(2);
    rig.get::<Transform>(emitter).translation.x = 1.0;
    rig.step(2);
    let along: Vec<_> = rig.read(entity).iter().map(|it| it.position.x).collect();
    assert_eq!(along, [0.0, 0.0, 0.0, 1.0, 0.75, 0.5, 0.25]);
}

#[test]
fn what_cannot_be_added_or_joined_is_refused_with_its_cause() {
    let mut particles = Particles::with_capacity(2);
    let [a, b] = [(); 2].map(|()| particles.add(default()).unwrap());
    assert_eq!(particles.add(default()), Err(ParticleError::Full(2)));
    assert!(
        particles
            .set_position(a, Vec3::NAN)
            .unwrap_err()
            .to_string()
            .contains("position")
    );
    assert!(
        particles
            .set_mass(a, 0.0)
            .unwrap_err()
            .to_string()
            .contains("mass")
    );
    assert!(
        particles.join(a, a, default()).is_err()
            && particles.join(a, b, Joint::rigid(f32::NAN)).is_err()
    );

    particles.join(a, b, Joint::rigid(1.0)).unwrap();
    particles.join(b, a, Joint::rigid(2.0)).unwrap();
    assert_eq!(
        particles.joints_of(a).collect::<Vec<_>>(),
        [(
            b,
            Joint {
                breaks_at: f32::MAX,
                ..Joint::rigid(2.0)
            }
        )]
    );
    particles.remove(b);
    let successor = particles.add(default()).unwrap();
    assert_eq!(
        (successor.index(), particles.joints().count()),
        (b.index(), 0)
    );
    assert_eq!(particles.set_mass(b, 1.0), Err(ParticleError::Dead));
}

#[test]
fn raw_wgsl_pushes_and_sees_neighbours() {
    let mut rig = Rig::with_gpu();
    let source = "
        fn accelerate(position: vec3<f32>, velocity: vec3<f32>) -> vec3<f32> { return vec3(0.0, parameter(1u), 0.0); }
        fn attract(other: Other) -> vec3<f32> { return other.away * parameter(0u); }";
    let raw = RawWgsl {
        source: source.into(),
        radius: 1.0,
        parameters: vec![120.0, 60.0],
    };
    let entity = rig.spawn(
        default(),
        [0.0, 0.5, 9.0].map(|x| Particle::at(Vec3::X * x)),
        (Attractors::default(), raw),
    );
    rig.step(1);
    for (particle, x) in rig.read(entity).iter().zip([-1.0, 1.0, 0.0]) {
        assert!(
            particle.velocity.abs_diff_eq(Vec3::new(x, 1.0, 0.0), 1e-5),
            "{particle:?}"
        );
    }
}

#[test]
fn a_game_s_own_pass_finds_the_particles_in_their_buffers() {
    use bevy::render::{
        render_resource::{Buffer, PollType},
        renderer::{RenderDevice, RenderQueue},
    };
    let mut rig = Rig::with_gpu();
    for runtime in BOTH {
        let all = [
            Particle::at(Vec3::X),
            Particle {
                velocity: Vec3::Y * 6.0,
                colour: Srgba::RED,
                ..Particle::at(Vec3::NEG_X)
            },
        ];
        let entity = rig.spawn(
            system(runtime, Dimensions::Three),
            all,
            (
                Collisions::default(),
                ParticleLook::new(ParticleStyle::Hidden),
            ),
        );
        rig.step(1);
        rig.read(entity);
        let world = rig.app.world();
        let words = |buffer: &Buffer| {
            let (device, (sender, receiver)) =
                (world.resource::<RenderDevice>(), std::sync::mpsc::channel());
            wgpu::util::DownloadBuffer::read_buffer(
                device.wgpu_device(),
                world.resource::<RenderQueue>(),
                &buffer.slice(..),
                move |bytes| {
                    sender
                        .send(
                            bytes
                                .unwrap()
                                .as_chunks()
                                .0
                                .iter()
                                .map(|&it| u32::from_le_bytes(it))
                                .collect::<Vec<_>>(),
                        )
                        .unwrap();
                },
            );
            device.poll(PollType::wait_indefinitely()).unwrap();
            receiver.recv().unwrap()
        };
        let buffers = world
            .get::<playfield::particles::ParticleBuffers>(entity)
            .unwrap();
        let slot = words(&buffers.indices)[..buffers.count as usize]
            .iter()
            .position(|&it| it == 1)
            .unwrap();
        let motion: Vec<_> = words(&buffers.motion)
            .into_iter()
            .map(f32::from_bits)
            .collect();
        let [place, velocity] =
            [slot, buffers.capacity as usize + slot].map(|at| Vec4::from_slice(&motion[at * 4..]));
        assert!(
            place.distance(Vec4::new(-1.0, 0.1, 0.0, 1.0)) < 1e-5,
            "{runtime:?}: {place}"
        );
        assert_eq!(
            (velocity, words(&buffers.looks)[4]),
            (Vec4::new(0.0, 6.0, 0.0, 0.05), 0xff00_00ff)
        );
    }
}
