use std::path::Path;

use anyhow::Result;
use blake3::Hash;

use super::{Outcome, RecordedReply, RequestKey, Requester, Store};
use crate::{EndpointConfig, Usage, reasoning, truncation};

/// All the recordings of a run, in the order in which they are searched.
pub(crate) struct RecordingSet {
    own: Store,
    sources: Vec<Store>,
    shared: Option<Store>,
    online: bool,
}

impl RecordingSet {
    /// None where no reply could ever come, so that a run without models creates no file.
    pub fn open(endpoints: &EndpointConfig, own: &Path) -> Result<Option<Self>> {
        let sources = endpoints.sources.iter().filter_map(|path| Store::read(path).transpose());
        let sources = sources.collect::<Result<Vec<_>>>()?;
        let online = !endpoints.locations.is_empty();
        if !online && sources.is_empty() && !own.exists() {
            return Ok(None);
        }
        let shared = endpoints.shared.as_deref().map(Store::share_between_runs).transpose()?;
        Ok(Some(Self { own: Store::write(own)?, sources, shared, online }))
    }

    /// What the run paid for before it was interrupted.
    pub fn spending(&self) -> Result<Usage> {
        self.own.spending()
    }

    pub fn set_spending(&mut self, spending: Usage) -> Result<()> {
        self.own.set_spending(spending)
    }

    pub fn count_uses(&self, scenario: &str) -> Result<u64> {
        self.own.count_uses(scenario)
    }

    pub fn was_used(&self, scenario: &str, key: Hash) -> Result<bool> {
        let mut uses =
            [&self.own].into_iter().chain(&self.sources).map(|it| it.used_by(scenario, key));
        Ok(uses.find_map(Result::transpose).transpose()?.is_some())
    }

    /// Of the vectors that are recorded under a model's name.
    pub fn width(&self, model: &str, dimensions: Option<u32>) -> Result<Option<usize>> {
        let stores = [&self.own].into_iter().chain(&self.sources).chain(&self.shared);
        stores.map(|store| store.width(model, dimensions)).find_map(Result::transpose).transpose()
    }

    /// Looks for each reply, and notes in the run's recording that `requester` used those found.
    pub fn take(
        &mut self,
        requester: Requester<'_>,
        request_key: &[RequestKey<'_>],
    ) -> Result<Vec<Option<RecordedReply>>> {
        let mut found = Vec::with_capacity(request_key.len());
        for request_key in request_key {
            found.push(match self.own.used_by(requester.scenario, request_key.key)? {
                Some(entry) => (Some(entry), false),
                None => (self.find(requester.scenario, request_key)?, true),
            });
        }
        let first_uses: Vec<_> = (request_key.iter().zip(&found))
            .filter_map(|(request_key, (entry, new))| {
                Some((*request_key, entry.as_ref().filter(|_| *new)?))
            })
            .collect();
        if !first_uses.is_empty() {
            self.own.add_uses(requester, &first_uses)?;
            if let Some(shared) = &mut self.shared {
                shared.note_uses(first_uses.iter().map(|(request_key, _)| request_key.key))?;
            }
        }
        Ok(found.into_iter().map(|(entry, _)| entry).collect())
    }

    /// Offline, a reply is used as it was recorded. Online, none must carry on a fault of 0.1.0,
    /// which kept replies to prompts that were cut, and left reasoning in the answer.
    fn find(
        &mut self,
        scenario: &str,
        request_key: &RequestKey<'_>,
    ) -> Result<Option<RecordedReply>> {
        let found = self.search(scenario, request_key.key)?;
        let Some(mut entry) = found.clone().filter(|_| self.online) else { return Ok(found) };
        if truncation::is_cut(request_key, &entry.reply) {
            self.shared.iter_mut().try_for_each(|shared| shared.discard(entry.id))?;
            return Ok(None);
        }
        if let Outcome::Chat(chat) = &mut entry.reply.outcome
            && chat.extras.is_empty()
            && reasoning::set_apart(chat)
        {
            return RecordedReply::new(request_key.key, entry.reply, entry.vector).map(Some);
        }
        Ok(found)
    }

    fn search(&self, scenario: &str, key: Hash) -> Result<Option<RecordedReply>> {
        for source in &self.sources {
            if let Some(entry) = source.used_by(scenario, key)? {
                return Ok(Some(entry));
            }
        }
        if let Some(entry) = self.own.first(key)? {
            return Ok(Some(entry));
        }
        for store in self.sources.iter().chain(&self.shared) {
            // What a server once turned down, it may take now that it has a longer context.
            if let Some(entry) = store.first(key)?.filter(|e| !(self.online && e.failed())) {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    /// Stores replies that were just paid for, and returns the ones to use.
    pub fn put(
        &mut self,
        requester: Requester<'_>,
        mut entries: Vec<(RequestKey<'_>, RecordedReply)>,
    ) -> Result<Vec<RecordedReply>> {
        if let Some(shared) = &mut self.shared {
            shared.share(&mut entries)?;
        }
        let uses: Vec<_> =
            entries.iter().map(|(request_key, entry)| (*request_key, entry)).collect();
        self.own.add_uses(requester, &uses)?;
        Ok(entries.into_iter().map(|(_, entry)| entry).collect())
    }
}
