//! Keeps the directory true to a host's rooms. Each report holds what differs between the two, so
//! nothing needs remembering across a lost report, an outage or a restart.

use std::{
    sync::{Arc, atomic::Ordering},
    time::{Duration, Instant},
};

use bevy::log::{error, info, warn};

use super::{Host, runner::Order};
use crate::{
    Cause, Refusal,
    directory::{Command, Report, RoomReport},
    locked,
};

/// The least time between reports, and the most.
const THROTTLE: Duration = Duration::from_millis(200);
const HEARTBEAT: Duration = Duration::from_secs(1);
/// Rounds without a frame after which a room counts as hung: half a minute. Counting rounds keeps
/// a pause of the whole process from ending every room.
const HUNG_ROUNDS: u32 = 150;

#[derive(Default)]
struct Progress {
    is_registered: bool,
    /// When the last report was taken, and whether it said that the host drains.
    told: Option<(Instant, bool)>,
}

impl Host {
    /// Returns after the first report.
    pub(super) async fn start_reporting(self: Arc<Self>) {
        let mut progress = Progress::default();
        self.round(&mut progress).await;
        let host = self.clone();
        let task = tokio::spawn(async move {
            loop {
                tokio::time::sleep(THROTTLE).await;
                host.round(&mut progress).await;
            }
        });
        *locked(&self.reporting) = Some(task);
    }

    async fn round(&self, progress: &mut Progress) {
        let fault = self.report(progress).await.err();
        match (
            std::mem::replace(&mut *locked(&self.fault), fault.clone()),
            fault,
        ) {
            (before, Some(fault)) if before.as_ref() != Some(&fault) => {
                warn!("the host is not in the directory: {fault}")
            }
            (Some(_), None) => info!("the host is in the directory"),
            _ => {}
        }
    }

    async fn report(&self, progress: &mut Progress) -> Result<(), Refusal> {
        let is_known = self.store.directory().rooms_of(self.info.id).is_some();
        if !(is_known && progress.is_registered) {
            self.store
                .submit(self.info.clone().signed_by(&self.key))
                .await?;
            *progress = Progress {
                is_registered: true,
                told: None,
            };
        }
        let report = self.differences();
        let (is_draining, idle) = (report.is_draining, report.idle.clone());
        let is_recent =
            (progress.told).is_some_and(|it| it.0.elapsed() < HEARTBEAT && it.1 == is_draining);
        if !(is_recent && report.rooms.is_empty() && report.ended.is_empty() && idle.is_empty()) {
            self.store.submit(Command::Report(report)).await?;
            progress.told = Some((Instant::now(), is_draining));
        }

        let mut rooms = locked(&self.rooms);
        let count = self
            .store
            .directory()
            .rooms_of(self.info.id)
            .map(Iterator::count);
        let count = count.ok_or_else(|| Cause::NotFound.because("the host is not registered"))?;
        rooms.retain(|&id, room| {
            let is_listed = self.store.directory().spec(self.info.id, id).is_some();
            if !is_listed && idle.contains(&id) {
                room.is_ending = true;
                room.orders.send(Order::End).ok();
            }
            self.remove_strays(room);
            // While it is listed, forgetting it would let a knock start it afresh.
            is_listed || !(room.thread.is_finished() || room.progress.1 >= HUNG_ROUNDS)
        });
        (self.is_empty).store(
            is_draining && count == 0 && rooms.is_empty(),
            Ordering::Relaxed,
        );
        Ok(())
    }

    fn differences(&self) -> Report {
        let mut rooms = locked(&self.rooms);
        let directory = self.store.directory();
        let listed = directory.rooms_of(self.info.id).into_iter().flatten();
        let ended = listed.filter(|(spec, was_running)| {
            rooms.get(&spec.id).map_or(*was_running, |it| it.is_over())
        });
        let mut report = Report {
            host: self.info.id,
            is_draining: self.is_draining.load(Ordering::Relaxed),
            rooms: Vec::new(),
            ended: ended.map(|it| it.0.id).collect(),
            idle: Vec::new(),
        };
        for (&id, room) in rooms.iter_mut() {
            let pulse = locked(&room.pulse).clone();
            let has_stood = pulse.frames == room.progress.0;
            room.progress = (
                pulse.frames,
                if has_stood { room.progress.1 + 1 } else { 0 },
            );
            if room.progress.1 == HUNG_ROUNDS && !room.is_over() {
                error!(code = %room.spec.code, "a room has hung, and is given up");
                room.is_ending = true;
                room.orders.send(Order::End).ok();
            }
            if room.is_over() {
                continue;
            }
            // Observers do not keep a room alive.
            if pulse.present.iter().any(|it| !it.1) {
                room.occupied_at = Instant::now();
            } else if report.is_draining || room.occupied_at.elapsed() >= self.options.empty_time {
                report.idle.push(id);
            }
            let truth = RoomReport {
                spec: room.spec.clone(),
                present: pulse.present,
                is_open: !pulse.is_shut && !report.is_draining,
            };
            if !directory.knows(&truth) {
                report.rooms.push(truth);
            }
        }
        report
    }
}
