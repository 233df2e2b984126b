//! Runs the commands given with `--exec`, each once the scene has settled after the one before.

use std::{collections::VecDeque, io::Write};

use bevy::{platform::collections::HashMap, prelude::*};
use playfield_core::{commands::CallId, settings};

use crate::prelude::*;

/// Frames without loading after which a scene counts as loaded. One stage of loading can end a
/// frame or two before the next is heard from.
const QUIET_FRAMES: u32 = 5;

pub(crate) struct ScriptPlugin(pub Vec<String>);

impl Plugin for ScriptPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(Script {
            lines: self.0.iter().cloned().collect(),
            ..default()
        })
        .add_command(
            CommandSpec::new("wait SECONDS", "Lets the game run on").for_anyone(),
            wait,
        )
        .add_systems(First, (watch_loading, report, run_next).chain());
    }
}

#[derive(Resource, Default)]
pub(crate) struct Script {
    lines: VecDeque<String>,
    running: Option<(CallId, String)>,
    quiet_frames: u32,
    /// What was still loading in the last frame.
    pub loading: Option<&'static str>,
}

impl Script {
    pub fn push(&mut self, line: String) {
        self.lines.push_back(line);
    }

    /// Whether every command has run and the scene has loaded since.
    pub fn is_done(&self) -> bool {
        self.lines.is_empty() && self.running.is_none() && self.quiet_frames >= QUIET_FRAMES
    }
}

fn wait(
    In(call): In<Call<(f32,)>>,
    time: Res<Time>,
    mut waited: Local<HashMap<CallId, f32>>,
) -> CommandResult {
    let so_far = waited
        .entry(call.id)
        .and_modify(|it| *it += time.delta_secs())
        .or_default();
    if *so_far < call.arguments.0 {
        return Ok(Reply::Later);
    }
    waited.remove(&call.id);
    Ok(Reply::Done(format!("waited {} s", call.arguments.0)))
}

fn watch_loading(mut notices: MessageReader<StillLoading>, mut script: ResMut<Script>) {
    script.loading = notices.read().last().map(|it| it.0);
    script.quiet_frames = match script.loading {
        Some(_) => 0,
        None => script.quiet_frames.saturating_add(1),
    };
}

fn report(
    mut answers: MessageReader<CommandAnswered>,
    mut script: ResMut<Script>,
    mut exit: MessageWriter<AppExit>,
) {
    for answer in answers.read() {
        let Some((_, line)) = script.running.take_if(|(id, _)| *id == answer.id) else {
            continue;
        };
        script.quiet_frames = 0;
        match &answer.result {
            Ok(text) => drop(writeln!(std::io::stdout(), "{text}")),
            Err(error) => {
                eprintln!("error: `{line:.200}`: {}", error.0);
                script.lines.clear();
                exit.write(AppExit::error());
            }
        }
    }
}

fn run_next(world: &mut World) {
    world.resource_scope(|world, mut script: Mut<Script>| {
        let Some(line) = script.lines.front().filter(|_| script.running.is_none()) else {
            return;
        };
        // A setting such as the view distance should not wait for the load that it changes.
        let path = line
            .strip_prefix("set ")
            .and_then(|it| it.split_whitespace().next());
        let is_setting = path.is_some_and(|path| {
            settings::Slot::find(world, path)
                .and_then(|it| it.read(world))
                .is_ok()
        });
        if is_setting || script.quiet_frames >= QUIET_FRAMES {
            let id = world
                .resource_mut::<CommandQueue>()
                .push(Caller::Console, line);
            script.running = script.lines.pop_front().map(|line| (id, line));
        }
    });
}
