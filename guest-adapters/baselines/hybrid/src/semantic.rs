//! What the run's embedder and reranker add. Without them, each gives no scores.

use longarc::Result;
use longarc::model::{EmbedRequest, ModelError, RerankRequest};
use retrieval::{Turn, dot, model_input, prefix, unit};

const BATCH_TEXTS: usize = 1024;
/// Within the window of any usual embedder.
const EMBED_CHARACTERS: usize = 2000;
/// A reranker reads each of its candidates anew for every query, so it gets less.
const RERANK_CHARACTERS: usize = 600;

/// A unit vector for each turn.
#[derive(Default)]
pub struct Vectors(Vec<Vec<f32>>);

impl Vectors {
    pub fn embed(&mut self, turns: &[Turn]) -> Result<()> {
        for batch in turns[self.0.len()..].chunks(BATCH_TEXTS) {
            match EmbedRequest::documents(batch.iter().map(|it| model_input(it, EMBED_CHARACTERS)))
                .send()
            {
                Err(ModelError::NoEmbedder) => break,
                vectors => self.0.extend(vectors?.into_iter().map(unit)),
            }
        }
        Ok(())
    }

    /// 1 for the nearest turn, and 0 for the mean or less. Models differ widely in their cosines.
    pub fn similarities(&self, question: &str) -> Result<Vec<f32>> {
        if self.0.is_empty() {
            return Ok(Vec::new());
        }
        let wanted = EmbedRequest::query(prefix(question, EMBED_CHARACTERS)).send()?.concat();
        let cosines: Vec<f32> = self.0.iter().map(|vector| dot(vector, &wanted)).collect();
        let mean = cosines.iter().sum::<f32>() / cosines.len() as f32;
        Ok(rescaled(cosines, mean))
    }
}

/// From 0 for the worst of the turns to 1 for the best.
pub fn relevances(question: &str, turns: &[&Turn]) -> Result<Vec<f32>> {
    let documents = turns.iter().map(|turn| model_input(turn, RERANK_CHARACTERS));
    let scores = match RerankRequest::new(prefix(question, RERANK_CHARACTERS), documents).send() {
        Err(ModelError::NoReranker) => return Ok(Vec::new()),
        scores => scores?,
    };
    let worst = scores.iter().copied().fold(f32::INFINITY, f32::min);
    Ok(rescaled(scores, worst))
}

fn rescaled(mut scores: Vec<f32>, zero: f32) -> Vec<f32> {
    let span = scores.iter().map(|score| score - zero).fold(f32::MIN_POSITIVE, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - zero).max(0.0) / span);
    scores
}
