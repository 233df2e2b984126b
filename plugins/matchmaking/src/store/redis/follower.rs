//! Keeps a node's directory in step with the stream of commands.
//!
//! The stream only loses entries from its front, to a snapshot, or from its end, to a crash. So a
//! copy is sound exactly while the entry that it applied last is still there.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use bevy::log::{info, warn};
use redis::{Cmd, Value, aio::MultiplexedConnection, cmd, pipe, streams::StreamReadReply};
use serde::{Deserialize, Serialize};

use super::{Entry, Fault, LOG, Link, Redis, SNAPSHOT, out_of_reach};
use crate::{
    directory::{Command, Directory},
    locked,
};

const BATCH: usize = 1024;
const BLOCK_MILLIS: u32 = 250;
const RETRY: Duration = Duration::from_millis(250);

/// A stream entry's id: Redis's clock in milliseconds, and a count.
#[derive(Serialize, Deserialize, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Position(u64, u64);

impl Position {
    fn parse(text: &str) -> Option<Self> {
        let (millis, count) = text.split_once('-')?;
        Some(Self(millis.parse().ok()?, count.parse().ok()?))
    }

    fn text(self) -> String {
        format!("{}-{}", self.0, self.1)
    }

    fn lookup(self) -> Cmd {
        cmd("XRANGE").arg((LOG, self.text(), self.text())).clone()
    }
}

pub(super) struct Follower {
    redis: Arc<Redis>,
    /// Its own, as it blocks and watches.
    connection: MultiplexedConnection,
    position: Position,
    /// Where the last snapshot was due. Followers that lag get one interval to catch up.
    milestone: Position,
    /// When Redis last answered, and its clock then.
    heard: (Instant, u64),
}

impl Follower {
    /// Returns once the directory is up to date.
    pub async fn start(redis: Arc<Redis>) -> Result<Self, Fault> {
        let mut follower = Self {
            connection: redis.connect().await?,
            redis,
            position: Position::default(),
            milestone: Position::default(),
            heard: (Instant::now(), 0),
        };
        follower.catch_up().await?;
        Ok(follower)
    }

    pub async fn run(mut self) {
        loop {
            let Err(error) = self.follow().await;
            warn!(address = %self.redis.address(), "lost Redis: {error}");
            *locked(&self.redis.link) = None;
            locked(&self.redis.waiting).clear();
            while self.reconnect().await.is_err() {
                tokio::time::sleep(RETRY).await;
            }
            info!(address = %self.redis.address(), "Redis is back");
        }
    }

    async fn reconnect(&mut self) -> Result<(), Fault> {
        self.connection = self.redis.connect().await?;
        self.catch_up().await
    }

    async fn catch_up(&mut self) -> Result<(), Fault> {
        while !self.step(false).await? {}
        let link = Link {
            connection: self.redis.connect().await?,
            heard: self.heard,
            written_at: Instant::now(),
            fault: None,
        };
        *locked(&self.redis.link) = Some(link);
        Ok(())
    }

    async fn follow(&mut self) -> Result<std::convert::Infallible, Fault> {
        loop {
            self.step(true).await?;
            let mut link = locked(&self.redis.link);
            link.as_mut().ok_or("it takes no writes")?.heard = self.heard;
        }
    }

