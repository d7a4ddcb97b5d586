//! Where a reply comes from when no recording has it.

use blake3::Hash;
use longarc_timeline::model::ModelError;

use crate::budget::RequestSize;
use crate::call::Call;
use crate::chat::Chat;
use crate::prompt::estimate_tokens;
use crate::recording::{Outcome, Reply};
use crate::{Tokens, Unavailable};

/// What a tokenizer may put around a text.
const MARKER_TOKENS: u64 = 2;

/// One model. The gateway records, budgets and limits every call, so a back end only answers.
///
/// `Unavailable` stops the run, which can be resumed. A back end makes each try through
/// [`Call::attempt`], and waits through [`Call::pause`].
pub(crate) trait Backend: Send + Sync {
    /// `key` names the request in recordings. Ids in the reply derive from it, so that they repeat.
    fn chat(&self, chat: &Chat, key: Hash, call: &mut Call<'_>) -> Result<Reply, Unavailable>;

    fn evaluate(
        &self,
        task: &TextTask,
        texts: &[&str],
        call: &mut Call<'_>,
    ) -> Result<Result<TextValues, Rejection>, Unavailable>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Service {
    Chat,
    Embeddings,
    Rerank,
}

/// Work whose result for one text does not depend on the other texts of its batch.
#[derive(Clone)]
pub(crate) enum TextTask {
    Embed { dimensions: Option<u32> },
    Rerank { query: String },
}

impl TextTask {
    pub fn service(&self) -> Service {
        match self {
            Self::Embed { .. } => Service::Embeddings,
            Self::Rerank { .. } => Service::Rerank,
        }
    }

    /// A reranker reads the query again with each text.
    pub fn size(&self, texts: &[&str]) -> RequestSize {
        let query = if let Self::Rerank { query } = self { query.as_str() } else { "" };
        let sum = |of: fn(&str) -> u64| texts.iter().map(|text| of(text) + of(query)).sum();
        let at_most =
            Tokens { prompt: sum(|text| text.len() as u64 + MARKER_TOKENS), completion: 0 };
        RequestSize { estimated_prompt: sum(estimate_tokens), at_most }
    }
}

pub(crate) struct TextValues {
    /// In the order of the texts: each one's vector, or its score alone.
    pub values: Vec<Vec<f32>>,
    pub tokens: Option<Tokens>,
}

/// A request that would be turned down again, and the model's own words about it.
pub(crate) struct Rejection {
    pub error: ModelError,
    pub message: String,
}

impl From<Rejection> for Reply {
    fn from(Rejection { error, message }: Rejection) -> Self {
        Self { notes: vec![message], ..Self::new(Outcome::Error(error), Some(Tokens::default())) }
    }
}
