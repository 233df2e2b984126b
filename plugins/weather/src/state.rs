//! The weather as a function of a seed, a clock and its settings.
//!
//! It is worked out in beats of its own and blended between them, so two apps agree whatever their
//! time steps.

use bevy::{math::DVec2, prelude::*};
use playfield_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Conditions, Outlook, SkySettings, Strike, WeatherKind, WeatherSettings, astronomy::Heavens,
    calendar::Calendar, conditions::approach,
};

/// In seconds.
const BEAT: f32 = 0.1;
/// Two lags in a row, each a sixth of the transition, are 98% done by its end.
const LAGS_IN_A_TRANSITION: f32 = 6.0;
/// The furthest that the wind veers from its bearing, in degrees.
const VEER: f32 = 25.0;
/// The most that one call advances, in seconds: over eleven days.
const LONGEST_ADVANCE: f64 = 1e6;

/// What the seed is forked by.
#[derive(Clone, Copy)]
enum Purpose {
    Forecast,
    Lightning,
    Veer,
    Gusts,
    Squalls,
    Swerves,
}

/// What blends towards the present kind.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
struct Air {
    conditions: Conditions,
    /// Where the wind blows to. It shortens as the wind goes round.
    heading: Vec2,
}

impl Air {
    fn lerp(self, other: Self, part: f32) -> Self {
        Self {
            conditions: self.conditions.lerp(other.conditions, part),
            heading: self.heading.lerp(other.heading, part),
        }
    }

    fn wind(&self) -> Vec2 {
        self.heading * self.conditions.wind
    }
}

/// What weather leaves on exposed ground.
#[derive(Serialize, Deserialize, Debug, Default, Clone, Copy, PartialEq)]
struct Ground {
    wetness: f32,
    puddles: f32,
    snow: f32,
}

impl Ground {
    /// The ground after a long spell of `air`.
    fn under(air: &Conditions) -> Self {
        Self {
            wetness: (air.rain * 5.0 + air.fog * 0.4).min(1.0),
            puddles: (air.rain * 1.4).min(1.0),
            snow: (air.snowfall * 2.0).min(1.0),
        }
    }

    fn after_a_beat(self, air: &Conditions) -> Self {
        let mut goal = Self::under(air);
        // Melting snow leaves the ground wet.
        goal.wetness = goal.wetness.max(((self.snow - goal.snow) * 4.0).min(0.8));
        let drying = 0.4 + (1.0 - air.cloud) + air.wind / 15.0;
        let follow = |now: f32, goal: f32, rise: f32, fall: f32| {
            now + (goal - now).clamp(-fall * BEAT, rise * BEAT)
        };
        Self {
            wetness: follow(
                self.wetness,
                goal.wetness,
                (0.2 + air.rain) / 15.0,
                drying / 150.0,
            ),
            puddles: follow(self.puddles, goal.puddles, air.rain / 50.0, drying / 300.0),
            snow: follow(
                self.snow,
                goal.snow,
                air.snowfall / 80.0,
                (1.0 + 4.0 * air.rain) / 200.0,
            ),
        }
    }
}

#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
struct Beat {
    air: Air,
    ground: Ground,
    /// The wind that the waves have caught up with.
    sea_wind: Vec2,
    /// How far the air has blown. As a sum, it never jumps when the wind changes.
    drift: DVec2,
}

/// The state of the weather. Read [`Outlook`] for what it is like now, and change
/// [`WeatherSettings`] and [`SkySettings`] to steer it.
#[derive(Resource, Serialize, Deserialize, Debug, Clone, PartialEq)]
pub struct Weather {
    settings: WeatherSettings,
    sky: SkySettings,
    seconds: f64,
    calendar: Calendar,
    kind: WeatherKind,
    /// The beat at which the forecast next chooses.
    spell_ends: u64,
    /// The number of the first of `beats`, between which `seconds` lies.
    beat: u64,
    beats: [Beat; 2],
    /// The first of the two lags. The second makes a change start gently, even during another.
    leading: Air,
    strike: Option<Strike>,
    /// Counts the changes that do not follow from the seed and the clock.
    pub(crate) revision: u32,
}

/// What a saved game needs to take its weather up again. Its fields are part of saves' formats.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
pub struct Bookmark {
    seconds: f64,
    /// Since the start of `sky.date`.
    days: f64,
    kind: WeatherKind,
    forecast: bool,
    spell_left: f32,
    ground: Ground,
}

