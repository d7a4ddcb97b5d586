//! The lines of `predictions.jsonl` and `scenarios.jsonl`.

use std::ops::AddAssign;

use longarc_benchmarks::{Attempt, Score, SourceEvent, SourceQuery};
use longarc_models::Usage;
use longarc_runtime::{Attempts, Timings};
use longarc_timeline::{Prediction, Status};
use serde::{Deserialize, Serialize};

/// All that a run keeps about one scenario.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finished {
    pub scenario: ScenarioLine,
    /// These two have an item for each of `scenario.queries`.
    pub predictions: Vec<PredictionLine>,
    pub scores: Vec<Score>,
    /// Only the journal has these. A finished folder keeps their sum, apart from all that repeats.
    #[serde(default)]
    pub timings: Timings,
    /// How many replies the recording had for the scenario. Only the journal has this too.
    #[serde(default)]
    pub recorded_replies: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PredictionLine {
    pub query_id: String,
    pub scenario_id: String,
    pub status: Status,
    /// Under the dataset's own event ids. Empty unless the status is `ok`.
    #[serde(flatten)]
    pub prediction: Prediction,
    pub error: Option<String>,
    /// Of `predict` alone.
    pub fuel: u64,
    pub memory_bytes: u64,
    /// Of `predict` and the reader.
    #[serde(default, skip_serializing_if = "is_default")]
    pub model_usage: Usage,
    /// The recording's keys for those chat calls.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exchanges: Vec<String>,
    pub log: String,
}

impl PredictionLine {
    pub fn attempt(&self) -> Attempt<'_> {
        match self.status {
            Status::Ok => Ok(&self.prediction),
            failure => Err(failure.name()),
        }
    }
}

fn is_default(usage: &Usage) -> bool {
    *usage == Usage::default()
}

/// What explains a scenario's predictions without the dataset at hand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScenarioLine {
    pub scenario_id: String,
    /// Its place in the dataset, from 0.
    pub position: usize,
    pub events: u64,
    #[serde(flatten)]
    pub spent: Spent,
    pub cutoffs: Vec<CutoffTrace>,
    pub queries: Vec<AskedQuery>,
    /// The whole of a short history, or the events of a long one that bear on its queries.
    pub excerpt: Vec<ExcerptEvent>,
}

/// The history that some queries shared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CutoffTrace {
    pub visible_events: usize,
    /// The tail of what the adapter printed up to the end of `consolidate`.
    pub log: String,
    /// The recording's keys for the last chat calls up to then.
    pub exchanges: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AskedQuery {
    pub query_id: String,
    /// Names its [`CutoffTrace`].
    pub visible_events: usize,
    /// With its `request`, even on the text track.
    pub query: SourceQuery,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExcerptEvent {
    /// The adapter knew it as `e` and this number.
    pub number: usize,
    /// As the dataset has it. Version 0.1.0 cut its text at 400 bytes.
    pub event: SourceEvent,
}

/// What an adapter used. A history counts once, however often it was replayed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spent {
    pub fuel: Fuel,
    pub peak_memory_bytes: u64,
    pub attempts: Attempts,
    pub model_usage: ModelUsage,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fuel {
    pub ingest: u64,
    pub consolidate: u64,
    pub predict: u64,
}

impl Fuel {
    pub fn total(&self) -> u64 {
        self.ingest.saturating_add(self.consolidate).saturating_add(self.predict)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelUsage {
    /// With `configure` and `consolidate`.
    pub ingest: Usage,
    /// What `consolidate` asked again at a later cutoff, which was not paid for again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeated: Usage,
    /// With the reader.
    pub query: Usage,
    pub judge: Usage,
}

impl AddAssign for Spent {
    fn add_assign(&mut self, other: Self) {
        self.fuel.ingest = self.fuel.ingest.saturating_add(other.fuel.ingest);
        self.fuel.consolidate = self.fuel.consolidate.saturating_add(other.fuel.consolidate);
        self.fuel.predict = self.fuel.predict.saturating_add(other.fuel.predict);
        self.peak_memory_bytes = self.peak_memory_bytes.max(other.peak_memory_bytes);
        self.attempts += other.attempts;
        self.model_usage.ingest += other.model_usage.ingest;
        self.model_usage.repeated += other.model_usage.repeated;
        self.model_usage.query += other.model_usage.query;
        self.model_usage.judge += other.model_usage.judge;
    }
}
