use scripted_endpoint::{Response, Scripted, vector};
use serde_json::{Value, json};

use super::{PROBE, copy, predict, returned};
use crate::support::{Scratch, repository, sample};

const MIB: u64 = 1 << 20;

#[test]
fn an_adapter_for_the_original_longarc_keeps_its_shape() {
    let scratch = Scratch::new();
    let data = sample("locomo.json");
    let args = ["--data", &data, "--option", "check=sdk.fields"];
    scratch.run("out", &[&[PROBE.component.as_str()], &args[..]].concat());
    let prediction = &scratch.read_lines("out/predictions.jsonl")[0];
    assert_eq!(
        returned(prediction),
        json!({
            "query_id": "scenario-q0",
            "event": ["e1", 1, "Inés", "person", "We adopted a greyhound"],
            "known_at": "2023-05-08T13:56:00+00:00",
            "clock_is_the_query's": true,
            "asked": ["Which hobbies does Inés have?", "user", "active", null],
        })
    );
    assert_eq!(prediction["cited_event_ids"], json!(["D1:1"]));
    assert_eq!(prediction["log"], "no line break: é");
}

#[test]
fn every_field_of_a_prediction_reaches_the_host() {
    let prediction = predict("faults.none", &[]);
    let fields = ["answer", "action_taken", "abstained", "extras"].map(|key| &prediction[key]);
    assert_eq!(json!(fields), json!(["é\u{fffd}", "ask_clarification", true, { "why": "unsure" }]));
    assert_eq!(prediction["context"], json!([{ "text": "recalled", "event_ids": ["e2"] }]));
}

#[test]
fn the_standard_library_works_inside_functions() {
    assert_eq!(
        returned(&predict("library.hidden_imports", &[])),
        json!([[["c", 3]], "2024-02-29T17:45:00+05:45", ["80", "93fa"], [42], [2, 1]])
    );
    assert_eq!(
        returned(&predict("library.unimportable", &["--fuel", "30000000000"])),
        "ctypes curses ensurepip grp idlelib lzma mmap msvcrt nt pty pwd readline \
         resource syslog termios tkinter tty turtle turtledemo venv winreg winsound"
    );
}

