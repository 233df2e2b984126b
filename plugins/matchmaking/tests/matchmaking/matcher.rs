//! Forming matches from tickets.

use playfield_core::Rng;
use playfield_matchmaking::directory::{Ticket, form_matches};

fn tickets(list: &[(i32, u16)], reach: u32) -> Vec<Ticket> {
    list.iter()
        .map(|&(skill, size)| Ticket { skill, size, reach })
        .collect()
}

fn sorted(mut matches: Vec<Vec<Vec<usize>>>) -> Vec<Vec<Vec<usize>>> {
    for teams in &mut matches {
        teams.iter_mut().for_each(|it| it.sort());
        teams.sort();
    }
    matches
}

#[test]
fn the_oldest_takes_the_nearest_and_the_best_plays_with_the_worst() {
    let waiting = tickets(&[(50, 1), (90, 1), (20, 1), (55, 1), (40, 1)], 100);
    assert_eq!(
        sorted(form_matches(&waiting, 2, 1)),
        [[[0], [3]], [[1], [4]]]
    );
    assert_eq!(sorted(form_matches(&waiting, 2, 2)), [[[0, 4], [2, 3]]]);
}

#[test]
fn a_ticket_that_cannot_fit_holds_nobody_up() {
    let waiting = tickets(&[(10, 1), (11, 2), (12, 3), (30, 2)], 100);
    assert_eq!(sorted(form_matches(&waiting, 2, 2)), [[[1], [3]]]);
    assert!(form_matches(&tickets(&[(0, 2); 500], 100), 2, 3).is_empty());
}

#[test]
fn matches_are_whole_within_reach_and_balanced() {
    for (teams, size) in [(2, 1), (2, 3), (2, 5), (4, 2), (3, 4)] {
        let mut rng = Rng::new(size.into());
        let mut ticket = || Ticket {
            skill: rng.range(0..=50_000),
            size: rng.pick(&[1, 1, 1, 2, 2, 3]).min(size),
            reach: rng.range(2000..=6000) as u32,
        };
        let waiting: Vec<_> = (0..600).map(|_| ticket()).collect();
        let matches = form_matches(&waiting, teams, size);
        let mut used = matches.concat().concat();
        let count = used.len();
        used.sort();
        used.dedup();
        assert!(used.len() == count && count > 500, "{count} matched");
        for sides in &matches {
            let players = |team: &Vec<usize>| team.iter().map(|&it| waiting[it].size).sum::<u16>();
            assert!(
                sides.len() == usize::from(teams) && sides.iter().all(|it| players(it) == size)
            );
            let all = || sides.iter().flatten().map(|&it| waiting[it]);
            assert!(all().any(|one| all().all(|it| it.skill.abs_diff(one.skill) <= one.reach)));
            // No exchange of two like tickets would bring two teams closer.
            let weight = |it: &usize| waiting[*it].skill * i32::from(waiting[*it].size);
            for (home, away) in sides.iter().flat_map(|a| sides.iter().map(move |b| (a, b))) {
                let gap =
                    home.iter().map(weight).sum::<i32>() - away.iter().map(weight).sum::<i32>();
                for (a, b) in home.iter().flat_map(|a| away.iter().map(move |b| (a, b))) {
                    let after = gap - 2 * (weight(a) - weight(b));
                    assert!(waiting[*a].size != waiting[*b].size || after.abs() >= gap.abs());
                }
            }
        }
    }
}
