//! The pause that gives a blow its weight.

use std::time::Duration;

use bevy::prelude::*;
use playfield_core::clock;

use crate::ControlSettings;

/// However many blows land, so that a flurry cannot freeze the game.
const LONGEST: f32 = 0.25;
const SPEED: f64 = 0.02;
/// After a stop, the game runs for this many times as long before it can be stopped again.
const REST: f32 = 3.0;

pub(crate) fn plugin(app: &mut App) {
    let is_due = |stop: Res<HitStop>| stop.wanted > 0.0 || stop.slowed_from.is_some();
    app.init_resource::<HitStop>()
        .add_systems(Last, run.run_if(is_due));
}

/// Nearly stops the game's clock for a moment. A networked game's clock is not its own to stop, so
/// there it only says [when](Self::is_active) to hold an animation still.
#[derive(Resource, Debug, Default)]
pub struct HitStop {
    /// Real seconds from the start of this stop, to its end and to now.
    wanted: f32,
    lasted: Option<f32>,
    slowed_from: Option<f64>,
    resting_until: Duration,
}

impl HitStop {
    /// Stops for so many real seconds from now, and at most a quarter of one in a row. After a stop,
    /// blows are ignored for three times as long.
    pub fn strike(&mut self, seconds: f32) {
        self.wanted = self
            .wanted
            .max(self.lasted.unwrap_or(0.0) + seconds)
            .min(LONGEST);
    }

    /// Whether a stop is going on.
    pub fn is_active(&self) -> bool {
        self.lasted.is_some()
    }
}

fn run(world: &mut World) {
    let (is_ours, seconds) = (
        clock::is_ours(world),
        world.resource::<Time<Real>>().delta_secs(),
    );
    let is_allowed = !world.resource::<ControlSettings>().reduced_motion;
    let now = world.resource::<Time<Real>>().elapsed();
    world.resource_scope(|world, mut stop: Mut<HitStop>| {
        let mut time = world.resource_mut::<Time<Virtual>>();
        let lasted = stop.lasted.map_or(0.0, |it| it + seconds);
        if is_allowed && lasted < stop.wanted && now >= stop.resting_until {
            stop.lasted = Some(lasted);
            if is_ours && stop.slowed_from.is_none() {
                let speed = *stop.slowed_from.insert(time.relative_speed_f64());
                time.set_relative_speed_f64(speed * SPEED);
            }
            return;
        }
        let rest = stop
            .lasted
            .map(|it| now + Duration::from_secs_f32(it * REST));
        let resting_until = rest.unwrap_or(stop.resting_until);
        let ended = std::mem::replace(
            &mut *stop,
            HitStop {
                resting_until,
                ..default()
            },
        );
        // A speed that the game has chosen meanwhile stands.
        if let Some(speed) = ended
            .slowed_from
            .filter(|it| time.relative_speed_f64() == it * SPEED)
        {
            time.set_relative_speed_f64(speed);
        }
    });
}
