//! TLS and UDP, on loopback.

use std::{
    io::{Read, Write},
    net::{SocketAddr, TcpListener, TcpStream, UdpSocket},
    path::Path,
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use bevy::prelude::*;
use playfield_core::Rng;
use playfield_net::{
    ConnectionState, KeyFolder, Password,
    prelude::*,
    testing::{LinkedApps, stepped_app},
};
use serde::{Deserialize, Serialize};
use tempfile::tempdir;

use crate::common::*;

#[derive(Component, Serialize, Deserialize, Clone)]
struct Secret(Vec<u8>);

fn secrets(app: &mut App) {
    app.replicate(Replicate::<Secret>::whole("secret"));
}

fn host(keys: &Path, address: &str) -> (LinkedApps, SocketAddr) {
    let mut apps = party(&[], default(), secrets);
    apps.server.insert_resource(KeyFolder(keys.into()));
    let bound = listen(apps.server.world_mut(), address).unwrap();
    (apps, bound)
}

/// Returns the reason if the client is refused.
fn dial(apps: &mut LinkedApps, keys: &Path, address: impl ToString, join: Join) -> Option<String> {
    let mut app = stepped_app(NetClientPlugin, |app| secrets(app.add_plugins(client)));
    connect(
        app.insert_resource(KeyFolder(keys.into())).world_mut(),
        &address.to_string(),
        join,
    )
    .unwrap();
    apps.clients.push(app);
    apps.run_until(|apps| {
        // Simulated time must not run far ahead of the threads that join.
        thread::sleep(Duration::from_millis(3));
        let newest = apps.clients.last_mut().unwrap();
        !told(newest).is_empty() || !all::<Shots>(newest).is_empty()
    });
    let reason = told(apps.clients.last().unwrap()).first().cloned();
    reason.inspect(|_| drop(apps.clients.pop()))
}

fn named(name: &str) -> Join {
    name.parse::<PlayerName>().unwrap().into()
}

#[test]
fn players_join_by_address_and_by_name_and_leave_at_once() {
    let keys = tempdir().unwrap();
    let has_ipv6 = UdpSocket::bind("[::1]:0").is_ok();
    for (bind, typed) in [
        ("127.0.0.1:0", "127.0.0.1"),
        ("localhost:0", "LOCALHOST"),
        ("[::1]:0", "[::1]"),
    ] {
        if typed == "[::1]" && !has_ipv6 {
            eprintln!("skipped IPv6, which this machine's loopback lacks");
            continue;
        }
        let (mut apps, bound) = host(keys.path(), bind);
        apps.join("Ada", |app| secrets(app.add_plugins(client)));
        assert_eq!(
            dial(
                &mut apps,
                keys.path(),
                format!("{typed}:{}", bound.port()),
                named("Bo")
            ),
            None
        );
        steer(&mut apps.clients[1]).direction = Vec3::X;
        apps.step(SECOND);
        assert!(place(&mut apps.clients[0], "Bo").x > 3.0);
        apps.clients.pop();
        apps.step(20);
        assert_eq!(names(&mut apps.clients[0]), ["Ada"]);
    }
}

#[test]
fn a_certificate_is_pinned_and_a_name_stays_with_its_key() {
    let [server_keys, other_keys, ada_keys, thief_keys] = [(); 4].map(|()| tempdir().unwrap());
    let (mut apps, address) = host(server_keys.path(), "127.0.0.1:0");
    assert_eq!(
        dial(&mut apps, ada_keys.path(), address, named("Ada")),
        None
    );
    apps.clients.clear();
    apps.step(5);
    assert!(
        dial(&mut apps, thief_keys.path(), address, named("ada"))
            .unwrap()
            .contains("belongs to another")
    );
    assert_eq!(
        dial(&mut apps, ada_keys.path(), address, named("Ada")),
        None
    );
    drop(apps);

    let (mut impostor, _) = host(other_keys.path(), &address.to_string());
    let reason = dial(&mut impostor, ada_keys.path(), address, named("Ada")).unwrap();
    let pin = reason.split_once(", delete ").unwrap().1;
    assert!(
        reason.contains("another certificate") && Path::new(pin).is_file(),
        "{reason}"
    );
    drop(impostor);
    let (mut apps, _) = host(server_keys.path(), &address.to_string());
    assert_eq!(
        dial(&mut apps, ada_keys.path(), address, named("Ada")),
        None
    );

    #[cfg(unix)]
    for file in [
        server_keys.path().join("server.pem"),
        ada_keys.path().join("player.pem"),
    ] {
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o077,
            0
        );
    }
}

/// A forwarded port, as on a router, which keeps all that passes it.
struct Forwarder {
    address: SocketAddr,
    state: Arc<Mutex<Forwarding>>,
}

#[derive(Default)]
struct Forwarding {
    seen: Vec<u8>,
    drops_udp: bool,
    /// Whether each datagram is followed by a damaged copy.
    garbles: bool,
}

