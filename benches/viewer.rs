//! The viewer's intake, on a capture of an eight-bot melee. `VIEWER_CAPTURE` names another.

use std::{
    io::{Read, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use bevy::{
    camera::RenderTarget, log::LogPlugin, prelude::*, render::render_resource::TextureFormat,
};
use playfield::{
    prelude::*,
    viewer::{
        Summary, model,
        tank_royale::{Decoder, Server, testing::MockServer},
    },
};
use playfield_benches::report::{Against, Report, median_ms};

const TICKS_PER_SECOND: f64 = 20_000.0;
const FRAME: Duration = Duration::from_micros(16_667);
/// Parses each line of its input, and prints the median time of a pass in milliseconds.
const NODE: &str = "
    const lines = require('fs').readFileSync(0, 'utf8').trim().split('\\n'), times = [];
    for (const start = performance.now(); performance.now() - start < 1500; ) {
        const before = performance.now();
        for (const line of lines) if (!JSON.parse(line).type) process.exit(1);
        times.push(performance.now() - before);
    }
    console.log(times.sort((a, b) => a - b)[times.length >> 1]);";

fn main() {
    let melee = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../shared/data/battles/melee-8-bots.jsonl.gz");
    let path = std::env::var_os("VIEWER_CAPTURE").map_or(melee, PathBuf::from);
    let Ok(file) = std::fs::File::open(&path) else {
        return eprintln!("skipped: there is no {}", path.display());
    };
    let mut text = String::new();
    flate2::read::GzDecoder::new(file)
        .read_to_string(&mut text)
        .unwrap();
    let (report, lines) = (Report::from_args(), text.lines().collect::<Vec<_>>());
    let [ticks, deaths] =
        ["TickEventForObserver", "BotDeathEvent"].map(|it| text.matches(it).count() as u64);

    if report.wants("ingest") {
        let ours = median_ms(|| {
            let (studio, mut decoder) = (Studio::default(), Decoder::default());
            let link = studio.open(Origin::Live);
            lines
                .iter()
                .for_each(|it| decoder.decode(it, |update| link.send(update)).unwrap());
            let end = studio.broadcast();
            assert_eq!(
                (end.phase, end.ticks, end.deaths),
                (Phase::Results, ticks, deaths)
            );
        });
        let each = 1e3 / lines.len() as f64;
        let against = node(&text).map_or(Against::Nothing, |it| {
            Against::Peer("node's JSON.parse", it * each)
        });
        report.add("ingest", ours * each, "µs", against);
    }
    if report.wants("summary") {
        let ours = median_ms(|| assert_eq!(Summary::of_file(&path).unwrap().1, None));
        report.add("summary", ours, "ms", Against::Nothing);
    }
    if report.wants("seek") {
        report.add("seek", seek(&path, ticks), "ms", Against::Nothing);
    }
    for (case, copies) in [("frame_8_tanks", 1), ("frame_256_tanks", 32)] {
        if report.wants(case) {
            report.add(case, frame(&lines, copies), "ms", Against::Nothing);
        }
    }
    for (case, is_recording) in [("loopback", false), ("loopback_recording", true)] {
        if report.wants(case) {
            loopback(&report, case, &lines, [ticks, deaths], is_recording);
        }
    }
}

/// `None` on a machine without node.
fn node(text: &str) -> Option<f64> {
    let mut node = Command::new("node")
        .args(["-e", NODE])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .ok()?;
    node.stdin.take()?.write_all(text.as_bytes()).unwrap();
    Some(
        String::from_utf8(node.wait_with_output().unwrap().stdout)
            .unwrap()
            .trim()
            .parse()
            .unwrap(),
    )
}

fn viewer(watch: Watch) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, ViewerPlugin))
        .insert_resource(watch);
    app
}

/// One turn back from near the end, which is the longest way.
fn seek(path: &Path, ticks: u64) -> f64 {
    let mut app = viewer(Watch::Recording(Recording::read(path).unwrap().into()));
    app.update();
    let mut position = ticks;
    median_ms(|| {
        position = if position + 50 < ticks {
            ticks - 1
        } else {
            position - 1
        };
        let mut playback = app.world_mut().resource_mut::<Playback>();
        playback.is_paused = true;
        playback.seek(position as f64);
        app.update();
        assert_eq!(app.world().resource::<Broadcast>().ticks, position + 1);
    })
}

