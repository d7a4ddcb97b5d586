//! Embeddings and relevance scores: recorded text by text, fetched in batches.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use anyhow::Result;
use blake3::Hash;
use longarc_timeline::model::{EmbedRequest, ModelError, Purpose, RerankRequest};
use parking_lot::Mutex;

use crate::backend::{TextTask, TextValues};
use crate::recording::{Outcome, RecordedReply, Reply, RequestKey, Requester, hash_parts};
use crate::repeats::Served;
use crate::settings::by_alias;
use crate::{Gateway, ModelSettings, RequestExtras, Tokens, Unavailable};

const MAX_TEXTS: usize = 16_384;
const MAX_QUERY_BYTES: usize = 64 << 10;
const MAX_DIMENSIONS: u32 = 16_384;
/// Well within OpenAI's 2,048 texts and 300,000 tokens, and small enough to go side by side.
const BATCH_TEXTS: usize = 128;
const BATCH_TOKENS: u64 = 100_000;

/// For each text its vector, or its score alone.
pub(crate) type Values = Result<Vec<Vec<f32>>, ModelError>;

/// What a run has learnt about its embedders and rerankers, by name.
#[derive(Default)]
pub(crate) struct TextModelState {
    batch_limits: Mutex<HashMap<String, usize>>,
    /// Also by the `dimensions` that were asked for.
    widths: Mutex<HashMap<(String, Option<u32>), usize>>,
}

/// A request that has passed every check.
pub(crate) struct TextRequest {
    model: String,
    task: TextTask,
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

impl TextRequest {
    pub fn embed(settings: &ModelSettings, request: EmbedRequest) -> Result<Self, ModelError> {
        let embedder = by_alias(&settings.embedders, request.model.as_deref())?;
        let dimensions = request.extras.get("dimensions").map(|text| {
            let width = text.parse().ok().filter(|width| (1..=MAX_DIMENSIONS).contains(width));
            width.ok_or(ModelError::Invalid(format!("dimensions is 1 to {MAX_DIMENSIONS}")))
        });
        let dimensions: Option<u32> = dimensions.transpose()?;
        let prefix = match request.purpose {
            Purpose::Document => &embedder.document_prefix,
            Purpose::Query => &embedder.query_prefix,
        };
        let texts = request.texts.into_iter().map(|text| format!("{prefix}{text}"));
        let extras = settings.embedder_extras.get(&embedder.name);
        Self::new(&embedder.name, TextTask::Embed { dimensions }, extras, texts)
    }

    pub fn rerank(settings: &ModelSettings, request: RerankRequest) -> Result<Self, ModelError> {
        let model = by_alias(&settings.rerankers, request.model.as_deref())?;
        if request.query.len() > MAX_QUERY_BYTES {
            return Err(ModelError::TooLong);
        }
        let task = TextTask::Rerank { query: not_empty(request.query) };
        Self::new(model, task, settings.reranker_extras.get(model), request.documents.into_iter())
    }

