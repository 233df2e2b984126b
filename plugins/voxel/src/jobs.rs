use bevy::tasks::{AsyncComputeTaskPool, Task, futures::check_ready};

use crate::{ColumnMap, ColumnPos};

/// Work on the task pool, at most one piece for each column.
pub(crate) struct Jobs<T>(ColumnMap<Task<T>>);

impl<T> Default for Jobs<T> {
    fn default() -> Self {
        Self(ColumnMap::default())
    }
}

impl<T: Send + 'static> Jobs<T> {
    /// Replaces any job that the column already has.
    pub fn start(&mut self, column: ColumnPos, work: impl FnOnce() -> T + Send + 'static) {
        let task = AsyncComputeTaskPool::get().spawn(async move { work() });
        self.0.insert(column, task);
    }

    pub fn cancel(&mut self, column: ColumnPos) {
        self.0.remove(&column);
    }

    pub fn has(&self, column: ColumnPos) -> bool {
        self.0.contains_key(&column)
    }

    pub fn running(&self) -> usize {
        self.0.len()
    }

    pub fn take_finished(&mut self) -> Vec<(ColumnPos, T)> {
        let mut finished = Vec::new();
        self.0.retain(|&column, task| {
            let result = check_ready(task).map(|result| finished.push((column, result)));
            result.is_none()
        });
        finished
    }
}
