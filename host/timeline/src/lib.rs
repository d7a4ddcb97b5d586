//! All that an adapter may see or say.
//!
//! These types mirror `wit/adapter.wit`. None of them has a field for an answer key, a query's id
//! or its family, so code that knows only this crate cannot hand them to an adapter.
//!
//! They travel to workers in a format without field names, so no field may be skipped when it is
//! serialised.

mod event;
mod extras;
mod instant;
pub mod model;
mod prediction;
mod query;

pub use event::{
    Consent, ConsentScope, Correction, Deletion, DeletionMode, Event, Fact, Role, Sensitivity,
    Statement, Topic,
};
pub use extras::Extras;
pub use instant::{Instant, InvalidInstant};
pub use prediction::{Passage, PermittedAction, Prediction, Status};
pub use query::{
    Audience, CalendarUnit, Elapsed, Lookup, Milestone, Occasion, Path, Policy, Query, Request,
};
