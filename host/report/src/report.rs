//! `report.html`.

mod queries;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use longarc_runs::{RunFolder, RunRecord};
use serde::Serialize;

use crate::compare::conditions;
use crate::detail::{QueryMetric, query_metrics};
use crate::page::{Page, SHARED_SCRIPTS, data_element, script_json};
use crate::wording::{self, compact, visible};
use crate::{Figure, Overview, dataset_name};

pub const REPORT_FILE: &str = "report.html";
const MAX_REPORT_BYTES: usize = 32 << 20;
/// For the element that says what was cut.
const SPARE_BYTES: usize = 1 << 10;

#[derive(Serialize)]
struct Content<'a> {
    adapter: String,
    /// The benchmark, or what the user's own data is called.
    subject: String,
    dataset: String,
    is_bitemporal: bool,
    /// Whether a query can be partly right.
    has_grades: bool,
    metrics: &'a [QueryMetric],
    /// What each column of the table by family means.
    columns: Vec<(String, String)>,
    overview: Overview,
    settings: Vec<(&'static str, String)>,
    statuses: &'a BTreeMap<String, u64>,
    hashes: [(&'static str, Option<&'a str>); 3],
}

static PAGE: LazyLock<Page> = LazyLock::new(|| {
    Page::new(
        include_str!("../templates/report.html"),
        &[include_str!("../assets/report.css"), include_str!("../assets/timeline.css")],
        &[
            &SHARED_SCRIPTS[..],
            &[
                include_str!("../assets/report/timeline.js"),
                include_str!("../assets/report/ranking.js"),
                include_str!("../assets/report/detail.js"),
                include_str!("../assets/report/list.js"),
            ],
        ]
        .concat(),
    )
});

/// Writes the report into the run's folder, whole or not at all, and returns its path. It names no
/// path of the machine, so it can be published.
pub fn write_report(run: &RunFolder) -> Result<PathBuf> {
    let path = run.path.join(REPORT_FILE);
    let partial = run.path.join(format!("{REPORT_FILE}.partial"));
    let write = || {
        let mut file = BufWriter::with_capacity(64 << 10, File::create(&partial)?);
        let RunRecord { inputs, summary, .. } = &run.record;
        let metrics = &query_metrics(inputs.dataset.benchmark, summary, &inputs.settings.cutoffs);
        let (mut start, mut end) = (Vec::new(), Vec::new());
        open(run, metrics, &mut start)?;
        PAGE.close(&mut end)?;
        file.write_all(&start)?;
        let room = MAX_REPORT_BYTES.saturating_sub(start.len() + end.len() + SPARE_BYTES);
        queries::write(run, metrics, room, &mut file)?;
        file.write_all(&end)?;
        drop(file.into_inner()?);
        anyhow::Ok(fs::rename(&partial, &path)?)
    };
    let written = write().inspect_err(|_| drop(fs::remove_file(&partial)));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}

/// Puts a link above the heading of a report of any version. Neither text is escaped.
pub fn add_link_back(start_of_report: &mut Vec<u8>, address: &str, text: &str) {
    const HEADER: &[u8] = b"<header";
    if let Some(at) = start_of_report.windows(HEADER.len()).position(|bytes| bytes == HEADER) {
        let link = format!("<p class=\"small\"><a href=\"{address}\">← {text}</a></p>\n");
        start_of_report.splice(at..at, link.into_bytes());
    }
}

fn open(run: &RunFolder, metrics: &[QueryMetric], out: &mut impl Write) -> Result<()> {
    let RunRecord { inputs, statuses, digest, .. } = &run.record;
    let (info, overview) = (inputs.dataset.benchmark.info(), Overview::of(&run.record));
    let content = Content {
        adapter: visible(&inputs.adapter.name),
        subject: visible(&dataset_name(inputs)),
        dataset: visible(&inputs.dataset.name),
        is_bitemporal: info.is_bitemporal,
        has_grades: info.takes_judge,
        metrics,
        columns: columns(&overview),
        overview,
        settings: settings(&run.record),
        statuses,
        hashes: [
            ("Run digest", Some(digest.as_str())),
            ("Component", inputs.adapter.hash.as_deref()),
            ("Dataset", Some(inputs.dataset.hash.as_str())),
        ],
    };
    PAGE.open(out, &wording::title(inputs), &content)?;
    Ok(out.write_all(data_element("metrics", &script_json(&metrics)?).as_bytes())?)
}

fn columns(overview: &Overview) -> Vec<(String, String)> {
    let explained = |figure: &Figure| match figure.violation {
        Some(_) => (figure.heading.clone(), format!("A count of queries. {}", figure.meaning)),
        None => (figure.heading.clone(), figure.meaning.clone()),
    };
    let mut columns: Vec<_> = overview.all.figures.iter().map(explained).collect();
    let interval = "How far the first figure could move on other data of the same kind.";
    columns.insert(columns.len().min(1), ("95% interval".into(), interval.into()));
    columns
}

fn settings(record: &RunRecord) -> Vec<(&'static str, String)> {
    let settings = &record.inputs.settings;
    let (models, limits) = (&settings.models, settings.limits);
    let list = |items: Vec<String>| items.join(", ");
    let options = settings.options.0.iter().map(|(key, value)| format!("{key}={value}"));
    let (fuel, memory) = (compact(limits.fuel as f64), wording::memory(limits.memory_bytes));
    let rows = [
        ("Options", list(options.collect())),
        ("Selection", conditions::chosen_queries(settings).unwrap_or_default()),
        ("Model", list(models.chat.values().cloned().collect())),
        ("Embedder", list(models.embedders.values().map(|it| it.name.clone()).collect())),
        ("Reader", list(models.reader.iter().map(|it| it.name.clone()).collect())),
        ("Judge", list(settings.judge.iter().flat_map(|it| it.models.clone()).collect())),
        ("Seed", settings.seed.to_string()),
        ("Limits", format!("{fuel} fuel a call, {memory}")),
        ("Host", format!("longarc-host {}, {}", record.host.version, record.inputs.engine)),
    ];
    let given = rows.into_iter().filter(|(_, value)| !value.is_empty());
    given.map(|(name, value)| (name, visible(&value))).collect()
}
