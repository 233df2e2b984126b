//! The hosts that are alive, and what they say of their rooms.

use std::collections::BTreeSet;

use playfield_core::Rng;
use playfield_net::PublicKey;
use serde::{Deserialize, Serialize};

use super::{Directory, HostId, HostInfo, Report, RoomId, RoomReport};
use crate::{Cause, Mode, Refusal};

/// Silence after which a host counts as dead.
const HOST_MILLIS: u64 = 6000;
/// How long a host key is taken after the last lobby that held it has gone.
const VOUCH_MILLIS: u64 = 600_000;

#[derive(Serialize, Deserialize, Clone, PartialEq)]
pub(super) struct Host {
    pub info: HostInfo,
    pub rooms: BTreeSet<RoomId>,
    heard_at: u64,
    is_draining: bool,
}

impl Host {
    fn mode(&self, name: &str) -> Option<&Mode> {
        self.info.modes.iter().find(|it| it.name == name)
    }
}

impl Directory {
    pub(super) fn register(
        &mut self,
        info: HostInfo,
        key: PublicKey,
        signature: &[u8],
    ) -> Result<(), Refusal> {
        if self.host_keys.is_empty() {
            return Err(Cause::Unavailable.because("no lobby is running yet"));
        }
        if !self.host_keys.contains_key(&key) || !key.signed(&info.signed_bytes(), signature) {
            return Err(Cause::Untrusted.because("no lobby of this fleet has this host's key"));
        }
        let rooms = self.hosts.remove(&info.id).map(|it| it.rooms);
        let host = Host {
            info,
            rooms: rooms.unwrap_or_default(),
            heard_at: self.now,
            is_draining: false,
        };
        self.hosts.insert(host.info.id, host);
        Ok(())
    }

    pub(super) fn take_report(&mut self, report: Report, rng: &mut Rng) -> Result<(), Refusal> {
        let host = (self.hosts.get_mut(&report.host))
            .ok_or_else(|| Cause::NotFound.because("the host is not registered"))?;
        (host.heard_at, host.is_draining) = (self.now, report.is_draining);
        for RoomReport {
            spec,
            present,
            is_open,
        } in report.rooms
        {
            let id = spec.id;
            if !self.rooms.contains_key(&id) {
                self.add_room(spec, report.host, rng);
            }
            if self.rooms[&id].host == report.host {
                self.edit_room(id, |room| (room.is_running, room.is_open) = (true, is_open));
                self.take_attendance(id, &present);
            }
        }
        let ended = report.ended.into_iter().map(|it| (it, true));
        for (id, has_ended) in ended.chain(report.idle.into_iter().map(|it| (it, false))) {
            let own = self.rooms.get(&id).filter(|it| it.host == report.host);
            if own.is_some_and(|it| has_ended || it.count(false) == 0) {
                self.remove_room(id);
            }
        }
        Ok(())
    }

    pub(super) fn deregister(&mut self, id: HostId) {
        for room in self.hosts.remove(&id).into_iter().flat_map(|it| it.rooms) {
            self.remove_room(room);
        }
    }

    pub(super) fn drop_silent_hosts(&mut self) {
        let now = self.now;
        self.host_keys.retain(|_, at| now - *at < VOUCH_MILLIS);
        let silent = self
            .hosts
            .values()
            .filter(|it| now - it.heard_at > HOST_MILLIS);
        for id in silent.map(|it| it.info.id).collect::<Vec<_>>() {
            self.deregister(id);
        }
    }

    pub(super) fn mode(&self, name: &str) -> Result<&Mode, Refusal> {
        // During an upgrade, a host that is on its way out may have an older idea of it.
        let offers = self
            .hosts
            .values()
            .filter_map(|it| Some((it.is_draining, it.mode(name)?)));
        let found = offers.max_by_key(|it| (!it.0, it.1.seats)).map(|it| it.1);
        found.ok_or_else(|| match &self.modes()[..] {
            [] => Cause::Unavailable.because("no room host is running"),
            modes => {
                let names: Vec<_> = modes.iter().map(|it| &*it.name).collect();
                let names = names.join(", ");
                Cause::NotFound.because(format!("there is no mode `{name:.40}`; there are {names}"))
            }
        })
    }

    /// Where a new room goes, and that host's idea of the mode, which must be one that `suits`.
    pub(super) fn host_for(
        &self,
        name: &str,
        suits: impl Fn(&Mode) -> bool,
    ) -> Result<(HostId, Mode), Refusal> {
        let able = self.hosts.values().filter_map(|host| {
            let has_space = host.rooms.len() < host.info.capacity as usize && !host.is_draining;
            Some((host, host.mode(name).filter(|it| has_space && suits(it))?))
        });
        let best = able.min_by_key(|(host, _)| match host.rooms.len() as i64 {
            rooms if host.info.packs => -rooms,
            rooms => rooms,
        });
        (best.map(|(host, mode)| (host.info.id, mode.clone())))
            .ok_or_else(|| Cause::Unavailable.because("every room host is full or shutting down"))
    }
}
