//! Plumbing that several crates need, and that knows nothing of adapters or benchmarks.

pub mod download;
pub mod http;
mod open_files;
mod parallel;
mod semaphore;

pub use open_files::raise_open_file_limit;
pub use parallel::parallel_map;
pub use semaphore::{Permit, Semaphore};
