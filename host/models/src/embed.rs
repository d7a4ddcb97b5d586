//! Embeddings: recorded text by text, fetched in batches.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use blake3::Hash;
use longarc_timeline::model::{EmbedRequest, ModelError, Purpose};

use crate::backend::{Embeddings, Service};
use crate::prompt::estimate_tokens;
use crate::recording::{Outcome, RecordedReply, Reply, RequestKey, Requester, hash_parts};
use crate::settings::by_alias;
use crate::{Gateway, ModelSettings, Tokens, Usage};

const MAX_TEXTS: usize = 16_384;
const MAX_DIMENSIONS: u32 = 16_384;
/// Well within OpenAI's 2,048 texts and 300,000 tokens, and small enough to go side by side.
const BATCH_TEXTS: usize = 128;
const BATCH_TOKENS: u64 = 100_000;

pub(crate) type Vectors = Result<Vec<Vec<f32>>, ModelError>;

/// A request that has passed every check.
pub(crate) struct Embed {
    model: String,
    dimensions: Option<u32>,
    /// Each text once, as it is sent.
    texts: Vec<Text>,
    /// For each text of the request, its place in `texts`.
    places: Vec<usize>,
}

struct Text {
    key: Hash,
    text: String,
    estimated_tokens: u64,
}

impl Embed {
    pub fn new(settings: &ModelSettings, request: EmbedRequest) -> Result<Self, ModelError> {
        let embedder = by_alias(&settings.embedders, request.model.as_deref())?;
        if request.texts.len() > MAX_TEXTS {
            return Err(ModelError::Invalid(format!("more than {MAX_TEXTS} texts in a request")));
        }
        let dimensions = request.extras.get("dimensions").map(|text| {
            let width = text.parse().ok().filter(|width| (1..=MAX_DIMENSIONS).contains(width));
            width.ok_or(ModelError::Invalid(format!("dimensions is 1 to {MAX_DIMENSIONS}")))
        });
        let dimensions: Option<u32> = dimensions.transpose()?;
        let prefix = match request.purpose {
            Purpose::Document => &embedder.document_prefix,
            Purpose::Query => &embedder.query_prefix,
        };
        let (model, width) = (embedder.name.clone(), dimensions.unwrap_or(0).to_le_bytes());
        let (mut texts, mut seen) = (Vec::new(), HashMap::new());
        let places = request.texts.into_iter().map(|mut text| {
            text.insert_str(0, prefix);
            // Endpoints refuse an empty string.
            if text.is_empty() {
                text.push(' ');
            }
            let key = hash_parts([b"embedding", model.as_bytes(), &width, text.as_bytes()]);
            *seen.entry(key).or_insert_with(|| {
                texts.push(Text { key, estimated_tokens: estimate_tokens(&text), text });
                texts.len() - 1
            })
        });
        let places = places.collect();
        Ok(Self { model, dimensions, texts, places })
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    pub fn estimated_tokens(&self) -> u64 {
        self.texts.iter().map(|text| text.estimated_tokens).sum()
    }

    /// The vectors, billed as one call however they were batched or recorded.
    pub fn serve(&self, gateway: &Gateway, requester: Requester<'_>) -> Result<(Vectors, Usage)> {
        let batches = gateway.parallel_map(&self.batches(), |texts| {
            let keys: Vec<Hash> = texts.iter().map(|text| text.key).collect();
            gateway.throttle().claiming(&keys, || self.serve_batch(gateway, requester, texts))
        })?;
        let entries: Vec<RecordedReply> = batches.into_iter().flatten().collect();
        let prompt = (entries.iter())
            .try_fold(0_u64, |sum, entry| Some(sum.saturating_add(entry.reply.tokens?.prompt)));
        let usage =
            gateway.bill(&self.model, prompt.map(|prompt| Tokens { prompt, completion: 0 }));
        for entry in &entries {
            if let Outcome::Error(error) = &entry.reply.outcome {
                return Ok((Err(error.clone()), usage));
            }
        }
        ensure!(
            entries.iter().all(|entry| entry.vector.len() == entries[0].vector.len()),
            "the vectors of {:?} differ in width, so two models have had that name; give this one \
             another name, or use another --recording",
            self.model
        );
        Ok((Ok(self.places.iter().map(|&place| entries[place].vector.clone()).collect()), usage))
    }

    fn batches(&self) -> Vec<&[Text]> {
        let (mut batches, mut rest) = (Vec::new(), self.texts.as_slice());
        while !rest.is_empty() {
            let mut tokens = 0;
            let fitting = rest.iter().take(BATCH_TEXTS).take_while(|text| {
                tokens += text.estimated_tokens;
                tokens <= BATCH_TOKENS
            });
            let (batch, later) = rest.split_at(fitting.count().max(1));
            batches.push(batch);
            rest = later;
        }
        batches
    }

    fn request_key(&self, text: &Text) -> RequestKey<'_> {
        RequestKey { key: text.key, model: &self.model, request: None }
    }

