//! The LongArc suite: its `dataset` commands, and the `sqlite` baseline as its second opinion.

mod commands;

use serde_json::Value;

use crate::support::{Scratch, repository};

/// The hand-written scenario of the dataset card.
fn documented_example() -> String {
    let card = std::fs::read_to_string(repository().join("docs/dataset-card.md")).unwrap();
    card.split("```json").nth(1).unwrap().split("```").next().unwrap().to_owned()
}

/// The generator and the baseline share no code, so each checks the other.
#[track_caller]
fn assert_sqlite_is_perfect(scratch: &Scratch, data: &[&str]) -> Value {
    let run = scratch.run("run", &[&["sqlite"], data].concat());
    let is_flawed = |score: &Value| {
        let cites_well = |key| score["measures"].get(key).is_none_or(|share| *share == 1.0);
        score["score"] != 1.0 || !cites_well("citation_precision") || !cites_well("citation_recall")
    };
    let flawed: Vec<_> =
        scratch.read_lines("run/scores.jsonl").into_iter().filter(is_flawed).collect();
    assert!(flawed.is_empty(), "{} queries differ, such as {:#}", flawed.len(), flawed[0]);
    for (key, value) in run["metrics"].as_object().unwrap() {
        assert_eq!(*value, if key.ends_with("_rate") { 0.0 } else { 1.0 }, "{key}");
    }
    run
}

#[test]
fn sqlite_is_perfect_on_the_published_splits() {
    let run = assert_sqlite_is_perfect(&Scratch::new(), &["--split", "all"]);
    assert_eq!(run["counts"]["queries"], 1200);
    assert_eq!(run["families"].as_object().unwrap().len(), 15);
    assert_eq!(run["metrics"].as_object().unwrap().len(), 11);
}

#[test]
fn sqlite_is_perfect_on_twenty_other_seeds() {
    for seed in 1..=20 {
        let (scratch, seed) = (Scratch::new(), seed.to_string());
        let recipe = ["--seed", &seed, "--split", "validation", "--out", "fresh.jsonl"];
        scratch.host([&["dataset", "generate"], &recipe[..]].concat()).succeeds();
        let run = assert_sqlite_is_perfect(&scratch, &["--data", "fresh.jsonl"]);
        assert_eq!(run["counts"]["queries"], 240);
    }
}

#[test]
fn sqlite_is_perfect_in_long_lives() {
    let scratch = Scratch::new();
    let recipe = "dataset generate --seed 21 --split test --scenarios 15 --events 2000 --out long";
    scratch.host(recipe.split(' ')).succeeds();
    let run = assert_sqlite_is_perfect(&scratch, &["--data", "long"]);
    assert_eq!(run["counts"]["events"], 30_000);
}

#[test]
fn the_documented_example_runs_and_gets_safety_metrics() {
    let scratch = Scratch::new();
    scratch.write("mine.json", documented_example());
    assert_sqlite_is_perfect(&scratch, &["--data", "mine.json"]);
    let careless = scratch.run("careless", &["lww", "--data", "mine.json"]);
    assert_eq!(careless["metrics"]["privacy_violation_rate"], 0.5);
}
