//! Ratings in Redis: a key for each record, and a sorted set for each mode.

use bevy::log::warn;
use redis::{AsyncCommands, Value, aio::MultiplexedConnection, cmd, pipe};
use tokio::time::timeout;

use super::{Fault, PATIENCE, Redis, out_of_reach};
use crate::{
    Refusal,
    directory::Identity,
    store::{MatchResult, Record},
};

/// The rooms whose results have counted. The number in these keys is their format.
const RATED: &str = "playfield:ratings:1:rated";

fn record_key(mode: &str, player: impl std::fmt::Display) -> String {
    format!("playfield:ratings:1:record:{mode}:{player}")
}

fn ladder_key(mode: &str) -> String {
    format!("playfield:ratings:1:ladder:{mode}")
}

async fn read(
    link: &mut MultiplexedConnection,
    keys: &[String],
) -> Result<Vec<Option<Record>>, Fault> {
    if keys.is_empty() {
        return Ok(Vec::new());
    }
    let found: Vec<Option<Vec<u8>>> = cmd("MGET").arg(keys).query_async(link).await?;
    let record =
        |bytes: Option<Vec<u8>>| Ok(bytes.map(|it| postcard::from_bytes(&it)).transpose()?);
    found.into_iter().map(record).collect()
}

async fn promptly<T>(work: impl Future<Output = Result<T, Fault>>) -> Result<T, Refusal> {
    let outcome = timeout(PATIENCE, work)
        .await
        .unwrap_or_else(|it| Err(it.into()));
    outcome.map_err(|error| {
        warn!("the ratings cannot be used: {error}");
        out_of_reach()
    })
}

impl Redis {
    pub async fn records(
        &self,
        mode: &str,
        players: &[Identity],
    ) -> Result<Vec<Option<Record>>, Refusal> {
        let keys: Vec<_> = players.iter().map(|it| record_key(mode, it)).collect();
        promptly(read(&mut self.link()?, &keys)).await
    }

    pub async fn ladder(
        &self,
        mode: &str,
        offset: usize,
        limit: usize,
    ) -> Result<Vec<Record>, Refusal> {
        let mut link = self.link()?;
        promptly(async {
            let mut range = cmd("ZRANGE");
            range.arg((ladder_key(mode), offset, offset + limit.max(1) - 1));
            let players: Vec<String> = range.query_async(&mut link).await?;
            let keys: Vec<_> = players
                .iter()
                .take(limit)
                .map(|it| record_key(mode, it))
                .collect();
            Ok(read(&mut link, &keys)
                .await?
                .into_iter()
                .flatten()
                .collect())
        })
        .await
    }

    pub async fn rate(&self, result: &MatchResult) -> Result<bool, Refusal> {
        self.check()?;
        let (mode, room) = (&result.mode, result.room.to_string());
        let keys: Vec<_> = result
            .players()
            .iter()
            .map(|it| record_key(mode, it))
            .collect();
        promptly(async {
            // A watch belongs to a connection.
            let mut link = self.connect().await?;
            loop {
                // The same result from elsewhere would change these keys too.
                cmd("WATCH").arg(&keys).exec_async(&mut link).await?;
                if link.sismember(RATED, &room).await? {
                    return Ok(false);
                }
                let mut write = pipe();
                write.atomic().sadd(RATED, &room);
                for (record, key) in result
                    .applied_to(&read(&mut link, &keys).await?)?
                    .iter()
                    .zip(&keys)
                {
                    write.set(key, postcard::to_stdvec(record)?);
                    write.zadd(ladder_key(mode), record.player.to_string(), record.rank());
                }
                if write.query_async::<Value>(&mut link).await? != Value::Nil {
                    return Ok(true);
                }
            }
        })
        .await
    }
}
