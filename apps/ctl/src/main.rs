//! Runs commands in a running Playfield app.

mod session;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use clap::{CommandFactory, Parser, Subcommand};
use playfield_core::{
    commands::quoted,
    control::{Remote, Request, control_folder},
};
use serde_json::{Value, json};

use session::{Failure, Session};

/// Reads, tunes and commands an app that was started with --control.
#[derive(Parser)]
#[command(
    name = "playfield-ctl",
    version,
    after_help = "Exit status: 0 done, 1 refused by the app, 2 bad usage, 3 no app reached, 4 no answer in time."
)]
struct Flags {
    /// Which app, by name or process id, where several are running
    #[arg(long, global = true, value_name = "NAME|PID")]
    app: Option<String>,
    /// Prints a line of JSON for each result, and for a failure
    #[arg(long, global = true)]
    json: bool,
    /// How long to wait for each answer
    #[arg(long, global = true, value_name = "SECONDS", default_value = "30", value_parser = parse_seconds)]
    timeout: Duration,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Lists the running apps
    Apps,
    /// Lists settings, with their values and ranges
    List {
        /// The start of their paths, or an entity's name
        prefix: Option<String>,
    },
    /// Lists the app's commands
    Commands,
    /// Prints a setting's value
    Get { path: String },
    /// Changes a setting
    Set {
        path: String,
        /// In RON, such as 0.5, true or '(3, 0, 1)'; text stands as it is
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Runs any command, and prints its answer
    Run {
        /// The command and its arguments, apart or as one
        #[arg(required = true, allow_negative_numbers = true)]
        words: Vec<String>,
    },
    /// Prints settings now, and again whenever they change
    Watch {
        #[arg(required = true)]
        paths: Vec<String>,
        /// The time between looks
        #[arg(long, value_name = "SECONDS", default_value = "0.1", value_parser = parse_seconds)]
        every: Duration,
        /// Ends after so many lines
        #[arg(long, value_name = "N")]
        count: Option<usize>,
    },
    /// Saves a picture of the app's window
    Screenshot {
        #[arg(value_name = "FILE.png")]
        file: PathBuf,
    },
    /// Prints a script that completes this program's arguments
    Completions { shell: clap_complete::Shell },
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|it| (0.001..=1e6).contains(it));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("it must be from 0.001 to 1000000")
}

fn main() -> ExitCode {
    let flags = Flags::parse();
    match run(&flags) {
        // As when the output goes to `head`.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(failure) => {
            eprintln!("error: {failure}");
            if flags.json {
                flags
                    .print(&json!({ "error": failure.to_string() }), "")
                    .ok();
            }
            failure.status().into()
        }
        Ok(()) => ExitCode::SUCCESS,
    }
}

fn run(flags: &Flags) -> Result<(), Failure> {
    let session = || Session::open(flags.app.as_deref(), flags.timeout);
    let command = |line: String| {
        let answer = session()?.ask(&Request::Run(line))?;
        flags.print(&json!({ "answer": answer }), text(&answer))
    };
    match &flags.action {
        Action::Apps => {
            let apps = Remote::all(&control_folder())
                .into_iter()
                .map(|it| it.listing);
            let apps: Value = apps
                .map(|it| json!({ "name": it.name, "pid": it.pid }))
                .collect();
            flags.print_each(&apps, |it| {
                format!("{:>8} {}", it["pid"].to_string(), text(&it["name"]))
            })
        }
        Action::List { prefix } => {
            let settings =
                session()?.ask(&Request::Settings(prefix.clone().unwrap_or_default()))?;
            flags.print_each(&settings, |it| text(&it["summary"]).into())
        }
        Action::Commands => {
            let commands = session()?.ask(&Request::Commands)?;
            flags.print_each(&commands, |it| {
                format!("{:<34} {}", text(&it["usage"]), text(&it["help"]))
            })
        }
        Action::Get { path } => {
            let setting = session()?.ask(&Request::Get(path.clone()))?;
            flags.print(&setting, text(&setting["text"]))
        }
        Action::Set { path, value } => command(format!("set {} {value}", quoted(path))),
        Action::Run { words } => command(match &words[..] {
            [line] => line.clone(),
            // A value such as `(3, 0, 1)` is the rest of the line, and takes no quotes.
            [set, path, value @ ..] if set == "set" => {
                format!("set {} {}", quoted(path), value.join(" "))
            }
            words => words
                .iter()
                .map(|it| quoted(it))
                .collect::<Vec<_>>()
                .join(" "),
        }),
        Action::Watch {
            paths,
            every,
            count,
        } => watch(
            flags,
            session()?,
            paths,
            *every,
            count.unwrap_or(usize::MAX),
        ),
        Action::Screenshot { file } => {
            let file = std::path::absolute(file).map_err(Failure::Output)?;
            match session()?.ask(&Request::Commands)?.as_array() {
                Some(all) if all.iter().any(|it| it["name"] == "screenshot") => {
                    command(format!("screenshot {}", file.display()))
                }
                _ => Err(Failure::Refused("this app draws nothing".into())),
            }
        }
        Action::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Flags::command(), "playfield-ctl", &mut script);
            io::stdout().write_all(&script).map_err(Failure::Output)
        }
    }
}

fn watch(
    flags: &Flags,
    mut session: Session,
    paths: &[String],
    every: Duration,
    mut lines_left: usize,
) -> Result<(), Failure> {
    let mut last = vec![Value::Null; paths.len()];
    while lines_left > 0 {
        for (path, last) in paths.iter().zip(&mut last) {
            let setting = session.ask(&Request::Get(path.clone()))?;
            if setting != *last && lines_left > 0 {
                flags.print(&setting, &format!("{path} = {}", text(&setting["text"])))?;
                (*last, lines_left) = (setting, lines_left - 1);
            }
        }
        if lines_left > 0 {
            std::thread::sleep(every);
        }
    }
    Ok(())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Flags {
    fn print(&self, json: &Value, plain: &str) -> Result<(), Failure> {
        let line = if self.json { &json.to_string() } else { plain };
        writeln!(io::stdout(), "{line}").map_err(Failure::Output)
    }

    fn print_each(&self, list: &Value, plain: fn(&Value) -> String) -> Result<(), Failure> {
        list.as_array()
            .into_iter()
            .flatten()
            .try_for_each(|it| self.print(it, &plain(it)))
    }
}
