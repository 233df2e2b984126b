//! Ratings against reference figures, and the rules of books and ladders.

use std::path::Path;

use playfield_ratings::*;
use serde_json::Value;

const ALGORITHMS: [Algorithm; 2] = [Algorithm::PlackettLuce, Algorithm::TrueSkill];

fn finisher<'a>(name: &'a str, version: &'a str, place: u32) -> Finisher<'a> {
    Finisher {
        name,
        version,
        place,
    }
}

/// A ladder of players named by their index, each with a conservative rating and a count of games.
fn ladder(players: &[(f64, u32)]) -> Ladder {
    let entry = |(name, (skill, games)): (usize, &(f64, u32))| {
        format!(
            r#""{name}": {{"mu": {}, "sigma": 1, "version": "1", "games": {games}}}"#,
            skill + 3.0
        )
    };
    let entries: Vec<_> = players.iter().enumerate().map(entry).collect();
    Ladder::new(
        &Book::from_json(&format!("{{{}}}", entries.join(","))).unwrap(),
        &Rules::default(),
    )
}

#[test]
fn both_algorithms_match_the_reference_games() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    if !shared.is_dir() {
        return eprintln!("skipped: there is no ../shared");
    }
    let text = std::fs::read_to_string(shared.join("data/ratings-reference.json")).unwrap();
    let reference: Value = serde_json::from_str(&text).unwrap();
    let list = |it: &Value| it.as_array().unwrap().clone();
    let number = |it: &Value, name: &str| it[name].as_f64().unwrap();
    let rating = |it: &Value| Rating {
        mu: number(it, "mu"),
        sigma: number(it, "sigma"),
    };
    assert!(list(&reference["games"]).len() >= 8);
    for (algorithm, key, tolerance) in [
        (Algorithm::PlackettLuce, "openskill", 1e-6),
        (Algorithm::TrueSkill, "trueskill", 1e-3),
    ] {
        let mut worst = 0.0_f64;
        for game in list(&reference["games"]) {
            let [mu, sigma, beta, tau] =
                ["mu", "sigma", "beta", "tau"].map(|it| number(&game["params"], it));
            let rules = Rules {
                algorithm,
                mu,
                sigma,
                beta,
                tau,
                ..Rules::default()
            };
            let team = |(players, place): (Value, Value)| Team {
                players: list(&players).iter().map(rating).collect(),
                place: place.as_u64().unwrap() as u32,
            };
            let teams: Vec<_> = list(&game["teams"])
                .into_iter()
                .zip(list(&game["ranks"]))
                .map(team)
                .collect();
            let ours = rules.rate(&teams).unwrap().concat();
            let theirs: Vec<_> = list(&game[key]).iter().flat_map(list).collect();
            assert_eq!(ours.len(), theirs.len());
            for (ours, theirs) in ours.into_iter().zip(theirs) {
                for (name, value) in [
                    ("mu", ours.mu),
                    ("sigma", ours.sigma),
                    ("conservative", rules.conservative(ours)),
                ] {
                    let error = (value - number(&theirs, name)).abs();
                    assert!(
                        error < tolerance,
                        "{key}, {}: {name} is off by {error}",
                        game["name"]
                    );
                    worst = worst.max(error);
                }
            }
        }
        println!("{key}: off by at most {worst:e}");
    }
}

#[test]
fn a_huge_upset_and_a_huge_field_stay_finite_and_ordered() {
    for algorithm in ALGORITHMS {
        let rules = Rules {
            algorithm,
            ..Rules::default()
        };
        let alone = |mu, sigma, place| Team {
            players: vec![Rating { mu, sigma }],
            place,
        };
        let upset = rules
            .rate(&[alone(-9000.0, 1.0, 1), alone(9000.0, 1.0, 2)])
            .unwrap();
        assert!(
            upset[0][0].mu > -9000.0 && upset[1][0].mu < 9000.0,
            "{algorithm:?}: {upset:?}"
        );

        let field: Vec<_> = (1..=1000).map(|place| alone(25.0, 8.0, place)).collect();
        let after = rules.rate(&field).unwrap().concat();
        assert!(after.is_sorted_by(|a, b| a.mu > b.mu), "{algorithm:?}");
        assert_eq!(
            rules.rate(&[alone(f64::NAN, 1.0, 1), alone(1.0, 1.0, 2)]),
            Err(RatingError::BadNumber)
        );
    }
}

