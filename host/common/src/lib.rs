//! Plumbing that several crates need, and that knows nothing of adapters or benchmarks.

pub mod http;
mod parallel;
mod semaphore;

pub use parallel::parallel_map;
pub use semaphore::{Permit, Semaphore};
