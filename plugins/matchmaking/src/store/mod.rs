//! What puts a directory's commands in order and keeps the ratings: this process, or Redis.

mod embedded;
mod ratings;
#[cfg(feature = "redis")]
mod redis;
mod replica;

use std::sync::{Arc, MutexGuard};

use tokio::sync::futures::Notified;

pub(crate) use self::ratings::{MatchResult, Record};
#[cfg(feature = "redis")]
pub use self::redis::RedisOptions;
use self::replica::Replica;
use crate::{
    NodeError, NodeOptions, Refusal,
    directory::{Command, Directory, Identity},
};

/// Bytes that nobody can guess.
pub(crate) fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    aws_lc_rs::rand::fill(&mut bytes).expect("the system has randomness");
    bytes
}

pub(crate) struct Store {
    replica: Arc<Replica>,
    backend: Backend,
}

enum Backend {
    Embedded(embedded::Embedded),
    #[cfg(feature = "redis")]
    Redis(Arc<redis::Redis>),
}

/// Calls a method that both backends have.
macro_rules! either {
    ($store:ident.$method:ident($($argument:expr),*)) => {
        match &$store.backend {
            Backend::Embedded(it) => it.$method($($argument),*).await,
            #[cfg(feature = "redis")]
            Backend::Redis(it) => it.$method($($argument),*).await,
        }
    };
}

impl Store {
    pub async fn open(options: &NodeOptions) -> Result<Self, NodeError> {
        let replica = Arc::new(Replica::new(Directory::new(random())));
        #[cfg(feature = "redis")]
        if let Some(options) = &options.redis {
            let backend = Backend::Redis(redis::Redis::open(options, replica.clone()).await?);
            return Ok(Self { replica, backend });
        }
        let embedded = embedded::Embedded::open(&options.data.join("lobby"), replica.clone())?;
        let backend = Backend::Embedded(embedded);
        Ok(Self { replica, backend })
    }

    /// This node's copy, which is out of date unless [`Self::check`] passes.
    pub fn directory(&self) -> MutexGuard<'_, Directory> {
        self.replica.lock()
    }

    /// Whether the store is in reach.
    pub fn check(&self) -> Result<(), Refusal> {
        match &self.backend {
            Backend::Embedded(_) => Ok(()),
            #[cfg(feature = "redis")]
            Backend::Redis(it) => it.check(),
        }
    }

    /// Ends at the next change to the player's status, and sometimes to another's.
    pub fn news_for(&self, player: Identity) -> Notified<'_> {
        self.replica.bell(player).notified()
    }

    /// Returns once this node's copy has the outcome.
    pub async fn submit(&self, command: Command) -> Result<(), Refusal> {
        either!(self.submit(u64::from_le_bytes(random()), command))
    }

    pub async fn records(
        &self,
        mode: &str,
        players: &[Identity],
    ) -> Result<Vec<Option<Record>>, Refusal> {
        either!(self.records(mode, players))
    }

    /// Best first.
    pub async fn ladder(
        &self,
        mode: &str,
        offset: usize,
        limit: usize,
    ) -> Result<Vec<Record>, Refusal> {
        either!(self.ladder(mode, offset, limit))
    }

    /// Moves the ratings, unless this room has done so before. Returns whether it did.
    pub async fn rate(&self, result: &MatchResult) -> Result<bool, Refusal> {
        either!(self.rate(result))
    }
}
