use std::{
    io::{self, BufRead, Read, Write},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use bevy::prelude::*;
use crossbeam_channel::{Receiver, Sender};
use signal_hook::consts;

use crate::prelude::*;

/// Lines that are read ahead of their answers. Further input waits in its pipe.
const READ_AHEAD: usize = 1024;
/// How long the last answers may wait for a reader once the app has ended.
const LAST_WORDS: Duration = Duration::from_secs(2);
const ENDING_SIGNALS: &[i32] = &[
    consts::SIGINT,
    consts::SIGTERM,
    #[cfg(unix)]
    consts::SIGHUP,
];

/// Runs each line of standard input as a command and answers on standard output, failures after
/// `error: `. The end of input changes nothing. Ctrl-C, SIGTERM and SIGHUP exit cleanly, and so
/// save.
pub struct ConsolePlugin;

impl Plugin for ConsolePlugin {
    fn build(&self, app: &mut App) {
        let (sender, lines) = crossbeam_channel::bounded(READ_AHEAD);
        thread::spawn(move || read_lines(&sender));
        let (answers, unwritten) = crossbeam_channel::unbounded();
        let (working, all_written) = crossbeam_channel::bounded(0);
        // A reader that stalls must not stall the game.
        thread::spawn(move || write_lines(&unwritten, working));
        let interrupted = Arc::default();
        for &signal in ENDING_SIGNALS {
            if let Err(error) = signal_hook::flag::register(signal, Arc::clone(&interrupted)) {
                warn!("signal {signal} will stop the server without saving: {error}");
            }
        }
        app.require_plugin(CorePlugin)
            .insert_resource(Console {
                lines,
                answers: Some(answers),
                all_written,
                interrupted,
            })
            .add_systems(
                PreUpdate,
                (
                    listen.before(CoreSystems::Commands),
                    answer.after(CoreSystems::Commands),
                ),
            );
    }
}

#[derive(Resource)]
struct Console {
    lines: Receiver<String>,
    answers: Option<Sender<String>>,
    /// Closes once `answers` is dropped and all of them are out.
    all_written: Receiver<()>,
    interrupted: Arc<AtomicBool>,
}

impl Drop for Console {
    fn drop(&mut self) {
        self.answers = None;
        self.all_written.recv_timeout(LAST_WORDS).ok();
    }
}

fn write_lines(lines: &Receiver<String>, _working: Sender<()>) {
    for line in lines {
        // Nobody may be reading any more, which is no reason to stop.
        writeln!(io::stdout(), "{line}").ok();
    }
}

fn read_lines(lines: &Sender<String>) -> Option<()> {
    let mut input = io::stdin().lock();
    loop {
        // One byte past the limit is kept, so that the queue refuses the line.
        let limit = CommandQueue::MAX_LINE_BYTES as u64 + 1;
        let mut bytes = Vec::new();
        input
            .by_ref()
            .take(limit)
            .read_until(b'\n', &mut bytes)
            .ok()?;
        if bytes.pop_if(|last| *last == b'\n').is_none() {
            bytes.first()?;
            if bytes.len() as u64 == limit {
                input.skip_until(b'\n').ok()?;
            }
        }
        let line = String::from_utf8_lossy(&bytes);
        if !line.trim().is_empty() {
            lines.send(line.into_owned()).ok()?;
        }
    }
}

fn listen(
    console: Res<Console>,
    mut queue: ResMut<CommandQueue>,
    mut exit: MessageWriter<AppExit>,
) {
    let unwritten = console.answers.as_ref().map_or(0, Sender::len);
    let room = READ_AHEAD.saturating_sub(queue.waiting() + unwritten);
    for line in console.lines.try_iter().take(room) {
        queue.push(Caller::Console, line);
    }
    if console.interrupted.load(Ordering::Relaxed) {
        exit.write(AppExit::Success);
    }
}

fn answer(mut answers: MessageReader<CommandAnswered>, console: Res<Console>) {
    for answer in answers.read().filter(|it| it.caller == Caller::Console) {
        let line = (answer.result.clone()).unwrap_or_else(|error| format!("error: {}", error.0));
        if let Some(output) = &console.answers {
            output.send(line).ok();
        }
    }
}
