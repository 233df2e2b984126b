use std::sync::LazyLock;

use crossbeam_channel::Receiver;
use tokio::{
    runtime::{Builder, Runtime},
    task::JoinHandle,
};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = Builder::new_multi_thread();
    builder
        .worker_threads(1)
        .thread_name("lobby client")
        .enable_all();
    builder.build().expect("the system gives a thread")
});

/// Requests of a [`LobbyClient`](crate::LobbyClient) that run in the background, for code that has no
/// async runtime. Dropping it abandons them.
pub struct Pending<T> {
    task: JoinHandle<()>,
    outcome: Receiver<T>,
}

impl<T: Send + 'static> Pending<T> {
    /// Starts `work`.
    pub fn start(work: impl Future<Output = T> + Send + 'static) -> Self {
        let (sender, outcome) = crossbeam_channel::bounded(1);
        let task = RUNTIME.spawn(async move { _ = sender.send(work.await) });
        Self { task, outcome }
    }

    /// The outcome, once, when it has come.
    pub fn poll(&mut self) -> Option<T> {
        self.outcome.try_recv().ok()
    }

    /// Blocks until the outcome comes.
    ///
    /// # Panics
    /// If the work did, or [`Self::poll`] has taken the outcome.
    pub fn wait(self) -> T {
        self.outcome.recv().expect("the work has an outcome")
    }
}

impl<T> Drop for Pending<T> {
    fn drop(&mut self) {
        self.task.abort();
    }
}
