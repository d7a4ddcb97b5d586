//! The table of retrieval scores in docs/baselines.md.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::process::{Run, host};
use crate::tools;

const EMBEDDER: &str = "--embedder=hf://sentence-transformers/all-MiniLM-L6-v2";
const RERANKER: &str = "--reranker=hf://cross-encoder/ms-marco-MiniLM-L6-v2";
const SYSTEMS: [(&str, &[&str]); 7] = [
    ("`recency`", &["recency"]),
    ("`bm25`", &["bm25"]),
    ("`hybrid`", &["hybrid"]),
    ("`hybrid`, embedder", &["hybrid", EMBEDDER]),
    ("`hybrid`, reranker", &["hybrid", RERANKER]),
    ("`hybrid`, both", &["hybrid", EMBEDDER, RERANKER]),
    ("mem0, embedder", &["examples/mem0", "--option=extract=false", "--option=top_k=10", EMBEDDER]),
];

struct Column {
    title: &'static str,
    metric: &'static str,
    /// Under `LONGARC_DATA`.
    data: Option<&'static str>,
    flags: &'static [&'static str],
}

const LOCOMO: Column = Column {
    title: "LoCoMo",
    metric: "evidence_recall_at_10",
    data: Some("locomo/locomo10.json"),
    flags: &[],
};
const HELD_OUT: &[&str] = &[
    "--scenario=conv-42",
    "--scenario=conv-43",
    "--scenario=conv-44",
    "--scenario=conv-47",
    "--scenario=conv-48",
    "--scenario=conv-49",
    "--scenario=conv-50",
];
/// The first is also timed.
const COLUMNS: [Column; 5] = [
    LOCOMO,
    Column { title: "LoCoMo, held out", flags: HELD_OUT, ..LOCOMO },
    Column { title: "LongMemEval S", data: Some("longmemeval/lme_jsons"), ..LOCOMO },
    Column { title: "BEAM 100K", data: Some("beam/chats/100K"), ..LOCOMO },
    Column { title: "LongArc", metric: "citation_recall", data: None, flags: &["--track=text"] },
];

pub fn run() -> Result<()> {
    let data = std::env::var_os("LONGARC_DATA").context("set LONGARC_DATA to the public data")?;
    let (data, scratch) = (std::path::absolute(data)?, tempfile::tempdir()?);
    let runner = Runner { data, out: scratch.path().join("out"), tools: tools::python::provide()? };
    let shared = scratch.path().join("shared.sqlite");

    println!("| System | {} | Time on LoCoMo |", COLUMNS.map(|it| it.title).join(" | "));
    println!("|---|{}", "--:|".repeat(COLUMNS.len() + 1));
    for (number, (name, system)) in SYSTEMS.into_iter().enumerate() {
        // This builds, compiles and downloads what the timed run needs.
        runner.run(system, &Column { flags: &["--limit=1"], ..COLUMNS[4] }, &shared)?;
        let own = scratch.path().join(format!("{number}.sqlite"));
        let run = |column: &Column| {
            runner.run(system, column, if column.data == LOCOMO.data { &own } else { &shared })
        };
        let runs = COLUMNS.iter().map(run).collect::<Result<Vec<_>>>()?;
        let cells = runs.iter().zip(&COLUMNS).map(|(run, column)| cell(run, column.metric));
        let cells = cells.collect::<Result<Vec<_>>>()?.join(" | ");
        let seconds = runs[0]["host"]["seconds"].as_f64().context("a run has no time")?;
        println!("| {name} | {cells} | {seconds:.*} s |", usize::from(seconds < 10.0));
    }
    Ok(())
}

struct Runner {
    data: PathBuf,
    out: PathBuf,
    tools: tools::Environment,
}

impl Runner {
    fn run(&self, system: &[&str], column: &Column, recording: &Path) -> Result<Value> {
        let mut command = host();
        command.envs(self.tools.clone()).args(["run", "--json"]).args(system).args(column.flags);
        command.arg("--out").arg(&self.out).arg("--recording").arg(recording);
        if let Some(file) = column.data {
            command.arg("--data").arg(self.data.join(file));
        }
        let run = serde_json::from_str(&command.read()?)?;
        std::fs::remove_dir_all(&self.out)?;
        Ok(run)
    }
}

fn cell(run: &Value, metric: &str) -> Result<String> {
    ensure!(run["counts"]["failed"] == 0, "{} queries failed", run["counts"]["failed"]);
    let interval = &run["intervals"]["metrics"][metric];
    let figures = [&run["metrics"][metric], &interval["low"], &interval["high"]];
    let [Some(value), Some(low), Some(high)] = figures.map(|it| Some(it.as_f64()? * 100.0)) else {
        anyhow::bail!("a run has no {metric}");
    };
    Ok(format!("{value:.1} ({low:.0}–{high:.0})"))
}
