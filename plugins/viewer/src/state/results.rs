use std::{collections::BTreeMap, sync::Arc};

use crate::model::{Entrant, Points, Score, Team};

/// A row of the final table, which is also one player to the ratings.
#[derive(Debug, Clone, PartialEq)]
pub struct Placing {
    /// From 1. Equal totals share one, as in 1, 2, 2, 4.
    pub place: u32,
    /// The lowest id among the rows of this name.
    pub id: u32,
    /// The participant's or the team's.
    pub name: Arc<str>,
    /// That of the row with the lowest id.
    pub version: String,
    /// The team that the row stands for, if it does.
    pub team: Option<Team>,
    /// The mean of the rows of this name.
    pub points: Points,
    /// How far this match moved its percentile, if it had one before.
    pub change: Option<f64>,
}

pub(super) fn table(scores: &[Score], participants: &BTreeMap<u32, Entrant>) -> Vec<Placing> {
    let teams = participants.values().filter_map(|it| it.team.as_ref());
    let teams: BTreeMap<_, _> = teams.map(|it| ((it.id, &it.name), it)).collect();
    let mut scores: Vec<_> = scores.iter().collect();
    scores.sort_by_key(|it| (&it.name, it.id));
    let merge = |rows: &[&Score]| Placing {
        place: 0,
        id: rows[0].id,
        name: rows[0].name.clone(),
        version: rows[0].version.clone(),
        team: teams
            .get(&(rows[0].id, &rows[0].name))
            .map(|&it| it.clone()),
        points: Points::mean(rows),
        change: None,
    };
    let mut table: Vec<_> = scores
        .chunk_by(|a, b| a.name == b.name)
        .map(merge)
        .collect();
    // Names are in order already, and the sort is stable.
    table.sort_by(|a, b| {
        b.points
            .total
            .total_cmp(&a.points.total)
            .then(a.id.cmp(&b.id))
    });
    let mut place = 1;
    for equals in table.chunk_by_mut(|a, b| a.points.total == b.points.total) {
        equals.iter_mut().for_each(|it| it.place = place);
        place += equals.len() as u32;
    }
    table
}
