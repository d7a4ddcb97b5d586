//! Where a reply comes from when no recording has it.

use blake3::Hash;
use longarc_timeline::model::ModelError;

use crate::call::Call;
use crate::chat::Chat;
use crate::recording::{Outcome, Reply};
use crate::{Tokens, Unavailable};

/// One model. The gateway records, budgets and limits every call, so a back end only answers.
///
/// `Unavailable` stops the run, which can be resumed. A back end makes each try through
/// [`Call::attempt`], and waits through [`Call::pause`].
pub(crate) trait Backend: Send + Sync {
    /// `key` names the request in recordings. Ids in the reply derive from it, so that they repeat.
    fn chat(&self, chat: &Chat, key: Hash, call: &mut Call<'_>) -> Result<Reply, Unavailable>;

    fn embed(
        &self,
        texts: &[&str],
        dimensions: Option<u32>,
        call: &mut Call<'_>,
    ) -> Result<Result<Embeddings, Rejection>, Unavailable>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Service {
    Chat,
    Embeddings,
}

pub(crate) struct Embeddings {
    /// In the order of the texts.
    pub vectors: Vec<Vec<f32>>,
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
