//! Serves the command registry to `playfield-ctl`, on this machine only.

mod endpoint;
mod wire;

use std::{io, path::Path, time::Duration};

use bevy::{platform::collections::HashMap, prelude::*};
use crossbeam_channel::Sender;

use endpoint::{Endpoint, Question};
pub use wire::{Answer, Listing, Remote, Request, control_folder};

use crate::{commands::CallId, json, prelude::*};

/// How long the last answers get to leave, once the app has ended.
const LAST_WORDS: Duration = Duration::from_millis(100);

/// Lets whoever can read this user's files run the app's commands, through `playfield-ctl`.
///
/// If it cannot listen, it logs why and the app runs without it. To treat that as a failure, insert
/// a [`Control`] before adding it.
pub struct ControlPlugin;

impl Plugin for ControlPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(CorePlugin);
        #[cfg(feature = "screenshot")]
        app.require_plugin(crate::screenshot::ScreenshotCommandPlugin);
        if !app.world().contains_resource::<Control>() {
            match Control::open(&control_folder()) {
                Ok(control) => app.insert_resource(control),
                Err(error) => return error!("{error}"),
            };
        }
        let has_questions = |control: Res<Control>| !control.endpoint.questions.is_empty();
        app.add_systems(
            PreUpdate,
            (
                hear.run_if(has_questions).before(CoreSystems::Commands),
                answer.after(CoreSystems::Commands),
            ),
        );
    }
}

/// An open control endpoint. It closes, and takes its listing away, when dropped.
#[derive(Resource)]
pub struct Control {
    endpoint: Endpoint,
    waiting: HashMap<CallId, Sender<Answer>>,
}

impl Control {
    /// Listens on a free port of 127.0.0.1, and lists the app in `folder` under its program's name.
    pub fn open(folder: &Path) -> io::Result<Self> {
        let program = std::env::current_exe().unwrap_or_default();
        let name = program.file_stem().unwrap_or_default().to_string_lossy();
        let endpoint = Endpoint::open(&name, folder).map_err(|error| {
            io::Error::new(
                error.kind(),
                format!("cannot offer control through {}: {error}", folder.display()),
            )
        })?;
        Ok(Self {
            endpoint,
            waiting: default(),
        })
    }

    /// How to reach it.
    pub fn listing(&self) -> &Listing {
        &self.endpoint.listing
    }
}

impl Drop for Control {
    fn drop(&mut self) {
        std::thread::sleep(LAST_WORDS);
    }
}

fn hear(world: &mut World) {
    let questions: Vec<_> = world
        .resource::<Control>()
        .endpoint
        .questions
        .try_iter()
        .collect();
    for Question {
        request,
        caller,
        answer,
    } in questions
    {
        let result = match request {
            Request::Run(line) => {
                let id = world.resource_mut::<CommandQueue>().push(caller, line);
                world.resource_mut::<Control>().waiting.insert(id, answer);
                continue;
            }
            Request::Token(_) => Err("the token was already given".into()),
            Request::Get(path) => json::setting(world, &path),
            Request::Settings(start) => json::settings(world, &start),
            Request::Commands => Ok(json::commands(world, caller.permission())),
        };
        answer
            .send(result.map_or_else(|error| Answer::Error(error.0), Answer::Ok))
            .ok();
    }
}

fn answer(mut answers: MessageReader<CommandAnswered>, mut control: ResMut<Control>) {
    for CommandAnswered { id, result, .. } in answers.read() {
        if let Some(asker) = control.waiting.remove(id) {
            let answer = result
                .clone()
                .map_or_else(|it| Answer::Error(it.0), |it| Answer::Ok(it.into()));
            asker.send(answer).ok();
        }
    }
}
