//! Recording what players did, and checking that it leads to the same states again.

use std::path::Path;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Rollout, SimState, StateError, file::Format};
use crate::{
    NetError, NetSystems, Player, PlayerId,
    input::TickInputs,
    protocol::Protocol,
    remote_commands::LINE,
    server::{Script, spawn_absent_player},
};

const FORMAT: Format = Format {
    mark: *b"PFREPLAY",
    noun: "replay",
};

pub(crate) fn plugin(app: &mut App) {
    let is_recording = resource_exists::<Recorder>;
    app.add_observer(note_joining)
        .add_observer(note_leaving)
        .add_systems(
            FixedLast,
            end_tick.run_if(is_recording).in_set(NetSystems::Record),
        );
}

#[derive(Serialize, Deserialize, Clone)]
struct Said {
    player: PlayerId,
    name: String,
    body: Vec<u8>,
}

#[derive(Serialize, Deserialize, Clone)]
enum Happening {
    Joined(Player),
    Left(PlayerId),
    Said(Said),
}

#[derive(Serialize, Deserialize, Clone, Default)]
struct Frame {
    /// Since the last tick.
    before: Vec<Happening>,
    inputs: Vec<(PlayerId, TickInputs)>,
    /// Messages that waited for those inputs.
    during: Vec<Said>,
    /// At the end of the tick.
    hashes: Vec<u32>,
}

/// A seed, a starting state, and for each tick what players gave and a hash of the result.
///
/// It holds joins, departures, inputs, actions and messages, but no commands: a replay must not be
/// able to run one. The rules must therefore be in the fixed schedules, and draw their randomness
/// from the seed and the `Tick` or from a kept resource.
#[derive(Serialize, Deserialize, Clone)]
pub struct Recording {
    seed: u64,
    start: SimState,
    /// What each of a frame's hashes is of.
    names: Vec<String>,
    frames: Vec<Frame>,
}

/// Records a server for as long as it is in its world.
#[derive(Resource)]
pub struct Recorder {
    recording: Recording,
    frame: Frame,
}

impl Recorder {
    /// Starts from the world as it is. `seed` is handed back to the game in a replay. Call it
    /// between ticks.
    pub fn start(world: &mut World, seed: u64) {
        let names = SimState::hashes(world)
            .into_iter()
            .map(|(name, _)| name.into())
            .collect();
        let recording = Recording {
            seed,
            start: SimState::save(world),
            names,
            frames: Vec::new(),
        };
        world.insert_resource(Self {
            recording,
            frame: default(),
        });
    }

    /// All so far.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    /// Ends the recording, if there is one.
    pub fn stop(world: &mut World) -> Option<Recording> {
        Some(world.remove_resource::<Self>()?.recording)
    }
}

fn note_joining(
    joined: On<Add, Player>,
    players: Query<&Player>,
    recorder: Option<ResMut<Recorder>>,
) {
    if let (Ok(player), Some(mut recorder)) = (players.get(joined.entity), recorder) {
        recorder
            .frame
            .before
            .push(Happening::Joined(player.clone()));
    }
}

fn note_leaving(
    left: On<Remove, Player>,
    players: Query<&Player>,
    recorder: Option<ResMut<Recorder>>,
) {
    if let (Ok(player), Some(mut recorder)) = (players.get(left.entity), recorder) {
        recorder.frame.before.push(Happening::Left(player.id));
    }
}

/// What only an operator may say is never recorded, and never taken from a file.
fn is_operators(message: &str) -> bool {
    [LINE, crate::tuning::WISH].contains(&message)
}

fn said(world: &World, sender: Entity, name: &str, body: &[u8]) -> Option<Said> {
    let player = world
        .get::<Player>(sender)
        .filter(|_| !is_operators(name))?
        .id;
    Some(Said {
        player,
        name: name.into(),
        body: body.into(),
    })
}

pub(crate) fn note_message(world: &mut World, sender: Entity, name: &str, body: &[u8]) {
    if world.contains_resource::<Recorder>() {
        let said = said(world, sender, name, body).map(Happening::Said);
        world.resource_mut::<Recorder>().frame.before.extend(said);
    }
}

pub(crate) fn note_tick(world: &mut World, script: &Script) {
    if world.contains_resource::<Recorder>() {
        let inputs = script.inputs.iter();
        let inputs = inputs
            .filter_map(|(&it, given)| Some((world.get::<Player>(it)?.id, given.clone())))
            .collect();
        let during = script
            .messages
            .iter()
            .filter_map(|(it, kind, body)| said(world, *it, kind.name, body))
            .collect();
        let frame = &mut world.resource_mut::<Recorder>().frame;
        (frame.inputs, frame.during) = (inputs, during);
    }
}

