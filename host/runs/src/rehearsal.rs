//! Finds what is wrong with a run before it spends anything.

use anyhow::{Context, Result};
use longarc_benchmarks::{Dataset, Scenarios};
use longarc_models::{EndpointConfig, NotRecorded};
use longarc_runtime::AdapterKind;
use tempfile::TempDir;

use crate::plan::Plan;
use crate::{Execution, Inputs, Run, Selection, Settings};

pub struct Rehearsal {
    /// What `run.json` will have.
    pub inputs: Inputs,
    /// Why the adapter failed its one query. It may still do better on a whole history.
    pub failure: Option<String>,
}

impl Run<'_> {
    /// Checks the data and the selection, and asks a component one query after one event, offline.
    /// A process is not started, as it could pay a provider by itself.
    pub fn rehearse(&self) -> Result<Rehearsal> {
        self.check_oracle()?;
        let plan = Plan::new(self.dataset, &self.settings.selection, self.settings.shard)?;
        let inputs = self.inputs(&plan);
        let first = plan.into_scenarios(self.dataset)?.next().transpose()?;
        let Some((_, mut scenario)) =
            first.filter(|_| inputs.adapter.kind == AdapterKind::Component)
        else {
            return Ok(Rehearsal { inputs, failure: None });
        };
        scenario.events.truncate(1);
        scenario.questions.truncate(1);
        let read = move || Ok(Box::new(std::iter::once(Ok(scenario.clone()))) as Scenarios);
        let dataset = &Dataset::new(self.dataset.benchmark, &self.dataset.name, read);
        let settings =
            &Settings { selection: Selection::default(), shard: None, ..self.settings.clone() };
        let endpoints = EndpointConfig::offline(Vec::new());
        let execution = &Execution { endpoints, ..self.execution.clone() };

        let folder = TempDir::new().context("cannot make a temporary folder; set TMPDIR")?;
        let failure =
            match (Run { dataset, settings, execution, ..*self }).execute(folder.path(), false) {
                Ok(run) => run.predictions()?.next().transpose()?.and_then(|line| line.error),
                Err(error) if error.is::<NotRecorded>() => None,
                Err(error) => return Err(error),
            };
        Ok(Rehearsal { inputs, failure })
    }
}
