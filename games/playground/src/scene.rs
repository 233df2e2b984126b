//! The one system in play, and how it began.

use bevy::prelude::*;
use playfield_core::{
    commands::CommandError,
    oscillators::{OscillatorClock, Oscillators},
    prelude::*,
};
use playfield_particles::{ParticlePreset, PresetError, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{Hand, history::History};

/// The system's `Name`, and so part of the path of its settings.
pub(crate) const NAME: &str = "Scene";
/// Room for particles beyond those that a scene starts with.
const SPARE_ROOM: u32 = 100_000;

macro_rules! scenes {
    ($($name:literal),*) => {
        /// The name and the preset of each scene that comes with the playground.
        pub const SCENES: &[(&str, &str)] = &[$(($name, include_str!(concat!("../scenes/", $name, ".ron")))),*];
    };
}
scenes!(
    "shoal", "tide", "slime", "pegs", "hammock", "letters", "galaxy", "fountain", "splash",
    "nebula"
);

pub(crate) fn plugin(app: &mut App) {
    app.add_settings::<Viewpoint>("playground.view")
        .add_systems(PostUpdate, pause_oscillators);
    load_own(app.world_mut(), SCENES[0].0).expect("the scenes are tested");
}

/// What is in play.
#[derive(Resource)]
pub struct Playground {
    /// The particle system.
    pub system: Entity,
    /// What it is called.
    pub title: String,
    /// The particles, spawners and joints that it restarts from.
    pub start: ParticlePreset,
    /// Whether the particles have been changed, so that `start` no longer describes them.
    pub(crate) is_edited: bool,
    /// What it emitted when it was opened.
    emitted: Option<Spawner>,
}

/// The settings `playground.view`.
#[derive(Resource, Reflect, Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
#[serde(default)]
pub(crate) struct Viewpoint {
    /// At 1 the whole boundary is in view.
    #[reflect(@Limits(0.05, 100.0))]
    pub zoom: f32,
    /// What the camera looks at, from the middle of the boundary.
    pub pan: Vec3,
    /// The camera's bearing, in three dimensions.
    #[reflect(@Unit("rad"))]
    pub yaw: f32,
    /// How far it looks down.
    #[reflect(@Limits(-1.55, 1.55), @Unit("rad"))]
    pub pitch: f32,
    /// Shows the picture as a negative.
    pub inverted: bool,
    /// Shows the rows of the search for neighbours.
    pub grid: bool,
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self {
            zoom: 1.0,
            pan: Vec3::ZERO,
            yaw: 0.5,
            pitch: 0.4,
            inverted: false,
            grid: false,
        }
    }
}

impl Playground {
    /// What the tools' particles are modelled on: the scene's first free ones.
    pub(crate) fn model(&self) -> Spawner {
        let spawner = self
            .start
            .spawners
            .iter()
            .find(|it| it.pinned != Pinning::All)
            .or(self.emitted.as_ref());
        let particle = self
            .start
            .particles
            .iter()
            .find(|it| !it.pinned)
            .copied()
            .unwrap_or_default();
        let (size, mass, colours) = spawner.map_or(
            (particle.size, particle.mass, vec![particle.colour]),
            |it| (it.size, it.mass, it.colours.clone()),
        );
        Spawner {
            size: size.max(1e-6),
            mass,
            colours,
            ..default()
        }
    }
}

/// Where the system's settings of `group` are.
pub(crate) fn path(group: &str) -> String {
    format!("particles.{group}.{NAME}")
}

pub(crate) fn system(world: &World) -> Entity {
    world.resource::<Playground>().system
}

pub(crate) fn particles(world: &mut World) -> Mut<'_, Particles> {
    world
        .get_mut(system(world))
        .expect("a system has particles")
}

pub(crate) fn load_own(world: &mut World, name: &str) -> Result<(), CommandError> {
    let names = || SCENES.iter().map(|it| it.0).collect::<Vec<_>>().join(", ");
    let found = SCENES.iter().find(|it| it.0.eq_ignore_ascii_case(name));
    let (name, text) =
        found.ok_or_else(|| format!("there is no scene `{name}`; try {}", names()))?;
    Ok(load(world, name, ParticlePreset::from_ron(text)?, None)?)
}

