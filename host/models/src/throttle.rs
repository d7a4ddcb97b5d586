//! What the threads of a run must agree on: who may send, and when to stop.

use std::collections::HashSet;
use std::time::Duration;

use blake3::Hash;
use longarc_common::Semaphore;
use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::Unavailable;

pub(crate) struct Throttle {
    limit: usize,
    state: Mutex<ThrottleState>,
    changed: Condvar,
    /// For all batches together. More threads than requests in flight would only wait.
    pub threads: Semaphore,
}

#[derive(Default)]
struct ThrottleState {
    in_flight: usize,
    claimed: HashSet<Hash>,
    stopped: Option<Unavailable>,
}

/// Gives back what was taken, even on an early return.
struct Release<F: FnMut()>(F);

impl<F: FnMut()> Drop for Release<F> {
    fn drop(&mut self) {
        self.0();
    }
}

impl Throttle {
    pub fn new(limit: usize) -> Self {
        Self {
            limit,
            state: Mutex::default(),
            changed: Condvar::new(),
            threads: Semaphore::new(limit),
        }
    }

    fn wait_until(&self, ready: impl Fn(&ThrottleState) -> bool) -> MutexGuard<'_, ThrottleState> {
        let mut state = self.state.lock();
        self.changed.wait_while(&mut state, |state| !ready(state));
        state
    }

    fn change(&self, change: impl FnOnce(&mut ThrottleState)) {
        change(&mut self.state.lock());
        self.changed.notify_all();
    }

    /// Runs `work` while no other thread is fetching any of `keys`. Taking all of them at once
    /// rules out a deadlock.
    pub fn claiming<T>(&self, keys: &[Hash], work: impl FnOnce() -> T) -> T {
        self.wait_until(|state| !keys.iter().any(|key| state.claimed.contains(key)))
            .claimed
            .extend(keys);
        let _release = Release(|| self.change(|state| state.claimed.retain(|k| !keys.contains(k))));
        work()
    }

    /// Runs one call to a model, retries and all, within the limit. After one has failed, no other
    /// starts.
    pub fn sending<T>(
        &self,
        send: impl FnOnce() -> Result<T, Unavailable>,
    ) -> Result<T, Unavailable> {
        let mut state = self.wait_until(|s| s.in_flight < self.limit || s.stopped.is_some());
        if let Some(reason) = state.stopped.clone() {
            return Err(reason);
        }
        state.in_flight += 1;
        drop(state);
        let _release = Release(|| self.change(|state| state.in_flight -= 1));
        send().map_err(|reason| self.state.lock().stopped.get_or_insert(reason).clone())
    }

    /// Waits before a retry, unless the run stops first.
    pub fn pause(&self, duration: Duration) -> Result<(), Unavailable> {
        let mut state = self.state.lock();
        self.changed.wait_while_for(&mut state, |state| state.stopped.is_none(), duration);
        state.stopped.clone().map_or(Ok(()), Err)
    }
}
