//! A client's tick: correct the past if the server disagrees with it, then step ahead.

use std::collections::VecDeque;

use bevy::prelude::*;

use crate::{
    NetId, NetIndex, NetStats, Owned, ServerClock, ServerConnection, Simulation, Smoothed,
    input::{InputKind, InputQueue, MAX_INPUTS_AHEAD, RawInput, TickInputs},
    protocol::Protocol,
    replication::{Kind, Mirror, Replica},
};

/// A run condition: whether the [`Simulation`] is repeating a tick after a correction.
pub fn is_replaying(replaying: Option<Res<Replaying>>) -> bool {
    replaying.is_some()
}

/// Exists while the [`Simulation`] repeats ticks after a correction.
#[derive(Resource)]
pub struct Replaying;

/// The words of each predicted part.
type State = Vec<Vec<i32>>;

/// Where each recent input left an entity, by how many had been given.
#[derive(Component, Default)]
pub(crate) struct Guesses(VecDeque<(u64, State)>);

impl Guesses {
    fn after(&self, inputs: u64) -> Option<&State> {
        let place = self.0.binary_search_by_key(&inputs, |it| it.0).ok()?;
        Some(&self.0[place].1)
    }
}

pub(crate) fn step(world: &mut World) {
    let protocol = world.resource::<Protocol>();
    let (kinds, input) = (protocol.kinds.clone(), protocol.input);
    let Some(mut connection) = world.get_resource_mut::<ServerConnection>() else {
        return;
    };
    let session = &mut connection.session;
    let Some(input) = input.filter(|_| session.is_playing()) else {
        return;
    };
    // Lent out, so that the simulation can send messages.
    let mut mirror = std::mem::take(&mut session.mirror);
    let mut queue = std::mem::take(&mut session.inputs);
    session.inputs.given = queue.given + u64::from(queue.has_room());

    let owned = world
        .query_filtered::<Entity, With<Owned>>()
        .iter(world)
        .collect();
    Ticker::new(&mut mirror, &kinds, input, owned).run(world, &mut queue);

    if let Some(mut connection) = world.get_resource_mut::<ServerConnection>() {
        (connection.session.mirror, connection.session.inputs) = (mirror, queue);
    }
}

struct Ticker<'a> {
    kinds: &'a [Kind],
    input: InputKind,
    owned: Vec<Entity>,
    predicted: Vec<(Entity, &'a mut Replica)>,
}

impl<'a> Ticker<'a> {
    fn new(
        mirror: &'a mut Mirror,
        kinds: &'a [Kind],
        input: InputKind,
        owned: Vec<Entity>,
    ) -> Self {
        let predicted = mirror.replicas.values_mut().filter(|it| it.is_predicted());
        let predicted = predicted
            .filter_map(|it| Some((it.entity()?, it)))
            .collect();
        Self {
            kinds,
            input,
            owned,
            predicted,
        }
    }

    fn run(&mut self, world: &mut World, queue: &mut InputQueue) {
        self.reconcile(world, queue);
        for &(entity, _) in &self.predicted {
            Smoothed::before_tick(world, entity);
        }
        if queue.has_room() {
            let seen = world.resource::<ServerClock>().view_time();
            let input = (self.input.sample)(world, seen);
            queue.push(input.clone());
            self.simulate(world, input, queue.given);
        } else {
            self.give(world, &TickInputs::default());
        }
    }

    fn give(&self, world: &mut World, inputs: &TickInputs) {
        self.owned
            .iter()
            .for_each(|&it| (self.input.give)(world, it, inputs));
    }

    fn simulate(&self, world: &mut World, input: RawInput, count: u64) {
        self.give(world, &TickInputs(vec![input]));
        world.run_schedule(Simulation);
        for (entity, replica) in &self.predicted {
            let ids = |it: Entity| world.get::<NetId>(it).copied();
            let Ok(held) = world.get_entity(*entity) else {
                continue;
            };
            let state = self
                .parts(replica)
                .map(|(_, kind)| kind.pack(held, true, &ids).unwrap_or_default());
            note(world, *entity, count, state.collect());
        }
    }

