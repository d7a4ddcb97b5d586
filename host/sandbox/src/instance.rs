use std::mem;

use anyhow::{Context, Result, bail};
use longarc_runtime::{Failure, Instance, ModelService, Outcome};
use longarc_timeline::model::Phase;
use longarc_timeline::{Event, Query, Status};

use crate::channel::Channel;
use crate::pool::WorkerPool;
use crate::process::Process;
use crate::protocol::{InstanceState, MAX_RESPONSE_BYTES, Request, Response, Step, lost_worker};

/// Events go out in batches of about this size: few round trips, and a small heap to fork.
const BATCH_BYTES: usize = 128 << 10;
const EVENT_OVERHEAD_BYTES: usize = 256;
const BROKEN: &str = "an instance was used after its worker failed";

/// The coordinator's handle on an adapter that runs in a worker, or in a fork of one.
///
/// Steps are queued, and run when a batch is full or a result is needed.
pub(crate) struct WorkerInstance<'a> {
    workers: &'a WorkerPool,
    /// None for a fork, which ends with its channel.
    process: Option<Process>,
    /// Only an exchange that ends well puts it back, so a worker in an unknown state is never
    /// used again.
    channel: Option<Channel>,
    queued: Vec<Step>,
    queued_bytes: usize,
    history_log: String,
    has_failed: bool,
}

impl<'a> WorkerInstance<'a> {
    pub fn start(workers: &'a WorkerPool) -> Result<Self> {
        let (process, channel) = workers.take()?;
        Ok(Self {
            workers,
            process: Some(process),
            channel: Some(channel),
            queued: vec![Step::Start],
            queued_bytes: 0,
            history_log: String::new(),
            has_failed: false,
        })
    }

    /// Has the worker run the queued steps, and serves its model requests meanwhile.
    fn run_queued(&mut self, models: &dyn ModelService) -> Result<InstanceState> {
        let lost = |error| lost_worker(&error, self.workers.watchdog);
        let channel = self.channel.take().context(BROKEN)?;
        let mut progress_left = self.queued.len();
        self.queued_bytes = 0;
        channel.send(&Request::Run(mem::take(&mut self.queued))).map_err(lost)?;
        let mut state = loop {
            match channel.receive(MAX_RESPONSE_BYTES).map_err(lost)? {
                Response::Done(state) => break *state,
                Response::Progress if progress_left > 0 => progress_left -= 1,
                Response::Model(call, request) => {
                    channel.send(&Request::Model(models.serve(call, request)?)).map_err(lost)?;
                }
                response => return Err(response.into_error()),
            }
        };
        state.check_bounds()?;

        if let Some(Failure { status: Status::Error, phase: Some(Phase::Configure), message }) =
            &state.failure
        {
            bail!("the adapter refused its options: {message}; change the options");
        }
        self.has_failed = state.failure.is_some();
        if let Some(log) = state.history_log.take() {
            self.history_log = log;
        }
        self.channel = Some(channel);
        Ok(state)
    }
}

impl Instance for WorkerInstance<'_> {
    fn ingest(
        &mut self,
        events: &mut dyn Iterator<Item = Event>,
        models: &dyn ModelService,
    ) -> Result<()> {
        while !self.has_failed
            && let Some(event) = events.next()
        {
            self.queued_bytes += event.text.len() + EVENT_OVERHEAD_BYTES;
            self.queued.push(Step::Ingest(event));
            if self.queued_bytes >= BATCH_BYTES {
                self.run_queued(models)?;
            }
        }
        Ok(())
    }

    fn consolidate(&mut self, _: &dyn ModelService) -> Result<()> {
        self.queued.push(Step::Consolidate);
        Ok(())
    }

    fn settle(&mut self, models: &dyn ModelService) -> Result<()> {
        if !self.queued.is_empty() {
            self.run_queued(models)?;
        }
        Ok(())
    }

    fn fork(&self) -> Result<Box<dyn Instance + '_>> {
        assert!(self.queued.is_empty(), "an instance is settled before it is forked");
        let (parent, watchdog) = (self.channel.as_ref().context(BROKEN)?, self.workers.watchdog);
        let channel = parent.send_with_channel(&Request::Fork, watchdog);
        Ok(Box::new(Self {
            workers: self.workers,
            process: None,
            channel: Some(channel.map_err(|error| lost_worker(&error, watchdog))?),
            queued: Vec::new(),
            queued_bytes: 0,
            history_log: self.history_log.clone(),
            has_failed: self.has_failed,
        }))
    }

    fn predict(&mut self, query: Query, models: &dyn ModelService) -> Result<Outcome> {
        self.queued.push(Step::Predict(query));
        let state = self.run_queued(models)?;
        state.into_outcome(&self.workers.assignment.setup.limits, mem::take(&mut self.history_log))
    }
}

impl Drop for WorkerInstance<'_> {
    fn drop(&mut self) {
        if let (Some(process), Some(channel)) = (self.process.take(), self.channel.take()) {
            self.workers.put_back(process, channel);
        }
    }
}
