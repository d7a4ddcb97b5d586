//! The user's own chats and questions, as the manual shows them.

use scripted_endpoint::{Request, Response, Scripted};
use serde_json::json;

use crate::support::{Scratch, copy, repository, sample};

const DATA: [&str; 4] = ["--data", "own/conversations.json", "--questions", "own/questions.xlsx"];

fn with_example() -> Scratch {
    let scratch = Scratch::new();
    copy(&repository().join("examples/own-data"), &scratch.path("own"));
    scratch
}

/// The reader says "Porto" unless it has been told of the move, and the judge accepts only a city.
fn reply(request: &Request) -> Response {
    let prompt = request.prompt();
    let city = if prompt.contains("Aveiro") { "Aveiro" } else { "Porto" };
    let is_right = prompt.contains(&format!("Reference: \"{city}\"\nResponse: \"{city}\""));
    Response::text(
        match request.model() {
            "judge" => json!({"reason": "So.", "verdict": if is_right { "yes" } else { "no" }}),
            _ => json!({"abstain": false, "answer": city, "action": "no_action"}),
        }
        .to_string(),
    )
}

#[test]
fn an_export_and_a_workbook_become_a_judged_report_that_verifies_after_a_move() {
    let (scratch, endpoint) = (with_example(), Scripted::start(reply));
    let models = ["--reader", &endpoint.model("reader"), "--judge", &endpoint.model("judge")];
    let run = scratch.run("run", &[&["recency"], &DATA[..], &models].concat());
    assert_eq!(run["counts"], json!({"scenarios": 1, "events": 8, "queries": 6, "failed": 0}));
    for key in ["judge_accuracy", "f1", "contains_answer"] {
        assert_eq!(run["totals"][key], json!({"n": 6, "sum": 2.0}), "{key}");
    }
    assert_eq!(run["totals"]["evidence_recall_at_10"], json!({"n": 5, "sum": 5.0}));
    let report = scratch.read("run/report.html");
    assert!(report.contains("allergic to chicken") && !report.contains("allergic to beef"));

    scratch.host(["verify", "run"]).succeeds();
    std::fs::rename(scratch.path("own"), scratch.path("moved")).unwrap();
    let moved = ["verify", "run", "--data", "moved/conversations.json"];
    scratch.host(moved).is_bad_input(&["give it with --questions"]);
    scratch.host([&moved[..], &["--questions", "moved/questions.xlsx"]].concat()).succeeds();
}

#[test]
fn validate_and_show_tell_what_was_understood() {
    let scratch = with_example();
    let valid = scratch.host([&["dataset", "validate"], &DATA[1..]].concat()).succeeds();
    assert!(valid.stdout.contains("1 scenario, 8 events and 6 queries"), "{valid:?}");
    for told in [
        "3 conversations with 8 turns, from 2025-03-05",
        "question, answer, ask_at, category, evidence.",
    ] {
        assert!(valid.stderr.contains(told), "{valid:?}");
    }
    let shown = scratch.host([&["dataset", "show"], &DATA[..]].concat()).succeeds().stdout;
    let place = |text| shown.find(text).unwrap_or_else(|| panic!("{text}: {shown}"));
    assert!(place("I live in Porto") < place("gold: Porto  (evidence: c1-1)"));
    assert!(place("gold: Porto") < place("My greyhound"));

    assert!(
        scratch
            .host(["dataset", "show", "--data", "own"])
            .succeeds()
            .stdout
            .contains("Scenario New job")
    );
    scratch.host(["run", "bm25", "--data", "own"]).is_bad_input(&["--questions"]);
    scratch.host(["run", "bm25", DATA[2], DATA[3]]).is_bad_input(&["--data"]);
}

#[test]
fn a_run_that_only_retrieves_leads_with_recall() {
    let (scratch, data) = (Scratch::new(), sample("locomo.json"));
    let shown =
        scratch.host(["run", "bm25", "--data", &data, "--k", "2", "--out", "a"]).succeeds().stdout;
    let heading = shown.lines().find(|line| line.starts_with("category")).unwrap();
    assert_eq!(heading.split_whitespace().nth(2), Some("recall@10"), "{shown}");
    assert!(shown.contains("only retrieves") && shown.contains("recall@2"), "{shown}");
    scratch.run("b", &["recency", "--data", &data]);
    let compared = scratch.host(["compare", "a", "b", "--json"]).succeeds().json();
    assert_eq!(compared["metric"], "evidence_recall_at_10");
    scratch
        .host(["run", "bm25", "--data", &data, "--require", "evidence_recall_at_20>0"])
        .is_bad_input(&["needs that cutoff in --k"]);
}
