//! How much of a run goes on at once, and when all of it stops.

use std::{iter, thread};

use anyhow::{Context, Result, anyhow, bail, ensure};
use longarc_common::{Semaphore, parallel_map};
use longarc_runtime::{Failure, HostFault, Outcome};
use longarc_timeline::Status;
use parking_lot::Mutex;

use crate::observer::Observer;
use crate::settings::Execution;

/// An adapter that loops for ever would otherwise burn all of its fuel on every query.
const OUT_OF_FUEL_QUERIES: usize = 8;
const STOPPING: &str = "the run is stopping";

pub(super) struct Concurrency<'a> {
    /// As many as `--jobs`, and more when models are in use, so that waiting for a reply leaves no
    /// core idle.
    threads: Semaphore,
    /// An adapter computes only under one of these. There are as many as `--jobs`.
    pub compute_permits: Semaphore,
    observer: &'a dyn Observer,
    keep_going: bool,
    /// Which queries, and where.
    out_of_fuel: Mutex<Vec<String>>,
    first_error: Mutex<Option<anyhow::Error>>,
}

impl<'a> Concurrency<'a> {
    /// Beside the jobs, `waiting` instances may wait for a model.
    pub fn new(waiting: usize, execution: &Execution, observer: &'a dyn Observer) -> Self {
        let jobs = execution.jobs.get();
        Self {
            threads: Semaphore::new(jobs.saturating_add(waiting)),
            compute_permits: Semaphore::new(jobs),
            observer,
            keep_going: execution.keep_going,
            out_of_fuel: Mutex::default(),
            first_error: Mutex::new(None),
        }
    }

    /// Each thread takes the next scenario when it is free. One that finds none left ends, and so
    /// lets [`Self::parallel_map`] start another for the queries of those that are still running.
    pub fn for_each_scenario<T>(
        &self,
        scenarios: impl ExactSizeIterator<Item = Result<T>> + Send,
        work: impl Fn(T) -> Result<()> + Sync,
    ) -> Result<()> {
        let permits: Vec<_> =
            iter::from_fn(|| self.threads.try_acquire()).take(scenarios.len()).collect();
        let scenarios = Mutex::new(scenarios);
        let work_on_all = || {
            // The error is noted under the lock, so that no thread reads on past it.
            iter::from_fn(|| scenarios.lock().next().map(|next| self.unless_stopping(|| next)))
                .try_for_each(|scenario| self.unless_stopping(|| work(scenario?)))
        };
        thread::scope(|scope| {
            for permit in permits {
                let started = thread::Builder::new().spawn_scoped(scope, || {
                    let _permit = permit;
                    work_on_all()
                });
                let fault = || HostFault::new("cannot start a thread; try fewer --jobs");
                if let Err(error) = started.with_context(fault) {
                    self.stop(error);
                }
            }
        });
        self.first_error.lock().take().map_or(Ok(()), Err)
    }

    pub fn parallel_map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        parallel_map(items, &self.threads, |item| self.unless_stopping(|| work(item)))
    }

    pub fn count_answer(&self, query_id: &str, outcome: &Outcome) {
        if let Err(Failure { status: Status::OutOfFuel, message, .. }) = &outcome.result
            && !self.keep_going
        {
            let summary = message.lines().next().unwrap_or_default();
            self.out_of_fuel.lock().push(format!("{query_id}: {summary}"));
        }
        self.observer.answered(1);
    }

    /// Fails if no further work should start.
    pub fn ensure_running(&self) -> Result<()> {
        ensure!(self.first_error.lock().is_none(), STOPPING);
        if let Some(reason) = self.observer.reason_to_stop() {
            bail!(reason);
        }
        let out_of_fuel = self.out_of_fuel.lock();
        if out_of_fuel.len() >= OUT_OF_FUEL_QUERIES {
            bail!(HostFault::overrun(format!(
                "{OUT_OF_FUEL_QUERIES} queries ran out of fuel; look for an endless loop, start \
                 again with more --fuel, or add --keep-going to count them as wrong. The first was {}",
                out_of_fuel[0]
            )));
        }
        Ok(())
    }

    fn unless_stopping<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.ensure_running().and_then(|()| work()).map_err(|error| self.stop(error))
    }

    /// The first error is the one that the run reports. Later ones only follow from it.
    fn stop(&self, error: anyhow::Error) -> anyhow::Error {
        self.first_error.lock().get_or_insert(error);
        anyhow!(STOPPING)
    }
}
