//! What the threads of a run must agree on: who may send, what is left to spend, and when to stop.

use std::collections::HashSet;
use std::time::Duration;

use blake3::Hash;
use longarc_common::Semaphore;
use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::{Cost, Unavailable, Usage};

/// What a run may take from endpoints, resumptions included. Recorded replies are free.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RunBudget {
    pub calls: Option<u64>,
    pub tokens: Option<u64>,
    pub cost: Option<Cost>,
}

pub(crate) struct Throttle {
    limit: usize,
    budget: RunBudget,
    state: Mutex<ThrottleState>,
    changed: Condvar,
    /// For all batches together. More threads than requests in flight would only wait.
    pub threads: Semaphore,
}

#[derive(Default)]
struct ThrottleState {
    in_flight: usize,
    claimed: HashSet<Hash>,
    spent: Usage,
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
    pub fn new(limit: usize, budget: RunBudget, spent: Usage) -> Self {
        let state = Mutex::new(ThrottleState { spent, ..ThrottleState::default() });
        Self { limit, budget, state, changed: Condvar::new(), threads: Semaphore::new(limit) }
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

    /// Runs one call to an endpoint, retries and all, within the limit and the run's budget.
    /// After one has failed, no other starts.
    pub fn sending<T>(
        &self,
        send: impl FnOnce() -> Result<(T, Usage), Unavailable>,
    ) -> Result<T, Unavailable> {
        let mut state = self.wait_until(|s| s.in_flight < self.limit || s.stopped.is_some());
        if let Some(reason) = state.stopped.clone().or_else(|| self.overdrawn(&state.spent)) {
            return Err(reason);
        }
        state.in_flight += 1;
        state.spent.calls += 1;
        drop(state);
        let _release = Release(|| self.change(|state| state.in_flight -= 1));
        let sent = send();
        let mut state = self.state.lock();
        match sent {
            Ok((reply, usage)) => {
                state.spent += Usage { calls: 0, ..usage };
                Ok(reply)
            }
            Err(reason) => {
                state.spent.calls -= 1;
                Err(state.stopped.get_or_insert(reason).clone())
            }
        }
    }

    fn overdrawn(&self, spent: &Usage) -> Option<Unavailable> {
        let RunBudget { calls, tokens, cost } = self.budget;
        let (unit, limit) = if let Some(limit) = calls.filter(|&limit| spent.calls >= limit) {
            ("calls", limit.to_string())
        } else if let Some(limit) = tokens.filter(|&limit| spent.tokens() >= limit) {
            ("tokens", limit.to_string())
        } else {
            let limit = cost.filter(|&limit| spent.cost.unwrap_or_default() >= limit)?;
            ("cost", f64::from(limit).to_string())
        };
        Some(Unavailable::over_budget(format!(
            "the run has spent its --run-budget-{unit} of {limit}; raise it"
        )))
    }

    pub fn spent(&self) -> Usage {
        self.state.lock().spent
    }

    /// Waits before a retry, unless the run stops first.
    pub fn pause(&self, duration: Duration) -> Result<(), Unavailable> {
        let mut state = self.state.lock();
        self.changed.wait_while_for(&mut state, |state| state.stopped.is_none(), duration);
        state.stopped.clone().map_or(Ok(()), Err)
    }
}
