//! Finds the runs in some folders, and names the row and the column of each.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use longarc_runs::experiment::ExperimentFolder;
use longarc_runs::{Inputs, RunFolder};

use crate::compare::conditions::{self, short};
use crate::names::{self, OF_SYSTEM, READER, with_details};

pub(super) struct Entry {
    pub system: String,
    pub dataset: String,
    pub run: RunFolder,
}

/// With a warning for each cell of an experiment that has not finished.
pub(super) fn gather(paths: &[PathBuf]) -> Result<(Vec<Entry>, Vec<String>)> {
    let (mut found, mut warnings) = (Vec::new(), Vec::new());
    for path in paths {
        let Some(experiment) = ExperimentFolder::open(path)? else {
            found.extend(repeats_in(path)?.into_iter().map(|run| (None, run)));
            continue;
        };
        for cell in &experiment.cells {
            match experiment.run_of(cell)? {
                Some(run) => found.push((Some((cell.system.clone(), cell.dataset.clone())), run)),
                None => warnings.push(format!(
                    "On {}, {} has not finished ({}).",
                    cell.dataset, cell.system, cell.folder
                )),
            }
        }
    }
    let mut seen = HashSet::new();
    found.retain(|(_, run)| seen.insert(run.path.canonicalize().unwrap_or(run.path.clone())));
    ensure!(!found.is_empty(), "no cell of the experiment has finished; repeat its command");

    let inputs: Vec<_> = found.iter().map(|(_, run)| run.record.inputs.clone()).collect();
    let all: Vec<&Inputs> = inputs.iter().collect();
    let named = |(given, run): (Option<(String, String)>, RunFolder)| {
        let own = &run.record.inputs;
        let (system, dataset) =
            given.unwrap_or_else(|| (names::name(own, &all, &OF_SYSTEM), dataset_name(own)));
        Entry { system, dataset, run }
    };
    let mut entries: Vec<_> = found.into_iter().map(named).collect();
    tell_datasets_apart(&mut entries);
    tell_systems_apart(&mut entries);
    Ok((entries, warnings))
}

/// The run in a folder, or those that `--repeat` put below it.
fn repeats_in(path: &Path) -> Result<Vec<RunFolder>> {
    let repeats = (0..).map(|number: u32| path.join(format!("repeat-{number}")));
    let mut folders = Vec::from_iter(repeats.take_while(|folder| folder.is_dir()));
    if folders.is_empty() {
        folders.push(path.to_owned());
    }
    folders.iter().map(|folder| RunFolder::open(folder)).collect()
}

/// A column's heading where the user gave none.
pub fn dataset_name(inputs: &Inputs) -> String {
    let dataset = &inputs.dataset;
    let title = dataset.benchmark.title();
    match (dataset.benchmark.info().licence, dataset.tier) {
        (_, Some(tier)) if dataset.path.is_some() => format!("{title}, tier {tier}"),
        (Some(_), _) if dataset.path.is_some() => title.to_owned(),
        _ => dataset.name.clone(),
    }
}

/// Only runs on the same data and track may share a column.
fn tell_datasets_apart(entries: &mut [Entry]) {
    let task = |it: &Entry| {
        (it.run.record.inputs.dataset.hash.clone(), it.run.record.inputs.settings.track)
    };
    let details: [fn(&Inputs) -> String; 3] = [
        |it| it.dataset.name.clone(),
        |it| format!("{} track", it.settings.track.name()),
        |it| short(&it.dataset.hash),
    ];
    for detail in details {
        let differs = |a: &Entry, b: &Entry| {
            task(a) != task(b) && detail(&a.run.record.inputs) != detail(&b.run.record.inputs)
        };
        let first_alike = |entry: &Entry| {
            entries.iter().find(|it| it.dataset == entry.dataset && task(it) == task(entry))
        };
        let renamed = |entry: &Entry| {
            let clashes =
                entries.iter().any(|other| other.dataset == entry.dataset && differs(entry, other));
            let details =
                first_alike(entry).filter(|_| clashes).map(|it| detail(&it.run.record.inputs));
            with_details(&entry.dataset, &Vec::from_iter(details))
        };
        let names: Vec<_> = entries.iter().map(renamed).collect();
        entries.iter_mut().zip(names).for_each(|(entry, name)| entry.dataset = name);
    }
}

/// Only repeats may share a cell. They differ in their number or their seed, and in nothing else.
fn tell_systems_apart(entries: &mut [Entry]) {
    let without_repeat = |entry: &Entry| {
        let mut inputs = entry.run.record.inputs.clone();
        (inputs.settings.models.repeat, inputs.settings.seed) = (0, 0);
        // Predictions from two files have nothing else that differs.
        (
            inputs.fingerprint(),
            inputs.adapter.hash.is_none().then(|| entry.run.record.digest.clone()),
        )
    };
    let kinds: Vec<_> = entries.iter().map(without_repeat).collect();
    let details: [fn(&RunFolder) -> String; 3] = [
        |run| READER(&run.record.inputs).pop().unwrap_or("no reader".into()),
        conditions::folder_name,
        |run| run.path.display().to_string(),
    ];
    for detail in details {
        let renamed = |at: usize| {
            let entry = &entries[at];
            let in_cell = || {
                (0..entries.len()).filter(|&it| {
                    (&entries[it].system, &entries[it].dataset) == (&entry.system, &entry.dataset)
                })
            };
            let of_kind = |at: usize| {
                in_cell().find(|&it| kinds[it] == kinds[at]).map(|it| detail(&entries[it].run))
            };
            let clashes = in_cell().any(|other| of_kind(other) != of_kind(at));
            with_details(&entry.system, &Vec::from_iter(of_kind(at).filter(|_| clashes)))
        };
        let names: Vec<_> = (0..entries.len()).map(renamed).collect();
        entries.iter_mut().zip(names).for_each(|(entry, name)| entry.system = name);
    }
}
