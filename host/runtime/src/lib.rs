//! What the scheduler knows of whatever runs an adapter.
//!
//! A [`Program`] is an adapter's code. Loading it gives a [`Runtime`], which starts [`Instance`]s.
//! An instance ingests events, consolidates, may be forked, and answers a query with an
//! [`Outcome`]. This crate cannot name a dataset or gold, and so neither can a runtime.

mod confinement;
mod fault;
mod instance;
mod limits;
mod outcome;
mod program;
mod timings;

pub use confinement::{Confinement, Probe};
pub use fault::{FaultCause, HostFault};
pub use instance::{Instance, ModelService, Runtime, RuntimeInfo};
pub use limits::{Limits, Timeouts};
pub use outcome::{Attempts, Failure, Meter, Meters, Outcome};
pub use program::{AdapterKind, Import, Program, ProgramInfo, Setup};
pub use timings::{Histogram, Timings};
