use std::sync::{Mutex, MutexGuard};

use tokio::sync::Notify;

use crate::{
    Refusal,
    directory::{Command, Directory, Identity},
    locked,
};

/// Players share so many bells that few are woken for nothing.
const BELLS: usize = 4096;

/// One node's copy of the directory.
pub(super) struct Replica {
    directory: Mutex<Directory>,
    bells: Vec<Notify>,
}

impl Replica {
    pub fn new(directory: Directory) -> Self {
        Self {
            directory: Mutex::new(directory),
            bells: (0..BELLS).map(|_| Notify::new()).collect(),
        }
    }

    pub fn lock(&self) -> MutexGuard<'_, Directory> {
        locked(&self.directory)
    }

    pub fn bell(&self, player: Identity) -> &Notify {
        &self.bells[player.0 as usize % BELLS]
    }

    pub fn apply(&self, millis: u64, seed: u64, command: Command) -> Result<(), Refusal> {
        let mut directory = self.lock();
        let outcome = directory.apply(millis, seed, command);
        for &player in directory.touched() {
            self.bell(player).notify_waiters();
        }
        outcome
    }
}
