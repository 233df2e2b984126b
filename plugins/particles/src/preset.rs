//! A whole system in one file.

use std::{collections::BTreeMap, path::Path};

use bevy::{platform::collections::HashMap, prelude::*};
use playfield_core::{
    oscillators::{self, Oscillator, OscillatorError, Oscillators},
    ron_file::{RonError, RonFile},
    settings::{self, SettingError, Sheet},
};
use ron::value::RawValue;
use serde::{Deserialize, Serialize};

use crate::{
    Dimensions, Found, Joint, Particle, ParticleError, ParticleSystem, Particles, Spawner,
};

/// The version of the file that this release writes.
const FORMAT: u32 = 1;
/// The most particles that a preset may make.
const MAX_PARTICLES: u64 = 1 << 24;

/// A system's forces, look, particles, joints and oscillators. `docs/particles.md` shows its RON.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct ParticlePreset {
    format: u32,
    /// Each component that the system has, by its settings' name, with any fields to set.
    #[serde(
        default,
        serialize_with = "write_sheet",
        deserialize_with = "read_sheet"
    )]
    pub settings: Sheet,
    /// By `GROUP.FIELD`, of a group in `settings`.
    #[serde(default)]
    pub oscillators: BTreeMap<String, Oscillator>,
    /// Particles one by one.
    #[serde(default)]
    pub particles: Vec<Particle>,
    /// Batches of particles, which follow those.
    #[serde(default)]
    pub spawners: Vec<Spawner>,
    /// Each with the numbers of its ends, counted from zero through `particles` and then `spawners`.
    #[serde(default)]
    pub joints: Vec<(u32, u32, Joint)>,
}

impl Default for ParticlePreset {
    fn default() -> Self {
        Self {
            format: FORMAT,
            settings: default(),
            oscillators: default(),
            particles: default(),
            spawners: default(),
            joints: default(),
        }
    }
}

