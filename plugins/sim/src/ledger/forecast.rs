//! A client's view of its containers, with its own clicks shown before the server has judged them.

use std::{collections::VecDeque, sync::Arc};

use bevy::prelude::*;

use super::{Catalog, ContainerId, Contents, Ledger, LedgerError, SlotClick, SlotId};

/// Clicks that may wait for the server.
const MAX_PENDING: usize = 256;

/// What the server last said, with the clicks that it has yet to answer played on top.
///
/// Send each click that [`Self::click`] takes, in order. The server applies them, counts them
/// whether or not they worked, and sends that count with the [`Contents`] that have changed. Start a
/// new forecast, and a new count, with each connection.
#[derive(Resource, Clone)]
pub struct Forecast {
    cursor: SlotId,
    truth: Ledger,
    shown: Ledger,
    pending: VecDeque<SlotClick>,
    judged: u64,
}

impl Forecast {
    /// For the player whose pointer carries `cursor`.
    pub fn new(catalog: Arc<Catalog>, cursor: SlotId) -> Self {
        let truth = Ledger::new(catalog);
        Self {
            cursor,
            shown: truth.clone(),
            truth,
            pending: default(),
            judged: 0,
        }
    }

    /// What to draw.
    pub fn shown(&self) -> &Ledger {
        &self.shown
    }

    /// How many clicks the server has yet to answer.
    pub fn pending(&self) -> usize {
        self.pending.len()
    }

    /// Shows a click at once. One that fails is not to be sent.
    pub fn click(&mut self, click: SlotClick) -> Result<(), LedgerError> {
        if self.pending.len() == MAX_PENDING {
            return Err(LedgerError::Refused);
        }
        self.shown.transact(|it| it.click(self.cursor, click))?;
        self.pending.push_back(click);
        Ok(())
    }

    /// Takes the server's word: how many clicks it has judged in all, and containers, with `None` for
    /// those that are gone or out of reach. It fails if they are not of this catalog.
    pub fn hear(
        &mut self,
        judged: u64,
        news: impl IntoIterator<Item = (ContainerId, Option<Contents>)>,
    ) -> Result<(), LedgerError> {
        let outcome =
            (news.into_iter()).try_for_each(|(id, contents)| self.truth.mirror(id, contents));
        while self.judged < judged && self.pending.pop_front().is_some() {
            self.judged += 1;
        }
        self.shown = self.truth.clone();
        for &click in &self.pending {
            // It will fail on the server too.
            self.shown.transact(|it| it.click(self.cursor, click)).ok();
        }
        outcome
    }
}
