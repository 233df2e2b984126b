//! Presets, and party's files.

use std::path::Path;

use bevy::prelude::*;
use playfield::{
    core::oscillators::{self, Oscillator, Oscillators},
    particles::{ParticlePreset, party},
    prelude::*,
};

use crate::rig::*;

/// Format 1, which every later release must open.
const PRESET: &str = r#"(
    format: 1,
    settings: {
        "particles.system": { "dimensions": Two },
        "particles.fluid": { "radius": 0.3, "method": PicFlip },
        "particles.joints": {},
    },
    oscillators: { "particles.fluid.viscosity": (least: 1, most: 9, hertz: 0.5) },
    particles: [(position: (1, 2, 0), pinned: true)],
    spawners: [(count: 8, shape: Circle(radius: 2), heading: Out, speed: 3)],
    joints: [(0, 1, (length: 0.5))],
)"#;

fn spawn(rig: &mut Rig, text: &str) -> Result<Entity, String> {
    let preset = ParticlePreset::from_ron(text).map_err(|it| it.to_string())?;
    preset
        .spawn(rig.app.world_mut(), "Test")
        .map_err(|it| it.to_string())
}

fn import(rig: &mut Rig, text: &str) -> (Entity, party::PartyImport) {
    let import = party::import(text, default()).unwrap();
    (
        import.preset.spawn(rig.app.world_mut(), "Party").unwrap(),
        import,
    )
}

#[test]
fn a_preset_of_format_1_opens_whole() {
    let mut rig = Rig::headless();
    let entity = spawn(
        &mut rig,
        &format!("\u{feff}{}", PRESET.replace('\n', "\r\n")),
    )
    .unwrap();
    assert_eq!(
        *rig.get::<Fluid>(entity),
        Fluid {
            radius: 0.3,
            method: FluidMethod::PicFlip,
            ..default()
        }
    );
    assert!(rig.get::<Joints>(entity).enabled && rig.particles(entity).joints().count() == 1);
    assert_eq!(
        rig.app
            .world()
            .resource::<Oscillators>()
            .get("particles.fluid.Test.viscosity")
            .unwrap()
            .most,
        9.0
    );
    let particles = rig.read(entity);
    assert!(particles.len() == 9 && particles[0].pinned && particles[1].velocity == Vec3::X * 3.0);
}

#[test]
fn an_exported_system_comes_back_the_same() {
    let mut rig = Rig::headless();
    let look = ParticleLook::default().coloured(ColourBy::Speed, [Srgba::RED, Srgba::BLUE]);
    let forces = (
        Name::new("First"),
        Flock::default(),
        Emitter::default(),
        JointLines::default(),
        look,
    );
    let first = rig.spawn(
        ParticleSystem::flat(),
        cloud(Dimensions::Two, 40, 2.0),
        forces,
    );
    let ids: Vec<_> = rig.particles(first).ids().collect();
    rig.particles(first).remove(ids[2]);
    rig.particles(first)
        .join(ids[5], ids[30], Joint::rigid(0.7))
        .unwrap();
    oscillators::start(
        rig.app.world_mut(),
        "particles.flock.First.wander",
        Oscillator::default(),
    )
    .unwrap();
    let export = |rig: &mut Rig, system| {
        let found = rig.ask(system, Region::Everywhere, u32::MAX);
        ParticlePreset::of(rig.app.world(), system, &found)
    };
    let preset = export(&mut rig, first);
    assert_eq!(
        (
            preset.particles.len(),
            preset.joints[0].1,
            preset.oscillators.len()
        ),
        (39, 29, 1)
    );
    let second = spawn(&mut rig, &preset.to_ron().unwrap()).unwrap();
    assert_eq!(export(&mut rig, second), preset);
}

