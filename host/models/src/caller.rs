use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use blake3::Hash;
use longarc_timeline::model::{
    ChatReply, ChatRequest, EmbedRequest, ExportCall, ModelError, ModelReply, ModelRequest, Phase,
};
use longarc_timeline::{Passage, Prediction, Query};
use parking_lot::Mutex;

use crate::chat::Chat;
use crate::embed::{Embed, Vectors};
use crate::recording::Requester;
use crate::settings::by_alias;
use crate::{ExportBudget, Gateway, Usage, reader};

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
    export: Option<ExportCall>,
    /// By the current export call.
    used: Used,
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

    /// Answers one use of the `model` import. What is wrong with the request is in the reply; an
    /// `Err` is for the operator, and must stop the run.
    pub fn serve(&self, export: ExportCall, request: ModelRequest) -> Result<ModelReply> {
        let mut state = self.state.lock();
        if state.export.replace(export) != Some(export) {
            state.used = Used::default();
        }
        Ok(match request {
            ModelRequest::Chat(batch) => ModelReply::Chat(self.chat(&mut state, export, batch)?),
            ModelRequest::Embed(texts) => ModelReply::Embed(self.embed(&mut state, export, texts)?),
        })
    }

    fn chat(
        &self,
        state: &mut CallHistory,
        export: ExportCall,
        batch: Vec<ChatRequest>,
    ) -> Result<Vec<Result<ChatReply, ModelError>>> {
        let settings = self.gateway.settings();
        let (mut replies, mut admitted) = (Vec::new(), Vec::new());
        for request in batch {
            let chat = by_alias(&settings.chat, request.model.as_deref()).and_then(|model| {
                let chat = Chat::new(model, request)?;
                state.used.admit(chat.estimated_tokens, settings.export_budget)?;
                Ok(chat)
            });
            let place = replies.len();
            replies.push(chat.map(|chat| {
                admitted.push((place, state.sent.add(blake3::hash(chat.json.as_bytes())), chat));
                ChatReply::default()
            }));
        }
        let entries = self.gateway.parallel_map(&admitted, |(_, sent_before, chat)| {
            self.gateway.chat(Requester::answering(&self.scenario), chat, *sent_before)
        })?;
        let account = &mut state.by_phase[phase_index(export.phase)];
        for ((place, _, chat), (entry, _)) in admitted.iter().zip(entries) {
            let usage = self.gateway.bill(&chat.body.model, entry.reply.tokens);
            state.used.settle(chat.estimated_tokens, usage);
            account.usage += usage;
            Arc::make_mut(&mut account.exchanges).push(entry.id);
            replies[*place] = entry.reply.for_chat();
        }
        Ok(replies)
    }

    fn embed(
        &self,
        state: &mut CallHistory,
        export: ExportCall,
        request: EmbedRequest,
    ) -> Result<Vectors> {
        let settings = self.gateway.settings();
        let embed = match Embed::new(settings, request) {
            Ok(embed) if embed.is_empty() => return Ok(Ok(Vec::new())),
            Ok(embed) => embed,
            Err(error) => return Ok(Err(error)),
        };
        if let Err(error) = state.used.admit(embed.estimated_tokens(), settings.export_budget) {
            return Ok(Err(error));
        }
        let (vectors, usage) = embed.serve(&self.gateway, Requester::answering(&self.scenario))?;
        state.used.settle(embed.estimated_tokens(), usage);
        state.by_phase[phase_index(export.phase)].usage += usage;
        Ok(vectors)
    }

    /// Has the run's reader answer from `passages`, best first. Only `answer`, `abstained`,
    /// `action_taken` and `extras` are filled. It is billed to [`Phase::Predict`].
    pub fn read(&self, query: &Query, passages: &[Passage]) -> Result<Prediction> {
        let settings = self.gateway.settings().reader.as_ref().context("the run has no reader")?;
        let read = reader::read(
            &self.gateway,
            Requester::answering(&self.scenario),
            settings,
            query,
            passages,
        )?;
        let account = &mut self.state.lock().by_phase[phase_index(Phase::Predict)];
        account.usage += read.usage;
        Arc::make_mut(&mut account.exchanges).extend(read.exchanges);
        Ok(read.value)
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
