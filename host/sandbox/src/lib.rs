//! Runs adapters deterministically in confined worker processes.
//!
//! A [`ComponentFile`] is an adapter that has passed the checks that need no compiler. A
//! [`Sandbox`] compiles it and keeps workers for it. An [`Instance`] is the coordinator's handle on
//! one running adapter, which it can feed, fork and ask.
//!
//! Workers and the compiler are this same executable, so its `main` must start with
//! [`become_child_if_asked`]. What runs in them is under `child` and `guest`; the rest runs in the
//! coordinator and treats what they send as hostile.

mod allocator;
mod cache;
mod channel;
mod child;
mod compile;
mod component_file;
mod confinement;
mod cpus;
mod engine;
mod guest;
mod head_start;
mod imports;
mod instance;
mod limits;
mod outcome;
mod platform;
mod process;
mod protocol;
mod sandbox;

pub use child::become_child_if_asked;
pub use component_file::{ComponentFile, MAX_COMPONENT_BYTES};
pub use confinement::{Confinement, Probe};
pub use cpus::{Cpu, Cpus};
pub use engine::ENGINE_VERSION;
pub use head_start::HeadStart;
pub use imports::Import;
pub use instance::{Instance, ModelService};
pub use limits::{Limits, Patience};
pub use outcome::{Attempts, Failure, FaultCause, HostFault, Meter, Meters, Outcome};
pub use protocol::Setup;
pub use sandbox::Sandbox;
