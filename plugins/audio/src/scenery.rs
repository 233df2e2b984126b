//! Sounds that follow from the scene: feet on the ground, and the weather.

use bevy::prelude::*;
use playfield_core::prelude::*;

use crate::{PlaySound, SoundEmitter, SoundSystems};

/// A move of more than this in a frame is a jump to another place.
const TELEPORT: f32 = 8.0;
/// The wind at which it is at its loudest, in m/s.
const GALE: f32 = 22.0;
/// The depth of cover at which the weather is not heard.
const DEEP: f32 = 24.0;

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(lay_beds)
        .add_observer(lift_beds)
        .add_systems(
            PostUpdate,
            (walk, follow_weather).in_set(SoundSystems::Choose),
        );
}

/// Plays `step.SURFACE` at each stride of its entity, and louder on landing.
#[derive(Component, Debug, Clone, PartialEq)]
#[require(Transform, Gait)]
pub struct Footsteps {
    /// What is underfoot, such as `grass`; `None` in the air.
    pub surface: Option<String>,
    /// Metres between steps. Default 1.6, for a run.
    pub stride: f32,
}

impl Default for Footsteps {
    fn default() -> Self {
        Self {
            surface: None,
            stride: 1.6,
        }
    }
}

#[derive(Component, Default)]
struct Gait {
    last: Option<Vec3>,
    walked: f32,
    /// The highest point since it left the ground.
    summit: Option<f32>,
}

fn walk(
    walkers: Query<(&Footsteps, &mut Gait, &GlobalTransform)>,
    mut sounds: MessageWriter<PlaySound>,
) {
    for (Footsteps { surface, stride }, mut gait, place) in walkers {
        let here = place.translation();
        let Some(last) = gait
            .last
            .replace(here)
            .filter(|it| it.distance(here) < TELEPORT)
        else {
            gait.summit = None;
            continue;
        };
        let Some(surface) = surface else {
            gait.summit = Some(gait.summit.unwrap_or(here.y).max(here.y));
            continue;
        };
        let fall = gait.summit.take().map_or(0.0, |it| it - here.y);
        gait.walked += last.xz().distance(here.xz());
        if fall > 0.5 || gait.walked >= *stride {
            gait.walked = if fall > 0.5 {
                0.0
            } else {
                gait.walked % stride.max(0.01)
            };
            let volume = 1.0 + (fall / 3.0).clamp(0.0, 1.0);
            sounds.write(PlaySound {
                volume,
                ..PlaySound::new(format!("step.{surface}")).at(here)
            });
        }
    }
}

/// On the listener: rain, wind and the night's insects, as `Ambience` has them. Under something in
/// `Obstacles` they are duller and softer.
#[derive(Component, Debug, Default, Clone, Copy)]
#[require(Transform)]
pub struct AmbientSound;

#[derive(Component)]
#[relationship_target(relationship = BedOf, linked_spawn)]
struct Beds(Vec<Entity>);

#[derive(Component)]
#[relationship(relationship_target = Beds)]
struct BedOf(Entity);

fn lay_beds(added: On<Add, AmbientSound>, mut commands: Commands) {
    let bed = |cue| {
        (
            Name::new(cue),
            BedOf(added.entity),
            SoundEmitter {
                volume: 0.0,
                ..SoundEmitter::new(cue)
            },
        )
    };
    commands.spawn_batch(["weather.rain", "weather.wind", "weather.night"].map(bed));
}

fn lift_beds(removed: On<Remove, AmbientSound>, beds: Query<&Beds>, mut commands: Commands) {
    for bed in beds.iter_descendants(removed.entity) {
        commands.entity(bed).try_despawn();
    }
}

fn follow_weather(
    beds: Query<(&BedOf, &mut SoundEmitter)>,
    listeners: Query<&GlobalTransform>,
    (ambience, obstacles, time): (Res<Ambience>, Res<Obstacles>, Res<Time<Real>>),
) {
    let wind = (ambience.wind.length() / GALE).min(1.0);
    let night = (-ambience.sun_elevation / 8.0).clamp(0.0, 1.0);
    for (BedOf(owner), mut bed) in beds {
        let ears = listeners
            .get(*owner)
            .map_or(Vec3::ZERO, GlobalTransform::translation);
        let cover = obstacles
            .height_at(ears)
            .map_or(0.0, |it| it - ears.y)
            .max(0.0);
        let (level, pitch) = match &*bed.cue {
            "weather.rain" => (ambience.rain.max(0.0).sqrt(), 1.0),
            "weather.wind" => (wind * wind.sqrt(), 0.7 + 0.6 * wind),
            _ => (
                night * (1.0 - 4.0 * ambience.rain.max(ambience.snow)).max(0.0) * (1.0 - wind),
                1.0,
            ),
        };
        let (volume, muffle) = match cover {
            0.0 => (level, 0.0),
            _ => (level * 0.7 * (1.0 - cover / DEEP).max(0.0), 0.6),
        };
        let share = (time.delta_secs() * 4.0).min(1.0);
        (bed.volume, bed.muffle, bed.pitch) = (
            bed.volume.lerp(volume, share),
            bed.muffle.lerp(muffle, share),
            pitch,
        );
    }
}