fn end_tick(world: &mut World) {
    let hashes = SimState::hashes(world)
        .into_iter()
        .map(|(_, hash)| hash as u32)
        .collect();
    let mut recorder = world.resource_mut::<Recorder>();
    let frame = std::mem::take(&mut recorder.frame);
    recorder.recording.frames.push(Frame { hashes, ..frame });
}

/// Why a replay did not reach the end.
#[derive(thiserror::Error, Debug, Clone, PartialEq, Eq)]
pub enum Divergence {
    /// The same inputs gave another state.
    #[error("the replay diverges at tick {tick}, in `{}`", components.join("`, `"))]
    At {
        /// The first tick that ends differently.
        tick: u64,
        /// The components and resources that differ then.
        components: Vec<String>,
    },
    /// It is of another game or version.
    #[error("the recording cannot be played: {0}")]
    Unsuited(#[from] StateError),
}

impl Recording {
    /// As given to [`Recorder::start`].
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// How many ticks it holds.
    pub fn ticks(&self) -> usize {
        self.frames.len()
    }

    /// Writes it to a file, whole or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), NetError> {
        FORMAT.write(path.as_ref(), self)
    }

    /// Reads what [`Self::write`] wrote.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, NetError> {
        FORMAT.read(path.as_ref())
    }

    /// Plays it all in a [`SimState::fork`] with what `game` adds given the seed, and returns the end.
    pub fn replay(&self, game: impl FnOnce(&mut App, u64)) -> Result<Rollout, Divergence> {
        self.replay_with(game, |_| {})
    }

    /// Like [`Self::replay`], showing `watch` the world after each tick.
    pub fn replay_with(
        &self,
        game: impl FnOnce(&mut App, u64),
        mut watch: impl FnMut(&mut World),
    ) -> Result<Rollout, Divergence> {
        let mut rollout = self.start.fork(|app| {
            game(app, self.seed);
            app.init_resource::<LastHashes>()
                .add_systems(FixedLast, note_hashes.in_set(NetSystems::Record));
        })?;
        for (frame, ticks) in self.frames.iter().zip(1..) {
            play(&mut rollout, frame)?;
            let hashes = &rollout.world().resource::<LastHashes>().0;
            let differing = self
                .names
                .iter()
                .zip(&frame.hashes)
                .filter(|&(name, &recorded)| {
                    hashes
                        .iter()
                        .find(|it| it.0 == name)
                        .map_or(0, |it| it.1 as u32)
                        != recorded
                });
            let components: Vec<_> = differing.map(|(name, _)| name.clone()).collect();
            if !components.is_empty() {
                return Err(Divergence::At {
                    tick: self.start.tick.saturating_add(ticks),
                    components,
                });
            }
            watch(rollout.world());
        }
        Ok(rollout)
    }
}

/// Taken at the same point of the tick as in the recording.
#[derive(Resource, Default)]
struct LastHashes(Vec<(&'static str, u64)>);

fn note_hashes(world: &mut World) {
    world.resource_mut::<LastHashes>().0 = SimState::hashes(world);
}

fn play(rollout: &mut Rollout, frame: &Frame) -> Result<(), StateError> {
    let open = |rollout: &mut Rollout, said: &Said| {
        let kind = rollout
            .world()
            .resource::<Protocol>()
            .to_server
            .named(&said.name);
        let kind = kind
            .filter(|it| !is_operators(it.name))
            .ok_or_else(|| StateError::Unknown(said.name.clone()))?;
        Ok(rollout
            .player(said.player)
            .map(|sender| (sender, kind, said.body.clone())))
    };
    for happening in &frame.before {
        match happening {
            Happening::Joined(player) => drop(spawn_absent_player(rollout.world(), player.clone())),
            Happening::Left(id) => drop(rollout.player(*id).map(|it| rollout.world().despawn(it))),
            Happening::Said(said) => {
                if let Some((sender, kind, body)) = open(rollout, said)? {
                    let delivered = (kind.deliver)(rollout.world(), sender, &body);
                    delivered.map_err(|_| StateError::Different(said.name.clone()))?;
                }
            }
        }
    }
    let mut script = Script::default();
    for (id, inputs) in &frame.inputs {
        script
            .inputs
            .extend(rollout.player(*id).map(|it| (it, inputs.clone())));
    }
    for said in &frame.during {
        script.messages.extend(open(rollout, said)?);
    }
    rollout.play(script);
    Ok(())
}
