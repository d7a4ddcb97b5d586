//! The examples of `--command`.

use scripted_endpoint::{Response, Scripted};
use serde_json::json;

use super::{command, scenario};
use crate::support::Scratch;

#[test]
fn the_example_in_javascript_finds_its_evidence() {
    let scratch = Scratch::new();
    scratch.write("data.jsonl", scenario("s", &["Tea, please", "Inés\u{2028}moved"], &["Inés?"]));
    let adapter = command("node", "examples/command/keywords.mjs");
    let run = scratch.run("out", &["--command", &adapter, "--data", "data.jsonl"]);
    assert_eq!(run["counts"]["failed"], 0);
    let cited = &scratch.read_lines("out/predictions.jsonl")[0]["cited_event_ids"];
    assert_eq!(cited, &json!(["e2", "e1"]));
}

#[test]
fn the_example_for_a_service_keeps_its_scenarios_apart() {
    let service = Scripted::start(|request| match request.body["query"].as_str() {
        Some("down") => Response::new(503, "{}"),
        _ => Response::new(200, json!({ "results": [{ "id": "e1", "text": "found" }] })),
    });
    let scratch = Scratch::new();
    let data = scenario("s", &["one"], &["up"]) + &scenario("t", &["two"], &["down"]);
    scratch.write("data.jsonl", data);
    let adapter = command("python3", "examples/command/http_service.py");
    let run = ["--command", &adapter, "--data", "data.jsonl", "--jobs", "1"];
    scratch.run("out", &[&run[..], &["--option", &format!("url={}", service.origin())]].concat());

    let lines = scratch.read_lines("out/predictions.jsonl");
    assert_eq!(lines[0]["context"], json!([{ "text": "found", "event_ids": ["e1"] }]));
    assert!(lines[1]["error"].as_str().unwrap().contains("503"));
    let users: Vec<_> = service.requests().iter().map(|it| it.body["user_id"].clone()).collect();
    assert!(users[0] == users[1] && users[1] != users[2] && users[2] == users[3], "{users:?}");
    scratch.host([&["run"], &run[..]].concat()).is_bad_input(&["--option url=URL"]);
}
