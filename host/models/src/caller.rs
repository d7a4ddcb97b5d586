use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::{Context, Result};
use blake3::Hash;
use longarc_timeline::model::{
    ApiRequest, ApiResponse, ChatRequest, ExportCall, ModelError, ModelReply, ModelRequest, Phase,
};
use longarc_timeline::{Prediction, Query};
use parking_lot::Mutex;

use crate::Recalled;
use crate::chat::Chat;
use crate::openai::{self, ApiError, Completion, Translated};
use crate::reasoning::ReasoningState;
use crate::recording::{RecordedReply, Requester};
use crate::repeats::{self, Served};
use crate::settings::by_alias;
use crate::texts::{TextRequest, Values};
use crate::{ExportBudget, Gateway, Tokens, Usage, reader};

/// One adapter instance's view of the gateway. A clone is a fork of the instance: it carries on
/// from the same counts and usage, and neither sees what the other does next.
pub struct Caller {
    gateway: Gateway,
    scenario: Arc<str>,
    state: Mutex<CallHistory>,
}

#[derive(Clone, Default)]
struct CallHistory {
    sent: SendCounts,
    by_phase: [PhaseUsage; 3],
    consolidation: Arc<Vec<Served>>,
    /// By the id of a tool call.
    reasoning_states: Arc<HashMap<String, Arc<ReasoningState>>>,
    export: Option<ExportCall>,
    /// By the current export call.
    used: Used,
}

impl CallHistory {
    fn count(&mut self, phase: Phase, estimate: u64, served: Served, caller: &Caller) -> Usage {
        let usage =
            caller.bill(&served.model, repeats::total(served.replies.iter().map(|it| it.1)));
        self.used.settle(estimate, usage);
        self.by_phase[phase_index(phase)].usage += usage;
        if phase == Phase::Consolidate {
            Arc::make_mut(&mut self.consolidation).push(served);
        }
        usage
    }

    fn keep(&mut self, state: ReasoningState) {
        let state = Arc::new(state);
        let by_id = state.tool_call_ids().map(|id| (id.clone(), state.clone()));
        Arc::make_mut(&mut self.reasoning_states).extend(by_id);
    }
}

/// How often each request was sent. It is split by the hash's first byte and copied on write, so
/// that a fork costs one reference and a first request after it copies a small part.
#[derive(Clone, Default)]
struct SendCounts(Arc<HashMap<u8, Arc<HashMap<Hash, u32>>>>);

impl SendCounts {
    /// Returns the count before this one.
    fn add(&mut self, request: Hash) -> u32 {
        let part = Arc::make_mut(&mut self.0).entry(request.as_bytes()[0]).or_default();
        let count = Arc::make_mut(part).entry(request).or_default();
        std::mem::replace(count, count.saturating_add(1))
    }
}

#[derive(Clone, Default)]
struct PhaseUsage {
    usage: Usage,
    exchanges: Arc<Vec<Hash>>,
}

fn phase_index(phase: Phase) -> usize {
    match phase {
        Phase::Configure | Phase::Ingest => 0,
        Phase::Consolidate => 1,
        Phase::Predict => 2,
    }
}

/// A batch is admitted on estimates, in order, before any of it is sent; each estimate then gives
/// way to the recorded usage. So timing has no say in which request exceeds the budget.
#[derive(Clone, Copy, Default)]
struct Used {
    calls: u64,
    tokens: u64,
}

impl Used {
    fn admit(&mut self, estimate: u64, budget: ExportBudget) -> Result<(), ModelError> {
        let tokens = self.tokens.saturating_add(estimate);
        if self.calls >= budget.calls || tokens > budget.tokens {
            return Err(ModelError::BudgetSpent);
        }
        *self = Self { calls: self.calls + 1, tokens };
        Ok(())
    }

    fn settle(&mut self, estimate: u64, usage: Usage) {
        if usage.unmetered_calls == 0 {
            self.tokens = self.tokens.saturating_sub(estimate).saturating_add(usage.tokens());
        }
    }
}

