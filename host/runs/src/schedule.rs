//! Takes a run's scenarios to their scores, side by side.

mod answer;
mod concurrency;
mod ordered_writer;
mod reading;
mod scenario_runner;

use anyhow::Result;
use longarc_models::Gateway;
use longarc_runtime::Runtime;
use parking_lot::Mutex;

use crate::journal::{Journal, JournalLine};
use crate::plan::Plan;
use crate::run::Run;
use concurrency::Concurrency;
use ordered_writer::{OrderedWriter, Sink};

pub(crate) struct Scheduler<'a> {
    run: &'a Run<'a>,
    /// None if the predictions need no program.
    runtime: Option<&'a dyn Runtime>,
    gateway: &'a Gateway,
    concurrency: Concurrency<'a>,
}

impl<'a> Scheduler<'a> {
    pub fn new(run: &'a Run<'a>, runtime: Option<&'a dyn Runtime>, gateway: &'a Gateway) -> Self {
        let Run { settings, execution, observer, .. } = *run;
        let uses_models = settings.models.grants_model() || settings.models.has_reader();
        // A process may be large, and waiting or not, it counts as a job.
        let is_process = runtime.is_some_and(|runtime| runtime.info().can_share);
        let waiting = if uses_models && !is_process { execution.endpoints.in_flight() } else { 0 };
        let concurrency = Concurrency::new(waiting, execution, observer);
        Self { run, runtime, gateway, concurrency }
    }

    /// Runs every planned scenario that the journal lacks, and adds it there. `sink` gets all that
    /// are planned, in dataset order.
    pub fn run<'b>(
        &self,
        plan: Plan,
        journal: &'b mut Journal,
        sink: Option<&'b mut Sink<'b>>,
    ) -> Result<()> {
        let positions = plan.positions().collect();
        let plan = plan.without(|position| journal.has(position));
        let pending = plan.into_scenarios(self.run.dataset)?;
        let writer = Mutex::new(OrderedWriter::new(journal, positions, sink));
        writer.lock().flush()?;
        self.concurrency.for_each_scenario(pending, |(position, scenario)| {
            let finished = self.answer(position, &scenario)?;
            let line = JournalLine::new(&finished)?;
            writer.lock().add(finished, &line)
        })
    }
}
