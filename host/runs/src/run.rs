use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use longarc_benchmarks::Dataset;
use longarc_models::{Gateway, Unavailable};
use longarc_runtime::{HostFault, Runtime, RuntimeInfo};
use longarc_scoring::judge::Panel;

use crate::finish::Results;
use crate::folder::{COMPONENT, RECORDING};
use crate::journal::{Claim, Journal, cannot_write};
use crate::plan::Plan;
use crate::record::FORMAT;
use crate::schedule::Scheduler;
use crate::{
    Adapter, DatasetRecord, Execution, Finished, Host, Inputs, Isolation, Observer,
    PredictionSource, RunFolder, Settings, resumption,
};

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
        self.check_oracle()?;
        // Loading may take long, so bad data is refused first.
        let plan = Plan::new(self.dataset, &self.settings.selection, self.settings.shard)?;
        let runtime = self.load()?;
        let confinement = runtime.as_ref().and_then(|runtime| runtime.info().confinement);

        let inputs = self.inputs(&plan);
        let mut journal = match Journal::claim(folder, &inputs, resume)? {
            Claim::Open(journal) => journal,
            Claim::Finished(finished) => return Ok(*finished),
        };
        resumption::check(folder, &mut journal, &inputs)?;
        self.observer.starting(plan.counts(), journal.recovered_queries(), confinement);
        let results = match self.fill(folder, inputs, plan, runtime, &mut journal) {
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
            model_spending: None,
        };
        let finished = results.finish(host)?;
        journal.remove();
        Ok(finished)
    }

    pub(crate) fn check_oracle(&self) -> Result<()> {
        if matches!(self.adapter.source, PredictionSource::Oracle) {
            ensure!(
                self.dataset.benchmark.info().has_oracle,
                "`oracle` checks a scorer with exact rules, and this data is {}; run an adapter instead",
                self.dataset.benchmark.title()
            );
            ensure!(self.settings.options.is_empty(), "`oracle` takes no options; drop --option");
        }
        Ok(())
    }

    fn load(&self) -> Result<Option<Box<dyn Runtime>>> {
        let Some(program) = self.adapter.program() else { return Ok(None) };
        let Execution { timeouts, isolation, .. } = *self.execution;
        let runtime =
            program.load(self.settings.setup(), timeouts, &|| self.observer.compiling())?;
        let RuntimeInfo { can_fork, can_share, .. } = runtime.info();
        match isolation {
            Isolation::Fork if can_share => {
                bail!("a process cannot fork; use --isolation shared or replay")
            }
            Isolation::Fork if !can_fork => {
                bail!("this platform cannot fork; use --isolation replay")
            }
            Isolation::Shared if !can_share => {
                bail!("in the sandbox, each query has a copy of its own; drop --isolation shared")
            }
            _ => {}
        }
        Ok(Some(runtime))
    }

    pub(crate) fn inputs(&self, plan: &Plan) -> Inputs {
        let Dataset { name, path, mut questions, benchmark, judge_prompt, .. } =
            self.dataset.clone();
        // JSON cannot hold a path that is not Unicode.
        let absolute = |path: Option<PathBuf>| {
            Some(std::path::absolute(path?).ok()?.to_string_lossy().into_owned().into())
        };
        let path = absolute(path);
        questions.iter_mut().for_each(|file| file.path = absolute(file.path.take()));
        let (hash, notes) = (plan.dataset_hash.clone(), plan.notes.clone());
        Inputs {
            format: FORMAT,
            adapter: self.adapter.record(self.execution.isolation),
            dataset: DatasetRecord {
                name,
                path,
                questions,
                hash,
                benchmark,
                notes,
                judge_prompt,
                tier: self.dataset.tier,
            },
            settings: self.settings.clone(),
            prices: self.execution.endpoints.prices.clone(),
            engine: self.adapter.engine.to_owned(),
        }
    }

    fn fill(
        &self,
        folder: &Path,
        inputs: Inputs,
        plan: Plan,
        runtime: Option<Box<dyn Runtime>>,
        journal: &mut Journal,
    ) -> Result<Results> {
        self.keep_component(folder)?;
        let Settings { models, judge, .. } = self.settings;
        let gateway = Gateway::open(models, &self.execution.endpoints, &folder.join(RECORDING))?;
        let panel = judge.as_ref().map(|judge| Panel::new(self.dataset.benchmark, judge, &gateway));
        let panel = panel.transpose()?;

        let mut results = Results::new(folder, inputs)?;
        let mut add = |finished: &Finished| results.add(finished);
        let unjudged = panel.is_none().then_some(&mut add as _);
        Scheduler::new(self, runtime.as_deref(), &gateway).run(plan, journal, unjudged)?;
        drop(runtime);

        if let Some(panel) = panel {
            results.add_judged(journal.scenarios(), &panel, |n| self.observer.judged(n))?;
        }
        Ok(results)
    }

    /// Copying a file clones it where the file system can. A hard link would not do, because a
    /// rebuild may overwrite the original in place.
    fn keep_component(&self, folder: &Path) -> Result<()> {
        let PredictionSource::Program { program, path } = &self.adapter.source else {
            return Ok(());
        };
        let Some(component) = program.bytes() else { return Ok(()) };
        let kept = folder.join(COMPONENT);
        let is_kept = || fs::read(&kept).is_ok_and(|bytes| bytes == component);
        if is_kept() || path.as_ref().is_some_and(|path| fs::copy(path, &kept).is_ok() && is_kept())
        {
            return Ok(());
        }
        // A copy that was cut short may have the original's read-only mode.
        let _ = fs::remove_file(&kept);
        fs::write(&kept, component).map_err(|error| cannot_write(folder, error))
    }
}
