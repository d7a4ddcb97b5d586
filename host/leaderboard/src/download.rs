//! The files that the server sends and the export copies.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use longarc_report::REPORT_FILE;
use longarc_runs::RunFolder;
use longarc_runs::bundle::{self, Contents};
use parking_lot::Mutex;

use crate::folder::{Folder, Split};
use crate::refusal::refuse;
use crate::{Board, Entry, Season, hidden_split};

/// A report's heading lies within this many bytes of its start.
const REPORT_START_BYTES: u64 = 256 << 10;
/// From api/v1/entries/ID/runs/SPLIT/.
const ROOT_FROM_REPORT: &str = "../../../../../../";
const BUNDLE_WAIT: Duration = Duration::from_secs(30);

/// `start`, and then what is left to read of `rest`.
pub(crate) struct Download {
    pub start: Vec<u8>,
    pub rest: File,
    pub length: u64,
}

impl Download {
    pub fn of_file(path: &Path) -> Result<Self> {
        let rest = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { start: Vec::new(), length: rest.metadata()?.len(), rest })
    }

    /// A report gains a link to its entry's page, whose address is given from the root.
    pub fn of_entry_file(path: &Path, entry: u32, page: &str) -> Result<Self> {
        let mut download = Self::of_file(path)?;
        if path.ends_with(REPORT_FILE) {
            let read =
                (&download.rest).take(REPORT_START_BYTES).read_to_end(&mut download.start)?;
            let (address, text) =
                (format!("{ROOT_FROM_REPORT}{page}"), format!("Entry {entry} on the leaderboard"));
            longarc_report::add_link_back(&mut download.start, &address, &text);
            download.length += (download.start.len() - read) as u64;
        }
        Ok(download)
    }

    /// The copy is as readable as any new file, whatever the original's mode.
    pub fn save(self, path: &Path) -> Result<()> {
        let save = || {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            io::copy(&mut self.start.as_slice().chain(self.rest), &mut File::create(path)?)
        };
        save().map(drop).with_context(|| format!("cannot write {}", path.display()))
    }
}

/// A run's bundle, which is made when it is first wanted, since its owner may yet share the
/// component or stop sharing it. A hidden run's has its data.
pub(crate) fn bundle(
    folder: &Folder,
    entry: &Entry,
    (season, board): (&Season, &Board),
    split: Split,
) -> Result<PathBuf> {
    static PACKING: Mutex<()> = Mutex::new(());
    let name =
        format!("{}{}.zip", split.name(), if entry.share_component { "-shared" } else { "" });
    let path = folder.entry(entry.season, entry.id).join(name);
    if path.exists() {
        return Ok(path);
    }
    let Some(_turn) = PACKING.try_lock_for(BUNDLE_WAIT) else {
        refuse!(TooMany, "other bundles are being packed; try again in a minute");
    };
    if !path.exists() {
        let data = (split == Split::Hidden)
            .then(|| hidden_split::open(folder, season, board.tier))
            .transpose()?;
        let component = entry.share_component.then(|| folder.component(&entry.component_hash));
        let contents = Contents {
            component: component.as_deref(),
            data: data.as_ref(),
            licence: None,
            secrets: &[],
        };
        bundle::write(
            &RunFolder::open(&folder.run(entry.season, entry.id, split))?,
            &contents,
            &path,
        )?;
    }
    Ok(path)
}
