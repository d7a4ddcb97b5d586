//! examples/mem0, with mem0 as pip installs it.

use std::sync::LazyLock;

use scripted_endpoint::{Scripted, mem0};
use serde_json::Value;

use super::{built, run_natively};
use crate::support::{Outcome, Scratch, public_data, sample};

pub static COMPONENT: LazyLock<String> = LazyLock::new(|| {
    let scratch = Scratch::new();
    scratch.host(["new", "--lang", "python", "--template", "mem0", "mem0"]).succeeds();
    let component = built(&scratch, "mem0");
    // Compiled once, before the tests that wait for it start side by side.
    run(&scratch, &Scripted::start(mem0::reply), &[&component, "--limit", "1"]);
    component
});

fn run(scratch: &Scratch, endpoint: &Scripted, args: &[&str]) -> Value {
    let model = endpoint.model("scripted");
    let run = scratch.run("out", &[args, &["--model", &model, "--embedder", &model]].concat());
    assert_eq!(run["counts"]["failed"], 0, "{}", scratch.read_lines("out/predictions.jsonl")[0]);
    run
}

#[test]
#[ignore = "needs LONGARC_DATA"]
fn its_top_ten_are_native_mem0s_and_the_run_verifies_offline() {
    let (scratch, endpoint) = (Scratch::new(), Scripted::start(mem0::reply));
    let data = public_data("locomo/locomo10.json");
    let (selection, model) =
        (["--data", &data, "--scenario", "conv-26"], endpoint.model("scripted"));

    let mut native = run_natively(&scratch, "examples/mem0");
    native.args(selection).args(["--model", &model, "--embedder", &model, "--out", "native"]);
    Outcome::of(&mut native).succeeds();
    let native = scratch.read_lines("native/predictions.jsonl");

    let sealed = run(&scratch, &endpoint, &[&[COMPONENT.as_str()], &selection[..]].concat());
    drop(endpoint);
    assert_eq!(sealed["attempts"]["sockets"], 0);
    let predictions = scratch.read_lines("out/predictions.jsonl");
    assert_eq!(predictions.len(), 199);
    for (sealed, native) in predictions.iter().zip(&native) {
        let top_ten = |line: &Value| line["cited_event_ids"].as_array().unwrap()[..10].to_vec();
        assert_eq!(top_ten(sealed), top_ten(native), "{}", sealed["query_id"]);
    }
    scratch.host(["verify", "out"]).succeeds();
}

#[test]
fn extraction_can_be_switched_off() {
    let (scratch, endpoint) = (Scratch::new(), Scripted::start(mem0::reply));
    let data = sample("locomo.json");
    run(&scratch, &endpoint, &[&COMPONENT, "--data", &data, "--option", "extract=false"]);
    assert!(endpoint.requests().iter().all(|request| request.target.ends_with("/embeddings")));
    let predictions = scratch.read_lines("out/predictions.jsonl");
    assert!(predictions.iter().all(|prediction| prediction["cited_event_ids"][0].is_string()));
}
