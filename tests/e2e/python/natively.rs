//! One source, run natively and sealed.

use scripted_endpoint::{Response, Scripted};
use serde_json::{Value, json};

use super::{PROBE, run_natively};
use crate::support::{Outcome, Scratch, repository, sample};

const PROJECT: &str = "tests/e2e/python/probe";

/// What a run predicted and what it asked of models, without what it cost.
fn predictions(scratch: &Scratch, run: &str) -> Vec<Value> {
    let mut lines = scratch.read_lines(&format!("{run}/predictions.jsonl"));
    for line in &mut lines {
        assert_eq!(line["status"], "ok", "{}", line["error"]);
        line.as_object_mut().unwrap().retain(|key, _| key != "fuel" && key != "memory_bytes");
    }
    lines
}

#[test]
fn it_is_told_the_same_and_predicts_the_same() {
    let every_type = repository().join("tests/e2e/languages/probes/every-type.json");
    let (every_type, locomo) = (every_type.display().to_string(), sample("locomo.json"));
    for data in [["--limit", "45"], ["--data", &every_type], ["--data", &locomo]] {
        let (scratch, flags) =
            (Scratch::new(), [data, ["--option", "check=sdk.everything"]].concat());
        scratch.run("sealed", &[&[PROBE.component.as_str()], &flags[..]].concat());
        let isolations = if data[0] == "--data" { &["shared", "replay"][..] } else { &["shared"] };
        for isolation in isolations {
            let mut native = run_natively(&scratch, PROJECT);
            Outcome::of(native.args(&flags).args(["--isolation", isolation, "--out", isolation]))
                .succeeds();
            assert_eq!(predictions(&scratch, isolation), predictions(&scratch, "sealed"));
        }
    }
}

#[test]
fn a_native_runs_recording_serves_the_sealed_run_offline() {
    let endpoint = Scripted::start(|request| {
        let function = json!({ "name": "search", "arguments": "{}" });
        let call = json!({ "id": "c1", "type": "function", "function": function });
        match (request.model(), request.body.get("tools")) {
            ("embedder", _) => scripted_endpoint::mem0::reply(request),
            (_, Some(_)) => Response::message(json!({ "tool_calls": [call] }), "tool_calls"),
            (_, None) => Response::text(format!("reply {}", request.number)),
        }
    });
    let data = sample("locomo.json");
    let flags = ["--data", &data, "--option", "check=sdk.models", "--max-answer", "1MiB"];
    let scratch = Scratch::new();
    let mut native = run_natively(&scratch, PROJECT);
    native.args(["--model", &endpoint.model("chat"), "--embedder", &endpoint.model("embedder")]);
    let native = Outcome::of(native.args(flags).args(["--out", "native"])).succeeds().json();
    drop(endpoint);

    let offline = ["--model", "chat", "--embedder", "embedder", "--offline"];
    let recording = [&PROBE.component, "--recording", "native/recording.sqlite"];
    let sealed = scratch.run("sealed", &[&recording[..], &flags, &offline].concat());
    assert_eq!(predictions(&scratch, "sealed"), predictions(&scratch, "native"));
    assert_eq!(sealed["recording_digest"], native["recording_digest"]);
}
