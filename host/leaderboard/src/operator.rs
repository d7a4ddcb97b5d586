use std::path::Path;

use anyhow::Result;

use crate::folder::Folder;
use crate::settings::Settings;
use crate::store::Store;
use crate::{Entry, Season, Token, backup, export};

/// What whoever can write a leaderboard's folder may do, whether or not its server is running.
pub struct Operator {
    folder: Folder,
    store: Store,
}

impl Operator {
    pub fn open(path: &Path) -> Result<Self> {
        let folder = Folder::existing(path)?;
        Ok(Self { store: Store::open(&folder)?, folder })
    }

    /// The token itself is not kept, so this is the only time that it can be seen.
    pub fn issue_token(&self, submitter: &str) -> Result<String> {
        self.store.issue_token(submitter)
    }

    /// Returns how many tokens the submitter had. Their entries stay.
    pub fn revoke_tokens(&self, submitter: &str) -> Result<usize> {
        self.store.revoke_tokens(submitter)
    }

    pub fn tokens(&self) -> Result<Vec<Token>> {
        self.store.tokens()
    }

    pub fn seasons(&self) -> Result<Vec<Season>> {
        self.store.seasons()
    }

    /// Returns the closed season, and how many unfinished entries moved to the next.
    pub fn close_season(&self) -> Result<(Season, usize)> {
        self.store.close_season(&self.folder, &Settings::load(&self.folder)?)
    }

    /// Returns the entry as it was.
    pub fn withdraw(&self, id: u32) -> Result<Entry> {
        let entry = self.store.entry(id)?;
        self.store.withdraw(&self.folder, id)?;
        Ok(entry)
    }

    /// Writes a folder that `serve` can start from, secrets and all.
    pub fn back_up(&self, out: &Path) -> Result<()> {
        backup::write(&self.folder, &self.store, out)
    }

    /// Writes what is public as a static site, and returns how many entries that has.
    pub fn export(&self, out: &Path) -> Result<usize> {
        export::write(&self.folder, &self.store, out)
    }
}
