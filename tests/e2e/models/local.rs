//! Models that run in the host. These tests fill the hub's usual cache.

use std::process::Command;

use super::*;
use crate::support::{Outcome, Scratch, copy, public_data, repository};

const EMBEDDER: &str = "hf://sentence-transformers/all-MiniLM-L6-v2";
const RERANKER: &str = "hf://cross-encoder/ms-marco-MiniLM-L6-v2";

fn reference() -> Value {
    serde_json::from_str(include_str!("local/reference.json")).unwrap()
}

fn numbers(json: &Value) -> Vec<Vec<f64>> {
    serde_json::from_value(json.clone()).unwrap()
}

/// The vectors of the reference's texts for a query that is null, and else their scores.
fn probe(scratch: &Scratch, queries: &[Value], flags: &[&str]) -> Vec<Value> {
    let event = |text: &Value| json!({ "known_at": "2024-01-01", "text": text.to_string() });
    let query = |text: &Value| json!({ "text": text.to_string(), "gold": { "abstained": true } });
    let events = Vec::from_iter(reference()["texts"].as_array().unwrap().iter().map(event));
    let queries = Vec::from_iter(queries.iter().map(query));
    scratch.write("d.json", json!({ "events": events, "queries": queries }).to_string());
    let project = repository().join("tests/e2e/models/local").display().to_string();
    scratch.run("out", &[&[&project, "--native", "--data", "d.json"], flags].concat());
    let values = |line: &Value| {
        line["extras"]["values"].as_str().unwrap_or_else(|| panic!("{line}")).parse().unwrap()
    };
    scratch.read_lines("out/predictions.jsonl").iter().map(values).collect()
}

#[test]
fn vectors_are_those_of_sentence_transformers() {
    for (name, expected) in reference()["embedders"].as_object().unwrap() {
        let scratch = Scratch::new();
        let model = format!("url = 'hf://{name}'\ndocument_prefix = {}", expected["prefix"]);
        scratch.write("models.toml", format!("[embedders.default]\n{model}"));
        let ours = numbers(&probe(&scratch, &[Value::Null], &["--models", "models.toml"])[0]);
        assert_eq!(ours.len(), 6);
        for (text, (ours, theirs)) in ours.iter().zip(numbers(&expected["vectors"])).enumerate() {
            let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
            let lengths = [ours, &theirs].map(|it| dot(it, it).sqrt());
            let cosine = dot(ours, &theirs) / lengths[0] / lengths[1];
            println!("{name}, text {text}: cosine {cosine:.6}");
            assert!(
                cosine >= 0.999 && (lengths[0] / lengths[1] - 1.0).abs() < 0.001,
                "{name}, {text}: {cosine} {lengths:?}"
            );
        }
    }
}

#[test]
fn scores_are_those_of_sentence_transformers() {
    let reference = reference();
    let ours =
        probe(&Scratch::new(), reference["queries"].as_array().unwrap(), &["--reranker", RERANKER]);
    let [ours, theirs] = [&ours.into(), &reference["scores"]].map(|it| numbers(it).concat());
    let furthest = ours.iter().zip(&theirs).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    println!("the scores differ by at most {furthest:.6}");
    assert!(ours.len() == 12 && furthest <= 0.01, "{ours:?} against {theirs:?}");
}

fn in_empty_home(scratch: &Scratch, args: &[&str]) -> Command {
    let mut command = scratch.command(args);
    command
        .env("HF_HOME", scratch.path("hf"))
        .env_remove("HF_HUB_CACHE")
        .env_remove("HF_HUB_OFFLINE");
    command
}

