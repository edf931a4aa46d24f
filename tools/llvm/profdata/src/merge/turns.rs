//! Work on several threads whose results take effect in a fixed order.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

/// Runs `job` for each index below `count`. A job prepares in parallel with the others, then
/// [takes its turn](Turn::take) at `state`, after all jobs with a lower index.
///
/// Each thread has a scratch value of its own, for buffers that one job leaves to the next.
pub(super) fn run<S: Send, B: Default>(
    count: usize,
    threads: usize,
    state: S,
    job: impl Fn(usize, &mut B, &Turn<S>) + Sync,
) {
    let queue = Queue {
        current: Mutex::new((0, state)),
        advanced: Condvar::new(),
    };
    let next = AtomicUsize::new(0);
    let work = || {
        let mut scratch = B::default();
        while let Some(index) = Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&i| i < count) {
            job(
                index,
                &mut scratch,
                &Turn {
                    queue: &queue,
                    index,
                },
            );
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads.min(count) {
            // If the system has no more threads, those that it gave do the work.
            if thread::Builder::new().spawn_scoped(scope, work).is_err() {
                break;
            }
        }
        work();
    });
}

struct Queue<S> {
    /// Whose turn it is, and what the turns are for.
    current: Mutex<(usize, S)>,
    advanced: Condvar,
}

/// A job's place in the queue.
pub(super) struct Turn<'a, S> {
    queue: &'a Queue<S>,
    index: usize,
}

impl<S> Turn<'_, S> {
    /// Waits for the earlier jobs, then uses the state and lets the next job in.
    pub(super) fn take(&self, action: impl FnOnce(&mut S)) {
        let Queue { current, advanced } = self.queue;
        let current = current.lock().unwrap_or_else(PoisonError::into_inner);
        let mut current = advanced
            .wait_while(current, |(index, _)| *index < self.index)
            .unwrap_or_else(PoisonError::into_inner);
        if current.0 == self.index {
            action(&mut current.1);
            current.0 += 1;
            advanced.notify_all();
        }
    }
}

impl<S> Drop for Turn<'_, S> {
    /// A job that panics still passes its turn on, or the others would wait for ever.
    fn drop(&mut self) {
        self.take(|_| {});
    }
}
