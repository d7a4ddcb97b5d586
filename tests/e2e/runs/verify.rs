use std::fs;

use scripted_endpoint::{Response, Scripted};
use serde_json::Value;

use crate::support::{Outcome, Scratch, guest};

const FILES: [&str; 6] = [
    "data.jsonl",
    "out/run.json",
    "out/predictions.jsonl",
    "out/scores.jsonl",
    "out/scenarios.jsonl",
    "out/adapter.wasm",
];

fn finished_run() -> Scratch {
    let scratch = Scratch::new();
    scratch.host(["dataset", "generate", "--scenarios", "3", "--out", "data.jsonl"]).succeeds();
    scratch.run("out", &["lww", "--data", "data.jsonl", "--seed", "7"]);
    scratch
}

fn edit_line(scratch: &Scratch, file: &str, index: usize, edit: impl Fn(&mut Value)) {
    let mut lines = scratch.read_lines(file);
    edit(&mut lines[index]);
    write_lines(scratch, file, &lines);
}

fn write_lines(scratch: &Scratch, file: &str, lines: &[Value]) {
    scratch.write(file, lines.iter().map(|line| format!("{line}\n")).collect::<String>());
}

fn edit_record(scratch: &Scratch, edit: impl Fn(&mut Value)) {
    let mut record = scratch.read_json("out/run.json");
    edit(&mut record);
    scratch.write("out/run.json", record.to_string());
}

#[test]
fn an_honest_run_verifies_anywhere_and_is_left_as_it_was() {
    let scratch = finished_run();
    let contents = || FILES.map(|file| fs::read(scratch.path(file)).unwrap());
    let before = contents();
    let outcome = scratch.host(["verify", "out", "--isolation", "fork"]).succeeds();
    assert!(outcome.stdout.starts_with("Verified: lww"), "{}", outcome.stdout);
    assert_eq!(contents(), before);

    fs::rename(scratch.path("data.jsonl"), scratch.path("moved.jsonl")).unwrap();
    fs::rename(scratch.path("out/adapter.wasm"), scratch.path("moved.wasm")).unwrap();
    let outcome = scratch.host(["verify", "out", "--data", "moved.jsonl"]);
    outcome.is_bad_input(&["adapter.wasm is missing", "--adapter"]);
    scratch
        .host(["verify", "out", "--adapter", "moved.wasm"])
        .is_bad_input(&["cannot find", "--data"]);
    let moved =
        ["verify", "out/run.json", "--adapter", "moved.wasm", "--data", "moved.jsonl", "--json"];
    assert_eq!(scratch.host(moved).succeeds().json()["verified"], true);
}

#[test]
fn runs_on_built_in_data_and_runs_with_failures_verify() {
    let scratch = Scratch::new();
    scratch.run("failing", &[&guest("fails-to-ingest"), "--split", "test", "--limit", "20"]);
    scratch.run("oracle", &["oracle", "--split", "all", "--family", "safe_proactivity"]);
    for run in ["failing", "oracle"] {
        scratch.host(["verify", run]).succeeds();
    }
}

