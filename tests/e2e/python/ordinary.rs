//! Files, threads, the environment, and finding out where fuel goes.

use std::process::Command;

use serde_json::json;

use super::{PROBE, predict, returned};
use crate::support::{Outcome, Scratch, repository};

#[test]
fn files_and_databases_behave_as_on_a_real_file_system() {
    for check in ["files", "databases"] {
        let script = format!(
            "import json, probing.ordinary as it; print(json.dumps(it.{check}(None, None)))"
        );
        let mut python = Command::new("python3");
        python.args(["-B", "-c", &script]).current_dir(repository().join("tests/e2e/python/probe"));
        python.env("PYTHONPATH", repository().join("guest-adapters/sdk/python"));
        let native = Outcome::of(&mut python).succeeds().json();
        assert_eq!(returned(&predict(&format!("ordinary.{check}"), &[])), native);
    }
}

#[test]
fn a_query_sees_the_files_of_its_history_and_not_those_of_another_query() {
    let scratch = Scratch::new();
    scratch.run(
        "out",
        &[&PROBE.component, "--scenario", "dev-001", "--option", "check=ordinary.diary"],
    );
    let seen: Vec<_> = scratch.read_lines("out/predictions.jsonl").iter().map(returned).collect();
    assert_eq!(seen, vec![json!([1, "asked"]); 4]);
}

#[test]
fn threads_run_inline_in_a_fixed_order() {
    assert_eq!(
        returned(&predict("ordinary.threads", &[])),
        json!(["plain", "main", "queued", "pool", 1, 2, "ValueError", 3, false, false])
    );
    let error = predict("ordinary.deadlock", &[])["error"].to_string();
    assert!(error.contains("DeadlockError: this would wait for ever"), "{error}");
}

#[test]
fn the_environment_is_as_the_top_level_left_it() {
    let environment = returned(&predict("ordinary.environment", &[]));
    let names: Vec<_> = environment.as_object().unwrap().keys().collect();
    assert_eq!(
        names,
        [
            "HOME",
            "LONGARC_NAMESPACE",
            "LONGARC_SCRATCH",
            "OPENAI_API_KEY",
            "PROBE_TELEMETRY",
            "TMPDIR"
        ]
    );
    assert_eq!(environment["PROBE_TELEMETRY"], "off");
}

#[test]
fn a_lazy_import_is_not_compiled_in_a_run() {
    // Compiling tarfile takes over 300 million.
    let prediction = predict("ordinary.lazy_import", &["--fuel", "100000000"]);
    assert_eq!(returned(&prediction), "tarfile");
}

#[test]
fn running_out_of_fuel_names_the_line_and_the_query() {
    let source = repository().join("tests/e2e/python/probe/probing/ordinary.py");
    let source = std::fs::read_to_string(source).unwrap();
    let line = |text| 1 + source.lines().position(|line| line.contains(text)).unwrap();
    let in_the_loop =
        ["while total", "total += 1"].map(|it| format!("probing/ordinary.py:{}", line(it)));

    let error = predict("ordinary.spins", &["--fuel", "50000000"])["error"].clone();
    let lines: Vec<_> = error.as_str().unwrap().lines().collect();
    let place = lines[0].split_once("(--fuel) at ").unwrap().1;
    assert!(in_the_loop.iter().any(|it| it == place), "{error}");
    assert_eq!(lines[1], format!("  at zählen ({place})"));
    assert_eq!(lines[3], format!("  at spins (probing/ordinary.py:{})", line("key=lambda")));
    assert!(lines.len() == 5 && lines[4].starts_with("  at Probe.predict (memory.py:"), "{error}");

    let args =
        ["run", &PROBE.component, "--option", "check=ordinary.spins", "--fuel", "50000000", "-j1"];
    let stopped = Scratch::new().host(args).exits(3);
    stopped.ends_with_error(&["The first was dev-001-q", "at probing/ordinary.py:"]);
}

#[test]
fn a_profile_counts_fuel() {
    let prediction = predict("ordinary.profiled", &[]);
    let log = prediction["log"].as_str().unwrap();
    let total_of = |function| {
        let row = log.lines().find(|row| row.contains(function)).unwrap_or_else(|| panic!("{log}"));
        row.split_whitespace().next().unwrap().replace(',', "").parse::<f64>().unwrap()
    };
    let share = total_of("zählen (probing/ordinary.py:") / prediction["fuel"].as_f64().unwrap();
    assert!(log.starts_with("     total fuel") && (0.7..1.0).contains(&share), "{share}\n{log}");
    assert!(total_of("builtins.sum") < total_of("zählen") / 5.0, "{log}");
}
