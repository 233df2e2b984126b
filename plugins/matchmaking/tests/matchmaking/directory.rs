//! The directory alone, with time passed by hand.

use std::collections::BTreeMap;

use playfield_core::Rng;
use playfield_matchmaking::{Cause, Mode, NewRoom, Refusal, directory::*};
use playfield_net::PlayerKey;

use crate::common::assert_refused;

struct Rig {
    directory: Directory,
    rng: Rng,
    key: PlayerKey,
}

fn guest(number: i32) -> Guest {
    Guest {
        identity: Identity(number as u128),
        name: format!("p{number}").parse().unwrap(),
    }
}

fn host(id: u64, packs: bool) -> HostInfo {
    HostInfo {
        id: HostId(id),
        address: Some(format!("host{id}:1")),
        certificate: String::new(),
        capacity: 6,
        packs,
        modes: vec![
            Mode::casual("four", 4),
            Mode::rated("duel", 2, 1),
            Mode::rated("doubles", 2, 2),
        ],
    }
}

fn report(host: u64) -> Report {
    Report {
        host: HostId(host),
        is_draining: false,
        rooms: vec![],
        ended: vec![],
        idle: vec![],
    }
}

impl Rig {
    fn new(packs: bool) -> Self {
        let key = PlayerKey::from_phrase("fleet");
        let mut rig = Self {
            directory: Directory::new([0; 32]),
            rng: Rng::new(1),
            key,
        };
        rig.apply(Command::Vouch(rig.key.public())).unwrap();
        for id in [1, 2] {
            rig.apply(host(id, packs).signed_by(&rig.key)).unwrap();
        }
        rig
    }

    fn apply(&mut self, command: Command) -> Result<(), Refusal> {
        self.directory.apply(0, self.rng.next_u64(), command)
    }

    /// With both hosts and these players in touch.
    fn pass(&mut self, seconds: u32, awake: &[i32]) {
        for _ in 0..seconds {
            for (millis, host) in [(1000, 1), (0, 2)] {
                let beat = Command::Report(report(host));
                self.directory
                    .apply(millis, self.rng.next_u64(), beat)
                    .unwrap();
            }
            awake
                .iter()
                .for_each(|&it| self.apply(Command::StillHere(guest(it).identity)).unwrap());
        }
    }

    fn quick(&mut self, player: i32) -> RoomId {
        self.apply(Command::QuickJoin(guest(player).identity, "four".into()))
            .unwrap();
        self.room_of(player).unwrap()
    }

    fn room_of(&self, player: i32) -> Option<RoomId> {
        Some(
            self.directory
                .seat_of(guest(player).identity)?
                .token
                .parse()
                .unwrap(),
        )
    }

    fn attend(&mut self, present: &[i32]) {
        let spec = self
            .directory
            .rooms_of(HostId(1))
            .unwrap()
            .next()
            .unwrap()
            .0
            .clone();
        let present = present
            .iter()
            .map(|&it| (guest(it).identity, false))
            .collect();
        let rooms = vec![RoomReport {
            spec,
            present,
            is_open: true,
        }];
        self.apply(Command::Report(Report { rooms, ..report(1) }))
            .unwrap();
    }

    fn queue(&mut self, player: i32, mu: i32) {
        let skills = vec![(guest(player).identity, mu * 1000)];
        self.apply(Command::Queue(
            guest(player),
            "duel".into(),
            skills,
            SkillWindow::default(),
        ))
        .unwrap();
    }
}

#[test]
fn a_seat_lapses_unless_its_player_arrives() {
    let mut rig = Rig::new(false);
    let room = [1, 2, 3].map(|it| rig.quick(it))[0];
    rig.attend(&[1]);
    rig.pass(14, &[]);
    rig.apply(Command::Arrive(guest(2).identity, room)).unwrap();
    assert!(rig.room_of(3).is_some());
    rig.pass(1, &[]);
    assert_eq!(
        [1, 2, 3].map(|it| rig.room_of(it).is_some()),
        [true, true, false]
    );
    assert_refused(
        rig.apply(Command::Arrive(guest(3).identity, room)),
        Cause::NotAllowed,
        "no seat",
    );

    // Asking again just after leaving, before the host has said so.
    rig.quick(1);
    rig.attend(&[2]);
    assert_eq!(rig.room_of(1), Some(room));
    rig.attend(&[]);
    assert_eq!(rig.room_of(2), None);
}

