use crate::{RatingError, plackett_luce, trueskill};

/// A belief about a player's skill.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rating {
    /// The mean.
    pub mu: f64,
    /// The standard deviation.
    pub sigma: f64,
}

impl Rating {
    pub(crate) fn is_sound(self) -> bool {
        self.mu.is_finite() && self.sigma.is_finite() && self.sigma > 0.0
    }
}

/// How a game moves ratings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Algorithm {
    /// Weng and Lin's Plackett-Luce model, as in OpenSkill. Free for any use.
    #[default]
    PlackettLuce,
    /// Microsoft's TrueSkill, which its owner allows only in Xbox Live games and non-commercial
    /// projects. A shared place is a draw with no margin.
    TrueSkill,
}

/// One side of a game.
#[derive(Debug, Clone, PartialEq)]
pub struct Team {
    /// Its players' ratings before the game.
    pub players: Vec<Rating>,
    /// Lower is better. Sides may share a place.
    pub place: u32,
}

/// The parameters of rating and ranking.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rules {
    /// Plackett-Luce by default.
    pub algorithm: Algorithm,
    /// A newcomer's mean. Default 25.
    pub mu: f64,
    /// A newcomer's deviation. Default 25/3.
    pub sigma: f64,
    /// The deviation of one game's performance from skill. Default 25/6.
    pub beta: f64,
    /// The deviation by which skill may drift between games. Default 25/300.
    pub tau: f64,
    /// With fewer games a player has no tier. Default 20.
    pub ranked_games: u32,
    /// With fewer games a player's tier is provisional. Default 50.
    pub provisional_games: u32,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::default(),
            mu: 25.0,
            sigma: 25.0 / 3.0,
            beta: 25.0 / 6.0,
            tau: 25.0 / 300.0,
            ranked_games: 20,
            provisional_games: 50,
        }
    }
}

/// A side as the algorithms see it: the sum of its players.
pub(crate) struct Side {
    pub mean: f64,
    pub variance: f64,
    pub players: usize,
    pub place: u32,
}

/// What a game says of a side. Its players share this in proportion to their variance.
pub(crate) struct Lesson {
    /// The move of a player's mean, for each unit of their variance.
    pub shift: f64,
    /// The share of their variance that a player loses, for each unit of it.
    pub shrink: f64,
}

impl Rules {
    /// The rating of someone who has not played.
    pub fn newcomer(&self) -> Rating {
        Rating {
            mu: self.mu,
            sigma: self.sigma,
        }
    }

    /// A skill that the player almost surely has, by which players are compared.
    pub fn conservative(&self, rating: Rating) -> f64 {
        let deviations = match self.algorithm {
            Algorithm::PlackettLuce => 3.0,
            Algorithm::TrueSkill => self.mu / self.sigma,
        };
        rating.mu - deviations * rating.sigma
    }

    /// Every player's rating after a game, in the order given.
    pub fn rate(&self, teams: &[Team]) -> Result<Vec<Vec<Rating>>, RatingError> {
        if teams.len() < 2 || teams.iter().any(|it| it.players.is_empty()) {
            return Err(RatingError::TooFewSides);
        }
        let variance = |it: &Rating| it.sigma * it.sigma + self.tau * self.tau;
        let side = |team: &Team| Side {
            mean: team.players.iter().map(|it| it.mu).sum(),
            variance: team.players.iter().map(variance).sum(),
            players: team.players.len(),
            place: team.place,
        };
        let sides: Vec<_> = teams.iter().map(side).collect();
        let (lessons, least_kept) = match self.algorithm {
            Algorithm::PlackettLuce => (
                plackett_luce::lessons(&sides, self.beta),
                plackett_luce::KAPPA,
            ),
            Algorithm::TrueSkill => (trueskill::lessons(&sides, self.beta), f64::EPSILON),
        };
        let learn = |(team, lesson): (&Team, Lesson)| {
            let after = |it: &Rating| Rating {
                mu: it.mu + variance(it) * lesson.shift,
                sigma: (variance(it) * (1.0 - variance(it) * lesson.shrink).max(least_kept)).sqrt(),
            };
            team.players.iter().map(after).collect()
        };
        let after: Vec<Vec<_>> = teams.iter().zip(lessons).map(learn).collect();
        let before = teams.iter().flat_map(|it| &it.players);
        match self.beta > 0.0 && before.chain(after.iter().flatten()).all(|it| it.is_sound()) {
            true => Ok(after),
            false => Err(RatingError::BadNumber),
        }
    }
}

/// The sides' indices, best first. Those that share a place keep their order.
pub(crate) fn by_place(sides: &[Side]) -> Vec<usize> {
    let mut order: Vec<_> = (0..sides.len()).collect();
    order.sort_by_key(|&it| sides[it].place);
    order
}
