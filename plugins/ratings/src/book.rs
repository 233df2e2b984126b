use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::value::RawValue;

use crate::{Rating, RatingError, Rules, Team};

/// What is known of one player.
#[derive(Serialize, Debug, Clone, PartialEq)]
pub struct Record {
    /// The mean of the rating.
    pub mu: f64,
    /// Its deviation.
    pub sigma: f64,
    /// The version that last played.
    pub version: String,
    /// How many games were rated.
    pub games: u32,
}

impl Record {
    /// The mean and the deviation.
    pub fn rating(&self) -> Rating {
        Rating {
            mu: self.mu,
            sigma: self.sigma,
        }
    }

    fn from_json(json: &RawValue) -> Result<Self, &'static str> {
        let fields: BTreeMap<String, &RawValue> =
            serde_json::from_str(json.get()).map_err(|_| "it is not an object")?;
        let text = |name| fields.get(name).map(|it| it.get());
        // The standard parser gives back the very number that was written; serde_json's may not.
        let number = |name| {
            text(name)?
                .parse::<f64>()
                .ok()
                .filter(|it| it.abs() < 1e100)
        };
        let count = |it: &f64| *it == f64::from(*it as u32);
        Ok(Self {
            mu: number("mu").ok_or("`mu` must be a number")?,
            sigma: number("sigma")
                .filter(|it| *it > 0.0)
                .ok_or("`sigma` must be a number above 0")?,
            version: (text("version").and_then(|it| serde_json::from_str(it).ok()))
                .ok_or("`version` must be text")?,
            games: match text("games") {
                Some(_) => number("games")
                    .filter(count)
                    .ok_or("`games` must be a whole number from 0")?
                    as u32,
                None => 1,
            },
        })
    }
}

/// One row of a game's result.
#[derive(Debug, Clone, Copy)]
pub struct Finisher<'a> {
    /// The key of the player's record.
    pub name: &'a str,
    /// A new one resets the deviation, and keeps the mean and the count of games.
    pub version: &'a str,
    /// Lower is better. Players may share a place.
    pub place: u32,
}

/// Every player's record, by name. As JSON it is the export of the Tank Royale web viewer.
#[derive(Serialize, Debug, Clone, PartialEq, Default)]
#[serde(transparent)]
pub struct Book(BTreeMap<String, Record>);

impl<'de> Deserialize<'de> for Book {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let record = |(name, json): (String, Box<RawValue>)| match Record::from_json(&json) {
            Ok(record) => Ok((name, record)),
            Err(cause) => Err(D::Error::custom(format!("the entry `{name:.80}`: {cause}"))),
        };
        let entries = BTreeMap::deserialize(deserializer)?.into_iter();
        entries.map(record).collect::<Result<_, _>>().map(Self)
    }
}

impl Book {
    /// Reads `{"NAME": {"mu": 27.6, "sigma": 8.1, "version": "1.0", "games": 3}}`. Absent `games`
    /// means 1, and one wrong entry rejects the whole.
    pub fn from_json(text: &str) -> Result<Self, RatingError> {
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            // An entry is judged once the whole text is read, so its error has no useful place.
            let cause = error.to_string();
            let unplaced = cause.rsplit_once(" at line ").filter(|_| error.is_data());
            RatingError::BadFile(unplaced.map_or(&*cause, |it| it.0).into())
        })
    }

    /// What [`from_json`](Self::from_json) reads.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("names are text") + "\n"
    }

    /// The record of the player with this name.
    pub fn get(&self, name: &str) -> Option<&Record> {
        self.0.get(name)
    }

    /// Every name and record, in the order of the names.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Record)> {
        self.0.iter().map(|(name, record)| (name.as_str(), record))
    }

    /// Rates a game in which everyone played for themselves.
    pub fn record(&mut self, rules: &Rules, game: &[Finisher]) -> Result<(), RatingError> {
        let mut seen = BTreeSet::new();
        if let Some(again) = game.iter().find(|it| !seen.insert(it.name)) {
            return Err(RatingError::ListedTwice(again.name.into()));
        }
        let team = |player: &Finisher| Team {
            players: vec![match self.get(player.name) {
                Some(known) if known.version == player.version => known.rating(),
                Some(known) => Rating {
                    mu: known.mu,
                    sigma: rules.sigma,
                },
                None => rules.newcomer(),
            }],
            place: player.place,
        };
        let teams: Vec<_> = game.iter().map(team).collect();
        for (player, after) in game.iter().zip(rules.rate(&teams)?) {
            let record = Record {
                mu: after[0].mu,
                sigma: after[0].sigma,
                version: player.version.into(),
                games: self
                    .get(player.name)
                    .map_or(1, |it| it.games.saturating_add(1)),
            };
            self.0.insert(player.name.into(), record);
        }
        Ok(())
    }
}