#[test]
fn an_idle_room_stays_for_someone_on_their_way() {
    let mut rig = Rig::new(false);
    let room = rig.quick(1);
    rig.attend(&[]);
    let idle = Command::Report(Report {
        idle: vec![room],
        ..report(1)
    });
    rig.apply(idle.clone()).unwrap();
    assert_eq!(rig.directory.list(None, 0, 9).total, 1);
    rig.pass(15, &[]);
    rig.apply(idle).unwrap();
    assert_eq!(rig.directory.list(None, 0, 9).total, 0);
}

#[test]
fn rooms_are_spread_or_packed_and_a_draining_host_gets_none() {
    for (packs, expected) in [(false, [2, 2]), (true, [4, 0])] {
        let mut rig = Rig::new(packs);
        (0..16).for_each(|it| _ = rig.quick(it));
        let counts =
            |rig: &Rig| [1, 2].map(|it| rig.directory.rooms_of(HostId(it)).unwrap().count());
        assert_eq!(counts(&rig), expected);
        rig.apply(Command::Report(Report {
            is_draining: true,
            ..report(1)
        }))
        .unwrap();
        let joins =
            (16..99).map(|it| rig.apply(Command::QuickJoin(guest(it).identity, "four".into())));
        assert_refused(
            joins.collect::<Result<(), _>>(),
            Cause::Unavailable,
            "full or shutting down",
        );
        assert_eq!(counts(&rig), [expected[0], 6]);
    }
}

#[test]
fn hosts_may_differ_in_the_size_of_a_mode() {
    let mut rig = Rig::new(false);
    let modes = vec![Mode::casual("four", 2)];
    rig.apply(
        HostInfo {
            modes,
            ..host(2, false)
        }
        .signed_by(&rig.key),
    )
    .unwrap();
    (0..36).for_each(|it| _ = rig.quick(it));
    assert_eq!(rig.directory.counts(), [2, 12, 36, 0]);
}

#[test]
fn only_a_host_with_the_key_registers_or_speaks_for_a_room() {
    let mut rig = Rig::new(false);
    let stranger = host(3, false).signed_by(&PlayerKey::from_phrase("other"));
    let Command::Register(info, _, signature) = stranger.clone() else {
        unreachable!()
    };
    for command in [
        stranger,
        Command::Register(info, rig.key.public(), signature),
    ] {
        assert_refused(rig.apply(command), Cause::Untrusted, "key");
    }
    let ended = vec![rig.quick(1)];
    assert!(
        rig.apply(Command::Report(Report {
            ended: ended.clone(),
            ..report(3)
        }))
        .is_err()
    );
    rig.apply(Command::Report(Report { ended, ..report(2) }))
        .unwrap();
    assert!(rig.room_of(1).is_some());
}

#[test]
fn an_outage_of_the_store_ages_nothing_but_silence_does() {
    let mut rig = Rig::new(false);
    rig.quick(1);
    rig.directory.apply(3_600_000, 0, Command::Tick).unwrap();
    assert_eq!(rig.directory.counts(), [2, 1, 1, 0]);
    (0..6).for_each(|_| rig.directory.apply(1000, 0, Command::Tick).unwrap());
    assert_eq!(rig.directory.counts(), [0; 4]);
}

#[test]
fn the_window_widens_and_the_silent_leave_the_queue() {
    let mut rig = Rig::new(false);
    [(1, 25), (2, 37), (3, 50)]
        .into_iter()
        .for_each(|(it, mu)| rig.queue(it, mu));
    rig.pass(19, &[1, 2]);
    assert_eq!((rig.room_of(1), rig.directory.counts()[3]), (None, 2));
    // Asking again keeps the time already waited: 2 + 20 / 2 reaches 12.
    rig.queue(1, 25);
    rig.queue(2, 37);
    rig.pass(1, &[1, 2]);
    assert!(rig.room_of(1).is_some() && rig.room_of(1) == rig.room_of(2));
}

const PLAYERS: i32 = 40;

