use std::time::Duration;

use longarc_timeline::Prediction;
use longarc_timeline::model::Phase;
use serde::{Deserialize, Serialize};

pub(crate) const FUEL_PER_DELIVERED_BYTE: u64 = 1_000;
pub(crate) const CONSOLIDATE_FUEL_PER_DELIVERED_BYTE: u64 = 10_000;
/// Added to `--fuel` for instantiation, which copies data segments on some systems and maps them
/// on others. It is never reported.
pub(crate) const INSTANTIATION_FUEL: u64 = 1 << 30;
pub(crate) const GROWTH_FUEL: u8 = 255;
pub(crate) const HOST_CALL_FUEL: u64 = 1_000;
/// A model call crosses to the coordinator even when it is refused.
pub(crate) const MODEL_CALL_FUEL: u64 = 200_000;
pub(crate) const HOST_BYTE_FUEL: u64 = 4;

pub(crate) const TABLE_ELEMENT_BYTES: u64 = 8;
/// Python needs this much to reach its own `RecursionError`.
pub(crate) const WASM_STACK_BYTES: usize = 2 << 20;
/// Of the thread that runs Wasm. Running out of this would abort instead of trap.
pub(crate) const NATIVE_STACK_BYTES: usize = 3 * WASM_STACK_BYTES;
/// Each memory reserves over 4 GiB of address space, however small it is.
pub(crate) const MAX_MEMORIES: usize = 64;
pub(crate) const MAX_TABLES: usize = 1_000;
pub(crate) const MAX_CORE_INSTANCES: usize = 1_000;
pub(crate) const MAX_HANDLES: usize = 10_000;
/// The most that one call may copy out of the adapter.
pub(crate) const MAX_TRANSFER_BYTES: usize = 32 << 20;
pub(crate) const MAX_EVENT_ID_BYTES: usize = 64;
pub(crate) const LOG_TAIL_BYTES: usize = 8 << 10;
pub(crate) const MAX_ERROR_BYTES: usize = 8 << 10;
pub(crate) const COMPILER_MEMORY_BYTES: u64 = 8 << 30;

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

    pub(crate) fn fuel_for(&self, phase: Phase, delivered_bytes: u64) -> u64 {
        let per_byte = match phase {
            Phase::Consolidate => CONSOLIDATE_FUEL_PER_DELIVERED_BYTE,
            _ => FUEL_PER_DELIVERED_BYTE,
        };
        self.fuel.saturating_add(delivered_bytes.saturating_mul(per_byte))
    }

    /// Says which limit a prediction passes, if any.
    pub(crate) fn excess(&self, prediction: &Prediction) -> Option<String> {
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
pub struct Patience {
    pub compile: Duration,
    /// For one call of an export, not counting its waits for a model.
    pub watchdog: Duration,
}

impl Patience {
    pub const DEFAULT: Self =
        Self { compile: Duration::from_secs(300), watchdog: Duration::from_secs(300) };
}

impl Default for Patience {
    fn default() -> Self {
        Self::DEFAULT
    }
}