    fn new(
        model: &str,
        task: TextTask,
        extras: Option<&RequestExtras>,
        given: impl ExactSizeIterator<Item = String>,
    ) -> Result<Self, ModelError> {
        if given.len() > MAX_TEXTS {
            return Err(ModelError::Invalid(format!("more than {MAX_TEXTS} texts in a request")));
        }
        let (kind, setting): (&[u8], Vec<u8>) = match &task {
            TextTask::Embed { dimensions } => {
                (b"embedding", dimensions.unwrap_or(0).to_le_bytes().into())
            }
            TextTask::Rerank { query } => (b"rerank", query.as_bytes().into()),
        };
        let extras = extras.map(RequestExtras::to_json);
        let (mut texts, mut seen) = (Vec::new(), HashMap::new());
        let places = given.map(not_empty).map(|text| {
            let parts = [kind, model.as_bytes(), &setting, text.as_bytes()];
            let key = hash_parts(parts.into_iter().chain(extras.as_deref().map(str::as_bytes)));
            *seen.entry(key).or_insert_with(|| {
                texts.push(Text {
                    key,
                    estimated_tokens: task.size(&[&text]).estimated_prompt,
                    text,
                });
                texts.len() - 1
            })
        });
        let places = places.collect();
        Ok(Self { model: model.to_owned(), task, texts, places })
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    pub fn estimated_tokens(&self) -> u64 {
        self.texts.iter().map(|text| text.estimated_tokens).sum()
    }

    /// It counts as one call, however its texts were batched or recorded.
    pub fn serve(&self, gateway: &Gateway, requester: Requester<'_>) -> Result<(Values, Served)> {
        let batches = gateway.parallel_map(&self.batches(), |texts| {
            let keys: Vec<Hash> = texts.iter().map(|text| text.key).collect();
            gateway.throttle().claiming(&keys, || self.serve_batch(gateway, requester, texts))
        })?;
        let entries: Vec<RecordedReply> = batches.into_iter().flatten().collect();
        let replies = entries.iter().map(|entry| (entry.id, entry.reply.tokens)).collect();
        let served = Served { model: self.model.clone(), replies };
        for entry in &entries {
            match &entry.reply.outcome {
                Outcome::Error(error) => return Ok((Err(error.clone()), served)),
                _ => self.check_width(gateway, entry.vector.len(), |_| Ok(None))?,
            }
        }
        let values = |entry: &RecordedReply| match entry.reply.outcome {
            Outcome::Score(score) => vec![score],
            _ => entry.vector.clone(),
        };
        Ok((Ok(self.places.iter().map(|&place| values(&entries[place])).collect()), served))
    }

    /// Holds `width` against the run's earlier vectors, or if there are none, the `recorded` ones.
    fn check_width(
        &self,
        gateway: &Gateway,
        width: usize,
        recorded: impl FnOnce(Option<u32>) -> Result<Option<usize>>,
    ) -> Result<()> {
        let TextTask::Embed { dimensions } = self.task else { return Ok(()) };
        let mut widths = gateway.text_models().widths.lock();
        let known = match widths.entry((self.model.clone(), dimensions)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => *unknown.insert(recorded(dimensions)?.unwrap_or(width)),
        };
        if known == width {
            return Ok(());
        }
        let model = &self.model;
        Err(Unavailable::new(format!(
            "model {model:?} gives vectors of width {width}, but those recorded under that name have \
             {known}, so it is another model; give it another name, or forget the old vectors with \
             `recording prune --model`"
        ))
        .into())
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
        RequestKey { key: text.key, model: &self.model, request: None, least_prompt_tokens: 0 }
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
    /// text gets does not depend on its company. If no text is to blame, the size was.
    fn fetch(
        &self,
        gateway: &Gateway,
        requester: Requester<'_>,
        texts: &[&Text],
    ) -> Result<Vec<RecordedReply>> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let limits = &gateway.text_models().batch_limits;
        let in_batches_of = |size: usize| {
            let batches = texts.chunks(size).map(|batch| self.fetch(gateway, requester, batch));
            batches.collect::<Result<Vec<_>>>().map(|entries| entries.concat())
        };
        let limit = limits.lock().get(&self.model).copied();
        if let Some(limit) = limit.filter(|&limit| limit < texts.len()) {
            return in_batches_of(limit);
        }
        let (backend, mut call) = gateway.call(requester, self.task.service(), &self.model)?;
        let inputs: Vec<&str> = texts.iter().map(|text| text.text.as_str()).collect();
        let answer =
            gateway.throttle().sending(|| backend.evaluate(&self.task, &inputs, &mut call))?;
        let replies = match answer {
            Ok(values) => {
                let recorded =
                    |dimensions| gateway.recordings(|it| it.width(&self.model, dimensions));
                self.check_width(gateway, values.values[0].len(), recorded)?;
                apportion(values, &inputs, &self.task)
            }
            Err(rejection) if texts.len() == 1 => vec![(rejection.into(), Vec::new())],
            Err(_) => {
                drop(call);
                let half = texts.len().div_ceil(2);
                let entries = in_batches_of(half)?;
                if !entries.iter().any(RecordedReply::failed) {
                    let mut limits = limits.lock();
                    let limit = limits.entry(self.model.clone()).or_insert(half);
                    *limit = half.min(*limit);
                }
                return Ok(entries);
            }
        };
        let entries = texts.iter().zip(replies).map(|(text, (reply, vector))| {
            Ok((self.request_key(text), RecordedReply::new(text.key, reply, vector)?))
        });
        gateway.put(requester, entries.collect::<Result<_>>()?)
    }
}

/// Endpoints refuse an empty string.
fn not_empty(text: String) -> String {
    if text.is_empty() { " ".to_owned() } else { text }
}

/// Shares a batch's tokens among its texts by their length, with nothing lost to rounding.
fn apportion(batch: TextValues, texts: &[&str], task: &TextTask) -> Vec<(Reply, Vec<f32>)> {
    let total: u128 = texts.iter().map(|text| text.len() as u128).sum();
    let mut passed = 0;
    let replies = texts.iter().zip(batch.values).map(|(text, values)| {
        let start = passed;
        passed += text.len() as u128;
        let tokens = batch.tokens.map(|tokens| {
            let up_to = |bytes: u128| (u128::from(tokens.prompt) * bytes / total) as u64;
            Tokens { prompt: up_to(passed) - up_to(start), completion: 0 }
        });
        match *task {
            TextTask::Embed { dimensions } => {
                (Reply { dimensions, ..Reply::new(Outcome::Embedding, tokens) }, values)
            }
            TextTask::Rerank { .. } => (Reply::new(Outcome::Score(values[0]), tokens), Vec::new()),
        }
    });
    replies.collect()
}
