use std::path::Path;

use anyhow::Result;
use blake3::Hash;

use super::{RecordedReply, RequestKey, Requester, Store};
use crate::{EndpointConfig, Usage};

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
        let online = !endpoints.addresses.is_empty();
        if !online && sources.is_empty() && !own.exists() {
            return Ok(None);
        }
        let shared = endpoints.shared.as_deref().map(Store::write).transpose()?;
        Ok(Some(Self { own: Store::write(own)?, sources, shared, online }))
    }

    /// What the run paid for before it was interrupted.
    pub fn spending(&self) -> Result<Usage> {
        self.own.spending()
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
                None => (self.find(requester.scenario, request_key.key)?, true),
            });
        }
        let first_uses: Vec<_> = (request_key.iter().zip(&found))
            .filter_map(|(request_key, (entry, new))| {
                Some((*request_key, entry.as_ref().filter(|_| *new)?))
            })
            .collect();
        if !first_uses.is_empty() {
            self.own.add_uses(requester, &first_uses, None)?;
        }
        Ok(found.into_iter().map(|(entry, _)| entry).collect())
    }

    fn find(&self, scenario: &str, key: Hash) -> Result<Option<RecordedReply>> {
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
        spending: Usage,
    ) -> Result<Vec<RecordedReply>> {
        if let Some(shared) = &mut self.shared {
            shared.share(&mut entries)?;
        }
        let uses: Vec<_> =
            entries.iter().map(|(request_key, entry)| (*request_key, entry)).collect();
        self.own.add_uses(requester, &uses, Some(spending))?;
        Ok(entries.into_iter().map(|(_, entry)| entry).collect())
    }
}