/// Why a preset does not fit. Nothing was changed.
#[derive(thiserror::Error, Debug, Clone, PartialEq)]
pub enum PresetError {
    /// A setting is unknown or has a bad value.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// An oscillator cannot swing its setting.
    #[error(transparent)]
    Oscillator(#[from] OscillatorError),
    /// A particle or a joint is not valid.
    #[error(transparent)]
    Particle(#[from] ParticleError),
    /// A joint names a particle that there is not.
    #[error("a joint ends at particle {0}, and there are not so many")]
    NoSuchEnd(u32),
    /// It would make too many particles.
    #[error("it makes {0} particles, and the limit is 16,777,216")]
    TooMany(u64),
    /// The entity is not a system, or has no `Name` for its oscillators' paths.
    #[error("it needs an entity with a `ParticleSystem` and a `Name`")]
    NotASystem,
}

impl ParticlePreset {
    /// Reads a RON file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, RonError> {
        Self::parse(&RonFile::read(path.as_ref())?)
    }

    /// Reads RON held in the program.
    pub fn from_ron(text: &str) -> Result<Self, RonError> {
        Self::parse(&RonFile::new("particle preset", text))
    }

    fn parse(file: &RonFile) -> Result<Self, RonError> {
        // By itself first, as a newer file may have fields that this release would refuse.
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        match file.parse::<Version>()?.format {
            FORMAT => file.parse(),
            other => Err(file.error_near(
                &["format"],
                format!("it has format {other}, and this program reads format {FORMAT}"),
            )),
        }
    }

    /// The text of its file.
    pub fn to_ron(&self) -> Result<String, ron::Error> {
        ron::ser::to_string_pretty(self, ron::ser::PrettyConfig::new().depth_limit(2))
    }

    /// The state of `system`, with the particles that [`Particles::ask`] `found` and their joints.
    pub fn of(world: &World, system: Entity, found: &Found) -> Self {
        let settings = settings::read_sheet(world, system);
        let name = world.get::<Name>(system).map_or("", Name::as_str);
        let oscillators =
            world
                .resource::<Oscillators>()
                .iter()
                .filter_map(|(path, oscillator)| {
                    let own = |group: &String| {
                        Some(format!(
                            "{group}.{}",
                            path.strip_prefix(&format!("{group}.{name}."))?
                        ))
                    };
                    Some((settings.keys().find_map(own)?, oscillator))
                });
        let numbers: HashMap<_, _> = found.particles.iter().map(|(id, _)| *id).zip(0..).collect();
        let joints = world
            .get::<Particles>(system)
            .into_iter()
            .flat_map(Particles::joints);
        Self {
            oscillators: oscillators.collect(),
            particles: found.particles.iter().map(|(_, it)| *it).collect(),
            joints: joints
                .filter_map(|(a, b, joint)| Some((*numbers.get(&a)?, *numbers.get(&b)?, joint)))
                .collect(),
            settings,
            ..default()
        }
    }

    /// Spawns it as a new system called `name`.
    pub fn spawn(&self, world: &mut World, name: impl Into<Name>) -> Result<Entity, PresetError> {
        let system = world.spawn((ParticleSystem::default(), name.into())).id();
        self.apply(world, system).map(|()| system).inspect_err(|_| {
            world.despawn(system);
        })
    }

    /// Writes its settings to a system, whose other settings stay. If it has particles, they replace
    /// the system's; if not, its joints are added between the system's own, counted by rising index.
    pub fn apply(&self, world: &mut World, system: Entity) -> Result<(), PresetError> {
        let parts = world.get_entity(system).ok().and_then(|it| {
            it.get_components::<(&Name, &ParticleSystem, &Particles)>()
                .ok()
        });
        let (name, own, particles) = parts.ok_or(PresetError::NotASystem)?;
        let sheet = settings::check_sheet(world, system, &self.settings)?;
        let mut swings = Vec::new();
        for (path, oscillator) in &self.oscillators {
            let unknown = || SettingError::unknown(path);
            oscillator.check(sheet.setting(path).ok_or_else(unknown)?)?;
            let group = self
                .settings
                .keys()
                .rfind(|it| path.starts_with(&format!("{it}.")))
                .ok_or_else(unknown)?;
            swings.push((
                format!("{group}.{name}{}", &path[group.len()..]),
                *oscillator,
            ));
        }
        let (fresh, mut joints) = self.make_particles(own)?;
        joints.extend(&self.joints);
        let count = if fresh.is_empty() {
            particles.len()
        } else {
            fresh.len() as u32
        };
        check_joints(&joints, count)?;

        sheet.write(world);
        let mut particles = world
            .get_mut::<Particles>(system)
            .ok_or(PresetError::NotASystem)?;
        if !fresh.is_empty() {
            particles.clear();
            let capacity = particles.capacity().max(count);
            particles.set_capacity(capacity);
            particles.add_all(fresh)?;
        }
        let ids: Vec<_> = particles.ids().collect();
        for (a, b, joint) in joints {
            particles.join(ids[a as usize], ids[b as usize], joint)?;
        }
        Ok(swings
            .into_iter()
            .try_for_each(|(path, it)| oscillators::start(world, &path, it))?)
    }

    /// With the joints of its spawners.
    fn make_particles(
        &self,
        system: &ParticleSystem,
    ) -> Result<(Vec<Particle>, Vec<NumberedJoint>), PresetError> {
        let count = self
            .spawners
            .iter()
            .map(|it| u64::from(it.count))
            .sum::<u64>()
            + self.particles.len() as u64;
        if count > MAX_PARTICLES {
            return Err(PresetError::TooMany(count));
        }
        let written = self
            .settings
            .get("particles.system")
            .and_then(|it| it.get("dimensions"));
        let dimensions: Dimensions = written
            .and_then(|it| ron::from_str(it).ok())
            .unwrap_or(system.dimensions);
        let (mut particles, mut joints) = (self.particles.clone(), Vec::new());
        for (spawner, seed) in self.spawners.iter().zip(0..) {
            let first = particles.len() as u32;
            particles.extend(spawner.particles(dimensions, seed));
            joints.extend(
                spawner
                    .joints()
                    .map(|(a, b, joint)| (first + a, first + b, joint)),
            );
        }
        particles.iter().try_for_each(Particle::check)?;
        Ok((particles, joints))
    }
}

type NumberedJoint = (u32, u32, Joint);

/// Tries them on stand-ins, so that a bad one is found before anything is changed.
fn check_joints(joints: &[NumberedJoint], count: u32) -> Result<(), PresetError> {
    let (mut trial, mut stand_ins) = (Particles::with_capacity(count), HashMap::new());
    for &(a, b, joint) in joints {
        let [a, b] = [a, b].map(|end| {
            let known = stand_ins.get(&end).copied();
            let id = known
                .or_else(|| trial.add(default()).ok())
                .filter(|_| end < count);
            id.map(|id| *stand_ins.entry(end).or_insert(id))
                .ok_or(PresetError::NoSuchEnd(end))
        });
        trial.join(a?, b?, joint)?;
    }
    Ok(())
}

type Raw<T> = BTreeMap<String, BTreeMap<String, T>>;

fn read_sheet<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Sheet, D::Error> {
    let texts = |fields: BTreeMap<_, Box<RawValue>>| {
        fields
            .into_iter()
            .map(|(name, it)| (name, it.trim().get_ron().to_owned()))
            .collect()
    };
    Ok(Raw::deserialize(deserializer)?
        .into_iter()
        .map(|(group, fields)| (group, texts(fields)))
        .collect())
}

fn write_sheet<S: serde::Serializer>(sheet: &Sheet, serializer: S) -> Result<S::Ok, S::Error> {
    let mut raw = Raw::new();
    for (group, fields) in sheet {
        let values = fields
            .iter()
            .map(|(name, text)| Ok((name.clone(), RawValue::from_ron(text)?)));
        raw.insert(
            group.clone(),
            values
                .collect::<ron::error::SpannedResult<_>>()
                .map_err(serde::ser::Error::custom)?,
        );
    }
    raw.serialize(serializer)
}
