//! `report.html`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use longarc_models::recording::Reader;
use longarc_runs::{RunFolder, RunRecord, Selection};
use serde::Serialize;

use crate::Overview;
use crate::detail::{Bounds, ScenarioDetail};
use crate::overview::NAMED_QUERIES;
use crate::page::{Page, data_element};
use crate::wording::{self, compact, visible};

pub const REPORT_FILE: &str = "report.html";
/// Once a report is this large, further queries come without events, logs and model calls.
const DETAIL_BYTES: usize = 32 << 20;

#[derive(Serialize)]
struct Content<'a> {
    adapter: String,
    dataset: String,
    is_bitemporal: bool,
    takes_judge: bool,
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
            include_str!("../assets/report/dom.js"),
            include_str!("../assets/report/timeline.js"),
            include_str!("../assets/report/detail.js"),
            include_str!("../assets/report/list.js"),
        ],
    )
});

/// The policy that a report of this version carries, for a server to repeat in a header.
pub fn content_security_policy() -> String {
    PAGE.policy.clone()
}

/// Writes the report into the run's folder, whole or not at all, and returns its path. It names no
/// path of the machine, so it can be published.
pub fn write_report(run: &RunFolder) -> Result<PathBuf> {
    let path = run.path.join(REPORT_FILE);
    let partial = run.path.join(format!("{REPORT_FILE}.partial"));
    let write = || {
        let mut file = BufWriter::with_capacity(64 << 10, File::create(&partial)?);
        open(run, &mut file)?;
        write_scenarios(run, &mut file)?;
        PAGE.close(&mut file)?;
        drop(file.into_inner()?);
        anyhow::Ok(fs::rename(&partial, &path)?)
    };
    let written = write().inspect_err(|_| drop(fs::remove_file(&partial)));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}

fn write_scenarios(run: &RunFolder, out: &mut impl Write) -> Result<()> {
    let recording = Reader::open(&run.recording_path())?;
    let mut written = 0;
    for finished in run.scenarios()? {
        let bounds = if written < DETAIL_BYTES { Bounds::REPORT } else { Bounds::LIST_ONLY };
        let detail = ScenarioDetail::new(&finished?, &recording, bounds)?;
        let element = data_element("scenario", &detail)?;
        written += element.len();
        out.write_all(element.as_bytes())?;
    }
    Ok(())
}

fn open(run: &RunFolder, out: &mut impl Write) -> Result<()> {
    let RunRecord { inputs, statuses, digest, .. } = &run.record;
    let content = Content {
        adapter: visible(&inputs.adapter.name),
        dataset: visible(&inputs.dataset.name),
        is_bitemporal: inputs.dataset.benchmark.info().is_bitemporal,
        takes_judge: inputs.dataset.benchmark.info().takes_judge,
        overview: Overview::of(&run.record),
        settings: settings(&run.record),
        statuses,
        hashes: [
            ("Run digest", Some(digest.as_str())),
            ("Component", inputs.adapter.hash.as_deref()),
            ("Dataset", Some(inputs.dataset.hash.as_str())),
        ],
    };
    PAGE.open(out, &wording::title(inputs), &content)
}

fn settings(record: &RunRecord) -> Vec<(&'static str, String)> {
    let settings = &record.inputs.settings;
    let (models, limits) = (&settings.models, settings.limits);
    let list = |items: Vec<String>| items.join(", ");
    let options = settings.options.0.iter().map(|(key, value)| format!("{key}={value}"));
    let Selection { families, scenarios, queries, limit, sample } = settings.selection.clone();
    let at_most = limit.map(|limit| format!("at most {}", wording::queries(limit.get() as u64)));
    let drawn = sample.map(|it| format!("a sample of {}, with seed {}", it.size, it.seed));
    let (at_most, count) = (at_most.or(drawn), queries.len());
    let queries =
        if count > NAMED_QUERIES { vec![wording::queries(count as u64)] } else { queries };
    let (fuel, memory) = (compact(limits.fuel as f64), wording::memory(limits.memory_bytes));
    let rows = [
        ("Options", list(options.collect())),
        ("Selection", list([families, scenarios, queries, Vec::from_iter(at_most)].concat())),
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
