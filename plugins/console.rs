use std::{
    io::{self, BufRead, Read, Write},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use bevy::prelude::*;
use crossbeam_channel::{Receiver, Sender};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::prelude::*;

/// Lines that are read ahead of their answers. Further input waits in its pipe.
const READ_AHEAD: usize = 1024;

/// Runs each line of standard input as a command and answers on standard output, failures after
/// `error: `. The end of input changes nothing. Ctrl-C or SIGTERM exits cleanly, and so saves.
pub struct ConsolePlugin;

impl Plugin for ConsolePlugin {
    fn build(&self, app: &mut App) {
        let (sender, lines) = crossbeam_channel::bounded(READ_AHEAD);
        thread::spawn(move || read_lines(&sender));
        let interrupted = Arc::default();
        for signal in [SIGINT, SIGTERM] {
            if let Err(error) = signal_hook::flag::register(signal, Arc::clone(&interrupted)) {
                warn!("signal {signal} will stop the server without saving: {error}");
            }
        }
        app.require_plugin(CorePlugin)
            .insert_resource(Console { lines, interrupted })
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
    interrupted: Arc<AtomicBool>,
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
    let room = READ_AHEAD.saturating_sub(queue.waiting());
    for line in console.lines.try_iter().take(room) {
        queue.push(Caller::Console, line);
    }
    if console.interrupted.load(Ordering::Relaxed) {
        exit.write(AppExit::Success);
    }
}

fn answer(mut answers: MessageReader<CommandAnswered>) {
    for answer in answers.read().filter(|it| it.caller == Caller::Console) {
        // Nobody may be reading any more, which is no reason to stop.
        match &answer.result {
            Ok(text) => writeln!(io::stdout(), "{text}").ok(),
            Err(error) => writeln!(io::stdout(), "error: {}", error.0).ok(),
        };
    }
}
