//! Two players at one chest and one table, over links that lag and break, on a server that crashes.

use std::collections::{BTreeMap, VecDeque};

use playfield_core::Rng;
use playfield_sim::{
    ledger::{Contents, Forecast},
    prelude::*,
};

use crate::{give, ledger_of};

/// Two cursors and two packs, and then what both reach.
const KINDS: [&str; 7] = [
    "cursor", "cursor", "pack", "pack", "pack", "grid", "firebox",
];
/// In sticks, which every recipe conserves.
const WORTH: [(&str, u64); 5] = [
    ("log", 8),
    ("planks", 2),
    ("stick", 1),
    ("table", 8),
    ("axe", 8),
];

type News = (u64, Vec<(ContainerId, Option<Contents>)>);

fn worth(ledger: &Ledger) -> u64 {
    WORTH
        .iter()
        .map(|(key, each)| each * ledger.total(ledger.catalog().item(key).unwrap()))
        .sum()
}

struct Player {
    number: u64,
    forecast: Forecast,
    up: VecDeque<SlotClick>,
    down: VecDeque<News>,
    judged: u64,
}

impl Player {
    fn connect(number: u64, server: &Ledger) -> Self {
        let forecast = Forecast::new(server.catalog().clone(), ContainerId(number).slot(0));
        let mut player = Self {
            number,
            forecast,
            up: [].into(),
            down: [].into(),
            judged: 0,
        };
        player.tell(server, &player.reach());
        player
    }

    fn reach(&self) -> [ContainerId; 5] {
        [self.number, self.number + 2, 4, 5, 6].map(ContainerId)
    }

    fn tell(&mut self, server: &Ledger, changed: &[ContainerId]) {
        let seen = self.reach().into_iter().filter(|it| changed.contains(it));
        self.down.push_back((
            self.judged,
            seen.map(|it| (it, server.contents(it))).collect(),
        ));
    }

    fn listen(&mut self) {
        if let Some((judged, news)) = self.down.pop_front() {
            self.forecast.hear(judged, news).unwrap();
        }
    }

    fn any_click(&self, rng: &mut Rng) -> SlotClick {
        let (one, other) = (rng.pick(&self.reach()), rng.pick(&self.reach()));
        let slot = one.slot(rng.pick(&[0, 0, 1, 3, 4, 9]));
        let grid = ContainerId(5);
        rng.pick(&[
            SlotClick::Primary(slot),
            SlotClick::Secondary(slot),
            SlotClick::Send(slot, other),
            SlotClick::Send(grid.slot(slot.index), other),
            SlotClick::Craft(grid),
            SlotClick::CraftAll(one, other),
        ])
    }
}

struct Server {
    ledger: Ledger,
    unsaved: Vec<ContainerId>,
    disk: BTreeMap<ContainerId, Vec<u8>>,
}

impl Server {
    fn judge(&mut self, players: &mut [Player], who: usize) {
        let Some(click) = players[who].up.pop_front() else {
            return;
        };
        self.ledger
            .transact(|it| it.click(ContainerId(who as u64).slot(0), click))
            .ok();
        players[who].judged += 1;
        let changed = Vec::from_iter(self.ledger.take_changed());
        players
            .iter_mut()
            .for_each(|it| it.tell(&self.ledger, &changed));
        self.unsaved.extend(changed);
    }

    fn save(&mut self) {
        for id in self.unsaved.drain(..) {
            self.disk.insert(
                id,
                postcard::to_stdvec(&self.ledger.record(id).unwrap()).unwrap(),
            );
        }
    }

    fn crash(&mut self) {
        (self.ledger, self.unsaved) = (ledger_of(&[]), Vec::new());
        for (&id, bytes) in &self.disk {
            self.ledger
                .load(id, &postcard::from_bytes(bytes).unwrap())
                .unwrap();
        }
    }
}

#[test]
fn no_mix_of_clicks_disconnects_and_crashes_creates_or_loses_an_item() {
    let mut crafted = 0;
    for seed in 0..40 {
        let (mut rng, mut ledger) = (Rng::new(seed), ledger_of(&KINDS));
        for (into, key, count) in [
            (2, "log", 30),
            (3, "planks", 70),
            (4, "stick", 9),
            (4, "axe", 1),
        ] {
            give(&mut ledger, ContainerId(into), key, count);
        }
        let (start, unsaved) = (worth(&ledger), Vec::from_iter(ledger.take_changed()));
        let mut server = Server {
            ledger,
            unsaved,
            disk: BTreeMap::new(),
        };
        server.save();
        let mut players = [0, 1].map(|it| Player::connect(it, &server.ledger));
        for _ in 0..1500 {
            let who = rng.range(0..=1) as usize;
            let player = &mut players[who];
            match rng.range(0..=199) {
                0 => {
                    server.crash();
                    players = [0, 1].map(|it| Player::connect(it, &server.ledger));
                }
                1 | 2 => *player = Player::connect(player.number, &server.ledger),
                3..=9 => server.save(),
                10..=54 => server.judge(&mut players, who),
                55..=129 => player.listen(),
                _ => {
                    let click = player.any_click(&mut rng);
                    player
                        .up
                        .extend(player.forecast.click(click).ok().map(|()| click));
                }
            }
            assert_eq!(worth(&server.ledger), start, "seed {seed}");
        }
        for who in [0, 1] {
            while !players[who].up.is_empty() {
                server.judge(&mut players, who);
            }
        }
        for player in &mut players {
            while !player.down.is_empty() {
                player.listen();
            }
            assert_eq!(player.forecast.pending(), 0);
            for id in player.reach() {
                assert_eq!(
                    player.forecast.shown().slots(id),
                    server.ledger.slots(id),
                    "seed {seed}"
                );
            }
        }
        crafted += 30
            - server
                .ledger
                .total(server.ledger.catalog().item("log").unwrap());
    }
    assert!(crafted > 40, "{crafted}");
}
