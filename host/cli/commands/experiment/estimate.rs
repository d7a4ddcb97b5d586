//! `experiment --estimate`.

use std::path::Path;

use anyhow::{Context, Result};
use longarc_models::{RunBudget, Shutdown, Usage};
use longarc_runs::experiment::finished_run;
use longarc_runs::{Estimate, Range};
use serde::Serialize;

use super::plan::Pairing;
use crate::commands::run::estimate::announce;
use crate::progress::Progress;
use crate::results::model_use;
use crate::terminal::{self, thousands};

#[derive(Serialize)]
struct Line<'a> {
    system: &'a str,
    dataset: &'a str,
    /// Those that have not finished. The figures are for all of them.
    repeats: usize,
    estimate: Estimate,
}

#[derive(Serialize)]
struct Total {
    calls: Range,
    tokens: Range,
    /// None unless every cell has prices.
    cost: Option<Range>,
    spending: Usage,
}

/// The samples share `budget`, and leave `out` as it is.
pub fn print(
    pairings: &[Pairing],
    out: Option<&Path>,
    budget: RunBudget,
    shutdown: &Shutdown,
    as_json: bool,
) -> Result<()> {
    let (mut lines, mut spending) = (Vec::new(), Usage::default());
    for Pairing { flags, cells, .. } in pairings.iter().filter(|pairing| pairing.uses_models) {
        let is_open = |cell: &&_| {
            !out.is_some_and(|out| finished_run(out, cell).is_ok_and(|run| run.is_some()))
        };
        let (system, dataset, repeats) =
            (&cells[0].system, &cells[0].dataset, cells.iter().filter(is_open).count());
        if repeats == 0 {
            continue;
        }
        let mut job = flags.prepare()?;
        (job.execution.endpoints.run_budget, job.execution.endpoints.shutdown) =
            (budget.less(spending), shutdown.clone());
        let progress = Progress::bar_only().without_bar_if(job.is_echoed);
        announce(&job.run(&progress));
        let estimate = longarc_runs::estimate(&job.run(&progress));
        let mut estimate = estimate.with_context(|| format!("{system} on {dataset}"))?;
        for range in
            [&mut estimate.calls, &mut estimate.tokens].into_iter().chain(&mut estimate.cost)
        {
            *range = range.times(repeats as f64);
        }
        if estimate.is_extrapolated {
            terminal::warn(format_args!(
                "{system} on {dataset} is projected from the start of one history"
            ));
        }
        spending += estimate.spending;
        lines.push(Line { system, dataset, repeats, estimate });
    }
    let sum = |of: fn(&Estimate) -> Option<Range>| {
        lines.iter().try_fold(Range { low: 0.0, expected: 0.0, high: 0.0 }, |sum, line| {
            let Range { low, expected, high } = of(&line.estimate)?;
            Some(Range {
                low: sum.low + low,
                expected: sum.expected + expected,
                high: sum.high + high,
            })
        })
    };
    let [calls, tokens] = [sum(|it| Some(it.calls)), sum(|it| Some(it.tokens))]
        .map(|it| it.expect("every line has it"));
    let total = Total { calls, tokens, cost: sum(|it| it.cost), spending };
    if as_json {
        return terminal::print_json(&serde_json::json!({ "cells": lines, "estimate": total }));
    }
    let row = |names: [&str; 2], calls: Range, tokens: Range, cost: Option<Range>| {
        let [calls, tokens] = [calls, tokens].map(|it| thousands(it.expected as u64));
        let [cost, range] = cost.map_or(["-".into(), "-".into()], |it| {
            [format!("{:.4}", it.expected), format!("{:.4}–{:.4}", it.low, it.high)]
        });
        names.map(String::from).into_iter().chain([calls, tokens, cost, range]).collect()
    };
    let of_line = |it: &Line| {
        row([it.system, it.dataset], it.estimate.calls, it.estimate.tokens, it.estimate.cost)
    };
    let rows: Vec<_> =
        lines.iter().map(of_line).chain([row(["all", ""], calls, tokens, total.cost)]).collect();
    let table =
        terminal::table(&["system", "dataset", "calls", "tokens", "cost", "range"], &rows, 2);
    terminal::print(format_args!("{table}\n\nPaid for the samples: {}", model_use(spending)))
}