/// The main world's frame at 1080p, 300 turns into the battle, with each tank there `copies` times.
fn frame(lines: &[&str], copies: u32) -> f64 {
    let mut app = App::new();
    app.add_plugins((
        ClientPlugins.windowless().disable::<LogPlugin>(),
        ViewerScreenPlugin,
    ));
    let picture = app.world_mut().add_asset(Image::new_target_texture(
        1920,
        1080,
        TextureFormat::Rgba8UnormSrgb,
        None,
    ));
    app.world_mut()
        .spawn((Camera2d, RenderTarget::from(picture), ViewerScreen));
    let (link, mut decoder) = (
        app.world().resource::<Studio>().open(Origin::Live),
        Decoder::default(),
    );
    let multiply = |mut update| {
        match &mut update {
            model::Update::MatchStarted { participants, .. } => {
                let copy = |at| {
                    participants.iter().map(move |it| model::Participant {
                        id: it.id + at * 100,
                        ..it.clone()
                    })
                };
                *participants = (0..copies).flat_map(copy).collect();
            }
            model::Update::Turn(turn) => {
                let copy = |at| {
                    turn.tanks.iter().map(move |it| model::Tank {
                        id: it.id + at * 100,
                        ..*it
                    })
                };
                std::sync::Arc::make_mut(turn).tanks = (0..copies).flat_map(copy).collect();
            }
            _ => {}
        }
        link.send(update);
    };
    lines[..300]
        .iter()
        .for_each(|it| decoder.decode(it, multiply).unwrap());
    app.finish();
    app.cleanup();
    (0..3).for_each(|_| app.update());
    let time = median_ms(|| app.main_mut().update());
    assert_eq!(app.world().resource::<Broadcast>().phase, Phase::Battle);
    time
}

/// Sends the game over and over for five seconds, while frames run at 60 Hz.
fn loopback(
    report: &Report,
    case: &str,
    lines: &[&str],
    [ticks, deaths]: [u64; 2],
    is_recording: bool,
) {
    let games = (5.0 * TICKS_PER_SECOND) as u64 / ticks;
    let (server, folder) = (MockServer::default(), tempfile::tempdir().unwrap());
    let mut app = viewer(Watch::Server(Server::new(&server.url()).unwrap()));
    app.insert_resource(ViewerFolder(folder.path().into()))
        .insert_resource(ViewerSettings {
            record: is_recording,
            ..default()
        })
        .update();
    let mut visitor = server.accept();
    visitor.greet(lines[0]);

    let (mut frames, start) = (Vec::new(), Instant::now());
    let lag = thread::scope(|scope| {
        let sender = scope.spawn(|| {
            let mut sent = 0;
            for game in 0..games {
                for batch in lines[1..].chunks(20) {
                    // Each game gets other totals, or only the first would be rated.
                    let vary = |it: &&str| match it.contains("GameEnded") {
                        true => {
                            it.replace("\"totalScore\":", &format!("\"totalScore\":{}", game + 1))
                        }
                        false => it.to_string(),
                    };
                    thread::sleep(
                        Duration::from_secs_f64(sent as f64 / TICKS_PER_SECOND)
                            .saturating_sub(start.elapsed()),
                    );
                    visitor.send(batch.iter().map(vary));
                    sent += batch
                        .iter()
                        .filter(|it| it.ends_with("TickEventForObserver\"}"))
                        .count();
                }
            }
            visitor.catch_up();
            start.elapsed().as_secs_f64() - sent as f64 / TICKS_PER_SECOND
        });
        while !sender.is_finished() {
            let begun = Instant::now();
            app.update();
            frames.push(begun.elapsed());
            thread::sleep(FRAME.saturating_sub(begun.elapsed()));
        }
        sender.join().unwrap()
    });
    app.update();
    let end = app.world().resource::<Broadcast>();
    let rated = end
        .ladder
        .book()
        .get(&end.game.results[0].name)
        .unwrap()
        .games;
    assert_eq!(
        (end.ticks, end.deaths, u64::from(rated), end.skipped),
        (ticks * games, deaths * games, games, 0)
    );

    frames.sort();
    report.add(&format!("{case}_lag"), lag * 1e3, "ms", Against::Nothing);
    report.add(
        &format!("{case}_frame_p99"),
        frames[frames.len() * 99 / 100].as_secs_f64() * 1e3,
        "ms",
        Against::Nothing,
    );
}
