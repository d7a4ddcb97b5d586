//! What the threads of a run must agree on: who may send, what is left to spend, and when to stop.

use std::collections::HashSet;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use blake3::Hash;

use crate::access::RunBudget;
use crate::{Unavailable, Usage};

/// A panic in another thread is reported when that thread is joined.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct Traffic {
    limit: usize,
    budget: RunBudget,
    state: Mutex<State>,
    changed: Condvar,
    helpers: AtomicUsize,
}

#[derive(Default)]
struct State {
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

impl Traffic {
    pub fn new(limit: usize, budget: RunBudget, spent: Usage) -> Self {
        let state = Mutex::new(State { spent, ..State::default() });
        Self { limit, budget, state, changed: Condvar::new(), helpers: AtomicUsize::new(0) }
    }

    fn wait_until(&self, ready: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        (self.changed.wait_while(lock(&self.state), |state| !ready(state)))
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut lock(&self.state));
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
        let mut state = lock(&self.state);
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
        lock(&self.state).spent
    }

    /// Waits before a retry, unless the run stops first.
    pub fn pause(&self, duration: Duration) -> Result<(), Unavailable> {
        let (state, _) = (self.changed)
            .wait_timeout_while(lock(&self.state), duration, |state| state.stopped.is_none())
            .unwrap_or_else(PoisonError::into_inner);
        state.stopped.clone().map_or(Ok(()), Err)
    }

    /// Maps `items` in parallel and keeps their order. After an error no further item starts.
    ///
    /// The calling thread works too. All batches together have at most `limit` helpers, which a
    /// batch takes on as they become free.
    pub fn side_by_side<I: Sync, T: Send, E: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let next = AtomicUsize::new(0);
        let step = || {
            let index = next.fetch_add(1, SeqCst);
            let result = work(items.get(index)?);
            if result.is_err() {
                next.store(items.len(), SeqCst);
            }
            Some((index, result))
        };
        let hire = |count: usize| (count < self.limit).then_some(count + 1);
        let mut done = thread::scope(|scope| {
            let (mut done, mut helpers) = (Vec::new(), Vec::new());
            loop {
                while helpers.len() + 1 < items.len()
                    && next.load(SeqCst) + 1 < items.len()
                    && self.helpers.fetch_update(SeqCst, SeqCst, hire).is_ok()
                {
                    let release = Release(|| _ = self.helpers.fetch_sub(1, SeqCst));
                    let help = || {
                        let _release = release;
                        std::iter::from_fn(&step).collect::<Vec<_>>()
                    };
                    let Ok(helper) = thread::Builder::new().spawn_scoped(scope, help) else {
                        break;
                    };
                    helpers.push(helper);
                }
                let Some(result) = step() else { break };
                done.push(result);
            }
            for helper in helpers {
                done.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
            }
            done
        });
        done.sort_by_key(|(index, _)| *index);
        done.into_iter().map(|(_, result)| result).collect()
    }
}
