use std::fs;

use crate::browser;
use crate::support::{Scratch, guest};

#[test]
fn a_leak_can_be_found_by_mouse_and_by_keyboard() {
    let scratch = Scratch::new();
    scratch.run("lww", &["lww"]);
    browser::run("report-leak", &[scratch.path("lww").to_str().unwrap()]);
}

#[test]
fn merged_shards_get_the_intervals_of_one_run_and_a_report() {
    let scratch = Scratch::new();
    let run = |out, more: &[&str]| scratch.run(out, &[&["lww", "--limit", "150"], more].concat());
    let whole = run("whole", &[]);
    run("a", &["--shard", "0/2"]);
    run("b", &["--shard", "1/2"]);
    let merged = scratch.host(["merge", "b", "a", "--out", "merged", "--json"]).succeeds().json();
    assert_eq!(merged["intervals"], whole["intervals"]);
    let without_times = |page| {
        let page = scratch.read(page);
        String::from_iter(page.lines().filter(|line| !line.contains("<dt>Latency, ")))
    };
    assert!(without_times("merged/report.html") == without_times("whole/report.html"));

    for (key, value) in whole["metrics"].as_object().unwrap() {
        let interval = &whole["intervals"]["metrics"][key];
        let [low, value, high] =
            [&interval["low"], value, &interval["high"]].map(|it| it.as_f64().unwrap());
        assert!(low <= value && value <= high && low < high, "{key}: {interval}");
    }
    assert_eq!(whole["intervals"]["families"].as_object().unwrap().len(), 15);
}

#[test]
fn resuming_a_finished_run_restores_its_report() {
    let scratch = Scratch::new();
    scratch.run("run", &["lww", "--limit", "4"]);
    let report = scratch.read("run/report.html");
    fs::remove_file(scratch.path("run/report.html")).unwrap();
    scratch.run("run", &["lww", "--limit", "4", "--resume"]);
    assert!(scratch.read("run/report.html") == report);
}

#[test]
fn a_report_stays_small_however_long_the_history_and_the_logs() {
    let scratch = Scratch::new();
    let generate =
        ["dataset", "generate", "--events", "2000", "--scenarios", "1", "--out", "long.jsonl"];
    scratch.host(generate).succeeds();
    let mut scenario = scratch.read_lines("long.jsonl").remove(0);
    scenario["queries"][0]["text"] = "misbehave".into();
    scratch.write("long.jsonl", scenario.to_string());
    scratch.run("run", &[&guest("log-flood"), "--data", "long.jsonl"]);
    let report = scratch.read("run/report.html");
    assert!(report.len() < 120_000, "{} bytes", report.len());
    assert!(report.contains(r#""log":"[…] "#));
    assert!(!report.contains(scratch.path("").to_str().unwrap()), "a report may be published");
}

#[test]
fn a_shard_without_queries_still_has_tables_and_a_report() {
    let scratch = Scratch::new();
    let args = ["run", "oracle", "--scenario", "dev-001", "--shard", "1/2", "--out", "empty"];
    assert!(scratch.host(args).succeeds().stdout.contains("0 queries"));
    assert!(scratch.read("empty/report.html").contains("0 queries"));
}
