//! All that may be shown. The API, the pages and the export read nothing else.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::folder::{Folder, Split, hidden_file};
use crate::refusal::{Code, refuse};
use crate::settings::Settings;
use crate::store::Store;
use crate::worker::Activity;
use crate::{Board, Entry, EntryDetail, Progress, Season, Stage, State, download, standing};

pub(crate) const API: &str = "api/v1";
pub(crate) const COMPONENT_FILE: &str = "adapter.wasm";
pub(crate) const BUNDLE_FILE: &str = "bundle.zip";
pub(crate) const PHRASINGS_FILE: &str = "phrasings.toml";
const BANK_FILE: &str = "longarc-2/bank.toml";
pub(crate) const LONGARC_2_FILES: [&str; 4] = ["s.jsonl", "m.jsonl", "l.jsonl", "bank.toml"];
const MAX_UNSCORED: u32 = 200;
pub(crate) const RUN_FILES: [&str; 6] = [
    "run.json",
    "predictions.jsonl",
    "scores.jsonl",
    "scenarios.jsonl",
    "recording.sqlite",
    longarc_report::REPORT_FILE,
];

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Overview {
    pub title: String,
    /// Of longarc-host.
    pub version: String,
    pub current_season: u32,
    pub seasons: Vec<Season>,
    /// Those of the current season.
    pub boards: Vec<Board>,
    /// Whether submissions are audited before they run.
    pub audit: bool,
    pub limits: Limits,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Limits {
    /// For each submitter, over the last 24 hours.
    pub submissions_per_day: u32,
    pub upload_bytes: u64,
    pub upload_seconds: u64,
    /// For the audit and the runs together.
    pub submission_seconds: u64,
    /// For one call of the adapter.
    pub watchdog_seconds: u64,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct SeasonDetail {
    #[serde(flatten)]
    pub season: Season,
    pub boards: Vec<Board>,
    /// What has been revealed, as paths from the server's root.
    pub files: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Ranking {
    pub season: u32,
    pub board: Board,
    /// How many more entries are queued or running.
    pub pending: u32,
    /// Best first.
    pub entries: Vec<Entry>,
    /// Those that were withdrawn after the season closed. They keep their ranks.
    pub withdrawn: Vec<Entry>,
}

impl Ranking {
    /// With those that were withdrawn.
    pub fn rows(&self) -> Vec<&Entry> {
        let mut rows = Vec::from_iter(self.entries.iter().chain(&self.withdrawn));
        rows.sort_by_key(|entry| entry.standing.rank);
        rows
    }

    pub fn row_count(&self) -> usize {
        self.entries.len() + self.withdrawn.len()
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Queue {
    /// Up to 200: those that are queued or running, and then those that failed. Newest first.
    pub entries: Vec<EntryDetail>,
}

pub(crate) enum SeasonFile {
    Data(PathBuf),
    Words(String),
}

fn bundle_address(entry: u32, split: Split) -> String {
    format!("{API}/entries/{entry}/runs/{}/{BUNDLE_FILE}", split.name())
}

/// Values that hold until the store's revision changes.
pub(crate) struct Cache<T>(Mutex<(i64, HashMap<String, T>)>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Cache<T> {
    /// Callers take turns, so that a crowd does not make the same value many times over.
    pub fn get(&self, store: &Store, key: String, make: impl FnOnce() -> Result<T>) -> Result<T> {
        let revision = store.revision()?;
        let mut guard = self.0.lock();
        let (cached_revision, values) = &mut *guard;
        if revision < *cached_revision {
            return make();
        }
        if revision > *cached_revision {
            values.clear();
            *cached_revision = revision;
        }
        if let Some(value) = values.get(&key) {
            return Ok(value.clone());
        }
        Ok(values.entry(key).insert_entry(make()?).get().clone())
    }
}

/// Use it within [`Store::read`], so that all that it gives is of one moment.
#[derive(Clone, Copy)]
pub(crate) struct PublicView<'a> {
    pub folder: &'a Folder,
    pub settings: &'a Settings,
    pub store: &'a Store,
    pub rankings: &'a Cache<Arc<Ranking>>,
    pub activity: &'a Activity,
}

impl PublicView<'_> {
    pub fn overview(&self) -> Result<Overview> {
        let (settings, current_season) = (self.settings, self.store.current_season()?.number);
        Ok(Overview {
            title: settings.title.clone(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            current_season,
            seasons: self.store.seasons()?,
            boards: self.store.boards(current_season)?,
            audit: settings.audit,
            limits: Limits {
                submissions_per_day: settings.submissions_per_day,
                upload_bytes: settings.upload_mib << 20,
                upload_seconds: settings.upload_seconds,
                submission_seconds: settings.submission_seconds,
                watchdog_seconds: settings.watchdog_seconds,
            },
        })
    }

    pub fn season(&self, number: u32) -> Result<SeasonDetail> {
        let season = self.store.season(number)?;
        let mut names = Vec::from_iter(season.hidden_tiers().map(hidden_file));
        names.splice(1..1, season.private_phrasings.then(|| PHRASINGS_FILE.into()));
        names.extend(season.tiers.iter().any(|it| it.private_bank).then(|| BANK_FILE.into()));
        names.retain(|_| season.closed_at.is_some());
        let files = names.iter().map(|name| format!("{API}/seasons/{number}/{name}")).collect();
        Ok(SeasonDetail { season, boards: self.store.boards(number)?, files })
    }

    /// `name` is what follows the season's own address.
    pub fn season_file(&self, number: u32, name: &str) -> Result<SeasonFile> {
        self.check_closed(number)?;
        let found = match name {
            PHRASINGS_FILE => self.store.revealed_phrasings(number)?.map(SeasonFile::Words),
            BANK_FILE => self.store.revealed_bank(number)?.map(SeasonFile::Words),
            _ => {
                (self.store.season(number)?.hidden_tiers().find(|&tier| hidden_file(tier) == name))
                    .map(|tier| SeasonFile::Data(self.folder.hidden_data(number, tier)))
            }
        };
        Ok(found
            .ok_or_else(|| Code::NotFound.because(format!("season {number} has no such file")))?)
    }

    fn check_closed(&self, season: u32) -> Result<()> {
        if self.store.season(season)?.closed_at.is_none() {
            refuse!(Secret, "this is secret until season {season} closes");
        }
        Ok(())
    }

    pub fn ranking(&self, season: u32, board: &str) -> Result<Arc<Ranking>> {
        self.rankings.get(self.store, format!("{season}/{board}"), || {
            let Some(board) = self.store.boards(season)?.into_iter().find(|it| it.id == board)
            else {
                refuse!(NotFound, "there is no board {board:?} in season {season}");
            };
            let ranked = standing::ranked(self.store.ranked_entries(season, &board.id)?);
            let (entries, withdrawn) = ranked.into_iter().partition(|it| it.state == State::Scored);
            let pending = self.store.pending_count(season, &board.id)?;
            Ok(Arc::new(Ranking { season, board, pending, entries, withdrawn }))
        })
    }

    pub fn queue(&self) -> Result<Queue> {
        let entries = self.store.unscored_entries(MAX_UNSCORED)?.into_iter();
        Ok(Queue { entries: entries.map(|entry| self.detail(entry)).collect::<Result<_>>()? })
    }

    pub fn entry(&self, id: u32) -> Result<EntryDetail> {
        self.detail(self.store.entry(id)?)
    }

    fn detail(&self, mut entry: Entry) -> Result<EntryDetail> {
        let (id, waiting) = (entry.id, Progress::at(Stage::Waiting));
        let progress = match entry.state {
            State::Queued => Some(Progress { ahead: self.store.ahead_of(id)?, ..waiting }),
            State::Running => self.activity.of(id).or(Some(waiting)),
            State::Scored => {
                let ranking = self.ranking(entry.season, &entry.board)?;
                let row = ranking.entries.iter().find(|it| it.id == id);
                entry.standing = row.map(|it| it.standing).unwrap_or_default();
                None
            }
            State::Failed | State::Withdrawn => None,
        };
        let files = self.entry_files(&entry)?.into_iter().map(|(address, _)| address).collect();
        let bundles =
            self.revealed_splits(&entry)?.into_iter().map(|it| bundle_address(id, it)).collect();
        Ok(EntryDetail { entry, progress, files, bundles })
    }

    /// An audit sees no hidden data.
    pub fn audit_report(&self, id: u32) -> Result<Option<serde_json::Value>> {
        self.store.audit_report(id)
    }

    fn revealed_splits(&self, entry: &Entry) -> Result<Vec<Split>> {
        let mut splits = Vec::from_iter(entry.public.is_some().then_some(Split::Public));
        if entry.hidden.is_some() && self.store.season(entry.season)?.closed_at.is_some() {
            splits.push(Split::Hidden);
        }
        Ok(splits)
    }

    /// Each file of an entry that anyone may have: its address, and where it is kept.
    fn entry_files(&self, entry: &Entry) -> Result<Vec<(String, PathBuf)>> {
        let (home, mut files) = (format!("{API}/entries/{}", entry.id), Vec::new());
        if entry.state != State::Scored {
            return Ok(files);
        }
        if entry.share_component {
            let component = self.folder.component(&entry.component_hash);
            files.push((format!("{home}/{COMPONENT_FILE}"), component));
        }
        for split in self.revealed_splits(entry)? {
            let run = self.folder.run(entry.season, entry.id, split);
            let present = RUN_FILES.iter().filter(|file| run.join(file).exists());
            let address = |file| format!("{home}/runs/{}/{file}", split.name());
            files.extend(present.map(|file| (address(file), run.join(file))));
        }
        Ok(files)
    }

    /// `file` is what follows the entry's own address.
    pub fn entry_file(&self, id: u32, file: &str) -> Result<PathBuf> {
        let (entry, wanted) = (self.store.entry(id)?, format!("{API}/entries/{id}/{file}"));
        if let Some((_, path)) = self.entry_files(&entry)?.into_iter().find(|it| it.0 == wanted) {
            return Ok(path);
        }
        if let Some(split) =
            self.revealed_splits(&entry)?.into_iter().find(|&it| bundle_address(id, it) == wanted)
        {
            let (season, ranking) =
                (self.store.season(entry.season)?, self.ranking(entry.season, &entry.board)?);
            return download::bundle(self.folder, &entry, (&season, &ranking.board), split);
        }
        if file.starts_with("runs/hidden/") {
            self.check_closed(entry.season)?;
        }
        if file == COMPONENT_FILE && entry.state == State::Scored {
            refuse!(Secret, "the owner of entry {id} has not shared its component");
        }
        refuse!(NotFound, "entry {id} has no such file")
    }
}
