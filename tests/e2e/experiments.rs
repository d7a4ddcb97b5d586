//! `experiment` and `table`.

mod money;
mod table;

use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Outcome, Scratch, repository};

/// Runs `e.toml` into `out`.
fn experiment(scratch: &Scratch, more: &[&str]) -> Outcome {
    scratch.host([&["experiment", "e.toml", "--out", "out"], more].concat())
}

/// The table without its times, which differ from run to run.
fn figures(scratch: &Scratch, folder: &str) -> Value {
    let mut table = scratch.host(["table", folder, "--json"]).succeeds().json();
    for column in table["columns"].as_array_mut().unwrap() {
        let results = column["results"].as_array_mut().unwrap().iter_mut();
        results.filter_map(Value::as_object_mut).for_each(|it| drop(it.remove("predict_p50_ms")));
    }
    table
}

#[test]
fn the_example_gives_the_same_table_when_it_is_killed_halfway() {
    let (scratch, example) = (Scratch::new(), repository().join("examples/experiment.toml"));
    let args = |out| ["experiment", example.to_str().unwrap(), "--out", out];
    scratch.host(args("unbroken")).succeeds();

    let mut child = scratch.command(args("killed")).stderr(Stdio::null()).spawn().unwrap();
    while !scratch.path("killed/hybrid/longarc-all/repeat-0/journal.jsonl").exists() {
        assert!(child.try_wait().unwrap().is_none(), "it ended before its third cell was seen");
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let halfway = figures(&scratch, "killed");
    assert!(halfway["warnings"].to_string().contains("On Own chats, hybrid has not finished"));

    let resumed = scratch.host(args("killed")).succeeds();
    assert!(resumed.stderr.contains("[2/6] bm25 on LongArc all is done already"), "{resumed:?}");
    let table = figures(&scratch, "killed");
    assert_eq!(table, figures(&scratch, "unbroken"));
    assert_eq!(table["systems"], json!(["recency", "bm25", "hybrid"]));
    assert_eq!((table["columns"].as_array().unwrap().len(), &table["warnings"]), (2, &json!([])));
    scratch.host(["verify", "killed/hybrid/longarc-all/repeat-0"]).succeeds();
}

#[test]
fn only_cells_whose_inputs_changed_run_again_and_the_old_runs_are_kept() {
    let scratch = Scratch::new();
    let file = |seed: u8| {
        format!(
            "limit = 8\ndatasets = [{{ split = 'dev' }}]\n[[adapters]]\nadapter = 'bm25'\n\
             options = {{ top-k = [1, 5] }}\n[[adapters]]\nadapter = 'lww'\nseed = {seed}"
        )
    };
    scratch.write("e.toml", file(1));
    let first = experiment(&scratch, &["--json"]).succeeds().json();
    assert_eq!(first["systems"], json!(["bm25 (top-k=1)", "bm25 (top-k=5)", "lww"]));
    let alone = scratch.run("alone", &["bm25", "--limit", "8", "--option", "top-k=5"]);
    assert_eq!(first["columns"][0]["results"][1]["digests"], json!([alone["digest"]]));

    scratch.write("e.toml", file(2));
    assert_eq!(experiment(&scratch, &[]).succeeds().stderr.matches("done already").count(), 2);
    let seed =
        |folder| scratch.read_json(&format!("out/{folder}/run.json"))["settings"]["seed"].clone();
    let seeds = ["lww/longarc-dev/repeat-0", "replaced/lww/longarc-dev/repeat-0/1"].map(seed);
    assert_eq!(seeds, [2, 1]);
}

#[test]
fn a_failed_cell_does_not_stop_the_rest() {
    let scratch = Scratch::new();
    scratch.write("e.toml", "limit = 4\nadapters = ['lww']\ndatasets = [{ split = 'dev' }]");
    experiment(&scratch, &[]).succeeds();
    scratch.write("out/bm25/longarc-dev/repeat-0/notes.txt", "precious");
    scratch.write("e.toml", scratch.read("e.toml").replace("'lww'", "'bm25', 'recency', 'lww'"));
    let outcome = experiment(&scratch, &[]).exits(1);
    outcome.ends_with_error(&["1 of 3 cells did not finish"]);
    assert!(outcome.stdout.contains("bm25 has not finished"), "{outcome:?}");
    assert!(scratch.path("out/recency/longarc-dev/repeat-0/run.json").exists());
    assert_eq!(scratch.read("out/bm25/longarc-dev/repeat-0/notes.txt"), "precious");
}

#[test]
fn shards_fill_one_folder() {
    let scratch = Scratch::new();
    let text = "limit = 8\nadapters = ['lww', 'bm25', 'recency']\ndatasets = [{ split = 'dev' }]";
    scratch.write("e.toml", text);
    experiment(&scratch, &["--shard", "1/2"]).succeeds();
    assert_eq!(figures(&scratch, "out")["systems"], json!(["bm25"]));
    experiment(&scratch, &["--shard", "0/2"]).succeeds();
    scratch.host(["experiment", "e.toml", "--out", "whole"]).succeeds();
    assert_eq!(figures(&scratch, "out"), figures(&scratch, "whole"));
}

#[test]
fn a_mistake_anywhere_in_the_file_is_refused_before_anything_runs() {
    let scratch = Scratch::new();
    let good = "[[datasets]]\nsplit = 'dev'\n[[adapters]]\nadapter = 'lww'\n";
    for (addition, phrase) in [
        ("[[adapters]]\nadapter = 'bm25'\nsede = 1", "`sede` is no setting"),
        ("[[adapters]]\nadapter = 'bm25'\nseed = 'many'", "--seed"),
        ("[[adapters]]\nadapter = 'bm25'\noptions = { top-k = [5, 'x'] }", "top-k"),
        ("[[adapters]]\nadapter = 'bm25'\noptions = { top-k = [] }", "is empty"),
        ("[[adapters]]\nadapter = 'bm25'\nrun-budget-calls = 1", "one budget covers the whole"),
        ("[[adapters]]\nadapter = 'lww'", "its own `name`"),
        ("[[datasets]]\ndata = 'missing.json'", "missing.json does not exist"),
        ("[[datasets]]\nsplit = 'test'\nfamily = 'none'", "none"),
        ("[[adapters]]\nadapter = 'missing.wasm'", "missing.wasm"),
        ("name = ''", "not empty"),
        ("oops", "line 5"),
    ] {
        scratch.write("e.toml", format!("{good}{addition}"));
        experiment(&scratch, &[]).is_bad_input(&["e.toml", phrase]);
        assert!(!scratch.path("out").exists(), "{addition}");
    }
    scratch.write("e.toml", format!("limit = 1\n{}", good.replace("lww", "full-context")));
    let estimate = experiment(&scratch, &["--estimate"]).succeeds();
    assert!(estimate.stderr.contains("failed a trial query"), "{estimate:?}");
    scratch.write("e.toml", format!("format = 2\n{good}"));
    experiment(&scratch, &[]).is_bad_input(&["upgrade longarc-host"]);
}
