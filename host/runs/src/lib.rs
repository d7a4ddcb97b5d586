//! Schedules runs, keeps run folders, and verifies and audits them.
//!
//! A [`Run`] joins an [`Adapter`], a dataset, the [`Settings`] that can change its result and the
//! [`Execution`] choices that cannot. Executing it fills a [`RunFolder`], whose `run.json` is a
//! [`RunRecord`]. [`verify`] and [`audit`] are made of further runs.
//!
//! # The trust boundary
//!
//! An instance gets its events and its query from a [`longarc_benchmarks::Delivery`]:
//!
//! ```
//! # use longarc_benchmarks::{Cutoff, Scenario};
//! # use longarc_runtime::{Instance, ModelService};
//! # fn drive(mut instance: Box<dyn Instance>, scenario: &Scenario, cutoff: &Cutoff, models: &dyn ModelService) {
//! instance.ingest(&mut cutoff.events(), models);
//! instance.predict(cutoff.queries()[0].query.clone(), models);
//! # }
//! ```
//!
//! The scenario's own would hand over the future, the dataset's ids, and what the text track
//! withholds. So neither its events
//!
//! ```compile_fail,E0271
//! # use longarc_benchmarks::{Cutoff, Scenario};
//! # use longarc_runtime::{Instance, ModelService};
//! # fn drive(mut instance: Box<dyn Instance>, scenario: &Scenario, cutoff: &Cutoff, models: &dyn ModelService) {
//! instance.ingest(&mut scenario.events.iter().cloned(), models);
//! # }
//! ```
//!
//! nor its queries will compile,
//!
//! ```compile_fail,E0308
//! # use longarc_benchmarks::{Cutoff, Scenario};
//! # use longarc_runtime::{Instance, ModelService};
//! # fn drive(mut instance: Box<dyn Instance>, scenario: &Scenario, cutoff: &Cutoff, models: &dyn ModelService) {
//! instance.predict(scenario.questions[0].query.clone(), models);
//! # }
//! ```
//!
//! and the only reason is their types:
//!
//! ```
//! # use longarc_benchmarks::{Scenario, SourceEvent, SourceQuery};
//! # fn read(scenario: &Scenario) {
//! let events: &mut dyn Iterator<Item = SourceEvent> = &mut scenario.events.iter().cloned();
//! let query: SourceQuery = scenario.questions[0].query.clone();
//! # }
//! ```

mod adapter;
mod audit;
pub mod bundle;
mod difference;
mod digest;
mod estimate;
pub mod excerpt;
pub mod experiment;
mod finish;
mod folder;
mod journal;
pub mod judging;
mod latency;
mod lines;
mod merge;
mod observer;
mod plan;
mod record;
mod rehearsal;
mod resumption;
mod run;
mod schedule;
mod settings;
#[cfg(test)]
mod tests;
mod verify;

pub use adapter::{Adapter, PredictionSource};
pub use audit::{Audit, AuditScope, BAKED_IN_MARGIN, Behaviour, Check, SplitAccuracy, audit};
pub use estimate::{Estimate, Range, estimate, estimate_cap};
pub use folder::{RunFolder, is_unfinished};
pub use latency::{Latency, Percentiles};
pub use lines::{
    AskedQuery, CutoffTrace, ExcerptEvent, Finished, Fuel, ModelUsage, PredictionLine,
    ScenarioLine, Spent,
};
pub use merge::merge;
pub use observer::{Observer, Unobserved};
pub use record::{AdapterRecord, Counts, DatasetRecord, Host, Inputs, RunRecord};
pub use rehearsal::Rehearsal;
pub use run::{Run, is_resumable};
pub use settings::{Execution, Isolation, QuerySample, Selection, Settings, Shard};
pub use verify::{MovedData, Verification, find_dataset, verify};
