//! What the coordinator and its children say to each other.

use std::io::{self, ErrorKind};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use longarc_runtime::{
    Confinement, Failure, HostFault, Limits, Meters, Outcome, Probe, Setup, Timings,
};
use longarc_timeline::model::{ExportCall, ModelReply, ModelRequest, Phase};
use longarc_timeline::{Event, Prediction, Query, Status};
use serde::{Deserialize, Serialize};

use crate::limits::{LOG_TAIL_BYTES, MAX_ERROR_BYTES, MAX_TRANSFER_BYTES};

/// Room for the largest transfer out of an adapter, and for what wraps it.
pub(crate) const MAX_RESPONSE_BYTES: usize = MAX_TRANSFER_BYTES + (1 << 20);
const BROKEN_PROTOCOL: &str = "a worker broke the protocol";

/// The compiler's one message: native code, or why the component is invalid.
pub(crate) type Compiled = Result<Vec<u8>, String>;

/// The first message to a worker.
#[derive(Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub artifact: std::ffi::OsString,
    pub setup: Setup,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Request {
    /// Answered by one [`Response::Done`].
    Run(Vec<Step>),
    /// Comes with a channel, on which the copy takes its requests. Not answered.
    Fork,
    /// Answers [`Response::Model`].
    Model(ModelReply),
    Probe(Probe),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Step {
    /// Drops the worker's instance, then makes and configures a fresh one.
    Start,
    Ingest(Event),
    Consolidate,
    Predict(Query),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Response {
    Ready(Confinement),
    /// The component does not match the WIT.
    WitMismatch(String),
    /// Sent between steps now and then, so that the watchdog times calls rather than batches.
    Progress,
    Model(ExportCall, ModelRequest),
    Done(Box<InstanceState>),
    ProbeRefused(bool),
    Fault(String),
}

impl Response {
    /// The error for a response that ends the conversation.
    pub fn into_error(self) -> anyhow::Error {
        match self {
            Self::WitMismatch(reason) => anyhow!(
                "the component does not match the WIT ({reason}); rebuild it against this host's \
                 wit/adapter.wit"
            ),
            Self::Fault(reason) => anyhow!(HostFault::new(format!("a worker failed: {reason}"))),
            _ => anyhow!(HostFault::new(BROKEN_PROTOCOL)),
        }
    }
}

/// The error for a channel that failed.
pub(crate) fn lost_worker(error: &io::Error, watchdog: Duration) -> anyhow::Error {
    anyhow!(match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::TimedOut => HostFault::overrun(format!(
            "the watchdog ended a call that ran for more than {watchdog:?}; raise --watchdog"
        )),
        ErrorKind::UnexpectedEof | ErrorKind::BrokenPipe | ErrorKind::ConnectionReset => {
            HostFault::new("a worker died, perhaps for lack of memory; try fewer --jobs")
        }
        _ => HostFault::new(format!(
            "cannot talk to a worker ({error}); try fewer --jobs or --in-flight"
        )),
    })
}

/// Where an instance stands after a batch of steps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct InstanceState {
    /// Once an instance has failed, it skips all further steps.
    pub failure: Option<Failure>,
    pub prediction: Option<Prediction>,
    pub meters: Meters,
    /// The log from before `predict`, if this batch added to it.
    pub history_log: Option<String>,
    pub query_log: String,
    /// Only once the query has been asked.
    pub timings: Timings,
}

impl InstanceState {
    /// An honest worker has cut these texts already. Repairing invalid UTF-8 can triple their size.
    pub fn check_bounds(&self) -> Result<()> {
        let logs = self.history_log.iter().chain([&self.query_log]);
        let is_sound = |failure: &Failure| {
            failure.status != Status::Ok && failure.message.len() <= 2 * MAX_ERROR_BYTES
        };
        if logs.map(String::len).any(|length| length > 4 * LOG_TAIL_BYTES)
            || !self.failure.iter().all(is_sound)
        {
            bail!(HostFault::new(BROKEN_PROTOCOL));
        }
        Ok(())
    }

    pub fn into_outcome(self, limits: &Limits, history_log: String) -> Result<Outcome> {
        let Self { failure, prediction, meters, query_log, timings, .. } = self;
        let result = match (failure, prediction) {
            (Some(failure), None) => Err(failure),
            (None, Some(prediction)) if limits.excess(&prediction).is_none() => Ok(prediction),
            _ => bail!(HostFault::new(BROKEN_PROTOCOL)),
        };
        let log = match &result {
            Err(failure) if failure.phase != Some(Phase::Predict) => history_log.clone(),
            _ => query_log,
        };
        Ok(Outcome { result, meters, log, history_log, timings })
    }
}