fn random_command(rig: &mut Rig) -> Command {
    let Rig {
        directory,
        rng,
        key,
    } = rig;
    let (one, other) = (
        guest(rng.range(1..=PLAYERS)),
        guest(rng.range(1..=PLAYERS)).identity,
    );
    let (player, theirs, id) = (
        one.identity,
        directory.status(other),
        rng.range(1..=2) as u64,
    );
    match (
        rng.range(0..=19),
        theirs.seat.map(|it| it.room.code),
        theirs.party,
    ) {
        (0 | 1, Some(code), _) => Command::Join(player, code),
        (2, Some(code), _) => Command::Watch(player, code),
        (3 | 4, _, Some(party)) => Command::JoinParty(one, party.code),
        (5, ..) => Command::CreateParty(one),
        (6 | 7, ..) => Command::LeaveParty(player),
        (8, ..) => Command::GiveUpSeat(player),
        (9, ..) => {
            let room = NewRoom {
                mode: "four".into(),
                title: String::new(),
                private: rng.chance(0.5),
            };
            Command::Create(
                player,
                room,
                vec![Quota {
                    owner: id,
                    rooms: 3,
                }],
            )
        }
        (10..=12, ..) => {
            let party = directory
                .party_of(player)
                .map_or(vec![one.clone()], Vec::from);
            let skills = party
                .iter()
                .map(|it| (it.identity, rng.range(0..=4000)))
                .collect();
            Command::Queue(
                one,
                rng.pick(&["duel", "doubles"]).into(),
                skills,
                SkillWindow::default(),
            )
        }
        (13..=15, ..) => {
            let Some(rooms) = directory.rooms_of(HostId(id)) else {
                return host(id, false).signed_by(key);
            };
            let mut report = report(id);
            for (spec, _) in rooms {
                // Even a host that claims more players than fit cannot overfill the directory.
                let present = (1..=PLAYERS).map(|it| (guest(it).identity, false));
                let present = present.filter(|it| {
                    rng.chance(if directory.role(it.0, spec.id).is_some() {
                        0.7
                    } else {
                        0.05
                    })
                });
                let present = present.collect();
                report.rooms.push(RoomReport {
                    spec: spec.clone(),
                    present,
                    is_open: rng.chance(0.9),
                });
                report.ended.extend(rng.chance(0.1).then_some(spec.id));
                report.idle.push(spec.id);
            }
            Command::Report(report)
        }
        _ => Command::QuickJoin(player, "four".into()),
    }
}

#[test]
fn no_mix_of_commands_overfills_or_double_seats_and_copies_agree() {
    for seed in 0..4 {
        let mut rig = Rig {
            rng: Rng::new(seed),
            ..Rig::new(false)
        };
        let (mut copy, mut rated) = (rig.directory.clone(), 0);
        for step in 0..1500 {
            let command = random_command(&mut rig);
            let (millis, seed) = (rig.rng.range(0..=250) as u64, rig.rng.next_u64());
            assert_eq!(
                copy.apply(millis, seed, command.clone()),
                rig.directory.apply(millis, seed, command)
            );
            if step % 100 == 0 {
                assert!(copy == rig.directory);
                // As from a snapshot, with its hash maps in another order.
                copy = postcard::from_bytes(&postcard::to_stdvec(&copy).unwrap()).unwrap();
            }
            let (mut rooms, mut queued) = (BTreeMap::new(), 0);
            for status in (1..=PLAYERS).map(|it| rig.directory.status(guest(it).identity)) {
                queued += usize::from(status.queue.is_some());
                let Some(seat) = status.seat else { continue };
                rated += u32::from(seat.team.is_some());
                rooms.entry(seat.token).or_insert((seat.room, [0, 0])).1
                    [usize::from(seat.watch)] += 1;
            }
            for (room, counted) in rooms.values() {
                assert!([room.players, room.watchers] == *counted && room.players <= room.seats);
            }
            let listed = rig.directory.list(None, 0, 99).rooms;
            assert!(listed.is_sorted_by_key(|it| (!it.open, it.seats - it.players)));
            let seated = rooms
                .values()
                .map(|it| usize::from(it.1[0] + it.1[1]))
                .sum();
            assert_eq!(rig.directory.counts()[2..], [seated, queued]);
        }
        assert!(rated > 0);
    }
}
