//! A room's thread: it builds the app, ticks it, and brings it back after a panic.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Mutex,
        mpsc::{Receiver, RecvTimeoutError},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use bevy::prelude::*;

use playfield_core::{OneThreadPlugin, prelude::*};
use playfield_net::{NetServerPlugin, NetServerSettings, SimState, hosting::listen_on};

use super::{
    Host, Room, Setup,
    checkpoint::Memory,
    door::{Door, Knock},
};
use crate::{
    directory::{Identity, RoomSpec},
    locked,
    store::MatchResult,
};

/// The most ticks that one frame makes up for. Time past that is dropped.
const MAX_CATCH_UP: u32 = 8;
/// Panics after which a room does not resume, unless a quiet time has passed between them.
const MAX_CRASHES: u32 = 3;
const QUIET_TIME: Duration = Duration::from_secs(600);
const ROLL_CALL: Duration = Duration::from_millis(50);

pub(super) enum Order {
    Knock(Box<Knock>),
    /// Those who have no place here any more.
    Remove(Vec<(Identity, bool)>),
    End,
    /// Writes a checkpoint and stops, to resume when the host next starts.
    Suspend,
}

/// What a room shows its host.
#[derive(Clone, Default)]
pub(super) struct Pulse {
    pub present: Vec<(Identity, bool)>,
    pub is_shut: bool,
    pub frames: u64,
}

enum Ending {
    /// With the reason for its players.
    ForGood(&'static str),
    Suspended,
}

pub(super) struct Runner {
    pub host: Arc<Host>,
    pub spec: RoomSpec,
    pub memory: Memory,
    pub setup: Setup,
    pub orders: Receiver<Order>,
    pub pulse: Arc<Mutex<Pulse>>,
    pub saving: Option<JoinHandle<Result>>,
}

impl Runner {
    pub fn run(mut self) {
        let _span =
            error_span!("room", code = %self.spec.code, mode = self.spec.mode.name).entered();
        // Its files are from before this process, which may be the one that is at fault.
        let mut is_inherited = !self.memory.names.is_empty();
        let (mut crashes, mut crashed_at) = (0, Instant::now());
        let is_over = loop {
            let mut app = App::new();
            let life = catch_unwind(AssertUnwindSafe(|| {
                self.build(&mut app)?;
                is_inherited = false;
                Ok::<_, BevyError>(self.play(&mut app))
            }));
            if let Some(room) = app.world_mut().remove_resource::<Room>() {
                self.memory = room.memory;
            }
            // Apart, as a panic in a destructor during another would end the process.
            catch_unwind(AssertUnwindSafe(|| drop(app))).ok();
            self.finish_saving();
            match life {
                Ok(Ok(ending)) => break matches!(ending, Ending::ForGood(_)),
                Ok(Err(error)) => {
                    error!(
                        "the room cannot start: {}",
                        error.to_string().lines().next().unwrap_or_default()
                    );
                    break !is_inherited;
                }
                Err(_) => self.host.metrics.room_panics.inc(),
            };
            crashes = 1 + crashes * u32::from(crashed_at.elapsed() < QUIET_TIME);
            crashed_at = Instant::now();
            if crashes == MAX_CRASHES {
                error!("the room has panicked {MAX_CRASHES} times, and ends");
                break !is_inherited;
            }
            error!("the room panicked, and resumes from its checkpoint");
        };
        if is_over {
            self.host.files.remove(self.spec.id);
            info!("the room has ended");
        }
    }

    fn build(&mut self, app: &mut App) -> Result {
        let (host, spec) = (&self.host, &self.spec);
        let folder = host.files.game_folder(spec.id)?;
        app.insert_resource(Room::new(spec.clone(), self.memory.clone(), folder))
            .add_plugins((MinimalPlugins, NetServerPlugin, OneThreadPlugin))
            .insert_resource(Time::<Fixed>::from_hz(host.options.tick_rate));
        (self.setup)(app)?;
        app.finish();
        app.cleanup();

        let world = app.world_mut();
        let step = world.resource::<Time<Fixed>>().timestep();
        world
            .resource_mut::<Time<Virtual>>()
            .set_max_delta(MAX_CATCH_UP * step);
        let mut settings = world.resource_mut::<NetServerSettings>();
        settings.max_players = spec.mode.seats.into();
        settings.max_spectators = spec.mode.watchers.into();
        listen_on(world, &host.port)?;
        // What `Startup` spawns gives way to the checkpoint.
        app.update();
        match host.files.state(spec.id)? {
            Some(state) => {
                state.restore(app.world_mut())?;
                info!(tick = state.tick(), "the room has resumed");
            }
            None => info!("the room has started"),
        }
        Ok(())
    }

