//! What the retrieving baselines share: a [`Turn`] is the part of an event that they keep, and a
//! [`History`] is every turn with a BM25 [`Index`] over it. It all builds natively too.

mod embedding;
mod history;
mod index;
mod tokens;
mod turn;

use std::num::NonZeroUsize;

use longarc::{Options, Result};

pub use crate::embedding::{dot, model_input, unit};
pub use crate::history::History;
pub use crate::index::{Index, best_first};
pub use crate::turn::{Turn, prefix, recalled};

/// How many turns a baseline recalls: the option `top-k`.
#[derive(Clone, Copy)]
pub struct TopK(pub usize);

impl Default for TopK {
    fn default() -> Self {
        Self(10)
    }
}

impl TopK {
    pub fn take(options: &mut Options) -> Result<Self> {
        let given = options.take::<NonZeroUsize>("top-k")?;
        Ok(given.map_or_else(Self::default, |count| Self(count.get())))
    }
}
