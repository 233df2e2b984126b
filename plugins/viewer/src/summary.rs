use std::{fmt, path::Path};

use serde::Serialize;

use crate::{
    Broadcast, Origin, Phase, Studio,
    tank_royale::{self, RecordingError},
};

/// How a broadcast stands. Printed, it is one line of JSON.
#[derive(Serialize, Debug, Clone, PartialEq)]
pub struct Summary {
    ticks: u64,
    deaths: u64,
    state: Phase,
    results: Vec<Row>,
}

#[derive(Serialize, Debug, Clone, PartialEq)]
#[serde(rename_all = "camelCase")]
struct Row {
    place: u32,
    name: String,
    total_score: serde_json::Value,
}

impl Summary {
    /// The summary of `broadcast`.
    pub fn of(broadcast: &Broadcast) -> Self {
        let rows = broadcast.game.results.iter().map(|it| Row {
            place: it.place,
            name: it.name.to_string(),
            total_score: match it.points.total {
                whole if whole.fract() == 0.0 => (whole as i64).into(),
                mean => mean.into(),
            },
        });
        Self {
            ticks: broadcast.ticks,
            deaths: broadcast.deaths,
            state: broadcast.phase,
            results: rows.collect(),
        }
    }

    /// Plays a Tank Royale recording through, in constant memory. Also answers what is wrong with it.
    pub fn of_file(path: &Path) -> Result<(Self, Option<String>), RecordingError> {
        let studio = Studio::default();
        let link = studio.open(Origin::Replay);
        let faults = tank_royale::read_file(path, u64::MAX, |update| link.send(update))?;
        Ok((Self::of(&studio.broadcast()), faults.describe()))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}
