//! Runs on the official files.

use serde_json::{Value, json};

use crate::support::{Scratch, public_data};

fn run(adapter: &str, data: &str, args: &[&str]) -> Value {
    Scratch::new().run("run", &[&[adapter, "--data", &public_data(data)], args].concat())
}

fn counts(run: &Value) -> [u64; 4] {
    ["scenarios", "events", "queries", "failed"].map(|key| run["counts"][key].as_u64().unwrap())
}

fn family_sizes(run: &Value) -> Value {
    let families = run["families"].as_object().unwrap();
    families.iter().map(|(name, family)| (name.clone(), family["n"].clone())).collect()
}

#[test]
#[ignore = "needs LONGARC_DATA"]
fn bm25_finds_half_of_locomos_evidence() {
    let errata = public_data("locomo/audit/errors.json");
    let run = run("bm25", "locomo/locomo10.json", &["--errata", &errata]);
    assert_eq!(counts(&run), [10, 5882, 1986, 0]);
    assert_eq!(
        family_sizes(&run),
        json!({"multi-hop": 282, "temporal": 321, "open-domain": 96, "single-hop": 841, "adversarial": 446})
    );
    assert!(
        run["metrics"]["evidence_recall_at_10"].as_f64().unwrap() >= 0.52,
        "{}",
        run["metrics"]
    );
    assert_eq!(run["totals"]["evidence_recall_at_10"]["n"], 1982);
    assert_eq!(run["totals"]["answerable_f1_without_errata"]["n"], 1540 - 99);
}

#[test]
#[ignore = "needs LONGARC_DATA"]
fn the_other_benchmarks_have_their_published_sizes() {
    let oracle = run("recency", "longmemeval/longmemeval_oracle.json", &[]);
    assert_eq!(counts(&oracle), [500, 10960, 500, 0]);
    assert_eq!(
        family_sizes(&oracle),
        json!({
            "single-session-user": 70, "single-session-assistant": 56, "multi-session": 133,
            "single-session-preference": 30, "temporal-reasoning": 133, "knowledge-update": 78,
        })
    );
    assert_eq!(oracle["metrics"]["session_whole_history_at_10"], 1.0);
    assert_eq!(counts(&run("recency", "beam/chats/100K", &[])), [20, 5094, 400, 0]);
    assert_eq!(counts(&run("recency", "beam/chats/500K/6", &[])), [1, 1024, 20, 0]);
    assert_eq!(counts(&run("bm25", "touchstone", &[])), [1, 46, 100, 0]);
}

#[test]
#[ignore = "needs LONGARC_DATA"]
fn touchstones_published_runs_recount_to_their_totals() {
    let reference = std::fs::read(public_data("reference_scores.json")).unwrap();
    let reference: Value = serde_json::from_slice(&reference).unwrap();
    let mut totals = Vec::new();
    for (file, expected) in reference["touchstone"].as_object().unwrap() {
        let scratch = Scratch::new();
        let (data, results) = (public_data("touchstone"), public_data("touchstone/results"));
        let file = format!("{results}/{file}");
        scratch.host(["score", "--data", &data, "--predictions", &file, "--out", "run"]).succeeds();

        let run = scratch.read_json("run/run.json");
        for (dimension, expected) in expected["by_dimension"].as_object().unwrap() {
            let found = &run["families"][dimension]["totals"]["judge_accuracy"];
            assert_eq!(found["sum"].as_f64(), expected["pass"].as_f64());
            assert_eq!(found["n"], expected["total"]);
        }
        let scores = scratch.read_lines("run/scores.jsonl");
        let failed = scores.iter().filter(|score| score["score"] == 0.0);
        assert_eq!(
            failed.map(|score| score["query_id"].clone()).collect::<Value>(),
            expected["failed_ids"]
        );
        totals.push(run["metrics"]["judge_accuracy"].clone());
    }
    assert_eq!(totals, [0.91, 0.93, 0.92]);
}
