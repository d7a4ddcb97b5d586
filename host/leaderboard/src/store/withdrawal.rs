use std::fs;

use anyhow::Result;
use rusqlite::params;

use super::Store;
use crate::folder::Folder;
use crate::{Entry, State, standing};

impl Store {
    /// Erases all that its owner wrote or that their adapter said, with its files. In a closed
    /// season it keeps its row, and every other entry its own.
    pub fn withdraw(&self, folder: &Folder, id: u32) -> Result<()> {
        self.write(|| {
            let Entry { season, board, state, .. } = self.entry(id)?;
            if state == State::Scored && self.season(season)?.closed_at.is_some() {
                for entry in standing::ranked(self.ranked_entries(season, &board)?) {
                    self.0.execute(
                        "UPDATE entries SET final_standing = ? WHERE id = ?",
                        params![serde_json::to_string(&entry.standing)?, entry.id],
                    )?;
                }
            }
            self.0.execute(
                "UPDATE entries SET state = 'withdrawn', name = '', share_component = 0,
                     failure = NULL, options = '{}', audit = NULL, audit_report = NULL,
                     public_result = NULL, hidden_result = NULL
                 WHERE id = ?",
                [id],
            )?;
            Ok(())
        })?;
        self.remove_unwanted_files(folder, id)
    }

    /// A withdrawn entry's runs, and its component unless another entry needs that. What cannot be
    /// removed now goes at the server's next start.
    pub fn remove_unwanted_files(&self, folder: &Folder, id: u32) -> Result<()> {
        let entry = self.entry(id)?;
        // It may have begun in an earlier season.
        for season in (1..=entry.season).filter(|_| entry.state == State::Withdrawn) {
            let _ = fs::remove_dir_all(folder.entry(season, id));
        }
        // As the only writer, so that no upload of the same bytes is accepted meanwhile.
        self.write(|| {
            let sql = "SELECT 1 FROM entries
                       WHERE component_hash = ? AND state IN ('queued', 'running', 'scored')";
            if !self.0.prepare(sql)?.exists([&entry.component_hash])? {
                let _ = fs::remove_file(folder.component(&entry.component_hash));
            }
            Ok(())
        })
    }
}
