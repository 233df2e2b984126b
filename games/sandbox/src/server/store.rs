//! The server's one ledger, and the order in which each frame's changes reach the save and the players.

use std::collections::BTreeSet;

use bevy::prelude::*;
use playfield::{
    prelude::*,
    sim::ledger::{KindId, Record, Transaction},
};

use crate::Content;

pub(super) fn plugin(app: &mut App) {
    use Bookkeeping::*;
    let ledger = Ledger::new(app.world().resource::<Content>().catalog().clone());
    let order = (Follow, Tally, File).chain();
    app.insert_resource(Store {
        ledger,
        last_id: 0,
        changed: default(),
    })
    .configure_sets(
        PostUpdate,
        order.after(VoxelSystems::Publish).before(NetSystems::Send),
    )
    .add_systems(PostUpdate, tally.in_set(Tally));
}

/// All in one frame, so that one transaction of the save holds both sides of every move.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Bookkeeping {
    /// Containers come and go with columns and blocks.
    Follow,
    Tally,
    /// What has changed is written and sent.
    File,
}

/// Every item that is in a loaded column or with a player who is online.
#[derive(Resource, Deref, DerefMut)]
pub struct Store {
    #[deref]
    ledger: Ledger,
    /// Saves go by name and place, so these numbers last only as long as the process.
    last_id: u64,
    /// In this frame.
    pub(super) changed: BTreeSet<ContainerId>,
}

impl Store {
    fn next_id(&mut self) -> ContainerId {
        self.last_id += 1;
        ContainerId(self.last_id)
    }

    /// A new container, with what `fill` puts in it. If that fails there is none.
    pub(super) fn create(
        &mut self,
        kind: KindId,
        fill: impl FnOnce(&mut Transaction, ContainerId) -> Result<(), LedgerError>,
    ) -> Result<ContainerId, LedgerError> {
        let id = self.next_id();
        self.transact(|it| it.open(id, kind).and_then(|()| fill(it, id)).map(|()| id))
    }

    pub(super) fn restore(&mut self, record: &Record) -> Result<ContainerId, LedgerError> {
        let id = self.next_id();
        self.load(id, record).map(|()| id)
    }
}

fn tally(mut store: ResMut<Store>) {
    store.changed = store.take_changed();
}
