//! `score` and `hypotheses`.

use serde_json::{Value, json};

use super::sample;
use crate::support::{Outcome, Scratch};

fn score(data: &str, predictions: &str, args: &[&str]) -> Outcome {
    let scratch = Scratch::new();
    scratch.write("p.jsonl", predictions);
    scratch.host([&["score", "--data", &sample(data), "--predictions", "p.jsonl"], args].concat())
}

#[test]
fn a_runs_own_predictions_score_as_the_run_did() {
    let data = sample("locomo.json");
    for source in [&["--data", &data], &["--split", "dev"]] {
        let scratch = Scratch::new();
        let run = scratch.run("run", &[&["bm25"], &source[..]].concat());
        let args =
            ["score", source[0], source[1], "--predictions", "run/predictions.jsonl", "--json"];
        let scored = scratch.host(args).succeeds().json();
        assert_eq!((&scored["metrics"], &scored["families"]), (&run["metrics"], &run["families"]));
        assert_eq!((&run["unverified"], &scored["unverified"]), (&json!(false), &json!(true)));
    }
}

#[test]
fn missing_predictions_are_wrong_and_reported() {
    let predictions = r#"{"query_id": "conv-1-q1", "answer": 2021}
        {"query_id": "conv-1-q4", "answer": null, "abstained": true}"#;
    let outcome = score("locomo.json", predictions, &["--json"]).succeeds();
    let run = outcome.json();
    assert_eq!((&run["metrics"]["f1"], &run["counts"]["failed"]), (&json!(0.4), &json!(3)));
    assert_eq!(run["metrics"]["evidence_recall_at_10"], Value::Null);
    assert!(outcome.stderr.contains("3 of 5 queries") && outcome.stderr.contains("conv-1-q0"));

    let errata = sample("errata.json");
    let run = score("locomo.json", predictions, &["--json", "--errata", &errata]).succeeds().json();
    assert_eq!(run["metrics"]["f1_without_errata"], 0.5);
    assert!(score("locomo.json", predictions, &[]).succeeds().stdout.contains("Unverified"));
}

#[test]
fn citations_count_under_the_datasets_ids_and_others_get_a_warning() {
    let line = r#"{"query_id": "conv-1-q3", "answer": "", "cited_event_ids": ["e1", "D1:1"], "status": "OK"}"#;
    let outcome = score("locomo.json", line, &["--json"]).succeeds();
    let family = &outcome.json()["families"]["single-hop"];
    assert_eq!([&family["evidence_recall_at_1"], &family["evidence_recall_at_5"]], [0.0, 1.0]);
    assert!(outcome.stderr.contains("earn nothing: 1, such as \"e1\""), "{}", outcome.stderr);
}

#[test]
fn unusable_predictions_are_refused_with_their_place() {
    let line = "{\"query_id\": \"conv-1-q1\", \"answer\": \"x\"}\n";
    for (predictions, phrases) in [
        (line.replace("q1", "q9"), ["p.jsonl:1:14", "no query \"conv-1-q9\""]),
        (line.repeat(2), ["p.jsonl:2:14", "already answered"]),
        (line.replace("answer", "said"), ["p.jsonl:1:", "missing field `answer`"]),
        (line.replace("query_id", "key"), ["p.jsonl:1:1", "needs a `query_id`"]),
        (line.replace('}', ""), ["p.jsonl:2:1", "cut short"]),
        (String::new(), ["p.jsonl", "is empty"]),
    ] {
        score("locomo.json", &predictions, &[]).is_bad_input(&phrases);
    }
}

#[test]
fn touchstones_verdicts_are_recounted_and_called_the_files_own() {
    let results = std::fs::read_to_string(sample("touchstone/results/run.json")).unwrap();
    let run = score("touchstone", &results, &["--json"]).succeeds().json();
    assert_eq!(run["metrics"]["judge_accuracy"], 0.5);
    assert!(score("touchstone", &results, &[]).succeeds().stdout.contains("file's own"));

    score("touchstone", &results.replace("false", "\"false\""), &[])
        .is_bad_input(&["questions[1].judge.pass", "expected a boolean"]);
    score("touchstone", &results.replacen("judge", "x", 1), &[])
        .is_bad_input(&["judge all or none"]);
    let unjudged = score("touchstone", &results.replace("judge", "x"), &[]).succeeds();
    assert!(unjudged.stdout.contains("not judged"), "{}", unjudged.stdout);
}