impl Weather {
    /// The weather at its start, as after a long spell of `settings.kind`.
    pub fn new(settings: WeatherSettings, sky: SkySettings) -> Self {
        let air = Air {
            conditions: settings.kinds[settings.kind],
            heading: Vec2::ZERO,
        };
        let beat = Beat {
            air,
            ground: default(),
            sea_wind: Vec2::ZERO,
            drift: DVec2::ZERO,
        };
        let mut weather = Self {
            calendar: Calendar::new(&sky, 0.0, sky.date.days() + f64::from(sky.hour) / 24.0),
            kind: settings.kind,
            settings,
            sky,
            seconds: 0.0,
            spell_ends: 0,
            beat: 0,
            beats: [beat; 2],
            leading: air,
            strike: None,
            revision: 0,
        };
        weather.begin(weather.kind);
        weather.settle();
        weather
    }

    /// Seconds since its start.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    pub(crate) fn settings(&self) -> (&WeatherSettings, &SkySettings) {
        (&self.settings, &self.sky)
    }

    fn rng(&self, purpose: Purpose) -> Rng {
        Rng::new(self.settings.seed.into()).fork(purpose as i32)
    }

    /// Smooth noise from −1 to 1, which turns about once in `period` seconds.
    fn wander(&self, purpose: Purpose, seconds: f64, period: f64) -> f32 {
        let (rng, at) = (self.rng(purpose), seconds / period);
        let [from, to] = [0, 1].map(|next| rng.fork(at.floor() as i64 + next).unit() * 2.0 - 1.0);
        from.lerp(
            to,
            SmoothStepCurve.sample_unchecked(at.rem_euclid(1.0) as f32),
        )
    }

    fn beat_seconds(&self) -> f64 {
        self.beat as f64 * f64::from(BEAT)
    }

    fn goal(&self) -> Air {
        let veer = VEER * self.wander(Purpose::Veer, self.beat_seconds(), 170.0);
        let (sin, cos) = libm::sincosf((self.settings.wind_bearing + veer).to_radians());
        Air {
            conditions: self.settings.kinds[self.kind],
            heading: Vec2::new(-sin, cos),
        }
    }

    pub(crate) fn begin(&mut self, kind: WeatherKind) {
        let length = 0.5 + self.rng(Purpose::Forecast).fork(!self.beat as i64).unit();
        self.spell_ends = self.beat + (self.settings.spell * length / BEAT) as u64;
        self.kind = kind;
    }

    /// Ends any transition now, and leaves the ground and the sea as a long spell would.
    pub fn settle(&mut self) {
        self.leading = self.goal();
        for beat in &mut self.beats {
            (beat.air, beat.sea_wind) = (self.leading, self.leading.wind());
            beat.ground = Ground::under(&self.leading.conditions);
        }
        self.revise();
    }

    fn revise(&mut self) {
        self.revision = self.revision.wrapping_add(1);
    }

    pub(crate) fn obey(&mut self, settings: &WeatherSettings) {
        let old = std::mem::replace(&mut self.settings, settings.clone());
        if settings.kind != old.kind || old.forecast && !settings.forecast {
            self.begin(settings.kind);
        } else if (settings.forecast, settings.spell) != (old.forecast, old.spell) {
            self.begin(self.kind);
        }
        match settings.transition == 0.0 {
            true => self.settle(),
            false => self.revise(),
        }
    }

    /// Keeps the setting true while a forecast runs, so that any other kind is a change.
    pub(crate) fn report_kind(&mut self) -> Option<WeatherKind> {
        (std::mem::replace(&mut self.settings.kind, self.kind) != self.kind).then_some(self.kind)
    }

    pub(crate) fn obey_sky(&mut self, sky: &SkySettings) {
        let old = std::mem::replace(&mut self.sky, sky.clone());
        let days = self.calendar.days(self.seconds);
        let day = if sky.date == old.date {
            days.floor()
        } else {
            sky.date.days()
        };
        let part = match sky.hour == old.hour {
            true => days.rem_euclid(1.0),
            false => f64::from(sky.hour % 24.0) / 24.0,
        };
        self.set_days(day + part);
    }

    fn set_days(&mut self, days: f64) {
        self.calendar = Calendar::new(&self.sky, self.seconds, days);
        self.revise();
    }

    /// Sets the clock to an hour of the present day. One that is not finite is ignored.
    pub fn set_hour(&mut self, hour: f32) {
        if hour.is_finite() {
            let day = self.calendar.days(self.seconds).floor();
            self.set_days(day + f64::from(hour.rem_euclid(24.0)) / 24.0);
        }
    }

    /// Has lightning strike now, at this X and Z. A place that is not finite is ignored.
    pub fn strike_at(&mut self, place: Vec2) {
        if place.is_finite() {
            let seed = self
                .rng(Purpose::Lightning)
                .fork(!self.beat as i64)
                .fork(self.revision)
                .next_u64();
            self.strike = Some(Strike {
                seconds: self.seconds,
                place,
                seed,
            });
            self.revise();
        }
    }

    /// Moves the clock on, or back by a moment.
    pub fn advance(&mut self, seconds: f64) {
        if seconds.is_finite() {
            self.seconds += seconds.min(LONGEST_ADVANCE);
        }
        while self.seconds >= self.beat_seconds() + f64::from(BEAT) {
            self.take_a_beat();
        }
    }

    fn take_a_beat(&mut self) {
        self.beat += 1;
        if self.settings.forecast && self.beat >= self.spell_ends {
            let mut rng = self.rng(Purpose::Forecast).fork(self.beat as i64);
            self.begin(self.kind.successor(self.settings.snow_chance, &mut rng));
        }
        let last = self.beats[1];
        let part = (LAGS_IN_A_TRANSITION * BEAT / self.settings.transition).min(1.0);
        self.leading = self.leading.lerp(self.goal(), part);
        let air = last.air.lerp(self.leading, part);
        let next = Beat {
            air,
            ground: last.ground.after_a_beat(&air.conditions),
            sea_wind: last.sea_wind.lerp(air.wind(), BEAT / 20.0),
            drift: last.drift + (air.wind() * BEAT).as_dvec2(),
        };
        self.beats = [last, next];

        // A beat ahead, so that no app has passed its moment.
        let seconds = self.beat_seconds() + f64::from(BEAT);
        let mut rng = self.rng(Purpose::Lightning).fork(self.beat as i64);
        let is_quiet = self
            .strike
            .is_none_or(|it| seconds - it.seconds > Strike::GAP);
        if is_quiet && rng.chance(Strike::chance(air.conditions.lightning, BEAT)) {
            self.strike = Some(Strike::anywhere(seconds, &mut rng));
        }
    }

    /// What the weather is like `ahead` seconds from its clock, which should be within a time step.
    pub fn outlook(&self, ahead: f64) -> Outlook {
        let seconds = self.seconds + ahead;
        let beats = (seconds - self.beat_seconds()) / f64::from(BEAT);
        let ([from, to], part) = (self.beats, (beats as f32).clamp(0.0, 1.0));
        let air = from.air.lerp(to.air, part);
        let ground =
            |pick: fn(&Ground) -> f32| approach(pick(&from.ground), pick(&to.ground), part);

        let gust = 0.65 * self.wander(Purpose::Squalls, seconds, 5.3)
            + 0.35 * self.wander(Purpose::Gusts, seconds, 1.4);
        let swerve = 0.4 * self.wander(Purpose::Swerves, seconds, 3.1);
        let wind = (Vec2::X + Vec2::new(gust, swerve) * air.conditions.gusts).rotate(air.wind());

        let days = self.calendar.days(seconds);
        let (latitude, longitude) = (f64::from(self.sky.latitude), f64::from(self.sky.longitude));
        Outlook {
            is_enabled: self.settings.enabled,
            seconds,
            kind: self.kind,
            conditions: air.conditions,
            wind: Vec3::new(wind.x, 0.0, wind.y),
            sea_wind: from.sea_wind.lerp(to.sea_wind, part),
            drift: from.drift.lerp(to.drift, beats),
            wetness: ground(|it| it.wetness),
            puddles: ground(|it| it.puddles),
            snow: ground(|it| it.snow),
            day: (days.floor() - self.sky.date.days()) as i32 + 1,
            hour: (days.rem_euclid(1.0) * 24.0) as f32 % 24.0,
            heavens: Heavens::at(days - longitude / 360.0, latitude, longitude),
            strike: self.strike.filter(|it| it.is_lit_at(seconds)),
            ground_level: self.settings.ground_level,
            light_pollution: self.sky.light_pollution,
        }
    }

    /// The clock, the kind and the state of the ground, to save.
    pub fn bookmark(&self) -> Bookmark {
        Bookmark {
            seconds: self.seconds,
            days: self.calendar.days(self.seconds) - self.sky.date.days(),
            kind: self.kind,
            forecast: self.settings.forecast,
            spell_left: self.spell_ends.saturating_sub(self.beat) as f32 * BEAT,
            ground: self.beats[0].ground,
        }
    }

    /// Goes on from `bookmark`, and writes its kind and forecast into `settings`.
    pub fn resume(&mut self, bookmark: Bookmark, settings: &mut WeatherSettings) {
        (settings.kind, settings.forecast) = (bookmark.kind, bookmark.forecast);
        (self.settings.kind, self.settings.forecast) = (bookmark.kind, bookmark.forecast);
        (self.seconds, self.kind, self.strike) = (bookmark.seconds, bookmark.kind, None);
        self.beat = (self.seconds / f64::from(BEAT)) as u64;
        self.spell_ends = self.beat + (bookmark.spell_left / BEAT).round() as u64;
        self.set_days(self.sky.date.days() + bookmark.days);
        self.settle();
        self.beats
            .iter_mut()
            .for_each(|it| it.ground = bookmark.ground);
    }
}
