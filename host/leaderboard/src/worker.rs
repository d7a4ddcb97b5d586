//! A thread that takes entries from the queue. A server has as many as it has jobs.

mod evaluation;
mod fault;
mod job_monitor;
mod slot;

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use longarc_sandbox::BASELINES;

use crate::board_set::BoardSet;
use crate::folder::Folder;
use crate::store::{Job, Store};
use crate::submission::Request;
use crate::{Entry, Log};
use evaluation::Evaluation;
use fault::{Blame, Fault};
pub(crate) use job_monitor::Activity;

const IDLE_POLL: Duration = Duration::from_millis(100);
const PAUSE_AFTER_TROUBLE: Duration = Duration::from_secs(5);
/// The wait before an entry is tried again doubles from a second up to this.
const MAX_POSTPONEMENT_SECONDS: u32 = 3_600;

pub(crate) struct Worker {
    pub folder: Folder,
    pub board_set: Arc<BoardSet>,
    pub store: Store,
    pub activity: Arc<Activity>,
    pub log: Log,
}

impl Worker {
    /// Calls `on_change` after each entry.
    pub fn run(self, on_change: impl Fn(&Store, &Entry) -> Result<()>) -> ! {
        let mut season_with_baselines = None;
        loop {
            if let Err(error) = self.turn(&mut season_with_baselines, &on_change) {
                (self.log)(&format!("warning: the queue is held up: {error:#}"));
                thread::sleep(PAUSE_AFTER_TROUBLE);
            }
        }
    }

    fn turn(
        &self,
        season_with_baselines: &mut Option<u32>,
        on_change: impl Fn(&Store, &Entry) -> Result<()>,
    ) -> Result<()> {
        let season = Some(self.store.current_season()?.number);
        if *season_with_baselines != season {
            self.enter_baselines()?;
            *season_with_baselines = season;
        }
        let Some(claim) = self.activity.claim(&self.store)? else {
            thread::sleep(IDLE_POLL);
            return Ok(());
        };
        self.work_on(&claim.job)?;
        // If it was withdrawn meanwhile, its run may have written more.
        self.store.remove_unwanted_files(&self.folder, claim.job.entry.id)?;
        on_change(&self.store, &claim.job.entry)
    }

    pub fn enter_baselines(&self) -> Result<()> {
        let wanted = |name: &str| self.board_set.settings.baselines.iter().any(|it| it == name);
        for open_board in &self.board_set.open_boards {
            for (name, bytes) in BASELINES.into_iter().filter(|(name, _)| wanted(name)) {
                let Some(options) = open_board.baseline_options(name) else { continue };
                let (board, entry_name) =
                    (Some(open_board.board.id.clone()), Some(name.to_owned()));
                let request = Request {
                    board,
                    name: entry_name,
                    options,
                    share_component: true,
                    file_name: None,
                };
                let submission = request.check(&self.board_set, bytes.to_vec())?;
                self.store.enter_baseline(&submission, || {
                    let (draft, path) = (
                        self.folder.uploads().join(name),
                        self.folder.component(&submission.component_hash),
                    );
                    fs::write(&draft, bytes)?;
                    self.folder.sync(&draft)?;
                    fs::rename(draft, &path)?;
                    Ok(self.folder.sync(&path)?)
                })?;
            }
        }
        Ok(())
    }

    fn work_on(&self, job: &Job) -> Result<()> {
        let evaluate = AssertUnwindSafe(|| Evaluation::new(self, job)?.carry_out());
        let outcome = catch_unwind(evaluate).unwrap_or_else(|_| Err(Fault::panic()));
        let (recorded, news) = match outcome {
            Ok((public, hidden)) => {
                (self.store.record_score(job, &public, hidden.as_ref())?, "is scored.".to_owned())
            }
            Err(fault) if job.postponements < fault.blame.retries() => {
                let seconds = 2_u32.saturating_pow(job.postponements).min(MAX_POSTPONEMENT_SECONDS);
                let news = format!("will be tried again in {seconds} s: {}", fault.for_operator);
                (self.store.postpone(job, seconds)?, news)
            }
            Err(Fault { for_everyone, for_operator, blame }) => {
                let what = if blame == Blame::Submission { "failed" } else { "is given up" };
                (self.store.record_failure(job, &for_everyone)?, format!("{what}: {for_operator}"))
            }
        };
        if recorded {
            (self.log)(&format!("Entry {} {news}", job.entry.id));
        }
        Ok(())
    }
}
