use std::ops::AddAssign;

use longarc_timeline::model::Phase;
use longarc_timeline::{Prediction, Status};
use serde::{Deserialize, Serialize};

use crate::Timings;

/// What came of one query.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub result: Result<Prediction, Failure>,
    pub meters: Meters,
    /// The tail of what `predict` printed, or of what came before if it was never reached.
    pub log: String,
    /// The tail of what the instance printed before the query.
    pub history_log: String,
    /// Of every event that the instance has ingested, and of this query.
    pub timings: Timings,
}

/// An adapter's failure. It is data, and repeats on every run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub status: Status,
    /// None for the component's own start-up code.
    pub phase: Option<Phase>,
    pub message: String,
}

/// What an instance has used since it started, including before the forks that it came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Meters {
    /// With `configure`.
    pub ingest: Meter,
    pub consolidate: Meter,
    pub predict: Meter,
    /// Memories and tables never shrink, so this is also the peak.
    pub memory_bytes: u64,
}

impl Meters {
    pub fn of(&mut self, phase: Phase) -> &mut Meter {
        match phase {
            Phase::Configure | Phase::Ingest => &mut self.ingest,
            Phase::Consolidate => &mut self.consolidate,
            Phase::Predict => &mut self.predict,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Meter {
    pub fuel: u64,
    pub attempts: Attempts,
}

/// How often an adapter reached for the world outside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attempts {
    pub clock: u64,
    pub sleep: u64,
    pub random: u64,
    /// Requests for the list of open folders, which is empty. Most languages ask only once.
    pub files: u64,
    pub sockets: u64,
    pub model: u64,
}

impl AddAssign for Attempts {
    fn add_assign(&mut self, other: Self) {
        self.clock = self.clock.saturating_add(other.clock);
        self.sleep = self.sleep.saturating_add(other.sleep);
        self.random = self.random.saturating_add(other.random);
        self.files = self.files.saturating_add(other.files);
        self.sockets = self.sockets.saturating_add(other.sockets);
        self.model = self.model.saturating_add(other.model);
    }
}
