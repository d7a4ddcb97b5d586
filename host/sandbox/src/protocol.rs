//! What the coordinator and its children say to each other.

use longarc_timeline::model::{ExportCall, ModelReply, ModelRequest};
use longarc_timeline::{Event, Extras, Prediction, Query};
use serde::{Deserialize, Serialize};

use crate::limits::MAX_TRANSFER_BYTES;
use crate::{Confinement, Failure, Limits, Meters, Probe};

/// Room for the largest transfer out of an adapter, and for what wraps it.
pub(crate) const MAX_REPORT_BYTES: usize = MAX_TRANSFER_BYTES + (1 << 20);

/// All that an adapter's predictions depend on, besides its events, query and model replies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub options: Extras,
    pub seed: u64,
    pub limits: Limits,
}

/// The first message to a worker.
#[derive(Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub artifact: std::ffi::OsString,
    pub setup: Setup,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Order {
    /// Answered by one [`Report::Done`]. The next may come before that, but no more.
    Run(Vec<Step>),
    /// Comes with a channel, on which the copy takes its orders. Not answered.
    Fork,
    /// Ties the worker and its later forks to one CPU. Not answered.
    KeepTo(usize),
    /// Answers [`Report::Model`].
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
pub(crate) enum Report {
    Ready(Confinement),
    /// The component does not match the WIT.
    Unfit(String),
    /// Sent between steps now and then, so that the watchdog times calls rather than orders.
    Progress,
    Model(ExportCall, ModelRequest),
    Done(Box<Standing>),
    ProbeRefused(bool),
    Fault(String),
}

/// Where an instance stands after an order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Standing {
    /// Once an instance has failed, it skips all further steps.
    pub failure: Option<Failure>,
    pub prediction: Option<Prediction>,
    pub meters: Meters,
    /// The log from before `predict`, if this order added to it.
    pub history_log: Option<String>,
    pub query_log: String,
}
