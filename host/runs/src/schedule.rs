//! Spreads a run's scenarios and queries over threads.
//!
//! A lane is a thread that sees scenarios or queries through. There are as many as `--jobs`, and
//! more when models are in use, so that waiting for a reply leaves no core idle. A core is the
//! right to let an adapter compute, and there are only ever `--jobs` of those.

mod answer;
mod isolate;
mod outlet;
mod permits;

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::{io, iter, thread};

use anyhow::{Context, Result, anyhow, bail};
use longarc_models::Gateway;
use longarc_sandbox::{Cpus, HostFault, Sandbox};

use crate::Run;
use crate::encoded::Encoded;
use crate::journal::Journal;
use crate::plan::Plan;
use outlet::{Outlet, Recipient};
use permits::Permits;

/// An adapter that loops for ever would otherwise burn all of its fuel on every query.
const OUT_OF_FUEL_QUERIES: u64 = 8;

pub(crate) struct Schedule<'a> {
    run: &'a Run<'a>,
    sandbox: Option<&'a Sandbox>,
    gateway: &'a Gateway,
    lanes: Permits,
    cores: Permits,
    cpus: Cpus,
    out_of_fuel: AtomicU64,
    is_stopping: AtomicBool,
    first_error: Mutex<Option<anyhow::Error>>,
}

impl<'a> Schedule<'a> {
    pub fn new(run: &'a Run<'a>, sandbox: Option<&'a Sandbox>, gateway: &'a Gateway) -> Self {
        let (models, jobs) = (&run.settings.models, run.execution.jobs.get());
        let waits_for_models = models.grants_model() || models.has_reader();
        let waiting = if waits_for_models { run.execution.access.in_flight() } else { 0 };
        Self {
            run,
            sandbox,
            gateway,
            lanes: Permits::new(jobs.saturating_add(waiting)),
            cores: Permits::new(jobs),
            cpus: if waits_for_models { Cpus::default() } else { Cpus::filled_by(jobs) },
            out_of_fuel: AtomicU64::new(0),
            is_stopping: AtomicBool::new(false),
            first_error: Mutex::new(None),
        }
    }

    /// Runs every planned scenario that the journal lacks, and adds it there. `recipient` gets all
    /// that are planned, in dataset order.
    pub fn run<'b>(
        &self,
        plan: Plan,
        journal: &'b mut Journal,
        recipient: Option<&'b mut Recipient<'b>>,
    ) -> Result<()> {
        let turns = plan.positions().collect();
        let plan = plan.without(|position| journal.has(position));
        let count = plan.positions().count();
        let pending = plan.into_scenarios(self.run.dataset)?;
        let outlet = Mutex::new(Outlet::new(journal, turns, recipient));
        lock(&outlet).pass_on()?;
        self.deal(pending, count, |(position, scenario)| {
            let finished = self.answer(position, &scenario)?;
            let encoded = Encoded::new(&finished)?;
            lock(&outlet).add(finished, encoded)
        });
        lock(&self.first_error).take().map_or(Ok(()), Err)
    }

    /// Hands each of `count` items to the next free lane, and meanwhile reads the one after it.
    fn deal<T: Send>(
        &self,
        mut items: impl Iterator<Item = Result<T>>,
        count: usize,
        work: impl Fn(T) -> Result<()> + Sync,
    ) {
        let work = &work;
        thread::scope(|scope| {
            let (dealer, dealt) = mpsc::sync_channel(0);
            let dealt = Arc::new(Mutex::new(dealt));
            let start = move |lane| {
                let dealt = dealt.clone();
                thread::Builder::new().spawn_scoped(scope, move || {
                    let _lane = lane;
                    for item in iter::from_fn(|| lock(&dealt).recv().ok()) {
                        self.keep_error(self.check_in().and_then(|()| work(item)));
                    }
                })
            };
            let started = iter::from_fn(|| self.lanes.try_take()).take(count).map(start);
            let dealing = (started.collect::<io::Result<Vec<_>>>())
                .context(HostFault::new("cannot start a thread; try fewer --jobs"))
                .and_then(|_| {
                    items.try_for_each(|item| {
                        self.check_in()?;
                        dealer.send(item?).map_err(|_| anyhow!(STOPPING))
                    })
                });
            self.keep_error(dealing);
        });
    }

    /// Maps `items` in this lane, joined by any other lane that falls free meanwhile. Each lane
    /// has an `S` of its own for as long as it takes part.
    fn spread<T: Sync, R: Send, S: Default>(
        &self,
        items: &[T],
        work: impl Fn(&T, &mut S) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let next = AtomicUsize::new(0);
        let results = Mutex::new(Vec::with_capacity(items.len()));
        let work_on_next = |own: &mut S| {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let result =
                items.get(index).map(|item| self.check_in().and_then(|()| work(item, own)));
            let result = result.and_then(|result| self.keep_error(result));
            result.map(|result| lock(&results).push((index, result))).is_some()
        };
        thread::scope(|scope| {
            let mut own = S::default();
            loop {
                let mut unclaimed = items.len().saturating_sub(next.load(Ordering::Relaxed));
                while unclaimed > 1
                    && let Some(lane) = self.lanes.try_take()
                {
                    unclaimed -= 1;
                    let help = || {
                        let _lane = lane;
                        let mut own = S::default();
                        while work_on_next(&mut own) {}
                    };
                    // Without the help, this lane does the work itself.
                    let _ = thread::Builder::new().spawn_scoped(scope, help);
                }
                if !work_on_next(&mut own) {
                    break;
                }
            }
        });
        let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        if results.len() < items.len() {
            bail!(STOPPING);
        }
        results.sort_unstable_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Fails if no further work should start.
    fn check_in(&self) -> Result<()> {
        if self.is_stopping.load(Ordering::Acquire) {
            bail!(STOPPING);
        }
        if let Some(reason) = self.run.observer.reason_to_stop() {
            bail!(reason);
        }
        let is_hopeless = self.out_of_fuel.load(Ordering::Relaxed) >= OUT_OF_FUEL_QUERIES;
        if is_hopeless && !self.run.execution.keep_going {
            bail!(HostFault::overrun(format!(
                "{OUT_OF_FUEL_QUERIES} queries ran out of fuel; look for an endless loop, start \
                 again with more --fuel, or add --keep-going to count them as wrong"
            )));
        }
        Ok(())
    }

    /// The first error stops the run and is the one reported. Later ones are its echoes.
    fn keep_error<T>(&self, result: Result<T>) -> Option<T> {
        let keep = |error| {
            lock(&self.first_error).get_or_insert(error);
            self.is_stopping.store(true, Ordering::Release);
        };
        result.map_err(keep).ok()
    }
}

const STOPPING: &str = "the run is stopping";

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
