//! What crosses each SDK, as shown by the adapters in probes/. Python has a probe of its own.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use scripted_endpoint::{Response, Scripted, vector};
use serde_json::{Value, json};

use super::examples::LONG_LIFE;
use super::{PROJECT, in_each_language, new_project, shared_component};
use crate::support::{Outcome, Scratch, repository};

in_each_language!(
    [rust, go, javascript],
    [
        every_statement_and_request_arrives,
        every_field_of_a_prediction_returns,
        an_unknown_option_is_a_usage_error,
        a_model_that_is_not_granted_names_the_flag,
        chat_requests_and_replies_cross,
        vectors_cross,
        scores_cross,
        a_crash_shows_its_stack,
    ]
);

fn probes(name: &str) -> PathBuf {
    repository().join("tests/e2e/languages/probes").join(name)
}

fn probe(language: &str) -> String {
    shared_component(&format!("{language}-probe"), None, || {
        let scratch = new_project(language);
        let files: &[&str] = match language {
            "rust" => &["src/lib.rs"],
            "go" => &["adapter.go"],
            _ => &["adapter.js", "stumble.js"],
        };
        for file in files {
            scratch.write(
                &format!("{PROJECT}/{file}"),
                fs::read(probes(language).join(file)).unwrap(),
            );
        }
        scratch
    })
}

fn host(scratch: &Scratch, language: &str, args: &[&str]) -> Outcome {
    // Beside the run, where the probe tries to read it.
    fs::copy(probes("every-type.json"), scratch.path("every-type.json")).unwrap();
    scratch.host(
        [&["run", &probe(language), "--data", "every-type.json", "--out", "out"], args].concat(),
    )
}

/// The prediction for the query that `task` names, and what `run` wrote to stderr.
fn ask(language: &str, task: &str, args: &[&str]) -> (Value, String) {
    let scratch = Scratch::new();
    let outcome = host(&scratch, language, &[&["--query", task], args].concat()).succeeds();
    (scratch.read_lines("out/predictions.jsonl").remove(0), outcome.stderr)
}

fn answer(prediction: &Value) -> &str {
    prediction["answer"].as_str().unwrap_or_else(|| panic!("{prediction}"))
}

/// Compares every-type.json, in the language's own notation, with its transcript.txt. To write that
/// file anew, set LONGARC_BLESS, and then check it against the dataset.
fn every_statement_and_request_arrives(language: &str) {
    let scratch = Scratch::new();
    host(&scratch, language, &[]).succeeds();
    let predictions = scratch.read_lines("out/predictions.jsonl");
    let described =
        predictions.iter().filter(|line| line["query_id"].as_str().unwrap().starts_with("types-"));
    let transcript: String = described.map(|line| format!("{}\n", answer(line))).collect();
    let path = probes(language).join("transcript.txt");
    if std::env::var_os("LONGARC_BLESS").is_some() {
        fs::write(&path, &transcript).unwrap();
    }
    assert_eq!(transcript, fs::read_to_string(path).unwrap());
}

fn every_field_of_a_prediction_returns(language: &str) {
    let (prediction, _) = ask(language, "prediction", &["--option", "greeting=hej"]);
    let expected = json!({
        // The option, the events that `consolidate` saw, and half of a character.
        "answer": "hej 11 \u{fffd}",
        "action_taken": "remind_user",
        "abstained": true,
        "cited_event_ids": ["e3", "e1"],
        "context": [{ "text": "recalled", "event_ids": ["e2"] }],
        "extras": { "name": "value" },
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&prediction[key], value, "{prediction}");
    }
}

fn an_unknown_option_is_a_usage_error(language: &str) {
    host(&Scratch::new(), language, &["--option", "greting=hej"])
        .exits(2)
        .ends_with_error(&["unknown option `greting`; this adapter takes `greeting`"]);
}

fn a_model_that_is_not_granted_names_the_flag(language: &str) {
    for (task, flag) in [("chat", "--model"), ("embed", "--embedder"), ("rerank", "--reranker")] {
        let (prediction, shown) = ask(language, task, &[]);
        assert_eq!(prediction["status"], "error");
        assert!(shown.contains(flag), "{shown}");
        // An error that Rust returns has no stack.
        assert!(
            language == "rust" || shown.contains("adapter.go:") || shown.contains("(adapter.js:"),
            "{shown}"
        );
    }
}

