use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_ratings::{Algorithm, Rules};

use crate::{Broadcast, Studio, ViewerFolder, ViewerSystems, state::Headline};

pub(crate) fn plugin(app: &mut App) {
    app.add_settings::<ViewerSettings>("viewer")
        .keep_out_of_presets("viewer.url")
        .add_systems(Startup, (apply_quietly, open_ratings).chain())
        .add_systems(
            Update,
            apply
                .run_if(resource_changed::<ViewerSettings>)
                .before(ViewerSystems::Sources),
        )
        .add_systems(Update, log_ladder.in_set(ViewerSystems::Read));
}

/// The settings `viewer`: all that is behind the gear, but for the secret.
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
pub struct ViewerSettings {
    /// The server to watch when no other is named.
    pub url: String,
    /// Logs how each tier came about, whenever ratings change.
    pub debug: bool,
    /// The colours round the arena, which itself stays dark.
    pub theme: Theme,
    /// How strongly radar scans show.
    #[reflect(@Limits(0.0, 100.0), @Unit("%"))]
    pub scan_opacity: f32,
    /// How strongly the logo shows.
    #[reflect(@Limits(0.0, 100.0), @Unit("%"))]
    pub logo_opacity: f32,
    /// The logo's long side, against the arena's short one.
    #[reflect(@Limits(1.0, 100.0), @Unit("%"))]
    pub logo_size: f32,
    /// Glides between turns when they come slower than frames.
    pub smooth_motion: bool,
    /// Charts everyone's energy beside the arena, where there is room.
    pub energy_chart: bool,
    /// Lays the heat map over the arena's floor.
    pub heat_map: bool,
    /// Saves each live game as a `.battle.gz` file.
    pub record: bool,
    /// Skill ratings.
    pub ratings: RatingSettings,
    /// The event feed.
    pub feed: FeedSettings,
}

impl Default for ViewerSettings {
    fn default() -> Self {
        Self {
            url: "ws://localhost:7654".into(),
            debug: false,
            theme: Theme::Dark,
            scan_opacity: 5.0,
            logo_opacity: 50.0,
            logo_size: 50.0,
            smooth_motion: true,
            energy_chart: true,
            heat_map: false,
            record: false,
            ratings: default(),
            feed: default(),
        }
    }
}

/// The colours round the arena.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
pub enum Theme {
    /// Light text on night blue.
    Dark,
    /// Dark text on white.
    Light,
}

/// How a game moves ratings.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
pub enum RatingAlgorithm {
    /// The Plackett-Luce model.
    OpenSkill,
    /// Microsoft's, for non-commercial use only.
    TrueSkill,
}

/// The settings `viewer.ratings`.
#[derive(Reflect, Debug, Clone, Copy, PartialEq)]
pub struct RatingSettings {
    /// Shows tiers and percentiles. Games are rated either way.
    pub show: bool,
    /// How a game moves ratings.
    pub algorithm: RatingAlgorithm,
    /// With fewer games a player is unranked.
    #[reflect(@Limits(1.0, 100_000.0))]
    pub ranked_games: u32,
    /// With fewer games a player's tier is provisional.
    #[reflect(@Limits(1.0, 100_000.0))]
    pub provisional_games: u32,
    /// A newcomer's skill.
    #[reflect(@Limits(0.0, 100_000.0))]
    pub mu: f64,
    /// How unsure that is.
    #[reflect(@Limits(0.001, 100_000.0))]
    pub sigma: f64,
    /// How far one game's performance strays from skill.
    #[reflect(@Limits(0.001, 100_000.0))]
    pub beta: f64,
    /// How far skill may drift between games.
    #[reflect(@Limits(0.0, 100_000.0))]
    pub tau: f64,
}

impl Default for RatingSettings {
    fn default() -> Self {
        let Rules {
            mu,
            sigma,
            beta,
            tau,
            ranked_games,
            provisional_games,
            ..
        } = default();
        Self {
            show: true,
            algorithm: RatingAlgorithm::OpenSkill,
            ranked_games,
            provisional_games,
            mu,
            sigma,
            beta,
            tau,
        }
    }
}

impl From<RatingSettings> for Rules {
    fn from(it: RatingSettings) -> Self {
        Self {
            algorithm: match it.algorithm {
                RatingAlgorithm::OpenSkill => Algorithm::PlackettLuce,
                RatingAlgorithm::TrueSkill => Algorithm::TrueSkill,
            },
            mu: it.mu,
            sigma: it.sigma,
            beta: it.beta,
            tau: it.tau,
            ranked_games: it.ranked_games,
            provisional_games: it.provisional_games,
        }
    }
}

/// The settings `viewer.feed`. Switching a kind of card off removes those that show.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
pub struct FeedSettings {
    /// Shows the feed at all.
    pub show: bool,
    /// Tells who won each round.
    pub round_winner: bool,
    /// Tells when someone new has the top total.
    pub lead: bool,
    /// Tells who destroyed whom.
    pub eliminations: bool,
    /// Tells of every bullet that hits.
    pub hits: bool,
    /// Tells of every ram.
    pub ramming: bool,
}

impl Default for FeedSettings {
    fn default() -> Self {
        Self {
            show: true,
            round_winner: true,
            lead: true,
            eliminations: true,
            hits: false,
            ramming: false,
        }
    }
}

impl FeedSettings {
    pub(crate) fn shows(self, headline: &Headline) -> bool {
        self.show
            && match headline {
                Headline::RoundWon(..) => self.round_winner,
                Headline::Lead(_) => self.lead,
                Headline::Eliminated(..) => self.eliminations,
                Headline::Hit(..) => self.hits,
                Headline::Rammed(..) => self.ramming,
            }
    }
}

fn apply_quietly(settings: Res<ViewerSettings>, studio: Res<Studio>) {
    studio.with_ratings(|it| it.rules = settings.ratings.into());
}

fn open_ratings(folder: Option<Res<ViewerFolder>>, studio: Res<Studio>) {
    if let Some(Err(error)) = folder.map(|folder| studio.with_ratings(|it| it.open(&folder.0))) {
        studio.complain(format!("{error}. The file is left as it is."));
    }
}

fn apply(settings: Res<ViewerSettings>, studio: Res<Studio>) {
    studio.with_reducer(|it| it.set_filter(settings.feed));
    let new = Rules::from(settings.ratings);
    let old = studio.with_ratings(|it| std::mem::replace(&mut it.rules, new));
    let arithmetic = |it: Rules| (it.algorithm, it.mu, it.sigma, it.beta, it.tau);
    if arithmetic(old) != arithmetic(new) {
        studio.announce(
            "The stored ratings are kept, but were made by other rules. A reset is advisable.",
        );
    }
}

fn log_ladder(
    settings: Res<ViewerSettings>,
    broadcast: Res<Broadcast>,
    mut logged: Local<Option<std::sync::Arc<playfield_ratings::Ladder>>>,
) {
    let ladder = settings.debug.then(|| broadcast.ladder.clone());
    if let Some(ladder) = ladder.as_ref().filter(|_| ladder != *logged) {
        info!("{ladder}");
    }
    *logged = ladder;
}
