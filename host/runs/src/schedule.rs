//! Takes a run's scenarios to their scores, side by side.

mod answer;
mod concurrency;
mod ordered_writer;
mod reading;
mod scenario_runner;

use anyhow::{Result, ensure};
use longarc_models::Gateway;
use longarc_runtime::{HostFault, Runtime};
use parking_lot::Mutex;

use crate::journal::{Journal, JournalLine};
use crate::plan::Plan;
use crate::run::Run;
use concurrency::Concurrency;
use ordered_writer::{OrderedWriter, Sink};

/// A scenario's thread holds the channels of its history, its cutoff and its query.
const FILES_PER_INSTANCE: usize = 3;
/// For the run's own files, the jobs, and connections that are idle.
const SPARE_FILES: usize = 256;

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
        let in_flight = execution.endpoints.in_flight();
        let files = longarc_common::raise_open_file_limit().saturating_sub(SPARE_FILES + in_flight);
        let waiting =
            if uses_models && !is_process { in_flight.min(files / FILES_PER_INSTANCE) } else { 0 };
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
            // Ctrl-C reaches the adapter too, and that failure is no result.
            ensure!(
                !self.run.execution.endpoints.shutdown.has_begun(),
                HostFault::new("interrupted")
            );
            let line = JournalLine::new(&finished)?;
            writer.lock().add(finished, &line)
        })
    }
}
