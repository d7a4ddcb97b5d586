//! `run.json`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use longarc_benchmarks::custom::QuestionFile;
use longarc_benchmarks::longarc2::Tier;
use longarc_benchmarks::{Benchmark, Summary};
use longarc_models::{Prices, Usage};
use longarc_runtime::{AdapterKind, Confinement};
use longarc_scoring::Intervals;
use serde::{Deserialize, Serialize};

use crate::{Isolation, Latency, Settings, Spent};

/// The version of the run folder as a whole.
pub(crate) const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunRecord {
    #[serde(flatten)]
    pub inputs: Inputs,
    /// The predictions did not come from a component in the sandbox.
    pub unverified: bool,
    pub host: Host,
    pub counts: Counts,
    /// How many queries ended with each status.
    pub statuses: BTreeMap<String, u64>,
    /// The queries that a judge's endpoint would not take.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_judged: Vec<String>,
    /// The models that rejected every request, each with its reason. The scores then mean nothing.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub rejections: BTreeMap<String, String>,
    #[serde(flatten)]
    pub summary: Summary,
    pub intervals: Intervals,
    #[serde(flatten)]
    pub spent: Spent,
    /// None if no adapter ran, or if 0.1.0 made the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub latency_ms: Option<Latency>,
    pub digest: String,
    pub recording_digest: String,
    pub scores_digest: String,
}

impl RunRecord {
    /// What the system and its reader asked of models. None where that is not known.
    pub fn system_usage(&self) -> Option<Usage> {
        let usage = self.spent.model_usage.ingest + self.spent.model_usage.query;
        match self.inputs.adapter.kind {
            AdapterKind::Imported => None,
            // A process that asked the host for nothing may have called models itself.
            AdapterKind::Process if usage.tokens() == 0 => None,
            _ => Some(usage),
        }
    }
}

/// What a run is of. A resumed run must have the same, but for the prices.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    pub format: u32,
    pub adapter: AdapterRecord,
    pub dataset: DatasetRecord,
    pub settings: Settings,
    #[serde(default, skip_serializing_if = "Prices::is_empty")]
    pub prices: Prices,
    pub engine: String,
}

impl Inputs {
    /// Equal for two runs if either can carry on with the other.
    pub fn fingerprint(&self) -> String {
        let essence = Self { prices: Prices::default(), ..self.essence() };
        blake3::hash(&serde_json::to_vec(&essence).expect("its keys are strings")).to_string()
    }

    /// Without the names and paths, which may differ between two runs of the same thing.
    pub(crate) fn essence(&self) -> Self {
        let mut essence = self.clone();
        essence.adapter.name.clear();
        essence.dataset.name.clear();
        essence.dataset.path = None;
        essence.dataset.questions = None;
        essence.dataset.notes.clear();
        essence
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdapterRecord {
    pub name: String,
    /// BLAKE3 of the component, or of a process's source or command.
    pub hash: Option<String>,
    pub kind: AdapterKind,
    /// Only for a process, whose predictions can depend on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub isolation: Option<Isolation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatasetRecord {
    pub name: String,
    /// None for built-in data.
    pub path: Option<PathBuf>,
    /// Only where `path` has the user's own chats.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub questions: Option<QuestionFile>,
    /// BLAKE3 of the parsed content of the whole dataset, whichever queries were selected.
    pub hash: String,
    pub benchmark: Benchmark,
    pub notes: Vec<String>,
    /// The official judge's prompt, where it came with the data.
    pub judge_prompt: Option<String>,
    /// Only for data that tells the same stories at several lengths.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tier: Option<Tier>,
}

/// How the run was carried out, or its last part if it was resumed. No digest covers this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Host {
    pub version: String,
    pub platform: String,
    pub jobs: usize,
    pub isolation: Isolation,
    /// None if no worker ran.
    pub confinement: Option<Confinement>,
    pub seconds: f64,
    /// What all parts of the run paid to endpoints. None without models, or if 0.1.0 made the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model_spending: Option<Usage>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub scenarios: u64,
    pub events: u64,
    pub queries: u64,
    pub failed: u64,
}
