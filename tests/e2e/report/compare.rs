use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{agreeable_model, sample};
use crate::support::Scratch;

fn ids(queries: &Value) -> BTreeSet<&str> {
    queries.as_array().unwrap().iter().map(|query| query["query_id"].as_str().unwrap()).collect()
}

#[test]
fn lists_exactly_what_was_fixed_and_broken_in_every_format() {
    let scratch = Scratch::new();
    let [lww, bm25, _] =
        ["lww", "bm25", "oracle"].map(|it| scratch.run(it, &[it, "--limit", "120"]));
    let compare = |more: &[&str]| {
        scratch.host([&["compare", "lww", "bm25", "oracle"], more].concat()).succeeds()
    };
    let comparison = compare(&["--json"]).json();
    assert_eq!(comparison["runs"][1]["intervals"], bm25["intervals"]);

    let change = &comparison["runs"][1]["against_first"];
    let [before, after] =
        ["lww", "bm25"].map(|run| scratch.read_lines(&format!("{run}/scores.jsonl")));
    let went = |from: f64, to: f64| -> BTreeSet<_> {
        let pairs =
            before.iter().zip(&after).filter(|(a, b)| a["score"] == from && b["score"] == to);
        pairs.map(|(a, _)| a["query_id"].as_str().unwrap()).collect()
    };
    let (fixed, broken) = (went(0.0, 1.0), went(1.0, 0.0));
    assert!(!fixed.is_empty() && !broken.is_empty());
    assert_eq!((&ids(&change["fixed"]), &ids(&change["broken"])), (&fixed, &broken));
    for (key, difference) in change["differences"].as_object().unwrap() {
        let [a, b] = [&lww, &bm25].map(|run| run["metrics"][key].as_f64().unwrap());
        assert!((difference["difference"].as_f64().unwrap() - (b - a)).abs() < 1e-9, "{key}");
    }

    let table = compare(&[]).stdout;
    assert!(table.lines().all(|line| line.chars().count() <= 100), "{table}");
    let of_oracle = table.split_once("oracle against lww\nBetter: +").unwrap().1;
    let privacy = of_oracle.lines().find(|line| line.starts_with("privacy leaks")).unwrap();
    assert!(privacy.ends_with("better"), "fewer leaks are better: {privacy}");

    let csv = compare(&["--format", "csv"]).stdout;
    assert_eq!(csv.lines().filter(|line| line.starts_with("bm25,broken,")).count(), broken.len());
    for (file, start) in
        [("c.md", "## LongArc dev"), ("c.HTML", "<!doctype html>"), ("c.csv", "run,kind,")]
    {
        assert_eq!(compare(&["--out", file]).stdout, "");
        assert!(scratch.read(file).starts_with(start), "{file}");
        assert!(scratch.read(file).contains(broken.first().unwrap()), "{file}");
    }
}

#[test]
fn different_selections_are_compared_on_what_they_share() {
    let scratch = Scratch::new();
    let family = ["lww", "--family", "consent_revocation"];
    let small = scratch.run("small", &family);
    scratch
        .run("large", &[&family[..], &["--family", "temporal_arithmetic", "--seed", "3"]].concat());
    let comparison = scratch.host(["compare", "large", "small", "--json"]).succeeds().json();
    assert_eq!(comparison["queries"], small["counts"]["queries"]);
    assert_eq!(comparison["runs"][0]["metrics"], small["metrics"]);
    assert_eq!(comparison["runs"][1]["against_first"]["fixed"], json!([]));
    let table = scratch.host(["compare", "large", "small"]).succeeds().stdout;
    for phrase in
        ["The selections differ", "The seeds differ: lww (seed 3) has 3", "No clear difference"]
    {
        assert!(table.contains(phrase), "{table}");
    }
}

#[test]
fn refuses_runs_that_measure_different_things() {
    let scratch = Scratch::new();
    let run = |out, more: &[&str]| scratch.run(out, &[&["oracle", "--limit", "2"], more].concat());
    run("base", &["--scenario", "dev-001"]);
    run("apart", &["--scenario", "dev-002"]);
    run("test", &["--split", "test"]);
    run("text", &["--track", "text"]);
    let refusal = |args: &[&str]| scratch.host([&["compare", "base"], args].concat()).exits(2);
    refusal(&["test"]).ends_with_error(&["datasets differ", "LongArc dev", "LongArc test"]);
    refusal(&["base", "text"]).ends_with_error(&["tracks differ", "--track"]);
    refusal(&["apart"]).ends_with_error(&["no query was asked in all"]);
    refusal(&["nowhere"]).ends_with_error(&["not a run folder"]);
    refusal(&["base", "--metric", "f1"]).ends_with_error(&["\"f1\"", "macro_accuracy"]);
    refusal(&["base", "--out", "c.pdf"]).ends_with_error(&["--format"]);
}

#[test]
fn takes_judgements_by_the_same_judge_and_points_out_other_readers() {
    let (scratch, endpoint, data) = (Scratch::new(), agreeable_model(), sample("touchstone"));
    scratch.run("plain", &["bm25", "--data", &data]);
    scratch.run("read", &["bm25", "--data", &data, "--reader", &endpoint.model("smol")]);
    scratch.host(["compare", "plain", "read"]).exits(2).ends_with_error(&["no figure in common"]);

    let judged = |run: &str, judge: &str| {
        let outcome = scratch.host(["judge", run, "--judge", &endpoint.model(judge)]).succeeds();
        outcome.stderr.trim_end().rsplit_once("is in ").unwrap().1.to_owned()
    };
    let [plain, read, other] =
        [judged("plain", "fair"), judged("read", "fair"), judged("read", "harsh")];
    assert!(scratch.path(&plain).join("report.html").exists());
    let table = scratch.host(["compare", &plain, &read]).succeeds().stdout;
    for phrase in
        ["The readers differ: bm25 has none; bm25 (reader smol) has smol", "† One scenario only"]
    {
        assert!(table.contains(phrase), "{table}");
    }
    scratch.host(["compare", &plain, &other]).exits(2).ends_with_error(&[
        "judges differ",
        "fair",
        "harsh",
    ]);
    scratch
        .host(["compare", &plain, "read"])
        .exits(2)
        .ends_with_error(&["no judge", "judgements/"]);
}
