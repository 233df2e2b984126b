//! Holds the main thread at the very end of a frame, so that the next one reads fresh input.
//!
//! The window's events are gathered between two updates of the app. A wait anywhere inside an update,
//! or on the render thread, would age input that has been read already.

use std::{
    collections::VecDeque,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use bevy::{
    ecs::schedule::MainThreadExecutor,
    platform::time::Instant,
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        pipelined_rendering::RenderExtractApp,
        render_resource::PollType,
        renderer::{RenderDevice, RenderQueue},
    },
};
use playfield_core::prelude::*;
use wgpu::SubmissionIndex;

use super::Display;
use crate::numbers::within_limits;

/// A renderer that takes longer than this has stalled, and the game goes on without it.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// The system may oversleep by about this much, so the last of a wait is spun.
const SPIN: Duration = Duration::from_micros(500);

/// The settings `frame_pacer`.
#[derive(Resource, Reflect, Debug, Clone, Copy, PartialEq)]
pub struct FramePacer {
    /// Whether frames are paced at all.
    pub enabled: bool,
    /// The most frames a second. At 0 it is the display's refresh rate.
    #[reflect(@Limits(0.0, 1000.0), @Unit("Hz"))]
    pub rate: f32,
    /// The most frames that may be unfinished at once. With 1, input is read only when the GPU has
    /// finished the last frame; with 2, the CPU and the GPU work side by side.
    #[reflect(@Limits(1.0, 3.0))]
    pub frames_in_flight: u32,
}

impl Default for FramePacer {
    fn default() -> Self {
        Self {
            enabled: false,
            rate: 0.0,
            frames_in_flight: 1,
        }
    }
}

impl FramePacer {
    /// Frames a second, if they are limited.
    pub(super) fn limit(self, display: &Display) -> Option<f32> {
        display
            .rate_or(within_limits(self).rate)
            .filter(|_| self.enabled)
    }
}

/// What the pacer did before this frame. It is all zero while the pacer is off.
#[derive(Resource, Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct PacerTimes {
    /// How long it waited for the render thread and the GPU.
    pub waited: Duration,
    /// How long it then slept to keep the rate: the room that the frame had to spare.
    pub slept: Duration,
}

#[derive(Clone, Copy)]
struct Pace {
    period: Duration,
    frames_in_flight: usize,
}

#[derive(Default)]
struct State {
    pace: Option<Pace>,
    /// The last submission of each frame that has not been waited for, oldest first.
    submitted: VecDeque<SubmissionIndex>,
    /// Whether the render thread has a frame that is not yet in `submitted`.
    is_encoding: bool,
    /// When the last frame was due to start.
    due: Option<Instant>,
    times: PacerTimes,
}

/// What the main world, the render world and the wait between frames share.
#[derive(Resource, Default, Clone)]
struct Link(Arc<(Mutex<State>, Condvar)>);

impl Link {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The render thread may need the main one meanwhile, to configure a window.
    fn await_encoding(&self, main_thread: Option<&MainThreadExecutor>) {
        let start = Instant::now();
        while start.elapsed() < LONGEST_WAIT {
            let state = self.lock();
            if !state.is_encoding {
                return;
            }
            drop(self.0.1.wait_timeout(state, Duration::from_millis(1)));
            if let Some(ticker) = main_thread.and_then(|it| it.0.ticker()) {
                ticker.try_tick();
            }
        }
    }

    fn hold(&self, device: &RenderDevice, main_thread: Option<&MainThreadExecutor>) {
        let Some(pace) = self.lock().pace else {
            return;
        };
        let start = Instant::now();
        if pace.frames_in_flight == 1 {
            self.await_encoding(main_thread);
        }
        let (overdue, last_due) = {
            let mut state = self.lock();
            let unfinished = state.submitted.len() + usize::from(state.is_encoding);
            let excess = (unfinished + 1).saturating_sub(pace.frames_in_flight);
            let excess = excess.min(state.submitted.len());
            let overdue = state.submitted.drain(..excess).next_back();
            (overdue, state.due)
        };
        if overdue.is_some() {
            let wait = PollType::Wait {
                submission_index: overdue,
                timeout: Some(LONGEST_WAIT),
            };
            device.poll(wait).ok();
        }
        let ready = Instant::now();
        let due = next_start(last_due, pace.period, ready);
        std::thread::sleep((due - ready).saturating_sub(SPIN));
        while Instant::now() < due {
            std::hint::spin_loop();
        }
        let (waited, slept) = (ready - start, due - ready);
        let mut state = self.lock();
        (state.due, state.times) = (Some(due), PacerTimes { waited, slept });
    }
}

/// Counted from when the last frame was due, oversleeping does not add up. A late frame is not made
/// up for: a rush of frames would only queue behind the display.
fn next_start(last_due: Option<Instant>, period: Duration, now: Instant) -> Instant {
    last_due.map_or(now, |it| now.max(it + period))
}

pub(super) fn build(app: &mut App) {
    app.add_settings::<FramePacer>("frame_pacer")
        .init_resource::<PacerTimes>();
}

pub(super) fn finish(app: &mut App) {
    let link = Link::default();
    let is_pipelined = app.get_sub_app(RenderExtractApp).is_some();
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else {
        return;
    };
    let hold = |link: Res<Link>, device: Res<RenderDevice>| link.hold(&device, None);
    let last = (note_submission, hold.run_if(move || !is_pipelined)).chain();
    (render_app.insert_resource(link.clone()))
        .add_systems(Render, last.after(RenderSystems::PostCleanup))
        .add_systems(ExtractSchedule, |link: Res<Link>| {
            link.lock().is_encoding = true
        });
    app.insert_resource(link.clone())
        .add_systems(Last, exchange);

    // Handing the frame to the render thread is the last thing that an update does.
    if let Some(courier) = app.get_sub_app_mut(RenderExtractApp)
        && let Some(mut hand_over) = courier.take_extract()
    {
        courier.set_extract(move |main, own| {
            hand_over(main, own);
            if let Some(device) = main.get_resource() {
                link.hold(device, main.get_resource());
            }
        });
    }
}

fn exchange(
    link: Res<Link>,
    pacer: Res<FramePacer>,
    display: Display,
    mut times: ResMut<PacerTimes>,
) {
    let mut state = link.lock();
    state.pace = pacer.enabled.then(|| Pace {
        period: (pacer.limit(&display))
            .map_or(Duration::ZERO, |it| Duration::from_secs_f32(it.recip())),
        frames_in_flight: within_limits(*pacer).frames_in_flight as usize,
    });
    times.set_if_neq(std::mem::take(&mut state.times));
}

fn note_submission(link: Res<Link>, queue: Res<RenderQueue>) {
    let mut state = link.lock();
    match state.pace {
        Some(_) => state.submitted.push_back(queue.submit([])),
        None => state.submitted.clear(),
    }
    state.is_encoding = false;
    link.0.1.notify_one();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_keep_to_the_beat_and_a_late_one_moves_it() {
        let (zero, period) = (Instant::now(), Duration::from_millis(10));
        let at = |milliseconds| zero + Duration::from_millis(milliseconds);
        assert_eq!(next_start(None, period, zero), zero);
        assert_eq!(next_start(Some(zero), period, at(3)), at(10));
        assert_eq!(next_start(Some(at(10)), period, at(55)), at(55));
        assert_eq!(next_start(Some(at(55)), period, at(56)), at(65));
    }
}
