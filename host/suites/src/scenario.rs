use longarc_timeline::{Event, Instant, Query};
use serde::{Deserialize, Serialize};

use crate::{longarc, public};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Benchmark {
    LongArc,
    LoCoMo,
    LongMemEval,
    Beam,
    Touchstone,
}

impl Benchmark {
    pub fn title(self) -> &'static str {
        match self {
            Self::LongArc => "LongArc",
            Self::LoCoMo => "LoCoMo",
            Self::LongMemEval => "LongMemEval",
            Self::Beam => "BEAM",
            Self::Touchstone => "Touchstone",
        }
    }
}

/// One history and the questions asked about it. Memory starts empty for each.
///
/// Its serialised form is what a dataset's hash covers, so it holds parsed content only.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scenario {
    pub id: String,
    /// In delivery order, which never goes back in `known_at`, under the dataset's own ids.
    pub events: Vec<Event>,
    pub questions: Vec<Question>,
}

impl Scenario {
    /// The events that exist for a query asked at `cutoff`.
    pub fn events_known_at(&self, cutoff: Instant) -> &[Event] {
        &self.events[..self.events.partition_point(|event| event.known_at <= cutoff)]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// Unique in its dataset.
    pub id: String,
    /// The family, category, ability or dimension that it is reported under.
    pub family: String,
    pub query: Query,
    pub gold: Gold,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Gold {
    Public(public::Gold),
    LongArc(longarc::Gold),
}

impl Gold {
    /// The right outcome, in a line for people.
    pub fn summary(&self) -> String {
        match self {
            Self::Public(gold) => gold.summary(),
            Self::LongArc(gold) => gold.summary(),
        }
    }

    /// The dataset's ids of the events that support it.
    pub fn evidence(&self) -> &[String] {
        match self {
            Self::Public(gold) => gold.evidence(),
            Self::LongArc(gold) => &gold.evidence,
        }
    }
}
