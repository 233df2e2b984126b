use std::hash::Hash;

use bevy::{
    platform::collections::HashMap,
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};

use crate::ColumnPos;

/// Work on the task pool, at most one piece for each column, or other key.
pub(crate) struct Jobs<T, K = ColumnPos>(HashMap<K, Task<T>>);

impl<T, K> Default for Jobs<T, K> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T: Send + 'static, K: Copy + Eq + Hash> Jobs<T, K> {
    /// Replaces any job that the key already has.
    pub fn start(&mut self, key: K, work: impl FnOnce() -> T + Send + 'static) {
        self.spawn(key, async move { work() });
    }

    /// Like [`Self::start`], for long work that lets other jobs in now and then.
    pub fn spawn(&mut self, key: K, work: impl Future<Output = T> + Send + 'static) {
        self.0.insert(key, AsyncComputeTaskPool::get().spawn(work));
    }

    pub fn cancel(&mut self, key: K) {
        self.0.remove(&key);
    }

    pub fn has(&self, key: K) -> bool {
        self.0.contains_key(&key)
    }

    pub fn running(&self) -> usize {
        self.0.len()
    }

    pub fn take_finished(&mut self) -> Vec<(K, T)> {
        let mut finished = Vec::new();
        self.0.retain(|&key, task| {
            let result = check_ready(task).map(|result| finished.push((key, result)));
            result.is_none()
        });
        finished
    }
}
