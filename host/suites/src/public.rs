//! Importers for the public benchmarks.

mod gold;

pub use gold::{BEAM_EVENT_ORDERING, Gold, LOCOMO_ADVERSARIAL, LOCOMO_REFUSAL, LongMemEvalType};
