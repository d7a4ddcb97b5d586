//! Schedules runs, keeps run folders, and verifies and audits them.
//!
//! A [`Run`] joins an [`Adapter`], a dataset, the [`Settings`] that can change its result and the
//! [`Execution`] choices that cannot. Executing it fills a [`RunFolder`], whose `run.json` is a
//! [`RunRecord`]. [`verify`] and [`audit`] are made of further runs.

mod adapter;
mod audit;
mod difference;
mod digest;
mod excerpt;
mod finish;
mod folder;
mod journal;
pub mod judging;
mod lines;
mod merge;
mod observer;
mod plan;
mod record;
mod run;
mod schedule;
mod settings;
mod verify;

pub use adapter::{Adapter, PredictionSource};
pub use audit::{Audit, BAKED_IN_MARGIN, Behaviour, Check, SplitAccuracy, audit};
pub use folder::{RunFolder, is_unfinished};
pub use lines::{
    AskedQuery, CutoffTrace, ExcerptEvent, Finished, Fuel, ModelUsage, PredictionLine,
    ScenarioLine, Spent,
};
pub use merge::merge;
pub use observer::{Observer, Unobserved};
pub use record::{AdapterRecord, Counts, DatasetRecord, Host, Inputs, RunRecord};
pub use run::{Run, is_resumable};
pub use settings::{Execution, Isolation, Selection, Settings, Shard};
pub use verify::{Verification, verify};
