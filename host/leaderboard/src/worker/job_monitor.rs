//! Follows a job: tells how far it is, and stops it when it is overdue or no longer wanted.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use longarc_runs::{Counts, Observer};
use longarc_runtime::{Confinement, HostFault};
use parking_lot::Mutex;

use crate::store::{Job, Store};
use crate::{Progress, Stage};

/// The entries that workers are on, and how far each is.
#[derive(Default)]
pub(crate) struct Activity {
    entries: Mutex<BTreeMap<u32, Progress>>,
    /// Apart from `entries`, so that no page waits for the store.
    claiming: Mutex<()>,
}

/// No other worker takes its entry until it is dropped.
pub(super) struct Claim<'a> {
    pub job: Job,
    activity: &'a Activity,
}

impl Activity {
    pub fn of(&self, entry: u32) -> Option<Progress> {
        self.entries.lock().get(&entry).copied()
    }

    pub(super) fn count(&self) -> usize {
        self.entries.lock().len()
    }

    pub(super) fn claim(&self, store: &Store) -> Result<Option<Claim<'_>>> {
        let _turn = self.claiming.lock();
        let under_way = Vec::from_iter(self.entries.lock().keys().copied());
        let Some(job) = store.claim(&under_way)? else { return Ok(None) };
        self.entries.lock().insert(job.entry.id, Progress::at(Stage::Waiting));
        Ok(Some(Claim { job, activity: self }))
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.activity.entries.lock().remove(&self.job.entry.id);
    }
}

pub(super) struct JobMonitor<'a> {
    job: &'a Job,
    activity: &'a Activity,
    store: Mutex<Store>,
    started: Instant,
    limit: Duration,
}

impl<'a> JobMonitor<'a> {
    pub fn new(job: &'a Job, activity: &'a Activity, store: Store, limit: Duration) -> Self {
        Self { job, activity, store: Mutex::new(store), started: Instant::now(), limit }
    }

    pub fn enter(&self, stage: Stage) {
        self.activity.entries.lock().insert(self.job.entry.id, Progress::at(stage));
    }

    fn count(&self, change: impl FnOnce(&mut Progress)) {
        if let Some(progress) = self.activity.entries.lock().get_mut(&self.job.entry.id)
            && progress.stage != Stage::Hidden
        {
            change(progress);
        }
    }
}

impl Observer for JobMonitor<'_> {
    fn starting(&self, counts: Counts, resumed: u64, _: Option<Confinement>) {
        // An audit is many runs, whose total is not known beforehand.
        self.count(|progress| {
            if progress.stage == Stage::Public {
                (progress.queries_done, progress.queries) = (Some(resumed), Some(counts.queries));
            }
        });
    }

    fn answered(&self, queries: u64) {
        self.count(|progress| *progress.queries_done.get_or_insert(0) += queries);
    }

    fn reason_to_stop(&self) -> Option<HostFault> {
        if self.started.elapsed() > self.limit {
            return Some(HostFault::overrun(format!(
                "it ran past this leaderboard's limit of {} seconds (submission_seconds)",
                self.limit.as_secs()
            )));
        }
        // If another thread is asking, or the store cannot say, the next query asks again.
        let is_wanted = self.store.try_lock()?.is_wanted(self.job).ok()?;
        (!is_wanted).then(|| HostFault::new("the entry is no longer wanted"))
    }
}
