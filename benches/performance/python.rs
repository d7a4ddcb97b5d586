//! A typical user's adapter: BM25 in plain Python.

use std::fs;

use anyhow::Result;
use longarc_benchmarks::Dataset;
use serde_json::{Value, json};

use crate::bench::Bench;
use crate::figure::{Figure, Target};
use crate::peers::LOCOMO;

const COMPONENT: &str = "python.wasm";

fn build(bench: &Bench) -> Result<()> {
    if !bench.path(COMPONENT).exists() {
        bench.time(&mut bench.host(&["new", "--lang", "python", "python-bm25"]))?;
        fs::copy(bench.source("python-bm25/adapter.py"), bench.path("python-bm25/adapter.py"))?;
        bench.time(&mut bench.host(&["build", "python-bm25", "-o", COMPONENT]))?;
    }
    Ok(())
}

pub fn jobs(bench: &Bench) -> Result<Vec<Figure>> {
    build(bench)?;
    let data = bench.public_data(LOCOMO)?;
    let commands = ["1", "2"].map(|jobs| bench.run(&[COMPONENT, "--data", &data, "--jobs", jobs]));
    let seconds = bench.side_by_side(commands, 5)?.map(|reading| reading.seconds);
    let work = "`--jobs 1` / `--jobs 2`, BM25 in Python, on LoCoMo";
    Ok(vec![Figure::ratio(work, seconds, "s", Target::AtLeast(1.7))])
}

pub fn edit(bench: &Bench) -> Result<Vec<Figure>> {
    bench.time(&mut bench.host(&["new", "--lang", "python", "edited"]))?;
    let source = bench.path("edited/adapter.py");
    let mut slowest: f64 = 0.0;
    for round in 0..5 {
        fs::write(&source, fs::read_to_string(&source)? + &format!("EDIT = {round}\n"))?;
        let answered = bench.time(&mut bench.run(&["edited", "--native", "--limit", "1"]))?;
        slowest = slowest.max(answered.seconds);
    }
    Ok(vec![Figure {
        work: "from an edit of a new Python project to its first answer, with `--native`"
            .to_owned(),
        measured: "the slowest of 5".to_owned(),
        result: slowest,
        unit: " s",
        target: Target::AtMost(2.0),
    }])
}

/// The histories are BEAM's messages, over and over.
pub fn history(bench: &Bench) -> Result<Vec<Figure>> {
    build(bench)?;
    let mut texts = Vec::new();
    for scenario in Dataset::open(bench.public_data("beam/chats/100K")?.as_ref())?.scenarios()? {
        texts.extend(scenario?.events.into_iter().map(|event| event.text));
    }
    let files = [("long.json", 45_000_000), ("short.json", 4_500_000)];
    for (file, most_bytes) in files {
        let mut bytes = 0;
        let texts = texts.iter().cycle().take_while(|text| {
            bytes += text.len();
            bytes <= most_bytes
        });
        let events =
            Value::from_iter(texts.map(|text| json!({"known_at": "2024-01-01", "text": text})));
        let queries = [json!({"text": "When is the deadline?", "gold": {"abstained": true}})];
        fs::write(bench.path(file), json!({"events": events, "queries": queries}).to_string())?;
    }
    let commands = files.map(|(file, _)| bench.run(&[COMPONENT, "--data", file]));
    let seconds = bench.side_by_side(commands, 3)?.map(|reading| reading.seconds);
    let work = "a history of 45 MB / one of 4.5 MB, BM25 in Python";
    Ok(vec![Figure::ratio(work, seconds, "s", Target::AtMost(13.0))])
}
