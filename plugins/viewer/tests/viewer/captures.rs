//! Real traffic over a real WebSocket.

use std::collections::HashMap;

use playfield_viewer::{Summary, prelude::*};
use serde_json::Value;

use crate::{Viewer, capture};

fn is_end(line: &str) -> bool {
    line.contains("GameEndedEvent") || line.contains("GameAbortedEvent")
}

/// The cards that the ticks imply, worked out from the JSON alone.
fn implied_by_ticks(lines: &[String]) -> Vec<String> {
    let (mut names, mut cards) = (HashMap::new(), Vec::new());
    for line in lines.iter().filter(|it| it.contains("TickEvent")) {
        let tick: Value = serde_json::from_str(line).unwrap();
        names.extend(tick["botStates"].as_array().unwrap().iter().map(|it| {
            (
                it["id"].to_string(),
                it["name"].as_str().unwrap().to_owned(),
            )
        }));
        let (name, events) = (
            |id: &Value| &names[&id.to_string()],
            tick["events"].as_array().unwrap(),
        );
        let mut dying: Vec<_> = events
            .iter()
            .filter(|it| it["type"] == "BotDeathEvent")
            .map(|it| &it["victimId"])
            .collect();
        let dead = dying.clone();
        for event in events {
            let attacker = match event["type"].as_str().unwrap() {
                "BulletHitBotEvent" => name(&event["bullet"]["ownerId"]),
                "BotHitBotEvent" => name(&event["botId"]),
                _ => continue,
            };
            let (id, victim) = (&event["victimId"], name(&event["victimId"]));
            if dead.contains(&id) && event["energy"].as_f64().unwrap() < 0.0 {
                cards.extend(
                    dying
                        .extract_if(.., |it| *it == id)
                        .map(|_| format!("{attacker} eliminated {victim}")),
                );
            } else if let Some(damage) = event["damage"].as_f64() {
                cards.push(format!(
                    "{attacker} hit {victim} · {} damage",
                    format!("{damage:.1}").trim_end_matches(".0")
                ));
            } else if event["rammed"] == true {
                cards.push(format!("{attacker} rammed {victim}"));
            }
        }
        cards.extend(
            dying
                .into_iter()
                .map(|it| format!("{} eliminated", name(it))),
        );
    }
    cards
}

/// The feed just before the game ends, with every kind of card on, and then the end.
fn watch(lines: &[String]) -> (Vec<String>, Broadcast) {
    let mut viewer = Viewer::new(None);
    viewer.run("set viewer.feed.hits true");
    viewer.run("set viewer.feed.ramming true");
    let end = lines
        .iter()
        .position(|it| is_end(it))
        .unwrap_or(lines.len());
    let mut visitor = viewer.take(&lines[..end]);
    let feed = viewer.feed();
    visitor.send(&lines[end..]);
    visitor.catch_up();
    (feed, viewer.shown())
}

