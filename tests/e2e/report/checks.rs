use std::process::Stdio;

use longarc_report::Requirement;
use longarc_runs::RunFolder;

use super::sample;
use crate::support::{Scratch, guest};

const GATE: [&str; 4] =
    ["--require", "macro_accuracy>=0.9", "--require", "privacy_violation_rate<=0"];

#[test]
fn the_exit_code_says_whether_every_condition_holds() {
    let scratch = Scratch::new();
    let run = |adapter| {
        let junit = format!("{adapter}/ci/junit.xml");
        let args = ["run", adapter, "--limit", "45", "--json", "--out", adapter, "--junit", &junit];
        (scratch.host([&args[..], &GATE].concat()), scratch.read(&junit))
    };
    let (passed, junit) = run("oracle");
    assert!(passed.succeeds().stderr.contains("passed: macro_accuracy>=0.9 (it is 1)"));
    assert_eq!((junit.matches("<testcase ").count(), junit.matches("<failure ").count()), (47, 0));

    let (failed, junit) = run("lww");
    let failed = failed.exits(1);
    assert_eq!(failed.stderr.matches("FAILED: ").count(), 2, "{}", failed.stderr);
    let wrong = 45 - failed.json()["totals"]["macro_accuracy"]["sum"].as_f64().unwrap() as usize;
    assert_eq!(junit.matches("<failure ").count(), 2 + wrong);
    assert!(junit.contains(&format!(r#"tests="45" failures="{wrong}" errors="0""#)), "{junit}");
}

#[test]
fn a_closed_pipe_does_not_hide_a_failure() {
    let scratch = Scratch::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = scratch.command([&["run", "lww", "--limit", "15"][..], &GATE].concat());
    assert_eq!(command.stdout(writer).stderr(Stdio::null()).status().unwrap().code(), Some(1));
}

#[test]
fn a_metric_that_no_query_counts_towards_fails() {
    let args =
        ["run", "oracle", "--family", "temporal_arithmetic", "--require", "consent_compliance>=0"];
    let outcome = Scratch::new().host(args).exits(1);
    assert!(outcome.stderr.contains("no query of this run counts"), "{}", outcome.stderr);
}

#[test]
fn queries_without_a_prediction_are_errors_and_unjudged_ones_are_skipped() {
    let scratch = Scratch::new();
    scratch.run("trapped", &[&guest("fails-to-ingest"), "--limit", "2", "--junit", "trapped.xml"]);
    assert!(
        scratch.read("trapped.xml").contains(r#"tests="2" failures="0" errors="2" skipped="0""#)
    );
    scratch.run("unjudged", &["bm25", "--data", &sample("touchstone"), "--junit", "unjudged.xml"]);
    assert!(scratch.read("unjudged.xml").contains(r#"failures="0" errors="0" skipped="2""#));
}

#[test]
fn impossible_conditions_are_refused_before_the_run() {
    let (scratch, locomo) = (Scratch::new(), sample("locomo.json"));
    let run = |args: &[&str]| scratch.host([&["run", "bm25"], args].concat()).exits(2);
    run(&["--require", "acuracy>=1"]).ends_with_error(&["\"acuracy\"", "macro_accuracy"]);
    run(&["--require", "f1>=0.1"]).ends_with_error(&["LongArc has no metric"]);
    run(&["--data", &locomo, "--require", "judge_accuracy>0"])
        .ends_with_error(&["needs a --judge"]);
    run(&["--data", &locomo, "--require", "f1_without_errata>0"]).ends_with_error(&["--errata"]);
    run(&["--junit", "."]).ends_with_error(&["is a folder"]);
    // What a shell leaves of a condition that was not quoted.
    assert!(run(&["--require", "macro_accuracy"]).stderr.contains("in quotes"));
    assert!(run(&["--require", "macro_accuracy>=90"]).stderr.contains("90%"));
    assert!(!scratch.path("runs").exists());
}

#[test]
fn every_metric_that_a_run_has_can_be_required() {
    let (scratch, endpoint) = (Scratch::new(), super::agreeable_model());
    let [one, two, errata] = [endpoint.model("one"), endpoint.model("two"), sample("errata.json")];
    let mut runs = vec![vec!["--limit".to_owned(), "120".to_owned()]];
    for name in ["locomo.json", "longmemeval.json", "beam", "touchstone"] {
        let errata = if name == "locomo.json" { &["--errata", &errata][..] } else { &[] };
        let data = sample(name);
        let args = [&["--data", &data, "--judge", &one, "--judge", &two], errata].concat();
        runs.push(args.into_iter().map(str::to_owned).collect());
    }
    for (number, args) in runs.iter().enumerate() {
        let args: Vec<_> = ["bm25"].into_iter().chain(args.iter().map(String::as_str)).collect();
        scratch.run(&number.to_string(), &args);
        let record = RunFolder::open(&scratch.path(&number.to_string())).unwrap().record;
        for key in record.summary.metrics.keys() {
            let requirement: Requirement = format!("{key}>=0").parse().unwrap();
            requirement
                .check_possible(record.inputs.dataset.benchmark, &record.inputs.settings)
                .unwrap();
        }
    }
}