#[test]
fn a_malformed_preset_names_its_mistake_and_spawns_nothing() {
    let mut rig = Rig::headless();
    for (right, wrong, cause) in [
        ("format: 1", "format: 2, novel: 3", ":2: it has format 2"),
        (
            "pinned: true",
            "pined: true",
            ":9: Unexpected field named `pined`",
        ),
        (
            "0.3",
            "NaN",
            "particles.fluid.radius must be from 0 to 100000",
        ),
        (
            "\"radius\"",
            "\"radios\"",
            "unknown setting `particles.fluid.radios`",
        ),
        ("particles.joints", "ambience", "unknown setting `ambience`"),
        (
            "least: 1",
            "least: -1",
            "particles.fluid.viscosity must be from",
        ),
        ("speed: 3", "speed: inf", "velocity must be finite"),
        ("count: 8", "count: 4000000000", "the limit is 16,777,216"),
        ("(0, 1,", "(0, 9,", "particle 9"),
    ] {
        let refusal = spawn(&mut rig, &PRESET.replace(right, wrong)).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
    let world = rig.app.world_mut();
    assert_eq!(world.query::<&ParticleSystem>().iter(world).count(), 0);
}

/// The 10th, 50th and 90th percentiles of a demo's speeds and of its neighbours within 50 px, over
/// steps 800 to 1,000, at a sixth of the width and 1/36 of the count.
fn demo_statistics(text: &str) -> [[f32; 3]; 2] {
    let (mut rig, context) = (
        Rig::headless(),
        party::PartyContext {
            viewport: Vec2::new(320.0, 180.0),
            ..default()
        },
    );
    let party::PartyImport {
        mut preset,
        view,
        skipped,
        ..
    } = party::import(text, context).unwrap();
    assert_eq!(skipped, [""; 0]);
    preset.spawners[0].count /= 36;
    if let Shape::Torus { radius, thickness } = &mut preset.spawners[0].shape {
        (*radius, *thickness) = (*radius / 6.0, *thickness / 6.0);
    }
    let entity = preset.spawn(rig.app.world_mut(), "Demo").unwrap();
    let [mut speeds, mut crowds] = [const { Vec::new() }; 2];
    for step in 1..=1000 {
        rig.app.world_mut().run_schedule(FixedPreUpdate);
        rig.step(1);
        if step > 800 && step % 20 == 0 {
            let all = rig.read(entity);
            assert_eq!(all.len() as u32, preset.spawners[0].count);
            assert!(
                all.iter()
                    .all(|it| view.inflate(1.0).contains(it.position.xy()))
            );
            speeds.extend(all.iter().map(|it| it.velocity.length()));
            crowds.extend(all.iter().map(|a| {
                all.iter()
                    .filter(|b| a.position.distance_squared(b.position) < 2500.0)
                    .count() as f32
                    - 1.0
            }));
        }
    }
    [speeds, crowds].map(|mut all| {
        all.sort_by(f32::total_cmp);
        [1, 5, 9].map(|tenths| all[all.len() * tenths / 10])
    })
}

#[test]
fn party_s_demos_resemble_the_original() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
    if !shared.exists() {
        return eprintln!("skipped: there is no ../shared");
    }
    let demo = |number: u32| {
        std::fs::read_to_string(shared.join(format!("data/party/demo{number}.json"))).unwrap()
    };
    // The medians of party's CPU engine, from `benches/party_demos.mjs`. `docs/party.md` says why
    // demo 5's are those with its fluid calmed.
    for (number, [speed, crowd]) in [
        (1, [607.0, 929.0]),
        (3, [402.0, 68.0]),
        (5, [17.0, 9.0]),
        (6, [188.0, 105.0]),
    ] {
        let ours = demo_statistics(&demo(number));
        println!("demo {number}: speeds and neighbours {ours:.0?}");
        let is_near = |ratio: f32, factor: f32| (factor.recip()..factor).contains(&ratio);
        assert!(
            is_near(ours[0][1] / speed, 1.8) && is_near(ours[1][1] / crowd, 2.5),
            "demo {number}"
        );
    }
}

#[test]
fn a_party_session_keeps_its_particles_joints_and_camera() {
    let session = r#"{"modules": {
        "environment": {"enabled": true, "gravityStrength": 600, "mode": "left"},
        "joints": {"enabled": true, "enableJointCollisions": true, "list": [{"aIndex": 0, "bIndex": 2, "restLength": 30}]}},
        "engine": {"camera": {"x": 5, "y": 7}, "zoom": 2},
        "particles": [{"position": {"x": 1, "y": 2}, "size": 4, "mass": -1}, {"mass": 0}, {"velocity": {"x": 0, "y": 9}}]}"#;
    let mut rig = Rig::headless();
    let (entity, import) = import(&mut rig, session);
    assert_eq!(
        import.view,
        Rect::from_center_size(Vec2::new(5.0, -7.0), Vec2::new(960.0, 540.0))
    );
    assert_eq!(
        (import.skipped, import.preset.joints),
        (Vec::new(), vec![(0, 1, Joint::rigid(30.0))])
    );
    assert!(
        rig.get::<Environment>(entity).direction == Vec3::NEG_X
            && !rig.get::<Flock>(entity).enabled
    );
    let solid = rig.get::<JointCollisions>(entity);
    assert!(solid.joints && !solid.particles);
    let particles = rig.read(entity);
    assert!(
        particles[0].pinned
            && particles[0].position == Vec3::new(1.0, -2.0, 0.0)
            && particles[1].velocity.y == -9.0
    );
}

#[test]
fn a_party_link_turns_on_its_modules_and_an_export_changes_only_what_it_names() {
    // {"modules":{"behavior":{"wander":3}}}
    let link = " https://example.com/party/eyJtb2R1bGVzIjp7ImJlaGF2aW9yIjp7\nIndhbmRlciI6M319fQ \n";
    let mut rig = Rig::headless();
    let (entity, _) = import(&mut rig, link);
    assert!(rig.particles(entity).len() == 900 && !rig.get::<Fluid>(entity).enabled);

    let export = party::import(
        r#"{"behavior": {"cohesion": 4}, "boundary": {"enabled": 1, "mode": 1}}"#,
        default(),
    );
    export
        .unwrap()
        .preset
        .apply(rig.app.world_mut(), entity)
        .unwrap();
    let flock = rig.get::<Flock>(entity).clone();
    assert_eq!(
        (flock.enabled, flock.wander, flock.cohesion),
        (true, 3.0, 4.0)
    );
    assert!(
        rig.get::<Boundary>(entity).mode == BoundaryMode::Wrap
            && rig.particles(entity).len() == 900
    );
}

#[test]
fn a_mistake_in_a_party_file_is_named() {
    for (text, cause) in [
        ("", "neither party's JSON nor a whole share link"),
        ("{\"modules\":\n{", "line 2"),
        (r#"{"version": 2, "modules": {}}"#, "version 2"),
        (r#"{"name": "my cat"}"#, "neither `modules` nor any module"),
        (
            r#"{"modules": {"boundary": {"mode": "soft"}}}"#,
            "`modules.boundary.mode` must be one of bounce, warp",
        ),
        (
            r#"{"modules": {}, "init": {"colors": ["red"]}}"#,
            "`init.colors[0]` must be a colour",
        ),
    ] {
        let refusal = party::import(text, default()).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
