//! examples/mem0, with mem0 as pip installs it.

use std::sync::LazyLock;

use longarc_benchmarks::Dataset;
use scripted_endpoint::{Scripted, mem0};
use serde_json::Value;

use super::{built, native_python};
use crate::support::{Outcome, Scratch, public_data, repository, sample};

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
    let scenario = Dataset::open(data.as_ref()).unwrap().scenarios().unwrap().next();
    let scenario = scenario.unwrap().unwrap();
    scratch.write("scenario.json", serde_json::to_vec(&scenario).unwrap());

    let mut native = native_python();
    native.arg(repository().join("tests/run_natively.py")).arg(repository().join("examples/mem0"));
    native.arg(scratch.path("scenario.json")).env("MEM0_DIR", scratch.path("mem0"));
    native.env("OPENAI_BASE_URL", format!("{}/v1", endpoint.origin())).env("OPENAI_API_KEY", "no");
    let native = Outcome::of(native.env_remove("OPENROUTER_API_KEY")).succeeds().json();

    let sealed =
        run(&scratch, &endpoint, &[&COMPONENT, "--data", &data, "--scenario", &scenario.id]);
    drop(endpoint);
    assert_eq!(sealed["attempts"]["sockets"], 0);
    let predictions = scratch.read_lines("out/predictions.jsonl");
    assert_eq!(predictions.len(), 199);
    for prediction in predictions {
        let top_ten = |cited: &Value| cited.as_array().unwrap()[..10].to_vec();
        let query = prediction["query_id"].as_str().unwrap();
        assert_eq!(top_ten(&prediction["cited_event_ids"]), top_ten(&native[query]), "{query}");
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