fn chat_requests_and_replies_cross(language: &str) {
    let call = json!({
        "id": "call-1", "type": "function", "function": { "name": "search", "arguments": "{}" }
    });
    let endpoint = Scripted::replying([
        Response::message(json!({ "tool_calls": [call] }), "tool_calls"),
        // More than the Go SDK's first arena.
        Response::text("long ".repeat(40_000) + "end"),
    ]);
    let (prediction, _) = ask(language, "chat", &["--model", &endpoint.model("chat")]);
    assert_eq!(answer(&prediction), "tool_calls 200003 true true");

    let body = &endpoint.requests()[1].body;
    // The host gives each call an id of its own.
    let id = &body["messages"][2]["tool_calls"][0]["id"];
    assert!(id.as_str().is_some_and(|id| !id.is_empty()), "{body}");
    let sent = BTreeMap::from([
        ("/messages/0", json!({ "role": "system", "content": "Be brief." })),
        ("/messages/1", json!({ "role": "user", "content": "Where?" })),
        ("/messages/2/tool_calls/0/function", call["function"].clone()),
        ("/messages/3", json!({ "role": "tool", "content": "Porto", "tool_call_id": id })),
        ("/response_format/json_schema/schema", json!({ "type": "object" })),
        ("/tools/0/function/name", json!("search")),
        ("/tools/0/function/description", json!("Finds.")),
        ("/tools/0/function/parameters", json!({ "type": "object" })),
        ("/max_tokens", json!(7)),
        ("/temperature", json!(0.5)),
        ("/stop", json!([".", "!"])),
        ("/seed", json!(3)),
    ]);
    for (pointer, value) in &sent {
        assert_eq!(body.pointer(pointer), Some(value), "{pointer} in {body}");
    }
}

fn vectors_cross(language: &str) {
    let endpoint = Scripted::start(Response::embeddings);
    let (prediction, _) = ask(language, "embed", &["--embedder", &endpoint.model("embed")]);
    let vectors: Vec<Vec<f32>> = serde_json::from_str(answer(&prediction)).unwrap();
    assert_eq!(vectors, ["a", "bb"].map(vector));
}

fn scores_cross(language: &str) {
    let endpoint = Scripted::start(Response::scores);
    let (prediction, _) = ask(language, "rerank", &["--reranker", &endpoint.model("rerank")]);
    assert_eq!(answer(&prediction).replace(' ', ""), "[0.5,1.5]");
}

fn a_crash_shows_its_stack(language: &str) {
    let line_of = |file: &str, code: &str| {
        let source = fs::read_to_string(probes(language).join(file)).unwrap();
        format!("{file}:{}", 1 + source.lines().position(|line| line.contains(code)).unwrap())
    };
    let expected = match language {
        "rust" => [
            "index out of bounds".into(),
            "at adapter::stumble".into(),
            line_of("src/lib.rs", "black_box"),
        ],
        "go" => [
            "panic: runtime error: index out of range".into(),
            format!("at main.stumble (adapter/{})", line_of("adapter.go", "events[len(events)]")),
            line_of("adapter.go", "stumble(probe.events)"),
        ],
        _ => [
            "TypeError".into(),
            format!("at stumble ({})", line_of("stumble.js", "return")),
            format!("at predict ({})", line_of("adapter.js", "return stumble")),
        ],
    };
    let (_, shown) = ask(language, "crash", &[]);
    assert!(expected.iter().all(|text| shown.contains(text)), "{expected:?} are not in:\n{shown}");
    assert!(language == "rust" || !shown.contains("sdk/"), "{shown}");
}

#[test]
fn an_action_that_does_not_exist_is_named() {
    for (language, field) in
        [("go", "ActionTaken is 9"), ("javascript", "actionTaken must be one of")]
    {
        let (prediction, shown) = ask(language, "misfit", &[]);
        assert!(prediction["status"] == "error" && shown.contains(field), "{shown}");
    }
}

/// The probe prints, and answers with the time and whether it could read a file.
fn sees_only_the_virtual_world(language: &str) {
    let (prediction, _) = ask(language, "world", &[]);
    let first_of_february = 1_706_745_600;
    assert_eq!(answer(&prediction), format!("{first_of_february} false"));
    assert_eq!(prediction["log"], "printed\n");
}

#[test]
fn go_and_javascript_see_only_the_virtual_world() {
    ["go", "javascript"].into_iter().for_each(sees_only_the_virtual_world);
}

#[test]
fn rust_for_wasip2_sees_only_the_virtual_world() {
    sees_only_the_virtual_world("rust");
}

/// A heap that keeps growing starts collections, none of which may begin in `cabi_realloc`.
#[test]
fn go_keeps_100_000_events() {
    let scratch = Scratch::new();
    scratch.run("out", &[&probe("go"), "--data", &LONG_LIFE]);
    let prediction = scratch.read_lines("out/predictions.jsonl").remove(0);
    assert_eq!(answer(&prediction), "hello 100000 \u{fffd}");
}