impl Clone for Caller {
    fn clone(&self) -> Self {
        let state = Mutex::new(self.state.lock().clone());
        Self { gateway: self.gateway.clone(), scenario: self.scenario.clone(), state }
    }
}

impl Caller {
    pub(crate) fn new(gateway: Gateway, scenario: &str) -> Self {
        Self { gateway, scenario: scenario.into(), state: Mutex::default() }
    }

    /// Answers one use of a model import. What is wrong with the request is in the reply; an
    /// `Err` is for the operator, and must stop the run.
    pub fn serve(&self, export: ExportCall, request: ModelRequest) -> Result<ModelReply> {
        let mut state = self.state.lock();
        if state.export.replace(export) != Some(export) {
            state.used = Used::default();
        }
        let state = &mut *state;
        Ok(match request {
            ModelRequest::Chat(batch) => {
                let completions = self.chat(state, export, batch)?.into_iter();
                ModelReply::Chat(completions.map(|it| Ok(it?.reply)).collect())
            }
            ModelRequest::Embed(request) => {
                let request = TextRequest::embed(self.gateway.settings(), request);
                ModelReply::Embed(self.evaluate(state, export, vec![request])?.remove(0).0)
            }
            ModelRequest::Rerank(request) => {
                let request = TextRequest::rerank(self.gateway.settings(), request);
                let (scores, _) = self.evaluate(state, export, vec![request])?.remove(0);
                ModelReply::Rerank(scores.map(|scores| scores.concat()))
            }
            ModelRequest::OpenAi(batch) => ModelReply::OpenAi(self.openai(state, export, &batch)?),
        })
    }

    /// The chat requests go side by side, and then those for embeddings.
    fn openai(
        &self,
        state: &mut CallHistory,
        export: ExportCall,
        batch: &[ApiRequest],
    ) -> Result<Vec<ApiResponse>> {
        let mut responses = BTreeMap::new();
        let (mut chats, mut chat_formats, mut embeds, mut embed_formats) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (place, request) in batch.iter().enumerate() {
            match openai::translate(request, self.gateway.settings()) {
                Translated::Answered(response) => drop(responses.insert(place, response)),
                Translated::Chat(request, format) => {
                    chats.push(request);
                    chat_formats.push((place, format));
                }
                Translated::Embed(request, format) => {
                    embeds.push(TextRequest::embed(self.gateway.settings(), request));
                    embed_formats.push((place, format));
                }
            }
        }
        let refuse = |error| ApiError::from(error).into();
        for ((place, format), it) in chat_formats.into_iter().zip(self.chat(state, export, chats)?)
        {
            responses.insert(place, it.map_or_else(refuse, |it| format.respond(&it)));
        }
        let embedded = self.evaluate(state, export, embeds)?;
        for ((place, format), (vectors, usage)) in embed_formats.into_iter().zip(embedded) {
            responses.insert(place, vectors.map_or_else(refuse, |it| format.respond(&it, usage)));
        }
        Ok(responses.into_values().collect())
    }

    fn chat(
        &self,
        state: &mut CallHistory,
        export: ExportCall,
        batch: Vec<ChatRequest>,
    ) -> Result<Vec<Result<Completion, ModelError>>> {
        let settings = self.gateway.settings();
        let admit = |request: ChatRequest| {
            let model = by_alias(&settings.chat, request.model.as_deref())?;
            let chat = Chat::new(model, request)?
                .with_extras(settings.chat_extras.get(model))
                .with_reasoning_states(|id| state.reasoning_states.get(id).cloned());
            state.used.admit(chat.estimated_tokens, settings.export_budget)?;
            Ok((state.sent.add(blake3::hash(chat.json.as_bytes())), chat))
        };
        let checked: Vec<Result<_, ModelError>> = batch.into_iter().map(admit).collect();
        let served = self.serve_admitted(checked, |(sent_before, chat)| {
            self.gateway.chat(Requester::answering(&self.scenario), chat, *sent_before)
        })?;
        let completions = served.into_iter().map(|served| {
            let ((_, chat), (RecordedReply { id, mut reply, .. }, _)) = served?;
            let served = Served { model: chat.body.model, replies: vec![(id, reply.tokens)] };
            let usage = state.count(export.phase, chat.estimated_tokens, served, self);
            Arc::make_mut(&mut state.by_phase[phase_index(export.phase)].exchanges).push(id);
            reply.reasoning_state.take().into_iter().for_each(|it| state.keep(it));
            Ok(Completion { reply: reply.for_chat()?, usage, id })
        });
        Ok(completions.collect())
    }

