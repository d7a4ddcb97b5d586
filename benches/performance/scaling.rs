//! The host against itself.

use std::fs;

use anyhow::{Context, Result};
use longarc_benchmarks::Dataset;
use serde_json::{Value, json};

use crate::bench::{Bench, Reading};
use crate::figure::{Figure, Target};
use crate::peers::LOCOMO;

pub fn fork_against_replay(bench: &Bench) -> Result<Vec<Figure>> {
    let mut conversations = Dataset::open(bench.public_data(LOCOMO)?.as_ref())?.scenarios()?;
    let is_large = |found: &longarc_benchmarks::Scenario| {
        found.events.len() >= 600 && found.questions.len() >= 200
    };
    let source = conversations
        .find(|found| found.as_ref().is_ok_and(is_large))
        .context("none is large enough")??;
    let events = source.events[..600].iter().map(
        |event| json!({"known_at": event.known_at, "speaker": event.speaker, "text": event.text}),
    );
    let queries = source.questions[..200]
        .iter()
        .map(|question| json!({"text": question.query.text, "gold": {"answer": "unknown"}}));
    let scenario =
        json!({"events": Value::from_iter(events), "queries": Value::from_iter(queries)});
    fs::write(bench.path("600.json"), scenario.to_string())?;

    let commands = ["replay", "fork"]
        .map(|mode| bench.run(&["bm25", "--data", "600.json", "--isolation", mode]));
    let seconds = bench.side_by_side(commands, 25)?.map(|reading| reading.seconds);
    let work = "replay / fork, `bm25`, 200 queries after 600 events";
    Ok(vec![Figure::ratio(work, seconds, "s", Target::None)])
}

pub fn events(bench: &Bench) -> Result<Vec<Figure>> {
    let sizes = ["1000000", "100000"];
    let readings =
        on_generated(bench, "bm25", sizes.map(|size| ["--scenarios", "1", "--events", size]))?;
    let mut instances_mib = [0.0; 2];
    for (size, mib) in sizes.iter().zip(&mut instances_mib) {
        bench.time(&mut bench.run(&["bm25", "--data", &format!("{size}.jsonl")]))?;
        let record: Value = serde_json::from_slice(&fs::read(bench.path("out/run.json"))?)?;
        *mib = record["peak_memory_bytes"].as_f64().context("no peak memory")? / f64::from(1 << 20);
    }
    let work = "a scenario of 1,000,000 events / one of 100,000, `bm25`";
    let mut figures = growth(work, readings, 12.0);
    figures.push(Figure::ratio(
        "the same, the adapter's memory",
        instances_mib,
        "MiB",
        Target::AtMost(12.0),
    ));
    Ok(figures)
}

pub fn scenarios(bench: &Bench) -> Result<Vec<Figure>> {
    let readings = on_generated(
        bench,
        "lww",
        ["3000", "300"].map(|size| ["--seed", "1", "--scenarios", size]),
    )?;
    Ok(growth("3,000 scenarios / 300, `lww`", readings, 2.0))
}

/// Each dataset is named after its last flag.
fn on_generated(bench: &Bench, adapter: &str, flags: [[&str; 4]; 2]) -> Result<[Reading; 2]> {
    let files = flags.map(|flags| format!("{}.jsonl", flags[3]));
    for (flags, file) in flags.iter().zip(&files) {
        bench.time(bench.host(&["dataset", "generate", "--out", file]).args(flags))?;
    }
    bench.side_by_side(files.map(|file| bench.run(&[adapter, "--data", &file])), 5)
}

fn growth(work: &str, readings: [Reading; 2], memory: f64) -> Vec<Figure> {
    let (seconds, mib) = (readings.map(|each| each.seconds), readings.map(|each| each.memory_mib));
    vec![
        Figure::ratio(work, seconds, "s", Target::AtMost(13.0)),
        Figure::ratio("the same, the coordinator's memory", mib, "MiB", Target::AtMost(memory)),
    ]
}

pub fn endless_loop(bench: &Bench) -> Result<Vec<Figure>> {
    let events = [json!({"known_at": "2024-01-01", "text": "Hello."})];
    let queries = [json!({"text": "misbehave", "gold": {"abstained": true}})];
    fs::write(bench.path("cue.json"), json!({"events": events, "queries": queries}).to_string())?;
    let adapter = concat!(env!("CARGO_MANIFEST_DIR"), "/target/guests/endless-loop.wasm");
    Ok(vec![Figure {
        work: "an endless loop, under the default fuel".to_owned(),
        measured: "one query".to_owned(),
        result: bench.time(&mut bench.run(&[adapter, "--data", "cue.json"]))?.seconds,
        unit: " s",
        target: Target::AtMost(10.0),
    }])
}