#[test]
fn every_capture_ends_as_its_messages_imply() {
    let cases: [(&str, Phase, u64, u64, &[&str]); 8] = [
        (
            "duel-2-rounds",
            Phase::Results,
            897,
            2,
            &["SpinBot won Round 1", "SpinBot won Round 2"],
        ),
        (
            "melee-8-bots",
            Phase::Results,
            2656,
            14,
            &["Walls won Round 1", "Crazy won Round 2"],
        ),
        (
            "teams",
            Phase::Results,
            3136,
            10,
            &["Spinners won Round 1", "Walls won Round 2"],
        ),
        (
            "late-join",
            Phase::Results,
            889,
            4,
            &["SpinBot won Round 2", "SpinBot won Round 3"],
        ),
        (
            "late-join-full-view",
            Phase::Results,
            1436,
            6,
            &[
                "SpinBot won Round 1",
                "SpinBot won Round 2",
                "SpinBot won Round 3",
            ],
        ),
        ("aborted-pause-tps", Phase::Waiting, 251, 0, &[]),
        ("aborted-all-bots-left", Phase::Waiting, 71, 0, &[]),
        ("idle-after-game", Phase::Waiting, 0, 0, &[]),
    ];
    for (name, phase, ticks, deaths, round_cards) in cases {
        let Some(lines) = capture(name) else { return };
        let (feed, end) = watch(&lines);
        assert_eq!(
            (
                end.phase,
                end.ticks,
                end.deaths,
                end.skipped,
                end.feed.len()
            ),
            (phase, ticks, deaths, 0, 0),
            "{name}"
        );

        let (of_rounds, of_ticks): (Vec<_>, Vec<_>) = feed
            .into_iter()
            .partition(|it| it.contains(" won ") || it.contains(" lead"));
        assert_eq!(of_rounds, round_cards, "{name}");
        assert_eq!(of_ticks, implied_by_ticks(&lines), "{name}");
        assert_eq!(
            of_ticks
                .iter()
                .filter(|it| it.contains("eliminated"))
                .count() as u64,
            deaths,
            "{name}"
        );

        let last_of = |kind: &str| {
            lines
                .iter()
                .rfind(|it| it.contains(kind))
                .map_or(Value::Null, |it| serde_json::from_str(it).unwrap())
        };
        let stated = last_of("GameEndedEvent")["results"]
            .as_array()
            .cloned()
            .unwrap_or_default();
        let stated = stated.iter().map(|it| serde_json::json!({"place": it["rank"], "name": it["name"], "totalScore": it["totalScore"]}));
        let summary: Value = serde_json::from_str(&Summary::of(&end).to_string()).unwrap();
        assert_eq!(summary["results"], Value::from_iter(stated), "{name}");
        assert_eq!(
            end.roster.len(),
            last_of("BotListUpdate")["bots"].as_array().unwrap().len(),
            "{name}"
        );
    }
}

#[test]
fn the_late_join_agrees_with_the_full_view() {
    let Some((late, full)) = capture("late-join").zip(capture("late-join-full-view")) else {
        return;
    };
    let ((late_feed, late), (full_feed, full)) = (watch(&late), watch(&full));
    assert!(late_feed.len() > 20 && full_feed.ends_with(&late_feed));
    assert_eq!(late.game.results, full.game.results);
    assert_eq!(late.game.participants, full.game.participants);
    assert_eq!(
        (late.game.arena, late.game.highlight),
        (full.game.arena, full.game.highlight)
    );
}

#[test]
fn a_late_joiner_of_an_old_server_names_tanks_from_the_list_and_without_a_setup_waits() {
    let Some(mut lines) = capture("late-join") else {
        return;
    };
    lines.truncate(10);
    for line in &mut lines[2..] {
        *line = line.replace(r#""name":"#, r#""label":"#);
    }
    let mut viewer = Viewer::new(None);
    let _visitor = viewer.take(&lines);
    let shown = viewer.shown();
    let mut names: Vec<_> = shown
        .game
        .participants
        .values()
        .map(|it| &*it.name)
        .collect();
    names.sort();
    assert_eq!(
        (shown.phase, names),
        (Phase::Battle, vec!["Ram Fire", "SpinBot", "Track Fire"])
    );

    lines[0] = crate::HANDSHAKE.into();
    let _visitor = viewer.take(&lines);
    assert_eq!(
        (viewer.shown().phase, viewer.shown().ticks),
        (Phase::Waiting, 8)
    );
}

#[test]
fn a_team_has_one_colour_throughout_and_a_bot_with_its_id_is_no_team() {
    let Some(lines) = capture("teams") else {
        return;
    };
    let end = lines.iter().position(|it| is_end(it)).unwrap();
    let mut viewer = Viewer::new(None);
    let _visitor = viewer.take(&lines[..=end]);
    let shown = viewer.shown();
    let teams: Vec<_> = shown
        .game
        .results
        .iter()
        .filter_map(|it| it.team.as_ref())
        .collect();
    assert_eq!(
        teams.iter().map(|it| &*it.name).collect::<Vec<_>>(),
        ["Spinners", "MyFirstTeam"]
    );
    assert_ne!(teams[0].colour, teams[1].colour);
    let members = shown
        .roster
        .iter()
        .chain(shown.game.participants.values())
        .filter_map(|it| it.team.as_ref());
    assert_eq!(members.filter(|it| teams.contains(it)).count(), 10);
}
