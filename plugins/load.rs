//! How much CPU time a server's frames take.

use std::{collections::VecDeque, time::Duration};

use bevy::{app::MainScheduleOrder, ecs::schedule::ScheduleLabel, prelude::*};
use cpu_time::ThreadTime;

use crate::prelude::*;

/// A minute's worth.
const FRAMES: usize = 3600;

#[derive(ScheduleLabel, Debug, Clone, PartialEq, Eq, Hash)]
struct AfterFrame;

pub(crate) fn plugin(app: &mut App) {
    let spec = CommandSpec::new("load", "Shows the CPU time of the last minute's ticks");
    app.world_mut()
        .resource_mut::<MainScheduleOrder>()
        .insert_after(Last, AfterFrame);
    app.init_resource::<Load>()
        .add_systems(AfterFrame, measure)
        .add_command(spec.for_anyone(), report);
}

#[derive(Resource, Default)]
struct Load {
    /// The thread's total at the end of the last frame. It uses none while it sleeps.
    total: Option<Duration>,
    frames: VecDeque<Duration>,
}

/// Exclusive, so that it reads the clock of the app's own thread.
fn measure(world: &mut World) {
    let total = ThreadTime::now().as_duration();
    let mut load = world.resource_mut::<Load>();
    if let Some(before) = load.total.replace(total) {
        load.frames.truncate(FRAMES - 1);
        load.frames.push_front(total.saturating_sub(before));
    }
}

fn report(_: In<Call<()>>, load: Res<Load>) -> CommandResult {
    let mut frames = Vec::from(load.frames.clone());
    frames.sort_unstable();
    let [median, p99, worst] = [50, 99, 100].map(|percent| {
        let rank = (frames.len() * percent).div_ceil(100).saturating_sub(1);
        frames.get(rank).map_or(0.0, |it| it.as_secs_f64() * 1000.0)
    });
    let count = frames.len();
    Ok(Reply::Done(format!(
        "p50 {median:.2} ms, p99 {p99:.2} ms, max {worst:.2} ms over {count} ticks"
    )))
}
