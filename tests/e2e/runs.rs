//! Runs and their folders.

mod audit;
mod bundles;
mod durability;
mod selection;
mod shards;
mod verify;

use serde_json::json;

use crate::support::Scratch;

#[test]
fn a_run_folder_has_the_promised_files_and_keys() {
    let scratch = Scratch::new();
    let printed = scratch.run("out", &["lww", "--limit", "30"]);
    assert_eq!(printed, scratch.read_json("out/run.json"));
    assert!(!scratch.path("out/journal.jsonl").exists());
    let committed = crate::support::repository().join("guest-adapters/baselines/built/lww.wasm");
    assert_eq!(
        std::fs::read(scratch.path("out/adapter.wasm")).unwrap(),
        std::fs::read(committed).unwrap()
    );

    assert_eq!((&printed["format"], &printed["adapter"]["name"]), (&json!(1), &json!("lww")));
    assert_eq!(
        (&printed["counts"]["queries"], &printed["counts"]["failed"]),
        (&json!(30), &json!(0))
    );
    for pointer in ["/adapter/hash", "/dataset/hash", "/digest", "/scores_digest"] {
        assert_eq!(printed.pointer(pointer).unwrap().as_str().unwrap().len(), 64, "{pointer}");
    }
    let keys = [
        (
            "predictions",
            "query_id scenario_id status answer action_taken abstained cited_event_ids",
        ),
        ("predictions", "context extras error fuel log"),
        ("scores", "query_id question gold score violations why"),
    ];
    for (file, keys) in keys {
        let lines = scratch.read_lines(&format!("out/{file}.jsonl"));
        assert_eq!(lines.len(), 30);
        for key in keys.split(' ') {
            assert!(lines.iter().all(|line| line.get(key).is_some()), "{file} lacks {key}");
        }
    }
}

#[test]
fn results_go_to_stdout_and_each_run_gets_a_new_folder() {
    let scratch = Scratch::new();
    for number in 1..=2 {
        let outcome = scratch.host(["run", "sqlite", "--limit", "15"]).succeeds();
        assert!(outcome.stdout.contains("safe_proactivity") && outcome.stdout.contains("100.0%"));
        assert!(
            outcome.stderr.contains("Running sqlite on LongArc dev: 15 scenarios"),
            "{outcome:?}"
        );
        assert!(scratch.path(&format!("runs/sqlite-longarc-dev-{number}/run.json")).exists());
    }
}

#[test]
fn the_oracle_is_labelled_as_a_check_of_the_scorer() {
    let scratch = Scratch::new();
    let outcome = scratch.host(["run", "oracle", "--out", "out"]).succeeds();
    assert!(outcome.stdout.contains("a check of the scorer, not an adapter"));
    let record = scratch.read_json("out/run.json");
    assert_eq!(
        (&record["unverified"], &record["metrics"]["macro_accuracy"]),
        (&json!(true), &json!(1.0))
    );
}

#[test]
fn nothing_is_overwritten() {
    let scratch = Scratch::new();
    scratch.run("done", &["lww", "--limit", "1"]);
    scratch.write("mine/scores.jsonl", "precious");
    scratch.host(["run", "lww", "--out", "done"]).is_bad_input(&["holds a finished run"]);
    for resume in [&[][..], &["--resume"]] {
        let outcome = scratch.host([&["run", "lww", "--out", "mine"], resume].concat());
        outcome.is_bad_input(&["holds other files"]);
    }
    scratch.host(["run", "lww", "--out", "mine/scores.jsonl"]).is_bad_input(&["another --out"]);
    assert_eq!(scratch.read("mine/scores.jsonl"), "precious");
}

#[test]
fn completions_name_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Scratch::new().host(["completions", shell]).succeeds().stdout;
        assert!(script.contains("longarc-host") && script.contains("isolation"), "{shell}");
    }
}
