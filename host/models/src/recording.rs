//! Recordings: model replies in SQLite.
//!
//! A request's key is a hash of the model's name and the canonical request, and for chat also of
//! the repeat number and of how often the instance had sent it before. A run's recording also says
//! which scenario used which reply, since shards that ran apart may have got different ones.

mod recording_set;
mod rows;
mod store;
mod upkeep;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use blake3::{Hash, Hasher};
use longarc_timeline::model::{ChatReply, ModelError};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::reasoning::ReasoningState;
use crate::{Tokens, Usage};
pub(crate) use recording_set::RecordingSet;
use store::Store;
pub use upkeep::{ModelStats, Pruning, Stats, prune, stats};

/// How a request was answered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub outcome: Outcome,
    /// None where the endpoint reported no usage.
    pub tokens: Option<Tokens>,
    /// For people only: what was changed to suit the endpoint, and its reason for a refusal.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning_state: Option<ReasoningState>,
    /// The width that was asked of an embedder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dimensions: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Chat(ChatReply),
    /// The vector has a column of its own.
    Embedding,
    /// A reranker's, for one document.
    Score(f32),
    Error(ModelError),
}

impl Reply {
    pub(crate) fn new(outcome: Outcome, tokens: Option<Tokens>) -> Self {
        Self { outcome, tokens, notes: Vec::new(), reasoning_state: None, dimensions: None }
    }

    /// What an adapter that asked for chat gets to see.
    pub(crate) fn for_chat(&self) -> Result<ChatReply, ModelError> {
        match &self.outcome {
            Outcome::Chat(reply) => Ok(reply.clone()),
            Outcome::Error(error) => Err(error.clone()),
            Outcome::Embedding | Outcome::Score(_) => {
                Err(ModelError::Invalid("the recorded reply is no chat".into()))
            }
        }
    }
}

/// On whose behalf a reply is used.
#[derive(Clone, Copy)]
pub(crate) struct Requester<'a> {
    pub scenario: &'a str,
    pub is_judge: bool,
}

impl<'a> Requester<'a> {
    /// The adapter, or the reader in its place.
    pub fn answering(scenario: &'a str) -> Self {
        Self { scenario, is_judge: false }
    }
}

/// A request, as recordings know it.
#[derive(Clone, Copy)]
pub(crate) struct RequestKey<'a> {
    pub key: Hash,
    pub model: &'a str,
    /// The canonical JSON of a chat request. The texts of embeddings are not kept.
    pub request: Option<&'a str>,
    /// A reply that counts fewer answers a prompt that was cut.
    pub least_prompt_tokens: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct RecordedReply {
    /// A hash of the key and the reply.
    pub id: Hash,
    pub reply: Reply,
    pub vector: Vec<f32>,
    /// `reply` as it is stored, which copies keep to the byte.
    json: String,
}

impl RecordedReply {
    pub fn new(key: Hash, reply: Reply, vector: Vec<f32>) -> Result<Self> {
        let json = serde_json::to_string(&reply)?;
        let id = hash_parts([key.as_bytes(), json.as_bytes(), &rows::vector_bytes(&vector)]);
        Ok(Self { id, reply, vector, json })
    }

    pub fn failed(&self) -> bool {
        matches!(self.reply.outcome, Outcome::Error(_))
    }
}

/// A hash that no other split of the same bytes shares.
pub(crate) fn hash_parts<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Hash {
    let mut hasher = Hasher::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
    }
    hasher.finalize()
}

/// One reply that one scenario used.
#[derive(PartialEq)]
struct Use {
    scenario: String,
    key: String,
    content: Hash,
}

fn uses(path: &Path) -> Result<Vec<Use>> {
    Store::read(path)?.map_or(Ok(Vec::new()), |store| store.uses())
}

/// A hash of which replies a run used, whatever their order. A missing file counts as empty.
pub fn digest(path: &Path) -> Result<String> {
    let uses = uses(path)?;
    let parts = uses.iter().flat_map(|used| {
        [used.scenario.as_bytes(), used.key.as_bytes(), used.content.as_bytes().as_slice()]
    });
    Ok(hash_parts(parts).to_string())
}

/// Describes the first reply in which two runs' recordings differ.
pub fn first_difference(first: &Path, second: &Path) -> Result<Option<String>> {
    let (left, right) = (uses(first)?, uses(second)?);
    let same = left.iter().zip(&right).take_while(|(left, right)| left == right).count();
    let place = |used: &Use| (used.scenario.clone(), used.key.clone());
    let missing_from = |path: &Path| format!("is missing from {}", path.display());
    let (used, difference) = match (left.get(same), right.get(same)) {
        (None, None) => return Ok(None),
        (Some(left), Some(right)) if place(left) == place(right) => (left, "differs".to_owned()),
        (Some(left), Some(right)) if place(left) < place(right) => (left, missing_from(second)),
        (Some(left), None) => (left, missing_from(second)),
        (_, Some(right)) => (right, missing_from(first)),
    };
    Ok(Some(format!(
        "the reply to request {} in scenario {} {difference}",
        used.key, used.scenario
    )))
}

/// Adds the replies that another shard used.
pub fn merge(into: &Path, from: &Path) -> Result<()> {
    copy(into, from, true)
}

/// Adds the replies that led to a run's predictions, but not those of its judges.
pub fn merge_without_verdicts(into: &Path, from: &Path) -> Result<()> {
    copy(into, from, false)
}

fn copy(into: &Path, from: &Path, with_verdicts: bool) -> Result<()> {
    let Some(source) = Store::read(from)? else { return Ok(()) };
    let copied = Store::write(into)?.absorb(&source, with_verdicts);
    copied.with_context(|| format!("cannot copy from {}", from.display()))
}

/// What a run paid to endpoints. None if it has no recording.
pub fn spending(path: &Path) -> Result<Option<Usage>> {
    Store::read(path)?.map(|store| store.spending()).transpose()
}

pub fn set_spending(path: &Path, spending: Usage) -> Result<()> {
    Store::write(path)?.set_spending(spending)
}

/// The models that rejected every request of a run, each with its reason for one of them.
pub fn rejections(path: &Path) -> Result<BTreeMap<String, String>> {
    Store::read(path)?.map_or(Ok(BTreeMap::new()), |store| store.rejections())
}

/// Whether a run has surely used no reply. A file that cannot be read may hold some.
pub fn is_empty(path: &Path) -> bool {
    belongs_to_a_run(path).is_ok_and(|has_uses| !has_uses)
}

/// Whether `path` is the recording of one run, which nothing else may add to.
pub(crate) fn belongs_to_a_run(path: &Path) -> Result<bool> {
    Store::read(path)?.map_or(Ok(false), |store| store.has_uses())
}

/// A chat request and its reply, for people to read.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Exchange {
    pub model: String,
    /// In the form of OpenAI's `chat/completions`.
    pub request: Value,
    pub reply: Reply,
}

/// Reads a run's recording and leaves it as it is.
#[derive(Default)]
pub struct Reader(Option<Store>);

impl Reader {
    /// A missing file counts as empty.
    pub fn open(path: &Path) -> Result<Self> {
        Store::read(path).map(Self)
    }

    /// How many replies led to a scenario's predictions.
    pub fn count_uses(&self, scenario: &str) -> Result<u64> {
        self.0.as_ref().map_or(Ok(0), |store| store.count_uses(scenario))
    }

    /// `key` is one of those that [`crate::Caller::exchanges`] gave.
    pub fn exchange(&self, key: &str) -> Result<Option<Exchange>> {
        self.0.as_ref().map_or(Ok(None), |store| store.exchange(key))
    }
}
