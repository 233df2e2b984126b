//! How much one player or one address may ask.

use std::{
    collections::HashMap,
    hash::Hash,
    net::IpAddr,
    sync::Mutex,
    time::{Duration, Instant},
};

use crate::{
    directory::{Identity, SkillWindow},
    locked,
};

/// A lobby's limits and its queue's patience. Each lobby counts all but rooms for itself.
#[derive(Debug, Clone, PartialEq)]
pub struct LobbyOptions {
    /// Default 10 a second, 50 at once.
    pub player_requests: Rate,
    /// Codes of no room or party, from one address. Default one in 6 seconds, 10 at once.
    pub wrong_codes: Rate,
    /// Open rooms that one key has made. Default 3.
    pub rooms_per_key: u16,
    /// Open rooms made from one address other than loopback. Default 16.
    pub rooms_per_address: u16,
    /// Players with a seat, a party or a ticket, from one address other than loopback. Default 64.
    pub players_per_address: u32,
    /// How far apart in skill the players of a rated match may be.
    pub window: SkillWindow,
}

impl Default for LobbyOptions {
    fn default() -> Self {
        let rate = |millis, burst| Rate {
            every: Duration::from_millis(millis),
            burst,
        };
        Self {
            player_requests: rate(100, 50),

            wrong_codes: rate(6000, 10),
            rooms_per_key: 3,
            rooms_per_address: 16,
            players_per_address: 64,
            window: SkillWindow::default(),
        }
    }
}

/// How often something may happen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rate {
    /// Once in this time, in the long run.
    pub every: Duration,
    /// So many times at once, after a rest.
    pub burst: u32,
}

pub(crate) struct Limiter<K> {
    rate: Rate,
    start: Instant,
    /// When each will have rested, and the count at which the rested are next forgotten.
    debts: Mutex<(HashMap<K, Duration>, usize)>,
}

impl<K: Hash + Eq> Limiter<K> {
    pub fn new(rate: Rate) -> Self {
        Self {
            rate,
            start: Instant::now(),
            debts: Mutex::default(),
        }
    }

    pub fn take(&self, key: K) -> bool {
        self.allows(key, true)
    }

    /// Whether `key` may have a turn now, which is counted only if it `costs`.
    pub fn allows(&self, key: K, costs: bool) -> bool {
        self.allows_at(self.start.elapsed(), key, costs)
    }

    fn allows_at(&self, now: Duration, key: K, costs: bool) -> bool {
        let (debts, crowd) = &mut *locked(&self.debts);
        if debts.len() > *crowd {
            debts.retain(|_, rested| *rested > now);
            *crowd = 1024.max(2 * debts.len());
        }
        let rested = debts.entry(key).or_default();
        let after = now.max(*rested).saturating_add(self.rate.every);
        let is_allowed = after - now <= self.rate.every.saturating_mul(self.rate.burst);
        if is_allowed && costs {
            *rested = after;
        }
        is_allowed
    }
}

/// Longer than a request can be on its way to the directory.
const IN_FLIGHT: Duration = Duration::from_secs(3);

/// Who has come from each address and when they last asked, and the count of addresses at which
/// those who have gone are next forgotten.
#[derive(Default)]
pub(super) struct Crowds(Mutex<(HashMap<IpAddr, HashMap<Identity, Instant>>, usize)>);

impl Crowds {
    pub fn admit(
        &self,
        source: IpAddr,
        player: Identity,
        limit: u32,
        is_here: impl Fn(Identity) -> bool,
    ) -> bool {
        let thin = |crowd: &mut HashMap<Identity, Instant>| {
            crowd.retain(|&it, asked_at| asked_at.elapsed() < IN_FLIGHT || is_here(it));
            !crowd.is_empty()
        };
        let (crowds, many) = &mut *locked(&self.0);
        if crowds.len() > *many {
            crowds.retain(|_, it| thin(it));
            *many = 1024.max(2 * crowds.len());
        }
        let crowd = crowds.entry(source).or_default();
        if crowd.len() >= limit as usize {
            thin(crowd);
        }
        let has_space = crowd.len() < limit as usize || crowd.contains_key(&player);
        has_space
            .then(|| crowd.insert(player, Instant::now()))
            .is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_followed_by_the_steady_rate_and_the_rested_are_forgotten() {
        let limiter = Limiter::new(Rate {
            every: Duration::from_secs(2),
            burst: 3,
        });
        let turns = |seconds, key: u32| {
            let now = Duration::from_secs(seconds);
            (0..9).filter(|_| limiter.allows_at(now, key, true)).count()
        };
        assert_eq!(
            [
                turns(0, 1),
                turns(1, 1),
                turns(1, 2),
                turns(4, 1),
                turns(99, 1)
            ],
            [3, 0, 3, 2, 3]
        );
        (100..9000).for_each(|it| assert_eq!(turns(it.into(), it), 3));
        assert!(locked(&limiter.debts).0.len() <= 1025);
    }
}
