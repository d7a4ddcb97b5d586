//! A finished run, for people.

use std::collections::BTreeMap;

use anyhow::Result;
use longarc_models::Usage;
use longarc_runs::{AdapterKind, Counts, Inputs, RunFolder, RunRecord, Spent};
use longarc_scoring::{Column, ColumnKind, Summary, Total, layout};
use longarc_suites::Benchmark;
use longarc_timeline::Status;

use crate::terminal::{self, printable, printable_block, thousands};
use crate::units::{Bytes, percent};

const LOG_LINES_SHOWN: usize = 20;

/// Prints `run.json` or the tables, then warns of any queries that failed.
pub fn print(run: &RunFolder, as_json: bool) -> Result<()> {
    let record = &run.record;
    if as_json {
        terminal::print_json(record)?;
    } else {
        let tables = figures(record.inputs.dataset.benchmark, &record.summary);
        terminal::print(format_args!("{}\n\n{tables}\n\n{}", heading(record), footer(record)))?;
    }
    warn_of_failures(run)
}

pub fn title(inputs: &Inputs) -> String {
    let Inputs { adapter, dataset, settings, .. } = inputs;
    let mut title = format!("{} on {}", adapter.name, dataset.name);
    if dataset.benchmark == Benchmark::LongArc {
        title += &format!(", {} track", settings.track.name());
    }
    if let Some(shard) = settings.shard {
        title += &format!(", shard {shard}");
    }
    printable(&title)
}

pub fn sizes(counts: Counts) -> String {
    let counted =
        |count, one, many| format!("{} {}", thousands(count), if count == 1 { one } else { many });
    [
        counted(counts.scenarios, "scenario", "scenarios"),
        counted(counts.events, "event", "events"),
        counted(counts.queries, "query", "queries"),
    ]
    .join(", ")
}

fn heading(record: &RunRecord) -> String {
    let mut lines = vec![format!("{}: {}", title(&record.inputs), sizes(record.counts))];
    lines.extend(match record.inputs.adapter.kind {
        AdapterKind::Component => None,
        AdapterKind::Oracle => Some(
            "This is a check of the scorer, not an adapter: the host answered from gold.".into(),
        ),
        AdapterKind::Elsewhere => {
            Some("Unverified: these predictions were made outside the sandbox.".into())
        }
    });
    lines.extend(
        record.inputs.dataset.notes.iter().map(|note| format!("Note: {}", printable(note))),
    );
    lines.join("\n")
}

/// The table by family, then the figures for the whole run.
pub fn figures(benchmark: Benchmark, summary: &Summary) -> String {
    let layout = layout(benchmark);
    let is_shown = |column: &&Column| {
        column.kind == ColumnKind::Judged || summary.metrics.contains_key(column.key)
    };
    let columns: Vec<_> = layout.columns.iter().filter(is_shown).collect();
    let row = |name: &str, n: u64, metrics: &BTreeMap<String, f64>, totals: &BTreeMap<_, _>| {
        let cells = columns.iter().map(|column| cell(column, n, metrics, totals));
        [name.to_owned(), thousands(n)].into_iter().chain(cells).collect::<Vec<_>>()
    };
    let families = summary.families.iter();
    let mut rows: Vec<_> = families
        .map(|(name, family)| row(name, family.n, &family.metrics, &family.totals))
        .collect();
    let queries = summary.families.values().map(|family| family.n).sum();
    rows.push(row("all", queries, &summary.metrics, &summary.totals));
    let headings =
        [layout.family_heading, "n"].into_iter().chain(columns.iter().map(|c| c.heading));
    let by_family = terminal::table(&headings.collect::<Vec<_>>(), &rows, 1);

    let total_row = |column: &Column| {
        let n = summary.totals.get(column.key)?.n;
        let value = cell(column, n, &summary.metrics, &summary.totals);
        Some(vec![column.heading.replace('\n', " "), thousands(n), value])
    };
    let totals: Vec<_> = layout.totals.iter().filter_map(total_row).collect();
    if totals.is_empty() {
        return by_family;
    }
    format!("{by_family}\n\n{}", terminal::table(&["figure", "n", "value"], &totals, 1))
}

/// A figure over other queries than the `row_n` of its row says how many.
fn cell(
    column: &Column,
    row_n: u64,
    metrics: &BTreeMap<String, f64>,
    totals: &BTreeMap<String, Total>,
) -> String {
    let (Some(&value), Some(total)) = (metrics.get(column.key), totals.get(column.key)) else {
        return if column.kind == ColumnKind::Judged { "not judged" } else { "-" }.to_owned();
    };
    match column.kind {
        ColumnKind::Violation => format!("{} ({})", percent(value), thousands(total.sum as u64)),
        _ if total.n != row_n => format!("{} of {}", percent(value), thousands(total.n)),
        _ => percent(value),
    }
}

fn footer(record: &RunRecord) -> String {
    let Spent { fuel, peak_memory_bytes, model_usage, .. } = record.spent;
    let mut lines = Vec::new();
    if record.inputs.adapter.kind == AdapterKind::Component {
        let [ingest, consolidate, predict] =
            [fuel.ingest, fuel.consolidate, fuel.predict].map(thousands);
        lines.push(format!("Fuel: {ingest} ingest, {consolidate} consolidate, {predict} predict"));
        lines.push(format!("Peak memory: {}", Bytes(peak_memory_bytes)));
    }
    let phases = [
        ("ingest", model_usage.ingest),
        ("query", model_usage.query),
        ("judge", model_usage.judge),
    ];
    if phases.iter().any(|(_, usage)| usage.calls > 0) {
        lines.extend(phases.map(|(phase, usage)| format!("Models, {phase}: {}", model_use(usage))));
    }
    lines.push(format!("Digest: {}", record.digest));
    lines.join("\n")
}

pub fn model_use(usage: Usage) -> String {
    let [calls, prompt, completion] =
        [usage.calls, usage.prompt_tokens, usage.completion_tokens].map(thousands);
    let mut text = format!("{calls} calls, {prompt} prompt and {completion} completion tokens");
    if let Some(cost) = usage.cost {
        text += &format!(", cost {:.4}", f64::from(cost));
    }
    if usage.unmetered_calls > 0 {
        text += &format!(" ({} calls reported no usage)", thousands(usage.unmetered_calls));
    }
    text
}

fn warn_of_failures(run: &RunFolder) -> Result<()> {
    if run.record.counts.failed == 0 {
        return Ok(());
    }
    let failures = run.record.statuses.iter().filter(|(status, _)| *status != Status::Ok.name());
    let failures: Vec<_> =
        failures.map(|(status, &n)| format!("{} {status}", thousands(n))).collect();
    terminal::warn(format_args!(
        "{} of {} queries have no prediction and count as wrong: {}",
        thousands(run.record.counts.failed),
        thousands(run.record.counts.queries),
        failures.join(", ")
    ));
    for line in run.predictions()? {
        let line = line?;
        let Some(error) = &line.error else { continue };
        terminal::note(format_args!("The first is {}:", printable(&line.query_id)));
        terminal::note(printable_block(error, "  "));
        let log: Vec<_> = line.log.lines().collect();
        if !log.is_empty() {
            let tail = log[log.len().saturating_sub(LOG_LINES_SHOWN)..].join("\n");
            terminal::note(format_args!("Its log ends:\n{}", printable_block(&tail, "  | ")));
        }
        break;
    }
    Ok(())
}