    fn play(&mut self, app: &mut App) -> Ending {
        let mut door = Door::new(app.world_mut());
        let ending = self.tick_until_the_end(app, &mut door);
        match ending {
            Ending::Suspended => {
                self.finish_saving();
                self.checkpoint(app.world_mut());
            }
            Ending::ForGood(reason) => {
                Door::close(app.world_mut(), reason);
                app.update();
            }
        }
        // Lets plugins save, as they would in any app.
        app.world_mut().write_message(AppExit::Success);
        app.update();
        ending
    }

    fn tick_until_the_end(&mut self, app: &mut App, door: &mut Door) -> Ending {
        let (host, start) = (self.host.clone(), Instant::now());
        let step = app.world().resource::<Time<Fixed>>().timestep();
        let (mut frame_at, mut roll_call_at, mut checkpoint_at) = (start, start, start);
        let mut has_told_result = false;
        loop {
            // The standard channel sleeps at once, where crossbeam's spins for a tenth of a room's time.
            match self
                .orders
                .recv_timeout(frame_at.saturating_duration_since(Instant::now()))
            {
                Ok(Order::Knock(knock)) => door.knock(app.world_mut(), *knock),
                Ok(Order::Remove(strays)) => door.remove(app.world_mut(), &strays),
                Ok(Order::End) => return Ending::ForGood("the room has closed"),
                Ok(Order::Suspend) | Err(RecvTimeoutError::Disconnected) => {
                    return Ending::Suspended;
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            let now = Instant::now();
            if now < frame_at {
                continue;
            }
            let (late, tick) = (now - frame_at, app.world().resource::<Tick>().0);
            frame_at = (frame_at + step).max(now);
            app.update();
            let world = app.world_mut();
            let ticks = world.resource::<Tick>().0.saturating_sub(tick);
            let elapsed = world.resource::<Time<Real>>().delta();
            let dropped = elapsed
                .saturating_sub(MAX_CATCH_UP * step)
                .div_duration_f64(step);
            host.metrics.note_frame(ticks, dropped as u64, late);
            door.let_in_waiting(world);

            if !has_told_result && let Some(places) = world.resource::<Room>().result() {
                (has_told_result, checkpoint_at) = (true, now);
                host.report_result(MatchResult {
                    room: self.spec.id,
                    mode: self.spec.mode.name.clone(),
                    teams: self
                        .spec
                        .teams
                        .iter()
                        .cloned()
                        .zip(places.to_vec())
                        .collect(),
                });
            }
            if !world.resource::<Messages<AppExit>>().is_empty() {
                return Ending::ForGood("the game is over");
            }
            if now >= roll_call_at {
                roll_call_at = now + ROLL_CALL;
                if door.call_roll(world) {
                    checkpoint_at = now;
                }
                let room = world.resource::<Room>();
                let mut pulse = locked(&self.pulse);
                pulse.present.clone_from(&room.memory.present);
                (pulse.is_shut, pulse.frames) = (room.memory.is_shut, pulse.frames + 1);
                if !room.is_ready() && now - start > host.options.arrival_time {
                    return Ending::ForGood("a player did not arrive, so the match is off");
                }
            }
            if now >= checkpoint_at && self.saving.as_ref().is_none_or(JoinHandle::is_finished) {
                checkpoint_at = now + host.options.checkpoint_interval;
                self.finish_saving();
                self.checkpoint(world);
            }
        }
    }

    /// On a thread, as a tick cannot wait for the disk.
    fn checkpoint(&mut self, world: &mut World) {
        let (files, spec) = (self.host.files.clone(), self.spec.clone());
        let (memory, state) = (
            world.resource::<Room>().memory.clone(),
            SimState::save(world),
        );
        self.saving = thread::Builder::new()
            .spawn(move || files.save(&spec, &memory, &state))
            .ok();
    }

    fn finish_saving(&mut self) {
        if let Some(Ok(Err(error))) = self.saving.take().map(JoinHandle::join) {
            warn!(
                "the checkpoint is not written: {}",
                error.to_string().lines().next().unwrap_or_default()
            );
        }
    }
}