#[test]
fn hypotheses_have_a_line_for_every_question_and_can_be_scored() {
    let (scratch, data) = (Scratch::new(), sample("longmemeval.json"));
    scratch.write("p.jsonl", r#"{"query_id": "2b_abs", "answer": "Miso", "abstained": true}"#);
    scratch.host(["score", "--data", &data, "--predictions", "p.jsonl", "--out", "run"]).succeeds();
    let hypotheses = scratch.host(["hypotheses", "run"]).succeeds().stdout;
    assert_eq!(
        hypotheses.lines().collect::<Vec<_>>(),
        [
            r#"{"question_id":"gpt4_1a","hypothesis":""}"#,
            r#"{"question_id":"2b_abs","hypothesis":"Not mentioned in the conversation"}"#,
        ]
    );
    let outcome = score("longmemeval.json", &hypotheses, &[]).succeeds();
    assert!(outcome.stdout.contains("not judged"), "{}", outcome.stdout);
}

#[test]
fn hypotheses_are_plain_ascii() {
    let (scratch, data) = (Scratch::new(), sample("longmemeval.json"));
    scratch.write("p.jsonl", "{\"question_id\": \"gpt4_1a\", \"hypothesis\": \"é\u{9b}😀\"}");
    scratch.host(["score", "--data", &data, "--predictions", "p.jsonl", "--out", "run"]).succeeds();
    let hypotheses = scratch.host(["hypotheses", "run"]).succeeds().stdout;
    assert!(hypotheses.contains(r#""\u00e9\u009b\ud83d\ude00""#), "{hypotheses}");
}

#[test]
fn a_selection_or_only_answered_leaves_the_other_queries_out() {
    let line = r#"{"query_id": "conv-1-q3", "answer": "Pixel"}"#;
    let f1 = |args: &[&str]| {
        let outcome = score("locomo.json", line, &[args, &["--json"]].concat()).succeeds();
        (outcome.json()["totals"]["f1"].clone(), outcome.stderr)
    };
    assert_eq!(f1(&["--query", "conv-1-q3"]).0, json!({"n": 1, "sum": 1.0}));
    let (total, said) = f1(&["--only-answered"]);
    assert!(total["n"] == 1 && said.contains("left out 4 of 5 queries"), "{said}");
    let families = ["--only-answered", "--family", "single-hop", "--family", "temporal"];
    assert!(f1(&families).1.contains("left out 1 of 2 queries"));
    score("locomo.json", line, &["--only-answered", "--query", "conv-1-q3", "--query", "x"])
        .is_bad_input(&["no query \"x\""]);
}

#[test]
fn a_retrieval_log_is_scored_by_session_at_any_cutoff_and_leads_with_no_f1() {
    let log = r#"{"question_id": "gpt4_1a", "question": "Where?", "answer": 2,
        "retrieval_results": {"ranked_items": [{"corpus_id": "answer_7_1"}, {"corpus_id": "noans_7_2"}]}}"#;
    let args = ["--only-answered", "--k", "2,20", "--k-tokens", "7"];
    let run = score("longmemeval.json", log, &[&args[..], &["--json"]].concat()).succeeds().json();
    for (key, expected) in [
        ("longmemeval_session_recall_any_at_1", json!(1.0)),
        ("session_recall_at_1", json!(0.5)),
        ("session_recall_at_2", json!(1.0)),
        ("evidence_recall_within_7_tokens", json!(0.5)),
        ("evidence_recall_at_20", Value::Null),
    ] {
        assert_eq!(run["metrics"][key], expected, "{key}");
    }
    let shown = score("longmemeval.json", log, &args).succeeds().stdout;
    assert!(
        shown.contains("session recall@20") && shown.contains("`answer` holds the gold"),
        "{shown}"
    );
}