impl Forwarder {
    fn to(server: SocketAddr) -> Self {
        let bind = |_| {
            let udp = UdpSocket::bind("127.0.0.1:0").ok()?;
            Some((TcpListener::bind(udp.local_addr().ok()?).ok()?, udp))
        };
        let (tcp, udp) = (0..16).find_map(bind).unwrap();
        let (address, state) = (
            udp.local_addr().unwrap(),
            Arc::<Mutex<Forwarding>>::default(),
        );
        let [for_tcp, for_udp] = [state.clone(), state.clone()];
        thread::spawn(move || {
            for near in tcp.incoming().map_while(Result::ok) {
                let far = TcpStream::connect(server).unwrap();
                for (mut from, mut to) in [
                    (near.try_clone().unwrap(), far.try_clone().unwrap()),
                    (far, near),
                ] {
                    let (state, mut buffer) = (for_tcp.clone(), [0; 4096]);
                    thread::spawn(move || {
                        while let Ok(length @ 1..) = from.read(&mut buffer) {
                            state.lock().unwrap().seen.extend(&buffer[..length]);
                            to.write_all(&buffer[..length]).ok();
                        }
                    });
                }
            }
        });
        thread::spawn(move || {
            let (mut buffer, mut client, mut rng) = ([0; 1500], server, Rng::new(1));
            while let Ok((length, from)) = udp.recv_from(&mut buffer) {
                client = if from == server { client } else { from };
                let (to, mut state) = (
                    if from == server { client } else { server },
                    for_udp.lock().unwrap(),
                );
                state.seen.extend(&buffer[..length]);
                if !state.drops_udp {
                    udp.send_to(&buffer[..length], to).ok();
                }
                if state.garbles {
                    buffer[0] = rng.next_u64() as u8;
                    udp.send_to(&buffer[..rng.range(0..=length.min(40) as i32) as usize], to)
                        .ok();
                }
            }
        });
        Self { address, state }
    }
}

fn step_slowly(apps: &mut LinkedApps, steps: u32) {
    for _ in 0..steps {
        apps.step(1);
        thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn a_forwarded_port_works_and_sees_nothing_in_the_clear() {
    let keys = tempdir().unwrap();
    let (mut apps, address) = host(keys.path(), "127.0.0.1:0");
    apps.server.insert_resource(Password::new("open sesame"));
    spawn(&mut apps, Secret(vec![0; 200]));
    let router = Forwarder::to(address);
    let join = Join {
        password: Some("open sesame".into()),
        ..named("Adalberta")
    };
    assert_eq!(dial(&mut apps, keys.path(), router.address, join), None);

    router.state.lock().unwrap().garbles = true;
    step_slowly(&mut apps, 10 * SECOND);
    assert_eq!(all::<Secret>(&mut apps.clients[0]).len(), 1);
    assert_eq!(told(&apps.clients[0]), [""; 0]);
    let seen = router.state.lock().unwrap().seen.clone();
    for clear in [&b"open sesame"[..], b"Adalberta", &[0; 100]] {
        assert!(seen.len() > 10_000 && !seen.windows(clear.len()).any(|it| it == clear));
    }
}

#[test]
fn a_broken_udp_path_is_named_at_first_and_later_survived() {
    let keys = tempdir().unwrap();
    let (mut apps, address) = host(keys.path(), "127.0.0.1:0");
    let router = Forwarder::to(address);
    let block = |is_blocked| router.state.lock().unwrap().drops_udp = is_blocked;
    block(true);
    assert!(
        dial(&mut apps, keys.path(), router.address, named("Ada"))
            .unwrap()
            .contains("open for UDP")
    );

    block(false);
    let router = Forwarder::to(address);
    assert_eq!(
        dial(&mut apps, keys.path(), router.address, named("Ada")),
        None
    );
    let ada = player(&mut apps.server, "Ada");
    router.state.lock().unwrap().drops_udp = true;
    step_slowly(&mut apps, 12 * SECOND);
    router.state.lock().unwrap().drops_udp = false;
    let state = |apps: &LinkedApps| {
        apps.clients[0]
            .world()
            .resource::<ServerConnection>()
            .state()
    };
    assert_eq!(state(&apps), ConnectionState::Rejoining);
    apps.run_until(|apps| {
        thread::sleep(Duration::from_millis(3));
        state(apps) == ConnectionState::Joined && copy(apps, 0, ada).is_some()
    });
    assert_eq!(player(&mut apps.server, "Ada"), ada);
}

#[test]
fn callers_that_stall_or_babble_keep_nobody_out() {
    let keys = tempdir().unwrap();
    let (mut apps, address) = host(keys.path(), "127.0.0.1:0");
    let _silent: Vec<_> = (0..8)
        .map(|_| TcpStream::connect(address).unwrap())
        .collect();
    TcpStream::connect(address)
        .unwrap()
        .write_all(b"GET / HTTP/1.1\r\n\r\n")
        .unwrap();
    assert_eq!(dial(&mut apps, keys.path(), address, named("Ada")), None);
}

#[test]
fn a_busy_port_a_closed_one_and_a_damaged_key_are_named() {
    let keys = tempdir().unwrap();
    let (mut apps, address) = host(keys.path(), "127.0.0.1:0");
    let error = listen(&mut World::new(), &address.to_string())
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with(&format!("cannot listen on {address}")),
        "{error}"
    );

    let closed = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let reason = dial(&mut apps, keys.path(), closed, named("Ada")).unwrap();
    assert!(
        reason.starts_with(&format!("the server at {closed} cannot be reached")),
        "{reason}"
    );

    std::fs::write(keys.path().join("player.pem"), "oops").unwrap();
    let error = connect(apps.server.world_mut(), "localhost", named("Ada"))
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("player.pem")
            && std::fs::read(keys.path().join("player.pem")).unwrap() == b"oops"
    );
}