#[test]
fn a_new_version_resets_sigma_and_keeps_mu_and_games() {
    let rules = Rules::default();
    let book = |sigma: f64, version: &str| {
        let json = format!(
            r#"{{"A": {{"mu": 31, "sigma": {sigma}, "version": "{version}", "games": 7}}}}"#
        );
        let mut book = Book::from_json(&json).unwrap();
        book.record(&rules, &[finisher("A", "2", 1), finisher("B", "1", 2)])
            .unwrap();
        book
    };
    assert_eq!(book(1.0, "1"), book(rules.sigma, "2"));
    assert_ne!(book(1.0, "1"), book(1.0, "2"));
    assert_eq!(book(1.0, "1").get("A").unwrap().games, 8);
}

#[test]
fn a_game_that_cannot_be_rated_changes_nothing() {
    let (mut book, rules) = (Book::default(), Rules::default());
    assert_eq!(
        book.record(&rules, &[finisher("A", "1", 1)]),
        Err(RatingError::TooFewSides)
    );
    let twice = [finisher("A", "1", 1), finisher("A", "1", 2)];
    assert_eq!(
        book.record(&rules, &twice),
        Err(RatingError::ListedTwice("A".into()))
    );
    assert_eq!(book, Book::default());
}

#[test]
fn tiers_need_their_percentile_and_enough_ranked_players() {
    use Tier::*;
    let tiers = |skills: &[f64]| {
        let ladder = ladder(&skills.iter().map(|&it| (it, 50)).collect::<Vec<_>>());
        (0..skills.len())
            .map(|it| ladder.standing(&it.to_string()).tier.unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(tiers(&[100.0]), [Rookie]);
    assert_eq!(tiers(&[0.0, 100.0]), [Rookie, Veteran]);
    assert_eq!(tiers(&[0.0, 60.0, 100.0]), [Rookie, Veteran, Elite]);
    assert_eq!(
        tiers(&[0.0, 20.0, 80.0, 100.0]),
        [Scrap, Rookie, Elite, Elite]
    );
    assert_eq!(
        tiers(&[0.0, 59.9, 94.9, 95.0, 100.0]),
        [Scrap, Rookie, Elite, Legend, Legend]
    );
}

#[test]
fn only_the_fully_ranked_set_the_scale() {
    let field = ladder(&[(10.0, 50), (20.0, 50), (25.0, 49), (99.0, 19)]);
    let (provisional, unranked) = (field.standing("2"), field.standing("3"));
    assert_eq!(
        (provisional.percentile, provisional.is_provisional),
        (Some(150.0), true)
    );
    assert_eq!(
        (unranked.tier, unranked.percentile, unranked.games_needed),
        (None, None, 1)
    );
    assert_eq!(field.standing("stranger").games_needed, 20);
    assert!(
        field
            .to_string()
            .starts_with("2 fully ranked; Veteran from 16.00\n0: 10.00")
    );
    assert_eq!(
        ladder(&[(5.0, 50), (5.0, 50)]).standing("0").percentile,
        Some(50.0)
    );
    assert_eq!(
        ladder(&[(5.0, 50), (9.0, 20)]).standing("0").percentile,
        None
    );
}

#[test]
fn an_export_imports_to_the_very_same_numbers() {
    let mut book = Book::default();
    for game in 0..200 {
        let names = [format!("ロボ \"{}\"", game % 7), format!("B{}", game % 31)];
        book.record(
            &Rules::default(),
            &[
                finisher(&names[0], "1", game % 3),
                finisher(&names[1], "1", 1),
            ],
        )
        .unwrap();
    }
    let saved_on_windows = format!("\u{feff}{}", book.to_json().replace('\n', "\r\n"));
    assert_eq!(Book::from_json(&saved_on_windows), Ok(book));
}

#[test]
fn an_import_names_what_is_wrong() {
    let old =
        Book::from_json(r#"{"A": {"mu": 1, "sigma": 2, "version": "1", "new": []}}"#).unwrap();
    assert_eq!(old.get("A").unwrap().games, 1);
    for (json, cause) in [
        (
            r#"{"A": {"mu": "1", "sigma": 2, "version": "1"}}"#,
            "the entry `A`: `mu` must be a number",
        ),
        (r#"{"A": {"mu": 1, "sigma": 0, "version": "1"}}"#, "`sigma`"),
        (r#"{"A": {"mu": 1, "sigma": 2, "version": 1}}"#, "`version`"),
        (
            r#"{"A": {"mu": 1, "sigma": 2, "version": "1", "games": -1}}"#,
            "`games`",
        ),
        (r#"{"A": [1, 2, "1"]}"#, "not an object"),
        ("[]", "expected a map"),
        ("{\n\"A\": {", "line 2"),
    ] {
        let error = Book::from_json(json).unwrap_err().to_string();
        assert!(error.contains(cause), "{json}: {error}");
    }
}