    fn evaluate(
        &self,
        state: &mut CallHistory,
        export: ExportCall,
        batch: Vec<Result<TextRequest, ModelError>>,
    ) -> Result<Vec<(Values, Usage)>> {
        let settings = self.gateway.settings();
        let admit = |request: Result<TextRequest, ModelError>| {
            let texts = request?;
            if !texts.is_empty() {
                state.used.admit(texts.estimated_tokens(), settings.export_budget)?;
            }
            Ok(texts)
        };
        let checked: Vec<Result<_, ModelError>> = batch.into_iter().map(admit).collect();
        let served = self.serve_admitted(checked, |texts| {
            texts.serve(&self.gateway, Requester::answering(&self.scenario))
        })?;
        let settle = |served: Result<(TextRequest, (Values, Served)), ModelError>| match served {
            Err(error) => (Err(error), Usage::default()),
            Ok((texts, _)) if texts.is_empty() => (Ok(Vec::new()), Usage::default()),
            Ok((texts, (values, served))) => {
                (values, state.count(export.phase, texts.estimated_tokens(), served, self))
            }
        };
        Ok(served.into_iter().map(settle).collect())
    }

    /// Serves the requests that were admitted side by side, and pairs each with its reply.
    fn serve_admitted<Q: Sync, R: Send>(
        &self,
        checked: Vec<Result<Q, ModelError>>,
        serve: impl Fn(&Q) -> Result<R> + Sync,
    ) -> Result<Vec<Result<(Q, R), ModelError>>> {
        let admitted: Vec<&Q> = checked.iter().flatten().collect();
        let mut replies =
            self.gateway.parallel_map(&admitted, |request| serve(request))?.into_iter();
        let mut with_reply = |request| (request, replies.next().expect("each was served"));
        Ok(checked.into_iter().map(|checked| checked.map(&mut with_reply)).collect())
    }

    /// Has the run's reader answer from what was recalled. Only `answer`, `abstained`,
    /// `action_taken` and `extras` are filled. It is billed to [`Phase::Predict`].
    pub fn read(&self, query: &Query, recalled: &Recalled) -> Result<Prediction> {
        let settings = self.gateway.settings().reader.as_ref().context("the run has no reader")?;
        let read = reader::read(
            &self.gateway,
            Requester::answering(&self.scenario),
            settings,
            query,
            recalled,
        )?;
        let account = &mut self.state.lock().by_phase[phase_index(Phase::Predict)];
        account.usage += read.usage;
        Arc::make_mut(&mut account.exchanges).extend(read.exchanges);
        Ok(read.value)
    }

    pub(crate) fn bill(&self, model: &str, tokens: Option<Tokens>) -> Usage {
        self.gateway.bill(Requester::answering(&self.scenario), model, tokens)
    }

    pub(crate) fn consolidation(&self) -> Arc<Vec<Served>> {
        self.state.lock().consolidation.clone()
    }

    /// What this instance, and those it was forked from, have used. `Configure` counts as `Ingest`.
    pub fn usage(&self, phase: Phase) -> Usage {
        self.state.lock().by_phase[phase_index(phase)].usage
    }

    /// Its chat calls in order, as keys for [`crate::recording::Reader::exchange`].
    pub fn exchanges(&self, phase: Phase) -> Vec<String> {
        self.state.lock().by_phase[phase_index(phase)]
            .exchanges
            .iter()
            .map(Hash::to_string)
            .collect()
    }
}
