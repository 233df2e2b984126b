//! Finding servers on the local network, by multicast DNS.

use std::{collections::BTreeMap, io, net::SocketAddr, time::Duration};

use bevy::prelude::*;
use mdns_sd::{IfKind, Receiver, ResolvedService, ServiceDaemon, ServiceEvent, ServiceInfo};

const SERVICE: &str = "_playfield._udp.local.";
/// How long others remember a server that has died without a word.
const LIFETIME_SECONDS: u32 = 20;
const MAX_SERVERS: usize = 256;
const MAX_TEXT: usize = 40;

/// A server on the local network. Anyone there can claim to be one, so its text is only text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LanServer {
    /// What its operator calls it, in up to 40 characters.
    pub title: String,
    /// The game that it runs.
    pub game: String,
    /// For [`open_lobby`](crate::open_lobby) or [`connect`](playfield_net::connect).
    pub address: SocketAddr,
    /// Which of the two.
    pub is_lobby: bool,
}

fn plain(text: &str) -> String {
    text.chars()
        .filter(|it| !it.is_control())
        .take(MAX_TEXT)
        .collect()
}

impl LanServer {
    /// Tells the network that its address is on, or all if that is unspecified, until the result is
    /// dropped. A server on loopback tells nobody.
    pub fn announce(&self) -> io::Result<LanAnnouncement> {
        let ip = self.address.ip();
        if ip.is_loopback() {
            return Ok(LanAnnouncement(None));
        }
        let kind = if self.is_lobby { "lobby" } else { "server" };
        let (title, game) = (plain(&self.title), plain(&self.game));
        let facts = [("title", &*title), ("game", &game), ("kind", kind)];
        let name = format!(
            "playfield-{:016x}",
            std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ())
        );
        let start = || {
            let host = format!("{name}.local.");
            let mut info =
                ServiceInfo::new(SERVICE, &name, &host, (), self.address.port(), &facts[..])?
                    .enable_addr_auto();
            info.set_host_ttl(LIFETIME_SECONDS)?;
            info.set_other_ttl(LIFETIME_SECONDS)?;
            info.set_interfaces(vec![match ip {
                _ if !ip.is_unspecified() => IfKind::Addr(ip),
                _ if ip.is_ipv4() => IfKind::IPv4,
                _ => IfKind::All,
            }]);
            let daemon = Daemon::start()?;
            let name = info.get_fullname().to_owned();
            daemon.0.register(info)?;
            Ok::<_, mdns_sd::Error>(LanAnnouncement(Some((daemon, name))))
        };
        start().map_err(io::Error::other)
    }

    fn read(service: &ResolvedService) -> Option<Self> {
        // An IPv6 address of the link would need its zone.
        let addresses = service.get_addresses().iter().map(|it| it.to_ip_addr());
        let usable = addresses
            .filter(|it| !matches!(it, std::net::IpAddr::V6(it) if it.is_unicast_link_local()));
        let text = |name| service.get_property_val_str(name).map(plain);
        Some(Self {
            title: text("title")?,
            game: text("game")?,
            address: (usable.min()?, service.get_port()).into(),
            is_lobby: text("kind")? == "lobby",
        })
    }
}

struct Daemon(ServiceDaemon);

impl Daemon {
    fn start() -> mdns_sd::Result<Self> {
        let daemon = Self(ServiceDaemon::new()?);
        (daemon.0).disable_interface(vec![IfKind::LoopbackV4, IfKind::LoopbackV6])?;
        Ok(daemon)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.0.shutdown().ok();
    }
}

/// Keeps a [`LanServer`] announced.
#[derive(Resource)]
pub struct LanAnnouncement(Option<(Daemon, String)>);

impl Drop for LanAnnouncement {
    fn drop(&mut self) {
        // The process may be about to end.
        let goodbye = self
            .0
            .as_ref()
            .and_then(|(daemon, name)| daemon.0.unregister(name).ok());
        goodbye.map(|it| it.recv_timeout(Duration::from_millis(200)));
    }
}

/// Looks for servers on the local network, on a thread, until it is dropped.
#[derive(Resource)]
pub struct LanSearch {
    events: Receiver<ServiceEvent>,
    found: BTreeMap<String, LanServer>,
    _daemon: Daemon,
}

impl LanSearch {
    /// Starts asking.
    pub fn start() -> io::Result<Self> {
        let daemon = Daemon::start().map_err(io::Error::other)?;
        Ok(Self {
            events: daemon.0.browse(SERVICE).map_err(io::Error::other)?,
            found: default(),
            _daemon: daemon,
        })
    }

    /// Those that are there now, up to 256. It does not block.
    pub fn servers(&mut self) -> impl Iterator<Item = &LanServer> {
        for event in self.events.try_iter() {
            match event {
                ServiceEvent::ServiceResolved(service) if self.found.len() < MAX_SERVERS => {
                    self.found
                        .extend(LanServer::read(&service).map(|it| (service.fullname, it)));
                }
                ServiceEvent::ServiceRemoved(_, name) => _ = self.found.remove(&name),
                _ => {}
            }
        }
        self.found.values()
    }
}
