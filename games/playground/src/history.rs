//! Undo and redo, a whole gesture at a time.

use std::collections::VecDeque;

use bevy::{platform::collections::HashMap, prelude::*};
use playfield_particles::prelude::*;

/// The gestures that can be undone.
const DEPTH: usize = 100;

/// One change. A particle that is added gets a new id, so `Add` holds the one that it had.
#[derive(Clone, Copy)]
pub(crate) enum Edit {
    Add(ParticleId, Particle),
    Remove(ParticleId, Particle),
    Join(ParticleId, ParticleId, Joint),
    Unjoin(ParticleId, ParticleId),
    Pin(ParticleId, bool),
}

/// The edits that take a gesture back, in the order in which it made the need for them.
#[derive(Default)]
pub(crate) struct Gesture(Vec<Edit>);

impl Gesture {
    /// Makes an edit if it still can be made. Returns the particle that it added.
    pub fn make(&mut self, particles: &mut Particles, edit: Edit) -> Option<ParticleId> {
        let joint = |a, b| particles.joints_of(a).find(|it| it.0 == b).map(|it| it.1);
        match edit {
            Edit::Add(_, particle) => {
                let id = particles.add(particle).ok()?;
                self.0.push(Edit::Remove(id, particle));
                return Some(id);
            }
            Edit::Remove(id, particle) => {
                self.0.extend(
                    particles
                        .joints_of(id)
                        .map(|(other, joint)| Edit::Join(id, other, joint)),
                );
                self.0
                    .extend(particles.remove(id).then_some(Edit::Add(id, particle)));
            }
            Edit::Join(a, b, new) => {
                let inverse = joint(a, b).map_or(Edit::Unjoin(a, b), |old| Edit::Join(a, b, old));
                self.0
                    .extend(particles.join(a, b, new).ok().map(|()| inverse));
            }
            Edit::Unjoin(a, b) => {
                self.0.extend(joint(a, b).map(|old| Edit::Join(a, b, old)));
                particles.unjoin(a, b);
            }
            Edit::Pin(id, pinned) => self.0.extend(
                particles
                    .set_pinned(id, pinned)
                    .ok()
                    .map(|()| Edit::Pin(id, !pinned)),
            ),
        }
        None
    }

    pub fn add(&mut self, particles: &mut Particles, particle: Particle) -> Option<ParticleId> {
        self.make(particles, Edit::Add(ParticleId::PLACEHOLDER, particle))
    }
}

impl Edit {
    fn rename(&mut self, new_ids: &HashMap<ParticleId, ParticleId>) {
        let rename = |id: &mut ParticleId| *id = *new_ids.get(id).unwrap_or(id);
        match self {
            Self::Add(id, _) | Self::Remove(id, _) | Self::Pin(id, _) => rename(id),
            Self::Join(a, b, _) | Self::Unjoin(a, b) => [a, b].into_iter().for_each(rename),
        }
    }
}

#[derive(Resource, Default)]
pub(crate) struct History {
    done: VecDeque<Gesture>,
    undone: VecDeque<Gesture>,
    /// Whether there has been any gesture, even one that is forgotten.
    pub is_used: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Way {
    Back,
    Forward,
}

impl History {
    pub fn record(&mut self, gesture: Gesture) {
        if !gesture.0.is_empty() {
            self.is_used = true;
            self.undone.clear();
            if self.done.len() == DEPTH {
                self.done.pop_front();
            }
            self.done.push_back(gesture);
        }
    }

    pub fn can_go(&self, way: Way) -> bool {
        !if way == Way::Back {
            &self.done
        } else {
            &self.undone
        }
        .is_empty()
    }

    /// Undoes or redoes a gesture, and returns whether there was one.
    pub fn go(&mut self, way: Way, particles: &mut Particles) -> bool {
        let (from, to) = match way {
            Way::Back => (&mut self.done, &mut self.undone),
            Way::Forward => (&mut self.undone, &mut self.done),
        };
        let Some(Gesture(edits)) = from.pop_back() else {
            return false;
        };
        let (mut inverse, mut new_ids) = (Gesture::default(), HashMap::new());
        for mut edit in edits.into_iter().rev() {
            edit.rename(&new_ids);
            if let (Edit::Add(old, _), Some(new)) = (edit, inverse.make(particles, edit)) {
                new_ids.insert(old, new);
            }
        }
        for edit in from.iter_mut().chain(&mut *to).flat_map(|it| &mut it.0) {
            edit.rename(&new_ids);
        }
        to.push_back(inverse);
        true
    }
}
