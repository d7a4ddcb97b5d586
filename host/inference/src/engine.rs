//! A loaded model, with a thread for each core.
//!
//! All callers' texts wait in one queue, and a thread takes as many as make a batch. So one large
//! request is spread over the cores, and many small ones share a pass through the weights.

use std::sync::{Arc, mpsc};
use std::{fs, thread};

use anyhow::{Context, Result, anyhow, ensure};
use parking_lot::Mutex;
use tokenizers::{EncodeOptions, Inputs, Tokenizer, TruncationParams};

use crate::LocalModel;
use crate::bert::{Bert, Sequence};
use crate::head::Head;
use crate::weights::Weights;

/// Enough to make reading the weights cheap, and few enough for the states to stay in the cache.
const BATCH_TOKENS: usize = 256;

pub struct Engine {
    tokenizer: Tokenizer,
    options: EncodeOptions,
    lowercases: bool,
    network: Arc<Network>,
    queue: mpsc::Sender<Job>,
}

pub struct Output {
    /// For each text its vector, or its score alone.
    pub values: Vec<Vec<f32>>,
    pub tokens: u64,
}

struct Network {
    bert: Bert,
    head: Head,
}

struct Job {
    sequence: Sequence,
    result: mpsc::Sender<Vec<f32>>,
}

impl Engine {
    pub fn load(model: &LocalModel) -> Result<Self> {
        let network = Network::load(model).with_context(|| damaged(&model.weights))?;
        let tokenizer = tokenizers::from_file(&model.tokenizer).map_err(|error| anyhow!(error));
        let tokenizer = tokenizer.with_context(|| damaged(&model.tokenizer))?;
        let mut truncation = TruncationParams::default();
        truncation.max_length = model.max_tokens;
        let options = EncodeOptions::default().without_padding().with_truncation(truncation);

        let (queue, jobs) = mpsc::channel();
        let (network, jobs) = (Arc::new(network), Arc::new(Mutex::new(jobs)));
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            // In a pool of one, a matrix product does not spread itself over the busy cores.
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
            let (network, jobs) = (network.clone(), jobs.clone());
            pool.spawn(move || while network.serve_batch(&jobs) {});
        }
        Ok(Self { tokenizer, options, lowercases: model.lowercases, network, queue })
    }

    /// A text that is too long is cut.
    pub fn embed(&self, texts: &[&str]) -> Result<Output> {
        self.run(Vec::from_iter(texts.iter().map(|text| self.tidy(text))).into())
    }

    pub fn rerank(&self, query: &str, documents: &[&str]) -> Result<Output> {
        self.run(
            Vec::from_iter(documents.iter().map(|it| (self.tidy(query), self.tidy(it)))).into(),
        )
    }

    fn tidy(&self, text: &str) -> String {
        if self.lowercases { text.trim().to_lowercase() } else { text.trim().to_owned() }
    }

    fn run(&self, inputs: Inputs) -> Result<Output> {
        let encodings = self.tokenizer.encode(inputs, &self.options).wait();
        let (mut results, mut tokens) = (Vec::new(), 0);
        for encoding in encodings.map_err(|error| anyhow!(error))? {
            let segments = encoding.type_ids().map_or_else(|| vec![0; encoding.len()], Vec::from);
            let sequence = Sequence { ids: encoding.ids().to_vec(), segments };
            ensure!(
                self.network.bert.takes(&sequence),
                "the tokenizer is not that of these weights"
            );
            tokens += encoding.len() as u64;
            let (result, receiver) = mpsc::channel();
            self.queue.send(Job { sequence, result })?;
            results.push(receiver);
        }
        let values: Vec<_> = results.iter().map(mpsc::Receiver::recv).collect::<Result<_, _>>()?;
        ensure!(
            values.iter().flatten().all(|it| it.is_finite()),
            "the weights give no finite result"
        );
        Ok(Output { values, tokens })
    }
}

fn damaged(path: &std::path::Path) -> String {
    format!("cannot use {}; fetch it again, or choose another model", path.display())
}

impl Network {
    fn load(model: &LocalModel) -> Result<Self> {
        let file = fs::read(&model.weights)?;
        let weights = Weights::parse(&file)?;
        let head = Head::load(model.head, &weights, model.config.hidden_size)?;
        Ok(Self { bert: Bert::load(&model.config, &weights)?, head })
    }

    /// Returns false once the engine is gone.
    fn serve_batch(&self, jobs: &Mutex<mpsc::Receiver<Job>>) -> bool {
        let (jobs, mut batch, mut tokens) = (jobs.lock(), Vec::new(), 0);
        while tokens < BATCH_TOKENS
            && let Some(job) =
                if batch.is_empty() { jobs.recv().ok() } else { jobs.try_recv().ok() }
        {
            tokens += job.sequence.ids.len();
            batch.push(job);
        }
        drop(jobs);
        if batch.is_empty() {
            return false;
        }
        let states = self.bert.encode(&Vec::from_iter(batch.iter().map(|job| &job.sequence)));
        let (mut rest, width) = (states.as_slice(), self.bert.config.hidden_size);
        for Job { sequence, result } in batch {
            let own;
            (own, rest) = rest.split_at(sequence.ids.len() * width);
            // A caller that has failed no longer listens.
            let _ = result.send(self.head.apply(own, width));
        }
        true
    }
}
