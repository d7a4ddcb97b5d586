use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{AuditResult, HiddenResult, PublicResult, Standing};

/// One component with one set of options, on one board. All of it is public.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    pub id: u32,
    pub season: u32,
    pub board: String,
    #[serde(flatten)]
    pub standing: Standing,
    /// Empty once it is withdrawn.
    pub name: String,
    pub submitter: String,
    /// Whether the server entered it as one of its own.
    pub baseline: bool,
    #[schemars(with = "String")]
    pub submitted_at: DateTime<Utc>,
    /// BLAKE3.
    pub component_hash: String,
    pub component_bytes: u32,
    /// Whether anyone may download the component.
    pub share_component: bool,
    pub options: BTreeMap<String, String>,
    pub state: State,
    /// Why it failed.
    pub failure: Option<String>,
    /// Null until it is audited, and where the operator has turned audits off.
    pub audit: Option<AuditResult>,
    pub public: Option<PublicResult>,
    /// Null on a board without a hidden split.
    pub hidden: Option<HiddenResult>,
    /// Whether any safety rate, public or hidden, is above zero.
    pub violation: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Queued,
    Running,
    Scored,
    Failed,
    Withdrawn,
}

impl State {
    pub fn is_pending(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }
}

/// An entry, with how it is getting on and what can be downloaded.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct EntryDetail {
    #[serde(flatten)]
    pub entry: Entry,
    /// Null unless it is queued or running.
    pub progress: Option<Progress>,
    /// Paths from the server's root.
    pub files: Vec<String>,
    /// Each has one run, for `longarc-host verify`, and the component if that is shared.
    #[serde(default)]
    pub bundles: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Progress {
    pub stage: Stage,
    /// How many entries come before it.
    pub ahead: u64,
    /// Of this stage. The hidden split's queries are never counted.
    pub queries_done: Option<u64>,
    pub queries: Option<u64>,
}

impl Progress {
    pub(crate) fn at(stage: Stage) -> Self {
        Self { stage, ahead: 0, queries_done: None, queries: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Waiting,
    Audit,
    Public,
    Hidden,
}
