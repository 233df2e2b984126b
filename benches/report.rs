//! Timing, and the table or JSON lines that every benchmark prints.

use std::time::{Duration, Instant};

/// How long each measurement goes on.
const BUDGET: Duration = Duration::from_millis(600);

/// The middle one of `times`.
pub fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// The median time of `work`, in milliseconds.
pub fn median_ms(mut work: impl FnMut()) -> f64 {
    race([&mut work])[0]
}

/// The median time of each runner, in milliseconds. They take turns, so that all meet the same load.
pub fn race<const N: usize>(mut runners: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut times = [const { Vec::new() }; N];
    let start = Instant::now();
    while times[0].len() < 5 || start.elapsed() < BUDGET * N as u32 {
        for (runner, times) in runners.iter_mut().zip(&mut times) {
            let start = Instant::now();
            runner();
            times.push(start.elapsed());
        }
    }
    times.map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e3
    })
}

/// What a figure is compared with. Less is better on both sides.
pub enum Against {
    Nothing,
    /// A peer that did the same work in this run.
    Peer(&'static str, f64),
    /// A figure measured earlier, on the same kind of machine.
    Record(&'static str, f64),
}

pub struct Report {
    json: bool,
    filter: Option<String>,
}

impl Report {
    /// Obeys `--json`, and a word that the names of the cases to run must hold.
    pub fn from_args() -> Self {
        let json = std::env::args().any(|it| it == "--json");
        if !json {
            println!(
                "{:<32}{:>12} {:<6}{:>12}{:>9}  against",
                "case", "ours", "unit", "theirs", "ratio"
            );
        }
        let filter = std::env::args().skip(1).find(|it| !it.starts_with('-'));
        Self { json, filter }
    }

    pub fn wants(&self, case: &str) -> bool {
        (self.filter.as_ref()).is_none_or(|it| case.contains(it) || it.contains(case))
    }

    pub fn add(&self, case: &str, ours: f64, unit: &str, against: Against) {
        let mut line = serde_json::json!({ "case": case, "ours": ours, "unit": unit });
        let mut row = format!("{case:<32}{ours:>12.4} {unit:<6}");
        let comparison = match against {
            Against::Nothing => None,
            Against::Peer(name, theirs) => Some((name, theirs, "", "")),
            Against::Record(name, theirs) => Some((name, theirs, "recorded_", ", as recorded")),
        };
        if let Some((name, theirs, prefix, note)) = comparison {
            line["against"] = name.into();
            line[format!("{prefix}baseline")] = theirs.into();
            line[format!("{prefix}ratio")] = (theirs / ours).into();
            row += &format!("{theirs:>12.4}{:>8.1}×  {name}{note}", theirs / ours);
        }
        println!("{}", if self.json { line.to_string() } else { row });
    }
}
