//! The WebAssembly runtime: runs adapters deterministically in confined worker processes.
//!
//! A [`ComponentFile`] is the [`longarc_runtime::Program`]. Loading it compiles it, and gives a
//! runtime that keeps workers for it.
//!
//! Workers and the compiler are this same executable, so its `main` must start with
//! [`become_child_if_asked`]. What runs in them is under `child` and `guest`; the rest runs in the
//! coordinator and treats what they send as hostile.

mod baselines;
mod cache;
mod channel;
mod child;
mod compile;
mod component_file;
mod engine;
mod guest;
mod imports;
mod instance;
mod limits;
mod platform;
mod pool;
mod process;
mod protocol;
mod role;
mod sandbox;

pub use baselines::BASELINES;
pub use child::become_child_if_asked;
pub use component_file::{ComponentFile, MAX_COMPONENT_BYTES};
pub use engine::ENGINE_VERSION;
