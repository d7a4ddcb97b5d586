//! Each of these takes several minutes, so only `cargo xtask systems` runs them.

use std::path::Path;
use std::process::Command;

use scripted_endpoint::{Request, Response, Scripted, graphiti, mem0};
use serde_json::json;

use crate::browser;
use crate::leaderboard::site::Site;
use crate::models::estimate;
use crate::models::llama::Server;
use crate::python::mem0::COMPONENT;
use crate::support::{Outcome, Scratch, public_data, repository};

/// Runs a system on LoCoMo's first conversation, with the one command of its README.
fn finishes_a_conversation(system: &str, script: fn(&Request) -> Response) {
    let (scratch, endpoint) = (Scratch::new(), Scripted::start(script));
    let host = Path::new(env!("CARGO_BIN_EXE_longarc-host")).parent().unwrap();
    let (data, model) = (public_data("locomo/locomo10.json"), endpoint.model("scripted"));
    let mut start = Command::new(repository().join("examples/native.sh"));
    start.args([system, "--data", &data, "--scenario", "conv-26", "--json"]);
    start.args(["--model", &model, "--embedder", &model, "--out"]).arg(scratch.path("out"));
    start.env("PATH", format!("{}:{}", host.display(), std::env::var("PATH").unwrap()));
    let run = Outcome::of(start.env("LONGARC_STATE_DIR", scratch.path("state"))).succeeds().json();

    println!("{system}: {} s, latency {}", run["host"]["seconds"], run["latency_ms"]);
    let first = &scratch.read_lines("out/predictions.jsonl")[0];
    assert_eq!([&run["counts"]["queries"], &run["counts"]["failed"]], [199, 0], "{first}");
    // By chance, it would be 0.024.
    assert!(run["metrics"]["evidence_recall_at_10"].as_f64().unwrap() > 0.08, "{}", run["metrics"]);
    assert!(run["model_usage"]["ingest"]["calls"].as_u64().unwrap() >= 419);
    let report = scratch.read("out/report.html");
    assert!(report.contains("Latency, ingest") && report.contains("Latency, predict"));
}

#[test]
#[ignore = "run `cargo xtask systems`"]
fn mem0_finishes_a_conversation_natively() {
    finishes_a_conversation("mem0", mem0::reply);
}

#[test]
#[ignore = "run `cargo xtask systems`"]
fn graphiti_finishes_a_conversation_natively() {
    finishes_a_conversation("graphiti", graphiti::reply);
}

#[test]
#[ignore = "run `cargo xtask systems`"]
fn letta_finishes_a_conversation_natively() {
    finishes_a_conversation("letta", mem0::reply);
}

#[test]
#[ignore = "run `cargo xtask systems`"]
fn mem0_passes_the_audit() {
    let (scratch, endpoint) = (Scratch::new(), Scripted::start(mem0::reply));
    let model = endpoint.model("scripted");
    let audit = ["audit", &COMPONENT, "--json", "--fresh-seed", "1"];
    let audit = scratch.host([&audit[..], &["--model", &model, "--embedder", &model]].concat());
    assert_eq!(audit.succeeds().json()["passed"], true);
}

#[test]
#[ignore = "run `cargo xtask systems`"]
fn sealed_mem0_completes_tier_s_of_longarc_2() {
    let (scratch, endpoint) = (Scratch::new(), Scripted::start(mem0::reply));
    let model = endpoint.model("scripted");
    let args = [&COMPONENT, "--suite", "longarc-2", "--model", &model, "--embedder", &model];
    let run = scratch.run("out", &args);
    println!("{} s, {}, {}", run["host"]["seconds"], run["counts"], run["metrics"]);
    assert_eq!([&run["counts"]["queries"], &run["counts"]["failed"]], [1200, 0]);
    // Twenty turns at random would hold about a twentieth of it.
    assert!(run["metrics"]["evidence_recall_within_4000_tokens"].as_f64().unwrap() > 0.5);
}

#[test]
#[ignore = "run `cargo xtask systems`"]
fn sealed_mem0_is_submitted_through_the_form_and_scored() {
    let endpoint = Scripted::start(|request| match request.model() {
        "reader" => Response::text(r#"{"abstain": true, "answer": null, "action": "no_action"}"#),
        _ => mem0::reply(request),
    });
    let model =
        |table, name| format!("[{table}]\nname = '{name}'\nurl = '{}/v1'\n", endpoint.origin());
    let tables =
        [("models.default", "chat"), ("embedders.default", "embedder"), ("reader", "reader")];
    let models = format!(
        "run_budget_calls = 100000\n{}",
        tables.map(|(table, name)| model(table, name)).concat()
    );
    // The limits and the audit are as they are by default.
    let settings = "tiers = ['s']\nhistories = 4\nbaselines = []";
    let site = Site::with_files(&[("leaderboard.toml", settings), ("models.toml", &models)]);
    browser::run(
        "leaderboard-keyboard",
        &[&site.url, &site.token("ada"), &COMPONENT, "longarc-2-s-reader"],
    );
    let entry = site.scored(1);
    println!("{entry:#}");
    assert_eq!(
        (&entry["audit"]["passed"], &entry["public"]["failed_queries"]),
        (&json!(true), &json!(0))
    );
    assert!(entry["component_bytes"].as_u64().unwrap() > 64 << 20);
}

#[test]
#[ignore = "run `cargo xtask systems`"]
fn mem0s_estimate_holds_the_true_cost() {
    estimate::holds_the_true_cost(&[&COMPONENT]);
}

/// The model is too small to extract the right memory. It copies those of mem0's prompt.
#[test]
#[ignore = "run `cargo xtask systems`"]
fn mem0_extracts_and_finds_memories_with_a_real_model() {
    let scratch = Scratch::new();
    let events = [json!({"known_at": "2024-05-02", "text": "I adopted a cat and named her Miso."})];
    let queries = [json!({"text": "What is my cat called?", "gold": {"answer": "Miso"}})];
    scratch.write("cat.json", json!({"events": events, "queries": queries}).to_string());
    // mem0's prompt is a little longer than the context that the model was trained for.
    let server = Server::start(&scratch, 12288);
    let model = format!("{}/v1#smol", server.origin);
    let models = ["--model", &model, "--embedder", &model, "--model-timeout", "3600"];
    let run = scratch.run("out", &[&[&COMPONENT, "--data", "cat.json"][..], &models].concat());
    drop(server);

    assert!(run["model_usage"]["ingest"]["completion_tokens"].as_u64().unwrap() > 0);
    assert_eq!(scratch.read_lines("out/predictions.jsonl")[0]["cited_event_ids"], json!(["e1"]));
    scratch.host(["verify", "out"]).succeeds();
}
