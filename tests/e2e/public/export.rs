//! `dataset export` and `score --reader`, for those who keep their own harness.

use scripted_endpoint::{Response, Scripted};
use serde_json::{Value, json};

use super::sample;
use crate::support::Scratch;

fn jsonl(lines: impl IntoIterator<Item = Value>) -> String {
    lines.into_iter().map(|line| format!("{line}\n")).collect()
}

fn reader() -> Scripted {
    Scripted::replying([Response::text(r#"{"abstain": false, "answer": "2021"}"#)])
}

#[test]
fn an_export_has_no_gold_no_future_and_none_of_the_datasets_ids() {
    let scratch = Scratch::new();
    let event = |id, day, text| json!({ "event_id": id, "known_at": day, "text": text });
    let events =
        [event("SECRET-1", "2024-01-01", "past"), event("SECRET-2", "2024-03-01", "SECRET")];
    let query = json!({
        "query_id": "SECRET", "known_at": "2024-02-01", "text": "When?", "gold": { "answer": "SECRET" },
    });
    let scenario = json!({ "scenario_id": "SECRET", "events": events, "queries": [query] });
    scratch.write("data.json", scenario.to_string());
    let export = ["dataset", "export", "--data", "data.json", "--out", "plain"];
    scratch.host(export).succeeds();

    let files = ["plain/events.jsonl", "plain/questions.jsonl"];
    assert!(files.iter().all(|file| !scratch.read(file).contains("SECRET")));
    let [event, question] = files.map(|file| scratch.read_json(file));
    assert_eq!([&event["event_id"], &event["text"], &question["text"]], ["e1", "past", "When?"]);
    assert_eq!(question["visible_events"], 1);
    assert_eq!(event["scenario_id"], question["scenario_id"]);
    scratch.host(export).is_bad_input(&["plain already exists"]);
}

#[test]
fn what_was_retrieved_from_an_export_is_read_and_scored_as_in_a_run() {
    for name in ["locomo.json", "longmemeval.json", "beam", "touchstone"] {
        let (scratch, data, endpoint) = (Scratch::new(), sample(name), reader());
        scratch.host(["dataset", "export", "--data", &data, "--out", "plain"]).succeeds();
        let latest_first = |question: Value| {
            let visible = 1..=question["visible_events"].as_u64().unwrap();
            let ids = Value::from_iter(visible.rev().map(|number| format!("e{number}")));
            json!({ "query_id": question["query_id"], "cited_event_ids": ids })
        };
        let questions = scratch.read_lines("plain/questions.jsonl");
        scratch.write("found.jsonl", jsonl(questions.into_iter().map(latest_first)));

        let flags = ["--data", &data, "--reader", &endpoint.model("reader")];
        let score = ["score", "--predictions", "found.jsonl", "--json", "--out", "scored"];
        let scored = scratch.host([&score[..], &flags].concat()).succeeds().json();
        let run = scratch.run("run", &[&["recency"], &flags[..]].concat());
        assert_eq!(scored["metrics"], run["metrics"], "{name}");
        assert_eq!(scored["model_usage"]["query"], run["model_usage"]["query"]);
        assert_eq!(scored["unverified"], true);
    }
}

#[test]
fn the_reader_gets_a_files_context_and_a_stopped_score_is_repeated_for_free() {
    let (scratch, data, endpoint) = (Scratch::new(), sample("locomo.json"), reader());
    let lines = [
        json!({ "query_id": "conv-1-q1", "context": ["plain text", { "text": "a passage" }], "ms": 3 }),
        json!({ "query_id": "conv-1-q2", "context": ["other text"] }),
    ];
    scratch.write("found.jsonl", jsonl(lines));
    let model = endpoint.model("reader");
    let score = ["score", "--data", &data, "--predictions", "found.jsonl", "--reader", &model];
    let score = [&score[..], &["--out", "out"]].concat();
    scratch.host([&score[..], &["--run-budget-calls", "1"]].concat()).exits(3);
    scratch.host(&score).succeeds();

    let requests = endpoint.requests();
    assert_eq!(requests.len(), 2);
    assert!(requests.iter().any(|it| it.prompt().contains("\"plain text\"\n\"a passage\"\n")));
    assert_eq!(scratch.read_lines("out/predictions.jsonl")[1]["answer"], "2021");

    scratch.write("found.jsonl", r#"{"query_id": "conv-1-q1", "answer": "2021"}"#);
    scratch.host(&score).is_bad_input(&["the reader has nothing to read"]);
}
