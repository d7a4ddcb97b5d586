use std::mem;

use anyhow::{Context, Result, bail};
use longarc_timeline::model::{ExportCall, ModelReply, ModelRequest, Phase};
use longarc_timeline::{Event, Query, Status};

use crate::channel::{Channel, frame};
use crate::limits::{LOG_TAIL_BYTES, MAX_ERROR_BYTES};
use crate::process::Process;
use crate::protocol::{MAX_REPORT_BYTES, Order, Report, Standing, Step};
use crate::sandbox::unexpected;
use crate::{Cpu, Failure, HostFault, Limits, Outcome, Sandbox};

/// Events go out in batches of about this size: few round trips, and a small heap to fork.
const BATCH_BYTES: usize = 128 << 10;
const EVENT_OVERHEAD_BYTES: usize = 256;

/// Answers one instance's model requests. A fork of the instance gets a clone.
pub trait ModelService: Clone {
    /// An error stops the run. What the adapter should hear goes inside the reply.
    fn serve(&mut self, call: ExportCall, request: ModelRequest) -> Result<ModelReply>;
}

/// The coordinator's handle on one running adapter.
///
/// Steps are queued, and run when a batch is full or a result is needed. An `Err` is never the
/// adapter's failure, which arrives in the [`Outcome`] of every later query.
pub struct Instance<'a, M> {
    sandbox: &'a Sandbox,
    /// None for a fork, which ends with its channel.
    process: Option<Process>,
    /// Only an exchange that ends well puts it back, so a worker in an unknown state is never
    /// used again.
    channel: Option<Channel>,
    /// The channel meanwhile, and how many steps went out on it.
    running: Option<(Channel, usize)>,
    models: M,
    queued: Vec<Step>,
    queued_bytes: usize,
    history_log: String,
    has_failed: bool,
}

impl<'a, M: ModelService> Instance<'a, M> {
    pub(crate) fn fresh(
        sandbox: &'a Sandbox,
        process: Process,
        channel: Channel,
        models: M,
    ) -> Self {
        Self {
            sandbox,
            process: Some(process),
            channel: Some(channel),
            running: None,
            models,
            queued: vec![Step::Start],
            queued_bytes: 0,
            history_log: String::new(),
            has_failed: false,
        }
    }

    pub fn ingest(&mut self, events: impl IntoIterator<Item = Event>) -> Result<()> {
        for event in events {
            if self.has_failed {
                break;
            }
            self.queued_bytes += event.text.len() + EVENT_OVERHEAD_BYTES;
            self.queued.push(Step::Ingest(event));
            if self.queued_bytes >= BATCH_BYTES {
                self.start_queued()?;
            }
        }
        Ok(())
    }

    pub fn consolidate(&mut self) {
        self.queued.push(Step::Consolidate);
    }

    /// Runs the queued steps.
    pub fn settle(&mut self) -> Result<()> {
        if !self.queued.is_empty() {
            self.start_queued()?;
        }
        self.await_running().map(drop)
    }

