//! `--repeat`: the same run several times, each with model replies of its own.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::Result;
use longarc_runs::{Execution, RunFolder, RunRecord, Settings};
use serde::Serialize;

use crate::terminal::percent;
use crate::{results, terminal};

#[derive(Serialize)]
struct Repeats<'a> {
    runs: Vec<&'a RunRecord>,
    spread: BTreeMap<&'a str, Spread>,
}

#[derive(Debug, PartialEq, Serialize)]
struct Spread {
    mean: f64,
    /// Of the sample. None for a single run.
    standard_deviation: Option<f64>,
    min: f64,
    max: f64,
}

impl Spread {
    fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Self {
            mean,
            standard_deviation: (values.len() > 1).then(|| (squares / (count - 1.0)).sqrt()),
            min: values.iter().copied().fold(f64::INFINITY, f64::min),
            max: values.iter().copied().fold(f64::NEG_INFINITY, f64::max),
        }
    }
}

/// The first repeat shares its replies with a run that has no `--repeat`. All share one budget.
pub fn run(
    count: NonZeroU32,
    parent: &Path,
    settings: &Settings,
    execution: &Execution,
    run_into: impl Fn(PathBuf, &Settings, &Execution) -> Result<RunFolder>,
) -> Result<Vec<RunFolder>> {
    let mut execution = execution.clone();
    let run_one = |repeat| {
        let mut settings = settings.clone();
        settings.models.repeat = repeat;
        let run = run_into(parent.join(format!("repeat-{repeat}")), &settings, &execution)?;
        execution.endpoints.spent_elsewhere += run.record.host.model_spending.unwrap_or_default();
        results::add_report(&run);
        Ok(run)
    };
    (0..count.get()).map(run_one).collect()
}

pub fn print(runs: &[RunFolder], as_json: bool) -> Result<()> {
    let mut values = BTreeMap::<&str, Vec<f64>>::new();
    for (key, &value) in runs.iter().flat_map(|run| &run.record.summary.metrics) {
        values.entry(key).or_default().push(value);
    }
    let spread: BTreeMap<_, _> =
        values.iter().map(|(&key, values)| (key, Spread::of(values))).collect();
    if as_json {
        return terminal::print_json(&Repeats {
            runs: runs.iter().map(|run| &run.record).collect(),
            spread,
        });
    }
    for (number, run) in runs.iter().enumerate() {
        terminal::print(format_args!("Repeat {number}"))?;
        results::print(run, false)?;
        terminal::print("")?;
    }
    let Some(first) = runs.first() else { return Ok(()) };
    let layout = first.record.inputs.dataset.benchmark.layout();
    let row = |column: &longarc_benchmarks::Column| {
        let Spread { mean, standard_deviation, min, max } = *spread.get(column.key)?;
        let deviation = standard_deviation.map_or("-".to_owned(), percent);
        Some(vec![
            column.heading.replace('\n', " "),
            percent(mean),
            deviation,
            percent(min),
            percent(max),
        ])
    };
    let rows: Vec<_> = layout.all_columns().filter_map(row).collect();
    let heading = format!("spread over {} repeats", runs.len());
    terminal::print(terminal::table(&[&heading, "mean", "deviation", "min", "max"], &rows, 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deviation_is_the_samples() {
        let expected = Spread { mean: 0.5, standard_deviation: Some(0.25), min: 0.25, max: 0.75 };
        assert_eq!(Spread::of(&[0.75, 0.25, 0.5]), expected);
        assert_eq!(Spread::of(&[0.5]).standard_deviation, None);
    }
}
