use std::path::Path;

use anyhow::Result;
use blake3::Hash;

use super::{Asker, Entry, Store, Wanted};
use crate::{Access, Usage};

/// All the recordings of a run, in the order in which they are searched.
pub(crate) struct Shelf {
    own: Store,
    sources: Vec<Store>,
    shared: Option<Store>,
    online: bool,
}

impl Shelf {
    /// None where no reply could ever come, so that a run without models creates no file.
    pub fn open(access: &Access, own: &Path) -> Result<Option<Self>> {
        let sources = access.sources.iter().filter_map(|path| Store::read(path).transpose());
        let sources = sources.collect::<Result<Vec<_>>>()?;
        let online = !access.addresses.is_empty();
        if !online && sources.is_empty() && !own.exists() {
            return Ok(None);
        }
        let shared = access.shared.as_deref().map(Store::write).transpose()?;
        Ok(Some(Self { own: Store::write(own)?, sources, shared, online }))
    }

    /// What the run paid for before it was interrupted.
    pub fn spending(&self) -> Result<Usage> {
        self.own.spending()
    }

    /// Looks for each reply, and notes in the run's recording that `asker` used those found.
    pub fn take(&mut self, asker: Asker<'_>, wanted: &[Wanted<'_>]) -> Result<Vec<Option<Entry>>> {
        let mut found = Vec::with_capacity(wanted.len());
        for wanted in wanted {
            found.push(match self.own.used_by(asker.scenario, wanted.key)? {
                Some(entry) => (Some(entry), false),
                None => (self.find(asker.scenario, wanted.key)?, true),
            });
        }
        let first_uses: Vec<_> = (wanted.iter().zip(&found))
            .filter_map(|(wanted, (entry, new))| Some((*wanted, entry.as_ref().filter(|_| *new)?)))
            .collect();
        if !first_uses.is_empty() {
            self.own.add_uses(asker, &first_uses, None)?;
        }
        Ok(found.into_iter().map(|(entry, _)| entry).collect())
    }

    fn find(&self, scenario: &str, key: Hash) -> Result<Option<Entry>> {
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
        asker: Asker<'_>,
        mut entries: Vec<(Wanted<'_>, Entry)>,
        spending: Usage,
    ) -> Result<Vec<Entry>> {
        if let Some(shared) = &mut self.shared {
            shared.share(&mut entries)?;
        }
        let uses: Vec<_> = entries.iter().map(|(wanted, entry)| (*wanted, entry)).collect();
        self.own.add_uses(asker, &uses, Some(spending))?;
        Ok(entries.into_iter().map(|(_, entry)| entry).collect())
    }
}
