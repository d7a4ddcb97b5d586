use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use blake3::Hash;

use crate::chat::Chat;
use crate::endpoint::{Endpoint, Service};
use crate::recording::{Asker, Entry, Shelf, Wanted, hash_parts};
use crate::traffic::{Traffic, lock};
use crate::usage::Price;
use crate::{Access, Caller, ModelSettings, NotRecorded, Tokens, Usage, reader};

/// A run's way to its models. Clones share everything; the recordings are closed when the last
/// clone and the last [`Caller`] are gone.
#[derive(Clone)]
pub struct Gateway(Arc<Shared>);

struct Shared {
    settings: ModelSettings,
    endpoints: BTreeMap<(Service, String), Endpoint>,
    prices: BTreeMap<String, Price>,
    shelf: Option<Mutex<Shelf>>,
    traffic: Traffic,
}

impl Gateway {
    /// Every reply is in `run_recording`, under its scenario, before it is returned.
    pub fn open(settings: &ModelSettings, access: &Access, run_recording: &Path) -> Result<Self> {
        ensure!(
            settings.reader.iter().all(|reader| reader.prompt_hash == reader::prompt_hash()),
            "the run's reader had another prompt than this version of longarc-host has; use the \
             version that made the run"
        );
        let shelf = Shelf::open(access, run_recording)?;
        let spent = shelf.as_ref().map(Shelf::spending).transpose()?.unwrap_or_default();
        let endpoints = (access.addresses.iter())
            .map(|(model, address)| (model.clone(), Endpoint::new(&model.1, address, access)));
        Ok(Self(Arc::new(Shared {
            settings: settings.clone(),
            endpoints: endpoints.collect(),
            prices: access.prices.clone(),
            shelf: shelf.map(Mutex::new),
            traffic: Traffic::new(access.in_flight, access.run_budget, spent),
        })))
    }

    /// The view of a fresh adapter instance.
    pub fn caller(&self, scenario_id: &str) -> Caller {
        Caller::new(self.clone(), scenario_id)
    }

    /// Maps `items` with enough threads to reach the in-flight limit, and keeps their order.
    pub fn side_by_side<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.0.traffic.side_by_side(items, work)
    }

    pub(crate) fn settings(&self) -> &ModelSettings {
        &self.0.settings
    }

    pub(crate) fn traffic(&self) -> &Traffic {
        &self.0.traffic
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
        asker: Asker<'_>,
        chat: &Chat,
        sent_before: u32,
    ) -> Result<(Entry, bool)> {
        let model = chat.body.model.as_str();
        let key = chat_key(&chat.json, self.settings().repeat, sent_before);
        let wanted = Wanted { key, model, request: Some(&chat.json) };
        self.traffic().claiming(&[key], || {
            if let Some(Some(entry)) = self.take(asker, &[wanted])?.pop() {
                return Ok((entry, false));
            }
            let endpoint = self.endpoint(Service::Chat, model)?;
            let reply = self.traffic().sending(|| {
                let reply = endpoint.chat(chat, key, self.traffic())?;
                let usage = self.charge(model, reply.tokens, chat.estimated_tokens);
                Ok((reply, usage))
            })?;
            let entry = Entry::new(key, reply, Vec::new())?;
            Ok((self.put(asker, vec![(wanted, entry)])?.remove(0), true))
        })
    }

    pub(crate) fn endpoint(&self, service: Service, model: &str) -> Result<&Endpoint, NotRecorded> {
        let model = (service, model.to_owned());
        self.0.endpoints.get(&model).ok_or(NotRecorded { model: model.1 })
    }

    /// The recorded replies. The caller has claimed the keys.
    pub(crate) fn take(
        &self,
        asker: Asker<'_>,
        wanted: &[Wanted<'_>],
    ) -> Result<Vec<Option<Entry>>> {
        match &self.0.shelf {
            Some(shelf) => lock(shelf).take(asker, wanted),
            None => Ok(vec![None; wanted.len()]),
        }
    }

    /// Records new replies, and returns the ones to use.
    pub(crate) fn put(
        &self,
        asker: Asker<'_>,
        new: Vec<(Wanted<'_>, Entry)>,
    ) -> Result<Vec<Entry>> {
        let Some(shelf) = &self.0.shelf else { unreachable!("a run with endpoints has a shelf") };
        lock(shelf).put(asker, new, self.traffic().spent())
    }
}

fn chat_key(request: &str, repeat: u32, sent_before: u32) -> Hash {
    hash_parts([b"chat", request.as_bytes(), &repeat.to_le_bytes(), &sent_before.to_le_bytes()])
}
