//! A room host: it runs rooms on threads, and lets in those whom the directory has seated.

pub(crate) mod agones;
mod checkpoint;
mod door;
mod options;
mod reporter;
mod room;
mod runner;

use std::{
    collections::{BTreeMap, btree_map::Entry},
    fs::File,
    path::Path,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use bevy::log::{error, info};
use playfield_net::{
    PlayerKey,
    hosting::{Answer, Application, SharedPort},
};
use tokio::sync::{mpsc, oneshot};

use self::{
    checkpoint::{Files, Memory},
    door::Knock,
    options::Setup,
    runner::{Order, Pulse, Runner},
};
pub use self::{
    options::HostOptions,
    room::{ResultError, Room},
};
use crate::{
    NodeError, Refusal,
    directory::{Command, Guest, HostId, HostInfo, Identity, RoomId, RoomSpec, short_hash},
    locked,
    metrics::Metrics,
    node::claim_folder,
    store::{MatchResult, Store},
};

const RESULT_RETRY: Duration = Duration::from_secs(1);
/// How long a host that stops waits for its rooms to save.
const STOP_TIME: Duration = Duration::from_secs(20);
const ENDED: &str = "the room has ended";

pub(crate) struct Host {
    info: HostInfo,
    key: PlayerKey,
    options: HostOptions,
    store: Arc<Store>,
    port: SharedPort,
    files: Files,
    metrics: Metrics,
    rooms: Mutex<BTreeMap<RoomId, Running>>,
    results: mpsc::UnboundedSender<MatchResult>,
    /// Results that have yet to count.
    backlog: AtomicU64,
    is_draining: AtomicBool,
    /// Once it has drained.
    is_empty: AtomicBool,
    /// Why the last report was not taken.
    fault: Mutex<Option<Refusal>>,
    reporting: Mutex<Option<tokio::task::JoinHandle<()>>>,
    _claim: File,
}

struct Running {
    spec: RoomSpec,
    orders: std::sync::mpsc::Sender<Order>,
    pulse: Arc<Mutex<Pulse>>,
    thread: JoinHandle<()>,
    /// It has been told to end, or has hung.
    is_ending: bool,
    occupied_at: Instant,
    /// Its count of frames, and for how many reports that has stood still.
    progress: (u64, u32),
}

impl Running {
    fn is_over(&self) -> bool {
        self.is_ending || self.thread.is_finished()
    }
}

impl Host {
    /// Resumes the rooms in `folder`, and reports from now on.
    pub async fn start(
        options: HostOptions,
        folder: &Path,
        (certificate, key): (String, PlayerKey),
        port: SharedPort,
        store: Arc<Store>,
        metrics: Metrics,
    ) -> Result<Arc<Self>, NodeError> {
        let claim = claim_folder(folder)?;
        let info = HostInfo {
            id: HostId(short_hash(
                format!("{certificate} {:?}", options.public_address).as_bytes(),
            )),
            address: options.public_address.clone(),
            certificate,
            capacity: options.max_rooms,
            packs: options.agones_port.is_some(),
            modes: options.modes.iter().map(|it| it.0.clone()).collect(),
        };
        let (results, unrated) = mpsc::unbounded_channel();
        let host = Arc::new(Self {
            info,
            key,
            options,
            store,
            port,
            files: Files(folder.into()),
            metrics,
            rooms: Mutex::default(),
            results,
            backlog: AtomicU64::new(0),
            is_draining: AtomicBool::new(false),
            is_empty: AtomicBool::new(false),
            fault: Mutex::default(),
            reporting: Mutex::default(),
            _claim: claim,
        });
        host.files
            .results()
            .into_iter()
            .for_each(|it| host.queue_result(it));
        for (spec, memory) in host.files.rooms() {
            match host.spawn(spec.clone(), memory) {
                Ok(room) => _ = locked(&host.rooms).insert(spec.id, room),
                Err(error) => error!(code = %spec.code, "a room cannot resume: {error}"),
            }
        }
        host.clone().start_reporting().await;
        tokio::spawn(host.clone().rate_results(unrated));
        Ok(host)
    }

    fn spawn(self: &Arc<Self>, spec: RoomSpec, memory: Memory) -> Result<Running, String> {
        let offered = self
            .options
            .modes
            .iter()
            .find(|it| it.0.name == spec.mode.name);
        let (_, setup) =
            offered.ok_or_else(|| format!("the host has no mode `{}`", spec.mode.name))?;
        let (orders, inbox) = std::sync::mpsc::channel();
        let pulse = Arc::new(Mutex::new(Pulse {
            present: memory.present.clone(),
            is_shut: memory.is_shut,
            frames: 0,
        }));
        let runner = Runner {
            host: self.clone(),
            spec: spec.clone(),
            memory,
            setup: setup.clone(),
            orders: inbox,
            pulse: pulse.clone(),
            saving: None,
        };
        let thread = thread::Builder::new().name(format!("room {}", spec.code));
        let thread = thread.spawn(|| runner.run());
        Ok(Running {
            spec,
            orders,
            pulse,
            thread: thread.map_err(|error| format!("the host cannot start a room: {error}"))?,
            is_ending: false,
            occupied_at: Instant::now(),
            progress: (0, 0),
        })
    }

    /// Answers a request to join, starting its room if this is the first.
    pub async fn admit(self: &Arc<Self>, application: Application) -> Answer {
        let id = application.token().and_then(|it| it.parse().ok());
        let id: RoomId = id.ok_or("this server has many rooms; join through its lobby")?;
        let name = application.name().clone();
        let identity = Identity::of(application.key(), &name);
        let role = || self.store.directory().role(identity, id);

        let present = locked(&self.rooms)
            .get(&id)
            .map(|it| locked(&it.pulse).present.clone());
        let earlier = present.into_iter().flatten().find(|it| it.0 == identity);
        let watches = match (earlier, role()) {
            // Someone who is coming back needs no store, which may be down.
            (Some((_, watches)), role) if role.is_none_or(|it| it == watches) => watches,
            _ => {
                let arrival = self.store.submit(Command::Arrive(identity, id)).await;
                arrival.map_err(|it| it.message)?;
                role().ok_or(ENDED)?
            }
        };

        let (reply, answer) = oneshot::channel();
        let guest = Guest { identity, name };
        self.send_knock(
            id,
            Knock {
                application,
                guest,
                watches,
                reply,
            },
        )?;
        answer.await.map_err(|_| ENDED)?
    }

    fn send_knock(self: &Arc<Self>, id: RoomId, knock: Knock) -> Result<(), String> {
        let mut rooms = locked(&self.rooms);
        let room = match rooms.entry(id) {
            Entry::Occupied(it) => it.into_mut(),
            Entry::Vacant(it) => {
                let spec = self.store.directory().spec(self.info.id, id).cloned();
                it.insert(self.spawn(spec.ok_or(ENDED)?, Memory::default())?)
            }
        };
        // The place may be one that another has just given up.
        self.remove_strays(room);
        room.occupied_at = Instant::now();
        (room.orders.send(Order::Knock(knock.into()))).map_err(|_| ENDED.into())
    }

    fn remove_strays(&self, room: &Running) {
        let mut strays = locked(&room.pulse).present.clone();
        let directory = self.store.directory();
        strays.retain(|&(player, watches)| directory.is_stray(player, watches, room.spec.id));
        if !strays.is_empty() {
            room.orders.send(Order::Remove(strays)).ok();
        }
    }

    /// From a room. It is on disk first, so that no crash can lose it.
    fn report_result(&self, result: MatchResult) {
        if let Err(error) = self.files.keep_result(&result) {
            error!("the result would be lost in a crash: {error}");
        }
        self.queue_result(result);
    }

    fn queue_result(&self, result: MatchResult) {
        self.backlog.fetch_add(1, Ordering::Relaxed);
        self.results.send(result).ok();
    }

    async fn rate_results(self: Arc<Self>, mut unrated: mpsc::UnboundedReceiver<MatchResult>) {
        while let Some(result) = unrated.recv().await {
            let Ok(is_new) = self.store.rate(&result).await else {
                // To the back, so that one that cannot be rated holds up no other.
                self.results.send(result).ok();
                tokio::time::sleep(RESULT_RETRY).await;
                continue;
            };
            self.files.forget_result(result.room);
            self.backlog.fetch_sub(1, Ordering::Relaxed);
            if is_new {
                self.metrics.results.inc();
                info!(mode = result.mode, room = %result.room, "rated a match");
            }
        }
    }

    pub fn check(&self) -> Result<(), Refusal> {
        locked(&self.fault).clone().map_or(Ok(()), Err)
    }

    /// Its rooms that are running, and the players and observers in them.
    pub fn counts(&self) -> [usize; 2] {
        let rooms = locked(&self.rooms);
        let running = rooms.values().filter(|it| !it.is_over());
        let people: Vec<_> = running.map(|it| locked(&it.pulse).present.len()).collect();
        [people.len(), people.iter().sum()]
    }

    /// Takes no new rooms or players from now on.
    pub fn drain(&self) {
        if !self.is_draining.swap(true, Ordering::Relaxed) {
            info!(rooms = self.counts()[0], "draining");
        }
    }

    /// Whether it is draining, and has no room or result left.
    pub fn has_drained(&self) -> bool {
        self.is_empty.load(Ordering::Relaxed) && self.backlog.load(Ordering::Relaxed) == 0
    }

    /// Has every room write a checkpoint and stop.
    pub async fn suspend(&self) {
        locked(&self.reporting).take().inspect(|it| it.abort());
        let until = Instant::now() + STOP_TIME;
        while Instant::now() < until && !self.has_stopped() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        // If this fails, the directory drops the host by itself.
        let farewell = self.store.submit(Command::Deregister(self.info.id));
        farewell.await.ok();
    }

    fn has_stopped(&self) -> bool {
        let rooms = locked(&self.rooms);
        let live: Vec<_> = rooms
            .values()
            .filter(|it| !it.thread.is_finished())
            .collect();
        live.iter()
            .for_each(|it| _ = it.orders.send(Order::Suspend));
        live.is_empty()
    }
}
