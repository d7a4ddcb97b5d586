//! What each release stored and offered, kept in tests/releases/, must work in this version.

mod snapshot;

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::leaderboard::description::operation_ids;
use crate::leaderboard::site::{SMALL, Site};
use crate::support::{Scratch, copy, repository};
use snapshot::{BUILTIN_RUN, FULL_RUN, GENERATE, MINIMAL_RUN, MODEL_RUN, PROGRAM, flags};

#[test]
fn every_release_still_works() {
    let releases: Vec<_> = fs::read_dir(repository().join("tests/releases")).unwrap().collect();
    assert!(!releases.is_empty());
    releases.into_iter().for_each(|release| check(&release.unwrap().path()));
}

/// With `LONGARC_KEEP_RELEASE` set, this adds the version to tests/releases/.
#[test]
fn this_version_can_be_kept() {
    let made = snapshot::make();
    check(&made.path(""));
    if std::env::var_os("LONGARC_KEEP_RELEASE").is_some() {
        let kept = repository().join("tests/releases").join(env!("CARGO_PKG_VERSION"));
        assert!(!kept.exists(), "{} never changes; raise the version", kept.display());
        copy(&made.path(""), &kept);
    }
}

fn check(release: &Path) {
    let scratch = Scratch::new();
    copy(release, &scratch.path(""));
    // The later formats, and the world `full`, came with 0.2.0.
    let is_first = release.ends_with("0.1.0");
    runs_open_and_repeat(&scratch, is_first);
    if !is_first {
        other_formats_open(&scratch);
    }
    leaderboard_carries_on(&scratch);
    let offered = flags(&scratch);
    for flag in scratch.read("flags.txt").lines() {
        assert!(offered.iter().any(|it| it == flag), "`{flag}` is gone");
    }
}

fn runs_open_and_repeat(scratch: &Scratch, is_first: bool) {
    let offline = ["--offline", "--recording", "recording.sqlite"];
    let runs = [
        ("minimal", MINIMAL_RUN),
        ("adapter", MODEL_RUN),
        ("full", FULL_RUN),
        ("longarc-2", BUILTIN_RUN),
    ];
    for &(folder, args) in &runs[..if is_first { 2 } else { runs.len() }] {
        scratch.host(["verify", folder]).succeeds();
        let query = scratch.read_lines(&format!("{folder}/scores.jsonl")).remove(0);
        scratch.host(["explain", folder, query["query_id"].as_str().unwrap()]).succeeds();

        let component = format!("{folder}/adapter.wasm");
        let again = format!("{folder}-again");
        let now = scratch.run(&again, &[&[&*component], args, &offline].concat());
        let then = scratch.read_json(&format!("{folder}/run.json"));
        for key in ["digest", "scores_digest"] {
            assert_eq!(now[key], then[key], "{folder}: {key}");
        }
        assert_eq!(first_loss(&then, &now, |_, _| true), None, "{folder}/run.json");
        for file in ["predictions.jsonl", "scores.jsonl", "scenarios.jsonl"] {
            let [then, now] =
                [folder, &again].map(|it| scratch.read_lines(&format!("{it}/{file}")));
            assert_eq!(first_loss(&then.into(), &now.into(), |_, _| true), None, "{folder}/{file}");
        }
        scratch.host(["compare", folder, &again]).succeeds();
    }
}

