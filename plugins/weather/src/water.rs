//! Lakes and oceans, and the Gerstner waves that the wind raises on them.

use std::f32::consts::TAU;

use bevy::{ecs::system::SystemParam, prelude::*};
use playfield_core::{AnchorPosition, prelude::*};

use crate::{Outlook, settings::is_within_limits};

pub(crate) const WAVE_COUNT: usize = 32;
const GRAVITY: f32 = 9.81;
/// Wavelengths, in metres. Shorter ones are only shading.
const LONGEST: f32 = 160.0;
const SHORTEST: f32 = 2.0;
/// The constants of Pierson and Moskowitz's spectrum of a wind sea.
const PHILLIPS: f32 = 0.0081;
const CUTOFF: f32 = 0.74;
/// Open water is never quite still.
const LEAST_WIND: f32 = 2.5;
/// The most that all waves together squeeze the surface; at 1, crests would fold over.
const MAX_SQUEEZE: f32 = 0.85;

/// A body of water, whose surface is at the entity's height. Its rotation and scale are not used.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform, Waves)]
pub struct Water {
    /// Its extent along X and Z, round the entity. At zero it reaches the horizon.
    #[reflect(@Limits(0.0, 100_000.0), @Unit("m"))]
    pub size: Vec2,
    /// Its colour where it is deep.
    pub colour: Color,
    /// The depth at which things fade into that colour.
    #[reflect(@Limits(0.01, 100.0), @Unit("m"))]
    pub clarity: f32,
    /// How much of the weather's wind raises its waves.
    #[reflect(@Limits(0.0, 3.0))]
    pub exposure: f32,
}

impl Default for Water {
    fn default() -> Self {
        Self::ocean()
    }
}

impl Water {
    /// Clear salt water, out to the horizon.
    pub fn ocean() -> Self {
        Self {
            size: Vec2::ZERO,
            colour: Color::srgb(0.03, 0.2, 0.3),
            clarity: 9.0,
            exposure: 1.0,
        }
    }

    /// Sheltered, greener water in a rectangle. The shore should hide its edges.
    pub fn lake(size: Vec2) -> Self {
        Self {
            size,
            colour: Color::srgb(0.08, 0.2, 0.18),
            clarity: 3.0,
            exposure: 0.2,
        }
    }
}

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(crate) struct Wave {
    /// Its direction, times its radians a metre.
    pub number: Vec2,
    pub amplitude: f32,
    /// At the world's origin, now.
    pub phase: f32,
}

/// The surface of a [`Water`] now. Lengths and directions are fixed, and only heights follow the
/// wind, so that no change of it makes the surface jump.
#[derive(Component, Debug, Default, Clone)]
pub(crate) struct Waves {
    pub waves: [Wave; WAVE_COUNT],
    /// How far a point moves sideways, for each metre that a wave lifts it.
    pub sharpness: f32,
    pub wind_speed: f32,
    pub level: f32,
    /// Along X and Z. It is empty while the water's numbers are out of range.
    pub area: Rect,
    is_valid: bool,
}

impl Waves {
    fn raise(&mut self, wind: Vec2, exposure: f32, seconds: f64) {
        self.wind_speed = wind.length().max(LEAST_WIND) * exposure;
        let downwind = wind / wind.length().max(LEAST_WIND);
        let spacing = libm::logf(LONGEST / SHORTEST) / (WAVE_COUNT - 1) as f32;
        for (wave, index) in self.waves.iter_mut().zip(0_u8..) {
            let number = TAU / LONGEST * libm::expf(spacing * f32::from(index));
            // By the golden angle, waves of like length go round the whole compass.
            let (sin, cos) = libm::sincosf(f32::from(index) * 2.399_963);
            let direction = Vec2::new(cos, sin);
            let spread = 2.67 * (0.5 + 0.5 * direction.dot(downwind)).powi(2);
            let peak = GRAVITY / (self.wind_speed * self.wind_speed + 1e-3) / number;
            let slope = (PHILLIPS * spacing * spread * libm::expf(-CUTOFF * peak * peak)).sqrt();
            let turns = f64::from((GRAVITY * number).sqrt() / TAU) * seconds;
            *wave = Wave {
                number: direction * number,
                amplitude: if slope < 1e-4 { 0.0 } else { slope / number },
                phase: TAU * (f64::from(index).powi(2) * 0.377 - turns).rem_euclid(1.0) as f32,
            };
        }
        let slopes: f32 = self
            .waves
            .iter()
            .map(|it| it.amplitude * it.number.length())
            .sum();
        self.sharpness = (MAX_SQUEEZE / slopes).min(1.5);
    }

    /// How far the waves move the point that rests at `rest`. `waves.wgsl` does the same.
    fn displacement(&self, rest: Vec2) -> Vec3 {
        let moving = self.waves.iter().filter(|it| it.amplitude > 0.0);
        moving
            .map(|wave| {
                let (sin, cos) = libm::sincosf(wave.number.dot(rest) + wave.phase);
                let aside = wave.number.normalize() * self.sharpness * cos;
                Vec3::new(aside.x, sin, aside.y) * wave.amplitude
            })
            .sum()
    }

    pub fn height_at(&self, place: Vec2) -> Option<f32> {
        if self.area.is_empty() || !self.area.contains(place) {
            return None;
        }
        // The point that is here now rests somewhere else.
        let mut moved = self.displacement(place);
        for _ in 0..12 {
            let last = moved;
            moved = self.displacement(place - last.xz());
            if moved.distance_squared(last) < 1e-6 {
                break;
            }
        }
        Some(self.level + moved.y)
    }
}

pub(crate) fn raise_waves(
    mut bodies: Query<(Ref<Water>, AnchorPosition, &mut Waves)>,
    outlook: Res<Outlook>,
) {
    for (water, position, mut waves) in &mut bodies {
        if water.is_changed() {
            waves.is_valid = is_within_limits(&*water);
        }
        let (centre, is_ocean) = (position.get(), water.size == Vec2::ZERO);
        waves.area = Rect::default();
        if waves.is_valid && centre.is_finite() {
            let size = if is_ocean {
                Vec2::splat(1e9)
            } else {
                water.size
            };
            (waves.level, waves.area) = (centre.y, Rect::from_center_size(centre.xz(), size));
            waves.raise(outlook.sea_wind, water.exposure, outlook.seconds);
        }
    }
}

/// Finds the surface of every [`Water`], with or without a renderer.
#[derive(SystemParam)]
pub struct WaterSurfaces<'w, 's> {
    bodies: Query<'w, 's, (Entity, &'static Waves)>,
}

impl WaterSurfaces<'_, '_> {
    /// The Y of the highest surface at the X and Z of `position`, waves included.
    pub fn height_at(&self, position: Vec3) -> Option<f32> {
        self.surface_at(position).map(|it| it.1)
    }

    /// The same, with the entity of that water.
    pub fn surface_at(&self, position: Vec3) -> Option<(Entity, f32)> {
        let bodies = self.bodies.iter();
        bodies
            .filter_map(|(entity, waves)| Some((entity, waves.height_at(position.xz())?)))
            .max_by(|one, other| one.1.total_cmp(&other.1))
    }
}
