//! Follows a job: tells how far it is, and stops it when it is overdue or no longer wanted.

use std::time::{Duration, Instant};

use longarc_runs::{Counts, Observer};
use longarc_runtime::{Confinement, HostFault};
use parking_lot::Mutex;

use crate::store::{Job, Store};
use crate::{Progress, Stage};

/// What the worker is doing, for the server to show.
#[derive(Default)]
pub(crate) struct Activity(Mutex<Option<(u32, Progress)>>);

impl Activity {
    pub fn of(&self, entry: u32) -> Option<Progress> {
        self.0.lock().filter(|(id, _)| *id == entry).map(|(_, progress)| progress)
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
        *self.activity.0.lock() = Some((self.job.entry.id, Progress::at(stage)));
    }

    fn count(&self, change: impl FnOnce(&mut Progress)) {
        if let Some((_, progress)) = &mut *self.activity.0.lock()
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

impl Drop for JobMonitor<'_> {
    fn drop(&mut self) {
        *self.activity.0.lock() = None;
    }
}
