//! Checks every cell of an experiment, and gives each a name and a folder.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use longarc_models::RunBudget;
use longarc_report::{dataset_name, with_details};
use longarc_runs::experiment::Cell;
use longarc_runtime::AdapterKind;

use super::file::ExperimentFile;
use crate::commands::run::JobFlags;
use crate::progress::Progress;
use crate::terminal::{self, printable};

/// Of a name in a folder's. A hash follows where one is cut.
const FOLDER_CHARACTERS: usize = 60;

/// One system on one dataset.
pub struct Pairing {
    pub flags: JobFlags,
    pub uses_models: bool,
    pub budget: RunBudget,
    /// One for each repeat.
    pub cells: Vec<Cell>,
}

pub fn plan(file: &ExperimentFile) -> Result<Vec<Pairing>> {
    let mut pairings = Vec::<Pairing>::new();
    let mut dataset_names = Vec::new();
    for (dataset, number) in file.datasets.iter().zip(1..) {
        let data = file.data_flags(dataset).and_then(|flags| flags.dataset());
        let data = data.with_context(|| format!("[[datasets]] number {number}"))?;
        for system in &file.systems {
            let flags = file.job(system, dataset, data.benchmark)?;
            let mut job = flags.prepare().with_context(|| format!("on {}", data.name))?;
            let system =
                with_details(system.name.as_ref().unwrap_or(&job.adapter.name), &system.choices);
            let rehearsal = job.run(&Progress::bar_only().without_bar_if(true)).rehearse();
            let rehearsal = rehearsal.with_context(|| format!("{system} on {}", data.name))?;
            if let Some(failure) = rehearsal.failure {
                terminal::warn(printable(&format!(
                    "{system} failed a trial query on {}: {failure}",
                    data.name
                )));
            }
            let mut inputs = rehearsal.inputs;
            if dataset_names.len() < number {
                let usual = Some(dataset_name(&inputs)).filter(|it| !dataset_names.contains(it));
                dataset_names.push(dataset.name.clone().or(usual).unwrap_or(data.name.clone()));
            }
            // Without a model, a sealed run gives the same every time.
            let varies = job.settings.uses_models() || inputs.adapter.kind == AdapterKind::Process;
            let dataset = &dataset_names[number - 1];
            let cell = |repeat| {
                inputs.settings.models.repeat = repeat;
                let folder =
                    format!("{}/{}/repeat-{repeat}", folder_name(&system), folder_name(dataset));
                Cell {
                    system: system.clone(),
                    dataset: dataset.clone(),
                    repeat,
                    folder,
                    inputs: inputs.fingerprint(),
                }
            };
            let cells = (0..if varies { file.repeats } else { 1 }).map(cell).collect();
            let budget = std::mem::take(&mut job.execution.endpoints.run_budget);
            pairings.push(Pairing {
                flags,
                uses_models: job.settings.uses_models(),
                budget,
                cells,
            });
        }
    }
    let mut by_folder = HashMap::new();
    for Cell { folder, system, dataset, .. } in pairings.iter().map(|it| &it.cells[0]) {
        if by_folder.insert(folder, ()).is_some() {
            bail!(
                "two cells would be {system:?} on {dataset:?}, in {folder}; give each adapter and dataset its own `name`"
            );
        }
    }
    Ok(pairings)
}

fn folder_name(name: &str) -> String {
    let words = name.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    let plain = Vec::from_iter(words).join("-").to_lowercase();
    if (1..=FOLDER_CHARACTERS).contains(&plain.chars().count()) && plain != "replaced" {
        return plain;
    }
    let start: String = plain.chars().take(FOLDER_CHARACTERS).collect();
    format!("{start}-{}", &blake3::hash(name.as_bytes()).to_hex()[..8])
        .trim_start_matches('-')
        .into()
}