    /// Applies some commands, and returns whether they were all that there is.
    async fn step(&mut self, waits: bool) -> Result<bool, Fault> {
        let mut read = cmd("XREAD");
        read.arg(("COUNT", BATCH))
            .arg(waits.then_some(("BLOCK", BLOCK_MILLIS)));
        read.arg(("STREAMS", LOG, self.position.text()));
        let mut all = pipe();
        all.add_command(read)
            .add_command(self.position.lookup())
            .cmd("TIME");
        let (news, last, (seconds, micros)): (Option<StreamReadReply>, Vec<Value>, (u64, u64)) =
            all.query_async(&mut self.connection).await?;
        self.heard = (Instant::now(), seconds * 1000 + micros / 1000);
        if last.is_empty() {
            self.load().await?;
            return Ok(false);
        }
        let entries: Vec<_> = news
            .into_iter()
            .flat_map(|it| it.keys)
            .flat_map(|it| it.ids)
            .collect();
        for entry in &entries {
            let position = Position::parse(&entry.id).ok_or("an entry has no id")?;
            let read = entry
                .get::<Vec<u8>>("c")
                .and_then(|it| postcard::from_bytes(&it).ok());
            // Every follower passes over the late and the unreadable in the same way.
            let (seed, command) = match read {
                Some(Entry {
                    seed,
                    deadline,
                    command,
                }) if position.0 <= deadline => (seed, Some(command)),
                other => (other.map_or(0, |it| it.seed), None),
            };
            let (millis, is_late) = (
                position.0.saturating_sub(self.position.0),
                command.is_none(),
            );
            let outcome = self
                .redis
                .replica
                .apply(millis, seed, command.unwrap_or(Command::Tick));
            let outcome = if is_late {
                Err(out_of_reach())
            } else {
                outcome
            };
            self.position = position;
            let waiter = locked(&self.redis.waiting).remove(&seed);
            let is_own = waiter.map(|it| it.send(outcome)).is_some();
            if (self.redis.replica.lock().sequence()).is_multiple_of(self.redis.snapshot_interval) {
                let earlier = std::mem::replace(&mut self.milestone, position);
                // Whoever sent that command writes the snapshot, so nobody needs electing.
                if is_own {
                    self.write_snapshot(earlier).await?;
                }
            }
        }
        Ok(entries.len() < BATCH)
    }

    fn snapshot(&self, position: Position) -> Result<Vec<u8>, Fault> {
        Ok(postcard::to_stdvec(&(
            position,
            &*self.redis.replica.lock(),
        ))?)
    }

    /// Reads the snapshot, and has the next transaction fail if another node replaces it.
    async fn watch_snapshot(&mut self) -> Result<Vec<u8>, Fault> {
        let mut both = pipe();
        both.cmd("UNWATCH")
            .ignore()
            .cmd("WATCH")
            .arg(SNAPSHOT)
            .ignore()
            .get(SNAPSHOT);
        let (bytes,): (Option<Vec<u8>>,) = both.query_async(&mut self.connection).await?;
        Ok(bytes.unwrap_or_default())
    }

    async fn has(&mut self, position: Position) -> Result<bool, Fault> {
        let found: Vec<Value> = position.lookup().query_async(&mut self.connection).await?;
        Ok(!found.is_empty())
    }

    async fn write_snapshot(&mut self, keep_from: Position) -> Result<(), Fault> {
        self.watch_snapshot().await?;
        if self.has(self.position).await? {
            let mut write = pipe();
            write.atomic().set(SNAPSHOT, self.snapshot(self.position)?);
            write.cmd("XTRIM").arg((LOG, "MINID", keep_from.text()));
            write.query_async::<Value>(&mut self.connection).await?;
        }
        Ok(())
    }

    /// Starts again from a snapshot that is ahead. If there is none, Redis has lost what this node
    /// knows, and gets its directory.
    async fn load(&mut self) -> Result<(), Fault> {
        let bytes = self.watch_snapshot().await?;
        if let Ok((position, directory)) = postcard::from_bytes::<(Position, Directory)>(&bytes)
            && position > self.position
            && self.has(position).await?
        {
            *self.redis.replica.lock() = directory;
            (self.position, self.milestone) = (position, position);
            return Ok(());
        }
        let first = Position(self.heard.1.max(self.position.0 + 1), 0);
        let mut found = pipe();
        found.atomic().del(LOG).set(SNAPSHOT, self.snapshot(first)?);
        found.cmd("XADD").arg((LOG, first.text(), "c", ""));
        // Whoever wins, the next step loads what they wrote.
        found.query_async::<Value>(&mut self.connection).await?;
        Ok(())
    }
}
