//! The back end for models that run in the host.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use blake3::Hash;
use longarc_inference::{Engine, LocalModel, Output};

use crate::backend::{Backend, Rejection, TextTask, TextValues};
use crate::budget::Charge;
use crate::call::Call;
use crate::chat::Chat;
use crate::recording::Reply;
use crate::{Tokens, Unavailable};

pub(crate) struct Local {
    name: String,
    model: Arc<LocalModel>,
    /// A run whose replies are all recorded never loads it.
    engine: OnceLock<Result<Engine, Unavailable>>,
    texts_done: Arc<AtomicU64>,
}

impl Local {
    pub fn new(name: &str, model: Arc<LocalModel>, texts_done: Arc<AtomicU64>) -> Self {
        Self { name: name.to_owned(), model, engine: OnceLock::new(), texts_done }
    }

    fn unavailable(&self, error: anyhow::Error) -> Unavailable {
        Unavailable::new(format!("model {:?}: {error:#}", self.name))
    }
}

impl Backend for Local {
    fn chat(&self, _: &Chat, _: Hash, _: &mut Call<'_>) -> Result<Reply, Unavailable> {
        unreachable!("the configuration takes no local chat model")
    }

    fn evaluate(
        &self,
        task: &TextTask,
        texts: &[&str],
        call: &mut Call<'_>,
    ) -> Result<Result<TextValues, Rejection>, Unavailable> {
        let load = || Engine::load(&self.model).map_err(|error| self.unavailable(error));
        let engine = self.engine.get_or_init(load).as_ref().map_err(Clone::clone)?;
        let run = || {
            let output = match task {
                TextTask::Embed { .. } => engine.embed(texts),
                TextTask::Rerank { query } => engine.rerank(query, texts),
            };
            let values = |Output { values, tokens }| TextValues {
                values,
                tokens: Some(Tokens { prompt: tokens, completion: 0 }),
            };
            let values = output.map(values);
            let tokens = values.as_ref().ok().and_then(|values| values.tokens);
            (values, tokens.map_or(Charge::Nothing, Charge::Reported))
        };
        let values =
            call.attempt(task.size(texts), run)?.map_err(|error| self.unavailable(error))?;
        self.texts_done.fetch_add(texts.len() as u64, Relaxed);
        Ok(Ok(values))
    }
}