#[test]
fn every_edit_is_refused_and_named() {
    let scratch = &finished_run();
    let originals = FILES.map(|file| fs::read(scratch.path(file)).unwrap());
    let id =
        scratch.read_lines("out/predictions.jsonl")[5]["query_id"].as_str().unwrap().to_owned();
    let refused = |phrase: &str| {
        let outcome = scratch.host(["verify", "out"]).exits(1);
        assert!(outcome.stdout.starts_with("Not verified: "), "{}", outcome.stdout);
        assert!(outcome.stdout.contains(phrase), "{phrase:?} is not in: {}", outcome.stdout);
        FILES.iter().zip(&originals).for_each(|(file, bytes)| scratch.write(file, bytes));
    };

    edit_line(scratch, "out/predictions.jsonl", 5, |line| line["answer"] = "Lima".into());
    refused(&format!("predictions.jsonl, query {id}: answer is \"Lima\", but"));
    edit_line(scratch, "out/predictions.jsonl", 5, |line| line["fuel"] = 1.into());
    refused(&format!("query {id}: fuel is 1, but"));
    edit_line(scratch, "out/scores.jsonl", 5, |line| line["score"] = 0.5.into());
    refused(&format!("scores.jsonl, query {id}: score is 0.5, but"));

    let mut lines = scratch.read_lines("out/predictions.jsonl");
    lines.push(lines[0].clone());
    write_lines(scratch, "out/predictions.jsonl", &lines);
    refused("where nothing belongs");
    lines.remove(5);
    write_lines(scratch, "out/predictions.jsonl", &lines);
    refused(&format!("where query \"{id}\" belongs"));
    scratch.write("out/scores.jsonl", "{");
    refused("scores.jsonl:1 is damaged");

    edit_record(scratch, |record| record["metrics"]["macro_accuracy"] = 0.99.into());
    refused("run.json: metrics.macro_accuracy is 0.99, but");
    edit_record(scratch, |record| record["metrics"]["made_up"] = 1.0.into());
    refused("run.json: metrics.made_up is 1.0, but running again gives missing");
    edit_record(scratch, |record| record["settings"]["seed"] = 8.into());
    refused("run.json: digest is");

    edit_line(scratch, "data.jsonl", 1, |scenario| scenario["events"][0]["text"] = "Hello.".into());
    refused("the dataset is not the one of this run");
    scratch.write("out/adapter.wasm", fs::read(guest("echo")).unwrap());
    refused("the component is not the one of this run");
    scratch.write("out/adapter.wasm", "");
    refused("the component is not the one that ran");
    scratch.write("out/recording.sqlite", "made up");
    refused("recording.sqlite cannot be read");
}

#[test]
fn a_folder_that_is_no_finished_run_of_this_version_is_bad_input() {
    let scratch = finished_run();
    scratch.host(["verify", "nowhere"]).is_bad_input(&["not a run folder"]);
    edit_record(&scratch, |record| record["format"] = 2.into());
    scratch.host(["verify", "out"]).is_bad_input(&["format 2", "upgrade"]);
    fs::rename(scratch.path("out/run.json"), scratch.path("out/journal.jsonl")).unwrap();
    scratch.host(["verify", "out"]).is_bad_input(&["has not finished", "--resume"]);
}

#[test]
fn an_edited_recording_is_refused() {
    let endpoint = Scripted::start(|_| {
        Response::text(r#"{"abstain": false, "answer": "Porto", "action": "no_action"}"#)
    });
    let scratch = Scratch::new();
    scratch.run("out", &["bm25", "--limit", "3", "--reader", &endpoint.model("m")]);
    drop(endpoint);
    scratch.host(["verify", "out"]).succeeds();

    let original = fs::read(scratch.path("out/recording.sqlite")).unwrap();
    for edit in [
        "UPDATE replies SET reply = replace(reply, 'Porto', 'Lima') WHERE rowid = 1",
        "DELETE FROM uses WHERE key = (SELECT min(key) FROM uses)",
    ] {
        let recording = rusqlite::Connection::open(scratch.path("out/recording.sqlite")).unwrap();
        assert_eq!(recording.execute(edit, []).unwrap(), 1);
        drop(recording);
        let shown = scratch.host(["verify", "out"]).exits(1).stdout;
        assert!(shown.starts_with("Not verified: ") && shown.contains("recording"), "{shown}");
        scratch.write("out/recording.sqlite", &original);
    }
}

#[test]
fn a_large_dataset_verifies_under_a_limit_on_file_size() {
    let scratch = Scratch::new();
    scratch.host(["dataset", "generate", "--scenarios", "1500", "--out", "large.jsonl"]).succeeds();
    scratch.run("out", &["lww", "--data", "large.jsonl", "--limit", "4"]);
    let mut limited = scratch.in_shell(r#"ulimit -f 2048 && exec "$@""#, &["verify", "out"]);
    Outcome::of(&mut limited).succeeds();
}
