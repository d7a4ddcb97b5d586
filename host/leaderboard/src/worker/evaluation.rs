//! Measures one entry: the audit, the public run, then the hidden one. After a crash it starts from
//! the top, and each step finds what it had finished.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use longarc_benchmarks::longarc2::Tier;
use longarc_benchmarks::{BuiltinSuite, Dataset, longarc};
use longarc_runs::{Adapter, AuditScope, Execution, Run, RunFolder, Selection, Settings, audit};
use longarc_runtime::Limits;
use longarc_sandbox::ComponentFile;
use longarc_timeline::Extras;

use super::Worker;
use super::fault::Fault;
use super::job_monitor::JobMonitor;
use super::slot::Slot;
use crate::board_set::OpenBoard;
use crate::folder::{Split, children};
use crate::store::{Job, Store};
use crate::{HiddenResult, PublicResult, Season, Stage, hidden_split};

/// With the usual 1 MiB in each prediction, one entry could fill gigabytes of memory and disk.
const MAX_CONTEXT_BYTES: u64 = 64 << 10;
/// With fewer, chance alone could make an honest entry look like a memoriser.
const LEAST_AUDITED_HISTORIES: usize = 10;
const AUDIT: &str = "audit";

pub(super) struct Evaluation<'a> {
    worker: &'a Worker,
    job: &'a Job,
    open_board: &'a OpenBoard,
    season: Season,
    /// The entry's folder.
    home: PathBuf,
    adapter: Adapter,
    monitor: JobMonitor<'a>,
}

impl<'a> Evaluation<'a> {
    pub fn new(worker: &'a Worker, job: &'a Job) -> Result<Self, Fault> {
        let Worker { folder, board_set, store, activity, .. } = worker;
        let entry = &job.entry;
        let open_board = board_set.open_board(&entry.board).ok_or_else(|| {
            Fault::public(&anyhow!("the board {} takes no more entries", entry.board), folder)
        })?;
        let prepare = || {
            let file = ComponentFile::read(&folder.component(&entry.component_hash))?;
            ensure!(file.hash() == entry.component_hash, "its component is damaged; restore it");
            let limit = Duration::from_secs(board_set.settings.submission_seconds);
            Ok(Self {
                worker,
                job,
                open_board,
                season: store.season(entry.season)?,
                home: folder.entry(entry.season, entry.id),
                adapter: Adapter::of_program(&entry.name, file, None),
                monitor: JobMonitor::new(job, activity, Store::open(folder)?, limit),
            })
        };
        prepare().map_err(|error| Fault::server(&error))
    }

    pub fn carry_out(&self) -> Result<(PublicResult, Option<HiddenResult>), Fault> {
        let Worker { folder, .. } = self.worker;
        let public = self.audit().and_then(|()| self.public_run());
        let (public, run) = public.map_err(|error| Fault::public(&error, folder))?;
        if !self.open_board.board.has_hidden_split {
            return Ok((public, None));
        }
        let tier = self.open_board.board.tier;
        let open = || {
            anyhow::Ok((
                hidden_split::open(folder, &self.season, tier)?,
                self.season.hidden_split(tier)?.0,
            ))
        };
        let (dataset, scenarios) = open().map_err(|error| Fault::server(&error))?;

        self.monitor.enter(Stage::Hidden);
        let scale = f64::from(scenarios) / run.record.counts.scenarios as f64;
        let _slot = Slot::start(Duration::from_secs_f64(run.record.host.seconds * scale));
        let details = self.home.join("hidden-error.txt");
        let hidden = self.run(Split::Hidden, &dataset, Selection::default());
        let (exact, _) = hidden.map_err(|error| Fault::hidden(&error, &details))?;
        Ok((public, Some(HiddenResult::rounded_from(&exact))))
    }

    fn suite(&self) -> BuiltinSuite {
        BuiltinSuite::of_tier(self.open_board.board.tier)
    }

