//! Embedders and rerankers of the BERT family, run on the processor.
//!
//! Opening a [`LocalModel`] fetches its files, checks them and names them by a hash. Loading it gives
//! an [`Engine`], which alone starts threads and holds the weights.

mod bert;
mod engine;
mod head;
mod hub;
mod model;
mod weights;

pub use engine::{Engine, Output};
pub use model::{LocalModel, Task};
