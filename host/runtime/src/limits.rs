use std::time::Duration;

use longarc_timeline::Prediction;
use serde::{Deserialize, Serialize};

const MAX_EVENT_ID_BYTES: usize = 64;

/// The limits that can change a prediction. A run's digest covers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// For each call, before the allowance for the text delivered so far.
    pub fuel: u64,
    /// All memories and tables together.
    pub memory_bytes: u64,
    pub answer_bytes: u64,
    pub citations: u64,
    /// A prediction's `context` and `extras` together.
    pub context_bytes: u64,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        fuel: 3_000_000_000,
        memory_bytes: 1 << 30,
        answer_bytes: 16 << 10,
        citations: 1_000,
        context_bytes: 1 << 20,
    };

    /// Says which limit a prediction passes, if any.
    pub fn excess(&self, prediction: &Prediction) -> Option<String> {
        let answer = prediction.answer.as_deref().map_or(0, str::len);
        let passages = prediction.context.iter();
        let context = (passages
            .flat_map(|passage| passage.event_ids.iter().chain([&passage.text])))
        .map(String::as_str)
        .chain(prediction.extras.strings())
        // Empty strings are not free, or a list of them would have no bound.
        .map(|text| text.len().max(8))
        .sum::<usize>();
        let citations = prediction.cited_event_ids.len();
        let longest_id = prediction.event_ids().map(str::len).max().unwrap_or(0);
        [
            (answer, self.answer_bytes, "bytes in the answer", " (--max-answer)"),
            (citations, self.citations, "citations", " (--max-citations)"),
            (context, self.context_bytes, "bytes of context and extras", " (--max-context)"),
            (longest_id, MAX_EVENT_ID_BYTES as u64, "bytes in one event id", ""),
        ]
        .into_iter()
        .find(|&(size, limit, ..)| size as u64 > limit)
        .map(|(size, limit, what, flag)| format!("{size} {what}; the limit is {limit}{flag}"))
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// Limits on real time. They depend on the machine, so reaching one is never a score.
#[derive(Clone, Copy, Debug)]
pub struct Timeouts {
    pub compile: Duration,
    /// For one call of an export, not counting its waits for a model.
    pub watchdog: Duration,
}

impl Timeouts {
    pub const DEFAULT: Self =
        Self { compile: Duration::from_secs(300), watchdog: Duration::from_secs(300) };
}

impl Default for Timeouts {
    fn default() -> Self {
        Self::DEFAULT
    }
}
