use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use blake3::Hash;
use parking_lot::Mutex;

use crate::backend::{Backend, Service};
use crate::budget::{Ledger, Payee};
use crate::call::{Call, Shutdown};
use crate::chat::Chat;
use crate::endpoint_config::Backends;
use crate::recording::{RecordedReply, RecordingSet, RequestKey, Requester, hash_parts};
use crate::texts::TextModelState;
use crate::throttle::Throttle;
use crate::{
    Caller, EndpointConfig, ModelSettings, NotRecorded, Tokens, Unavailable, Usage, reader,
    truncation,
};

/// A run's way to its models. Clones share everything; the recordings are closed when the last
/// clone and the last [`Caller`] are gone.
#[derive(Clone)]
pub struct Gateway(Arc<Shared>);

struct Shared {
    settings: ModelSettings,
    endpoints: EndpointConfig,
    backends: Backends,
    recordings: Option<Mutex<RecordingSet>>,
    throttle: Throttle,
    ledger: Ledger,
    text_models: TextModelState,
}

impl Gateway {
    /// Every reply is in `run_recording`, under its scenario, before it is returned.
    pub fn open(
        settings: &ModelSettings,
        endpoints: &EndpointConfig,
        run_recording: &Path,
    ) -> Result<Self> {
        ensure!(
            settings
                .reader
                .iter()
                .all(|it| it.prompt_hash == reader::prompt_hash(it.prompt.as_deref())),
            "the reader's prompt does not have the hash that the run gives; the run was edited, or \
             made by a version of longarc-host with another prompt"
        );
        let backends = endpoints.backends()?;
        let recordings = RecordingSet::open(endpoints, run_recording)?;
        let spent =
            recordings.as_ref().map(RecordingSet::spending).transpose()?.unwrap_or_default();
        Ok(Self(Arc::new(Shared {
            settings: settings.clone(),
            endpoints: endpoints.clone(),
            backends,
            recordings: recordings.map(Mutex::new),
            throttle: Throttle::new(endpoints.in_flight),
            ledger: Ledger::new(endpoints.run_budget, endpoints.spent_elsewhere, spent),
            text_models: TextModelState::default(),
        })))
    }

    /// The view of a fresh adapter instance.
    pub fn caller(&self, scenario_id: &str) -> Caller {
        Caller::new(self.clone(), scenario_id)
    }

    /// Maps `items` with enough threads to reach the in-flight limit, and keeps their order.
    pub fn parallel_map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        longarc_common::parallel_map(items, &self.0.throttle.threads, work)
    }

    pub fn settings(&self) -> &ModelSettings {
        &self.0.settings
    }

    /// How many replies the run's recording has for a scenario's predictions.
    pub fn count_uses(&self, scenario: &str) -> Result<u64> {
        self.recordings(|recordings| recordings.count_uses(scenario))
    }

    pub(crate) fn throttle(&self) -> &Throttle {
        &self.0.throttle
    }

    pub(crate) fn ledger(&self) -> &Ledger {
        &self.0.ledger
    }

    pub(crate) fn shutdown(&self) -> &Shutdown {
        &self.0.endpoints.shutdown
    }

    pub(crate) fn text_models(&self) -> &TextModelState {
        &self.0.text_models
    }

    pub(crate) fn bill(
        &self,
        requester: Requester<'_>,
        model: &str,
        tokens: Option<Tokens>,
    ) -> Usage {
        Usage::of_call(tokens, self.0.endpoints.prices.of(model, requester.is_judge))
    }

    /// The reply to a request that its sender has sent `sent_before` times, and whether it came
    /// from the endpoint just now.
    pub(crate) fn chat(
        &self,
        requester: Requester<'_>,
        chat: &Chat,
        sent_before: u32,
    ) -> Result<(RecordedReply, bool)> {
        let (model, key) = (chat.body.model.as_str(), self.chat_key(chat, sent_before));
        let is_checked = !self.0.endpoints.undercounting.contains(model);
        let least_prompt_tokens = if is_checked { truncation::least_tokens(chat) } else { 0 };
        let request_key = RequestKey { key, model, request: Some(&chat.json), least_prompt_tokens };
        self.throttle().claiming(&[key], || {
            if let Some(Some(entry)) = self.take(requester, &[request_key])?.pop() {
                return Ok((entry, false));
            }
            let (backend, mut call) = self.call(requester, Service::Chat, model)?;
            let reply = self.throttle().sending(|| {
                let reply = backend.chat(chat, key, &mut call)?;
                truncation::check(&request_key, &reply).map(|()| reply)
            })?;
            let entry = RecordedReply::new(key, reply, Vec::new())?;
            Ok((self.put(requester, vec![(request_key, entry)])?.remove(0), true))
        })
    }

    /// Whether this scenario used the request in the run that is being resumed or repeated.
    pub(crate) fn was_used(&self, scenario: &str, chat: &Chat, sent_before: u32) -> Result<bool> {
        let key = self.chat_key(chat, sent_before);
        self.recordings(|recordings| recordings.was_used(scenario, key))
    }

    fn chat_key(&self, chat: &Chat, sent_before: u32) -> Hash {
        let [repeat, sent_before] = [self.settings().repeat, sent_before].map(u32::to_le_bytes);
        let parts = [b"chat", chat.json.as_bytes(), &repeat, &sent_before];
        hash_parts(parts.into_iter().chain(chat.extras.as_deref().map(str::as_bytes)))
    }

    /// The caller keeps the call until its reply is recorded.
    pub(crate) fn call<'a>(
        &'a self,
        requester: Requester<'_>,
        service: Service,
        model: &'a str,
    ) -> Result<(&'a dyn Backend, Call<'a>), NotRecorded> {
        let name = (service, model.to_owned());
        let backend = self.0.backends.get(&name).ok_or(NotRecorded { model: name.1 })?;
        let price = self.0.endpoints.prices.of(model, requester.is_judge);
        Ok((backend.as_ref(), Call::new(self, Payee { service, model, price })))
    }

    /// The default where the run has no recordings.
    pub(crate) fn recordings<T: Default>(
        &self,
        work: impl FnOnce(&mut RecordingSet) -> Result<T>,
    ) -> Result<T> {
        self.0.recordings.as_ref().map_or_else(|| Ok(T::default()), |it| work(&mut it.lock()))
    }

    pub(crate) fn save_spending(&self) -> Result<(), Unavailable> {
        let saved = self.recordings(|recordings| recordings.set_spending(self.ledger().owed()));
        saved.map_err(|error| Unavailable::new(format!("{error:#}")))
    }

    /// The recorded replies. The caller has claimed the keys.
    pub(crate) fn take(
        &self,
        requester: Requester<'_>,
        request_keys: &[RequestKey<'_>],
    ) -> Result<Vec<Option<RecordedReply>>> {
        let mut found = self.recordings(|recordings| recordings.take(requester, request_keys))?;
        found.resize(request_keys.len(), None);
        Ok(found)
    }

    /// Records new replies, and returns the ones to use.
    pub(crate) fn put(
        &self,
        requester: Requester<'_>,
        new: Vec<(RequestKey<'_>, RecordedReply)>,
    ) -> Result<Vec<RecordedReply>> {
        self.recordings(|recordings| recordings.put(requester, new))
    }
}
