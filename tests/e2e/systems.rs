//! Each of these takes several minutes, so only `cargo xtask systems` runs them.

use scripted_endpoint::{Scripted, mem0};
use serde_json::json;

use crate::models::llama::Server;
use crate::python::mem0::COMPONENT;
use crate::support::Scratch;

#[test]
#[ignore = "run `cargo xtask systems`"]
fn mem0_passes_the_audit() {
    let (scratch, endpoint) = (Scratch::new(), Scripted::start(mem0::reply));
    let model = endpoint.model("scripted");
    let audit = ["audit", &COMPONENT, "--json", "--fresh-seed", "1"];
    let audit = scratch.host([&audit[..], &["--model", &model, "--embedder", &model]].concat());
    assert_eq!(audit.succeeds().json()["passed"], true);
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
