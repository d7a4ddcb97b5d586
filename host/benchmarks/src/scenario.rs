use std::collections::HashMap;

use longarc_models::Recalled;
use longarc_timeline::{Audience, Extras, Instant, Policy, Prediction, Request, Role, Statement};
use serde::{Deserialize, Serialize};

use crate::{Benchmark, Gold, reading};

/// One history and the questions asked about it. Memory starts empty for each.
///
/// Its serialised form is what a dataset's hash covers, so it holds parsed content only.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    pub id: String,
    /// In delivery order, which never goes back in `known_at`.
    pub events: Vec<SourceEvent>,
    pub questions: Vec<Question>,
    /// What its importer had to settle, for a reader of the scores.
    #[serde(skip)]
    pub notes: Vec<String>,
}

impl Scenario {
    /// The events that exist for a query asked at `cutoff`.
    pub fn events_known_at(&self, cutoff: Instant) -> &[SourceEvent] {
        &self.events[..self.events.partition_point(|event| event.known_at <= cutoff)]
    }

    /// For the reader, from a prediction that has the dataset's own ids.
    pub fn recalled(
        &self,
        benchmark: Benchmark,
        prediction: &Prediction,
        cutoff: Instant,
    ) -> Recalled {
        let events = self.events_known_at(cutoff).iter();
        let by_id: HashMap<_, _> = events.map(|event| (event.event_id.as_str(), event)).collect();
        reading::recalled(self, benchmark, prediction, |id| by_id.get(id).copied())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// Unique in its dataset.
    pub id: String,
    /// The family, category, ability or dimension that it is reported under.
    pub family: String,
    pub query: SourceQuery,
    pub gold: Gold,
}

/// An event as the dataset has it: under the dataset's own ids, and with its statement on any track.
///
/// It has the fields of [`longarc_timeline::Event`] but is another type, with no conversion, so
/// that only a [`crate::Delivery`] can give it to an adapter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceEvent {
    pub event_id: String,
    pub known_at: Instant,
    pub session: u32,
    pub speaker: String,
    pub role: Role,
    pub text: String,
    pub statement: Option<Statement>,
    pub extras: Extras,
}

impl SourceEvent {
    pub(crate) fn for_reader(&self) -> String {
        let date = self.known_at.to_utc().format("%Y-%m-%d %H:%M");
        format!("[{date}] {}: {}", self.speaker, self.text)
    }
}

/// A query as the dataset has it. Like a [`SourceEvent`], no adapter can be given one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceQuery {
    pub known_at: Instant,
    pub as_of: Instant,
    pub audience: Audience,
    pub policy: Policy,
    pub text: String,
    pub request: Option<Request>,
    pub extras: Extras,
}