#[test]
fn a_run_with_both_models_verifies_in_a_home_without_weights() {
    let (scratch, data) = (Scratch::new(), sample("locomo.json"));
    let args = [
        "hybrid",
        "--data",
        &data,
        "--embedder",
        EMBEDDER,
        "--reranker",
        RERANKER,
        "--run-budget-cost=0.01",
    ];
    let run = scratch.run("out", &args);
    let name = run["settings"]["models"]["rerankers"]["default"].as_str().unwrap();
    assert_eq!(name.strip_prefix("cross-encoder/ms-marco-MiniLM-L6-v2@").unwrap().len(), 32);
    assert_eq!([&run["counts"]["failed"], &run["model_usage"]["query"]["calls"]], [0, 10]);

    fs::remove_dir_all(scratch.path(".state")).unwrap();
    Outcome::of(in_empty_home(&scratch, &["verify", "out"]).env("HF_HUB_OFFLINE", "1")).succeeds();
    assert!(!scratch.path("hf").exists());
    let again = Outcome::of(
        in_empty_home(&scratch, &[&["run"], &args[..]].concat()).env("HF_HUB_OFFLINE", "1"),
    );
    again.is_bad_input(&["not in the hub's cache"]);
}

#[test]
fn a_download_fills_the_hubs_cache_and_a_folder_is_known_by_its_content() {
    let (scratch, data) = (Scratch::new(), sample("locomo.json"));
    let run = |embedder: &str, offline: &str| {
        let args = ["run", "hybrid", "--data", &data, "--json", "--embedder", embedder];
        Outcome::of(in_empty_home(&scratch, &args).env("HF_HUB_OFFLINE", offline))
    };
    let name = |outcome: Outcome| {
        outcome.succeeds().json()["settings"]["models"]["embedders"]["default"]["name"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let fetched = name(run(EMBEDDER, "0"));
    assert_eq!(name(run(EMBEDDER, "1")), fetched);

    let cached = "hf/hub/models--sentence-transformers--all-MiniLM-L6-v2";
    let commit = scratch.read(&format!("{cached}/refs/main"));
    copy(&scratch.path(&format!("{cached}/snapshots/{commit}")), &scratch.path("my model"));
    let folder = &format!("file://{}", scratch.path("my model").display());
    let hash = fetched.rsplit('@').next().unwrap();
    assert_eq!(name(run(folder, "1")), format!("my model@{hash}"));
    scratch.write("my model/sentence_bert_config.json", r#"{"max_seq_length": 8}"#);
    assert!(!name(run(folder, "1")).contains(hash));
    scratch.write("my model/model.safetensors", "cut short");
    run(folder, "1").exits(3).ends_with_error(&["model.safetensors", "fetch it again"]);
}

#[test]
fn what_cannot_run_here_is_refused_by_name() {
    let scratch = Scratch::new();
    let folder = &*format!("file://{}", scratch.path("model").display());
    for (flag, location, [architecture, kind], phrase) in [
        (
            "--embedder",
            folder,
            ["MPNetForMaskedLM", "mpnet"],
            "MPNetForMaskedLM, with the model_type mpnet",
        ),
        ("--embedder", folder, ["BertForSequenceClassification", "bert"], "give it to --reranker"),
        ("--reranker", folder, ["BertModel", "bert"], "choose a cross-encoder"),
        ("--model", folder, ["", ""], "only embedders and rerankers"),
        ("--embedder", "file://model", ["", ""], "whole path"),
        ("--embedder", "hf://../model", ["", ""], "write it like hf://"),
    ] {
        scratch.write(
            "model/config.json",
            json!({ "architectures": [architecture], "model_type": kind }).to_string(),
        );
        scratch.host(["run", "hybrid", flag, location]).is_bad_input(&[phrase]);
    }
}

#[test]
#[ignore = "needs LONGARC_DATA"]
fn hybrid_with_minilm_finds_three_quarters_of_locomos_evidence() {
    let data = public_data("locomo/locomo10.json");
    let run = Scratch::new().run("out", &["hybrid", "--data", &data, "--embedder", EMBEDDER]);
    assert!(
        run["metrics"]["evidence_recall_at_10"].as_f64().unwrap() >= 0.74,
        "{}",
        run["metrics"]
    );
}
