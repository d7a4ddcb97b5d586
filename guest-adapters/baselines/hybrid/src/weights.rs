use std::num::NonZeroUsize;

use longarc::{Options, Result};

/// What each sign counts for, where the best keyword match counts 1. They were chosen on LoCoMo's
/// first three conversations alone, as docs/baselines.md describes.
#[derive(Clone, Copy)]
pub struct Weights {
    pub previous: f32,
    pub next: f32,
    pub second_neighbours: f32,
    pub session: f32,
    pub speaker: f32,
    pub date: f32,
    pub length: f32,
    pub embedding: f32,
    pub reranker: f32,
    pub rerank_depth: usize,
}

impl Default for Weights {
    fn default() -> Self {
        Self {
            previous: 0.8,
            next: 0.3,
            second_neighbours: 0.2,
            session: 0.8,
            speaker: 0.4,
            date: 0.8,
            length: 0.3,
            embedding: 0.8,
            reranker: 1.0,
            rerank_depth: 20,
        }
    }
}

impl Weights {
    pub fn take(options: &mut Options) -> Result<Self> {
        let mut weights = Self::default();
        for (name, weight) in [
            ("previous", &mut weights.previous),
            ("next", &mut weights.next),
            ("second-neighbours", &mut weights.second_neighbours),
            ("session", &mut weights.session),
            ("speaker", &mut weights.speaker),
            ("date", &mut weights.date),
            ("length", &mut weights.length),
            ("embedding", &mut weights.embedding),
            ("reranker", &mut weights.reranker),
        ] {
            *weight = options.take(name)?.unwrap_or(*weight);
            if !(0.0..f32::INFINITY).contains(weight) {
                return Err(format!("the option {name} must be a number from 0 up").into());
            }
        }
        let depth = options.take::<NonZeroUsize>("rerank-depth")?;
        Ok(Self { rerank_depth: depth.map_or(weights.rerank_depth, usize::from), ..weights })
    }
}