    /// A copy of this settled instance, in a process of its own.
    pub fn fork(&self) -> Result<Instance<'_, M>> {
        assert!(
            self.queued.is_empty() && self.running.is_none(),
            "an instance is settled before it is forked"
        );
        let parent = self.channel.as_ref().context(BROKEN)?;
        let channel = (parent.send_with_channel(&Order::Fork, self.sandbox.patience.watchdog))
            .map_err(|error| self.sandbox.lost_worker(&error))?;
        Ok(Instance {
            sandbox: self.sandbox,
            process: None,
            channel: Some(channel),
            running: None,
            models: self.models.clone(),
            queued: Vec::new(),
            queued_bytes: 0,
            history_log: self.history_log.clone(),
            has_failed: self.has_failed,
        })
    }

    /// A fork that stays on `cpu`, as do its own forks.
    pub fn fork_on(&self, cpu: &Cpu) -> Result<Instance<'_, M>> {
        let fork = self.fork()?;
        let sent = fork.channel.as_ref().context(BROKEN)?.send(&Order::KeepTo(cpu.number));
        sent.map_err(|error| self.sandbox.lost_worker(&error))?;
        Ok(fork)
    }

    /// Asks the one query that this instance will ever see. Also returns the tail of what it
    /// printed before the query, and its model service.
    pub fn predict(mut self, query: Query) -> Result<(Outcome, String, M)> {
        self.queued.push(Step::Predict(query));
        self.start_queued()?;
        let standing = self.await_running()?.context(BROKEN)?;
        let outcome = conclude(standing, &self.sandbox.setup.limits, &self.history_log)?;
        Ok((outcome, mem::take(&mut self.history_log), self.models.clone()))
    }

    /// A batch goes out while the worker runs the one before, so that it never waits.
    fn start_queued(&mut self) -> Result<()> {
        let lost = |error| self.sandbox.lost_worker(&error);
        let steps = self.queued.len();
        let order = frame(&Order::Run(mem::take(&mut self.queued))).map_err(lost)?;
        self.queued_bytes = 0;
        let mut unsent = &order[..];
        let channel = match self.running.take() {
            Some((channel, steps)) => {
                // To wait for room could be to wait for a worker that waits for us.
                unsent = &unsent[channel.offer(unsent)..];
                self.attend(&channel, steps, &mut unsent)?;
                channel
            }
            None => self.channel.take().context(BROKEN)?,
        };
        channel.send_bytes(unsent).map_err(lost)?;
        self.running = Some((channel, steps));
        Ok(())
    }

    fn await_running(&mut self) -> Result<Option<Standing>> {
        let Some((channel, steps)) = self.running.take() else { return Ok(None) };
        let standing = self.attend(&channel, steps, &mut &[][..])?;
        self.channel = Some(channel);
        Ok(Some(standing))
    }

    /// Serves the worker until its steps are done. `unsent` is the rest of the next order, which
    /// has to go before any reply can.
    fn attend(&mut self, channel: &Channel, steps: usize, unsent: &mut &[u8]) -> Result<Standing> {
        let lost = |error| self.sandbox.lost_worker(&error);
        let mut progress_left = steps;
        let mut standing = loop {
            match channel.receive(MAX_REPORT_BYTES).map_err(lost)? {
                Report::Done(standing) => break *standing,
                Report::Progress if progress_left > 0 => progress_left -= 1,
                Report::Model(call, request) => {
                    channel.send_bytes(mem::take(unsent)).map_err(lost)?;
                    channel.send(&Order::Model(self.models.serve(call, request)?)).map_err(lost)?;
                }
                report => return Err(unexpected(report)),
            }
        };
        check_bounds(&standing)?;

        if let Some(Failure { status: Status::Error, phase: Some(Phase::Configure), message }) =
            &standing.failure
        {
            bail!("the adapter refused its options: {message}; change --option");
        }
        self.has_failed = standing.failure.is_some();
        if let Some(log) = standing.history_log.take() {
            self.history_log = log;
        }
        Ok(standing)
    }
}

const BROKEN: &str = "an instance was used after its worker failed";

impl<M> Drop for Instance<'_, M> {
    fn drop(&mut self) {
        if let (Some(process), Some(channel)) = (self.process.take(), self.channel.take()) {
            self.sandbox.take_back(process, channel);
        }
    }
}

/// An honest worker has cut these texts already. Repairing invalid UTF-8 can triple their size.
pub(crate) fn check_bounds(standing: &Standing) -> Result<()> {
    let logs = standing.history_log.iter().chain([&standing.query_log]);
    let is_sound = |failure: &Failure| {
        failure.status != Status::Ok && failure.message.len() <= 2 * MAX_ERROR_BYTES
    };
    if logs.map(String::len).any(|length| length > 4 * LOG_TAIL_BYTES)
        || !standing.failure.iter().all(is_sound)
    {
        bail!(HostFault::new("a worker broke the protocol"));
    }
    Ok(())
}

pub(crate) fn conclude(standing: Standing, limits: &Limits, history_log: &str) -> Result<Outcome> {
    let Standing { failure, prediction, meters, query_log, .. } = standing;
    let result = match (failure, prediction) {
        (Some(failure), None) => Err(failure),
        (None, Some(prediction)) if limits.excess(&prediction).is_none() => Ok(prediction),
        _ => bail!(HostFault::new("a worker broke the protocol")),
    };
    let log = match &result {
        Err(failure) if failure.phase != Some(Phase::Predict) => history_log.to_owned(),
        _ => query_log,
    };
    Ok(Outcome { result, meters, log })
}