    /// With the board's models, whose replies are recorded for `purpose` alone.
    fn set_up(&self, purpose: &str) -> Result<(Settings, Execution)> {
        let Worker { board_set, activity, .. } = self.worker;
        let mut limits = Limits::DEFAULT;
        if self.open_board.board.has_hidden_split {
            limits.context_bytes = MAX_CONTEXT_BYTES;
        }
        let options = Extras(self.job.entry.options.clone().into_iter().collect());
        let settings =
            Settings { track: self.open_board.track, options, limits, ..Settings::default() };
        fs::create_dir_all(&self.home)?;
        let (settings, endpoints) =
            self.open_board.grant(settings, &self.home.join(replies_file(purpose)))?;
        Ok((settings, Execution { endpoints, ..board_set.execution(activity.count()) }))
    }

    fn remove_replies(&self, purpose: &str) {
        let is_replies = |file: &PathBuf| {
            file.file_name()
                .is_some_and(|name| name.to_string_lossy().starts_with(&replies_file(purpose)))
        };
        // They are gone already if this is a repeat.
        children(&self.home).filter(is_replies).for_each(|file| drop(fs::remove_file(file)));
    }

    fn audit(&self) -> Result<()> {
        if !self.worker.board_set.settings.audit || self.job.entry.audit.is_some() {
            return Ok(());
        }
        self.monitor.enter(Stage::Audit);
        let scope = match self.open_board.board.tier {
            None => AuditScope::whole(BuiltinSuite::LongArc),
            // Every tier has the same answers, so the shortest will do.
            tier => {
                let histories =
                    (self.season.hidden_split(tier)?.0 as usize / 2).max(LEAST_AUDITED_HISTORIES);
                AuditScope::start_of_test(BuiltinSuite::LongArc2(Tier::S), histories)
            }
        };
        let (mut settings, execution) = self.set_up(AUDIT)?;
        // Only the adapter is on trial.
        (settings.judge, settings.models.reader) = (None, None);
        let audit = audit(&self.adapter, scope, &settings, &execution, None, &self.monitor)?;
        self.worker.store.record_audit(self.job, audit)?;
        self.remove_replies(AUDIT);
        Ok(())
    }

    fn public_run(&self) -> Result<(PublicResult, RunFolder)> {
        self.monitor.enter(Stage::Public);
        if let Some(dataset) = &self.open_board.benchmark {
            return self.run(Split::Public, dataset, Selection::default());
        }
        let published = self.suite().published(longarc::Split::Test);
        let wanted = self.season.hidden_split(self.open_board.board.tier)?.0 as usize;
        let ids = published.scenarios()?.take(wanted + 1).map(|scenario| Ok(scenario?.id));
        let ids: Vec<_> = ids.collect::<Result<_>>()?;
        let scenarios = if wanted < ids.len() { ids[..wanted].to_vec() } else { Vec::new() };
        self.run(Split::Public, &published, Selection { scenarios, ..Selection::default() })
    }

    fn run(
        &self,
        split: Split,
        dataset: &Dataset,
        selection: Selection,
    ) -> Result<(PublicResult, RunFolder)> {
        let (path, (settings, execution)) =
            (self.home.join(split.name()), self.set_up(split.name())?);
        let settings = &Settings { selection, ..settings };
        // Stopping a hidden run early would be one more thing that an adapter could signal with.
        let execution = &Execution { keep_going: split == Split::Hidden, ..execution };
        let run =
            Run { adapter: &self.adapter, dataset, settings, execution, observer: &self.monitor };

        let finished = match run.execute(&path, true) {
            // The server was upgraded, or its models changed, since the run began.
            Err(error) if error.to_string().starts_with("cannot resume") => {
                fs::remove_dir_all(&path)?;
                run.execute(&path, false)?
            }
            finished => finished?,
        };
        longarc_report::write_report(&finished)?;
        // The run folder has the replies, and the server has the component.
        self.remove_replies(split.name());
        let _ = fs::remove_file(finished.component_path());
        self.worker.folder.sync(&path)?;
        Ok((PublicResult::of(&finished.record, &self.open_board.board.metric)?, finished))
    }
}

fn replies_file(purpose: &str) -> String {
    format!("{purpose}-replies.sqlite")
}
