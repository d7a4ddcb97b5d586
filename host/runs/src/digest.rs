//! The hashes that identify a result. What goes into them can never change.

use std::io::{BufWriter, Write};

use anyhow::Result;
use blake3::Hasher;
use longarc_benchmarks::Score;
use serde::Serialize;

use crate::{Inputs, PredictionLine};

/// BLAKE3 over a sequence of values, each as a line of JSON.
pub(crate) struct Digest(BufWriter<Hasher>);

impl Digest {
    pub fn new(purpose: &str) -> Self {
        Self(BufWriter::with_capacity(64 << 10, Hasher::new_derive_key(purpose)))
    }

    pub fn add(&mut self, value: &impl Serialize) -> Result<()> {
        serde_json::to_writer(&mut self.0, value)?;
        Ok(self.0.write_all(b"\n")?)
    }

    /// How much has been added.
    pub fn bytes(&self) -> u64 {
        self.0.get_ref().count() + self.0.buffer().len() as u64
    }

    pub fn finish(self) -> Result<blake3::Hash> {
        Ok(self.0.into_inner()?.finalize())
    }
}

/// `digest` and `scores_digest`, fed in dataset order.
///
/// They leave out time, paths, jobs, isolation, logs, error text and fuel, and so survive another
/// machine and a newer engine.
pub(crate) struct ResultDigests {
    predictions: Digest,
    scores: Digest,
}

impl ResultDigests {
    pub fn new(inputs: &Inputs) -> Result<Self> {
        let Inputs { adapter, dataset, settings, .. } = inputs;
        let mut predictions = Digest::new("longarc-host run digest v1");
        predictions.add(&(&adapter.hash, &dataset.hash, settings.track, &settings.options))?;
        predictions.add(&(settings.seed, settings.limits))?;
        let mut scores = Digest::new("longarc-host scores digest v1");
        scores.add(&settings.judge)?;
        Ok(Self { predictions, scores })
    }

    pub fn add(&mut self, line: &PredictionLine, score: &Score) -> Result<()> {
        self.predictions.add(&(&line.query_id, line.status, &line.prediction))?;
        self.scores.add(&(score.score, &score.violations))
    }

    pub fn finish(mut self, recording_digest: &str) -> Result<(String, String)> {
        let digest = self.predictions.finish()?.to_string();
        self.scores.add(&(&digest, recording_digest))?;
        Ok((digest, self.scores.finish()?.to_string()))
    }
}
