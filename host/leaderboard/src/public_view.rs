//! All that may be shown. The API, the pages and the export read nothing else.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::folder::{Folder, Split};
use crate::refusal::refuse;
use crate::settings::Settings;
use crate::store::Store;
use crate::worker::Activity;
use crate::{Board, Entry, EntryDetail, Progress, Season, Stage, State};

pub(crate) const API: &str = "api/v1";
pub(crate) const COMPONENT_FILE: &str = "adapter.wasm";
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
        let files = [("hidden.jsonl", true), ("phrasings.toml", season.private_phrasings)]
            .into_iter()
            .filter(|&(_, exists)| exists && season.closed_at.is_some())
            .map(|(file, _)| format!("{API}/seasons/{number}/{file}"))
            .collect();
        Ok(SeasonDetail { season, boards: self.store.boards(number)?, files })
    }

    pub fn hidden_data(&self, season: u32) -> Result<PathBuf> {
        self.check_closed(season)?;
        Ok(self.folder.hidden_data(season))
    }

    pub fn phrasings(&self, season: u32) -> Result<String> {
        self.check_closed(season)?;
        match self.store.revealed_phrasings(season)? {
            Some(phrasings) => Ok(phrasings),
            None => refuse!(NotFound, "season {season} used the public phrasings"),
        }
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
            let entries = ranked(self.store.scored_entries(season, &board.id)?);
            let pending = self.store.pending_count(season, &board.id)?;
            Ok(Arc::new(Ranking { season, board, pending, entries }))
        })
    }

    pub fn entry(&self, id: u32) -> Result<EntryDetail> {
        let mut entry = self.store.entry(id)?;
        let progress = match entry.state {
            State::Queued => {
                Some(Progress { ahead: self.store.ahead_of(id)?, ..Progress::at(Stage::Waiting) })
            }
            State::Running => self.activity.of(id).or(Some(Progress::at(Stage::Waiting))),
            State::Scored => {
                let ranking = self.ranking(entry.season, &entry.board)?;
                entry.rank = ranking.entries.iter().find(|it| it.id == id).and_then(|it| it.rank);
                None
            }
            State::Failed | State::Withdrawn => None,
        };
        let files = self.entry_files(&entry)?.into_iter().map(|(address, _)| address).collect();
        Ok(EntryDetail { entry, progress, files })
    }

    /// Each file of an entry that anyone may have: its address, and where it is kept.
    pub fn entry_files(&self, entry: &Entry) -> Result<Vec<(String, PathBuf)>> {
        let (home, mut files) = (format!("{API}/entries/{}", entry.id), Vec::new());
        if entry.state != State::Scored {
            return Ok(files);
        }
        if entry.share_component {
            let component = self.folder.component(&entry.component_hash);
            files.push((format!("{home}/{COMPONENT_FILE}"), component));
        }
        let is_revealed = self.store.season(entry.season)?.closed_at.is_some();
        for split in Split::BOTH.into_iter().filter(|&split| split == Split::Public || is_revealed)
        {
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
        if file.starts_with("runs/hidden/") {
            self.check_closed(entry.season)?;
        }
        if file == COMPONENT_FILE && entry.state == State::Scored {
            refuse!(Secret, "the owner of entry {id} has not shared its component");
        }
        refuse!(NotFound, "entry {id} has no such file")
    }
}

/// Only published figures decide the order, so the order tells nothing more.
fn ranked(mut entries: Vec<Entry>) -> Vec<Entry> {
    entries.sort_by_cached_key(|entry| {
        let (accuracy, fuel) = entry.public.as_ref().map_or((0.0, 0), |it| (it.accuracy, it.fuel));
        let accuracy = entry.hidden.as_ref().map_or(accuracy, |it| it.accuracy_points.into());
        (Reverse((accuracy * 1e9).round() as u64), fuel, entry.id)
    });
    (1..).zip(entries).map(|(rank, entry)| Entry { rank: Some(rank), ..entry }).collect()
}