/// Replaces the scene, unless there is a mistake. `now` holds particles to go on from.
pub(crate) fn load(
    world: &mut World,
    title: &str,
    preset: ParticlePreset,
    now: Option<&ParticlePreset>,
) -> Result<(), PresetError> {
    // Under a name of its own, as two systems of one name would share their oscillators.
    let (mut trial, old) = (
        preset.clone(),
        world.get_resource::<Playground>().map(|it| it.system),
    );
    if let Some(now) = now {
        (trial.particles, trial.spawners, trial.joints) =
            (now.particles.clone(), Vec::new(), now.joints.clone());
    }
    let system = trial.spawn(world, "Trial")?;
    let chosen = old
        .and_then(|it| world.get::<ParticleSystem>(it))
        .map(|it| it.runtime)
        .filter(|&it| it != Runtime::Auto);
    if let Some(old) = old {
        world.despawn(old);
    }
    world.resource_mut::<Oscillators>().stop("particles");

    let mut entity = world.entity_mut(system);
    entity.insert(Name::new(NAME)).insert_if_new((
        Attractors::default(),
        Grab::default(),
        ParticleLook::default(),
    ));

    settings_of(&preset).apply(world, system)?;
    let mut start = preset;
    (start.settings, start.oscillators) = default();
    world.insert_resource(Playground {
        system,
        title: title.into(),
        start,
        is_edited: now.is_some(),
        emitted: world.get::<Emitter>(system).map(|it| it.spawner.clone()),
    });
    world.insert_resource(Viewpoint {
        grid: world.resource::<Viewpoint>().grid,
        ..default()
    });
    if let Some(mut own) = world.get_mut::<ParticleSystem>(system) {
        own.runtime = chosen.unwrap_or(own.runtime);
    }
    begin(world);
    Ok(())
}

/// `preset` without its particles and joints.
pub(crate) fn settings_of(preset: &ParticlePreset) -> ParticlePreset {
    let mut settings = ParticlePreset::default();
    (settings.settings, settings.oscillators) =
        (preset.settings.clone(), preset.oscillators.clone());
    settings
}

/// The present settings, with what the scene restarts from.
pub(crate) fn as_preset(world: &World) -> ParticlePreset {
    let (scene, mut settings) = (
        world.resource::<Playground>(),
        ParticlePreset::of(world, system(world), &default()),
    );
    // The pointer's hold, and the choices of the moment, are no part of a scene.
    settings.settings.remove("particles.grab");
    if let Some(system) = settings.settings.get_mut("particles.system") {
        system.retain(|field, _| field != "paused" && field != "runtime");
    }
    let mut preset = scene.start.clone();
    (preset.settings, preset.oscillators) = (settings.settings, settings.oscillators);
    preset
}

pub(crate) fn restart(world: &mut World) -> Result<(), PresetError> {
    let start = world.resource::<Playground>().start.clone();
    if start.particles.is_empty() && start.spawners.iter().all(|it| it.count == 0) {
        particles(world).clear();
    }
    start.apply(world, system(world))?;
    world.resource_mut::<Playground>().is_edited = false;
    begin(world);
    Ok(())
}

pub(crate) fn clear(world: &mut World) {
    world.resource_mut::<Playground>().is_edited = true;
    particles(world).clear();
    begin(world);
}

/// Follows any change of all the particles.
fn begin(world: &mut World) {
    world.insert_resource(History::default());
    world.resource_mut::<Hand>().let_go();
    let mut particles = particles(world);
    if particles.capacity() < particles.len() + SPARE_ROOM / 2 {
        let capacity = particles.len() + SPARE_ROOM;
        particles.set_capacity(capacity);
    }
    if particles.joints().next().is_some() {
        world
            .entity_mut(system(world))
            .insert_if_new(Joints::default());
    }
}

fn pause_oscillators(
    system: Single<&ParticleSystem, Changed<ParticleSystem>>,
    mut clock: ResMut<OscillatorClock>,
) {
    clock.paused = system.paused;
}