    /// The place and the kind of each predicted part.
    fn parts(&self, replica: &Replica) -> impl Iterator<Item = (usize, &'a Kind)> {
        let kinds = self.kinds;
        let parts = replica
            .layout
            .parts
            .iter()
            .map(move |it| &kinds[it.kind])
            .enumerate();
        parts.filter(|(_, kind)| kind.predicted)
    }

    fn reconcile(&mut self, world: &mut World, queue: &InputQueue) {
        let newest = self
            .predicted
            .iter()
            .map(|(_, it)| (it.newest_tick(), it.inputs_taken))
            .max();
        let mut has_news = false;
        for (_, replica) in &mut self.predicted {
            has_news |= std::mem::take(&mut replica.is_unchecked);
        }
        let Some((tick, taken)) = newest.filter(|_| has_news) else {
            return;
        };
        let taken = taken.min(queue.given);

        // An entity whose packet was lost starts from its own guess.
        let (mut is_wrong, mut is_unknown) = (false, false);
        let starts = self.predicted.iter().map(|(entity, replica)| {
            let guess = world.get::<Guesses>(*entity).and_then(|it| it.after(taken));
            if replica.newest_tick() != tick && guess.is_some() {
                return guess.cloned().unwrap_or_default();
            }
            let truth: State = self
                .parts(replica)
                .map(|(place, _)| replica.words(place).to_vec())
                .collect();
            is_unknown |= guess.is_none();
            is_wrong |= guess.is_some_and(|it| *it != truth);
            truth
        });
        let starts: Vec<_> = starts.collect();
        if is_wrong || is_unknown {
            let moved = self.roll_back(world, queue, taken, starts);
            let mut stats = world.resource_mut::<NetStats>();
            stats.replayed_ticks += queue.given - taken;
            if is_wrong {
                stats.rollbacks += 1;
                stats.last_correction = moved;
            }
        }
        for (entity, _) in &self.predicted {
            if let Some(mut guesses) = world.get_mut::<Guesses>(*entity) {
                guesses.0.retain(|it| it.0 >= taken);
            }
        }
    }

    /// Returns the furthest that it moved any `Transform`.
    fn roll_back(
        &self,
        world: &mut World,
        queue: &InputQueue,
        taken: u64,
        starts: Vec<State>,
    ) -> f32 {
        let place = |world: &World, entity| world.get::<Transform>(entity).copied();
        let before: Vec<_> = self
            .predicted
            .iter()
            .map(|(it, _)| place(world, *it))
            .collect();

        let index = world.resource::<NetIndex>().clone();
        for ((entity, replica), state) in self.predicted.iter().zip(starts) {
            let Ok(mut held) = world.get_entity_mut(*entity) else {
                continue;
            };
            for ((_, kind), words) in self.parts(replica).zip(&state) {
                kind.codec
                    .write(&mut held, words, true, &|id| index.entity(id));
            }
            held.insert(Guesses([(taken, state)].into()));
        }
        world.insert_resource(Replaying);
        let inputs = queue.after(taken);
        let first = queue.given + 1 - inputs.len() as u64;
        for (input, count) in inputs.zip(first..) {
            self.simulate(world, input.clone(), count);
        }
        world.remove_resource::<Replaying>();

        let corrections = self.predicted.iter().zip(before);
        let moved = corrections
            .filter_map(|((entity, _), before)| Smoothed::absorb(world, *entity, before?));
        moved.fold(0.0, f32::max)
    }
}

fn note(world: &mut World, entity: Entity, count: u64, state: State) {
    if let Some(mut guesses) = world.get_mut::<Guesses>(entity) {
        if guesses.0.len() > 2 * MAX_INPUTS_AHEAD {
            guesses.0.pop_front();
        }
        guesses.0.push_back((count, state));
    }
}
