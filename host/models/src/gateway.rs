use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use blake3::Hash;
use parking_lot::Mutex;

use crate::backend::{Backend, Service};
use crate::chat::Chat;
use crate::recording::{RecordedReply, RecordingSet, RequestKey, Requester, hash_parts};
use crate::throttle::Throttle;
use crate::usage::Price;
use crate::{Caller, EndpointConfig, ModelSettings, NotRecorded, Tokens, Usage, reader};

/// A run's way to its models. Clones share everything; the recordings are closed when the last
/// clone and the last [`Caller`] are gone.
#[derive(Clone)]
pub struct Gateway(Arc<Shared>);

struct Shared {
    settings: ModelSettings,
    backends: BTreeMap<(Service, String), Box<dyn Backend>>,
    prices: BTreeMap<String, Price>,
    recordings: Option<Mutex<RecordingSet>>,
    throttle: Throttle,
}

impl Gateway {
    /// Every reply is in `run_recording`, under its scenario, before it is returned.
    pub fn open(
        settings: &ModelSettings,
        endpoints: &EndpointConfig,
        run_recording: &Path,
    ) -> Result<Self> {
        ensure!(
            settings.reader.iter().all(|reader| reader.prompt_hash == reader::prompt_hash()),
            "the run's reader had another prompt than this version of longarc-host has; use the \
             version that made the run"
        );
        let recordings = RecordingSet::open(endpoints, run_recording)?;
        let spent =
            recordings.as_ref().map(RecordingSet::spending).transpose()?.unwrap_or_default();
        Ok(Self(Arc::new(Shared {
            settings: settings.clone(),
            backends: endpoints.backends(),
            prices: endpoints.prices.clone(),
            recordings: recordings.map(Mutex::new),
            throttle: Throttle::new(endpoints.in_flight, endpoints.run_budget, spent),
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

    pub(crate) fn throttle(&self) -> &Throttle {
        &self.0.throttle
    }

    pub(crate) fn bill(&self, model: &str, tokens: Option<Tokens>) -> Usage {
        Usage::of_call(tokens, self.0.prices.get(model).copied())
    }

    /// Like `bill`, for the run's budget, which must also hold where no usage is reported.
    pub(crate) fn charge(&self, model: &str, tokens: Option<Tokens>, estimate: u64) -> Usage {
        self.bill(model, tokens.or(Some(Tokens { prompt: estimate, completion: 0 })))
    }

    /// The reply to a request that its sender has sent `sent_before` times, and whether it came
    /// from the endpoint just now.
    pub(crate) fn chat(
        &self,
        requester: Requester<'_>,
        chat: &Chat,
        sent_before: u32,
    ) -> Result<(RecordedReply, bool)> {
        let model = chat.body.model.as_str();
        let key = chat_key(&chat.json, self.settings().repeat, sent_before);
        let request_key = RequestKey { key, model, request: Some(&chat.json) };
        self.throttle().claiming(&[key], || {
            if let Some(Some(entry)) = self.take(requester, &[request_key])?.pop() {
                return Ok((entry, false));
            }
            let backend = self.backend(Service::Chat, model)?;
            let reply = self.throttle().sending(|| {
                let reply = backend.chat(chat, key, self.throttle())?;
                let usage = self.charge(model, reply.tokens, chat.estimated_tokens);
                Ok((reply, usage))
            })?;
            let entry = RecordedReply::new(key, reply, Vec::new())?;
            Ok((self.put(requester, vec![(request_key, entry)])?.remove(0), true))
        })
    }

    pub(crate) fn backend(
        &self,
        service: Service,
        model: &str,
    ) -> Result<&dyn Backend, NotRecorded> {
        let model = (service, model.to_owned());
        self.0.backends.get(&model).map(Box::as_ref).ok_or(NotRecorded { model: model.1 })
    }

    /// The recorded replies. The caller has claimed the keys.
    pub(crate) fn take(
        &self,
        requester: Requester<'_>,
        request_key: &[RequestKey<'_>],
    ) -> Result<Vec<Option<RecordedReply>>> {
        match &self.0.recordings {
            Some(recordings) => recordings.lock().take(requester, request_key),
            None => Ok(vec![None; request_key.len()]),
        }
    }

    /// Records new replies, and returns the ones to use.
    pub(crate) fn put(
        &self,
        requester: Requester<'_>,
        new: Vec<(RequestKey<'_>, RecordedReply)>,
    ) -> Result<Vec<RecordedReply>> {
        let Some(recordings) = &self.0.recordings else {
            unreachable!("a run with endpoints has recordings")
        };
        recordings.lock().put(requester, new, self.throttle().spent())
    }
}

fn chat_key(request: &str, repeat: u32, sent_before: u32) -> Hash {
    hash_parts([b"chat", request.as_bytes(), &repeat.to_le_bytes(), &sent_before.to_le_bytes()])
}
