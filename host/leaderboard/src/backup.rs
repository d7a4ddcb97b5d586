use std::path::Path;

use anyhow::Result;

use crate::State;
use crate::folder::{Folder, Split, children, copy, write_new};
use crate::store::Store;

/// Takes the database as of one moment, then the files that it refers to, which never change.
/// Unfinished runs are left out, and start again after a restore.
pub(crate) fn write(folder: &Folder, store: &Store, out: &Path) -> Result<()> {
    write_new(out, |draft| {
        let backup = Folder::create(draft)?;
        store.snapshot(&backup.database())?;
        let snapshot = Store::open(&backup)?;
        snapshot.release()?;

        let is_toml = |file: &Path| file.extension().is_some_and(|it| it == "toml");
        let mut files: Vec<_> = children(&folder.0).filter(|file| is_toml(file)).collect();
        for season in snapshot.seasons()? {
            files.extend(season.hidden_tiers().map(|tier| folder.hidden_data(season.number, tier)));
        }
        for entry in snapshot.entries_not_withdrawn()? {
            if entry.state != State::Failed {
                files.push(folder.component(&entry.component_hash));
            }
            if entry.state == State::Scored {
                let runs = Split::BOTH.map(|split| folder.run(entry.season, entry.id, split));
                files.extend(runs.iter().flat_map(|run| children(run)));
            }
        }
        files.sort();
        files.dedup();
        for file in files {
            let target = draft.join(file.strip_prefix(&folder.0)?);
            copy(&file, &target)?;
            backup.sync(&target)?;
        }
        Ok(backup.sync(&backup.database())?)
    })
}
