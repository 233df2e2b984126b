//! Matches from 10,000 waiting tickets.

use std::time::Instant;

use playfield::{matchmaking::directory::*, net::PlayerKey, prelude::*};
use playfield_benches::report::{Against, Report, median_ms};

const TICKETS: usize = 10_000;

/// Skills on a bell curve, a minute's spread of waits, and a third of tickets as parties.
fn tickets(team_size: u16) -> Vec<Ticket> {
    let mut rng = Rng::new(team_size.into());
    let ticket = |age| Ticket {
        skill: (0..4).map(|_| rng.range(0..=12_500)).sum(),
        size: rng.pick(&[1, 1, 1, 1, 2, 3]).min(team_size),
        reach: SkillWindow::default().after(6 * age as u64),
    };
    (0..TICKETS).rev().map(ticket).collect()
}

/// A directory in which all of them wait, and no round has run yet.
fn crowded_directory(tickets: &[Ticket]) -> Directory {
    let (mut directory, mut rng) = (Directory::default(), Rng::new(1));
    let key = PlayerKey::from_phrase("bench");
    let host = HostInfo {
        id: HostId(1),
        address: None,
        certificate: String::new(),
        capacity: u32::MAX,
        packs: false,
        modes: vec![Mode::rated("teams", 2, 5)],
    };
    let mut apply =
        |directory: &mut Directory, command| directory.apply(0, rng.next_u64(), command).unwrap();
    apply(&mut directory, Command::Vouch(key.public()));
    apply(&mut directory, host.signed_by(&key));
    let mut guests = (0..).map(|it| {
        let name = format!("p{it}").parse().unwrap();
        Guest {
            identity: Identity::of(key.public(), &name),
            name,
        }
    });
    for ticket in tickets {
        let party: Vec<_> = guests.by_ref().take(ticket.size.into()).collect();
        for member in &party[1..] {
            if directory.party_of(party[0].identity).is_none() {
                apply(&mut directory, Command::CreateParty(party[0].clone()));
            }
            let code = directory.status(party[0].identity).party.unwrap().code;
            apply(&mut directory, Command::JoinParty(member.clone(), code));
        }
        let skills = party.iter().map(|it| (it.identity, ticket.skill)).collect();
        apply(
            &mut directory,
            Command::Queue(
                party[0].clone(),
                "teams".into(),
                skills,
                SkillWindow::default(),
            ),
        );
    }
    directory
}

pub fn run(report: &Report) {
    if !report.wants("match_10k") {
        return;
    }
    for (case, teams, size) in [
        ("match_10k", 2, 5),
        ("match_10k_duels", 2, 1),
        ("match_10k_royale", 25, 4),
    ] {
        let (tickets, mut matched) = (tickets(size), 0);
        let time = median_ms(|| {
            matched = form_matches(&tickets, teams, size)
                .iter()
                .flatten()
                .map(Vec::len)
                .sum()
        });
        assert!(matched > TICKETS * 98 / 100, "{matched}");
        report.add(case, time, "ms", Against::Nothing);
    }

    // The same, with a room opened and everyone seated for each match.
    let crowded = crowded_directory(&tickets(5));
    let mut times = [(); 15].map(|()| {
        let (mut directory, start) = (crowded.clone(), Instant::now());
        directory.apply(250, 0, Command::Tick).unwrap();
        let (time, [_, rooms, seated, waiting]) = (start.elapsed(), directory.counts());
        assert!(
            seated == 10 * rooms && waiting < seated / 20,
            "{waiting} wait"
        );

        time
    });
    times.sort();
    report.add(
        "match_10k_seated",
        times[7].as_secs_f64() * 1e3,
        "ms",
        Against::Nothing,
    );
}
