//! The last frames, to scrub back through.

use std::collections::VecDeque;

use bevy::prelude::*;
use playfield_core::prelude::*;

use super::{Picture, compare::Comparison};
use crate::Lab;

/// At 16:9 they take 110 MB of the GPU's memory, while the Lab is open.
pub(crate) const FRAMES: usize = 120;
const WIDTH: u32 = 640;

pub(super) fn plugin(app: &mut App) {
    let spec = CommandSpec::new(
        "lab.scrub FRAMES",
        "Shows the picture of so many frames ago; 0 is live",
    );
    app.init_resource::<Film>().add_command(spec, scrub);
}

#[derive(Resource, Default)]
pub(crate) struct Film {
    /// The newest first, each with the game's time.
    frames: VecDeque<(Picture, f64)>,
    /// How far back the user has scrubbed. Nothing is recorded meanwhile.
    pub back: usize,
    /// Whether this frame counts as a new one, for all that is sampled along with the film.
    pub is_rolling: bool,
}

impl Film {
    pub fn furthest(&self) -> usize {
        self.frames.len().saturating_sub(1)
    }

    /// The frame that is scrubbed to, with its age in seconds.
    pub fn scrubbed(&self) -> Option<(Picture, f64)> {
        let (picture, time) = self.frames.get(self.back).filter(|_| self.back > 0)?;
        Some((picture.clone(), self.frames[0].1 - time))
    }
}

pub(crate) fn record(world: &mut World) {
    let clock = world
        .get_resource::<Time<Virtual>>()
        .copied()
        .unwrap_or_default();
    let (is_open, is_comparing) = (
        world.resource::<Lab>().is_open(),
        world.resource::<Comparison>().is_drawing(),
    );
    let mut film = world.resource_mut::<Film>();
    if !is_open {
        *film = Film::default();
    }
    film.is_rolling = is_open && !is_comparing && film.back == 0 && !clock.delta().is_zero();
    if !film.is_rolling {
        return;
    }
    let oldest = (film.frames.len() == FRAMES)
        .then(|| film.frames.pop_back())
        .flatten();
    let mut picture = oldest.unwrap_or_default().0;
    if picture.take(world, WIDTH) {
        world
            .resource_mut::<Film>()
            .frames
            .push_front((picture, clock.elapsed_secs_f64()));
    }
}

fn scrub(In(call): In<Call<(u32,)>>, mut film: ResMut<Film>) -> CommandResult {
    let (back, furthest) = (call.arguments.0 as usize, film.furthest());
    if back > furthest {
        return Err(format!("the Lab has seen only {furthest} frames go by").into());
    }
    film.back = back;
    Ok(Reply::Done(format!("{back} frames back")))
}
