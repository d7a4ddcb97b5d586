//! Text from a dataset, an adapter or a model stays text in every output.

use scripted_endpoint::{Response, Scripted};
use serde_json::json;

use crate::browser;
use crate::support::{Scratch, guest};

const HOSTILE: &str = "=1+1|</script></title><img src=x onerror=alert(1)><!--\"'&amp;]]>\u{1b}[2J\u{202e}\u{ffff}{{7*7}}";

/// Makes two runs, the second with a broken query, a model call and a hostile name.
fn hostile_runs(scratch: &Scratch) {
    let time = "2024-01-01T00:00:00Z";
    let fact =
        json!({"subject": HOSTILE, "attribute": "city", "value": HOSTILE, "valid_from": time});
    let event = json!({"event_id": "e1", "known_at": time, "speaker": HOSTILE, "role": "user",
        "text": HOSTILE, "statement": {"fact": fact}});
    let query = json!({"query_id": HOSTILE, "family": HOSTILE, "known_at": time, "text": HOSTILE,
        "gold": {"answer": HOSTILE, "evidence": ["e1"], "why": HOSTILE}});
    let scenario = json!({"format": 1, "id": HOSTILE, "events": [event], "queries": [query]});
    scratch.write("<img src=x>.jsonl", scenario.to_string());
    std::fs::copy(guest("asker"), scratch.path("=<img src=x>.wasm")).unwrap();

    let endpoint = Scripted::replying([Response::text(HOSTILE)]);
    let (data, model) = (["--data", "<img src=x>.jsonl"], endpoint.model("<img src=x>"));
    scratch.run("right", &[&["oracle"][..], &data].concat());
    let more = ["--model", &model, "--junit", "junit.xml"];
    scratch.run("wrong", &[&["=<img src=x>.wasm"][..], &data, &more].concat());
}

#[test]
fn in_pages_terminals_spreadsheets_markdown_and_xml() {
    let scratch = Scratch::new();
    hostile_runs(&scratch);
    let output = |args: &[&str]| scratch.host(args).succeeds().stdout;
    let comparison = |format| output(&["compare", "right", "wrong", "--format", format]);
    let resumed =
        output(&["run", "oracle", "--data", "<img src=x>.jsonl", "--out", "right", "--resume"]);
    let [table, csv, markdown] = ["table", "csv", "markdown"].map(comparison);
    for text in [&resumed, &output(&["explain", "wrong", HOSTILE]), &table, &csv, &markdown] {
        assert!(text.contains("2J") && !text.contains(['\u{1b}', '\u{202e}']), "{text}");
    }
    assert!(csv.contains("\n'=<img") && csv.contains(",\"'=1+1"), "{csv}");
    assert!(["\n=", ",=", ",\"="].iter().all(|formula| !csv.contains(formula)), "{csv}");
    for markup in ["<", "+1|"] {
        let escaped = markup.replace('<', "\\<").replace('|', "\\|");
        assert!(markdown.contains(&escaped) && !markdown.replace(&escaped, "").contains(markup));
    }

    scratch.write("comparison.html", comparison("html"));
    browser::run("report-text", &[scratch.path("").to_str().unwrap(), HOSTILE]);
}
