use std::fs;
use std::path::Path;
use std::sync::mpsc;
use std::time::Instant;

use anyhow::{Result, ensure};
use longarc_models::{Gateway, Unavailable};
use longarc_sandbox::{Confinement, ENGINE_VERSION, HostFault, Sandbox};
use longarc_scoring::judge::Panel;
use longarc_suites::{Benchmark, Dataset};

use crate::beside::beside;
use crate::encoded::Encoded;
use crate::finish::Results;
use crate::folder::{COMPONENT, RECORDING};
use crate::journal::{Claim, Journal, cannot_write};
use crate::plan::Plan;
use crate::record::FORMAT;
use crate::schedule::Schedule;
use crate::{
    Adapter, Counts, DatasetRecord, Execution, Finished, Host, Inputs, Isolation, RunFolder,
    Settings,
};

/// Hears how a run is getting on, from many threads.
pub trait Observer: Sync {
    fn compiling(&self) {}
    /// Comes before anything is spent. `resumed` of the queries are finished already.
    fn starting(&self, _counts: Counts, _resumed: u64, _confinement: Option<Confinement>) {}
    fn answered(&self, _queries: u64) {}
    fn judged(&self, _queries: u64) {}
    /// Each scenario as the folder will hold it, in dataset order, unless the run has a judge.
    fn finished(&self, _scenario: Finished) {}
    /// Asked between queries. A reason ends the run as resumable.
    fn reason_to_stop(&self) -> Option<HostFault> {
        None
    }
}

pub struct Unobserved;

impl Observer for Unobserved {}

/// Whether an error came from the host or an endpoint rather than from the run's inputs, so that
/// the same run may well finish if it is resumed.
pub fn is_resumable(error: &anyhow::Error) -> bool {
    error.is::<HostFault>() || error.is::<Unavailable>()
}

#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub adapter: &'a Adapter,
    pub dataset: &'a Dataset,
    pub settings: &'a Settings,
    pub execution: &'a Execution,
    pub observer: &'a dyn Observer,
}

impl Run<'_> {
    /// Runs into `folder`, which must be new or empty unless this is to `resume`.
    pub fn execute(&self, folder: &Path, resume: bool) -> Result<RunFolder> {
        let started = Instant::now();
        self.check()?;
        let (mut sandbox, plan) = self.prepare()?;
        let confinement = sandbox.as_ref().map(Sandbox::confinement);

        let inputs = self.inputs(&plan);
        let mut journal = match Journal::claim(folder, &inputs, resume)? {
            Claim::Open(journal) => journal,
            Claim::Finished(finished) => return Ok(*finished),
        };
        self.observer.starting(plan.counts(), journal.recovered_queries(), confinement);
        let results = match self.fill(folder, inputs, plan, &mut sandbox, &mut journal) {
            Ok(results) => results,
            Err(error) => {
                if !is_resumable(&error) {
                    journal.remove_if_unused();
                }
                return Err(error);
            }
        };
        let host = Host {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            platform: format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS),
            jobs: self.execution.jobs.get(),
            isolation: self.execution.isolation,
            confinement,
            seconds: started.elapsed().as_millis() as f64 / 1000.0,
        };
        let end_workers = || {
            drop(sandbox);
            Ok(())
        };
        let ((), finished) = beside(end_workers, || results.finish(host))?;
        journal.remove();
        Ok(finished)
    }

    fn check(&self) -> Result<()> {
        ensure!(
            Sandbox::CAN_FORK || self.execution.isolation != Isolation::Fork,
            "this platform cannot fork; use --isolation replay"
        );
        if matches!(self.adapter, Adapter::Oracle) {
            ensure!(
                self.dataset.benchmark == Benchmark::LongArc,
                "`oracle` checks LongArc's scorer, and this data is {}; run an adapter instead",
                self.dataset.benchmark.title()
            );
            ensure!(self.settings.options.is_empty(), "`oracle` takes no options; drop --option");
        }
        Ok(())
    }

    /// Starts a worker while the dataset is read. Compiling is slow, so that waits for good data.
    fn prepare(&self) -> Result<(Option<Sandbox>, Plan)> {
        let (approve, approval) = mpsc::channel();
        let before_compiling = move || Ok(approval.recv().map(|()| self.observer.compiling())?);
        let start = || {
            let (setup, patience) = (self.settings.setup(), self.execution.patience);
            let start = |component| Sandbox::new(component, setup, patience, before_compiling);
            self.adapter.component().map(start).transpose()
        };
        let plan = move || {
            let plan = Plan::new(self.dataset, &self.settings.selection, self.settings.shard)?;
            // Nobody listens if there was nothing to compile.
            let _ = approve.send(());
            Ok(plan)
        };
        beside(start, plan)
    }

    fn inputs(&self, plan: &Plan) -> Inputs {
        let Dataset { name, path, benchmark, notes, judge_prompt, .. } = self.dataset.clone();
        // JSON cannot hold a path that is not Unicode.
        let path = path.and_then(|path| std::path::absolute(path).ok());
        let path = path.map(|path| path.to_string_lossy().into_owned().into());
        let hash = plan.dataset_hash.clone();
        Inputs {
            format: FORMAT,
            adapter: self.adapter.record(),
            dataset: DatasetRecord { name, path, hash, benchmark, notes, judge_prompt },
            settings: self.settings.clone(),
            engine: ENGINE_VERSION.to_owned(),
        }
    }

    fn fill(
        &self,
        folder: &Path,
        inputs: Inputs,
        plan: Plan,
        sandbox: &mut Option<Sandbox>,
        journal: &mut Journal,
    ) -> Result<Results> {
        self.keep_component(folder)?;
        let Settings { models, judge, .. } = self.settings;
        let gateway = Gateway::open(models, &self.execution.access, &folder.join(RECORDING))?;
        let panel = judge.as_ref().map(|judge| Panel::new(self.dataset.benchmark, judge, &gateway));
        let panel = panel.transpose()?;

        let mut results = Results::new(folder, inputs)?;
        let mut add = |finished: Finished, encoded: &Encoded| {
            results.add_encoded(&finished, encoded).map(|()| self.observer.finished(finished))
        };
        let unjudged = panel.is_none().then_some(&mut add as _);
        Schedule::new(self, sandbox.as_ref(), &gateway).run(plan, journal, unjudged)?;

        if let Some(panel) = panel {
            *sandbox = None;
            results.add_judged(journal.scenarios(), &panel, |n| self.observer.judged(n))?;
        }
        Ok(results)
    }

    /// Copying a file clones it where the file system can. A hard link would not do, because a
    /// rebuild may overwrite the original in place.
    fn keep_component(&self, folder: &Path) -> Result<()> {
        let Adapter::Component { file, path, .. } = self.adapter else { return Ok(()) };
        let kept = folder.join(COMPONENT);
        let is_kept = || fs::read(&kept).is_ok_and(|bytes| bytes == file.bytes());
        if is_kept() || path.as_ref().is_some_and(|path| fs::copy(path, &kept).is_ok() && is_kept())
        {
            return Ok(());
        }
        // A copy that was cut short may have the original's read-only mode.
        let _ = fs::remove_file(&kept);
        fs::write(&kept, file.bytes()).map_err(|error| cannot_write(folder, error))
    }
}