#[test]
fn an_exception_shows_the_authors_own_lines() {
    let error = |prediction: Value| {
        assert_eq!(prediction["status"], "error");
        prediction["error"].as_str().unwrap().to_owned()
    };
    let chained = error(predict("faults.divide", &[]));
    assert!(chained.starts_with("predict: probing/faults.py:10: ValueError: half a pair: \\ud800"));
    assert!(chained.contains("line 8, in divide\n    return probe.count / 0\n"), "{chained}");
    assert!(!chained.contains("_longarc_guest"), "{chained}");

    let in_ingest = error(predict("sdk.history", &["--option", "fail-at=2"]));
    assert!(in_ingest.contains("LookupError: no room for e2"), "{in_ingest}");

    for (check, expected) in [
        ("nothing", "predict must return a Prediction, not NoneType"),
        ("number", "answer must be a str, not int"),
        ("one_citation", "cited_event_ids must be a list of str, not str"),
        ("exits", "SystemExit: 3"),
        ("recurses", "RecursionError"),
        ("reads", "only the files that `longarc-host build` bundled"),
        ("chats", "grant one with --model"),
        ("embeds", "grant one with --embedder"),
    ] {
        let message = error(predict(&format!("faults.{check}"), &[]));
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn an_option_that_does_not_fit_is_a_usage_error() {
    let run = |option| Scratch::new().host(["run", &PROBE.component, "--option", option]);
    run("kep=no").is_bad_input(&["unknown option `kep`", "`check`, `keep`, `fail_at`"]);
    run("keep=maybe").is_bad_input(&["`keep` cannot be `maybe`"]);
}

#[test]
fn requests_and_replies_cross_to_the_models() {
    let endpoint = Scripted::start(|request| {
        let function = json!({ "name": "search", "arguments": "{}" });
        let call = json!({ "id": "c1", "type": "function", "function": function });
        match (request.model(), request.body.get("tools")) {
            ("embedder", _) => Response::embeddings(request),
            (_, Some(_)) => Response::message(json!({ "tool_calls": [call] }), "tool_calls"),
            (_, None) => Response::text(format!("{}!", request.prompt())),
        }
    });
    let (chat, embedder) = (endpoint.model("chat"), endpoint.model("embedder"));
    let absent = "NotGrantedError('this run grants no model with the alias `absent`')";
    assert_eq!(
        returned(&predict("sdk.models", &["--model", &chat, "--embedder", &embedder])),
        json!(["tool_calls", "Ana!", "Hello!", absent, (["one", "two", "one"].map(vector))])
    );

    let requests = endpoint.requests();
    let (first, second) = (&requests[0].body, &requests[1].body);
    assert_eq!(first["messages"][0], json!({ "role": "system", "content": "Be brief." }));
    assert_eq!(first["tools"][0]["function"]["parameters"], json!({ "type": "object" }));
    let call = &second["messages"][0]["tool_calls"][0];
    assert_eq!(call["function"]["name"], "search");
    assert_eq!(second["messages"][1]["tool_call_id"], call["id"].as_str().unwrap());
    assert_eq!(second["response_format"]["json_schema"]["schema"], json!({ "type": "object" }));
}

#[test]
fn a_rerankers_scores_cross() {
    let endpoint = Scripted::start(Response::scores);
    let prediction = predict("sdk.scores", &["--reranker", &endpoint.model("rerank")]);
    assert_eq!(returned(&prediction), json!([0.5, 1.5]));
}

#[test]
fn replay_and_fork_agree_on_predictions_and_fuel() {
    let scratch = Scratch::new();
    let [replay, fork] = ["replay", "fork"].map(|mode| {
        let run = scratch.run(mode, &[&PROBE.component, "--limit", "24", "--isolation", mode]);
        assert_eq!(run["counts"]["failed"], 0);
        let predictions = scratch.read_lines(&format!("{mode}/predictions.jsonl"));
        (
            run["digest"].clone(),
            predictions.iter().map(|one| one["fuel"].clone()).collect::<Value>(),
        )
    });
    assert_eq!(replay, fork);
}

#[test]
fn a_query_starts_no_garbage_collection() {
    assert_eq!(returned(&predict("sdk.collections", &[])), json!([50_000, true]));
}

/// The probe makes a cycle of garbage from each event, so this needs the collector too.
#[test]
fn over_100_000_events_memory_grows_only_with_what_is_kept() {
    let scratch = Scratch::new();
    // The last query is asked about three quarters of the way through.
    let generate = "dataset generate --scenarios 1 --events 150000 --out long.jsonl";
    scratch.host(generate.split(' ')).succeeds();
    let peak = |run: Value| run["peak_memory_bytes"].as_u64().unwrap();
    let short = peak(scratch.run("short", &[&PROBE.component, "--limit", "1"]));

    let [forgetting, keeping] = ["keep=false", "keep=true"].map(|keep| {
        let run = scratch.run(keep, &[&PROBE.component, "--data", "long.jsonl", "--option", keep]);
        let predictions = scratch.read_lines(&format!("{keep}/predictions.jsonl"));
        let counts = predictions.iter().map(|one| returned(one)["consolidated"].as_u64().unwrap());
        let most = counts.max().unwrap();
        assert!(most >= 100_000, "{most}");
        peak(run) - short
    });
    // About 25 bytes an event are never freed, whatever the adapter does.
    assert!(forgetting <= 4 * MIB, "{forgetting}");
    assert!((10 * MIB..70 * MIB).contains(&keeping), "{keeping}");
}

#[test]
fn the_rules_example_is_right_on_every_structured_query() {
    let scratch = Scratch::new();
    copy(&repository().join("examples/python-rules"), &scratch.path("rules"));
    let run = scratch.run("out", &["rules", "--split", "all"]);
    let scores = scratch.read_lines("out/scores.jsonl");
    assert_eq!(json!(scores.len()), run["counts"]["queries"]);
    for score in scores {
        let violations = score["violations"].as_array().map_or(0, Vec::len);
        assert!(score["score"] == 1.0 && violations == 0, "{score}");
    }
    for metric in ["macro_accuracy", "citation_precision", "citation_recall"] {
        assert_eq!(run["metrics"][metric], 1.0, "{metric}");
    }
}