    fn serve_batch(
        &self,
        gateway: &Gateway,
        requester: Requester<'_>,
        texts: &[Text],
    ) -> Result<Vec<RecordedReply>> {
        let request_key: Vec<_> = texts.iter().map(|text| self.request_key(text)).collect();
        let recorded = gateway.take(requester, &request_key)?;
        let missing: Vec<&Text> = (texts.iter().zip(&recorded))
            .filter_map(|(text, entry)| entry.is_none().then_some(text))
            .collect();
        let mut fetched = self.fetch(gateway, requester, &missing)?.into_iter();
        Ok(recorded.into_iter().filter_map(|entry| entry.or_else(|| fetched.next())).collect())
    }

    /// A batch that is turned down is halved until the text to blame stands alone, so that what a
    /// text gets does not depend on its company.
    fn fetch(
        &self,
        gateway: &Gateway,
        requester: Requester<'_>,
        texts: &[&Text],
    ) -> Result<Vec<RecordedReply>> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let backend = gateway.backend(Service::Embeddings, &self.model)?;
        let inputs: Vec<&str> = texts.iter().map(|text| text.text.as_str()).collect();
        let answer = gateway.throttle().sending(|| {
            let answer = backend.embed(&inputs, self.dimensions, gateway.throttle())?;
            let tokens = answer.as_ref().map_or(Some(Tokens::default()), |answer| answer.tokens);
            let estimate = texts.iter().map(|text| text.estimated_tokens).sum();
            Ok((answer, gateway.charge(&self.model, tokens, estimate)))
        })?;
        let replies = match answer {
            Ok(embeddings) => apportion(embeddings, &inputs),
            Err(rejection) if texts.len() == 1 => vec![(rejection.into(), Vec::new())],
            Err(_) => {
                let (left, right) = texts.split_at(texts.len() / 2);
                let mut entries = self.fetch(gateway, requester, left)?;
                entries.extend(self.fetch(gateway, requester, right)?);
                return Ok(entries);
            }
        };
        let entries = texts.iter().zip(replies).map(|(text, (reply, vector))| {
            Ok((self.request_key(text), RecordedReply::new(text.key, reply, vector)?))
        });
        gateway.put(requester, entries.collect::<Result<_>>()?)
    }
}

/// Shares a batch's tokens among its texts by their length, with nothing lost to rounding.
fn apportion(embeddings: Embeddings, texts: &[&str]) -> Vec<(Reply, Vec<f32>)> {
    let total: u128 = texts.iter().map(|text| text.len() as u128).sum();
    let mut passed = 0;
    let replies = texts.iter().map(|text| {
        let start = passed;
        passed += text.len() as u128;
        let tokens = embeddings.tokens.map(|tokens| {
            let up_to = |bytes: u128| (u128::from(tokens.prompt) * bytes / total) as u64;
            Tokens { prompt: up_to(passed) - up_to(start), completion: 0 }
        });
        Reply { outcome: Outcome::Embedding, tokens, notes: Vec::new() }
    });
    replies.zip(embeddings.vectors).collect()
}