fn other_formats_open(scratch: &Scratch) {
    scratch.host(["verify", "process", "--command", PROGRAM]).succeeds();
    let schema = fs::read(repository().join("docs/process-protocol.schema.json")).unwrap();
    let (then, now) = (
        scratch.read_json("process-protocol.schema.json"),
        serde_json::from_slice(&schema).unwrap(),
    );
    assert_eq!(first_loss(&then, &now, |_, _| true), None, "the process protocol");
    scratch.host(["verify", "bundle.zip"]).succeeds();

    scratch.host(GENERATE.split(' ').chain(["histories-again.jsonl"])).succeeds();
    assert!(scratch.read("histories.jsonl") == scratch.read("histories-again.jsonl"));
    let oracle = scratch.run("oracle", &["oracle", "--data", "histories.jsonl"]);
    assert_eq!(oracle["metrics"]["twin_accuracy"], 1.0);

    scratch.host(["experiment", "experiment.toml", "--out", "experiment-again"]).succeeds();
    let then = scratch.read_json("table.json");
    for folder in ["experiment", "experiment-again"] {
        let now = scratch.host(["table", folder, "--json"]).succeeds().json();
        assert_eq!(first_loss(&then, &now, |_, _| true), None, "{folder}");
        for column in 0..2 {
            let digests = format!("/columns/{column}/results/0/digests");
            assert_eq!(now.pointer(&digests), Some(then.pointer(&digests).unwrap()), "{folder}");
        }
    }
}

fn leaderboard_carries_on(scratch: &Scratch) {
    let mut site = Site::start(SMALL);
    site.serve(scratch.path("leaderboard").to_str().unwrap());
    let served = scratch.read_json("served.json");
    for (address, then) in served["responses"].as_object().unwrap() {
        let now = site.get(address).json(200);
        assert_eq!(first_loss(then, &now, Value::eq), None, "{address}");
    }
    let operations = operation_ids(&site.description);
    for operation in served["operations"].as_array().unwrap() {
        assert!(operations.contains(operation.as_str().unwrap()), "{operation} is gone");
    }
    site.download(&site.get("api/v1/seasons/1").json(200), |_| true, "season");
    site.download(&site.entry(1), |file| !file.contains("/public/"), "hidden");
    site.download(&site.entry(1), |file| !file.contains("/hidden/"), "public");
    site.scratch.host(["verify", "hidden", "--data", "season/hidden.jsonl"]).succeeds();
    site.scratch.host(["verify", "public"]).succeeds();
    site.scratch.write("hidden.zip", site.get("api/v1/entries/1/runs/hidden/bundle.zip").body);
    site.scratch.host(["verify", "hidden.zip"]).succeeds();
    for page in ["", "seasons/1", "seasons/1/boards/structured", "entries/1", "entries/1/badge.svg"]
    {
        assert_eq!(site.get(page).status, 200, "{page}");
    }
    assert!(
        site.get("api/v1/entries/1/runs/public/report.html").text().contains("on the leaderboard")
    );
    site.scored(site.enqueue(served["token"].as_str().unwrap(), &["lww"]));
    assert_eq!(site.ranking(2, "longarc-2-s")["board"]["has_hidden_split"], true);
}

/// The path of the first thing in `then` that `now` lacks. New keys are no loss.
fn first_loss(then: &Value, now: &Value, is_same: fn(&Value, &Value) -> bool) -> Option<String> {
    let inside = |name: &dyn ToString, then, now: Option<&Value>| {
        let loss = now.map_or(Some(String::new()), |now| first_loss(then, now, is_same))?;
        Some(format!("/{}{loss}", name.to_string()))
    };
    match then {
        Value::Object(fields) => fields.iter().find_map(|(key, it)| inside(key, it, now.get(key))),
        Value::Array(items) => (0..).zip(items).find_map(|(at, it)| inside(&at, it, now.get(at))),
        _ => (!is_same(then, now)).then(String::new),
    }
}

#[test]
fn a_lost_key_or_value_is_noticed() {
    let loss = |then: &str, now: &str| {
        first_loss(&then.parse().unwrap(), &now.parse().unwrap(), Value::eq)
    };
    assert_eq!(loss(r#"{"a": [{"b": 1}]}"#, r#"{"a": [{"b": 1, "c": 2}], "d": 3}"#), None);
    for now in [r#"{"a": [{"b": 2}]}"#, r#"{"a": [{"c": 1}]}"#] {
        assert_eq!(loss(r#"{"a": [{"b": 1}]}"#, now).unwrap(), "/a/0/b");
    }
}
