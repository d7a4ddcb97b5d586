//! Retrieval-augmented generation: embeddings and BM25 each rank the turns, the rankings are fused,
//! and a chat model answers from the best.

#[cfg(test)]
mod tests;
mod vectors;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use longarc::{Adapter, Event, Options, Prediction, Query, Result};
use prompting::{Prompter, follows_rules, opens_with_policy};
use retrieval::{History, TopK, Turn, best_first};

use crate::vectors::Vectors;

/// How far down each ranking is read, as a multiple of `top-k`.
const DEPTH: usize = 5;
/// The usual constant of reciprocal rank fusion. It keeps one first place from outweighing
/// agreement.
const FUSION_OFFSET: f32 = 60.0;

#[derive(Default)]
struct Rag {
    history: History,
    vectors: Vectors,
    top_k: TopK,
    prompter: Prompter,
}

impl Rag {
    fn search(&self, text: &str) -> Result<Vec<usize>> {
        let depth = self.top_k.0.saturating_mul(DEPTH);
        let mut fused = BTreeMap::new();
        for ranking in [self.history.search(text, depth), self.vectors.search(text, depth)?] {
            for (position, rank) in ranking.into_iter().zip(1_u32..) {
                *fused.entry(position).or_default() += 1.0 / (FUSION_OFFSET + rank as f32);
            }
        }
        Ok(best_first(fused, self.top_k.0))
    }
}

impl Adapter for Rag {
    fn configure(&mut self, options: &mut Options) -> Result<()> {
        self.top_k = TopK::take(options)?;
        self.prompter = Prompter::take(options)?;
        if let Some(characters) = options.take::<NonZeroUsize>("embed-characters")? {
            self.vectors.characters = characters.get();
        }
        Ok(())
    }

    fn ingest_event(&mut self, event: Event) -> Result<()> {
        self.history.push(event);
        Ok(())
    }

    fn consolidate(&mut self) -> Result<()> {
        self.vectors.catch_up(self.history.turns())
    }

    fn predict(&mut self, query: Query) -> Result<Prediction> {
        let mut positions = self.search(&query.text)?;
        let best = self.history.at(&positions);
        let citations = best.iter().map(|turn| &turn.event_id);
        if query.wants_context() {
            let passages = best.iter().copied().map(Turn::passage);
            return Ok(Prediction::default().with_context(passages).citing(citations));
        }
        if opens_with_policy(&query) && !positions.is_empty() && !positions.contains(&0) {
            positions.push(0);
        }
        positions.sort_unstable();
        let prediction = self.prompter.answer(&self.history.at(&positions), &query)?;
        // Under the rules the model chooses its citations, since a retrieved turn may be hidden.
        Ok(if follows_rules(&query) { prediction } else { prediction.citing(citations) })
    }
}

longarc::export!(Rag);
