//! What players ask of each tick, and the schedule that acts on it at both ends.

mod buffer;
mod packet;
mod queue;

use bevy::{ecs::schedule::ScheduleLabel, prelude::*};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub(crate) use buffer::JitterBuffer;
pub(crate) use packet::Report;
pub(crate) use queue::InputQueue;

use crate::{
    ViewTime,
    message::{decode_untrusted, encode},
};

/// The longest input, in bytes.
pub const MAX_INPUT_BYTES: usize = 256;
/// How many inputs a client may be ahead of the server. Past that, it waits.
pub const MAX_INPUTS_AHEAD: usize = 128;

/// The schedule for systems that turn [`Inputs`] into state.
///
/// It runs once in each `FixedUpdate`. A client runs it again for each tick that a correction
/// undoes, so it should change only [`predicted`](crate::Replicate::predicted) components, and ask
/// [`is_replaying`](crate::is_replaying) before it makes a sound.
#[derive(ScheduleLabel, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Simulation;

/// What a player asks of one tick. The default asks for nothing.
///
/// No float in it is NaN or infinite when the simulation gets it, but any may be out of range.
pub trait NetInput: Serialize + DeserializeOwned + Clone + Default + Send + Sync + 'static {
    /// Change it with the type's fields, so that older peers are refused.
    const NAME: &'static str;

    /// Called on [`LocalInput`] after each tick has taken it: clear here whatever should happen
    /// once. Set such a field with `|=`, and a press counts once at any frame rate.
    fn clear_presses(&mut self) {}

    /// What stands in for the inputs of a player who has gone silent, given their last.
    #[must_use]
    fn idle(&self) -> Self {
        Self::default()
    }
}

/// On a client: the input that the next tick takes. Write it before `FixedUpdate`.
#[derive(Resource, Debug, Default, Deref, DerefMut)]
pub struct LocalInput<I: NetInput>(pub I);

/// One input, with what its player was seeing.
#[derive(Debug, Clone, Deref)]
pub struct Given<I> {
    /// What they asked for.
    #[deref]
    pub input: I,
    /// The moment at which they were shown other entities; see [`Rewind`](crate::Rewind).
    pub seen: ViewTime,
}

/// The inputs to act on in this tick. The server puts it on every player and on what they own; a
/// client, on its own.
#[derive(Component, Debug, Default)]
pub struct Inputs<I: NetInput> {
    given: Vec<Given<I>>,
    latest: I,
}

impl<I: NetInput> Inputs<I> {
    /// Step once for each. There is usually one, none while the next is late, and a few while the
    /// server catches up. Every input comes exactly once and in order, so prediction is exact.
    pub fn iter(&self) -> std::slice::Iter<'_, Given<I>> {
        self.given.iter()
    }

    /// The newest input, with its presses cleared, for a body that a physics engine steps on every
    /// tick regardless.
    pub fn held(&self) -> &I {
        &self.latest
    }

    fn take(&mut self, tick: &TickInputs) {
        self.given.clear();
        for raw in &tick.0 {
            let decoded = raw.bytes.as_ref().and_then(|it| decode_untrusted(it).ok());
            let input: I = decoded.unwrap_or_else(|| self.latest.idle());
            self.latest.clone_from(&input);
            self.latest.clear_presses();
            self.given.push(Given {
                input,
                seen: raw.seen,
            });
        }
    }
}

impl<'a, I: NetInput> IntoIterator for &'a Inputs<I> {
    type Item = &'a Given<I>;
    type IntoIter = std::slice::Iter<'a, Given<I>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

#[derive(Serialize, Deserialize, Debug, Clone, Default, PartialEq)]
pub(crate) struct RawInput {
    /// `None` asks for [`NetInput::idle`], as bytes that cannot be read do.
    pub bytes: Option<Vec<u8>>,
    pub seen: ViewTime,
}

impl RawInput {
    pub fn new<I: NetInput>(input: &I, seen: ViewTime) -> Self {
        let bytes = Some(encode(input)).filter(|it| it.len() <= MAX_INPUT_BYTES);
        if bytes.is_none() {
            error_once!(
                "the input `{}` is longer than {MAX_INPUT_BYTES} bytes",
                I::NAME
            );
        }
        Self { bytes, seen }
    }
}

/// What one player gives in one tick.
#[derive(Serialize, Deserialize, Debug, Clone, Default)]
pub(crate) struct TickInputs(pub Vec<RawInput>);

/// The app's input type.
#[derive(Clone, Copy)]
pub(crate) struct InputKind {
    pub sample: fn(&mut World, ViewTime) -> RawInput,
    pub give: fn(&mut World, Entity, &TickInputs),
    pub take_away: fn(&mut EntityWorldMut),
}

impl InputKind {
    pub fn of<I: NetInput>() -> Self {
        Self {
            sample: |world, seen| {
                let mut local = world.get_resource_or_init::<LocalInput<I>>();
                let raw = RawInput::new(&local.0, seen);
                local.clear_presses();
                raw
            },
            give: |world, entity, tick| match world.get_mut::<Inputs<I>>(entity) {
                Some(mut inputs) => inputs.take(tick),
                None => {
                    let mut inputs = Inputs::<I>::default();
                    inputs.take(tick);
                    if let Ok(mut entity) = world.get_entity_mut(entity) {
                        entity.insert(inputs);
                    }
                }
            },
            take_away: |entity| {
                entity.remove::<Inputs<I>>();
            },
        }
    }
}
