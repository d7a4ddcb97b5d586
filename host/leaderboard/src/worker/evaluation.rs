//! Measures one entry: the audit, the public run, then the hidden one. After a crash it starts from
//! the top, and each step finds what it had finished.

use std::fs;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use longarc_benchmarks::{Benchmark, Dataset};
use longarc_runs::{Adapter, Execution, Run, RunFolder, Selection, Settings, audit};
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
use crate::{HiddenResult, PublicResult, Season, Stage};

pub(super) struct Evaluation<'a> {
    worker: &'a Worker,
    job: &'a Job,
    open_board: &'a OpenBoard,
    season: Season,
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
        let dataset = self.hidden_data().map_err(|error| Fault::server(&error))?;

        self.monitor.enter(Stage::Hidden);
        let scale = f64::from(self.season.scenarios) / run.record.counts.scenarios as f64;
        let _slot = Slot::start(Duration::from_secs_f64(run.record.host.seconds * scale));
        let details = folder.entry(self.season.number, self.job.entry.id).join("hidden-error.txt");
        let hidden = self.run(Split::Hidden, &dataset, Selection::default());
        let (exact, _) = hidden.map_err(|error| Fault::hidden(&error, &details))?;
        Ok((public, Some(HiddenResult::rounded_from(&exact))))
    }

    fn settings(&self, benchmark: Benchmark) -> Settings {
        let mut limits = Limits::DEFAULT;
        if let Some(hidden_split) = &benchmark.info().hidden_split {
            limits.context_bytes = hidden_split.max_context_bytes;
        }
        let options = Extras(self.job.entry.options.clone().into_iter().collect());
        Settings { track: self.open_board.track, options, limits, ..Settings::default() }
    }

    /// It grants no model: an audit asks ten times the queries of a run.
    fn audit(&self) -> Result<()> {
        if self.worker.board_set.settings.audit && self.job.entry.audit.is_none() {
            self.monitor.enter(Stage::Audit);
            let (settings, execution) =
                (self.settings(Benchmark::LongArc), self.worker.board_set.execution());
            let audit = audit(
                &self.adapter,
                longarc_benchmarks::BuiltinSuite::LongArc,
                &settings,
                &execution,
                None,
                &self.monitor,
            )?;
            self.worker.store.record_audit(self.job, &audit.into())?;
        }
        Ok(())
    }

    fn public_run(&self) -> Result<(PublicResult, RunFolder)> {
        self.monitor.enter(Stage::Public);
        if let Some(dataset) = &self.open_board.benchmark {
            return self.run(Split::Public, dataset, Selection::default());
        }
        let published = (Benchmark::with_hidden_split().1.published)();
        let ids = published.scenarios()?.map(|scenario| Ok(scenario?.id));
        let ids: Vec<_> = ids.collect::<Result<_>>()?;
        let wanted = self.season.scenarios as usize;
        let scenarios = if wanted < ids.len() { ids[..wanted].to_vec() } else { Vec::new() };
        self.run(Split::Public, &published, Selection { scenarios, ..Selection::default() })
    }

    fn hidden_data(&self) -> Result<Dataset> {
        let path = self.worker.folder.hidden_data(self.season.number);
        ensure!(
            Season::hash_of_data(&path)? == self.season.data_hash,
            "{} no longer has its published hash; restore it from a backup",
            path.display()
        );
        let mut dataset = Dataset::open(&path)?;
        dataset.name =
            format!("{} hidden, season {}", dataset.benchmark.title(), self.season.number);
        dataset.path = None;
        Ok(dataset)
    }

    fn run(
        &self,
        split: Split,
        dataset: &Dataset,
        selection: Selection,
    ) -> Result<(PublicResult, RunFolder)> {
        let Worker { folder, board_set, .. } = self.worker;
        let home = folder.entry(self.season.number, self.job.entry.id);
        let (path, replies) = (home.join(split.name()), format!("{}-replies.sqlite", split.name()));
        fs::create_dir_all(&home)?;
        let settings = Settings { selection, ..self.settings(dataset.benchmark) };
        let (settings, endpoints) = &self.open_board.grant(settings, &home.join(&replies))?;
        // Stopping a hidden run early would be one more thing that an adapter could signal with.
        let keep_going = split == Split::Hidden;
        let execution =
            &Execution { endpoints: endpoints.clone(), keep_going, ..board_set.execution() };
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
        let is_replies = |file: &std::path::PathBuf| {
            file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&replies))
        };
        for second_copy in children(&home).filter(is_replies).chain([finished.component_path()]) {
            // It is gone already if this is a repeat.
            let _ = fs::remove_file(second_copy);
        }
        folder.sync(&path)?;
        Ok((PublicResult::of(&finished.record, &self.open_board.board.metric)?, finished))
    }
}
